/* An estimate: each access counts for the sectors of memory that 32 neighbours touch in it. */
#include <math.h>

#include "reach/sum.h"
#include "speed/launch.h"

#define SECTOR 32
#define WARP 32
#define WIDEST_ELEMENT 16
#define USUAL_ROUNDS 16 /* of a loop whose end depends on data */
#define MOST_KNOWN_ROUNDS (1 << 24)

/* Another axis has to be clearly better than the first, along which groups are laid out anyway. */
#define CLEARLY_LESS 0.7

static double count_rounds(const AgogeScene *scene, uint32_t loop)
{
    double rounds = 1;

    for (; loop != AGOGE_NO_LOOP; loop = scene->body->loops[loop].parent) {
        int64_t last = scene->last_trips[loop];
        rounds *= last > MOST_KNOWN_ROUNDS ? USUAL_ROUNDS : (double)MAX(last, 1);
    }
    return rounds;
}

/* The bytes between the accesses of neighbours on each axis, up to a sector. */
static void find_strides(AgogeScene *scene, const AgogeBodyAccess *access, int64_t strides[3])
{
    AgogeSum sum = agoge_sum_expand(scene, access->offset);
    int64_t unit = !scene->memories[access->memory].is_image ? 1 : access->axis ? SECTOR : 4;

    for (unsigned d = 0; d < 3; d++) {
        strides[d] = 0;
        for_each_term (term, &sum) {
            if (term->inputs.items >> d & 1)
                strides[d] += term->n_factors > 1 || term->inputs.has_data
                                  ? SECTOR
                                  : MIN(ABS(term->coefficient), SECTOR) * unit;
        }
        strides[d] = MIN(strides[d], SECTOR);
    }
}

static bool is_global(const AgogeScene *scene, const AgogeBodyAccess *access)
{
    return scene->memories[access->memory].space == AGOGE_SPACE_GLOBAL;
}

static unsigned choose_axis(const AgogeGrid *grid, const double sectors[3])
{
    unsigned best = 0;

    for (unsigned d = 1; d < grid->rank; d++) {
        if (grid->global[d] >= MIN(grid->global[best], WARP) &&
            (sectors[d] < CLEARLY_LESS * sectors[best] || grid->global[best] == 1))
            best = d;
    }
    return best;
}

bool agoge_find_traversal(const AgogePlan *plan, AgogeTraversal *walk)
{
    const AgogeGrid *grid = agoge_plan_get_grid(plan);
    g_autoptr(AgogeScene) scene = agoge_scene_of_launch(agoge_plan_get_draft(plan), false, 0);
    double sectors[3] = {0}, requests = 0;
    int64_t strides[3];

    if (!scene || scene->body->outline.gave_up.line)
        return false;
    *walk = (AgogeTraversal){.narrowest = WIDEST_ELEMENT,
                             .rounds = 1,
                             .items = (double)grid->global[0] * (double)grid->global[1] *
                                      (double)grid->global[2]};
    scene->work_left = AGOGE_MOST_WORK / 100;
    agoge_box_whole(scene, AGOGE_NO_LOOP);
    for (uint32_t loop = 0; loop < scene->body->n_loops; loop++)
        walk->rounds = fmax(walk->rounds, count_rounds(scene, loop));

    for_each_access (access, scene->body) {
        double weight = is_global(scene, access) ? count_rounds(scene, access->loop) : 0;
        find_strides(scene, access, strides);
        requests += weight;
        for (unsigned d = 0; d < 3; d++)
            sectors[d] += weight * (double)MAX(strides[d], 1);
    }
    walk->along = choose_axis(grid, sectors);
    walk->is_strided = sectors[walk->along] > requests * WARP / 4;

    for_each_access (access, scene->body) {
        if (!is_global(scene, access))
            continue;
        find_strides(scene, access, strides);
        if (strides[walk->along] > 0 && strides[walk->along] < SECTOR)
            walk->narrowest = MIN(walk->narrowest, access->size);
        for (unsigned d = 0; d < grid->rank; d++)
            walk->is_crossed |=
                strides[walk->along] == SECTOR && strides[d] > 0 && strides[d] < SECTOR;
    }
    return true;
}
