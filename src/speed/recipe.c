/* From a form to the #define lines that source/runtime/speed.cl and tiles.cl need, and a grid. */
#include <inttypes.h>

#include "model/text.h"
#include "speed/study.h"

/* A nest of loops is written out in full if its rounds, for all lanes, are no more than this. */
#define MOST_WRITTEN_OUT 512
#define LONGEST_SHORT_LOOP 64

typedef struct {
    AgogeStudy *study;
    const AgogeForm *form;
    const AgogeKernel *kernel;
    GString *defines;
    GStrvBuilder *notes;
} Writing;

G_GNUC_PRINTF(2, 3) static void add_note(const Writing *writing, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *note = agoge_format_va(format, args);
    va_end(args);
    g_strv_builder_add(writing->notes, note);
}

char *agoge_name_params(const AgogeKernel *kernel, AgogeParamSet set)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    for (size_t i = 0; i < kernel->n_params; i++) {
        if (set >> i & 1)
            g_ptr_array_add(names, (gpointer)kernel->params[i]->name);
    }
    return agoge_join_words((const char *const *)names->pdata, "and");
}

char *agoge_define_restricts(const AgogeKernel *kernel, AgogeParamSet restricts)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < kernel->n_params; i++)
        agoge_append(text, "#define AGOGE_RESTRICT_%zu%s\n", i,
                     restricts >> i & 1 ? " restrict" : "");
    return g_string_free(text, FALSE);
}

static void define_constants(const Writing *writing)
{
    const AgogeConstants *constants = writing->study->constants;
    g_autoptr(GString) list = g_string_new(NULL);

    for (size_t i = 0; i < writing->kernel->n_params; i++) {
        const AgogeParam *param = writing->kernel->params[i];
        if (writing->form->is_bare || !(constants->set >> i & 1)) {
            agoge_append(writing->defines, "#define AGOGE_SCALAR_%zu(asked) asked\n", i);
            continue;
        }
        agoge_append(writing->defines, "#define AGOGE_SCALAR_%zu(asked) (long)%#" PRIx64 "UL\n", i,
                     (uint64_t)constants->values[i]);
        agoge_append(list,
                     agoge_scalar_is_signed(param->type->scalar) ? ", %s = %" PRId64
                                                                 : ", %s = %" PRIu64,
                     param->name, constants->values[i]);
    }
    if (list->len > 0)
        add_note(writing, "constants, since they have not changed: %s", list->str + strlen(", "));
}

static void define_sizes(const Writing *writing, const char *name, const size_t sizes[3],
                         unsigned rank, size_t beyond)
{
    agoge_append(writing->defines, "#define AGOGE_%s(d) agoge_pick(d", name);
    for (unsigned d = 0; d <= 3; d++)
        agoge_append(writing->defines, ", %zuUL", d < rank ? sizes[d] : beyond);
    g_string_append(writing->defines, ")\n");
}

static void define_grid(const Writing *writing)
{
    const AgogeGrid *grid = agoge_plan_get_grid(writing->study->facts->plan);
    bool is_even = writing->study->facts->traits & AGOGE_TRAIT_GROUPS && grid->local[0];

    for (unsigned d = 0; is_even && d < grid->rank; d++)
        is_even = grid->global[d] % grid->local[d] == 0;
    agoge_append(writing->defines, "#define AGOGE_RANK %uu\n#define AGOGE_LAUNCH_RANK %uu\n",
                 grid->rank, writing->form->tile[0] ? 1 : grid->rank);
    define_sizes(writing, "GLOBAL_SIZE", grid->global, grid->rank, 1);
    define_sizes(writing, "GLOBAL_OFFSET", grid->offset, grid->rank, 0);
    if (is_even)
        define_sizes(writing, "LOCAL_SIZE", grid->local, grid->rank, 1);
}

/* Work-items that only fill up the last group are kept idle by the kernel's own guards. */
static void define_outcomes(const Writing *writing, bool is_padded)
{
    const AgogeRewrite *rewrite = writing->study->rewrite;
    unsigned count = 0;

    for (size_t i = 0; i < rewrite->n_sites; i++) {
        int outcome = is_padded ? AGOGE_UNDECIDED : writing->study->sites[i].outcome;
        if (rewrite->sites[i].kind != AGOGE_SITE_TEST && rewrite->sites[i].kind != AGOGE_SITE_LIMIT)
            continue;
        agoge_append(writing->defines, "#define AGOGE_OUTCOME_%zu (%d)\n", i, outcome);
        count += outcome != AGOGE_UNDECIDED;
    }
    if (count > 0)
        add_note(writing, "%u %s on the ids always come%s out alike%s, and %s left out", count,
                 count == 1 ? "test or limit" : "tests and limits", count == 1 ? "s" : "",
                 writing->form->tile[0] ? " away from the edges" : "", count == 1 ? "is" : "are");
}

/* By loop: its rounds with those of the loops in it, or 0 if that is too many to write out. An
 * inner loop comes after its outer one. */
static int64_t *measure_loops(const Writing *writing, bool *has_long_inner)
{
    const AgogeScene *scene = writing->study->scene;
    size_t count = scene ? scene->body->n_loops : 0;
    int64_t *sizes = g_new0(int64_t, count + 1);
    int64_t lanes = MAX(writing->form->tile[0] * writing->form->tile[1], 4);

    for (size_t i = count; i-- > 0;) {
        uint32_t parent = scene->body->loops[i].parent;
        int64_t rounds = MAX(scene->last_trips[i], 1);
        bool is_short = !has_long_inner[i] && rounds <= LONGEST_SHORT_LOOP &&
                        rounds * MAX(sizes[i], 1) * lanes <= MOST_WRITTEN_OUT;

        sizes[i] = is_short ? rounds * MAX(sizes[i], 1) : 0;
        if (parent != AGOGE_NO_LOOP) {
            sizes[parent] += sizes[i];
            has_long_inner[parent] |= !is_short;
        }
    }
    return sizes;
}

static void define_unrolling(const Writing *writing)
{
    const AgogeRewrite *rewrite = writing->study->rewrite;
    unsigned unroll = writing->study->scene ? writing->form->unroll : 0;
    g_autofree bool *has_long_inner = g_new0(bool, rewrite->body ? rewrite->body->n_loops + 1 : 1);
    g_autofree int64_t *sizes = measure_loops(writing, has_long_inner);

    for (size_t i = 0; i < rewrite->n_sites; i++) {
        bool is_short = unroll > 0, is_innermost = unroll > 1;
        if (rewrite->sites[i].kind != AGOGE_SITE_LOOP)
            continue;
        for_each_sighting (sighting, rewrite) {
            is_short &= sighting->site != i || sizes[sighting->loop] > 0;
            is_innermost &= sighting->site != i || !has_long_inner[sighting->loop];
        }
        agoge_append(writing->defines, "#define AGOGE_UNROLL_%zu", i);
        if (is_short)
            g_string_append(writing->defines, " _Pragma(\"unroll\")");
        else if (is_innermost)
            agoge_append(writing->defines, " _Pragma(\"unroll %u\")", unroll);
        g_string_append_c(writing->defines, '\n');
    }
}

static int64_t divide_up(int64_t count, int64_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static void note_tiles(const Writing *writing)
{
    const AgogeForm *form = writing->form;

    if (form->along)
        add_note(writing, "neighbouring work-items go along %c, as the kernel's memory does",
                 "xyz"[form->along]);
    if (form->tile[0] * form->tile[1] > 1)
        add_note(writing, "each work-item does %ux%u of the grid%s", form->tile[0], form->tile[1],
                 writing->study->rewrite->traits & AGOGE_TRAIT_FUSED_LOOPS
                     ? ", with their loops fused"
                     : "");
    if (writing->study->facts->device->type == AGOGE_DEVICE_CPU)
        add_note(writing, "a loop runs %ux%u work-items, which the compiler can vectorise",
                 form->group[0], form->group[1]);
}

/* The launch has one axis: first the groups for the edges, and then those for the tiles. */
static bool define_tiles(const Writing *writing, AgogeGrid *launched)
{
    static const char axis_names[] = "UVW";
    const AgogeStudy *study = writing->study;
    const AgogeForm *form = writing->form;
    const AgogeDevice *device = study->facts->device;
    const AgogeGrid *grid = agoge_plan_get_grid(study->facts->plan);
    int64_t group = (int64_t)form->group[0] * form->group[1], n_groups = 1, n_tiled = 1;
    AgogeWide n_items = 1;
    AgogeRegion tiled;

    for (unsigned own = 0; own < 3; own++) {
        unsigned d = agoge_form_get_axis(form, own);
        int64_t tile = own < 2 ? form->tile[own] : 1;
        int64_t start = divide_up((int64_t)study->interior.sides[d].low, tile) * tile;
        int64_t end = ((int64_t)study->interior.sides[d].high + 1) / tile * tile;
        int64_t across = divide_up(end / tile, own < 2 ? form->group[own] : 1);

        n_items *= grid->global[d];
        if (start >= end || n_items > INT32_MAX / 2 || grid->offset[d] > INT32_MAX / 2)
            return false;
        tiled.sides[d] = (AgogeInterval){start, end - 1};
        n_tiled *= end - start;
        n_groups *= across;
        agoge_append(writing->defines,
                     "#define AGOGE_SIZE_%1$c %2$zu\n#define AGOGE_START_%1$c %3$" PRId64 "\n"
                     "#define AGOGE_END_%1$c %4$" PRId64 "\n#define AGOGE_GROUPS_%1$c %5$" PRId64
                     "\n"
                     "#define AGOGE_TILE_%1$c %6$" PRId64 "\n#define AGOGE_GROUP_%1$c %7$u\n"
                     "#define AGOGE_ID_%8$u(U, V, W) ((%1$c) + %9$zu)\n",
                     axis_names[own], grid->global[d], start, end, across, tile,
                     own < 2 ? form->group[own] : 1, d, grid->offset[d]);
    }

    /* On a CPU, one work-item goes through all that a group does elsewhere. */
    bool is_cpu = device->type == AGOGE_DEVICE_CPU;
    int64_t n_edge_groups = divide_up((int64_t)n_items - n_tiled, group);
    size_t local = is_cpu ? 1 : (size_t)group;
    agoge_append(writing->defines,
                 "#define AGOGE_EDGE_GROUPS %" PRId64 "\n#define AGOGE_IS_RIGID %d\n",
                 n_edge_groups, study->is_rigid);
    *launched = (AgogeGrid){1, {(size_t)(n_edge_groups + n_groups) * local, 1, 1}, {local}};
    note_tiles(writing);
    agoge_define_ways(study, form, &tiled, writing->defines, writing->notes);
    return local <= MIN(device->max_group_size, device->max_item_sizes[0]) &&
           launched->global[0] <= INT32_MAX;
}

static bool define_launch(const Writing *writing, AgogeGrid *grid)
{
    const AgogeLaunchFacts *facts = writing->study->facts;
    const AgogeGrid *planned = agoge_plan_get_grid(facts->plan);
    const AgogeForm *form = writing->form;

    if (form->tile[0]) {
        define_outcomes(writing, false);
        return writing->study->scene && define_tiles(writing, grid);
    }
    if (form->is_bare) {
        *grid = *planned;
        add_note(writing, "no restrict, and the driver's own local size, since that is fastest");
    }
    if (form->group[0]) {
        *grid = *planned;
        if (agoge_explain_fixed_groups(facts) ||
            !agoge_fit_local(facts, (size_t[]){form->group[0], form->group[1], form->group[2]},
                             grid))
            return false;
    }
    define_outcomes(writing, memcmp(grid->global, planned->global, sizeof grid->global) != 0);
    return true;
}

bool agoge_recipe_write(AgogeStudy *study, const AgogeForm *form, const AgogeGrid *grid,
                        AgogeRecipe *recipe)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(study->facts->plan);
    const char *obstacle;
    AgogeParamSet restricts =
        form->is_bare ? 0 : agoge_find_restricts(study->facts, true, &obstacle);
    g_autofree char *restricted = agoge_define_restricts(kernel, restricts);
    g_autofree char *names = agoge_name_params(kernel, restricts);
    g_autofree char *spelled = agoge_form_to_text(form);
    g_autoptr(GString) defines = g_string_new(restricted);
    g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
    Writing writing = {study, form, kernel, defines, notes};

    /* Two forms that differ only in how PoCL is set up must not share a binary. */
    agoge_append(defines, "typedef char agoge_form[%d]; /* %s */\n",
                 1 + (form->has_plain_loops != 0), spelled);
    if (restricts)
        add_note(&writing, "restrict, since no other buffer shares the memory: %s", names);
    define_constants(&writing);
    define_grid(&writing);
    define_unrolling(&writing);
    if (form->has_plain_loops)
        add_note(&writing, "PoCL runs the work-items in plain loops");

    AgogeGrid launched = *grid;
    if (!define_launch(&writing, &launched))
        return false;
    *recipe = (AgogeRecipe){g_string_free(g_steal_pointer(&defines), FALSE), launched,
                            g_strv_builder_end(notes)};
    return true;
}

void agoge_recipe_clear(AgogeRecipe *recipe)
{
    g_clear_pointer(&recipe->defines, g_free);
    g_clear_pointer(&recipe->notes, g_strfreev);
}
