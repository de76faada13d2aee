/* From a launch's counts and samples to its lines, its accesses and its operations. */
#include <math.h>

#include "model/each.h"
#include "reach/footprint.h"
#include "tools/debug/trace.h"
#include "tools/profile/profile.h"

/* So many rounds can touch more lines than a core's nearest cache keeps. */
#define LONG_LOOP 64
#define NEAREST_CACHE_SIZE (32 << 10)

typedef struct {
    AgogeKernelStudy *study;
    const AgogeRewrite *rewrite;
    double *active_lanes; /* by site, for those that begin a block */
    GArray *lines;
} Counting;

static double get_active_lanes(const Counting *self, unsigned site)
{
    return self->active_lanes[agoge_symbol_of_site(self->rewrite->symbols, site)->block];
}

/* Of what is on one line, that which runs most often speaks for it. */
static AgogeProfiledLine *note_line(Counting *self, AgogePlace place, unsigned site)
{
    AgogeProfiledLine line = {{place.file, place.line},
                              self->study->sampling->executions[site],
                              get_active_lanes(self, site)};

    for_each_in (AgogeProfiledLine, known, self->lines) {
        if (known->place.file != place.file || known->place.line != place.line)
            continue;
        if (line.executions > known->executions) {
            known->executions = line.executions;
            known->active_lanes = line.active_lanes;
        }
        return known;
    }
    return &g_array_index(g_array_append_val(self->lines, line), AgogeProfiledLine,
                          self->lines->len - 1);
}

/* For each work-item. */
static double count_rounds(const Counting *self, unsigned site)
{
    const uint64_t *executions = self->study->sampling->executions;

    return (double)executions[site] /
           (double)executions[agoge_symbol_of_function(self->rewrite->symbols, 0)->entry];
}

static bool is_in_loop(const Counting *self, unsigned site)
{
    return agoge_symbol_of_site(self->rewrite->symbols, site)->loop != AGOGE_NO_SYMBOL ||
           count_rounds(self, site) > 8;
}

static void count_operation(Counting *self, const AgogeOperationSymbol *symbol)
{
    AgogeStudiedOperation operation = {
        symbol, agoge_place_of_site(self->rewrite, symbol->block),
        (double)self->study->sampling->executions[symbol->block] * symbol->count,
        get_active_lanes(self, symbol->block), is_in_loop(self, symbol->block)};

    operation.place = (AgogePlace){operation.place.file,
                                   (unsigned)MAX((int)operation.place.line + symbol->line, 1)};
    note_line(self, operation.place, symbol->block)->operations[symbol->type][symbol->kind] +=
        operation.count;
    g_array_append_val(self->study->operations, operation);
}

static void show_figures(AgogeProfiledAccess *shown, const AgogeRequestFigures *figures)
{
    bool is_local = shown->space == AGOGE_SPACE_LOCAL,
         is_atomic = shown->kind == AGOGE_TRACED_ATOMIC;

    shown->sectors = is_local ? NAN : figures->sectors;
    shown->least_sectors = is_local ? NAN : figures->least_sectors;
    shown->cache_lines = is_local ? NAN : figures->cache_lines;
    shown->bank_ways = is_local ? figures->bank_ways : NAN;
    shown->addresses = figures->addresses;
    shown->meeting = is_atomic ? figures->meeting : NAN;
    shown->meeting_in_launch =
        is_atomic && !is_local && figures->weight > 0 ? figures->busiest_address : NAN;
    shown->stride = figures->stride;
    shown->round_stride = figures->round_stride;
    shown->has_example = figures->weight > 0;
    memcpy(shown->example, figures->example, sizeof shown->example);
}

/* A site that no sampled warp got to is named by the first object that it may reach. */
static uint32_t find_object(const AgogeRewrite *rewrite, unsigned site)
{
    for_each_target (target, rewrite, &rewrite->sites[site]) {
        if (*target != AGOGE_OBJECT_NOTHING && rewrite->objects[*target].kind != AGOGE_OBJECT_PART)
            return *target;
    }
    return AGOGE_OBJECT_NOTHING;
}

/* `x[i] += 1` is a read and a write. */
static void count_access(Counting *self, unsigned site, uint32_t object, uint64_t executions)
{
    const AgogeSampling *sampling = self->study->sampling;
    const AgogeSiteSymbol *symbol = agoge_symbol_of_site(self->rewrite->symbols, site);
    AgogeStudiedAccess access = {
        .figures = agoge_figure_requests(sampling, site, object, (double)executions),
        .site = site,
        .is_in_loop = is_in_loop(self, site),
        .is_in_long_loop = count_rounds(self, site) > LONG_LOOP,
        .is_pixel = symbol->is_pixel};
    const AgogeArgument *argument = agoge_legend_find_argument(sampling->legend, object);
    unsigned use = self->rewrite->sites[site].use;
    double lanes = access.figures.weight > 0 ? access.figures.lanes
                                             : get_active_lanes(self, site) * AGOGE_WARP_SIZE;
    AgogeDiagnostic facts;

    g_free(agoge_legend_name_element(sampling->legend, object, 0, &facts));
    access.shown = (AgogeProfiledAccess){
        agoge_place_of_site(self->rewrite, site),
        g_intern_string(facts.argument),
        self->rewrite->objects[object].space,
        use & AGOGE_SITE_IS_ATOMIC ? AGOGE_TRACED_ATOMIC
        : use & AGOGE_SITE_READS   ? AGOGE_TRACED_READ
                                   : AGOGE_TRACED_WRITE,
        symbol->is_pixel && argument ? (unsigned)agoge_argument_get_element_size(argument)
                                     : agoge_site_get_span(symbol),
        executions,
        (double)executions / (isnan(lanes) ? AGOGE_WARP_SIZE : lanes)};
    if (access.shown.space == AGOGE_SPACE_PRIVATE || access.shown.executions == 0)
        return;

    double size = argument ? (double)(agoge_shape_get_length(&argument->shape) *
                                      agoge_argument_get_element_size(argument))
                           : INFINITY;
    access.stays_in_cache = size <= NEAREST_CACHE_SIZE && access.shown.kind == AGOGE_TRACED_READ &&
                            (double)access.shown.executions * access.shown.size >= 16 * size;
    access.is_in_constant_table = access.shown.space == AGOGE_SPACE_CONSTANT && !argument;
    show_figures(&access.shown, &access.figures);
    note_line(self, access.shown.place, site);
    g_array_append_val(self->study->accesses, access);
    if (access.shown.kind == AGOGE_TRACED_READ && use & AGOGE_SITE_WRITES) {
        access.shown.kind = AGOGE_TRACED_WRITE;
        g_array_append_val(self->study->accesses, access);
    }
}

static void count_accesses(Counting *self, unsigned site)
{
    const AgogeSampling *sampling = self->study->sampling;
    g_autofree double *weights = g_new0(double, self->rewrite->n_objects);
    double total = agoge_weigh_objects(sampling, site, weights);

    if (total == 0)
        count_access(self, site, find_object(self->rewrite, site), sampling->executions[site]);
    for (uint32_t object = 0; object < self->rewrite->n_objects; object++) {
        if (weights[object] > 0)
            count_access(
                self, site, object,
                (uint64_t)round((double)sampling->executions[site] * (weights[object] / total)));
    }
}

static double measure_span(const AgogeSpan *a, const AgogeSpan *b)
{
    return (double)MAX(a->end - a->first, b->end - b->first);
}

/* What has to come from memory or go there: the bytes that are asked for, but none twice. */
static void count_bytes(AgogeKernelStudy *study)
{
    const AgogeLegend *legend = study->sampling->legend;
    g_autofree AgogeFootprint *footprint = agoge_footprint_new(legend->plan, NULL, false);

    for (size_t i = 0; i < footprint->n_arguments; i++) {
        const AgogeArgumentFootprint *spans = &footprint->arguments[i];
        const AgogeArgument *argument = agoge_plan_get_argument(legend->plan, i);
        double requested[2] = {0};
        if (argument->param->kind != AGOGE_KIND_BUFFER && argument->param->kind != AGOGE_KIND_IMAGE)
            continue;

        double size = (double)agoge_argument_get_element_size(argument);
        double spanned[] = {size * measure_span(&spans->read, &spans->accumulated),
                            size * measure_span(&spans->written, &spans->accumulated)};
        for_each_in (const AgogeStudiedAccess, access, study->accesses) {
            unsigned way = access->shown.kind == AGOGE_TRACED_WRITE;
            if (access->figures.object != agoge_object_of_param(i))
                continue;
            requested[way] += agoge_symbol_of_site(legend->rewrite->symbols, access->site)->is_copy
                                  ? spanned[way]
                                  : (double)access->shown.executions * access->shown.size;
            if (access->shown.kind == AGOGE_TRACED_ATOMIC)
                requested[1] += (double)access->shown.executions * access->shown.size;
        }
        for (unsigned way = 0; way < 2; way++) {
            study->kernel->bytes += MIN(requested[way], spanned[way]);
            study->requested_bytes += requested[way];
            study->spanned_bytes += requested[way] > 0 ? spanned[way] : 0;
        }
    }
}

static int compare_places(const AgogePlace *a, const AgogePlace *b)
{
    return g_strcmp0(a->file, b->file) ?: (int)a->line - (int)b->line;
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    return compare_places(&((const AgogeProfiledLine *)a)->place,
                          &((const AgogeProfiledLine *)b)->place);
}

static int compare_accesses(gconstpointer first, gconstpointer second)
{
    const AgogeProfiledAccess *a = &((const AgogeStudiedAccess *)first)->shown,
                              *b = &((const AgogeStudiedAccess *)second)->shown;

    return compare_places(&a->place, &b->place)
               ?: (a->kind == AGOGE_TRACED_WRITE) - (b->kind == AGOGE_TRACED_WRITE);
}

void agoge_study_count(AgogeKernelStudy *study)
{
    const AgogeRewrite *rewrite = study->sampling->legend->rewrite;
    g_autofree double *active_lanes = g_new(double, rewrite->n_sites);
    Counting self = {study, rewrite, active_lanes,
                     g_array_new(FALSE, FALSE, sizeof(AgogeProfiledLine))};

    study->accesses = g_array_new(FALSE, FALSE, sizeof(AgogeStudiedAccess));
    study->operations = g_array_new(FALSE, FALSE, sizeof(AgogeStudiedOperation));
    for (unsigned site = 0; site < rewrite->n_sites; site++)
        active_lanes[site] =
            study->sampling->sites[site].counter < 0
                ? NAN
                : agoge_figure_requests(study->sampling, site, 0, 0).lanes / AGOGE_WARP_SIZE;
    for (unsigned site = 0; site < rewrite->n_sites; site++) {
        uint32_t role = agoge_symbol_of_site(rewrite->symbols, site)->role;
        if (agoge_role_is_step(role) && role != AGOGE_ROLE_RESUME)
            note_line(&self, agoge_place_of_site(rewrite, site), site);
        else if (rewrite->sites[site].kind == AGOGE_SITE_ACCESS && role != AGOGE_ROLE_NONE)
            count_accesses(&self, site);
    }
    for_each_in (const AgogeOperationSymbol, symbol, rewrite->symbols->operations)
        count_operation(&self, symbol);
    count_bytes(study);
    g_array_sort(study->accesses, compare_accesses);
    g_array_sort(self.lines, compare_lines);
    study->kernel->n_lines = self.lines->len;
    study->kernel->lines = (AgogeProfiledLine *)g_array_free(self.lines, FALSE);
}

void agoge_kernel_study_clear(AgogeKernelStudy *study)
{
    g_clear_pointer(&study->accesses, g_array_unref);
    g_clear_pointer(&study->operations, g_array_unref);
    g_free(study->vectorisation);
}
