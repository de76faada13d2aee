#include "exec/sampling.h"

#include "exec/private.h"

static bool is_one_number(const AgogeVariable *variable)
{
    const AgogeType *type = variable->param->type;

    return variable->param->kind == AGOGE_KIND_BUFFER && type->kind == AGOGE_TYPE_NUMBER &&
           type->width == 1 && variable->plan && agoge_shape_get_length(&variable->shape) == 1;
}

bool agoge_executor_sample(AgogeExecutor *executor, AgogeTrendMoment moment, const char *loop,
                           uint64_t place, bool is_last, GError **error)
{
    AgogeTrends *trends = executor->context->result->trends;
    if (!trends || trends->sampling != moment)
        return true;

    const GPtrArray *variables = agoge_executor_get_schedule(executor)->variables;
    for (guint i = 0; i < variables->len; i++) {
        AgogeVariable *variable = variables->pdata[i];
        uint64_t last_write = agoge_executor_get_history(executor, variable).last_write;
        if (last_write == 0 || !is_one_number(variable))
            continue;

        AgogeTrend *trend = agoge_trends_get(trends, variable->name);
        if (last_write == trend->last_write || !(is_last || agoge_trend_is_due(trend, loop, place)))
            continue;
        g_autoptr(AgogeArray) value = agoge_executor_read(executor, variable, error);
        if (!value)
            return false;
        agoge_trend_add(
            trend, loop, place,
            agoge_scalar_read(agoge_array_get_type(value)->scalar, agoge_array_get_data(value)));
        trend->last_write = last_write;
    }
    return true;
}
