/* NetCDF's packed and missing values, as netCDF4-python gives them. What it masks is NaN. */
#include <math.h>
#include <string.h>

#include "formats/containers/container.h"
#include "model/error.h"
#include "model/number.h"

#define PIECE ((size_t)1 << 20) /* numbers */

typedef struct {
    AgogeDecoder base;
    AgogeDecoder *stored;
    AgogePacking packing;
    char *path;
} Unpacker;

static bool is_missing(const AgogePacking *packing, const void *number, size_t size, double value)
{
    for (unsigned i = 0; i < packing->n_missing; i++) {
        if (memcmp(number, &packing->missing[i], size) == 0)
            return true;
    }
    return value < packing->least || value > packing->most;
}

/* NumPy rounds after the product and after the sum, so the two must not be fused. */
static double unpack(const AgogePacking *packing, double value, bool is_single)
{
    volatile double product = value * packing->scale;
    return (is_single ? (float)product : product) + packing->offset;
}

static bool convert(const Unpacker *self, const uint8_t *in, size_t count, uint8_t *out,
                    GError **error)
{
    const AgogeType *from = self->stored->form.type, *to = self->base.form.type;

    for (size_t i = 0; i < count; i++, in += from->size, out += to->size) {
        double value = agoge_scalar_read(from->scalar, in);
        bool lacks = is_missing(&self->packing, in, from->size, value);
        if (self->packing.is_packed)
            value = unpack(&self->packing, value, to->scalar == AGOGE_FLOAT);
        if (to->scalar == AGOGE_FLOAT)
            memcpy(out, &(float){lacks ? NAN : (float)value}, sizeof(float));
        else if (to->scalar == AGOGE_DOUBLE)
            memcpy(out, &(double){lacks ? NAN : value}, sizeof(double));
        else if (!lacks)
            memcpy(out, in, from->size);
        else
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "'%s' has missing values, which an integer cannot hold; take them as "
                              "float, where they are NaN",
                              self->path);
    }
    return true;
}

static bool read_unpacked(AgogeDecoder *decoder, const AgogeArrayRegion *region, void *out,
                          GError **error)
{
    const Unpacker *self = (Unpacker *)decoder;
    size_t length = agoge_shape_get_length(&region->shape);
    g_autofree void *piece = g_malloc_n(MIN(length, PIECE), self->stored->form.type->size);

    for (size_t done = 0, count; done < length; done += count) {
        AgogeArrayRegion part = agoge_region_take_part(region, done, MIN(PIECE, length - done));
        count = agoge_shape_get_length(&part.shape);
        if (!self->stored->read(self->stored, &part, piece, error) ||
            !convert(self, piece, count, (uint8_t *)out + done * decoder->form.type->size, error))
            return false;
    }
    return true;
}

static void free_unpacker(AgogeDecoder *decoder)
{
    Unpacker *self = (Unpacker *)decoder;

    self->stored->free(self->stored);
    g_free(self->path);
    g_free(self);
}

static AgogeScalar choose_scalar(const AgogeType *stored, const AgogePacking *packing,
                                 const AgogeType *wanted)
{
    bool wants_float =
        wanted ? wanted->kind == AGOGE_TYPE_NUMBER && agoge_scalar_is_float(wanted->scalar)
               : packing->is_declared;

    if (stored->scalar == AGOGE_FLOAT || stored->scalar == AGOGE_DOUBLE)
        return stored->scalar;
    if (packing->is_packed)
        return packing->is_packed_in_floats && stored->size <= 2 ? AGOGE_FLOAT : AGOGE_DOUBLE;
    if (wants_float || stored->scalar == AGOGE_HALF)
        return stored->size <= 2 ? AGOGE_FLOAT : AGOGE_DOUBLE;
    return stored->scalar;
}

AgogeDecoder *agoge_unpack_netcdf(AgogeDecoder *stored, const AgogePacking *packing,
                                  const AgogeType *wanted, const char *path)
{
    AgogeScalar scalar = choose_scalar(stored->form.type, packing, wanted);

    /* Where nothing says so, 65535 in a buffer of integers is as likely a number as a gap. */
    if (!agoge_scalar_is_float(scalar) && !packing->is_declared)
        return stored;

    Unpacker self = {
        {stored->form, read_unpacked, free_unpacker}, stored, *packing, g_strdup(path)};
    self.base.form.type = agoge_type_number(scalar, 1);
    return g_memdup2(&self, sizeof self);
}
