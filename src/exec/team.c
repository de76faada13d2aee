#include "exec/team.h"
#include "model/error.h"

#include <math.h>
#include <string.h>

/* Speeds are rounded to this many steps, so that bands, and with them builds, repeat. */
#define SPEED_STEPS 32

/* What a part tells the others. The pointers in `device` are of no use on another rank. */
typedef struct {
    AgogeDevice device;
    guint name_hash;
} Traits;

AgogeTeam *agoge_team_new(AgogeRunContext *context, unsigned n_devices)
{
    const AgogeCluster *cluster = context->cluster.n_ranks > 1 ? &context->cluster : NULL;
    unsigned n_parts = cluster ? cluster->n_ranks : n_devices;
    AgogeTeam *team = g_new(AgogeTeam, 1);

    *team = (AgogeTeam){context,
                        cluster,
                        n_parts,
                        g_new0(AgogePart, n_parts),
                        g_new(double, n_parts),
                        .kernels = g_ptr_array_new_with_free_func(g_free),
                        .batch_size = 1};
    for (unsigned i = 0; i < n_parts; i++) {
        team->parts[i].queued = g_array_new(FALSE, FALSE, sizeof(AgogeQueued));
        team->speeds[i] = SPEED_STEPS;
    }
    return team;
}

static void combine_limits(AgogeDevice *device, const Traits *traits, unsigned count)
{
    device->type = traits->device.type;
    device->compute_units = traits->device.compute_units;
    device->global_memory = 0;
    device->max_buffer_size = 0;
    for (unsigned i = 0; i < count; i++) {
        const AgogeDevice *part = &traits[i].device;
        device->max_group_size = MIN(device->max_group_size, part->max_group_size);
        device->local_memory = MIN(device->local_memory, part->local_memory);
        device->max_constant_size = MIN(device->max_constant_size, part->max_constant_size);
        device->max_parameter_size = MIN(device->max_parameter_size, part->max_parameter_size);
        for (unsigned axis = 0; axis < 3; axis++)
            device->max_item_sizes[axis] =
                MIN(device->max_item_sizes[axis], part->max_item_sizes[axis]);
        device->has_non_uniform_groups &= part->has_non_uniform_groups;
        device->global_memory += part->global_memory;
        device->max_buffer_size += part->max_buffer_size;
    }
}

static bool weigh_parts(AgogeTeam *team, AgogeSpeedFunc measure, GError **error)
{
    double fastest = 0;

    for (unsigned i = 0; i < team->n_parts; i++) {
        AgogeRunner *runner = team->parts[i].runner;
        if (runner && !measure(team->context->session, agoge_runner_get_device(runner),
                               &team->speeds[i], error))
            return false;
    }
    agoge_run_gather(team->context, team->speeds, sizeof *team->speeds);

    for (unsigned i = 0; i < team->n_parts; i++)
        fastest = MAX(fastest, team->speeds[i]);
    for (unsigned i = 0; i < team->n_parts; i++)
        team->speeds[i] = round(SPEED_STEPS * team->speeds[i] / fastest);
    return true;
}

bool agoge_team_take_devices(AgogeTeam *team, const GPtrArray *devices, AgogeSpeedFunc measure,
                             GError **error)
{
    g_autofree Traits *traits = g_new0(Traits, team->n_parts);
    bool are_alike = true;

    for (guint i = 0; i < devices->len; i++) {
        const AgogeDevice *device = devices->pdata[i];
        unsigned part = team->cluster ? team->cluster->rank : i;
        team->parts[part].runner = agoge_session_get_runner(team->context->session, device);
        traits[part] = (Traits){*device, g_str_hash(device->name)};
    }
    agoge_run_gather(team->context, traits, sizeof *traits);

    team->device = *(const AgogeDevice *)devices->pdata[0];
    combine_limits(&team->device, traits, team->n_parts);
    for (unsigned i = 1; i < team->n_parts; i++)
        are_alike &= traits[i].name_hash == traits->name_hash &&
                     traits[i].device.compute_units == traits->device.compute_units;
    return are_alike || weigh_parts(team, measure, error);
}

void agoge_team_free(AgogeTeam *team)
{
    for (unsigned i = 0; i < team->n_parts; i++) {
        if (team->parts[i].runner)
            agoge_runner_tidy(team->parts[i].runner);
        g_array_unref(team->parts[i].queued);
    }
    g_ptr_array_unref(team->kernels);
    g_free(team->speeds);
    g_free(team->parts);
    g_free(team);
}

bool agoge_team_connect(AgogeTeam *team, GError **error)
{
    AgogeWait wait = agoge_wait_for_transfers(team->context);

    for (unsigned i = 0; i < team->n_parts; i++) {
        if (team->parts[i].runner && !agoge_runner_connect(team->parts[i].runner, &wait, error))
            return false;
    }
    return true;
}

bool agoge_team_leads(const AgogeTeam *team)
{
    return !team->cluster || team->cluster->rank == 0;
}

void agoge_team_ship(AgogeTeam *team, const AgogeShipment *shipments, size_t count)
{
    g_autoptr(GArray) transfers = g_array_new(FALSE, FALSE, sizeof(AgogeTransfer));

    for (const AgogeShipment *item = shipments; item < shipments + count; item++) {
        team->bytes_moved += item->from == item->to ? 0 : item->size;
        if (item->source && item->target) {
            memmove(item->target, item->source, item->size);
        } else if (item->source || item->target) {
            AgogeTransfer transfer = {item->source ? item->to : item->from, item->source != NULL,
                                      item->source ? item->source : item->target, item->size};
            g_array_append_val(transfers, transfer);
        }
    }
    if (transfers->len > 0)
        team->cluster->exchange((const AgogeTransfer *)transfers->data, transfers->len,
                                team->cluster->user_data);
}

void agoge_team_share(AgogeTeam *team, unsigned part, void *data, size_t size)
{
    if (!team->cluster)
        return;
    g_autofree uint8_t *all = g_malloc_n(team->n_parts, size);
    team->cluster->all_gather(data, all, size, team->cluster->user_data);
    memcpy(data, all + part * size, size);
}

/* One source gives each device its own kernels, with their own limits and perhaps their own types.
 * A plan has to suit them all. */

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
