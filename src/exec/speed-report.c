/* What has been done for a kernel's speed, and why: the member "speed" of a result. */
#include <math.h>

#include "exec/private.h"
#include "model/text.h"

static JsonObject *get_entry(const AgogeExecutor *executor, const AgogeTask *task)
{
    JsonObject *details = executor->context->result->details;
    const char *name = task->step->name ?: task->kernel->name;
    JsonObject *entry = agoge_result_find_speed(executor->context->result, name);
    if (entry)
        return entry;

    if (!json_object_has_member(details, "speed"))
        json_object_set_array_member(details, "speed", json_array_new());
    entry = json_object_new();
    json_object_set_string_member(entry, "name", name);
    json_array_add_object_element(json_object_get_array_member(details, "speed"), entry);
    return entry;
}

G_GNUC_PRINTF(2, 3) static void add_note(JsonArray *notes, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *note = agoge_format_va(format, args);
    va_end(args);
    json_array_add_string_element(notes, note);
}

static void note_first_form(JsonArray *notes, const AgogeExecutor *executor, const AgogeTask *task,
                            const AgogeFirstForm *first)
{
    const AgogeHotState *state = &executor->tasks[task->step->index].hot;
    g_autofree char *names = agoge_name_params(task->kernel, first->restricts);
    const char *fixed = agoge_explain_fixed_groups(&first->facts);
    const char *no_tiles = agoge_first_form_explain_no_tiles(first);

    if (first->restricts)
        add_note(notes, "restrict, since no other buffer shares the memory: %s", names);
    if (first->obstacle)
        add_note(notes, "no %srestrict: %s", first->restricts ? "other " : "", first->obstacle);
    if (fixed && !task->grid.local[0])
        add_note(notes, "the driver chooses the local size: %s", fixed);
    if (!state->heat)
        return;
    if (agoge_heat_find_settlement(state->heat, &state->integers, first->facts.overlaps))
        add_note(notes, "other forms have been timed, and none was faster with the same results");
    else if (no_tiles)
        add_note(notes, "once it is hot, constants are tried; tiles are not, since %s", no_tiles);
    else
        add_note(notes, "once it is hot, constants and tiles are tried%s",
                 first->is_checked ? "; tiles only if no data decide its accesses" : "");
}

static void set_local(JsonObject *entry, const AgogeGrid *grid)
{
    json_object_remove_member(entry, "local");
    json_object_remove_member(entry, "local_why");
    if (!grid->local_why)
        return;

    JsonArray *sizes = json_array_new();
    for (unsigned d = 0; d < grid->rank; d++)
        json_array_add_int_element(sizes, (gint64)grid->local[d]);
    json_object_set_array_member(entry, "local", sizes);
    json_object_set_string_member(entry, "local_why", grid->local_why);
}

/* Tiles have no local size in the user's grid. */
static AgogeGrid show_grid(const AgogeGrid *first, const AgogeForm *form, const AgogeHotForm *hot)
{
    if (!hot || (!form->group[0] && !form->is_bare))
        return *first;

    AgogeGrid grid = hot->recipe.grid;
    grid.local_why = form->tile[0] || form->is_bare ? NULL : "the fastest of those that were timed";
    return grid;
}

void agoge_report_speed(const AgogeExecutor *executor, const AgogeTask *task,
                        const AgogeFirstForm *first, const AgogeGrid *grid, const AgogeHotForm *hot)
{
    const AgogeSettlement *settlement = &executor->tasks[task->step->index].hot.settlement;
    g_autofree char *spelled = hot ? agoge_form_to_text(&settlement->form) : NULL;
    JsonObject *entry = get_entry(executor, task);
    JsonArray *notes = json_array_new();
    AgogeGrid shown = show_grid(grid, &settlement->form, hot);

    json_object_set_string_member(
        entry, "form",
        spelled
            ?: (first->restricts || first->is_checked || grid->local_why ? "first" : "as written"));
    json_object_set_array_member(entry, "notes", notes);
    set_local(entry, &shown);
    for (char **note = hot ? hot->recipe.notes : NULL; note && *note; note++)
        json_array_add_string_element(notes, *note);
    json_object_remove_member(entry, "gain");
    if (hot && settlement->gain > 0) {
        json_object_set_double_member(entry, "gain", settlement->gain);
        add_note(notes,
                 "it was hot, and this form (%s) was %.3g times as fast as its first, with the "
                 "same results",
                 spelled, settlement->gain);
    }
    if (hot && first->is_checked)
        add_note(notes, "%s",
                 hot->keeps_checks ? "bounds checks stay where data may decide an access"
                                   : "no bounds checks, since a launch has passed them, and no "
                                     "data decide its accesses");
    if (!hot && first->may_change)
        note_first_form(notes, executor, task, first);
}

void agoge_report_trial(const AgogeExecutor *executor, const AgogeTask *task, const GArray *forms,
                        const AgogeTrialRuns *runs)
{
    JsonArray *tried = json_array_new();

    for (size_t i = 0; runs->is_telling && i < runs->count; i++) {
        g_autofree char *form =
            i ? agoge_form_to_text(&g_array_index(forms, AgogeForm, i - 1)) : g_strdup("first");
        double ms = runs->contenders[i].ms;
        JsonObject *row = json_object_new();

        g_debug("speed: kernel %s in the form %s: %.4g ms", task->kernel->name, form, ms);
        json_object_set_string_member(row, "form", form);
        json_object_set_string_member(row, "status",
                                      isinf(ms) ? "differs"
                                      : ms > 0  ? "ok"
                                                : "skipped");
        if (ms > 0 && !isinf(ms))
            json_object_set_double_member(row, "kernel_ms", ms);
        json_array_add_object_element(tried, row);
    }
    json_object_set_array_member(get_entry(executor, task), "tried", tried);
}

AgogeSpeedState agoge_executor_get_speed(AgogeExecutor *executor, const AgogeTask *task)
{
    const AgogeHotState *state = &executor->tasks[task->step->index].hot;
    g_auto(AgogeFirstForm) first = {0};
    bool awaits_trial =
        state->heat && agoge_first_form_choose(executor, task, 0, &first, NULL) &&
        first.may_change &&
        !agoge_heat_find_settlement(state->heat, &state->integers, first.facts.overlaps);

    return (AgogeSpeedState){state->is_settled ? &state->settlement.form : NULL,
                             awaits_trial && !first.is_checked &&
                                 !agoge_first_form_explain_no_tiles(&first),
                             awaits_trial};
}

static void add_text(JsonObject *entry, const AgogeModule *module, const AgogeFirstForm *first,
                     const AgogeHotForm *hot, const AgogeDevice *device)
{
    g_autoptr(AgogeSource) variant =
        first->rewrite && !hot ? agoge_source_with_rewrite(
                                     module->source, first->rewrite,
                                     &(AgogeRuntimeSetup){first->is_checked, first->has_local_spare,
                                                          .defines = first->defines},
                                     device)
                               : NULL;
    g_autofree char *text = agoge_to_utf8((hot ? hot->source : variant ?: module->source)->flat_text, -1);

    json_object_set_string_member(entry, "text", text);
}

bool agoge_executor_explain_speed(AgogeExecutor *executor, bool with_text, GError **error)
{
    const AgogeRunner *runner = executor->team->parts->runner;

    for (guint i = 0; runner && i < executor->schedule->order->len; i++) {
        const AgogeTask *task = executor->schedule->order->pdata[i];
        const AgogeModule *module = agoge_executor_get_module(executor, task);
        g_auto(AgogeFirstForm) first = {0};
        g_auto(AgogeHotForm) hot = {0};
        if (task->is_empty || !task->bands)
            continue;
        if (!agoge_first_form_choose(executor, task, 0, &first, error))
            return false;

        bool is_hot = agoge_hot_find_form(executor, task, &first, &hot);
        AgogeGrid grid = agoge_first_form_get_grid(task, &first, NULL);
        agoge_report_speed(executor, task, &first, &grid, is_hot ? &hot : NULL);
        if (with_text && module->source)
            add_text(get_entry(executor, task), module, &first, is_hot ? &hot : NULL,
                     agoge_runner_get_device(runner));
    }
    return true;
}
