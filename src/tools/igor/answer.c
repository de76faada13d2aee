/* One call from the procedure file: its words, the settings that they stand for, and the reply. */
#include <agoge/export.h>
#include <agoge/unstable/igor.h>
#include <string.h>

#include "formats/output.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/wording.h"
#include "source/source-file.h"
#include "tools/igor/igor.h"

#define BUILD_PROGRAM_FAILURE (-11)

typedef struct {
    AgogeSession *session;
    const AgogeSettings *words;
    char *stem;       /* the start of each file's path, as this system spells it */
    GString *changed; /* the positions of the changed waves, as an Igor list */
    GString *log;
} IgorRequest;

/* Decoded; "" if it was left out. */
static char *get_text(const IgorRequest *request, const char *word)
{
    const char *encoded = agoge_settings_get_value(request->words, word);
    char *text = g_uri_unescape_string(encoded, NULL);

    return text ? text : g_strdup(encoded ? encoded : "");
}

/* Whole numbers, each followed by a comma or the end. An array of gint64. */
static GArray *get_numbers(const IgorRequest *request, const char *word, GError **error)
{
    g_autofree char *text = get_text(request, word);
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    g_autoptr(GArray) numbers = g_array_new(FALSE, TRUE, sizeof(gint64));

    for (char **part = parts; *part && (**part || part[1]); part++) {
        gint64 number;
        if (!g_ascii_string_to_signed(*part, 10, G_MININT64, G_MAXINT64, &number, NULL))
            return agoge_fail_null(error, AGOGE_ERROR_INPUT, "%s: '%s' is not a whole number", word,
                                   *part);
        g_array_append_val(numbers, number);
    }
    return g_steal_pointer(&numbers);
}

static bool get_number(const IgorRequest *request, const char *word, gint64 fallback,
                       gint64 *number, GError **error)
{
    g_autoptr(GArray) numbers = get_numbers(request, word, error);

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

static bool find_stem(IgorRequest *request, GError **error)
{
    g_autofree char *given = get_text(request, "stem");
    if (!*given)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "this command is for the Igor Pro procedure file, Agoge.ipf, to call");

    request->stem = translate_path(given);
    g_autofree char *folder = g_path_get_dirname(request->stem);
    return (*request->stem != '\\' && g_file_test(folder, G_FILE_TEST_IS_DIR)) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "cannot reach '%s' from here, as '%s'", given,
                      request->stem);
}

static bool write_file(const IgorRequest *request, const char *name, const char *text,
                       GError **error)
{
    g_autofree char *path = g_strconcat(request->stem, name, NULL);
    g_autoptr(AgogeOutput) output = agoge_output_stage_bytes(text, strlen(text), path, error);
    return output && agoge_output_commit(output, error);
}

static bool set_program(const IgorRequest *request, AgogeSettings *settings, GError **error)
{
    g_autofree char *source = g_strconcat(request->stem, "source.cl", NULL);
    g_autofree char *binary = g_strconcat(request->stem, "program.clbin", NULL);
    bool is_binary = g_file_test(binary, G_FILE_TEST_EXISTS);

    if (is_binary == g_file_test(source, G_FILE_TEST_EXISTS))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "give either a source or a binary");

    /* The temporary file's name would only clutter the compiler's messages. */
    g_autofree char *text = is_binary ? NULL : agoge_source_text_read(source, error);
    agoge_settings_set_source(settings, is_binary ? binary : "source.cl", text);
    return is_binary || text;
}

static bool choose_by_type(const IgorRequest *request, AgogeSettings *settings, gint64 platform,
                           const char *type, GError **error)
{
    const AgogeDevice *const *devices = agoge_session_get_devices(request->session, error);
    if (!devices)
        return false;

    for (; *devices; devices++) {
        if ((*devices)->platform_index == platform &&
            g_ascii_strcasecmp(type, agoge_device_type_get_name((*devices)->type)) == 0) {
            agoge_settings_choose_device(settings, *devices);
            return true;
        }
    }
    return agoge_fail(error, AGOGE_ERROR_MISSING,
                      "platform %" G_GINT64_FORMAT " has no device of the type '%s'", platform,
                      type);
}

static bool set_device(const IgorRequest *request, AgogeSettings *settings, GError **error)
{
    g_autofree char *type = get_text(request, "type");
    gint64 platform, index;

    if (!get_number(request, "platform", -1, &platform, error) ||
        !get_number(request, "device", -1, &index, error))
        return false;
    if (*type && index >= 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "give either a device or a device type");
    if (platform < 0 && index < 0)
        return !*type || agoge_settings_set(settings, "device", type, error);
    if (*type)
        return choose_by_type(request, settings, platform, type, error);

    g_autofree char *choice =
        g_strdup_printf("%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT, MAX(platform, 0), MAX(index, 0));
    return agoge_settings_set(settings, "device", choice, error);
}

/* IgorCL always takes three sizes, so those at the end that add nothing are dropped. */
static bool set_sizes(const IgorRequest *request, AgogeSettings *settings, const char *word,
                      GError **error)
{
    g_autoptr(GArray) sizes = get_numbers(request, word, error);
    if (!sizes)
        return false;

    const gint64 *size = (const gint64 *)sizes->data;
    guint rank = sizes->len;
    while (rank > 0 && (size[rank - 1] == 0 || (size[rank - 1] == 1 && rank > 1)))
        rank--;

    AgogeOptionValue value = {.sizes.shape.rank = rank};
    for (guint axis = 0; axis < rank; axis++) {
        if (size[axis] < 0 || axis == AGOGE_MAX_RANK)
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "%s takes one to three sizes, none negative",
                              agoge_word_setter(word));
        value.sizes.shape.size[axis] = (size_t)size[axis];
    }
    return rank == 0 || agoge_settings_set_typed(settings, word, NULL, &value, error);
}

/* Igor gives a number that was left out as 0. */
static bool set_text(const IgorRequest *request, AgogeSettings *settings, const char *word,
                     GError **error)
{
    g_autofree char *text = get_text(request, word);
    return !*text || g_str_equal(text, "0") || agoge_settings_set(settings, word, text, error);
}

/* The program, the device, the kernel, the grid and the time limit. */
static AgogeSettings *make_settings(const IgorRequest *request, GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    bool is_set = set_program(request, settings, error) && set_device(request, settings, error) &&
                  set_sizes(request, settings, "global", error) &&
                  set_sizes(request, settings, "local", error) &&
                  set_text(request, settings, "kernel", error) &&
                  set_text(request, settings, "timeout", error);

    return is_set ? g_steal_pointer(&settings) : NULL;
}

static bool keep_messages(IgorRequest *request, const AgogeJob *job, bool outcome)
{
    const AgogeResult *result = agoge_job_get_result(job);
    const AgogeDiagnostics *diagnostics = agoge_result_get_diagnostics(result);

    for (size_t i = 0; i < agoge_diagnostics_get_count(diagnostics); i++) {
        g_autofree char *text = agoge_diagnostic_to_text(agoge_diagnostics_get(diagnostics, i));
        g_string_append(request->log, text);
    }
    g_string_append(request->log, agoge_result_get_printf(result));
    return outcome;
}

static bool compile(IgorRequest *request, const AgogeSettings *settings, GError **error)
{
    g_autoptr(AgogeJob) job = agoge_job_new(request->session, settings);
    g_autofree char *path = g_strconcat(request->stem, "program.clbin", NULL);

    return keep_messages(request, job, agoge_job_save_binary(job, path, error));
}

/* The memory flags of each of the kernel's parameters; zeros if the call gives none. */
static GArray *get_flags(const IgorRequest *request, const AgogeKernel *kernel, GError **error)
{
    g_autoptr(GArray) flags = get_numbers(request, "flags", error);
    gint64 count;

    if (!flags || !get_number(request, "waves", 0, &count, error))
        return NULL;
    if (count != (gint64)kernel->n_params)
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT,
            "'%s' takes %zu waves, one for each parameter, but got %" G_GINT64_FORMAT, kernel->name,
            kernel->n_params, count);
    if (flags->len > 0 && flags->len != count)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "there are %u memory flags for %zu waves",
                               flags->len, kernel->n_params);
    return g_array_set_size(g_steal_pointer(&flags), (guint)count);
}

/* Positions mean nothing until the kernel is known. The second job reuses the first one's build. */
static bool run(IgorRequest *request, AgogeSettings *settings, GError **error)
{
    g_autoptr(AgogeJob) reading = agoge_job_new(request->session, settings);
    if (!agoge_job_build(reading, error))
        return keep_messages(request, reading, false);

    const AgogeKernel *kernel =
        agoge_signature_find_kernel(agoge_result_get_signature(agoge_job_get_result(reading)),
                                    agoge_settings_get_options(settings)->kernel, error);
    g_autoptr(GArray) flags = kernel ? get_flags(request, kernel, error) : NULL;
    g_autoptr(GPtrArray) waves =
        flags ? agoge_igor_bind_waves(request->stem, flags, kernel, settings, error) : NULL;
    if (!waves)
        return false;

    g_autoptr(AgogeJob) job = agoge_job_new(request->session, settings);
    return keep_messages(request, job, agoge_job_run(job, error)) &&
           agoge_igor_update_waves(request->stem, flags, waves, agoge_job_get_result(job),
                                   request->changed, error);
}

static bool perform(IgorRequest *request, GError **error)
{
    g_autofree char *action = get_text(request, "do");
    bool runs = g_str_equal(action, "run");

    if (g_str_equal(action, "info")) {
        const AgogeDevice *const *devices = agoge_session_get_devices(request->session, error);
        g_autofree char *text = devices ? agoge_igor_describe_devices(devices) : NULL;
        return text && write_file(request, "info.itx", text, error);
    }
    if (!runs && !g_str_equal(action, "compile"))
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "do= takes info, compile or run, not '%s'; is Agoge.ipf from a newer Agoge?", action);

    g_autoptr(AgogeSettings) settings = make_settings(request, error);
    return settings && (runs ? run(request, settings, error) : compile(request, settings, error));
}

/* OpenCL's codes are negative, and exit statuses positive. */
static int get_code(const GError *error)
{
    if (error && agoge_error_get_cl_status(error))
        return agoge_error_get_cl_status(error);
    return error && error->code == AGOGE_ERROR_BUILD ? BUILD_PROGRAM_FAILURE
                                                     : agoge_error_get_exit_status(error);
}

static bool reply(const IgorRequest *request, const GError *failure, GError **error)
{
    g_autofree char *message = failure ? agoge_error_to_text(failure) : g_strdup("");
    g_autofree char *text =
        g_strdup_printf("%d\n%s\n%s%s", get_code(failure), failure ? "" : request->changed->str,
                        request->log->str, message);

    return write_file(request, "reply.txt", text, error);
}

bool agoge_igor_answer(AgogeSession *session, const AgogeSettings *words, GError **error)
{
    g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_IGOR);
    g_autoptr(GString) changed = g_string_new(NULL);
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(GError) failure = NULL;
    IgorRequest request = {session, words, NULL, changed, log};
    bool is_reachable = find_stem(&request, error);
    bool is_done = is_reachable && perform(&request, &failure);
    bool has_replied = is_reachable && reply(&request, failure, failure ? NULL : error);

    g_free(request.stem);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return is_done && has_replied;
}
