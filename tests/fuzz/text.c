/* What people type: values, expressions, command lines and projects. */
#include <string.h>

#include "draft/draft.h"
#include "fuzz.h"
#include "model/error.h"
#include "model/expression.h"
#include "project/project.h"
#include "source/source.h"
#include "value/value.h"

#define MOST_GENERATED 4096

static void check_spelling(const AgogeType *type, const void *element)
{
    g_autofree char *text = agoge_value_to_text(type, element);
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeArray) again = agoge_value_parse(text, type, &error);

    g_assert_no_error(error);
    g_autofree char *second = agoge_value_to_text(type, agoge_array_get_data(again));
    g_assert_cmpstr(second, ==, text);
}

/* A type's letter, then the value. */
static bool run_value(const char *data, size_t size)
{
    const AgogeType *type = fuzz_get_type(data[0]);
    g_auto(AgogeValue) value = {0};
    GError *error = NULL;
    AgogeSampler sampler;

    if (size == 0)
        return false;
    if (!type)
        return fuzz_check_outcome(agoge_sampler_parse(data + 1, &sampler, &error), &error);
    if (!fuzz_check_outcome(agoge_value_read(data + 1, type, "a", data[0] == 'c', &value, &error),
                            &error))
        return false;
    if (value.path || value.like || agoge_shape_get_length(&value.shape) > MOST_GENERATED)
        return true;

    g_autoptr(AgogeArray) array =
        value.data ? agoge_array_ref(value.data) : agoge_value_parse(data + 1, type, NULL);
    if (array && agoge_array_get_length(array) > 0)
        check_spelling(agoge_array_get_type(array), agoge_array_get_data(array));
    return true;
}

static void add_values(GPtrArray *seeds)
{
    fuzz_add_texts(
        seeds,
        (const char *[]){"f3.5,-1e-3,inf,nan",
                         "i0xff,-12",
                         "L18446744073709551615",
                         "h65504",
                         "31,2,3",
                         "4fill:1,2,3,4:2x3",
                         "dlinspace:0:1:5",
                         "frandom:4x4",
                         "biota:9",
                         "lzeros",
                         "iones:2",
                         "flike:b",
                         "btext:Hello",
                         "cword",
                         "eROCK",
                         "i[[1,2],[3,4]]",
                         "ffile:a.npy",
                         "-normalized,clamp-to-edge,linear",
                         "s[{\"pos\":[1,2,3],\"mass\":1,\"tag\":{\"id\":[1,2],\"kind\":\"GAS\"}}]",
                         NULL});
}

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error)
{
    *operand = *name == 'h' ? (AgogeOperand){0.25, false} : (AgogeOperand){member ? 640 : 7, true};
    return strlen(name) == 1 || agoge_fail(error, AGOGE_ERROR_INPUT, "no such name");
}

static bool run_expression(const char *data, size_t size)
{
    GError *error = NULL;
    g_autoptr(AgogeExpression) expression = agoge_expression_new(data);
    AgogeOperand values[3];
    size_t count =
        agoge_expression_evaluate(expression, &(AgogeExpressionScope){look_up}, values, 3, &error);
    return fuzz_check_outcome(count > 0, &error);
}

static void add_expressions(GPtrArray *seeds)
{
    fuzz_add_texts(seeds, (const char *[]){"ceil(n / 256) * 256", "u.x - 2, len(u) % 3, -h",
                                           "min(1 << n, max(0x10 >> 1, floor(sqrt(2e3))))",
                                           "n <= 1 || (n != 2 && n > 3) == 1", NULL});
}

/* The command, then its words, one on each line. */
static bool run_command_line(const char *data, size_t size)
{
    g_auto(GStrv) words = g_strsplit(data, "\n", -1);
    GError *error = NULL;
    if (!words[0])
        return false;

    g_autoptr(AgogeSettings) settings =
        agoge_settings_parse(words[0], (const char *const *)words + 1, &error);
    if (!fuzz_check_outcome(settings, &error))
        return false;

    g_autofree char *line = agoge_settings_to_command_line(settings, words[0]);
    g_auto(GStrv) split = NULL;
    g_assert_true(g_shell_parse_argv(line, NULL, &split, NULL));
    g_autoptr(AgogeSettings) again =
        agoge_settings_parse(split[1], (const char *const *)split + 2, &error);
    g_assert_no_error(error);
    g_autofree char *second = agoge_settings_to_command_line(again, words[0]);
    g_assert_cmpstr(second, ==, line);

    g_auto(GStrv) options = agoge_build_options_collect(settings, &error);
    return fuzz_check_outcome(options, &error);
}

static void add_command_lines(GPtrArray *seeds)
{
    fuzz_add_texts(
        seeds, (const char *[]){
                   "run\na.cl\nx=1,2\n-kadd\n--global\n64x64\n--local=8,8\n--offset\n0x0\n--json",
                   "build\n-DN=4\n-I\nmy dir\n--options\n-U A -D 'B(x)=x'\n-o\na.clbin\n--\n-a.cl",
                   "check\n--memory\na=read-only,use-host\n--resize\na=4x4:lanczos",
                   "run\n--format\na=rgba8\n--columns\na=1,x\n-o\na=f_%04d.png",
                   "args\n--expect\nc=1\n--tolerance\n1e-5\n--iterations\n9\n--timeout\n.5", NULL});
}

/* Whatever can be opened can be saved, and opened again. */
static bool run_project(const char *data, size_t size)
{
    const char *path = fuzz_write_file("input.agoge", data, size);
    GError *error = NULL;
    g_autoptr(AgogeSettings) settings = agoge_project_load(path, &error);
    if (!fuzz_check_outcome(settings, &error))
        return false;

    g_autoptr(AgogeSettings) special = agoge_project_specialize(settings, "gpu", &error);
    fuzz_check_outcome(special, &error);
    agoge_project_save(settings, path, &error);
    g_assert_no_error(error);
    agoge_settings_free(agoge_project_load(path, &error));
    g_assert_no_error(error);
    return true;
}

static void add_projects(GPtrArray *seeds)
{
    g_auto(GStrv) paths = fuzz_list_examples("*/*.agoge");

    for (char **path = paths; *path; path++) {
        g_autofree char *text = NULL;
        g_assert_true(g_file_get_contents(*path, &text, NULL, NULL));
        fuzz_add_texts(seeds, (const char *[]){text, NULL});
    }
    fuzz_add_texts(seeds, (const char *[]){"[project]\nformat=1\nsource=a.cl\ndefine=A=1;B\n"
                                           "include=h\\s\noutput.c=c.npy\nglobal[gpu]=8\n# why\n"
                                           "[values]\na=file:a.csv\n",
                                           NULL});
}

const FuzzTarget fuzz_text_targets[] = {
    {"value", run_value, add_values},
    {"expression", run_expression, add_expressions},
    {"command-line", run_command_line, add_command_lines},
    {"project", run_project, add_projects},
    {NULL},
};
