#include "source/source-file.h"

#include <stdio.h>
#include <string.h>

#include "formats/text-file.h"
#include "model/error.h"

typedef struct {
    const char *at;
    unsigned line;
    unsigned open_comment_line;
} SourceScanner;

size_t agoge_identifier_length(const char *text)
{
    size_t length = 0;

    while (g_ascii_isalnum(text[length]) || text[length] == '_' || (guchar)text[length] >= 0x80)
        length++;
    return length;
}

bool agoge_directive_is(const AgogeDirective *directive, const char *name)
{
    return g_str_equal(directive->name, name);
}

bool agoge_directive_is_pragma_once(const AgogeDirective *directive)
{
    return agoge_directive_is(directive, "pragma") && g_str_equal(directive->rest, "once");
}

bool agoge_directive_ends_branch(const AgogeDirective *directive)
{
    return g_str_has_prefix(directive->name, "elif") || agoge_directive_is(directive, "else") ||
           agoge_directive_is(directive, "endif");
}

/* The next character, past any line splices. Compilers allow spaces after the backslash. */
static char peek(SourceScanner *scanner)
{
    while (*scanner->at == '\\') {
        const char *end = scanner->at + 1 + strspn(scanner->at + 1, " \t");
        if (*end != '\n')
            break;
        scanner->at = end + 1;
        scanner->line++;
    }
    return *scanner->at;
}

static char take(SourceScanner *scanner)
{
    char c = peek(scanner);

    scanner->at += c != '\0';
    scanner->line += c == '\n';
    return c;
}

static bool at_line_end(SourceScanner *scanner)
{
    char c = peek(scanner);
    return c == '\n' || c == '\0';
}

static void skip_block_comment(SourceScanner *scanner)
{
    unsigned line = scanner->line;

    take(scanner);
    for (char c = take(scanner); c; c = take(scanner)) {
        if (c == '*' && peek(scanner) == '/') {
            take(scanner);
            return;
        }
    }
    scanner->open_comment_line = line;
}

/* A literal ends with its line at the latest, since text under #if 0 may hold a lone quote. */
static void read_literal(SourceScanner *scanner, char quote, GString *code)
{
    g_string_append_c(code, quote);
    while (!at_line_end(scanner)) {
        char c = take(scanner);
        g_string_append_c(code, c);
        if (c == quote)
            return;
        if (c == '\\' && !at_line_end(scanner))
            g_string_append_c(code, take(scanner));
    }
}

/* One line as the preprocessor sees it: spliced, and with a space for each comment. */
static void read_line(SourceScanner *scanner, GString *code)
{
    g_string_truncate(code, 0);
    while (!at_line_end(scanner)) {
        char c = take(scanner);
        if (c == '/' && peek(scanner) == '*') {
            skip_block_comment(scanner);
            g_string_append_c(code, ' ');
        } else if (c == '/' && peek(scanner) == '/') {
            while (!at_line_end(scanner))
                take(scanner);
        } else if (c == '"' || c == '\'') {
            read_literal(scanner, c, code);
        } else {
            g_string_append_c(code, c);
        }
    }
    take(scanner);
}

static void directive_clear(gpointer data)
{
    AgogeDirective *directive = data;
    g_free(directive->name);
    g_free(directive->rest);
}

static void directive_read(AgogeDirective *directive, char *after_hash, unsigned *depth)
{
    const char *name = g_strchug(after_hash);
    size_t length = agoge_identifier_length(name);

    directive->name = g_strndup(name, length);
    directive->rest = g_strstrip(g_strdup(name + length));
    if (agoge_directive_ends_branch(directive) && *depth > 0)
        directive->depth = agoge_directive_is(directive, "endif") ? --*depth : *depth - 1;
    else
        directive->depth = g_str_has_prefix(directive->name, "if") ? (*depth)++ : *depth;
}

/* Returns whether there is code outside all conditionals. */
static bool find_directives(AgogeSourceFile *file)
{
    g_autoptr(GString) code = g_string_new(NULL);
    SourceScanner scanner = {.at = file->text, .line = 1};
    bool has_outer_code = false;
    unsigned depth = 0;

    while (*scanner.at) {
        AgogeDirective directive = {.start = scanner.at - file->text, .line = scanner.line};
        read_line(&scanner, code);
        char *first = code->str + strspn(code->str, " \t\f\v");
        if (*first != '#') {
            has_outer_code |= *first && depth == 0;
            continue;
        }
        directive.end = scanner.at - file->text;
        directive.next_line = scanner.line;
        directive_read(&directive, first + 1, &depth);
        file->has_pragma_once |= agoge_directive_is_pragma_once(&directive);
        g_array_append_val(file->directives, directive);
    }
    file->open_comment_line = scanner.open_comment_line;
    return has_outer_code;
}

static char *find_guard(const GArray *directives)
{
    if (directives->len < 3)
        return NULL;
    const AgogeDirective *all = &g_array_index(directives, AgogeDirective, 0);
    g_autofree char *defined = g_strndup(all[1].rest, agoge_identifier_length(all[1].rest));

    if (!agoge_directive_is(&all[0], "ifndef") || !agoge_directive_is(&all[1], "define") ||
        !g_str_equal(all[0].rest, defined))
        return NULL;
    for (size_t i = 1; i + 1 < directives->len; i++) {
        if (all[i].depth == 0)
            return NULL;
    }
    return g_steal_pointer(&defined);
}

AgogeSourceFile *agoge_source_file_new(const char *path, char *text)
{
    AgogeSourceFile *file = g_new0(AgogeSourceFile, 1);

    file->path = g_strdup(path);
    file->text = text;
    file->answered = g_strdup(text);
    file->directives = g_array_new(FALSE, FALSE, sizeof(AgogeDirective));
    g_array_set_clear_func(file->directives, directive_clear);
    if (!find_directives(file))
        file->guard = find_guard(file->directives);
    return file;
}

void agoge_source_file_overwrite(AgogeSourceFile *file, size_t start, size_t length, char first)
{
    file->answered[start] = first;
    for (size_t i = start + 1; i < start + length; i++) {
        if (file->text[i] != '\n' && file->text[i + 1] != '\n')
            file->answered[i] = ' ';
    }
    file->answered[start + length - 1] = ' ';
}

void agoge_source_file_free(AgogeSourceFile *file)
{
    g_free(file->path);
    g_free(file->answered);
    g_free(file->text);
    g_free(file->guard);
    g_array_unref(file->directives);
    g_free(file);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

char *agoge_source_text_decode(const char *name, const char *bytes, size_t size, GError **error)
{
    g_autoptr(GString) text = g_string_new_len(bytes, (gssize)size);

    if (!agoge_text_normalize(text))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' is a binary file, not OpenCL C source", name);
    return g_string_free(g_steal_pointer(&text), FALSE);
}

/* In pieces, since a pipe has no size and a device may have no end. */
char *agoge_source_text_read(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "'%s' is a folder; name a .cl file in it",
                               path);
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(FILE) file = fopen(path, "rbe");

    while (file && !ferror(file)) {
        if (feof(file))
            return agoge_source_text_decode(path, bytes->str, bytes->len, error);
        char piece[16384];
        g_string_append_len(bytes, piece, (gssize)fread(piece, 1, sizeof piece, file));
        if (bytes->len > AGOGE_MAX_SOURCE_SIZE)
            return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                                   "'%s' is too large for a source: the limit is %zu MiB", path,
                                   AGOGE_MAX_SOURCE_SIZE >> 20);
    }
    return agoge_fail_errno_null(error, "cannot read '%s'", path);
}

bool agoge_text_mentions(const char *text, const char *word, size_t length)
{
    for (size_t found; *text; text += MAX(found, 1)) {
        found = agoge_identifier_length(text);
        if (found == length && strncmp(text, word, length) == 0)
            return true;
    }
    return false;
}
