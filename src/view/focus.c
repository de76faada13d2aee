/* Which view, component and slice of a subject are shown. */
#include <agoge/unstable/subject.h>

#include "model/axes.h"
#include "model/error.h"
#include "model/text.h"

/* Up to this many numbers are better read than plotted. */
#define FEW 16

/* Names are looked for among this many components, as a struct may hold a huge array. */
#define MAX_NAMED 256

bool agoge_subject_fits_view(const AgogeSubject *subject, AgogeView view)
{
    bool is_planar = subject->shape.rank > 1;

    if (subject->role == AGOGE_SUBJECT_TREND)
        return view == AGOGE_VIEW_HISTORY || view == AGOGE_VIEW_TABLE;
    switch (view) {
    case AGOGE_VIEW_TEXT:
        return subject->is_text || (subject->type->size == 1 && !subject->is_picture);
    case AGOGE_VIEW_IMAGE:
        return subject->is_picture ||
               (is_planar && agoge_subject_has_channels(subject) && subject->n_components != 2);
    case AGOGE_VIEW_HEAT:
        return is_planar;
    case AGOGE_VIEW_SURFACE:
        return subject->shape.size[0] > 1 && subject->shape.size[1] > 1;
    case AGOGE_VIEW_POINTS:
        return !subject->is_picture && agoge_subject_find_vector(subject, 0) != SIZE_MAX;
    case AGOGE_VIEW_PLOT:
    case AGOGE_VIEW_HISTOGRAM:
        return subject->length > 1;
    default:
        return view == AGOGE_VIEW_TABLE;
    }
}

static bool asks_for_heat(const AgogeLook *look)
{
    return look->has_colours || look->part || look->has_arrows ||
           look->spacing == AGOGE_SPACING_LOGARITHMIC;
}

AgogeView agoge_subject_choose_view(const AgogeSubject *subject, const AgogeLook *look)
{
    bool is_planar = agoge_subject_fits_view(subject, AGOGE_VIEW_HEAT);

    if (agoge_subject_fits_view(subject, look->view))
        return look->view;
    if (subject->role == AGOGE_SUBJECT_TREND)
        return AGOGE_VIEW_HISTORY;
    if (is_planar && asks_for_heat(look))
        return AGOGE_VIEW_HEAT;
    if (subject->is_text)
        return AGOGE_VIEW_TEXT;
    if (subject->is_picture)
        return AGOGE_VIEW_IMAGE;
    if (subject->role != AGOGE_SUBJECT_VALUE && is_planar)
        return AGOGE_VIEW_HEAT;
    if (subject->length <= FEW)
        return AGOGE_VIEW_TABLE;
    if (agoge_subject_fits_view(subject, AGOGE_VIEW_IMAGE) && subject->n_components >= 3)
        return AGOGE_VIEW_IMAGE;
    if (is_planar && subject->shape.size[0] > 1)
        return AGOGE_VIEW_HEAT;
    if (agoge_subject_fits_view(subject, AGOGE_VIEW_POINTS))
        return AGOGE_VIEW_POINTS;
    return subject->n_components == 1 ? AGOGE_VIEW_PLOT : AGOGE_VIEW_TABLE;
}

/* A vector's own name stands for its magnitude, and "magnitude" for that of the first one. */
static bool is_called(const char *name, const char *part, bool is_magnitude)
{
    g_autofree char *longer = g_strconcat(part, ".magnitude", NULL);

    return g_str_equal(name, part) ||
           (is_magnitude && (g_str_equal(name, longer) || g_str_equal(part, "magnitude")));
}

static bool find_part(const AgogeSubject *subject, const char *part, size_t *component,
                      GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);

    for (size_t i = 0; i < 2 * MIN(subject->n_components, MAX_NAMED); i++) {
        bool is_magnitude = i % 2;
        size_t candidate = is_magnitude ? agoge_subject_get_magnitude(subject, i / 2) : i / 2;
        if (is_magnitude && agoge_subject_get_vector_width(subject, i / 2) == 0)
            continue;
        g_ptr_array_add(names, agoge_subject_name_component(subject, candidate));
        if (is_called(names->pdata[names->len - 1], part, is_magnitude)) {
            *component = candidate;
            return true;
        }
    }
    g_autofree char *hint =
        names->len > 1 ? agoge_hint(part, (const char *const *)names->pdata, "it has") : NULL;
    return agoge_fail(error, AGOGE_ERROR_INPUT, "%s has no part '%s'%s", subject->type->name, part,
                      hint ?: "");
}

/* A field of 2-vectors is a flow or a complex function, of which x alone says little. */
static size_t get_usual_component(const AgogeSubject *subject, const AgogeLook *look)
{
    size_t vector = agoge_subject_find_vector(subject, 0);
    bool is_field = vector == 0 && subject->n_components == 2 && !subject->is_picture &&
                    subject->shape.rank > 1;

    if (subject->role == AGOGE_SUBJECT_TREND)
        return 1;
    return vector != SIZE_MAX && (is_field || look->has_arrows)
               ? agoge_subject_get_magnitude(subject, vector)
               : 0;
}

/* The look's position for an axis of the shape, which may be past its end; or NULL. */
static const AgogeLookPosition *find_position(const AgogeLook *look, const AgogeSubject *subject,
                                              unsigned axis)
{
    char role = agoge_scale_get_role(&subject->axes[axis]);

    for (const AgogeLookPosition *at = look->beyond; at < look->beyond + AGOGE_MOST_BEYOND; at++) {
        if (at->axis && (at->axis == subject->axes[axis].name ||
                         (role && agoge_scale_get_role(&(AgogeAxisScale){at->axis}) == role)))
            return at;
    }
    return NULL;
}

static bool check_beyond(const AgogeSubject *subject, const AgogeLook *look, GError **error)
{
    for (const AgogeLookPosition *at = look->beyond; at < look->beyond + AGOGE_MOST_BEYOND; at++) {
        bool is_there = !at->axis;
        for (unsigned axis = 2; axis < subject->shape.rank; axis++)
            is_there |= find_position(look, subject, axis) == at &&
                        at->position < subject->shape.size[axis];
        if (is_there)
            continue;

        AgogeArrayForm form = agoge_array_get_form(subject->original);
        g_autofree char *axes = agoge_form_describe_axes(&form);
        return agoge_fail(error, AGOGE_ERROR_INPUT, "an array of %s has no slice %s:%zu", axes,
                          at->axis, at->position);
    }
    return true;
}

bool agoge_focus_aim(AgogeFocus *focus, const AgogeLook *look, GError **error)
{
    const AgogeSubject *subject = focus->subject;

    focus->look = *look;
    focus->component = get_usual_component(subject, look);
    focus->axis = look->has_slice && subject->shape.rank > 2 ? look->axis : 2;

    size_t count = agoge_subject_get_size(subject, focus->axis);
    bool has_slice = look->has_slice && look->axis == focus->axis && look->slice < count;
    const AgogeLookPosition *named =
        find_position(look, subject, agoge_subject_get_axis(subject, focus->axis));
    focus->slice = has_slice                          ? look->slice
                   : named && named->position < count ? named->position
                                                      : count / 2;
    if (look->part && !find_part(subject, look->part, &focus->component, error))
        return false;
    if (has_slice || !look->has_slice)
        return check_beyond(subject, look, error);

    g_autofree char *shape = agoge_shape_to_text(&subject->shape);
    return agoge_fail(error, AGOGE_ERROR_INPUT, "an array of %s has no slice %c:%zu", shape,
                      'x' + look->axis, look->slice);
}

void agoge_focus_set(AgogeFocus *focus, const AgogeFocus *source)
{
    AgogeFocus old = *focus;

    *focus = source ? *source : (AgogeFocus){0};
    agoge_subject_ref(focus->subject);
    agoge_subject_ref(focus->under);
    agoge_subject_unref(old.subject);
    agoge_subject_unref(old.under);
}

bool agoge_focus_continues(const AgogeFocus *old, const AgogeFocus *next)
{
    return old->subject && next && g_str_equal(old->subject->name, next->subject->name) &&
           old->subject->type == next->subject->type && old->component == next->component &&
           old->axis == next->axis &&
           agoge_shape_equal(&old->subject->shape, &next->subject->shape);
}

static size_t get_stride(const AgogeSubject *subject, unsigned axis)
{
    size_t stride = 1;

    while (axis > 0)
        stride *= subject->shape.size[--axis];
    return MAX(stride, 1);
}

size_t agoge_subject_get_coordinate(const AgogeSubject *subject, size_t index, unsigned axis)
{
    return index / get_stride(subject, agoge_subject_get_axis(subject, axis)) %
           agoge_subject_get_size(subject, axis);
}

size_t agoge_focus_get_position(const AgogeFocus *focus, unsigned axis)
{
    const AgogeSubject *subject = focus->subject;
    const AgogeLookPosition *at = find_position(&focus->look, subject, axis);
    size_t position = axis == agoge_subject_get_axis(subject, focus->axis) ? focus->slice
                      : at                                                 ? at->position
                                                                           : 0;

    return MIN(position, subject->shape.size[axis] - 1);
}

void agoge_look_turn_to(AgogeLook *look, const AgogeSubject *subject, unsigned axis, size_t index)
{
    look->has_slice = subject->shape.rank > 2;
    look->axis = axis;
    look->slice = agoge_subject_get_coordinate(subject, index, axis);
    for (unsigned other = 3; other < AGOGE_MAX_RANK; other++)
        look->beyond[other - 3] = (AgogeLookPosition){
            other < subject->shape.rank ? subject->axes[agoge_subject_get_axis(subject, other)].name
                                        : NULL,
            agoge_subject_get_coordinate(subject, index, other)};
}

unsigned agoge_focus_get_plane_axis(const AgogeFocus *focus, bool is_down)
{
    return agoge_subject_get_axis(focus->subject, is_down + (is_down >= focus->axis));
}

bool agoge_focus_locate(const AgogeFocus *focus, size_t index, size_t *column, size_t *row)
{
    AgogePlane plane = agoge_focus_get_plane(focus);

    *column = index / plane.x_step % plane.width;
    *row = index / plane.y_step % plane.height;
    return index == plane.start + *column * plane.x_step + *row * plane.y_step;
}

AgogeSeries agoge_focus_get_series(const AgogeFocus *focus)
{
    return agoge_subject_get_series(focus->subject, focus->component);
}

AgogePlane agoge_focus_get_plane(const AgogeFocus *focus)
{
    const AgogeSubject *subject = focus->subject;
    unsigned across = agoge_focus_get_plane_axis(focus, false),
             down = agoge_focus_get_plane_axis(focus, true);
    AgogePlane plane = {0, subject->shape.size[across], subject->shape.size[down],
                        get_stride(subject, across), get_stride(subject, down)};

    for (unsigned axis = 0; axis < subject->shape.rank; axis++) {
        if (axis != across && axis != down)
            plane.start += agoge_focus_get_position(focus, axis) * get_stride(subject, axis);
    }
    return plane;
}
