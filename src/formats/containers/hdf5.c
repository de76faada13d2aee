/* Datasets in HDF5 files, and so NetCDF-4's variables and those of MATLAB 7.3. */
#include <agoge/value.h>
#include <string.h>

#include "formats/containers/container.h"
#include "formats/io.h"
#include "formats/layout.h"
#include "formats/module.h"
#include "formats/reader.h"
#include "model/error.h"
#include "model/text.h"

#define PIECE_SIZE ((size_t)16 << 20)

typedef struct {
    const AgogeHdf5Module *module;
    char *path;
    const char *verb;
    AgogeHdf5Flavour flavour;
    AgogeInput *input; /* NULL if the descriptor is borrowed */
    AgogeHdf5File *file;
    char *message;
} Hdf5Handle;

static bool fail_over(const Hdf5Handle *handle, GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT, "cannot %s '%s': %s", handle->verb, handle->path,
                      handle->message);
}

static void handle_free(Hdf5Handle *handle)
{
    if (handle->file)
        handle->module->close(handle->file);
    g_clear_pointer(&handle->input, agoge_input_free);
    g_free(handle->message);
    g_free(handle->path);
    g_free(handle);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hdf5Handle, handle_free)

static AgogeHdf5Flavour get_flavour(const char *path)
{
    g_autofree char *extension = agoge_path_get_extension(path);

    return g_str_equal(extension, "mat")       ? AGOGE_HDF5_MATLAB
           : g_str_has_prefix(extension, "nc") ? AGOGE_HDF5_NETCDF
                                               : AGOGE_HDF5_PLAIN;
}

static const AgogeHdf5Module *load_module(GError **error)
{
    static AgogeModuleSlot slot = {"agoge-hdf5.so", "agoge_get_hdf5_module", "libhdf5",
                                   "libhdf5-dev"};
    return agoge_module_slot_load(&slot, "HDF5", error);
}

/* "/a/b" for "a//b/" and "./a/b". */
static char *tidy_name(const char *name)
{
    g_auto(GStrv) steps = g_strsplit(name, "/", -1);
    GString *tidy = g_string_new(NULL);

    for (char **step = steps; *step; step++) {
        if (**step && !g_str_equal(*step, "."))
            g_string_append_printf(tidy, "/%s", *step);
    }
    return g_string_free(tidy->len ? tidy : g_string_append_c(tidy, '/'), FALSE);
}

static bool open_input(Hdf5Handle *handle, GError **error)
{
    g_autofree char *file = agoge_path_get_file(handle->path);
    const char *member = agoge_path_get_member(handle->path);
    g_autofree char *name = member ? tidy_name(member) : NULL;

    handle->input = agoge_hdf5_open_input(file, error);
    if (!handle->input || agoge_hdf5_passes_trial(handle->input->fd, name))
        return handle->input != NULL;
    handle->message = g_strdup("the file is damaged (libhdf5 crashes or hangs on it)");
    return fail_over(handle, error);
}

/* With an `fd` of -1, the file at the path is opened for reading. */
static Hdf5Handle *handle_open(const char *path, int fd, bool is_writable, const char *verb,
                               GError **error)
{
    static const AgogeTypeMakers types = {agoge_type_number, agoge_type_array, agoge_type_struct};
    g_autoptr(Hdf5Handle) handle = g_new(Hdf5Handle, 1);

    *handle = (Hdf5Handle){load_module(error), g_strdup(path), verb, get_flavour(path)};
    if (!handle->module || (fd < 0 && !open_input(handle, error)))
        return NULL;
    handle->file = handle->module->open(fd < 0 ? handle->input->fd : fd, handle->flavour,
                                        is_writable, &types, &handle->message);
    return handle->file || fail_over(handle, error) ? g_steal_pointer(&handle) : NULL;
}

static char *get_name_to_save(const char *path)
{
    return tidy_name(agoge_path_get_member(path) ?: AGOGE_DEFAULT_MEMBER);
}

static char *choose_dataset(const Hdf5Handle *handle, GError **error)
{
    const char *given = agoge_path_get_member(handle->path);
    g_autofree char *name = given ? tidy_name(given) : NULL;
    if (name && handle->module->has(handle->file, name))
        return g_steal_pointer(&name);

    g_auto(GStrv) names = handle->message ? NULL : handle->module->list(handle->file);
    if (names && !given && names[0] && !names[1])
        return g_strdup(names[0]);
    if (names)
        agoge_fail_to_find_member(handle->path, (const char *const *)names, error);
    else
        fail_over(handle, error);
    return NULL;
}

typedef struct {
    AgogeDecoder base;
    Hdf5Handle *handle;
    AgogeShape stored; /* of rank 0 unless it is a vector of MATLAB's, which has one more axis */
} Hdf5Decoder;

static bool read_dataset(AgogeDecoder *decoder, const AgogeArrayRegion *region, void *out,
                         GError **error)
{
    const Hdf5Decoder *self = (Hdf5Decoder *)decoder;
    AgogeArrayRegion own = *region;

    if (self->stored.rank > 0) {
        unsigned length = region->shape.rank - 1, unit = length + (self->stored.size[length] == 1);
        own.shape.rank++;
        own.first[length] = own.first[length + 1] = 0;
        own.shape.size[length] = own.shape.size[length + 1] = 1;
        own.first[unit] = region->first[length];
        own.shape.size[unit] = region->shape.size[length];
    }
    return self->handle->module->read(self->handle->file, &own, out) ||
           fail_over(self->handle, error);
}

static void close_dataset(AgogeDecoder *decoder)
{
    handle_free(((Hdf5Decoder *)decoder)->handle);
    g_free(decoder);
}

/* MATLAB has no arrays of one dimension, only rows and columns. */
static void make_vector(Hdf5Decoder *self)
{
    AgogeArrayForm *form = &self->base.form;
    unsigned x = self->base.n_kept_axes;

    if (form->shape.rank != x + 2 || (form->shape.size[x] != 1 && form->shape.size[x + 1] != 1))
        return;
    self->stored = agoge_region_reverse(&(AgogeArrayRegion){form->shape}, x).shape;
    *form = agoge_form_cut(form, &(AgogeArrayRegion){form->shape},
                           1u << (x + (form->shape.size[x + 1] == 1)));
}

/* The stored numbers. Takes the handle, which is NULL after a failure. */
static AgogeDecoder *open_stored(Hdf5Handle *taken, const char *name, AgogeDatasetFacts *facts,
                                 GError **error)
{
    g_autoptr(Hdf5Handle) handle = taken;

    if (!handle || !name ||
        (!handle->module->pick(handle->file, name, facts) && !fail_over(handle, error)))
        return NULL;

    Hdf5Decoder self = {{facts->form, read_dataset, close_dataset,
                         facts->flavour == AGOGE_HDF5_MATLAB, facts->n_inner_axes},
                        g_steal_pointer(&handle)};
    if (self.base.is_reversed)
        make_vector(&self);
    return g_memdup2(&self, sizeof self);
}

static AgogeDecoder *open_hdf5(const AgogeReadRequest *request, AgogeSelection *selection,
                               GError **error)
{
    Hdf5Handle *handle = handle_open(request->path, -1, false, "read", error);
    g_autofree char *name = handle ? choose_dataset(handle, error) : NULL;
    AgogeDatasetFacts facts;
    AgogeDecoder *stored = open_stored(handle, name, &facts, error);

    if (stored && request->has_metadata)
        *request->has_metadata = facts.has_metadata;
    if (!stored || facts.flavour != AGOGE_HDF5_NETCDF || facts.n_inner_axes > 0 ||
        facts.form.type->kind != AGOGE_TYPE_NUMBER)
        return stored;
    return agoge_unpack_netcdf(stored, &facts.packing, request->type, request->path);
}

static char *identify_dataset(const char *path)
{
    if (agoge_path_get_member(path))
        return tidy_name(agoge_path_get_member(path));

    g_autoptr(Hdf5Handle) handle = handle_open(path, -1, false, "read", NULL);
    return handle ? choose_dataset(handle, NULL) : NULL;
}

typedef struct {
    AgogeEncoder base;
    Hdf5Handle *handle;
    bool owns_handle;
    AgogeArrayForm stored;
    size_t length; /* that is written so far */
} Hdf5Encoder;

/* Only HDF5 itself has halves, and MATLAB has two axes at least. */
static AgogeArrayForm get_stored_form(const AgogeArrayForm *form, AgogeHdf5Flavour flavour)
{
    AgogeArrayForm stored = *form;

    stored.type = agoge_layout_split(form->type, &stored.shape);
    stored.calibration = agoge_calibration_reshape(&form->calibration, &form->shape, &stored.shape);
    if (stored.shape.rank > form->shape.rank)
        stored.flags |= AGOGE_ARRAY_CHANNELS;
    if (flavour != AGOGE_HDF5_PLAIN && stored.type->scalar == AGOGE_HALF)
        stored.type = agoge_type_number(AGOGE_FLOAT, 1);
    if (flavour == AGOGE_HDF5_MATLAB && stored.shape.rank < 2)
        stored.shape = (AgogeShape){2, {agoge_shape_get_length(&stored.shape), 1}};
    return stored;
}

static bool write_region(const Hdf5Encoder *self, const AgogeArrayRegion *region,
                         const void *elements)
{
    const Hdf5Handle *handle = self->handle;
    if (handle->flavour != AGOGE_HDF5_MATLAB)
        return handle->module->write(handle->file, region, elements);

    AgogeArrayRegion reversed = agoge_region_reverse(region, 0);
    size_t size = self->stored.type->size;
    g_autofree void *turned = g_malloc_n(agoge_shape_get_length(&region->shape), size);
    agoge_region_fill_reversed(&reversed.shape, &(AgogeArrayRegion){reversed.shape}, 0, size,
                               elements, turned);
    return handle->module->write(handle->file, &reversed, turned);
}

static bool append_piece(Hdf5Encoder *self, const void *elements, size_t count, GError **error)
{
    g_autoptr(AgogeArray) given = agoge_array_wrap(self->base.form.type, &(AgogeShape){1, {count}},
                                                   (void *)elements, NULL, NULL);
    g_autoptr(AgogeArray) unpacked = agoge_layout_unpack(given, error);
    g_autoptr(AgogeArray) stored =
        unpacked ? agoge_array_convert(unpacked, self->stored.type, error) : NULL;
    if (!stored)
        return false;

    const uint8_t *data = agoge_array_get_data(stored);
    for (size_t end = self->length + agoge_array_get_length(stored); self->length < end;) {
        AgogeArrayRegion region =
            agoge_region_begin_range(&self->stored.shape, self->length, end - self->length);
        if (!write_region(self, &region, data))
            return fail_over(self->handle, error);
        self->length += agoge_shape_get_length(&region.shape);
        data += agoge_shape_get_length(&region.shape) * self->stored.type->size;
    }
    return true;
}

static bool append_hdf5(AgogeEncoder *encoder, const void *elements, size_t count, GError **error)
{
    size_t size = encoder->form.type->size, step = MAX(PIECE_SIZE / MAX(size, 1), 1);

    for (size_t done = 0; done < count; done += step) {
        if (!append_piece((Hdf5Encoder *)encoder, (const uint8_t *)elements + done * size,
                          MIN(step, count - done), error))
            return false;
    }
    return true;
}

static bool close_written(Hdf5Handle *handle, GError **error)
{
    return handle->module->close(g_steal_pointer(&handle->file)) || fail_over(handle, error);
}

static bool finish_hdf5(AgogeEncoder *encoder, GError **error)
{
    Hdf5Encoder *self = (Hdf5Encoder *)encoder;
    Hdf5Handle *handle = self->handle;

    if (!handle->module->label(handle->file, &self->stored))
        return fail_over(handle, error);
    return !self->owns_handle || close_written(handle, error);
}

static void free_encoder(void *encoder)
{
    if (((Hdf5Encoder *)encoder)->owns_handle)
        handle_free(((Hdf5Encoder *)encoder)->handle);
    g_free(encoder);
}

static bool create_dataset(Hdf5Encoder *self, Hdf5Handle *handle, const AgogeWriteRequest *request,
                           const AgogeArrayForm *form, GError **error)
{
    g_autofree char *name = get_name_to_save(request->path);

    *self = (Hdf5Encoder){{request, *form, append_hdf5, finish_hdf5, free_encoder},
                          handle,
                          .stored = get_stored_form(form, handle->flavour)};
    return handle->module->create(handle->file, name, &self->stored) || fail_over(handle, error);
}

static AgogeEncoder *start_hdf5(const AgogeWriteRequest *request, const AgogeArrayForm *form,
                                GError **error)
{
    g_autoptr(Hdf5Handle) handle = handle_open(request->path, request->fd, true, "write", error);
    Hdf5Encoder self;

    if (!handle || !create_dataset(&self, handle, request, form, error))
        return NULL;
    self.handle = g_steal_pointer(&handle);
    self.owns_handle = true;
    return g_memdup2(&self, sizeof self);
}

/* A staged member is a whole file with that one dataset. */
static bool copy_member(Hdf5Handle *target, const AgogeStagedMember *member, GError **error)
{
    g_autofree char *name = get_name_to_save(member->path);
    AgogeWriteRequest request = {member->path};
    AgogeDatasetFacts facts;
    g_autoptr(AgogeReader) reader = agoge_reader_take_decoder(open_stored(
        handle_open(member->path, member->fd, false, "write", error), name, &facts, error));
    Hdf5Encoder encoder;
    if (!reader ||
        !create_dataset(&encoder, target, &request, agoge_reader_get_form(reader), error))
        return false;

    const AgogeArrayForm *form = agoge_reader_get_form(reader);
    size_t length = agoge_shape_get_length(&form->shape),
           step = MAX(PIECE_SIZE / form->type->size, 1);
    g_autofree void *piece = g_malloc_n(MIN(step, length), form->type->size);
    for (size_t done = 0; done < length; done += step) {
        size_t count = MIN(step, length - done);
        if (!agoge_reader_read_range(reader, done, count, piece, error) ||
            !append_piece(&encoder, piece, count, error))
            return false;
    }
    return finish_hdf5(&encoder.base, error);
}

static bool merge_hdf5(const AgogeWriteRequest *request, const AgogeStagedMember *members,
                       size_t count, GError **error)
{
    if (agoge_container_exists(request->path)) {
        g_autoptr(AgogeInput) old = agoge_hdf5_open_input(request->path, error);
        if (!old || !agoge_copy_all(old->fd, request->fd, old->size, request->path, error))
            return false;
    }

    g_autoptr(Hdf5Handle) handle = handle_open(request->path, request->fd, true, "write", error);
    for (size_t i = 0; handle && i < count; i++) {
        if (!copy_member(handle, &members[i], error))
            return false;
    }
    return handle && close_written(handle, error);
}

static bool check_hdf5(const AgogeWriteRequest *request, const AgogeType *type,
                       const AgogeShape *shape, AgogeArrayFlags flags, GError **error)
{
    g_autofree char *name = get_name_to_save(request->path);
    AgogeHdf5Flavour flavour = get_flavour(request->path);

    if (flavour != AGOGE_HDF5_PLAIN &&
        agoge_layout_split(type, &(AgogeShape){0})->kind != AGOGE_TYPE_NUMBER)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "cannot write '%s': only .h5 and .npz take structs", request->path);
    if (flavour == AGOGE_HDF5_MATLAB &&
        !(agoge_is_identifier(name + 1) && g_ascii_isalpha(name[1])))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "cannot write '%s': '%s' is no name for MATLAB",
                          request->path, name + 1);
    if (!agoge_container_exists(request->path))
        return load_module(error) != NULL;

    g_autoptr(Hdf5Handle) handle = handle_open(request->path, -1, false, "save into", error);
    return handle && (handle->module->may_create(handle->file, name) || fail_over(handle, error));
}

const AgogeFormat agoge_format_hdf5 = {
    .extensions = {"h5", "hdf5", "hdf", "he5", "nxs", "nc", "nc4", "mat"},
    .check = check_hdf5,
    .has_columns = true,
    .open = open_hdf5,
    .start = start_hdf5,
    .merge = merge_hdf5,
    .identify_member = identify_dataset,
    .stages_whole_files = true,
};
