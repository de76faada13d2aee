#include "reach/writer.h"

#include "reach/reach.h"

/* Finds a work-item whose offset is `sought`. An image's later coordinates set only the ids that
 * they depend on. */
static bool seek(AgogeScene *scene, AgogeBodyAccess access, AgogeWide sought, bool ignores_guard,
                 AgogeWriter *writer)
{
    if (ignores_guard)
        access.guard = AGOGE_EXPR_ONE;
    AgogeWitness found =
        agoge_goal_find_witness(scene, &(AgogeGoal){&access, .sought = &sought}, 1, -1);

    for (unsigned d = 0; found.is_found && d < 3; d++)
        if (access.axis == 0 || agoge_inputs_get_dimensions(scene->inputs[access.offset]) >> d & 1)
            writer->work_item[d] = (size_t)agoge_box_get_global_ids(scene, &found.item, d).low;
    return found.is_found;
}

/* An image has one access for each coordinate, in a row. */
static bool seek_pixel(AgogeScene *scene, const AgogeBodyAccess *access, size_t pixel,
                       bool ignores_guard, AgogeWriter *writer)
{
    const AgogeShape *shape = &scene->memories[access->memory].shape;
    const AgogeBodyAccess *end = scene->body->accesses + scene->body->n_accesses;
    for (unsigned axis = 0; axis < shape->rank; pixel /= shape->size[axis++], access++)
        if (access == end || access->axis != axis ||
            !seek(scene, *access, pixel % shape->size[axis], ignores_guard, writer))
            return false;
    return true;
}

static bool seek_element(AgogeScene *scene, const AgogeBodyAccess *access, size_t element,
                         bool ignores_guard, AgogeWriter *writer)
{
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    if (memory->is_image)
        return seek_pixel(scene, access, element, ignores_guard, writer);

    /* A vstore starts some elements earlier, and the store of a field some bytes later. */
    AgogeWide start = (AgogeWide)element * memory->element_size;
    int64_t step = MIN(memory->element_size, access->size);
    for (AgogeWide at = start + step - access->size;
         step > 0 && at < start + memory->element_size && scene->work_left > 0; at += step)
        if (seek(scene, *access, at, ignores_guard, writer))
            return true;
    return false;
}

bool agoge_plan_find_writer(const AgogePlan *plan, const AgogeWriterQuery *query,
                            AgogeWriter *writer)
{
    g_autoptr(AgogeScene) scene = agoge_scene_of_plan(plan, query->trusts_data, INT32_MAX);
    if (!scene)
        return false;
    const AgogeBody *body = scene->body;
    agoge_scene_set_reads_data(scene, query->trusts_data);
    for (size_t i = body->n_accesses; i-- > 0;) {
        const AgogeBodyAccess *access = &body->accesses[i];
        if (access->memory != query->argument || access->use == AGOGE_USE_READ)
            continue;
        /* A guard that compares floats is never certain, so there an index with the id in it is
         * enough. */
        bool ignores_guard = query->ignores_guards || (scene->inputs[access->guard].has_unknown &&
                                                       scene->inputs[access->offset].items);
        if (seek_element(scene, access, query->element, ignores_guard, writer)) {
            writer->place = agoge_body_get_place(body, access->spot);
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
