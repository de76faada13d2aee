#include "api/call/call.h"
#include "model/error.h"

static AgogeRunner *find_runner(AgogeSession *session, const AgogeDevice *device, GError **error)
{
    if (!device && !(device = agoge_session_find_device(session, NULL, error)))
        return NULL;
    return agoge_session_get_runner(session, device)
               ?: agoge_fail_null(error, AGOGE_ERROR_INPUT,
                                  "the device comes from another session");
}

static size_t size_of(const AgogeResident *resident)
{
    return resident->type->size * agoge_shape_get_length(&resident->shape);
}

AgogeResident *agoge_resident_new(AgogeSession *session, const AgogeDevice *device,
                                  const AgogeType *type, const AgogeShape *shape, const void *data,
                                  GError **error)
{
    if (!type || shape->rank > AGOGE_MAX_RANK)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "an array needs a type, and at most %d dimensions", AGOGE_MAX_RANK);
    AgogeRunner *runner = find_runner(session, device, error);
    if (!runner)
        return NULL;

    g_autoptr(AgogeResident) resident = g_rc_box_new(AgogeResident);
    *resident = (AgogeResident){agoge_session_ref(session), runner, type, *shape};
    return agoge_resident_write(resident, data, size_of(resident), error)
               ? g_steal_pointer(&resident)
               : NULL;
}

AgogeResident *agoge_resident_ref(AgogeResident *resident)
{
    return g_rc_box_acquire(resident);
}

static void resident_clear(gpointer data)
{
    AgogeResident *resident = data;

    agoge_memory_free(resident->memory);
    agoge_runner_tidy(resident->runner);
    agoge_session_unref(resident->session);
}

void agoge_resident_unref(AgogeResident *resident)
{
    if (resident)
        g_rc_box_release_full(resident, resident_clear);
}

const AgogeType *agoge_resident_get_type(const AgogeResident *resident)
{
    return resident->type;
}

const AgogeShape *agoge_resident_get_shape(const AgogeResident *resident)
{
    return &resident->shape;
}

bool agoge_resident_is_lost(AgogeResident *resident)
{
    agoge_runner_await_posted(resident->runner);
    agoge_runner_notice_loss(resident->runner);
    return !agoge_resident_check(resident, NULL);
}

static bool has_memory(const AgogeResident *resident)
{
    return resident->memory && agoge_memory_is_live(resident->memory);
}

bool agoge_resident_check(AgogeResident *resident, GError **error)
{
    return (has_memory(resident) && !resident->memory->is_spoiled) ||
           agoge_fail(error, AGOGE_ERROR_CRASHED,
                      "the resident array was lost when %s; write it again",
                      has_memory(resident) ? "a queued call failed" : "its worker ended");
}

/* Readies the device for a transfer of `size` bytes. */
static bool begin_transfer(const AgogeResident *resident, size_t size, const AgogeWait *wait,
                           GError **error)
{
    if (size != size_of(resident))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the resident array has %zu bytes, not %zu",
                          size_of(resident), size);
    return agoge_runner_check_posted(resident->runner, error) &&
           agoge_runner_connect(resident->runner, wait, error);
}

/* Always a new array, since after a fork the old one is still the parent's. */
static bool allocate(AgogeResident *resident, GError **error)
{
    g_clear_pointer(&resident->memory, agoge_memory_free);
    g_autoptr(AgogeArray) array = agoge_array_new(resident->type, &resident->shape, error);
    if (array)
        resident->memory = agoge_memory_new(resident->runner, "resident", array,
                                            AGOGE_MEMORY_READ_WRITE, NULL, error);
    return resident->memory != NULL;
}

bool agoge_resident_write(AgogeResident *resident, const void *data, size_t size, GError **error)
{
    AgogeRunner *runner = resident->runner;
    AgogeWait wait = {.cancellable = agoge_session_get_cancellable(resident->session)};

    if (!begin_transfer(resident, size, &wait, error))
        return false;
    bool is_new = !has_memory(resident);
    /* Another library may still be at work on a lent array. */
    if (is_new ? !allocate(resident, error)
               : agoge_runner_is_in_process(runner) && !agoge_runner_flush(runner, &wait, error))
        return false;

    if (data)
        agoge_memory_upload_from(resident->memory, data);
    else
        agoge_memory_clear(resident->memory, 0, AGOGE_TO_END);
    if (agoge_runner_flush(runner, &wait, error))
        return true;
    g_clear_pointer(&resident->memory, agoge_memory_free);
    return false;
}

bool agoge_resident_read(AgogeResident *resident, void *data, size_t size, GError **error)
{
    AgogeWait wait = {.cancellable = agoge_session_get_cancellable(resident->session)};

    if (!begin_transfer(resident, size, &wait, error) || !agoge_resident_check(resident, error))
        return false;
    agoge_memory_download(resident->memory, 0, AGOGE_TO_END);
    if (!agoge_runner_flush(resident->runner, &wait, error)) {
        if (error && (*error)->code == AGOGE_ERROR_OVERRUN)
            g_prefix_error(error, "an earlier kernel ");
        return false;
    }
    if (size > 0)
        agoge_copy_bytes(data, agoge_array_get_data(resident->memory->array), size);
    return true;
}

static bool check_lends(const AgogeRunner *runner, GError **error)
{
    return agoge_runner_is_in_process(runner) ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "an isolated session keeps its OpenCL objects in another process; use "
                      "AGOGE_SESSION_IN_PROCESS");
}

struct _cl_mem *agoge_resident_get_cl_mem(AgogeResident *resident, GError **error)
{
    return check_lends(resident->runner, error) && agoge_resident_check(resident, error)
               ? agoge_context_lend_memory(agoge_runner_get_context(resident->runner),
                                           resident->memory->handle, error)
               : NULL;
}

bool agoge_session_get_opencl(AgogeSession *session, const AgogeDevice *device, AgogeOpenCL *opencl,
                              GError **error)
{
    AgogeRunner *runner = find_runner(session, device, error);

    if (!runner || !check_lends(runner, error) || !agoge_runner_connect(runner, NULL, error))
        return false;
    agoge_context_lend(agoge_runner_get_context(runner), opencl);
    return true;
}
