#include "tools/tune/space.h"

#include "api/job/winner.h"
#include "model/error.h"
#include "model/extent.h"
#include "reach/proof.h"

#define LARGEST_SPACE ((uint64_t)1 << 53)
#define SEED 1

AgogeSearchSpace agoge_search_space_new(const AgogeSettings *settings, const char *step)
{
    bool has_steps = agoge_settings_get_pipeline(settings)->has_steps;
    GPtrArray *constraints = agoge_constraints_parse(settings, has_steps, step != NULL);

    return (AgogeSearchSpace){settings, .step = step, .constraints = constraints, .size = 1};
}

void agoge_search_space_clear(AgogeSearchSpace *space)
{
    for (unsigned i = 0; i < space->n_axes; i++)
        g_clear_pointer(&space->axes[i].sides, g_array_unref);
    g_ptr_array_unref(space->constraints);
}

static bool add_axis(AgogeSearchSpace *space, const AgogeVariation *param, GArray *sides,
                     GError **error)
{
    unsigned count = param ? g_strv_length(param->texts) : sides->len;

    if (space->n_axes == AGOGE_MAX_AXES || space->size > LARGEST_SPACE / count)
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "the search has more than %d axes or 2^53 variants; give some constants one value",
            AGOGE_MAX_AXES);
    space->axes[space->n_axes++] =
        (AgogeSearchAxis){param, sides ? g_array_ref(sides) : NULL, count, space->size};
    space->size *= count;
    return true;
}

bool agoge_search_space_add_params(AgogeSearchSpace *space, const GPtrArray *params, GError **error)
{
    for (guint i = 0; i < params->len; i++) {
        const AgogeVariation *param = params->pdata[i];
        for (guint j = 0; param->is_value && j < space->constraints->len; j++) {
            if (agoge_expression_mentions(space->constraints->pdata[j], param->name))
                return agoge_fail(error, AGOGE_ERROR_INPUT,
                                  "a constraint cannot use '%s', since that value is searched",
                                  param->name);
        }
        if (!add_axis(space, param, NULL, error))
            return false;
    }
    return true;
}

/* Powers of two, and below each that does not divide the grid, the nearest size that does. */
static GArray *list_sides(size_t global, size_t limit, bool is_first)
{
    GArray *sides = g_array_new(FALSE, TRUE, sizeof(size_t));

    g_array_set_size(sides, is_first ? 1 : 0);
    for (size_t power = 1; power <= limit && power < 2 * global; power *= 2) {
        size_t divisor = power;
        while (global % divisor != 0)
            divisor--;
        if (divisor < power && divisor > power / 2)
            g_array_append_val(sides, divisor);
        g_array_append_val(sides, power);
    }
    return sides;
}

/* As `local float tile[16][16]` does in a kernel that never asks for its local size. */
static bool has_local_written_out(const AgogePlan *plan)
{
    const AgogeBody *body = agoge_kernel_get_body(agoge_plan_get_kernel(plan));

    return body && body->outline.calls.local_id && !body->outline.calls.local_size &&
           agoge_plan_get_grid(plan)->local_origin == AGOGE_ORIGIN_INFERRED;
}

static bool is_local_free(const AgogeSearchSpace *space)
{
    const AgogeSettings *settings = space->settings;
    g_autofree char *own = g_strconcat(space->step ?: "", AGOGE_STEP_LOCAL, NULL);

    return space->plan && !agoge_plan_get_kernel(space->plan)->required_local[0] &&
           !has_local_written_out(space->plan) &&
           !agoge_sizes_are_set(&agoge_settings_get_options(settings)->local) &&
           !agoge_sizes_are_set(agoge_settings_get_local(settings, space->step)) &&
           !agoge_settings_get_options_of(settings, "local")->param &&
           !agoge_settings_get_options_of(settings, own)->param;
}

bool agoge_search_space_add_sides(AgogeSearchSpace *space, const AgogeDevice *device,
                                  GError **error)
{
    const AgogeGrid *grid = is_local_free(space) ? agoge_plan_get_grid(space->plan) : NULL;
    size_t items = grid ? agoge_count_items(grid->global) : 0;

    /* A smaller group leaves lanes idle, which only pays when the whole grid is small. */
    space->smallest_group = MIN(device->type == AGOGE_DEVICE_GPU ? 32 : 16, MAX(items / 256, 1));
    space->largest_group = device->max_group_size;
    for (unsigned axis = 0; items > 1 && axis < grid->rank; axis++) {
        size_t limit = MIN(device->max_item_sizes[axis], device->max_group_size);
        g_autoptr(GArray) sides = list_sides(grid->global[axis], limit, axis == 0);
        if (!add_axis(space, NULL, sides, error))
            return false;
    }
    return true;
}

unsigned agoge_axis_get_index(const AgogeSearchAxis *axis, AgogePoint point)
{
    return (unsigned)(point / axis->stride % axis->n_values);
}

/* Of length 0 for "auto", and of rank 0 if the space has no sides. */
static AgogeShape get_sides(const AgogeSearchSpace *space, AgogePoint point)
{
    AgogeShape local = {0};

    for (const AgogeSearchAxis *axis = space->axes; axis < space->axes + space->n_axes; axis++) {
        if (axis->sides)
            local.size[local.rank++] =
                g_array_index(axis->sides, size_t, agoge_axis_get_index(axis, point));
    }
    return local;
}

AgogeTiming *agoge_search_space_describe(const AgogeSearchSpace *space, AgogePoint point)
{
    AgogeTiming *timing = space->base ? agoge_timing_copy_variant(space->base) : agoge_timing_new();
    AgogeShape local = get_sides(space, point);

    for (const AgogeSearchAxis *axis = space->axes; axis < space->axes + space->n_axes; axis++) {
        if (axis->param)
            agoge_timing_vary(timing, axis->param, agoge_axis_get_index(axis, point));
    }
    if (local.size[0] > 0)
        agoge_timing_set_local(timing, space->step, &local);
    agoge_timing_set_label(timing, agoge_timing_spell_variant(timing));
    return timing;
}

bool agoge_search_space_divides(const AgogeSearchSpace *space, AgogePoint point)
{
    AgogeShape local = get_sides(space, point);

    for (unsigned axis = 0; local.size[0] > 0 && axis < local.rank; axis++) {
        if (agoge_plan_get_grid(space->plan)->global[axis] % local.size[axis] != 0)
            return false;
    }
    return true;
}

/* "auto" stands for the whole local size, so only one of its combinations counts. */
static bool is_sensible(const AgogeSearchSpace *space, AgogePoint point)
{
    AgogeShape local = get_sides(space, point);
    size_t group = agoge_shape_get_length(&local);

    if (local.size[0] == 0)
        return local.size[1] <= 1 && local.size[2] <= 1;
    return group >= space->smallest_group && group <= space->largest_group;
}

/* Other constants may give the kernel other arrays, of which the plan knows nothing. */
static bool overruns_local_arrays(const AgogeSearchSpace *space, AgogePoint point)
{
    AgogeShape local = get_sides(space, point);

    return local.size[0] > 0 && !space->axes->param &&
           agoge_plan_overruns_with_local(space->plan, &local);
}

static bool is_allowed(const AgogeSearchSpace *space, AgogePoint point, GError **error)
{
    if (!is_sensible(space, point) || overruns_local_arrays(space, point))
        return false;
    if (space->constraints->len == 0)
        return true;

    g_autoptr(AgogeTiming) timing = agoge_search_space_describe(space, point);
    const AgogeShape *local = &agoge_settings_get_local(timing->variant, space->step)->shape;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder,
                        (const char **)agoge_settings_get_options(space->settings)->defines);
    g_strv_builder_addv(builder, (const char **)timing->defines);
    g_auto(GStrv) defines = g_strv_builder_end(builder);
    return agoge_constraints_hold(space->constraints, (const char *const *)defines, space->plan,
                                  local->rank ? local : NULL, error);
}

GArray *agoge_search_space_list(const AgogeSearchSpace *space, GError **error)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(AgogePoint));
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GError) failure = NULL;
    uint64_t stretch = (space->size + AGOGE_MOST_POINTS - 1) / AGOGE_MOST_POINTS;

    for (uint64_t first = 0; first < space->size; first += stretch) {
        AgogePoint point = first + (uint64_t)(g_rand_double(random) * (double)stretch);
        /* One that divides by zero for some values only rules those out. */
        if (point < space->size && is_allowed(space, point, failure ? NULL : &failure))
            g_array_append_val(points, point);
    }
    if (points->len > 0)
        return g_steal_pointer(&points);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    else
        agoge_fail(error, AGOGE_ERROR_INPUT, "no variant meets the constraints");
    return NULL;
}
