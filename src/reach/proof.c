#include "reach/proof.h"

#include "reach/reach.h"

/* A proof only saves time, so it is not worth a long search. */
#define WORK_FOR_AN_ACCESS (AGOGE_MOST_WORK / 200)
#define WORK_FOR_ALL (AGOGE_MOST_WORK / 10)

size_t agoge_kernel_count_memories(const AgogeKernel *kernel)
{
    const AgogeBody *body = agoge_kernel_get_body(kernel);
    return kernel->n_params + (body ? body->n_arrays : 0);
}

static bool stays_inside(AgogeScene *scene, const AgogeBodyAccess *access)
{
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    int64_t room = memory->is_image ? (int64_t)memory->shape.size[access->axis] : memory->size;

    if (memory->is_image &&
        agoge_body_has_hint(scene->body, AGOGE_HINT_INTERPOLATED, memory->argument->param))
        return false;

    return agoge_goal_never_passes(scene, &(AgogeGoal){access}, -1, 0) &&
           agoge_goal_never_passes(scene, &(AgogeGoal){access}, 1, room - access->size);
}

bool *agoge_plan_prove(const AgogePlan *plan, uint64_t iterations)
{
    const AgogeDraft *draft = agoge_plan_get_draft(plan);
    size_t count = agoge_kernel_count_memories(draft->kernel);
    bool *proof = g_new0(bool, count + 1);
    g_autoptr(AgogeScene) scene = iterations - 1 <= INT32_MAX
                                      ? agoge_scene_of_launch(draft, false, (int64_t)iterations - 1)
                                      : NULL;
    if (!scene || scene->body->outline.gave_up.line)
        return proof;

    for (size_t i = 0; i < count; i++)
        proof[i] = true;
    for (size_t i = 0; i < scene->n_null_accesses; i++)
        proof[scene->null_accesses[i].memory] = false;

    int64_t work_left = WORK_FOR_ALL;
    for_each_access (access, scene->body) {
        int64_t share = CLAMP(work_left, WORK_FOR_AN_ACCESS / 100, WORK_FOR_AN_ACCESS);
        scene->work_left = share;
        proof[access->memory] = proof[access->memory] && stays_inside(scene, access);
        work_left -= share - scene->work_left;
    }
    return proof;
}

bool agoge_plan_overruns_with_local(const AgogePlan *plan, const AgogeShape *local)
{
    g_autoptr(AgogeScene) scene = agoge_scene_of_launch(agoge_plan_get_draft(plan), false, 0);
    if (!scene || !agoge_body_knows_groups(scene->body))
        return false;

    for (unsigned d = 0; d < local->rank; d++)
        agoge_scene_decide(scene, AGOGE_SLOT_LOCAL + d, (int64_t)local->size[d]);
    for_each_access (access, scene->body) {
        const AgogeSceneMemory *memory = &scene->memories[access->memory];
        scene->work_left = WORK_FOR_AN_ACCESS;
        if (!memory->argument && memory->space == AGOGE_SPACE_LOCAL &&
            agoge_goal_find_witness(scene, &(AgogeGoal){access}, 1, memory->size - access->size)
                .is_found)
            return true;
    }
    return false;
}

/* Several arrays may have one name. */
static bool is_array_proven(const AgogeKernel *kernel, const char *name, const bool *proof)
{
    const AgogeBody *body = agoge_kernel_get_body(kernel);
    bool is_known = false;

    for (size_t i = 0; body && i < body->n_arrays; i++) {
        if (!g_str_equal(body->names[body->arrays[i].name], name))
            continue;
        if (!proof[kernel->n_params + i])
            return false;
        is_known = true;
    }
    return is_known;
}

static bool is_target_proven(const AgogeRewrite *rewrite, const AgogeSite *site, uint32_t target,
                             const AgogePlan *plan, const bool *proof)
{
    const AgogeObject *object = &rewrite->objects[target];

    switch (object->kind) {
    case AGOGE_OBJECT_ARGUMENT:
        return proof[target - agoge_object_of_param(0)];
    case AGOGE_OBJECT_ARRAY:
        return !site->may_stray ||
               is_array_proven(agoge_plan_get_kernel(plan), rewrite->names[object->name], proof);
    case AGOGE_OBJECT_VARIABLE:
    case AGOGE_OBJECT_PART:
        return !site->may_stray;
    default:
        return object->kind == AGOGE_OBJECT_SAMPLER;
    }
}

static bool is_clamped(const AgogeRewrite *rewrite, const AgogeSite *site, const AgogePlan *plan)
{
    bool is = site->use & AGOGE_SITE_IS_SAMPLED;

    for_each_target (target, rewrite, site) {
        const AgogeObject *object = &rewrite->objects[*target];
        const AgogeArgument *argument =
            object->kind == AGOGE_OBJECT_ARGUMENT
                ? agoge_plan_get_argument(plan, *target - agoge_object_of_param(0))
                : NULL;
        if (object->kind == AGOGE_OBJECT_SAMPLER)
            is &= (object->size & AGOGE_SAMPLER_ADDRESSING) != 0;
        if (argument && argument->param->kind == AGOGE_KIND_SAMPLER)
            is &= argument->sampler.addressing != AGOGE_ADDRESS_NONE;
    }
    return is;
}

bool agoge_site_is_proven(const AgogeRewrite *rewrite, const AgogeSite *site, const AgogePlan *plan,
                          const bool *proof)
{
    if (site->kind != AGOGE_SITE_ACCESS || is_clamped(rewrite, site, plan))
        return true;
    for_each_target (target, rewrite, site) {
        if (!is_target_proven(rewrite, site, *target, plan, proof))
            return false;
    }
    return site->n_targets > 0;
}
