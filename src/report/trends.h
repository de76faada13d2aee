/* The trends that a result keeps; see <agoge/unstable/trend.h>. */
#pragma once

#include <agoge/unstable/trend.h>

/* Where a run takes samples. */
typedef enum {
    AGOGE_SAMPLE_FETCHES,
    AGOGE_SAMPLE_ITERATIONS,
    AGOGE_SAMPLE_ROUNDS, /* of the loops and the repeated steps that no other loop holds */
} AgogeTrendMoment;

typedef struct {
    const char *name; /* interned */
    const char *loop; /* interned: whose rounds are counted; NULL for iterations */
    GArray *samples;
    uint64_t spacing, due;
    bool ends_early;     /* its last sample came before it was due, and gives way to the next */
    uint64_t last_write; /* the launch that the last sample has seen */
} AgogeTrend;

typedef struct AgogeTrends {
    AgogeTrendMoment sampling;
    GArray *items; /* of AgogeTrend */
} AgogeTrends;

AgogeTrends *agoge_trends_new(void);

/* These two take NULL. */
AgogeTrends *agoge_trends_copy(const AgogeTrends *trends);
void agoge_trends_free(AgogeTrends *trends);

/* Gives the empty trends of a job the samples of the job that it goes on from. */
void agoge_trends_resume(AgogeTrends *trends, const AgogeTrends *earlier);

/* Adds it if it is new. Valid until the next call. */
AgogeTrend *agoge_trends_get(AgogeTrends *trends, const char *name);

/* `loop` may be NULL. Another loop than before, or an earlier place, starts the trend anew. */
bool agoge_trend_is_due(const AgogeTrend *trend, const char *loop, uint64_t place);
void agoge_trend_add(AgogeTrend *trend, const char *loop, uint64_t place, double value);
