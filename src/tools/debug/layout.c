/* Where everything is in a recording. */
#include "model/each.h"
#include "tools/debug/debug.h"

/* About half a million steps. */
#define LOG_SIZE ((size_t)32 << 20)

#define CACHE_LINE 128

static size_t take(size_t *used, size_t size)
{
    size_t start = *used;

    *used += (size + 7) / 8 * 8;
    return start;
}

/* Returns the bytes of one event at each site, which no step can exceed. */
static size_t lay_out_sites(AgogeRecordingLayout *layout, const AgogeSymbols *symbols)
{
    size_t largest_step = 0;

    for (guint i = 0; i < symbols->sites->len; i++) {
        const AgogeSiteSymbol *site = agoge_symbol_of_site(symbols, i);
        size_t state = take(&layout->state_size, sizeof(AgogeSiteState) + site->size);

        layout->sites[i] = (AgogeSiteLayout){
            site->role,  (unsigned)state,         site->size, site->extent, site->lane,
            site->lanes, .is_copy = site->is_copy};
        largest_step += agoge_event_size(site->size);
    }
    for_each_in (const AgogeLoopSymbol, loop, symbols->loops)
        layout->sites[loop->start].test = loop->test;
    return largest_step;
}

static void lay_out_variables(AgogeRecordingLayout *layout, const AgogeSymbols *symbols)
{
    for_each_in (const AgogeVariableSymbol, variable, symbols->variables) {
        const AgogeType *type = symbols->types->pdata[variable->type];
        size_t size = variable->bounds ? sizeof(AgogePointerValue) : type->size;

        if (variable->function != AGOGE_NO_SYMBOL)
            layout->objects[variable->object] =
                (AgogeObjectLayout){take(&layout->state_size, 2 * size), size};
    }
}

static void lay_out_arguments(AgogeRecordingLayout *layout, const AgogeLegend *legend)
{
    const AgogeArgument *argument;

    for (size_t i = 0; (argument = agoge_plan_get_argument(legend->plan, i)); i++) {
        const AgogeParam *param = argument->param;
        if (param->kind != AGOGE_KIND_BUFFER && param->kind != AGOGE_KIND_IMAGE)
            continue;

        size_t element_size = param->type ? param->type->size : 1;
        size_t length = param->type ? legend->arguments[i].size / element_size
                                    : agoge_shape_get_length(&argument->shape);
        layout->objects[agoge_object_of_param(i)] = (AgogeObjectLayout){
            take(&layout->reads_size, length / 8 + 1), length, (unsigned)element_size};
    }
}

AgogeRecordingLayout agoge_recording_lay_out(const AgogeLegend *legend)
{
    const AgogeRewrite *rewrite = legend->rewrite;
    AgogeRecordingLayout layout = {.sites = g_new0(AgogeSiteLayout, rewrite->n_sites),
                                   .objects = g_new0(AgogeObjectLayout, rewrite->n_objects),
                                   .size = sizeof(AgogeRecording)};
    size_t largest_step = lay_out_sites(&layout, rewrite->symbols);

    lay_out_variables(&layout, rewrite->symbols);
    lay_out_arguments(&layout, legend);
    layout.head.sites = take(&layout.size, rewrite->n_sites * sizeof *layout.sites);
    layout.head.objects = take(&layout.size, rewrite->n_objects * sizeof *layout.objects);
    take(&layout.size, CACHE_LINE); /* between what is only read and what is written */
    layout.head.state = take(&layout.size, layout.state_size);
    layout.head.reads = take(&layout.size, layout.reads_size);
    layout.head.writers = take(&layout.size, AGOGE_MOST_WRITERS * sizeof(AgogeSoughtWrite));
    layout.head.log = take(&layout.size, LOG_SIZE + 2 * largest_step);
    layout.head.log_size = LOG_SIZE;
    return layout;
}

void agoge_recording_layout_clear(AgogeRecordingLayout *layout)
{
    g_free(layout->sites);
    g_free(layout->objects);
}
