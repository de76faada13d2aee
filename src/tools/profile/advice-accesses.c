/* Advice on loads, stores and atomics. */
#include <math.h>

#include "model/each.h"
#include "model/extent.h"
#include "model/text.h"
#include "tools/profile/advice.h"

static const char *name_deed(const AgogeProfiledAccess *access)
{
    return access->kind == AGOGE_TRACED_WRITE ? "write" : "read";
}

static bool is_along_warp(const AgogeProfiledAccess *access)
{
    return access->space == AGOGE_SPACE_GLOBAL && fabs(access->stride) == access->size;
}

/* Whether another access that runs about as often would suffer from swapped ids. */
static bool has_coalesced_partner(const AgogeKernelStudy *study, const AgogeProfiledAccess *access)
{
    for_each_in (const AgogeStudiedAccess, other, study->accesses) {
        if (is_along_warp(&other->shown) && other->shown.executions * 2 >= access->executions)
            return true;
    }
    return false;
}

static const char *choose_remedy(const AgogeKernelStudy *study, const AgogeStudiedAccess *access,
                                 AgogeFlaw *flaw)
{
    const AgogeProfiledAccess *shown = &access->shown;
    const AgogeGrid *grid = &study->kernel->grid;
    /* The stride is that of a row, along which another id can go. */
    bool has_rows = grid->rank > 1 && fabs(shown->stride) >= AGOGE_SECTOR_SIZE * 2 &&
                    2 * fabs(shown->stride) >= (double)(shown->size * grid->global[1]);

    if (isnan(shown->stride))
        return "sort or group the indices, so that neighbours go to nearby elements";
    if (has_rows && !has_coalesced_partner(study, shown)) {
        flaw->subject = NULL;
        flaw->cure = agoge_choose_cure(study->cures.swaps_ids, study->cures.will_try_tiles);
        return "swap the ids, so that get_global_id(0) goes along a row";
    }
    if (fabs(shown->round_stride) == shown->size && fabs(shown->stride) >= AGOGE_CPU_LINE_SIZE) {
        flaw->is_for_gpu = true;
        return "each walks a run of its own; let neighbours take neighbouring elements, and the "
               "loop step by their number, or store the array transposed";
    }
    if (has_rows) {
        flaw->cure = study->cures.has_tiles ? AGOGE_CURE_IN_PART
                                            : agoge_choose_cure(false, study->cures.will_try_tiles);
        return study->device->type == AGOGE_DEVICE_GPU
                   ? "go through a tile in local memory, so that both the reads and the writes go "
                     "along rows"
                   : "go through a tile, so that both the reads and the writes go along rows: on a "
                     "GPU in local memory, and on a CPU in a private array of 16x16 for each "
                     "work-item";
    }
    return fabs(shown->stride) <= AGOGE_CPU_LINE_SIZE
               ? "keep the fields that the kernel uses in arrays of their own"
               : "store the elements that the kernel uses next to each other";
}

static void advise_on_waste(AgogeAdviser *adviser, const AgogeStudiedAccess *access)
{
    const AgogeKernelStudy *study = adviser->study;
    const AgogeProfiledAccess *shown = &access->shown;
    AgogeFlaw flaw = {"uncoalesced", shown->name, shown->place,
                      access->costs[AGOGE_RESOURCE_WASTE]};
    bool jumps_in_loop = access->is_in_long_loop &&
                         fabs(shown->round_stride) >= AGOGE_CPU_LINE_SIZE &&
                         study->device->type != AGOGE_DEVICE_GPU;

    if (jumps_in_loop)
        agoge_advise(
            adviser,
            &(AgogeFlaw){"cache-lines",
                         shown->name,
                         shown->place,
                         {flaw.saving.own},
                         is_along_warp(shown) ? agoge_choose_cure(study->cures.has_tiles,
                                                                  study->cures.will_try_tiles)
                                              : AGOGE_CURE_NONE},
            "each round %ss '%s' %.0f bytes further on, in another cache line; let the loop take "
            "neighbouring elements, or let a work-item do several neighbouring columns at once",
            name_deed(shown), shown->name, fabs(shown->round_stride));
    if (flaw.saving.on_gpu <= 0)
        return;

    const AgogeGrid *grid = &study->kernel->grid;
    if (study->is_local_given && grid->local[0] < 8 && grid->local[1] > 1 &&
        grid->global[0] >= AGOGE_WARP_SIZE &&
        !(grid->local[0] > 1 && fabs(shown->stride) > shown->size)) {
        flaw.subject = NULL;
        agoge_advise(adviser, &flaw,
                     "groups are only %zu wide, so a warp is spread over many rows of '%s', and "
                     "takes %.3g sectors where %.3g would do; make them 32 wide",
                     grid->local[0], shown->name, shown->sectors, shown->least_sectors);
        return;
    }

    const char *remedy = choose_remedy(study, access, &flaw);
    g_autofree char *distance = isnan(shown->stride)
                                    ? g_strdup("at scattered places")
                                    : agoge_format("%.0f bytes apart", fabs(shown->stride));
    if (jumps_in_loop)
        flaw.saving.own = 0;
    agoge_advise(
        adviser, &flaw,
        "neighbouring work-items %s '%s' %s, so a warp takes %.3g sectors where %.3g would do; %s",
        name_deed(shown), shown->name, distance, shown->sectors, shown->least_sectors, remedy);
}

/* "tile[32][33]", for an array of the kernel's own that has rows. */
static char *spell_padded(const AgogeKernelStudy *study, const AgogeStudiedAccess *access)
{
    const AgogeSymbols *symbols = study->sampling->legend->rewrite->symbols;

    for_each_in (const AgogeVariableSymbol, variable, symbols->variables) {
        const AgogeType *type = symbols->types->pdata[variable->type];
        if (variable->object == access->figures.object && type->kind == AGOGE_TYPE_ARRAY &&
            type->element->kind == AGOGE_TYPE_ARRAY &&
            (double)type->element->size == fabs(access->shown.stride) &&
            type->element->element->kind != AGOGE_TYPE_ARRAY)
            return g_strdup_printf(", as %s[%zu][%zu]", access->shown.name, type->length,
                                   type->element->length + 1);
    }
    return g_strdup("");
}

static void advise_on_banks(AgogeAdviser *adviser, const AgogeStudiedAccess *access)
{
    const AgogeProfiledAccess *shown = &access->shown;
    g_autofree char *padded = spell_padded(adviser->study, access);
    bool goes_down_column = fabs(shown->stride) >= 8 * shown->size &&
                            !(fabs(shown->round_stride) > fabs(shown->stride) / 2);

    agoge_advise(adviser,
                 &(AgogeFlaw){"bank-conflict", shown->name, shown->place,
                              agoge_cost_add((AgogeCost){0}, access->costs[AGOGE_RESOURCE_LOCAL],
                                             1 - 1 / shown->bank_ways),
                              .is_for_gpu = true},
                 "%.3g lanes %s different words of one bank of '%s', and take turns; %s%s",
                 shown->bank_ways, name_deed(shown), shown->name,
                 *padded || goes_down_column
                     ? "pad this tile with one more element in each row"
                     : "let neighbouring work-items take neighbouring elements",
                 padded);
}

static void advise_on_atomic(AgogeAdviser *adviser, const AgogeStudiedAccess *access)
{
    const AgogeProfiledAccess *shown = &access->shown;
    AgogeFlaw flaw = {"atomic-contention", shown->name, shown->place,
                      access->costs[AGOGE_RESOURCE_ATOMICS]};
    const AgogeGrid *grid = &adviser->study->kernel->grid;
    double n_groups =
        (double)agoge_count_items(grid->global) / (double)agoge_count_items(grid->local);
    g_autofree char *count = agoge_count_to_text(shown->meeting_in_launch);

    flaw.is_for_gpu = shown->space == AGOGE_SPACE_LOCAL;
    if (shown->space == AGOGE_SPACE_LOCAL && shown->meeting >= AGOGE_WARP_SIZE / 4.0)
        agoge_advise(adviser, &flaw,
                     "%.3g lanes meet at one address of '%s', and take turns; sum within each "
                     "work-item first, or add up in a tree",
                     shown->meeting, shown->name);
    else if (shown->space != AGOGE_SPACE_LOCAL && shown->meeting_in_launch > 1)
        agoge_advise(adviser, &flaw, "%s atomics meet at one address of '%s', and take turns; %s",
                     count, shown->name,
                     adviser->study->kernel->local_bytes > 0 &&
                             shown->meeting_in_launch <= 1.5 * n_groups
                         ? "let each group do more before it adds its result, and use fewer groups"
                         : "sum within the group first, in local memory, and add its result once");
}

static void advise_on_access(AgogeAdviser *adviser, const AgogeStudiedAccess *access)
{
    const AgogeProfiledAccess *shown = &access->shown;

    if (shown->kind == AGOGE_TRACED_ATOMIC)
        advise_on_atomic(adviser, access);
    else if (shown->space != AGOGE_SPACE_LOCAL && !access->is_in_constant_table)
        advise_on_waste(adviser, access);
    else if (shown->space == AGOGE_SPACE_LOCAL && shown->bank_ways >= 1.5)
        advise_on_banks(adviser, access);
    else if (access->is_in_constant_table && shown->addresses >= 4)
        agoge_advise(adviser,
                     &(AgogeFlaw){"constant-conflict", shown->name, shown->place,
                                  access->costs[AGOGE_RESOURCE_CACHE], .is_for_gpu = true},
                     "lanes read %.3g different places of '%s', which constant memory serves one "
                     "by one; pass it as a `global const` buffer",
                     shown->addresses, shown->name);
}

static const AgogeStudiedAccess *find_busiest_load(const AgogeKernelStudy *study)
{
    const AgogeStudiedAccess *busiest = NULL;

    for_each_in (const AgogeStudiedAccess, access, study->accesses) {
        if (access->shown.space == AGOGE_SPACE_GLOBAL && access->shown.kind == AGOGE_TRACED_READ &&
            (!busiest || access->shown.executions > busiest->shown.executions))
            busiest = access;
    }
    return busiest;
}

/* What is left when each single access is as it should be. */
static void advise_on_traffic(AgogeAdviser *adviser)
{
    const AgogeKernelStudy *study = adviser->study;
    const AgogeProfiledKernel *kernel = study->kernel;
    const AgogeStudiedAccess *load = find_busiest_load(study);
    const size_t *global = kernel->grid.global;
    double repeats = study->requested_bytes / MAX(kernel->bytes, 1),
           each = study->requested_bytes / (double)agoge_count_items(global);
    double rest = kernel->kernel_ms / 1000 * (1 - kernel->share_of_limit);
    AgogeCure tiles = agoge_choose_cure(false, study->cures.will_try_tiles);

    if (!load || study->cures.has_tiles)
        return;
    if (repeats >= 4 &&
        study->totals[AGOGE_RESOURCE_CACHE].own > study->totals[AGOGE_RESOURCE_MEMORY].own)
        agoge_advise(adviser,
                     &(AgogeFlaw){"reuse",
                                  NULL,
                                  load->shown.place,
                                  {study->totals[AGOGE_RESOURCE_CACHE].own},
                                  tiles,
                                  .is_last_resort = true},
                     "each byte is loaded about %.0f times; let a work-item make several "
                     "neighbouring results from what it loads, or share a tile in local memory",
                     repeats);
    else if (each < 32 && repeats < 2 && study->device->type == AGOGE_DEVICE_GPU &&
             study->totals[AGOGE_RESOURCE_MEMORY].own > study->total.own * 0.6)
        agoge_advise(
            adviser,
            &(AgogeFlaw){"narrow", NULL, load->shown.place, {rest}, tiles, .is_last_resort = true},
            "a work-item moves only %.3g bytes, too few to keep the memory busy; let each do %s "
            "elements, as a vector or in a loop",
            each, each < 8 ? "16" : "4");
}

void agoge_advise_on_accesses(AgogeAdviser *adviser)
{
    for_each_in (const AgogeStudiedAccess, access, adviser->study->accesses) {
        if (access->shown.has_example)
            advise_on_access(adviser, access);
    }
    advise_on_traffic(adviser);
}
