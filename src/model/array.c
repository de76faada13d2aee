#include "model/array.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "model/axes.h"
#include "model/error.h"
#include "model/text.h"

struct AgogeArray {
    const AgogeType *type;
    AgogeShape shape;
    AgogeArrayFlags flags;
    AgogeCalibration *calibration; /* NULL for most */
    size_t length;
    uint8_t *data;
    AgogeSharing sharing; /* fd is -1 if the memory is not shared */
    GDestroyNotify release;
    void *owner;
};

static void unmap(gpointer data)
{
    AgogeArray *array = data;
    munmap(array->data - array->sharing.offset, array->sharing.file_size);
    close(array->sharing.fd);
}

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) / step * step;
}

/* Shared memory is granted at any size, and the process is killed only when it is filled. */
static bool check_fits_memory(const AgogeType *type, const AgogeShape *shape, size_t *size,
                              GError **error)
{
    struct sysinfo system;
    uint64_t available = G_MAXSSIZE;
    if (sysinfo(&system) == 0)
        available = ((uint64_t)system.totalram + system.totalswap) * system.mem_unit;

    bool is_countable = g_size_checked_mul(size, agoge_shape_get_length(shape), type->size);
    if (is_countable && *size <= available)
        return true;

    g_autofree char *sizes = agoge_shape_to_text(shape);
    g_autofree char *needed = agoge_size_to_text(is_countable ? *size : UINT64_MAX);
    g_autofree char *present = agoge_size_to_text(available);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "%s elements of %s take %s%s, but this machine has %s of memory", sizes,
                      type->name, is_countable ? "" : "over ", needed, present);
}

AgogeArray *agoge_array_new(const AgogeType *type, const AgogeShape *shape, GError **error)
{
    size_t size;
    if (!check_fits_memory(type, shape, &size, error))
        return NULL;

    size_t padded = round_up(MAX(size, 1), AGOGE_ARRAY_ALIGNMENT);
    size_t file_size = round_up(padded, (size_t)getpagesize());
    int fd = memfd_create("agoge-array", MFD_CLOEXEC);
    uint8_t *start = MAP_FAILED;
    if (fd >= 0 && ftruncate(fd, (off_t)file_size) == 0)
        start = mmap(NULL, file_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (start == MAP_FAILED) {
        agoge_fail_errno(error, "cannot get %zu bytes of shared memory", size);
        if (fd >= 0)
            close(fd);
        return NULL;
    }

    AgogeArray *array = agoge_array_wrap(type, shape, start + file_size - padded, unmap, NULL);
    array->owner = array;
    array->sharing = (AgogeSharing){fd, file_size, file_size - padded};
    return array;
}

AgogeArray *agoge_array_new_private(const AgogeType *type, const AgogeShape *shape)
{
    void *data = g_malloc0_n(MAX(agoge_shape_get_length(shape), 1), MAX(type->size, 1));
    return agoge_array_wrap(type, shape, data, g_free, data);
}

AgogeArray *agoge_array_wrap(const AgogeType *type, const AgogeShape *shape, void *data,
                             GDestroyNotify release, void *owner)
{
    AgogeArray *array = g_atomic_rc_box_new(AgogeArray);

    *array = (AgogeArray){.type = type,
                          .shape = *shape,
                          .length = agoge_shape_get_length(shape),
                          .data = data,
                          .sharing.fd = -1,
                          .release = release,
                          .owner = owner};
    return array;
}

AgogeArray *agoge_array_view(AgogeArray *array, const AgogeType *type, const AgogeShape *shape,
                             size_t offset)
{
    size_t whole = agoge_array_get_size(array);
    size_t size;
    if (!g_size_checked_mul(&size, agoge_shape_get_length(shape), type->size) || offset > whole ||
        size > whole - offset)
        return NULL;

    AgogeArray *view = agoge_array_wrap(type, shape, array->data + offset,
                                        (GDestroyNotify)agoge_array_unref, agoge_array_ref(array));
    view->sharing = array->sharing;
    view->sharing.offset += offset;
    return view;
}

AgogeArray *agoge_array_copy(const AgogeArray *array, GError **error)
{
    AgogeArray *copy = agoge_array_new(array->type, &array->shape, error);
    if (!copy)
        return NULL;
    if (array->length > 0)
        memcpy(copy->data, array->data, agoge_array_get_size(array));
    copy->flags = array->flags;
    agoge_array_set_calibration(copy, agoge_array_get_calibration(array));
    return copy;
}

AgogeArray *agoge_array_unpack_vectors(const AgogeArray *array, GError **error)
{
    /* A reference changes nothing that the caller can see. */
    AgogeArray *source = (AgogeArray *)array;
    const AgogeType *type = array->type;
    if (type->kind != AGOGE_TYPE_NUMBER || type->width == 1)
        return agoge_array_ref(source);

    const AgogeType *scalar = agoge_type_number(type->scalar, 1);
    AgogeShape shape = agoge_shape_with_first_axis(&array->shape, type->width);
    bool is_padded = type->width == 3;
    AgogeArray *unpacked = is_padded ? agoge_array_new(scalar, &shape, error)
                                     : agoge_array_view(source, scalar, &shape, 0);
    if (!unpacked)
        return NULL;

    size_t used = type->width * scalar->size;
    for (size_t i = 0; is_padded && i < array->length; i++)
        memcpy(unpacked->data + i * used, array->data + i * type->size, used);
    unpacked->flags = array->flags | AGOGE_ARRAY_CHANNELS;
    return agoge_array_calibrate_like(unpacked, array);
}

AgogeArray *agoge_array_ref(AgogeArray *array)
{
    return g_atomic_rc_box_acquire(array);
}

static void array_clear(gpointer data)
{
    AgogeArray *array = data;
    if (array->release)
        array->release(array->owner);
    g_free(array->calibration);
}

void agoge_array_unref(AgogeArray *array)
{
    if (array)
        g_atomic_rc_box_release_full(array, array_clear);
}

const AgogeType *agoge_array_get_type(const AgogeArray *array)
{
    return array->type;
}

const AgogeShape *agoge_array_get_shape(const AgogeArray *array)
{
    return &array->shape;
}

size_t agoge_array_get_length(const AgogeArray *array)
{
    return array->length;
}

size_t agoge_array_get_size(const AgogeArray *array)
{
    return array->length * array->type->size;
}

void *agoge_array_get_data(const AgogeArray *array)
{
    return array->data;
}

AgogeArrayFlags agoge_array_get_flags(const AgogeArray *array)
{
    return array->flags;
}

void agoge_array_set_flags(AgogeArray *array, AgogeArrayFlags flags)
{
    array->flags = flags;
}

const AgogeCalibration *agoge_array_get_calibration(const AgogeArray *array)
{
    static const AgogeCalibration none;
    return array->calibration ? array->calibration : &none;
}

void agoge_array_set_calibration(AgogeArray *array, const AgogeCalibration *calibration)
{
    AgogeCalibration own = {0};

    for (unsigned axis = 0; axis < array->shape.rank; axis++) {
        AgogeAxisScale scale = calibration->axes[axis];
        if (scale.step != 0 && isfinite(scale.step) && isfinite(scale.start))
            own.axes[axis] =
                (AgogeAxisScale){NULL, g_intern_string(scale.unit), scale.start, scale.step};
        own.axes[axis].name = g_intern_string(scale.name);
    }
    g_free(array->calibration);
    array->calibration = agoge_calibration_is_empty(&own) ? NULL : g_memdup2(&own, sizeof own);
}

bool agoge_array_get_sharing(const AgogeArray *array, AgogeSharing *sharing)
{
    *sharing = array->sharing;
    return sharing->fd >= 0;
}

size_t agoge_shape_get_length(const AgogeShape *shape)
{
    size_t length = 1;
    bool overflows = false;

    for (unsigned axis = 0; axis < shape->rank; axis++) {
        if (shape->size[axis] == 0)
            return 0;
        overflows |= !g_size_checked_mul(&length, length, shape->size[axis]);
    }
    return overflows ? SIZE_MAX : length;
}

bool agoge_shape_equal(const AgogeShape *a, const AgogeShape *b)
{
    return a->rank == b->rank && memcmp(a->size, b->size, a->rank * sizeof a->size[0]) == 0;
}

bool agoge_shape_parse(const char *text, AgogeShape *shape, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "xX", -1);
    AgogeShape parsed = {.rank = g_strv_length(parts)};

    if (parsed.rank > AGOGE_MAX_RANK)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has more than %d dimensions", text,
                          AGOGE_MAX_RANK);

    bool is_valid = parsed.rank > 0;
    for (unsigned axis = 0; axis < parsed.rank && is_valid; axis++) {
        guint64 size = 0;
        is_valid =
            g_ascii_string_to_unsigned(g_strstrip(parts[axis]), 10, 0, G_MAXSSIZE, &size, NULL);
        parsed.size[axis] = size;
    }
    if (!is_valid)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' is not a size; write whole numbers, like 1024 or 640x480", text);
    if (agoge_shape_get_length(&parsed) > G_MAXSSIZE)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the size %s is too large", text);
    *shape = parsed;
    return true;
}

char *agoge_shape_to_text(const AgogeShape *shape)
{
    GString *text = g_string_new(shape->rank ? NULL : "1");

    for (unsigned axis = 0; axis < shape->rank; axis++)
        g_string_append_printf(text, "%s%zu", axis ? "x" : "", shape->size[axis]);
    return g_string_free(text, FALSE);
}

void agoge_shape_append_position(GString *text, const AgogeShape *shape, size_t index)
{
    for (unsigned axis = 0; shape->rank > 1 && axis < shape->rank; axis++) {
        g_string_append_printf(text, "%s%zu%s", axis ? ", " : " (", index % shape->size[axis],
                               axis + 1 == shape->rank ? ")" : "");
        index /= shape->size[axis];
    }
}

AgogeShape agoge_shape_with_first_axis(const AgogeShape *shape, size_t size)
{
    AgogeShape longer = {.rank = MIN(shape->rank + 1, AGOGE_MAX_RANK), .size = {size}};

    memcpy(longer.size + 1, shape->size, (longer.rank - 1) * sizeof size);
    /* With no axis to spare, the last two become one. */
    if (shape->rank == AGOGE_MAX_RANK)
        longer.size[AGOGE_MAX_RANK - 1] *= shape->size[AGOGE_MAX_RANK - 1];
    return longer;
}

AgogeShape agoge_shape_without_first_axis(const AgogeShape *shape)
{
    AgogeShape shorter = {.rank = shape->rank ? shape->rank - 1 : 0};

    memcpy(shorter.size, shape->size + 1, shorter.rank * sizeof shorter.size[0]);
    return shorter;
}

AgogeShape agoge_array_get_shape_in_pixels(const AgogeArray *array)
{
    const AgogeShape *shape = agoge_array_get_shape(array);

    return agoge_array_get_flags(array) & AGOGE_ARRAY_CHANNELS && shape->rank > 1
               ? agoge_shape_without_first_axis(shape)
               : *shape;
}
