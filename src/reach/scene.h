/* A scene is a kernel's body together with the numbers of one launch, so that the body's
 * expressions have ranges. With n = 100 and a grid of 128, the index of `if (i < n) a[2 * i]` is in
 * 0..198. During inference some of those numbers are still open, and values are tried in them. */
#pragma once

#include "draft/draft.h"
#include "model/interval.h"

/* "Vast" stands for "as large as you like" while something is open. */
#define AGOGE_VAST ((int64_t)1 << 36)
#define AGOGE_VAST_GROUP ((int64_t)1 << 24)

/* The steps that one scene may spend, where a step is about one node evaluated. */
#define AGOGE_MOST_WORK 4000000

/* A slot holds a number that is the same for every work-item: a global size, a local size, or an
 * integer that the body loads from a fixed place in an argument, such as `n` or `params->width`. It
 * is open until it is decided. Sets of slots are bit masks. */
enum {
    AGOGE_SLOT_GLOBAL = 0,
    AGOGE_SLOT_LOCAL = 3,
    AGOGE_SLOT_ARGUMENT = 6,
    AGOGE_MAX_SLOTS = 64,
};

#define AGOGE_BIT(index) ((uint64_t)1 << (index))
#define AGOGE_GLOBAL_SLOTS ((uint64_t)7 << AGOGE_SLOT_GLOBAL)
#define AGOGE_LOCAL_SLOTS ((uint64_t)7 << AGOGE_SLOT_LOCAL)
#define AGOGE_ARGUMENT_SLOTS (~(AGOGE_GLOBAL_SLOTS | AGOGE_LOCAL_SLOTS))

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its variable. */
#define for_each_slot(slot, slots)                                   \
    for (uint64_t slot##_rest = (slots), slot;                       \
         slot##_rest && (slot = __builtin_ctzll(slot##_rest), true); \
         slot##_rest &= slot##_rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* What an expression depends on, as bits. `get_global_id(1) * w + get_local_id(0)` has the slot of
 * w, groups = 0b10 and items = 0b11. */
typedef struct {
    uint64_t slots;
    uint32_t trips; /* the counters of loops, by the loop's index modulo 32 */
    uint8_t groups; /* group ids, by dimension */
    uint8_t items;  /* local ids; a global id counts as both */
    bool has_unknown;
    bool has_data; /* a load from a place that is not fixed */
} AgogeInputs;

/* What the slots hold. A copy lets one go back after other values have been tried. */
typedef struct {
    AgogeInterval values[AGOGE_MAX_SLOTS];
} AgogeSlotValues;

/* A parameter or a fixed array. */
typedef struct {
    const char *name;
    const AgogeDraftArgument *argument; /* NULL for a fixed array */
    AgogeSpace space;
    bool is_image;
    int64_t element_size;  /* 1 for an image */
    AgogeShape shape;      /* rank 0 while it is open */
    int64_t size;          /* in bytes */
    AgogeArray *generated; /* contents such as `iota`, once a load has needed them */
} AgogeSceneMemory;

/* The bytes of one step along an axis. */
int64_t agoge_memory_get_row(const AgogeSceneMemory *memory, unsigned axis);

/* Whether one axis, or several neighbouring ones together, have so many elements. */
bool agoge_memory_has_length(const AgogeSceneMemory *memory, AgogeWide value);

/* A buffer whose shape is decided, with two axes or more. */
bool agoge_memory_has_rows(const AgogeSceneMemory *memory);

/* What evaluate.c remembers about a node. */
typedef struct {
    AgogeInterval range;
    uint32_t pass;   /* in which the range was computed */
    bool is_wrapped; /* it overflowed its type, so the result says nothing about the operands */

    uint8_t odd_bytes; /* the low 3 bits of its literals, as an offset; see find_odd_bytes() */
    bool has_scanned;  /* of a load: the widest range of bytes looked at, and what they hold */
    AgogeInterval scanned_bytes, scanned_values;
} AgogeNodeState;

typedef struct {
    const AgogeBody *body;          /* the kernel's, or else `folded` */
    AgogeBody *folded;              /* a copy whose tests of pointers are constants, or NULL */
    AgogeBodyAccess *null_accesses; /* through a null pointer, and so not in `body` */
    size_t n_null_accesses;

    AgogeSceneMemory *memories;
    AgogeInputs *inputs; /* by node */
    uint8_t *slot_of;    /* by node; 0 unless it is an argument's slot */

    unsigned n_slots;
    AgogeSlotValues slots;
    const AgogeNode *loads[AGOGE_MAX_SLOTS]; /* of the arguments' slots */
    uint64_t open; /* slots that are not decided, whatever value is being tried in them */
    int64_t offset[3];

    bool reads_data; /* a load gives what the array holds, and not any value of its type */
    bool is_ideal;   /* nothing overflows upwards, so that AGOGE_VAST can be tried */

    /* Work is counted, so that no kernel takes long and the same kernel gives the same plan. */
    int64_t work_left;
    int64_t scan_work; /* the same for elements of arrays */

    AgogeNodeState *states;
    uint32_t pass, first_pass; /* states from before the evaluation's first pass are stale */
    bool is_impossible;        /* no work-item meets what was assumed */
    int64_t *last_trips;       /* by loop: the last round that any work-item gets to */
    bool knows_trips;          /* false after any change that may affect those */
} AgogeScene;

/* Everything starts open. The scene borrows the draft's arguments. */
AgogeScene *agoge_scene_new(const AgogeDraft *draft);
/* The same numbers, over a copy of the draft. */
AgogeScene *agoge_scene_copy(const AgogeScene *scene, const AgogeDraft *draft);
/* The scene of a finished draft, or NULL if it has no body or no device would take its grid. The
 * last two parameters are those of agoge_scene_read_arguments(). */
AgogeScene *agoge_scene_of_launch(const AgogeDraft *draft, bool trusts_buffers,
                                  int64_t last_iteration);
/* The same with another account of that kernel. */
AgogeScene *agoge_scene_of_body(const AgogeDraft *draft, const AgogeBody *body, bool trusts_buffers,
                                int64_t last_iteration);
void agoge_scene_free(AgogeScene *scene);

/* From now on the ids of all dimensions but the first count as the number 0. */
void agoge_scene_flatten(AgogeScene *scene);

/* Takes over the shapes and the numbers that the arguments have by now. Numbers in buffers count
 * only with `trusts_buffers`. An iteration counter runs up to `last_iteration`. */
void agoge_scene_read_arguments(AgogeScene *scene, bool trusts_buffers, int64_t last_iteration);

/* A slot stays open while a value is only tried in it. */
void agoge_scene_try(AgogeScene *scene, unsigned slot, int64_t value);
void agoge_scene_decide(AgogeScene *scene, unsigned slot, int64_t value);
void agoge_scene_reopen(AgogeScene *scene, unsigned slot);
void agoge_scene_try_all(AgogeScene *scene, uint64_t slots, int64_t value);

void agoge_scene_restore(AgogeScene *scene, const AgogeSlotValues *saved);

void agoge_scene_set_reads_data(AgogeScene *scene, bool reads_data);
void agoge_scene_set_ideal(AgogeScene *scene, bool is_ideal);

static inline int64_t agoge_scene_get(const AgogeScene *scene, unsigned slot)
{
    return (int64_t)scene->slots.values[slot].low;
}

static inline bool agoge_scene_is_open(const AgogeScene *scene, unsigned slot)
{
    return scene->open & AGOGE_BIT(slot);
}

static inline unsigned agoge_inputs_get_dimensions(AgogeInputs inputs)
{
    return inputs.groups | inputs.items;
}

/* Whether it can differ between work-items, or between the rounds of a loop. */
static inline bool agoge_inputs_vary(AgogeInputs inputs)
{
    return inputs.groups || inputs.items || inputs.trips || inputs.has_unknown || inputs.has_data;
}

AgogeInputs agoge_inputs_join(AgogeInputs a, AgogeInputs b);

/* Of the offset and the guard together. */
AgogeInputs agoge_scene_get_access_inputs(const AgogeScene *scene, const AgogeBodyAccess *access);

/* The values that a load may find at these byte offsets. */
AgogeInterval agoge_scene_load(AgogeScene *scene, AgogeExpr load, AgogeInterval bytes);

/* The slots that the body has such a hint about. */
uint64_t agoge_scene_find_hinted(const AgogeScene *scene, AgogeHint hint);

/* Whether the kernel can tell one local size from another. */
bool agoge_body_knows_groups(const AgogeBody *body);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeScene, agoge_scene_free)
