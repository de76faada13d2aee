/* The results of several items in one file. */
#include <math.h>
#include <string.h>

#include "formats/csv.h"
#include "formats/text-file.h"
#include "formats/writer.h"
#include "model/array.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/number.h"
#include "tools/batch/batch.h"

struct AgogeCollection {
    const AgogeBatch *batch;
    const AgogeBatchTarget *target;
    const AgogeStack *stack; /* NULL if it is for the items of several */
    char *path;
    size_t first, count, n_put;
    AgogeArrayForm model; /* of the first result */
    size_t n_across;      /* in its rows */
    AgogeArrayForm form;  /* of the whole */

    AgogeArrayWriter *writer; /* of a stack */
    size_t n_written;         /* slices */

    char delimiter;     /* 0 unless the file is text */
    GPtrArray *held;    /* by item: results that are all alike so far, or NULL */
    AgogeOutput *table; /* once it is a table */
};

void agoge_collection_free(AgogeCollection *collection)
{
    if (!collection)
        return;
    agoge_writer_free(collection->writer);
    g_clear_pointer(&collection->held, g_ptr_array_unref);
    agoge_output_free(collection->table);
    g_free(collection->path);
    g_free(collection);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeCollection, agoge_collection_free)

/* The axes that a stack was sliced along come back as the last ones. */
static bool start_stack(AgogeCollection *self, GError **error)
{
    const AgogeStack *stack = self->stack;
    bool has_axes = stack && stack->n_axes > 0 &&
                    MAX(self->model.shape.rank, 2) + stack->n_axes <= AGOGE_MAX_RANK;
    AgogeShape *shape = &self->form.shape;

    if (!agoge_form_stack(&self->model, self->path, has_axes ? stack->axes->size : self->count,
                          has_axes ? &stack->axes->scale : NULL, &self->form, error))
        return false;
    for (unsigned i = 1; has_axes && i < stack->n_axes; i++) {
        self->form.calibration.axes[shape->rank] = stack->axes[i].scale;
        shape->size[shape->rank++] = stack->axes[i].size;
    }
    self->writer = agoge_writer_new(self->path, &self->form, self->target->notes, error);
    return self->writer != NULL;
}

static bool append_slice(AgogeCollection *self, const AgogeArray *slice, GError **error)
{
    self->n_written++;
    return agoge_writer_append(self->writer, agoge_array_get_data(slice),
                               agoge_array_get_length(slice), error);
}

static bool fill_up_to(AgogeCollection *self, size_t position, GError **error)
{
    if (self->n_written == position)
        return true;

    const AgogeType *type = self->model.type;
    g_autoptr(AgogeArray) gap = agoge_array_new(type, &self->model.shape, error);
    bool is_fine = gap != NULL;

    if (gap && type->kind == AGOGE_TYPE_NUMBER && agoge_scalar_is_float(type->scalar)) {
        size_t step = agoge_scalar_get_size(type->scalar);
        agoge_numbers_convert(AGOGE_DOUBLE, &(double){NAN}, 0, type->scalar,
                              agoge_array_get_data(gap), step, agoge_array_get_size(gap) / step);
    }
    while (is_fine && self->n_written < position)
        is_fine = append_slice(self, gap, error);
    return is_fine;
}

static bool put_slice(AgogeCollection *self, size_t position, const AgogeArray *slice,
                      GError **error)
{
    return fill_up_to(self, position, error) && append_slice(self, slice, error);
}

static bool write_text(const AgogeCollection *self, GString *text, GError **error)
{
    AgogeWriteRequest request = {self->path, .fd = agoge_output_get_fd(self->table)};

    return agoge_text_file_flush(&request, text, true, error);
}

static bool put_rows(AgogeCollection *self, size_t position, const AgogeArray *result,
                     GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);

    self->form.shape.size[self->form.shape.rank - 1] +=
        agoge_array_get_length(result) / MAX(self->n_across, 1);
    agoge_batch_append_rows(self->batch, self->first + position, result, self->delimiter, text);
    return write_text(self, text, error);
}

static bool start_table(AgogeCollection *self, const AgogeArray *model, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);

    self->form =
        (AgogeArrayForm){self->model.type,
                         self->n_across == 1 ? (AgogeShape){1} : (AgogeShape){2, {self->n_across}}};
    self->table = agoge_output_open(self->path, error);
    agoge_batch_append_header(self->batch, self->target->name, model, self->delimiter, text);
    return self->table && write_text(self, text, error);
}

static bool release_held(AgogeCollection *self,
                         bool (*put)(AgogeCollection *, size_t, const AgogeArray *, GError **),
                         GError **error)
{
    g_autoptr(GPtrArray) held = g_steal_pointer(&self->held);

    for (guint i = 0; i < held->len; i++) {
        if (held->pdata[i] && !put(self, i, held->pdata[i], error))
            return false;
    }
    return true;
}

/* Where lengths or the numbers of slices may differ, the layout must not depend on whether they do.
 */
AgogeCollection *agoge_collection_new(const AgogeBatch *batch, const AgogeBatchTarget *target,
                                      const AgogeStack *stack, const AgogeArray *model,
                                      bool is_late, GError **error)
{
    g_autoptr(AgogeCollection) self = g_new(AgogeCollection, 1);
    size_t first = stack ? stack->first : 0;

    *self = (AgogeCollection){batch,
                              target,
                              stack,
                              agoge_batch_get_path(batch, target, first),
                              first,
                              stack ? stack->count : batch->count,
                              .model = agoge_array_get_form(model),
                              .n_across = agoge_count_across(model)};
    self->delimiter = agoge_csv_find_delimiter(self->path);
    if (!self->delimiter)
        return start_stack(self, error) ? g_steal_pointer(&self) : NULL;
    if (is_late || (!stack && agoge_batch_get_source(batch, 0)->is_sliced))
        return start_table(self, model, error) ? g_steal_pointer(&self) : NULL;
    self->held = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_array_unref);
    return g_steal_pointer(&self);
}

bool agoge_collection_check(const AgogeCollection *self, const AgogeArray *result, GError **error)
{
    const AgogeType *type = agoge_array_get_type(result);
    const AgogeShape *shape = agoge_array_get_shape(result);
    bool has_same_rows = agoge_count_across(result) == self->n_across;

    if (type == self->model.type &&
        (self->delimiter ? has_same_rows : agoge_shape_equal(shape, &self->model.shape)))
        return true;

    g_autofree char *own = agoge_shape_to_text(shape);
    g_autofree char *others = agoge_shape_to_text(&self->model.shape);
    return agoge_fail(error, AGOGE_ERROR_INPUT, "%s[%s] does not fit into '%s', %s %s[%s]%s",
                      type->name, own, self->path,
                      self->delimiter ? "a table with the columns of" : "a stack of",
                      self->model.type->name, others,
                      has_same_rows && !self->delimiter ? "; a .csv takes rows of any number" : "");
}

/* On the heap, since each shared array takes a file descriptor. */
static void hold(AgogeCollection *self, size_t position, const AgogeArray *result)
{
    AgogeArray *copy = agoge_array_new_private(self->model.type, &self->model.shape);

    memcpy(agoge_array_get_data(copy), agoge_array_get_data(result), agoge_array_get_size(copy));
    agoge_array_set_flags(copy, agoge_array_get_flags(result));
    g_ptr_array_set_size(self->held, (gint)position);
    g_ptr_array_add(self->held, copy);
}

bool agoge_collection_put(AgogeCollection *self, size_t index, const AgogeArray *result,
                          GError **error)
{
    size_t position = index - self->first;

    self->n_put++;
    if (self->held && agoge_shape_equal(agoge_array_get_shape(result), &self->model.shape)) {
        hold(self, position, result);
        return true;
    }
    if (self->held && (!start_table(self, result, error) || !release_held(self, put_rows, error)))
        return false;
    return (self->table ? put_rows : put_slice)(self, position, result, error);
}

AgogeOutput *agoge_collection_finish(AgogeCollection *self, GError **error)
{
    if (self->n_put < self->count)
        agoge_diagnostics_add(self->target->notes, AGOGE_SEVERITY_WARNING, NULL,
                              self->table ? "'%s' has no rows for a %s that failed"
                                          : "'%s' keeps a place for each %s that failed, filled "
                                            "with NaN, or with zeros if its type has none",
                              self->path, self->batch->unit);
    if (self->table)
        return agoge_output_seal(self->table, error) ? g_steal_pointer(&self->table) : NULL;
    if (self->held && (!start_stack(self, error) || !release_held(self, put_slice, error)))
        return NULL;
    return fill_up_to(self, self->count, error) ? agoge_writer_finish(self->writer, error) : NULL;
}

const AgogeArrayForm *agoge_collection_get_form(const AgogeCollection *self)
{
    return &self->form;
}
