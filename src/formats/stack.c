#include "formats/stack.h"

#include <math.h>

#include "formats/reader.h"
#include "formats/writer.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/number.h"

struct AgogeStack {
    AgogeReader *reader;
    bool is_one_slice;
};

static AgogeStack *take_reader(AgogeReader *reader)
{
    if (!reader)
        return NULL;

    const AgogeArrayForm *form = agoge_reader_get_form(reader);
    unsigned picture_rank = form->flags & AGOGE_ARRAY_CHANNELS ? 3 : 2;
    AgogeStack stack = {reader,
                        form->shape.rank <= (form->flags & AGOGE_ARRAY_PICTURE ? picture_rank : 0)};
    return g_memdup2(&stack, sizeof stack);
}

AgogeStack *agoge_stack_new_for_array(AgogeArray *array)
{
    return take_reader(agoge_reader_new_for_array(array, NULL, NULL));
}

AgogeStack *agoge_stack_open(const AgogeReadRequest *request, GError **error)
{
    return take_reader(agoge_reader_open(request, error));
}

void agoge_stack_free(AgogeStack *stack)
{
    if (stack)
        agoge_reader_free(stack->reader);
    g_free(stack);
}

size_t agoge_stack_get_count(const AgogeStack *stack)
{
    const AgogeShape *shape = &agoge_reader_get_form(stack->reader)->shape;
    return stack->is_one_slice ? 1 : shape->size[shape->rank - 1];
}

AgogeArray *agoge_stack_read(AgogeStack *stack, size_t index, AgogeDiagnostics *notes,
                             GError **error)
{
    AgogeArrayRegion region = {agoge_reader_get_form(stack->reader)->shape};
    if (stack->is_one_slice)
        return agoge_reader_read_region(stack->reader, &region, 0, error);

    unsigned last = region.shape.rank - 1;
    region.first[last] = index;
    region.shape.size[last] = 1;
    return agoge_reader_read_region(stack->reader, &region, last > 0 ? 1u << last : 0, error);
}

struct AgogeStackWriter {
    char *path;
    const AgogeType *type;
    AgogeShape slice_shape;
    size_t count;
    size_t n_written;
    AgogeDiagnostics *notes;
    AgogeArrayWriter *file;
    AgogeOutput *output;
};

AgogeStackWriter *agoge_stack_writer_new(const char *path, const AgogeArray *model, size_t count,
                                         GError **error)
{
    g_autoptr(AgogeStackWriter) writer = g_new(AgogeStackWriter, 1);
    AgogeArrayForm slice = agoge_array_get_form(model), form;

    *writer = (AgogeStackWriter){g_strdup(path), slice.type, slice.shape, count,
                                 .notes = agoge_diagnostics_new()};
    if (agoge_form_stack(&slice, path, count, NULL, &form, error))
        writer->file = agoge_writer_new(path, &form, writer->notes, error);
    return writer->file ? g_steal_pointer(&writer) : NULL;
}

void agoge_stack_writer_free(AgogeStackWriter *writer)
{
    if (!writer)
        return;
    agoge_writer_free(writer->file);
    agoge_output_free(writer->output);
    agoge_diagnostics_free(writer->notes);
    g_free(writer->path);
    g_free(writer);
}

bool agoge_stack_writer_check(const AgogeStackWriter *writer, const AgogeArray *slice,
                              GError **error)
{
    const AgogeType *type = agoge_array_get_type(slice);
    if (type == writer->type &&
        agoge_shape_equal(agoge_array_get_shape(slice), &writer->slice_shape))
        return true;

    g_autofree char *own = agoge_shape_to_text(agoge_array_get_shape(slice));
    g_autofree char *others = agoge_shape_to_text(&writer->slice_shape);
    return agoge_fail(error, AGOGE_ERROR_INPUT, "%s[%s] does not fit into '%s', a stack of %s[%s]",
                      type->name, own, writer->path, writer->type->name, others);
}

static bool append(AgogeStackWriter *writer, const AgogeArray *slice, GError **error)
{
    writer->n_written++;
    return agoge_writer_append(writer->file, agoge_array_get_data(slice),
                               agoge_array_get_length(slice), error);
}

static bool fill_up_to(AgogeStackWriter *writer, size_t index, GError **error)
{
    if (writer->n_written == index)
        return true;

    const AgogeType *type = writer->type;
    g_autoptr(AgogeArray) gap = agoge_array_new(type, &writer->slice_shape, error);
    bool is_fine = gap != NULL;

    if (gap && type->kind == AGOGE_TYPE_NUMBER && agoge_scalar_is_float(type->scalar)) {
        size_t step = agoge_scalar_get_size(type->scalar);
        agoge_numbers_convert(AGOGE_DOUBLE, &(double){NAN}, 0, type->scalar,
                              agoge_array_get_data(gap), step, agoge_array_get_size(gap) / step);
    }
    while (is_fine && writer->n_written < index)
        is_fine = append(writer, gap, error);
    return is_fine;
}

bool agoge_stack_writer_put(AgogeStackWriter *writer, size_t index, const AgogeArray *slice,
                            GError **error)
{
    g_assert(index >= writer->n_written && index < writer->count);
    return fill_up_to(writer, index, error) && append(writer, slice, error);
}

bool agoge_stack_writer_seal(AgogeStackWriter *writer, AgogeDiagnostics *notes, GError **error)
{
    if (!fill_up_to(writer, writer->count, error))
        return false;
    writer->output = agoge_writer_finish(writer->file, error);
    agoge_diagnostics_add_all(notes, writer->notes);
    return writer->output != NULL;
}

bool agoge_stack_writer_commit(AgogeStackWriter *writer, GError **error)
{
    return agoge_output_commit(writer->output, error);
}
