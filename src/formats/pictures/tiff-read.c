/* A TIFF stack as an array that is read in parts: by rows if a page's numbers are used as they are
 * stored, and else by pages. */
#include <string.h>

#include "formats/pictures/picture.h"
#include "model/array.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"

/* Rows of which only a part is wanted are read in pieces of about this many bytes. */
#define CROPPED_AT_ONCE ((size_t)32 << 20)

typedef struct {
    AgogeDecoder base;
    AgogeInput *input;
    const AgogePictureModule *module;
    AgogePageReader *reader;
    char *message;
    AgogePageStack about;
    AgogeRasterSink look;
    AgogePictureUse use;
    unsigned plane_rank; /* the channels if there are any, x and y */

    AgogeArray *page; /* the one that was read last; NULL if rows are read */
    size_t page_index;
} TiffDecoder;

static bool fail_to_read(const TiffDecoder *tiff, GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT, "cannot read '%s' as TIFF: %s", tiff->input->path,
                      tiff->message);
}

static bool read_rows(TiffDecoder *tiff, size_t slice, size_t first, size_t count, void *out,
                      GError **error)
{
    return tiff->module->read_rows(tiff->reader, slice, first, count, out) ||
           fail_to_read(tiff, error);
}

static bool load_page(TiffDecoder *tiff, size_t slice, GError **error)
{
    if (tiff->page && tiff->page_index == slice)
        return true;

    g_autoptr(AgogeArray) stored = agoge_raster_new_array(&tiff->about.raster, error);
    if (!stored)
        return agoge_blame(error, "cannot read '%s' as TIFF: ", tiff->input->path);
    AgogeArray *page =
        read_rows(tiff, slice, 0, tiff->about.raster.height, agoge_array_get_data(stored), error)
            ? agoge_raster_finish(stored, tiff->about.raster, &tiff->look, tiff->use, error)
            : NULL;
    if (!page)
        return false;
    agoge_array_unref(tiff->page);
    tiff->page = page;
    tiff->page_index = slice;
    return true;
}

static bool read_cropped(TiffDecoder *tiff, size_t slice, const AgogeArrayRegion *region,
                         uint8_t *out, GError **error)
{
    unsigned y = tiff->plane_rank - 1;
    size_t size = tiff->base.form.type->size, n_rows = region->shape.size[y];
    AgogeShape band = tiff->base.form.shape;
    band.rank = y;
    size_t row_size = agoge_shape_get_length(&band) * size;
    if (agoge_shape_get_length(&region->shape) * size == n_rows * row_size)
        return read_rows(tiff, slice, region->first[y], n_rows, out, error);

    size_t step = CLAMP(CROPPED_AT_ONCE / row_size, 1, n_rows);
    g_autofree void *rows = g_try_malloc_n(step, row_size);
    if (!rows)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "too little memory for a row of '%s'",
                          tiff->input->path);

    AgogeArrayRegion part = *region;
    band.rank++;
    part.first[y] = 0;
    for (size_t done = 0; done < n_rows; done += step) {
        band.size[y] = part.shape.size[y] = MIN(step, n_rows - done);
        if (!read_rows(tiff, slice, region->first[y] + done, band.size[y], rows, error))
            return false;
        agoge_region_copy(&band, &part, size, rows, out);
        out += agoge_shape_get_length(&part.shape) * size;
    }
    return true;
}

static bool read_plane(TiffDecoder *tiff, size_t slice, const AgogeArrayRegion *region, void *out,
                       GError **error)
{
    if (!tiff->page)
        return read_cropped(tiff, slice, region, out, error);
    if (!load_page(tiff, slice, error))
        return false;
    agoge_region_copy(agoge_array_get_shape(tiff->page), region, tiff->base.form.type->size,
                      agoge_array_get_data(tiff->page), out);
    return true;
}

static bool read_tiff(AgogeDecoder *decoder, const AgogeArrayRegion *region, void *out,
                      GError **error)
{
    TiffDecoder *tiff = (TiffDecoder *)decoder;
    AgogeArrayRegion plane = *region, slices = {.shape.rank = tiff->about.stack.rank};

    plane.shape.rank = tiff->plane_rank;
    for (unsigned axis = 0; axis < slices.shape.rank; axis++) {
        slices.first[axis] = region->first[tiff->plane_rank + axis];
        slices.shape.size[axis] = region->shape.size[tiff->plane_rank + axis];
    }
    for (AgogeRuns runs = agoge_runs_start(&tiff->about.stack, &slices); runs.length;
         agoge_runs_next(&runs)) {
        for (size_t slice = runs.first; slice < runs.first + runs.length; slice++) {
            if (!read_plane(tiff, slice, &plane, out, error))
                return false;
            out = (uint8_t *)out + agoge_shape_get_length(&plane.shape) * decoder->form.type->size;
        }
    }
    return true;
}

static void close_tiff(AgogeDecoder *decoder)
{
    TiffDecoder *tiff = (TiffDecoder *)decoder;

    if (tiff->reader)
        tiff->module->close(tiff->reader);
    agoge_input_free(tiff->input);
    agoge_array_unref(tiff->page);
    g_free(tiff->look.note);
    g_free(tiff->message);
    g_free(tiff);
}

static bool find_form(TiffDecoder *tiff, GError **error)
{
    AgogeArrayForm *form = &tiff->base.form;
    const AgogePageStack *about = &tiff->about;
    bool is_as_stored =
        about->has_rows && !agoge_raster_is_changed(&about->raster, &tiff->look, tiff->use);

    if (!is_as_stored && !load_page(tiff, 0, error))
        return false;
    *form = is_as_stored ? agoge_raster_get_form(&about->raster) : agoge_array_get_form(tiff->page);
    form->flags |= tiff->look.levels.has_indices ? AGOGE_ARRAY_INDICES : 0;
    tiff->plane_rank = form->shape.rank;

    AgogeAxisScale *scales = form->calibration.axes + tiff->plane_rank - 2;
    if (tiff->plane_rank + about->stack.rank > AGOGE_MAX_RANK)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has more than %d axes", tiff->input->path,
                          AGOGE_MAX_RANK);
    memcpy(scales, about->calibration.axes, (2 + about->stack.rank) * sizeof *scales);
    for (unsigned axis = 0; axis < about->stack.rank; axis++)
        form->shape.size[form->shape.rank++] = about->stack.size[axis];
    for (unsigned axis = 0; axis < 2 && tiff->look.orientation >= 2; axis++) {
        const AgogeAxisScale *stored =
            &about->calibration.axes[axis ^ (tiff->look.orientation >= 5)];
        scales[axis] = (AgogeAxisScale){scales[axis].name, stored->unit, .step = stored->step};
    }
    return agoge_shape_get_length(&form->shape) <= G_MAXSSIZE / form->type->size ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' claims more pixels than any file holds",
                      tiff->input->path);
}

static bool start_reading(TiffDecoder *tiff, const AgogeReadRequest *request,
                          AgogeSelection *selection, GError **error)
{
    AgogePictureSource source = agoge_picture_make_source(tiff->input, "TIFF", request);

    tiff->module = agoge_picture_module_load("TIFF", error);
    if (!tiff->module)
        return false;
    source.selector = agoge_word_setter("select");
    agoge_selection_take(selection, AGOGE_SERIES, &source.series);
    tiff->reader = tiff->module->open(&source, &tiff->about, &tiff->look, &tiff->message);
    if (!tiff->reader)
        return fail_to_read(tiff, error);
    if (tiff->look.note)
        agoge_diagnostics_add(request->notes, AGOGE_SEVERITY_NOTE, NULL, "%s: %s", source.path,
                              tiff->look.note);
    if (request->has_metadata)
        *request->has_metadata = tiff->look.has_metadata;
    return find_form(tiff, error);
}

AgogeDecoder *agoge_tiff_open(AgogeInput *input, const AgogeReadRequest *request,
                              AgogeSelection *selection, GError **error)
{
    TiffDecoder *tiff = g_new(TiffDecoder, 1);

    *tiff = (TiffDecoder){{.read = read_tiff, .free = close_tiff}, input, .use = request->use};
    if (start_reading(tiff, request, selection, error))
        return &tiff->base;
    close_tiff(&tiff->base);
    return NULL;
}
