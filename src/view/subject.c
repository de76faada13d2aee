#include <agoge/unstable/findings.h>
#include <agoge/unstable/subject.h>

#include <string.h>

#include "model/axes.h"
#include "model/text.h"

/* Vectors are looked for among this many components, as a struct may hold a huge array. */
#define MAX_SEARCHED 256

static AgogeArray *fold_channels(AgogeArray *array)
{
    AgogeShape shape = *agoge_array_get_shape(array);
    if (!(agoge_array_get_flags(array) & AGOGE_ARRAY_CHANNELS) || shape.rank < 2)
        return agoge_array_ref(array);

    const AgogeType *type = agoge_type_array(agoge_array_get_type(array), shape.size[0]);
    shape.rank--;
    memmove(shape.size, shape.size + 1, shape.rank * sizeof *shape.size);
    return agoge_array_view(array, type, &shape, 0);
}

static AgogeShape trim_shape(AgogeShape shape, unsigned least_rank)
{
    for (unsigned axis = shape.rank; axis < AGOGE_MAX_RANK; axis++)
        shape.size[axis] = 1;
    while (shape.rank > least_rank && shape.size[shape.rank - 1] == 1)
        shape.rank--;
    shape.rank = MAX(shape.rank, least_rank);
    return shape;
}

static void name_axes(AgogeSubject *subject)
{
    AgogeArrayForm form = agoge_array_get_form(subject->original);
    unsigned n_folded = form.shape.rank - agoge_array_get_shape(subject->array)->rank;

    for (unsigned axis = 0; axis + n_folded < AGOGE_MAX_RANK; axis++) {
        subject->axes[axis] = form.calibration.axes[axis + n_folded];
        subject->axes[axis].name =
            g_intern_string(agoge_form_get_axis_name(&form, axis + n_folded));
    }
}

AgogeSubject *agoge_subject_new(const char *name, AgogeArray *array)
{
    AgogeSubject *subject = g_atomic_rc_box_new0(AgogeSubject);
    AgogeArrayFlags flags = agoge_array_get_flags(array);

    subject->name = g_strdup(name);
    subject->original = agoge_array_ref(array);
    subject->array = fold_channels(array);
    subject->type = agoge_array_get_type(subject->array);
    subject->length = agoge_array_get_length(subject->array);
    subject->n_components = agoge_type_count_components(subject->type);
    subject->is_picture = flags & AGOGE_ARRAY_PICTURE && agoge_subject_has_channels(subject);
    subject->is_text = flags & AGOGE_ARRAY_TEXT;
    subject->shape =
        trim_shape(*agoge_array_get_shape(subject->array), subject->is_picture ? 2 : 1);
    name_axes(subject);
    subject->flags = g_array_new(FALSE, FALSE, sizeof(AgogeFlag));
    g_mutex_init(&subject->lock);
    subject->statistics = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return subject;
}

static void add_flags(AgogeSubject *subject, const AgogeResult *result, AgogeSeverity severity)
{
    const AgogeDiagnostics *list = agoge_result_get_diagnostics(result);
    AgogeFlag flag = {.severity = severity, .title = "Finding at"};

    for (size_t i = 0; i < agoge_diagnostics_get_count(list); i++) {
        if (agoge_diagnostics_get(list, i)->severity == severity &&
            g_strcmp0(agoge_result_find_element(result, i, &flag.index), subject->name) == 0)
            g_array_append_val(subject->flags, flag);
    }
}

AgogeSubject *agoge_subject_new_from_result(const AgogeResult *result, const char *name)
{
    AgogeArray *array = agoge_result_get_array(result, name);
    if (!array)
        return NULL;

    AgogeSubject *subject = agoge_subject_new(name, array);
    add_flags(subject, result, AGOGE_SEVERITY_WARNING);
    add_flags(subject, result, AGOGE_SEVERITY_ERROR);
    return subject;
}

AgogeSubject *agoge_subject_ref(AgogeSubject *subject)
{
    return subject ? g_atomic_rc_box_acquire(subject) : NULL;
}

static void subject_clear(gpointer data)
{
    AgogeSubject *subject = data;

    g_free(subject->name);
    agoge_array_unref(subject->original);
    agoge_array_unref(subject->array);
    g_array_unref(subject->flags);
    g_clear_pointer(&subject->reads, g_array_unref);
    g_mutex_clear(&subject->lock);
    g_hash_table_unref(subject->statistics);
}

void agoge_subject_unref(AgogeSubject *subject)
{
    if (subject)
        g_atomic_rc_box_release_full(subject, subject_clear);
}

bool agoge_subject_equal(const AgogeSubject *a, const AgogeSubject *b)
{
    if (!a || !b || a->original != b->original || !g_str_equal(a->name, b->name) ||
        a->flags->len != b->flags->len || a->reads != b->reads)
        return a == b;
    for (guint i = 0; i < a->flags->len; i++) {
        const AgogeFlag *x = &g_array_index(a->flags, AgogeFlag, i);
        const AgogeFlag *y = &g_array_index(b->flags, AgogeFlag, i);
        if (x->index != y->index || x->severity != y->severity)
            return false;
    }
    return true;
}

const AgogeFlag *agoge_subject_find_flag(const AgogeSubject *subject, size_t index)
{
    for (guint i = subject->flags->len; i-- > 0;) {
        const AgogeFlag *flag = &g_array_index(subject->flags, AgogeFlag, i);
        if (flag->index == index)
            return flag;
    }
    return NULL;
}

void agoge_subject_add_flag(AgogeSubject *subject, AgogeFlag flag)
{
    if (flag.index < subject->length)
        g_array_append_val(subject->flags, flag);
}

static int compare_indices(const void *a, const void *b)
{
    size_t first = *(const size_t *)a, second = *(const size_t *)b;

    return (first > second) - (first < second);
}

bool agoge_subject_is_read(const AgogeSubject *subject, size_t index)
{
    return subject->reads && g_array_binary_search(subject->reads, &index, compare_indices, NULL);
}

AgogeSeries agoge_subject_get_series(const AgogeSubject *subject, size_t component)
{
    size_t first = component % subject->n_components;
    AgogeSeries series = agoge_series_from_array(subject->array, first);

    if (first != component)
        series.n_lanes = agoge_subject_get_vector_width(subject, first);
    return series;
}

AgogeStatistics agoge_subject_measure(AgogeSubject *subject, size_t component)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&subject->lock);
    gpointer key = GSIZE_TO_POINTER(component);
    AgogeStatistics *statistics = g_hash_table_lookup(subject->statistics, key);

    (void)locker;
    if (!statistics) {
        AgogeSeries series = agoge_subject_get_series(subject, component);
        statistics = g_new(AgogeStatistics, 1);
        agoge_series_measure(&series, statistics);
        g_hash_table_insert(subject->statistics, key, statistics);
    }
    return *statistics;
}

bool agoge_subject_has_channels(const AgogeSubject *subject)
{
    return subject->type->kind != AGOGE_TYPE_STRUCT && subject->n_components <= 4;
}

unsigned agoge_subject_get_vector_width(const AgogeSubject *subject, size_t component)
{
    if (agoge_subject_has_channels(subject))
        return component == 0 && subject->n_components > 1 ? (unsigned)subject->n_components : 0;

    AgogeComponent found = agoge_type_get_component(subject->type, component);
    unsigned width = found.type->width;
    return found.lane == 0 && width >= 2 && width <= 4 ? width : 0;
}

size_t agoge_subject_find_vector(const AgogeSubject *subject, size_t start)
{
    for (size_t i = start; i < MIN(subject->n_components, MAX_SEARCHED); i++)
        if (agoge_subject_get_vector_width(subject, i) > 0)
            return i;
    return SIZE_MAX;
}

size_t agoge_subject_choose_vector(const AgogeSubject *subject, size_t component)
{
    size_t own = component % subject->n_components;
    size_t start = own - agoge_type_get_component(subject->type, own).lane;

    return agoge_subject_get_vector_width(subject, start) > 0
               ? start
               : agoge_subject_find_vector(subject, 0);
}

unsigned agoge_subject_get_axis(const AgogeSubject *subject, unsigned axis)
{
    unsigned depth = 2;

    for (unsigned other = 3; other < subject->shape.rank; other++)
        depth = agoge_scale_get_role(&subject->axes[other]) == 'z' ? other : depth;
    return axis == 2 ? depth : axis - (axis > 2 && axis <= depth);
}

size_t agoge_subject_get_size(const AgogeSubject *subject, unsigned axis)
{
    return subject->shape.size[agoge_subject_get_axis(subject, axis)];
}

const char *agoge_subject_get_unit(const AgogeSubject *subject, unsigned axis)
{
    const char *unit = subject->axes[axis].unit;
    return agoge_unit_get_metres(unit) == 1e-6 ? "µm" : g_strcmp0(unit, "sec") == 0 ? "s" : unit;
}

char *agoge_subject_describe_position(const AgogeSubject *subject, unsigned axis, size_t position)
{
    const AgogeAxisScale *scale = &subject->axes[axis];
    const char *unit = agoge_subject_get_unit(subject, axis);
    double place = scale->start + (double)position * scale->step;

    if (scale->step == 0)
        return NULL;
    /* -0.3 + 3 * 0.1 is not quite 0. */
    return agoge_format("%.7g%s%s", ABS(place) < 1e-9 * ABS(scale->step) ? 0 : place,
                        unit ? " " : "", unit ?: "");
}

char *agoge_subject_name_axis(const AgogeSubject *subject, unsigned axis)
{
    const char *unit = agoge_subject_get_unit(subject, axis);
    return g_strconcat(subject->axes[axis].name, unit ? " (" : NULL, unit, ")", NULL);
}

/* Takes `text`. */
static char *add_place(GString *text, const AgogeSubject *subject, size_t index)
{
    const char *separator = " at ";

    for (unsigned axis = 0; axis < subject->shape.rank; index /= subject->shape.size[axis++]) {
        g_autofree char *place =
            agoge_subject_describe_position(subject, axis, index % subject->shape.size[axis]);
        if (place) {
            g_string_append_printf(text, "%s%s %s", separator, subject->axes[axis].name, place);
            separator = ", ";
        }
    }
    return g_string_free(text, FALSE);
}

static char *name_magnitude(const AgogeSubject *subject, size_t vector)
{
    g_autofree char *lane = agoge_type_name_component(subject->type, vector);
    const char *dot = strrchr(lane, '.');

    return g_strdup_printf("%.*smagnitude", dot ? (int)(dot + 1 - lane) : 0, lane);
}

char *agoge_subject_name_component(const AgogeSubject *subject, size_t component)
{
    static const char *const channels[][4] = {
        {""}, {"grey", "alpha"}, {"red", "green", "blue"}, {"red", "green", "blue", "alpha"}};

    if (component >= subject->n_components)
        return name_magnitude(subject, component - subject->n_components);
    if (subject->is_picture)
        return g_strdup(channels[subject->n_components - 1][component]);
    return agoge_type_name_component(subject->type, component);
}

char *agoge_subject_name_index(const AgogeSubject *subject, size_t index, unsigned first_axis)
{
    GString *text = g_string_new(NULL);

    for (unsigned axis = 0; axis < subject->shape.rank; axis++) {
        if (axis >= first_axis)
            g_string_append_printf(text, text->len > 0 ? ", %zu" : "%zu",
                                   index % subject->shape.size[axis]);
        index /= subject->shape.size[axis];
    }
    return g_string_free(text, FALSE);
}

bool agoge_subject_parse_index(const AgogeSubject *subject, const char *text, size_t *index)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    unsigned count = g_strv_length(parts);
    size_t step = 1;

    if (count != 1 && count != subject->shape.rank)
        return false;
    *index = 0;
    for (unsigned axis = 0; axis < count; axis++) {
        size_t size = count == 1 ? subject->length : subject->shape.size[axis];
        guint64 value;
        if (!g_ascii_string_to_unsigned(g_strstrip(parts[axis]), 10, 0, size - 1, &value, NULL))
            return false;
        *index += value * step;
        step *= size;
    }
    return true;
}

char *agoge_subject_spell_number(const AgogeSubject *subject, size_t index, size_t component)
{
    if (component >= subject->n_components) {
        AgogeSeries series = agoge_subject_get_series(subject, component);
        return agoge_format("%.7g", agoge_series_get(&series, index));
    }

    AgogeComponent found = agoge_type_get_component(subject->type, component);
    const uint8_t *data = agoge_array_get_data(subject->array);
    const AgogeType *type =
        found.type->width == 1 ? found.type : agoge_type_number(found.type->scalar, 1);

    return agoge_value_to_text(type, data + index * subject->type->size + found.offset);
}

char *agoge_subject_describe_number(const AgogeSubject *subject, size_t index, size_t component)
{
    g_autofree char *place = agoge_subject_name_index(subject, index, 0);
    g_autofree char *part = agoge_subject_name_component(subject, component);
    g_autofree char *value = agoge_subject_spell_number(subject, index, component);

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s[%s]%s%s = %s", subject->name, place, *part && *part != '[' ? "." : "",
                    part, value);
    return add_place(text, subject, index);
}

char *agoge_subject_describe_element(const AgogeSubject *subject, size_t index)
{
    g_autofree char *place = agoge_subject_name_index(subject, index, 0);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s[%s] = ", subject->name, place);
    for (size_t i = 0; i < subject->n_components; i++) {
        g_autofree char *value = agoge_subject_spell_number(subject, index, i);
        g_string_append_printf(text, i > 0 ? ", %s" : "%s", value);
    }
    return add_place(text, subject, index);
}
