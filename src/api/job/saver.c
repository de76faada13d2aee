/* The files that a job saves: its results, or its binary. */

#include <agoge/unstable/movie.h>

#include "api/job/private.h"
#include "api/job/reels.h"
#include "formats/output.h"
#include "model/array.h"
#include "model/error.h"

struct AgogeSaver {
    AgogeJob *job;
    AgogeClaims *claims; /* NULL until the check */
    AgogeReels *reels;   /* likewise */
    AgogeSpool *waiting; /* frames that will replace files */
    GPtrArray *in_place; /* the names of the results that replace an input */
};

AgogeSaver *agoge_saver_new(AgogeJob *job)
{
    AgogeSaver *saver = g_new(AgogeSaver, 1);
    *saver =
        (AgogeSaver){job, NULL, NULL, agoge_spool_new(), g_ptr_array_new_with_free_func(g_free)};
    return saver;
}

void agoge_saver_free(AgogeSaver *saver)
{
    if (!saver)
        return;
    agoge_reels_free(saver->reels);
    g_clear_pointer(&saver->claims, g_hash_table_unref);
    agoge_spool_free(saver->waiting);
    g_ptr_array_unref(saver->in_place);
    g_free(saver);
}

static const char *const *names_of(const AgogeSaver *saver)
{
    return agoge_job_get_options(saver->job)->outputs;
}

static const char *path_of(const AgogeSaver *saver, const char *name)
{
    return agoge_settings_get_output_path(saver->job->settings, name);
}

static AgogeArrayForm get_form(const AgogeArgument *argument)
{
    const AgogeParam *param = argument->param;
    unsigned channels = argument->format.channels;

    if (param->kind != AGOGE_KIND_IMAGE)
        return (AgogeArrayForm){param->type, argument->shape,
                                param->is_symbol ? AGOGE_ARRAY_TEXT : 0};

    AgogeArrayForm form = {agoge_type_number(argument->format.depth, 1), argument->shape,
                           AGOGE_ARRAY_PICTURE};
    if (channels > 1) {
        form.shape = agoge_shape_with_first_axis(&argument->shape, channels);
        form.flags |= AGOGE_ARRAY_CHANNELS;
    }
    return form;
}

/* NULL for what is neither a buffer nor an image. */
static const AgogeArgument *find_argument(const AgogeJob *job, const char *name)
{
    const AgogeVariable *variable = agoge_schedule_find_variable(agoge_job_get_schedule(job), name);
    return variable ? agoge_variable_get_argument(variable) : NULL;
}

/* On a cluster, rank 0 has the arrays. */
static bool has_arrays(const AgogeSaver *saver)
{
    return saver->job->context.cluster.rank == 0;
}

/* What the kernel never got of the file, as with --resize, is lost even from a result that fits. */
static char *find_loss_in_reading(const AgogeJob *job, const char *path,
                                  const AgogeArrayForm *result)
{
    const AgogeSettings *settings = job->settings;
    char *loss = NULL;

    for (const char *const *name = agoge_settings_get_value_names(settings); *name && !loss;
         name++) {
        if (!agoge_value_names_file(agoge_settings_get_value(settings, *name), path))
            continue;

        const AgogeArgument *argument = find_argument(job, *name);
        AgogeArrayForm form = argument ? get_form(argument) : (AgogeArrayForm){0};
        form.calibration = result->calibration;
        if (agoge_settings_get_options_of(settings, *name)->resize.width)
            loss = g_strdup("the picture as it was before it was resized");
        else if (agoge_settings_get_options_of(settings, *name)->select)
            loss = g_strdup("what was not selected");
        else if (argument)
            loss = agoge_find_loss(path, &form);
    }
    return loss;
}

static bool check_replaces_input(const AgogeJob *job, const char *path, const AgogeArrayForm *form,
                                 GError **error)
{
    g_autofree char *loss = agoge_find_loss(path, form);

    if (!loss)
        loss = find_loss_in_reading(job, path, form);
    return !loss || agoge_fail(error, AGOGE_ERROR_INPUT,
                               "'%s' is an input, and holds more than the result would: %s; save "
                               "under another name",
                               path, loss);
}

/* A probe is no argument, and has no type until it has run. */
static AgogeArrayForm find_form(const AgogeJob *job, const char *name)
{
    const AgogeArray *probe = agoge_result_get_array(job->context.result, name);
    const AgogeVariable *variable = agoge_schedule_find_variable(agoge_job_get_schedule(job), name);

    if (variable) {
        AgogeArrayForm form = get_form(agoge_variable_get_argument(variable));
        form.calibration = agoge_variable_get_calibration(variable, &form.shape);
        return form;
    }
    return probe ? (AgogeArrayForm){agoge_array_get_type(probe), *agoge_array_get_shape(probe)}
                 : (AgogeArrayForm){0};
}

static bool check_file(AgogeSaver *saver, const char *name, const char *path, GError **error)
{
    AgogeArrayForm form = find_form(saver->job, name);
    if (!form.type)
        return saver->job->context.result->times.iterations == 0 ||
               agoge_fail(error, AGOGE_ERROR_INPUT, "no result has that name");

    AgogeFileRole role = agoge_claims_take(saver->claims, path);
    if (role == AGOGE_FILE_PROGRAM)
        return agoge_fail_over_program(path, error);
    if (role == AGOGE_FILE_OUTPUT)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "another result is saved to the same file, '%s'", path);
    if (role == AGOGE_FILE_INPUT && !agoge_path_is_numbered(path_of(saver, name)))
        g_ptr_array_add(saver->in_place, g_strdup(name));
    return agoge_output_check(path, form.type, &form.shape, form.flags, error) &&
           (role == AGOGE_FILE_UNUSED || check_replaces_input(saver->job, path, &form, error));
}

static AgogeArray *outline(const AgogeJob *job, const char *name)
{
    const AgogeVariable *variable = agoge_schedule_find_variable(agoge_job_get_schedule(job), name);
    if (!variable)
        return NULL;

    AgogeArrayForm form = find_form(job, name);
    AgogeArray *array = agoge_array_wrap(form.type, &form.shape, NULL, NULL, NULL);
    agoge_array_set_flags(array, form.flags);
    agoge_array_set_calibration(array, &form.calibration);
    return array;
}

bool agoge_saver_check(AgogeSaver *saver, GError **error)
{
    if (!has_arrays(saver) || !agoge_settings_saves_files(saver->job->settings))
        return true;

    g_clear_pointer(&saver->claims, g_hash_table_unref);
    saver->claims = agoge_claims_new(saver->job);
    for (const char *const *name = names_of(saver); *name; name++) {
        g_autofree char *frame = agoge_number_path(path_of(saver, *name), 0);
        if (!agoge_path_is_movie(path_of(saver, *name)) &&
            !check_file(saver, *name, frame ? frame : path_of(saver, *name), error))
            return agoge_blame(error, "-o %s: ", *name);
    }
    if (!saver->reels)
        saver->reels = agoge_reels_new(saver->job, NULL, NULL);
    return agoge_reels_claim(saver->reels, saver->claims, error) &&
           agoge_reels_check_views(saver->reels, outline, error);
}

bool agoge_saver_wants_frames(const AgogeSaver *saver)
{
    g_autoptr(AgogeReels) reels = agoge_reels_new(saver->job, NULL, NULL);
    const char *const *name = names_of(saver);

    while (*name && !agoge_path_is_numbered(path_of(saver, *name)))
        name++;
    return *name != NULL || agoge_reels_want_frames(reels);
}

bool agoge_saver_save_frame(AgogeSaver *saver, uint64_t number, uint64_t count, GError **error)
{
    const AgogeResult *result = saver->job->context.result;
    /* One frame's notes speak for all. */
    AgogeDiagnostics *notes = number == 0 ? result->diagnostics : NULL;

    for (const char *const *name = names_of(saver); has_arrays(saver) && *name; name++) {
        g_autofree char *path = agoge_number_path(path_of(saver, *name), number);
        if (!path)
            continue;
        if (number > 0 && !check_file(saver, *name, path, error))
            return agoge_blame(error, "-o %s: ", *name);

        const AgogeArray *array = agoge_result_get_array(result, *name);
        g_autofree char *file = agoge_path_get_file(path);
        bool is_saved = g_file_test(file, G_FILE_TEST_IS_REGULAR)
                            ? agoge_spool_add(saver->waiting, array, path, notes, error)
                            : agoge_array_save(array, path, notes, error);
        if (!is_saved)
            return false;
        /* The file that has appeared is another than the name that was claimed. */
        agoge_claims_take(saver->claims, path);
    }
    return !saver->reels || agoge_reels_add(saver->reels, result, number, count, error);
}

/* In a project, the size of a result may depend on the run. */
static bool check_final_sizes(const AgogeSaver *saver, GError **error)
{
    for (guint i = 0; i < saver->in_place->len; i++) {
        const char *name = saver->in_place->pdata[i];
        AgogeArrayForm form = find_form(saver->job, name);
        if (!check_replaces_input(saver->job, path_of(saver, name), &form, error))
            return agoge_blame(error, "-o %s: ", name);
    }
    return true;
}

static bool stage_bands(const AgogeSaver *saver, GPtrArray *staged, GError **error)
{
    for (const char *const *name = names_of(saver); *name; name++) {
        if (agoge_executor_saves_in_bands(saver->job->executor, *name) &&
            !agoge_executor_stage_bands(saver->job->executor, *name, staged, error))
            return agoge_blame(error, "-o %s: ", *name);
    }
    return true;
}

static bool stage_arrays(const AgogeSaver *saver, GPtrArray *staged, GError **error)
{
    for (const char *const *name = names_of(saver); has_arrays(saver) && *name; name++) {
        if (agoge_path_is_numbered(path_of(saver, *name)) ||
            agoge_path_is_movie(path_of(saver, *name)) ||
            agoge_executor_saves_in_bands(saver->job->executor, *name))
            continue;
        AgogeOutput *output = agoge_output_stage(
            agoge_result_get_array(saver->job->context.result, *name), path_of(saver, *name),
            saver->job->context.result->diagnostics, error);
        if (!output)
            return agoge_blame(error, "-o %s: ", *name);
        g_ptr_array_add(staged, output);
    }
    return true;
}

bool agoge_saver_finish(AgogeSaver *saver, GError **error)
{
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_output_free);
    AgogeResult *result = saver->job->context.result;

    if (!stage_bands(saver, staged, error) || !check_final_sizes(saver, error) ||
        !stage_arrays(saver, staged, error) ||
        (saver->reels && !agoge_reels_seal(saver->reels, result, error)) ||
        !agoge_spool_commit(saver->waiting, error))
        return false;
    if (!agoge_outputs_commit((AgogeOutput **)staged->pdata, staged->len, error))
        return false;
    for (const char *const *name = names_of(saver); *name; name++) {
        if (!agoge_path_is_movie(path_of(saver, *name)))
            g_hash_table_insert(result->saved, g_strdup(*name), g_strdup(path_of(saver, *name)));
    }
    return !saver->reels || agoge_reels_commit(saver->reels, result, error);
}

bool agoge_job_save_binary(AgogeJob *job, const char *path, GError **error)
{
    /* Only the extension tells a binary from a source, and this keeps a slip off the source. */
    if (!agoge_path_is_binary(path))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a binary's name ends in .clbin, but '%s' does not", path);

    if (!agoge_job_build(job, error))
        return false;
    if (job->n_modules > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a .clbin holds the kernels of one source, and this project has %u",
                          job->n_modules);

    const AgogeModule *module = job->modules;
    g_autoptr(AgogeClaims) claims = agoge_claims_new(job);
    if (module->source && agoge_claims_get_role(claims, path) == AGOGE_FILE_PROGRAM)
        return agoge_fail_over_program(path, error);

    AgogeWait wait = agoge_wait_for_build(&job->context);
    g_autoptr(GBytes) code = agoge_build_get_binary(module->build, &wait, error);
    if (!code)
        return false;

    g_autoptr(AgogeBinary) binary =
        agoge_binary_new(job->device, agoge_module_get_driver_options(module),
                         agoge_module_get_defines(module, job->settings), module->signature, code);
    if (!agoge_module_add_variants_to(module, binary, &wait, error))
        return false;

    g_autoptr(GBytes) bytes = agoge_binary_encode(binary);
    g_autoptr(AgogeOutput) output = agoge_output_stage_bytes(g_bytes_get_data(bytes, NULL),
                                                             g_bytes_get_size(bytes), path, error);
    if (!output || !agoge_output_commit(output, error))
        return false;
    agoge_result_add_written(job->context.result, path);
    return true;
}
