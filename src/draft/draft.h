/* A plan in the making. The stages of plan/planner.c each decide what they can of what is still
 * open: given values, marks, inference, fallbacks, and last the checks against the device. Stages
 * read the records freely, and change them through the setters, which keep the reasons. */
#pragma once

#include <agoge/error.h>

#include "draft/plan.h"
#include "model/ranges.h"
#include "model/signature.h"
#include "value/generator.h"

/* Who decided something, and why. The reason is a phrase in lower case, for people.
 * That of a guess, or of a made-up value, says that it is one. */
typedef struct {
    AgogeOrigin origin; /* AGOGE_ORIGIN_OPEN while undecided */
    char *why;
} AgogeChoice;

/* An argument has contents and a shape, and either may be open without the other:
 *
 *     a=photo.png, a=1,2,3, n=5    both decided, and `data` is there
 *     a=random:64                  both decided; `generator` makes the data later
 *     a=zeros, a=fill:3            only the shape is open
 *     a size mark and no value     only the contents are open
 *     a=null                       both decided; it is no array, and has no shape
 *
 * Scalars and samplers never have an open shape, and local memory never has open contents. */
typedef struct {
    const AgogeParam *param;

    AgogeChoice contents;
    bool is_null;
    bool is_from_file;
    AgogeArray *data; /* of the declared type (images: any type), or NULL */
    AgogeGenerator generator;
    char *spelling; /* as on the command line, or NULL */
    char *like;     /* the argument that `like:` takes the shape from, or NULL */

    AgogeChoice sizing;
    AgogeShape shape;      /* in elements; for images, in pixels and without channels */
    AgogeArrayFlags flags; /* with AGOGE_ARRAY_CHANNELS, a buffer's first axis is the channels */
    AgogeCalibration calibration; /* before the launch */

    AgogeImageFormat format; /* no channels while it is open */
    AgogeImageFormat device_format;
    AgogeSampler sampler;
    AgogeMemoryFlags memory;

    AgogeByteRange *seen; /* covers all of `data` that the stages have looked at */
} AgogeDraftArgument;

typedef struct {
    const AgogePlanRequest *request;
    const AgogeKernel *kernel;
    AgogeDiagnostics *notes;
    GPtrArray *files; /* the paths that were read */

    size_t n_arguments;
    AgogeDraftArgument *arguments; /* in the order of the parameters, and then one with no param */

    AgogeChoice grid;
    AgogeShape global; /* rank 1 to 3 once `grid` is decided; sizes past the rank are 1 */
    AgogeChoice group;
    AgogeShape local;  /* rank 0 when the driver chooses; sizes past the rank are 1 */
    AgogeShape offset; /* as given, or rank 0; offsets past the rank are 0 */

    char *rival_choice; /* what to tell the user if its rivals give other results; or NULL */
    bool is_doubtful;   /* its sizes are guesses of ours, or do not fit the data */
} AgogeDraft;

static inline bool agoge_choice_is_open(const AgogeChoice *choice)
{
    return choice->origin == AGOGE_ORIGIN_OPEN;
}

void agoge_choice_set(AgogeChoice *choice, AgogeOrigin origin, const char *why, ...)
    G_GNUC_PRINTF(3, 4);

/* The shape as a grid would cover it: without an axis of channels. */
AgogeShape agoge_draft_get_extent(const AgogeDraftArgument *argument);

/* A stage that looks into `data` says so here, since a call keeps its plan for as long as those
 * bytes stay the same. The data of an array on a device are NULL. */
void agoge_draft_note_seen(const AgogeDraftArgument *argument, size_t offset, size_t size);

/* The number at byte `offset` of a scalar or a buffer. False if it is not known without making the
 * value. An iteration counter reads as its first value, 0. */
bool agoge_draft_read_number(const AgogeDraftArgument *argument, size_t offset, AgogeScalar scalar,
                             double *number);

void agoge_draft_set_grid(AgogeDraft *draft, const AgogeShape *global, AgogeOrigin origin,
                          const char *why, ...) G_GNUC_PRINTF(4, 5);
void agoge_draft_set_local(AgogeDraft *draft, const AgogeShape *local, AgogeOrigin origin,
                           const char *why, ...) G_GNUC_PRINTF(4, 5);

/* The shape of a buffer, an image or local memory. */
void agoge_draft_set_shape(AgogeDraftArgument *argument, const AgogeShape *shape,
                           AgogeOrigin origin, const char *why, ...) G_GNUC_PRINTF(4, 5);

/* The contents of a scalar or a buffer, of the declared type, and its shape if that was open. Takes
 * a reference. */
void agoge_draft_set_data(AgogeDraftArgument *argument, AgogeArray *data, AgogeOrigin origin,
                          const char *why);

/* Every component of a scalar or vector. False, with nothing changed, if `number` does not fit. */
bool agoge_draft_set_number(AgogeDraftArgument *argument, double number, AgogeOrigin origin,
                            const char *why);

/* Something that stops a launch. If none is planned, this is a warning, and the result is true.
 * `facts` is as for agoge_fail_with(). */
bool agoge_draft_refuse(AgogeDraft *draft, GError **error, AgogeErrorCode code,
                        const AgogeDiagnostic *facts, const char *format, ...) G_GNUC_PRINTF(5, 6);

/* The launch may not be what is meant. That stops one whose results are kept, as
 * agoge_draft_refuse() does, and is a warning for any other. */
bool agoge_draft_doubt(AgogeDraft *draft, const AgogeDiagnostic *facts, const char *message,
                       GError **error);

/* A buffer or an image, and not a null pointer. */
bool agoge_draft_is_array(const AgogeDraftArgument *argument);

/* Whether the kernel may change a buffer or an image, going by its declaration and its body. */
bool agoge_param_may_be_written(const AgogeParam *param);

/* The most work-items that a group can have. */
size_t agoge_draft_get_max_group_size(const AgogeDraft *draft);

/* A copy to try decisions on. It shares the notes, the files and what has been seen. */
AgogeDraft agoge_draft_copy(const AgogeDraft *draft);
void agoge_draft_clear(AgogeDraft *draft);

/* Contents, and a shape if it has one, from the text of a value: the user's or a mark's. */
bool agoge_draft_read_value(AgogeDraft *draft, AgogeDraftArgument *argument, const char *text,
                            AgogeOrigin origin, GError **error);
bool agoge_draft_take_array(AgogeDraft *draft, AgogeDraftArgument *argument, AgogeArray *array,
                            GError **error);

/* What the words leave out is unnormalized, clamp-to-edge and nearest. */
bool agoge_sampler_parse(const char *text, AgogeSampler *sampler, GError **error);

/* Expressions with the names of a size mark, none of which may be open. Returns how many. */
size_t agoge_draft_evaluate(const AgogeDraft *draft, const AgogeExpression *expression,
                            bool divides_exactly, AgogeOperand *values, size_t capacity,
                            GError **error);

/* Whether a size mark that is still to be evaluated has this name in it. */
bool agoge_draft_mark_mentions(const AgogeDraft *draft, const char *name);

/* Open contents become zeros if the kernel writes them, and are made up otherwise. */
void agoge_draft_choose_contents(const AgogeDraft *draft, AgogeDraftArgument *argument);

/* The stages. */
bool agoge_draft_read_given(AgogeDraft *draft, GError **error);
bool agoge_draft_read_marks(AgogeDraft *draft, GError **error);
bool agoge_draft_fall_back(AgogeDraft *draft, GError **error);
bool agoge_draft_choose_formats(AgogeDraft *draft, GError **error);
bool agoge_draft_choose_memory(AgogeDraft *draft, GError **error);
bool agoge_draft_check(AgogeDraft *draft, GError **error);

/* Decides the shapes that follow from other arguments, by `like:` or a size mark, as far as those
 * are decided. Call it again whenever more has been decided. */
bool agoge_draft_follow_shapes(AgogeDraft *draft, GError **error);

/* Warns of given values that fall short of a size mark, or outside a range mark. */
void agoge_draft_check_marks(AgogeDraft *draft);

/* Takes over a draft that has passed all the stages. */
AgogePlan *agoge_plan_from_draft(AgogeDraft *finished);

/* A finished plan, and one of its arguments, as the stages left them. */
const AgogeDraft *agoge_plan_get_draft(const AgogePlan *plan);
const AgogeDraftArgument *agoge_plan_get_drafted(const AgogePlan *plan, size_t index);

/* The options that are given for one argument, by its name. Ends with NULL. */
extern const char *const agoge_argument_options[];
