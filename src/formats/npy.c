/* NumPy's .npy files. Structs keep the device's offsets, so most are written as they lie. */
#include "formats/npy.h"

#include <string.h>

#include "formats/layout.h"
#include "model/diagnostic.h"
#include "model/leaf.h"

#define HEADER_ALIGNMENT 64

char agoge_npy_get_kind(AgogeScalar scalar)
{
    if (agoge_scalar_is_float(scalar))
        return 'f';
    return agoge_scalar_is_signed(scalar) ? 'i' : 'u';
}

static size_t get_stored_size(const AgogeType *type)
{
    AgogeShape axes = {0};
    const AgogeType *base = agoge_layout_split(type, &axes);
    return base->size * agoge_shape_get_length(&axes);
}

static size_t find_end(const AgogeField *field)
{
    return field->offset + get_stored_size(field->type);
}

static int compare_ends(const void *a, const void *b)
{
    size_t first = find_end(a), second = find_end(b);
    return (first > second) - (first < second);
}

/* The fields that hold the most bytes without overlapping, among the first N by their ends. */
typedef struct {
    size_t n_bytes, n_fields;
    size_t rest; /* the fields that are left to choose from, below the last */
    bool takes_last;
} FieldChoice;

/* NumPy's fields cannot overlap, so a union is saved as the fields that hold most of its bytes:
 * perhaps several, if they come from an anonymous struct. They are in the order of offsets. */
static GArray *list_stored_fields(const AgogeType *type)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(AgogeField));
    g_array_sort(g_array_append_vals(fields, type->fields, (guint)type->n_fields), compare_ends);
    if (!agoge_type_is_overlaid(type))
        return fields;

    g_autofree FieldChoice *best = g_new0(FieldChoice, fields->len + 1);
    for (size_t i = 0; i < fields->len; i++) {
        const AgogeField *field = &g_array_index(fields, AgogeField, i);
        size_t rest = i;
        while (rest > 0 && find_end(&g_array_index(fields, AgogeField, rest - 1)) > field->offset)
            rest--;
        FieldChoice with = {best[rest].n_bytes + get_stored_size(field->type),
                            best[rest].n_fields + 1, rest, true};
        bool wins = with.n_bytes == best[i].n_bytes ? with.n_fields < best[i].n_fields
                                                    : with.n_bytes > best[i].n_bytes;
        best[i + 1] = wins ? with : (FieldChoice){best[i].n_bytes, best[i].n_fields, i, false};
    }
    for (size_t count = fields->len; count > 0; count = best[count].rest) {
        size_t end = count - best[count].takes_last;
        g_array_remove_range(fields, (guint)best[count].rest, (guint)(end - best[count].rest));
    }
    return fields;
}

static void append_shape(GString *text, const AgogeShape *shape)
{
    g_string_append_c(text, '(');
    for (unsigned axis = shape->rank; axis > 0; axis--)
        g_string_append_printf(text, "%zu%s", shape->size[axis - 1], axis > 1 ? ", " : "");
    g_string_append(text, shape->rank == 1 ? ",)" : ")");
}

static void append_name(GString *text, const char *name, size_t index)
{
    g_string_append_c(text, '\'');
    if (!*name)
        g_string_append_printf(text, "f%zu", index);
    for (; *name; name++) {
        if (*name == '\'' || *name == '\\')
            g_string_append_c(text, '\\');
        g_string_append_c(text, g_ascii_iscntrl(*name) ? ' ' : *name);
    }
    g_string_append_c(text, '\'');
}

static void append_padding(GString *text, size_t from, size_t to)
{
    if (to > from)
        g_string_append_printf(text, "('', '|V%zu'), ", to - from);
}

static void append_dtype(GString *text, const AgogeType *type)
{
    if (type->kind == AGOGE_TYPE_NUMBER) {
        char order = G_BYTE_ORDER == G_BIG_ENDIAN ? '>' : '<';
        g_string_append_printf(text, "'%c%c%zu'", type->size == 1 ? '|' : order,
                               agoge_npy_get_kind(type->scalar), type->size);
        return;
    }

    g_autoptr(GArray) fields = list_stored_fields(type);
    size_t end = 0;
    g_string_append_c(text, '[');
    for (size_t i = 0; i < fields->len; i++) {
        const AgogeField *field = &g_array_index(fields, AgogeField, i);
        AgogeShape axes = {0};
        append_padding(text, end, field->offset);
        g_string_append_c(text, '(');
        append_name(text, field->name, i);
        g_string_append(text, ", ");
        append_dtype(text, agoge_layout_split(field->type, &axes));
        if (axes.rank > 0)
            append_shape(g_string_append(text, ", "), &axes);
        g_string_append(text, "), ");
        end = find_end(field);
    }
    append_padding(text, end, type->size);
    g_string_append_c(text, ']');
}

GBytes *agoge_npy_header_make(const AgogeType *type, const AgogeShape *shape)
{
    AgogeShape axes = *shape;
    GString *text = g_string_new("{'descr': ");

    append_dtype(text, agoge_layout_split(type, &axes));
    g_string_append(text, ", 'fortran_order': False, 'shape': ");
    append_shape(text, &axes);
    g_string_append(text, ", }");

    uint8_t start[12] = "\x93NUMPY\1";
    if (!g_str_is_ascii(text->str))
        start[6] = 3;
    else if (text->len > UINT16_MAX - HEADER_ALIGNMENT)
        start[6] = 2;
    size_t start_size = start[6] == 1 ? 10 : 12;

    while ((start_size + text->len + 1) % HEADER_ALIGNMENT != 0)
        g_string_append_c(text, ' ');
    g_string_append_c(text, '\n');
    for (size_t i = 8; i < start_size; i++)
        start[i] = (uint8_t)(text->len >> 8 * (i - 8));
    return g_string_free_to_bytes(g_string_prepend_len(text, (char *)start, (gssize)start_size));
}

/* Leaves the padding in `to` as it is. */
static void store(const AgogeType *type, const uint8_t *from, uint8_t *to)
{
    if (type->kind == AGOGE_TYPE_NUMBER) {
        memcpy(to, from, type->width * agoge_scalar_get_size(type->scalar));
    } else if (type->kind == AGOGE_TYPE_ARRAY) {
        size_t step = get_stored_size(type->element);
        for (size_t i = 0; i < type->length; i++)
            store(type->element, from + i * type->element->size, to + i * step);
    }

    g_autoptr(GArray) chosen = agoge_type_is_overlaid(type) ? list_stored_fields(type) : NULL;
    for (size_t i = 0; i < (chosen ? chosen->len : type->n_fields); i++) {
        const AgogeField *field = chosen ? &g_array_index(chosen, AgogeField, i) : &type->fields[i];
        store(field->type, from + field->offset, to + field->offset);
    }
}

/* Whether 3-vectors follow one another, and so must be moved together. */
static bool has_gaps(const AgogeType *type)
{
    if (type->kind != AGOGE_TYPE_STRUCT)
        return type->kind == AGOGE_TYPE_ARRAY ? has_gaps(type->element) : type->width == 3;
    for (size_t i = 0; i < type->n_fields; i++) {
        const AgogeType *field = type->fields[i].type;
        if (field->kind != AGOGE_TYPE_NUMBER && has_gaps(field))
            return true;
    }
    return false;
}

bool agoge_npy_append(AgogeEncoder *encoder, const void *elements, size_t length, GError **error)
{
    const AgogeType *type = encoder->form.type;
    const char *path = encoder->request->path;
    const uint8_t *data = elements;
    int fd = encoder->request->fd;
    size_t size = get_stored_size(type);
    if (!has_gaps(type) || size == 0)
        return agoge_write_all(fd, data, length * size, path, error);

    size_t step = MAX(AGOGE_IO_CHUNK / size, 1);
    g_autofree uint8_t *chunk = g_malloc0_n(step, size);
    for (size_t done = 0; done < length; done += step) {
        size_t count = MIN(step, length - done);
        for (size_t i = 0; i < count; i++)
            store(type, data + (done + i) * type->size, chunk + i * size);
        if (!agoge_write_all(fd, chunk, count * size, path, error))
            return false;
    }
    return true;
}

static void decode_number(const AgogeNpyItem *item, uint8_t *from, uint8_t *to)
{
    if (item->is_swapped)
        agoge_swap_bytes(from, item->stored_size, 1);
    if (item->stored_size == item->type->size) {
        memcpy(to, from, item->stored_size);
        return;
    }
    long double wide;
    memcpy(&wide, from, sizeof wide);
    memcpy(to, &(double){(double)wide}, sizeof(double));
}

static void decode(const AgogeNpyItem *item, size_t count, uint8_t *from, uint8_t *to)
{
    if (item->is_plain) {
        memcpy(to, from, count * item->stored_size);
        return;
    }
    for (; count > 0; count--, from += item->stored_size, to += item->type->size) {
        if (!item->fields)
            decode_number(item, from, to);
        for (size_t i = 0; item->fields && i < item->fields->len; i++) {
            const AgogeNpyItem *field = item->fields->pdata[i];
            decode(field, agoge_shape_get_length(&field->axes), from + field->offset,
                   to + field->offset);
        }
    }
}

typedef struct {
    AgogeDecoder base;
    AgogeInput *input;
    AgogeNpyHeader *header;
    AgogeShape stored; /* in the file's order */
} NpyDecoder;

static bool read_npy(AgogeDecoder *decoder, const AgogeArrayRegion *region, void *out,
                     GError **error)
{
    const NpyDecoder *npy = (NpyDecoder *)decoder;
    const AgogeNpyItem *item = npy->header->item;
    size_t offset = npy->header->data_offset, size = item->stored_size;
    if (item->is_plain)
        return agoge_input_read_region(npy->input, offset, &npy->stored, region, size, out, error);

    size_t length = agoge_shape_get_length(&region->shape);
    size_t step = MAX(AGOGE_IO_CHUNK / MAX(size, 1), 1);
    g_autofree uint8_t *chunk = g_malloc_n(step, size);
    for (size_t done = 0, count; done < length; done += count) {
        AgogeArrayRegion part = agoge_region_take_part(region, done, MIN(step, length - done));
        if (!agoge_input_read_region(npy->input, offset, &npy->stored, &part, size, chunk, error))
            return false;
        count = agoge_shape_get_length(&part.shape);
        decode(item, count, chunk, (uint8_t *)out + done * item->type->size);
    }
    return true;
}

static void close_npy(AgogeDecoder *decoder)
{
    agoge_npy_header_free(((NpyDecoder *)decoder)->header);
    agoge_input_free(((NpyDecoder *)decoder)->input);
    g_free(decoder);
}

AgogeDecoder *agoge_npy_open(AgogeInput *input, const AgogeReadRequest *request, GError **error)
{
    AgogeNpyHeader *header = input ? agoge_npy_header_read(input, error) : NULL;
    if (!header) {
        g_clear_pointer(&input, agoge_input_free);
        return NULL;
    }

    const AgogeNpyItem *item = header->item;
    size_t end = header->data_offset + agoge_shape_get_length(&header->shape) * item->stored_size;
    if (request->has_metadata)
        *request->has_metadata = !item->fields && item->stored_size > item->type->size;
    if (end < input->size)
        agoge_diagnostics_add(request->notes, AGOGE_SEVERITY_WARNING, NULL,
                              "'%s' has %zu more bytes after its array, which were not read",
                              input->path, input->size - end);

    NpyDecoder npy = {{{header->type, header->shape, item->is_text ? AGOGE_ARRAY_TEXT : 0},
                       read_npy,
                       close_npy,
                       header->is_fortran_order,
                       item->axes.rank},
                      input,
                      header,
                      header->shape};
    if (header->is_fortran_order)
        npy.stored =
            agoge_region_reverse(&(AgogeArrayRegion){header->shape}, item->axes.rank).shape;
    return g_memdup2(&npy, sizeof npy);
}

static AgogeDecoder *open_npy(const AgogeReadRequest *request, AgogeSelection *selection,
                              GError **error)
{
    return agoge_npy_open(agoge_input_open(request->path, error), request, error);
}

AgogeEncoder *agoge_npy_start(const AgogeWriteRequest *request, const AgogeArrayForm *form,
                              GError **error)
{
    g_autoptr(GBytes) header = agoge_npy_header_make(form->type, &form->shape);

    if (!agoge_write_all(request->fd, g_bytes_get_data(header, NULL), g_bytes_get_size(header),
                         request->path, error))
        return NULL;
    return g_memdup2(&(AgogeEncoder){request, *form, agoge_npy_append, NULL, g_free},
                     sizeof(AgogeEncoder));
}

const AgogeFormat agoge_format_npy = {
    {"npy"}, .has_columns = true, .open = open_npy, .start = agoge_npy_start};
