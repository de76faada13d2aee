/* One launch of a task whose bands take turns on a device. Each band has a slot: memory for its
 * window of every streamed variable. With three, one thread fills the next band's slot and another
 * empties the last one's, while the device works. */
#include "exec/private.h"

typedef struct {
    AgogeExecutor *executor;
    const AgogeTask *task;
    uint64_t round;
    GPtrArray *owners; /* the streamed variables */
    bool *is_blank;    /* as the slots' memory: it was not filled, since it is to hold zeros */
} Stream;

static AgogeStore *get_store(const Stream *stream, const AgogeVariable *variable)
{
    return agoge_executor_get_placement(stream->executor, variable)->storage->store;
}

/* Where a band's memory for a variable is among the executor's slots. */
static guint locate(const Stream *stream, unsigned band, const AgogeVariable *variable)
{
    guint position = 0;

    g_ptr_array_find(stream->owners, variable->owner, &position);
    return band % stream->task->n_slots * stream->owners->len + position;
}

static AgogeMemory *get_memory(const Stream *stream, unsigned band, const AgogeVariable *variable)
{
    return stream->executor->slots->pdata[locate(stream, band, variable)];
}

static AgogeByteRange get_window(const Stream *stream, unsigned band, const AgogeVariable *variable)
{
    return agoge_task_get_window(stream->task, &stream->task->bands[band], variable->owner);
}

/* Those of an earlier launch serve again if they are large enough, since new pages are slow. */
static bool make_slots(const Stream *stream, GError **error)
{
    AgogeExecutor *executor = stream->executor;
    guint n_owners = stream->owners->len, count = stream->task->n_slots * n_owners;
    g_autofree size_t *sizes = g_new(size_t, n_owners);
    bool suffice = executor->slots && executor->slots->len >= count;

    for (guint i = 0; i < n_owners; i++)
        sizes[i] = agoge_task_find_widest_window(stream->task, stream->owners->pdata[i]);
    for (guint i = 0; suffice && i < count; i++) {
        const AgogeMemory *memory = executor->slots->pdata[i];
        suffice = agoge_memory_is_live(memory) &&
                  agoge_array_get_size(memory->array) >= sizes[i % n_owners];
    }
    if (suffice)
        return true;

    g_clear_pointer(&executor->slots, g_ptr_array_unref);
    executor->slots = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_memory_free);
    for (guint i = 0; i < count; i++) {
        g_autoptr(AgogeArray) array = agoge_array_new(
            agoge_type_number(AGOGE_UCHAR, 1), &(AgogeShape){1, {sizes[i % n_owners]}}, error);
        AgogeMemory *memory = array ? agoge_memory_new(executor->team->parts->runner, "", array,
                                                       AGOGE_MEMORY_READ_WRITE, NULL, error)
                                    : NULL;
        if (!memory)
            return false;
        memory->is_reused = true;
        g_ptr_array_add(executor->slots, memory);
    }
    return true;
}

static bool read_window(AgogeStore *store, AgogeByteRange window, const AgogeFold *fold,
                        uint8_t *bytes, GError **error)
{
    if (!fold)
        return agoge_store_read(store, window, bytes, error);
    for (size_t at = window.start; at < window.end; at += fold->period, bytes += fold->width) {
        if (!agoge_store_read(store, (AgogeByteRange){at, MIN(at + fold->width, window.end)}, bytes,
                              error))
            return false;
    }
    return true;
}

/* A band needs what it writes too, since a kernel may leave some of that as it is. */
static bool load(const Stream *stream, unsigned band, GError **error)
{
    for (guint i = 0; i < stream->owners->len; i++) {
        const AgogeVariable *owner = stream->owners->pdata[i];
        AgogeStore *store = get_store(stream, owner);
        AgogeByteRange window = get_window(stream, band, owner);
        bool is_blank = agoge_store_is_blank(store, window);

        stream->is_blank[locate(stream, band, owner)] = is_blank;
        if (!is_blank &&
            !read_window(store, window, agoge_task_find_fold(stream->task, owner),
                         agoge_array_get_data(get_memory(stream, band, owner)->array), error))
            return false;
    }
    return true;
}

/* Empty unless the band may write a streamed variable through this parameter. */
static AgogeByteRange get_written(const Stream *stream, unsigned band, size_t index)
{
    const AgogeVariable *variable = stream->task->variables[index];

    return variable && variable->is_streamed && variable->owner->is_written
               ? stream->task->bands[band].reach[index].written
               : (AgogeByteRange){0};
}

static bool save(const Stream *stream, unsigned band, GError **error)
{
    for (size_t i = 0; i < stream->task->kernel->n_params; i++) {
        const AgogeVariable *variable = stream->task->variables[i];
        AgogeByteRange written = get_written(stream, band, i);
        if (!agoge_range_get_size(written))
            continue;

        const uint8_t *bytes = agoge_array_get_data(get_memory(stream, band, variable)->array);
        bytes += written.start - get_window(stream, band, variable).start;
        if (!agoge_store_write(get_store(stream, variable), written, bytes, error))
            return false;
    }
    return true;
}

/* The launch was made for the first band. A local size that is Agoge's own choice has to divide the
 * last one too. */
static AgogeGrid find_grid(const Stream *stream, unsigned band)
{
    const AgogeTask *task = stream->task;
    AgogeGrid grid = agoge_task_get_band_grid(task, band);
    size_t *local = &grid.local[task->axis];

    memcpy(grid.local, stream->executor->tasks[task->step->index].local, sizeof grid.local);
    while (*local && !task->grid.local[0] && grid.global[task->axis] % *local != 0)
        --*local;
    return grid;
}

static void send_window(const Stream *stream, unsigned band, const AgogeVariable *owner)
{
    AgogeMemory *memory = get_memory(stream, band, owner);
    size_t size = agoge_task_measure_window(stream->task, &stream->task->bands[band], owner);
    g_autofree char *name = g_strdup_printf("(band %u of %s)", band, owner->name);

    agoge_memory_set_name(memory, name);
    memory->element_size = owner->param->type->size;
    (stream->is_blank[locate(stream, band, owner)] ? agoge_memory_clear
                                                   : agoge_memory_upload)(memory, 0, size);
}

static bool run(const Stream *stream, unsigned band, GError **error)
{
    AgogeExecutor *executor = stream->executor;
    const AgogeTask *task = stream->task;
    AgogeLaunch **launch = agoge_executor_bind(executor, task);
    AgogeGrid grid = find_grid(stream, band);

    for (guint i = 0; i < stream->owners->len; i++)
        send_window(stream, band, stream->owners->pdata[i]);
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeVariable *variable = task->variables[i];
        if (!variable || !variable->is_streamed)
            continue;
        agoge_launch_bind(*launch, i, get_memory(stream, band, variable));
        agoge_launch_set_window(*launch, i, get_window(stream, band, variable));
    }
    agoge_launch_set_grid(*launch, &grid);
    agoge_team_queue(executor->team, task, launch, stream->round);

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        AgogeByteRange written = get_written(stream, band, i);
        if (agoge_range_get_size(written))
            agoge_memory_download(get_memory(stream, band, task->variables[i]),
                                  written.start -
                                      get_window(stream, band, task->variables[i]).start,
                                  agoge_range_get_size(written));
    }
    if (executor->n_launched == 1)
        agoge_run_report_progress(executor->context, "band", band, task->n_bands);
    return agoge_team_sync(executor->team, error);
}

typedef struct {
    bool (*work)(const Stream *stream, unsigned band, GError **error);
    const Stream *stream;
    unsigned band; /* there is nothing to do for one that the task does not have */
    GError *failure;
} Chore;

static gpointer do_chore(gpointer data)
{
    Chore *chore = data;

    if (chore->band < chore->stream->task->n_bands)
        chore->work(chore->stream, chore->band, &chore->failure);
    return NULL;
}

/* Bands are independent, so the next one needs nothing of what this one or the last has written. */
static bool take_turn(const Stream *stream, unsigned turn, GError **error)
{
    Chore chores[] = {{run, stream, turn - 1}, {load, stream, turn}, {save, stream, turn - 2}};
    GThread *loader = g_thread_new("load", do_chore, &chores[1]);
    GThread *saver = g_thread_new("save", do_chore, &chores[2]);
    bool is_fine = true;

    do_chore(chores);
    g_thread_join(loader);
    g_thread_join(saver);
    for (size_t i = 0; i < G_N_ELEMENTS(chores); i++) {
        if (chores[i].failure)
            g_propagate_error(is_fine ? error : NULL, chores[i].failure);
        is_fine &= !chores[i].failure;
    }
    return is_fine;
}

static bool begin_writing(const Stream *stream, GError **error)
{
    for (guint i = 0; i < stream->owners->len; i++) {
        const AgogeVariable *owner = stream->owners->pdata[i];
        if (owner->is_written && !agoge_store_begin_writing(get_store(stream, owner), error))
            return false;
    }
    return true;
}

bool agoge_executor_stream(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                           GError **error)
{
    g_autoptr(GPtrArray) owners = g_ptr_array_new();

    agoge_task_list_streamed(task, owners);

    g_autofree bool *is_blank = g_new(bool, (size_t)task->n_slots * owners->len);
    Stream stream = {executor, task, round, owners, is_blank};
    bool is_fine = begin_writing(&stream, error) && make_slots(&stream, error) &&
                   agoge_team_sync(executor->team, error);

    for (unsigned band = 0; is_fine && task->n_slots == 1 && band < task->n_bands; band++)
        is_fine =
            load(&stream, band, error) && run(&stream, band, error) && save(&stream, band, error);
    for (unsigned turn = 0; is_fine && task->n_slots > 1 && turn < task->n_bands + 2; turn++)
        is_fine = take_turn(&stream, turn, error);
    return is_fine;
}
