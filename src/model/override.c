/* One set of settings over another. */
#include <string.h>

#include "model/settings.h"

static bool define_the_same(const char *a, const char *b)
{
    size_t length = strcspn(a, "=(");
    return length == strcspn(b, "=(") && strncmp(a, b, length) == 0;
}

/* A constant that is defined again would only earn a warning, so the earlier one goes. */
void agoge_settings_redefine(AgogeSettings *settings, const char *const *defines)
{
    for (; *defines; defines++) {
        g_auto(GStrv) earlier = g_strdupv((char **)agoge_settings_get_options(settings)->defines);

        agoge_settings_set(settings, "define", NULL, NULL);
        for (char **kept = earlier; *kept; kept++) {
            if (!define_the_same(*kept, *defines))
                agoge_settings_set(settings, "define", *kept, NULL);
        }
        agoge_settings_set(settings, "define", *defines, NULL);
    }
}

static void override_option(AgogeSettings *settings, const AgogeOption *option,
                            const AgogeSettings *overrides, const AgogeSettings *unchanged)
{
    const char *name = option->name;

    for (const char *const *item = agoge_settings_get_list(overrides, name); *item; item++) {
        if (option->kind == AGOGE_OPTION_NAMED) {
            const char *text = agoge_settings_get_named(overrides, name, *item);
            if (!unchanged ||
                g_strcmp0(text, agoge_settings_get_named(unchanged, name, *item)) != 0)
                agoge_settings_set_named(settings, name, *item, text, NULL);
        } else if (unchanged && g_strv_contains(agoge_settings_get_list(unchanged, name), *item)) {
            continue;
        } else if (g_str_equal(name, "define")) {
            agoge_settings_redefine(settings, (const char *const[]){*item, NULL});
        } else {
            agoge_settings_set(settings, name, *item, NULL);
        }
    }
}

void agoge_settings_override(AgogeSettings *settings, const AgogeSettings *overrides,
                             const AgogeSettings *unchanged)
{
    for (size_t i = 0; i < agoge_get_n_options(); i++)
        override_option(settings, agoge_get_option(i), overrides, unchanged);

    for (const char *const *name = agoge_settings_get_value_names(overrides); *name; name++) {
        const char *text = agoge_settings_get_value(overrides, *name);
        if (!text)
            agoge_settings_set_array(settings, *name, agoge_settings_get_array(overrides, *name));
        else if (!unchanged || g_strcmp0(text, agoge_settings_get_value(unchanged, *name)) != 0)
            agoge_settings_set_value(settings, *name, text);
    }
    agoge_settings_take_step_texts(settings, overrides);
    agoge_settings_set_make_up_values(settings, agoge_settings_get_make_up_values(overrides));
}

void agoge_settings_choose_device(AgogeSettings *settings, const AgogeDevice *device)
{
    g_autofree char *id = g_strdup_printf("%u:%u", device->platform_index, device->index);
    agoge_settings_set(settings, "device", id, NULL);
}
