#include "model/selection.h"

#include <string.h>

#include "model/error.h"
#include "model/text.h"

static bool parse_position(char *text, size_t *position)
{
    guint64 number = 0;
    bool is_number = g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, G_MAXSSIZE, &number, NULL);

    *position = number;
    return is_number;
}

static bool parse_pick(const char *item, AgogePick *pick, GError **error)
{
    g_autofree char *name = g_strdup(item);
    char *first = strrchr(name, ':');
    char *last = first ? strchr(first, '-') : NULL;

    if (first)
        *first++ = '\0';
    if (last)
        *last++ = '\0';
    *pick = (AgogePick){g_intern_string(g_strstrip(name)), .last = SIZE_MAX, .is_range = last};
    if (!first || !*name || strchr(name, ':') || !parse_position(first, &pick->first) ||
        (last && *g_strstrip(last) && !parse_position(last, &pick->last)))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' is not an axis with a position or a range from 0, like t:1, z:0-9 "
                          "or z:5-",
                          item);
    if (!last)
        pick->last = pick->first;
    return pick->first <= pick->last ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "the range in '%s' runs backwards", item);
}

bool agoge_selection_parse(const char *text, AgogeSelection *selection, GError **error)
{
    g_auto(GStrv) items = agoge_split_list(text ? text : "");

    *selection = (AgogeSelection){0};
    for (char **item = items; *item; item++) {
        AgogePick pick;
        if (g_ascii_strcasecmp(*item, "flat") == 0) {
            selection->is_flat = true;
            continue;
        }
        if (!parse_pick(*item, &pick, error))
            return false;
        if (agoge_selection_take(selection, pick.axis, &(AgogePick){0}))
            return agoge_fail(error, AGOGE_ERROR_INPUT, "the axis '%s' is selected twice",
                              pick.axis);
        if (selection->n_picks == G_N_ELEMENTS(selection->picks))
            return agoge_fail(error, AGOGE_ERROR_INPUT, "no array has so many axes");
        selection->picks[selection->n_picks++] = pick;
    }
    return true;
}

bool agoge_selection_take(AgogeSelection *selection, const char *axis, AgogePick *pick)
{
    for (unsigned i = 0; i < selection->n_picks; i++) {
        if (g_ascii_strcasecmp(selection->picks[i].axis, axis) == 0) {
            *pick = selection->picks[i];
            selection->picks[i] = selection->picks[--selection->n_picks];
            return true;
        }
    }
    return false;
}

static unsigned count_plane_axes(const AgogeArrayForm *form)
{
    return form->flags & AGOGE_ARRAY_CHANNELS ? 3 : 2;
}

/* A picture of one channel has no such axis, yet c:0 means something. It would not if the picture
 * had a nameless axis, which may be the one that is meant. */
static bool picks_only_position(const AgogePick *pick, const AgogeArrayForm *form)
{
    for (unsigned axis = count_plane_axes(form); axis < form->shape.rank; axis++) {
        if (!form->calibration.axes[axis].name)
            return false;
    }
    return form->flags & AGOGE_ARRAY_PICTURE && pick->first == 0 &&
           (pick->last == 0 || pick->last == SIZE_MAX) &&
           agoge_scale_get_role(&(AgogeAxisScale){pick->axis});
}

bool agoge_selection_locate(const AgogeSelection *selection, const AgogeArrayForm *form,
                            AgogeArrayRegion *region, unsigned *dropped, GError **error)
{
    unsigned picked = 0, axis;

    *region = (AgogeArrayRegion){form->shape};
    *dropped = 0;
    for (unsigned i = 0; i < selection->n_picks; i++) {
        const AgogePick *pick = &selection->picks[i];
        bool may_lack = picks_only_position(pick, form);
        if (!agoge_form_find_axis(form, pick->axis, &axis, may_lack ? NULL : error)) {
            if (may_lack)
                continue;
            return false;
        }

        size_t size = form->shape.size[axis];
        size_t farthest = pick->last == SIZE_MAX ? pick->first : pick->last;
        const char *name = agoge_form_get_axis_name(form, axis);
        if (picked >> axis & 1)
            return agoge_fail(error, AGOGE_ERROR_INPUT, "the axis '%s' is selected twice", name);
        if (farthest >= size)
            return agoge_fail(
                error, AGOGE_ERROR_INPUT,
                "the axis '%s' has %zu position%s, counted from 0, so there is no %zu", name, size,
                size == 1 ? "" : "s", farthest);
        picked |= 1u << axis;
        *dropped |= (unsigned)!pick->is_range << axis;
        region->first[axis] = pick->first;
        region->shape.size[axis] = MIN(pick->last, size - 1) - pick->first + 1;
    }
    return true;
}

AgogeArrayForm agoge_form_flatten(const AgogeArrayForm *form)
{
    AgogeArrayForm flat = *form;
    AgogeShape *shape = &flat.shape;

    for (; shape->rank > count_plane_axes(form) + 1; shape->size[--shape->rank] = 0)
        shape->size[shape->rank - 2] *= shape->size[shape->rank - 1];
    flat.calibration = agoge_calibration_reshape(&form->calibration, &form->shape, shape);
    return flat;
}
