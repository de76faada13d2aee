/* The start page. Its buttons use the window's actions. */
#include "app/app.h"
#include "window/window-private.h"

#define MAX_RECENT_CARDS 4
#define MAX_DESCRIPTION_LINES 3

typedef enum {
    SHELF_SIMULATIONS,
    SHELF_KERNELS,
    SHELF_PROJECTS,
    SHELF_ADDS,
    N_SHELVES,
} Shelf;

static const struct {
    const char *title;
    int n_columns, picture_height;
} shelves[N_SHELVES] = {
    {"Simulations", 3, 168},
    {"Example Kernels", 4, 124},
    {"Example Projects", 4, 124},
    {"Five Kinds of Add", 5, 98},
};

/* The first sentence of the comment that the file starts with. */
static char *read_description(const char *path)
{
    g_autofree char *text = NULL;
    g_autoptr(GString) sentence = g_string_new(NULL);

    g_file_get_contents(path, &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", MAX_DESCRIPTION_LINES + 1);
    for (size_t i = 0; i < MAX_DESCRIPTION_LINES && lines[i] && strspn(lines[i], "/#"); i++) {
        const char *words = g_strchomp(lines[i]) + strspn(lines[i], "/#* ");
        if (!*words)
            break;
        g_string_append_printf(sentence, "%s ", words);
    }
    const char *stop = strstr(sentence->str, ". ");
    if (stop)
        g_string_truncate(sentence, stop + 1 - sentence->str);
    g_string_replace(sentence, "`", "", 0);
    return g_strdup(sentence->str);
}

/* `picture` may be NULL. */
static void add_card(GtkFlowBox *cards, const char *action, const char *path,
                     const char *description, GtkWidget *picture)
{
    g_autofree char *name = g_filename_display_basename(path);
    GtkWidget *text = agoge_wrapping_label_new(description, "dim-label description");
    GtkWidget *box =
        agoge_vbox_new(0, NULL, agoge_vbox_new(4, "words", agoge_label_new(name, "heading"), text));
    GtkWidget *button = agoge_add_classes(
        g_object_new(GTK_TYPE_BUTTON, "child", box, "overflow", GTK_OVERFLOW_HIDDEN, NULL), "card");

    if (picture)
        gtk_box_prepend(GTK_BOX(box), picture);
    g_object_set(text, "max-width-chars", 16, "lines", 3, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "^ay", path);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
    gtk_flow_box_append(
        cards, g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "child", button, "focusable", false, NULL));
}

/* Without its folder and its extension. */
static char *name_example(const char *path)
{
    const char *name = strrchr(path, '/') + 1;

    return g_strndup(name, strrchr(name, '.') - name);
}

static Shelf find_shelf(const char *path)
{
    static const char *const simulations[] = {"flow", "gray-scott", "n-body", NULL};
    g_autofree char *name = name_example(path);

    if (g_strv_contains(simulations, name))
        return SHELF_SIMULATIONS;
    if (agoge_is_project_path(path))
        return SHELF_PROJECTS;
    return g_str_has_prefix(name, "add") ? SHELF_ADDS : SHELF_KERNELS;
}

/* tools/draw_gallery.py makes these. An overlay keeps one from widening its card. */
static GtkWidget *make_picture(const char *path, int height)
{
    g_autofree char *name = name_example(path);
    g_autofree char *file = g_strconcat(agoge_get_examples_dir(), "/pictures/", name, ".jpg", NULL);
    g_autoptr(GdkTexture) texture = gdk_texture_new_from_filename(file, NULL);
    GtkWidget *frame = g_object_new(GTK_TYPE_OVERLAY, "height-request", height, NULL);

    gtk_overlay_add_overlay(GTK_OVERLAY(frame),
                            g_object_new(GTK_TYPE_PICTURE, "paintable", texture, "content-fit",
                                         GTK_CONTENT_FIT_COVER, NULL));
    return frame;
}

static int compare_paths(const void *a, const void *b)
{
    g_autofree char *x = name_example(*(char **)a), *y = name_example(*(char **)b);

    return strcmp(x, y);
}

/* NAME.cl, and NAME/NAME.agoge. */
static GPtrArray *list_examples(Shelf shelf)
{
    const char *folder = agoge_get_examples_dir();
    g_autoptr(GDir) dir = folder ? g_dir_open(folder, 0, NULL) : NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *project = g_strconcat(path, "/", name, ".agoge", NULL);
        const char *found = g_file_test(project, G_FILE_TEST_IS_REGULAR) ? project : path;
        if ((found == project || g_str_has_suffix(found, ".cl")) && find_shelf(found) == shelf)
            g_ptr_array_add(paths, g_strdup(found));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static GtkFlowBox *add_section(GtkBox *sections, const char *title, int n_columns)
{
    GtkWidget *cards =
        g_object_new(GTK_TYPE_FLOW_BOX, "homogeneous", true, "selection-mode", GTK_SELECTION_NONE,
                     "max-children-per-line", n_columns, "min-children-per-line", 2, "row-spacing",
                     6, "column-spacing", 6, NULL);

    gtk_box_append(sections, agoge_label_new(title, "title-4 section"));
    gtk_box_append(sections, cards);
    return GTK_FLOW_BOX(cards);
}

static void add_examples(GtkBox *sections, Shelf shelf)
{
    g_autoptr(GPtrArray) paths = list_examples(shelf);
    GtkFlowBox *cards = paths->len > 0
                            ? add_section(sections, shelves[shelf].title, shelves[shelf].n_columns)
                            : NULL;

    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *description = read_description(paths->pdata[i]);
        add_card(cards, "win.open-example", paths->pdata[i], description,
                 make_picture(paths->pdata[i], shelves[shelf].picture_height));
    }
}

static void add_recent(GtkBox *sections)
{
    g_auto(GStrv) paths = agoge_state_list_recent_files();
    GtkFlowBox *cards = paths[0] ? add_section(sections, "Recent Files", MAX_RECENT_CARDS) : NULL;

    for (size_t i = 0; paths[i] && i < MAX_RECENT_CARDS; i++) {
        g_autofree char *folder = g_path_get_dirname(paths[i]);
        g_autofree char *short_folder = agoge_shorten_path(folder);
        add_card(cards, "win.open-path", paths[i], short_folder, NULL);
    }
}

static GtkWidget *make_centred_label(const char *text, const char *classes)
{
    return agoge_add_classes(g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", true, "justify",
                                          GTK_JUSTIFY_CENTER, NULL),
                             classes);
}

static GtkWidget *make_buttons(bool can_return)
{
    GtkWidget *back = agoge_action_button_new("_Back to the Editor", "win.show::editor", "pill");
    GtkWidget *buttons = agoge_hbox_new(
        12, NULL, back, agoge_action_button_new("_New Kernel", "win.new", "pill suggested-action"),
        agoge_action_button_new("Open a _File…", "win.open", "pill"));

    gtk_widget_set_visible(back, can_return);
    g_object_set(buttons, "halign", GTK_ALIGN_CENTER, "margin-top", 12, NULL);
    return buttons;
}

GtkWidget *agoge_gallery_new(bool can_return)
{
    GtkBox *sections = GTK_BOX(agoge_vbox_new(
        6, "gallery",
        g_object_new(GTK_TYPE_IMAGE, "icon-name", "org.agoge.Agoge", "pixel-size", 64, NULL),
        make_centred_label("You write the kernel. Agoge is the host.", "title-1"),
        make_centred_label(
            "Pick an example. F5 runs it once, and F6 in a loop. Turn on Live to see the "
            "result change as you type.",
            "dim-label"),
        make_buttons(can_return)));

    add_recent(sections);
    for (Shelf shelf = 0; shelf < N_SHELVES; shelf++)
        add_examples(sections, shelf);
    return agoge_scroller_new(g_object_new(ADW_TYPE_CLAMP, "maximum-size", 1080,
                                           "tightening-threshold", 900, "child", sections, NULL));
}
