/* A C function for each step and each loop. Together they do what exec/flow.c does. */
#include "tools/export/export.h"
#include "tools/export/templates.h"

static const char *get_function(AgogeExport *export, const AgogeStep *step);

static const char *point_to(AgogeExport *export, const char *name)
{
    return agoge_export_get_array(export, agoge_schedule_find_variable(export->schedule, name))
        ->pointer;
}

/* A requirement is tested after its step, or before any launch if it does not depend on the run. */
static void add_requirement(AgogeExport *export, const AgogeStep *step, AgogeHostTerm count,
                            GString *code)
{
    AgogeHostTerm test = agoge_export_test(export, step->require);
    bool is_early = !step->is_listed && !count.is_late && !test.is_late;

    code = is_early ? SLOT("setup") : code;
    if (step->count)
        agoge_c_append_statement(code, "    if (%s > 0)", is_early ? count.code : "count");
    agoge_c_append_statement(code, "    %sexpect(run, %s, %s, %s);", step->count ? "    " : "",
                             test.code, LITERAL(step->require->label),
                             LITERAL(step->otherwise
                                         ? step->otherwise->text
                                         : TEXT("%s does not hold", step->require->text)));
}

static void write_step(AgogeExport *export, const AgogeStep *step, GString *code)
{
    const AgogeTask *task = &export->schedule->tasks[step->index];
    AgogeHostTerm count = agoge_export_count(export, step->count, 0);
    g_autoptr(GString) once = g_string_new(NULL), after = g_string_new(NULL);
    const char *clearing = "";

    if (step->require)
        add_requirement(export, step, count, after);
    for (char **name = step->clear ? step->clear->names : NULL; name && *name; name++)
        clearing = TEXT("%s    clear(run, %s);\n", clearing, point_to(export, *name));
    if (task->kernel)
        agoge_export_add_launch(export, task, clearing, once);
    else
        g_string_append(once, clearing);
    if (step->swap)
        agoge_c_append_statement(
            once, "    swap(run, %s, %s, %s);", point_to(export, step->swap->names[0]),
            point_to(export, step->swap->names[1]), LITERAL(step->swap->label));

    if (step->count && once->len + after->len > 0)
        agoge_c_append_statement(code, "    const size_t count = %s;\n", count.code);
    agoge_c_append_block(
        code,
        step->count ? "for (size_t done = 0; done < count && is_ok(run->host); done++)" : NULL,
        once->str);
    g_string_append(code, after->str);
}

static void add_calls(AgogeExport *export, const GPtrArray *steps, int indent, GString *code)
{
    for (guint i = 0; i < steps->len; i++) {
        const char *function = get_function(export, steps->pdata[i]);
        if (*function)
            g_string_append_printf(code, "%*s%s(run);\n", indent, "", function);
    }
}

const char *agoge_export_get_rounds(AgogeExport *export, const AgogeStep *loop)
{
    const char *key = TEXT("rounds %u", loop->index);

    if (!RECALL(key))
        ADD("results", "    size_t %s; /* since the loop last began */",
            (const char *)agoge_export_remember(export, key,
                                                CLAIM("results", "%s_rounds", loop->name)));
    return RECALL(key);
}

static void write_loop(AgogeExport *export, const AgogeStep *loop, GString *code)
{
    g_autoptr(AgogeSlots) slots = agoge_slots_new();

    add_calls(export, loop->steps, loop->leap ? 12 : 8, agoge_slots_get(slots, "steps"));
    agoge_slots_set(slots, "count", agoge_export_count(export, loop->count, 0).code);
    agoge_slots_set(slots, "rounds", agoge_export_get_rounds(export, loop));
    agoge_slots_set(slots, "stop", loop->until ? "stop" : "count");
    agoge_slots_set(slots, "stride", loop->leap ? "leaps ? leap : 1" : "1");
    if (loop->leap) {
        add_calls(export, loop->leap_steps, 12, agoge_slots_get(slots, "leap_steps"));
        agoge_slots_set(slots, "leap", agoge_export_count(export, loop->leap, 0).code);
    }
    if (loop->until) {
        const char *misses = CLAIM("results", "%s_unconverged", loop->name);
        add_calls(export, loop->test_steps, 12, agoge_slots_get(slots, "test_steps"));
        agoge_slots_set(slots, "every", agoge_export_count(export, loop->every, 0).code);
        agoge_slots_set(slots, "until", agoge_export_test(export, loop->until).code);
        agoge_slots_set(slots, "misses", misses);
        ADD("results", "    size_t %s; /* how often it ended without passing its test */", misses);
        ADD("printing", "        if (host.results.%s)", misses);
        ADD("printing", "            fputs(%s, stderr);",
            LITERAL(TEXT("warning: loop '%s' has not converged\n", loop->name)));
    }
    g_string_append(code, OWN(agoge_template_fill(TEMPLATE_LOOP_C, slots)));
}

/* Writes it at its first use, and returns its name: "" for a step that has nothing to do. */
static const char *get_function(AgogeExport *export, const AgogeStep *step)
{
    const char *key = TEXT("function %u", step->index);
    if (RECALL(key))
        return RECALL(key);

    g_autoptr(GString) code = g_string_new(NULL);
    (step->steps ? write_loop : write_step)(export, step, code);
    if (code->len == 0)
        return agoge_export_remember(export, key, "");

    const char *function =
        CLAIM("file", "%s_%s", step->steps ? "loop" : "step", step->name ?: "once");
    agoge_append(SLOT("functions"), "static void %s(run_state *run)\n{\n%s}\n\n", function,
                 code->str);
    return agoge_export_remember(export, key, function);
}

void agoge_export_add_steps(AgogeExport *export)
{
    const AgogeSchedule *schedule = export->schedule;
    const AgogeKernel *kernel = export->is_project ? NULL : schedule->tasks->kernel;
    g_autoptr(GPtrArray) outermost = g_ptr_array_new();

    /* Parameters claim their names first, so one called a_length wins over the length of `a`. */
    for (size_t i = 0; kernel && i < kernel->n_params; i++)
        agoge_export_remember(export, TEXT("name %s", kernel->params[i]->name),
                              CLAIM("args", "%s", kernel->params[i]->name));

    for (unsigned i = 0; i < schedule->n_tasks; i++) {
        if (!schedule->tasks[i].step->is_listed)
            g_ptr_array_add(outermost, (gpointer)schedule->tasks[i].step);
    }
    add_calls(export, outermost, 8, SLOT("steps"));
    ADD("values", "        .%s = %" G_GUINT64_FORMAT ",", SLOT("iterations")->str,
        agoge_settings_get_options(schedule->request.settings)->iterations);
}
