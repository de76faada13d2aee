#include "source/source.h"

#include <string.h>

#include "model/error.h"
#include "model/text.h"
#include "source/source-file.h"

/* Holds from `flat_line` up to the next span. */
typedef struct {
    unsigned flat_line;
    const char *path; /* NULL for generated lines */
    unsigned line;
} Span;

static bool ends_in_splice(const GString *text)
{
    size_t end = text->len - 1;

    while (end > 0 && (text->str[end - 1] == ' ' || text->str[end - 1] == '\t'))
        end--;
    return end > 0 && text->str[end - 1] == '\\';
}

void agoge_flat_text_append(AgogeFlatText *flat, const char *lines, gssize length)
{
    GString *text = flat->text;
    size_t start = text->len;

    g_string_append_len(text, lines, length);
    if (text->len == start)
        return;
    if (text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
    if (ends_in_splice(text))
        g_string_append_c(text, '\n');
    for (size_t i = start; i < text->len; i++)
        flat->n_lines += text->str[i] == '\n';
}

static void start_span(AgogeFlatText *flat, const char *path, unsigned line)
{
    Span span = {flat->n_lines + 1, path, line};
    g_array_append_val(flat->spans, span);
}

/* Ends a directive's line with a string literal. */
static void append_literal(AgogeFlatText *flat, const char *value)
{
    bool is_utf8 = g_utf8_validate(value, -1, NULL);

    g_string_append_c(flat->text, '"');
    for (const char *at = value; *at; at++) {
        bool starts_trigraph = at[0] == '?' && at > value && at[-1] == '?';
        if (*at == '"' || *at == '\\' || starts_trigraph)
            g_string_append_printf(flat->text, "\\%c", *at);
        else if (g_ascii_iscntrl(*at) || ((guchar)*at >= 0x80 && !is_utf8))
            g_string_append_printf(flat->text, "\\%03o", (guchar)*at);
        else
            g_string_append_c(flat->text, *at);
    }
    agoge_flat_text_append(flat, "\"\n", -1);
}

static void append_line_directive(AgogeFlatText *flat, const char *name, unsigned line)
{
    start_span(flat, NULL, 0);
    g_string_append_printf(flat->text, "#line %u ", line);
    /* Oclgrind ignores #line and calls the whole text input.cl, so that name must stay its own. */
    append_literal(flat, g_str_equal(name, "input.cl") ? "./input.cl" : name);
}

void agoge_flat_text_move_to(AgogeFlatText *flat, const char *path, unsigned line)
{
    append_line_directive(flat, path, line);
    start_span(flat, path, line);
}

void agoge_flat_text_append_generated(AgogeFlatText *flat, const char *name, const char *lines)
{
    if (!lines || !*lines)
        return;
    g_autofree char *valid = agoge_to_utf8(lines, -1);
    append_line_directive(flat, name, 1);
    agoge_flat_text_append(flat, valid, -1);
}

void agoge_flat_text_append_error(AgogeFlatText *flat, const char *message)
{
    g_string_append(flat->text, "#error ");
    append_literal(flat, message);
}

static void append_flat(AgogeFlatText *flat, const AgogeFlatText *other)
{
    for (size_t i = 0; i < other->spans->len; i++) {
        Span span = g_array_index(other->spans, Span, i);
        span.flat_line += flat->n_lines;
        g_array_append_val(flat->spans, span);
    }
    agoge_flat_text_append(flat, other->text->str, (gssize)other->text->len);
}

static AgogeSource *source_new(GPtrArray *files, const char **options)
{
    AgogeSource *source = g_new0(AgogeSource, 1);

    source->files = g_ptr_array_ref(files);
    source->options = (const char **)g_strdupv((char **)options);
    source->driver_options = agoge_build_options_for_driver(options);
    source->flat =
        (AgogeFlatText){g_string_new(NULL), .spans = g_array_new(FALSE, FALSE, sizeof(Span))};
    return source;
}

/* With its NUL, so that neighbouring texts cannot run together. */
static void digest_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static AgogeSource *source_finish(AgogeSource *source)
{
    g_autofree char *added_options = agoge_driver_options_from_environment();
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);

    source->paths = g_new0(const char *, source->files->len + 1);
    source->texts = g_new0(const char *, source->files->len + 1);
    for (size_t i = 0; i < source->files->len; i++) {
        const AgogeSourceFile *file = source->files->pdata[i];
        source->paths[i] = file->path;
        source->texts[i] = file->answered;
    }
    source->path = ((const AgogeSourceFile *)source->files->pdata[0])->path;
    source->text = ((const AgogeSourceFile *)source->files->pdata[0])->text;
    source->flat_text = source->flat.text->str;

    digest_text(digest, source->path);
    digest_text(digest, source->flat_text);
    for (const char **option = source->options; *option; option++)
        digest_text(digest, *option);
    digest_text(digest, added_options);
    source->key = g_strdup(g_checksum_get_string(digest));
    return source;
}

static AgogeSourceFile *load_main_file(const AgogeSettings *settings, GError **error)
{
    const char *path = agoge_settings_get_source_path(settings);
    const char *given = agoge_settings_get_source_text(settings);

    if (!path && !given)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "there is no source; name a .cl file");
    if (!path)
        path = "untitled.cl";
    char *text = given ? agoge_source_text_decode(path, given, strlen(given), error)
                       : agoge_source_text_read(path, error);
    return text ? agoge_source_file_new(path, text) : NULL;
}

AgogeSource *agoge_source_load(const AgogeSettings *settings, GError **error)
{
    g_auto(GStrv) options = agoge_build_options_collect(settings, error);
    AgogeSourceFile *main_file = options ? load_main_file(settings, error) : NULL;
    if (!main_file)
        return NULL;

    g_autoptr(GPtrArray) files =
        g_ptr_array_new_with_free_func((GDestroyNotify)agoge_source_file_free);
    g_ptr_array_add(files, main_file);
    g_autoptr(AgogeSource) source = source_new(files, (const char **)options);
    if (!agoge_flatten(files, source->options, &source->flat, error))
        return NULL;
    return source_finish(g_steal_pointer(&source));
}

AgogeSource *agoge_source_wrap(const AgogeSource *source, const char *before, const char *after)
{
    AgogeSource *wrapped = source_new(source->files, source->options);

    agoge_flat_text_append_generated(&wrapped->flat, AGOGE_GENERATED_NAME, before);
    append_flat(&wrapped->flat, &source->flat);
    agoge_flat_text_append_generated(&wrapped->flat, AGOGE_GENERATED_NAME, after);
    return source_finish(wrapped);
}

AgogeSource *agoge_source_rewrite(const AgogeSource *source, const char *flat_text)
{
    AgogeSource *rewritten = source_new(source->files, source->options);

    append_flat(&rewritten->flat, &source->flat);
    g_string_assign(rewritten->flat.text, flat_text);
    return source_finish(rewritten);
}

AgogeSource *agoge_source_new_probe(const char **options, const char *name, const char *text)
{
    g_autoptr(GPtrArray) files =
        g_ptr_array_new_with_free_func((GDestroyNotify)agoge_source_file_free);

    g_ptr_array_add(files, agoge_source_file_new(name, g_strdup(text)));
    AgogeSource *probe = source_new(files, options);
    agoge_flat_text_append(&probe->flat, text, -1);
    return source_finish(probe);
}

void agoge_source_free(AgogeSource *source)
{
    if (!source)
        return;
    g_string_free(source->flat.text, TRUE);
    g_array_unref(source->flat.spans);
    g_ptr_array_unref(source->files);
    g_free(source->paths);
    g_free(source->texts);
    g_strfreev((char **)source->options);
    g_free(source->driver_options);
    g_free(source->key);
    g_free(source);
}

bool agoge_source_locate(const AgogeSource *source, unsigned flat_line, AgogePlace *place)
{
    const AgogeFlatText *flat = &source->flat;

    for (size_t i = flat->spans->len; i-- > 0 && flat_line <= flat->n_lines;) {
        const Span *span = &g_array_index(flat->spans, Span, i);
        if (span->flat_line > flat_line)
            continue;
        if (span->path)
            *place = (AgogePlace){span->path, span->line + (flat_line - span->flat_line), 0};
        return span->path != NULL;
    }
    return false;
}

static const char *skip_dot_folders(const char *path)
{
    while (g_str_has_prefix(path, "./"))
        path += 2;
    return path;
}

static const AgogeSourceFile *find_file(const AgogeSource *source, const char *name)
{
    for (size_t i = 0; name && i < source->files->len; i++) {
        if (g_str_equal(skip_dot_folders(source->paths[i]), skip_dot_folders(name)))
            return source->files->pdata[i];
    }
    return NULL;
}

const char *agoge_source_find_path(const AgogeSource *source, const char *name)
{
    const AgogeSourceFile *file = find_file(source, name);
    return file ? file->path : NULL;
}

char *agoge_source_quote(const AgogeSource *source, const AgogePlace *place)
{
    const AgogeSourceFile *file = find_file(source, place->file);
    if (!file || place->line == 0)
        return NULL;

    const char *start = file->text;
    for (unsigned line = 1; line < place->line; line++) {
        start = strchr(start, '\n');
        if (!start)
            return NULL;
        start++;
    }
    return *start ? g_strndup(start, strcspn(start, "\n")) : NULL;
}
