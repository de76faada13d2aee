/* Names, strings, comments and statements in C. Whatever a user's text holds, it compiles. */
#include <string.h>

#include "tools/export/export.h"

#define PAGE_WIDTH 100

/* The keywords of C and C++ that are plain names in OpenCL C, and macros of common headers. */
static const char reserved[] =
    " alignas alignof and and_eq asm bitand bitor catch char16_t char32_t char8_t class co_await "
    "co_return co_yield compl complex concept const_cast consteval constexpr constinit decltype "
    "delete dynamic_cast errno explicit export far friend i386 imaginary linux math_errhandling "
    "mutable namespace near new noexcept noreturn not not_eq nullptr operator or or_eq protected "
    "public reinterpret_cast requires static_assert static_cast stderr stdin stdout template this "
    "thread_local throw try typeid typename typeof unix using virtual wchar_t xor xor_eq "
    "L_tmpnam P_tmpdir "
    /* No user has these names, but INT and _int would become one of them. */
    "auto bool break case char const continue default do double else enum extern false float for "
    "goto if inline int long private register restrict return short signed size_t sizeof static "
    "struct switch true typedef union unsigned void volatile while ";

const char *agoge_export_spell_identifier(AgogeExport *export, const char *name)
{
    g_autofree char *ascii = g_str_to_ascii(name, "C");
    g_strcanon(ascii, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
    const char *start = ascii + strspn(ascii, "_");

    return TEXT("%s%s", g_ascii_isalpha(*start) ? "" : "x", start);
}

static bool is_taken(AgogeExport *export, const char *scope, const char *name)
{
    bool is_opencl_type = g_str_has_prefix(name, "cl_") && !g_str_has_suffix(name, "_");
    return is_opencl_type || strstr(reserved, TEXT(" %s ", name)) ||
           RECALL(TEXT("%s::%s", scope, name));
}

const char *agoge_export_claim(AgogeExport *export, const char *scope, const char *wanted)
{
    const char *name = agoge_export_spell_identifier(export, wanted);

    /* A name in capitals may be a header's macro, as EOF is, unless it is as short as NX. */
    if (strlen(name) > 2 && !strpbrk(name, G_CSET_a_2_z))
        name = OWN(g_ascii_strdown(name, -1));
    while (is_taken(export, scope, name))
        name = TEXT("%s_", name);
    return agoge_export_remember(export, TEXT("%s::%s", scope, name), name);
}

void agoge_export_reserve(AgogeExport *export, const char *scope, const char *code)
{
    g_auto(GStrv) words = g_regex_split_simple("\\W+", code, 0, 0);

    for (char **word = words; *word; word++)
        agoge_export_remember(export, TEXT("%s::%s", scope, *word), "reserved");
}

const char *agoge_export_spell_string(AgogeExport *export, const char *text)
{
    GString *code = g_string_new("\"");

    for (const char *at = text; *at; at++) {
        bool may_be_trigraph = *at == '?' && at > text && at[-1] == '?';
        if (*at == '"' || *at == '\\' || may_be_trigraph)
            g_string_append_printf(code, "\\%c", *at);
        else if (*at == '\n' || *at == '\t')
            g_string_append(code, *at == '\n' ? "\\n" : "\\t");
        else if (g_ascii_isprint(*at))
            g_string_append_c(code, *at);
        else
            g_string_append_printf(code, "\\%03o", (guchar)*at);
    }
    return OWN(g_string_free(g_string_append_c(code, '"'), FALSE));
}

const char *agoge_export_spell_comment(AgogeExport *export, const char *text)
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
    return OWN(g_string_free(comment, FALSE));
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

    /* Further lines start under the first argument, if that leaves them room. */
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

/* In the pattern, (*SKIP)(*FAIL) passes over what it has matched: a string or a comment. */
bool agoge_c_mentions(const char *code, const char *name)
{
    g_autofree char *pattern = g_strconcat(
        "(\"([^\"\\\\]++|\\\\.)*+\"|/\\*.*?\\*/)(*SKIP)(*FAIL)|(?<![.>])\\b", name, "\\b", NULL);
    return g_regex_match_simple(pattern, code, G_REGEX_DOTALL, 0);
}

/* The code is split after each function. It is put together again from the end, since a function is
 * used only after its definition. */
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
