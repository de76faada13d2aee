#include "tools/tune/space.h"

#include <string.h>

#include "api/job/coverage.h"
#include "draft/plan.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"
#include "model/wording.h"

#define MOST_POINTS 100000
#define LARGEST_SPACE ((uint64_t)1 << 53)
#define SEED 1

/* Takes `values`. */
static bool add_axis(AgogeSearchSpace *space, const char *name, char **values, GError **error)
{
    unsigned count = g_strv_length(values);

    if (space->n_axes == AGOGE_MAX_AXES || space->size > LARGEST_SPACE / count) {
        g_strfreev(values);
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "the search has more than %d axes or 2^53 variants; fix some constants "
                          "with -D",
                          AGOGE_MAX_AXES);
    }
    space->axes[space->n_axes++] = (AgogeSearchAxis){g_strdup(name), values, count, space->size};
    space->size *= count;
    return true;
}

/* Powers of two, and below each that does not divide the grid, the nearest size that does. */
static char **list_sides(size_t global, size_t limit, bool is_first)
{
    g_autoptr(GStrvBuilder) sides = g_strv_builder_new();
    char text[24];

    if (is_first)
        g_strv_builder_add(sides, "auto");
    for (size_t power = 1; power <= limit && power < 2 * global; power *= 2) {
        size_t divisor = power;
        while (global % divisor != 0)
            divisor--;
        g_snprintf(text, sizeof text, "%zu", divisor);
        if (divisor < power && divisor > power / 2)
            g_strv_builder_add(sides, text);
        g_snprintf(text, sizeof text, "%zu", power);
        g_strv_builder_add(sides, text);
    }
    return g_strv_builder_end(sides);
}

static bool add_local_axes(AgogeSearchSpace *space, const AgogeDevice *device, GError **error)
{
    const AgogeGrid *grid = agoge_plan_get_grid(space->plan);
    size_t items = grid->global[0] * grid->global[1] * grid->global[2];

    if (agoge_settings_get(space->settings, "local") ||
        agoge_settings_get_options_of(space->settings, "local")->param ||
        agoge_plan_get_kernel(space->plan)->required_local[0] || items <= 1)
        return true;

    /* A smaller group leaves lanes idle, which only pays when the whole grid is small. */
    space->smallest_group = MIN(device->type == AGOGE_DEVICE_GPU ? 32 : 16, MAX(items / 256, 1));
    space->largest_group = device->max_group_size;
    for (unsigned axis = 0; axis < grid->rank; axis++) {
        size_t limit = MIN(device->max_item_sizes[axis], device->max_group_size);
        if (!add_axis(space, NULL, list_sides(grid->global[axis], limit, axis == 0), error))
            return false;
    }
    return true;
}

AgogeSearchSpace *agoge_search_space_new(const AgogeSettings *settings, AgogePlan *plan,
                                         const AgogeDevice *device, GError **error)
{
    g_autoptr(AgogeSearchSpace) space = g_new(AgogeSearchSpace, 1);

    *space = (AgogeSearchSpace){settings, plan ? agoge_plan_ref(plan) : NULL, .size = 1};
    for (const char *const *name = agoge_settings_get_options(settings)->params; *name; name++) {
        const char *values = agoge_settings_get_options_of(settings, *name)->param;
        if (!add_axis(space, *name, agoge_split_list(values), error))
            return NULL;
    }
    return !plan || add_local_axes(space, device, error) ? g_steal_pointer(&space) : NULL;
}

void agoge_search_space_free(AgogeSearchSpace *space)
{
    if (!space)
        return;
    for (unsigned i = 0; i < space->n_axes; i++) {
        g_free(space->axes[i].name);
        g_strfreev(space->axes[i].values);
    }
    agoge_plan_unref(space->plan);
    g_free(space);
}

unsigned agoge_axis_get_index(const AgogeSearchAxis *axis, AgogePoint point)
{
    return (unsigned)(point / axis->stride % axis->n_values);
}

AgogeTiming *agoge_search_space_describe(const AgogeSearchSpace *space, AgogePoint point)
{
    AgogeTiming *timing = agoge_timing_new();
    g_autoptr(GString) local = g_string_new(NULL);
    char **defines = g_new0(char *, space->n_axes + 1);
    unsigned n_defines = 0;

    for (const AgogeSearchAxis *axis = space->axes; axis < space->axes + space->n_axes; axis++) {
        const char *value = axis->values[agoge_axis_get_index(axis, point)];
        if (axis->name && !g_str_equal(axis->name, "local"))
            defines[n_defines++] = g_strconcat(axis->name, "=", value, NULL);
        else
            g_string_append_printf(local, "%s%s", local->len ? "x" : "", value);
    }
    g_free((gpointer)timing->defines);
    timing->defines = (const char **)defines;
    if (local->len && !g_str_has_prefix(local->str, "auto"))
        timing->local = g_strdup(local->str);

    g_autofree char *constants = g_strjoinv(" ", defines);
    timing->label = g_strconcat(constants, n_defines && timing->local ? " " : "",
                                timing->local ? "local=" : "", timing->local, NULL);
    return timing;
}

/* "auto" stands for the whole local size, so only one of its combinations counts. */
static bool is_sensible(const AgogeSearchSpace *space, AgogePoint point)
{
    size_t group = 1;
    unsigned indices = 0;

    for (const AgogeSearchAxis *axis = space->axes; axis < space->axes + space->n_axes; axis++) {
        unsigned index = agoge_axis_get_index(axis, point);
        group *= axis->name ? 1 : g_ascii_strtoull(axis->values[index], NULL, 10);
        indices += axis->name ? 0 : index;
    }
    return indices == 0 || (group >= space->smallest_group && group <= space->largest_group);
}

static bool is_allowed(const AgogeSearchSpace *space, AgogePoint point, GError **error)
{
    const char *const *constraints = agoge_settings_get_options(space->settings)->constraints;
    if (!is_sensible(space, point))
        return false;
    if (!*constraints)
        return true;

    g_autoptr(AgogeTiming) timing = agoge_search_space_describe(space, point);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder,
                        (const char **)agoge_settings_get_options(space->settings)->defines);
    g_strv_builder_addv(builder, (const char **)timing->defines);
    g_auto(GStrv) defines = g_strv_builder_end(builder);
    return agoge_constraints_hold(constraints, (const char *const *)defines, space->plan,
                                  timing->local, error);
}

GArray *agoge_search_space_list(const AgogeSearchSpace *space, bool *is_whole, GError **error)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(AgogePoint));
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GError) failure = NULL;
    uint64_t stretch = (space->size + MOST_POINTS - 1) / MOST_POINTS;

    *is_whole = stretch == 1;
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
