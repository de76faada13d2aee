#include "tools/check/oclgrind.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/error.h"

#define LIBRARY "liboclgrind-rt-icd.so"
#define BUILD_SECONDS 60

/* Optimised code has no true lines. */
#define BUILD_OPTIONS "-cl-opt-disable"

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

char *agoge_oclgrind_find(void)
{
    const char *given = g_getenv("AGOGE_OCLGRIND");

    if (!given || !*given)
        return find_beside_command() ?: find_under("{/usr/local,/usr}");
    return g_file_test(given, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(given, NULL) : NULL;
}

static AgogeSession *start_session(const AgogeJob *job, const AgogeOclgrindRun *simulation,
                                   const char *log_path)
{
    const AgogeDevice *real = agoge_job_get_device(job);
    char *const environment[] = {
        g_strconcat("OCL_ICD_VENDORS=", simulation->library, NULL),
        g_strconcat("OCL_ICD_FILENAMES=", simulation->library, NULL),
        g_strconcat("OCLGRIND_LOG=", log_path, NULL),
        g_strdup("OCLGRIND_BUILD_OPTIONS=" BUILD_OPTIONS),
        g_strdup_printf("OCLGRIND_DATA_RACES=%d", simulation->finds_races),
        g_strdup("OCLGRIND_UNINITIALIZED=0"),
        g_strdup("OCLGRIND_MAX_ERRORS=100"),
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

static bool simulate(AgogeSession *session, const AgogeOclgrindRun *simulation,
                     AgogeSimulated *outcome, GError **error)
{
    const AgogeDevice *device = agoge_session_find_device(session, NULL, NULL);
    if (!device)
        return agoge_fail(
            error, AGOGE_ERROR_MISSING,
            "%s does not load as an OpenCL driver; install the package oclgrind again",
            simulation->library);

    g_autofree char *functions = agoge_sample_write_prelude(&simulation->sample);
    g_autofree char *prelude = g_strconcat(functions, "#define AGOGE_MARK (void)0\n", NULL);
    /* The rewritten text has the branches of #if that the real device takes. */
    g_autoptr(AgogeSource) expanded =
        agoge_source_rewrite(simulation->trial->module->source, simulation->trial->rewrite->text);
    g_autoptr(AgogeSource) source = agoge_source_wrap(expanded, prelude, NULL);
    AgogeRunner *runner = agoge_session_get_runner(session, device);
    AgogeWait wait = wait_for(session, BUILD_SECONDS);
    g_autoptr(AgogeBuild) build = agoge_build_start(runner, source, &wait, error);
    outcome->values = build ? agoge_trial_copy_values(simulation->trial, error) : NULL;
    if (!outcome->values || !agoge_build_finish(build, &wait, error))
        return false;

    AgogeGrid grid = agoge_sample_get_small_grid(&simulation->sample);
    gint64 start = g_get_monotonic_time();
    wait = wait_for(session, simulation->most_seconds);
    bool has_run = agoge_trial_replay(simulation->trial, &(AgogeModule){.build = build}, &grid,
                                      outcome->values, &wait, error);
    outcome->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return has_run;
}

bool agoge_oclgrind_run(AgogeJob *job, const AgogeOclgrindRun *simulation, AgogeSimulated *outcome,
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
    if (has_run && g_file_get_contents(log_path, &log, NULL, NULL))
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
