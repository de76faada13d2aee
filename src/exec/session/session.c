#include "exec/session/session.h"

#include <agoge/call.h>
#include <string.h>

#include "device/host.h"
#include "exec/runner/device-record.h"
#include "exec/runner/launch.h"
#include "exec/session/driver-macros.h"
#include "model/error.h"
#include "protocol/worker.h"

struct AgogeSession {
    AgogeSessionFlags flags;
    AgogeWait stop; /* owns its cancellable */
    AgogeAnalyzer *analyzer;
    AgogeDriverMacros *macros;
    AgogePictureCache *pictures;
    GPtrArray *environments; /* one for each driver */
    AgogeDriver *driver;     /* in-process only */
    GPtrArray *devices;      /* null-terminated; empty until they are listed */
    GPtrArray *runners;      /* one for each device */
    GHashTable *heats;
};

/* `device` may be a changed copy of one of the session's, so its numbers tell which. */
static char **ask_driver(void *data, const AgogeSource *source, const AgogeDevice *device,
                         const AgogeWait *wait, GError **error)
{
    AgogeSession *session = data;

    for (guint i = 0; i < session->devices->len; i++) {
        const AgogeDevice *own = session->devices->pdata[i];
        if (own->platform_index == device->platform_index && own->index == device->index)
            return agoge_driver_macros_get(session->macros, session->runners->pdata[i], source,
                                           wait, error);
    }
    return g_new0(char *, 1);
}

AgogeSession *agoge_session_new(AgogeSessionFlags flags)
{
    AgogeSession *session = g_rc_box_new0(AgogeSession);

    session->flags = flags;
    session->pictures = flags & AGOGE_SESSION_KEEP_PICTURES ? agoge_picture_cache_new() : NULL;
    session->analyzer = agoge_analyzer_new();
    session->macros = agoge_driver_macros_new();
    agoge_analyzer_follow_drivers(session->analyzer, ask_driver, session);
    session->devices = g_ptr_array_new_null_terminated(1, (GDestroyNotify)agoge_device_free, TRUE);
    session->runners = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_runner_free);
    return session;
}

AgogeSession *agoge_session_new_in_environment(const char *const *environment)
{
    AgogeSession *session = agoge_session_new(AGOGE_SESSION_ISOLATED);

    session->environments = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_add(session->environments, g_strdupv((char **)environment));
    return session;
}

AgogeSession *agoge_session_ref(AgogeSession *session)
{
    return g_rc_box_acquire(session);
}

static void session_clear(gpointer data)
{
    AgogeSession *session = data;

    g_clear_pointer(&session->heats, g_hash_table_unref);
    agoge_analyzer_free(session->analyzer);
    agoge_driver_macros_free(session->macros);
    g_clear_pointer(&session->pictures, agoge_picture_cache_free);
    g_ptr_array_unref(session->runners);
    g_ptr_array_unref(session->devices);
    agoge_driver_free(session->driver);
    g_clear_pointer(&session->environments, g_ptr_array_unref);
    g_clear_object(&session->stop.cancellable);
}

void agoge_session_unref(AgogeSession *session)
{
    if (session)
        g_rc_box_release_full(session, session_clear);
}

void agoge_session_set_cancellable(AgogeSession *session, GCancellable *cancellable)
{
    g_set_object(&session->stop.cancellable, cancellable);
}

void agoge_session_set_stop_func(AgogeSession *session, AgogeStopFunc func, void *user_data)
{
    session->stop.should_stop = func;
    session->stop.stop_data = user_data;
}

AgogeWait agoge_session_get_wait(const AgogeSession *session)
{
    return session->stop;
}

GCancellable *agoge_session_get_cancellable(const AgogeSession *session)
{
    return session->stop.cancellable;
}

AgogeAnalyzer *agoge_session_get_analyzer(const AgogeSession *session)
{
    return session->analyzer;
}

GHashTable **agoge_session_get_heats(AgogeSession *session)
{
    return &session->heats;
}

void agoge_session_trust_options(AgogeSession *session, const AgogeSource *source)
{
    agoge_driver_macros_trust_options(session->macros, source);
}

static int by_path(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The installed drivers, as the OpenCL loader finds them. */
static GPtrArray *list_icd_files(void)
{
    const char *folder = g_getenv("OCL_ICD_VENDORS");
    if (!folder || !*folder)
        folder = g_getenv("OPENCL_VENDOR_PATH");
    if (!folder || !*folder)
        folder = "/etc/OpenCL/vendors";

    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    /* Drivers that are named one by one are the loader's business. */
    g_autoptr(GDir) dir = g_getenv("OCL_ICD_FILENAMES") ? NULL : g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".icd"))
            g_ptr_array_add(files, g_canonicalize_filename(path, NULL));
    }
    g_ptr_array_sort(files, by_path);
    return files;
}

/* For each installed driver, the environment (a GStrv) in which a worker loads that one alone.
 * Drivers bring their own compilers and C++ runtimes, which clash in one process. Never empty: with
 * at most one driver, the one environment has no entries. */
static GPtrArray *list_driver_environments(void)
{
    g_autoptr(GPtrArray) files = list_icd_files();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *environments = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);

    for (guint i = 0; files->len > 1 && i < files->len; i++) {
        char *library = NULL;
        if (!g_file_get_contents(files->pdata[i], &library, NULL, NULL) ||
            !g_hash_table_add(seen, g_strstrip(library)))
            continue;
        /* The first is for ocl-icd, and the second for the loader from Khronos. */
        char **environment = g_new0(char *, 3);
        environment[0] = g_strconcat("OCL_ICD_VENDORS=", files->pdata[i], NULL);
        environment[1] = g_strconcat("OCL_ICD_FILENAMES=", library, NULL);
        g_ptr_array_add(environments, environment);
    }
    if (environments->len == 0)
        g_ptr_array_add(environments, g_new0(char *, 1));
    return environments;
}

/* Takes the worker of `route`, which goes on to serve the driver's first device. */
static void add_devices(AgogeSession *session, GVariant *list, AgogeRoute route)
{
    guint known = session->devices->len;
    const AgogeDevice *last = known ? session->devices->pdata[known - 1] : NULL;
    unsigned first_platform = last ? last->platform_index + 1 : 0;
    GVariantIter iter;
    GVariant *properties;

    route.stop = &session->stop;
    g_variant_iter_init(&iter, list);
    while (
        g_variant_iter_loop(&iter, "(uu@a(ssssv))", &route.platform, &route.index, &properties)) {
        AgogeDevice *device =
            agoge_device_new(first_platform + route.platform, route.index, properties);
        g_ptr_array_add(session->devices, device);
        g_ptr_array_add(session->runners, agoge_runner_new(device, &route));
        route.worker = NULL;
    }
    agoge_helper_free(route.worker);
}

static AgogeHelper *start_listing(const char *const *environment, const AgogeWait *wait,
                                  GError **error)
{
    g_autoptr(AgogeHelper) worker = agoge_helper_start("agoge-worker", environment, error);
    AgogeMessage request = {.kind = AGOGE_WORKER_LIST};
    return worker && agoge_helper_send(worker, &request, wait, error) ? g_steal_pointer(&worker)
                                                                      : NULL;
}

/* The drivers start side by side. One that fails sets `error`, and the others are still listed. */
static void list_in_workers(AgogeSession *session, const AgogeWait *wait, GError **error)
{
    if (!session->environments)
        session->environments = list_driver_environments();
    guint count = session->environments->len;
    g_autofree AgogeRoute *routes = g_new0(AgogeRoute, count);

    for (guint i = 0; i < count; i++) {
        routes[i].environment = session->environments->pdata[i];
        routes[i].worker = start_listing(routes[i].environment, wait, *error ? NULL : error);
    }
    for (guint i = 0; i < count; i++) {
        g_autoptr(GVariant) list = NULL;
        if (routes[i].worker)
            list = agoge_helper_receive_variant(routes[i].worker, AGOGE_DEVICES_VARIANT, wait,
                                                *error ? NULL : error);
        if (list)
            add_devices(session, list, routes[i]);
        else
            agoge_helper_free(routes[i].worker);
    }
}

static void list_in_process(AgogeSession *session)
{
    if (!session->driver)
        session->driver = agoge_host_load_driver();
    g_autoptr(GVariant) list = g_variant_ref_sink(agoge_driver_describe(session->driver));
    add_devices(session, list, (AgogeRoute){.driver = session->driver});
}

bool agoge_session_list_devices(AgogeSession *session, const AgogeWait *wait, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (session->devices->len > 0)
        return true;
    if (session->flags & AGOGE_SESSION_IN_PROCESS)
        list_in_process(session);
    else
        list_in_workers(session, wait, &failure);

    if (failure && g_cancellable_is_cancelled(session->stop.cancellable)) {
        g_ptr_array_set_size(session->runners, 0);
        g_ptr_array_set_size(session->devices, 0);
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
    }
    if (session->devices->len > 0)
        return true;
    if (failure)
        return agoge_fail(error, AGOGE_ERROR_MISSING, "cannot list the OpenCL devices: %s",
                          failure->message);
    return agoge_fail(error, AGOGE_ERROR_MISSING,
                      "no OpenCL device was found; install pocl-opencl-icd to run on the CPU, or "
                      "the OpenCL driver of your GPU's vendor");
}

const AgogeDevice *const *agoge_session_get_devices(AgogeSession *session, GError **error)
{
    if (!agoge_session_list_devices(session, &(AgogeWait){.cancellable = session->stop.cancellable},
                                    error))
        return NULL;
    return (const AgogeDevice *const *)session->devices->pdata;
}

AgogePictureCache *agoge_session_get_pictures(const AgogeSession *session)
{
    return session->pictures;
}

GPtrArray *agoge_session_find_devices(AgogeSession *session, const char *choice, GError **error)
{
    const AgogeDevice *const *devices = agoge_session_get_devices(session, error);
    return devices ? agoge_devices_choose(devices, choice, error) : NULL;
}

const AgogeDevice *agoge_session_find_device(AgogeSession *session, const char *choice,
                                             GError **error)
{
    g_autoptr(GPtrArray) chosen = agoge_session_find_devices(session, choice, error);

    if (chosen && chosen->len > 1)
        agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' names %u devices, but only one can be used here",
                   choice, chosen->len);
    return chosen && chosen->len == 1 ? chosen->pdata[0] : NULL;
}

AgogeRunner *agoge_session_get_runner(AgogeSession *session, const AgogeDevice *device)
{
    guint index;
    return g_ptr_array_find(session->devices, device, &index) ? session->runners->pdata[index]
                                                              : NULL;
}

bool agoge_session_wait(AgogeSession *session, char **printed, GError **error)
{
    bool has_run = true;

    if (printed)
        *printed = NULL;
    for (guint i = 0; i < session->runners->len; i++) {
        AgogeRunner *runner = session->runners->pdata[i];
        /* The failure of a second device is kept for the next wait. */
        agoge_runner_await_posted(runner);
        has_run = has_run && agoge_runner_check_posted(runner, error);
        agoge_runner_take_printf(runner, printed);
        agoge_runner_tidy(runner);
    }
    return has_run;
}

void agoge_session_skip_saving(AgogeSession *session)
{
    for (guint i = 0; i < session->runners->len; i++)
        agoge_runner_skip_saving(session->runners->pdata[i]);
}
