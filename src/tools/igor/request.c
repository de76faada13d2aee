/* The words of a call, and the settings that they stand for. */
#include "tools/igor/request.h"

#include <string.h>

#include "formats/output.h"
#include "model/error.h"
#include "source/source-text.h"

char *agoge_igor_get_text(const AgogeIgorRequest *request, const char *word)
{
    const char *encoded = agoge_settings_get_value(request->words, word);
    char *text = g_uri_unescape_string(encoded, NULL);

    return text ? text : g_strdup(encoded ? encoded : "");
}

GArray *agoge_igor_get_numbers(const AgogeIgorRequest *request, const char *word, GError **error)
{
    g_autofree char *text = agoge_igor_get_text(request, word);
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(gint64));

    for (char **part = parts; *part && (**part || part[1]); part++) {
        gint64 number;
        if (!g_ascii_string_to_signed(*part, 10, G_MININT64, G_MAXINT64, &number, NULL))
            return agoge_fail_null(error, AGOGE_ERROR_INPUT, "%s: '%s' is not a whole number", word,
                                   *part);
        g_array_append_val(numbers, number);
    }
    return g_steal_pointer(&numbers);
}

bool agoge_igor_get_number(const AgogeIgorRequest *request, const char *word, gint64 fallback,
                           gint64 *number, GError **error)
{
    g_autoptr(GArray) numbers = agoge_igor_get_numbers(request, word, error);

    *number = numbers && numbers->len > 0 ? g_array_index(numbers, gint64, 0) : fallback;
    return numbers != NULL;
}

/* WSL's own tool knows where drives are mounted; /mnt is its default. */
static char *translate_path(const char *path)
{
    bool has_drive = g_ascii_isalpha(path[0]) && path[1] == ':';
    const char *command[] = {"wslpath", "-u", path, NULL};
    g_autofree char *answer = NULL;
    int status;

    if (!has_drive && path[0] != '\\')
        return g_strdup(path);
    if (g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                     NULL, NULL, &answer, NULL, &status, NULL) &&
        status == 0 && *answer)
        return g_strndup(answer, strcspn(answer, "\n"));
    return has_drive ? g_strdelimit(g_strdup_printf("/mnt/%c%s", g_ascii_tolower(*path), path + 2),
                                    "\\", '/')
                     : g_strdup(path);
}

bool agoge_igor_find_stem(AgogeIgorRequest *request, GError **error)
{
    g_autofree char *given = agoge_igor_get_text(request, "stem");
    if (!*given)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "this command is for the Igor Pro procedure file, Agoge.ipf, to call");

    request->stem = translate_path(given);
    g_autofree char *folder = g_path_get_dirname(request->stem);
    return (*request->stem != '\\' && g_file_test(folder, G_FILE_TEST_IS_DIR)) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "cannot reach '%s' from here, as '%s'", given,
                      request->stem);
}

char *agoge_igor_get_path(const AgogeIgorRequest *request, const char *name)
{
    return g_strconcat(request->stem, name, NULL);
}

bool agoge_igor_write(const AgogeIgorRequest *request, const char *name, const GString *text,
                      GError **error)
{
    g_autofree char *path = agoge_igor_get_path(request, name);
    g_autoptr(AgogeOutput) output = agoge_output_stage_bytes(text->str, text->len, path, error);
    return output && agoge_output_commit(output, error);
}

static bool set_program(const AgogeIgorRequest *request, AgogeSettings *settings, GError **error)
{
    g_autofree char *source = agoge_igor_get_path(request, "source.cl");
    g_autofree char *binary = agoge_igor_get_path(request, "program.clbin");
    bool is_binary = g_file_test(binary, G_FILE_TEST_EXISTS);

    if (is_binary == g_file_test(source, G_FILE_TEST_EXISTS))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "give either a source or a binary");

    /* The temporary file's name would only clutter the compiler's messages. */
    g_autofree char *text = is_binary ? NULL : agoge_source_text_read(source, error);
    agoge_settings_set_source(settings, is_binary ? binary : "source.cl", text);
    return is_binary || text;
}

static bool find_of_type(const AgogeIgorRequest *request, gint64 platform, const char *type,
                         gint64 *index, GError **error)
{
    const AgogeDevice *const *devices = agoge_session_get_devices(request->session, error);
    if (!devices)
        return false;

    for (; *devices; devices++) {
        *index = (*devices)->index;
        if ((*devices)->platform_index == platform &&
            g_ascii_strcasecmp(type, agoge_device_type_get_name((*devices)->type)) == 0)
            return true;
    }
    return agoge_fail(error, AGOGE_ERROR_MISSING,
                      "platform %" G_GINT64_FORMAT " has no device of the type '%s'", platform,
                      type);
}

static bool set_device(const AgogeIgorRequest *request, AgogeSettings *settings, GError **error)
{
    g_autofree char *type = agoge_igor_get_text(request, "type");
    gint64 platform, index;

    if (!agoge_igor_get_number(request, "platform", -1, &platform, error) ||
        !agoge_igor_get_number(request, "device", -1, &index, error))
        return false;
    if (*type && index >= 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "give either a device or a device type");
    if (platform < 0 && index < 0)
        return !*type || agoge_settings_set(settings, "device", type, error);
    if (*type && !find_of_type(request, platform, type, &index, error))
        return false;

    g_autofree char *choice =
        g_strdup_printf("%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT, MAX(platform, 0), MAX(index, 0));
    return agoge_settings_set(settings, "device", choice, error);
}

/* IgorCL always takes three sizes, so those at the end that add nothing are dropped. */
static bool set_sizes(const AgogeIgorRequest *request, AgogeSettings *settings, const char *word,
                      GError **error)
{
    g_autoptr(GArray) sizes = agoge_igor_get_numbers(request, word, error);
    if (!sizes)
        return false;

    g_autoptr(GString) text = g_string_new(NULL);
    const gint64 *size = (const gint64 *)sizes->data;
    guint rank = sizes->len;
    while (rank > 0 && (size[rank - 1] == 0 || (size[rank - 1] == 1 && rank > 1)))
        rank--;
    for (guint axis = 0; axis < rank; axis++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, axis ? "x" : "", size[axis]);
    return rank == 0 || agoge_settings_set(settings, word, text->str, error);
}

/* Igor gives a number that was left out as 0. */
static bool set_text(const AgogeIgorRequest *request, AgogeSettings *settings, const char *word,
                     GError **error)
{
    g_autofree char *text = agoge_igor_get_text(request, word);
    return !*text || g_str_equal(text, "0") || agoge_settings_set(settings, word, text, error);
}

AgogeSettings *agoge_igor_make_settings(const AgogeIgorRequest *request, GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    bool is_set = set_program(request, settings, error) && set_device(request, settings, error) &&
                  set_sizes(request, settings, "global", error) &&
                  set_sizes(request, settings, "local", error) &&
                  set_text(request, settings, "kernel", error) &&
                  set_text(request, settings, "timeout", error);

    return is_set ? g_steal_pointer(&settings) : NULL;
}
