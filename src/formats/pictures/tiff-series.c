/* A file may hold several series: the positions of a stage, or pages of different sizes. Those
 * that are alike follow each other along one more axis, unless the source picks some. */
#include <string.h>

#include "formats/pictures/tiff-module.h"

#define MOST_LISTED 8

bool tiff_is_shaped(const char *description)
{
    g_autoptr(GArray) sizes = tiff_read_shape(description);
    return sizes->len > 0;
}

bool tiff_stack_wants_series(const TiffStack *stack, size_t index)
{
    const AgogePick *pick = &stack->source.series;
    return !pick->axis || (index >= pick->first && index <= pick->last);
}

size_t tiff_stack_find_series(TiffStack *stack)
{
    TiffPage page = tiff_get_page(stack);
    bool is_start =
        tiff_is_shaped(stack->description) && tiff_is_shaped(tiff_get_description(stack->tiff));

    for (size_t i = stack->series->len; !is_start && i-- > 0;) {
        if (memcmp(&g_array_index(stack->series, TiffSeries, i).page, &page, sizeof page) == 0)
            return i;
    }
    g_array_append_vals(stack->series, &(TiffSeries){page, tiff_describe_axes(stack)}, 1);
    return stack->series->len - 1;
}

static size_t count_planes(const AgogeShape *shape)
{
    size_t count = 1;

    for (unsigned axis = 0; axis < shape->rank; axis++) {
        if (!g_size_checked_mul(&count, count, shape->size[axis]))
            return SIZE_MAX;
    }
    return count;
}

/* A recording that was stopped early has fewer planes than it describes. It keeps its axes, and
 * loses the planes of the last position if they are not all there. Returns how many stay. */
static size_t fit_axes(TiffAxes *axes, size_t slices)
{
    AgogeShape *shape = &axes->shape;
    size_t described = count_planes(shape);

    if (slices > described && slices % described == 0 && shape->rank != 1) {
        tiff_axes_add(axes, slices / described, (AgogeAxisScale){0});
        return slices;
    }
    while (shape->rank > 0 && count_planes(shape) != slices) {
        AgogeAxisScale scale = axes->calibration.axes[2 + --shape->rank];
        size_t inner = count_planes(shape);
        axes->calibration.axes[2 + shape->rank] = (AgogeAxisScale){0};
        tiff_axes_add(axes, slices / inner, scale);
        if (slices >= inner)
            break;
    }
    return count_planes(shape);
}

static bool are_alike(const TiffSeries *a, const TiffSeries *b)
{
    bool are = a->slices == b->slices && a->axes.shape.rank == b->axes.shape.rank;

    for (unsigned axis = 0; are && axis < 2 + a->axes.shape.rank; axis++)
        are = agoge_scales_are_equal(&a->axes.calibration.axes[axis],
                                     &b->axes.calibration.axes[axis]) &&
              (axis < 2 || a->axes.shape.size[axis - 2] == b->axes.shape.size[axis - 2]);
    return are;
}

static bool fail_to_join(const TiffStack *stack)
{
    g_autoptr(GString) list = g_string_new(NULL);

    for (guint i = 0; i < MIN(stack->series->len, MOST_LISTED); i++) {
        const TiffSeries *series = &g_array_index(stack->series, TiffSeries, i);
        if (series->page.width == 0)
            continue;
        g_string_append_printf(list, "%sseries:%u (%ux%u", list->len ? ", " : "", i,
                               series->page.width, series->page.height);
        for (unsigned axis = 0; axis < series->axes.shape.rank; axis++)
            g_string_append_printf(list, "x%zu", series->axes.shape.size[axis]);
        g_string_append_c(list, ')');
    }
    return agoge_module_fail(
        stack->message,
        "its %u series differ in size, type or calibration; use %s to pick one: %s%s",
        stack->series->len, stack->source.selector, list->str,
        stack->series->len > MOST_LISTED ? ", …" : "");
}

static bool check_pick(const TiffStack *stack)
{
    const AgogePick *pick = &stack->source.series;
    size_t farthest = pick->last == SIZE_MAX ? pick->first : pick->last;

    return !pick->axis || farthest < stack->series->len ||
           agoge_module_fail(stack->message,
                             "it has %u series, counted from 0, so there is no series %zu",
                             stack->series->len, farthest);
}

/* tifffile starts a series with each call that appends pages. Without axes of their own they are
 * one plain stack. */
static bool is_plain(const TiffSeries *series)
{
    return series->axes.shape.rank <= 1 && !series->axes.calibration.axes[0].name;
}

static void settle_one(TiffStack *stack, const TiffSeries *series)
{
    stack->axes = series->axes;
    size_t kept = fit_axes(&stack->axes, series->slices);
    if (kept < series->slices)
        tiff_stack_add_note(
            stack, "its last %zu planes fill no whole position of its axes, and are left out",
            series->slices - kept);
}

bool tiff_stack_join_series(TiffStack *stack)
{
    const TiffSeries *first = NULL;
    bool are_same = true, are_plain = true;
    size_t n_taken = 0;

    if (!check_pick(stack))
        return false;
    for (guint i = 0; i < stack->series->len; i++) {
        const TiffSeries *series = &g_array_index(stack->series, TiffSeries, i);
        if (series->slices == 0 && stack->source.series.axis && tiff_stack_wants_series(stack, i))
            return fail_to_join(stack);
        if (series->slices == 0)
            continue;
        first = first ? first : series;
        n_taken++;
        are_same &= are_alike(first, series) && count_planes(&series->axes.shape) == series->slices;
        are_plain &= is_plain(series);
    }
    g_assert(first);
    if (!stack->source.series.axis && n_taken < stack->series->len)
        tiff_stack_add_note(stack, "it has %u series, which %s picks as series:N",
                            stack->series->len, stack->source.selector);
    if (n_taken == 1) {
        settle_one(stack, first);
    } else if (are_plain) {
        memcpy(stack->axes.calibration.axes, first->axes.calibration.axes,
               2 * sizeof(AgogeAxisScale));
        tiff_axes_add(&stack->axes, stack->slices, (AgogeAxisScale){0});
    } else if (are_same) {
        stack->axes = first->axes;
        /* Pages that are written one by one are a stack, whatever their own two axes are called. */
        bool is_stack = first->slices == 1 && tiff_is_shaped(stack->description);
        stack->axes.calibration.axes[2 + stack->axes.shape.rank].name =
            is_stack ? NULL : g_intern_string(AGOGE_SERIES);
        stack->axes.shape.size[stack->axes.shape.rank++] = n_taken;
    } else {
        return fail_to_join(stack);
    }
    return true;
}
