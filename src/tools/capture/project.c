/* From one record to a folder with a project, its source and its data. */
#include <ftw.h>
#include <glib/gstdio.h>
#include <inttypes.h>

#include "api/job/job.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"
#include "report/table.h"
#include "source/source.h"
#include "tools/capture/capture.h"

#define WRAPPER_FILE "overlapping.cl"

/* Under fast-math any change of the text, such as a bounds check, may change the rounding. OpenCL
 * allows functions 8192 units in the last place there. */
#define RELAXED_TOLERANCE "0.001"

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

void agoge_remove_folder(const char *path)
{
    if (path)
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* To the program, a comment such as `out` meant nothing. To Agoge it would be a mark. */
static bool write_source(const AgogeCapturedLaunch *self, const char *name, const char *text,
                         GError **error)
{
    g_autoptr(GRegex) marks = g_regex_new(
        "/\\*(\\s*(?:out|symbol|iteration|mouse)\\s*\\*/|\\s*(?:value|size|range)\\s*:)",
        G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace(marks, text, -1, 0, "/*-\\1", 0, error);
    g_autofree char *path = g_build_filename(self->folder, name, NULL);

    return plain && agoge_capture_write_file(path, plain, -1, error);
}

static void set_list(GKeyFile *project, const char *key, const GPtrArray *items)
{
    if (items->len > 0)
        g_key_file_set_string_list(project, "project", key, (const char *const *)items->pdata,
                                   items->len);
}

/* A header's name may lead through a folder that has no header of its own. */
static void add_options(const AgogeCapturedLaunch *self, const char *const *options)
{
    g_autoptr(GPtrArray) defines = g_ptr_array_new();
    g_autoptr(GPtrArray) includes = g_ptr_array_new();
    g_autoptr(GString) others = g_string_new(NULL);
    bool keeps_order = false;

    for (const char *const *option = options; *option; option++)
        keeps_order |= g_str_has_prefix(*option, "-U");
    for (; *options; options++) {
        if (g_str_has_prefix(*options, "-I")) {
            g_autofree char *folder = g_build_filename(self->folder, *options + 2, NULL);
            g_mkdir_with_parents(folder, 0700);
            if (!g_ptr_array_find_with_equal_func(includes, *options + 2, g_str_equal, NULL))
                g_ptr_array_add(includes, (char *)*options + 2);
        } else if (g_str_has_prefix(*options, "-D") && !keeps_order) {
            g_ptr_array_add(defines, (char *)*options + 2);
        } else {
            agoge_append_shell_word(others, *options);
        }
    }
    set_list(self->project, "define", defines);
    set_list(self->project, "include", includes);
    if (others->len > 0)
        g_key_file_set_string(self->project, "project", "options", others->str + 1);
}

static bool add_build(const AgogeCapturedLaunch *self, GError **error)
{
    g_autoptr(GBytes) bytes = agoge_capture_read_blob(self->raw, &self->record->build, error);
    if (!bytes)
        return false;

    g_autoptr(GVariant) build = g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(AGOGE_BUILD_TYPE), bytes, FALSE));
    g_autoptr(GVariantIter) files = NULL;
    g_autofree const char **options = NULL;
    const char *name, *text;

    g_variant_get(build, "(a(ayay)^a&ay^&ay)", &files, &options, NULL);
    for (bool is_main = true; g_variant_iter_next(files, "(^&ay^&ay)", &name, &text);
         is_main = false) {
        if (!write_source(self, name, text, error))
            return false;
        if (is_main)
            g_key_file_set_string(self->project, "project", "source", name);
    }
    add_options(self, options);
    return true;
}

static bool save(const AgogeCapturedLaunch *self, GError **error)
{
    g_autofree char *path = g_build_filename(self->folder, AGOGE_CAPTURED_PROJECT, NULL);
    g_autofree char *text = g_key_file_to_data(self->project, NULL, NULL);

    return agoge_capture_write_file(path, text, -1, error);
}

static bool check_headers(const AgogeCapturedLaunch *self, const AgogeSource *source,
                          GError **error)
{
    for (const char **path = source->paths; *path; path++) {
        g_autofree char *whole = g_canonicalize_filename(*path, NULL);
        if (!g_str_has_prefix(whole, self->folder))
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "its header %s is named in a way that cannot be moved", whole);
    }
    return true;
}

/* A source's conditions, and so its parameters, may depend on the device. */
static void choose_device(const AgogeCapturedLaunch *self, AgogeSession *session,
                          AgogeSettings *settings)
{
    for (const AgogeDevice *const *device = agoge_session_get_devices(session, NULL);
         device && *device; device++) {
        if (g_str_equal((*device)->name, self->record->device))
            agoge_settings_choose_device(settings, *device);
    }
}

/* Sets `kernel`, which lasts as long as the job. */
static AgogeJob *analyze(AgogeCapturedLaunch *self, AgogeSession *session, const char *kernel,
                         GError **error)
{
    g_autofree char *path = g_build_filename(self->folder, AGOGE_CAPTURED_PROJECT, NULL);
    g_autoptr(AgogeSettings) settings = agoge_settings_new();

    agoge_settings_set_source(settings, path, NULL);
    choose_device(self, session, settings);

    if (!save(self, error))
        return NULL;

    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    if (!agoge_job_analyze(job, error)) {
        const AgogeDiagnostic *first = agoge_diagnostics_get_first_error(
            agoge_result_get_diagnostics(agoge_job_get_result(job)));
        g_autofree char *cause = g_strdup(first ? first->message : (*error)->message);
        g_clear_error(error);
        return agoge_fail_null(error, AGOGE_ERROR_BUILD, "Agoge cannot read its source: %s", cause);
    }
    if (!check_headers(self, agoge_job_get_source(job, 0), error) ||
        !(self->kernel = agoge_signature_find_kernel(
              agoge_result_get_signature(agoge_job_get_result(job)), kernel, error)))
        return NULL;
    if (self->kernel->n_params != self->arguments->len)
        return agoge_fail_null(error, AGOGE_ERROR_BUILD,
                               "its source has %zu parameters for Agoge, but had %u for the driver",
                               self->kernel->n_params, self->arguments->len);
    return g_steal_pointer(&job);
}

static AgogeJob *add_wrapper(AgogeCapturedLaunch *self, AgogeSession *session, const char *name,
                             const char *kernel, GError **error)
{
    g_autofree char *main_file = g_key_file_get_string(self->project, "project", "source", NULL);
    g_autofree char *text = g_strdup_printf("#include \"%s\"\n\n%s", main_file, kernel);

    g_key_file_set_string(self->project, "project", "source", WRAPPER_FILE);
    return write_source(self, WRAPPER_FILE, text, error) ? analyze(self, session, name, error)
                                                         : NULL;
}

static void add_sizes(const AgogeCapturedLaunch *self, const char *group, const char *key,
                      const size_t *sizes)
{
    g_autofree char *text =
        agoge_shape_to_text(&(AgogeShape){self->record->rank, {sizes[0], sizes[1], sizes[2]}});

    if (sizes[0] || sizes[1] || sizes[2])
        g_key_file_set_string(self->project, group, key, text);
}

/* Only a step can give one value to several parameters. */
static bool add_launch(const AgogeCapturedLaunch *self, GError **error)
{
    const AgogeKernel *kernel = self->kernel;
    g_autofree char *step = g_strconcat("step ", kernel->name, NULL);
    const char *group = "project";

    for (size_t i = 0; i < kernel->n_params; i++) {
        bool is_written = false;
        for (size_t other = i; other < kernel->n_params; other++)
            is_written |=
                agoge_capture_find_owner(self, other) == i && agoge_capture_is_written(self, other);
        if (agoge_capture_find_owner(self, i) != i)
            group = step;
        else if (!agoge_capture_add_value(self, i, is_written, error))
            return agoge_blame_argument(error, kernel->params[i]->name);
    }
    g_key_file_set_string(self->project, group, "kernel", kernel->name);
    add_sizes(self, group, "global", self->record->global);
    add_sizes(self, group, "local", self->record->local);
    add_sizes(self, group, "offset", self->record->offset);
    for (size_t i = 0; i < kernel->n_params; i++) {
        g_autofree char *key = g_strconcat("arg.", kernel->params[i]->name, NULL);
        if (agoge_capture_find_owner(self, i) != i)
            g_key_file_set_string(self->project, step, key,
                                  kernel->params[agoge_capture_find_owner(self, i)]->name);
    }
    return true;
}

static bool fill(AgogeCapturedLaunch *self, AgogeSession *session, GError **error)
{
    const AgogeLaunchRecord *record = self->record;
    g_autofree char *device = agoge_to_printable(record->device, -1);
    g_autofree char *origin = g_strdup_printf(" Launch %" PRIu64 " of %s, as it ran on %s.",
                                              record->ordinal, record->kernel, device);
    g_autofree char *wrapper_name = g_strconcat(record->kernel, "_overlapping", NULL);
    g_autofree char *wrapper = NULL;

    g_key_file_set_integer(self->project, "project", "format", 1);
    g_key_file_set_comment(self->project, NULL, NULL, origin, NULL);
    g_autoptr(AgogeJob) job =
        add_build(self, error) ? analyze(self, session, record->kernel, error) : NULL;
    if (!job || !agoge_capture_wrap_overlaps(self, wrapper_name, &wrapper, error))
        return false;

    g_autoptr(AgogeJob) wrapped =
        wrapper ? add_wrapper(self, session, wrapper_name, wrapper, error) : NULL;
    bool is_relaxed =
        agoge_driver_options_allow_reordering(agoge_job_get_source(job, 0)->driver_options);
    g_key_file_set_string(self->project, "project", "tolerance",
                          is_relaxed ? RELAXED_TOLERANCE : "0");
    return (!wrapper || wrapped) && add_launch(self, error) && save(self, error);
}

bool agoge_capture_write_project(AgogeSession *session, const char *raw, const char *folder,
                                 GBytes *record, GError **error)
{
    g_autofree char *unfinished = g_build_filename(raw, "project", NULL);
    g_autoptr(GKeyFile) project = g_key_file_new();
    g_autoptr(GArray) arguments = g_array_new(FALSE, FALSE, sizeof(AgogeGivenArgument));
    AgogeCapturedLaunch self = {raw, unfinished, g_bytes_get_data(record, NULL), arguments,
                                .project = project};

    g_array_append_vals(arguments, self.record + 1,
                        (g_bytes_get_size(record) - sizeof *self.record) /
                            sizeof(AgogeGivenArgument));
    if (fill(&self, session, error) &&
        (g_rename(unfinished, folder) == 0 || agoge_fail_errno(error, "cannot make '%s'", folder)))
        return true;
    agoge_remove_folder(unfinished);
    return false;
}
