/* Reads the log of a driver's build. */
#include <string.h>

#include "formats/text-file.h"
#include "model/diagnostic.h"
#include "source/flat-text.h"
#include "source/source.h"

#define SEVERITY "(?:fatal |catastrophic )?(?<severity>error|warning|note)"
#define PLACE "(?<file>.*?):(?<line>\\d+)(?::(?<column>\\d+))?"
#define MESSAGE "(?<message>.*)"

/* The first format that matches a line reads it. */
static const char *const formats[] = {
    /* PoCL */
    "^" SEVERITY ": " PLACE "(?: <Spelling=.*?:\\d+>)?: " MESSAGE,
    /* Clang: NVIDIA, Intel, Apple, ROCm, Mesa and Oclgrind */
    "^" PLACE ": " SEVERITY ": " MESSAGE,
    /* EDG, in AMD's older drivers */
    "^\"(?<file>.*)\", line (?<line>\\d+): " SEVERITY "(?: #[\\w-]+)?: ?(?<wrapped>)" MESSAGE,
    /* Linkers */
    "^(?:Cannot find symbol|JIT session error: Symbols not found: \\[|.*Unresolved extern function"
    "|.*Unresolved external reference to|.*error: undefined (?:\\w+ )?symbol:) "
    "['\"]?(?<symbol>\\w+)",
    /* With no place */
    "^(?:(?:ptxas|clang|<\\w+>)[: ]+)?(?<severity>error|fatal|warning) *: " MESSAGE,
    "^(?<severity>)(?<message>Invalid build option: .*)",
};

static char *fetch(const GMatchInfo *match, const char *name)
{
    char *text = g_match_info_fetch_named(match, name);
    return text ? text : g_strdup("");
}

static unsigned fetch_number(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = fetch(match, name);
    return (unsigned)g_ascii_strtoull(text, NULL, 10);
}

static AgogeSeverity fetch_severity(const GMatchInfo *match)
{
    g_autofree char *name = fetch(match, "severity");

    if (g_str_equal(name, "note"))
        return AGOGE_SEVERITY_NOTE;
    return g_str_equal(name, "warning") ? AGOGE_SEVERITY_WARNING : AGOGE_SEVERITY_ERROR;
}

/* EDG goes on in the next lines, indented further than the source line that follows them. */
static char *fetch_message(const GMatchInfo *match, char **next_lines)
{
    g_autofree char *start = fetch(match, "message");
    GString *message = g_string_new(g_strstrip(start));
    bool is_wrapped = g_regex_get_string_number(g_match_info_get_regex(match), "wrapped") >= 0;

    for (char **line = next_lines; is_wrapped && *line && **line; line++) {
        bool is_quoted_source = line[1] && line[1][strspn(line[1], " \t")] == '^';
        if (message->len && (strspn(*line, " ") < 8 || is_quoted_source))
            break;
        g_autofree char *more = g_strstrip(g_strdup(*line));
        g_string_append_printf(message, "%s%s", message->len ? " " : "", more);
    }
    return g_string_free(message, FALSE);
}

static bool is_generated(const char *name)
{
    static const char *const names[] = {AGOGE_GENERATED_NAME, AGOGE_COMMAND_LINE_NAME,
                                        "<built-in>",         "<scratch space>",
                                        "<unknown>",          NULL};
    return g_strv_contains(names, name);
}

/* A header of the driver's own, or a name from a #line that the user wrote. */
static bool is_other_file(const AgogeSource *source, const char *name)
{
    g_autofree char *quoted = g_strdup_printf("\"%s\"", name);
    return g_str_has_suffix(name, ".h") || (*name && strstr(source->flat_text, quoted));
}

/* Turns a driver's place into the user's. Returns whether it lies in one of the user's files. */
static bool translate_place(const AgogeSource *source, AgogePlace *place)
{
    const char *path = agoge_source_find_path(source, place->file);
    AgogePlace located;

    if (path && !g_str_equal(place->file, "input.cl")) {
        place->file = path;
        return true;
    }
    if (!is_generated(place->file)) {
        if (is_other_file(source, place->file))
            return false;
        /* Any other name is the driver's for the whole text: it has ignored #line. */
        if (agoge_source_locate(source, place->line, &located)) {
            *place = (AgogePlace){located.file, located.line, place->column};
            return true;
        }
    }
    *place = (AgogePlace){0};
    return false;
}

static void add_quoted(AgogeDiagnostics *list, const AgogeSource *source, AgogeDiagnostic item)
{
    g_autofree char *source_line = agoge_source_quote(source, &item.place);

    item.source_line = source_line;
    agoge_diagnostics_add_copy(list, &item);
}

/* Finds the first `name` outside comments and strings that the pattern `after` follows. */
static bool find_name(const AgogeSource *source, const char *name, const char *after,
                      AgogePlace *place)
{
    g_autofree char *pattern = g_strdup_printf(
        "(?://.*|/\\*(?s:.*?)\\*/|\"(?:\\\\.|[^\"\n])*\")(*SKIP)(*FAIL)|\\b%s\\b%s", name, after);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *text = source->flat_text;

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int offset = 0;
        g_match_info_fetch_pos(match, 0, &offset, NULL);
        AgogePlace flat = agoge_text_file_get_place(NULL, text, text + offset);
        if (agoge_source_locate(source, flat.line, place)) {
            place->column = flat.column;
            return true;
        }
    }
    return false;
}

/* An overloaded function's symbol is "_Z", the length of its name, the name, and its parameters.
 * PoCL puts "_cl_" before the names of built-ins. NULL for any other symbol. */
static char *demangle(const char *symbol)
{
    char *name = NULL;
    size_t length = g_str_has_prefix(symbol, "_Z") ? g_ascii_strtoull(symbol + 2, &name, 10) : 0;
    if (length == 0 || length > strlen(name))
        return NULL;

    size_t prefix = length > strlen("_cl_") && g_str_has_prefix(name, "_cl_") ? strlen("_cl_") : 0;
    return g_strndup(name + prefix, length - prefix);
}

/* Linkers know no lines, so the place is where the source first names what is missing. */
static void add_undefined(AgogeDiagnostics *list, const AgogeSource *source, const char *symbol)
{
    g_autofree char *overloaded = demangle(symbol);
    const char *name = overloaded ? overloaded : symbol;
    AgogePlace place = {0};
    bool is_function = find_name(source, name, "\\s*\\(", &place);

    if (!is_function)
        find_name(source, name, "", &place);
    g_autofree char *message =
        g_strdup_printf("%s'%s' is used but never defined%s", is_function ? "the function " : "",
                        name, overloaded ? "; if it is a built-in, this device lacks it" : "");
    add_quoted(list, source, (AgogeDiagnostic){place, AGOGE_SEVERITY_ERROR, message});
}

/* Clang says this of a wide vector on a narrow CPU, but a kernel is linked with nothing else. */
static bool is_about_abi(const AgogeDiagnostic *item)
{
    return item->severity == AGOGE_SEVERITY_WARNING &&
           strstr(item->message, "enabled changes the ABI");
}

static void add_match(AgogeDiagnostics *list, const AgogeSource *source, const GMatchInfo *match,
                      char **next_lines)
{
    g_autofree char *symbol = fetch(match, "symbol");
    if (*symbol) {
        add_undefined(list, source, symbol);
        return;
    }
    g_autofree char *file = fetch(match, "file");
    g_autofree char *message = fetch_message(match, next_lines);
    AgogeDiagnostic item = {
        .place = {file, fetch_number(match, "line"), fetch_number(match, "column")},
        .severity = fetch_severity(match),
        .message = message,
    };
    if (is_about_abi(&item))
        return;
    if (translate_place(source, &item.place) || item.severity != AGOGE_SEVERITY_NOTE)
        add_quoted(list, source, item);
}

/* Clang quotes the source under a message, and the user's code must not be read as one. */
static bool is_excerpt(char **line)
{
    const char *under = line[1] ? line[1] + strspn(line[1], " \t~") : "";
    return g_ascii_isspace(**line) || (*under == '^' && !under[strspn(under, "^~ ")]);
}

void agoge_build_log_parse(const char *log, const AgogeSource *source, AgogeDiagnostics *list)
{
    if (!log || !*log)
        return;
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    g_autoptr(GPtrArray) regexes = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_ptr_array_add(regexes, g_regex_new(formats[i], G_REGEX_RAW, 0, NULL));
    for (char **line = lines; *line; line++) {
        for (size_t i = 0; i < regexes->len && !is_excerpt(line); i++) {
            g_autoptr(GMatchInfo) match = NULL;
            if (g_regex_match(regexes->pdata[i], *line, 0, &match)) {
                add_match(list, source, match, line + 1);
                break;
            }
        }
    }
}
