/* The preprocessor writes the answers into a string, a line each, and a kernel copies that out.
 * Build logs would be cheaper, but drivers word them differently, and some also print them. */
#include "exec/session/macro-probe.h"

#include <string.h>

#include "exec/runner/launch.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/signature.h"
#include "plan/planner.h"

#define KERNEL "agoge_tell"
#define ROOM 65536 /* for the string; the least constant memory that a device has */

/* Variadic macros are not OpenCL C, so brackets keep an expansion with commas in one piece. */
static const char probe_start[] = "#define AGOGE_QUOTE(x) #x\n"
                                  "#define AGOGE_EXPAND(x) AGOGE_QUOTE(x)\n"
                                  "__constant char agoge_answers[] =\n";

/* If every answer is no, as for include guards, the kernel's name says so and saves the launch. */
static const char probe_end[] =
    ";\n"
    "#ifdef AGOGE_HAS_ANY\n"
    "__kernel void " KERNEL "(__global char *agoge_out)\n"
    "#else\n"
    "__kernel void agoge_none(__global char *agoge_out)\n"
    "#endif\n"
    "{\n"
    "    for (uint agoge_i = 0; agoge_i < sizeof(agoge_answers); agoge_i++)\n"
    "        if (agoge_i < " G_STRINGIFY(
        ROOM) ")\n"
              "            agoge_out[agoge_i] = agoge_answers[agoge_i];\n"
              "}\n";

/* The preprocessor's own operators fail without an operand, and its counters have no one value. */
static bool has_fixed_expansion(const char *name)
{
    return !g_regex_match_simple("^(__has_|__is_|__building_module$|_Pragma$|__(LINE|COUNTER|"
                                 "INCLUDE_LEVEL|(BASE_)?FILE(_NAME)?|DATE|TIME(STAMP)?)__$)",
                                 name, 0, 0);
}

static void write_name(GString *text, const char *name)
{
    g_string_append_printf(text, "#ifdef %s\n#define AGOGE_HAS_ANY\n", name);
    g_string_append_printf(text, "%s((%s))\n#endif\n",
                           has_fixed_expansion(name) ? "AGOGE_EXPAND" : "AGOGE_QUOTE", name);
}

/* Tests come after all names, so the argument's own macro is no longer needed. */
static void write_test(GString *text, const char *test)
{
    g_auto(GStrv) parts = g_strsplit_set(test, "()", -1);

    if (has_fixed_expansion(parts[1]))
        g_string_append_printf(text,
                               "#ifdef %s\n#undef %s\n#if %s\n#define AGOGE_HAS_ANY\n\"(1)\"\n"
                               "#endif\n#endif\n",
                               parts[0], parts[1], test);
}

static char *write_probe(const GPtrArray *questions)
{
    GString *text = g_string_new(probe_start);

    for (guint i = 0; i < questions->len; i++) {
        const char *question = questions->pdata[i];
        (strchr(question, '(') ? write_test : write_name)(text, question);
        g_string_append(text, "\"\\n\"\n");
    }
    return g_string_free(g_string_append(text, probe_end), FALSE);
}

static AgogePlan *plan_probe(AgogeArray *out, GError **error)
{
    g_autoptr(AgogeSignature) signature = agoge_signature_new();
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    AgogeKernel *kernel = agoge_signature_add_kernel(signature, KERNEL, NULL);

    agoge_kernel_add_param(kernel, &(AgogeParam){.name = "answers",
                                                 .kind = AGOGE_KIND_BUFFER,
                                                 .space = AGOGE_SPACE_GLOBAL,
                                                 .use = AGOGE_USE_WRITTEN,
                                                 .type = agoge_array_get_type(out)});
    agoge_settings_set_array(settings, "answers", out);
    agoge_settings_set_sizes(settings, "global", &(AgogeSizesOption){{1, {1}}});
    return agoge_plan_new(&(AgogePlanRequest){signature, kernel, settings}, NULL, error);
}

static char *launch_probe(AgogeBuild *build, const AgogeWait *wait, GError **error)
{
    g_autoptr(AgogeArray) out =
        agoge_array_new(agoge_type_number(AGOGE_CHAR, 1), &(AgogeShape){1, {ROOM}}, error);
    g_autoptr(AgogePlan) plan = out ? plan_probe(out, error) : NULL;
    g_autoptr(AgogeLaunch) launch =
        plan ? agoge_launch_new(build, plan, agoge_plan_get_grid(plan), error) : NULL;
    g_autoptr(AgogeMemory) memory =
        launch ? agoge_memory_new_for_argument(build->runner, agoge_plan_get_argument(plan, 0), out,
                                               error)
               : NULL;
    if (!memory)
        return NULL;

    agoge_launch_bind(launch, 0, memory);
    agoge_launch_queue(launch, 0, false);
    agoge_memory_download(memory, 0, AGOGE_TO_END);
    return agoge_runner_flush(build->runner, wait, error)
               ? g_strndup(agoge_array_get_data(out), ROOM)
               : NULL;
}

/* A line is empty, or an expansion in brackets. */
static char **read_answers(const GPtrArray *questions, const char *text, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    if (g_strv_length(lines) != questions->len + 1)
        return agoge_fail_null(error, AGOGE_ERROR_DEVICE, "its answer is incomplete");

    char **answers = g_new0(char *, questions->len + 1);
    for (guint i = 0; i < questions->len; i++) {
        size_t length = strlen(lines[i]);
        g_autofree char *expansion = length >= 2 ? g_strndup(lines[i] + 1, length - 2) : NULL;
        answers[i] = expansion ? g_strconcat(questions->pdata[i], "=", g_strstrip(expansion), NULL)
                               : g_strdup(questions->pdata[i]);
    }
    return answers;
}

static AgogeBuild *start_probe(AgogeRunner *runner, const char **options, const char *text,
                               const AgogeWait *wait, GError **error)
{
    g_autoptr(AgogeSource) probe = agoge_source_new_probe(options, "<macros>", text);
    return agoge_build_start(runner, probe, wait, error);
}

static bool builds_nothing(AgogeRunner *runner, const char **options, const AgogeWait *wait)
{
    g_autoptr(AgogeBuild) build = start_probe(
        runner, options, "__kernel void agoge_none(__global int *a) { *a = 0; }\n", wait, NULL);
    return build && !agoge_build_finish(build, wait, NULL) && build->status != 0;
}

char **agoge_probe_macros(AgogeRunner *runner, const char **options, const GPtrArray *questions,
                          const AgogeWait *wait, GError **error)
{
    g_autofree char *text = write_probe(questions);
    g_autoptr(AgogeBuild) build = start_probe(runner, options, text, wait, error);
    AgogeKernelLimits limits;

    if (!build)
        return NULL;
    if (!agoge_build_finish(build, wait, error)) {
        if (build->status == 0 || !builds_nothing(runner, options, wait))
            return NULL;
        g_clear_error(error);
        return g_new0(char *, 1);
    }
    if (agoge_build_get_limits(build, "agoge_none", &limits, NULL))
        return g_strdupv((char **)questions->pdata);

    g_autofree char *lines = launch_probe(build, wait, error);
    return lines ? read_answers(questions, lines, error) : NULL;
}
