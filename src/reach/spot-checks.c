#include "reach/spot-checks.h"

#define FEW_ROUNDS 8 /* of a loop with no known end */

int64_t agoge_spot_get_last_round(const AgogeScene *scene, uint32_t loop)
{
    return scene->last_trips[loop] < INT32_MAX ? scene->last_trips[loop] : FEW_ROUNDS;
}

AgogeBox agoge_spot_pick(AgogeScene *scene, uint32_t loop, bool is_central, GRand *random)
{
    AgogeBox spot = agoge_box_whole(scene, loop);

    for (unsigned side = 0; side < AGOGE_BOX_TRIP + spot.n_loops; side++) {
        AgogeWide last = side < AGOGE_BOX_TRIP
                             ? spot.sides[side].high
                             : agoge_spot_get_last_round(scene, spot.loops[side - AGOGE_BOX_TRIP]);
        bool is_item = side >= AGOGE_BOX_ITEM && side < AGOGE_BOX_TRIP;
        double share = is_item && is_central ? 0 : g_rand_double(random);
        spot.sides[side] = agoge_interval_point((AgogeWide)(share * (double)(last + 1)));
    }
    return spot;
}

AgogeBox agoge_spot_move(AgogeScene *scene, const AgogeBox *spot, uint32_t loop, double share)
{
    AgogeBox moved = agoge_box_whole(scene, loop);

    for (unsigned side = 0; side < AGOGE_BOX_TRIP; side++)
        moved.sides[side] = spot->sides[side];
    for (unsigned i = 0; i < moved.n_loops; i++) {
        AgogeInterval *round = &moved.sides[AGOGE_BOX_TRIP + i];
        *round = agoge_interval_point(
            (AgogeWide)(share * (double)agoge_spot_get_last_round(scene, moved.loops[i])));
        for (unsigned j = 0; j < spot->n_loops; j++) {
            if (spot->loops[j] == moved.loops[i])
                *round = spot->sides[AGOGE_BOX_TRIP + j];
        }
    }
    return moved;
}

bool agoge_spot_locate(AgogeScene *scene, AgogeBox spot, const AgogeBodyAccess *access,
                       int64_t *index)
{
    scene->work_left = AGOGE_MOST_WORK;
    if (!agoge_scene_assume(scene, &spot, access->guard))
        return false;

    AgogeInterval offset = agoge_scene_evaluate(scene, &spot, access->offset);
    *index = (int64_t)agoge_floor_divide(offset.low, scene->memories[access->memory].element_size);
    return agoge_interval_is_point(offset);
}
