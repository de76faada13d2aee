/* A captured launch's arguments as a project's values. Equal data are links to one file. */
#include <agoge/file.h>
#include <agoge/plan.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "device/image-format.h"
#include "model/error.h"
#include "model/signature.h"
#include "report/array-text.h"
#include "tools/capture/capture.h"

GBytes *agoge_capture_read_blob(const char *raw, const AgogeBlobName *name, GError **error)
{
    g_autofree char *path = g_build_filename(raw, name->text, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);

    return file ? g_mapped_file_get_bytes(file) : NULL;
}

bool agoge_capture_write_file(const char *path, const void *bytes, gssize size, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);

    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

bool agoge_capture_write_blob(const char *raw, const void *bytes, size_t size, AgogeBlobName *name,
                              GError **error)
{
    *name = agoge_name_blob(bytes, size);

    g_autofree char *path = g_build_filename(raw, name->text, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           agoge_capture_write_file(path, bytes, (gssize)size, error);
}

/* A buffer is made up to whole elements. Returns the name of a file in the raw folder. */
static char *prepare_buffer(const char *raw, const AgogeParam *param,
                            const AgogeGivenArgument *given, AgogeBlobName blob, GError **error)
{
    size_t size = (given->length + param->type->size - 1) / param->type->size * param->type->size;
    if (size == given->length)
        return g_strdup(blob.text);

    g_autoptr(GBytes) bytes = agoge_capture_read_blob(raw, &blob, error);
    g_autofree void *padded =
        bytes ? memcpy(g_malloc0(size), g_bytes_get_data(bytes, NULL), given->length) : NULL;
    return padded && agoge_capture_write_blob(raw, padded, size, &blob, error) ? g_strdup(blob.text)
                                                                               : NULL;
}

/* `places` has where each of red, green, blue and alpha is stored. */
static void copy_pixels(AgogeArray *array, const char *stored, unsigned channels,
                        const char *places)
{
    size_t size = agoge_array_get_type(array)->size;
    char *own = agoge_array_get_data(array);

    for (size_t i = 0; i < agoge_array_get_length(array); i++)
        memcpy(own + i * size,
               stored + (i - i % channels + (size_t)(places[i % channels] - '0')) * size, size);
}

static char *prepare_image(const char *raw, const AgogeParam *param,
                           const AgogeGivenArgument *given, AgogeBlobName blob,
                           AgogeImageFormat format, GError **error)
{
    AgogeShape shape = {format.channels > 1, {format.channels}};
    for (unsigned axis = 0; axis < agoge_param_get_image_rank(param); axis++)
        shape.size[shape.rank++] = given->extent[axis];

    g_autofree char *sizes = agoge_shape_to_text(&shape);
    g_autofree char *name =
        g_strdup_printf("%s-%s-%x-%s.npy", blob.text, given->places, given->depth, sizes);
    g_autofree char *path = g_build_filename(raw, name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&name);

    g_autoptr(GBytes) bytes = agoge_capture_read_blob(raw, &blob, error);
    g_autoptr(AgogeArray) array =
        bytes ? agoge_array_new(agoge_type_number(format.depth, 1), &shape, error) : NULL;
    if (!array)
        return NULL;
    if (agoge_array_get_size(array) != g_bytes_get_size(bytes))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "the program gave an image of another kind");
    copy_pixels(array, g_bytes_get_data(bytes, NULL), format.channels, given->places);
    return agoge_array_save(array, path, NULL, error) && g_chmod(path, 0600) == 0
               ? g_steal_pointer(&name)
               : NULL;
}

/* Takes `stored`, which is NULL after an error. Not every file system has links. */
static bool add_file(const AgogeCapturedLaunch *self, const AgogeParam *param, char *stored,
                     bool is_expected, GError **error)
{
    g_autofree char *from = stored ? g_build_filename(self->raw, stored, NULL) : NULL;
    g_autofree char *name = g_strdup_printf("%s%s.%s", param->name, is_expected ? "-expected" : "",
                                            param->kind == AGOGE_KIND_IMAGE ? "npy" : "bin");
    g_autofree char *to = g_build_filename(self->folder, name, NULL);
    g_autofree char *key = g_strconcat(is_expected ? "expect." : "", param->name, NULL);

    g_free(stored);
    g_key_file_set_string(self->project, is_expected ? "project" : "values", key, name);
    if (!from || link(from, to) == 0)
        return from != NULL;

    g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, error);
    return file && agoge_capture_write_file(to, g_mapped_file_get_contents(file),
                                            (gssize)g_mapped_file_get_length(file), error);
}

/* Takes `text`. */
static bool add_text(const AgogeCapturedLaunch *self, const AgogeParam *param, char *text)
{
    g_key_file_set_string(self->project, "values", param->name, text);
    g_free(text);
    return true;
}

static bool add_image(const AgogeCapturedLaunch *self, const AgogeParam *param,
                      const AgogeGivenArgument *given, bool is_written, GError **error)
{
    AgogeImageFormat format;
    if (!agoge_image_format_from_cl((cl_image_format){given->order, given->depth}, &format))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "Agoge has no images of its format (order %#x, type %#x)", given->order,
                          given->depth);

    g_autofree char *key = g_strconcat("format.", param->name, NULL);
    g_autofree char *text = agoge_image_format_to_text(format);
    g_key_file_set_string(self->project, "project", "images", "exact");
    g_key_file_set_string(self->project, "project", key, text);
    return add_file(self, param,
                    prepare_image(self->raw, param, given, given->before, format, error), false,
                    error) &&
           (!is_written ||
            add_file(self, param,
                     prepare_image(self->raw, param, given, given->after, format, error), true,
                     error));
}

/* NULL for what text would not give back bit for bit. */
static char *spell_numbers(const AgogeType *type, const char *bytes)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (type->kind != AGOGE_TYPE_NUMBER)
        return NULL;
    for (unsigned lane = 0; lane < type->width;
         lane++, bytes += agoge_scalar_get_size(type->scalar)) {
        g_autofree char *number =
            agoge_element_to_text(agoge_type_number(type->scalar, 1), bytes, false);
        if (isnan(agoge_scalar_read(type->scalar, bytes)))
            return NULL;
        g_string_append_printf(text, "%s%s", lane ? "," : "", number);
    }
    return g_strdup(text->str);
}

static bool add_scalar(const AgogeCapturedLaunch *self, const AgogeParam *param,
                       const AgogeGivenArgument *given, GError **error)
{
    if (given->size != param->type->size)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "the program gave %" PRIu64 " bytes for a %s, which has %zu", given->size,
                          param->type->name, param->type->size);

    g_autoptr(GBytes) bytes = agoge_capture_read_blob(self->raw, &given->bytes, error);
    char *text = bytes ? spell_numbers(param->type, g_bytes_get_data(bytes, NULL)) : NULL;
    return text ? add_text(self, param, text)
                : bytes && add_file(self, param, g_strdup(given->bytes.text), false, error);
}

static bool is_null(const AgogeCapturedLaunch *self, const AgogeGivenArgument *given)
{
    g_autoptr(GBytes) bytes = given->kind == AGOGE_GIVEN_BYTES
                                  ? agoge_capture_read_blob(self->raw, &given->bytes, NULL)
                                  : NULL;
    g_autoptr(GBytes) zeros = g_bytes_new(&(void *){NULL}, sizeof(void *));

    return given->kind == AGOGE_GIVEN_SIZE || (bytes && g_bytes_equal(bytes, zeros));
}

bool agoge_capture_add_value(const AgogeCapturedLaunch *launch, size_t index, bool is_written,
                             GError **error)
{
    const AgogeParam *param = launch->kernel->params[index];
    const AgogeGivenArgument *given = &g_array_index(launch->arguments, AgogeGivenArgument, index);

    if (param->kind == AGOGE_KIND_SCALAR && *given->bytes.text)
        return add_scalar(launch, param, given, error);
    if (param->kind == AGOGE_KIND_LOCAL && given->kind == AGOGE_GIVEN_SIZE)
        return add_text(
            launch, param,
            g_strdup_printf("%" PRIu64, (given->size + param->type->size - 1) / param->type->size));
    if (param->kind == AGOGE_KIND_SAMPLER && given->kind == AGOGE_GIVEN_SAMPLER)
        return add_text(launch, param, agoge_sampler_to_text(given->sampler));
    if (param->kind == AGOGE_KIND_IMAGE && given->kind == AGOGE_GIVEN_IMAGE)
        return add_image(launch, param, given, is_written, error);
    if (param->kind == AGOGE_KIND_BUFFER && given->kind == AGOGE_GIVEN_BUFFER)
        return add_file(launch, param,
                        prepare_buffer(launch->raw, param, given, given->before, error), false,
                        error) &&
               (!is_written ||
                add_file(launch, param,
                         prepare_buffer(launch->raw, param, given, given->after, error), true,
                         error));
    if (param->kind == AGOGE_KIND_BUFFER && is_null(launch, given))
        return add_text(launch, param, g_strdup("null"));
    return agoge_fail(
        error, AGOGE_ERROR_INPUT,
        "it was made or set by an extension of OpenCL, such as one that shares with graphics");
}
