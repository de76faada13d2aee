/* A kernel for x, y and z that gets a hyperstack takes all its planes for depth. That does no harm
 * while each plane is computed from itself alone. */
#include "reach/calibration.h"
#include "reach/reach.h"
#include "reach/spot-checks.h"

#define LEAST_SPOTS 64
#define MOST_SPOTS 65536

/* Where one axis of a buffer ends and the next begins. */
typedef struct {
    AgogeScene *scene;
    size_t memory;
    int64_t plane; /* in elements */
    int64_t inner; /* the planes in one position of the next axis */
} Seam;

/* The planes that one work-item reads. */
typedef struct {
    int64_t first;                     /* -1 until there is one */
    int64_t place;                     /* within that plane */
    bool varies_within, varies_across; /* in this or an earlier work-item */
} PlanesRead;

static bool is_read(const Seam *seam, const AgogeBodyAccess *access)
{
    return access->memory == seam->memory && access->use & AGOGE_USE_READ &&
           !agoge_body_is_escape(seam->scene->body, access);
}

/* The part of an index that is meant to stay within a position of the next axis. */
static AgogeSum get_inner_index(const Seam *seam, const AgogeBodyAccess *access)
{
    seam->scene->work_left = AGOGE_MOST_WORK / 16;

    AgogeSum sum = agoge_sum_expand(seam->scene, access->offset);
    return agoge_sum_within(&sum, seam->inner * seam->plane *
                                      seam->scene->memories[seam->memory].element_size);
}

static bool runs_over(const Seam *seam, const AgogeBodyAccess *access)
{
    AgogeSum inner = get_inner_index(seam, access);
    AgogeInputs inputs = agoge_sum_get_inputs(&inner);
    AgogeInterval range = agoge_goal_get_range(seam->scene, &(AgogeGoal){access, &inner});

    return !inputs.has_data && !inputs.has_unknown &&
           range.high - range.low >= (AgogeWide)seam->inner * seam->plane *
                                         seam->scene->memories[seam->memory].element_size;
}

static void add_plane(const Seam *seam, int64_t index, PlanesRead *planes)
{
    int64_t plane = index / seam->plane;

    if (planes->first < 0) {
        planes->first = plane;
        planes->place = index % seam->plane;
    }
    planes->varies_within |= plane % seam->inner != planes->first % seam->inner;
    planes->varies_across |= plane / seam->inner != planes->first / seam->inner;
}

/* A loop counts if it goes from plane to plane, and not if it goes through the elements. */
static void add_planes(const Seam *seam, const AgogeBox *item, const AgogeBodyAccess *access,
                       PlanesRead *planes)
{
    AgogeBox middle = agoge_spot_move(seam->scene, item, access->loop, 0.5);
    int64_t index, other;

    if (!agoge_spot_locate(seam->scene, middle, access, &index) || index < 0)
        return;
    add_plane(seam, index, planes);
    for (unsigned i = 0; i < middle.n_loops; i++) {
        int64_t rounds[] = {0, 1, agoge_spot_get_last_round(seam->scene, middle.loops[i])};
        for (size_t j = 0; j < G_N_ELEMENTS(rounds); j++) {
            AgogeBox spot = middle;
            spot.sides[AGOGE_BOX_TRIP + i] = agoge_interval_point(MIN(rounds[j], rounds[2]));
            if (agoge_spot_locate(seam->scene, spot, access, &other) && other >= 0 &&
                other % seam->plane == index % seam->plane)
                add_plane(seam, other, planes);
        }
    }
}

/* A difference of the planes before and after reads only one of two channels, but writes the other.
 */
static void add_written_plane(const Seam *seam, const AgogeBox *item, const AgogeBodyAccess *access,
                              PlanesRead *planes)
{
    const AgogeSceneMemory *own = &seam->scene->memories[access->memory];
    int64_t index;

    if (access->use & AGOGE_USE_WRITTEN && !own->is_image && planes->first >= 0 &&
        agoge_shape_get_length(&own->shape) ==
            agoge_shape_get_length(&seam->scene->memories[seam->memory].shape) &&
        agoge_spot_locate(seam->scene, agoge_spot_move(seam->scene, item, access->loop, 0.5),
                          access, &index) &&
        index >= 0 && index % seam->plane == planes->place)
        add_plane(seam, index, planes);
}

/* A stencil crosses the seam only beside it, so it takes many work-items to see that. */
static bool item_reads_across(const Seam *seam)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int64_t n_spots = LEAST_SPOTS;
    PlanesRead planes = {0};

    for (int64_t i = 0; i < n_spots; i++) {
        AgogeBox item = agoge_spot_pick(seam->scene, AGOGE_NO_LOOP, false, random);
        planes.first = -1;
        for_each_access (access, seam->scene->body) {
            if (is_read(seam, access))
                add_planes(seam, &item, access, &planes);
        }
        for_each_access (access, seam->scene->body)
            add_written_plane(seam, &item, access, &planes);
        if (planes.varies_within && planes.varies_across)
            return true;
        if (planes.varies_within)
            n_spots = MIN(LEAST_SPOTS + 8 * seam->inner, MOST_SPOTS);
    }
    return false;
}

/* Whether the work-items of all planes write to the same places, as with atomic_max(). A total of
 * the whole array has one place, and takes no axis for another. */
static bool items_meet(const Seam *seam, const AgogeBodyAccess *read)
{
    const AgogeScene *scene = seam->scene;
    AgogeSum inner = get_inner_index(seam, read);
    unsigned along_planes = 0;

    for_each_term (term, &inner) {
        if (term->coefficient % (seam->plane * scene->memories[seam->memory].element_size) == 0)
            along_planes |= agoge_inputs_get_dimensions(term->inputs);
    }
    for_each_access (write, scene->body) {
        const AgogeSceneMemory *memory = &scene->memories[write->memory];
        AgogeInputs inputs = scene->inputs[write->offset];
        if (write->use & ~AGOGE_USE_READ && memory->space == AGOGE_SPACE_GLOBAL &&
            !memory->is_image && !inputs.has_unknown && !inputs.has_data && inputs.groups &&
            along_planes & ~agoge_inputs_get_dimensions(inputs))
            return true;
    }
    return false;
}

static const AgogeBodyAccess *find_mixing_read(const Seam *seam)
{
    for_each_access (access, seam->scene->body) {
        if (is_read(seam, access) && runs_over(seam, access))
            return items_meet(seam, access) || item_reads_across(seam) ? access : NULL;
    }
    return NULL;
}

bool agoge_plan_mixes_axes(const AgogePlan *plan, const AgogeCalibration *given, size_t read,
                           unsigned *axis, AgogePlace *place)
{
    const AgogeDraftArgument *argument = agoge_plan_get_drafted(plan, read);
    const AgogeShape *shape = &argument->shape;
    const AgogeAxisScale *scales = given[read].axes;
    unsigned first = argument->flags & AGOGE_ARRAY_CHANNELS ? 3 : 2;
    g_autoptr(AgogeScene) scene =
        shape->rank > first + 1 ? agoge_scene_of_launch(agoge_plan_get_draft(plan), true, 0) : NULL;
    Seam seam = {scene, read, .inner = 1};

    for (*axis = first; scene && *axis + 1 < shape->rank; ++*axis) {
        seam.plane = agoge_memory_get_row(&scene->memories[read], first) /
                     scene->memories[read].element_size;
        seam.inner *= (int64_t)shape->size[*axis];
        if (shape->size[*axis + 1] == 1 || seam.inner == 1 ||
            !(agoge_scale_get_role(&scales[*axis]) || agoge_scale_get_role(&scales[*axis + 1])))
            continue;

        const AgogeBodyAccess *access = find_mixing_read(&seam);
        if (access) {
            *place = agoge_body_get_place(agoge_kernel_get_body(agoge_plan_get_kernel(plan)),
                                          access->spot);
            return true;
        }
    }
    return false;
}
