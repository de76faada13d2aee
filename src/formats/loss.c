#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/io.h"
#include "formats/output.h"
#include "formats/pictures/picture.h"
#include "formats/reader.h"
#include "formats/text-file.h"
#include "model/leaf.h"
#include "model/number.h"

#define UNREADABLE "something that cannot be read"
#define LONGEST_QUOTE 40

static bool scalar_holds(AgogeScalar new, AgogeScalar old)
{
    size_t new_size = agoge_scalar_get_size(new);
    size_t old_size = agoge_scalar_get_size(old);

    if (new == old)
        return true;
    if (agoge_scalar_is_float(new))
        return new_size > old_size;
    return new_size > old_size && !agoge_scalar_is_float(old) &&
           (agoge_scalar_is_signed(new) || !agoge_scalar_is_signed(old));
}

/* Fields are matched by name between structs. Otherwise any number may stand for any other. */
static char *compare_types(const AgogeType *old, const AgogeType *new)
{
    g_autoptr(GArray) old_leaves = agoge_type_list_leaves(old);
    g_autoptr(GArray) new_leaves = agoge_type_list_leaves(new);
    bool has_names = old->kind == AGOGE_TYPE_STRUCT;

    for (guint i = 0; i < old_leaves->len; i++) {
        const AgogeLeaf *was = &g_array_index(old_leaves, AgogeLeaf, i);
        bool is_kept = false;
        for (guint j = 0; j < new_leaves->len; j++) {
            const AgogeLeaf *now = &g_array_index(new_leaves, AgogeLeaf, j);
            if (has_names && !g_str_equal(was->key, now->key))
                continue;
            if (!scalar_holds(now->scalar, was->scalar))
                return g_strdup_printf("%s values, not %s", was->type->name, now->type->name);
            is_kept = true;
        }
        if (!is_kept)
            return g_strdup_printf("the field '%s'", was->path + 1);
    }
    return NULL;
}

/* The numbers of an element count as the first axis, and axes of one position as none. */
static AgogeShape get_axes(const AgogeType *type, const AgogeShape *shape, size_t *n_numbers)
{
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    AgogeShape axes = {leaves->len > 1, {leaves->len}};

    for (unsigned axis = 0; axis < shape->rank && axes.rank < AGOGE_MAX_RANK; axis++) {
        if (shape->size[axis] != 1)
            axes.size[axes.rank++] = shape->size[axis];
    }
    *n_numbers = leaves->len * agoge_shape_get_length(shape);
    return axes;
}

/* Nothing is lost if the numbers are only rearranged, or if each axis has room in a new one. */
static char *compare_arrays(const AgogeType *type, const AgogeShape *shape,
                            const AgogeArrayForm *form)
{
    size_t n_old, n_new;
    AgogeShape old = get_axes(type, shape, &n_old);
    AgogeShape new = get_axes(form->type, &form->shape, &n_new);
    unsigned n_placed = 0;

    for (unsigned axis = 0; axis < new.rank &&n_placed < old.rank; axis++)
        n_placed += new.size[axis] >= old.size[n_placed];
    if (n_placed == old.rank || (n_old == n_new && old.rank <= new.rank))
        return compare_types(type, form->type);

    g_autofree char *had = agoge_shape_to_text(&old);
    g_autofree char *gets = agoge_shape_to_text(&new);
    return g_strdup_printf("%s numbers, not %s", had, gets);
}

static char *compare_bytes(const char *path, const AgogeArrayForm *form)
{
    g_autoptr(AgogeInput) input = agoge_input_open(path, NULL);
    size_t size = agoge_shape_get_length(&form->shape) * form->type->size;

    if (!input)
        return g_strdup(UNREADABLE);
    return input->size > size ? g_strdup_printf("%zu bytes, not %zu", input->size, size) : NULL;
}

/* An axis's scale may move to another place, as it does in a transposition. */
static char *compare_scales(const AgogeArrayForm *old, const AgogeArrayForm *new)
{
    for (unsigned axis = 0; axis < old->shape.rank; axis++) {
        const AgogeAxisScale *was = &old->calibration.axes[axis];
        bool is_kept = !was->name && was->step == 0;
        for (unsigned other = 0; other < AGOGE_MAX_RANK; other++)
            is_kept |= agoge_scales_are_equal(was, &new->calibration.axes[other]);
        if (!is_kept)
            return g_strdup_printf("the %s of its axis '%s'",
                                   was->step != 0 ? "calibration" : "name",
                                   agoge_form_get_axis_name(old, axis));
    }
    return NULL;
}

static const char *name_metadata(const AgogeFormat *format)
{
    if (format == &agoge_format_npy || format == &agoge_format_npz)
        return "long double values";
    return format == &agoge_format_hdf5
               ? "attributes, such as its units or its coordinates"
               : "metadata, such as a description, a palette or a camera's tags";
}

static char *compare_loaded(const char *path, const AgogeFormat *format, const AgogeArrayForm *form)
{
    g_autoptr(AgogeDiagnostics) notes = agoge_diagnostics_new();
    bool has_metadata = false;
    g_autoptr(AgogeReader) reader = agoge_reader_open(
        &(AgogeReadRequest){path, .notes = notes, .has_metadata = &has_metadata}, NULL);

    if (!reader)
        return g_strdup(UNREADABLE);
    if (agoge_diagnostics_get_count(notes) > 0)
        return g_strdup_printf("more than is read (%s)", agoge_diagnostics_get(notes, 0)->message);

    const AgogeArrayForm *old = agoge_reader_get_form(reader);
    char *loss = compare_arrays(old->type, &old->shape, form);
    if (loss)
        return loss;
    if (has_metadata)
        return g_strdup(name_metadata(format));
    if (format != &agoge_format_picture)
        return compare_scales(old, form);

    g_autofree char *extension = agoge_path_get_extension(path);
    AgogeScalar depth = agoge_picture_get_stored_depth(extension, form->type->scalar);
    return compare_types(old->type, agoge_type_number(depth, 1));
}

/* Ends the word at or after `*at` with a NUL, and moves past it. NULL if there is none. */
static char *take_word(char **at, const char *separators)
{
    char *word = strtok_r(*at, separators, at);
    return word ? g_strdelimit(word, ",", '.') : NULL;
}

/* Between semicolons and tabs, a comma is a decimal mark. */
static const char *get_separators(const AgogeFormat *format, const char *text)
{
    static const char all[] = ", \t\n;|:\"()[]{}";
    return format == &agoge_format_csv && strpbrk(text, ";\t") ? all + 1 : all;
}

/* The file that a single element of this form would make. */
static GString *write_sample(const char *path, const AgogeFormat *format,
                             const AgogeArrayForm *form)
{
    g_autofree char *extension = agoge_path_get_extension(path);
    AgogeShape shape = form->shape;
    for (unsigned axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = 1;

    g_autoptr(AgogeArray) element = agoge_array_new(form->type, &shape, NULL);
    if (element)
        agoge_array_set_calibration(element, &form->calibration);

    AgogeWriteRequest request = {path, extension, memfd_create("agoge-sample", MFD_CLOEXEC)};
    g_autoptr(GMappedFile) file = element && format->write(&request, element, NULL)
                                      ? g_mapped_file_new_from_fd(request.fd, FALSE, NULL)
                                      : NULL;
    close(request.fd);
    return file ? g_string_new_len(g_mapped_file_get_contents(file),
                                   (gssize)g_mapped_file_get_length(file))
                : g_string_new(NULL);
}

static int count_significant_digits(const char *number)
{
    int count = 0, n_seen = 0;

    for (const char *at = number + strspn(number, "+-0."); g_ascii_isdigit(*at) || *at == '.';
         at++) {
        n_seen += *at != '.';
        if (*at != '.' && *at != '0')
            count = n_seen;
    }
    return CLAMP(count, 1, DBL_DECIMAL_DIG);
}

/* A float holds a number if it gives the same digits again. */
static bool holds_number(AgogeScalar scalar, const char *number)
{
    uint64_t bits;
    double exact;

    if (!agoge_number_parse(number, scalar, &bits, NULL))
        return false;
    if (!agoge_scalar_is_float(scalar) || !agoge_number_parse(number, AGOGE_DOUBLE, &exact, NULL))
        return true;

    double held = agoge_scalar_read(scalar, &bits);
    char pattern[16], digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (held == exact || isnan(exact))
        return true;
    g_snprintf(pattern, sizeof pattern, "%%.%de", count_significant_digits(number) - 1);
    return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, pattern, held), NULL) == exact;
}

static bool any_leaf_holds(const GArray *leaves, const char *number)
{
    for (guint i = 0; i < leaves->len; i++) {
        if (holds_number(g_array_index(leaves, AgogeLeaf, i).scalar, number))
            return true;
    }
    return false;
}

static char *quote(const char *word)
{
    char *start = g_utf8_substring(word, 0, MIN(g_utf8_strlen(word, -1), LONGEST_QUOTE));

    for (char *at = start; *at; at++)
        *at = g_ascii_iscntrl(*at) ? '?' : *at;
    return start;
}

/* Headers, comments, keys and other columns all show as words that would not be written again, or
 * as numbers too many. So this needs no reader, and sees what a reader skips. */
static char *compare_text(const char *path, const AgogeFormat *format, const AgogeArrayForm *form)
{
    g_autoptr(GString) text = agoge_text_file_read(path, NULL);
    if (!text)
        return g_strdup(UNREADABLE);

    g_autoptr(GString) sample = write_sample(path, format, form);
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) leaves = agoge_type_list_leaves(form->type);
    const char *separators = get_separators(&agoge_format_json, sample->str);
    size_t n_new = leaves->len * agoge_shape_get_length(&form->shape);
    size_t n_old = 0, n_in_sample = 0;

    for (char *at = sample->str, *word; (word = take_word(&at, separators));) {
        n_in_sample += agoge_is_number(word);
        g_hash_table_add(written, word);
    }
    separators = get_separators(format, text->str);
    for (char *at = text->str, *word; (word = take_word(&at, separators));) {
        bool is_number = agoge_is_number(word);
        n_old += is_number;
        if (is_number ? any_leaf_holds(leaves, word) : g_hash_table_contains(written, word))
            continue;
        g_autofree char *quoted = quote(word);
        return is_number
                   ? g_strdup_printf("%s, which is too exact for %s", quoted, form->type->name)
                   : g_strdup_printf("the text '%s'", quoted);
    }
    /* A format may spend numbers on its own headings. */
    n_old -= MIN(n_old, n_in_sample - MIN(n_in_sample, leaves->len));
    return n_old > n_new ? g_strdup_printf("%zu numbers, not %zu", n_old, n_new) : NULL;
}

char *agoge_find_loss(const char *path, const AgogeArrayForm *form)
{
    g_autofree char *extension = agoge_path_get_extension(path);
    const AgogeFormat *format = agoge_format_find_writer(path, NULL);

    if (format == &agoge_format_bin ||
        (g_str_equal(extension, "txt") && agoge_type_is_character(form->type)))
        return compare_bytes(path, form);
    if (format == &agoge_format_csv || format == &agoge_format_json)
        return compare_text(path, format, form);
    if (format == &agoge_format_itx)
        return compare_text(path, format, form) ?: compare_loaded(path, format, form);
    return compare_loaded(path, format, form);
}
