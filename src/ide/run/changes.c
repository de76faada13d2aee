#include "run/changes.h"

const char *const *agoge_get_setting_names(const AgogeSettings *settings, const char *option)
{
    return option ? agoge_settings_get_list(settings, option)
                  : agoge_settings_get_value_names(settings);
}

const char *agoge_get_setting(const AgogeSettings *settings, const char *option, const char *name)
{
    if (!option)
        return agoge_settings_get_value(settings, name);
    return name ? agoge_settings_get_named(settings, option, name)
                : agoge_settings_get(settings, option);
}

bool agoge_set_setting(AgogeSettings *settings, const char *option, const char *name,
                       const char *text, GError **error)
{
    if (option)
        return name ? agoge_settings_set_named(settings, option, name, text, error)
                    : agoge_settings_set(settings, option, text, error);
    agoge_settings_set_value(settings, name, text);
    return true;
}

bool agoge_copy_setting(AgogeSettings *target, const AgogeSettings *source, const char *option,
                        const char *name)
{
    const char *text = source ? agoge_get_setting(source, option, name) : NULL;
    bool differs = g_strcmp0(text, agoge_get_setting(target, option, name)) != 0;

    agoge_set_setting(target, option, name, text, NULL);
    return differs;
}

static void apply_by_name(AgogeSettings *target, const char *option, const AgogeSettings *before,
                          const AgogeSettings *after)
{
    const AgogeSettings *both[] = {before, after};

    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        for (const char *const *name = agoge_get_setting_names(both[i], option); *name; name++) {
            const char *text = agoge_get_setting(after, option, *name);
            if (g_strcmp0(text, agoge_get_setting(before, option, *name)) != 0)
                agoge_set_setting(target, option, *name, text, NULL);
        }
    }
}

void agoge_copy_names(AgogeSettings *target, const AgogeSettings *source, const char *option)
{
    g_autoptr(AgogeSettings) before = agoge_settings_copy(target);
    g_autoptr(AgogeSettings) none = agoge_settings_new();

    apply_by_name(target, option, before, source ?: none);
}

void agoge_changes_apply(AgogeSettings *target, const AgogeSettings *before,
                         const AgogeSettings *after)
{
    apply_by_name(target, NULL, before, after);
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        const AgogeOption *option = agoge_get_option(i);
        const char *const *items = agoge_settings_get_list(after, option->name);
        if (option->kind == AGOGE_OPTION_NAMED) {
            apply_by_name(target, option->name, before, after);
        } else if (!g_strv_equal(items, agoge_settings_get_list(before, option->name))) {
            agoge_settings_set(target, option->name, NULL, NULL);
            for (; *items; items++)
                agoge_settings_set(target, option->name, *items, NULL);
        }
    }
}

/* A constant goes by its name, since a later one replaces it. */
static bool has_all(const char *const *items, const char *const *wanted, bool are_constants)
{
    for (; *wanted; wanted++) {
        const char *ends = are_constants ? "=(" : "";
        size_t length = strcspn(*wanted, ends);
        const char *const *item = items;
        while (*item && (strcspn(*item, ends) != length || strncmp(*item, *wanted, length) != 0))
            item++;
        if (!*item)
            return false;
    }
    return true;
}

bool agoge_changes_remove_any(const AgogeSettings *before, const AgogeSettings *after)
{
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        const char *option = agoge_get_option(i)->name;
        const char *const *old = agoge_get_setting_names(before, option);
        const char *const *new = agoge_get_setting_names(after, option);
        if (agoge_get_option(i)->kind == AGOGE_OPTION_SINGLE
                ? *old && !*new
                : !has_all(new, old, g_str_equal(option, "define")))
            return true;
    }
    return !has_all(agoge_get_setting_names(after, NULL), agoge_get_setting_names(before, NULL),
                    false);
}
