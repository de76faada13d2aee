/* Igor Pro's binary waves: versions 1, 2, 3 and 5 are read, and version 5 is written. */
#include <agoge/value.h>
#include <string.h>

#include "formats/columns.h"
#include "formats/igor.h"
#include "formats/io.h"
#include "formats/layout.h"
#include "formats/text-file.h"
#include "model/array.h"
#include "model/error.h"
#include "model/text.h"

#define HEADER_SIZE 384     /* in version 5: the file's header, and then the wave's */
#define FILE_HEADER_SIZE 64 /* the first of those */
#define MAX_DATA_SIZE ((size_t)INT32_MAX - HEADER_SIZE)

#define LABEL_SIZE 32 /* of each; the first is the name of its axis */
#define LONGEST_UNIT 255

#define TEXT_CODE 0
#define COMPLEX_CODE 1 /* added to a type's code */

/* The optional parts that follow the data in version 5, in order. */
enum {
    PART_FORMULA,
    PART_NOTE,
    PART_LONG_DATA_UNITS,
    PART_LONG_AXIS_UNITS,
    PART_LABELS = PART_LONG_AXIS_UNITS + AGOGE_IGOR_MAX_RANK,
    PART_TEXT_ENDS = PART_LABELS + AGOGE_IGOR_MAX_RANK,
    N_PARTS,
};

typedef struct {
    uint16_t version, wave_version, code;
    uint32_t wave_size; /* of the wave's header and its data */
    uint32_t count, sizes[AGOGE_IGOR_MAX_RANK], part_sizes[N_PARTS];
    double steps[AGOGE_IGOR_MAX_RANK], starts[AGOGE_IGOR_MAX_RANK];
    char name[AGOGE_IGOR_MAX_NAME + 1], units[4], axis_units[AGOGE_IGOR_MAX_RANK][4];
    /* These follow from the members above. */
    AgogeShape shape;
    size_t data_offset, data_size;
} IbwHeader;

/* `count` numbers of `size` bytes lie at `offset` in the file, and at `member` in an IbwHeader. */
typedef struct {
    size_t offset, member, size, count;
} IbwField;

static const IbwField fields[] = {
    {0, offsetof(IbwHeader, version), 2, 1},
    {4, offsetof(IbwHeader, wave_size), 4, 1},
    {8, offsetof(IbwHeader, part_sizes), 4, N_PARTS},
    {76, offsetof(IbwHeader, count), 4, 1},
    {80, offsetof(IbwHeader, code), 2, 1},
    {90, offsetof(IbwHeader, wave_version), 2, 1},
    {92, offsetof(IbwHeader, name), 1, AGOGE_IGOR_MAX_NAME},
    {132, offsetof(IbwHeader, sizes), 4, AGOGE_IGOR_MAX_RANK},
    {148, offsetof(IbwHeader, steps), 8, AGOGE_IGOR_MAX_RANK},
    {180, offsetof(IbwHeader, starts), 8, AGOGE_IGOR_MAX_RANK},
    {212, offsetof(IbwHeader, units), 1, 3},
    {216, offsetof(IbwHeader, axis_units), 1, 16},
};

/* In versions 1 to 3 the file's header varies in size, and these offsets count from its end. */
static const size_t old_file_header_sizes[] = {[1] = 8, [2] = 16, [3] = 20};
static const IbwField old_fields[] = {
    {0, offsetof(IbwHeader, code), 2, 1},    {6, offsetof(IbwHeader, name), 1, 20},
    {34, offsetof(IbwHeader, units), 1, 3},  {38, offsetof(IbwHeader, axis_units), 1, 3},
    {42, offsetof(IbwHeader, sizes), 4, 1},  {48, offsetof(IbwHeader, steps), 8, 1},
    {56, offsetof(IbwHeader, starts), 8, 1},
};
#define OLD_WAVE_HEADER_SIZE 126 /* the data start inside it; 16 bytes of padding follow them */
#define OLD_DATA_OFFSET 110

/* The version comes first, and its high byte is 0. */
static bool is_swapped(const uint8_t *head)
{
    return (head[0] == 0) != (G_BYTE_ORDER == G_BIG_ENDIAN);
}

static void get_field(const uint8_t *head, size_t base, IbwField field, void *record)
{
    uint8_t *member = (uint8_t *)record + field.member;

    memcpy(member, head + base + field.offset, field.size * field.count);
    if (is_swapped(head))
        agoge_swap_bytes(member, field.size, field.count);
}

/* The checksum makes this 0. */
static uint16_t sum_words(const uint8_t *head, size_t size)
{
    uint16_t words[HEADER_SIZE / 2], sum = 0;

    get_field(head, 0, (IbwField){.size = 2, .count = size / 2}, words);
    for (size_t i = 0; i < size / 2; i++)
        sum += words[i];
    return sum;
}

static bool parse_old(const uint8_t *head, size_t base, IbwHeader *header)
{
    get_field(head, 0, (IbwField){2, offsetof(IbwHeader, wave_size), 4, 1}, header);
    for (size_t i = 0; i < G_N_ELEMENTS(old_fields); i++)
        get_field(head, base, old_fields[i], header);
    header->shape = (AgogeShape){1, {header->sizes[0]}};
    header->data_offset = base + OLD_DATA_OFFSET;
    header->data_size = header->wave_size - OLD_WAVE_HEADER_SIZE;
    return header->wave_size >= OLD_WAVE_HEADER_SIZE && header->code != TEXT_CODE;
}

static bool parse_version_5(const uint8_t *head, IbwHeader *header)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        get_field(head, 0, fields[i], header);
    for (unsigned i = 0; i < AGOGE_IGOR_MAX_RANK; i++) {
        header->shape.size[i] = header->sizes[i];
        header->shape.rank = header->sizes[i] || i == 0 ? i + 1 : header->shape.rank;
    }
    header->data_offset = HEADER_SIZE;
    header->data_size = header->wave_size - (HEADER_SIZE - FILE_HEADER_SIZE);
    return header->wave_size >= HEADER_SIZE - FILE_HEADER_SIZE &&
           agoge_shape_get_length(&header->shape) == header->count;
}

/* What is wrong with the file, or NULL. */
static const char *parse(const AgogeInput *input, IbwHeader *header)
{
    *header = (IbwHeader){0};
    get_field(input->head, 0, fields[0], header);
    bool is_old = header->version >= 1 && header->version <= 3;
    if (!is_old && header->version != 5)
        return "it is not an Igor binary wave of version 1, 2, 3 or 5";

    size_t base = is_old ? old_file_header_sizes[header->version] : 0;
    size_t size = is_old ? base + OLD_WAVE_HEADER_SIZE : HEADER_SIZE;
    if (input->size < size)
        return "it is cut short";
    if (sum_words(input->head, size) != 0)
        return "its header is damaged: the checksum is wrong";
    if (is_old ? !parse_old(input->head, base, header) : !parse_version_5(input->head, header))
        return "its header is damaged: the sizes in it disagree";
    if (header->code != TEXT_CODE && !agoge_igor_type_for_code(header->code & ~COMPLEX_CODE))
        return "its wave holds neither numbers nor text";
    return NULL;
}

static bool read_header(const AgogeInput *input, IbwHeader *header, GError **error)
{
    const char *problem = parse(input, header);
    if (problem)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "cannot read '%s': %s", input->path, problem);
    return agoge_input_check_holds(input, header->data_offset, header->data_size, 1, error);
}

static size_t find_part(const IbwHeader *header, unsigned part)
{
    size_t offset = header->data_offset + header->data_size;

    for (unsigned i = 0; i < part; i++)
        offset += header->part_sizes[i];
    return offset;
}

/* The strings follow one another, and a list at the end of the file says where each ends. */
static AgogeArray *read_text(const AgogeInput *input, const IbwHeader *header,
                             const AgogeType *type, GError **error)
{
    if (type && !agoge_type_is_character(type))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' is a text wave, but %s takes numbers", input->path,
                               type->name);

    size_t count = agoge_shape_get_length(&header->shape);
    g_autofree char *text =
        agoge_input_read_bytes(input, header->data_offset, header->data_size, error);
    g_autofree uint32_t *ends =
        text ? agoge_input_read_bytes(input, find_part(header, PART_TEXT_ENDS),
                                      count * sizeof *ends, error)
             : NULL;
    if (!ends)
        return NULL;
    if (is_swapped(input->head))
        agoge_swap_bytes(ends, sizeof *ends, count);

    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0, start = 0; i < count; start = ends[i++]) {
        if (ends[i] < start || ends[i] > header->data_size)
            return agoge_fail_null(error, AGOGE_ERROR_INPUT, "the text wave '%s' is damaged",
                                   input->path);
        g_ptr_array_add(strings, g_strndup(text + start, ends[i] - start));
    }
    return agoge_strings_to_array(strings, type, error);
}

static AgogeShape get_array_shape(const IbwHeader *header)
{
    return header->code & COMPLEX_CODE ? agoge_shape_with_first_axis(&header->shape, 2)
                                       : header->shape;
}

static AgogeArray *read_numbers(const AgogeInput *input, const IbwHeader *header, GError **error)
{
    const AgogeType *type =
        agoge_type_number(agoge_igor_type_for_code(header->code & ~COMPLEX_CODE)->scalar, 1);
    AgogeShape shape = get_array_shape(header);
    size_t count = agoge_shape_get_length(&shape);

    if (count * type->size > header->data_size)
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT, "'%s' claims %zu numbers, but %s", input->path, count,
            header->data_size
                ? "holds fewer"
                : "stores none; if its wave has a formula, save a duplicate of it in Igor");
    AgogeArray *array = agoge_input_read_array(input, header->data_offset, type, &shape, error);
    if (array && is_swapped(input->head))
        agoge_swap_bytes(agoge_array_get_data(array), type->size, count);
    return array;
}

static const char *read_part(const AgogeInput *input, const IbwHeader *header, unsigned part,
                             size_t most)
{
    g_autofree char *bytes = agoge_input_read_bytes(input, find_part(header, part),
                                                    MIN(header->part_sizes[part], most), NULL);
    g_autofree char *text = bytes && *bytes ? agoge_to_utf8(bytes, -1) : NULL;
    return g_intern_string(text);
}

static void read_scaling(const AgogeInput *input, const IbwHeader *header, AgogeArray *array)
{
    AgogeCalibration calibration = {0};
    AgogeAxisScale *scales = calibration.axes + (header->code & COMPLEX_CODE);

    for (unsigned axis = 0; axis < header->shape.rank; axis++) {
        g_autofree char *brief =
            agoge_to_utf8(header->axis_units[axis], (gssize)strnlen(header->axis_units[axis], 3));
        const char *unit = read_part(input, header, PART_LONG_AXIS_UNITS + axis, LONGEST_UNIT);
        scales[axis] =
            agoge_igor_make_scale(header->starts[axis], header->steps[axis], unit ? unit : brief);
        scales[axis].name = read_part(input, header, PART_LABELS + axis, LABEL_SIZE - 1);
    }
    agoge_array_set_calibration(array, &calibration);
}

static AgogeArray *read_ibw(const AgogeReadRequest *request, GError **error)
{
    g_autoptr(AgogeInput) input = agoge_input_open(request->path, error);
    IbwHeader header;
    if (!input || !read_header(input, &header, error))
        return NULL;

    g_autoptr(AgogeArray) array = header.code == TEXT_CODE
                                      ? read_text(input, &header, request->type, error)
                                      : read_numbers(input, &header, error);
    if (array && header.code != TEXT_CODE)
        read_scaling(input, &header, array);
    return array ? agoge_columns_take(request, array, 1, error) : NULL;
}

static bool check_ibw(const AgogeWriteRequest *request, const AgogeType *type,
                      const AgogeShape *shape, AgogeArrayFlags flags, GError **error)
{
    AgogeShape axes = *shape;
    const AgogeType *base = agoge_layout_split(type, &axes);
    if (base->kind == AGOGE_TYPE_STRUCT)
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "cannot write '%s': a binary wave holds no structs; use .itx, .csv or .npy",
            request->path);

    size_t size = agoge_scalar_get_size(agoge_igor_type_for_scalar(base->scalar)->scalar);
    if (agoge_shape_get_length(&axes) > MAX_DATA_SIZE / size)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "cannot write '%s': a binary wave holds less than 2 GiB; use .npy",
                          request->path);
    return agoge_igor_check_shape(request, type, shape, flags, error);
}

/* The note stays; long units and labels stay with their axis. A formula would undo the result. */
static bool keeps_part(const IbwHeader *old, const IbwHeader *header, unsigned part)
{
    if (part < PART_LONG_AXIS_UNITS)
        return part != PART_FORMULA;
    unsigned axis = (part - PART_LONG_AXIS_UNITS) % AGOGE_IGOR_MAX_RANK;
    return axis < MIN(old->shape.rank, header->shape.rank) &&
           old->shape.size[axis] == header->shape.size[axis];
}

/* Takes over what describes the wave that is being replaced, and collects its optional parts. */
static void inherit(const char *path, IbwHeader *header, GBytes **parts)
{
    g_autoptr(AgogeInput) input =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? agoge_input_open(path, NULL) : NULL;
    IbwHeader old;
    if (!input || !read_header(input, &old, NULL))
        return;

    AgogeShape old_shape = get_array_shape(&old);
    if (agoge_shape_equal(&old_shape, &header->shape)) {
        header->shape = old.shape;
        header->code |= old.code & COMPLEX_CODE;
    }
    if (*old.name)
        memcpy(header->name, old.name, sizeof old.name);
    memcpy(header->units, old.units, sizeof old.units);
    for (unsigned axis = 0; axis < AGOGE_IGOR_MAX_RANK; axis++) {
        if (!keeps_part(&old, header, PART_LABELS + axis))
            continue;
        header->steps[axis] = old.steps[axis];
        header->starts[axis] = old.starts[axis];
        memcpy(header->axis_units[axis], old.axis_units[axis], sizeof old.axis_units[axis] - 1);
    }
    for (unsigned part = 0; part < PART_TEXT_ENDS; part++) {
        uint32_t size = keeps_part(&old, header, part) ? old.part_sizes[part] : 0;
        void *data = agoge_input_read_bytes(input, find_part(&old, part), size, NULL);
        parts[part] = data ? g_bytes_new_take(data, size) : NULL;
    }
}

static void replace_part(GBytes **part, const void *data, size_t size)
{
    g_bytes_unref(*part);
    *part = g_bytes_new(data, size);
}

/* An array that knows its axes overrules the old wave on all of them. Labels of single points stay.
 */
static void set_scaling(IbwHeader *header, const AgogeAxisScale *scales, GBytes **parts)
{
    for (unsigned axis = 0; axis < header->shape.rank; axis++) {
        const char *unit = scales[axis].unit ? scales[axis].unit : "";
        bool is_long = strlen(unit) >= sizeof header->axis_units[axis];
        header->steps[axis] = scales[axis].step != 0 ? scales[axis].step : 1;
        header->starts[axis] = scales[axis].start;
        memset(header->axis_units[axis], 0, sizeof header->axis_units[axis]);
        g_strlcpy(header->axis_units[axis], is_long ? "" : unit, sizeof header->axis_units[axis]);
        replace_part(&parts[PART_LONG_AXIS_UNITS + axis], unit, is_long ? strlen(unit) : 0);

        GBytes **labels = &parts[PART_LABELS + axis];
        size_t size = *labels ? g_bytes_get_size(*labels) : 0;
        g_autofree char *text = g_malloc0(size + LABEL_SIZE);
        if (size > LABEL_SIZE)
            memcpy(text + LABEL_SIZE, (const char *)g_bytes_get_data(*labels, NULL) + LABEL_SIZE,
                   size - LABEL_SIZE);
        g_strlcpy(text, scales[axis].name ? scales[axis].name : "", LABEL_SIZE);
        replace_part(labels, text, *text || size > LABEL_SIZE ? MAX(size, LABEL_SIZE) : 0);
    }
}

static GByteArray *describe_wave(const char *path, const AgogeArray *wave, IbwHeader *header)
{
    const AgogeCalibration *calibration = agoge_array_get_calibration(wave);
    GByteArray *joined = g_byte_array_new();
    GBytes *parts[N_PARTS] = {0};

    inherit(path, header, parts);
    if (!agoge_calibration_is_empty(calibration))
        set_scaling(header, calibration->axes + (header->code & COMPLEX_CODE), parts);
    for (unsigned part = 0; part < N_PARTS; part++) {
        header->part_sizes[part] = parts[part] ? (uint32_t)g_bytes_get_size(parts[part]) : 0;
        if (header->part_sizes[part] > 0)
            g_byte_array_append(joined, g_bytes_get_data(parts[part], NULL),
                                header->part_sizes[part]);
        g_bytes_unref(parts[part]);
    }
    return joined;
}

/* Version 5, in this machine's byte order. */
static bool write_header(const AgogeWriteRequest *request, IbwHeader *header, GError **error)
{
    uint16_t words[HEADER_SIZE / 2] = {0};
    uint8_t *head = (uint8_t *)words;

    header->version = 5;
    header->wave_version = 1;
    header->wave_size = (uint32_t)(HEADER_SIZE - FILE_HEADER_SIZE + header->data_size);
    header->count = (uint32_t)agoge_shape_get_length(&header->shape);
    for (unsigned axis = 0; axis < header->shape.rank; axis++)
        header->sizes[axis] = (uint32_t)header->shape.size[axis];
    for (const IbwField *field = fields; field < fields + G_N_ELEMENTS(fields); field++)
        memcpy(head + field->offset, (uint8_t *)header + field->member, field->size * field->count);
    words[1] = (uint16_t)-sum_words(head, HEADER_SIZE);
    return agoge_write_all(request->fd, head, HEADER_SIZE, request->path, error);
}

static bool write_ibw(const AgogeWriteRequest *request, const AgogeArray *array, GError **error)
{
    g_autoptr(AgogeArray) numbers = agoge_layout_unpack(array, error);
    if (!numbers)
        return false;
    const AgogeIgorType *type = agoge_igor_type_for_scalar(agoge_array_get_type(numbers)->scalar);
    g_autoptr(AgogeArray) wave =
        agoge_array_convert(numbers, agoge_type_number(type->scalar, 1), error);
    if (!wave)
        return false;

    IbwHeader header = {.code = (uint16_t)type->code,
                        .shape = *agoge_array_get_shape(wave),
                        .steps = {1, 1, 1, 1},
                        .data_size = agoge_array_get_size(wave)};
    if (header.shape.rank == 0 || header.data_size == 0)
        header.shape = (AgogeShape){1, {agoge_array_get_length(wave)}};
    g_autofree char *name = agoge_igor_name_after_file(request->path);
    g_strlcpy(header.name, name, sizeof header.name);

    g_autoptr(GByteArray) parts = describe_wave(request->path, wave, &header);
    return write_header(request, &header, error) &&
           agoge_write_all(request->fd, agoge_array_get_data(wave), header.data_size, request->path,
                           error) &&
           agoge_write_all(request->fd, parts->data, parts->len, request->path, error);
}

const AgogeFormat agoge_format_ibw = {{"ibw"}, read_ibw, check_ibw, write_ibw, .has_columns = true};
