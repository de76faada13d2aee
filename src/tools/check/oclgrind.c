#include "tools/check/oclgrind.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/error.h"

#define LIBRARY "liboclgrind-rt-icd.so"
#define BUILD_SECONDS 60

/* Oclgrind divides by zero in silence, so the compiler is asked to call a handler first. Inlined
 * and without lines of its own, the handler is reported at the division. */
#define BUILD_OPTIONS                                                                              \
    "-cl-opt-disable -fsanitize=integer-divide-by-zero -fsanitize-recover=integer-divide-by-zero " \
    "-fsanitize-minimal-runtime"
#define DIVISION_ADDRESS G_STRINGIFY(AGOGE_OCLGRIND_DIVISION_ADDRESS)

static const char helpers[] =
    "__attribute__((always_inline, nodebug)) void __ubsan_handle_divrem_overflow_minimal(void) "
    "{ *(volatile global char *)" DIVISION_ADDRESS " = 0; }\n"
    "kernel void agoge_find_address(global ulong *p) { *p = (ulong)p; }\n";

/* Oclgrind takes what comes from an image for uninitialised, at random, and does not look at what
 * goes into one. Other built-ins look at their operands and return a clean value, so one is put in
 * between. Complaints that fall on these lines are ignored. */
static const char image_wrappers[] =
    "#define AGOGE_CLEAN(T) __attribute__((overloadable)) T agoge_clean(T v) { return max(v, v); "
    "}\n"
    "AGOGE_CLEAN(int) AGOGE_CLEAN(int2) AGOGE_CLEAN(int4) AGOGE_CLEAN(uint4) AGOGE_CLEAN(ulong)\n"
    "AGOGE_CLEAN(float) AGOGE_CLEAN(float4)\n"
    "#define get_image_width(i) agoge_clean(get_image_width(i))\n"
    "#define get_image_height(i) agoge_clean(get_image_height(i))\n"
    "#define get_image_depth(i) agoge_clean(get_image_depth(i))\n"
    "#define get_image_dim(i) agoge_clean(get_image_dim(i))\n"
    "#define get_image_array_size(i) agoge_clean(get_image_array_size(i))\n"
    "#define get_image_channel_order(i) agoge_clean(get_image_channel_order(i))\n"
    "#define get_image_channel_data_type(i) agoge_clean(get_image_channel_data_type(i))\n"
    "#define read_imagef(...) agoge_clean(read_imagef(__VA_ARGS__))\n"
    "#define read_imagei(...) agoge_clean(read_imagei(__VA_ARGS__))\n"
    "#define read_imageui(...) agoge_clean(read_imageui(__VA_ARGS__))\n"
    "#define write_imagef(i, p, c) write_imagef(i, p, max((float4)(c), -INFINITY))\n"
    "#define write_imagei(i, p, c) write_imagei(i, p, max((int4)(c), INT_MIN))\n"
    "#define write_imageui(i, p, c) write_imageui(i, p, max((uint4)(c), 0u))\n";

static char *find_under(const char *prefixes)
{
    g_autofree char *pattern =
        g_strconcat(prefixes, "/{lib*,lib/*-linux-*}/{,oclgrind/}" LIBRARY, NULL);
    glob_t matches = {0};
    char *path =
        glob(pattern, GLOB_BRACE, NULL, &matches) == 0 ? g_strdup(*matches.gl_pathv) : NULL;

    globfree(&matches);
    return path;
}

static char *find_beside_command(void)
{
    g_autofree char *command = g_find_program_in_path("oclgrind");
    g_autofree char *real = command ? realpath(command, NULL) : NULL;
    g_autofree char *prefix = real ? g_canonicalize_filename("../..", real) : NULL;
    return prefix ? find_under(prefix) : NULL;
}

char *agoge_oclgrind_find(GError **error)
{
    const char *given = g_getenv("AGOGE_OCLGRIND");
    char *path = NULL;

    if (!given || !*given)
        path = find_beside_command() ?: find_under("{/usr/local,/usr}");
    else if (g_file_test(given, G_FILE_TEST_IS_REGULAR))
        path = g_canonicalize_filename(given, NULL);
    if (!path)
        agoge_fail(error, AGOGE_ERROR_MISSING,
                   "Oclgrind, which finds races and bad accesses, is missing; install the package "
                   "oclgrind, or where there is none, as on Debian 13, build it and set "
                   "AGOGE_OCLGRIND to the path of " LIBRARY);
    return path;
}

static AgogeSession *start_session(const AgogeJob *job, const AgogeSimulation *simulation,
                                   const char *log_path)
{
    const AgogeDevice *real = agoge_job_get_device(job);
    char *const environment[] = {
        g_strconcat("OCL_ICD_VENDORS=", simulation->library, NULL),
        g_strconcat("OCL_ICD_FILENAMES=", simulation->library, NULL),
        g_strconcat("OCLGRIND_LOG=", log_path, NULL),
        g_strdup("OCLGRIND_BUILD_OPTIONS=" BUILD_OPTIONS),
        g_strdup_printf("OCLGRIND_DATA_RACES=%d", simulation->finds_races),
        g_strdup_printf("OCLGRIND_UNINITIALIZED=%d", simulation->finds_uninitialised),
        g_strdup("OCLGRIND_MAX_ERRORS=50000"),
        g_strdup("OCLGRIND_NUM_THREADS=1"), /* so that each check names the same work-items */
        g_strdup("OCLGRIND_QUICK=0"),
        g_strdup("OCLGRIND_INTERACTIVE=0"),
        g_strdup("OCLGRIND_UNIFORM_WRITES=0"),
        g_strdup_printf("OCLGRIND_MAX_WGSIZE=%zu", real->max_group_size),
        g_strdup_printf("OCLGRIND_GLOBAL_MEM_SIZE=%u", G_MAXINT32),
        g_strdup_printf("OCLGRIND_CONSTANT_MEM_SIZE=%u", G_MAXINT32),
        g_strdup_printf("OCLGRIND_LOCAL_MEM_SIZE=%u", G_MAXINT32),
        NULL,
    };
    AgogeSession *session = agoge_session_new_in_environment((const char *const *)environment);

    for (char *const *entry = environment; *entry; entry++)
        g_free(*entry);
    agoge_session_set_cancellable(session,
                                  agoge_session_get_cancellable(agoge_job_get_session(job)));
    return session;
}

static AgogeWait wait_for(const AgogeSession *session, double seconds)
{
    return (AgogeWait){.cancellable = agoge_session_get_cancellable(session),
                       .deadline = g_get_monotonic_time() + agoge_seconds_to_us(seconds)};
}

/* Oclgrind numbers buffers as they are made, after the program's own constants, and uses a number
 * again once it is free. So the next buffer gets the number that this one had. */
static bool find_next_buffer(AgogeBuild *build, const AgogeWait *wait, uint64_t *number,
                             GError **error)
{
    const AgogeType *type = agoge_type_number(AGOGE_ULONG, 1);
    g_autoptr(AgogeSignature) signature = agoge_signature_new();
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    g_autoptr(AgogeArray) address = agoge_array_new(type, &(AgogeShape){1, {1}}, error);
    if (!address)
        return false;

    AgogeKernel *kernel = agoge_signature_add_kernel(signature, "agoge_find_address", NULL);
    agoge_kernel_add_param(kernel, &(AgogeParam){.name = "address",
                                                 .kind = AGOGE_KIND_BUFFER,
                                                 .space = AGOGE_SPACE_GLOBAL,
                                                 .use = AGOGE_USE_WRITTEN,
                                                 .type = type});
    agoge_settings_set_array(settings, "address", address);
    agoge_settings_set_sizes(settings, "global", &(AgogeSizesOption){{1, {1}}});

    g_autoptr(AgogePlan) plan =
        agoge_plan_new(&(AgogePlanRequest){signature, kernel, settings}, NULL, error);
    if (!plan || !agoge_replay(build, plan, NULL, &address, 0, wait, error))
        return false;
    *number = *(const uint64_t *)agoge_array_get_data(address) >> AGOGE_OCLGRIND_OFFSET_BITS;
    return true;
}

static bool simulate(AgogeSession *session, const AgogeSimulation *simulation,
                     AgogeSimulated *outcome, GError **error)
{
    const AgogeDevice *device = agoge_session_find_device(session, NULL, NULL);
    if (!device)
        return agoge_fail(
            error, AGOGE_ERROR_MISSING,
            "%s does not load as an OpenCL driver; install the package oclgrind again",
            simulation->library);

    g_autofree char *functions = agoge_sample_write_prelude(&simulation->sample);
    g_autofree char *prelude =
        g_strconcat(functions, helpers, simulation->wraps_images ? image_wrappers : "", NULL);
    g_autoptr(AgogeSource) source = agoge_source_wrap(simulation->trial->source, prelude, NULL);
    AgogeRunner *runner = agoge_session_get_runner(session, device);
    AgogeWait wait = wait_for(session, BUILD_SECONDS);
    g_autoptr(AgogeBuild) build = agoge_build_start(runner, source, &wait, error);
    outcome->values =
        build ? agoge_trial_copy_values(simulation->trial, simulation->most_bytes, error) : NULL;
    if (!outcome->values || !agoge_build_finish(build, &wait, error) ||
        !find_next_buffer(build, &wait, &outcome->first_buffer, error))
        return false;

    AgogeGrid grid = agoge_sample_get_small_grid(&simulation->sample);
    gint64 start = g_get_monotonic_time();
    wait = wait_for(session, simulation->most_seconds);
    bool has_run =
        agoge_trial_replay(simulation->trial, build, &grid, outcome->values, &wait, error);
    outcome->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return has_run;
}

bool agoge_oclgrind_run(AgogeJob *job, const AgogeSimulation *simulation, AgogeSimulated *outcome,
                        GError **error)
{
    /* A file without a name is not left behind, however this process ends. */
    int log_fd = memfd_create("agoge-log", MFD_CLOEXEC);
    if (log_fd < 0)
        return agoge_fail_errno(error, "cannot make a file for the log");
    g_autofree char *log_path = g_strdup_printf("/proc/%d/fd/%d", getpid(), log_fd);
    AgogeSession *session = start_session(job, simulation, log_path);
    bool has_run = simulate(session, simulation, outcome, error);
    agoge_session_unref(session);

    g_autofree char *log = NULL;
    if (outcome->first_buffer && g_file_get_contents(log_path, &log, NULL, NULL))
        outcome->entries = agoge_oclgrind_log_parse(log);
    close(log_fd);
    if (has_run && !outcome->entries)
        return agoge_fail(error, AGOGE_ERROR_DEVICE, "its log cannot be read from %s", log_path);

    for (guint i = 0; has_run && i < outcome->entries->len; i++) {
        const AgogeLogEntry *entry = &g_array_index(outcome->entries, AgogeLogEntry, i);
        if (g_str_has_prefix(entry->headline, "OCLGRIND FATAL"))
            return agoge_fail(error, AGOGE_ERROR_CRASHED, "%s",
                              entry->remark ? entry->remark : entry->headline);
    }
    return has_run;
}

void agoge_simulated_clear(AgogeSimulated *outcome)
{
    g_clear_pointer(&outcome->entries, g_array_unref);
    g_clear_pointer(&outcome->values, g_ptr_array_unref);
}
