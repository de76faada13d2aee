/* What an instruction in Oclgrind's log accesses, in the user's terms. */
#pragma once

#include "tools/check/oclgrind-log.h"
#include "tools/check/oclgrind.h"

typedef struct {
    AgogePlace place;        /* of the instruction */
    char *name;              /* of the argument or the array, or NULL */
    const AgogeParam *param; /* or NULL */
    bool has_index;
    int64_t index;
    size_t length; /* 0 if it is unknown */
    char *text;    /* "a[12]", or as much as is known, down to "local memory" */
} AgogeTarget;

/* The address that a headline names. False if it has none. */
bool agoge_log_entry_get_address(const AgogeLogEntry *entry, uint64_t *address);

/* The kernel's own place, if the site has none in the user's files. */
AgogePlace agoge_log_site_get_place(const AgogeLogSite *site, const AgogeTrial *trial,
                                    const AgogeSource *source);

AgogeTarget agoge_target_find(const AgogeLogEntry *entry, const AgogeTrial *trial,
                              const AgogeSimulated *outcome);
void agoge_target_clear(AgogeTarget *target);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeTarget, agoge_target_clear)
