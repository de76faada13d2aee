#include "tools/check/target.h"

#include <inttypes.h>
#include <string.h>

#define PRIVATE_OFFSET_BITS 32

bool agoge_log_entry_get_address(const AgogeLogEntry *entry, uint64_t *address)
{
    const char *number = strstr(entry->headline, " 0x");

    *address = number ? g_ascii_strtoull(number, NULL, 16) : 0;
    return number != NULL;
}

AgogePlace agoge_log_site_get_place(const AgogeLogSite *site, const AgogeTrial *trial,
                                    const AgogeSource *source)
{
    AgogePlace place = {agoge_source_find_path(source, site->file), site->line, site->column};

    /* The compiler shortens a path that shares folders with the working directory. */
    for (const char *const *file = source->paths; site->file && *file; file++) {
        g_autofree char *ending = g_strconcat("/", site->file, NULL);
        if (!place.file && g_str_has_suffix(*file, ending))
            place.file = *file;
    }
    return place.file && place.line ? place : trial->kernel->place;
}

static char *match(const char *pattern, const char *text, int group)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return text && g_regex_match(regex, text, 0, &found) ? g_match_info_fetch(found, group) : NULL;
}

/* The log gives no names, but its column is that of a load's array, or of a store's operator. */
static char *read_name(const AgogeSource *source, const AgogePlace *place)
{
#define SUBSCRIPTS "((?:\\s*(\\[(?:[^\\[\\]]|(?3))*\\]))+)"
    g_autofree char *line = agoge_source_quote(source, place);
    if (!line || place->column == 0 || place->column > strlen(line))
        return NULL;

    char *at = line + place->column - 1;
    char *name =
        match("^(?:(?:atom|vload)\\w*\\s*\\(\\s*&?\\s*)?([A-Za-z_]\\w*)\\s*[\\[,+)]", at, 1);
    *at = '\0';
    return name ? name : match("([A-Za-z_]\\w*)" SUBSCRIPTS "(?:\\.\\w+)*\\s*$", line, 1);
#undef SUBSCRIPTS
}

/* The size of what a load or a store moves, or 0. */
static size_t read_size(const char *instruction)
{
    static const char pattern[] =
        "\\b(?:load|store|call spir_func) (?:volatile )?(?:<(\\d+) x )?(i\\d+|half|float|double)";
    g_autofree char *width = match(pattern, instruction, 1);
    g_autofree char *scalar = match(pattern, instruction, 2);
    if (!scalar)
        return 0;

    size_t size = *scalar == 'i' ? g_ascii_strtoull(scalar + 1, NULL, 10) / 8
                                 : agoge_type_from_name(scalar)->size;
    return size * MAX(g_ascii_strtoull(width, NULL, 10), 1);
}

static const AgogeParam *find_memory(const AgogeTrial *trial, uint64_t number)
{
    for (size_t i = 0; i < trial->kernel->n_params; i++) {
        if (agoge_trial_owns_memory(trial, i) && number-- == 0)
            return trial->kernel->params[i];
    }
    return NULL;
}

static void name_by_source(AgogeTarget *target, const AgogeLogEntry *entry, const AgogeTrial *trial,
                           const AgogeSource *source)
{
    for (size_t i = 0; !target->name && i < G_N_ELEMENTS(entry->sites); i++) {
        AgogePlace place = agoge_log_site_get_place(&entry->sites[i], trial, source);
        target->name = entry->sites[i].file ? read_name(source, &place) : NULL;
    }
    const AgogeParam *param =
        target->name ? agoge_kernel_find_param(trial->kernel, target->name, NULL) : NULL;
    if (param && param->kind == AGOGE_KIND_LOCAL)
        target->param = param;
}

static void set_index(AgogeTarget *target, const AgogeTrial *trial, int64_t offset, size_t size)
{
    const AgogeParam *param = target->param;
    const AgogeArray *value = param ? trial->values->pdata[param->index] : NULL;

    if (param) {
        size = (param->type ? param->type : agoge_array_get_type(value))->size;
        target->length = value ? agoge_array_get_size(value) / size
                               : agoge_shape_get_length(
                                     &agoge_plan_get_argument(trial->plan, param->index)->shape);
    }
    target->has_index = target->name && size > 0;
    if (target->has_index)
        target->index = (offset - (offset < 0 ? (int64_t)size - 1 : 0)) / (int64_t)size;
}

AgogeTarget agoge_target_find(const AgogeLogEntry *entry, const AgogeTrial *trial,
                              const AgogeSimulated *outcome)
{
    AgogeTarget target = {.place = agoge_log_site_get_place(entry->sites, trial, outcome->source)};
    bool is_private = strstr(entry->headline, "private memory");
    bool is_local = strstr(entry->headline, "local memory");
    unsigned bits = is_private ? PRIVATE_OFFSET_BITS : AGOGE_OCLGRIND_OFFSET_BITS;
    uint64_t address;
    bool has_address = agoge_log_entry_get_address(entry, &address);

    /* A negative index borrows from the buffer's number, so the nearest start is the buffer's. */
    uint64_t number = (address + (UINT64_C(1) << (bits - 1))) >> bits;
    if (has_address && !is_private && !is_local)
        target.param = find_memory(trial, number - outcome->first_buffer);
    if (target.param)
        target.name = g_strdup(target.param->name);
    else if (!has_address || number > 0)
        name_by_source(&target, entry, trial, outcome->source);
    if (number > 0)
        set_index(&target, trial, (int64_t)(address - (number << bits)),
                  read_size(entry->sites[0].instruction));

    if (target.has_index)
        target.text = g_strdup_printf("%s[%" PRId64 "]", target.name, target.index);
    else if (target.name)
        target.text = g_strdup_printf("'%s'", target.name);
    else
        target.text = g_strconcat(is_private ? "private"
                                  : is_local ? "local"
                                             : "global",
                                  " memory", NULL);
    return target;
}

void agoge_target_clear(AgogeTarget *target)
{
    g_free(target->name);
    g_free(target->text);
}
