/* Build options: constants, include folders, and OpenCL's standard flags as switches. */
#include "forms/form-private.h"

static const struct {
    const char *flag;
    const char *title;
} switches[] = {
    {"-cl-fast-relaxed-math", "Fast, relaxed math"},
    {"-cl-mad-enable", "Allow multiply-add with less accuracy"},
    {"-cl-unsafe-math-optimizations", "Allow math that breaks IEEE 754"},
    {"-cl-finite-math-only", "Assume no NaN or infinity"},
    {"-cl-no-signed-zeros", "Ignore the sign of zero"},
    {"-cl-denorms-are-zero", "Flush denormal numbers to zero"},
    {"-cl-single-precision-constant", "Treat constants as float"},
    {"-cl-fp32-correctly-rounded-divide-sqrt", "Round division and square roots correctly"},
    {"-cl-opt-disable", "Turn optimization off"},
    {"-w", "Hide warnings"},
    {"-Werror", "Treat warnings as errors"},
};

#define N_SWITCHES G_N_ELEMENTS(switches)

typedef struct {
    AgogeSetup *setup;
    GtkSwitch *switches[N_SWITCHES];
    GtkWidget *other_entry;
} BuildForm;

static void commit(BuildForm *self)
{
    g_autoptr(GString) flags = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    for (size_t i = 0; i < N_SWITCHES; i++) {
        if (gtk_switch_get_active(self->switches[i]))
            g_string_append_printf(flags, "%s ", switches[i].flag);
    }
    g_string_append(flags, gtk_editable_get_text(GTK_EDITABLE(self->other_entry)));
    agoge_setup_set_option(self->setup, "options", NULL, g_strstrip(flags->str), &error);
    agoge_entry_show_error(self->other_entry, error);
}

/* Sets the switches of the flags that have one, and returns the other flags. */
static char *sort_flags(BuildForm *self, const char *flags)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GPtrArray) others = g_ptr_array_new();

    if (flags)
        g_shell_parse_argv(flags, NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        size_t i = 0;
        while (i < N_SWITCHES && !g_str_equal(switches[i].flag, *word))
            i++;
        if (i < N_SWITCHES)
            gtk_switch_set_active(self->switches[i], true);
        else
            g_ptr_array_add(others, *word);
    }
    g_ptr_array_add(others, NULL);
    return agoge_quote_words((const char *const *)others->pdata);
}

static GtkWidget *make_list_row(AgogeSetup *setup, const char *option, const char *title)
{
    GtkWidget *entry = agoge_option_entry_new(setup, option, NULL);

    gtk_editable_set_max_width_chars(GTK_EDITABLE(entry), 34);
    return agoge_row_new(title, "Separated by spaces", entry);
}

static void on_switch(GtkSwitch *control, GParamSpec *property, BuildForm *self)
{
    agoge_setup_set_option(self->setup, g_object_get_data(G_OBJECT(control), "option"), NULL,
                           gtk_switch_get_active(control) ? "true" : NULL, NULL);
}

static GtkWidget *make_switch_row(BuildForm *self, const char *option, const char *title,
                                  const char *subtitle)
{
    GtkWidget *control = gtk_switch_new();
    GtkWidget *row = agoge_row_new(title, subtitle, control);

    gtk_switch_set_active(GTK_SWITCH(control),
                          agoge_settings_get(self->setup->settings, option) != NULL);
    adw_action_row_set_activatable_widget(ADW_ACTION_ROW(row), control);
    g_object_set_data(G_OBJECT(control), "option", (gpointer)option);
    g_signal_connect(control, "notify::active", G_CALLBACK(on_switch), self);
    return row;
}

static void build(void *state, GtkBox *page, AgogeSetup *setup)
{
    BuildForm *self = state;
    AdwPreferencesGroup *group = agoge_form_add_group(page, "");
    AdwPreferencesGroup *flags = agoge_form_add_group(page, "Compiler Flags");

    self->setup = setup;
    adw_preferences_group_add(group, make_list_row(setup, "define", "Preprocessor constants"));
    adw_preferences_group_add(group, make_list_row(setup, "include", "Include folders"));
    for (size_t i = 0; i < N_SWITCHES; i++) {
        GtkWidget *control = gtk_switch_new();
        GtkWidget *row = agoge_row_new(switches[i].title, switches[i].flag, control);
        adw_action_row_set_activatable_widget(ADW_ACTION_ROW(row), control);
        adw_preferences_group_add(flags, row);
        self->switches[i] = GTK_SWITCH(control);
    }

    g_autofree char *others = sort_flags(self, agoge_settings_get(setup->settings, "options"));
    self->other_entry = agoge_entry_new("Other flags", others);
    g_object_set(self->other_entry, "placeholder-text", "-cl-std=CL2.0", "width-chars", 18, NULL);
    adw_preferences_group_add(flags, agoge_row_new("Other flags", NULL, self->other_entry));

    AdwPreferencesGroup *changes = agoge_form_add_group(page, "Checks and Speed");
    adw_preferences_group_add(changes,
                              make_switch_row(self, "unchecked", "Leave out the bounds checks",
                                              "A bad access may then crash, or go unnoticed"));
    adw_preferences_group_add(changes,
                              make_switch_row(self, "as-written", "Run the kernel as written",
                                              "No checks, and nothing is changed for speed"));

    g_signal_connect_swapped(self->other_entry, "changed", G_CALLBACK(commit), self);
    for (size_t i = 0; i < N_SWITCHES; i++)
        g_signal_connect_swapped(self->switches[i], "notify::active", G_CALLBACK(commit), self);
}

const AgogeFormKind agoge_build_form = {"build", "Build", "agoge-build-symbolic", sizeof(BuildForm),
                                        build};
