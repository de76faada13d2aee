/* Which view, component and slice of a subject are shown. */
#include <agoge/unstable/subject.h>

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

bool agoge_focus_aim(AgogeFocus *focus, const AgogeLook *look, GError **error)
{
    const AgogeSubject *subject = focus->subject;

    focus->look = *look;
    focus->component = get_usual_component(subject, look);
    focus->axis = look->has_slice && subject->shape.rank > 2 ? look->axis : 2;

    size_t count = agoge_subject_get_size(subject, focus->axis);
    bool has_slice = look->has_slice && look->axis == focus->axis && look->slice < count;
    focus->slice = has_slice ? look->slice : count / 2;
    if (look->part && !find_part(subject, look->part, &focus->component, error))
        return false;
    if (has_slice || !look->has_slice)
        return true;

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

size_t agoge_subject_get_coordinate(const AgogeSubject *subject, size_t index, unsigned axis)
{
    for (unsigned i = 0; i < axis; i++)
        index /= subject->shape.size[i];
    return index % agoge_subject_get_size(subject, axis);
}

bool agoge_focus_locate(const AgogeFocus *focus, size_t index, size_t *column, size_t *row)
{
    *column = agoge_subject_get_coordinate(focus->subject, index, focus->axis == 0 ? 1 : 0);
    *row = agoge_subject_get_coordinate(focus->subject, index, focus->axis == 2 ? 1 : 2);
    return agoge_subject_get_coordinate(focus->subject, index, focus->axis) == focus->slice;
}

AgogeSeries agoge_focus_get_series(const AgogeFocus *focus)
{
    return agoge_subject_get_series(focus->subject, focus->component);
}

AgogePlane agoge_focus_get_plane(const AgogeFocus *focus)
{
    const AgogeSubject *subject = focus->subject;
    const size_t steps[] = {1, subject->shape.size[0],
                            subject->shape.size[0] * subject->shape.size[1]};
    unsigned across = focus->axis == 0 ? 1 : 0;
    unsigned down = focus->axis == 2 ? 1 : 2;
    size_t slice = MIN(focus->slice, agoge_subject_get_size(subject, focus->axis) - 1);

    return (AgogePlane){slice * steps[focus->axis], agoge_subject_get_size(subject, across),
                        agoge_subject_get_size(subject, down), steps[across], steps[down]};
}
