/* The state of `agoge tune`, for the files of this folder. */
#pragma once

#include "tools/tune/strategy.h"

/* A variant has to take less than this share of another's time to replace it. */
#define AGOGE_WORTHWHILE 0.98

typedef struct {
    AgogeJob *job;
    AgogeResult *result;     /* the job's, with the timings so far; the default's is the first */
    GPtrArray *params;       /* of AgogeVariation */
    AgogeSettings *settings; /* what the variants have in common */
    GHashTable *constants;   /* name -> an input that they share */
    AgogeResult *reference;  /* of the default variant */
    GPtrArray *lanes;        /* sessions, which build and first launch variants side by side */
    unsigned room;           /* for so many variants' data on the device at once */
    char *journal_path;
    GHashTable *journal; /* label -> the entry that an earlier search wrote there */
    unsigned n_resumed;
    uint64_t n_variants; /* in the spaces so far */
    bool has_choice;     /* one of those had an axis */
    bool is_cut_short;   /* by the budget */
    bool has_converged;  /* a strategy has left some of them untried */

    /* After --param, a project's steps are searched one by one, each from the leader so far. */
    const AgogeTiming *leader;
    AgogeJob *prepared; /* the leader before the first step's turn; NULL until then */
    guint step;         /* whose turn it is, among a timing's */

    gint64 start;
    double budget;        /* in seconds */
    double first_seconds; /* that the default variant took to build and run once */
    double best_ms;
} AgogeSearch;

/* A variant that is being built and measured. */
typedef struct {
    AgogeTiming *timing;
    AgogeStopwatch *stopwatch; /* on the lane that has this attempt's index */
    bool only_builds;
    GAsyncQueue *finished; /* its thread puts it there */
    double seconds;        /* that this thread took */
    GError *error;
} AgogeAttempt;

/* journal.c. It opens once the search has its reference, and is emptied for --restart. */
void agoge_journal_open(AgogeSearch *search);
void agoge_journal_add(const AgogeSearch *search, const AgogeTiming *timing);

/* Fills in a timing by its label. False if that was not measured. */
bool agoge_journal_recall(const AgogeSearch *search, AgogeTiming *timing);

/* rounds.c */

/* The search's settings with those of a variant. */
AgogeSettings *agoge_search_make_settings(const AgogeSearch *search, const AgogeTiming *timing);

/* A stopwatch for the variant, on a lane's session. It borrows `timing`. */
AgogeAttempt agoge_search_make_attempt(const AgogeSearch *search, unsigned lane,
                                       AgogeTiming *timing);
void agoge_attempt_clear(AgogeAttempt *attempt);

/* Builds and checks the attempts side by side. Each that fails gets its error. With `is_final`, the
 * budget does not stop them. */
void agoge_search_try(AgogeSearch *search, AgogeAttempt *attempts, unsigned count, bool is_final);

/* The same, and then times them one after the other. */
void agoge_search_measure(AgogeSearch *search, AgogeAttempt *attempts, unsigned count);

/* Whether not even its fastest run comes near. */
bool agoge_timing_is_hopeless(const AgogeTiming *timing, double best_ms);

/* Runs the default variant, whose outputs and inputs become those of the search. */
bool agoge_search_set_reference(AgogeSearch *search, AgogeTiming *timing, GError **error);

double agoge_search_get_elapsed(const AgogeSearch *search); /* in seconds */
bool agoge_search_has_time(const AgogeSearch *search);
bool agoge_search_is_cancelled(const AgogeSearch *search);
void agoge_search_show_progress(const AgogeSearch *search);

bool agoge_search_fail_empty(const AgogeSearch *search, GError **error);

/* final.c: measures the best variants and the default again, in turns, and saves the winner, whose
 * forms are then tried. Its run becomes the job's result, which also gets the member "tune". */
bool agoge_search_hold_final(AgogeSearch *search, GError **error);
