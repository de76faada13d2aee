#include "protocol/analysis.h"

#include <string.h>

#include "model/rewrite.h"
#include "model/text.h"

#define RANGE "(ayuuuu)"
#define PROBLEM "(" RANGE "us)"
#define SYMBOL "(subssu" RANGE RANGE ")"
#define HINT "(ssuuu)"

static const char *const common_extensions[] = {
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    NULL,
};

static const AgogeDevice common_device = {
    .type = AGOGE_DEVICE_OTHER,
    .c_version = 120,
    .extensions = common_extensions,
    .has_images = true,
    .has_double = true,
    .address_bits = 64,
};

GVariant *agoge_dialect_to_variant(const AgogeDevice *device)
{
    return agoge_dialect_with_answers(device, NULL);
}

GVariant *agoge_dialect_with_answers(const AgogeDevice *device, const char *const *answers)
{
    static const char *const none[] = {NULL};

    if (!device)
        device = &common_device;
    return g_variant_new("(usu^as^asbbu^aay)", device->type,
                         device->platform_name ? device->platform_name : "", device->c_version,
                         device->extensions ? device->extensions : none,
                         device->c_features ? device->c_features : none, device->has_images,
                         device->has_double, device->address_bits, answers ? answers : none);
}

GVariant *agoge_input_to_variant(const char *const *paths, const char *const *texts,
                                 const char *const *options, GVariant *dialect)
{
    g_autofree char *directory = g_get_current_dir();
    return g_variant_new("(^ay^aay^aay^aay@" AGOGE_DIALECT_VARIANT ")", directory, paths, texts,
                         options, dialect);
}

bool agoge_input_from_variant(GVariant *variant, AgogeAnalysisInput *input)
{
    AgogeDevice *device = &input->device;
    gboolean has_images, has_double;

    *input = (AgogeAnalysisInput){0};
    g_variant_get(variant, "(^&ay^a&ay^a&ay^a&ay(u&su^a&s^a&sbbu^a&ay))", &input->directory,
                  &input->paths, &input->texts, &input->options, &device->type,
                  &device->platform_name, &device->c_version, &device->extensions,
                  &device->c_features, &has_images, &has_double, &device->address_bits,
                  &input->answers);
    device->has_images = has_images;
    device->has_double = has_double;
    return input->paths[0] &&
           g_strv_length((char **)input->paths) == g_strv_length((char **)input->texts);
}

void agoge_input_clear(AgogeAnalysisInput *input)
{
    g_free(input->paths);
    g_free(input->texts);
    g_free(input->options);
    g_free(input->answers);
    g_free((void *)input->device.extensions);
    g_free((void *)input->device.c_features);
}

/* One item of an answer to an editor. Its texts point into the variant. */
typedef struct {
    union {
        AgogeProblem problem;
        AgogeSymbol symbol;
        AgogeCallHint hint;
    };
    GVariant *variant;
} LanguageRecord;

const char *agoge_analysis_get_reply_type(uint32_t kind)
{
    if (kind == AGOGE_ANALYZE_QUESTION + AGOGE_QUESTION_PROBLEMS)
        return "a" PROBLEM;
    if (kind == AGOGE_ANALYZE_QUESTION + AGOGE_QUESTION_CALL)
        return "a" HINT;
    if (kind == AGOGE_ANALYZE_REWRITE)
        return AGOGE_REWRITE_VARIANT;
    return kind == AGOGE_ANALYZE_SIGNATURE ? "v" : "a" SYMBOL;
}

static GVariant *text_to_variant(const char *text)
{
    return g_variant_new_take_string(agoge_to_utf8(text ? text : "", -1));
}

static GVariant *range_to_variant(const AgogeRange *range)
{
    const AgogePlace *start = &range->start;
    return g_variant_new("(^ayuuuu)", start->file ? start->file : "", start->line, start->column,
                         range->end_line, range->end_column);
}

GVariant *agoge_problem_to_variant(const AgogeProblem *problem)
{
    return g_variant_new("(@" RANGE "u@s)", range_to_variant(&problem->range), problem->severity,
                         text_to_variant(problem->message));
}

GVariant *agoge_symbol_to_variant(const AgogeSymbol *symbol)
{
    return g_variant_new("(@sub@s@su@" RANGE "@" RANGE ")", text_to_variant(symbol->name),
                         symbol->kind, symbol->is_built_in, text_to_variant(symbol->detail),
                         text_to_variant(symbol->documentation), MAX(symbol->n_overloads, 1),
                         range_to_variant(&symbol->range), range_to_variant(&symbol->extent));
}

GVariant *agoge_call_hint_to_variant(const AgogeCallHint *hint)
{
    return g_variant_new("(@s@suuu)", text_to_variant(hint->label),
                         text_to_variant(hint->documentation), hint->active_param,
                         hint->active_start, hint->active_end);
}

static AgogeRange read_range(GVariant *record, size_t index)
{
    AgogeRange range;
    g_variant_get_child(record, index, "(^&ayuuuu)", &range.start.file, &range.start.line,
                        &range.start.column, &range.end_line, &range.end_column);
    if (!*range.start.file)
        range.start.file = NULL;
    return range;
}

static void read_problem(GVariant *variant, AgogeProblem *problem)
{
    g_variant_get(variant, "(*u&s)", NULL, &problem->severity, &problem->message);
    problem->severity = MIN(problem->severity, AGOGE_SEVERITY_ERROR);
    problem->range = read_range(variant, 0);
}

static void read_symbol(GVariant *variant, AgogeSymbol *symbol)
{
    gboolean is_built_in;

    g_variant_get(variant, "(&sub&s&su**)", &symbol->name, &symbol->kind, &is_built_in,
                  &symbol->detail, &symbol->documentation, &symbol->n_overloads, NULL, NULL);
    symbol->kind = MIN(symbol->kind, AGOGE_SYMBOL_KEYWORD);
    symbol->is_built_in = is_built_in;
    symbol->range = read_range(variant, 6);
    symbol->extent = read_range(variant, 7);
}

static void read_hint(GVariant *variant, AgogeCallHint *hint)
{
    g_variant_get(variant, "(&s&suuu)", &hint->label, &hint->documentation, &hint->active_param,
                  &hint->active_start, &hint->active_end);
    hint->active_end = MIN(hint->active_end, strlen(hint->label));
    hint->active_start = MIN(hint->active_start, hint->active_end);
}

static void record_free(gpointer data)
{
    LanguageRecord *record = data;
    g_variant_unref(record->variant);
    g_free(record);
}

GPtrArray *agoge_records_from_variant(GVariant *list)
{
    size_t count = g_variant_n_children(list);
    GPtrArray *records = g_ptr_array_new_full(count, record_free);

    for (size_t i = 0; i < count; i++) {
        LanguageRecord *record = g_new0(LanguageRecord, 1);
        record->variant = g_variant_get_child_value(list, i);
        if (g_variant_is_of_type(record->variant, G_VARIANT_TYPE(PROBLEM)))
            read_problem(record->variant, &record->problem);
        else if (g_variant_is_of_type(record->variant, G_VARIANT_TYPE(HINT)))
            read_hint(record->variant, &record->hint);
        else
            read_symbol(record->variant, &record->symbol);
        g_ptr_array_add(records, record);
    }
    return records;
}
