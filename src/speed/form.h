/* The forms that a hot kernel can take. In all but the bare one, its steady integers are constants.
 */
#pragma once

#include "speed/launch.h"

/* A form either keeps the work-items as they are, or gives each a tile of the grid to do. Tiles
 * have their own axes: u is the grid's `along`, v is the first of the others, and w is the last. */
typedef struct {
    uint32_t along;
    uint32_t tile[2];  /* along u and v; zeros for no tiles */
    uint32_t group[3]; /* of tiles along u and v; without them, a local size or zeros */
    uint32_t unroll;   /* rounds of a long loop at once; 0 leaves all loops to the compiler */
    uint32_t merges;   /* neighbouring narrow accesses become one */
    uint32_t has_plain_loops; /* PoCL does not vectorise across work-items */
    uint32_t is_bare;         /* it undoes the first form, and has none of the above */
} AgogeForm;

#define AGOGE_MOST_LANES_IN_TILE 64

/* As "tile=4x2 group=32x4 along=y unroll=4 merge loops", with what is not set left out; or "bare".
 */
char *agoge_form_to_text(const AgogeForm *form);
bool agoge_form_parse(const char *text, AgogeForm *form);
bool agoge_form_is_valid(const AgogeForm *form);

static inline unsigned agoge_form_get_axis(const AgogeForm *form, unsigned own)
{
    return own == 0 ? form->along : own - (own <= form->along);
}

typedef struct {
    AgogeParamSet set;
    int64_t values[AGOGE_MOST_SPEED_PARAMS]; /* by parameter; 0 outside the set */
} AgogeConstants;

/* candidates.c: the forms that are worth a try, the likeliest first. An array of AgogeForm. */
GArray *agoge_list_forms(const AgogeLaunchFacts *facts, bool may_tile, bool is_thorough);

/* interior.c: what the analysis makes of a rewrite for one launch, whatever its form. */
typedef struct AgogeStudy AgogeStudy;

/* It borrows all three. */
AgogeStudy *agoge_study_new(const AgogeLaunchFacts *facts, const AgogeRewrite *rewrite,
                            const AgogeConstants *constants);
void agoge_study_free(AgogeStudy *study);

/* recipe.c */
typedef struct {
    char *defines;  /* for source/runtime */
    AgogeGrid grid; /* to launch on */
    char **notes;   /* what has been done, for people */
} AgogeRecipe;

/* False if the form does not suit the launch. `grid` is the one that it has so far. */
bool agoge_recipe_write(AgogeStudy *study, const AgogeForm *form, const AgogeGrid *grid,
                        AgogeRecipe *recipe);
void agoge_recipe_clear(AgogeRecipe *recipe);

/* The defines for the pass of `restrict`. */
char *agoge_define_restricts(const AgogeKernel *kernel, AgogeParamSet restricts);

/* "a, b and c". */
char *agoge_name_params(const AgogeKernel *kernel, AgogeParamSet set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeStudy, agoge_study_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeRecipe, agoge_recipe_clear)
