/* The interior of a grid: the largest box around its middle in which the tests and limits on the
 * ids come out alike for all work-items. For `x > 0 && x < w - 1` it lacks the first and last
 * column. */
#include "speed/study.h"

/* A test that would cost more of the grid, as `x < y` does, is no edge. It stays in the kernel. */
#define LEAST_SHARE 0.6

#define WORK_FOR_A_LOOK (AGOGE_MOST_WORK / 100)
#define MOST_EDGES 400

bool agoge_study_enter(const AgogeStudy *study, const AgogeRegion *region, uint32_t loop,
                       AgogeExpr guard, AgogeBox *box)
{
    study->scene->work_left = WORK_FOR_A_LOOK;
    *box = agoge_box_whole(study->scene, loop);
    memcpy(&box->sides[AGOGE_BOX_GROUP], region->sides, sizeof region->sides);
    return agoge_scene_assume(study->scene, box, guard);
}

static bool is_steady(const AgogeStudy *study, const AgogeRegion *region, const AgogeSighting *edge)
{
    AgogeScene *scene = study->scene;
    AgogeSteps steps;
    AgogeBox box;

    if (!agoge_study_enter(study, region, edge->loop, edge->guard, &box))
        return true;
    if (study->rewrite->sites[edge->site].kind == AGOGE_SITE_LIMIT)
        return agoge_find_steps(scene, &box, edge->value, &steps);
    return agoge_interval_is_point(agoge_scene_evaluate(scene, &box, edge->value)) ||
           agoge_test_is_rigid(scene, &box, edge->value);
}

/* Moves one end of a side of `region` as far towards `farthest` as the edge allows. */
static void push(const AgogeStudy *study, const AgogeSighting *edge, AgogeRegion *region,
                 AgogeWide *end, AgogeWide farthest)
{
    AgogeWide good = *end, bad = farthest;

    *end = farthest;
    if (is_steady(study, region, edge))
        return;
    while (ABS(bad - good) > 1) {
        *end = (good + bad) / 2;
        *(is_steady(study, region, edge) ? &good : &bad) = *end;
    }
    *end = good;
}

static double count_items(const AgogeRegion *region)
{
    double count = 1;

    for (unsigned d = 0; d < 3; d++)
        count *= (double)(region->sides[d].high - region->sides[d].low + 1);
    return count;
}

/* The search starts from a small box, since at a single work-item everything is steady. */
static void keep_away_from(AgogeStudy *study, const AgogeSighting *edge)
{
    AgogeRegion region = study->interior;

    if (is_steady(study, &region, edge))
        return;
    for (unsigned d = 0; d < 3; d++) {
        AgogeInterval *side = &region.sides[d];
        AgogeWide middle = (side->low + side->high) / 2;
        *side = (AgogeInterval){middle, MIN(middle + 1, side->high)};
    }
    if (!is_steady(study, &region, edge))
        return;
    for (unsigned d = 0; d < 3; d++) {
        push(study, edge, &region, &region.sides[d].low, study->interior.sides[d].low);
        push(study, edge, &region, &region.sides[d].high, study->interior.sides[d].high);
    }
    if (count_items(&region) >= LEAST_SHARE * count_items(&study->whole))
        study->interior = region;
}

static void find_interior(AgogeStudy *study)
{
    unsigned count = 0;

    for_each_sighting (edge, study->rewrite) {
        AgogeSiteKind kind = study->rewrite->sites[edge->site].kind;
        if ((kind == AGOGE_SITE_TEST || kind == AGOGE_SITE_LIMIT) && count++ < MOST_EDGES)
            keep_away_from(study, edge);
    }
}

/* Returns false if the sighting shows that work-items differ in more than their steps. */
static bool look_at(const AgogeStudy *study, const AgogeSighting *sighting, const AgogeBox *box,
                    AgogeSiteStudy *seen)
{
    const AgogeSite *site = &study->rewrite->sites[sighting->site];
    AgogeInterval range = agoge_scene_evaluate(study->scene, box, sighting->value);

    *seen = (AgogeSiteStudy){true, AGOGE_UNDECIDED, .memory = sighting->memory};
    if (site->kind == AGOGE_SITE_LOOP || site->kind == AGOGE_SITE_ROW)
        return true;
    if (site->kind == AGOGE_SITE_TEST) {
        seen->outcome = agoge_interval_is_point(range) ? range.low != 0 : AGOGE_UNDECIDED;
        return agoge_interval_is_point(range) ||
               agoge_test_is_rigid(study->scene, box, sighting->value);
    }

    bool is_straight = agoge_find_steps(study->scene, box, sighting->value, &seen->steps);
    bool moves = is_straight && !agoge_steps_equal(&seen->steps, &(AgogeSteps){0});
    if (site->kind != AGOGE_SITE_LIMIT)
        return is_straight && sighting->memory != AGOGE_NO_MEMORY &&
               (!moves || site->space == AGOGE_SPACE_GLOBAL || site->space == AGOGE_SPACE_CONSTANT);
    *seen = (AgogeSiteStudy){true, moves ? 1 : AGOGE_UNDECIDED};
    return true;
}

static void look_at_sites(AgogeStudy *study)
{
    study->is_rigid = study->rewrite->passes & AGOGE_PASS_TILES &&
                      !(study->rewrite->traits & AGOGE_TRAIT_IDS_ARE_VALUES);
    for_each_sighting (sighting, study->rewrite) {
        AgogeSiteStudy *site = &study->sites[sighting->site], seen;
        AgogeBox box;

        if (!agoge_study_enter(study, &study->interior, sighting->loop, sighting->guard, &box))
            continue;
        study->is_rigid &= look_at(study, sighting, &box, &seen);
        if (!site->is_live)
            *site = seen;
        study->is_rigid &= agoge_steps_equal(&site->steps, &seen.steps);
        site->outcome = site->outcome == seen.outcome ? seen.outcome : AGOGE_UNDECIDED;
        site->memory = site->memory == seen.memory ? seen.memory : AGOGE_NO_MEMORY;
    }
}

/* Only the constants will stay as they are in the plan. */
static void forget_other_arguments(const AgogeStudy *study)
{
    AgogeScene *scene = study->scene;

    for (unsigned slot = AGOGE_SLOT_ARGUMENT; slot < scene->n_slots; slot++) {
        const AgogeNode *load = scene->loads[slot];
        scene->slots.values[slot] =
            study->constants->set >> load->value & 1
                ? agoge_interval_wrap(agoge_interval_point(study->constants->values[load->value]),
                                      load->type)
                : agoge_interval_of_type(load->type);
    }
    scene->knows_trips = false;
}

AgogeStudy *agoge_study_new(const AgogeLaunchFacts *facts, const AgogeRewrite *rewrite,
                            const AgogeConstants *constants)
{
    AgogeStudy *study = g_new(AgogeStudy, 1);

    *study = (AgogeStudy){facts, rewrite, constants,
                          .sites = g_new0(AgogeSiteStudy, rewrite->n_sites + 1)};
    for (size_t i = 0; i < rewrite->n_sites; i++)
        study->sites[i].outcome = AGOGE_UNDECIDED;
    if (rewrite->body && !rewrite->body->outline.gave_up.line)
        study->scene =
            agoge_scene_of_body(agoge_plan_get_draft(facts->plan), rewrite->body, false, 0);
    if (!study->scene)
        return study;

    forget_other_arguments(study);
    AgogeBox whole = agoge_box_whole(study->scene, AGOGE_NO_LOOP);
    memcpy(study->whole.sides, &whole.sides[AGOGE_BOX_GROUP], sizeof study->whole.sides);
    study->interior = study->whole;
    if (rewrite->passes & AGOGE_PASS_TILES)
        find_interior(study);
    look_at_sites(study);
    return study;
}

void agoge_study_free(AgogeStudy *study)
{
    g_clear_pointer(&study->scene, agoge_scene_free);
    g_free(study->sites);
    g_free(study);
}
