/* The traced form of one task's kernel, with its memory. */
#include <limits.h>
#include <string.h>

#include "model/error.h"
#include "tools/debug/debug.h"

#define TIMEOUT_FACTOR 100
#define TIMEOUT_GRACE_SECONDS 30

bool agoge_job_prepare_to_record(AgogeJob *job, const char *purpose, GError **error)
{
    agoge_job_get_context(job)->pace = AGOGE_PACE_NO_TRIALS;
    agoge_job_expect_variants(job);
    if (!agoge_job_need_source(job, purpose, error) || !agoge_job_choose_devices(job, error))
        return false;
    if (agoge_job_count_devices(job) > 1)
        agoge_job_keep_to_device(job, agoge_job_get_device(job));
    return true;
}

double agoge_timeout_for_recording(double timeout)
{
    return timeout > 0 ? timeout * TIMEOUT_FACTOR + TIMEOUT_GRACE_SECONDS : 0;
}

AgogeRewrite *agoge_rewrite_for_trace(AgogeJob *job, const AgogeTask *task, GError **error)
{
    AgogeWait wait = agoge_wait_for_build(agoge_job_get_context(job));
    AgogeRewrite *rewrite = agoge_module_rewrite(
        agoge_executor_get_module(agoge_job_get_executor(job), task), agoge_job_get_device(job),
        task->kernel, AGOGE_PASS_BOUNDS | AGOGE_PASS_TRACE, &wait, error);

    if (!rewrite || !(rewrite->traits & AGOGE_TRAIT_STATE))
        return rewrite;
    agoge_fail_at(
        error, AGOGE_ERROR_MISSING, &task->kernel->place,
        "kernel '%s' cannot be recorded: it uses a global variable, which a launch that is "
        "repeated would not find as it was; pass a buffer in its place",
        task->kernel->name);
    return NULL;
}

static AgogeMemory *make_memory(AgogeRunner *runner, size_t size, GError **error)
{
    g_autoptr(AgogeArray) array =
        agoge_array_new(agoge_type_number(AGOGE_UCHAR, 1), &(AgogeShape){1, {size}}, error);

    return array ? agoge_memory_new(runner, "a trace", array, AGOGE_MEMORY_READ_WRITE, NULL, error)
                 : NULL;
}

/* A loop that is cut short is not what a proof was about. */
static bool *choose_checks(AgogeJob *job, const AgogeTask *task, const AgogeRewrite *rewrite,
                           bool checks_all)
{
    return checks_all ? NULL
                      : agoge_executor_choose_checks(agoge_job_get_executor(job), task, rewrite,
                                                     agoge_job_get_device(job), NULL)
                            ?: g_new0(bool, rewrite->n_sites + 1);
}

AgogeRecorder *agoge_recorder_new(AgogeJob *job, const AgogeTask *task,
                                  const AgogeRecorderRequest *request, GError **error)
{
    bool limits_rounds = request->kind == AGOGE_RECORDS_LIMITED_STEPS;
    bool has_steps = request->kind == AGOGE_RECORDS_STEPS || limits_rounds;
    const AgogeGrid *grid = request->grid ?: &task->grid;
    AgogeRewrite *rewrite = agoge_rewrite_for_trace(job, task, error);
    if (!rewrite)
        return NULL;

    AgogeExecutor *executor = agoge_job_get_executor(job);
    const AgogeModule *module = agoge_executor_get_module(executor, task);
    const AgogeDevice *device = agoge_job_get_device(job);
    AgogeRunner *runner = agoge_session_get_runner(agoge_job_get_session(job), device);
    AgogeWait wait = agoge_wait_for_build(agoge_job_get_context(job));
    g_autofree bool *is_checked = choose_checks(job, task, rewrite, limits_rounds);
    g_autofree char *defines = g_strdup_printf(
        "#define AGOGE_RECORDS %d\n#define AGOGE_LIMITS_ROUNDS %d\n#define AGOGE_HAS_BARRIERS "
        "%d\n%s",
        has_steps, limits_rounds, (rewrite->traits & AGOGE_TRAIT_BARRIERS) != 0,
        request->defines ?: "");
    AgogeRuntimeSetup setup = {is_checked, device->type == AGOGE_DEVICE_CPU, .defines = defines,
                               .grid = grid, .profiles = request->kind == AGOGE_RECORDS_PROFILE};
    g_autoptr(AgogeBuild) build =
        agoge_module_build_rewrite(module, runner, rewrite, &setup, &wait, error);
    g_autoptr(AgogeRecorder) recorder = g_new(AgogeRecorder, 1);

    *recorder = (AgogeRecorder){executor, task};
    if (!build ||
        !(recorder->notes =
              make_memory(runner, sizeof(AgogeLog) + agoge_rewrite_get_room(rewrite), error)) ||
        !(recorder->launch = agoge_executor_launch_variant(
              executor, task, 0, &(AgogeVariant){build, rewrite}, grid, recorder->notes, error)))
        return NULL;
    if (has_steps)
        recorder->layout = agoge_recording_lay_out(agoge_launch_get_legend(recorder->launch));
    if (!(recorder->memory = make_memory(runner, request->size ?: recorder->layout.size, error)))
        return NULL;
    agoge_launch_bind(recorder->launch, agoge_launch_add_buffer(recorder->launch),
                      recorder->memory);
    return g_steal_pointer(&recorder);
}

void agoge_recorder_free(AgogeRecorder *recorder)
{
    if (!recorder)
        return;
    agoge_launch_free(recorder->launch);
    agoge_memory_free(recorder->notes);
    agoge_memory_free(recorder->memory);
    agoge_recording_layout_clear(&recorder->layout);
    g_free(recorder);
}

AgogeRecordingOrder agoge_order_new(void)
{
    return (AgogeRecordingOrder){{UINT64_MAX}, .first = UINT64_MAX, .seeks_until = UINT64_MAX};
}

static void send_order(AgogeRecorder *recorder, const AgogeRecordingOrder *order,
                       const GArray *sought)
{
    const AgogeRecordingLayout *layout = &recorder->layout;
    const AgogeRewrite *rewrite = agoge_launch_get_legend(recorder->launch)->rewrite;
    uint8_t *bytes = agoge_array_get_data(recorder->memory->array);
    AgogeObjectLayout *objects = (AgogeObjectLayout *)(bytes + layout->head.objects);

    *(AgogeRecording *)bytes = layout->head;
    ((AgogeRecording *)bytes)->order = *order;
    memcpy(bytes + layout->head.sites, layout->sites, rewrite->n_sites * sizeof *layout->sites);
    memcpy(objects, layout->objects, rewrite->n_objects * sizeof *objects);
    for (guint i = 0; sought && i < sought->len; i++)
        objects[g_array_index(sought, uint32_t, i)].is_sought = true;
    agoge_memory_upload(recorder->memory, 0, layout->head.state);
    agoge_memory_clear(recorder->memory, layout->head.state,
                       layout->state_size + (order->marks_reads ? layout->reads_size : 0));
}

bool agoge_recorder_launch(AgogeRecorder *recorder, const AgogeRecordingOrder *order,
                           const GArray *sought, uint64_t round, GError **error)
{
    if (order)
        send_order(recorder, order, sought);
    else
        agoge_memory_clear(recorder->memory, 0, AGOGE_TO_END);
    agoge_memory_clear(recorder->notes, 0, offsetof(AgogeLog, notes));
    agoge_executor_queue_launch(recorder->executor, recorder->task, recorder->launch, round);
    agoge_memory_download(recorder->memory, 0, order ? sizeof(AgogeRecording) : AGOGE_TO_END);
    return agoge_executor_sync(recorder->executor, error) ||
           agoge_blame(error, "while it was being recorded, ");
}

const AgogeRecordingOutcome *agoge_recorder_get_outcome(const AgogeRecorder *recorder)
{
    return &((const AgogeRecording *)agoge_array_get_data(recorder->memory->array))->outcome;
}

void *agoge_recorder_copy(const AgogeRecorder *recorder, size_t offset, size_t size, GError **error)
{
    const uint8_t *bytes = agoge_array_get_data(recorder->memory->array);

    if (size > recorder->layout.size - offset)
        return agoge_fail_null(error, AGOGE_ERROR_CRASHED, "the kernel has damaged its trace");
    if (size > 0)
        agoge_memory_download(recorder->memory, offset, size);
    return agoge_executor_sync(recorder->executor, error)
               ? memcpy(g_malloc(size + 1), bytes + offset, size)
               : NULL;
}

bool agoge_recorder_find_stray(const AgogeRecorder *recorder, AgogeNote *note, GError **error)
{
    const AgogeLog *log = agoge_array_get_data(recorder->notes->array);

    agoge_memory_download(recorder->notes, 0, sizeof *log);
    if (!agoge_executor_sync(recorder->executor, error))
        return false;
    *note = (AgogeNote){.rank = UINT_MAX};
    for (unsigned i = 0; i < MIN(log->count, AGOGE_MOST_NOTES); i++)
        *note = log->notes[i].rank < note->rank ? log->notes[i] : *note;
    return true;
}
