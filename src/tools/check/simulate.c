/* How much of each trial the simulator gets: as many work-groups as it can run in a few seconds. */
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"
#include "tools/check/oclgrind.h"

/* Oclgrind's race detector takes about 50 bytes for each byte of a buffer. */
#define MOST_BYTES_FOR_RACES ((size_t)2 << 20)

#define SECONDS_FOR_DEFAULT_GRID 2.0
#define SECONDS_FOR_GIVEN_GRID 6.0
#define MOST_SECONDS_OF_A_ROUND 15.0
#define LEAST_SECONDS_OF_A_ROUND 3.0 /* whatever --timeout says */
#define MOST_GROWTH 32.0

/* Races between groups need neighbours, and the ends of the grid are where bounds fail. */
#define FEWEST_GROUPS 4

/* So many work-items are always tried, so that a small check does not depend on the clock. */
#define SMALL_GRID 4096

static size_t count_work_items(const AgogeSample *sample, size_t n_groups)
{
    return n_groups * sample->grid.local[0] * sample->grid.local[1] * sample->grid.local[2];
}

/* The uninitialised-value plugin is the part of Oclgrind that gives up or crashes most. */
static bool run_round(AgogeCheck *check, AgogeSimulation *simulation, double *seconds,
                      GError **error)
{
    AgogeTrial *trial = simulation->trial;
    g_auto(AgogeSimulated) outcome = {0};
    g_autoptr(GError) failure = NULL;
    bool has_run = agoge_oclgrind_run(check->job, simulation, &outcome, &failure);

    if (!has_run && failure->code == AGOGE_ERROR_CRASHED && simulation->finds_uninitialised) {
        agoge_check_remark(check, AGOGE_TOPIC_UNINITIALISED,
                           "Oclgrind cannot follow them through this kernel");
        simulation->finds_uninitialised = false;
        return run_round(check, simulation, seconds, error);
    }
    if (outcome.entries)
        agoge_check_translate(check, simulation, &outcome);
    *seconds = outcome.seconds;
    if (!has_run)
        return agoge_fail_as(error, failure);
    if (!simulation->wraps_images && simulation->most_bytes == SIZE_MAX) {
        g_clear_pointer(&trial->simulated, g_ptr_array_unref);
        trial->simulated = g_steal_pointer(&outcome.values);
        trial->is_sampled = agoge_sample_count_taken(&simulation->sample) <
                            agoge_sample_count_all(&simulation->sample);
    }
    return true;
}

/* Rounds of growing size. Returns the number of groups in the last one that was completed. */
static size_t run_rounds(AgogeCheck *check, AgogeSimulation *simulation, double budget,
                         GError **error)
{
    AgogeSample *sample = &simulation->sample;
    size_t all = agoge_sample_count_all(sample);
    double first_seconds = 0;
    size_t done = 0;

    for (double seconds; run_round(check, simulation, &seconds, error);) {
        done = agoge_sample_count_taken(sample);
        first_seconds = done == 1 ? seconds : first_seconds;
        /* The first round is mostly the setting up of buffers, which does not grow. */
        double work = done == 1 ? seconds : MAX(seconds - first_seconds, seconds / 8);
        double growth = MIN(budget / MAX(work, 1e-3), MOST_GROWTH);
        double fitting = (double)done * simulation->most_seconds / MAX(work, 1e-3) / 2;
        size_t least = count_work_items(sample, all) <= SMALL_GRID ? all : FEWEST_GROUPS;
        size_t next = (size_t)MAX(growth * (double)done, MIN((double)least, fitting));

        agoge_job_report_progress(check->job, "simulated work-group", done, all);
        if ((next < 2 * done && next < all) || !agoge_sample_grow(sample, next))
            break;
    }
    return done;
}

static bool covers(const AgogeSimulation *simulation, AgogeTopic topic)
{
    if (simulation->wraps_images)
        return topic == AGOGE_TOPIC_UNINITIALISED && simulation->finds_uninitialised;
    if (topic == AGOGE_TOPIC_RACE)
        return simulation->finds_races;
    return simulation->most_bytes == SIZE_MAX &&
           (topic != AGOGE_TOPIC_UNINITIALISED || simulation->finds_uninitialised);
}

static char *describe_pass(const AgogeSimulation *simulation, size_t done, const GError *failure)
{
    const AgogeSample *sample = &simulation->sample;
    size_t all = agoge_sample_count_all(sample);

    if (done == 0 && g_error_matches(failure, AGOGE_ERROR, AGOGE_ERROR_TIMEOUT))
        return g_strdup("Oclgrind did not finish one work-group in time");
    if (done == 0 && g_error_matches(failure, AGOGE_ERROR, AGOGE_ERROR_BUILD))
        return g_strdup("Oclgrind cannot build this source");
    if (done == 0 && failure)
        return g_strconcat("Oclgrind failed: ", failure->message, NULL);
    if (done == all && !sample->is_start_only)
        return NULL;
    return g_strdup_printf("in %zu of %zu work-items%s", count_work_items(sample, done),
                           count_work_items(sample, all),
                           sample->is_start_only ? ", and the start of each buffer" : "");
}

static bool run_pass(AgogeCheck *check, AgogeSimulation simulation, double budget, GError **error)
{
    const AgogeKernel *kernel = simulation.trial->kernel;
    g_autoptr(GError) failure = NULL;
    size_t done = run_rounds(check, &simulation, budget, &failure);
    if (failure && (failure->code == AGOGE_ERROR_MISSING || failure->code == AGOGE_ERROR_CANCELLED))
        return agoge_fail_as(error, failure);

    g_autofree char *extent = describe_pass(&simulation, done, failure);
    for (AgogeTopic topic = AGOGE_TOPIC_RACE; topic <= AGOGE_TOPIC_DIVISION; topic++) {
        check->topics[topic].has_run |= covers(&simulation, topic) && done > 0;
        if (covers(&simulation, topic) && extent)
            agoge_check_remark(check, topic, "%s", extent);
    }
    if (simulation.wraps_images)
        return true;
    if (done == 0)
        agoge_diagnostics_add(check->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                              "kernel '%s' was not simulated: %s", kernel->name, extent);
    else if (extent && !simulation.sample.is_start_only)
        agoge_diagnostics_add(
            check->result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
            "the grid of '%s' was shrunk for the simulator, to the work-groups at "
            "its ends; smaller inputs are simulated whole",
            kernel->name);
    return agoge_job_announce(check->job, true);
}

static bool simulate_trial(AgogeCheck *check, const char *library, AgogeTrial *trial,
                           GError **error)
{
    size_t n_bytes = 0;
    size_t n_memories = 0;
    bool has_images = false;
    for (size_t i = 0; i < trial->kernel->n_params; i++) {
        if (agoge_trial_owns_memory(trial, i)) {
            n_bytes += agoge_array_get_size(trial->values->pdata[i]);
            n_memories++;
            has_images |= trial->kernel->params[i]->kind == AGOGE_KIND_IMAGE;
        }
    }

    double timeout = agoge_job_get_options(check->job)->timeout ?: MOST_SECONDS_OF_A_ROUND;
    bool is_large = n_bytes > MOST_BYTES_FOR_RACES;
    double budget = (trial->grid.origin == AGOGE_ORIGIN_GIVEN ? SECONDS_FOR_GIVEN_GRID
                                                              : SECONDS_FOR_DEFAULT_GRID) /
                    CLAMP(check->trials->len, 1, 4) / (is_large ? 2 : 1);
    AgogeSimulation simulation = {
        .library = library,
        .trial = trial,
        .sample = agoge_sample_new(&trial->grid),
        .finds_races = !is_large,
        .finds_uninitialised = !has_images,
        .most_bytes = SIZE_MAX,
        .most_seconds = CLAMP(timeout, LEAST_SECONDS_OF_A_ROUND, MOST_SECONDS_OF_A_ROUND),
    };
    if (!run_pass(check, simulation, budget, error))
        return false;

    AgogeSimulation wrapped = simulation;
    wrapped.finds_races = false;
    wrapped.finds_uninitialised = true;
    wrapped.wraps_images = true;
    wrapped.most_seconds = LEAST_SECONDS_OF_A_ROUND;
    if (has_images && !run_pass(check, wrapped, budget / 4, error))
        return false;

    /* Large buffers get a pass of their own for races, on their start alone. */
    simulation.sample.is_start_only = true;
    simulation.finds_races = true;
    simulation.finds_uninitialised = false;
    simulation.most_bytes = MOST_BYTES_FOR_RACES / MAX(n_memories, 1);
    return !is_large || run_pass(check, simulation, budget / 2, error);
}

void agoge_check_simulate(AgogeCheck *check, AgogeTrial *trial)
{
    const size_t *global = trial->grid.global;

    trial->is_simulated = true;
    if (check->missing || global[0] * global[1] * global[2] == 0)
        return;

    g_autofree char *library = agoge_oclgrind_find(&check->missing);
    if (library && simulate_trial(check, library, trial, &check->missing))
        return;
    for (AgogeTopic topic = AGOGE_TOPIC_RACE; topic <= AGOGE_TOPIC_DIVISION; topic++)
        agoge_check_remark(check, topic, "needs Oclgrind");

    /* Said at once, since the report that names the cause may never come. */
    agoge_diagnostics_add(check->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                          "without Oclgrind, a barrier that only some work-items reach is not "
                          "found, and can hang this check; %s sets a limit",
                          agoge_word_setter("timeout"));
    agoge_job_announce(check->job, true);
}
