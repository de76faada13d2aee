/* One kernel of a source after the rewriter's passes: its text, and tables that give the numbers in
 * that text their meaning. The text needs the macros of source/runtime before it. */
#pragma once

#include <agoge/device.h>

#include "model/body.h"
#include "model/runtime-terms.h"
#include "model/symbols.h"

typedef unsigned AgogePasses;
enum {
    AGOGE_PASS_BOUNDS = 1 << 0,
    AGOGE_PASS_INSPECTION = 1 << 1, /* all else that `check` looks for; needs the bounds */
    AGOGE_PASS_ORIGINS = 1 << 2,    /* of NaN and infinity */
    AGOGE_PASS_BANDS = 1 << 3,
    AGOGE_PASS_PLAIN_HANDLES = 1 << 4, /* these two work round faults of drivers */
    AGOGE_PASS_MARKS = 1 << 5,
    AGOGE_PASS_RESTRICT = 1 << 6, /* these three are for speed */
    AGOGE_PASS_CONSTANTS = 1 << 7,
    AGOGE_PASS_TILES = 1 << 8, /* needs the constants, and goes with no log */
    AGOGE_PASS_TRACE =
        1 << 9, /* needs the bounds, and takes an AgogeRecording as a last argument */
};

/* With these, the kernel takes further arguments: a log, the launch's number, and one number for
 * each parameter that is no scalar. */
#define AGOGE_PASSES_WITH_LOG (AGOGE_PASS_BOUNDS | AGOGE_PASS_ORIGINS)

/* What the kernel or one of its helpers has somewhere. */
enum {
    AGOGE_TRAIT_ATOMICS = 1 << 0,
    AGOGE_TRAIT_FLOATS = 1 << 1,
    AGOGE_TRAIT_GROUPS = 1 << 2,     /* it can tell one local size from another */
    AGOGE_TRAIT_WHOLE_GRID = 1 << 3, /* it asks what a band would answer differently */
    AGOGE_TRAIT_BARRIERS = 1 << 4,
    AGOGE_TRAIT_SUB_GROUP_BARRIERS = 1 << 5,
    AGOGE_TRAIT_FENCES = 1 << 6,     /* or atomics that order memory themselves */
    AGOGE_TRAIT_OPEN_LOOPS = 1 << 7, /* that a work-item leaves after a bad access */
    AGOGE_TRAIT_VOTES = 1 << 8,      /* on barriers that not all may reach */
    AGOGE_TRAIT_IMAGES = 1 << 9,
    AGOGE_TRAIT_WORKAROUNDS = 1 << 10, /* a pass for a driver has changed something */
    AGOGE_TRAIT_PRINTS = 1 << 11,
    AGOGE_TRAIT_UNTAME =
        1 << 12, /* volatile memory, assembly, or pointers from integers or buffers */
    AGOGE_TRAIT_LOOSE_PRODUCTS = 1 << 13,  /* see analyzer/rewrite/rounding.c */
    AGOGE_TRAIT_STORED_PRODUCTS = 1 << 14, /* the same, if it loads what it has stored */
    AGOGE_TRAIT_STATE = 1 << 15,           /* global variables, which last as long as one build */

    /* Only the pass for tiles finds these. */
    AGOGE_TRAIT_DEFIES_TILES = 1 << 16,
    AGOGE_TRAIT_IDS_ARE_VALUES = 1 << 17, /* and not only parts of addresses and comparisons */
    AGOGE_TRAIT_FUSED_LOOPS = 1 << 18,
};

typedef enum {
    AGOGE_OBJECT_NOTHING,  /* what a null or an unset pointer points to; the first object */
    AGOGE_OBJECT_ARGUMENT, /* these follow, one for each of the kernel's parameters */
    AGOGE_OBJECT_ARRAY,
    AGOGE_OBJECT_VARIABLE, /* any other, or a literal */
    AGOGE_OBJECT_PART,     /* an array in a struct, a row, or a vector with a subscript */
    AGOGE_OBJECT_SAMPLER,  /* a constant one */
} AgogeObjectKind;

/* Something that a pointer may point into. */
typedef struct {
    uint64_t size; /* in bytes, but 0 for an argument; a sampler's bits */
    uint32_t kind;
    uint32_t name; /* indexes the names */
    uint32_t space;
    uint32_t element_size;
    uint32_t granule;   /* every access to it covers whole ones; a power of two */
    uint32_t is_sought; /* a pointer into it may get lost, and be looked up again */
} AgogeObject;

static inline uint32_t agoge_object_of_param(size_t index)
{
    return (uint32_t)index + 1;
}

typedef enum {
    AGOGE_SITE_PLACE, /* only something to point at */
    AGOGE_SITE_ACCESS,
    AGOGE_SITE_HIDDEN_ACCESS,  /* which the passes cannot see into */
    AGOGE_SITE_HIDDEN_BARRIER, /* before which no vote can be held */

    /* These have sightings. All but the first depend on a work-item's ids. */
    AGOGE_SITE_LOOP,
    AGOGE_SITE_TEST,    /* a comparison */
    AGOGE_SITE_LIMIT,   /* min, max, clamp or % */
    AGOGE_SITE_ADDRESS, /* of any access but the next kind */
    AGOGE_SITE_ELEMENT, /* `row[index]`, a number in global memory; `name` is its type */
    AGOGE_SITE_ROW,     /* the pointer of the element before it */
} AgogeSiteKind;

typedef struct {
    uint32_t kind;
    uint32_t name; /* of the variable or the function that it is about */
    AgogeSpot spot;
    uint32_t order; /* as a work-item would first get to the sites */
    uint32_t use;
    uint32_t space;
    uint32_t size, alignment;
    uint32_t lane;      /* its size, if only some lanes of a vector are touched; else 0 */
    uint32_t may_stray; /* its pointer has been through arithmetic, or a cast to more bytes */
    uint32_t first_target, n_targets;
    uint32_t is_in_helper;
    uint32_t has_pointer; /* an access whose check is around its address */
} AgogeSite;

#define AGOGE_NO_MEMORY UINT32_MAX

/* What a site comes to in terms of a body. One in a helper has a sighting for each call. */
typedef struct {
    uint32_t site;
    AgogeExpr value; /* for an address, in bytes */
    uint32_t memory; /* that an address is in, as for an access */
    AgogeExpr guard;
    uint32_t loop;
} AgogeSighting;

/* The parameters that something depends on, as bits; all of them if it may depend on any more. */
typedef uint64_t AgogeDeciders;
#define AGOGE_DATA_DECIDE UINT64_MAX

/* It never changes once it is handed out, and is reference-counted. */
typedef struct {
    AgogePasses passes;
    unsigned traits;
    unsigned n_tags; /* that a work-item keeps for its variables */
    char *text;      /* with the lines of the flat text */
    size_t n_sites, n_objects, n_targets, n_names;
    AgogeSite *sites;
    AgogeObject *objects;
    uint32_t *targets; /* the objects that each site may reach, and an image's samplers */
    char **names;

    AgogeBody *body; /* NULL without the pass for constants */
    AgogeSighting *sightings;
    size_t n_sightings;
    AgogeDeciders
        *deciders; /* by site, with a body: those of an access's address, and of the way to it */

    AgogeSymbols *symbols; /* NULL without the pass for traces */
} AgogeRewrite;

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare their variables. */
#define for_each_site(site, rewrite)                                                             \
    for (const AgogeSite *site = (rewrite)->sites; site < (rewrite)->sites + (rewrite)->n_sites; \
         site++)

#define for_each_sighting(sighting, rewrite)                   \
    for (const AgogeSighting *sighting = (rewrite)->sightings; \
         sighting < (rewrite)->sightings + (rewrite)->n_sightings; sighting++)

#define for_each_target(target, rewrite, site)                               \
    for (const uint32_t *target = (rewrite)->targets + (site)->first_target; \
         target < (rewrite)->targets + (site)->first_target + (site)->n_targets; target++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define AGOGE_REWRITE_VARIANT "(uuuayayayayaayayumvmv)"

/* A floating reference. */
GVariant *agoge_rewrite_to_variant(const AgogeRewrite *rewrite);

/* NULL if the variant is damaged. */
AgogeRewrite *agoge_rewrite_from_variant(GVariant *variant);

AgogeRewrite *agoge_rewrite_ref(AgogeRewrite *rewrite);
void agoge_rewrite_unref(AgogeRewrite *rewrite);

/* The place borrows its file name from the rewrite. */
AgogePlace agoge_rewrite_get_place(const AgogeRewrite *rewrite, const AgogeSite *site);

/* Whether a work-item that strays there can end at once, since no other waits for it. That costs a
 * CPU less than going on with a spare place does. */
bool agoge_site_may_end_work_item(const AgogeRewrite *rewrite, const AgogeSite *site,
                                  const AgogeDevice *device);

/* The bytes that the largest access needs if it goes astray; a multiple of 128. */
size_t agoge_rewrite_get_room(const AgogeRewrite *rewrite);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeRewrite, agoge_rewrite_unref)
