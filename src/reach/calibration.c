#include "reach/calibration.h"

#include <math.h>

#include "reach/spot-checks.h"

#define N_SPOTS 32
#define MOST_TRIES 512
#define MOST_WRITES 6
#define MOST_READS 128
#define NOWHERE INT64_MIN
#define ALL_AXES ((1u << AGOGE_MAX_RANK) - 1)

/* The positions of some work-items along each axis of one array. */
typedef struct {
    int64_t at[AGOGE_MAX_RANK][N_SPOTS];
} SpotPositions;

/* Position i of a written axis comes from those from `factor` * i + `least` to + `most`. */
typedef struct {
    int64_t factor; /* 0 if there is no such rule */
    int64_t least, most;
    bool is_disputed;
} AxisLink;

typedef struct {
    AgogeScene *scene;
    const AgogeCalibration *given;
    const AgogeShape *shape; /* of what is written */

    /* Work-items hand each other values, so only whole groups show what goes where. */
    bool shares_memory;

    unsigned n_spots;
    AgogeBox spots[N_SPOTS];
    SpotPositions written;
    AxisLink (*links)[AGOGE_MAX_RANK][AGOGE_MAX_RANK]; /* by parameter, its axis and the written */

    /* The axes along which an array is written in place, and along which its values trade places.
     */
    unsigned swept, shuffled;
} AxisSearch;

static bool note_position(AgogeScene *scene, const AgogeBox *box, const AgogeBodyAccess *access,
                          SpotPositions *positions, unsigned spot)
{
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    int64_t index;
    bool is_there =
        agoge_spot_locate(scene, *box, access, &index) &&
        (memory->is_image || (index >= 0 && index < memory->size / memory->element_size));

    for (unsigned axis = 0; axis < memory->shape.rank; axis++) {
        int64_t size = (int64_t)memory->shape.size[axis];
        positions->at[axis][spot] = NOWHERE;
        if (is_there && memory->is_image && axis == access->axis)
            positions->at[axis][spot] = index;
        if (is_there && !memory->is_image) {
            positions->at[axis][spot] = index % size;
            index /= size;
        }
    }
    return is_there;
}

/* Where the rule leads outside the input, a kernel may clamp, wrap or mirror. */
static bool obeys(const int64_t *to, size_t to_size, const int64_t *from, size_t from_size,
                  unsigned n_spots, AxisLink rule)
{
    unsigned n_inside = 0, n_outside = 0;

    for (unsigned i = 0; i < n_spots; i++) {
        if (to[i] == NOWHERE || from[i] == NOWHERE)
            continue;
        AgogeWide wanted = (AgogeWide)rule.factor * to[i] + rule.least;
        bool is_inside = wanted >= 0 && wanted < (AgogeWide)from_size;
        if (is_inside && from[i] != wanted)
            return false;
        n_inside += is_inside;
        n_outside += !is_inside;
    }

    /* An axis that runs through the input's several times is another one, such as a flat index. */
    bool is_padded = rule.factor == 1 && rule.least < 0 && to_size <= 2 * from_size &&
                     to_size == from_size + 2 * (size_t)-rule.least;
    bool fits =
        (AgogeWide)(to_size - 1) * ABS(rule.factor) < (AgogeWide)from_size + ABS(rule.factor) - 1;
    return n_outside == 0 || ((fits || is_padded) && 2 * n_inside >= n_outside);
}

static AxisLink find_rule(const int64_t *to, size_t to_size, const int64_t *from, size_t from_size,
                          unsigned n_spots)
{
    for (unsigned i = 0, before = n_spots; i < n_spots; i++) {
        if (to[i] == NOWHERE || from[i] < 0 || from[i] >= (int64_t)from_size)
            continue;
        int64_t run = before < i ? to[i] - to[before] : 0, rise = run ? from[i] - from[before] : 0;
        before = i;
        if (rise == 0 || rise % run != 0)
            continue;
        AxisLink rule = {rise / run, from[i] - rise / run * to[i], from[i] - rise / run * to[i]};
        if (obeys(to, to_size, from, from_size, n_spots, rule))
            return rule;
    }
    return (AxisLink){0};
}

static void add_rule(AxisLink *link, AxisLink rule)
{
    if (rule.factor == 0)
        return;
    if (link->factor == 0)
        *link = rule;
    link->is_disputed |= link->factor != rule.factor;
    link->least = MIN(link->least, rule.least);
    link->most = MAX(link->most, rule.most);
}

/* The first, middle and last round of its loops give both ends of a window. */
static void follow_read(AxisSearch *f, const AgogeBodyAccess *read)
{
    const AgogeShape *shape = &f->scene->memories[read->memory].shape;
    SpotPositions positions;

    for (unsigned half = 0; half <= (read->loop == AGOGE_NO_LOOP ? 0 : 2); half++) {
        for (unsigned i = 0; i < f->n_spots; i++) {
            AgogeBox moved = agoge_spot_move(f->scene, &f->spots[i], read->loop, half / 2.0);
            note_position(f->scene, &moved, read, &positions, i);
        }
        for (unsigned from = 0; from < shape->rank; from++) {
            for (unsigned to = 0; to < f->shape->rank; to++)
                add_rule(&f->links[read->memory][from][to],
                         find_rule(f->written.at[to], f->shape->size[to], positions.at[from],
                                   shape->size[from], f->n_spots));
        }
    }
}

static void pick_spots(AxisSearch *f, const AgogeBodyAccess *write, bool is_central)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    f->n_spots = 0;
    for (unsigned i = 0; i < MOST_TRIES && f->n_spots < N_SPOTS; i++) {
        AgogeBox *spot = &f->spots[f->n_spots];
        *spot = agoge_spot_pick(f->scene, write->loop, is_central, random);
        f->n_spots += note_position(f->scene, spot, write, &f->written, f->n_spots);
    }
}

static void follow_write(AxisSearch *f, const AgogeBodyAccess *write)
{
    const AgogeBody *body = f->scene->body;
    unsigned n_reads = 0;

    pick_spots(f, write, f->shares_memory);
    for_each_access (read, body) {
        if (read->use & AGOGE_USE_READ && read->memory < body->outline.n_params &&
            !agoge_calibration_is_empty(&f->given[read->memory]) && n_reads++ < MOST_READS)
            follow_read(f, read);
    }
}

static bool is_read_before(const AgogeBody *body, const AgogeBodyAccess *place,
                           const AgogeBodyAccess *end)
{
    for (const AgogeBodyAccess *read = body->accesses; read <= end; read++) {
        if (read->use & AGOGE_USE_READ && read->memory == place->memory &&
            read->offset == place->offset)
            return true;
    }
    return false;
}

/* Whether two places are both read before either is written, as in a swap or a butterfly. */
static bool are_exchanged(const AgogeBody *body, const AgogeBodyAccess *first,
                          const AgogeBodyAccess *second)
{
    return second > first && second->memory == first->memory && second->offset != first->offset &&
           second->axis == first->axis && second->use & AGOGE_USE_WRITTEN && !first->atomic &&
           !second->atomic && is_read_before(body, first, first) &&
           is_read_before(body, second, first);
}

/* The axes along which `other` lies elsewhere than what the spots write. All, if nobody knows. */
static unsigned find_differing_axes(AxisSearch *f, const AgogeBodyAccess *other)
{
    unsigned axes = 0, n_compared = 0;
    SpotPositions there;

    for (unsigned i = 0; i < f->n_spots; i++) {
        AgogeBox moved = agoge_spot_move(f->scene, &f->spots[i], other->loop, 0.5);
        if (!note_position(f->scene, &moved, other, &there, i))
            continue;
        n_compared++;
        for (unsigned axis = 0; axis < f->shape->rank; axis++)
            axes |= (unsigned)(there.at[axis][i] != f->written.at[axis][i]) << axis;
    }
    return n_compared > 0 ? axes : ALL_AXES;
}

/* For a write to an array that is also read. */
static void follow_update(AxisSearch *f, const AgogeBodyAccess *write)
{
    const AgogeBody *body = f->scene->body;

    if (f->shares_memory)
        pick_spots(f, write, false);
    for (unsigned axis = 0; axis < f->shape->rank; axis++) {
        for (unsigned i = 1; i < f->n_spots; i++)
            f->swept |= (unsigned)(f->written.at[axis][i] != f->written.at[axis][0]) << axis;
    }
    if (agoge_body_is_escape(body, write))
        f->shuffled = ALL_AXES;
    for_each_access (other, body) {
        if (are_exchanged(body, write, other))
            f->shuffled |= find_differing_axes(f, other);
    }
}

/* An axis that keeps its size keeps its start: a window around each position does not move it. */
static AgogeAxisScale apply_link(const AxisSearch *f, AgogeAxisScale scale, AxisLink link,
                                 bool has_same_size)
{
    if (link.factor == 1 && has_same_size && !link.is_disputed)
        return scale;
    /* A word such as "lat" stands for a file's uneven coordinates too, which do not turn round. */
    if (scale.step == 0 && (link.factor < 0 || link.is_disputed) && scale.name && scale.name[1])
        return (AgogeAxisScale){0};
    if (link.is_disputed || f->shares_memory || scale.step == 0)
        return (AgogeAxisScale){scale.name};
    scale.start += scale.step * (double)(link.least + link.most) / 2;
    scale.step *= (double)link.factor;
    return scale;
}

static bool have_same_step(const AgogeAxisScale *a, const AgogeAxisScale *b)
{
    double first = agoge_unit_get_metres(a->unit), second = agoge_unit_get_metres(b->unit);

    if (first == 0 || second == 0)
        return a->unit == b->unit && fabs(a->step / b->step - 1) < 1e-5;
    return fabs(a->step * first / (b->step * second) - 1) < 1e-5;
}

static AgogeAxisScale settle_axis(const AxisSearch *f, unsigned axis, bool *is_disputed)
{
    AgogeAxisScale result = {0};
    bool has_two_names = false, has_two_steps = false;

    for (size_t param = 0; param < f->scene->body->outline.n_params; param++) {
        const AgogeShape *shape = &f->scene->memories[param].shape;
        for (unsigned from = 0; from < shape->rank; from++) {
            AxisLink link = f->links[param][from][axis];
            /* Nothing moves along an axis of one position. */
            if (from == axis && shape->size[from] == 1 && agoge_shape_equal(shape, f->shape))
                link.factor = 1;
            if (link.factor == 0)
                continue;

            AgogeAxisScale scale = apply_link(f, f->given[param].axes[from], link,
                                              shape->size[from] == f->shape->size[axis]);
            has_two_names |= scale.name && result.name && scale.name != result.name;
            has_two_steps |= link.is_disputed || (scale.step != 0 && result.step != 0 &&
                                                  !have_same_step(&scale, &result));
            const char *name = result.name ? result.name : scale.name;
            result = result.step != 0 ? result : scale;
            result.name = name;
        }
    }
    *is_disputed = has_two_names || has_two_steps;
    if (has_two_steps)
        result = (AgogeAxisScale){result.name};
    result.name = has_two_names ? NULL : result.name;
    return result;
}

AgogeCalibration agoge_plan_follow_axes(const AgogePlan *plan, const AgogeCalibration *given,
                                        size_t written, unsigned *outdated)
{
    const AgogeDraft *draft = agoge_plan_get_draft(plan);
    g_autoptr(AgogeScene) scene = agoge_scene_of_launch(draft, true, 0);
    bool is_in_place = agoge_plan_get_kernel(plan)->params[written]->use & AGOGE_USE_READ;
    AgogeCalibration result = {0};
    unsigned n_writes = 0;

    *outdated = is_in_place && !scene ? ALL_AXES : 0;
    if (!scene)
        return result;

    AxisSearch f = {scene, given, &scene->memories[written].shape};
    g_autofree void *links = f.links = g_malloc0_n(draft->n_arguments, sizeof *f.links);
    for_each_access (access, scene->body)
        f.shares_memory |= scene->memories[access->memory].space == AGOGE_SPACE_LOCAL;
    for_each_access (write, scene->body) {
        if (write->memory != written || !(write->use & ~AGOGE_USE_READ) ||
            n_writes++ >= MOST_WRITES)
            continue;
        follow_write(&f, write);
        if (is_in_place)
            follow_update(&f, write);
    }
    for (unsigned axis = 0; axis < f.shape->rank; axis++) {
        bool is_disputed, is_calibrated = given[written].axes[axis].step != 0;
        result.axes[axis] = settle_axis(&f, axis, &is_disputed);
        /* Channels that are computed from each other are still channels. */
        bool is_shuffled = is_calibrated && f.shuffled >> axis & 1;
        bool is_remade =
            is_calibrated && f.swept >> axis & 1 && f.links[written][axis][axis].factor != 1;
        if (is_shuffled)
            result.axes[axis] = (AgogeAxisScale){0};
        *outdated |= (unsigned)(is_disputed || is_shuffled || is_remade) << axis;
    }
    return result;
}
