/* The text of a table of results. Its first columns say which item a row is from. */
#include "formats/csv.h"
#include "formats/text-file.h"
#include "model/each.h"
#include "model/leaf.h"
#include "model/number.h"
#include "model/text.h"
#include "tools/batch/batch.h"

static bool is_text(const AgogeArray *result)
{
    return agoge_array_get_flags(result) & AGOGE_ARRAY_TEXT;
}

/* As in a file for one result. */
size_t agoge_count_across(const AgogeArray *result)
{
    const AgogeType *type = agoge_array_get_type(result);
    const AgogeShape *shape = agoge_array_get_shape(result);
    bool has_parts = type->kind != AGOGE_TYPE_NUMBER || type->width > 1;

    return !has_parts && !is_text(result) && shape->rank > 1 ? shape->size[0] : 1;
}

/* The first stack that is sliced along the most axes. Where those are several, each has a column.
 */
static const AgogeStack *find_deepest(const AgogeBatchSource *source)
{
    const AgogeStack *deepest = (const AgogeStack *)source->stacks->data;

    for_each_in (const AgogeStack, stack, source->stacks)
        deepest = stack->n_axes > deepest->n_axes ? stack : deepest;
    return deepest;
}

static void append_name(GString *text, const char *name, char delimiter)
{
    agoge_csv_append_name(text, name);
    g_string_append_c(text, delimiter);
}

static void end_line(GString *text)
{
    text->str[text->len - 1] = '\n';
}

void agoge_batch_append_header(const AgogeBatch *batch, const char *name, const AgogeArray *result,
                               char delimiter, GString *text)
{
    const AgogeBatchSource *source = agoge_batch_get_source(batch, 0);
    const AgogeStack *deepest = find_deepest(source);
    const AgogeType *type = agoge_array_get_type(result);
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    size_t n_across = agoge_count_across(result);

    if (deepest->path)
        append_name(text, "file", delimiter);
    if (source->is_sliced)
        append_name(text, source->list ? *source->words : "slice", delimiter);
    for (unsigned i = deepest->n_axes; deepest->n_axes > 1 && i-- > 0;)
        append_name(text, deepest->axes[i].name, delimiter);
    for (size_t column = 0; column < n_across; column++) {
        for_each_in (const AgogeLeaf, leaf, leaves) {
            g_autofree char *heading = type->kind == AGOGE_TYPE_STRUCT ? g_strdup(leaf->path + 1)
                                       : n_across > 1 ? g_strdup_printf("%s[%zu]", name, column)
                                                      : g_strconcat(name, leaf->path, NULL);
            append_name(text, heading, delimiter);
        }
    }
    end_line(text);
}

/* Empty if the item's stack is not sliced along an axis of that name. */
static void append_position(GString *text, const AgogeStack *stack, size_t index, const char *name)
{
    for (unsigned axis = 0; axis < stack->n_axes; axis++) {
        if (g_str_equal(stack->axes[axis].name, name))
            agoge_append(text, "%zu", agoge_stack_get_position(stack, index, axis));
    }
}

static GString *make_label(const AgogeBatch *batch, size_t index, char delimiter)
{
    const AgogeBatchSource *source = agoge_batch_get_source(batch, 0);
    const AgogeStack *stack = agoge_batch_source_find_stack(source, index);
    const AgogeStack *deepest = find_deepest(source);
    GString *text = g_string_new(NULL);

    if (stack->path) {
        g_autofree char *path = agoge_to_utf8(stack->path, -1);
        agoge_csv_append_text(text, path);
        g_string_append_c(text, delimiter);
    }
    if (source->list) {
        g_autofree char *number = agoge_batch_spell_number(batch, index);
        if (agoge_is_number(number))
            g_string_append(text, number);
        else
            agoge_csv_append_text(text, number);
        g_string_append_c(text, delimiter);
    } else if (source->is_sliced) {
        agoge_append(text, "%zu%c", index - stack->first, delimiter);
    }
    for (unsigned i = deepest->n_axes; deepest->n_axes > 1 && i-- > 0;) {
        append_position(text, stack, index, deepest->axes[i].name);
        g_string_append_c(text, delimiter);
    }
    return text;
}

void agoge_batch_append_rows(const AgogeBatch *batch, size_t index, const AgogeArray *result,
                             char delimiter, GString *text)
{
    g_autoptr(GString) label = make_label(batch, index, delimiter);
    g_autoptr(GPtrArray) strings = agoge_strings_from_array(result);
    const AgogeType *type = agoge_array_get_type(result);
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    const uint8_t *data = agoge_array_get_data(result);
    size_t n_across = agoge_count_across(result);

    for (guint i = 0; strings && i < strings->len; i++) {
        agoge_csv_append_text(g_string_append(text, label->str), strings->pdata[i]);
        g_string_append_c(text, '\n');
    }
    for (size_t i = 0; !strings && i < agoge_array_get_length(result); i++, data += type->size) {
        if (i % n_across == 0)
            g_string_append(text, label->str);
        for_each_in (const AgogeLeaf, leaf, leaves) {
            agoge_number_append(text, leaf->scalar, data + leaf->offset);
            g_string_append_c(text, delimiter);
        }
        if ((i + 1) % n_across == 0)
            end_line(text);
    }
}
