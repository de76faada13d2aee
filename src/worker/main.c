/* agoge-worker: runs the driver and the kernels, where a crash or a hang hurts nobody. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "model/error.h"
#include "model/linger.h"
#include "protocol/channel.h"
#include "protocol/worker.h"
#include "worker/mapping.h"

#define ROOM_FOR_A_BUILD ((uint64_t)16 << 20)
#define STACK_SIZE ((size_t)256 << 20)

typedef struct {
    AgogeDriver *driver;
    AgogeContext *context;
    AgogeMailbox *mailbox;
    size_t n_taken; /* bytes of its commands */
    bool expects_mail;
} Worker;

static bool take_mail(Worker *worker)
{
    size_t start = worker->n_taken;

    worker->n_taken = worker->mailbox->size;
    if (worker->n_taken > start)
        agoge_context_start(worker->context, worker->mailbox->commands + start,
                            worker->n_taken - start);
    return worker->n_taken > start;
}

static bool is_quiet(void *data)
{
    const Worker *worker = data;

    return worker->mailbox->size == worker->n_taken &&
           poll(&(struct pollfd){.fd = AGOGE_HELPER_SOCKET, .events = POLLIN}, 1, 0) == 0;
}

/* Starts the mailbox's commands for as long as they keep coming. */
static void watch_mailbox(void *data)
{
    Worker *worker = data;

    while (worker->expects_mail) {
        worker->mailbox->is_watched = true;
        do
            agoge_linger(is_quiet, worker);
        while (take_mail(worker));
        /* The library adds commands and then reads the flag, so one more look misses none. */
        worker->mailbox->is_watched = false;
        worker->expects_mail = take_mail(worker);
    }
}

static bool execute(Worker *worker, const AgogeMessage *request, AgogeMessage *reply,
                    GError **error)
{
    size_t size;
    const void *batch = g_bytes_get_data(request->payload, &size);

    take_mail(worker);
    worker->expects_mail = worker->n_taken > 0;
    worker->mailbox->size = worker->n_taken = 0;
    agoge_mapping_offer_fds(request->fds, request->n_fds);
    if (request->kind == AGOGE_WORKER_START) {
        agoge_context_start(worker->context, batch, size);
        return true;
    }

    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    bool has_run = agoge_context_execute(worker->context, batch, size, times, error);
    reply->payload = g_bytes_new(times->data, times->len * sizeof(double));
    return has_run;
}

static GVariant *open_device(Worker *worker, GVariant *which, int mailbox_fd, GError **error)
{
    AgogeMailbox *mailbox =
        mmap(NULL, sizeof *mailbox, PROT_READ | PROT_WRITE, MAP_SHARED, mailbox_fd, 0);
    guint32 platform;
    guint32 index;

    if (mailbox == MAP_FAILED)
        return agoge_fail_errno_null(error, "cannot share memory with the worker");
    g_variant_get(which, "(uu)", &platform, &index);
    agoge_context_free(worker->context);
    worker->context = agoge_context_new(worker->driver, platform, index, &agoge_guarded_mapper,
                                        &mailbox->notes, error);
    worker->mailbox = mailbox;
    agoge_mapping_catch_faults(&mailbox->notes);
    return worker->context ? g_variant_new("()") : NULL;
}

static bool is_request(const AgogeMessage *request, uint32_t kind, const char *type,
                       GVariant **contents)
{
    return request->kind == kind && (*contents = agoge_message_to_variant(request, type));
}

static GVariant *answer(Worker *worker, const AgogeMessage *request, GError **error)
{
    g_autoptr(GVariant) contents = NULL;

    if (request->kind == AGOGE_WORKER_LIST)
        return agoge_driver_describe(worker->driver);
    if (request->n_fds == 1 && is_request(request, AGOGE_WORKER_OPEN, "(uu)", &contents))
        return open_device(worker, contents, request->fds[0], error);
    if (worker->context &&
        is_request(request, AGOGE_WORKER_BUILD, AGOGE_BUILD_REQUEST_VARIANT, &contents))
        return agoge_context_build(worker->context, contents);
    if (worker->context && is_request(request, AGOGE_WORKER_GET_BINARY, "t", &contents))
        return agoge_context_get_binary(worker->context, g_variant_get_uint64(contents), error);
    return agoge_fail_null(error, AGOGE_ERROR_DEVICE, "the worker cannot answer request %u",
                           request->kind);
}

static bool handle(const AgogeMessage *request, AgogeMessage *reply, void *data, GError **error)
{
    Worker *worker = data;

    if (!worker->driver)
        worker->driver = agoge_driver_new();
    if (worker->context &&
        (request->kind == AGOGE_WORKER_EXECUTE || request->kind == AGOGE_WORKER_START))
        return execute(worker, request, reply, error);
    if (worker->context && request->kind == AGOGE_WORKER_WAKE) {
        worker->expects_mail = true;
        reply->kind = AGOGE_NO_REPLY;
        return true;
    }

    GVariant *value = answer(worker, request, error);
    if (value)
        *reply = agoge_message_from_variant(AGOGE_MESSAGE_REPLY, value);
    return value != NULL;
}

/* Whether files can go into this folder, once it has been made. */
static bool is_usable(const char *folder)
{
    struct statvfs disk;

    if (statvfs(folder, &disk) == 0)
        return access(folder, W_OK | X_OK) == 0 && g_file_test(folder, G_FILE_TEST_IS_DIR) &&
               (disk.f_blocks == 0 || (uint64_t)disk.f_bavail * disk.f_frsize >= ROOM_FOR_A_BUILD);

    bool is_absent = errno == ENOENT;
    g_autofree char *parent = g_path_get_dirname(folder);
    return is_absent && !g_str_equal(parent, folder) && is_usable(parent);
}

/* The driver loads code from there, so a folder that someone else has prepared will not do. */
static bool make_private(const char *folder)
{
    struct stat status;

    mkdir(folder, 0700);
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           (status.st_mode & 077) == 0;
}

/* PoCL has no device if it cannot make its cache folder, and compiles nothing if that is full. In
 * both cases this gives it a private folder among the temporary files. */
static void provide_driver_cache(void)
{
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "pocl", "kcache", NULL);
    if (g_getenv("POCL_CACHE_DIR") || is_usable(usual))
        return;

    g_autofree char *spare = g_strdup_printf("%s/agoge-pocl-%u", g_get_tmp_dir(), geteuid());
    if (is_usable(spare) && make_private(spare))
        g_setenv("POCL_CACHE_DIR", spare, TRUE);
}

static bool is_unlimited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

/* Whether address space costs nothing until it is touched. If it does cost, a thread with a large
 * stack might not start. */
static bool is_address_space_free(void)
{
    g_autofree char *policy = NULL;
    bool is_strict = g_file_get_contents("/proc/sys/vm/overcommit_memory", &policy, NULL, NULL) &&
                     *policy == '2';

    return sizeof(void *) >= 8 && !is_strict && is_unlimited(RLIMIT_AS) &&
           is_unlimited(RLIMIT_DATA);
}

/* PoCL puts the private arrays of a whole work-group on one thread's stack, so with the usual 8 MiB
 * a correct kernel crashes once each work-item has 2 KiB. */
static void enlarge_thread_stacks(void)
{
    pthread_attr_t attributes;
    size_t size = 0;

    if (!is_address_space_free() || pthread_getattr_default_np(&attributes) != 0)
        return;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_setstacksize(&attributes, MAX(size, STACK_SIZE));
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

int main(void)
{
    Worker worker = {0};

    /* Both must come before any thread starts. */
    provide_driver_cache();
    enlarge_thread_stacks();
    return agoge_serve(handle, watch_mailbox, &worker);
}
