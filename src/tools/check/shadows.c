#include "tools/check/shadows.h"

#include "model/device.h"
#include "model/extent.h"
#include "model/text.h"
#include "tools/check/check.h"

#define RACES (AGOGE_WATCH_WRITES | AGOGE_WATCH_READS | AGOGE_WATCH_ATOMICS)
#define FLAG_BITS 4
#define VOTE_WORDS 2

/* Of the digest of a stored value. With the fewest, two values in sixteen look alike. */
#define USUAL_DIGEST_BITS 12
#define FEWEST_DIGEST_BITS 4

static unsigned count_bits(uint64_t largest)
{
    return largest ? 64 - (unsigned)__builtin_clzll(largest) : 0;
}

static size_t count_planes(unsigned watch)
{
    return watch & AGOGE_WATCH_ATOMICS ? 6 : watch & AGOGE_WATCH_READS ? 4 : watch & RACES ? 2 : 0;
}

size_t agoge_shadow_get_size(const AgogeShadowedObject *object)
{
    return count_planes(object->watch) * object->n_granules * sizeof(uint64_t);
}

static const AgogeVariable *get_owner(const AgogeTask *task, size_t index)
{
    return task->variables[index] ? task->variables[index]->owner : NULL;
}

static void find_owners(AgogeShadowLayout *layout, const AgogeTask *task)
{
    for (size_t i = 0; i < layout->rewrite->n_objects; i++)
        layout->objects[i] =
            (AgogeShadowedObject){count_bits(layout->rewrite->objects[i].granule - 1), .owner = i};
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        size_t first = 0;
        while (first < i && (!get_owner(task, i) || get_owner(task, first) != get_owner(task, i)))
            first++;

        AgogeShadowedObject *own = &layout->objects[agoge_object_of_param(i)];
        own->owner = agoge_object_of_param(first);
        layout->objects[own->owner].watch = MIN(layout->objects[own->owner].watch, own->watch);
    }
}

static void find_uses(AgogeShadowLayout *layout)
{
    for_each_site (site, layout->rewrite) {
        unsigned kind = site->use & AGOGE_SITE_IS_ATOMIC ? AGOGE_WATCH_ATOMICS
                        : site->use & AGOGE_SITE_WRITES  ? AGOGE_WATCH_WRITES
                                                         : AGOGE_WATCH_READS;
        for_each_target (target, layout->rewrite, site)
            layout->objects[layout->objects[*target].owner].watch |= kind;
    }
}

/* In bytes, or for an image, in pixels. */
static size_t measure(const AgogeTask *task, const AgogeRewrite *rewrite, size_t object)
{
    if (rewrite->objects[object].kind != AGOGE_OBJECT_ARGUMENT)
        return rewrite->objects[object].size;

    const AgogeArgument *argument =
        agoge_plan_get_argument(task->plan, object - agoge_object_of_param(0));
    const AgogeType *type = argument->param->type;
    return argument->is_null ? 0
                             : agoge_shape_get_length(&argument->shape) * (type ? type->size : 1);
}

/* Reads alone cannot race, and neither can atomics. Local memory always needs its writes, which
 * tell what is set. */
static void choose_watch(AgogeShadowLayout *layout, const AgogeTask *task,
                         const AgogeDevice *device, size_t index)
{
    const AgogeObject *about = &layout->rewrite->objects[index];
    AgogeShadowedObject *object = &layout->objects[index];
    unsigned kinds = object->watch & RACES;
    bool is_whole = about->kind != AGOGE_OBJECT_PART && about->kind != AGOGE_OBJECT_SAMPLER;
    bool is_local = is_whole && about->space == AGOGE_SPACE_LOCAL && kinds;
    bool can_race = is_whole && about->space == AGOGE_SPACE_GLOBAL && kinds != AGOGE_WATCH_READS &&
                    kinds != AGOGE_WATCH_ATOMICS && kinds;

    object->n_granules =
        measure(task, layout->rewrite, index) >> (object->watch & AGOGE_WATCH_GRANULE);
    object->watch |= is_local ? AGOGE_WATCH_WRITES : 0;
    if (can_race && (about->kind != AGOGE_OBJECT_ARGUMENT ||
                     agoge_shadow_get_size(object) > device->max_buffer_size)) {
        layout->unwatched = layout->rewrite->names[about->name];
        can_race = false;
    }
    if ((!is_local && !can_race) || object->n_granules == 0)
        object->watch &= ~RACES;
}

static void place_locals(AgogeShadowLayout *layout, const AgogeDevice *device)
{
    const AgogeRewrite *rewrite = layout->rewrite;

    for (size_t i = 0; i < rewrite->n_objects; i++) {
        AgogeShadowedObject *object = &layout->objects[i];
        size_t words = agoge_shadow_get_size(object) / sizeof(uint64_t);
        if (rewrite->objects[i].space != AGOGE_SPACE_LOCAL || words == 0)
            continue;

        size_t size = (layout->group_words + words) * sizeof(uint64_t);
        if (size > device->local_memory / 2 && size > device->max_buffer_size / layout->n_groups) {
            layout->unwatched = rewrite->names[rewrite->objects[i].name];
            object->watch &= ~RACES;
            continue;
        }
        object->place = layout->group_words;
        layout->group_words += words;
    }
}

/* The counts of bits are round ones, so that another grid seldom needs another build. */
static void share_out_bits(AgogeShadowLayout *layout, const AgogeDevice *device)
{
    const size_t *local = layout->grid.local;

    layout->site_bits = count_bits(layout->rewrite->n_sites + 1);
    layout->local_bits = layout->group_words ? count_bits(agoge_count_items(local) - 1) : 0;
    layout->item_bits =
        MAX((layout->local_bits + count_bits(layout->n_groups - 1) + 3) / 4 * 4, 16);

    int left = 64 - FLAG_BITS - (int)(layout->site_bits + layout->item_bits);
    layout->epoch_bits =
        layout->rewrite->traits & AGOGE_TRAIT_BARRIERS ? CLAMP(left - USUAL_DIGEST_BITS, 8, 24) : 0;
    if (!agoge_device_has_extension(device, "cl_khr_int64_base_atomics"))
        layout->no_races = "the device has no 64-bit atomics";
    if (left - (int)layout->epoch_bits < FEWEST_DIGEST_BITS) {
        layout->no_races = "the grid is too large";
        layout->item_bits = 16;
    }
}

static bool groups_matter(const AgogeShadowLayout *layout)
{
    bool does = layout->rewrite->traits & AGOGE_TRAIT_BARRIERS;

    for (size_t i = 0; i < layout->rewrite->n_objects; i++)
        does |= layout->rewrite->objects[i].space == AGOGE_SPACE_LOCAL;
    return does;
}

AgogeShadowLayout agoge_shadow_lay_out(const AgogeTask *task, const AgogeRewrite *rewrite,
                                       const AgogeBuild *plain, const bool *is_output)
{
    const AgogeDevice *device = agoge_runner_get_device(plain->runner);
    AgogeShadowLayout layout = {rewrite, task->grid, g_new(AgogeShadowedObject, rewrite->n_objects),
                                .n_groups = 1};

    find_owners(&layout, task);
    find_uses(&layout);
    for (size_t i = 0; i < rewrite->n_objects; i++) {
        size_t owner = layout.objects[i].owner;
        if (owner == i)
            choose_watch(&layout, task, device, i);
        else
            layout.objects[i] = layout.objects[owner];
    }
    for (size_t i = 0; i < task->kernel->n_params; i++)
        layout.objects[agoge_object_of_param(i)].watch |=
            is_output[i] ? AGOGE_WATCH_FIRST_WRITES : 0;

    if (groups_matter(&layout)) {
        layout.group_words = VOTE_WORDS;
        layout.grid = task->grid.local[0] ? task->grid : agoge_grid_with_local_size(&task->grid);
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        size_t step = layout.group_words ? MAX(layout.grid.local[axis], 1) : 1;
        layout.grid.local[axis] = layout.group_words ? step : layout.grid.local[axis];
        layout.n_groups *= (layout.grid.global[axis] + step - 1) / step;
    }
    place_locals(&layout, device);
    share_out_bits(&layout, device);

    size_t spare = 2 * agoge_rewrite_get_room(rewrite);
    layout.has_local_spare =
        device->type == AGOGE_DEVICE_CPU && agoge_variant_fits_beside(task, plain, spare);
    layout.is_local =
        layout.group_words &&
        agoge_variant_fits_beside(task, plain, spare + layout.group_words * sizeof(uint64_t));
    return layout;
}

void agoge_shadow_layout_clear(AgogeShadowLayout *layout)
{
    g_free(layout->objects);
}

bool agoge_shadow_is_argument(const AgogeShadowLayout *layout, size_t index)
{
    size_t number = agoge_object_of_param(index);
    const AgogeShadowedObject *object = &layout->objects[number];

    return layout->rewrite->objects[number].space == AGOGE_SPACE_GLOBAL && object->watch & RACES &&
           object->owner == number;
}

static void define_objects(GString *text, GString *params, const AgogeShadowLayout *layout)
{
    for (size_t i = 0; i < layout->rewrite->n_objects; i++) {
        const AgogeShadowedObject *object = &layout->objects[i];
        bool is_global = layout->rewrite->objects[i].space == AGOGE_SPACE_GLOBAL;

        agoge_append(text, "#define AGOGE_WATCH_OF_%zu %u\n", i, object->watch);
        if (is_global && object->watch & RACES)
            agoge_append(text, "#define AGOGE_SHADOW_OF_%zu agoge_shadow_%zu\n", i, object->owner);
        else
            agoge_append(text, "#define AGOGE_SHADOW_OF_%zu %zu\n", i, object->place);
        if (is_global && object->watch & RACES && object->owner == i)
            agoge_append(params, ", __global ulong *agoge_shadow_%zu", i);

        if (object->watch & AGOGE_WATCH_FIRST_WRITES) {
            agoge_append(text, "#define AGOGE_WRITTEN_OF_%zu agoge_written_%zu\n", i, i);
            agoge_append(params, ", __global uchar *agoge_written_%zu", i);
        } else {
            agoge_append(text, "#define AGOGE_WRITTEN_OF_%zu 0\n", i);
        }
    }
}

char *agoge_shadow_define(const AgogeShadowLayout *layout, const AgogeDevice *device)
{
    g_autoptr(GString) params = g_string_new(NULL);
    GString *text = g_string_new(NULL);

    define_objects(text, params, layout);
    if (layout->group_words)
        agoge_append(params, ", AGOGE_GROUP_SPACE ulong *agoge_group_shadows");
    agoge_append(text,
                 "#define AGOGE_SHADOW_PARAMS %s\n"
                 "#define AGOGE_FINDS_RACES %d\n"
                 "#define AGOGE_GROUPS_ARE_SERIAL %d\n"
                 "#define AGOGE_SITE_BITS %u\n"
                 "#define AGOGE_EPOCH_BITS %u\n"
                 "#define AGOGE_ITEM_BITS %u\n"
                 "#define AGOGE_LOCAL_BITS %u\n"
                 "#define AGOGE_GROUP_WORDS %zu\n",
                 params->str, !layout->no_races,
                 agoge_device_is_pocl(device) && device->type == AGOGE_DEVICE_CPU,
                 layout->site_bits, layout->epoch_bits, layout->item_bits, layout->local_bits,
                 layout->group_words);
    for (unsigned axis = 0; layout->group_words && axis < 2; axis++)
        agoge_append(text, "#define AGOGE_LOCAL_%u %zu\n", axis, layout->grid.local[axis]);
    return g_string_free(text, FALSE);
}

/* A second plane is read only where the first says that it has been written. */
void agoge_shadow_clear(const AgogeShadowedObject *object, AgogeMemory *shadow)
{
    static const unsigned kinds[] = {AGOGE_WATCH_WRITES, AGOGE_WATCH_READS, AGOGE_WATCH_ATOMICS};
    size_t plane = object->n_granules * sizeof(uint64_t);

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (object->watch & kinds[i])
            agoge_memory_clear(shadow, 2 * i * plane, plane);
    }
}

static size_t get_step(const AgogeShadowLayout *layout, unsigned axis)
{
    return layout->group_words ? layout->grid.local[axis] : 1;
}

static size_t count_groups(const AgogeShadowLayout *layout, unsigned axis)
{
    return (layout->grid.global[axis] + get_step(layout, axis) - 1) / get_step(layout, axis);
}

unsigned agoge_shadow_read_word(const AgogeShadowLayout *layout, uint64_t word, size_t id[3])
{
    uint64_t both = word & ((UINT64_C(1) << layout->item_bits) - 1);
    uint64_t group = both >> layout->local_bits, item = both - (group << layout->local_bits);

    for (unsigned axis = 0; axis < 3; axis++) {
        size_t step = get_step(layout, axis);
        id[axis] =
            layout->grid.offset[axis] + group % count_groups(layout, axis) * step + item % step;
        group /= count_groups(layout, axis);
        item /= step;
    }
    return (unsigned)MIN((word >> (64 - layout->site_bits)) - 1, layout->rewrite->n_sites - 1);
}

size_t agoge_shadow_find_group(const AgogeShadowLayout *layout, const size_t id[3])
{
    size_t group = 0;

    for (unsigned axis = 3; axis-- > 0;)
        group = group * count_groups(layout, axis) +
                (id[axis] - layout->grid.offset[axis]) / get_step(layout, axis);
    return group;
}
