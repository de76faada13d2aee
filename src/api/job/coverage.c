#include "api/job/winner.h"

#include <math.h>
#include <string.h>

#include "draft/draft.h"
#include "model/error.h"
#include "model/wording.h"
#include "reach/footprint.h"

static bool steers_accesses(const AgogeKernel *kernel, const AgogeParam *param)
{
    const AgogeBody *body = agoge_kernel_get_body(kernel);

    return param->kind == AGOGE_KIND_SCALAR || (body && agoge_body_loads_from(body, param->index));
}

/* Whether the run itself makes data that decide where a step reads or writes. */
static bool is_steered_by_run(const AgogeTask *task)
{
    for (size_t i = 0; task->step->name && i < task->kernel->n_params; i++) {
        if (task->variables[i] && task->variables[i]->owner->is_written &&
            steers_accesses(task->kernel, task->kernel->params[i]))
            return true;
    }
    return task->is_late;
}

static void digest_value(GChecksum *digest, const AgogePlan *plan, size_t index)
{
    const AgogeDraftArgument *argument = agoge_plan_get_drafted(plan, index);
    bool has_value = argument->data || argument->generator.kind != AGOGE_GENERATE_NOTHING;
    g_autoptr(AgogeArray) value = has_value ? agoge_plan_make_value(plan, index, NULL) : NULL;

    if (value)
        g_checksum_update(digest, agoge_array_get_data(value), (gssize)agoge_array_get_size(value));
    else if (argument->spelling)
        g_checksum_update(digest, (const guchar *)argument->spelling, -1);
}

static void digest_plan(GChecksum *digest, const AgogePlan *plan)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    const AgogeGrid *grid = agoge_plan_get_grid(plan);

    g_checksum_update(digest, (const guchar *)grid->global, sizeof grid->global);
    g_checksum_update(digest, (const guchar *)grid->offset, sizeof grid->offset);
    for (size_t i = 0; i < kernel->n_params; i++) {
        const AgogeDraftArgument *argument = agoge_plan_get_drafted(plan, i);
        g_checksum_update(digest, (const guchar *)&argument->shape.rank,
                          sizeof argument->shape.rank);
        g_checksum_update(digest, (const guchar *)argument->shape.size,
                          (gssize)(argument->shape.rank * sizeof(size_t)));
        if (steers_accesses(kernel, argument->param))
            digest_value(digest, plan, i);
    }
}

static int compare_texts(const void *a, const void *b)
{
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

/* Any number may be part of how often a step runs. */
static void digest_numbers(GChecksum *digest, const AgogeSchedule *schedule)
{
    g_auto(GStrv) names =
        g_strdupv((char **)agoge_settings_get_value_names(schedule->request.settings));
    AgogeOperand number;

    qsort(names, g_strv_length(names), sizeof *names, compare_texts);
    for (char **name = names; *name; name++) {
        if (!agoge_schedule_read_number(schedule, *name, &number))
            continue;
        g_checksum_update(digest, (const guchar *)*name, (gssize)strlen(*name) + 1);
        g_checksum_update(digest, (const guchar *)&number.value, sizeof number.value);
    }
}

bool agoge_schedule_check_counts(const AgogeSchedule *schedule, const char *const *constants,
                                 GError **error)
{
    for (; *constants; constants++) {
        g_autofree char *name = g_strndup(*constants, strcspn(*constants, "="));
        for (unsigned i = 0; i < schedule->n_tasks; i++) {
            const AgogeStep *step = schedule->tasks[i].step;
            const AgogeKey *keys[] = {step->count, step->until, step->every, step->leap};
            for (size_t j = 0; j < G_N_ELEMENTS(keys); j++) {
                if (keys[j] &&
                    agoge_pipeline_depends(schedule->pipeline, keys[j]->expression, name))
                    return agoge_fail(error, AGOGE_ERROR_MISMATCH,
                                      "it was checked on other data, and %s depends on %s",
                                      keys[j]->label, name);
            }
        }
    }
    return true;
}

bool agoge_schedule_is_steered_by_run(const AgogeSchedule *schedule, const char *const *constants)
{
    for (guint i = 0; i < schedule->order->len; i++) {
        if (is_steered_by_run(schedule->order->pdata[i]))
            return true;
    }
    return !agoge_schedule_check_counts(schedule, constants, NULL);
}

char *agoge_schedule_digest_problem(const AgogeSchedule *schedule, const char *const *constants)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    bool needs_all_data = agoge_schedule_is_steered_by_run(schedule, constants);

    if (schedule->pipeline->has_steps)
        digest_numbers(digest, schedule);
    for (guint i = 0; i < schedule->order->len; i++)
        digest_plan(digest, ((const AgogeTask *)schedule->order->pdata[i])->first_plan);
    for (guint i = 0; needs_all_data && i < schedule->variables->len; i++) {
        const AgogeVariable *variable = schedule->variables->pdata[i];
        if (!agoge_plan_starts_as_zeros(variable->plan, variable->index))
            digest_value(digest, variable->plan, variable->index);
    }
    return g_strdup(g_checksum_get_string(digest));
}

bool agoge_formula_is_exact(const AgogeSettings *settings, const AgogePlan *plan)
{
    const AgogeOptions *options = agoge_settings_get_options(settings);
    AgogeOperand sizes[2][3];
    size_t rank = 0;

    for (int is_exact = 0; options->global.formula && is_exact < 2; is_exact++)
        rank = agoge_plan_evaluate(plan, options->defines, NULL, options->global.formula, is_exact,
                                   sizes[is_exact], 3, NULL);
    for (size_t axis = 0; axis < rank; axis++) {
        if (sizes[0][axis].value != ceil(sizes[1][axis].value))
            return false;
    }
    return true;
}

static bool is_known_to_differ(const AgogeReached *variant, const AgogeReached *usual,
                               bool is_written)
{
    if (is_written)
        return !agoge_range_holds(variant->possible, usual->certain) ||
               !agoge_range_holds(usual->possible, variant->certain);
    /* A variant may read none of it, as when it computes what the default looks up. */
    return variant->possible.end > 0 && !agoge_range_holds(variant->possible, usual->certain);
}

static bool is_known_to_agree(const AgogeReached *variant, const AgogeReached *usual,
                              bool is_written)
{
    return !variant->has_doubt && !usual->has_doubt &&
           agoge_range_holds(variant->possible, usual->possible) &&
           (!is_written || agoge_range_holds(usual->possible, variant->possible));
}

static bool compare_accesses(const AgogePlan *variant, const AgogePlan *usual,
                             const AgogeAccesses *accesses, bool needs_proof, GError **error)
{
    const char *name = agoge_plan_get_argument(variant, accesses->argument)->param->name;
    bool is_written = accesses->uses & AGOGE_USE_WRITTEN;
    const char *verb = is_written ? "write" : "read";
    AgogeReached ours = agoge_plan_find_reached(variant, accesses);
    AgogeReached theirs = agoge_plan_find_reached(usual, accesses);

    if (is_known_to_differ(&ours, &theirs, is_written))
        return agoge_fail(error, AGOGE_ERROR_MISMATCH,
                          "it does not %s the same elements of '%s' as the default", verb, name);
    return !needs_proof || is_known_to_agree(&ours, &theirs, is_written) ||
           agoge_fail(error, AGOGE_ERROR_MISMATCH,
                      "it was checked on other data, and may not %s the same elements of '%s' as "
                      "the default",
                      verb, name);
}

static size_t count_bytes(const AgogeArgument *argument)
{
    const AgogeType *type = argument->param->type;
    return agoge_shape_get_length(&argument->shape) * (type ? type->size : 1);
}

static bool compare_plans(const AgogePlan *variant, const AgogePlan *usual, bool needs_proof,
                          GError **error)
{
    static const AgogeUse uses[] = {AGOGE_USE_WRITTEN | AGOGE_USE_ACCUMULATED, AGOGE_USE_READ};
    size_t count = agoge_plan_get_kernel(variant)->n_params;

    if (count != agoge_plan_get_kernel(usual)->n_params)
        return !needs_proof || agoge_fail(error, AGOGE_ERROR_MISMATCH,
                                          "it was checked on other data, and has other parameters");
    for (size_t i = 0; i < count; i++) {
        const AgogeArgument *ours = agoge_plan_get_argument(variant, i);
        if (!agoge_argument_has_memory(ours))
            continue;
        if (ours->is_result && count_bytes(ours) != count_bytes(agoge_plan_get_argument(usual, i)))
            return agoge_fail(error, AGOGE_ERROR_MISMATCH,
                              "it gives '%s' another size than the default", ours->param->name);

        unsigned n_axes = ours->param->kind == AGOGE_KIND_IMAGE ? ours->shape.rank : 1;
        for (size_t j = 0; j < G_N_ELEMENTS(uses) * n_axes; j++) {
            AgogeAccesses accesses = {i, uses[j / n_axes], .axis = j % n_axes};
            if (!compare_accesses(variant, usual, &accesses, needs_proof, error))
                return false;
        }
    }
    return true;
}

bool agoge_plan_check_coverage(const AgogePlan *variant, const AgogePlan *usual, GError **error)
{
    return compare_plans(variant, usual, false, error);
}

bool agoge_task_prove_coverage(const AgogeTask *variant, const AgogeTask *usual, GError **error)
{
    if (is_steered_by_run(variant) || variant->is_empty != usual->is_empty)
        return agoge_fail(error, AGOGE_ERROR_MISMATCH,
                          "it was checked on other data, and only the run can tell what it visits");
    return variant->is_empty || compare_plans(variant->plan, usual->plan, true, error);
}

GPtrArray *agoge_constraints_parse(const AgogeSettings *settings, bool has_steps, bool of_a_step)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_expression_unref);

    for (const char *const *text = agoge_settings_get_options(settings)->constraints; *text;
         text++) {
        g_autoptr(AgogeExpression) test = agoge_expression_new(*text);
        if (!has_steps || agoge_expression_mentions(test, "local") == of_a_step)
            g_ptr_array_add(tests, g_steal_pointer(&test));
    }
    return tests;
}

static bool look_up_constant(const char *name, const char *member, AgogeOperand *operand,
                             void *defines, GError **error)
{
    return (!member && agoge_look_up_define(defines, name, operand)) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a numeric constant", name);
}

bool agoge_constraints_hold(const GPtrArray *tests, const char *const *defines,
                            const AgogePlan *plan, const AgogeShape *local, GError **error)
{
    AgogeExpressionScope constants = {look_up_constant, (void *)defines};
    AgogeOperand value = {1};

    for (guint i = 0; value.value != 0 && i < tests->len; i++) {
        const AgogeExpression *test = tests->pdata[i];
        if (plan ? !agoge_plan_evaluate(plan, defines, local, test, false, &value, 1, error)
                 : !agoge_expression_evaluate(test, &constants, &value, 1, error))
            return agoge_blame(error, "%s '%s': ", agoge_word_setter("constraint"), test->text);
    }
    return value.value != 0;
}

void agoge_settings_take_tuning(AgogeSettings *settings, const AgogeSettings *from)
{
    const AgogeOptions *options = agoge_settings_get_options(from);

    agoge_settings_redefine(settings, options->defines);
    if (agoge_sizes_are_set(&options->global))
        agoge_settings_set_sizes(settings, "global", &options->global);
    if (agoge_sizes_are_set(&options->local))
        agoge_settings_set_local(settings, NULL, &options->local);
    for (const char *const *step = options->step_locals; *step; step++)
        agoge_settings_set_local(settings, *step, agoge_settings_get_local(from, *step));
}
