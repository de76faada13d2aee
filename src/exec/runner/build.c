#include <string.h>

#include "cache/cache.h"
#include "exec/runner/device-record.h"
#include "exec/runner/runner-private.h"
#include "model/device.h"
#include "model/error.h"
#include "protocol/worker.h"

#define MOST_BUILDS_KEPT 32
#define SAVING_SECONDS 20

/* A cache entry is a log and a binary. Getting a binary costs more than many runs do, so the first
 * build of a source only leaves an empty entry, and a later one that finds it fills it in. */
#define CACHE_KIND "binaries"
#define CACHE_VARIANT "(ayay)"

static void build_clear(gpointer data)
{
    AgogeBuild *build = data;

    agoge_runner_queue_release(build->runner, AGOGE_OP_RELEASE_PROGRAM, build->handle);
    g_free(build->key);
    g_free(build->text);
    g_free(build->options);
    g_free(build->log);
    g_hash_table_unref(build->used);
    g_clear_pointer(&build->kernels, g_variant_unref);
}

AgogeBuild *agoge_build_ref(AgogeBuild *build)
{
    return g_rc_box_acquire(build);
}

void agoge_build_unref(AgogeBuild *build)
{
    if (build)
        g_rc_box_release_full(build, build_clear);
}

static GVariant *bytes_variant(GBytes *bytes)
{
    return bytes ? g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, TRUE)
                 : g_variant_new_array(G_VARIANT_TYPE_BYTE, NULL, 0);
}

static void take_reply(AgogeBuild *build, GVariant *reply)
{
    const char *log;

    g_clear_pointer(&build->kernels, g_variant_unref);
    g_variant_get(reply, "(i^&ayd@a(stttxx))", &build->status, &log, &build->ms, &build->kernels);
    g_debug("build: ended with status %d after %.1f ms", build->status, build->ms);
    if (!build->is_from_cache) {
        g_free(build->log);
        build->log = g_strdup(log);
    }
}

static bool request_build(AgogeBuild *build, GBytes *binary, const AgogeWait *wait, GError **error)
{
    AgogeRunner *runner = build->runner;
    g_autoptr(GVariant) request = g_variant_ref_sink(
        g_variant_new("(t^ay^ay@ay)", (guint64)build->handle, binary ? "" : build->text,
                      build->options, bytes_variant(binary)));

    if (runner->context) {
        g_autoptr(GVariant) reply =
            g_variant_ref_sink(agoge_context_build(runner->context, request));
        take_reply(build, reply);
        return true;
    }

    g_auto(AgogeMessage) message = agoge_message_from_variant(AGOGE_WORKER_BUILD, request);
    if (!agoge_runner_await_build(runner, wait, error))
        return false;
    if (!agoge_helper_send(runner->route.worker, &message, wait, error)) {
        agoge_runner_notice_loss(runner);
        return false;
    }
    runner->building = agoge_build_ref(build);
    return true;
}

bool agoge_runner_await_build(AgogeRunner *runner, const AgogeWait *wait, GError **error)
{
    g_autoptr(AgogeBuild) build = g_steal_pointer(&runner->building);
    if (!build)
        return true;

    g_autoptr(GVariant) reply =
        agoge_helper_receive_variant(runner->route.worker, AGOGE_BUILD_REPLY_VARIANT, wait, error);
    if (reply)
        take_reply(build, reply);
    else
        agoge_runner_notice_loss(runner);
    return reply != NULL;
}

static AgogeBuild *find_kept(AgogeRunner *runner, const char *key)
{
    for (GList *link = runner->builds.head; link; link = link->next) {
        AgogeBuild *build = link->data;
        if (!g_str_equal(build->key, key))
            continue;
        g_queue_unlink(&runner->builds, link);
        g_queue_push_head_link(&runner->builds, link);
        build->ms = 0;
        return agoge_build_ref(build);
    }
    return NULL;
}

static AgogeBuild *build_new(AgogeRunner *runner, const char *key, const char *text,
                             const char *options)
{
    AgogeBuild *build = g_rc_box_new(AgogeBuild);

    *build = (AgogeBuild){.runner = runner,
                          .handle = ++runner->last_handle,
                          .key = g_strdup(key),
                          .text = g_strdup(text),
                          .options = g_strdup(options),
                          .used = g_hash_table_new(NULL, NULL),
                          .log = g_strdup("")};
    return build;
}

/* Takes `build`. */
static AgogeBuild *start_and_keep(AgogeBuild *build, GBytes *binary, const AgogeWait *wait,
                                  GError **error)
{
    GQueue *kept = &build->runner->builds;

    if (!request_build(build, binary, wait, error)) {
        agoge_build_unref(build);
        return NULL;
    }
    g_queue_push_head(kept, agoge_build_ref(build));
    if (kept->length > MOST_BUILDS_KEPT)
        agoge_build_unref(g_queue_pop_tail(kept));
    return build;
}

static void store_in_cache(const AgogeBuild *build, GBytes *binary)
{
    agoge_cache_store(CACHE_KIND, build->key,
                      g_variant_new("(^ay@ay)", binary ? build->log : "", bytes_variant(binary)));
}

static GBytes *load_from_cache(AgogeBuild *build)
{
    g_autoptr(GVariant) entry = agoge_cache_load(CACHE_KIND, build->key);
    if (!entry || !g_variant_is_of_type(entry, G_VARIANT_TYPE(CACHE_VARIANT))) {
        store_in_cache(build, NULL);
        return NULL;
    }

    g_autoptr(GVariant) binary = NULL;
    g_free(build->log);
    g_variant_get(entry, "(^ay@ay)", &build->log, &binary);
    build->is_from_cache = g_variant_n_children(binary) > 0;
    build->is_worth_saving = !build->is_from_cache;
    return build->is_from_cache ? g_variant_get_data_as_bytes(binary) : NULL;
}

AgogeBuild *agoge_build_start(AgogeRunner *runner, const AgogeSource *source, const AgogeWait *wait,
                              GError **error)
{
    if (!agoge_runner_connect(runner, wait, error))
        return NULL;

    const AgogeDevice *device = runner->device;
    g_autofree char *key = agoge_cache_key(source->key, device->name, device->driver_version,
                                           agoge_device_get_text(device, "platform_version"), NULL);
    AgogeBuild *build = find_kept(runner, key);
    if (build)
        return build;

    const char *options = source->driver_options;
    build = build_new(runner, key, source->flat_text, options);
    /* A simulator's findings need the source. */
    g_autoptr(GBytes) binary = device->type == AGOGE_DEVICE_OTHER ? NULL : load_from_cache(build);
    g_debug("build: %s for %s from %s, with the options \"%s\"", source->path, device->name,
            binary ? "a cached binary" : "its text", options);
    return start_and_keep(build, binary, wait, error);
}

AgogeBuild *agoge_build_start_from_binary(AgogeRunner *runner, GBytes *binary, const char *options,
                                          const AgogeWait *wait, GError **error)
{
    if (!agoge_runner_connect(runner, wait, error))
        return NULL;

    g_autofree char *key = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, binary);
    AgogeBuild *build = find_kept(runner, key);
    return build ? build
                 : start_and_keep(build_new(runner, key, NULL, options), binary, wait, error);
}

char *agoge_build_for_log(AgogeRunner *runner, GBytes *binary, const char *options,
                          const AgogeWait *wait, GError **error)
{
    g_autoptr(AgogeBuild) build = build_new(runner, "", NULL, options);

    return request_build(build, binary, wait, error) &&
                   agoge_runner_await_build(runner, wait, error)
               ? g_strdup(build->log)
               : NULL;
}

bool agoge_build_finish(AgogeBuild *build, const AgogeWait *wait, GError **error)
{
    if (build->runner->building == build && !agoge_runner_await_build(build->runner, wait, error)) {
        if (error && (*error)->code == AGOGE_ERROR_CRASHED)
            g_prefix_error(error, "the driver's compiler crashed: ");
        return false;
    }
    if (!agoge_build_is_live(build))
        return agoge_fail(error, AGOGE_ERROR_CRASHED, "the build was lost when its worker ended");

    if (build->status != 0 && build->is_from_cache) {
        build->is_from_cache = false;
        build->is_worth_saving = true;
        return request_build(build, NULL, wait, error) && agoge_build_finish(build, wait, error);
    }
    return agoge_cl_check(build->status, "build the program", error);
}

bool agoge_build_is_live(const AgogeBuild *build)
{
    return agoge_runner_holds(build->runner, build->handle);
}

bool agoge_build_find_kernel(const AgogeBuild *build, const char *name, uint32_t *kernel,
                             GError **error)
{
    for (*kernel = 0; *kernel < g_variant_n_children(build->kernels); ++*kernel) {
        const char *candidate;
        g_variant_get_child(build->kernels, *kernel, "(&stttxx)", &candidate, NULL, NULL, NULL,
                            NULL, NULL);
        /* PoCL renames a kernel that is called like a built-in, such as `dot` or `step`. */
        bool is_renamed =
            g_str_has_prefix(candidate, "_cl_") && g_str_equal(candidate + strlen("_cl_"), name);
        if (is_renamed || g_str_equal(candidate, name))
            return true;
    }
    return agoge_fail(error, AGOGE_ERROR_BUILD,
                      "the driver's program has no kernel '%s'; is it behind a macro that only "
                      "some compilers define?",
                      name);
}

void agoge_build_note_use(AgogeBuild *build, const char *kernel)
{
    uint32_t index;

    if (build->kernels && agoge_build_find_kernel(build, kernel, &index, NULL))
        g_hash_table_add(build->used, GUINT_TO_POINTER(index));
}

bool agoge_build_get_limits(const AgogeBuild *build, const char *kernel, AgogeKernelLimits *limits,
                            GError **error)
{
    uint32_t index;
    if (!agoge_build_find_kernel(build, kernel, &index, error))
        return false;

    g_variant_get_child(build->kernels, index, "(&stttxx)", NULL, &limits->max_group_size, NULL,
                        &limits->local_memory, &limits->private_memory, &limits->spilled_memory);
    return true;
}

GBytes *agoge_build_get_binary(AgogeBuild *build, const AgogeWait *wait, GError **error)
{
    AgogeRunner *runner = build->runner;
    g_autoptr(GVariant) binary = NULL;

    agoge_runner_await_posted(runner);
    if (!agoge_build_finish(build, wait, error) || !agoge_runner_await_build(runner, wait, error))
        return NULL;
    if (runner->context)
        binary = agoge_context_get_binary(runner->context, build->handle, error);
    else
        binary = agoge_helper_call(runner->route.worker, AGOGE_WORKER_GET_BINARY,
                                   g_variant_new_uint64(build->handle), "ay", wait, error);
    return binary ? g_variant_get_data_as_bytes(g_variant_take_ref(binary)) : NULL;
}

bool agoge_build_into_cache(AgogeRunner *runner, const AgogeSource *source, const AgogeWait *wait)
{
    g_autoptr(AgogeBuild) build = agoge_build_start(runner, source, wait, NULL);
    if (!build || !agoge_build_finish(build, wait, NULL)) {
        g_debug("build: %s has failed in the background\n%s", source->path,
                build ? build->log : "");
        return false;
    }

    g_autoptr(GBytes) binary =
        build->is_from_cache ? NULL : agoge_build_get_binary(build, wait, NULL);
    build->is_worth_saving = false;
    if (binary)
        store_in_cache(build, binary);
    return binary || build->is_from_cache;
}

void agoge_runner_skip_saving(AgogeRunner *runner)
{
    for (GList *link = runner->builds.head; link; link = link->next)
        ((AgogeBuild *)link->data)->is_worth_saving = false;
}

/* PoCL makes a kernel's machine code at its first launch, but that of all kernels for a binary, at
 * about 50 ms each. Its own cache serves a file of which a run takes only some. */
static bool would_compile_unused_kernels(const AgogeBuild *build)
{
    return agoge_device_is_pocl(build->runner->device) && build->kernels &&
           g_variant_n_children(build->kernels) > MAX(g_hash_table_size(build->used), 1);
}

void agoge_runner_drop_builds(AgogeRunner *runner)
{
    bool is_idle =
        !runner->building && !runner->is_submitted && g_hash_table_size(runner->posted) == 0;
    AgogeWait wait = {.deadline = g_get_monotonic_time() + SAVING_SECONDS * G_USEC_PER_SEC};

    g_clear_pointer(&runner->building, agoge_build_unref);
    for (AgogeBuild *build; (build = g_queue_pop_head(&runner->builds)); agoge_build_unref(build)) {
        if (!is_idle || !build->is_worth_saving || would_compile_unused_kernels(build))
            continue;
        g_autoptr(GBytes) binary = agoge_build_get_binary(build, &wait, NULL);
        if (binary)
            store_in_cache(build, binary);
    }
}
