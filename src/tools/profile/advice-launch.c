/* Advice on the kernel as a whole: its grid, its groups and its registers. */
#include <math.h>

#include "model/each.h"
#include "model/extent.h"
#include "tools/debug/trace.h"
#include "tools/profile/advice.h"

static void advise_on_grid(AgogeAdviser *adviser, AgogePlace place)
{
    const AgogeKernelStudy *study = adviser->study;
    const AgogeProfiledKernel *kernel = study->kernel;
    const size_t *global = kernel->grid.global, *local = kernel->grid.local;
    size_t n_items = agoge_count_items(global), group = agoge_count_items(local);
    AgogeFlaw flaw = {"small-grid", NULL, place, {kernel->kernel_ms / 1000 * (1 - kernel->fill)}};

    if (kernel->fill > 0.5 || agoge_study_is_tiny(study))
        return;
    if (n_items >= (size_t)study->device->compute_units * 256 ||
        study->device->type != AGOGE_DEVICE_GPU)
        agoge_advise(adviser, &flaw,
                     "%zu group%s cannot keep %u compute units busy; use more groups, of fewer "
                     "work-items or with less to do for each",
                     n_items / group, n_items / group == 1 ? "" : "s",
                     study->device->compute_units);
    else
        agoge_advise(adviser, &flaw,
                     "%zu work-items fill only %.2g%% of the device; give each less to do, and use "
                     "more of them",
                     n_items, 100 * kernel->fill);
}

/* A GPU's compute unit holds only so many groups. Starting one takes it about 100 passes, and a
 * core about 10 ns. */
static AgogeFlaw weigh_groups(const AgogeKernelStudy *study, AgogePlace place, size_t group)
{
    const size_t *global = study->kernel->grid.global;
    double n_groups = (double)agoge_count_items(global) / (double)group;
    double lanes = (double)group / (ceil((double)group / AGOGE_WARP_SIZE) * AGOGE_WARP_SIZE);
    AgogeFlaw flaw = {
        "small-groups", NULL, place,
        agoge_cost_add(agoge_cost_of_passes(study, 100 * n_groups), study->total, 1 - lanes)};

    if (study->device->type != AGOGE_DEVICE_GPU)
        flaw.saving.own = group < 16 ? n_groups * 1e-8 / study->device->compute_units : 0;
    return flaw;
}

static void advise_on_groups(AgogeAdviser *adviser, AgogePlace place)
{
    const AgogeKernelStudy *study = adviser->study;
    const size_t *global = study->kernel->grid.global, *local = study->kernel->grid.local;
    size_t group = 1;

    for (unsigned axis = 0; axis < 3; axis++)
        group *= study->is_local_given
                     ? local[axis]
                     : agoge_find_divisor(global[axis], study->device->max_group_size / group, 1);

    size_t idle = -group % AGOGE_WARP_SIZE;
    AgogeFlaw flaw = weigh_groups(study, place, group);
    if (agoge_count_items(global) < 1024 || (group > AGOGE_WARP_SIZE && idle * 3 <= group))
        return;
    if (study->is_local_given) {
        agoge_advise(adviser, &flaw,
                     "groups of %zu leave much of each compute unit idle; use 128 or 256 "
                     "work-items, a multiple of %d",
                     group, AGOGE_WARP_SIZE);
    } else if (!study->cures.has_tiles) {
        flaw.cure = agoge_choose_cure(false, study->cures.will_try_tiles);
        agoge_advise(adviser, &flaw,
                     "no group larger than %zu divides this grid; round the grid up to a multiple "
                     "of 256, and let the spare work-items return",
                     group);
    }
}

/* The busiest access to a private array, or else the kernel itself. */
static void advise_on_spills(AgogeAdviser *adviser, AgogePlace place)
{
    const AgogeKernelStudy *study = adviser->study;
    const AgogeRewrite *rewrite = study->sampling->legend->rewrite;
    const AgogeProfiledKernel *kernel = study->kernel;
    uint64_t most = 0, total = 0;

    for (unsigned site = 0; site < rewrite->n_sites; site++) {
        uint64_t count = rewrite->sites[site].kind == AGOGE_SITE_ACCESS &&
                                 rewrite->sites[site].space == AGOGE_SPACE_PRIVATE
                             ? study->sampling->executions[site]
                             : 0;
        place = count > most ? agoge_place_of_site(rewrite, site) : place;
        most = MAX(most, count);
        total += count;
    }

    AgogeFlaw flaw = {"spill", NULL, place,
                      agoge_cost_of_passes(study, 4.0 * (double)total / AGOGE_WARP_SIZE),
                      .is_for_gpu = true};
    if (kernel->spilled_bytes > 0)
        agoge_advise(adviser, &flaw,
                     "the driver spills %d bytes of registers to memory; keep fewer values at "
                     "once, as with smaller private arrays",
                     kernel->spilled_bytes);
    else if (kernel->private_bytes >= 64 && study->device->type == AGOGE_DEVICE_GPU)
        agoge_advise(adviser, &flaw,
                     "%d bytes of private arrays are in memory, not in registers; index them only "
                     "with constants, in loops that can be unrolled, or put them in local memory",
                     kernel->private_bytes);
}

void agoge_advise_on_launch(AgogeAdviser *adviser)
{
    const AgogeRewrite *rewrite = adviser->study->sampling->legend->rewrite;
    AgogePlace place =
        agoge_place_of_site(rewrite, agoge_symbol_of_function(rewrite->symbols, 0)->entry);

    advise_on_grid(adviser, place);
    advise_on_groups(adviser, place);
    advise_on_spills(adviser, place);
}
