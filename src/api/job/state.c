#include "api/job/state.h"

#include "api/job/private.h"
#include "model/each.h"
#include "report/trends.h"

/* A variable as the saved job had it. */
typedef struct {
    char *name;
    char *first_value; /* as the user or a mark spells it, or NULL */
    AgogePlan *plan;   /* with its type and its format */
    size_t index;
    AgogeShape shape;
    bool is_late;
    bool is_state;        /* the next iteration may depend on it */
    AgogeArray *contents; /* in the device's layout; NULL if it still has its first value */
} SavedVariable;

struct AgogeJobState {
    GArray *variables;  /* of SavedVariable */
    GHashTable *rounds; /* a loop's name -> uint64_t */
    char *lone_kernel;  /* its name; NULL for steps */
    uint64_t iterations;
    AgogeTrends *trends; /* or NULL */
};

static void saved_variable_clear(gpointer data)
{
    SavedVariable *saved = data;

    g_free(saved->name);
    g_free(saved->first_value);
    agoge_plan_unref(saved->plan);
    agoge_array_unref(saved->contents);
}

void agoge_job_state_free(AgogeJobState *state)
{
    if (!state)
        return;
    g_array_unref(state->variables);
    g_hash_table_unref(state->rounds);
    g_free(state->lone_kernel);
    agoge_trends_free(state->trends);
    g_free(state);
}

uint64_t agoge_job_state_count_iterations(const AgogeJobState *state)
{
    return state->iterations;
}

/* One that an earlier job has changed counts too, since an edit may leave out a store for a while.
 */
static bool has_changed(const AgogeVariable *variable)
{
    return variable->owner->is_written || variable->owner->array;
}

static bool is_state(const AgogeVariable *variable)
{
    return has_changed(variable) && (variable->owner->is_read || variable->is_swapped);
}

bool agoge_job_carries_state(const AgogeJob *job)
{
    const GPtrArray *variables = agoge_job_get_schedule(job)->variables;

    for (guint i = 0; i < variables->len; i++) {
        if (is_state(variables->pdata[i]))
            return true;
    }
    return false;
}

static const char *spell_first_value(const AgogeSettings *given, const AgogeVariable *variable)
{
    return agoge_settings_get_value(given, variable->name) ?: variable->param->value_mark;
}

static bool save_variable(AgogeJob *job, AgogeVariable *variable, const AgogeSettings *given,
                          GArray *list, GError **error)
{
    bool is_placed = !variable->is_late || variable->is_sized_by_run;
    AgogeArray *contents = NULL;

    if (has_changed(variable) && is_placed) {
        g_autoptr(AgogeArray) present = agoge_executor_read(job->executor, variable, error);
        if (!present || !(contents = agoge_array_copy(
                              agoge_executor_get_fetched(job->executor, variable), error)))
            return false;
    }

    SavedVariable saved = {g_strdup(variable->name),
                           g_strdup(spell_first_value(given, variable)),
                           agoge_plan_ref(variable->plan),
                           variable->index,
                           variable->shape,
                           variable->is_late,
                           is_state(variable) && contents,
                           contents};
    g_array_append_val(list, saved);
    return true;
}

AgogeJobState *agoge_job_save_state(AgogeJob *job, const AgogeSettings *given, GError **error)
{
    if (!agoge_job_start(job, error))
        return NULL;

    const AgogeSchedule *schedule = agoge_job_get_schedule(job);
    g_autoptr(AgogeJobState) state = g_new(AgogeJobState, 1);
    *state = (AgogeJobState){
        g_array_new(FALSE, FALSE, sizeof(SavedVariable)),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        schedule->pipeline->has_steps ? NULL : g_strdup(schedule->tasks->kernel->name),
        schedule->iteration, agoge_trends_copy(job->context.result->trends)};
    g_array_set_clear_func(state->variables, saved_variable_clear);

    for (guint i = 0; i < schedule->variables->len; i++) {
        if (!save_variable(job, schedule->variables->pdata[i], given, state->variables, error))
            return NULL;
    }
    for (unsigned i = 0; i < schedule->n_tasks; i++) {
        const AgogeTask *task = &schedule->tasks[i];
        if (task->step->steps)
            g_hash_table_insert(state->rounds, g_strdup(task->step->name),
                                g_memdup2(&task->n_rounds, sizeof task->n_rounds));
    }
    return g_steal_pointer(&state);
}

static const SavedVariable *find_saved(const AgogeJobState *state, const char *name)
{
    for_each_in (const SavedVariable, saved, state->variables) {
        if (g_str_equal(saved->name, name))
            return saved;
    }
    return NULL;
}

static bool have_same_elements(const AgogeArgument *a, const AgogeArgument *b)
{
    if (a->param->kind != AGOGE_KIND_IMAGE || b->param->kind != AGOGE_KIND_IMAGE)
        return a->param->type == b->param->type;
    return a->param->image_kind == b->param->image_kind &&
           a->device_format.channels == b->device_format.channels &&
           a->device_format.depth == b->device_format.depth &&
           a->device_format.normalized == b->device_format.normalized;
}

static char *compare(const SavedVariable *saved, const AgogeVariable *variable, const AgogeJob *job)
{
    const AgogeArgument *was = agoge_plan_get_argument(saved->plan, saved->index);
    const AgogeArgument *is = agoge_variable_get_argument(variable);

    if (!have_same_elements(was, is))
        return g_str_equal(was->param->type_name, is->param->type_name)
                   ? g_strdup_printf("the elements of '%s' have another layout", saved->name)
                   : g_strdup_printf("'%s' is now of %s, not of %s", saved->name,
                                     is->param->type_name, was->param->type_name);
    if (saved->is_late != variable->is_late)
        return g_strdup_printf("'%s' gets its size in another way", saved->name);
    if (!saved->is_late && !agoge_shape_equal(&saved->shape, &variable->shape)) {
        g_autofree char *old_size = agoge_shape_to_text(&saved->shape);
        g_autofree char *new_size = agoge_shape_to_text(&variable->shape);
        return g_strdup_printf("the size of '%s' is now %s, not %s", saved->name, new_size,
                               old_size);
    }
    return g_strcmp0(saved->first_value, spell_first_value(job->settings, variable)) != 0
               ? g_strdup_printf("'%s' has another value to start from", saved->name)
               : NULL;
}

static const char *find_newcomer(const AgogeJobState *state, const AgogeSchedule *schedule)
{
    for (guint i = 0; i < schedule->variables->len; i++) {
        const AgogeVariable *variable = schedule->variables->pdata[i];
        if (is_state(variable) && !find_saved(state, variable->name))
            return variable->name;
    }
    return NULL;
}

/* A kernel that has only been renamed is the same one. */
static bool is_other_kernel(const AgogeJobState *state, const AgogeSchedule *schedule)
{
    return state->lone_kernel && !schedule->pipeline->has_steps &&
           !g_str_equal(state->lone_kernel, schedule->tasks->kernel->name) &&
           agoge_signature_find_kernel(schedule->request.sources->signature, state->lone_kernel,
                                       NULL);
}

/* Only state has to fit. A picture that is drawn from it may change its size, and a buffer may go.
 * But if another comes in its place, that would miss what the run has done. */
char *agoge_job_state_find_misfit(const AgogeJobState *state, const AgogeJob *job)
{
    const AgogeSchedule *schedule = agoge_job_get_schedule(job);
    const char *newcomer = find_newcomer(state, schedule);

    if (is_other_kernel(state, schedule))
        return g_strdup_printf("'%s' is another kernel", schedule->tasks->kernel->name);
    for_each_in (const SavedVariable, saved, state->variables) {
        const AgogeVariable *variable = agoge_schedule_find_variable(schedule, saved->name);
        if (!variable && saved->is_state && newcomer)
            return g_strdup_printf("'%s' is gone, and '%s' is new", saved->name, newcomer);

        bool has_to_fit = variable && saved->contents && (saved->is_state || variable->is_read);
        char *misfit = has_to_fit ? compare(saved, variable, job) : NULL;
        if (misfit)
            return misfit;
    }
    return NULL;
}

static bool restore_variable(AgogeJob *job, const SavedVariable *saved, GError **error)
{
    AgogeVariable *variable =
        agoge_schedule_find_variable(agoge_job_get_schedule(job), saved->name);
    g_autofree char *misfit = variable && saved->contents ? compare(saved, variable, job) : NULL;

    if (!variable || !saved->contents || misfit)
        return true;
    if (variable->is_late) {
        agoge_variable_resume(variable, &saved->shape, saved->plan, saved->index);
        variable->is_sized_by_run = true;
    }

    /* The job works on it in place, and the state may be needed again. */
    g_autoptr(AgogeArray) copy = agoge_array_copy(saved->contents, error);
    return copy && agoge_job_replace_contents(job, saved->name, copy, error);
}

bool agoge_job_restore_state(AgogeJob *job, const AgogeJobState *state, GPtrArray *fresh,
                             GError **error)
{
    if (!agoge_job_start(job, error))
        return false;
    for_each_in (const SavedVariable, saved, state->variables) {
        if (!restore_variable(job, saved, error))
            return false;
    }

    AgogeSchedule *schedule = agoge_job_get_schedule(job);
    for (guint i = 0; i < schedule->variables->len; i++) {
        const AgogeVariable *variable = schedule->variables->pdata[i];
        if (is_state(variable) && !find_saved(state, variable->name))
            g_ptr_array_add(fresh, g_strdup(variable->name));
    }
    for (AgogeTask *task = schedule->tasks; task < schedule->tasks + schedule->n_tasks; task++) {
        const uint64_t *rounds =
            task->step->steps ? g_hash_table_lookup(state->rounds, task->step->name) : NULL;
        task->n_rounds = rounds ? *rounds : 0;
    }
    if (job->context.result->trends && state->trends)
        agoge_trends_resume(job->context.result->trends, state->trends);
    agoge_executor_skip_iterations(job->executor, state->iterations);
    return true;
}
