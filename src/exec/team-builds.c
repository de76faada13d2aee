/* One source gives each device its own kernels, with their own limits and perhaps their own types.
 * A plan has to suit them all. */
#include "exec/team.h"
#include "model/error.h"

/* What a part tells the others of one kernel. Zeros if it cannot build that: it says why once it
 * gets a band. */
typedef struct {
    AgogeKernelLimits limits;
    uint64_t layout; /* a digest of the parameters' types */
} PartKernel;

static uint64_t mix(uint64_t digest, uint64_t number)
{
    return digest * 1000003 + number + 1;
}

static uint64_t digest_type(uint64_t digest, const AgogeType *type)
{
    digest = mix(mix(mix(digest, type->size), type->scalar), type->width);
    for (size_t i = 0; i < type->n_fields; i++)
        digest = digest_type(mix(digest, type->fields[i].offset), type->fields[i].type);
    return type->element ? digest_type(digest, type->element) : digest;
}

static uint64_t digest_params(const AgogeKernel *kernel)
{
    uint64_t digest = 1;

    for (size_t i = 0; i < kernel->n_params; i++) {
        digest = mix(digest, kernel->params[i]->kind);
        if (kernel->params[i]->type)
            digest = digest_type(digest, kernel->params[i]->type);
    }
    return digest;
}

static bool examine_build(const AgogeTeam *team, const AgogeModule *module, AgogeBuild *build,
                          PartKernel *findings, GError **error)
{
    const AgogeSignature *planned = module->signature;
    const AgogeDevice *device = agoge_runner_get_device(build->runner);
    AgogeWait wait = agoge_wait_for_build(team->context);
    g_autoptr(GError) failure = NULL;

    if (!agoge_build_finish(build, &wait, &failure)) {
        if (failure->code == AGOGE_ERROR_BUILD)
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return agoge_explain_hang("the build", error);
    }
    g_autoptr(AgogeSignature) signature = agoge_analyzer_read(
        agoge_session_get_analyzer(team->context->session), module->source, device, &wait, error);
    if (!signature)
        return agoge_explain_hang("reading the source", error);

    for (size_t i = 0; i < agoge_signature_get_n_kernels(planned); i++) {
        const char *name = agoge_signature_get_kernel(planned, i)->name;
        const AgogeKernel *kernel = agoge_signature_find_kernel(signature, name, NULL);
        if (kernel && agoge_build_get_limits(build, name, &findings[i].limits, NULL))
            findings[i].layout = digest_params(kernel);
    }
    return true;
}

/* The parts build side by side. */
bool agoge_team_examine(AgogeTeam *team, const AgogeModule *module, GError **error)
{
    size_t n_kernels = agoge_signature_get_n_kernels(module->signature);
    PartKernel *findings = g_new0(PartKernel, team->n_parts * n_kernels + 1);
    AgogeWait wait = agoge_wait_for_build(team->context);
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_build_unref);

    g_ptr_array_add(team->kernels, findings);
    g_ptr_array_set_size(builds, (gint)team->n_parts);
    for (unsigned part = 0; part < team->n_parts; part++) {
        AgogeRunner *runner = team->parts[part].runner;
        if (runner &&
            !(builds->pdata[part] = agoge_build_start(runner, module->source, &wait, error)))
            return false;
    }
    for (unsigned part = 0; part < team->n_parts; part++) {
        if (builds->pdata[part] &&
            !examine_build(team, module, builds->pdata[part], findings + part * n_kernels, error))
            return false;
    }
    agoge_run_gather(team->context, findings, n_kernels * sizeof *findings);
    return true;
}

bool agoge_team_add_limits(const AgogeTeam *team, const AgogeStep *step, AgogePlanRequest *request,
                           GError **error)
{
    size_t n_kernels = agoge_signature_get_n_kernels(request->signature);
    size_t index = 0;

    if (step->source >= team->kernels->len)
        return true;

    const PartKernel *kernels = team->kernels->pdata[step->source];
    while (agoge_signature_get_kernel(request->signature, index) != request->kernel)
        index++;

    /* Not this process's own limits: every rank has to come to the same plan. */
    request->max_group_size = team->device.max_group_size;
    request->own_local_memory = 0;
    for (unsigned part = 0; part < (step->may_split ? team->n_parts : 1); part++) {
        const PartKernel *found = &kernels[part * n_kernels + index];
        if (!found->layout)
            continue;
        if (found->layout != kernels[index].layout)
            return agoge_fail_at(
                error, AGOGE_ERROR_INPUT, &request->kernel->place,
                "kernel '%s' cannot be split: its parameters have other types on "
                "one device than on another, through a size_t, a pointer or an #if",
                request->kernel->name);
        request->max_group_size = MIN(request->max_group_size, found->limits.max_group_size);
        request->own_local_memory = MAX(request->own_local_memory, found->limits.local_memory);
    }
    return true;
}
