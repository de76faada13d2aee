/* What is written comes back the same. The seeds are fixed, so a failure can be repeated. */
#include <agoge/file.h>
#include <agoge/project.h>
#include <agoge/value.h>
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#include "assert-text.h"
#include "isolated-dirs.h"
#include "model/array.h"
#include "model/ranges.h"

static GRand *dice;

static unsigned roll(unsigned sides)
{
    return (unsigned)g_rand_int_range(dice, 0, (gint32)sides);
}

static void begin(void)
{
    g_rand_set_seed(dice, 8);
    g_assert_cmpint(g_mkdir_with_parents(g_get_home_dir(), 0700), ==, 0);
    g_assert_cmpint(g_chdir(g_get_home_dir()), ==, 0);
}

static const AgogeType *make_number_type(void)
{
    static const unsigned widths[] = {1, 1, 2, 3, 4, 16};
    return agoge_type_number(roll(AGOGE_DOUBLE + 1), widths[roll(G_N_ELEMENTS(widths))]);
}

static const AgogeType *make_struct_type(bool may_nest)
{
    static const char *const names[] = {"x", "mass", "s0"};
    AgogeField fields[G_N_ELEMENTS(names)];
    size_t count = 1 + roll(G_N_ELEMENTS(names));
    size_t size = 0;
    size_t alignment = 1;

    for (size_t i = 0; i < count; i++) {
        const AgogeType *type = may_nest && !roll(4) ? make_struct_type(false) : make_number_type();
        if (!roll(4))
            type = agoge_type_array(type, 2 + roll(2));
        size = (size + type->alignment - 1) / type->alignment * type->alignment;
        fields[i] = (AgogeField){names[i], type, size};
        size += type->size;
        alignment = MAX(alignment, type->alignment);
    }
    return agoge_type_struct("S", (size + alignment - 1) / alignment * alignment, alignment, fields,
                             count);
}

/* Any bits but a NaN's, whose payload text does not keep. Padding stays zero. */
static void fill(const AgogeType *type, uint8_t *data)
{
    for (size_t i = 0; i < type->n_fields; i++)
        fill(type->fields[i].type, data + type->fields[i].offset);
    for (size_t i = 0; type->kind == AGOGE_TYPE_ARRAY && i < type->length; i++)
        fill(type->element, data + i * type->element->size);
    for (size_t i = 0; type->kind == AGOGE_TYPE_NUMBER && i < type->width; i++) {
        size_t size = agoge_scalar_get_size(type->scalar);
        do {
            for (size_t byte = 0; byte < size; byte++)
                data[i * size + byte] = (uint8_t)(roll(4) ? roll(256) : 255 * roll(2));
        } while (isnan(agoge_scalar_read(type->scalar, data + i * size)));
    }
}

static AgogeArray *make_array(const AgogeType *type, unsigned rank)
{
    AgogeShape shape = {.rank = rank};

    for (unsigned axis = 0; axis < rank; axis++)
        shape.size[axis] = 2 + roll(4);
    AgogeArray *array = agoge_array_new_private(type, &shape);
    for (size_t i = 0; i < agoge_array_get_length(array); i++)
        fill(type, (uint8_t *)agoge_array_get_data(array) + i * type->size);
    return array;
}

static void assert_same_bits(const AgogeArray *actual, const AgogeArray *expected)
{
    g_assert_cmpmem(agoge_array_get_data(actual), agoge_array_get_size(actual),
                    agoge_array_get_data(expected), agoge_array_get_size(expected));
}

static void test_values(void)
{
    begin();
    for (int i = 0; i < 500; i++) {
        const AgogeType *type = i % 2 ? make_struct_type(true) : make_number_type();
        g_autoptr(AgogeArray) array = make_array(type, 0);
        g_autofree char *text = agoge_value_to_text(type, agoge_array_get_data(array));
        g_autoptr(GError) error = NULL;
        g_autoptr(AgogeArray) again = agoge_value_parse(text, type, &error);

        g_assert_no_error(error);
        assert_same_bits(again, array);
    }
}

typedef struct {
    const char *path;
    unsigned most_axes; /* a vector's components take one */
    bool holds_structs;
} Format;

static void test_format(gconstpointer data)
{
    const Format *format = data;

    begin();
    for (int i = 0; i < 100; i++) {
        bool is_struct = format->holds_structs && i % 3 == 0;
        const AgogeType *type = is_struct ? make_struct_type(true) : make_number_type();
        unsigned most_axes = is_struct ? 1 : MAX(format->most_axes - (type->width > 1), 1);
        g_autoptr(AgogeArray) array = make_array(type, 1 + roll(most_axes));
        g_autoptr(GError) error = NULL;

        agoge_array_save(array, format->path, NULL, &error);
        g_assert_no_error(error);
        g_autoptr(AgogeArray) again = agoge_value_parse(format->path, type, &error);
        g_assert_no_error(error);
        assert_same_bits(again, array);
        g_assert_true(
            agoge_shape_equal(agoge_array_get_shape(again), agoge_array_get_shape(array)));
    }
}

/* Text that means something to a shell or to a key file. It is interned. */
static const char *make_text(const char *before, const char *after)
{
    static const char *const pieces[] = {" ",   "\t", "\n", "\r", ";", "#", "=", "\\",
                                         "\\s", "'",  "\"", "$x", "`", "[", "]", "é",
                                         "*",   ",",  ":",  "-",  "a", "%", "~", "😀"};
    g_autoptr(GString) text = g_string_new(before);

    for (unsigned count = 1 + roll(4); count > 0; count--)
        g_string_append(text, pieces[roll(G_N_ELEMENTS(pieces))]);
    return g_intern_string(g_string_append(text, after)->str);
}

static AgogeSettings *make_settings(void)
{
    g_autofree char *quoted = g_shell_quote(make_text("-DA=", ""));
    const char *const options[][2] = {
        {"kernel", "k"},
        {"global", "64x2"},
        {"device", make_text("", "")},
        {"define", make_text("N=", "")},
        {"define", "FAST"},
        {"include", make_text("", "")},
        {"include", make_text("", "/h")},
        {"options", quoted},
        {"memory", "a=read-only,use-host"},
        {"format", "a=rgba8"},
        {"columns", make_text("a=", "")},
        {"output", make_text("c=", ".npy")},
        {"expect", make_text("c=text:", "")},
        {"timeout", "0.5"},
    };
    AgogeSettings *settings = agoge_settings_new();

    agoge_settings_set_source(settings, make_text("", ".cl"), NULL);
    agoge_settings_set_value(settings, "a", make_text("file:", ".csv"));
    agoge_settings_set_value(settings, "b", make_text("text:", ""));
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        g_assert_true(!roll(4) || agoge_settings_set(settings, options[i][0], options[i][1], NULL));
    return settings;
}

static void assert_same_text(const char *actual, const char *expected, bool is_path)
{
    g_autofree char *first = is_path ? g_canonicalize_filename(actual, NULL) : g_strdup(actual);
    g_autofree char *second =
        is_path ? g_canonicalize_filename(expected, NULL) : g_strdup(expected);

    g_assert_cmpstr(first, ==, second);
}

static void assert_same_settings(const AgogeSettings *actual, const AgogeSettings *expected)
{
    assert_same_text(agoge_settings_get_source_path(actual),
                     agoge_settings_get_source_path(expected), true);
    g_assert_cmpstrv(agoge_settings_get_value_names(actual),
                     agoge_settings_get_value_names(expected));
    assert_same_text(agoge_settings_get_value(actual, "a") + strlen("file:"),
                     agoge_settings_get_value(expected, "a") + strlen("file:"), true);
    assert_same_text(agoge_settings_get_value(actual, "b"), agoge_settings_get_value(expected, "b"),
                     false);

    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        const char *name = agoge_get_option(i)->name;
        const char *const *got = agoge_settings_get_list(actual, name);
        const char *const *wanted = agoge_settings_get_list(expected, name);

        g_assert_cmpuint(g_strv_length((char **)got), ==, g_strv_length((char **)wanted));
        for (; *wanted; got++, wanted++) {
            assert_same_text(*got, *wanted, g_str_equal(name, "include"));
            if (agoge_get_option(i)->kind == AGOGE_OPTION_NAMED)
                assert_same_text(agoge_settings_get_named(actual, name, *got),
                                 agoge_settings_get_named(expected, name, *got),
                                 g_str_equal(name, "output"));
        }
    }
}

/* A real shell splits the line. Its words come back with a unit separator after each. */
static void test_command_lines(void)
{
    begin();
    for (int i = 0; i < 100; i++) {
        g_autoptr(AgogeSettings) settings = make_settings();
        g_autofree char *line = agoge_settings_to_command_line(settings, "run");
        g_autofree char *script = g_strconcat("agoge() { printf '\\037%s' \"$@\"; }; ", line, NULL);
        g_autofree char *printed = NULL;
        g_autoptr(GError) error = NULL;

        g_assert_true(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", script, NULL}, NULL, 0, NULL,
                                   NULL, &printed, NULL, NULL, NULL));
        g_auto(GStrv) words = g_strsplit(printed + 1, "\037", -1);
        g_autoptr(AgogeSettings) again =
            agoge_settings_parse(words[0], (const char *const *)words + 1, &error);
        g_assert_no_error(error);
        assert_same_settings(again, settings);
    }
}

static AgogeSettings *save_and_load(const AgogeSettings *settings, const char *path)
{
    g_autoptr(GError) error = NULL;

    agoge_project_save(settings, path, &error);
    g_assert_no_error(error);
    AgogeSettings *again = agoge_project_load(path, &error);
    g_assert_no_error(error);
    return again;
}

static void test_projects(void)
{
    begin();
    g_mkdir("a; folder", 0700);
    for (int i = 0; i < 200; i++) {
        g_autoptr(AgogeSettings) settings = make_settings();
        g_autoptr(AgogeSettings) again =
            save_and_load(settings, i % 2 ? "p.agoge" : "a; folder/p.agoge");
        assert_same_settings(again, settings);
    }
}

static void test_project_keeps_comments_and_steps(void)
{
    static const char *const kept[] = {"# About it all\n",
                                       "[project]\nformat=1\n",
                                       "# The kernels\nsource=k.cl\n",
                                       "global[gpu]=64\n",
                                       "[values]\n# How many\nn=",
                                       "\n[loop solve]\nsteps=a; b\n# Enough\ncount=n\n",
                                       "[step a]\nkernel=first\n",
                                       "[step b]\nkernel[cpu]=second\nkernel=third\n",
                                       NULL};
    g_autofree char *original = g_strjoinv("", (char **)kept);
    g_autofree char *first = NULL;
    g_autofree char *second = NULL;

    begin();
    g_assert_true(g_file_set_contents("p.agoge", original, -1, NULL));
    for (size_t round = 0; round < 2; round++) {
        g_autoptr(AgogeSettings) settings = agoge_project_load("p.agoge", NULL);
        agoge_settings_set_value(settings, "n", "7");
        g_autoptr(AgogeSettings) again = save_and_load(settings, "p.agoge");
        g_assert_true(agoge_settings_has_steps(again));
        g_autofree char *line = agoge_settings_to_command_line(again, "run");
        g_assert_cmpstr(line, ==, "agoge run p.agoge n=7");
        g_assert_true(g_file_get_contents("p.agoge", round ? &second : &first, NULL, NULL));
    }
    for (const char *const *part = kept; *part; part++)
        assert_contains(first, *part);
    g_assert_cmpstr(second, ==, first);
}

static void test_a_step_follows_the_projects_source_however_it_is_spelled(void)
{
    static const char text[] = "[project]\nformat=1\nsource=k.cl\n"
                               "[step a]\nsource=./k.cl\nkernel=first\n";
    g_autofree char *saved = NULL;

    begin();
    g_assert_true(g_file_set_contents("p.agoge", text, -1, NULL));
    g_autoptr(AgogeSettings) settings = agoge_project_load("p.agoge", NULL);
    agoge_settings_set_source(settings, "moved.cl", NULL);
    agoge_settings_free(save_and_load(settings, "p.agoge"));
    g_assert_true(g_file_get_contents("p.agoge", &saved, NULL, NULL));
    assert_contains(saved, "[step a]\nsource=moved.cl\n");
}

static uint64_t bits_of(AgogeByteRange range)
{
    uint64_t bits = 0;

    for (size_t i = range.start; i < range.end; i++)
        bits |= UINT64_C(1) << i;
    return bits;
}

static void test_range_sets(void)
{
    g_autoptr(GArray) set = agoge_ranges_new((AgogeByteRange){0});
    uint64_t expected = 0;

    begin();
    for (int i = 0; i < 20000; i++) {
        size_t start = 2 + roll(50);
        AgogeByteRange range = {i % 50 ? start : 0, start + roll(14) - 2};
        bool adds = roll(2);
        uint64_t actual = 0;

        (adds ? agoge_ranges_add : agoge_ranges_remove)(set, range);
        expected = adds ? expected | bits_of(range) : expected & ~bits_of(range);
        for (guint n = 0; n < set->len; n++) {
            const AgogeByteRange *part = &g_array_index(set, AgogeByteRange, n);
            g_assert_true(part->start < part->end && (n == 0 || part[-1].end < part->start));
            g_assert_cmphex(bits_of(agoge_range_intersect(*part, range)), ==,
                            bits_of(*part) & bits_of(range));
            actual |= bits_of(*part);
        }
        g_assert_cmphex(actual, ==, expected);
    }
}

int main(int argc, char **argv)
{
    static const Format formats[] = {{"a.npy", 5, true}, {"a.json", 5, true}, {"a.csv", 2, true},
                                     {"a.tsv", 2, true}, {"a.ibw", 4, false}, {"a.itx", 4, true},
                                     {"a.bin", 1, true}};

    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    dice = g_rand_new();
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *path = g_strconcat("/round-trips/", formats[i].path + 2, NULL);
        g_test_add_data_func(path, &formats[i], test_format);
    }
    g_test_add_func("/round-trips/values", test_values);
    g_test_add_func("/round-trips/command-lines", test_command_lines);
    g_test_add_func("/round-trips/projects", test_projects);
    g_test_add_func("/round-trips/comments-and-steps", test_project_keeps_comments_and_steps);
    g_test_add_func("/round-trips/moved-source",
                    test_a_step_follows_the_projects_source_however_it_is_spelled);
    g_test_add_func("/round-trips/range-sets", test_range_sets);
    return g_test_run();
}
