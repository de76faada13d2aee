#include "formats/reader.h"

#include "formats/columns.h"
#include "model/error.h"

/* Data in Fortran's order are turned in pieces of about this many bytes. */
#define TURNED_AT_ONCE ((size_t)32 << 20)

struct AgogeReader {
    AgogeDecoder *decoder;
    AgogeArrayRegion selected; /* of the decoder's form */
    unsigned dropped;
    AgogeShape cut_shape; /* differs from the form's if that is flat */
    AgogeArrayForm form;
};

typedef struct {
    AgogeDecoder base;
    AgogeArray *array;
} ArrayDecoder;

static bool read_from_array(AgogeDecoder *decoder, const AgogeArrayRegion *region, void *out,
                            GError **error)
{
    agoge_region_copy(&decoder->form.shape, region, decoder->form.type->size,
                      agoge_array_get_data(((ArrayDecoder *)decoder)->array), out);
    return true;
}

static void free_array_decoder(AgogeDecoder *decoder)
{
    agoge_array_unref(((ArrayDecoder *)decoder)->array);
    g_free(decoder);
}

AgogeDecoder *agoge_decoder_take_array(AgogeArray *array)
{
    if (!array)
        return NULL;

    ArrayDecoder own = {{agoge_array_get_form(array), read_from_array, free_array_decoder}, array};
    return g_memdup2(&own, sizeof own);
}

static bool decode_reversed(AgogeDecoder *decoder, const AgogeArrayRegion *region, uint8_t *out,
                            GError **error)
{
    unsigned slowest = decoder->n_kept_axes;
    size_t size = decoder->form.type->size, count = region->shape.size[slowest];
    size_t slab = agoge_shape_get_length(&region->shape) / count * size;
    size_t step = CLAMP(TURNED_AT_ONCE / MAX(slab, 1), 1, count);
    g_autofree void *piece = g_try_malloc(MAX(step * slab, 1));

    if (!piece)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "too little memory to turn the data");
    for (size_t done = 0; done < count; done += step) {
        AgogeArrayRegion from = *region, to = {region->shape};
        from.first[slowest] += done;
        to.first[slowest] = done;
        from.shape.size[slowest] = to.shape.size[slowest] = MIN(step, count - done);
        from = agoge_region_reverse(&from, slowest);
        if (!decoder->read(decoder, &from, piece, error))
            return false;
        agoge_region_fill_reversed(&region->shape, &to, slowest, size, piece, out);
    }
    return true;
}

static bool decode_elements(AgogeDecoder *decoder, const AgogeArrayRegion *region, uint8_t *out,
                            GError **error)
{
    return decoder->is_reversed && region->shape.rank > decoder->n_kept_axes + 1
               ? decode_reversed(decoder, region, out, error)
               : decoder->read(decoder, region, out, error);
}

static bool decode(AgogeDecoder *decoder, const AgogeArrayRegion *region, uint8_t *out,
                   GError **error)
{
    if (agoge_shape_get_length(&region->shape) == 0)
        return true;

    AgogeArrayRegion wide = *region, wanted = {region->shape};
    for (unsigned axis = 0; axis < decoder->n_kept_axes; axis++) {
        wanted.first[axis] = region->first[axis];
        wide.first[axis] = 0;
        wide.shape.size[axis] = decoder->form.shape.size[axis];
    }
    if (agoge_shape_equal(&wide.shape, &region->shape))
        return decode_elements(decoder, region, out, error);

    g_autoptr(AgogeArray) all = agoge_array_new(decoder->form.type, &wide.shape, error);
    if (!all || !decode_elements(decoder, &wide, agoge_array_get_data(all), error))
        return false;
    agoge_region_copy(&wide.shape, &wanted, decoder->form.type->size, agoge_array_get_data(all),
                      out);
    return true;
}

/* Takes the decoder, which is NULL after a failure. */
static AgogeReader *select_from(AgogeDecoder *decoder, const AgogeSelection *selection,
                                const char *path, GError **error)
{
    g_autoptr(AgogeReader) reader = g_new0(AgogeReader, 1);

    reader->decoder = decoder;
    if (!decoder)
        return NULL;
    if (!agoge_selection_locate(selection, &decoder->form, &reader->selected, &reader->dropped,
                                error)) {
        if (path)
            g_prefix_error(error, "cannot select from '%s': ", path);
        return NULL;
    }
    reader->form = agoge_form_cut(&decoder->form, &reader->selected, reader->dropped);
    reader->cut_shape = reader->form.shape;
    if (selection->is_flat)
        reader->form = agoge_form_flatten(&reader->form);
    return g_steal_pointer(&reader);
}

AgogeReader *agoge_reader_take_decoder(AgogeDecoder *decoder)
{
    return select_from(decoder, &(AgogeSelection){0}, NULL, NULL);
}

/* Tables pick their columns as they are parsed. In an array, columns run along x. */
static AgogeDecoder *open_columns(const AgogeFormat *format, const AgogeReadRequest *request,
                                  AgogeSelection *selection, GError **error)
{
    AgogeDecoder *decoder = format->open(request, selection, error);
    if (decoder && !request->columns &&
        agoge_columns_check_fields(request, decoder->form.type, error))
        return decoder;

    g_autoptr(AgogeReader) reader = agoge_reader_take_decoder(decoder);
    g_autoptr(AgogeArray) whole =
        reader && request->columns ? agoge_reader_read_all(reader, error) : NULL;
    return agoge_decoder_take_array(whole ? agoge_columns_take(request, whole, 0, error) : NULL);
}

AgogeReader *agoge_reader_open(const AgogeReadRequest *request, GError **error)
{
    AgogeReadRequest own = *request;
    const AgogeFormat *format = agoge_format_find_reader(own.path, error);
    AgogeSelection selection;

    if (!format || !agoge_selection_parse(own.selection, &selection, error))
        return NULL;
    if (own.columns && !*own.columns)
        own.columns = NULL;
    if (own.columns && !format->has_columns)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "'%s' has no columns to pick", own.path);

    AgogeDecoder *decoder = !format->open ? agoge_decoder_take_array(format->read(&own, error))
                            : format->has_columns ? open_columns(format, &own, &selection, error)
                                                  : format->open(&own, &selection, error);
    return select_from(decoder, &selection, own.path, error);
}

AgogeReader *agoge_reader_new_for_array(AgogeArray *array, const char *selection, GError **error)
{
    AgogeSelection parsed;

    if (!agoge_selection_parse(selection, &parsed, error))
        return NULL;
    return select_from(agoge_decoder_take_array(agoge_array_ref(array)), &parsed, NULL, error);
}

void agoge_reader_free(AgogeReader *reader)
{
    if (reader && reader->decoder)
        reader->decoder->free(reader->decoder);
    g_free(reader);
}

const AgogeArrayForm *agoge_reader_get_form(const AgogeReader *reader)
{
    return &reader->form;
}

bool agoge_reader_is_lazy(const AgogeReader *reader)
{
    return reader->decoder->read != read_from_array;
}

/* `region` is one of the cut shape. */
static bool read_selected(AgogeReader *reader, const AgogeArrayRegion *region, void *out,
                          GError **error)
{
    AgogeArrayRegion stored = reader->selected;

    for (unsigned axis = 0, own = 0; axis < stored.shape.rank; axis++) {
        if (reader->dropped >> axis & 1)
            continue;
        stored.first[axis] += region->first[own];
        stored.shape.size[axis] = region->shape.size[own++];
    }
    return decode(reader->decoder, &stored, out, error);
}

bool agoge_reader_read_range(AgogeReader *reader, size_t first, size_t count, void *out,
                             GError **error)
{
    g_assert(first + count <= agoge_shape_get_length(&reader->form.shape));
    for (size_t done = 0; done < count;) {
        AgogeArrayRegion region =
            agoge_region_begin_range(&reader->cut_shape, first + done, count - done);
        if (!read_selected(reader, &region, (uint8_t *)out + done * reader->form.type->size, error))
            return false;
        done += agoge_shape_get_length(&region.shape);
    }
    return true;
}

AgogeArray *agoge_reader_read_region(AgogeReader *reader, const AgogeArrayRegion *region,
                                     unsigned dropped, GError **error)
{
    AgogeArrayForm form = agoge_form_cut(&reader->form, region, dropped);
    g_autoptr(AgogeArray) array = agoge_array_new_in_form(&form, error);
    if (!array)
        return NULL;

    uint8_t *out = agoge_array_get_data(array);
    if (agoge_shape_equal(&reader->cut_shape, &reader->form.shape))
        return read_selected(reader, region, out, error) ? g_steal_pointer(&array) : NULL;
    for (AgogeRuns runs = agoge_runs_start(&reader->form.shape, region); runs.length;
         out += runs.length * form.type->size, agoge_runs_next(&runs)) {
        if (!agoge_reader_read_range(reader, runs.first, runs.length, out, error))
            return NULL;
    }
    return g_steal_pointer(&array);
}

AgogeArray *agoge_reader_read_all(AgogeReader *reader, GError **error)
{
    if (!agoge_reader_is_lazy(reader) &&
        agoge_shape_equal(&reader->form.shape, &reader->decoder->form.shape))
        return agoge_array_ref(((ArrayDecoder *)reader->decoder)->array);
    return agoge_reader_read_region(reader, &(AgogeArrayRegion){reader->form.shape}, 0, error);
}

AgogeArray *agoge_format_read(const AgogeReadRequest *request, GError **error)
{
    g_autoptr(AgogeReader) reader = agoge_reader_open(request, error);
    return reader ? agoge_reader_read_all(reader, error) : NULL;
}

AgogeArray *agoge_array_load(const char *path, const AgogeType *type, const char *columns,
                             AgogeDiagnostics *notes, GError **error)
{
    return agoge_format_read(
        &(AgogeReadRequest){path, type, columns, notes, agoge_picture_use_for_type(type)}, error);
}

AgogeArray *agoge_array_load_selection(const char *path, const AgogeType *type,
                                       const char *selection, AgogeDiagnostics *notes,
                                       GError **error)
{
    return agoge_format_read(&(AgogeReadRequest){path, type, NULL, notes,
                                                 agoge_picture_use_for_type(type),
                                                 .selection = selection},
                             error);
}
