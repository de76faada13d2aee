/* Entries and rows for any option in the library's table. */
#include "forms/form-private.h"
#include "run/changes.h"

typedef struct {
    AgogeSetup *setup;
    const AgogeOption *option;
    const char *argument;
} Binding;

static const AgogeOption *find_option(const char *name)
{
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        if (g_str_equal(agoge_get_option(i)->name, name))
            return agoge_get_option(i);
    }
    g_assert_not_reached();
}

char *agoge_quote_words(const char *const *words)
{
    GString *text = g_string_new(NULL);

    for (; *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);
        g_string_append_printf(text, "%s%s", text->len ? " " : "",
                               strpbrk(*words, " \t\n'\"\\#") ? quoted : *words);
    }
    return g_string_free(text, false);
}

static char *read_setting(const Binding *binding)
{
    const AgogeSettings *settings = binding->setup->settings;
    const char *option = binding->option->name;

    if (binding->option->kind == AGOGE_OPTION_LIST)
        return agoge_quote_words(agoge_settings_get_list(settings, option));
    return g_strdup(agoge_get_setting(settings, option, binding->argument));
}

static void on_changed(GtkEditable *entry, Binding *binding)
{
    const char *text = gtk_editable_get_text(entry), *option = binding->option->name;
    g_autoptr(GError) error = NULL;

    if (binding->option->kind == AGOGE_OPTION_LIST)
        agoge_setup_set_list(binding->setup, option, text, &error);
    else
        agoge_setup_set_option(binding->setup, option, binding->argument, text, &error);
    agoge_entry_show_error(GTK_WIDGET(entry), error);
}

GtkWidget *agoge_option_entry_new(AgogeSetup *setup, const char *option, const char *argument)
{
    Binding *binding = g_new(Binding, 1);

    *binding = (Binding){setup, find_option(option), g_intern_string(argument)};
    g_autofree char *text = read_setting(binding);
    GtkWidget *entry = agoge_entry_new(option, text);
    const char *placeholder = binding->option->placeholder;
    if (argument && strchr(placeholder, '='))
        placeholder = strchr(placeholder, '=') + 1;
    gtk_entry_set_placeholder_text(GTK_ENTRY(entry), placeholder);
    gtk_editable_set_width_chars(GTK_EDITABLE(entry), 18);
    g_object_set_data_full(G_OBJECT(entry), "binding", binding, g_free);
    g_signal_connect(entry, "changed", G_CALLBACK(on_changed), binding);
    return entry;
}

GtkWidget *agoge_option_row_new(AgogeSetup *setup, const char *option, const char *title)
{
    g_autofree char *help = g_strdup(find_option(option)->help);

    help[0] = g_ascii_toupper(help[0]);
    return agoge_row_new(title, help, agoge_option_entry_new(setup, option, NULL));
}
