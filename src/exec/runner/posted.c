#include "device/host.h"
#include "exec/runner/runner-private.h"
#include "model/error.h"
#include "model/wording.h"

#define LARGEST_BATCH 1024
#define MOST_PRINTED ((size_t)16 << 20)

/* A kernel that was posted with some memory for a parameter, however often. Each kernel also has
 * one with neither. A kernel's address is the tag of its launches. */
typedef struct {
    const AgogeKernel *kernel;
    const AgogeParam *param;
    AgogeMemory *memory;
    AgogePlan *plan; /* keeps the kernel */
    bool is_written;
} PostedUse;

static guint use_hash(gconstpointer data)
{
    const PostedUse *use = data;
    return g_direct_hash(use->kernel) ^ g_direct_hash(use->param) * 7 ^ g_direct_hash(use->memory);
}

static gboolean use_equal(gconstpointer first, gconstpointer second)
{
    const PostedUse *a = first, *b = second;
    return a->kernel == b->kernel && a->param == b->param && a->memory == b->memory &&
           a->is_written == b->is_written;
}

static void use_free(gpointer data)
{
    PostedUse *use = data;

    agoge_memory_free(use->memory);
    agoge_plan_unref(use->plan);
    g_free(use);
}

GHashTable *agoge_posted_new(void)
{
    return g_hash_table_new_full(use_hash, use_equal, use_free, NULL);
}

static void add_use(AgogeRunner *runner, const PostedUse *use)
{
    if (g_hash_table_contains(runner->posted, use))
        return;
    agoge_plan_ref(use->plan);
    if (use->memory)
        use->memory->n_holders++;
    g_hash_table_add(runner->posted, g_memdup2(use, sizeof *use));
}

/* Remembers what a launch uses, until it is awaited. */
static void note_uses(AgogeRunner *runner, const AgogeLaunch *launch)
{
    AgogePlan *plan = launch->plan;
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);

    if (runner->context && g_hash_table_size(runner->posted) == 0)
        agoge_host_enter_background();
    add_use(runner, &(PostedUse){kernel, .plan = plan});
    for (size_t i = 0; i < kernel->n_params; i++) {
        const AgogeLaunchArgument *argument = agoge_launch_get_argument(launch, i);
        AgogeMemory *memory =
            g_hash_table_lookup(runner->memories, GSIZE_TO_POINTER(argument->memory));
        if (memory)
            add_use(runner,
                    &(PostedUse){kernel, kernel->params[i], memory, plan, argument->is_written});
    }
}

static void forget_uses(AgogeRunner *runner)
{
    if (agoge_runner_is_in_process(runner))
        agoge_host_leave_background();
    g_hash_table_remove_all(runner->posted);
}

/* The higher, the more a use points to its kernel as the cause of what the device has noted. */
static int rate_suspect(const PostedUse *use, const AgogeFaultNotes *notes)
{
    if (notes->tag && notes->tag != (uintptr_t)use->kernel)
        return 0;
    if (!use->memory || use->memory->handle != notes->overrun.memory)
        return 1;
    return notes->overrun.is_write && !use->is_written ? 2 : 3;
}

/* The likeliest kernels. The memory of an overrun gets the name that one of them has for it. */
static GPtrArray *find_suspects(AgogeRunner *runner)
{
    GPtrArray *kernels = g_ptr_array_new();
    int highest = 0;
    GHashTableIter iter;
    PostedUse *use;

    for (g_hash_table_iter_init(&iter, runner->posted);
         g_hash_table_iter_next(&iter, (void **)&use, NULL);) {
        int rating = rate_suspect(use, runner->notes);
        if (rating > highest) {
            g_ptr_array_set_size(kernels, 0);
            highest = rating;
            if (rating > 1)
                agoge_memory_set_name(use->memory, use->param->name);
        }
        if (rating == highest && !g_ptr_array_find(kernels, use->kernel, NULL))
            g_ptr_array_add(kernels, (void *)use->kernel);
    }
    return kernels;
}

static void spoil_if_written(gpointer key, gpointer value, gpointer unused)
{
    const PostedUse *use = key;

    if (use->is_written)
        use->memory->is_spoiled = true;
}

/* Takes `failure`, which may be NULL. */
static void end_posted(AgogeRunner *runner, GError *failure)
{
    GError **kept = &runner->posted_failure;

    g_assert(!*kept);
    if (failure || runner->notes->overrun.memory || runner->notes->strayed) {
        /* Whoever happens to wait, the failure is for the one who posted. */
        g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_CALL);
        g_autoptr(GPtrArray) suspects = find_suspects(runner);
        agoge_runner_conclude(runner, failure, kept);
        bool is_vague = !agoge_error_to_diagnostic(*kept).place.line;
        agoge_explain_launch_failure(suspects->pdata[0], runner->notes->alarm_seconds, kept);
        for (guint i = 1; is_vague && i < suspects->len && (*kept)->code != AGOGE_ERROR_CANCELLED;
             i++) {
            const AgogeKernel *other = suspects->pdata[i];
            g_prefix_error(kept, "kernel '%s' or ", other->name);
            agoge_error_set_place(kept, &(AgogePlace){0});
        }
        g_hash_table_foreach(runner->posted, spoil_if_written, NULL);
    }
    forget_uses(runner);
}

static void keep_printed(const char *text, size_t length, void *user_data)
{
    GString *kept = user_data;

    if (kept->len >= MOST_PRINTED)
        return;
    g_string_append_len(kept, text, (gssize)length);
    if (kept->len >= MOST_PRINTED)
        g_string_append(kept, "\n[any further output is left out; wait more often]\n");
}

static AgogeWait get_wait(const AgogeRunner *runner)
{
    AgogeWait wait = *runner->route.stop;

    wait.print = keep_printed;
    wait.user_data = runner->posted_printf;
    return wait;
}

static void queue_alarm(AgogeRunner *runner, double seconds)
{
    AgogeAlarmCommand command = {{AGOGE_OP_ALARM, sizeof command}, seconds};
    agoge_runner_queue(runner, &command.head);
}

bool agoge_launch_post(AgogeLaunch *launch, uint64_t count, double timeout, GError **error)
{
    AgogeRunner *runner = launch->build->runner;
    AgogeWait wait = get_wait(runner);
    GError *failure = NULL;

    g_assert(!runner->posted_failure && count > 0);
    note_uses(runner, launch);
    /* The worker keeps the time itself, since nobody may be waiting when it is up. */
    if (timeout > 0)
        queue_alarm(runner, timeout);
    for (uint64_t done = 0; done < count && !failure;) {
        for (uint64_t end = done + MIN(count - done, LARGEST_BATCH); done < end; done++)
            agoge_launch_queue(launch, done, true);
        if (timeout > 0 && done == count)
            queue_alarm(runner, 0);
        if (agoge_runner_start_commands(runner, &wait, &failure) && done < count &&
            agoge_wait_is_stopped(&wait)) {
            if (runner->context)
                agoge_runner_await_started(runner, &wait, NULL);
            agoge_fail(&failure, AGOGE_ERROR_CANCELLED, "stopped");
        }
    }
    if (!failure)
        return true;
    end_posted(runner, failure);
    return runner->posted_failure->code != AGOGE_ERROR_CANCELLED ||
           agoge_runner_check_posted(runner, error);
}

bool agoge_runner_has_posted(AgogeRunner *runner)
{
    if (g_hash_table_size(runner->posted) == 0)
        return false;
    /* After a fork they are the parent's. Any other loss shows only when they are awaited. */
    agoge_runner_notice_loss(runner);
    if (!runner->is_open)
        forget_uses(runner);
    return runner->is_open;
}

void agoge_runner_await_posted(AgogeRunner *runner)
{
    if (!agoge_runner_has_posted(runner))
        return;

    AgogeWait wait = get_wait(runner);
    GError *failure = NULL;
    agoge_runner_await_started(runner, &wait, &failure);
    end_posted(runner, failure);
}

bool agoge_runner_keeps_failure(const AgogeRunner *runner)
{
    return runner->posted_failure != NULL;
}

bool agoge_runner_check_posted(AgogeRunner *runner, GError **error)
{
    agoge_runner_await_posted(runner);
    if (!runner->posted_failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&runner->posted_failure));
    return false;
}

void agoge_runner_take_printf(AgogeRunner *runner, char **text)
{
    if (text && runner->posted_printf->len > 0) {
        g_autofree char *earlier = *text;
        *text = g_strconcat(earlier ? earlier : "", runner->posted_printf->str, NULL);
    }
    g_string_truncate(runner->posted_printf, 0);
}
