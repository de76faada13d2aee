#include "entries.h"

#define TREND_SUFFIX " (history)"

AgogeEntry *agoge_entries_get(const GArray *entries, unsigned index)
{
    return index < entries->len ? &g_array_index(entries, AgogeEntry, index) : NULL;
}

AgogeEntry *agoge_entries_find(const GArray *entries, const char *key)
{
    AgogeEntry *entry;

    for (unsigned i = 0; (entry = agoge_entries_get(entries, i)); i++) {
        if (g_strcmp0(entry->key, key) == 0)
            break;
    }
    return entry;
}

AgogeEntry *agoge_entries_find_trend(const GArray *entries, const char *name)
{
    g_autofree char *key = g_strconcat(name, TREND_SUFFIX, NULL);
    return agoge_entries_find(entries, key);
}

static void add_entry(GArray *entries, AgogeEntry entry, AgogeArray *array)
{
    g_autofree char *key = g_strconcat(entry.name, entry.is_input ? NULL : entry.suffix, NULL);

    entry.key = g_intern_string(key);
    if (array && agoge_array_get_length(array) > 0 &&
        agoge_type_count_components(agoge_array_get_type(array)) > 0 &&
        !agoge_entries_find(entries, key))
        g_array_append_val(entries, entry);
}

/* A difference comes first, so that it is what a miss shows. */
static void list_result(GArray *entries, const AgogeResult *result)
{
    const AgogeArgument *argument;
    const AgogeMiss *miss;
    const char *trend;

    for (size_t i = 0; (miss = agoge_result_get_miss(result, i)); i++)
        add_entry(entries, (AgogeEntry){.name = miss->name, " (difference)", miss},
                  miss->difference);
    for (const char *const *name = agoge_result_get_names(result); *name; name++)
        add_entry(entries, (AgogeEntry){.name = *name}, agoge_result_get_array(result, *name));
    for (size_t i = 0; (trend = agoge_result_get_trend_name(result, i)); i++) {
        g_autofree char *key = g_strconcat(trend, TREND_SUFFIX, NULL);
        AgogeEntry entry = {g_intern_string(key), trend, TREND_SUFFIX, .is_trend = true};
        g_array_append_val(entries, entry);
    }
    for (size_t i = 0; (argument = agoge_result_get_argument(result, i)); i++) {
        const AgogeParam *param = argument->param;
        if (param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE)
            add_entry(entries, (AgogeEntry){.name = param->name, " (input)", .is_input = true},
                      agoge_result_get_array(result, param->name));
    }
}

/* An input as it was read takes the place of the plain one. */
void agoge_entries_list(GArray *entries, const AgogeResult *result, const GPtrArray *traced)
{
    g_array_set_size(entries, 0);
    if (result)
        list_result(entries, result);
    for (unsigned i = 0; i < traced->len; i++) {
        AgogeSubject *subject = traced->pdata[i];
        AgogeEntry entry = {subject->name, subject->name, subject->reads ? " (as read)" : NULL,
                            .traced = subject};
        AgogeEntry *plain = agoge_entries_find(entries, subject->name);
        if (plain && plain->is_input)
            *plain = (AgogeEntry){plain->key, entry.name, entry.suffix, NULL, subject, true};
        else
            add_entry(entries, entry, subject->original);
    }
}

static AgogeSubject *make_difference(const AgogeMiss *miss)
{
    g_autofree char *name = g_strdup_printf("|%s − expected|", miss->name);
    AgogeSubject *subject = agoge_subject_new(name, miss->difference);

    subject->role = AGOGE_SUBJECT_DIFFERENCE;
    agoge_subject_add_flag(subject, (AgogeFlag){miss->worst, AGOGE_SEVERITY_ERROR, "Worst:"});
    return subject;
}

static AgogeSubject *make_trend(const AgogeResult *result, const char *name)
{
    g_autoptr(AgogeArray) samples = agoge_result_copy_trend(result, name);
    AgogeSubject *subject = agoge_subject_new(name, samples);

    subject->role = AGOGE_SUBJECT_TREND;
    return subject;
}

AgogeSubject *agoge_entry_make_subject(const AgogeEntry *entry, const AgogeResult *result)
{
    if (entry->traced)
        return agoge_subject_ref(entry->traced);
    if (entry->miss)
        return make_difference(entry->miss);
    return entry->is_trend ? make_trend(result, entry->name)
                           : agoge_subject_new_from_result(result, entry->name);
}
