/* Where a batch's results go: into a file for each item, or into one stack. */
#include <agoge/unstable/movie.h>
#include <string.h>

#include "formats/format.h"
#include "formats/output.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "tools/batch/batch.h"

/* An item's own file, or NULL if the pattern has no placeholder. The item's name in it is that of
 * its input file without the extension, or else the value's. */
static char *expand(const AgogeBatch *batch, const char *pattern, size_t index)
{
    const char *path = batch->files ? batch->files->pdata[index] : batch->stack_path;
    g_autofree char *stem = g_path_get_basename(path ?: batch->name);
    char *dot = strrchr(stem, '.');

    if (dot && dot != stem)
        *dot = '\0';
    return agoge_fill_path(pattern, index, stem);
}

static bool fail_over_input(const char *path, GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is an input, and would be overwritten; save under another name, or in "
                      "another folder",
                      path);
}

static bool claim(AgogeClaims *claims, const char *path, GError **error)
{
    AgogeFileRole role = agoge_claims_take(claims, path);

    if (role == AGOGE_FILE_OUTPUT)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "two results would be saved as '%s'; give each -o its own path, and "
                          "number the items with %%04d",
                          path);
    return role == AGOGE_FILE_UNUSED || fail_over_input(path, error);
}

static bool check_target(const AgogeBatch *batch, AgogeBatchTarget *target, GError **error)
{
    g_autofree char *first = expand(batch, target->pattern, 0);
    const char *example = first ?: target->pattern;
    g_autoptr(AgogeOutput) trial =
        agoge_format_find_writer(example, error) ? agoge_output_open(example, error) : NULL;

    target->is_stack = !first;
    if (!trial)
        return false;
    if (target->is_stack)
        return claim(batch->claims, target->pattern, error);
    for (size_t i = 0; i < batch->count; i++) {
        g_autofree char *path = expand(batch, target->pattern, i);
        if (!claim(batch->claims, path, error))
            return false;
    }
    return true;
}

static char *choose_own_path(const char *pattern, const void *batch)
{
    return expand(batch, pattern, ((const AgogeBatch *)batch)->index);
}

static char *choose_shared_path(const char *pattern, const void *batch)
{
    g_autofree char *own = expand(batch, pattern, 0);
    return own ? NULL : g_strdup(pattern);
}

AgogeReels *agoge_batch_make_item_reels(const AgogeBatch *batch)
{
    return agoge_reels_new(batch->job, choose_own_path, batch);
}

static bool claim_reels(AgogeBatch *batch, GError **error)
{
    AgogeBatch item = *batch;

    batch->reels = agoge_reels_new(batch->job, choose_shared_path, batch);
    if (!agoge_reels_check_are_movies(batch->reels, error) ||
        !agoge_reels_claim(batch->reels, batch->claims, error))
        return false;
    for (item.index = 0; item.index < batch->count; item.index++) {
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
        const char *pattern = agoge_settings_get_options_of(batch->settings, *name)->output;
        if (agoge_path_is_movie(pattern))
            continue;
        *target = (AgogeBatchTarget){.name = *name, .pattern = pattern};
        if (!check_target(batch, target++, error))
            return agoge_blame(error, "-o %s: ", *name);
    }
    return claim_reels(batch, error);
}

static bool fail_with_advice(const AgogeBatchTarget *target, const GError *cause, GError **error)
{
    g_autofree char *extension = agoge_path_get_extension(target->pattern);

    return agoge_fail(
        error, cause->code,
        "-o %s: %s; for a file each, write -o %s=%s_%%04d.%s, or %%s for the input's name",
        target->name, cause->message, target->name, target->name, extension);
}

static bool stage(const AgogeBatch *batch, const AgogeBatchTarget *target, AgogeResult *item,
                  GPtrArray *staged, GError **error)
{
    const AgogeArray *array = agoge_result_get_array(item, target->name);
    g_autoptr(GError) cause = NULL;

    if (!array)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "-o %s: no buffer or image has this name",
                          target->name);
    if (target->is_stack)
        return !target->writer || agoge_stack_writer_check(target->writer, array, &cause) ||
               fail_with_advice(target, cause, error);

    g_autofree char *path = expand(batch, target->pattern, batch->index);
    AgogeOutput *output = agoge_output_stage(array, path, item->diagnostics, error);
    if (output)
        g_ptr_array_add(staged, output);
    return output != NULL;
}

bool agoge_batch_save_item(AgogeBatch *batch, AgogeResult *item, GError **error)
{
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_output_free);
    guint n_committed = 0;

    /* The files of value marks are known only from an item's plan. */
    for (const char *const *input = agoge_result_get_files(item); *input; input++) {
        if (agoge_claims_get_role(batch->claims, *input) == AGOGE_FILE_OUTPUT)
            return fail_over_input(*input, error);
    }
    for (const AgogeBatchTarget *target = batch->targets; target->name; target++) {
        if (!stage(batch, target, item, staged, error))
            return false;
    }
    for (const AgogeBatchTarget *target = batch->targets; target->name; target++) {
        if (target->is_stack)
            continue;
        if (!agoge_output_commit(staged->pdata[n_committed++], error))
            return false;
        g_hash_table_insert(item->saved, g_strdup(target->name),
                            expand(batch, target->pattern, batch->index));
    }
    return true;
}

/* For the summary, since nothing holds the stack whole. */
static void outline_stack(const AgogeBatch *batch, const char *name, const AgogeArray *item)
{
    AgogeShape shape = *agoge_array_get_shape(item);

    if (agoge_array_get_length(item) == 1)
        shape.rank = 0;
    if (shape.rank == AGOGE_MAX_RANK)
        return;
    shape.size[shape.rank++] = batch->count;

    AgogeArray *outline = agoge_array_wrap(agoge_array_get_type(item), &shape, NULL, NULL, NULL);
    agoge_array_set_flags(outline, agoge_array_get_flags(item));
    g_hash_table_insert(batch->result->outlines, g_strdup(name), outline);
}

bool agoge_batch_stack_item(AgogeBatch *batch, const AgogeResult *item, GError **error)
{
    for (AgogeBatchTarget *target = batch->targets; target->name; target++) {
        const AgogeArray *array = agoge_result_get_array(item, target->name);
        g_autoptr(GError) cause = NULL;

        if (!target->is_stack)
            continue;
        if (!target->writer) {
            outline_stack(batch, target->name, array);
            target->writer = agoge_stack_writer_new(target->pattern, array, batch->count, &cause);
        }
        if (!target->writer)
            return fail_with_advice(target, cause, error);
        if (!agoge_stack_writer_put(target->writer, batch->index, array, error))
            return false;
    }
    return agoge_reels_add(batch->reels, item, batch->index, batch->count, error);
}

bool agoge_batch_finish_stacks(AgogeBatch *batch, GError **error)
{
    if (!agoge_reels_seal(batch->reels, batch->result, error))
        return false;
    for (const AgogeBatchTarget *target = batch->targets; target->name; target++) {
        if (target->writer &&
            !agoge_stack_writer_seal(target->writer, batch->result->diagnostics, error))
            return false;
    }
    for (const AgogeBatchTarget *target = batch->targets; target->name; target++) {
        if (target->writer && !agoge_stack_writer_commit(target->writer, error))
            return false;
        if (target->writer && batch->tally.n_failed > 0)
            agoge_diagnostics_add(batch->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                                  "'%s' keeps a place for each %s that failed, filled with NaN, or "
                                  "with zeros if its type has none",
                                  target->pattern, batch->unit);
        g_hash_table_insert(batch->result->saved, g_strdup(target->name),
                            g_strdup(target->pattern));
    }
    return agoge_reels_commit(batch->reels, batch->result, error);
}
