/* Data that a device cannot hold. The large buffers stay outside it, and each band of a launch gets
 * its windows of them in turn. The rest stay on the device, where bands that run one after another
 * may share them in any way that the groups of one launch may. */
#include "draft/draft.h"
#include "model/error.h"
#include "model/text.h"
#include "plan/private.h"

/* While one band runs, the next is read and the last is written. */
#define OVERLAPPING_BANDS 3

/* A band with so many bytes makes the cost of a launch and of a call to the disk negligible. */
#define USUAL_BAND ((size_t)64 << 20)

/* A band grows beyond that until it is so many times its halo, and until there are only so many. */
#define HALO_SHARE 8
#define MANY_BANDS 1024
#define MOST_BANDS 16384

/* A band of strips visits the whole file, and a compressed slice may be decoded for each. */
#define FOLDED_BAND (8 * USUAL_BAND)

/* What stays on the device, whatever the kernels do with it. */
#define SMALL_SHARE 32
#define LARGEST_SMALL ((size_t)64 << 20)

static const AgogeDevice *get_device(const AgogeSchedule *schedule)
{
    return schedule->request.device;
}

/* A driver needs some of the memory for itself. */
static uint64_t leave_margin(uint64_t bytes)
{
    return bytes / 4 * 3;
}

/* Of the variables on the device, and with `more` (may be NULL) and its partners there too. */
static uint64_t count_held_bytes(const AgogeSchedule *schedule, AgogeVariable *more)
{
    const AgogeVariable *added = more ? agoge_variable_get_representative(more) : NULL;
    uint64_t total = 0;

    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *variable = schedule->variables->pdata[i];
        bool is_held =
            !variable->is_streamed || agoge_variable_get_representative(variable) == added;
        if (is_held && variable->owner == variable &&
            !g_uint64_checked_add(&total, total, agoge_variable_get_size(variable)))
            return UINT64_MAX;
    }
    return total;
}

static uint64_t find_room(const AgogeSchedule *schedule)
{
    uint64_t memory = get_device(schedule)->global_memory;

    return memory - MIN(count_held_bytes(schedule, NULL), memory);
}

static void keep_on_device(AgogeSchedule *schedule, AgogeVariable *variable)
{
    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *other = schedule->variables->pdata[i];
        if (agoge_variable_get_representative(other) == agoge_variable_get_representative(variable))
            other->is_streamed = false;
    }
}

bool agoge_schedule_can_take_in(const AgogeSchedule *schedule, AgogeVariable *variable)
{
    const AgogeDevice *device = get_device(schedule);

    return variable->is_streamed && !schedule->is_started &&
           agoge_variable_get_size(variable) <= device->max_buffer_size &&
           count_held_bytes(schedule, variable) <= leave_margin(device->global_memory);
}

bool agoge_schedule_take_in(AgogeSchedule *schedule, AgogeVariable *variable)
{
    if (!agoge_schedule_can_take_in(schedule, variable))
        return false;
    keep_on_device(schedule, variable);
    return true;
}

static char *describe_excess(const AgogeDevice *device, const char *subject, uint64_t bytes,
                             uint64_t limit, const char *place)
{
    g_autofree char *needed = agoge_size_to_text(bytes);
    g_autofree char *allowed = agoge_size_to_text(limit);

    return g_strdup_printf("%s would take %s, but %s allows %s %s", subject, needed, device->name,
                           allowed, place);
}

/* NULL if all fits. */
static char *find_excess(const AgogeSchedule *schedule)
{
    const AgogeDevice *device = get_device(schedule);
    uint64_t total = count_held_bytes(schedule, NULL);

    for (guint i = 0; i < schedule->variables->len; i++) {
        const AgogeVariable *variable = schedule->variables->pdata[i];
        if (agoge_variable_get_size(variable) <= device->max_buffer_size)
            continue;
        g_autofree char *subject = g_strdup_printf("'%s'", variable->name);
        return describe_excess(device, subject, agoge_variable_get_size(variable),
                               device->max_buffer_size, "in one buffer");
    }
    return total > device->global_memory
               ? describe_excess(device, "the buffers", total, device->global_memory, "in all")
               : NULL;
}

bool agoge_schedule_choose_streamed(AgogeSchedule *schedule, GError **error)
{
    const AgogeDevice *device = get_device(schedule);
    const GPtrArray *variables = schedule->variables;

    if (!schedule->request.may_stream || !(schedule->excess = find_excess(schedule)))
        return true;
    for (guint i = 0; i < variables->len; i++)
        ((AgogeVariable *)variables->pdata[i])->is_streamed = true;
    for (guint i = 0; i < variables->len; i++) {
        AgogeVariable *variable = variables->pdata[i];
        if (variable->param->kind == AGOGE_KIND_IMAGE || variable->is_late)
            keep_on_device(schedule, variable);
    }
    if (find_room(schedule) == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s, and images cannot go through it in bands; use buffers, or less data",
                          schedule->excess);
    for (guint i = 0; i < variables->len; i++) {
        AgogeVariable *variable = variables->pdata[i];
        if (variable->param->space == AGOGE_SPACE_CONSTANT ||
            agoge_variable_get_size(variable) <=
                MIN(device->global_memory / SMALL_SHARE, LARGEST_SMALL))
            agoge_schedule_take_in(schedule, variable);
    }
    return true;
}

static bool exceeds_any_buffer(const AgogeSchedule *schedule, const AgogeVariable *variable)
{
    return variable->file &&
           agoge_shape_get_length(&variable->file->form.shape) >
               get_device(schedule)->max_buffer_size / variable->param->type->size;
}

AgogeSchedule *agoge_schedule_plan_unread(const AgogeSchedule *bound, GError **error)
{
    AgogeScheduleRequest request = bound->request;

    for (guint i = 0; request.may_stream && !request.opens_in_bands && i < bound->variables->len;
         i++)
        request.opens_in_bands = agoge_variable_has_large_file(bound, bound->variables->pdata[i]);
    if (!request.may_stream || !request.opens_in_bands)
        return NULL;

    g_autoptr(AgogeSchedule) schedule = agoge_schedule_new(&request, NULL);
    g_autoptr(GError) failure = NULL;
    if (!schedule)
        return NULL;
    agoge_schedule_plan(schedule, &failure);

    /* A plan that has failed early may only need to see the data. */
    bool is_final = schedule->excess != NULL;
    for (guint i = 0; i < schedule->variables->len; i++)
        is_final |= exceeds_any_buffer(schedule, schedule->variables->pdata[i]);
    if (is_final && failure)
        agoge_fail_as(error, failure);
    return is_final ? g_steal_pointer(&schedule) : NULL;
}

/* What the task's bands need of the device, if each buffer has room for the widest of its windows.
 */
typedef struct {
    uint64_t total;
    size_t largest;
    AgogeVariable *widest; /* the one that has the largest */
} Demand;

static Demand weigh(const AgogeTask *task)
{
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    Demand demand = {0};

    agoge_task_list_streamed(task, owners);
    for (guint i = 0; i < owners->len; i++) {
        size_t size = agoge_task_find_widest_window(task, owners->pdata[i]);
        demand.total += size;
        if (size > demand.largest)
            demand = (Demand){demand.total, size, owners->pdata[i]};
    }
    return demand;
}

static bool fits(const AgogeSchedule *schedule, Demand demand, unsigned n_slots)
{
    uint64_t room = find_room(schedule);

    return demand.largest <= get_device(schedule)->max_buffer_size &&
           demand.total <= (n_slots > 1 ? leave_margin(room) / n_slots : room);
}

static bool refuse_width(AgogeCutting *cutting, AgogeVariable *variable, GError **error)
{
    const AgogeTask *task = cutting->task;
    g_autofree char *size = agoge_size_to_text(agoge_task_find_widest_window(task, variable));

    cutting->obstacle = cutting->obstacle ?: variable;
    if (!task->step->may_split)
        return agoge_cutting_refuse(cutting, NULL, error, "its step has split=no");

    size_t index = 0;
    while (!task->variables[index] || task->variables[index]->owner != variable)
        index++;

    const AgogeArgumentFootprint *use = &cutting->whole->arguments[index];
    const AgogeSpan *span = use->written.end       ? &use->written
                            : use->accumulated.end ? &use->accumulated
                                                   : &use->read;
    const char *verb = span == &use->read ? "reads" : "writes";
    if (span->is_unknown)
        return agoge_cutting_refuse(cutting, &span->place, error,
                                    "where it %s '%s' is not known before it runs", verb,
                                    variable->name);
    return agoge_cutting_refuse(cutting, &span->place, error,
                                "even the narrowest band %s '%s' over a range of %s", verb,
                                variable->name, size);
}

bool agoge_cutting_check_room(AgogeCutting *cutting, GError **error)
{
    Demand demand = weigh(cutting->task);

    return fits(cutting->schedule, demand, 1) || refuse_width(cutting, demand.widest, error);
}

/* Gives the task a single band of `count` work-items, from the middle, where it has both halos. */
static bool sample(const AgogeCutting *cutting, unsigned axis, size_t count, GError **error)
{
    AgogeTask *task = cutting->task;
    size_t size = task->grid.global[axis];

    agoge_task_reset_bands(task, axis, 1);
    task->bands->first = size / 2 / count * count;
    task->bands->count = MIN(count, size - task->bands->first);
    return agoge_cutting_measure(cutting, task->bands, error);
}

/* A table that each band looks all over had better stay on the device, if it can. */
static bool check_no_table(AgogeCutting *cutting, GError **error)
{
    const AgogeTask *task = cutting->task;
    g_autoptr(GPtrArray) owners = g_ptr_array_new();

    agoge_task_list_streamed(task, owners);
    for (guint i = 0; i < owners->len; i++) {
        AgogeVariable *owner = owners->pdata[i];
        if (agoge_task_find_widest_window(task, owner) > agoge_variable_get_size(owner) / 2 &&
            agoge_schedule_can_take_in(cutting->schedule, owner))
            return refuse_width(cutting, owner, error);
    }
    return true;
}

/* From the narrowest band, which the task has now. Doubling keeps a band's divisors many. */
static size_t choose_count(const AgogeCutting *cutting, unsigned axis, size_t unit,
                           unsigned n_slots)
{
    size_t size = cutting->task->grid.global[axis], count = unit;
    Demand least = weigh(cutting->task), present = least;
    uint64_t halo = least.total, usual = cutting->periods ? FOLDED_BAND : USUAL_BAND;

    for (; count <= size / 2 && sample(cutting, axis, 2 * count, NULL); count *= 2) {
        Demand next = weigh(cutting->task);
        if (count == unit)
            halo = 2 * least.total - MIN(next.total, 2 * least.total);
        bool is_wanted = next.total <= usual + halo || present.total / HALO_SHARE < halo ||
                         size / count > MANY_BANDS;
        if (!is_wanted || !fits(cutting->schedule, next, n_slots))
            break;
        present = next;
    }
    return count;
}

static bool cut_evenly(const AgogeCutting *cutting, unsigned axis, size_t count, GError **error)
{
    AgogeTask *task = cutting->task;
    size_t size = task->grid.global[axis];

    if ((size - 1) / count >= MOST_BANDS)
        return agoge_cutting_refuse(cutting, NULL, error, "it would take more than %d of them",
                                    MOST_BANDS);
    agoge_task_reset_bands(task, axis, (unsigned)((size - 1) / count + 1));
    task->is_cut = task->n_bands > 1;
    for (unsigned i = 0; i < task->n_bands; i++) {
        task->bands[i].first = i * count;
        task->bands[i].count = MIN(count, size - i * count);
        if (!agoge_cutting_measure(cutting, &task->bands[i], error))
            return false;
    }
    return true;
}

bool agoge_cutting_stream_along(AgogeCutting *cutting, unsigned axis, GError **error)
{
    AgogeTask *task = cutting->task;
    const AgogeSchedule *schedule = cutting->schedule;
    size_t unit = MAX(task->grid.local[axis], 1);

    if (cutting->periods &&
        !agoge_cutting_choose_periods(
            cutting, &(AgogeBand){axis, task->grid.global[axis] / 2 / unit * unit, unit}))
        return agoge_cutting_refuse(cutting, NULL, error, "it reads no strips of slices");
    if (!sample(cutting, axis, unit, error) || !agoge_cutting_check_room(cutting, error) ||
        !check_no_table(cutting, error))
        return false;

    /* Bands that follow the data, as those of a sparse matrix do, may be wider than the sample. */
    unsigned n_slots = fits(schedule, weigh(task), OVERLAPPING_BANDS) ? OVERLAPPING_BANDS : 1;
    for (size_t count = choose_count(cutting, axis, unit, n_slots);; count /= 2) {
        if (!cut_evenly(cutting, axis, count, error))
            return false;
        if (count == unit || fits(schedule, weigh(task), n_slots))
            break;
    }
    if (task->is_cut && fits(schedule, weigh(task), OVERLAPPING_BANDS))
        task->n_slots = OVERLAPPING_BANDS;
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        if (task->variables[i] && task->variables[i]->is_streamed &&
            !agoge_cutting_check_independent(cutting, i, error))
            return false;
    }
    return agoge_cutting_check_room(cutting, error);
}
