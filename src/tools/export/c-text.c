#include "tools/export/c-text.h"

#include <string.h>

#include "model/text.h"

#define PAGE_WIDTH 100
#define LONGEST_PIECE 120

/* Those that OpenCL C leaves free, and the lower-case macros of common headers. */
static const char reserved[] =
    " alignas alignof and and_eq asm bitand bitor catch char16_t char32_t char8_t class co_await "
    "co_return co_yield compl complex concept const_cast consteval constexpr constinit decltype "
    "delete dynamic_cast errno explicit export far friend i386 imaginary linux math_errhandling "
    "mutable namespace near new noexcept noreturn not not_eq nullptr operator or or_eq protected "
    "public reinterpret_cast requires static_assert static_cast stderr stdin stdout template this "
    "thread_local throw try typeid typename typeof unix using virtual wchar_t xor xor_eq "
    "L_tmpnam P_tmpdir "
    /* A name in capitals, or with an underscore first, can turn into one of these. */
    "auto bool break case char const continue default do double else enum extern false float for "
    "goto if inline int long private register restrict return short signed size_t sizeof static "
    "struct switch true typedef union unsigned void volatile while ";

AgogeScope *agoge_scope_new(const char *const *taken)
{
    AgogeScope *scope = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (; taken && *taken; taken++)
        g_hash_table_add(scope, g_strdup(*taken));
    return scope;
}

char *agoge_c_identifier(const char *name)
{
    g_autofree char *ascii = g_str_to_ascii(name, "C");
    g_strcanon(ascii, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
    const char *start = ascii + strspn(ascii, "_");

    return g_strconcat(g_ascii_isalpha(*start) ? "" : "x", start, NULL);
}

/* Headers have macros in capitals without number, such as EOF, but next to none as short as NX. */
static bool may_be_macro(const char *name)
{
    return strlen(name) > 2 && !strpbrk(name, G_CSET_a_2_z);
}

static bool is_reserved(const char *name)
{
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    bool is_opencl_type = g_str_has_prefix(name, "cl_") && !g_str_has_suffix(name, "_");
    return is_opencl_type || strstr(reserved, word);
}

const char *agoge_scope_claim(AgogeScope *scope, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *wanted = agoge_format_va(format, args);
    va_end(args);

    g_autofree char *plain = agoge_c_identifier(wanted);
    GString *name = g_string_new(plain);
    if (may_be_macro(plain))
        g_string_ascii_down(name);
    while (is_reserved(name->str) || g_hash_table_contains(scope, name->str))
        g_string_append_c(name, '_');

    char *claimed = g_string_free(name, FALSE);
    g_hash_table_add(scope, claimed);
    return claimed;
}

static void append_string(GString *code, const char *text, size_t length)
{
    g_string_append_c(code, '"');
    for (size_t i = 0; i < length; i++) {
        bool may_be_trigraph = text[i] == '?' && i > 0 && text[i - 1] == '?';
        if (text[i] == '"' || text[i] == '\\' || may_be_trigraph)
            g_string_append_printf(code, "\\%c", text[i]);
        else if (text[i] == '\n' || text[i] == '\t')
            g_string_append(code, text[i] == '\n' ? "\\n" : "\\t");
        else if (g_ascii_isprint(text[i]))
            g_string_append_c(code, text[i]);
        else
            g_string_append_printf(code, "\\%03o", (guchar)text[i]);
    }
    g_string_append_c(code, '"');
}

char *agoge_c_string(const char *text)
{
    GString *code = g_string_new(NULL);
    append_string(code, text, strlen(text));
    return g_string_free(code, FALSE);
}

void agoge_c_append_lines(GString *code, const char *text)
{
    while (*text) {
        size_t length = 1;
        while (length < LONGEST_PIECE && text[length - 1] != '\n' && text[length])
            length++;
        g_string_append(code, "    ");
        append_string(code, text, length);
        g_string_append(code, ",\n");
        text += length;
    }
}

char *agoge_c_comment(const char *text)
{
    g_autofree char *valid = agoge_to_utf8(text, -1);
    g_autofree char *ascii = g_str_to_ascii(valid, "C");
    GString *comment = g_string_new(NULL);

    for (const char *at = ascii; *at; at++) {
        const char pair[] = {at[0], at[1], '\0'};
        g_string_append_c(comment, g_ascii_isprint(*at) ? *at : ' ');
        if (g_str_equal(pair, "*/") || g_str_equal(pair, "/*") || g_str_equal(pair, "??"))
            g_string_append_c(comment, ' ');
    }
    return g_string_free(comment, FALSE);
}

/* The length up to and with the next comma outside a string, or else of all of it. */
static size_t measure_part(const char *text)
{
    bool is_in_string = false;
    size_t length = 0;

    while (text[length] && (is_in_string || text[length] != ',')) {
        is_in_string ^= text[length] == '"';
        length += text[length] == '\\' ? 2 : 1;
    }
    return length + (text[length] == ',');
}

void agoge_c_append_statement(GString *code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = agoge_format_va(format, args);
    va_end(args);

    size_t opening = strcspn(text, "({");
    int indent = (int)(opening < PAGE_WIDTH / 2 ? opening : strspn(text, " ") + 3);
    size_t column = 0;
    for (const char *part = text; *part;) {
        size_t length = measure_part(part);
        if (column > 0 && column + length > PAGE_WIDTH) {
            g_string_append_printf(code, "\n%*s", indent, "");
            column = (size_t)indent;
        }
        g_string_append_len(code, part, (gssize)length);
        column += length;
        part += length;
    }
    g_string_append_c(code, '\n');
}

void agoge_c_append_block(GString *code, const char *head, const char *lines)
{
    g_autoptr(GString) inner = g_string_new(lines);

    g_string_replace(inner, "\n ", "\n     ", 0);
    if (head && *lines)
        g_string_append_printf(code, "    %s {\n    %s    }\n", head, inner->str);
    else
        g_string_append(code, lines);
}

bool agoge_c_mentions(const char *code, const char *name)
{
    g_autofree char *pattern = g_strconcat(
        "(\"([^\"\\\\]++|\\\\.)*+\"|/\\*.*?\\*/)(*SKIP)(*FAIL)|(?<![.>])\\b", name, "\\b", NULL);
    return g_regex_match_simple(pattern, code, G_REGEX_DOTALL, 0);
}

/* From the end backwards, since a function is used only after its definition. */
char *agoge_c_drop_unused(const char *code)
{
    static const char end[] = "\n}\n\n";
    g_autoptr(GRegex) head =
        g_regex_new("^(?:/\\*.*\\n)?static [\\w *]*?(\\w+)\\(", G_REGEX_MULTILINE, 0, NULL);
    g_auto(GStrv) parts = g_strsplit(code, end, -1);
    guint count = g_strv_length(parts);
    GString *kept = g_string_new(parts[count - 1]);

    for (guint i = count - 1; i-- > 0;) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *name =
            g_regex_match(head, parts[i], 0, &match) ? g_match_info_fetch(match, 1) : NULL;
        int length = -1;
        if (name && !agoge_c_mentions(kept->str, name))
            g_match_info_fetch_pos(match, 0, &length, NULL);
        else
            g_string_prepend(kept, end);
        g_string_prepend_len(kept, parts[i], length);
    }
    return g_string_free(kept, FALSE);
}
