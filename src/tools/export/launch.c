/* One launch of a step's kernel: its grid and its arguments. */
#include <math.h>

#include "draft/draft.h"
#include "tools/export/export.h"

typedef struct {
    const AgogeTask *task;
    unsigned rank;
    AgogeFit fit;
    GString *scalars; /* the statements that set all arguments but the arrays */
} Launch;

/* A given value is mostly a member of its parameter's type. But if an expression uses it too, or a
 * parameter of another type does, it is one long or double, which the host converts for each. */
static bool is_shared_number(AgogeSchedule *schedule, const AgogeTask *task,
                             const AgogeParam *param)
{
    const AgogeBinding *binding = &task->bindings[param->index];
    bool is_shared = g_hash_table_contains(schedule->numbers, binding->text);
    double number;

    for (guint i = 0; i < schedule->order->len; i++) {
        const AgogeTask *other = schedule->order->pdata[i];
        for (size_t j = 0; j < other->kernel->n_params; j++)
            is_shared |= g_str_equal(other->bindings[j].text, binding->text) &&
                         (other->kernel->params[j]->type != param->type ||
                          other->kernel->params[j]->kind != param->kind);
    }

    /* A symbol, a half or a very large integer is not the number that an expression sees. */
    return is_shared && !param->is_symbol && param->type->kind == AGOGE_TYPE_NUMBER &&
           param->type->scalar != AGOGE_HALF &&
           agoge_schedule_evaluate(schedule, &(AgogeKey){.expression = binding->expression},
                                   &number, NULL) &&
           (agoge_scalar_is_float(param->type->scalar) || fabs(number) < AGOGE_LARGEST_EXACT);
}

/* Whether an argument comes from an expression. pass_scalar() in plan/task.c has the same rule. */
static bool is_computed(AgogeExport *export, const AgogeTask *task, const AgogeParam *param)
{
    AgogeSchedule *schedule = export->schedule;
    const char *text = task->bindings[param->index].text;

    if (!export->is_project)
        return false;
    if (g_strv_contains(agoge_settings_get_value_names(schedule->request.settings), text) &&
        !agoge_schedule_find_variable(schedule, text))
        return is_shared_number(schedule, task, param);
    return agoge_pipeline_get_value(schedule->pipeline, text)->formula ||
           !g_str_equal(text, param->name);
}

/* An initializer with each component from the binding's expression. */
static const char *compute(AgogeExport *export, Launch *launch, const AgogeParam *param,
                           const AgogeType *type, const uint8_t *exported)
{
    const AgogeBinding *binding = &launch->task->bindings[param->index];
    const AgogeKey *heading = launch->task->step->heading;
    const char *list = "";

    if (type->kind != AGOGE_TYPE_NUMBER || type->scalar == AGOGE_HALF) {
        agoge_export_refuse(export, binding->key ?: heading,
                            TEXT("a host computes no %s; give '%s' a plain value under [values]",
                                 type->name, param->name));
        return list;
    }
    for (unsigned i = 0; i < type->width; i++) {
        AgogeHostTerm term = agoge_export_convert(
            export,
            agoge_export_translate(export, binding->expression, i % binding->expression->n_items,
                                   agoge_scalar_is_float(type->scalar)),
            type->scalar, TEXT("%s arg.%s", heading->label, param->name));
        if (param->kind == AGOGE_KIND_LOCAL || agoge_fit_rests_on(launch->task, param))
            agoge_fit_add(
                export, &launch->fit, term,
                agoge_export_spell_number(export, type->scalar,
                                          exported + i * agoge_scalar_get_size(type->scalar)));
        list = TEXT("%s%s%s", list, i ? ", " : "", term.code);
    }
    return type->width > 1 ? TEXT("{{%s}}", list) : list;
}

/* The value in C: a literal if the caller has no say in it, else an expression or a member. */
static const char *add_scalar(AgogeExport *export, Launch *launch, const AgogeParam *param)
{
    const AgogeTask *task = launch->task;
    const AgogeBinding *binding = &task->bindings[param->index];
    const AgogeDraftArgument *drafted = agoge_plan_get_drafted(task->plan, param->index);
    const AgogeType *type = param->type;
    g_autoptr(AgogeArray) value = binding->scalar
                                      ? agoge_array_ref(binding->scalar)
                                      : agoge_plan_make_value(task->plan, param->index, NULL);
    const void *bytes = agoge_array_get_data(value);
    const char *spelled = agoge_export_spell_value(export, type, bytes);
    bool is_fixed = drafted->contents.origin == AGOGE_ORIGIN_DEFAULT ||
                    (drafted->contents.origin == AGOGE_ORIGIN_MARK &&
                     (param->is_iteration || param->is_mouse)) ||
                    agoge_fit_has_inferred(task, param) ||
                    !agoge_expression_mentions(binding->expression, NULL);

    if (export->is_project && is_fixed && spelled)
        return spelled;
    if (is_computed(export, task, param))
        return compute(export, launch, param, type, bytes);

    const char *member = agoge_export_add_scalar(
        export, binding->text, value, param->is_iteration ? "counts up from this value" : NULL);
    if (agoge_fit_rests_on(task, param) && type->kind == AGOGE_TYPE_NUMBER && type->width == 1)
        agoge_fit_add(export, &launch->fit, (AgogeHostTerm){member}, spelled);
    else if (agoge_fit_rests_on(task, param))
        agoge_fit_add_bytes(export, &launch->fit, param, TEXT("&%s", member), value);
    return member;
}

/* Returns the member that has the length, if there is one. */
static const char *add_local(AgogeExport *export, Launch *launch, const AgogeParam *param)
{
    const AgogeArgument *argument = agoge_plan_get_argument(launch->task->plan, param->index);
    uint64_t exported = agoge_shape_get_length(&argument->shape);
    const char *length = TEXT("%" G_GUINT64_FORMAT, exported), *member = NULL;

    if (is_computed(export, launch->task, param))
        length = compute(export, launch, param, agoge_type_number(AGOGE_ULONG, 1),
                         (const uint8_t *)&exported);
    else if (!export->is_project || !agoge_fit_has_inferred(launch->task, param))
        member =
            agoge_export_add_local(export, launch->task->bindings[param->index].text, argument);
    const char *used = member ? TEXT("run->args->%s", member) : length;
    if (member && launch->fit.inferred)
        agoge_fit_add(export, &launch->fit, (AgogeHostTerm){used}, length);
    agoge_c_append_statement(launch->scalars, "    set_value(run, kernel, %u, %s * %zu, NULL);",
                             param->index, used, param->type->size);
    return member;
}

static void add_value(AgogeExport *export, Launch *launch, const AgogeParam *param)
{
    const AgogeArgument *argument = agoge_plan_get_argument(launch->task->plan, param->index);
    const char *value;

    if (argument->is_null) {
        agoge_append(SLOT("remarks"), " * The parameter %s of %s is a null pointer.\n",
                     COMMENT(param->name), COMMENT(launch->task->kernel->name));
        agoge_c_append_statement(
            launch->scalars, "    set_value(run, kernel, %u, sizeof(cl_mem), NULL);", param->index);
        return;
    }
    if (param->kind == AGOGE_KIND_SAMPLER) {
        value = agoge_export_add_sampler(export, launch->task->bindings[param->index].text,
                                         argument->sampler);
    } else {
        const char *scalar = add_scalar(export, launch, param);
        value = CLAIM(TEXT("step %u", launch->task->step->index), "arg_%s", param->name);
        agoge_c_append_statement(launch->scalars, "    const %s = %s%s;",
                                 agoge_export_declare(export, param->type, value), scalar,
                                 param->is_iteration ? " + run->round" : "");
    }
    agoge_c_append_statement(launch->scalars, "    set_value(run, kernel, %u, sizeof %s, &%s);",
                             param->index, value, value);
}

/* Declares the array `name`, with a size for each axis. It comes from a member, or else from the
 * project's key, or else from the plan. Axes that a key leaves out have size 1 and offset 0. */
static void add_sizes(AgogeExport *export, Launch *launch, const char *name, const char *member,
                      const AgogeKey *key, const size_t *planned, GString *code)
{
    AgogeShape exported = {0};
    const char *list = "";

    if (key && !export->error)
        agoge_schedule_evaluate_shape(export->schedule, key, &exported, &export->error);
    for (unsigned axis = 0; axis < launch->rank; axis++) {
        size_t size = !key                   ? planned[axis]
                      : axis < exported.rank ? exported.size[axis]
                                             : key != launch->task->step->offset;
        AgogeHostTerm term = {TEXT("%zu", size)};
        if (member)
            term.code = TEXT("run->args->%s[%u]", member, axis);
        else if (axis < exported.rank)
            term = agoge_export_count(export, key, axis);
        else if (launch->fit.walked && planned == launch->task->grid.global)
            term.code = TEXT("%s.length", launch->fit.walked);
        agoge_fit_add(export, &launch->fit, term, TEXT("%zu", size));
        list = TEXT("%s%s%s", list, axis ? ", " : "", term.code);
    }
    agoge_c_append_statement(code, "    const size_t %s[] = {%s};", name, list);
    if (member && (planned[0] || planned[1] || planned[2]))
        ADD("values", "        .%s = {%s},", member,
            agoge_export_spell_sizes(export, planned, launch->rank));
}

static void describe_grid(AgogeExport *export, const AgogeTask *task)
{
    const AgogeGrid *grid = &task->grid;

    /* The plan's reasons for a given or a guessed grid name flags, which a host does not have. */
    agoge_append(SLOT("grid"), "{%s}: %s",
                 agoge_export_spell_sizes(export, grid->global, grid->rank),
                 grid->origin == AGOGE_ORIGIN_GIVEN     ? "given"
                 : grid->origin == AGOGE_ORIGIN_GUESSED ? "a guess"
                                                        : COMMENT(grid->why));
    agoge_append(SLOT("rank"), "%u", grid->rank);
    if (!task->kernel->required_local[0])
        agoge_slots_set(export->slots, "free_local", "yes");
}

/* An option wins over a step's key. */
static void add_grid(AgogeExport *export, Launch *launch, GString *code)
{
    const AgogeSettings *settings = export->schedule->request.settings;
    const AgogeOptions *options = agoge_settings_get_options(settings);
    const AgogeTask *task = launch->task;
    const AgogeKey *keys[] = {agoge_sizes_are_set(&options->global) ? NULL : task->step->global,
                              agoge_sizes_are_set(agoge_step_get_given_local(task->step, settings))
                                  ? NULL
                                  : task->step->local,
                              agoge_sizes_are_set(&options->offset) ? NULL : task->step->offset};
    bool is_callers = !export->is_project;

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        launch->rank = MAX(launch->rank, keys[i] ? MIN(keys[i]->expression->n_items, 3) : 0);
    add_sizes(export, launch, "global", is_callers ? "global_size" : NULL, keys[0],
              task->grid.global, code);
    add_sizes(export, launch, "local",
              is_callers && !task->kernel->required_local[0] ? "local_size" : NULL, keys[1],
              task->grid.local, code);
    add_sizes(export, launch, "offset", is_callers ? "global_offset" : NULL, keys[2],
              task->grid.offset, code);
    if (is_callers)
        describe_grid(export, task);
    else if (keys[1] && agoge_expression_mentions(keys[1]->expression, NULL))
        agoge_c_append_statement(launch->scalars,
                                 "    expect(run, has_items(%u, local), %s, \"a size is 0\");",
                                 launch->rank, LITERAL(keys[1]->label));
}

static const char *add_kernel(AgogeExport *export, const AgogeTask *task)
{
    const AgogeStep *step = task->step;
    const char *name = step->name ? CLAIM("file", "%s_kernel", step->name) : "kernel";

    ADD("objects", "    cl_kernel %s;", name);
    ADD("building", "    host->%s = find_kernel(host, host->program%s, KERNEL_NAME(%s));", name,
        step->source ? TEXT("%u", step->source) : "", LITERAL(task->kernel->name));
    ADD("closing", "    release_kernel(host, old.%s);", name);
    return name;
}

/* As in a run, the arguments are worked out before anything is cleared, and not for an empty grid.
 */
void agoge_export_add_launch(AgogeExport *export, const AgogeTask *task, const char *clearing,
                             GString *code)
{
    g_autoptr(GString) scalars = g_string_new(NULL), arrays = g_string_new(NULL);
    g_autofree const char **lengths = g_new0(const char *, task->kernel->n_params + 1);
    Launch launch = {task, task->grid.rank, agoge_fit_begin(export, task), scalars};

    agoge_c_append_statement(code, "    cl_kernel kernel = run->host->%s;",
                             add_kernel(export, task));
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        if (task->variables[i]) {
            const AgogeHostArray *array = agoge_export_get_array(export, task->variables[i]);
            if (task->variables[i]->is_late)
                agoge_c_append_statement(code, "    %s;", array->pointer);
            agoge_c_append_statement(arrays, "    set_array(run, kernel, %zu, &%s);", i,
                                     array->self);
        } else if (param->kind == AGOGE_KIND_LOCAL) {
            lengths[i] = add_local(export, &launch, param);
        } else {
            add_value(export, &launch, param);
        }
    }
    add_grid(export, &launch, code);
    agoge_fit_finish(export, &launch.fit, lengths, scalars);

    g_string_append_c(code, '\n');
    agoge_c_append_block(
        code, export->is_project ? TEXT("if (has_items(%u, global))", launch.rank) : NULL,
        scalars->str);
    g_string_append_printf(code, "%s%s    launch(run, kernel, %u, global, local, offset);\n",
                           clearing, arrays->str, launch.rank);
}
