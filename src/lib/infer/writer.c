#include "lib/infer/writer.h"

#include "lib/infer/reach.h"

/* Whether somebody is found whose offset is `sought`. Later coordinates set their own ids. */
static bool seek(AgogeScene *scene, AgogeTouch touch, AgogeWide sought, bool ignores_guard,
                 AgogeWriter *writer)
{
    AgogeInputs inputs = scene->inputs[touch.offset];
    AgogeBox box;
    AgogeInterval distance;

    if (ignores_guard)
        touch.guard = AGOGE_EXPR_ONE;
    if (!agoge_goal_find_witness(scene, &(AgogeGoal){&touch, .sought = &sought}, 1, -1, &box,
                                 &distance))
        return false;
    for (unsigned d = 0; d < 3; d++)
        if (touch.axis == 0 || agoge_inputs_get_dimensions(inputs) >> d & 1)
            writer->work_item[d] = (size_t)agoge_box_get_global_ids(scene, &box, d).low;
    return true;
}

/* An image has one touch for each coordinate, in a row. */
static bool seek_pixel(AgogeScene *scene, const AgogeTouch *touch, size_t pixel, bool ignores_guard,
                       AgogeWriter *writer)
{
    const AgogeShape *shape = &scene->memories[touch->memory].shape;
    const AgogeTouch *end = scene->body->touches + scene->body->n_touches;
    for (unsigned axis = 0; axis < shape->rank; pixel /= shape->size[axis++], touch++)
        if (touch == end || touch->axis != axis ||
            !seek(scene, *touch, pixel % shape->size[axis], ignores_guard, writer))
            return false;
    return true;
}

static bool seek_element(AgogeScene *scene, const AgogeTouch *touch, size_t element,
                         bool ignores_guard, AgogeWriter *writer)
{
    const AgogeMemory *memory = &scene->memories[touch->memory];
    if (memory->is_image)
        return seek_pixel(scene, touch, element, ignores_guard, writer);

    /* A vstore starts some elements earlier, and the store of a field some bytes later. */
    AgogeWide start = (AgogeWide)element * memory->element_size;
    int64_t step = MIN(memory->element_size, touch->size);
    for (AgogeWide at = start + step - touch->size;
         step > 0 && at < start + memory->element_size && scene->fuel > 0; at += step)
        if (seek(scene, *touch, at, ignores_guard, writer))
            return true;
    return false;
}

bool agoge_plan_find_writer(const AgogePlan *plan, const AgogeWriterQuery *query,
                            AgogeWriter *writer)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    const AgogeGrid *grid = agoge_plan_get_grid(plan);
    AgogeShape offset = {3, {grid->offset[0], grid->offset[1], grid->offset[2]}};
    if (!agoge_kernel_get_body(kernel))
        return false;

    g_autoptr(AgogeScene) scene = agoge_scene_new(kernel, agoge_plan_get_drafted(plan, 0));
    const AgogeBody *body = scene->body;
    agoge_scene_read_arguments(scene, query->trusts_data, INT32_MAX);
    agoge_scene_set_policy(scene, query->trusts_data ? AGOGE_DATA_READ : AGOGE_DATA_IGNORED, false);
    if (!agoge_scene_set_grid(scene, grid->global, grid->local, &offset))
        return false;
    for (size_t i = body->n_touches; i-- > 0;) {
        const AgogeTouch *touch = &body->touches[i];
        if (touch->memory != query->argument || touch->use == AGOGE_USE_READ)
            continue;
        /* Behind a test of floats nothing is certain, but an index of its own is proof enough. */
        bool ignores_guard = query->ignores_guards || (scene->inputs[touch->guard].has_unknown &&
                                                       scene->inputs[touch->offset].items);
        if (seek_element(scene, touch, query->element, ignores_guard, writer)) {
            writer->place = agoge_body_get_place(body, touch->spot);
            return true;
        }
    }
    return false;
}

char *agoge_name_work_item(const size_t *id, unsigned rank)
{
    GString *text = g_string_new(rank > 1 ? "(" : "");
    for (unsigned d = 0; d < rank; d++)
        g_string_append_printf(text, "%s%zu", d ? ", " : "", id[d]);
    g_string_append(text, rank > 1 ? ")" : "");
    return g_string_free(text, FALSE);
}
