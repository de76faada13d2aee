#include "exec/runner/stray.h"

#include <inttypes.h>

#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"
#include "reach/footprint.h"

AgogeLegend *agoge_legend_new(AgogeRewrite *rewrite, AgogePlan *plan)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    AgogeLegend *legend =
        g_rc_box_alloc0(sizeof *legend + kernel->n_params * sizeof *legend->arguments);

    legend->rewrite = agoge_rewrite_ref(rewrite);
    legend->plan = agoge_plan_ref(plan);
    for (size_t i = 0; i < kernel->n_params; i++)
        legend->arguments[i].name = g_intern_string(kernel->params[i]->name);
    return legend;
}

AgogeLegend *agoge_legend_ref(AgogeLegend *legend)
{
    return g_rc_box_acquire(legend);
}

static void legend_clear(gpointer data)
{
    AgogeLegend *legend = data;

    agoge_rewrite_unref(legend->rewrite);
    agoge_plan_unref(legend->plan);
}

void agoge_legend_unref(AgogeLegend *legend)
{
    if (legend)
        g_rc_box_release_full(legend, legend_clear);
}

/* A note comes from a device, whose kernel may have done anything. */
static const AgogeObject *get_object(const AgogeLegend *legend, uint32_t object)
{
    return &legend->rewrite->objects[object < legend->rewrite->n_objects ? object : 0];
}

const AgogeArgument *agoge_legend_find_argument(const AgogeLegend *legend, uint32_t object)
{
    return get_object(legend, object)->kind == AGOGE_OBJECT_ARGUMENT
               ? agoge_plan_get_argument(legend->plan, object - agoge_object_of_param(0))
               : NULL;
}

static const char *name_object(const AgogeLegend *legend, uint32_t object)
{
    const AgogeArgument *argument = agoge_legend_find_argument(legend, object);

    return argument ? legend->arguments[argument->param->index].name
                    : legend->rewrite->names[get_object(legend, object)->name];
}

static int64_t get_element_size(const AgogeLegend *legend, uint32_t object)
{
    const AgogeArgument *argument = agoge_legend_find_argument(legend, object);
    const AgogeType *type = argument ? argument->param->type : NULL;

    return (int64_t)(type ? type->size : MAX(get_object(legend, object)->element_size, 1));
}

static int64_t find_element(int64_t offset, int64_t size)
{
    return offset / size - (offset % size < 0);
}

char *agoge_legend_name_element(const AgogeLegend *legend, uint32_t object, int64_t offset,
                                AgogeDiagnostic *facts)
{
    facts->argument = name_object(legend, object);
    facts->has_index = true;
    facts->index = find_element(offset, get_element_size(legend, object));
    return g_strdup_printf("%s[%" PRId64 "]", facts->argument, facts->index);
}

static char *describe_pixel(const AgogeArgument *image, const AgogeNote *note, const char *name)
{
    int32_t position[] = {(int32_t)note->offset, (int32_t)(note->offset >> 32),
                          (int32_t)note->detail};
    g_autofree char *shape = agoge_shape_to_text(&image->shape);
    GString *text = g_string_new("the pixel (");

    for (unsigned axis = 0; axis < MIN(image->shape.rank, 3); axis++)
        agoge_append(text, "%s%d", axis ? ", " : "", position[axis]);
    agoge_append(text, "), outside '%s', which has %s pixels", name, shape);
    return g_string_free(text, FALSE);
}

/* Of an access that starts inside and goes on too far, the first element outside is named. */
static char *describe_element(const AgogeLegend *legend, const AgogeNote *note,
                              AgogeDiagnostic *facts)
{
    uint32_t whole = note->object & 0xffff, object = note->object >> 16 ?: whole;
    const AgogeArgument *argument = agoge_legend_find_argument(legend, object);
    const AgogeNamedArgument *own = argument ? &legend->arguments[argument->param->index] : NULL;
    int64_t step = get_element_size(legend, object), start = own ? (int64_t)own->window_start : 0;
    int64_t length = (int64_t)(own ? own->size : note->detail) / step;
    int64_t offset = note->offset < 0 ? note->offset : MAX(note->offset, (int64_t)note->detail);
    g_autofree char *element =
        agoge_legend_name_element(legend, object, (int64_t)((uint64_t)start + offset), facts);
    const char *name = facts->argument, *outer = name_object(legend, whole);
    const char *side = facts->index < 0 ? "before the start" : "past the end";
    const char *plural = length == 1 ? "" : "s";

    if (facts->index >= 0 && facts->index < length)
        return g_strdup_printf("%s, outside the part of '%s' that the split gives this device",
                               element, name);
    if (!*name) {
        facts->argument = *outer ? outer : NULL;
        facts->has_index = false;
        return g_strdup_printf("element %" PRId64 " of %s%s%s, which has %" PRId64, facts->index,
                               *outer ? "a row of '" : "a vector", outer, *outer ? "'" : "",
                               length);
    }
    if (object != whole)
        return g_strdup_printf("%s in '%s', %s of '%s', which has %" PRId64 " element%s", element,
                               outer, side, name, length, plural);
    return g_strdup_printf("%s, %s of '%s', which has %" PRId64 " element%s", element, side, name,
                           length, plural);
}

static const AgogeSite *get_site(const AgogeLegend *legend, const AgogeNote *note)
{
    return &legend->rewrite->sites[note->site < legend->rewrite->n_sites ? note->site : 0];
}

char *agoge_legend_describe_stray(const AgogeLegend *legend, const AgogeNote *note,
                                  AgogeDiagnostic *facts, const char **advice)
{
    const AgogeArgument *argument = agoge_legend_find_argument(legend, note->object);

    *facts = (AgogeDiagnostic){agoge_rewrite_get_place(legend->rewrite, get_site(legend, note)),
                               .argument = argument ? name_object(legend, note->object) : NULL};
    *advice = "";
    if (note->object == AGOGE_OBJECT_NOTHING)
        return g_strdup("through a pointer that is null or has no value");
    if (argument && argument->is_null)
        return g_strdup_printf("through '%s', which is null", facts->argument);
    if (argument && argument->param->kind == AGOGE_KIND_IMAGE)
        return describe_pixel(argument, note, facts->argument);

    char *text = describe_element(legend, note, facts);
    facts->remedy = argument && facts->index >= 0 ? "size" : NULL;
    if (argument && facts->remedy && argument->origin == AGOGE_ORIGIN_GUESSED)
        *advice = agoge_word_advice(AGOGE_ADVICE_REPLACE_GUESS, facts->argument);
    return text;
}

char *agoge_legend_name_item(const AgogeLegend *legend, const AgogeNote *note)
{
    size_t id[] = {note->item[0], note->item[1], note->item[2]};
    return agoge_name_work_item(id, agoge_plan_get_grid(legend->plan)->rank);
}

bool agoge_legend_fail(const AgogeLegend *legend, const AgogeNote *note, GError **error)
{
    AgogeDiagnostic facts;
    const char *advice;
    g_autofree char *what = agoge_legend_describe_stray(legend, note, &facts, &advice);
    g_autofree char *item = agoge_legend_name_item(legend, note);
    bool reads = !(get_site(legend, note)->use & (AGOGE_SITE_WRITES | AGOGE_SITE_IS_ATOMIC));

    return agoge_fail_with(
        error, AGOGE_ERROR_OVERRUN, &facts, "kernel '%s' %s %s, in work-item %s%s",
        agoge_plan_get_kernel(legend->plan)->name, reads ? "read" : "wrote", what, item, advice);
}
