/* Which work-item writes an element of a result, so that a finding can name it. */
#pragma once

#include <agoge/plan.h>

typedef struct {
    size_t work_item[3];
    AgogePlace place; /* of the store; the plan owns it */
} AgogeWriter;

typedef struct {
    size_t argument;
    size_t element;      /* counted flat */
    bool ignores_guards; /* asks who would write it, if every branch were taken */
    bool trusts_data;    /* the plan's buffers are what the launch gets */
} AgogeWriterQuery;

/* "6", or "(6, 1)". */
char *agoge_name_work_item(const size_t *id, unsigned rank);

/* False if no index that is understood leads there. Of several stores, the last one counts. */
bool agoge_plan_find_writer(const AgogePlan *plan, const AgogeWriterQuery *query,
                            AgogeWriter *writer);
