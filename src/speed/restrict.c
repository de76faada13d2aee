#include "model/signature.h"
#include "speed/launch.h"

#define TALKS                                                                      \
    (AGOGE_TRAIT_ATOMICS | AGOGE_TRAIT_BARRIERS | AGOGE_TRAIT_SUB_GROUP_BARRIERS | \
     AGOGE_TRAIT_FENCES)

static bool reads_what_it_writes(const AgogeKernel *kernel)
{
    for (size_t i = 0; i < kernel->n_params; i++) {
        if (kernel->params[i]->kind == AGOGE_KIND_BUFFER &&
            kernel->params[i]->use & AGOGE_USE_READ && kernel->params[i]->use & AGOGE_USE_WRITTEN)
            return true;
    }
    return false;
}

bool agoge_may_round_otherwise(const AgogeLaunchFacts *facts)
{
    return (facts->traits & AGOGE_TRAIT_FLOATS && facts->may_reorder) ||
           facts->traits & AGOGE_TRAIT_LOOSE_PRODUCTS ||
           (facts->traits & AGOGE_TRAIT_STORED_PRODUCTS &&
            reads_what_it_writes(agoge_plan_get_kernel(facts->plan)));
}

static const char *explain_none(const AgogeLaunchFacts *facts, bool is_verified)
{
    const AgogeBody *body = agoge_kernel_get_body(agoge_plan_get_kernel(facts->plan));

    if (!body || body->outline.gave_up.line)
        return "the analysis cannot follow the kernel";
    if (facts->traits & AGOGE_TRAIT_UNTAME)
        return "the kernel has volatile memory, assembly, or pointers that come from data";
    if (is_verified || !agoge_may_round_otherwise(facts))
        return NULL;
    return facts->may_reorder ? "with these build options it could change the rounding"
                              : "it could change whether a product is fused with a later sum";
}

/* With `restrict`, a compiler may move an access past a barrier or an atomic. */
AgogeParamSet agoge_find_restricts(const AgogeLaunchFacts *facts, bool is_verified,
                                   const char **obstacle)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(facts->plan);
    AgogeParamSet set = 0;

    if ((*obstacle = explain_none(facts, is_verified)))
        return 0;
    for (size_t i = 0; i < kernel->n_params; i++) {
        const AgogeParam *param = kernel->params[i];
        if (param->kind != AGOGE_KIND_BUFFER)
            continue;
        if (facts->overlaps >> i & 1)
            *obstacle = "some buffers share memory";
        else if (facts->traits & TALKS && param->use & ~AGOGE_USE_READ)
            *obstacle = "work-items may talk through the buffers that they write";
        else
            set |= (AgogeParamSet)1 << i;
    }
    return set;
}

static bool is_in_buffer(const AgogeKernel *kernel, const AgogeBodyAccess *access)
{
    return access->memory < kernel->n_params &&
           kernel->params[access->memory]->kind == AGOGE_KIND_BUFFER;
}

static uint32_t find_outermost(const AgogeBody *body, uint32_t loop)
{
    while (loop != AGOGE_NO_LOOP && body->loops[loop].parent != AGOGE_NO_LOOP)
        loop = body->loops[loop].parent;
    return loop;
}

bool agoge_kernel_loads_after_store(const AgogeKernel *kernel)
{
    const AgogeBody *body = agoge_kernel_get_body(kernel);
    const AgogeBodyAccess *store = NULL;

    if (!body)
        return false;
    for_each_access (access, body) {
        if (!store && is_in_buffer(kernel, access) && access->use & AGOGE_USE_WRITTEN)
            store = access;
    }
    for_each_access (load, body) {
        if (store && is_in_buffer(kernel, load) && load->use == AGOGE_USE_READ &&
            load->memory != store->memory &&
            (load > store ||
             (load->loop != AGOGE_NO_LOOP &&
              find_outermost(body, load->loop) == find_outermost(body, store->loop))))
            return true;
    }
    return false;
}

bool agoge_kernel_indexes_by_data(const AgogeKernel *kernel)
{
    const AgogeBody *body = agoge_kernel_get_body(kernel);
    g_autofree bool *has_data = body ? g_new0(bool, body->n_nodes) : NULL;

    if (!body)
        return false;
    for_each_node (node, body)
        has_data[node - body->nodes] =
            node->op == AGOGE_OP_UNKNOWN ||
            (node->op == AGOGE_OP_LOAD && kernel->params[node->value]->kind != AGOGE_KIND_SCALAR &&
             node->type >= AGOGE_INT) ||
            (node->op >= AGOGE_OP_CAST && node->op <= AGOGE_OP_DIVIDE &&
             (has_data[node->a] || has_data[node->b]));
    for_each_access (access, body) {
        if (has_data[access->offset])
            return true;
    }
    return false;
}
