/* A buffer on the device is made of the caller's memory where that is safe. Otherwise it is made of
 * an array in between, and values are copied. */
#include "exec/loans.h"

#include "exec/private.h"
#include "model/array.h"
#include "model/error.h"

typedef struct {
    AgogeRunner *runner;
    const AgogeTask *task;
    AgogeLoan *first, *end;
} Loans;

/* Of a buffer. */
static size_t size_of(const AgogeLoan *loan)
{
    return loan->argument->param->type->size * agoge_shape_get_length(&loan->argument->shape);
}

static void *host_of(const AgogeLoan *loan)
{
    return agoge_array_get_data(loan->memory->array);
}

static bool is_on_cpu(const Loans *loans)
{
    return agoge_runner_get_device(loans->runner)->type == AGOGE_DEVICE_CPU;
}

/* The caller's memory that this run writes, or NULL. */
static void *written_by(const AgogeLoan *loan)
{
    return loan->argument->is_result ? loan->destination : NULL;
}

static const AgogeLoan *find_other_writer(const Loans *loans, const AgogeLoan *loan,
                                          const void *data, size_t size)
{
    for (const AgogeLoan *other = loans->first; other < loans->end; other++) {
        uintptr_t start = (uintptr_t)written_by(other);
        if (start && other != loan && start < (uintptr_t)data + size &&
            (uintptr_t)data < start + other->destination_size)
            return other;
    }
    return NULL;
}

static bool check_destination(const Loans *loans, const AgogeLoan *loan, GError **error)
{
    const void *destination = written_by(loan);
    if (!destination)
        return true;

    size_t size = size_of(loan);
    if (loan->destination_size != size)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "it has %zu bytes, but its target has %zu",
                          size, loan->destination_size);

    const AgogeLoan *other = find_other_writer(loans, loan, destination, size);
    return !other || agoge_fail(error, AGOGE_ERROR_INPUT,
                                "it shares memory with '%s', and the kernel may write both; give "
                                "each its own, or use one resident array",
                                other->argument->param->name);
}

/* A CPU loads a vector with an instruction that faults unless the address is aligned to it. */
static bool is_aligned(const Loans *loans, const AgogeType *type, const void *data)
{
    size_t needed = MAX(type->alignment, agoge_kernel_get_cast_alignment(loans->task->kernel));
    return !is_on_cpu(loans) || (uintptr_t)data % MAX(needed, 1) == 0;
}

/* The caller's memory that the buffer can be made of, or NULL. */
static void *find_direct_memory(const Loans *loans, const AgogeLoan *loan)
{
    const AgogeArgument *argument = loan->argument;
    void *data = argument->is_result ? loan->destination : loan->data;
    size_t size = size_of(loan);
    AgogeSharing sharing;

    if (!data || size == 0 || !is_aligned(loans, argument->param->type, data))
        return NULL;

    /* An input must survive a kernel that casts const away, or writes it by another name. */
    if (!argument->is_result &&
        (argument->param->use & (AGOGE_USE_WRITTEN | AGOGE_USE_ACCUMULATED) ||
         find_other_writer(loans, loan, data, size)))
        return NULL;

    bool is_shared =
        loan->owner && data == loan->data && agoge_array_get_sharing(loan->owner, &sharing);
    return is_shared || agoge_runner_is_in_process(loans->runner) ? data : NULL;
}

static bool is_reusable(const AgogeLoan *loan, size_t size, bool is_direct)
{
    return loan->memory && agoge_memory_is_live(loan->memory) && loan->is_direct == is_direct &&
           loan->memory->flags == loan->argument->memory &&
           agoge_array_get_size(loan->memory->array) == size;
}

static bool make_memory(const Loans *loans, AgogeLoan *loan, AgogeArray *array, bool is_direct,
                        GError **error)
{
    g_clear_pointer(&loan->memory, agoge_memory_free);
    loan->memory = agoge_memory_new_for_argument(loans->runner, loan->argument, array, error);
    loan->is_direct = is_direct;
    return loan->memory != NULL;
}

static bool place_directly(const Loans *loans, AgogeLoan *loan, void *data, GError **error)
{
    const AgogeArgument *argument = loan->argument;
    bool may_reuse = is_reusable(loan, size_of(loan), true);
    if (may_reuse && host_of(loan) == data)
        return true;

    const AgogeType *type = argument->param->type;
    g_autoptr(AgogeArray) array = loan->owner && data == loan->data
                                      ? agoge_array_view(loan->owner, type, &argument->shape, 0)
                                      : agoge_array_wrap(type, &argument->shape, data, NULL, NULL);
    return (may_reuse && agoge_memory_rehouse(loan->memory, array)) ||
           make_memory(loans, loan, array, true, error);
}

static bool place_apart(const Loans *loans, AgogeLoan *loan, const AgogeType *type,
                        const AgogeShape *shape, GError **error)
{
    if (is_reusable(loan, type->size * agoge_shape_get_length(shape), false)) {
        loan->memory->is_reused = true;
        return true;
    }

    g_autoptr(AgogeArray) array = agoge_array_new(type, shape, error);
    return array && make_memory(loans, loan, array, false, error);
}

static bool place(const Loans *loans, AgogeLoan *loan, GError **error)
{
    const AgogeArgument *argument = loan->argument;

    if (argument->param->kind == AGOGE_KIND_IMAGE)
        return place_apart(loans, loan, agoge_array_get_type(loan->value),
                           agoge_array_get_shape(loan->value), error);
    if (!check_destination(loans, loan, error))
        return false;

    void *data = find_direct_memory(loans, loan);
    return data ? place_directly(loans, loan, data, error)
                : place_apart(loans, loan, argument->param->type, &argument->shape, error);
}

/* Makes the variable's storage of memory that stays someone else's. */
static void borrow(AgogeExecutor *executor, const AgogeVariable *variable, AgogeMemory *memory)
{
    AgogePlacement *placement = agoge_executor_get_placement(executor, variable);

    if (!placement->storage) {
        placement->storage =
            agoge_storage_new(executor->team, agoge_variable_get_size(variable), variable->windows);
        placement->storage->is_borrowed = true;
        placement->n_plans = variable->n_plans;
    }
    g_assert(placement->storage->is_borrowed);
    placement->storage->shares->memory = memory;
}

/* Afterwards a loan has memory of its own only if it is to be sent and fetched. */
static bool place_all(AgogeExecutor *executor, const Loans *loans, GError **error)
{
    for (AgogeLoan *loan = loans->first; loan < loans->end; loan++) {
        const AgogeVariable *variable = loans->task->variables[loan - loans->first];

        if (!variable || loan->resident)
            g_clear_pointer(&loan->memory, agoge_memory_free);
        if (!variable)
            continue;
        if (loan->resident)
            agoge_memory_set_name(loan->resident, variable->name);
        else if (!place(loans, loan, error))
            return agoge_blame_argument(error, variable->name);
        borrow(executor, variable, loan->resident ? loan->resident : loan->memory);
    }
    return true;
}

/* Those that are copied go first, since filling a direct one overwrites the caller's memory. */
static void send_all(const Loans *loans)
{
    for (int is_direct = 0; is_direct < 2; is_direct++) {
        for (const AgogeLoan *loan = loans->first; loan < loans->end; loan++) {
            if (!loan->memory || loan->is_direct != is_direct)
                continue;

            const void *source = loan->value ? agoge_array_get_data(loan->value) : loan->data;
            if (!source ||
                agoge_plan_starts_as_zeros(loans->task->plan, loan->argument->param->index))
                agoge_memory_clear(loan->memory, 0, AGOGE_TO_END);
            else
                agoge_memory_upload_from(loan->memory, source);
        }
    }
}

static void deliver(const Loans *loans, AgogeLoan *loan)
{
    if (written_by(loan) && !loan->is_direct && loan->argument->param->kind == AGOGE_KIND_BUFFER)
        agoge_copy_bytes(loan->destination, host_of(loan), size_of(loan));

    /* A GPU's driver pins the pages of use-host memory, which the caller is free to unmap. */
    if (loan->is_direct && !loan->owner && loan->memory->flags & AGOGE_MEMORY_USE_HOST &&
        !is_on_cpu(loans)) {
        g_clear_pointer(&loan->memory, agoge_memory_free);
        agoge_runner_tidy(loans->runner);
    }
}

static bool begin(AgogeExecutor *executor, AgogeLoan *first, Loans *loans, GError **error)
{
    AgogeSchedule *schedule = executor->schedule;

    g_assert(schedule->n_tasks == 1 && executor->team->n_parts == 1);
    *loans = (Loans){executor->team->parts->runner, schedule->tasks, first,
                     first + schedule->tasks->kernel->n_params};
    if (!place_all(executor, loans, error))
        return false;
    schedule->is_started =
        schedule->is_started || agoge_executor_make_launches(executor, schedule->tasks, error);
    return schedule->is_started;
}

static bool run(AgogeExecutor *executor, const Loans *loans, uint64_t count, GError **error)
{
    executor->schedule->iteration = 0;
    agoge_team_reset_times(executor->team);
    send_all(loans);
    if (!agoge_executor_queue_iterations(executor, count, error))
        return false;

    for (const AgogeLoan *loan = loans->first; loan < loans->end; loan++) {
        if (loan->memory && loan->argument->is_result)
            agoge_memory_download(loan->memory, 0, AGOGE_TO_END);
    }
    return agoge_team_sync(executor->team, error);
}

bool agoge_executor_run_on_loans(AgogeExecutor *executor, AgogeLoan *first, uint64_t count,
                                 GError **error)
{
    Loans loans;
    bool has_run = begin(executor, first, &loans, error) && run(executor, &loans, count, error);

    /* After a failure some memory may not have been made, and no queued command may outlive the
     * caller's. */
    for (AgogeLoan *loan = loans.first; loan < loans.end; loan++) {
        if (!has_run)
            g_clear_pointer(&loan->memory, agoge_memory_free);
        else if (loan->memory)
            deliver(&loans, loan);
    }
    if (!has_run)
        agoge_runner_tidy(loans.runner);
    return has_run;
}

bool agoge_executor_post_on_loans(AgogeExecutor *executor, AgogeLoan *first, uint64_t count,
                                  GError **error)
{
    Loans loans;
    if (!begin(executor, first, &loans, error) ||
        !agoge_hot_keep_up_posted(executor, loans.task, count, error))
        return false;

    AgogeLaunch *launch = *agoge_executor_bind(executor, loans.task);
    return !launch || agoge_launch_post(launch, count, executor->context->timeout, error);
}
