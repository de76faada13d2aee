/* `agoge check`: a run that is watched, and then the checks on each of its launches. */
#include "tools/check/check.h"

#include <string.h>

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"

/* A loop may plan its step anew in every round. */
#define MOST_TRIALS_OF_A_KERNEL 3

static void check_clear(AgogeCheck *check)
{
    g_ptr_array_unref(check->trials);
    g_clear_pointer(&check->ahead, agoge_trial_free);
    g_clear_pointer(&check->devices, g_ptr_array_unref);
    for (AgogeTopic topic = 0; topic < AGOGE_N_TOPICS; topic++)
        g_free(check->topics[topic].remark);
    g_hash_table_unref(check->seen);
    json_array_unref(check->findings);
    g_clear_error(&check->missing);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeCheck, check_clear)

/* A project's values are known only once the steps before have run, so a step with a barrier is
 * simulated on the way. A --timeout is safeguard enough, and must not be spent on this. */
static bool simulate_on_the_way(AgogeCheck *check, AgogeExecutor *executor, AgogeTrial *trial,
                                GError **error)
{
    const AgogeBody *body = agoge_kernel_get_body(trial->kernel);

    if (!body || !(body->outline.barrier.line || body->outline.gave_up.line) ||
        agoge_job_get_options(check->job)->timeout > 0)
        return true;
    if (!agoge_executor_sync(executor, error))
        return false;

    agoge_check_simulate(check, trial);
    return check->topics[AGOGE_TOPIC_BARRIER].n_findings == 0 ||
           agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped at a barrier");
}

static void inherit_simulation(AgogeTrial *trial, AgogeTrial *ahead)
{
    trial->is_simulated = true;
    trial->is_sampled = ahead->is_sampled;
    for (size_t i = 0; i < trial->kernel->n_params; i++) {
        /* A plan does not know that two parameters are given one array. */
        if (agoge_trial_owns_memory(trial, i) != agoge_trial_owns_memory(ahead, i))
            return;
    }
    trial->simulated = g_steal_pointer(&ahead->simulated);
}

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
        agoge_diagnostics_add(check->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                              "kernel '%s' is not checked: %s", task->kernel->name,
                              failure->message);
        return true;
    }
    g_ptr_array_add(check->trials, trial);
    if (!check->ahead)
        return simulate_on_the_way(check, executor, trial, error);
    inherit_simulation(trial, check->ahead);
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

/* A plan that is refused for an overrun still serves the simulator, which shows the work-item. */
static AgogePlan *plan_anyway(const AgogeCheck *check)
{
    AgogeSignature *signature = check->result->signature;
    AgogePlanRequest request = {
        signature,
        agoge_signature_find_kernel(signature, agoge_job_get_options(check->job)->kernel, NULL),
        agoge_job_get_settings(check->job), .device = agoge_job_get_device(check->job)};

    if (check->result->plan)
        return agoge_plan_ref(check->result->plan);
    return request.kernel ? agoge_plan_new(&request, NULL, NULL) : NULL;
}

/* A divergent barrier can hang a device, so the simulator goes first where the values are known. */
static void simulate_ahead(AgogeCheck *check)
{
    if (agoge_settings_has_steps(agoge_job_get_settings(check->job)))
        return;
    g_autoptr(AgogePlan) plan = plan_anyway(check);

    check->ahead =
        plan ? agoge_trial_new_from_plan(plan, agoge_job_get_source(check->job, 0)) : NULL;
    if (check->ahead)
        agoge_check_simulate(check, check->ahead);
}

static bool run_watched(AgogeCheck *check, AgogeSaver *saver, GError **error)
{
    AgogeJob *job = check->job;
    bool is_prepared = agoge_job_prepare(job, error);

    if (is_prepared || (*error)->code == AGOGE_ERROR_OVERRUN)
        simulate_ahead(check);
    if (!is_prepared || check->topics[AGOGE_TOPIC_BARRIER].n_findings > 0)
        return is_prepared;

    AgogeObserver observer = {.before_launch = add_trial, .data = check};
    agoge_job_add_observer(job, &observer);
    bool is_fine = agoge_job_run_unsaved(job, saver, error);
    agoge_job_remove_observer(job, &observer);
    if (check->topics[AGOGE_TOPIC_BARRIER].n_findings > 0) {
        /* simulate_on_the_way() has ended the run. */
        g_clear_error(error);
        is_fine = true;
    } else {
        check->topics[AGOGE_TOPIC_RUN].has_run = true;
        check->has_run = is_fine || (*error)->code == AGOGE_ERROR_MISMATCH;
    }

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
    g_autoptr(GPtrArray) values = agoge_trial_copy_values(trial, SIZE_MAX, error);
    g_autoptr(AgogeBuild) build =
        values ? agoge_build_start(runner, trial->source, &wait, error) : NULL;
    if (!build || !agoge_build_finish(build, &wait, error))
        return NULL;

    for (guint i = 0; is_poisoned && i < values->len; i++) {
        if (is_poisoned[i])
            memset(agoge_array_get_data(values->pdata[i]), AGOGE_POISON,
                   agoge_array_get_size(values->pdata[i]));
    }
    wait.patience = agoge_seconds_to_us(agoge_job_get_options(check->job)->timeout);
    bool has_run = agoge_trial_replay(trial, build, grid, values, &wait, error);
    agoge_runner_tidy(runner);
    if (has_run && device == agoge_job_get_device(check->job) && !trial->is_reproduced)
        trial->is_reproduced = agoge_trial_has_outcome(trial, values);
    return has_run ? g_steal_pointer(&values) : NULL;
}

static void check_results(AgogeCheck *check)
{
    /* An unset value may be NaN, and a compiler may drop its store: one fault, found already. */
    bool is_defined = check->topics[AGOGE_TOPIC_UNINITIALISED].n_findings == 0;

    if (is_defined)
        agoge_check_non_finite(check);
    for (guint i = 0; i < check->trials->len; i++) {
        if (is_defined)
            agoge_check_unwritten(check, check->trials->pdata[i]);
        agoge_check_runs(check, check->trials->pdata[i]);
        agoge_check_devices(check, check->trials->pdata[i]);
    }
}

static bool is_kernels_fault(const GError *failure)
{
    return agoge_error_get_exit_status(failure) == 1 && failure->code != AGOGE_ERROR_CANCELLED &&
           failure->code != AGOGE_ERROR_DEVICE;
}

/* A bad access that the simulator found says the same as a crash or an overrun, and says more. */
static void report_failure(AgogeCheck *check, const GError *failure)
{
    AgogeFinding finding = {check->has_run ? AGOGE_TOPIC_EXPECT : AGOGE_TOPIC_RUN,
                            .facts = agoge_error_to_diagnostic(failure)};

    if (check->has_run || failure->code == AGOGE_ERROR_TIMEOUT ||
        check->topics[AGOGE_TOPIC_ACCESS].n_findings == 0) {
        agoge_check_report(check, &finding, "%s", failure->message);
    } else {
        check->topics[AGOGE_TOPIC_RUN].n_findings++;
        agoge_check_remark(check, AGOGE_TOPIC_RUN, "%s", failure->message);
    }
}

static void explain_skips(AgogeCheck *check, const GError *failure)
{
    const char *reason = failure ? "the run did not finish" : "the barrier could hang the device";

    if (check->has_run)
        reason = check->topics[AGOGE_TOPIC_UNINITIALISED].n_findings > 0
                     ? "another finding leaves them undefined"
                     : "there is nothing to look at";
    for (AgogeTopic topic = 0; topic < AGOGE_N_TOPICS; topic++) {
        if (!check->topics[topic].has_run)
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
    for (guint i = 0; i < check->trials->len; i++) {
        AgogeTrial *trial = check->trials->pdata[i];
        if (!trial->is_simulated)
            agoge_check_simulate(check, trial);
    }
    if (check->has_run)
        check_results(check);
    if (g_cancellable_is_cancelled(
            agoge_session_get_cancellable(agoge_job_get_session(check->job))))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
    if (failure)
        report_failure(check, failure);
    explain_skips(check, failure);

    size_t count = agoge_check_publish(check);
    if (count > 0)
        return agoge_fail(error, AGOGE_ERROR_CHECK, "the check has %zu finding%s", count,
                          count == 1 ? "" : "s");
    return !check->missing || agoge_fail_as(error, check->missing);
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
    if (!choose_devices(&check, error) || !agoge_job_need_source(job, "check", error))
        return false;

    g_autoptr(AgogeSaver) saver = agoge_saver_new(job);
    g_autoptr(GError) failure = NULL;
    if (!run_watched(&check, saver, &failure) && !is_kernels_fault(failure))
        return agoge_job_announce(job, agoge_fail_as(error, failure));
    return agoge_job_announce(job,
                              examine(&check, failure, error) && agoge_saver_finish(saver, error));
}
