/* A project's steps and loops as a tree, with their times. */
#include <agoge/unstable/simulation.h>

#include "model/each.h"
#include "model/signature.h"
#include "report/result.h"

/* Loops that list each other several times can make a tree of any size. */
#define MOST_NODES 500

static const char *get_text(const AgogeKey *key)
{
    return key ? key->text : NULL;
}

static AgogePlan *find_plan(const AgogeResult *result, const char *name)
{
    for_each_in (const AgogeStepReport, report, result->steps) {
        if (g_strcmp0(report->name, name) == 0)
            return report->plan;
    }
    return NULL;
}

static AgogeFlowNode describe(const AgogeResult *result, const AgogeStep *step)
{
    const AgogeStepTally *tally = &g_array_index(result->tallies, AgogeStepTally, step->index);
    AgogePlan *plan = find_plan(result, step->name);

    return (AgogeFlowNode){.name = step->name,
                           .is_loop = step->steps != NULL,
                           .place =
                               plan ? agoge_plan_get_kernel(plan)->place : step->heading->place,
                           .plan = plan,
                           .count = get_text(step->count),
                           .until = get_text(step->until),
                           .every = get_text(step->every),
                           .leap = get_text(step->leap),
                           .clear = get_text(step->clear),
                           .swap = get_text(step->swap),
                           .require = get_text(step->require),
                           .launches = tally->launches,
                           .ms = tally->ms,
                           .rounds = tally->rounds};
}

static void add_node(GArray *nodes, const AgogeResult *result, const AgogeStep *step,
                     unsigned depth, AgogeFlowRole role)
{
    const GPtrArray *lists[] = {[AGOGE_FLOW_ALWAYS] = step->steps,
                                [AGOGE_FLOW_LEAP] = step->leap_steps,
                                [AGOGE_FLOW_TEST] = step->test_steps};
    AgogeFlowNode node = describe(result, step);

    node.depth = depth;
    node.role = role;
    g_array_append_val(nodes, node);
    for (size_t i = 0; node.is_loop && i < G_N_ELEMENTS(lists); i++) {
        for (guint j = 0; lists[i] && j < lists[i]->len && nodes->len < MOST_NODES; j++)
            add_node(nodes, result, lists[i]->pdata[j], depth + 1, i);
    }
}

/* A step that the loop lists twice counts once. */
static void sum_up_loop(AgogeFlowNode *loop, const AgogeFlowNode *end)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);

    for (const AgogeFlowNode *node = loop + 1; node < end && node->depth > loop->depth; node++) {
        if (!node->is_loop && g_hash_table_add(counted, (gpointer)node->name)) {
            loop->ms += node->ms;
            loop->launches += node->launches;
        }
    }
}

GArray *agoge_result_list_flow(const AgogeResult *result)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(AgogeFlowNode));
    double all_ms = 0;

    for (guint i = 0; result->pipeline && i < result->pipeline->steps->len; i++) {
        const AgogeStep *step = result->pipeline->steps->pdata[i];
        all_ms += g_array_index(result->tallies, AgogeStepTally, i).ms;
        if (!step->is_listed)
            add_node(nodes, result, step, 0, AGOGE_FLOW_ALWAYS);
    }
    for_each_in (AgogeFlowNode, node, nodes) {
        if (node->is_loop)
            sum_up_loop(node, &g_array_index(nodes, AgogeFlowNode, nodes->len));
        node->share = all_ms > 0 ? node->ms / all_ms : 0;
    }
    return nodes;
}

static bool takes_mouse(const AgogePlan *plan)
{
    const AgogeArgument *argument;

    for (size_t i = 0; plan && (argument = agoge_plan_get_argument(plan, i)); i++) {
        if (agoge_argument_follows_mouse(argument))
            return true;
    }
    return false;
}

bool agoge_result_takes_mouse(const AgogeResult *result)
{
    bool takes = takes_mouse(result->plan);

    for_each_in (const AgogeStepReport, report, result->steps)
        takes |= takes_mouse(report->plan);
    return takes;
}
