/* From a finding to its element in the result, and to its second line. */
#include <agoge/unstable/findings.h>
#include <agoge/unstable/support.h>

#include "model/array.h"
#include "model/diagnostic.h"
#include "report/result.h"

static void clue_clear(gpointer data)
{
    agoge_diagnostic_clear(&((AgogeClue *)data)->other_party);
}

GArray *agoge_clues_new(void)
{
    GArray *clues = g_array_new(FALSE, FALSE, sizeof(AgogeClue));

    g_array_set_clear_func(clues, clue_clear);
    return clues;
}

void agoge_result_add_clue(AgogeResult *result, const AgogeClue *clue)
{
    AgogeClue copy = *clue;

    copy.value = g_intern_string(clue->value);
    copy.item.step = g_intern_string(clue->item.step);
    copy.other_party = agoge_diagnostic_copy(&clue->other_party);
    g_array_append_val(result->clues, copy);
}

static const AgogeClue *find_clue(const AgogeResult *result, size_t position)
{
    for (guint i = 0; i < result->clues->len; i++) {
        const AgogeClue *clue = &g_array_index(result->clues, AgogeClue, i);
        if (clue->position == position)
            return clue;
    }
    return NULL;
}

bool agoge_result_is_finding(const AgogeResult *result, size_t position)
{
    return find_clue(result, position) != NULL;
}

const AgogeDiagnostic *agoge_result_get_other_party(const AgogeResult *result, size_t position)
{
    const AgogeClue *clue = find_clue(result, position);

    return clue && clue->other_party.message ? &clue->other_party : NULL;
}

bool agoge_result_find_work_item(const AgogeResult *result, size_t position, AgogeWorkItem *item)
{
    const AgogeClue *clue = find_clue(result, position);

    *item = clue ? clue->item : (AgogeWorkItem){0};
    return item->rank > 0;
}

/* The length of a value as its kernels see it. A format may give the result other channels. */
static size_t count_on_device(const AgogeResult *result, const char *name, const AgogeArray *array)
{
    const AgogeArgument *argument;

    for (size_t i = 0; (argument = agoge_result_get_argument(result, i)); i++) {
        if (g_str_equal(argument->param->name, name) &&
            (argument->param->kind == AGOGE_KIND_IMAGE || argument->format.channels > 0))
            return agoge_shape_get_length(&argument->shape);
    }
    return agoge_array_get_length(array);
}

const char *agoge_result_find_element(const AgogeResult *result, size_t position, size_t *element)
{
    const AgogeClue *clue = find_clue(result, position);
    const AgogeArray *array =
        clue && clue->value ? agoge_result_get_array(result, clue->value) : NULL;
    if (!array)
        return NULL;

    int64_t index = agoge_diagnostics_get(result->diagnostics, position)->index;
    AgogeShape pixels = agoge_array_get_shape_in_pixels(array);
    size_t n_pixels = agoge_shape_get_length(&pixels);
    size_t length = clue->counts_as_result ? agoge_array_get_length(array)
                                           : count_on_device(result, clue->value, array);
    if (index < 0 || (uint64_t)index >= length || n_pixels == 0 || length % n_pixels != 0)
        return NULL;
    *element = (size_t)index / (length / n_pixels);
    return clue->value;
}

char **agoge_result_list_gaps(const AgogeResult *result)
{
    g_autoptr(GStrvBuilder) gaps = g_strv_builder_new();
    JsonNode *node = json_object_get_member(result->details, "checks");
    JsonArray *states = node ? json_node_get_array(node) : NULL;

    for (guint i = 0; states && i < json_array_get_length(states); i++) {
        JsonObject *state = json_array_get_object_element(states, i);
        if (!g_str_equal(json_object_get_string_member(state, "status"), "partial"))
            continue;
        g_autofree char *gap = g_strdup_printf("the check for %s is incomplete: %s",
                                               json_object_get_string_member(state, "label"),
                                               json_object_get_string_member(state, "remark"));
        g_strv_builder_add(gaps, gap);
    }
    return g_strv_builder_end(gaps);
}
