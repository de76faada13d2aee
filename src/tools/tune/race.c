/* Clocks, caches and other programs change a device's speed by more than finalists differ. So the
 * finalists stay on the device together, in one worker, and take many short turns. */
#include "tools/tune/search.h"

#define FEWEST_ROUNDS 3
#define FEWEST_ROUNDS_TO_SETTLE 30 /* a shorter run of luck can look stable */
#define SHARE_OF_SEARCH 0.4
#define SHARE_OF_BUDGET 0.1

static const AgogeEffort short_turn = {1, 10, 0.003};

/* For data so large that each turn starts with an upload. */
static const AgogeEffort long_turn = {2, 200, 0.06};

typedef struct {
    AgogeSearch *search;
    const GPtrArray *timings;
    AgogeAttempt *attempts; /* as the timings; empty for one that is not on the device */
    bool all_fit;
} Race;

static void clear_device(const Race *race)
{
    for (guint i = 0; i < race->timings->len; i++)
        agoge_attempt_clear(&race->attempts[i]);
}

static void take_turn(const Race *race, guint index)
{
    AgogeTiming *timing = race->timings->pdata[index];
    AgogeAttempt *attempt = &race->attempts[index];

    if (!attempt->stopwatch) {
        *attempt = agoge_search_make_attempt(race->search, 0, timing);
        agoge_search_try(race->search, attempt, 1, true);
    }
    if (attempt->error ||
        !agoge_stopwatch_sample(attempt->stopwatch, race->all_fit ? short_turn : long_turn, timing,
                                &attempt->error)) {
        agoge_timing_set_failure(timing, attempt->error);
        /* It may have taken the worker with it. */
        clear_device(race);
    } else if (!race->all_fit) {
        agoge_attempt_clear(attempt);
    }
}

static double find_best_ms(const GPtrArray *timings)
{
    g_autoptr(GPtrArray) ranked = agoge_timings_rank(timings);
    return ranked->len > 0 ? ((const AgogeTiming *)ranked->pdata[0])->median_ms : 0;
}

/* Returns whether another round could still change the outcome. */
static bool run_round(const Race *race, unsigned round)
{
    guint count = race->timings->len;
    double best_ms = find_best_ms(race->timings);
    bool are_settled = round >= FEWEST_ROUNDS_TO_SETTLE;
    unsigned n_running = 0;

    for (guint i = 0; i < count && !agoge_search_is_cancelled(race->search); i++) {
        /* There and back, so that none always follows the same one. */
        guint index = round % 2 ? count - 1 - i : i;
        const AgogeTiming *timing = race->timings->pdata[index];
        if (timing->failure ||
            (round >= FEWEST_ROUNDS && agoge_timing_is_hopeless(timing, best_ms)))
            continue;
        take_turn(race, index);
        are_settled &= timing->is_stable;
        n_running++;
    }
    agoge_search_show_progress(race->search);
    return n_running > 1 && !are_settled;
}

void agoge_search_race(AgogeSearch *search, const GPtrArray *timings)
{
    g_autofree AgogeAttempt *attempts = g_new0(AgogeAttempt, timings->len);
    Race race = {search, timings, attempts, timings->len <= MAX(search->room, 1)};
    double start = agoge_search_get_elapsed(search);
    double end = start + MIN(SHARE_OF_SEARCH * start, SHARE_OF_BUDGET * search->budget);

    for (unsigned round = 0;; round++) {
        bool is_open = run_round(&race, round);
        if (round + 1 >= FEWEST_ROUNDS && (!is_open || agoge_search_get_elapsed(search) >= end))
            break;
    }
    clear_device(&race);
}
