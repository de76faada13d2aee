/* The second opinion: as many work-groups of a trial as Oclgrind can run in about a second. */
#include <string.h>

#include "model/each.h"
#include "model/extent.h"
#include "tools/check/oclgrind.h"

/* Oclgrind's race detector takes about 50 bytes for each byte of a buffer. */
#define MOST_BYTES_FOR_RACES ((size_t)2 << 20)

#define SECONDS_OF_WORK 0.5
#define MOST_SECONDS_OF_A_ROUND 5.0
#define MOST_GROWTH 256.0

/* Races between groups need neighbours, and the ends of the grid are where bounds fail. */
#define FEWEST_GROUPS 4

/* So many work-items are always tried, so that a small check does not depend on the clock. */
#define SMALL_GRID 4096

static size_t count_work_items(const AgogeSample *sample, size_t n_groups)
{
    return n_groups * agoge_count_items(sample->grid.local);
}

static bool executes(const AgogeLogSite *site, const char *words)
{
    return site->instruction && strstr(site->instruction, words);
}

/* It takes a plain look before an atomic for a race, and so any order that atomics make. */
static bool is_false_alarm(const AgogeTrial *trial, const AgogeLogEntry *entry)
{
    return strstr(entry->headline, "data race") &&
           (executes(&entry->sites[0], "atom") || executes(&entry->sites[1], "atom") ||
            trial->rewrite->traits & AGOGE_TRAIT_FENCES);
}

/* The inspection has found nothing, so one of the two is wrong. */
static void pass_on_complaints(AgogeCheck *check, const AgogeTrial *trial, const GArray *entries)
{
    for_each_in (const AgogeLogEntry, entry, entries) {
        const AgogeLogSite *site = entry->sites;
        const char *file = agoge_source_find_path(trial->module->source, site->file);
        AgogeFinding finding = {
            AGOGE_TOPIC_SIMULATOR,
            trial->kernel,
            {file && site->line ? (AgogePlace){file, site->line} : trial->kernel->place},
            .excuse = "the checks on the device did not see that"};

        if (!is_false_alarm(trial, entry))
            agoge_check_report(check, &finding, "Oclgrind reports: %s", entry->headline);
    }
}

static bool run_round(AgogeCheck *check, AgogeOclgrindRun *simulation, double *seconds,
                      GError **error)
{
    AgogeTrial *trial = simulation->trial;
    g_auto(AgogeSimulated) outcome = {0};

    if (!agoge_oclgrind_run(check->job, simulation, &outcome, error))
        return false;
    pass_on_complaints(check, trial, outcome.entries);
    *seconds = outcome.seconds;
    g_clear_pointer(&trial->simulated, g_ptr_array_unref);
    trial->simulated = g_steal_pointer(&outcome.values);
    trial->is_sampled =
        agoge_sample_count_taken(&simulation->sample) < agoge_sample_count_all(&simulation->sample);
    return true;
}

/* Rounds of growing size. Returns the number of groups in the last one that was completed. */
static size_t run_rounds(AgogeCheck *check, AgogeOclgrindRun *simulation, GError **error)
{
    AgogeSample *sample = &simulation->sample;
    size_t all = agoge_sample_count_all(sample);
    double budget = SECONDS_OF_WORK / CLAMP(check->trials->len, 1, 4), first_seconds = 0;
    size_t done = 0;

    for (double seconds; run_round(check, simulation, &seconds, error);) {
        done = agoge_sample_count_taken(sample);
        first_seconds = done == 1 ? seconds : first_seconds;
        /* The first round is mostly the setting up of buffers, which does not grow. */
        double work = done == 1 ? seconds : MAX(seconds - first_seconds, seconds / 8);
        double growth = done == 1 ? MIN(budget / MAX(work, 1e-3), MOST_GROWTH) : 1;
        double fitting = (double)done * simulation->most_seconds / MAX(work, 1e-3) / 2;
        size_t least = count_work_items(sample, all) <= SMALL_GRID ? all : FEWEST_GROUPS;
        size_t next = (size_t)MAX(growth * (double)done, MIN((double)least, fitting));

        agoge_job_report_progress(check->job, "simulated work-group", done, all);
        if ((next < 2 * done && next < all) || !agoge_sample_grow(sample, next))
            break;
    }
    return done;
}

static void remark_on_extent(AgogeCheck *check, const AgogeSample *sample, size_t done,
                             const GError *failure)
{
    size_t all = agoge_sample_count_all(sample);

    if (done == 0 && g_error_matches(failure, AGOGE_ERROR, AGOGE_ERROR_TIMEOUT))
        agoge_check_remark(check, AGOGE_TOPIC_SIMULATOR,
                           "it did not finish one work-group in time");
    else if (done == 0 && g_error_matches(failure, AGOGE_ERROR, AGOGE_ERROR_BUILD))
        agoge_check_remark(check, AGOGE_TOPIC_SIMULATOR, "it cannot build this source");
    else if (done == 0)
        agoge_check_remark(check, AGOGE_TOPIC_SIMULATOR, "it failed: %s", failure->message);
    else if (done < all)
        agoge_check_remark(check, AGOGE_TOPIC_SIMULATOR, "in %zu of %zu work-items",
                           count_work_items(sample, done), count_work_items(sample, all));
}

void agoge_check_simulate(AgogeCheck *check, AgogeTrial *trial)
{
    g_autofree char *library = agoge_oclgrind_find();
    size_t n_bytes = 0;

    if (!library) {
        agoge_check_remark(check, AGOGE_TOPIC_SIMULATOR, "it is not installed");
        return;
    }
    for (size_t i = 0; i < trial->kernel->n_params; i++)
        n_bytes +=
            agoge_trial_owns_memory(trial, i) ? agoge_array_get_size(trial->values->pdata[i]) : 0;

    AgogeOclgrindRun simulation = {library, trial, agoge_sample_new(&trial->grid),
                                   n_bytes <= MOST_BYTES_FOR_RACES, MOST_SECONDS_OF_A_ROUND};
    g_autoptr(GError) failure = NULL;
    size_t done = run_rounds(check, &simulation, &failure);

    check->topics[AGOGE_TOPIC_SIMULATOR].has_run |= done > 0;
    remark_on_extent(check, &simulation.sample, done, failure);
}
