/* A variable over the whole grid. Each step on its line copies it out, in a build of its own. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "formats/layout.h"
#include "model/array.h"
#include "model/each.h"
#include "model/error.h"
#include "model/extent.h"
#include "model/number.h"
#include "model/text.h"
#include "tools/debug/trace.h"

/* The probes of one launch. */
typedef struct {
    const AgogeRewrite *rewrite;
    GPtrArray *texts; /* by site: a GString with what it does */
    bool *is_probed;  /* by object */
    size_t size;      /* for each work-item, so far */
} Probing;

static bool names_file(const char *path, const char *given)
{
    size_t length = strlen(path), tail = strlen(given);

    return g_str_has_suffix(path, given) && (tail == length || path[length - tail - 1] == '/');
}

static bool is_at(const AgogeRewrite *rewrite, unsigned site, const AgogePlace *line)
{
    const AgogeSiteSymbol *symbol = agoge_symbol_of_site(rewrite->symbols, site);
    AgogePlace place = agoge_rewrite_get_place(rewrite, &rewrite->sites[site]);

    return agoge_role_is_step(symbol->role) && symbol->role != AGOGE_ROLE_RESUME && place.file &&
           names_file(place.file, line->file) && line->line >= place.line &&
           line->line <= place.line + symbol->n_lines;
}

static const AgogeType *get_type(const AgogeRewrite *rewrite, const AgogeVariableSymbol *variable)
{
    return variable->bounds ? agoge_type_number(AGOGE_LONG, 1)
                            : rewrite->symbols->types->pdata[variable->type];
}

static bool explain_absence(const AgogeRewrite *rewrite, const AgogeProbeRequest *probe,
                            const char *kernel, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    bool has_code = false;

    for (unsigned site = 0; site < rewrite->n_sites; site++) {
        if (!is_at(rewrite, site, &probe->line))
            continue;

        g_autoptr(GPtrArray) variables = agoge_list_variables_at(rewrite, site);
        has_code = true;
        for (guint i = 0; i < variables->len; i++) {
            char *name =
                rewrite->names
                    [rewrite->objects[((AgogeVariableSymbol *)variables->pdata[i])->object].name];
            if (!g_ptr_array_find(names, name, NULL))
                g_ptr_array_add(names, name);
        }
    }

    g_autofree char *hint =
        agoge_hint(probe->variable, (const char *const *)names->pdata, "it has");
    return has_code ? agoge_fail(error, AGOGE_ERROR_INPUT, "line %u has no private variable '%s'%s",
                                 probe->line.line, probe->variable, hint)
                    : agoge_fail(error, AGOGE_ERROR_INPUT,
                                 "kernel '%s' has no statement at line %u of %s", kernel,
                                 probe->line.line, probe->line.file);
}

/* Returns the variable's type, or NULL. If a line has two of that name, the first one counts. */
static const AgogeType *add_probe(Probing *self, const AgogeProbeRequest *probe)
{
    const AgogeRewrite *rewrite = self->rewrite;
    const AgogeType *type = NULL;

    for (unsigned site = 0; site < rewrite->n_sites; site++) {
        const AgogeVariableSymbol *variable =
            is_at(rewrite, site, &probe->line)
                ? agoge_find_variable_at(rewrite, site, probe->variable)
                : NULL;
        if (!variable || (type && get_type(rewrite, variable) != type))
            continue;

        GString *text = self->texts->pdata[site];
        type = get_type(rewrite, variable);
        self->is_probed[variable->object] = true;
        if (variable->bounds)
            agoge_append(text, " AGOGE_PROBE_POINTER(%zuUL, %u, agoge_bounds_%u, %s)", self->size,
                         variable->space, variable->bounds, probe->variable);
        else
            agoge_append(text, " AGOGE_PROBE%s(%zuUL, %zu, %s)",
                         type->kind == AGOGE_TYPE_ARRAY ? "_ARRAY" : "", self->size, type->size,
                         probe->variable);
    }
    self->size += type ? type->size + 1 : 0;
    return type;
}

static void free_text(gpointer text)
{
    g_string_free(text, TRUE);
}

/* An array's own axes come before those of the grid. */
static AgogeArray *make_values(const AgogeType *type, const AgogeGrid *grid, GError **error)
{
    AgogeShape shape = {grid->rank, {grid->global[0], grid->global[1], grid->global[2]}};

    for (; type->kind == AGOGE_TYPE_ARRAY; type = type->element) {
        if (shape.rank == AGOGE_MAX_RANK)
            return agoge_fail_null(error, AGOGE_ERROR_INPUT, "a %s has too many axes to be shown",
                                   type->name);
        shape = agoge_shape_with_first_axis(&shape, type->length);
    }
    return agoge_array_new(type, &shape, error);
}

static bool is_real(const AgogeType *type)
{
    return type->kind == AGOGE_TYPE_NUMBER && agoge_scalar_is_float(type->scalar);
}

/* Floats of work-items that never got there become NaN. */
static void take_values(AgogeProbeRequest *probe, const uint8_t *bytes, size_t n_items)
{
    const AgogeType *type = agoge_array_get_type(probe->values);
    size_t size = agoge_array_get_size(probe->values), each = size / n_items;
    uint8_t *values = memcpy(agoge_array_get_data(probe->values), bytes, size);
    size_t lane = is_real(type) ? agoge_scalar_get_size(type->scalar) : 0;

    for (size_t item = 0; item < n_items; item++) {
        probe->n_reached += bytes[size + item] != 0;
        for (size_t at = 0; lane && !bytes[size + item] && at < each; at += lane)
            agoge_number_convert(AGOGE_DOUBLE, &(double){NAN}, type->scalar,
                                 values + item * each + at, NULL);
    }
}

/* Bytes of 255 make a NaN in every floating type. */
static void define_blanks(const Probing *self, GString *defines)
{
    const AgogeRewrite *rewrite = self->rewrite;

    for_each_in (const AgogeVariableSymbol, variable, rewrite->symbols->variables) {
        const AgogeType *whole = rewrite->symbols->types->pdata[variable->type], *type = whole;
        while (type->kind == AGOGE_TYPE_ARRAY)
            type = type->element;

        agoge_append(defines, "#define AGOGE_BLANKS_%u", variable->object);
        if (self->is_probed[variable->object] && !variable->bounds)
            agoge_append(defines, " AGOGE_BLANK(%zu, %d, %s)", whole->size, is_real(type) ? 255 : 0,
                         rewrite->names[rewrite->objects[variable->object].name]);
        g_string_append_c(defines, '\n');
    }
}

static char *plan_probes(AgogeHalt *halt, AgogeProbeRequest *probes, size_t count, size_t *size,
                         GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free_text);
    Probing self = {agoge_rewrite_for_trace(halt->job, halt->task, error), texts};
    if (!self.rewrite)
        return NULL;

    g_autofree bool *is_probed = self.is_probed = g_new0(bool, self.rewrite->n_objects);
    for (size_t site = 0; site < self.rewrite->n_sites; site++)
        g_ptr_array_add(texts, g_string_new(NULL));
    for (AgogeProbeRequest *probe = probes; probe < probes + count; probe++) {
        probe->line.file = g_intern_string(probe->line.file ?: halt->task->kernel->place.file);

        const AgogeType *type = add_probe(&self, probe);
        if (!type)
            return explain_absence(self.rewrite, probe, halt->task->kernel->name, error), NULL;
        if (!(probe->values = make_values(type, &halt->task->grid, error)))
            return NULL;
    }

    GString *defines = g_string_new(NULL);
    for (guint site = 0; site < texts->len; site++)
        agoge_append(defines, "#define AGOGE_PROBES_%u%s\n", site,
                     ((GString *)texts->pdata[site])->str);
    define_blanks(&self, defines);
    *size = self.size;
    return g_string_free(defines, FALSE);
}

bool agoge_halt_probe(AgogeHalt *halt, AgogeProbeRequest *probes, size_t count, char **difference,
                      GError **error)
{
    if (halt->is_endless)
        return agoge_fail(error, AGOGE_ERROR_TIMEOUT,
                          "the launch timed out, so not every work-item has a last value");
    if (!agoge_halt_learn_outcome(halt, error) || !agoge_halt_reset(halt, error))
        return false;

    size_t size, n_items = agoge_count_items(halt->task->grid.global);
    g_autofree char *defines = plan_probes(halt, probes, count, &size, error);
    g_autoptr(AgogeRecorder) recorder =
        defines ? agoge_recorder_new(
                      halt->job, halt->task,
                      &(AgogeRecorderRequest){AGOGE_RECORDS_PROBES, NULL, defines, size * n_items},
                      error)
                : NULL;
    if (!recorder || !agoge_recorder_launch(recorder, NULL, NULL, halt->name.round, error))
        return false;

    const uint8_t *bytes = agoge_array_get_data(recorder->memory->array);
    for (size_t i = 0; i < count; bytes += agoge_array_get_size(probes[i++].values) + n_items)
        take_values(&probes[i], bytes, n_items);
    return agoge_halt_compare(halt, difference, error);
}

char *agoge_probe_explain_gaps(const AgogeProbeRequest *probe, const AgogeGrid *grid)
{
    const AgogeType *type = agoge_array_get_type(probe->values);
    size_t n_items = agoge_count_items(grid->global);

    if (probe->n_reached == n_items)
        return NULL;
    return g_strdup_printf("%" PRIu64
                           " of %zu work-items never got to line %u, and show %s for '%s'",
                           n_items - probe->n_reached, n_items, probe->line.line,
                           is_real(type) ? "NaN" : "0", probe->variable);
}

AgogeArray *agoge_trace_probe(AgogeTrace *trace, const char *variable, const AgogePlace *line,
                              char **remark, GError **error)
{
    AgogeProbeRequest probe = {variable, *line};

    *remark = NULL;
    if (!agoge_halt_probe(trace->halt, &probe, 1, &trace->difference, error))
        return agoge_array_unref(probe.values), NULL;
    *remark = agoge_probe_explain_gaps(&probe, &trace->halt->task->grid);
    return probe.values;
}
