/* The local size of a kernel that cannot tell one from another. */
#include <math.h>

#include "reach/evaluate.h"
#include "speed/launch.h"

/* Less than this is over before any choice could matter. */
#define LEAST_WORK 65536

#define GPU_GROUP 256
#define CPU_GROUP 2048
#define GROUPS_FOR_A_UNIT 4

static bool is_own_element(const AgogeBody *body, const AgogeBodyAccess *load)
{
    for_each_access (store, body) {
        if (store->memory == load->memory && store->use == AGOGE_USE_WRITTEN &&
            store->offset == load->offset)
            return true;
    }
    return false;
}

static bool has_ordered_atomics(const AgogeBody *body)
{
    for_each_access (access, body) {
        if (access->atomic && (access->uses_result || access->atomic == AGOGE_ATOMIC_EXCHANGE))
            return true;
    }
    return false;
}

bool agoge_kernel_may_read_neighbours(const AgogeKernel *kernel)
{
    const AgogeBody *body = agoge_kernel_get_body(kernel);

    if (!body)
        return true;
    for_each_access (load, body) {
        if (load->memory < kernel->n_params && load->use & AGOGE_USE_READ &&
            kernel->params[load->memory]->use & ~AGOGE_USE_READ && !is_own_element(body, load))
            return true;
    }
    return false;
}

const char *agoge_explain_fixed_groups(const AgogeLaunchFacts *facts)
{
    const AgogeBody *body = agoge_kernel_get_body(agoge_plan_get_kernel(facts->plan));

    if (facts->traits & AGOGE_TRAIT_GROUPS)
        return "the kernel works with its groups";
    if (!facts->has_free_local)
        return "the local size is given";
    if (!body || body->outline.gave_up.line)
        return "the analysis cannot follow the kernel";
    if (facts->traits & AGOGE_TRAIT_PRINTS)
        return "the kernel prints";
    if (facts->overlaps || has_ordered_atomics(body) ||
        facts->traits & (AGOGE_TRAIT_UNTAME | AGOGE_TRAIT_FENCES))
        return "the order of the work-items may matter";
    return NULL;
}

/* Whether the work-items from the plan's last one up to `end` would do nothing, thanks to a guard.
 */
static bool are_idle(const AgogeLaunchFacts *facts, unsigned axis, const size_t ends[3])
{
    g_autoptr(AgogeScene) scene =
        agoge_scene_of_launch(agoge_plan_get_draft(facts->plan), false, INT32_MAX);
    if (!scene || facts->traits & AGOGE_TRAIT_WHOLE_GRID || scene->n_null_accesses > 0)
        return false;

    int64_t first = agoge_scene_get(scene, AGOGE_SLOT_GLOBAL + axis);
    for (unsigned d = 0; d < 3; d++)
        agoge_scene_decide(scene, AGOGE_SLOT_GLOBAL + d, (int64_t)ends[d]);
    for (size_t i = 0; i < scene->body->n_accesses + scene->body->n_loops; i++) {
        const AgogeBodyAccess *access =
            i < scene->body->n_accesses ? &scene->body->accesses[i] : NULL;
        uint32_t loop = access ? access->loop : (uint32_t)(i - scene->body->n_accesses);
        AgogeBox box = agoge_box_whole(scene, loop);

        box.sides[AGOGE_BOX_GROUP + axis].low = first;
        if (agoge_scene_assume(scene, &box,
                               access ? access->guard : scene->body->loops[loop].again))
            return false;
    }
    return true;
}

bool agoge_fit_local(const AgogeLaunchFacts *facts, const size_t sides[3], AgogeGrid *grid)
{
    const AgogeGrid *planned = agoge_plan_get_grid(facts->plan);
    bool is_whole = memcmp(grid->global, planned->global, sizeof grid->global) == 0;
    size_t local[3], ends[3], wanted = 1, fitted = 1;

    for (unsigned d = 0; d < 3; d++) {
        local[d] = MIN(MIN(sides[d], grid->global[d]), facts->device->max_item_sizes[d]);
        ends[d] = (grid->global[d] + local[d] - 1) / local[d] * local[d];
        wanted *= local[d];
    }
    for (unsigned d = 0; d < 3; d++) {
        size_t divisor = local[d];
        while (grid->global[d] % divisor != 0)
            divisor--;
        /* Only a GPU has a size that suits it exactly. */
        if (divisor < (facts->device->type == AGOGE_DEVICE_GPU ? local[d] : local[d] / 4) &&
            is_whole && are_idle(facts, d, ends))
            divisor = local[d];
        local[d] = divisor;
        fitted *= divisor;
    }
    if (fitted < wanted / 4)
        return false;
    for (unsigned d = 0; d < grid->rank; d++) {
        grid->local[d] = local[d];
        grid->global[d] = (grid->global[d] + local[d] - 1) / local[d] * local[d];
    }
    return true;
}

static size_t round_down(double count)
{
    return (size_t)exp2(floor(log2(fmax(count, 1))));
}

const char *agoge_choose_local(const AgogeLaunchFacts *facts, size_t most, AgogeGrid *grid)
{
    static const char *const reasons[] = {"so that neighbours along x touch neighbouring memory",
                                          "so that neighbours along y touch neighbouring memory",
                                          "so that neighbours along z touch neighbouring memory"};
    const AgogeDevice *device = facts->device;
    bool is_gpu = device->type == AGOGE_DEVICE_GPU;
    AgogeTraversal walk;

    if (grid->local[0] || (!is_gpu && device->type != AGOGE_DEVICE_CPU) ||
        agoge_explain_fixed_groups(facts) ||
        agoge_kernel_may_read_neighbours(agoge_plan_get_kernel(facts->plan)) ||
        !agoge_find_traversal(facts->plan, &walk) || walk.items * walk.rounds < LEAST_WORK)
        return NULL;

    /* Neighbours that lie far apart gain nothing from a full warp, so they spread over more units.
     */
    size_t filling = round_down(walk.items / GROUPS_FOR_A_UNIT / MAX(device->compute_units, 1));
    size_t usual = MIN(is_gpu || walk.is_crossed ? GPU_GROUP : CPU_GROUP, most);
    size_t count = MIN(MAX(filling, !is_gpu ? 1 : walk.is_strided ? 8 : 32), usual);
    size_t row = walk.is_crossed ? (is_gpu ? 8 : 16) : !is_gpu ? count : walk.rounds > 1 ? 32 : 128;
    size_t sides[3] = {1, 1, 1};

    /* A group's work-items count along x first, so the axes before the walking one have to be 1. */
    sides[walk.along] =
        MIN(walk.along + 1 < grid->rank ? MIN(row, count) : count, grid->global[walk.along]);
    for (unsigned d = walk.along + 1; d < grid->rank; d++)
        sides[d] = MIN(round_down((double)count / (double)(sides[0] * sides[1])), grid->global[d]);
    if (!agoge_fit_local(facts, sides, grid))
        return NULL;
    return count < usual ? "so that there are enough groups to fill the device"
                         : reasons[walk.along];
}
