/* An access that a checked kernel has caught, in the user's terms. */
#pragma once

#include <agoge/plan.h>

#include "model/rewrite.h"

/* What the launch has for one parameter. */
typedef struct {
    const char *name;    /* as the user knows it */
    size_t window_start; /* in bytes of the whole, of which a band may have only a part */
    size_t size;         /* of the whole */
} AgogeNamedArgument;

/* All that it takes to read the notes of a launch. It is reference-counted, and may outlive that.
 */
typedef struct {
    AgogeRewrite *rewrite;
    AgogePlan *plan;
    AgogeNamedArgument arguments[]; /* by parameter; the names are interned */
} AgogeLegend;

/* With the plan's names, and no sizes yet. */
AgogeLegend *agoge_legend_new(AgogeRewrite *rewrite, AgogePlan *plan);
AgogeLegend *agoge_legend_ref(AgogeLegend *legend);
void agoge_legend_unref(AgogeLegend *legend);

/* The plan's argument that is this object, or NULL. */
const AgogeArgument *agoge_legend_find_argument(const AgogeLegend *legend, uint32_t object);

/* "t[4]", for an offset in bytes or pixels. `facts` gets the argument and the index. */
char *agoge_legend_name_element(const AgogeLegend *legend, uint32_t object, int64_t offset,
                                AgogeDiagnostic *facts);

/* "t[4], past the end of 't', which has 4 elements", for an AGOGE_NOTE_OUTSIDE. `facts` gets the
 * place and the remedy too, and `advice` something to end the message with. */
char *agoge_legend_describe_stray(const AgogeLegend *legend, const AgogeNote *note,
                                  AgogeDiagnostic *facts, const char **advice);

/* "6", or "(6, 1)". */
char *agoge_legend_name_item(const AgogeLegend *legend, const AgogeNote *note);

/* As AGOGE_ERROR_OVERRUN, with the kernel's name. Returns false. */
bool agoge_legend_fail(const AgogeLegend *legend, const AgogeNote *note, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeLegend, agoge_legend_unref)
