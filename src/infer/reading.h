/* A reading is one way to fill in what the user left open: the sizes among the arguments, the grid
 * and the local size. Each of those numbers is a slot (see reach/scene.h). Take
 *
 *     if (x < w && y < h) out[y * w + x] = in[y * w + x];        with `in` of 8 by 5
 *
 *   propose   Equations with the given arrays offer values for one open slot at a time. The stride
 *             w is a row of `in`: 8, or 40 if all of it is one row. The limit h then takes y to the
 *             last row, and the grid covers what the guard lets through.
 *   verify    A finished reading is held against the data, and its flaws are counted.
 *   rank      The best one is kept, here w = 8 and h = 5. Any that tie with it become its rivals.
 *
 * Last, `out` gets the size that this launch reaches. G_MESSAGES_DEBUG=agoge shows each step. */
#pragma once

#include "model/each.h"
#include "reach/reach.h"

#define AGOGE_MAX_CHANNELS 4
#define AGOGE_MAX_GROUP_SIZE 4096
#define AGOGE_MAX_PROPOSALS 16

/* Why a value was proposed: the equation that it solves. */
typedef enum {
    AGOGE_GROUND_NONE,   /* the user or a mark set it, or it was made up */
    AGOGE_GROUND_STRIDE, /* a stride is a row of an array */
    AGOGE_GROUND_FACTOR, /* one factor of a product is one axis */
    AGOGE_GROUND_AXIS,   /* a limit is the length of the axis that its index walks */
    AGOGE_GROUND_END,    /* the last index is the last element */
    AGOGE_GROUND_COVER,  /* the grid covers an axis that would let it go on */
    AGOGE_GROUND_GUARD,  /* the grid covers all that the guards let through */
    AGOGE_GROUND_GRID,   /* a size of an output holds what the grid writes */
    AGOGE_GROUND_EXTENT, /* the kernel takes it for the number of ids */
    AGOGE_GROUND_GROUP,  /* one group is the whole grid */
    AGOGE_GROUND_TILE,   /* a group fills the kernel's own tiles */
    AGOGE_GROUND_FREE,   /* any local size may do */
    AGOGE_GROUND_GUESS,  /* no equation decides it */
} AgogeGround;

typedef struct {
    int64_t value; /* a grid's is not yet rounded up to whole groups */
    AgogeGround ground;
    const AgogeBodyAccess *access; /* where the equation stands, or NULL */
    int64_t axis_size;             /* of the axis that the value tells the kernel of, or 0 */
    bool is_odd;                   /* it is the length of no axis, nor of several together */
    bool lacks_axis;               /* the data lack an axis: a single channel, or a batch of one */
    bool is_unrounded; /* a grid that the user's groups do not divide, with no guard for spares */
} AgogeSizeProposal;

/* The values that are proposed for one slot, which is one open number (see reach/scene.h). */
typedef struct {
    unsigned slot, count;
    int64_t most; /* that the slot can be set to */
    AgogeSizeProposal items[AGOGE_MAX_PROPOSALS];
} AgogeProposals;

/* What an index is multiplied by, as the `w` of `a[y * w + x]`, with no number folded in. */
typedef struct {
    const AgogeBodyAccess *access;
    AgogeTerm product;
    bool is_passed; /* the index is an argument, as the `layer` of `a[layer * area + i]` is */
    bool is_digit;  /* the `w` of `i / w`, where `i` indexes the array as it is */
} AgogeRowStride;

/* What all readings of one kernel share. */
typedef struct {
    AgogeBodyAccess *accesses; /* those of the body that tell something, each once */
    size_t n_accesses;
    GArray *arrays;  /* unsigned: the parameters, in the order in which the body first uses them */
    GArray *strides; /* AgogeRowStride */
    GStringChunk *texts;
    unsigned rank;           /* of the grid */
    uint64_t limits;         /* slots that the body uses as the end of a range */
    bool may_cut_last_group; /* the user has set the local size, and groups need not be uniform */
} AgogeFacts;

/* A misfit is a way in which a reading contradicts the data: it leaves a part of an input unread,
 * say, or lets two work-items write one element. Some kinds are ranked or reported apart. */
typedef enum {
    AGOGE_MISFIT_OTHER,
    AGOGE_MISFIT_OVERRUN, /* with sizes that we chose */
    AGOGE_MISFIT_AXES,    /* a stencil would run across the slices or channels of an array */
    AGOGE_MISFIT_GROUPS,  /* the grid is no whole number of groups that all reach the barriers */
} AgogeMisfit;

/* Readings are ranked by `missing_axes`, and then by these counts in turn. Lower is better. */
typedef struct {
    unsigned misfits;
    unsigned overruns;    /* that the kernel makes with the arrays' own sizes, or the user's */
    unsigned unused_axes; /* axes that are run together, and dimensions of one work-item */
    unsigned guesses;     /* made-up arguments too */
    unsigned inexact;     /* sizes that are no axis' own length, and axes that are read with gaps */

    AgogeMisfit misfit; /* the first; `access` and `text` describe it */
    const AgogeBodyAccess *access;
    const char *text;
    const char *warning; /* about what the user set, or NULL */
} AgogeVerdict;

typedef struct {
    const AgogeFacts *facts;
    AgogeDraft draft;
    AgogeScene *scene;
    uint64_t chosen;       /* the slots that this reading has decided by an equation */
    unsigned missing_axes; /* how many of those take the data to lack an axis */
    AgogeSizeProposal grounds[AGOGE_MAX_SLOTS]; /* the proposal that each has adopted */
    AgogeChoice choices[AGOGE_MAX_SLOTS];       /* the facts own the reasons */
    int64_t free_side; /* the local size in dimensions where nothing fixes it */
    AgogeVerdict verdict;
} AgogeReading;

static inline const AgogeSceneMemory *agoge_reading_get_memory(const AgogeReading *reading,
                                                               const AgogeBodyAccess *access)
{
    return &reading->scene->memories[access->memory];
}

static inline int64_t agoge_reading_get_local(const AgogeReading *reading, unsigned dimension)
{
    return agoge_scene_get(reading->scene, AGOGE_SLOT_LOCAL + dimension);
}

/* Whether the grid is one group: with neither global nor group ids, a second would repeat it. */
static inline bool agoge_reading_has_one_group(const AgogeReading *reading, unsigned dimension)
{
    const AgogeCalls *calls = &reading->scene->body->outline.calls;
    return !((calls->global_id | calls->group_id) >> dimension & 1);
}

/* What the grid must be a multiple of. */
static inline int64_t agoge_reading_get_grid_step(const AgogeReading *reading, unsigned dimension)
{
    return reading->facts->may_cut_last_group ? 1 : agoge_reading_get_local(reading, dimension);
}

static inline uint64_t agoge_reading_get_open_arguments(const AgogeReading *reading)
{
    return reading->scene->open & AGOGE_ARGUMENT_SLOTS;
}

static inline int64_t agoge_round_up(int64_t value, int64_t step)
{
    return (value + step - 1) / step * step;
}

/* reading.c */

/* The reading with nothing chosen. It fills in `facts`, which must outlive it and its copies. */
AgogeReading *agoge_reading_new(const AgogeDraft *draft, AgogeFacts *facts);
void agoge_facts_clear(AgogeFacts *facts);
AgogeReading *agoge_reading_copy(const AgogeReading *reading);
void agoge_reading_free(AgogeReading *reading);

/* Puts decided arguments into the draft, and takes over the shapes that follow from them. */
bool agoge_reading_catch_up(AgogeReading *reading, GError **error);

/* `why` must last as long as the facts. */
void agoge_reading_decide(AgogeReading *reading, unsigned slot, int64_t value, AgogeOrigin origin,
                          const char *why);
void agoge_reading_adopt(AgogeReading *reading, unsigned slot, const AgogeSizeProposal *proposal);

/* The greatest value that a slot can be set to; 0 if it cannot be set. */
int64_t agoge_slot_get_most(const AgogeReading *reading, unsigned slot);

/* An empty list of proposals. */
AgogeProposals agoge_proposals_for(const AgogeReading *reading, unsigned slot);

/* Leaves out a value that is there already, or that the slot cannot hold. */
void agoge_proposals_add(AgogeProposals *proposals, AgogeSizeProposal proposal);
/* The same from its fields: the value, the ground, and if there are any, the access and so on. */
#define agoge_propose(proposals, ...) \
    agoge_proposals_add(proposals, (AgogeSizeProposal){__VA_ARGS__})

/* printf, after which "{array}" becomes the name of what `access` (may be NULL) goes to, and
 * "{line}" becomes "line 7", with the file if that is not the kernel's. The facts own the text. */
char *agoge_describe(const AgogeReading *reading, const AgogeBodyAccess *access, const char *format,
                     ...) G_GNUC_PRINTF(3, 4);

/* The argument that an argument's slot lies in. */
AgogeDraftArgument *agoge_reading_get_owner(const AgogeReading *reading, unsigned slot);

/* The slots that lie in an argument: several for a vector, a struct or a small buffer. */
uint64_t agoge_reading_get_slots(const AgogeReading *reading, const AgogeDraftArgument *argument);

/* The largest buffer or image whose size is decided, or NULL. */
const AgogeSceneMemory *agoge_reading_find_largest(const AgogeReading *reading);

/* Whether the access changes a buffer or an image. */
bool agoge_reading_is_output(const AgogeReading *reading, const AgogeBodyAccess *access);

/* propose-sizes.c */
typedef struct {
    const AgogeBodyAccess *access; /* the store with the farthest end; NULL if one has no guard */
    int64_t end;                   /* of the ids that get to an output */
    bool is_whole;                 /* beyond that, nothing is read either */
} AgogeGuard;

/* Where the guards end the ids of an open global or local size, as `if (x < 100)` does at 100. */
AgogeGuard agoge_find_guard(AgogeReading *reading, unsigned slot);

/* The end of the ids that get to one access: -1 if there are none, and 0 if no guard ends them. */
int64_t agoge_find_end_of_ids(AgogeScene *scene, const AgogeBodyAccess *access, unsigned dimension);

/* propose-strides.c: for the facts. */
GArray *agoge_list_strides(const AgogeReading *reading);

/* The proposers. Each offers values for the first open slot that it has an equation for, and
 * leaves the count at 0 if there is none. */
void agoge_propose_stride(AgogeReading *reading, AgogeProposals *proposals);
void agoge_propose_factor(AgogeReading *reading, AgogeProposals *proposals);
void agoge_propose_from_axes(AgogeReading *reading, AgogeProposals *proposals);
void agoge_propose_from_outputs(AgogeReading *reading, AgogeProposals *proposals);

/* group.c: the local size, which is decided first. A tile is a size that the source fixes, as in
 * `local float t[16]`; where there is none, the size is free, and several are tried. A dimension in
 * which one group runs along a whole axis of the data stays open, for the proposers. */
void agoge_find_tiles(AgogeReading *start, AgogeSizeProposal tiles[3]);
GArray *agoge_list_free_sides(AgogeReading *reading);
/* Decides the local size. False if that is too large for the device or a tile, and the kernel would
 * take a smaller one. */
bool agoge_start_group(AgogeReading *reading, const AgogeSizeProposal tiles[3], bool fills_tiles);
void agoge_adopt_free_side(AgogeReading *reading, unsigned dimension);
unsigned agoge_reading_find_free_dimensions(const AgogeReading *reading);

/* verify.c: sets the verdict. The first function judges the strides alone, and is quick. */
void agoge_verify_rows(AgogeReading *reading);
void agoge_verify(AgogeReading *reading);

/* search.c: finished readings, the best first. Those that tie with it follow; if it has a misfit,
 * so do others that were tried. NULL on failure. */
GPtrArray *agoge_find_readings(AgogeReading *start, GError **error);

/* shapes.c */
void agoge_size_output_images(AgogeReading *reading);
void agoge_solve_shape(AgogeReading *reading, size_t index);

/* layout.c: the shape that the strides of the accesses give to so many elements. */
AgogeShape agoge_find_layout(AgogeReading *reading, size_t index, int64_t length);

/* Whether the first `n_coarse` axes each are one or more of the fine ones, as 12x5 are of 3x4x5. */
bool agoge_axes_are_merged(const size_t *coarse, unsigned n_coarse, const size_t *fine,
                           unsigned n_fine);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeReading, agoge_reading_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeFacts, agoge_facts_clear)
