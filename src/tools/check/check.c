/* `agoge check`: an inspected run, a plain one that is watched, and then the checks on the results
 * of its launches. */
#include "tools/check/check.h"

#include <string.h>

#include "model/error.h"
#include "model/wording.h"

/* A loop may plan its step anew in every round. */
#define MOST_TRIALS_OF_A_KERNEL 3

static void check_clear(AgogeCheck *check)
{
    g_ptr_array_unref(check->trials);
    g_clear_pointer(&check->devices, g_ptr_array_unref);
    for (AgogeTopic topic = 0; topic < AGOGE_N_TOPICS; topic++)
        g_free(check->topics[topic].remark);
    g_hash_table_unref(check->seen);
    json_array_unref(check->findings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeCheck, check_clear)

static bool add_trial(AgogeExecutor *executor, const AgogeTask *task, uint64_t round, void *data,
                      GError **error)
{
    AgogeCheck *check = data;
    size_t n_alike = 0;

    for (guint i = 0; i < check->trials->len; i++) {
        const AgogeTrial *known = check->trials->pdata[i];
        n_alike += known->kernel == task->kernel;
        if (known->plan == task->plan || n_alike == MOST_TRIALS_OF_A_KERNEL)
            return true;
    }

    g_autoptr(GError) failure = NULL;
    AgogeTrial *trial = agoge_trial_capture(executor, task, round, &failure);
    if (!trial) {
        agoge_check_note_gap(check, AGOGE_TOPIC_UNWRITTEN, "kernel '%s' cannot be repeated: %s",
                             task->kernel->name, failure->message);
        return true;
    }
    g_ptr_array_add(check->trials, trial);
    return true;
}

/* The first device runs the job. Without --device, every other one is compared with it. */
static bool choose_devices(AgogeCheck *check, GError **error)
{
    const char *choice = agoge_job_get_options(check->job)->device;

    check->devices = agoge_job_find_devices(check->job, choice ?: "all", error);
    if (check->devices && choice && check->devices->len > 1)
        agoge_job_keep_to_device(check->job, check->devices->pdata[0]);
    return check->devices != NULL;
}

static bool inspect(AgogeCheck *check, AgogeSaver *saver, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    if (!agoge_job_prepare_despite_overruns(check->job, &refusal, error) ||
        !agoge_saver_check(saver, error))
        return false;

    bool has_run = agoge_check_inspect(check, error);
    for (AgogeTopic topic = AGOGE_TOPIC_RACE; has_run && topic <= AGOGE_TOPIC_UNDEFINED; topic++)
        check->topics[topic].has_run = true;
    return has_run && (!refusal || agoge_fail_as(error, refusal));
}

static bool run_watched(AgogeCheck *check, AgogeSaver *saver, GError **error)
{
    AgogeJob *job = check->job;
    AgogeObserver observer = {.before_launch = add_trial, .data = check};

    agoge_job_add_observer(job, &observer);
    bool is_fine = agoge_job_run_unsaved(job, saver, error);
    agoge_job_remove_observer(job, &observer);
    check->topics[AGOGE_TOPIC_RUN].has_run = true;
    check->has_run = is_fine || (*error)->code == AGOGE_ERROR_MISMATCH;

    /* The run may have failed before it came to some of the launches that were queued. */
    for (guint i = check->trials->len; i-- > 0;) {
        const AgogeTrial *trial = check->trials->pdata[i];
        if (!agoge_snapshot_has_arrived(trial->snapshot))
            g_ptr_array_remove_index(check->trials, i);
    }
    if (check->has_run && !agoge_settings_has_steps(agoge_job_get_settings(job)) &&
        check->result->times.iterations == 1 && check->trials->len == 1)
        agoge_trial_take_outcome(check->trials->pdata[0], agoge_job_get_executor(job));
    return is_fine;
}

GPtrArray *agoge_check_replay(AgogeCheck *check, AgogeTrial *trial, const AgogeDevice *device,
                              const AgogeGrid *grid, const bool *is_poisoned, GError **error)
{
    AgogeRunner *runner = agoge_session_get_runner(agoge_job_get_session(check->job), device);
    AgogeWait wait = agoge_wait_for_build(agoge_job_get_context(check->job));
    g_autoptr(GPtrArray) values = agoge_trial_copy_values(trial, error);
    g_autoptr(AgogeBuild) build =
        values ? agoge_build_start(runner, trial->module->source, &wait, error) : NULL;
    if (!build || !agoge_build_finish(build, &wait, error))
        return NULL;

    for (guint i = 0; is_poisoned && i < values->len; i++) {
        if (is_poisoned[i])
            memset(agoge_array_get_data(values->pdata[i]), AGOGE_POISON,
                   agoge_array_get_size(values->pdata[i]));
    }
    wait.patience = agoge_seconds_to_us(agoge_job_get_options(check->job)->timeout);
    AgogeModule module = *trial->module;
    module.build = build;
    bool has_run = agoge_trial_replay(trial, &module, grid, values, &wait, error);
    agoge_runner_tidy(runner);
    if (has_run && device == agoge_job_get_device(check->job) && !trial->is_reproduced)
        trial->is_reproduced = agoge_trial_has_outcome(trial, values);
    return has_run ? g_steal_pointer(&values) : NULL;
}

static bool examine_trial(AgogeCheck *check, AgogeTrial *trial, GError **error)
{
    AgogeWait wait = agoge_wait_for_build(agoge_job_get_context(check->job));

    trial->rewrite = agoge_module_rewrite(trial->module, agoge_job_get_device(check->job),
                                          trial->kernel, 0, &wait, error);
    if (!trial->rewrite)
        return false;
    if (check->topics[AGOGE_TOPIC_UNINITIALISED].n_findings == 0)
        agoge_check_unwritten(check, trial);
    if (!agoge_check_skip_if_undefined(check, AGOGE_TOPIC_SIMULATOR))
        agoge_check_simulate(check, trial);
    agoge_check_runs(check, trial);
    agoge_check_devices(check, trial);
    return true;
}

static bool check_results(AgogeCheck *check, GError **error)
{
    for (guint i = 0; i < check->trials->len; i++) {
        if (!examine_trial(check, check->trials->pdata[i], error))
            return false;
    }
    /* An unset value may be NaN, and a compiler may drop its store: one fault, found already. */
    if (check->topics[AGOGE_TOPIC_UNINITIALISED].n_findings == 0)
        agoge_check_non_finite(check);
    return true;
}

static bool is_kernels_fault(const GError *failure)
{
    return agoge_error_get_exit_status(failure) == 1 && failure->code != AGOGE_ERROR_CANCELLED &&
           failure->code != AGOGE_ERROR_DEVICE;
}

static void report_failure(AgogeCheck *check, const GError *failure)
{
    AgogeFinding finding = {check->has_run ? AGOGE_TOPIC_EXPECT : AGOGE_TOPIC_RUN,
                            .facts = agoge_error_to_diagnostic(failure)};

    if (failure->code == AGOGE_ERROR_TIMEOUT && !check->topics[AGOGE_TOPIC_RUN].has_run)
        finding.advice = "with its checks, a kernel takes several times as long as in a run";
    if (failure->code != AGOGE_ERROR_CHECK)
        agoge_check_report(check, &finding, "%s", failure->message);
}

static void explain_skips(AgogeCheck *check)
{
    const char *reason =
        check->has_strayed ? "the check ended at that launch" : "the run did not finish";

    if (check->has_run)
        reason = check->topics[AGOGE_TOPIC_UNINITIALISED].n_findings > 0
                     ? "another finding leaves them undefined"
                     : "there is nothing to look at";
    for (AgogeTopic topic = 0; topic < AGOGE_N_TOPICS; topic++) {
        if (!check->topics[topic].has_run && check->topics[topic].n_findings == 0)
            agoge_check_remark(check, topic, "%s", reason);
    }
}

/* `failure` is that of the run, or NULL. */
static bool examine(AgogeCheck *check, const GError *failure, GError **error)
{
    if (*agoge_job_get_options(check->job)->expected)
        check->topics[AGOGE_TOPIC_EXPECT].has_run = check->has_run;
    else
        agoge_check_remark(check, AGOGE_TOPIC_EXPECT, "none is given with %s",
                           agoge_word_setter("expect"));
    if (check->has_run && !check_results(check, error))
        return false;
    if (g_cancellable_is_cancelled(
            agoge_session_get_cancellable(agoge_job_get_session(check->job))))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
    if (failure)
        report_failure(check, failure);
    explain_skips(check);

    size_t count = agoge_check_publish(check);
    if (count > 0)
        return agoge_fail(error, AGOGE_ERROR_CHECK, "the check has %zu finding%s", count,
                          count == 1 ? "" : "s");
    return agoge_check_is_whole(check, error);
}

bool agoge_job_check(AgogeJob *job, GError **error)
{
    g_auto(AgogeCheck) check = {
        .job = job,
        .result = agoge_job_get_result(job),
        .trials = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_trial_free),
        .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .findings = json_array_new(),
    };
    agoge_job_drop_project_outputs(job);
    agoge_job_get_context(job)->pace = AGOGE_PACE_AS_PLANNED;
    if (!choose_devices(&check, error) || !agoge_job_need_source(job, "check", error))
        return false;

    g_autoptr(AgogeSaver) saver = agoge_saver_new(job);
    g_autoptr(GError) failure = NULL;
    if (!(inspect(&check, saver, &failure) && run_watched(&check, saver, &failure)) &&
        !is_kernels_fault(failure))
        return agoge_job_announce(job, agoge_fail_as(error, failure));
    return agoge_job_announce(job,
                              examine(&check, failure, error) && agoge_saver_finish(saver, error));
}
