/* Waves as a kernel's arguments, by position. */
#include <agoge/file.h>
#include <agoge/value.h>

#include "formats/igor.h"
#include "model/array.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/type.h"
#include "tools/igor/igor.h"

/* IgorCL's memory flags. The four bits below these are OpenCL's own, and so are ours. */
#define MEMORY_BITS 0xf
#define IS_LOCAL (1 << 4)
#define IS_SCALAR (1 << 5)

#define WAVE_PATH "%swave%u.ibw"

static bool check_flags(const AgogeParam *param, gint64 flags, GError **error)
{
    if (!param->type)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a wave cannot stand for %s; use agoge run for this kernel",
                          param->type_name);
    if (flags & ~(gint64)(MEMORY_BITS | IS_LOCAL | IS_SCALAR))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "its memory flags, %" G_GINT64_FORMAT ", have bits other than 0 to 5",
                          flags);
    if (flags & IS_LOCAL && param->kind != AGOGE_KIND_LOCAL)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "bit 4 of its flags means local memory, which it is not");
    return !(flags & IS_SCALAR) || param->kind == AGOGE_KIND_SCALAR ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "bit 5 of its flags means a scalar, but it is a pointer");
}

static bool bind_local(const AgogeParam *param, const AgogeArray *wave, AgogeSettings *settings,
                       GError **error)
{
    double bytes =
        agoge_array_get_length(wave) == 1
            ? agoge_scalar_read(agoge_array_get_type(wave)->scalar, agoge_array_get_data(wave))
            : 0;
    size_t length = bytes >= 1 && bytes <= 0x1p53 ? (size_t)bytes / param->type->size : 0;

    if (length == 0 || (double)(length * param->type->size) != bytes)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "local memory takes a wave of one point: its size in bytes, a multiple "
                          "of %zu for %s",
                          param->type->size, param->type_name);

    g_autofree char *text = g_strdup_printf("%zu", length);
    agoge_settings_set_value(settings, param->name, text);
    return true;
}

/* Scalars convert, since a wave is float unless it is made otherwise. Arrays never do. */
static bool check_type(const AgogeParam *param, const AgogeType *own, GError **error)
{
    const AgogeType *type = param->type;

    if (type->kind != AGOGE_TYPE_NUMBER)
        return own->size == 1 || agoge_type_contains(type, own->scalar) ||
               agoge_fail(error, AGOGE_ERROR_INPUT, "the wave holds %s, and %s has no such field",
                          own->name, type->name);

    const AgogeIgorType *wanted = agoge_igor_type_for_scalar(type->scalar);
    return param->kind == AGOGE_KIND_SCALAR || wanted->scalar == own->scalar ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "the wave holds %s, but the kernel takes %s; use Redimension%s", own->name,
                      type->name, *wanted->flags ? wanted->flags : "/S");
}

/* Any run of points makes vectors, as in IgorCL, and structs take the wave's bytes. */
static AgogeArray *make_elements(AgogeArray *wave, const AgogeType *type, GError **error)
{
    const AgogeType *own = agoge_array_get_type(wave);
    const AgogeShape *shape = agoge_array_get_shape(wave);
    bool is_number = type->kind == AGOGE_TYPE_NUMBER;
    size_t step = is_number ? type->width : MAX(type->size / own->size, 1);
    size_t length = agoge_array_get_length(wave);

    if (length % step != 0 || (!is_number && type->size % own->size != 0))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "one %s takes %zu points, but the wave has %zu", type->name, step,
                               length);
    if (!is_number)
        return agoge_array_view(wave, type, &(AgogeShape){1, {length / step}}, 0);

    AgogeShape pairs = {2, {step, length / step}};
    g_autoptr(AgogeArray) numbers =
        agoge_array_view(wave, own, step == 1 || shape->size[0] == step ? shape : &pairs, 0);
    return agoge_array_convert(numbers, type, error);
}

static bool bind_wave(const AgogeParam *param, AgogeArray *wave, gint64 flags,
                      AgogeSettings *settings, GError **error)
{
    if (!check_flags(param, flags, error))
        return false;
    if (param->kind == AGOGE_KIND_LOCAL)
        return bind_local(param, wave, settings, error);
    if (!check_type(param, agoge_array_get_type(wave), error))
        return false;

    g_autoptr(AgogeArray) elements = make_elements(wave, param->type, error);
    if (!elements)
        return false;
    agoge_settings_set_array(settings, param->name, elements);

    AgogeOptionValue value = {.memory = (AgogeMemoryFlags)(flags & MEMORY_BITS)};
    return param->kind != AGOGE_KIND_BUFFER || !value.memory ||
           agoge_settings_set_typed(settings, "memory", param->name, &value, error);
}

GPtrArray *agoge_igor_bind_waves(const char *stem, const GArray *flags, const AgogeKernel *kernel,
                                 AgogeSettings *settings, GError **error)
{
    g_autoptr(GPtrArray) waves = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_array_unref);

    for (unsigned i = 0; i < kernel->n_params; i++) {
        g_autofree char *path = g_strdup_printf(WAVE_PATH, stem, i);
        /* Asking for numbers only refuses a text wave; the wave keeps its own type. */
        AgogeArray *wave =
            agoge_array_load(path, agoge_type_number(AGOGE_DOUBLE, 1), NULL, NULL, error);
        g_ptr_array_add(waves, wave);
        if (!wave ||
            !bind_wave(kernel->params[i], wave, g_array_index(flags, gint64, i), settings, error)) {
            g_prefix_error(error, "wave %u, for '%s': ", i, kernel->params[i]->name);
            return NULL;
        }
    }
    return g_steal_pointer(&waves);
}

/* The result, with the wave's own type and shape. */
static AgogeArray *make_points(AgogeArray *elements, const AgogeArray *wave, GError **error)
{
    const AgogeType *own = agoge_array_get_type(wave);
    if (agoge_array_get_type(elements)->kind != AGOGE_TYPE_NUMBER)
        return agoge_array_view(elements, own, agoge_array_get_shape(wave), 0);

    g_autoptr(AgogeArray) numbers = agoge_array_unpack_vectors(elements, error);
    g_autoptr(AgogeArray) points = numbers ? agoge_array_convert(numbers, own, error) : NULL;
    return points ? agoge_array_view(points, own, agoge_array_get_shape(wave), 0) : NULL;
}

bool agoge_igor_update_waves(const char *stem, const GArray *flags, const GPtrArray *waves,
                             const AgogeResult *result, GString *changed, GError **error)
{
    for (unsigned i = 0; i < waves->len; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(agoge_result_get_plan(result), i);
        if (!argument->is_result || g_array_index(flags, gint64, i) & AGOGE_MEMORY_READ_ONLY)
            continue;

        g_autofree char *path = g_strdup_printf(WAVE_PATH, stem, i);
        g_autoptr(AgogeArray) points = make_points(
            agoge_result_get_array(result, argument->param->name), waves->pdata[i], error);
        if (!points || !agoge_array_save(points, path, NULL, error))
            return false;
        g_string_append_printf(changed, "%u;", i);
    }
    return true;
}
