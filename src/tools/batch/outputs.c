/* Where a batch's results go: into a file for each item, for each stack, or for all. */
#include <agoge/unstable/movie.h>

#include "formats/output.h"
#include "model/diagnostic.h"
#include "model/each.h"
#include "model/error.h"
#include "model/settings.h"
#include "tools/batch/batch.h"

static const AgogeStack *find_stack(const AgogeBatch *batch, size_t index)
{
    return agoge_batch_source_find_stack(agoge_batch_get_source(batch, 0), index);
}

/* NULL if the pattern has no placeholder. The item's name in it is that of its input file without
 * the extension, or else the value's. */
static char *expand(const AgogeBatch *batch, const char *pattern, size_t index)
{
    g_autofree char *stem = agoge_path_get_stem(find_stack(batch, index)->path
                                                    ?: *agoge_batch_get_source(batch, 0)->words);

    return agoge_fill_path(pattern, index, stem);
}

char *agoge_batch_get_path(const AgogeBatch *batch, const AgogeBatchTarget *target, size_t index)
{
    return expand(batch, target->pattern, index) ?: g_strdup(target->pattern);
}

static bool fail_over_input(const char *path, GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is an input, and would be overwritten; save under another name, or in "
                      "another folder",
                      path);
}

static bool claim(const AgogeBatch *batch, const AgogeBatchTarget *target, size_t index,
                  GError **error)
{
    g_autofree char *path = agoge_batch_get_path(batch, target, index);
    AgogeFileRole role = agoge_claims_take(batch->claims, path);

    if (role == AGOGE_FILE_OUTPUT)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "two results would be saved as '%s'; give each -o its own path, and "
                          "number the items with %%04d",
                          path);
    return role == AGOGE_FILE_UNUSED || fail_over_input(path, error);
}

static void choose_reach(const AgogeBatch *batch, AgogeBatchTarget *target)
{
    g_autofree char *first = agoge_fill_path(target->pattern, 0, "");
    g_autofree char *second = agoge_fill_path(target->pattern, 1, "");
    bool has_slices = batch->count > agoge_batch_get_source(batch, 0)->stacks->len;

    target->reach = !first                                     ? AGOGE_SAVE_ALL
                    : has_slices && g_str_equal(first, second) ? AGOGE_SAVE_EACH_STACK
                                                               : AGOGE_SAVE_EACH_ITEM;
}

static bool check_target(const AgogeBatch *batch, const AgogeBatchTarget *target, GError **error)
{
    g_autofree char *first = agoge_batch_get_path(batch, target, 0);
    g_autoptr(AgogeOutput) trial =
        agoge_format_find_writer(first, error) ? agoge_output_open(first, error) : NULL;

    for (size_t i = 0; trial && i < (target->reach == AGOGE_SAVE_ALL ? 1 : batch->count); i++) {
        if ((target->reach == AGOGE_SAVE_EACH_ITEM || i == find_stack(batch, i)->first) &&
            !claim(batch, target, i, error))
            return false;
    }
    return trial != NULL;
}

static char *choose_own_path(const char *pattern, const void *data)
{
    const AgogeBatchItem *item = data;

    return expand(item->batch, pattern, item->index);
}

static char *choose_shared_path(const char *pattern, const void *batch)
{
    g_autofree char *own = expand(batch, pattern, 0);
    return own ? NULL : g_strdup(pattern);
}

AgogeReels *agoge_batch_make_item_reels(const AgogeBatchItem *item)
{
    return agoge_reels_new(item->batch->job, choose_own_path, item);
}

static bool claim_reels(AgogeBatch *batch, GError **error)
{
    batch->reels = agoge_reels_new(batch->job, choose_shared_path, batch);
    if (!agoge_reels_check_are_movies(batch->reels, error) ||
        !agoge_reels_claim(batch->reels, batch->claims, error))
        return false;
    for (AgogeBatchItem item = {batch}; item.index < batch->count; item.index++) {
        g_autoptr(AgogeReels) reels = agoge_batch_make_item_reels(&item);
        if (!agoge_reels_claim(reels, batch->claims, error))
            return false;
    }
    return true;
}

bool agoge_batch_claim_outputs(AgogeBatch *batch, GError **error)
{
    const char *const *name = agoge_settings_get_options(batch->settings)->outputs;

    batch->targets = g_new0(AgogeBatchTarget, g_strv_length((char **)name) + 1);
    batch->claims = agoge_claims_new(batch->job);
    for (AgogeBatchTarget *target = batch->targets; *name; name++) {
        const char *pattern = agoge_settings_get_output_path(batch->settings, *name);
        if (agoge_path_is_movie(pattern))
            continue;
        *target = (AgogeBatchTarget){*name, pattern, .notes = agoge_diagnostics_new()};
        choose_reach(batch, target);
        if (!check_target(batch, target++, error))
            return agoge_blame(error, "-o %s: ", *name);
    }
    return claim_reels(batch, error);
}

/* A result that was streamed lies in files, which go with the job. */
static bool take_streamed(AgogeBatchItem *item, AgogeExecutor *executor,
                          const AgogeBatchTarget *target, AgogeVariable *variable, GError **error)
{
    if (target->reach == AGOGE_SAVE_EACH_ITEM)
        return agoge_executor_stage_bands(executor, target->name, item->staged, error);

    g_autoptr(AgogeArray) whole = agoge_executor_read(executor, variable, error);
    if (whole)
        agoge_result_put_array(item->result, target->name, whole, true);
    return whole != NULL;
}

bool agoge_batch_take_results(AgogeBatchItem *item, AgogeJob *job, GError **error)
{
    const AgogeBatchTarget *targets = item->batch->targets;
    AgogeExecutor *executor = agoge_job_get_executor(job);

    item->is_late = g_new0(bool, g_strv_length((char **)agoge_job_get_options(job)->outputs) + 1);
    for (const AgogeBatchTarget *target = targets; target->name; target++) {
        AgogeVariable *variable =
            agoge_schedule_find_variable(agoge_job_get_schedule(job), target->name);
        if (!variable)
            return agoge_fail(error, AGOGE_ERROR_INPUT, "-o %s: no buffer or image has this name",
                              target->name);
        item->is_late[target - targets] = variable->is_late;
        if (!agoge_result_get_array(item->result, target->name) &&
            !take_streamed(item, executor, target, variable, error))
            return agoge_blame(error, "-o %s: ", target->name);
    }
    return true;
}

static bool fail_with_advice(const AgogeBatchTarget *target, const GError *cause, GError **error)
{
    g_autofree char *extension = agoge_path_get_extension(target->pattern);

    return agoge_fail(
        error, cause->code,
        "-o %s: %s; for a file each, write -o %s=%s_%%04d.%s, or %%s for the input's name",
        target->name, cause->message, target->name, target->name, extension);
}

static bool stage(AgogeBatchItem *item, const AgogeBatchTarget *target, GError **error)
{
    const AgogeArray *array = agoge_result_get_array(item->result, target->name);
    g_autoptr(GError) cause = NULL;

    if (target->reach != AGOGE_SAVE_EACH_ITEM)
        return !target->collection || agoge_collection_check(target->collection, array, &cause) ||
               fail_with_advice(target, cause, error);
    if (!array)
        return true;

    g_autofree char *path = agoge_batch_get_path(item->batch, target, item->index);
    AgogeOutput *output = agoge_output_stage(array, path, item->result->diagnostics, error);
    if (output)
        g_ptr_array_add(item->staged, output);
    return output != NULL;
}

static bool commit(const GPtrArray *staged, GError **error)
{
    return agoge_outputs_commit((AgogeOutput **)staged->pdata, staged->len, error);
}

/* All of them or none, and only if its results also suit the collections. */
static bool save_own_files(AgogeBatchItem *item, GError **error)
{
    const AgogeBatch *batch = item->batch;

    /* The files of value marks are known only from an item's plan. */
    for (const char *const *input = agoge_result_get_files(item->result); *input; input++) {
        if (agoge_claims_get_role(batch->claims, *input) == AGOGE_FILE_OUTPUT)
            return fail_over_input(*input, error);
    }
    for (const AgogeBatchTarget *target = batch->targets; target->name; target++) {
        if (!stage(item, target, error))
            return false;
    }
    if (!commit(item->staged, error))
        return false;
    for (const AgogeBatchTarget *target = batch->targets; target->name; target++) {
        if (target->reach != AGOGE_SAVE_ALL)
            g_hash_table_insert(item->result->saved, g_strdup(target->name),
                                agoge_batch_get_path(batch, target, item->index));
    }
    return agoge_reels_commit(item->reels, item->result, error);
}

static bool collect(const AgogeBatchItem *item, AgogeBatchTarget *target, GError **error)
{
    const AgogeBatch *batch = item->batch;
    const AgogeArray *array = agoge_result_get_array(item->result, target->name);
    bool is_one_stack =
        target->reach == AGOGE_SAVE_EACH_STACK || !agoge_batch_get_source(batch, 0)->has_many;
    g_autoptr(GError) cause = NULL;

    if (!target->collection)
        target->collection = agoge_collection_new(
            batch, target, is_one_stack ? find_stack(batch, item->index) : NULL, array,
            item->is_late[target - batch->targets], &cause);
    return target->collection ? agoge_collection_put(target->collection, item->index, array, error)
                              : fail_with_advice(target, cause, error);
}

static bool close_stack(AgogeBatchTarget *target, GError **error)
{
    g_autoptr(AgogeOutput) output = agoge_collection_finish(target->collection, error);

    g_clear_pointer(&target->collection, agoge_collection_free);
    return output && agoge_output_commit(output, error);
}

bool agoge_batch_save_item(AgogeBatchItem *item, GError **error)
{
    const AgogeStack *stack = find_stack(item->batch, item->index);
    bool is_saved = !item->failure && save_own_files(item, &item->failure);

    for (AgogeBatchTarget *target = item->batch->targets; target->name; target++) {
        if (is_saved && target->reach != AGOGE_SAVE_EACH_ITEM && !collect(item, target, error))
            return false;
        if (target->reach == AGOGE_SAVE_EACH_STACK && target->collection &&
            item->index + 1 == stack->first + stack->count && !close_stack(target, error))
            return false;
    }
    return !is_saved || agoge_reels_add(item->batch->reels, item->result, item->index,
                                        item->batch->count, error);
}

/* The summary gets an outline, since nothing holds a collection whole. */
static void report_target(const AgogeBatch *batch, const AgogeBatchTarget *target)
{
    agoge_diagnostics_add_all(batch->result->diagnostics, target->notes);
    g_hash_table_insert(batch->result->saved, g_strdup(target->name), g_strdup(target->pattern));
    if (!target->collection)
        return;

    const AgogeArrayForm *form = agoge_collection_get_form(target->collection);
    AgogeArray *outline = agoge_array_wrap(form->type, &form->shape, NULL, NULL, NULL);
    agoge_array_set_flags(outline, form->flags);
    g_hash_table_insert(batch->result->outlines, g_strdup(target->name), outline);
}

bool agoge_batch_finish_outputs(AgogeBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_output_free);

    if (!agoge_reels_seal(batch->reels, batch->result, error))
        return false;
    for (const AgogeBatchTarget *target = batch->targets; target->name; target++) {
        AgogeOutput *output =
            target->collection ? agoge_collection_finish(target->collection, error) : NULL;
        if (output)
            g_ptr_array_add(staged, output);
        else if (target->collection)
            return false;
    }
    if (!commit(staged, error))
        return false;
    for (const AgogeBatchTarget *target = batch->targets; target->name; target++)
        report_target(batch, target);
    return agoge_reels_commit(batch->reels, batch->result, error);
}
