/* What the user is told when the data do not settle the launch. */
#include "infer/reading.h"
#include "model/wording.h"

#define MOST_LISTED 3

static bool differ(const GPtrArray *readings, uint64_t slots)
{
    const AgogeReading *first = readings->pdata[0];
    for (unsigned i = 1; i < MIN(readings->len, MOST_LISTED); i++)
        for_each_slot (slot, slots)
            if (agoge_scene_get(((AgogeReading *)readings->pdata[i])->scene, slot) !=
                agoge_scene_get(first->scene, slot))
                return true;
    return false;
}

static void append_sizes(GString *words, const char *option, const AgogeReading *reading,
                         unsigned first_slot)
{
    const char *setting = agoge_word_setting(option);

    g_string_append_printf(
        words, "%s ", words->len ? agoge_word_advice(AGOGE_ADVICE_AND_SETTING, setting) : setting);
    for (unsigned d = 0; d < reading->facts->rank; d++)
        g_string_append_printf(words, "%s%" G_GINT64_FORMAT, d ? "x" : "",
                               agoge_scene_get(reading->scene, first_slot + d));
}

/* "w=5 h=42 --local 16x16". With `is_brief`, only what tells it from the other readings. */
static char *spell(const AgogeReading *reading, const GPtrArray *readings, bool is_brief)
{
    GString *words = g_string_new(NULL);
    for (const AgogeDraftArgument *argument = reading->draft.arguments; argument->param;
         argument++) {
        uint64_t slots = agoge_reading_get_slots(reading, argument) & reading->chosen;
        if (slots && argument->spelling && (!is_brief || differ(readings, slots)))
            g_string_append_printf(words, "%s%s=%s", words->len ? " " : "", argument->param->name,
                                   argument->spelling);
    }
    if (reading->chosen & AGOGE_LOCAL_SLOTS && (!is_brief || differ(readings, AGOGE_LOCAL_SLOTS)))
        append_sizes(words, "local", reading, AGOGE_SLOT_LOCAL);
    if (reading->chosen & AGOGE_GLOBAL_SLOTS && (!is_brief || words->len == 0))
        append_sizes(words, "global", reading, AGOGE_SLOT_GLOBAL);
    return g_string_free(words, FALSE);
}

/* Mostly a kernel for one grey picture has been given a stack, or colours. */
static void suggest_slices(GString *text, const AgogeSceneMemory *memory)
{
    const AgogeShape *shape = &memory->shape;
    if (!agoge_memory_has_rows(memory) || shape->rank < 3)
        return;
    if (memory->argument->flags & AGOGE_ARRAY_CHANNELS)
        g_string_append_printf(text, "; '%s' is a colour picture%s", memory->name,
                               agoge_word_advice(AGOGE_ADVICE_COULD_BE_GREY, memory->name));
    else if (shape->size[0] <= AGOGE_MAX_CHANNELS)
        g_string_append_printf(text, "; if '%s' holds colours, give one channel", memory->name);
    if (shape->rank > 3 || !(memory->argument->flags & AGOGE_ARRAY_CHANNELS))
        g_string_append(text, agoge_word_advice(AGOGE_ADVICE_MEANT_FOR_SLICES, memory->name));
}

char *agoge_describe_misfits(const GPtrArray *readings)
{
    const AgogeReading *best = readings->pdata[0];
    GString *text = g_string_new("no launch fits the data: ");
    bool is_stack = best->verdict.misfit == AGOGE_MISFIT_AXES;
    for (unsigned i = 0; i < MIN(readings->len, is_stack ? 1 : MOST_LISTED); i++) {
        const AgogeReading *reading = readings->pdata[i];
        g_autofree char *words = spell(reading, readings, false);
        if (reading->verdict.oddities <= best->verdict.oddities)
            g_string_append_printf(text, "%sfor %s, %s", i ? "; " : "", words,
                                   reading->verdict.text);
    }
    if (best->verdict.access)
        suggest_slices(text, agoge_reading_get_memory(best, best->verdict.access));
    g_string_append(text, "; change the data, or give the sizes that you mean");
    return g_string_free(text, FALSE);
}

char *agoge_describe_rivals(const GPtrArray *readings)
{
    const AgogeReading *best = readings->pdata[0];
    bool is_group = differ(readings, AGOGE_LOCAL_SLOTS);
    GString *text = g_string_new(
        is_group ? "the result depends on the local size, which nothing fixes; choose one, such as "
                 : "the data fit several launches with different results; choose ");
    for (unsigned i = 0; i < MIN(readings->len, MOST_LISTED); i++) {
        g_autofree char *words = spell(readings->pdata[i], readings, true);
        g_string_append_printf(text, "%s%s", i ? " or " : "", words);
    }
    const AgogeSceneMemory *largest = agoge_reading_find_largest(best);
    if (largest && !is_group)
        suggest_slices(text, largest);
    return g_string_free(text, FALSE);
}
