/* The views of an array, in a window of their own. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "desk.h"
#include "results/viewer.h"

#define RED 0xffff0000u
#define GREEN 0xff00ff00u
#define BLUE 0xff0000ffu

static AgogeViewer *viewer;

static AgogeArray *create(const char *type, const char *sizes, AgogeArrayFlags flags)
{
    AgogeShape shape;

    g_assert_true(agoge_shape_parse(sizes, &shape, NULL));
    AgogeArray *array = agoge_array_new(agoge_type_from_name(type), &shape, NULL);
    agoge_array_set_flags(array, flags);
    return array;
}

/* Floats that count up from `first`. */
static AgogeArray *create_ramp(const char *sizes, float first)
{
    AgogeArray *array = create("float", sizes, 0);
    float *numbers = agoge_array_get_data(array);

    for (size_t i = 0; i < agoge_array_get_length(array); i++)
        numbers[i] = first + (float)i;
    return array;
}

/* Takes over the arrays. */
static void show(AgogeArray *array, AgogeArray *input)
{
    g_autoptr(AgogeSubject) subject = agoge_subject_new("a", array);
    g_autoptr(AgogeSubject) before = input ? agoge_subject_new("in", input) : NULL;

    agoge_viewer_show(viewer, subject, before);
    agoge_array_unref(array);
    agoge_array_unref(input);
}

static void assert_view(const char *name)
{
    g_assert_true(gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(desk_find(name))));
}

static void test_the_view_fits_the_array(void)
{
    static const struct {
        const char *type, *sizes;
        AgogeArrayFlags flags;
        const char *view, *unfit;
    } cases[] = {
        {"char", "100", AGOGE_ARRAY_TEXT, "text", "heat"},
        {"float", "1", 0, "table", "plot"},
        {"int", "1000", 0, "plot", "text"},
        {"half", "1000x1", 0, "plot", "surface"},
        {"double", "30x20", 0, "heat", "points"},
        {"float4", "30x20", 0, "image", "text"},
        {"uchar", "3x30x20", AGOGE_ARRAY_PICTURE | AGOGE_ARRAY_CHANNELS, "image", "points"},
        {"float3", "100", 0, "points", "image"},
        {"int8", "100", 0, "table", "points"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        show(create(cases[i].type, cases[i].sizes, cases[i].flags), NULL);
        assert_view(cases[i].view);
        g_assert_null(desk_find(cases[i].unfit));
    }
}

static void test_table_of_100_million(void)
{
    AgogeArray *array = create("uchar", "100000000", 0);
    uint8_t *bytes = agoge_array_get_data(array);
    bytes[76543210] = 7;
    bytes[99999999] = 9;
    show(array, NULL);

    desk_click("table");
    desk_click("canvas");
    desk_do("key End");
    desk_expect("readout", "a[99999999] = 9");
    desk_click("go-to");
    desk_do("type '76543211'");
    desk_do("key Return");
    desk_do("key Up");
    desk_expect("readout", "a[76543210] = 7");

    /* The wheel moves by rows even here, and a click finds the row under it. */
    desk_click("canvas");
    guint64 before = g_ascii_strtoull(desk_read("readout") + 2, NULL, 10);
    desk_do("click 5");
    desk_click("canvas");
    g_assert_cmpuint(g_ascii_strtoull(desk_read("readout") + 2, NULL, 10), ==, before + 3);

    /* The slider's middle goes to the pointer, so its length in the theme shifts the place. */
    desk_point("rows", 0.5, 0.25);
    desk_do("click 1");
    desk_click("canvas");
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(desk_read("readout") + 2, NULL), 25e6, 10e6);
    desk_expect("Maximum", "9");
}

static void test_table_keeps_its_place(void)
{
    show(create_ramp("300x200", 0), NULL);
    desk_click("table");
    desk_click("go-to");
    desk_do("type '250, 150'");
    desk_do("key Return");
    desk_expect("readout", "a[250, 150] = 45250*");

    unsigned seen = desk_digest("canvas");
    show(create_ramp("300x200", 1), NULL);
    desk_expect("readout", "a[250, 150] = 45251*");
    desk_expect("Mean", "30000.5");
    show(create_ramp("300x200", 0), NULL);
    g_assert_cmpuint(desk_digest("canvas"), ==, seen);
}

/* The table is made for the occasion, so it has no size yet. */
static void test_an_element_is_revealed_from_a_view_without_marks(void)
{
    show(create("float3", "5000", 0), NULL);
    assert_view("points");
    agoge_viewer_reveal(viewer, 4321);
    assert_view("table");
    desk_expect("readout", "a[4321].x = 0*");
}

static void test_plot_and_histogram(void)
{
    show(create_ramp("1000001", 0), NULL);
    desk_expect("Mean", "500000");
    desk_point("canvas", 0.5, 0.5);
    desk_expect("readout", "a[4*] = 4*");

    desk_do("click --repeat 70 --delay 1 4");
    guint64 left = g_ascii_strtoull(desk_read("readout") + 2, NULL, 10);
    desk_point("canvas", 0.9, 0.5);
    g_assert_cmpuint(g_ascii_strtoull(desk_read("readout") + 2, NULL, 10) - left, <=, 3);

    show(create("int", "40", 0), NULL);
    desk_click("histogram");
    desk_point("canvas", 0.5, 0.5);
    desk_expect("readout", "40 equal to 0");
}

static void test_heat_map_and_slices(void)
{
    AgogeArray *volume = create_ramp("3x3x5", 0);
    ((float *)agoge_array_get_data(volume))[22] = NAN;
    show(volume, NULL);

    desk_point("canvas", 0.43, 0.5);
    desk_expect("readout", "a[1, 1, 2] = nan");
    desk_expect("NaN, ∞", "1, 0");
    g_assert_cmphex(desk_get_pixel("canvas", 0.43, 0.5), ==,
                    agoge_colour_map_get(AGOGE_COLOURS_HEAT, NAN));

    desk_point("slice", 0.15, 0.5);
    desk_do("click 1 key Up");
    desk_point("canvas", 0.43, 0.5);
    desk_expect("readout", "a[1, 1, 3] = 31*");
    g_assert_cmphex(desk_get_pixel("canvas", 0.43, 0.5), ==,
                    agoge_colour_map_get(AGOGE_COLOURS_HEAT, 31 / 44.0));

    gtk_drop_down_set_selected(GTK_DROP_DOWN(desk_find("axis")), 0);
    desk_point("canvas", 0.43, 0.1);
    desk_expect("readout", "a[1, 1, 0] = 4*");
}

static void test_a_hyperstack_has_a_slider_for_each_axis(void)
{
    AgogeArray *stack = create_ramp("3x3x2x5x4", 0);
    agoge_array_set_calibration(stack, &(AgogeCalibration){{{"x", "um", 0, 0.25},
                                                            {"y", "um", 1, 0.5},
                                                            {"c"},
                                                            {"z", "um", 0, 0.7},
                                                            {"t", "sec", 0, 2.5}}});
    show(stack, NULL);

    desk_point("canvas", 0.43, 0.5);
    desk_expect("readout", "a[1, 1, 0, 2, 0] = 40* at x 0.25 µm, y 1.5 µm, z 1.4 µm, t 0 s");
    g_assert_null(desk_find("beyond-3"));
    desk_point("beyond-1", 0.15, 0.5);
    desk_do("click 1 key Up");
    desk_point("beyond-2", 0.15, 0.5);
    desk_do("click 1 key Up key Up");
    desk_point("canvas", 0.43, 0.5);
    desk_expect("readout", "a[1, 1, 1, 2, 2] = 229* t 5 s");

    /* Across x, the plane is y by z of that channel and time. */
    gtk_drop_down_set_selected(GTK_DROP_DOWN(desk_find("axis")), 0);
    desk_point("canvas", 0.43, 0.1);
    desk_expect("readout", "a[1, 1, 1, 0, 2] = 193*");
}

static void test_held_scale(void)
{
    show(create_ramp("5x5", 0), NULL);
    desk_click("hold");
    show(create_ramp("5x5", 6), NULL);
    g_assert_cmphex(desk_get_pixel("canvas", 0.43, 0.5), ==,
                    agoge_colour_map_get(AGOGE_COLOURS_HEAT, 18 / 24.0));
    desk_click("hold");
    g_assert_cmphex(desk_get_pixel("canvas", 0.43, 0.5), ==,
                    agoge_colour_map_get(AGOGE_COLOURS_HEAT, 12 / 24.0));
}

static void type_into(const char *entry, const char *text)
{
    desk_click(entry);
    desk_do("key ctrl+a BackSpace type -- '%s'", text);
}

static uint32_t grey(unsigned level)
{
    return 0xff000000u | level * 0x010101u;
}

/* The middle element holds 100. */
static void test_typed_and_logarithmic_ranges(void)
{
    show(create_ramp("5x5", 88), NULL);
    desk_click("look");
    gtk_drop_down_set_selected(GTK_DROP_DOWN(desk_find("colour-map")), AGOGE_COLOURS_GREY);
    type_into("low", "-1e2");
    type_into("high", "900");
    desk_await(desk_get_pixel("canvas", 0.43, 0.5) == grey(51));

    /* The low end does not suit a logarithm, so the least value stands in for it. */
    desk_click("log");
    desk_await(desk_get_pixel("canvas", 0.43, 0.5) ==
               grey(lround(255 * log(100 / 88.0) / log(900 / 88.0))));
    type_into("low", "10");
    type_into("high", "1e6");
    desk_await(desk_get_pixel("canvas", 0.43, 0.5) == grey(51));

    show(create_ramp("5x5", 988), NULL);
    desk_await(desk_get_pixel("canvas", 0.43, 0.5) == grey(102));
    g_assert_cmpstr(gtk_editable_get_text(GTK_EDITABLE(desk_find("high"))), ==, "1e6");
    g_autofree char *words = agoge_look_to_text(agoge_viewer_get_look(viewer, "a"));
    g_assert_cmpstr(words, ==, "grey,10:1000000,log");
}

static void test_a_field_shows_its_magnitude_and_arrows(void)
{
    AgogeArray *field = create("int2", "5x5", 0);
    int *numbers = agoge_array_get_data(field);
    for (int i = 0; i < 50; i++)
        numbers[i] = i % 2 ? -4 : 3;
    show(field, NULL);

    desk_point("canvas", 0.43, 0.5);
    desk_expect("readout", "a[2, 2].magnitude = 5");
    desk_expect("Mean", "5");
    desk_click("look");
    unsigned plain = desk_digest("canvas");
    desk_click("arrows");
    desk_await(desk_digest("canvas") != plain);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(desk_find("part")), 1);
    desk_expect("Mean", "-4");
}

/* One colour above the middle, and another below it. */
static AgogeArray *create_flag(const char *sizes, uint32_t upper, uint32_t lower)
{
    AgogeArray *array = create("uchar4", sizes, AGOGE_ARRAY_PICTURE);
    size_t length = agoge_array_get_length(array);
    uint32_t *pixels = agoge_array_get_data(array);

    for (size_t i = 0; i < length; i++) {
        uint32_t colour = i < length / 2 ? upper : lower;
        pixels[i] = GUINT32_TO_BE(colour << 8 | colour >> 24);
    }
    return array;
}

static void test_image_zooms_about_the_pointer(void)
{
    show(create_flag("40x24", RED, BLUE), NULL);
    desk_point("canvas", 0.31, 0.31);
    desk_expect("readout", "a[*] = 255, 0, 0, 255");
    g_autofree char *pointed = g_strdup(desk_read("readout"));

    desk_do("click --repeat 8 --delay 1 4");
    g_assert_cmpstr(desk_read("readout"), ==, pointed);
    g_assert_cmphex(desk_get_pixel("canvas", 0.5, 0.9), ==, RED);

    show(create_flag("40x24", GREEN, BLUE), NULL);
    g_assert_cmphex(desk_get_pixel("canvas", 0.5, 0.9), ==, GREEN);

    desk_point("canvas", 0.5, 0.95);
    desk_do("mousedown 1");
    desk_point("canvas", 0.5, 0.05);
    desk_do("mouseup 1");
    g_assert_cmphex(desk_get_pixel("canvas", 0.5, 0.9), ==, BLUE);

    desk_do("key 0");
    g_assert_cmphex(desk_get_pixel("canvas", 0.5, 0.495), ==, GREEN);
    g_assert_cmphex(desk_get_pixel("canvas", 0.5, 0.505), ==, BLUE);
}

static void test_before_and_after(void)
{
    show(create_flag("40x24", RED, RED), create_flag("80x48", GREEN, GREEN));
    desk_click("compare");
    g_assert_cmphex(desk_get_pixel("canvas", 0.4, 0.7), ==, GREEN);
    g_assert_cmphex(desk_get_pixel("canvas", 0.6, 0.7), ==, RED);

    desk_point("canvas", 0.5, 0.5);
    desk_do("mousedown 1");
    desk_point("canvas", 0.8, 0.5);
    desk_do("mouseup 1");
    g_assert_cmphex(desk_get_pixel("canvas", 0.6, 0.7), ==, GREEN);
    desk_point("canvas", 0.6, 0.7);
    desk_expect("readout", "in[*] = 0, 255, 0, 255");
}

static void test_surface(void)
{
    bool has_gl = gdk_display_prepare_gl(gdk_display_get_default(), NULL);

    show(create_ramp("20x20", 0), NULL);
    desk_click("surface");
    desk_expect("readout", has_gl ? "Drag to turn*" : "Seen from above*");
    g_assert_cmphex(desk_get_pixel("canvas", 0.5, 0.52), !=, desk_get_pixel("canvas", 0.01, 0.01));
    if (!has_gl)
        return;

    desk_point("canvas", 0.5, 0.5);
    desk_do("mousedown 1");
    unsigned first = desk_digest("canvas");
    desk_point("canvas", 0.7, 0.6);
    desk_do("mouseup 1");
    unsigned turned = desk_digest("canvas");
    g_assert_cmpuint(turned, !=, first);

    show(create_ramp("20x20", 0), NULL);
    g_assert_cmpuint(desk_digest("canvas"), ==, turned);
}

static char *show_text(const char *text, size_t size)
{
    g_autofree char *sizes = g_strdup_printf("%zu", size);
    AgogeArray *array = create("char", sizes, AGOGE_ARRAY_TEXT);
    char *shown;

    memcpy(agoge_array_get_data(array), text, strlen(text));
    show(array, NULL);
    g_object_get(gtk_text_view_get_buffer(GTK_TEXT_VIEW(desk_find("text-view"))), "text", &shown,
                 NULL);
    return shown;
}

static void test_text(void)
{
    const char *const cases[][2] = {{"<b>a</b> &amp;\r\nb\n\nc", "<b>a</b> &amp;\nb\n\nc"},
                                    {"caf\xe9 \xc3\xa9\x1b\r", "café é␛␍"},
                                    {"\n\nx\n", "\n\nx\n"},
                                    {"", ""}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = show_text(cases[i][0], 40);
        g_assert_cmpstr(shown, ==, cases[i][1]);
    }
    g_autofree char *endless = g_strnfill(20000000, 'x');
    g_autofree char *page = show_text(endless, 20000000);
    g_assert_cmpuint(strlen(page), <, 40000);
    desk_expect("readout", "Bytes 0 to 32767 of 20000000");
}

/* Every view that is offered draws something, whatever the numbers. */
static void test_awkward_numbers(void)
{
    static const struct {
        const char *type, *sizes;
        double even, odd;
    } cases[] = {
        {"double3", "5x4", NAN, NAN},           {"double3", "5x4", -DBL_MAX, DBL_MAX},
        {"double2", "9", INFINITY, 3},          {"double", "2x2x2x2", 0, DBL_TRUE_MIN},
        {"double", "1x50", 1, 1 + DBL_EPSILON}, {"double4", "1", -7, -7},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        AgogeArray *array = create(cases[i].type, cases[i].sizes, 0);
        double *numbers = agoge_array_get_data(array);
        size_t each = agoge_array_get_type(array)->size / sizeof *numbers;
        for (size_t j = 0; j < agoge_array_get_length(array) * each; j++)
            numbers[j] = j / each % 2 ? cases[i].odd : cases[i].even;
        show(array, NULL);

        for (int view = 0; view < 7; view++) {
            unsigned previous = desk_digest("canvas");
            agoge_viewer_cycle(viewer, 1);
            g_assert_cmpuint(desk_digest("canvas"), !=, previous);
        }
    }
}

static gint n_live_frames;

static void release_frame(gpointer array)
{
    agoge_array_unref(array);
    g_atomic_int_add(&n_live_frames, -1);
}

/* Frames come faster than any view can follow. */
static void test_frames_do_not_pile_up(void)
{
    static const char *const views[] = {"heat", "image", "surface", "plot", "histogram", "table"};

    show(create_ramp("512x512", 0), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        desk_click(views[i]);
        for (int frame = 0; frame < 30; frame++) {
            AgogeArray *ramp = create_ramp("512x512", (float)frame);
            g_atomic_int_inc(&n_live_frames);
            show(agoge_array_wrap(agoge_array_get_type(ramp), agoge_array_get_shape(ramp),
                                  agoge_array_get_data(ramp), release_frame, ramp),
                 NULL);
            g_main_context_iteration(NULL, FALSE);
            g_assert_cmpint(n_live_frames, <=, 6);
        }
        assert_view(views[i]);
        desk_await(n_live_frames == 1);
    }
    desk_expect("Minimum", "29");
    agoge_viewer_show(viewer, NULL, NULL);
    desk_await(n_live_frames == 0);
}

static void run_in_window(gconstpointer test)
{
    viewer = agoge_viewer_new();
    g_object_add_weak_pointer(G_OBJECT(viewer), (void **)&viewer);
    desk_open(GTK_WIDGET(viewer));
    ((GTestFunc)test)();
    desk_close();
    desk_await(viewer == NULL);
}

#define ADD(name) g_test_add_data_func("/viewer/" #name, test_##name, run_in_window)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    adw_init();
    ADD(the_view_fits_the_array);
    ADD(table_of_100_million);
    ADD(table_keeps_its_place);
    ADD(an_element_is_revealed_from_a_view_without_marks);
    ADD(plot_and_histogram);
    ADD(heat_map_and_slices);
    ADD(a_hyperstack_has_a_slider_for_each_axis);
    ADD(held_scale);
    ADD(typed_and_logarithmic_ranges);
    ADD(a_field_shows_its_magnitude_and_arrows);
    ADD(image_zooms_about_the_pointer);
    ADD(before_and_after);
    ADD(surface);
    ADD(text);
    ADD(awkward_numbers);
    ADD(frames_do_not_pile_up);
    return g_test_run();
}
