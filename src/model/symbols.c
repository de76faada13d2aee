#include "model/symbols.h"

#include "model/body.h"
#include "model/each.h"
#include "model/type.h"

#define SYMBOLS_VARIANT "(ayayayayayav)"

AgogeSymbols *agoge_symbols_new(void)
{
    AgogeSymbols *symbols = g_new(AgogeSymbols, 1);

    *symbols = (AgogeSymbols){g_array_new(FALSE, FALSE, sizeof(AgogeSiteSymbol)),
                              g_array_new(FALSE, FALSE, sizeof(AgogeFunctionSymbol)),
                              g_array_new(FALSE, FALSE, sizeof(AgogeLoopSymbol)),
                              g_array_new(FALSE, FALSE, sizeof(AgogeVariableSymbol)),
                              g_array_new(FALSE, FALSE, sizeof(AgogeOperationSymbol)),
                              g_ptr_array_new()};
    return symbols;
}

void agoge_symbols_free(AgogeSymbols *symbols)
{
    if (!symbols)
        return;
    g_array_unref(symbols->sites);
    g_array_unref(symbols->functions);
    g_array_unref(symbols->loops);
    g_array_unref(symbols->variables);
    g_array_unref(symbols->operations);
    g_ptr_array_unref(symbols->types);
    g_free(symbols);
}

static GVariant *write_table(GArray *table)
{
    return agoge_table_to_variant(table->data,
                                  (size_t)table->len * g_array_get_element_size(table));
}

GVariant *agoge_symbols_to_variant(const AgogeSymbols *symbols)
{
    GVariantBuilder types;

    g_variant_builder_init(&types, G_VARIANT_TYPE("av"));
    for (guint i = 0; i < symbols->types->len; i++)
        g_variant_builder_add(&types, "v", agoge_type_to_variant(symbols->types->pdata[i]));
    return g_variant_new("(*****av)", write_table(symbols->sites), write_table(symbols->functions),
                         write_table(symbols->loops), write_table(symbols->variables),
                         write_table(symbols->operations), &types);
}

static void read_table(GArray *table, GVariant *variant, size_t index)
{
    size_t count;
    g_autofree void *rows =
        agoge_table_from_variant(variant, index, g_array_get_element_size(table), &count);

    g_array_append_vals(table, rows, count);
}

static bool is_none_or_below(uint32_t index, size_t length)
{
    return index == AGOGE_NO_SYMBOL || index < length;
}

static bool are_valid(const AgogeSymbols *symbols, size_t n_sites, size_t n_objects, size_t n_names)
{
    bool are = symbols->sites->len == n_sites && symbols->functions->len > 0 &&
               !g_ptr_array_find(symbols->types, NULL, NULL);

    for_each_in (const AgogeSiteSymbol, site, symbols->sites)
        are &= site->function < symbols->functions->len && MAX(site->step, site->block) < n_sites &&
               is_none_or_below(site->loop, symbols->loops->len) &&
               is_none_or_below(site->type, symbols->types->len) && (!site->lanes || site->lane);
    for_each_in (const AgogeFunctionSymbol, function, symbols->functions)
        are &= function->name < n_names && function->entry < n_sites;
    for_each_in (const AgogeLoopSymbol, loop, symbols->loops)
        are &= MAX(loop->start, loop->test) < n_sites &&
               is_none_or_below(loop->outer, (size_t)(loop - agoge_symbol_of_loop(symbols, 0)));
    for_each_in (const AgogeVariableSymbol, variable, symbols->variables)
        are &= variable->object < n_objects && variable->type < symbols->types->len &&
               is_none_or_below(variable->function, symbols->functions->len);
    for_each_in (const AgogeOperationSymbol, operation, symbols->operations)
        are &= operation->block < n_sites && MAX(operation->name, operation->literal) < n_names &&
               operation->type < AGOGE_N_ARITHMETIC_TYPES &&
               operation->kind < AGOGE_N_OPERATION_KINDS;
    return are;
}

AgogeSymbols *agoge_symbols_from_variant(GVariant *variant, size_t n_sites, size_t n_objects,
                                         size_t n_names)
{
    if (!g_variant_is_of_type(variant, G_VARIANT_TYPE(SYMBOLS_VARIANT)))
        return NULL;

    g_autoptr(AgogeSymbols) symbols = agoge_symbols_new();
    g_autoptr(GVariant) types = g_variant_get_child_value(variant, 5);

    read_table(symbols->sites, variant, 0);
    read_table(symbols->functions, variant, 1);
    read_table(symbols->loops, variant, 2);
    read_table(symbols->variables, variant, 3);
    read_table(symbols->operations, variant, 4);
    for (size_t i = 0; i < g_variant_n_children(types); i++) {
        g_autoptr(GVariant) type = NULL;
        g_variant_get_child(types, i, "v", &type);
        g_ptr_array_add(symbols->types, (gpointer)agoge_type_from_variant(type));
    }
    return are_valid(symbols, n_sites, n_objects, n_names) ? g_steal_pointer(&symbols) : NULL;
}
