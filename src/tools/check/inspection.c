#include "tools/check/inspection.h"

#include "model/each.h"
#include "model/error.h"
#include "model/wording.h"

typedef struct {
    AgogeCheck *check;
    AgogePasses passes;
    AgogeObserver observer;
    AgogeRunner *runner;
    GHashTable *probes;  /* by task */
    GPtrArray *shadows;  /* by parameter, and then the groups'; all probes share them */
    GHashTable *written; /* variable -> the memory with a byte for each of its own */
    GArray *early_reads;
    AgogeOriginOfValue *origin;

    AgogeEventFunc listener; /* the job's own */
    void *user_data;
} Inspection;

static void probe_free(gpointer data)
{
    AgogeProbe *probe = data;

    agoge_shadow_layout_clear(&probe->layout);
    agoge_launch_free(probe->launch);
    agoge_memory_free(probe->log);
    g_free(probe);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeProbe, probe_free)

static void early_read_clear(gpointer data)
{
    AgogeEarlyRead *read = data;

    g_free(read->text);
    agoge_legend_unref(read->legend);
}

static AgogeMemory *make_memory(const Inspection *self, size_t size, GError **error)
{
    g_autoptr(AgogeArray) array =
        agoge_array_new(agoge_type_number(AGOGE_UCHAR, 1), &(AgogeShape){1, {size}}, error);

    return array ? agoge_memory_new(self->runner, "a shadow", array, AGOGE_MEMORY_READ_WRITE, NULL,
                                    error)
                 : NULL;
}

static AgogeMemory *get_shadow(Inspection *self, size_t index, size_t size, GError **error)
{
    g_ptr_array_set_size(self->shadows, (gint)MAX(self->shadows->len, index + 1));

    AgogeMemory **shadow = (AgogeMemory **)&self->shadows->pdata[index];
    if (*shadow && agoge_array_get_size((*shadow)->array) >= size)
        return *shadow;
    g_clear_pointer(shadow, agoge_memory_free);
    return *shadow = make_memory(self, size, error);
}

static AgogeMemory *get_written(Inspection *self, const AgogeVariable *variable, GError **error)
{
    AgogeMemory *written = g_hash_table_lookup(self->written, variable);

    if (!written && (written = make_memory(self, agoge_variable_get_size(variable), error))) {
        agoge_memory_clear(written, 0, AGOGE_TO_END);
        g_hash_table_insert(self->written, (gpointer)variable, written);
    }
    return written;
}

static bool is_ever_cleared(const AgogeSchedule *schedule, const AgogeVariable *variable)
{
    for (unsigned i = 0; i < schedule->n_tasks; i++) {
        const AgogeKey *clear = schedule->tasks[i].step->clear;
        if (clear && g_strv_contains((const char *const *)clear->names, variable->name))
            return true;
    }
    return false;
}

/* One that starts as zeros only because nobody has said what else. */
static bool is_unset_output(const AgogeSchedule *schedule, const AgogeVariable *variable)
{
    return variable && variable->param->kind == AGOGE_KIND_BUFFER && variable->is_written &&
           variable->is_read && !variable->is_swapped && !variable->is_late &&
           !variable->is_shared && variable->owner == variable && !variable->file &&
           agoge_plan_starts_as_zeros(variable->plan, variable->index) &&
           !agoge_schedule_is_given(schedule, variable->name) &&
           !agoge_schedule_get_options_of(schedule, variable->name)->expect &&
           !is_ever_cleared(schedule, variable);
}

static void add_shadow_arguments(AgogeProbe *probe)
{
    const AgogeShadowLayout *layout = &probe->layout;
    size_t count = 0, last = 0;

    g_assert(layout->objects);
    for (size_t i = 0; i < probe->task->kernel->n_params; i++)
        count += agoge_shadow_is_argument(layout, i) +
                 !!(layout->objects[agoge_object_of_param(i)].watch & AGOGE_WATCH_FIRST_WRITES);
    count += layout->group_words && !layout->is_local;
    for (size_t i = 0; i < count; i++)
        last = agoge_launch_add_buffer(probe->launch);
    probe->first_shadow = last + 1 - count;
    if (layout->is_local)
        agoge_launch_add_local(probe->launch, layout->group_words * sizeof(uint64_t));
}

static char *lay_out(AgogeExecutor *executor, AgogeProbe *probe, const AgogeRewrite *rewrite,
                     const AgogeModule *module)
{
    const AgogeTask *task = probe->task;
    g_autofree bool *is_output = g_new(bool, task->kernel->n_params + 1);

    for (size_t i = 0; i < task->kernel->n_params; i++)
        is_output[i] = is_unset_output(agoge_executor_get_schedule(executor), task->variables[i]);
    probe->layout = agoge_shadow_lay_out(task, rewrite, module->build, is_output);
    return agoge_shadow_define(&probe->layout, agoge_runner_get_device(module->build->runner));
}

static AgogeProbe *make_probe(Inspection *self, AgogeExecutor *executor, const AgogeTask *task,
                              GError **error)
{
    const AgogeModule *module = agoge_executor_get_module(executor, task);
    AgogeWait wait = agoge_wait_for_build(agoge_job_get_context(self->check->job));
    AgogeRewrite *rewrite = agoge_module_rewrite(module, agoge_runner_get_device(self->runner),
                                                 task->kernel, self->passes, &wait, error);
    if (!rewrite)
        return NULL;

    g_autoptr(AgogeProbe) probe = g_new(AgogeProbe, 1);
    *probe = (AgogeProbe){task, {rewrite, task->grid}};
    bool inspects = self->passes & AGOGE_PASS_INSPECTION;
    g_autofree char *defines = inspects ? lay_out(executor, probe, rewrite, module) : NULL;
    AgogeRuntimeSetup setup = {NULL, probe->layout.has_local_spare, probe->layout.is_local, defines,
                               &probe->layout.grid};
    g_autoptr(AgogeBuild) build =
        agoge_module_build_rewrite(module, self->runner, rewrite, &setup, &wait, error);
    size_t subjects = rewrite->n_sites * AGOGE_N_NOTE_KINDS * sizeof(uint32_t);

    if (!build ||
        !(probe->log = make_memory(
              self, sizeof(AgogeLog) + agoge_rewrite_get_room(rewrite) + subjects, error)) ||
        !(probe->launch =
              agoge_executor_launch_variant(executor, task, 0, &(AgogeVariant){build, rewrite},
                                            &probe->layout.grid, probe->log, error)))
        return NULL;
    agoge_memory_clear(probe->log, 0, AGOGE_TO_END);
    if (inspects) {
        add_shadow_arguments(probe);
        agoge_probe_report_gaps(self->check, probe);
    }
    return g_steal_pointer(&probe);
}

static AgogeProbe *get_probe(Inspection *self, AgogeExecutor *executor, const AgogeTask *task,
                             GError **error)
{
    AgogeProbe *probe = g_hash_table_lookup(self->probes, task);

    if (probe && agoge_launch_get_legend(probe->launch)->plan == task->plan)
        return probe;
    if ((probe = make_probe(self, executor, task, error)))
        g_hash_table_insert(self->probes, (gpointer)task, probe);
    return probe;
}

static bool bind_shadows(Inspection *self, const AgogeProbe *probe, GError **error)
{
    const AgogeShadowLayout *layout = &probe->layout;
    size_t next = probe->first_shadow, n_params = probe->task->kernel->n_params;
    AgogeMemory *memory;

    for (size_t i = 0; i < n_params; i++) {
        const AgogeShadowedObject *object = &layout->objects[agoge_object_of_param(i)];
        if (agoge_shadow_is_argument(layout, i)) {
            if (!(memory = get_shadow(self, next - probe->first_shadow,
                                      agoge_shadow_get_size(object), error)))
                return false;
            agoge_shadow_clear(object, memory);
            agoge_launch_bind(probe->launch, next++, memory);
        }
        if (object->watch & AGOGE_WATCH_FIRST_WRITES) {
            if (!(memory = get_written(self, probe->task->variables[i], error)))
                return false;
            agoge_launch_bind(probe->launch, next++, memory);
        }
    }
    if (!layout->group_words || layout->is_local)
        return true;
    memory = get_shadow(self, next - probe->first_shadow,
                        layout->n_groups * layout->group_words * sizeof(uint64_t), error);
    if (memory)
        agoge_launch_bind(probe->launch, next, memory);
    return memory != NULL;
}

static int compare_notes(gconstpointer first, gconstpointer second)
{
    const AgogeNote *a = first, *b = second;

    return a->kind != b->kind   ? (a->kind > b->kind) - (a->kind < b->kind)
           : a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                                : (a->site > b->site) - (a->site < b->site);
}

/* By kind, and those of the lowest work-items first. The log is then ready for the next launch. */
static GArray *take_notes(AgogeExecutor *executor, const AgogeProbe *probe, GError **error)
{
    const AgogeLog *log = agoge_array_get_data(probe->log->array);
    g_autoptr(GArray) notes = g_array_new(FALSE, FALSE, sizeof(AgogeNote));

    agoge_memory_download(probe->log, 0, sizeof log->count);
    if (!agoge_executor_sync(executor, error))
        return NULL;
    if (log->count == 0)
        return g_steal_pointer(&notes);

    agoge_memory_download(probe->log, 0, sizeof *log);
    if (!agoge_executor_sync(executor, error))
        return NULL;
    for (unsigned i = 0; i < MIN(log->count, AGOGE_MOST_NOTES); i++) {
        if (log->notes[i].site < probe->layout.rewrite->n_sites &&
            log->notes[i].kind < AGOGE_N_NOTE_KINDS)
            g_array_append_val(notes, log->notes[i]);
    }
    agoge_memory_clear(probe->log, 0, AGOGE_TO_END);
    g_array_sort(notes, compare_notes);
    return g_steal_pointer(&notes);
}

/* What arithmetic has made and stored counts most, and among equals, the first. */
static void keep_origin(Inspection *self, const AgogeProbe *probe, const GArray *notes)
{
    AgogeOriginOfValue *origin = self->origin;

    for_each_in (const AgogeNote, note, notes) {
        int weight =
            1 + 2 * !!(note->detail & AGOGE_TAG_IS_FIRM) + (note->kind == AGOGE_NOTE_NON_FINITE);
        if (weight <= origin->weight)
            continue;
        *origin =
            (AgogeOriginOfValue){agoge_probe_start_finding(probe, note, AGOGE_TOPIC_NON_FINITE),
                                 note->detail & AGOGE_TAG_IS_NAN, weight};
        if (weight == 4)
            self->observer.launch = NULL;
    }
}

static bool launch(AgogeExecutor *executor, const AgogeTask *task, uint64_t round, void *data,
                   GError **error)
{
    Inspection *self = data;
    AgogeProbe *probe = get_probe(self, executor, task, error);
    if (!probe || (!self->origin && !bind_shadows(self, probe, error)))
        return false;

    probe->round = round;
    probe->ordinal = agoge_executor_count_launches(executor, task) - 1;
    agoge_executor_queue_launch(executor, task, probe->launch, round);
    g_autoptr(GArray) notes = take_notes(executor, probe, error);
    if (notes && self->origin)
        keep_origin(self, probe, notes);
    else if (notes)
        agoge_probe_report(self->check, probe, notes, self->early_reads);
    return notes && (self->origin || !self->check->has_strayed ||
                     agoge_fail(error, AGOGE_ERROR_CHECK, "stopped at a finding"));
}

/* The plain run prints what the kernels have to say. */
static void pass_on(const AgogeEvent *event, void *data)
{
    const Inspection *self = data;

    if (self->listener && event->kind != AGOGE_EVENT_PRINTF)
        self->listener(event, self->user_data);
}

/* Zeros that the kernel builds on are only a warning, since an output does start as zeros. */
static bool judge_early_reads(Inspection *self, GError **error)
{
    AgogeCheck *check = self->check;
    bool has_steps = agoge_settings_has_steps(agoge_job_get_settings(check->job));

    for_each_in (AgogeEarlyRead, read, self->early_reads)
        agoge_memory_download(g_hash_table_lookup(self->written, read->variable), read->offset, 1);
    if (!agoge_executor_sync(agoge_job_get_executor(check->job), error))
        return false;

    for_each_in (AgogeEarlyRead, read, self->early_reads) {
        const AgogeMemory *written = g_hash_table_lookup(self->written, read->variable);
        bool is_written = ((const uint8_t *)agoge_array_get_data(written->array))[read->offset];
        const char *advice = agoge_word_advice(AGOGE_ADVICE_CONFIRM_ZEROS, read->variable->name);

        *(is_written || has_steps ? &read->finding.excuse : &read->finding.advice) = advice;
        if (!is_written || !has_steps)
            agoge_check_report(check, &read->finding, "%s, %s", read->text,
                               is_written ? "before anything is written there, and gets a zero"
                                          : "which nothing ever writes");
    }
    return true;
}

static bool run(AgogeCheck *check, AgogePasses passes, AgogeOriginOfValue *origin, GError **error)
{
    AgogeJob *job = check->job;
    AgogeRunContext *context = agoge_job_get_context(job);
    g_autoptr(GHashTable) probes = g_hash_table_new_full(NULL, NULL, NULL, probe_free);
    g_autoptr(GPtrArray) shadows =
        g_ptr_array_new_with_free_func((GDestroyNotify)agoge_memory_free);
    g_autoptr(GHashTable) written =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)agoge_memory_free);
    g_autoptr(GArray) early_reads = g_array_new(FALSE, FALSE, sizeof(AgogeEarlyRead));
    Inspection self = {check,
                       passes,
                       {.launch = launch, .data = &self},
                       agoge_session_get_runner(context->session, agoge_job_get_device(job)),
                       probes,
                       shadows,
                       written,
                       early_reads,
                       origin,
                       context->listener,
                       context->user_data};

    g_array_set_clear_func(early_reads, early_read_clear);
    context->listener = pass_on;
    context->user_data = &self;
    agoge_job_add_observer(job, &self.observer);
    bool has_run = agoge_job_advance(job, agoge_job_get_options(job)->iterations, error) &&
                   judge_early_reads(&self, error);
    agoge_job_remove_observer(job, &self.observer);
    context->listener = self.listener;
    context->user_data = self.user_data;
    return has_run;
}

bool agoge_check_inspect(AgogeCheck *check, GError **error)
{
    if (!agoge_job_start(check->job, error))
        return false;

    AgogeExecutor *executor = agoge_job_get_executor(check->job);
    const AgogeTimes *times = &check->result->times;
    if (!agoge_executor_mark_start(executor, true, error) || !agoge_executor_sync(executor, error))
        return false;

    double earlier_ms = times->transfer_ms;
    if (!run(check, AGOGE_PASS_BOUNDS | AGOGE_PASS_INSPECTION, NULL, error))
        return false;
    json_object_set_double_member(check->result->details, "inspection_ms",
                                  times->kernel_ms * (double)times->iterations +
                                      times->transfer_ms - earlier_ms);
    agoge_executor_rewind(executor);
    return true;
}

/* The run goes on to its end, so that the results are what they were. */
bool agoge_check_find_origin(AgogeCheck *check, AgogeOriginOfValue *origin, GError **error)
{
    AgogeTimes times = check->result->times;

    *origin = (AgogeOriginOfValue){0};
    agoge_executor_rewind(agoge_job_get_executor(check->job));
    bool has_run =
        run(check, AGOGE_PASS_ORIGINS, origin, error) && agoge_job_fetch(check->job, error);
    check->result->times = times;
    return has_run;
}
