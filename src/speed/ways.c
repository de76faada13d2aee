/* In a rigid tile, every access is made for the model work-item and then moved to its lane. Two
 * kinds can do better. A load takes its bytes out of an aligned vector, which its neighbours share.
 * And an element that is a work-item's own lives in a register until the tile ends. */
#include <inttypes.h>

#include "draft/plan.h"
#include "model/text.h"
#include "speed/study.h"

#define NO_AXIS 2
#define LONGEST_WRITTEN_OUT 16
#define WORD 4
#define WIDEST_VECTOR 16
#define MOST_INTERLEAVED 4 /* as the channels of a pixel are */

typedef struct {
    const AgogeStudy *study;
    const AgogeForm *form;
    const AgogeRegion *tiled;
    AgogeRegion model;
    GString *defines;
} Ways;

static const AgogeArgument *get_argument(const Ways *ways, uint32_t memory)
{
    const AgogeArgument *argument = agoge_plan_get_argument(ways->study->facts->plan, memory);
    return argument && argument->param->kind == AGOGE_KIND_BUFFER && !argument->is_null ? argument
                                                                                        : NULL;
}

static int64_t get_size(const AgogeArgument *argument)
{
    return (int64_t)(argument->param->type->size * agoge_shape_get_length(&argument->shape));
}

static int64_t get_step(const Ways *ways, const AgogeSteps *steps, unsigned own_axis)
{
    return steps->along[agoge_form_get_axis(ways->form, own_axis)];
}

static void define_steps(const Ways *ways, const char *name, size_t number, const AgogeSteps *steps)
{
    agoge_append(ways->defines,
                 "#define AGOGE_%s_%zu(u, v, w) (%" PRId64 "L * (u) + %" PRId64 "L * (v) + %" PRId64
                 "L * (w))\n",
                 name, number, get_step(ways, steps, 0), get_step(ways, steps, 1),
                 get_step(ways, steps, 2));
}

/* False unless it is one number for the model, in every round. */
static bool evaluate_model(const Ways *ways, uint32_t loop, AgogeExpr guard, AgogeExpr expr,
                           int64_t *value)
{
    AgogeBox box;
    if (!agoge_study_enter(ways->study, &ways->model, loop, guard, &box))
        return false;

    AgogeInterval range = agoge_scene_evaluate(ways->study->scene, &box, expr);
    *value = (int64_t)range.low;
    return agoge_interval_is_point(range);
}

/* The widest vector that lies alike in all tiles, or 0. It holds neighbours along `axis`, or with
 * NO_AXIS several elements of one lane. Memory of the host's may start anywhere. */
static int64_t find_width(const Ways *ways, const AgogeArgument *argument, const AgogeSteps *steps,
                          const char *type, int64_t element, unsigned axis)
{
    static const char *const types[] = {"char", "uchar", "short",  "ushort", "int",
                                        "uint", "float", "uchar2", "uchar4", NULL};
    int64_t all = WIDEST_VECTOR | get_size(argument);
    int64_t step = axis == NO_AXIS ? element : get_step(ways, steps, axis);

    for (unsigned own = 0; own < 3; own++)
        all |= get_step(ways, steps, own) *
               (own == axis && axis != NO_AXIS ? ways->form->tile[own] : 1);

    int64_t width = all & -all;
    return ways->form->merges && !(argument->memory & AGOGE_MEMORY_USE_HOST) &&
                   g_strv_contains(types, type) && step > 0 && step % element == 0 &&
                   step <= MOST_INTERLEAVED * element && width >= WORD && width > step
               ? width
               : 0;
}

static bool are_apart(const AgogeRegion *region, const AgogeSteps *steps, int64_t element)
{
    AgogeWide span = element;

    for (unsigned done = 0; done != 7;) {
        unsigned least = 3;
        for (unsigned d = 0; d < 3; d++) {
            if (!(done >> d & 1) && (least == 3 || ABS(steps->along[d]) < ABS(steps->along[least])))
                least = d;
        }
        AgogeWide count = region->sides[least].high - region->sides[least].low;
        if (count > 0 && ABS(steps->along[least]) < span)
            return false;
        span += count * ABS(steps->along[least]);
        done |= 1U << least;
    }
    return true;
}

static bool is_certain(const Ways *ways, const AgogeBodyAccess *access)
{
    AgogeBox box;

    agoge_study_enter(ways->study, ways->tiled, access->loop, AGOGE_EXPR_ONE, &box);
    for (unsigned i = 0; i < box.n_loops; i++)
        box.sides[AGOGE_BOX_TRIP + i].high = 0;
    return agoge_scene_is_certain(ways->study->scene, &box, access->guard);
}

/* Whether no other work-item of the grid could touch the element at `offset`, so that its old value
 * may be stored again. */
static bool is_exclusive(const Ways *ways, uint32_t memory, AgogeExpr offset)
{
    const AgogeStudy *study = ways->study;
    const AgogeArgument *argument = get_argument(ways, memory);
    int64_t element = (int64_t)argument->param->type->size;
    AgogeSteps steps;
    AgogeBox box;

    for_each_access (access, study->scene->body) {
        if (access->memory == memory && access->offset != offset)
            return false;
    }
    agoge_study_enter(study, &study->whole, AGOGE_NO_LOOP, AGOGE_EXPR_ONE, &box);
    return !study->scene->inputs[offset].has_data && !study->scene->inputs[offset].has_unknown &&
           !study->scene->inputs[offset].trips &&
           agoge_interval_holds((AgogeInterval){0, get_size(argument) - element},
                                agoge_scene_evaluate(study->scene, &box, offset)) &&
           agoge_find_steps(study->scene, &box, offset, &steps) &&
           are_apart(&study->whole, &steps, element);
}

/* Whether each work-item of the interior has one element of the buffer to itself, and no other. */
static bool find_own(const Ways *ways, uint32_t memory, AgogeSteps *steps, int64_t *start)
{
    const AgogeStudy *study = ways->study;
    const AgogeType *type = get_argument(ways, memory)->param->type;
    const AgogeBodyAccess *first = NULL;
    bool is_written = false;

    for_each_access (access, study->scene->body) {
        AgogeSteps own;
        int64_t offset;
        AgogeBox box;

        if (access->memory != memory ||
            !agoge_study_enter(study, &study->interior, access->loop, access->guard, &box))
            continue;
        if (access->atomic || access->size != type->size ||
            !agoge_find_steps(study->scene, &box, access->offset, &own) ||
            !evaluate_model(ways, access->loop, access->guard, access->offset, &offset) ||
            (first && (offset != *start || !agoge_steps_equal(&own, steps))))
            return false;
        first = access;
        *steps = own;
        *start = offset;
        is_written |= access->use == AGOGE_USE_WRITTEN && is_certain(ways, access);
    }
    return first && !agoge_steps_equal(steps, &(AgogeSteps){0}) &&
           are_apart(ways->tiled, steps, (int64_t)type->size) &&
           (is_written || is_exclusive(ways, memory, first->offset));
}

/* The registers are the kernel's own variables, of the buffer's type. */
static bool has_only_elements(const Ways *ways, uint32_t memory)
{
    const AgogeRewrite *rewrite = ways->study->rewrite;
    bool has_any = false;

    for_each_sighting (sighting, rewrite) {
        const AgogeSite *site = &rewrite->sites[sighting->site];
        const AgogeSiteStudy *seen = &ways->study->sites[sighting->site];
        if (sighting->memory != memory || !seen->is_live || site->kind < AGOGE_SITE_ADDRESS ||
            site->kind == AGOGE_SITE_ROW)
            continue;
        if (site->kind != AGOGE_SITE_ELEMENT || site->is_in_helper || seen->memory != memory ||
            !g_str_equal(rewrite->names[site->name], get_argument(ways, memory)->param->type_name))
            return false;
        has_any = true;
    }
    return has_any;
}

static AgogeParamSet define_own(const Ways *ways, AgogeParamSet *merged)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(ways->study->facts->plan);
    g_autoptr(GString) list = g_string_new(NULL);
    AgogeParamSet own = 0;

    for (uint32_t i = 0; ways->study->is_rigid && i < kernel->n_params; i++) {
        const AgogeArgument *argument = get_argument(ways, i);
        AgogeSteps steps;
        int64_t start = 0;
        if (!argument || !(argument->param->use & AGOGE_USE_WRITTEN) ||
            !has_only_elements(ways, i) || !find_own(ways, i, &steps, &start))
            continue;

        int64_t element = (int64_t)argument->param->type->size;
        unsigned axis = get_step(ways, &steps, 0) != element;
        int64_t width =
            find_width(ways, argument, &steps, argument->param->type_name, element, axis);
        bool merges = width && get_step(ways, &steps, axis) == element && start % width == 0;
        own |= (AgogeParamSet)1 << i;
        *merged |= (AgogeParamSet)merges << i;
        define_steps(ways, "OWN_STEP", i, &steps);
        agoge_append(list, " action##_%s(%u, %s, %s, %" PRId64 "L, %" PRId64 ", %u)",
                     merges ? "MERGED" : "PLAIN", i, argument->param->name,
                     argument->param->type_name, start, width, axis);
    }
    agoge_append(ways->defines, "#define AGOGE_EACH_OWN(action)%s\n", list->str);
    return own;
}

/* Where an element's row starts within a vector, if that is the same in all calls and rounds. */
static bool find_residue(const Ways *ways, size_t element_site, int64_t width, int64_t *residue)
{
    *residue = -1;
    for_each_sighting (row, ways->study->rewrite) {
        int64_t start;
        AgogeBox box;

        if (row->site != element_site + 1 ||
            !agoge_study_enter(ways->study, ways->tiled, row->loop, row->guard, &box))
            continue;
        if (!evaluate_model(ways, row->loop, row->guard, row->value, &start) ||
            (*residue >= 0 && *residue != (start & (width - 1))))
            return false;
        *residue = start & (width - 1);
    }
    return *residue >= 0 && *residue % ways->study->rewrite->sites[element_site].size == 0;
}

/* A compiler sees that two rounds load the same vector only if their indices are constants. */
static bool has_constant_indices(const Ways *ways, size_t site)
{
    const AgogeScene *scene = ways->study->scene;

    for_each_sighting (sighting, ways->study->rewrite) {
        for (uint32_t loop = sighting->loop; sighting->site == site && loop != AGOGE_NO_LOOP;
             loop = scene->body->loops[loop].parent) {
            if (scene->inputs[sighting->value].trips >> loop % 32 & 1 &&
                scene->last_trips[loop] > LONGEST_WRITTEN_OUT)
                return false;
        }
    }
    return true;
}

static bool define_merged(const Ways *ways, size_t number)
{
    const AgogeSite *site = &ways->study->rewrite->sites[number];
    const AgogeSiteStudy *seen = &ways->study->sites[number];
    const AgogeArgument *argument = get_argument(ways, seen->memory);

    if (!argument || site->kind != AGOGE_SITE_ELEMENT || argument->param->use != AGOGE_USE_READ)
        return false;
    for (unsigned axis = 0; axis <= NO_AXIS; axis++) {
        int64_t residue;
        int64_t width = find_width(ways, argument, &seen->steps,
                                   ways->study->rewrite->names[site->name], site->size, axis);
        bool is_record = ABS(get_step(ways, &seen->steps, 0)) <= LONGEST_WRITTEN_OUT * site->size &&
                         get_step(ways, &seen->steps, 0) != 0 && has_constant_indices(ways, number);
        if (!width || (axis == NO_AXIS && !is_record) ||
            !find_residue(ways, number, width, &residue))
            continue;
        agoge_append(ways->defines,
                     "#define AGOGE_WIDTH_%1$zu %2$" PRId64
                     "\n#define AGOGE_RESIDUE_%1$zu %3$" PRId64
                     "\n#define AGOGE_ALONG_%1$zu %4$u\n",
                     number, width, residue, axis);
        return true;
    }
    return false;
}

static void add_note(const Ways *ways, GStrvBuilder *notes, const char *lead, AgogeParamSet set)
{
    g_autofree char *names =
        agoge_name_params(agoge_plan_get_kernel(ways->study->facts->plan), set);
    g_autofree char *note = g_strconcat(lead, names, NULL);

    if (set)
        g_strv_builder_add(notes, note);
}

void agoge_define_ways(const AgogeStudy *study, const AgogeForm *form, const AgogeRegion *tiled,
                       GString *defines, GStrvBuilder *notes)
{
    Ways ways = {study, form, tiled, .defines = defines};
    AgogeParamSet merged = 0;

    for (unsigned d = 0; d < 3; d++)
        ways.model.sides[d] = agoge_interval_point(tiled->sides[d].low);
    AgogeParamSet own = define_own(&ways, &merged);
    for (size_t i = 0; i < study->rewrite->n_sites; i++) {
        const AgogeSiteStudy *seen = &study->sites[i];
        AgogeSiteKind kind = study->rewrite->sites[i].kind;
        const char *way = "AGOGE_MOVED";
        if (kind != AGOGE_SITE_ADDRESS && kind != AGOGE_SITE_ELEMENT)
            continue;

        if (!study->is_rigid || !seen->is_live) {
            way = "AGOGE_PLAIN";
        } else if (seen->memory < AGOGE_MOST_SPEED_PARAMS && own >> seen->memory & 1) {
            way = "AGOGE_OWN";
            agoge_append(defines, "#define AGOGE_OWNED_%zu agoge_own_%u\n", i, seen->memory);
        } else if (define_merged(&ways, i)) {
            way = "AGOGE_MERGED";
            merged |= (AgogeParamSet)1 << seen->memory;
        }
        agoge_append(defines, "#define AGOGE_WAY_%zu %s\n", i, way);
        define_steps(&ways, "STEP", i, &seen->steps);
    }
    add_note(&ways, notes, "a work-item's own element stays in a register: ", own);
    add_note(&ways, notes, "neighbouring accesses are merged into vectors: ", merged);
}
