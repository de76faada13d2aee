#include "tools/batch/outputs.h"

#include "api/job/claims.h"
#include "api/job/job.h"
#include "formats/format.h"
#include "formats/output.h"
#include "formats/path-pattern.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"

typedef struct {
    const char *name;
    const char *pattern;
    bool is_stack;
    AgogeStackWriter *writer; /* NULL until the first result shows the shape */
} Target;

struct AgogeBatchOutputs {
    AgogeJob *job;
    const AgogeItems *items;
    Target *targets; /* the last has no name */
    AgogeClaims *claims;
};

/* The item's own file, or NULL if the pattern has no placeholder. */
static char *expand(const AgogeItems *items, const char *pattern, size_t index)
{
    g_autofree char *stem = agoge_items_get_stem(items, index);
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

static bool check_writable(const char *path, GError **error)
{
    g_autoptr(AgogeOutput) trial =
        agoge_format_find_writer(path, error) ? agoge_output_open(path, error) : NULL;
    return trial != NULL;
}

static bool check_target(const AgogeItems *items, Target *target, AgogeClaims *claims,
                         GError **error)
{
    g_autofree char *first = expand(items, target->pattern, 0);

    target->is_stack = !first;
    if (!check_writable(first ? first : target->pattern, error))
        return false;
    if (target->is_stack)
        return claim(claims, target->pattern, error);
    for (size_t i = 0; i < items->count; i++) {
        g_autofree char *path = expand(items, target->pattern, i);
        if (!claim(claims, path, error))
            return false;
    }
    return true;
}

AgogeBatchOutputs *agoge_batch_outputs_new(AgogeJob *job, const AgogeItems *items, GError **error)
{
    const char *const *names = agoge_settings_get_options(agoge_job_get_settings(job))->outputs;
    g_autoptr(AgogeBatchOutputs) outputs = g_new(AgogeBatchOutputs, 1);

    *outputs = (AgogeBatchOutputs){job, items, g_new0(Target, g_strv_length((char **)names) + 1),
                                   agoge_claims_new(job)};
    for (Target *target = outputs->targets; *names; names++, target++) {
        *target = (Target){
            *names, agoge_settings_get_options_of(agoge_job_get_settings(job), *names)->output};
        if (!check_target(items, target, outputs->claims, error)) {
            g_prefix_error(error, "-o %s: ", *names);
            return NULL;
        }
    }
    return g_steal_pointer(&outputs);
}

void agoge_batch_outputs_free(AgogeBatchOutputs *outputs)
{
    if (!outputs)
        return;
    for (Target *target = outputs->targets; target->name; target++)
        agoge_stack_writer_free(target->writer);
    agoge_claims_free(outputs->claims);
    g_free(outputs->targets);
    g_free(outputs);
}

/* Takes `cause`. */
static bool fail_with_advice(const Target *target, GError *cause, GError **error)
{
    g_autofree char *extension = agoge_path_get_extension(target->pattern);

    agoge_fail(error, cause->code,
               "-o %s: %s; for a file each, write -o %s=%s_%%04d.%s, or %%s for the input's name",
               target->name, cause->message, target->name, target->name, extension);
    g_error_free(cause);
    return false;
}

static bool stage(const AgogeBatchOutputs *outputs, const Target *target, size_t index,
                  AgogeResult *item, GPtrArray *staged, GError **error)
{
    const AgogeArray *array = agoge_result_get_array(item, target->name);
    GError *cause = NULL;

    if (!array)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "-o %s: no buffer or image has this name",
                          target->name);
    if (target->is_stack)
        return !target->writer || agoge_stack_writer_check(target->writer, array, &cause) ||
               fail_with_advice(target, cause, error);

    g_autofree char *path = expand(outputs->items, target->pattern, index);
    AgogeOutput *output = agoge_output_stage(array, path, item->diagnostics, error);
    if (output)
        g_ptr_array_add(staged, output);
    return output != NULL;
}

bool agoge_batch_outputs_save(AgogeBatchOutputs *outputs, size_t index, AgogeResult *item,
                              GError **error)
{
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_output_free);
    guint n_committed = 0;

    /* The files of value marks are known only from an item's plan. */
    for (const char *const *input = agoge_result_get_files(item); *input; input++) {
        if (agoge_claims_get_role(outputs->claims, *input) == AGOGE_FILE_OUTPUT)
            return fail_over_input(*input, error);
    }
    for (const Target *target = outputs->targets; target->name; target++) {
        if (!stage(outputs, target, index, item, staged, error))
            return false;
    }
    for (const Target *target = outputs->targets; target->name; target++) {
        if (target->is_stack)
            continue;
        if (!agoge_output_commit(staged->pdata[n_committed++], error))
            return false;
        g_hash_table_insert(item->saved, g_strdup(target->name),
                            expand(outputs->items, target->pattern, index));
    }
    return true;
}

/* For the summary, since nothing holds the stack whole. */
static void outline_stack(const AgogeBatchOutputs *outputs, const char *name,
                          const AgogeArray *item)
{
    AgogeShape shape = *agoge_array_get_shape(item);

    if (agoge_array_get_length(item) == 1)
        shape.rank = 0;
    if (shape.rank == AGOGE_MAX_RANK)
        return;
    shape.size[shape.rank++] = outputs->items->count;

    AgogeArray *outline = agoge_array_wrap(agoge_array_get_type(item), &shape, NULL, NULL, NULL);
    agoge_array_set_flags(outline, agoge_array_get_flags(item));
    g_hash_table_insert(agoge_job_get_result(outputs->job)->outlines, g_strdup(name), outline);
}

bool agoge_batch_outputs_collect(AgogeBatchOutputs *outputs, size_t index, const AgogeResult *item,
                                 GError **error)
{
    for (Target *target = outputs->targets; target->name; target++) {
        const AgogeArray *array = agoge_result_get_array(item, target->name);
        GError *cause = NULL;

        if (!target->is_stack)
            continue;
        if (!target->writer) {
            outline_stack(outputs, target->name, array);
            target->writer =
                agoge_stack_writer_new(target->pattern, array, outputs->items->count, &cause);
        }
        if (!target->writer)
            return fail_with_advice(target, cause, error);
        if (!agoge_stack_writer_put(target->writer, index, array, error))
            return false;
    }
    return true;
}

bool agoge_batch_outputs_finish(AgogeBatchOutputs *outputs, bool has_gaps, GError **error)
{
    AgogeResult *result = agoge_job_get_result(outputs->job);

    for (const Target *target = outputs->targets; target->name; target++) {
        if (target->writer && !agoge_stack_writer_seal(target->writer, result->diagnostics, error))
            return false;
    }
    for (const Target *target = outputs->targets; target->name; target++) {
        if (target->writer && !agoge_stack_writer_commit(target->writer, error))
            return false;
        if (target->writer && has_gaps)
            agoge_diagnostics_add(result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                                  "'%s' keeps a place for each %s that failed, filled with NaN, or "
                                  "with zeros if its type has none",
                                  target->pattern, outputs->items->unit);
        g_hash_table_insert(result->saved, g_strdup(target->name), g_strdup(target->pattern));
    }
    return true;
}
