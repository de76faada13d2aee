#include "app/app.h"
#include "capture/capture-private.h"

#define DEFAULT_DESTINATION "shots"

typedef struct {
    GtkWidget *command, *directory, *destination, *kernels, *launch, *rebuild;
} ProgramForm;

static const char *get_text(GtkWidget *entry)
{
    return gtk_editable_get_text(GTK_EDITABLE(entry));
}

/* An empty entry gives `fallback`. No shell is there to expand a ~. */
static char *read_folder(GtkWidget *entry, const char *fallback, const char *base)
{
    const char *text = *get_text(entry) ? get_text(entry) : fallback;

    if (g_str_equal(text, "~") || g_str_has_prefix(text, "~/"))
        return g_build_filename(g_get_home_dir(), text + 1, NULL);
    return g_canonicalize_filename(text, base);
}

static bool read_command(GtkWidget *entry, char ***argv, GError **error)
{
    g_autoptr(GError) cause = NULL;

    if (g_shell_parse_argv(get_text(entry), NULL, argv, &cause))
        return true;
    g_set_error_literal(error, AGOGE_ERROR, AGOGE_ERROR_INPUT,
                        cause->code == G_SHELL_ERROR_EMPTY_STRING
                            ? "the command needs a program to run"
                            : cause->message);
    return false;
}

static bool check_folder(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_set_error(error, AGOGE_ERROR, AGOGE_ERROR_INPUT, "there is no folder '%s'", path);
    return false;
}

static bool read_option(GtkWidget *entry, const char *option, AgogeSettings *settings,
                        GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(get_text(entry)));

    return !*text || agoge_settings_set(settings, option, text, error);
}

AgogeCapture *agoge_program_form_start(GtkWidget *form, int output, GError **error)
{
    ProgramForm *self = g_object_get_data(G_OBJECT(form), "state");
    GtkWidget *checked[] = {self->command, self->directory, self->kernels, self->launch};
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    g_autofree char *directory = read_folder(self->directory, ".", NULL);
    g_autofree char *destination = read_folder(self->destination, DEFAULT_DESTINATION, directory);
    g_auto(GStrv) argv = NULL;
    GtkWidget *wrong = !read_command(self->command, &argv, error)               ? self->command
                       : !check_folder(directory, error)                        ? self->directory
                       : !read_option(self->kernels, "kernel", settings, error) ? self->kernels
                       : !read_option(self->launch, "launch", settings, error)  ? self->launch
                                                                                : NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(checked); i++)
        agoge_entry_show_error(checked[i], checked[i] == wrong ? *error : NULL);
    if (wrong) {
        gtk_widget_grab_focus(wrong);
        return NULL;
    }
    agoge_settings_set(settings, "destination", destination, NULL);
    if (gtk_check_button_get_active(GTK_CHECK_BUTTON(self->rebuild)))
        agoge_settings_set(settings, "rebuild", "true", NULL);
    return agoge_capture_start(settings, (const char *const *)argv, directory, output, error);
}

void agoge_program_form_focus(GtkWidget *form)
{
    ProgramForm *self = g_object_get_data(G_OBJECT(form), "state");

    gtk_widget_grab_focus(self->command);
}

static void on_folder_chosen(void *entry, const char *path)
{
    g_autofree char *valid = agoge_make_valid(path);

    if (path)
        gtk_editable_set_text(entry, valid);
}

static void choose_folder(GtkWidget *entry)
{
    agoge_choose_file(entry,
                      (AgogeFileQuestion){GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, "Choose a Folder"},
                      on_folder_chosen);
}

/* `title` has a mnemonic. */
static GtkWidget *add_entry(GtkGrid *grid, int row, const char *title, const char *placeholder,
                            bool is_folder)
{
    GtkWidget *label = gtk_label_new_with_mnemonic(title);
    GtkWidget *entry = agoge_entry_new(gtk_label_get_text(GTK_LABEL(label)), NULL);
    GtkWidget *button =
        is_folder ? agoge_icon_button_new("folder-open-symbolic", "Choose a Folder") : NULL;

    g_object_set(label, "xalign", 0.0f, "mnemonic-widget", entry, NULL);
    g_object_set(entry, "hexpand", true, "placeholder-text", placeholder, NULL);
    if (button)
        g_signal_connect_swapped(button, "clicked", G_CALLBACK(choose_folder), entry);
    gtk_grid_attach(grid, label, 0, row, 1, 1);
    gtk_grid_attach(grid, agoge_hbox_new(6, NULL, entry, button), 1, row, 1, 1);
    return entry;
}

GtkWidget *agoge_program_form_new(GCallback on_enter, void *owner)
{
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 6, NULL);
    ProgramForm *self = g_new(ProgramForm, 1);
    g_autofree char *current = g_get_current_dir();
    g_autofree char *here = agoge_shorten_path(current);

    self->command = add_entry(grid, 0, "_Command", "./program --size 512 'a file'", false);
    self->directory = add_entry(grid, 1, "_Working folder", here, true);
    self->destination =
        add_entry(grid, 2, "Capture _into", DEFAULT_DESTINATION ", in the working folder", true);
    self->kernels = add_entry(grid, 3, "_Kernels", "all, or a list such as blur,sum", false);
    self->launch = add_entry(grid, 4, "Launch _number", "0, each kernel’s first", false);
    self->rebuild = gtk_check_button_new_with_mnemonic(
        "_Rebuild: refuse the program’s cached binaries, so that it builds from source");
    gtk_widget_set_tooltip_text(self->command, "Words are split at spaces, unless they are quoted. "
                                               "There is no shell, so no pipes or variables.");
    gtk_grid_attach(grid, self->rebuild, 1, 5, 1, 1);

    GtkWidget *entries[] = {self->command, self->directory, self->destination, self->kernels,
                            self->launch};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        g_signal_connect_swapped(entries[i], "activate", on_enter, owner);
    g_object_set_data_full(G_OBJECT(grid), "state", self, g_free);
    return GTK_WIDGET(grid);
}
