/* What a result has to show, as the lines of a chooser. */
#pragma once

#include <agoge/unstable.h>

/* It borrows from the result and from the traced subjects. */
typedef struct {
    const char *key;  /* interned; what the user's choice is kept by */
    const char *name; /* of the value, or of the probe */
    const char *suffix;
    const AgogeMiss *miss; /* for a difference */
    AgogeSubject *traced;  /* for what a trace has added */
    bool is_input;
    bool is_trend;
} AgogeEntry;

/* Refills an array of AgogeEntry. `result` may be NULL. */
void agoge_entries_list(GArray *entries, const AgogeResult *result, const GPtrArray *traced);

/* These three give NULL if there is none. */
AgogeEntry *agoge_entries_get(const GArray *entries, unsigned index);
AgogeEntry *agoge_entries_find(const GArray *entries, const char *key);
AgogeEntry *agoge_entries_find_trend(const GArray *entries, const char *name);

AgogeSubject *agoge_entry_make_subject(const AgogeEntry *entry, const AgogeResult *result);
