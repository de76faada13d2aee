#include "model/axes.h"

#include <string.h>

#include "model/error.h"
#include "model/text.h"

AgogeArrayForm agoge_array_get_form(const AgogeArray *array)
{
    return (AgogeArrayForm){agoge_array_get_type(array), *agoge_array_get_shape(array),
                            agoge_array_get_flags(array), *agoge_array_get_calibration(array)};
}

AgogeArray *agoge_array_new_in_form(const AgogeArrayForm *form, GError **error)
{
    AgogeArray *array = agoge_array_new(form->type, &form->shape, error);

    if (array) {
        agoge_array_set_flags(array, form->flags);
        agoge_array_set_calibration(array, &form->calibration);
    }
    return array;
}

static bool is_taken(const AgogeArrayForm *form, const char *name)
{
    for (unsigned axis = 0; axis < form->shape.rank; axis++) {
        if (g_strcmp0(form->calibration.axes[axis].name, name) == 0)
            return true;
    }
    return false;
}

const char *agoge_form_get_axis_name(const AgogeArrayForm *form, unsigned axis)
{
    static const char *const by_place[] = {"x", "y", "z", "t"};
    static const char *const numbers[AGOGE_MAX_RANK] = {"0", "1", "2", "3", "4", "5", "6", "7"};
    unsigned first = form->flags & AGOGE_ARRAY_CHANNELS ? 1 : 0;

    if (form->calibration.axes[axis].name)
        return form->calibration.axes[axis].name;
    /* Beside planes of channels, those within a pixel are its samples. */
    if (axis < first)
        return is_taken(form, "c") ? "s" : "c";
    return axis - first < G_N_ELEMENTS(by_place) && !is_taken(form, by_place[axis - first])
               ? by_place[axis - first]
               : numbers[axis];
}

const char *agoge_array_get_axis_name(const AgogeArray *array, unsigned axis)
{
    AgogeArrayForm form = agoge_array_get_form(array);

    g_return_val_if_fail(axis < AGOGE_MAX_RANK, NULL);
    return agoge_form_get_axis_name(&form, axis);
}

char *agoge_form_describe_axes(const AgogeArrayForm *form)
{
    g_auto(GStrv) words = g_new0(char *, form->shape.rank + 1);

    for (unsigned axis = 0; axis < form->shape.rank; axis++)
        words[axis] = g_strdup_printf("%s (%zu)", agoge_form_get_axis_name(form, axis),
                                      form->shape.size[axis]);
    return *words ? agoge_join_words((const char *const *)words, "and") : g_strdup("none");
}

bool agoge_form_find_axis(const AgogeArrayForm *form, const char *name, unsigned *axis,
                          GError **error)
{
    char role = agoge_scale_get_role(&(AgogeAxisScale){name});
    guint64 number;

    for (*axis = 0; *axis < form->shape.rank; ++*axis) {
        if (g_ascii_strcasecmp(agoge_form_get_axis_name(form, *axis), name) == 0)
            return true;
    }
    for (*axis = 0; *axis < form->shape.rank; ++*axis) {
        if ((role && agoge_scale_get_role(&form->calibration.axes[*axis]) == role) ||
            (g_ascii_string_to_unsigned(name, 10, 0, AGOGE_MAX_RANK, &number, NULL) &&
             number == *axis))
            return true;
    }
    g_autofree char *axes = agoge_form_describe_axes(form);
    return agoge_fail(error, AGOGE_ERROR_INPUT, "there is no axis '%s'; the axes are %s", name,
                      axes);
}

AgogeArrayForm agoge_form_cut(const AgogeArrayForm *form, const AgogeArrayRegion *region,
                              unsigned dropped)
{
    AgogeArrayForm cut = {form->type, .flags = form->flags};

    if (dropped & 1)
        cut.flags &= ~AGOGE_ARRAY_CHANNELS;
    for (unsigned axis = 0; axis < form->shape.rank; axis++) {
        AgogeAxisScale scale = form->calibration.axes[axis];
        if (dropped >> axis & 1)
            continue;
        scale.start += (double)region->first[axis] * scale.step;
        cut.calibration.axes[cut.shape.rank] = scale;
        cut.shape.size[cut.shape.rank++] = region->shape.size[axis];
    }
    return cut;
}

char agoge_scale_get_role(const AgogeAxisScale *scale)
{
    static const struct {
        char role;
        const char *names[4];
    } roles[] = {
        {'c', {"c", "channel", "channels"}},
        {'z', {"z", "depth"}},
        {'t', {"t", "time"}},
        {'s', {"series"}},
    };

    for (size_t i = 0; scale->name && i < G_N_ELEMENTS(roles); i++) {
        for (const char *const *name = roles[i].names; *name; name++) {
            if (g_ascii_strcasecmp(*name, scale->name) == 0)
                return roles[i].role;
        }
    }
    return 0;
}

bool agoge_calibration_is_empty(const AgogeCalibration *calibration)
{
    for (unsigned axis = 0; axis < AGOGE_MAX_RANK; axis++) {
        if (calibration->axes[axis].name || calibration->axes[axis].step != 0)
            return false;
    }
    return true;
}

/* An axis stays itself if it has the same size, and as many elements lie beyond it. */
AgogeCalibration agoge_calibration_reshape(const AgogeCalibration *calibration,
                                           const AgogeShape *from, const AgogeShape *to)
{
    AgogeCalibration result = {0};
    size_t beyond_old = 1, beyond_new = 1;

    for (unsigned old = from->rank, own = to->rank; old > 0 && own > 0;) {
        size_t old_size = from->size[old - 1], new_size = to->size[own - 1];
        if (beyond_old == beyond_new && old_size == new_size)
            result.axes[own - 1] = calibration->axes[old - 1];

        size_t old_end = beyond_old * old_size, new_end = beyond_new * new_size;
        if (old_end <= new_end) {
            beyond_old = old_end;
            old--;
        }
        if (new_end <= old_end) {
            beyond_new = new_end;
            own--;
        }
    }
    return result;
}

AgogeArray *agoge_array_calibrate_like(AgogeArray *array, const AgogeArray *model)
{
    const AgogeCalibration *own = agoge_array_get_calibration(model);

    if (array && array != model && !agoge_calibration_is_empty(own)) {
        AgogeCalibration calibration = agoge_calibration_reshape(own, agoge_array_get_shape(model),
                                                                 agoge_array_get_shape(array));
        agoge_array_set_calibration(array, &calibration);
    }
    return array;
}

double agoge_unit_get_metres(const char *unit)
{
    static const struct {
        double metres;
        const char *names[8];
    } lengths[] = {
        {1e-12, {"pm"}},
        {1e-10, {"Å", "angstrom"}},
        {1e-9, {"nm", "nanometer"}},
        {1e-6, {"um", "µm", "μm", "micron", "microns", "micrometer"}},
        {1e-3, {"mm", "millimeter"}},
        {1e-2, {"cm", "centimeter"}},
        {0.0254, {"inch", "inches", "in"}},
        {1, {"m", "meter", "metre", "meters"}},
        {1e3, {"km"}},
    };

    for (size_t i = 0; unit && i < G_N_ELEMENTS(lengths); i++) {
        if (g_strv_contains(lengths[i].names, unit))
            return lengths[i].metres;
    }
    return 0;
}
