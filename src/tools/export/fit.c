/* Agoge plans and checks each launch for the sizes at hand, and a host can do neither. So the host
 * tests whether the sizes and values that the exported plan depended on are still the same:
 *
 * - A step with anything inferred, such as its grid, runs only if they are.
 * - Any other step runs anyway. But if they are, an array that has become shorter is refused. */
#include "draft/images.h"
#include "tools/export/export.h"

/* What an index or a guard depends on: ids, scalars and sizes, or what is read from arrays. */
enum {
    FROM_ID = 1,
    FROM_NUMBER = 2,
    FROM_DATA = 4
};

typedef struct {
    unsigned indices, guards; /* the above, over all accesses to a parameter */
    bool is_walked;           /* each work-item takes the element of its own id, and no other */
} Indexing;

static bool is_constant(const AgogeBody *body, AgogeExpr expr)
{
    return body->nodes[expr].op == AGOGE_OP_CONSTANT;
}

static bool is_id_times(const AgogeBody *body, AgogeExpr expr, int64_t factor)
{
    const AgogeNode *node = &body->nodes[expr];

    if (node->op == AGOGE_OP_CAST && agoge_scalar_get_size(node->type) >= sizeof(int32_t))
        return is_id_times(body, node->a, factor);
    if (node->op == AGOGE_OP_MULTIPLY && is_constant(body, node->b))
        return body->nodes[node->b].value == factor && is_id_times(body, node->a, 1);
    return node->op == AGOGE_OP_GLOBAL_ID && node->value == 0 && factor == 1;
}

static Indexing find_use(const AgogeTask *task, const AgogeParam *param)
{
    const AgogeBody *body = agoge_kernel_get_body(task->kernel);
    if (!body || body->outline.gave_up.line)
        return (Indexing){~0u, ~0u};

    g_autofree unsigned *from = g_new0(unsigned, body->n_nodes);
    for (size_t i = 0; i < body->n_nodes; i++) {
        const AgogeNode *node = &body->nodes[i];
        if (node->op == AGOGE_OP_UNKNOWN || node->op == AGOGE_OP_LOAD)
            from[i] = node->op == AGOGE_OP_LOAD && !task->variables[node->value] ? FROM_NUMBER
                                                                                 : FROM_DATA;
        else if (node->op > AGOGE_OP_LOAD)
            from[i] = from[node->a] | from[node->b] | from[node->c];
        else if (node->op != AGOGE_OP_CONSTANT)
            from[i] = node->op >= AGOGE_OP_GLOBAL_ID ? FROM_ID : FROM_NUMBER;
    }

    Indexing use = {.is_walked = param->kind == AGOGE_KIND_BUFFER};
    for (const AgogeBodyAccess *at = body->accesses; at < body->accesses + body->n_accesses; at++) {
        if (at->memory != param->index)
            continue;
        use.indices |= from[at->offset];
        use.guards |= from[at->guard];
        use.is_walked = use.is_walked && is_id_times(body, at->offset, (int64_t)param->type->size);
    }
    use.is_walked &= use.indices != 0;
    return use;
}

static bool is_worked_out(AgogeOrigin origin)
{
    return origin == AGOGE_ORIGIN_INFERRED || origin == AGOGE_ORIGIN_GUESSED;
}

bool agoge_fit_has_inferred(const AgogeTask *task, const AgogeParam *param)
{
    const AgogeDraftArgument *drafted = agoge_plan_get_drafted(task->plan, param->index);
    bool is_in_mark = false;

    if (task->variables[param->index])
        return task->variables[param->index]->shaped_by == task->step;
    if (param->kind == AGOGE_KIND_LOCAL)
        return is_worked_out(drafted->sizing.origin) || drafted->like ||
               (drafted->sizing.origin == AGOGE_ORIGIN_MARK && param->size_mark);

    for (size_t i = 0; i < task->kernel->n_params; i++)
        is_in_mark |= agoge_expression_mentions(agoge_param_get_size_mark(task->kernel->params[i]),
                                                param->name);
    return is_worked_out(drafted->contents.origin) ||
           (drafted->contents.origin == AGOGE_ORIGIN_MARK && is_in_mark);
}

bool agoge_fit_rests_on(const AgogeTask *task, const AgogeParam *param)
{
    return agoge_plan_get_drafted(task->plan, param->index)->seen->end > 0 &&
           agoge_param_may_shape_plan(task->kernel, param);
}

/* In a kernel such as `b[id] = f(a[id])`, the grid is the arrays' length, whatever that is. Returns
 * the first of those arrays, or NULL for another kind of kernel. */
static const char *find_walked(AgogeExport *export, const AgogeTask *task)
{
    const AgogeVariable *first = NULL;

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeVariable *variable = task->variables[i];
        Indexing use = find_use(task, task->kernel->params[i]);
        if (use.guards & FROM_ID || (use.indices & (FROM_ID | FROM_NUMBER) && !use.is_walked))
            return NULL;
        if (!variable || !use.is_walked)
            continue;
        if (variable->param->type != task->kernel->params[i]->type ||
            (!task->is_late && agoge_variable_get_size(variable) !=
                                   task->grid.global[0] * variable->param->type->size))
            return NULL;
        first = first ?: variable;
    }
    return first ? agoge_export_get_array(export, first)->self : NULL;
}

AgogeFit agoge_fit_begin(AgogeExport *export, const AgogeTask *task)
{
    const AgogeScheduleRequest *request = &export->schedule->request;
    const AgogeOptions *options = agoge_settings_get_options(request->settings);
    AgogeFit fit = {task, .same = ""};

    if (!export->is_project)
        return fit;
    for (size_t i = task->kernel->n_params; i-- > 0;) {
        const AgogeParam *param = task->kernel->params[i];
        if (agoge_fit_has_inferred(task, param))
            fit.inferred = task->variables[i] ? TEXT("the shape of '%s'", task->variables[i]->name)
                                              : TEXT("arg.%s", param->name);
    }
    if (is_worked_out(task->grid.local_origin) ||
        agoge_step_get_given_local(task->step, request->settings)->formula)
        fit.inferred = "local";
    if (request->untuned && !task->is_late)
        fit.inferred = "what agoge tune chose";
    if (fit.inferred)
        return fit;

    if (task->grid.origin == AGOGE_ORIGIN_INFERRED && task->grid.rank == 1 && !task->step->offset &&
        !task->grid.offset[0])
        fit.walked = find_walked(export, task);
    if (!fit.walked && (task->grid.origin != AGOGE_ORIGIN_GIVEN || options->global.formula))
        fit.inferred = "global";
    return fit;
}

void agoge_fit_add(AgogeExport *export, AgogeFit *fit, AgogeHostTerm term, const char *exported)
{
    if (!exported || !g_str_equal(term.code, exported))
        fit->same = TEXT("%s%s\n        %s%s%s", fit->same, *fit->same ? " &&" : "", term.code,
                         exported ? " == " : "", exported ?: "");
    fit->is_late |= term.is_late;
}

/* The host has only a checksum of those bytes: FNV-1a, as in its checksum(). */
void agoge_fit_add_bytes(AgogeExport *export, AgogeFit *fit, const AgogeParam *param,
                         const char *address, const AgogeArray *exported)
{
    const AgogeByteRange *seen = agoge_plan_get_drafted(fit->task->plan, param->index)->seen;
    const uint8_t *bytes = agoge_array_get_data(exported);
    size_t end = MIN(seen->end ?: SIZE_MAX, agoge_array_get_size(exported));
    uint64_t sum = 0xcbf29ce484222325;

    for (size_t i = seen->start; i < end; i++)
        sum = (sum ^ bytes[i]) * 0x100000001b3;
    agoge_fit_add(export, fit,
                  (AgogeHostTerm){TEXT("checksum(%s, %zu, %zu)", address, seen->start, end)},
                  TEXT("0x%" G_GINT64_MODIFIER "xu", sum));
}

/* Adds an array's shape to `same`, and its contents if the plan depends on them. A late shape
 * cannot be tested ahead. It is harmless only if all indices come from data, as in `list[n++]`. */
static void add_array(AgogeExport *export, AgogeFit *fit, const AgogeParam *param,
                      bool has_inferred_argument)
{
    const AgogeVariable *variable = fit->task->variables[param->index];
    const AgogeHostArray *array = agoge_export_get_array(export, variable);
    AgogeShape shape = agoge_shape_with_rank(&variable->shape, array->rank);
    const AgogeBody *body = agoge_kernel_get_body(fit->task->kernel);
    bool is_zeros = agoge_plan_starts_as_zeros(variable->plan, variable->index);

    if (variable->is_late) {
        fit->is_late |= has_inferred_argument || find_use(fit->task, param).indices & ~FROM_DATA;
        return;
    }
    agoge_fit_add(export, fit,
                  (AgogeHostTerm){TEXT("has_size(&%s, %u, (size_t[]){%s})", array->self, shape.rank,
                                       agoge_export_spell_sizes(export, shape.size, shape.rank))},
                  NULL);
    if (array->name && !variable->is_written && !export->error &&
        (agoge_fit_rests_on(fit->task, param) ||
         (is_zeros && body && agoge_body_loads_from(body, param->index)))) {
        g_autoptr(AgogeArray) value =
            agoge_plan_make_value(variable->plan, variable->index, &export->error);
        if (value)
            agoge_fit_add_bytes(export, fit, param, TEXT("%s.data", array->self), value);
    }
}

/* The host evaluates `same` once, before its first launch, unless it has refused an array. */
static const char *get_flag(AgogeExport *export, AgogeFit *fit)
{
    if (!fit->flag) {
        const char *name = CLAIM("state", "%s_is_as_exported", fit->task->step->name ?: "launch");
        fit->flag = TEXT("run->%s", name);
        ADD("state", "    bool %s;", name);
        agoge_append(SLOT("setup"), "    %s = is_ok(host)%s%s;\n", fit->flag,
                     *fit->same ? " &&" : "", fit->same);
    }
    return fit->flag;
}

static void keep_to_exported(AgogeExport *export, AgogeFit *fit, GString *code)
{
    const AgogeTask *task = fit->task;
    const char *label = task->step->heading->label;
    bool has_inferred_argument = false, has_shaped = false;

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        bool is_inferred = agoge_fit_has_inferred(task, task->kernel->params[i]);
        has_inferred_argument |= is_inferred;
        has_shaped |= is_inferred && task->variables[i];
    }
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] && task->variables[i]->shaped_by != task->step)
            add_array(export, fit, task->kernel->params[i], has_inferred_argument);
    }
    if (fit->is_late)
        agoge_export_refuse(export, task->step->heading,
                            TEXT("Agoge works out %s anew as the run goes, which a host cannot; "
                                 "set it in the step",
                                 fit->inferred));

    const char *flag = get_flag(export, fit);
    const char *cause = TEXT("%s, %s", LITERAL(label),
                             LITERAL(TEXT("%s holds only for the exported sizes and values; set it "
                                          "in the project, or export again",
                                          fit->inferred)));
    /* Other steps use an array that this one has shaped, so that is tested before any launch. A
     * step that was not to run in the export has no checked plan, and so may never launch. */
    if (has_shaped)
        ADD("setup", "    expect(run, %s, %s);", flag, cause);
    if (!has_shaped || task->is_empty)
        agoge_c_append_statement(code, "    expect(run, %s, %s);", task->is_empty ? "false" : flag,
                                 cause);
    agoge_append(SLOT("remarks"), " * %s runs only at the exported sizes, for %s.\n",
                 COMMENT(label), COMMENT(fit->inferred));
}

/* Refuses a buffer or local memory that is certainly too short. That is not certain if its indices
 * come from data, or if its exported length was a guess. */
static void check_length(AgogeExport *export, AgogeFit *fit, const AgogeParam *param,
                         const char *local, GString *code)
{
    const AgogeVariable *variable = fit->task->variables[param->index];
    const AgogeHostArray *array = variable ? agoge_export_get_array(export, variable) : NULL;
    const AgogeDraftArgument *drafted = agoge_plan_get_drafted(fit->task->plan, param->index);
    const char *member = array && param->type ? array->size : local; /* with the length */
    Indexing use = find_use(fit->task, param);

    if (array && fit->walked && use.is_walked) {
        if (array->self != fit->walked)
            agoge_c_append_statement(code, "    expect_size(run, %s.length == global[0], %s);",
                                     array->self, LITERAL(TEXT("the check of %s", variable->name)));
    } else if (array && !export->is_project && use.is_walked && !use.guards) {
        agoge_c_append_statement(
            code, "    expect_size(run, %s.length >= offset[0] + global[0], \"the check of %s\");",
            array->self, array->size);
    } else if (member && param->use && !fit->task->is_late && !fit->task->is_empty &&
               !(use.indices & FROM_DATA) && drafted->sizing.origin != AGOGE_ORIGIN_GUESSED) {
        agoge_c_append_statement(
            code, "    expect_size(run, !%s || %s >= %zu, \"the check of %s\");",
            get_flag(export, fit),
            array ? TEXT("%s.length", array->self) : TEXT("run->args->%s", local),
            agoge_shape_get_length(array ? &agoge_variable_get_argument(variable)->shape
                                         : &drafted->shape),
            member);
    }
}

void agoge_fit_finish(AgogeExport *export, AgogeFit *fit, const char *const *lengths, GString *code)
{
    if (fit->inferred)
        keep_to_exported(export, fit, code);
    for (size_t i = 0; !fit->inferred && i < fit->task->kernel->n_params; i++)
        check_length(export, fit, fit->task->kernel->params[i], lengths[i], code);
}
