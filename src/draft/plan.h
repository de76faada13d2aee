#pragma once

#include <agoge/plan.h>
#include <agoge/settings.h>

#include "model/expression.h"
#include "value/value.h"

/* What a schedule knows about a parameter, besides the settings. */
typedef struct {
    AgogeShape shape; /* of what is held, of local memory, or of a generator that has none */
    const char *why;  /* the reason to show for a scalar's value, or NULL */

    /* An earlier plan for this kernel, or NULL. A file that it has read is not read again. */
    const AgogePlan *earlier;

    /* A buffer or an image that exists already is "held". The plan cannot make its value. */
    const char *holder; /* the variable's name; NULL if it is not held */
    const char *spelling;
    AgogeArrayFlags flags;
    AgogeCalibration calibration;
    AgogeImageFormat format;
    AgogeMemoryFlags memory;
    AgogeArray *data; /* NULL unless the launch gets exactly this */
} AgogePassed;

typedef struct {
    AgogeSignature *signature;
    const AgogeKernel *kernel;
    const AgogeSettings *settings;
    const char *const *defines; /* the -D constants; NULL for those of the settings */
    const AgogeDevice *device;  /* NULL when there is none: its limits then go unchecked */
    size_t max_group_size;      /* of the built kernel; 0 for the device's */
    uint64_t own_local_memory;  /* of the built kernel's own variables */
    bool is_non_uniform_build;  /* its options let the last group of an axis be smaller */
    bool will_launch;           /* false for `args`: what would stop a launch becomes a warning */
    bool may_stream;            /* global buffers need not fit into the device */
    const AgogePassed *passed;  /* by parameter, or NULL */
    const char *global_why, *local_why; /* the reasons to show for given sizes, or NULL */
    AgogePictureCache *pictures;        /* or NULL */
} AgogePlanRequest;

/* Other plans that fit the data as well as this one. See exec/snapshot.h. */
typedef struct {
    GPtrArray *plans;   /* NULL if there are none, or once they have been compared */
    const char *choice; /* what to tell the user if their results differ */
    bool must_agree;    /* the results are kept */
} AgogeRivals;

AgogeRivals *agoge_plan_get_rivals(AgogePlan *plan);

/* An expression with the names of a size mark, as agoge_expression_evaluate(). `local` (may be
 * NULL) replaces the plan's. */
size_t agoge_plan_evaluate(const AgogePlan *plan, const char *const *defines,
                           const AgogeShape *local, const AgogeExpression *expression,
                           bool divides_exactly, AgogeOperand *values, size_t capacity,
                           GError **error);

/* A buffer or an image, and not a null pointer. */
static inline bool agoge_argument_has_memory(const AgogeArgument *argument)
{
    AgogeKind kind = argument->param->kind;
    return (kind == AGOGE_KIND_BUFFER && !argument->is_null) || kind == AGOGE_KIND_IMAGE;
}

/* Of a buffer's type, or of an image's pixel on the device; 0 for any other argument. */
size_t agoge_argument_get_element_size(const AgogeArgument *argument);

/* For a buffer or an image that other launches get too. */
void agoge_plan_set_memory(AgogePlan *plan, size_t index, AgogeMemoryFlags memory);

/* The input files that the plan read. Ends with NULL. */
const char *const *agoge_plan_get_files(const AgogePlan *plan);

/* The first value of a scalar, buffer or image, in the device's layout. A file's or a caller's
 * array comes back as a new reference, with no copy; a generated one is made by this call. */
AgogeArray *agoge_plan_make_value(const AgogePlan *plan, size_t index, GError **error);

/* A value to compare launches on, which they may change. Inputs that are not at hand, or that are
 * the same throughout and so would hide a difference, are replaced by random ones. */
AgogeArray *agoge_plan_make_test_value(const AgogePlan *plan, size_t index, GError **error);

/* Whether that value is all zeros, so that a device can clear its memory in place of an upload. */
bool agoge_plan_starts_as_zeros(const AgogePlan *plan, size_t index);

/* What the user gets for `held`, an array from agoge_plan_make_value(): an image in its own format,
 * a buffer with the flags that say how to show it. A format that clips values leaves a note. */
AgogeArray *agoge_plan_present_value(const AgogePlan *plan, size_t index, AgogeArray *held,
                                     AgogeDiagnostics *notes, GError **error);
