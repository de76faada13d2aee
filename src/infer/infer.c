/* Turns the best reading into the draft, and those that tie with it into its rivals. Tells the user
 * if the data do not decide the launch. */
#include "infer/infer.h"

#include "infer/axes.h"
#include "model/diagnostic.h"
#include "model/wording.h"

#define MAX_RIVALS 5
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

    AgogeArrayForm form = {NULL, *shape, memory->argument->flags, memory->argument->calibration};
    g_autofree char *axes = agoge_form_describe_axes(&form);
    if (form.calibration.axes[shape->rank - 1].name)
        g_string_append_printf(text, "; '%s' has the axes %s, from which %s picks", memory->name,
                               axes, agoge_word_setter("select"));
    if (memory->argument->flags & AGOGE_ARRAY_CHANNELS)
        g_string_append_printf(text, "; '%s' is a colour picture%s", memory->name,
                               agoge_word_advice(AGOGE_ADVICE_COULD_BE_GREY, memory->name));
    else if (shape->size[0] <= AGOGE_MAX_CHANNELS)
        g_string_append_printf(text, "; if '%s' holds colours, give one channel", memory->name);
    if (shape->rank > 3 || !(memory->argument->flags & AGOGE_ARRAY_CHANNELS))
        g_string_append(text, agoge_word_advice(AGOGE_ADVICE_MEANT_FOR_SLICES, memory->name));
}

/* Why none of these readings fits. */
static char *describe_misfits(const GPtrArray *readings)
{
    const AgogeReading *best = readings->pdata[0];
    GString *text = g_string_new("no launch fits the data: ");
    bool is_stack = best->verdict.misfit == AGOGE_MISFIT_AXES;
    for (unsigned i = 0; i < MIN(readings->len, is_stack ? 1 : MOST_LISTED); i++) {
        const AgogeReading *reading = readings->pdata[i];
        g_autofree char *words = spell(reading, readings, false);
        if (reading->verdict.unused_axes <= best->verdict.unused_axes)
            g_string_append_printf(text, "%sfor %s, %s", i ? "; " : "", words,
                                   reading->verdict.text);
    }
    if (best->verdict.access)
        suggest_slices(text, agoge_reading_get_memory(best, best->verdict.access));
    g_string_append(text, "; change the data, or give the sizes that you mean");
    return g_string_free(text, FALSE);
}

/* How to choose among readings that all fit. */
static char *describe_rivals(const GPtrArray *readings)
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

/* A size that the kernel is passed and never looks at, as textbooks often have, needs no value. */
static void set_unused(AgogeReading *reading)
{
    AgogeDraft *draft = &reading->draft;
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        const AgogeParam *param = argument->param;
        if (param->kind == AGOGE_KIND_SCALAR && !param->use && param->type->width == 1 &&
            !agoge_scalar_is_float(param->type->scalar) && !param->has_range &&
            !agoge_draft_mark_mentions(draft, param->name) &&
            agoge_choice_is_open(&argument->contents))
            agoge_draft_set_number(argument, 0, AGOGE_ORIGIN_DEFAULT, "the kernel never uses it");
    }
    for_each_slot (slot, agoge_scene_find_hinted(reading->scene, AGOGE_HINT_UNUSED))
        if (agoge_choice_is_open(&agoge_reading_get_owner(reading, slot)->contents))
            agoge_reading_decide(reading, slot, 0, AGOGE_ORIGIN_INFERRED, "never used");
}

/* Gathers the sizes from `first` on, with one reason if they share it. */
static AgogeOrigin gather(const AgogeReading *reading, unsigned first, AgogeShape *sizes,
                          GString *why)
{
    const AgogeChoice *choices = &reading->choices[first];
    unsigned rank = reading->facts->rank;
    AgogeOrigin origin = AGOGE_ORIGIN_INFERRED;
    bool are_alike = true;
    *sizes = (AgogeShape){rank};
    for (unsigned d = 0; d < rank; d++) {
        sizes->size[d] = agoge_scene_get(reading->scene, first + d);
        origin = MAX(origin, choices[d].origin);
        are_alike &= g_str_equal(choices[d].why, choices[0].why);
    }
    for (unsigned d = 0; d < (are_alike ? 1 : rank); d++) {
        if (!are_alike)
            g_string_append_printf(why, "%s%c: ", d ? "; " : "", "xyz"[d]);
        g_string_append(why, choices[d].why);
    }
    return origin;
}

static void store_grid(AgogeReading *reading)
{
    AgogeDraft *draft = &reading->draft;
    g_autoptr(GString) why = g_string_new(NULL);
    AgogeShape sizes;

    if (agoge_choice_is_open(&draft->grid)) {
        AgogeOrigin origin = gather(reading, AGOGE_SLOT_GLOBAL, &sizes, why);
        agoge_draft_set_grid(
            draft, &sizes, origin, "%s%s", why->str,
            origin == AGOGE_ORIGIN_GUESSED
                ? agoge_word_advice(AGOGE_ADVICE_SET_OPTION, agoge_word_setter("global"))
                : "");
    }
    if (agoge_choice_is_open(&draft->group) && agoge_body_knows_groups(reading->scene->body)) {
        AgogeOrigin origin = gather(reading, AGOGE_SLOT_LOCAL, &sizes, g_string_truncate(why, 0));
        for (; sizes.rank < draft->global.rank; sizes.rank++)
            sizes.size[sizes.rank] = 1;
        agoge_draft_set_local(draft, &sizes, origin, "%s", why->str);
    }
}

/* Gives each array that has no size yet as much as this reading needs. */
static bool finish(AgogeReading *reading, AgogeDiagnostics *notes, GError **error)
{
    reading->draft.notes = notes;
    store_grid(reading);
    reading->scene->work_left = AGOGE_MOST_WORK / 2;
    agoge_scene_set_ideal(reading->scene, false);
    for_each_in (unsigned, index, reading->facts->arrays) {
        const AgogeDraftArgument *argument = &reading->draft.arguments[*index];
        if (!agoge_reading_catch_up(reading, error))
            return false;
        bool is_image_like_input = argument->param->kind == AGOGE_KIND_IMAGE &&
                                   argument->sizing.origin == AGOGE_ORIGIN_DEFAULT;
        if ((agoge_choice_is_open(&argument->sizing) || is_image_like_input) && !argument->like &&
            !argument->param->size_mark)
            agoge_solve_shape(reading, *index);
    }
    return true;
}

static bool report_misfit(AgogeDraft *draft, const GPtrArray *readings, GError **error)
{
    const AgogeReading *best = readings->pdata[0];
    const AgogeVerdict *verdict = &best->verdict;
    if (verdict->warning)
        agoge_diagnostics_add(draft->notes, AGOGE_SEVERITY_WARNING, NULL, "%s", verdict->warning);
    /* Later stages say better what is missing, and which local sizes would divide the grid. */
    if (verdict->misfits == 0 || verdict->misfit == AGOGE_MISFIT_GROUPS ||
        (verdict->guesses > 0 && verdict->misfit != AGOGE_MISFIT_AXES))
        return true;
    g_autofree char *text = describe_misfits(readings);
    AgogePlace place = agoge_body_get_place(best->scene->body, verdict->access->spot);
    const char *name = agoge_reading_get_memory(best, verdict->access)->name;
    return agoge_draft_doubt(draft, &(AgogeDiagnostic){place, .argument = name, .remedy = "size"},
                             text, error);
}

/* Whether an input has an element for each group, or for each work-item of one. */
static bool counts_groups(AgogeReading *reading)
{
    g_autoptr(GArray) axes = agoge_list_axes(reading);
    for_each_in (AgogeArrayAxis, axis, axes)
        for_each_slot (d, axis->movers.groups ^ axis->movers.items)
            if (reading->grounds[AGOGE_SLOT_LOCAL + d].ground == AGOGE_GROUND_FREE)
                return true;
    return false;
}

/* A kernel with barriers is run with two local sizes, to show that the choice does not matter. If
 * only one fits, that cannot be shown, and the user is told. */
static bool report_lone_group(AgogeDraft *draft, const GPtrArray *readings, GError **error)
{
    AgogeReading *best = readings->pdata[0];
    AgogeSpot barrier = best->scene->body->outline.barrier;
    const AgogeSceneMemory *largest = agoge_reading_find_largest(best);
    if (readings->len > 1 || !agoge_reading_find_free_dimensions(best) || !barrier.line ||
        best->verdict.misfits + best->verdict.overruns + best->verdict.guesses > 0 ||
        (largest && largest->size == largest->element_size) || counts_groups(best))
        return true;
    AgogePlace place = agoge_body_get_place(best->scene->body, barrier);
    g_autofree char *text =
        g_strconcat("the result may depend on the local size, which nothing fixes",
                    agoge_word_advice(AGOGE_ADVICE_SET_OPTION, agoge_word_setter("local")), NULL);
    return agoge_draft_doubt(draft, &(AgogeDiagnostic){place, .remedy = "local"}, text, error);
}

static void add_rivals(AgogeDraft *draft, GArray *rivals, const GPtrArray *readings)
{
    const AgogeVerdict *verdict = &((AgogeReading *)readings->pdata[0])->verdict;
    if (readings->len == 1 || verdict->misfits + verdict->guesses > 0)
        return;
    draft->rival_choice = describe_rivals(readings);
    if (!draft->request->will_launch && !agoge_reading_find_free_dimensions(readings->pdata[0]))
        agoge_diagnostics_add(draft->notes, AGOGE_SEVERITY_NOTE, NULL,
                              "%u launches fit the data, so a run first compares their results",
                              readings->len);
    for (unsigned i = 1; i < readings->len && rivals->len < MAX_RIVALS; i++) {
        AgogeReading *rival = readings->pdata[i];
        if (finish(rival, NULL, NULL))
            g_array_append_vals(rivals, (AgogeDraft[]){agoge_draft_copy(&rival->draft)}, 1);
    }
}

bool agoge_draft_infer(AgogeDraft *draft, GArray *rivals, GError **error)
{
    const AgogeBody *body = agoge_kernel_get_body(draft->kernel);
    if (!body)
        return true;
    g_auto(AgogeFacts) facts;
    g_autoptr(AgogeReading) start = agoge_reading_new(draft, &facts);
    const AgogeCalls *calls = &body->outline.calls;
    if (facts.n_accesses == 0 && !(calls->global_id | calls->local_id | calls->group_id))
        return true;

    if (facts.n_accesses > 0)
        set_unused(start);
    if (!agoge_reading_catch_up(start, error))
        return false;
    agoge_size_output_images(start);
    if (!agoge_reading_catch_up(start, error))
        return false;
    g_autoptr(GPtrArray) readings = agoge_find_readings(start, error);
    if (!readings || !report_misfit(draft, readings, error) ||
        !report_lone_group(draft, readings, error))
        return false;

    AgogeReading *best = readings->pdata[0];
    if (!finish(best, draft->notes, error))
        return false;
    agoge_draft_clear(draft);
    *draft = agoge_draft_copy(&best->draft);
    draft->is_doubtful = best->verdict.misfits + best->verdict.guesses > 0;
    for_each_slot (slot, best->chosen)
        draft->is_doubtful |=
            best->grounds[slot].ground == AGOGE_GROUND_END || best->grounds[slot].is_odd;
    add_rivals(draft, rivals, readings);
    return true;
}
