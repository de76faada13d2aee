/* Finds the work-items that wrote an element, and the one that made a run fail. */
#include <inttypes.h>
#include <limits.h>

#include "model/array.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"
#include "reach/footprint.h"
#include "tools/debug/spelling.h"
#include "tools/debug/trace.h"

/* Of the time limit, for finding a work-item that does not end. */
#define CULPRIT_SHARE 0.25

void agoge_writers_free(AgogeWriters *writers)
{
    if (!writers)
        return;
    for (size_t i = 0; i < writers->n_writers; i++)
        g_free(writers->writers[i].label);
    g_free(writers->writers);
    g_free(writers->summary);
    g_free(writers);
}

/* The last to write comes first, and the others follow as they lie in the grid. */
static int compare_writes(gconstpointer first, gconstpointer second, gpointer last_order)
{
    const AgogeSoughtWrite *a = first, *b = second;
    int order = (b->order == *(unsigned *)last_order) - (a->order == *(unsigned *)last_order);

    for (unsigned axis = 3; order == 0 && axis-- > 0;)
        order = (a->item[axis] > b->item[axis]) - (a->item[axis] < b->item[axis]);
    return order;
}

static AgogeWriter make_writer(const AgogeHalt *halt, const AgogeSoughtWrite *write)
{
    const AgogeRewrite *rewrite = agoge_launch_get_legend(halt->recorder->launch)->rewrite;
    AgogeWriter writer = {agoge_halt_make_item(halt, write->item),
                          agoge_place_of_site(rewrite, MIN(write->site, rewrite->n_sites - 1)),
                          write->position, write->count};
    g_autofree char *item = agoge_name_work_item(writer.item.id, writer.item.rank);

    writer.label = write->count > 1
                       ? g_strdup_printf("work-item %s, %" PRIu64 " times, last at line %u", item,
                                         write->count, writer.place.line)
                       : g_strdup_printf("work-item %s, at line %u", item, writer.place.line);
    return writer;
}

static char *sum_up(const AgogeHalt *halt, const AgogeSought *sought, const AgogeWriters *writers)
{
    g_autofree char *launch = agoge_halt_describe(halt);
    g_autofree char *who = writers->total == 1
                               ? g_strdup(writers->writers->label)
                               : g_strdup_printf("%" PRIu64 " work-items", writers->total);

    return g_strdup_printf("%s was written by %s%s", sought->element, who, launch);
}

/* One with no summary if this launch has none. */
static AgogeWriters *seek_in(AgogeHalt *halt, AgogeRecordingOrder order, const GArray *ways,
                             const AgogeSought *sought, GError **error)
{
    order.sought_offset = sought->offset;
    order.sought_size = sought->size;

    const AgogeRecorder *recorder = agoge_halt_record(halt, order, ways, error);
    if (recorder && agoge_recorder_get_outcome(recorder)->n_writers > AGOGE_MOST_WRITERS) {
        order.skipped_writes = agoge_recorder_get_outcome(recorder)->n_writes - AGOGE_MOST_WRITERS;
        recorder = agoge_halt_record(halt, order, ways, error);
    }
    if (!recorder)
        return NULL;

    unsigned total = agoge_recorder_get_outcome(recorder)->n_writers, last_order = 0;
    size_t count = MIN(agoge_recorder_get_outcome(recorder)->n_listed, AGOGE_MOST_WRITERS);
    if (total > 0 && count == 0)
        return agoge_fail_null(error, AGOGE_ERROR_CHECK,
                               "a second launch had other writes, as a race can make it");

    g_autofree AgogeSoughtWrite *writes =
        agoge_recorder_copy(recorder, recorder->layout.head.writers, count * sizeof *writes, error);
    if (!writes)
        return NULL;
    for (size_t i = 0; i < count; i++)
        last_order = MAX(last_order, writes[i].order);
    g_qsort_with_data(writes, (gint)count, sizeof *writes, compare_writes, &last_order);

    AgogeWriters *writers = g_new(AgogeWriters, 1);
    *writers = (AgogeWriters){NULL, total, count, g_new(AgogeWriter, count)};
    for (size_t i = 0; i < count; i++)
        writers->writers[i] = make_writer(halt, &writes[i]);
    writers->summary = count > 0 ? sum_up(halt, sought, writers) : NULL;
    return writers;
}

static GArray *add_way(GArray *ways, uint32_t object)
{
    return g_array_append_val(ways ?: g_array_new(FALSE, FALSE, sizeof object), object);
}

/* The objects through which a launch may write these contents; NULL if there is none. */
static GArray *find_ways_in(AgogeExecutor *executor, const AgogeTask *task, uint64_t contents)
{
    GArray *ways = NULL;

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (!task->variables[i] || !agoge_plan_get_argument(task->plan, i)->is_result ||
            agoge_executor_get_history(executor, task->variables[i]).contents != contents)
            continue;
        ways = add_way(ways, agoge_object_of_param(i));
    }
    return ways;
}

/* A run in which every launch that may write the element is watched. */
typedef struct {
    AgogeJob *job;
    AgogeObserver observer;
    const AgogeSought *sought;
    AgogeHistory history;
    GHashTable *recorders; /* by task */
    GArray *ways;          /* in the present launch */
    uint64_t last_hit;
} Sweep;

static bool launch_watched(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                           void *data, GError **error)
{
    Sweep *sweep = data;
    AgogeRecorder *recorder = g_hash_table_lookup(sweep->recorders, task);
    AgogeRecordingOrder order = agoge_order_new();

    if (!recorder || agoge_launch_get_legend(recorder->launch)->plan != task->plan) {
        if (!(recorder = agoge_recorder_new(sweep->job, task,
                                            &(AgogeRecorderRequest){AGOGE_RECORDS_STEPS}, error)))
            return false;
        g_hash_table_insert(sweep->recorders, (gpointer)task, recorder);
    }
    order.sought_offset = sweep->sought->offset;
    order.sought_size = sweep->sought->size;
    if (!agoge_recorder_launch(recorder, &order, sweep->ways, round, error))
        return false;
    if (agoge_recorder_get_outcome(recorder)->n_writers > 0)
        sweep->last_hit = agoge_executor_count_launches(executor, NULL);
    return true;
}

static bool choose_launch(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                          void *data, GError **error)
{
    Sweep *sweep = data;

    if (agoge_executor_count_launches(executor, NULL) > sweep->history.last_write)
        return agoge_stop_here(executor, error);
    g_clear_pointer(&sweep->ways, g_array_unref);
    sweep->ways = find_ways_in(executor, task, sweep->history.contents);
    sweep->observer.launch = sweep->ways ? launch_watched : NULL;
    return true;
}

/* Sets `last_write` to the last launch that did write it, or 0. The run must have a later one. */
static bool sweep_run(AgogeDebugger *debugger, const AgogeSought *sought, AgogeHistory *history,
                      GError **error)
{
    g_autoptr(AgogeJob) job = agoge_debugger_start_again(debugger, error);
    g_autoptr(GHashTable) recorders =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)agoge_recorder_free);
    Sweep sweep = {job, {choose_launch, .data = &sweep}, sought, *history, recorders};
    bool has_run = job && agoge_debugger_run_until_stop(job, &sweep.observer, error);

    g_clear_pointer(&sweep.ways, g_array_unref);
    history->last_write = sweep.last_hit;
    return has_run;
}

static AgogeHistory get_history(const AgogeHalt *halt, const char *name)
{
    AgogeExecutor *executor = agoge_job_get_executor(halt->job);

    return agoge_executor_get_history(
        executor, agoge_schedule_find_variable(agoge_job_get_schedule(halt->job), name));
}

static AgogeWriters *name_nobody(const AgogeSought *sought, const char *rest)
{
    AgogeWriters *writers = g_new0(AgogeWriters, 1);

    writers->summary = g_strdup_printf("nobody wrote %s%s", sought->element, rest);
    return writers;
}

/* The launch `history.last_write` is the last that may have written it. Mostly it has. Only if not
 * are all the earlier ones watched. */
static AgogeWriters *seek_back(AgogeDebugger *debugger, AgogeHistory history,
                               const AgogeSought *sought, GError **error)
{
    while (history.last_write > 0) {
        if (agoge_debugger_failed_in(debugger, history.last_write, AGOGE_ERROR_TIMEOUT))
            return agoge_fail_null(error, AGOGE_ERROR_TIMEOUT,
                                   "the launch that writes '%s' timed out, so its writers are not "
                                   "known; choose a work-item with %s",
                                   sought->name, agoge_word_setter("item"));

        g_autoptr(AgogeHalt) halt = agoge_halt_at_number(debugger, history.last_write, error);
        if (!halt || !agoge_halt_reset(halt, error))
            return NULL;

        AgogeExecutor *executor = agoge_job_get_executor(halt->job);
        g_autoptr(GArray) ways = find_ways_in(executor, halt->task, history.contents);
        g_autoptr(AgogeWriters) writers = seek_in(halt, agoge_order_new(), ways, sought, error);
        if (!writers || writers->total > 0)
            return g_steal_pointer(&writers);

        if (!ways)
            return agoge_fail_null(error, AGOGE_ERROR_CHECK,
                                   "a second run had other launches, as a race can make it");
        history = agoge_executor_get_history(
            executor,
            halt->task->variables[g_array_index(ways, uint32_t, 0) - agoge_object_of_param(0)]);
        if (history.last_write > 0 && !sweep_run(debugger, sought, &history, error))
            return NULL;
    }
    return name_nobody(sought, history.is_cleared ? " since a step cleared it"
                                                  : ": it has the value that it started with");
}

static AgogeWriters *seek_from_end(AgogeDebugger *debugger, const AgogeSought *sought,
                                   GError **error)
{
    g_autoptr(AgogeWriters) writers = seek_back(
        debugger,
        agoge_executor_get_history(agoge_debugger_get_plain_executor(debugger),
                                   agoge_debugger_find_value(debugger, sought->name, NULL)),
        sought, error);

    return writers && writers->total > 0 && !agoge_halt_learn_element(debugger->halt, sought, error)
               ? NULL
               : g_steal_pointer(&writers);
}

AgogeWriters *agoge_debugger_seek(AgogeDebugger *debugger, AgogeHalt *halt,
                                  const AgogeSought *sought, GError **error)
{
    if (!halt)
        return seek_from_end(debugger, sought, error);
    if (!agoge_halt_reset(halt, error))
        return NULL;

    AgogeHistory history = get_history(halt, sought->name);
    g_autoptr(GArray) ways =
        find_ways_in(agoge_job_get_executor(halt->job), halt->task, history.contents);
    if (ways)
        history.last_write = halt->name.number;
    return seek_back(debugger, history, sought, error);
}

AgogeVariable *agoge_debugger_find_value(const AgogeDebugger *debugger, const char *name,
                                         GError **error)
{
    const GPtrArray *variables = agoge_job_get_schedule(debugger->job)->variables;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    for (guint i = 0; i < variables->len; i++) {
        AgogeVariable *variable = variables->pdata[i];
        if (g_str_equal(variable->name, name))
            return variable;
        g_ptr_array_add(names, variable->name);
    }

    g_autofree char *hint = agoge_hint(name, (const char *const *)names->pdata, "there are");
    return agoge_fail_null(error, AGOGE_ERROR_INPUT, "there is no buffer or image '%s'%s", name,
                           hint);
}

AgogeShape agoge_debugger_get_shown_shape(const AgogeDebugger *debugger,
                                          const AgogeVariable *variable)
{
    const AgogeArray *shown =
        agoge_result_get_array(agoge_job_get_result(debugger->job), variable->name);

    return shown ? agoge_array_get_shape_in_pixels(shown) : variable->shape;
}

AgogeSought agoge_sought_new(const AgogeVariable *variable, const AgogeShape *shape, size_t element)
{
    const AgogeType *type = variable->param->type;
    size_t size = agoge_shape_get_length(&variable->shape) / agoge_shape_get_length(shape) *
                  (type ? type->size : 1);

    return (AgogeSought){variable->name,
                         agoge_spell_element(variable->name, shape, (int64_t)element),
                         element * size, size};
}

AgogeWriters *agoge_debugger_find_writers(AgogeDebugger *debugger, const char *name, size_t element,
                                          GError **error)
{
    const AgogeVariable *variable = agoge_debugger_find_value(debugger, name, error);
    if (!variable)
        return NULL;

    AgogeShape shape = agoge_debugger_get_shown_shape(debugger, variable);
    if (element >= agoge_shape_get_length(&shape))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "'%s' has no element %zu", name, element);

    g_auto(AgogeSought) sought = agoge_sought_new(variable, &shape, element);
    return agoge_debugger_seek(debugger, NULL, &sought, error);
}

/* Only the writes before this step count, and in local memory only those of its group. */
static AgogeWriters *seek_before(AgogeTrace *trace, uint64_t position,
                                 const AgogeAccessEvent *access, GError **error)
{
    AgogeHalt *halt = trace->halt;
    const AgogeArgument *argument = agoge_legend_find_argument(trace->legend, access->object);
    bool is_local = access->space == AGOGE_SPACE_LOCAL;
    AgogeSought sought = {access->name, access->element, (uint64_t)access->offset, access->extent};
    AgogeRecordingOrder order = trace->order;
    AgogeHistory history = {0};

    if (!agoge_halt_reset(halt, error))
        return NULL;
    if (argument && !is_local)
        history = get_history(halt, access->name);

    g_autoptr(GArray) ways =
        is_local ? add_way(NULL, access->object)
                 : find_ways_in(agoge_job_get_executor(halt->job), halt->task, history.contents);
    order.seeks_until = position;
    order.seeks_in_group = is_local;
    if (ways) {
        g_autoptr(AgogeWriters) writers = seek_in(halt, order, ways, &sought, error);
        if (!writers || writers->total > 0)
            return g_steal_pointer(&writers);
    }
    return is_local ? name_nobody(&sought, " before this step, so its value is undefined")
                    : seek_back(halt->debugger, history, &sought, error);
}

AgogeWriters *agoge_trace_find_writers(AgogeTrace *trace, uint64_t position, size_t access,
                                       GError **error)
{
    g_autoptr(GArray) accesses = agoge_trace_list_accesses(trace, position, error);

    if (!accesses)
        return NULL;
    if (access >= accesses->len || !g_array_index(accesses, AgogeAccessEvent, access).is_inside)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "that access has no element");
    return seek_before(trace, position, &g_array_index(accesses, AgogeAccessEvent, access), error);
}

/* Of those that get as far as all can in the time, the first. */
static bool find_endless(AgogeHalt *halt, AgogeNote *note, GError **error)
{
    AgogeRecordingOrder order = agoge_order_new();

    order.runs_all_groups = true;
    if (!agoge_halt_choose_rounds(
            halt, &order, agoge_job_get_options(halt->debugger->job)->timeout * CULPRIT_SHARE,
            error))
        return false;

    unsigned spent = agoge_recorder_get_outcome(halt->recorder)->spent_rank;
    if (!spent)
        return agoge_fail(error, AGOGE_ERROR_TIMEOUT,
                          "the launch timed out, but in a second one every loop came to its end; "
                          "choose a work-item with %s",
                          agoge_word_setter("item"));

    uint64_t rest = ~spent;
    const AgogeGrid *grid = &halt->task->grid;
    *note = (AgogeNote){0};
    for (unsigned axis = 0; axis < 3; rest /= grid->global[axis++])
        note->item[axis] = grid->offset[axis] + rest % grid->global[axis];
    return true;
}

bool agoge_debugger_find_culprit(AgogeDebugger *debugger, AgogeWorkItem *item, GError **error)
{
    uint64_t last = debugger->last.number;
    AgogeNote note = {0};

    if (!agoge_debugger_failed_in(debugger, last, AGOGE_ERROR_OVERRUN) &&
        !agoge_debugger_failed_in(debugger, last, AGOGE_ERROR_TIMEOUT))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "no work-item has made the run fail");

    g_autoptr(AgogeHalt) halt = agoge_halt_at_number(debugger, last, error);
    if (!halt || !(halt->is_endless ? find_endless(halt, &note, error)
                                    : agoge_halt_record(halt, agoge_order_new(), NULL, error) &&
                                          agoge_recorder_find_stray(halt->recorder, &note, error)))
        return false;
    if (note.rank == UINT_MAX)
        return agoge_fail(error, AGOGE_ERROR_CHECK,
                          "the traced run had no bad access, so it differs from the plain one, as "
                          "a race can make it");
    *item = agoge_halt_make_item(halt, note.item);
    return true;
}
