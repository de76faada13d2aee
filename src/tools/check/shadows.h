/* The memory in which an inspected launch keeps track of its accesses. source/runtime/shadow.cl has
 * what it holds. */
#pragma once

#include "exec/variant.h"

typedef struct {
    unsigned watch;    /* AGOGE_WATCH bits */
    size_t n_granules; /* of one plane */
    size_t place;      /* of a local object: its first word in the group's shadow */
    size_t owner;      /* of an argument: the first parameter with its memory */
} AgogeShadowedObject;

typedef struct {
    const AgogeRewrite *rewrite;
    AgogeGrid grid; /* with a local size, if groups matter */
    AgogeShadowedObject *objects;

    unsigned site_bits, epoch_bits, item_bits, local_bits;
    size_t group_words; /* 0 if groups do not matter */
    size_t n_groups;
    bool is_local; /* a group's shadow fits into its local memory */
    bool has_local_spare;
    const char *no_races;  /* why none can be found, or NULL */
    const char *unwatched; /* the name of an object whose shadow has no room, or NULL */
} AgogeShadowLayout;

/* `is_output` says, by parameter, whose first writes to keep track of. */
AgogeShadowLayout agoge_shadow_lay_out(const AgogeTask *task, const AgogeRewrite *rewrite,
                                       const AgogeBuild *plain, const bool *is_output);
void agoge_shadow_layout_clear(AgogeShadowLayout *layout);

/* What the runtime needs to know of it. */
char *agoge_shadow_define(const AgogeShadowLayout *layout, const AgogeDevice *device);

/* Whether a parameter has a shadow of its own, which is then an argument of the kernel. One for its
 * first writes follows, if these are watched; and after all parameters, that of the groups. */
bool agoge_shadow_is_argument(const AgogeShadowLayout *layout, size_t index);
size_t agoge_shadow_get_size(const AgogeShadowedObject *object);

/* Queues all that has to be zero before a launch. */
void agoge_shadow_clear(const AgogeShadowedObject *object, AgogeMemory *shadow);

/* The site and the global id of the access that a word of a shadow holds. */
unsigned agoge_shadow_read_word(const AgogeShadowLayout *layout, uint64_t word, size_t id[3]);

/* The group of a global id, counted flat. */
size_t agoge_shadow_find_group(const AgogeShadowLayout *layout, const size_t id[3]);
