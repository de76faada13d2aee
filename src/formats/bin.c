/* Raw bytes, laid out as on the device. */
#include "formats/format.h"
#include "formats/io.h"
#include "model/error.h"

static AgogeArray *read_bin(const AgogeReadRequest *request, GError **error)
{
    const AgogeType *type = request->type ? request->type : agoge_type_number(AGOGE_UCHAR, 1);
    g_autoptr(AgogeInput) input = agoge_input_open(request->path, error);
    if (!input)
        return NULL;

    if (type->size == 0 || input->size % type->size != 0)
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT,
            "'%s' has %zu bytes, which is not a whole number of %s (%zu bytes each)", request->path,
            input->size, type->name, type->size);
    return agoge_input_read_array(input, 0, type, &(AgogeShape){1, {input->size / type->size}},
                                  error);
}

static bool write_bin(const AgogeWriteRequest *request, const AgogeArray *array, GError **error)
{
    return agoge_write_all(request->fd, agoge_array_get_data(array), agoge_array_get_size(array),
                           request->path, error);
}

const AgogeFormat agoge_format_bin = {{"bin"}, read_bin, NULL, write_bin};
