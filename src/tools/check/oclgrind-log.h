/* The messages of an Oclgrind log, in its own terms. */
#pragma once

#include <agoge/base.h>

/* An instruction that a message is about. Unknown parts are NULL or 0. */
typedef struct {
    bool has_work_item;
    size_t local_id[3];
    size_t group[3];
    char *instruction;
    char *file;
    unsigned line;
    unsigned column;
} AgogeLogSite;

typedef struct {
    char *headline;
    bool has_address; /* in the headline */
    uint64_t address;
    char *remark;          /* the first line that is nothing else, or NULL */
    AgogeLogSite sites[2]; /* a race and a divergence have two */
} AgogeLogEntry;

/* An array of AgogeLogEntry. */
GArray *agoge_oclgrind_log_parse(const char *text);
