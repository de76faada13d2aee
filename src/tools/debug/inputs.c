/* The buffers and images that a traced work-item reads, and which of their elements. */
#include "model/array.h"
#include "model/each.h"
#include "tools/debug/trace.h"

static void input_clear(gpointer data)
{
    AgogeTracedInput *input = data;

    agoge_array_unref(input->array);
    g_free(input->elements);
}

static bool is_marked(const uint8_t *bits, size_t index)
{
    return bits[index / 8] >> index % 8 & 1;
}

/* Under all the parameters that have this value. */
static uint8_t *join_marks(const AgogeTrace *trace, const AgogeTask *task, size_t first)
{
    size_t size = trace->layout.objects[agoge_object_of_param(first)].size / 8 + 1;
    uint8_t *bits = g_malloc0(size), any = 0;

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const uint8_t *own = trace->reads + trace->layout.objects[agoge_object_of_param(i)].start;
        if (task->variables[i] != task->variables[first])
            continue;
        for (size_t at = 0; i >= first && at < size; at++)
            any |= bits[at] |= own[at];
        if (i < first)
            break;
    }
    return any ? bits : (g_free(bits), NULL);
}

static void list_elements(AgogeTracedInput *input, const uint8_t *bits, size_t length)
{
    AgogeShape shape = agoge_array_get_shape_in_pixels(input->array);
    size_t span = MAX(length / MAX(agoge_shape_get_length(&shape), 1), 1);
    GArray *elements = g_array_new(FALSE, FALSE, sizeof(size_t));

    for (size_t at = 0; at < length; at++) {
        size_t element = at / span;
        if (is_marked(bits, at) &&
            (elements->len == 0 || g_array_index(elements, size_t, elements->len - 1) != element))
            g_array_append_val(elements, element);
    }
    input->n_elements = elements->len;
    input->elements = (size_t *)g_array_free(elements, FALSE);
}

GArray *agoge_trace_list_inputs(AgogeTrace *trace, GError **error)
{
    AgogeHalt *halt = trace->halt;
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(AgogeTracedInput));

    g_array_set_clear_func(inputs, input_clear);
    if (!agoge_halt_reset(halt, error))
        return NULL;
    for (size_t i = 0; i < halt->task->kernel->n_params; i++) {
        AgogeVariable *variable = halt->task->variables[i];
        g_autofree uint8_t *bits = variable ? join_marks(trace, halt->task, i) : NULL;
        if (!bits)
            continue;

        g_autoptr(AgogeArray) value =
            agoge_executor_read(agoge_job_get_executor(halt->job), variable, error);
        AgogeTracedInput input = {g_intern_string(variable->name),
                                  !value                        ? NULL
                                  : variable->owner->is_written ? agoge_array_copy(value, error)
                                                                : agoge_array_ref(value)};
        if (!input.array)
            return NULL;
        list_elements(&input, bits, trace->layout.objects[agoge_object_of_param(i)].size);
        g_array_append_val(inputs, input);
    }
    return g_steal_pointer(&inputs);
}
