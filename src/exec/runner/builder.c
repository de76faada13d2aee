#include "exec/runner/builder.h"

#include <unistd.h>

#include "exec/runner/runner-private.h"
#include "model/each.h"

/* A run may be waiting, so a slow build is given up, and none starts after the limit for all. */
#define PATIENCE_SECONDS 10
#define SECONDS_FOR_ALL 15
#define POLL_US 5000

typedef struct {
    AgogeSource *source;
    char **environment;
    bool is_built;
} Order;

struct AgogeBuilder {
    const AgogeDevice *device;
    AgogeRoute route;
    GArray *orders;
    AgogeWait wait;
    GThread *thread;
    pid_t owner; /* a forked child has no such thread */
    atomic_bool is_done;
};

static void order_clear(gpointer data)
{
    Order *order = data;

    agoge_source_free(order->source);
    g_strfreev(order->environment);
}

AgogeBuilder *agoge_builder_new(const AgogeRunner *runner)
{
    AgogeBuilder *builder = g_new(AgogeBuilder, 1);
    const AgogeRoute *route = &runner->route;

    *builder = (AgogeBuilder){
        runner->device,
        {.environment = route->environment, .platform = route->platform, .index = route->index},
        g_array_new(FALSE, FALSE, sizeof(Order)),
        {.patience = agoge_seconds_to_us(PATIENCE_SECONDS), .cancellable = g_cancellable_new()},
        .owner = getpid()};
    builder->route.stop = &builder->wait;
    g_array_set_clear_func(builder->orders, order_clear);
    return builder;
}

void agoge_builder_add(AgogeBuilder *builder, AgogeSource *source, char **environment)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();

    if (builder->route.environment)
        g_strv_builder_addv(all, (const char **)builder->route.environment);
    g_strv_builder_addv(all, (const char **)environment);
    g_strfreev(environment);
    g_array_append_val(builder->orders, ((Order){source, g_strv_builder_end(all)}));
}

static gpointer build_all(gpointer data)
{
    AgogeBuilder *builder = data;
    AgogeRoute route = builder->route;
    AgogeRunner *runner = NULL;
    gint64 end = g_get_monotonic_time() + agoge_seconds_to_us(SECONDS_FOR_ALL);

    for_each_in (Order, order, builder->orders) {
        const char *const *environment = (const char *const *)order->environment;
        if (agoge_wait_is_stopped(&builder->wait) || g_get_monotonic_time() > end)
            break;
        if (runner && !g_strv_equal(route.environment, environment))
            g_clear_pointer(&runner, agoge_runner_free);
        route.environment = environment;
        runner = runner ?: agoge_runner_new(builder->device, &route);
        order->is_built = agoge_build_into_cache(runner, order->source, &builder->wait);
    }
    g_clear_pointer(&runner, agoge_runner_free);
    builder->is_done = true;
    return NULL;
}

void agoge_builder_start(AgogeBuilder *builder)
{
    builder->thread = g_thread_new("builder", build_all, builder);
}

bool agoge_builder_is_inherited(const AgogeBuilder *builder)
{
    return builder->owner != getpid();
}

bool agoge_builder_is_done(AgogeBuilder *builder, const AgogeWait *wait)
{
    while (wait && !builder->is_done && !agoge_builder_is_inherited(builder) &&
           !agoge_wait_is_stopped(wait))
        g_usleep(POLL_US);
    return builder->is_done;
}

bool agoge_builder_has_built(const AgogeBuilder *builder, size_t index)
{
    return g_array_index(builder->orders, Order, index).is_built;
}

void agoge_builder_free(AgogeBuilder *builder)
{
    if (!builder || agoge_builder_is_inherited(builder))
        return;
    g_cancellable_cancel(builder->wait.cancellable);
    g_clear_pointer(&builder->thread, g_thread_join);
    g_object_unref(builder->wait.cancellable);
    g_array_unref(builder->orders);
    g_free(builder);
}
