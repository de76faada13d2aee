#include "model/settings.h"

#include <agoge/unstable/support.h>

#include <string.h>

#include "model/compare.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"

/* Texts in order, each with a partner. Both arrays are NULL until they are needed. The texts are
 * GRefStrings that copies of the settings share, so the typed options can point to them. */
typedef struct {
    GPtrArray *keys; /* null-terminated */
    GPtrArray *partners;
} PairedTexts;

struct AgogeSettings {
    char *source_path;
    char *source_text;
    PairedTexts step_texts; /* by absolute path */
    AgogePipeline *pipeline;
    bool make_up_values;
    bool lets_overruns_through;
    PairedTexts values; /* a NULL partner stands for an array */
    GHashTable *arrays; /* name -> AgogeArray */
    AgogeOptions typed;
    GHashTable *named;     /* name -> AgogeNamedOptions */
    PairedTexts options[]; /* as the option table; only named options have partners */
};

static const char *const *table_get_keys(const PairedTexts *table)
{
    static const char *const none[] = {NULL};
    return table->keys ? (const char *const *)table->keys->pdata : none;
}

static bool table_find(const PairedTexts *table, const char *key, guint *index)
{
    return table->keys && g_ptr_array_find_with_equal_func(table->keys, key, g_str_equal, index);
}

static const char *table_lookup(const PairedTexts *table, const char *key)
{
    guint index;
    return table_find(table, key, &index) ? table->partners->pdata[index] : NULL;
}

static void release_text(gpointer text)
{
    if (text)
        g_ref_string_release(text);
}

/* Takes both. */
static void table_append(PairedTexts *table, char *key, char *partner)
{
    if (!table->keys) {
        table->keys = g_ptr_array_new_null_terminated(1, release_text, TRUE);
        table->partners = g_ptr_array_new_with_free_func(release_text);
    }
    g_ptr_array_add(table->keys, key);
    g_ptr_array_add(table->partners, partner);
}

/* Takes `partner`. */
static void table_put(PairedTexts *table, const char *key, char *partner)
{
    guint index;
    if (!table_find(table, key, &index)) {
        table_append(table, g_ref_string_new(key), partner);
        return;
    }
    release_text(table->partners->pdata[index]);
    table->partners->pdata[index] = partner;
}

static void table_remove(PairedTexts *table, const char *key)
{
    guint index;
    if (table_find(table, key, &index)) {
        g_ptr_array_remove_index(table->keys, index);
        g_ptr_array_remove_index(table->partners, index);
    }
}

static void table_copy(const PairedTexts *from, PairedTexts *to)
{
    for (guint i = 0; from->keys && i < from->keys->len; i++) {
        char *partner = from->partners->pdata[i];
        table_append(to, g_ref_string_acquire(from->keys->pdata[i]),
                     partner ? g_ref_string_acquire(partner) : NULL);
    }
}

static void table_clear(PairedTexts *table)
{
    g_clear_pointer(&table->keys, g_ptr_array_unref);
    g_clear_pointer(&table->partners, g_ptr_array_unref);
}

static const AgogeOptions defaults = {.iterations = 1, .tolerance = AGOGE_DEFAULT_TOLERANCE};
static const AgogeNamedOptions named_defaults;

static void named_free(gpointer data)
{
    AgogeNamedOptions *named = data;
    agoge_expression_unref(named->local.formula);
    g_free(named);
}

/* A table's keys move as it grows. */
static void link_lists(AgogeSettings *settings)
{
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        size_t offset = agoge_option_get_entry(i)->list_offset;
        if (offset)
            G_STRUCT_MEMBER(const char *const *, &settings->typed, offset) =
                table_get_keys(&settings->options[i]);
    }
}

AgogeSettings *agoge_settings_new(void)
{
    AgogeSettings *settings =
        g_malloc0(sizeof *settings + agoge_get_n_options() * sizeof(PairedTexts));
    settings->arrays =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_array_unref);
    settings->named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, named_free);
    settings->pipeline = agoge_pipeline_ref(agoge_pipeline_get_plain());
    settings->typed = defaults;
    link_lists(settings);
    return settings;
}

static void copy_named(gpointer name, gpointer named, gpointer to)
{
    agoge_expression_ref(((const AgogeNamedOptions *)named)->local.formula);
    g_hash_table_insert(to, g_strdup(name), g_memdup2(named, sizeof(AgogeNamedOptions)));
}

static void copy_array(gpointer name, gpointer array, gpointer to)
{
    g_hash_table_insert(to, g_strdup(name), agoge_array_ref(array));
}

AgogeSettings *agoge_settings_copy(const AgogeSettings *settings)
{
    AgogeSettings *copy = agoge_settings_new();

    agoge_settings_set_source(copy, settings->source_path, settings->source_text);
    agoge_settings_set_pipeline(copy, settings->pipeline);
    copy->make_up_values = settings->make_up_values;
    copy->lets_overruns_through = settings->lets_overruns_through;
    table_copy(&settings->step_texts, &copy->step_texts);
    table_copy(&settings->values, &copy->values);
    g_hash_table_foreach(settings->arrays, copy_array, copy->arrays);
    for (size_t i = 0; i < agoge_get_n_options(); i++)
        table_copy(&settings->options[i], &copy->options[i]);
    g_hash_table_foreach(settings->named, copy_named, copy->named);
    copy->typed = settings->typed;
    agoge_expression_ref(copy->typed.global.formula);
    agoge_expression_ref(copy->typed.local.formula);
    link_lists(copy);
    return copy;
}

void agoge_settings_free(AgogeSettings *settings)
{
    if (!settings)
        return;
    g_free(settings->source_path);
    g_free(settings->source_text);
    agoge_pipeline_unref(settings->pipeline);
    table_clear(&settings->step_texts);
    table_clear(&settings->values);
    g_hash_table_unref(settings->arrays);
    for (size_t i = 0; i < agoge_get_n_options(); i++)
        table_clear(&settings->options[i]);
    g_hash_table_unref(settings->named);
    agoge_expression_unref(settings->typed.global.formula);
    agoge_expression_unref(settings->typed.local.formula);
    g_free(settings);
}

void agoge_settings_set_source(AgogeSettings *settings, const char *path, const char *text)
{
    g_autofree char *previous_path = settings->source_path;
    g_autofree char *previous_text = settings->source_text;

    settings->source_path = g_strdup(path || !text ? path : "kernel.cl");
    settings->source_text = g_strdup(text);
}

const char *agoge_settings_get_source_path(const AgogeSettings *settings)
{
    return settings->source_path;
}

const char *agoge_settings_get_source_text(const AgogeSettings *settings)
{
    return settings->source_text;
}

bool agoge_settings_has_step_source(const AgogeSettings *settings, const char *path)
{
    const GPtrArray *sources = settings->pipeline->sources;
    g_autofree char *wanted = g_canonicalize_filename(path, NULL);

    for (guint i = 1; i < sources->len; i++) {
        g_autofree char *source =
            g_canonicalize_filename(((const AgogeKey *)sources->pdata[i])->text, NULL);
        if (g_str_equal(source, wanted))
            return true;
    }
    return false;
}

void agoge_settings_set_step_text(AgogeSettings *settings, const char *path, const char *text)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    table_put(&settings->step_texts, absolute, text ? g_ref_string_new(text) : NULL);
}

const char *agoge_settings_get_step_text(const AgogeSettings *settings, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return table_lookup(&settings->step_texts, absolute);
}

const AgogePipeline *agoge_settings_get_pipeline(const AgogeSettings *settings)
{
    return settings->pipeline;
}

void agoge_settings_set_pipeline(AgogeSettings *settings, const AgogePipeline *pipeline)
{
    g_autoptr(AgogePipeline) previous = settings->pipeline;
    settings->pipeline = agoge_pipeline_ref(pipeline);
}

bool agoge_settings_blame_value(const AgogeSettings *settings, const char *name, GError **error)
{
    const AgogeKey *own = name ? agoge_pipeline_get_value(settings->pipeline, name)->value : NULL;
    return own && g_strcmp0(own->text, agoge_settings_get_value(settings, name)) == 0 &&
           agoge_key_blame(own, error);
}

/* `value` (may be NULL) replaces the member of `fields`; without it, that of `usual` does. */
static void set_field(const AgogeOptionEntry *entry, void *fields, const void *usual,
                      const void *value)
{
    void *field = (char *)fields + entry->offset;

    if (entry->type == AGOGE_FIELD_SIZES)
        agoge_expression_unref(((AgogeSizesOption *)field)->formula);
    memcpy(field, value ? value : (const char *)usual + entry->offset, entry->size);
}

/* Takes `text`, a GRefString, and its typed `value`. With no text, it clears the option. `name` is
 * NULL unless the option is set for that name. */
static void store(AgogeSettings *settings, size_t index, const char *name, char *text,
                  const void *value)
{
    const AgogeOptionEntry *entry = agoge_option_get_entry(index);
    PairedTexts *table = &settings->options[index];

    value = text ? value : NULL;
    if (name) {
        if (!g_hash_table_contains(settings->named, name))
            g_hash_table_insert(settings->named, g_strdup(name), g_new0(AgogeNamedOptions, 1));
        set_field(entry, g_hash_table_lookup(settings->named, name), &named_defaults, value);
        text ? table_put(table, name, text) : table_remove(table, name);
    } else if (entry->about.kind == AGOGE_OPTION_NAMED) {
        g_assert(!text);
        while (*table_get_keys(table))
            store(settings, index, *table_get_keys(table), NULL, NULL);
    } else {
        set_field(entry, &settings->typed, &defaults, value);
        if (!text || entry->about.kind != AGOGE_OPTION_LIST)
            table_clear(table);
        if (text)
            table_append(table, text, NULL);
    }
    link_lists(settings);
}

static bool blame_option(const AgogeOptionEntry *entry, const char *name, GError **error)
{
    return agoge_blame(error, "%s%s: ", agoge_word_option(&entry->about),
                       name ? agoge_word_advice(AGOGE_ADVICE_OF_ARGUMENT, name) : "");
}

static bool parse_and_store(AgogeSettings *settings, size_t index, const char *name,
                            const char *text, GError **error)
{
    const AgogeOptionEntry *entry = agoge_option_get_entry(index);
    g_autoptr(GRefString) kept = text ? g_ref_string_new(text) : NULL;
    AgogeOptionValue value = {.text = kept};

    if (entry->type == AGOGE_FIELD_SWITCH)
        value.is_on = true;
    if (text && ((entry->parse && !entry->parse(kept, &value, error)) ||
                 !agoge_option_check(entry, &value, error)))
        return blame_option(entry, name, error);
    store(settings, index, name, g_steal_pointer(&kept), &value);
    return true;
}

static bool set_assignment(AgogeSettings *settings, const AgogeOption *option, const char *text,
                           GError **error)
{
    const char *equals = strchr(text, '=');
    g_autofree char *name = g_strndup(text, strcspn(text, "="));
    /* A step's name may be any word. */
    bool names_step =
        g_str_has_prefix(option->placeholder, "STEP") ||
        (g_str_equal(option->name, "param") && g_str_has_suffix(name, AGOGE_STEP_LOCAL));
    if (equals && (agoge_is_identifier(name) || names_step))
        return agoge_settings_set_named(settings, option->name, name, equals + 1, error);

    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "%s takes %s, with the name of an argument, but got '%s'",
                      agoge_word_option(option), option->placeholder, text);
}

bool agoge_settings_set(AgogeSettings *settings, const char *option, const char *text,
                        GError **error)
{
    size_t index;
    if (!agoge_option_find(option, &index, error))
        return false;

    const AgogeOption *about = agoge_get_option(index);
    if (text && about->kind == AGOGE_OPTION_NAMED)
        return set_assignment(settings, about, text, error);
    bool is_off = about->kind == AGOGE_OPTION_SWITCH && g_strcmp0(text, "false") == 0;
    return parse_and_store(settings, index, NULL, is_off ? NULL : text, error);
}

bool agoge_settings_set_named(AgogeSettings *settings, const char *option, const char *name,
                              const char *text, GError **error)
{
    size_t index;
    if (!agoge_option_find(option, &index, error))
        return false;
    if (agoge_get_option(index)->kind != AGOGE_OPTION_NAMED)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "--%s is not set for each name", option);
    return parse_and_store(settings, index, name, text, error);
}

static size_t index_of(const char *option)
{
    size_t index;
    bool is_known = agoge_option_find(option, &index, NULL);
    g_assert(is_known);
    return index;
}

bool agoge_settings_set_typed(AgogeSettings *settings, const char *option, const char *name,
                              const AgogeOptionValue *value, GError **error)
{
    size_t index = index_of(option);
    const AgogeOptionEntry *entry = agoge_option_get_entry(index);

    if (value && !agoge_option_check(entry, value, error))
        return blame_option(entry, name, error);
    if (value && entry->type == AGOGE_FIELD_SIZES)
        agoge_expression_ref(value->sizes.formula);

    g_autofree char *text = value ? agoge_option_spell(entry, value) : NULL;
    store(settings, index, name, text ? g_ref_string_new(text) : NULL, value);
    return true;
}

void agoge_settings_set_sizes(AgogeSettings *settings, const char *option,
                              const AgogeSizesOption *sizes)
{
    bool is_valid = agoge_settings_set_typed(
        settings, option, NULL,
        agoge_sizes_are_set(sizes) ? &(AgogeOptionValue){.sizes = *sizes} : NULL, NULL);
    g_assert(is_valid);
}

void agoge_settings_set_local(AgogeSettings *settings, const char *step,
                              const AgogeSizesOption *sizes)
{
    agoge_settings_set_typed(
        settings, step ? "step-local" : "local", step,
        agoge_sizes_are_set(sizes) ? &(AgogeOptionValue){.sizes = *sizes} : NULL, NULL);
}

const AgogeSizesOption *agoge_settings_get_local(const AgogeSettings *settings, const char *step)
{
    return step ? &agoge_settings_get_options_of(settings, step)->local : &settings->typed.local;
}

void agoge_settings_take_value(AgogeSettings *settings, const char *to, const AgogeSettings *given,
                               const char *from)
{
    static const char *const options[] = {"memory", "resize", "format", "columns", "select"};
    const char *typed = (const char *)agoge_settings_get_options_of(given, from);

    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        size_t index = index_of(options[i]);
        char *text = (char *)table_lookup(&given->options[index], from);
        if (text)
            store(settings, index, to, g_ref_string_acquire(text),
                  typed + agoge_option_get_entry(index)->offset);
    }
    if (agoge_settings_get_array(given, from))
        agoge_settings_set_array(settings, to, agoge_settings_get_array(given, from));
    else
        agoge_settings_set_value(settings, to, agoge_settings_get_value(given, from));
}

const AgogeOptions *agoge_settings_get_options(const AgogeSettings *settings)
{
    return &settings->typed;
}

const AgogeNamedOptions *agoge_settings_get_options_of(const AgogeSettings *settings,
                                                       const char *name)
{
    const AgogeNamedOptions *named = g_hash_table_lookup(settings->named, name);
    return named ? named : &named_defaults;
}

static const PairedTexts *table_of(const AgogeSettings *settings, const char *option)
{
    static const PairedTexts empty;
    size_t index;

    bool is_known = agoge_option_find(option, &index, NULL);
    g_return_val_if_fail(is_known, &empty);
    return &settings->options[index];
}

const char *agoge_settings_get(const AgogeSettings *settings, const char *option)
{
    return agoge_settings_get_list(settings, option)[0];
}

const char *const *agoge_settings_get_list(const AgogeSettings *settings, const char *option)
{
    return table_get_keys(table_of(settings, option));
}

const char *agoge_settings_get_named(const AgogeSettings *settings, const char *option,
                                     const char *name)
{
    return table_lookup(table_of(settings, option), name);
}

void agoge_settings_set_value(AgogeSettings *settings, const char *name, const char *text)
{
    g_hash_table_remove(settings->arrays, name);
    if (text)
        table_put(&settings->values, name, g_ref_string_new(text));
    else
        table_remove(&settings->values, name);
}

const char *agoge_settings_get_value(const AgogeSettings *settings, const char *name)
{
    return table_lookup(&settings->values, name);
}

void agoge_settings_set_array(AgogeSettings *settings, const char *name, AgogeArray *array)
{
    if (!array) {
        agoge_settings_set_value(settings, name, NULL);
        return;
    }
    g_hash_table_insert(settings->arrays, g_strdup(name), agoge_array_ref(array));
    table_put(&settings->values, name, NULL);
}

AgogeArray *agoge_settings_get_array(const AgogeSettings *settings, const char *name)
{
    return g_hash_table_lookup(settings->arrays, name);
}

const char *const *agoge_settings_get_value_names(const AgogeSettings *settings)
{
    return table_get_keys(&settings->values);
}

void agoge_settings_set_make_up_values(AgogeSettings *settings, bool make_up)
{
    settings->make_up_values = make_up;
}

void agoge_settings_let_overruns_through(AgogeSettings *settings, bool lets)
{
    settings->lets_overruns_through = lets;
}

bool agoge_settings_lets_overruns_through(const AgogeSettings *settings)
{
    return settings->lets_overruns_through;
}

const AgogeLook *agoge_settings_get_look(const AgogeSettings *settings, const char *name)
{
    return &agoge_settings_get_options_of(settings, name)->look;
}

const char *const *agoge_get_saving_options(void)
{
    static const char *const options[] = {"output", "frames", "picture", NULL};
    return options;
}

bool agoge_settings_saves_files(const AgogeSettings *settings)
{
    const char *const *option = agoge_get_saving_options();

    while (*option && !agoge_settings_get(settings, *option))
        option++;
    return *option != NULL;
}

void agoge_settings_clear_outputs(AgogeSettings *settings)
{
    for (const char *const *option = agoge_get_saving_options(); *option; option++)
        agoge_settings_set(settings, *option, NULL, NULL);
}

bool agoge_settings_may_make_up_values(const AgogeSettings *settings)
{
    return settings->make_up_values && !agoge_settings_saves_files(settings) &&
           !*settings->typed.expected;
}

static bool define_the_same(const char *a, const char *b)
{
    size_t length = strcspn(a, "=(");
    return length == strcspn(b, "=(") && strncmp(a, b, length) == 0;
}

/* A constant that is defined again would only earn a warning, so the earlier one goes. */
void agoge_settings_redefine(AgogeSettings *settings, const char *const *defines)
{
    for (; *defines; defines++) {
        g_auto(GStrv) earlier = g_strdupv((char **)settings->typed.defines);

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
    table_clear(&settings->step_texts);
    table_copy(&overrides->step_texts, &settings->step_texts);
    settings->make_up_values = overrides->make_up_values;
}

void agoge_settings_choose_device(AgogeSettings *settings, const AgogeDevice *device)
{
    g_autofree char *id = g_strdup_printf("%u:%u", device->platform_index, device->index);
    agoge_settings_set(settings, "device", id, NULL);
}
