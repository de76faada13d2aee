/* Puts headers in place of their #include lines. Conditions are left to the compiler, which alone
 * knows the device's macros, so a header is put in whichever branch it stands in. */
#include <stdlib.h>
#include <string.h>

#include "model/error.h"
#include "model/wording.h"
#include "source/flat-text.h"
#include "source/macros.h"
#include "source/source-file.h"
#include "source/source.h"

#define MAX_INCLUDE_DEPTH 200
#define HAS_INCLUDE "__has_include"

typedef struct {
    AgogeSourceFile *file;
    unsigned number;
    unsigned n_open; /* how often it is among the files being included */
    bool is_done;    /* it has a guard, which the preprocessor has certainly passed */
} IncludedFile;

typedef struct {
    GPtrArray *files;
    const char *const *options;
    AgogeFlatText *flat;
    GHashTable *headers; /* real path -> IncludedFile */
    GHashTable *macros;
    unsigned depth;
} Flattener;

static void append_file(Flattener *self, IncludedFile *header, bool is_certain);

/* Whether the innermost condition around a #define tests that macro, as in #ifndef N. */
static bool is_default(const AgogeSourceFile *file, const AgogeDirective *definition)
{
    const AgogeDirective *first = &g_array_index(file->directives, AgogeDirective, 0);

    for (const AgogeDirective *at = definition; at > first;) {
        if ((--at)->depth < definition->depth && g_str_has_prefix(at->name, "if"))
            return agoge_text_mentions(at->rest, definition->rest,
                                       agoge_identifier_length(definition->rest));
    }
    return false;
}

static void define(Flattener *self, const AgogeSourceFile *file, const AgogeDirective *directive,
                   bool is_certain)
{
    g_autofree char *name = g_strndup(directive->rest, agoge_identifier_length(directive->rest));
    AgogeCertainty certainty = is_certain ? AGOGE_DEFINED_CERTAINLY : AGOGE_DEFINED_PERHAPS;

    if (!is_certain && g_hash_table_contains(self->macros, name) && is_default(file, directive))
        certainty = AGOGE_DEFINED_AS_DEFAULT;
    agoge_macros_define(self->macros, directive->rest, certainty);
}

static void undefine(Flattener *self, const char *name, bool is_certain)
{
    GHashTableIter iter;
    IncludedFile *header;

    agoge_macros_undefine(self->macros, name, is_certain);
    g_hash_table_iter_init(&iter, self->headers);
    while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&header)) {
        if (g_strcmp0(header->file->guard, name) == 0)
            header->is_done = false;
    }
}

/* The name in what follows #include, or in the brackets of __has_include. */
static char *read_name(Flattener *self, const char *text, bool *is_angled, GError **error)
{
    const char *ambiguous = NULL;
    g_autofree char *spelled = *text == '"' || *text == '<'
                                   ? g_strdup(text)
                                   : agoge_macros_expand(self->macros, text, &ambiguous);

    if (ambiguous)
        return agoge_fail_null(error, AGOGE_ERROR_BUILD,
                               "%s names a different header in each branch; put the #include lines "
                               "themselves under the #if",
                               ambiguous);
    *is_angled = *spelled == '<';
    const char *end =
        *spelled == '"' || *is_angled ? strchr(spelled + 1, *is_angled ? '>' : '"') : NULL;
    if (!end)
        return agoge_fail_null(error, AGOGE_ERROR_BUILD,
                               "'%s' does not come to a header's name in quotes or angle brackets",
                               text);
    return g_strdelimit(g_strndup(spelled + 1, end - spelled - 1), "\\", '/');
}

/* GLib's allocator is the system's, so g_free() takes either. */
static char *get_real_path(const char *path)
{
    return realpath(path, NULL) ?: g_strdup(path);
}

/* With `is_next`, as for #include_next, the files that are being included do not count. */
static char *find_in(const Flattener *self, const char *folder, const char *name, bool is_next)
{
    bool is_complete = g_path_is_absolute(name) || g_str_equal(folder, ".");
    g_autofree char *path = is_complete ? g_strdup(name) : g_build_filename(folder, name, NULL);
    g_autofree char *real_path = is_next ? get_real_path(path) : NULL;
    const IncludedFile *known = real_path ? g_hash_table_lookup(self->headers, real_path) : NULL;

    if (known && known->n_open > 0)
        return NULL;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static char *find_header(const Flattener *self, const char *includer, const char *name,
                         bool is_angled, bool is_next)
{
    const AgogeSourceFile *main_file = self->files->pdata[0];
    g_autofree char *main_folder = g_path_get_dirname(main_file->path);
    g_autofree char *folder = g_path_get_dirname(includer);
    char *path = is_angled || is_next ? NULL : find_in(self, folder, name, is_next);

    for (const char *const *option = self->options; *option && !path; option++) {
        if (g_str_has_prefix(*option, "-I"))
            path = find_in(self, *option + 2, name, is_next);
    }
    path = path ? path : find_in(self, folder, name, is_next);
    return path ? path : find_in(self, main_folder, name, is_next);
}

static IncludedFile *add_header(Flattener *self, AgogeSourceFile *file)
{
    IncludedFile *header = g_new0(IncludedFile, 1);

    header->file = file;
    header->number = g_hash_table_size(self->headers);
    g_hash_table_insert(self->headers, get_real_path(file->path), header);
    return header;
}

/* NULL with no error if there is no such header, so that the driver may bring its own. */
static IncludedFile *load_header(Flattener *self, const char *includer,
                                 const AgogeDirective *directive, GError **error)
{
    bool is_angled = false;
    g_autofree char *name = read_name(self, directive->rest, &is_angled, error);
    if (!name)
        return NULL;

    g_autofree char *path =
        find_header(self, includer, name, is_angled, agoge_directive_is(directive, "include_next"));
    /* Left to the driver, a header in the working folder may be found, but no cache would see it
     * change. */
    if (!path && g_file_test(name, G_FILE_TEST_IS_REGULAR))
        agoge_fail(error, AGOGE_ERROR_BUILD,
                   "'%s' lies in the working folder, which is not searched; %s", name,
                   agoge_word_advice(AGOGE_ADVICE_INCLUDE_HERE, NULL));
    if (!path)
        return NULL;

    g_autofree char *real_path = get_real_path(path);
    IncludedFile *known = g_hash_table_lookup(self->headers, real_path);
    if (known)
        return known;

    char *text = agoge_source_text_read(path, error);
    if (!text)
        return NULL;
    AgogeSourceFile *file = agoge_source_file_new(path, text);
    g_ptr_array_add(self->files, file);
    return add_header(self, file);
}

static void append_include(Flattener *self, const AgogeSourceFile *file,
                           const AgogeDirective *directive, bool is_certain)
{
    g_autoptr(GError) error = NULL;
    IncludedFile *header = load_header(self, file->path, directive, &error);
    bool is_guarded = header && (header->file->guard || header->file->has_pragma_once);

    if (error) {
        agoge_flat_text_append_error(self->flat, error->message);
    } else if (!header) {
        agoge_flat_text_append(self->flat, file->text + directive->start,
                               (gssize)(directive->end - directive->start));
    } else if (is_guarded && (header->is_done || header->n_open > 0)) {
        return;
    } else if (header->n_open > 1 || self->depth >= MAX_INCLUDE_DEPTH) {
        /* A file gets to include itself once, since a condition in it may end the cycle. */
        agoge_flat_text_append_error(self->flat,
                                     "this header includes itself; start it with #pragma once");
    } else {
        append_file(self, header, is_certain);
    }
}

/* `call` is __has_include with its brackets, or a macro with arguments that may come to that.
 * Returns '1' or '0', or else 0. */
static char answer_call(Flattener *self, const char *includer, const char *call, GError **error)
{
    const char *ambiguous;
    g_autofree char *text = g_str_has_prefix(call, HAS_INCLUDE)
                                ? g_strdup(call)
                                : agoge_macros_expand(self->macros, call, &ambiguous);
    if (!strstr(text, HAS_INCLUDE))
        return 0;

    g_auto(GStrv) parts = g_regex_split_simple(
        "^[( ]*" HAS_INCLUDE "(_next)?\\s*(\\((?:[^()]++|(?2))*\\))[) ]*$", text, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        return (char)agoge_fail(
            error, AGOGE_ERROR_BUILD,
            "%s hides a " HAS_INCLUDE " among other things; write it in the #if", call);

    g_autofree char *inside = g_strstrip(g_strndup(parts[2] + 1, strlen(parts[2]) - 2));
    bool is_angled = false;
    g_autofree char *name = read_name(self, inside, &is_angled, error);
    if (!name)
        return 0;
    g_autofree char *path = find_header(self, includer, name, is_angled, *parts[1] != '\0');
    return path ? '1' : '0';
}

/* The driver sees no folders, so each question is replaced by its answer, with all lines and
 * columns kept. One in a #define that cannot be answered yet is left for the macro's uses. */
static bool answer_has_includes(Flattener *self, AgogeSourceFile *file,
                                const AgogeDirective *directive, GError **error)
{
    bool is_condition =
        agoge_directive_is(directive, "if") || agoge_directive_is(directive, "elif");
    if (!is_condition && !strstr(directive->rest, HAS_INCLUDE))
        return true;

    g_autofree char *line =
        g_strndup(file->text + directive->start, directive->end - directive->start);
    for (size_t at = 0, length; line[at]; at += MAX(length, 1)) {
        length = agoge_identifier_length(line + at);
        size_t brackets = length ? agoge_brackets_length(line + at + length) : 0;
        g_autofree char *name = brackets ? g_strndup(line + at, length) : NULL;
        if (!name || !(g_str_has_prefix(name, HAS_INCLUDE) ||
                       (is_condition && g_hash_table_contains(self->macros, name))))
            continue;

        g_autofree char *call = g_strndup(line + at, length + brackets);
        g_autoptr(GError) failure = NULL;
        char answer = answer_call(self, file->path, call, &failure);
        /* A call that is not in `rest` stands in a comment, and is no error. */
        if (failure && is_condition && strstr(directive->rest, name)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (answer)
            agoge_source_file_overwrite(file, directive->start + at, strlen(call), answer);
    }
    return true;
}

static void append_lines(Flattener *self, AgogeSourceFile *file, bool is_certain,
                         unsigned certain_depth)
{
    size_t copied = 0;
    bool has_includes = false;

    agoge_flat_text_move_to(self->flat, file->path, 1);
    for (size_t i = 0; i < file->directives->len; i++) {
        const AgogeDirective *directive = &g_array_index(file->directives, AgogeDirective, i);
        bool is_reached = is_certain && directive->depth <= certain_depth;
        bool is_include = agoge_directive_is(directive, "include") ||
                          agoge_directive_is(directive, "include_next");
        g_autoptr(GError) error = NULL;
        bool is_replaced = is_include || agoge_directive_is_pragma_once(directive);

        if (agoge_directive_is(directive, "define"))
            define(self, file, directive, is_reached);
        else if (agoge_directive_is(directive, "undef"))
            undefine(self, directive->rest, is_reached);

        if (!answer_has_includes(self, file, directive, &error)) {
            agoge_flat_text_append(self->flat, file->answered + copied,
                                   (gssize)(directive->start - copied));
            copied = directive->start;
            has_includes = true;
            agoge_flat_text_append_error(self->flat, error->message);
            agoge_flat_text_move_to(self->flat, file->path, directive->line);
        }

        /* A skipped branch skips its #line too, so the place is stated again after each. */
        if (!is_replaced && !(has_includes && agoge_directive_ends_branch(directive)))
            continue;
        size_t end = is_replaced ? directive->start : directive->end;
        agoge_flat_text_append(self->flat, file->answered + copied, (gssize)(end - copied));
        copied = directive->end;
        has_includes |= is_replaced;
        if (is_include)
            append_include(self, file, directive, is_reached);
        agoge_flat_text_move_to(self->flat, file->path, directive->next_line);
    }
    agoge_flat_text_append(self->flat, file->answered + copied, -1);
}

static void append_file(Flattener *self, IncludedFile *header, bool is_certain)
{
    AgogeSourceFile *file = header->file;
    bool guard_is_open = file->guard && !g_hash_table_contains(self->macros, file->guard);

    if (self->flat->text->len > AGOGE_MAX_SOURCE_SIZE)
        return;
    if (file->open_comment_line) {
        /* In place, the comment would go on into whatever follows this file. */
        agoge_flat_text_move_to(self->flat, file->path, file->open_comment_line);
        agoge_flat_text_append_error(self->flat, "this comment is never closed");
        return;
    }
    if (file->has_pragma_once) {
        g_autofree char *guard =
            g_strdup_printf("#ifndef " AGOGE_ONCE_PREFIX "%u\n#define " AGOGE_ONCE_PREFIX "%u\n",
                            header->number, header->number);
        agoge_flat_text_append_generated(self->flat, AGOGE_GENERATED_NAME, guard);
    }
    header->n_open++;
    self->depth++;
    append_lines(self, file, is_certain, guard_is_open ? 1 : 0);
    self->depth--;
    header->n_open--;
    header->is_done = is_certain;
    if (file->has_pragma_once)
        agoge_flat_text_append_generated(self->flat, AGOGE_GENERATED_NAME, "#endif\n");
}

static void append_given_macros(Flattener *self)
{
    g_autoptr(AgogeSourceFile) given =
        agoge_source_file_new("", agoge_build_options_to_directives(self->options));

    agoge_flat_text_append_generated(self->flat, AGOGE_COMMAND_LINE_NAME, given->text);
    for (size_t i = 0; i < given->directives->len; i++) {
        const AgogeDirective *directive = &g_array_index(given->directives, AgogeDirective, i);
        if (agoge_directive_is(directive, "define"))
            define(self, given, directive, true);
    }
}

bool agoge_flatten(GPtrArray *files, const char *const *options, AgogeFlatText *flat,
                   GError **error)
{
    g_autoptr(GHashTable) headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) macros = agoge_macros_new();
    Flattener self = {files, options, flat, headers, macros, 0};
    AgogeSourceFile *main_file = files->pdata[0];

    append_given_macros(&self);
    append_file(&self, add_header(&self, main_file), true);
    if (flat->text->len > AGOGE_MAX_SOURCE_SIZE)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' comes to more than %zu MiB with its headers; give those that are "
                          "included many times a #pragma once",
                          main_file->path, AGOGE_MAX_SOURCE_SIZE >> 20);
    return true;
}
