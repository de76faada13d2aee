/* Rules decide one number at a time, for one reading of the kernel. */
#include "lib/infer/solver.h"
#include "model/settings.h"
#include "model/text.h"

/* From the surest to the least sure. After each decision they are tried again from the top.
 * Twins go before what follows from the grid, which may have been rounded up to whole groups. */
static bool (*const rules[])(AgogeSolver *) = {
    agoge_solve_digit,    agoge_solve_stride, agoge_solve_size,          agoge_solve_size_with_grid,
    agoge_solve_grid,     agoge_guess_twin,   agoge_solve_packed_stride, agoge_solve_size_from_grid,
    agoge_guess_square,   agoge_guess_scale,  agoge_guess_size,          agoge_guess_factor,
    agoge_guess_layers,   agoge_guess_period, agoge_guess_next_axis,     agoge_guess_mirror,
    agoge_make_up_scalar, agoge_guess_grid,
};

const char *agoge_solver_name_line(AgogeSolver *solver, AgogeSpot spot)
{
    AgogePlace place = agoge_body_get_place(solver->body, spot);
    bool is_elsewhere = place.file && g_strcmp0(place.file, solver->draft->kernel->place.file) != 0;
    g_autofree char *file = is_elsewhere ? g_filename_display_basename(place.file) : NULL;
    g_autofree char *text =
        g_strdup_printf("line %u%s%s", place.line, file ? " of " : "", file ? file : "");
    return g_string_chunk_insert_const(solver->texts, text);
}

void agoge_solver_decide(AgogeSolver *solver, unsigned slot, int64_t value, AgogeOrigin origin,
                         const char *why, ...)
{
    va_list args;
    va_start(args, why);
    g_autofree char *text = agoge_format_va(why, args);
    va_end(args);
    agoge_scene_decide(solver->scene, slot, value);
    solver->choices[slot] = (AgogeChoice){origin, g_string_chunk_insert_const(solver->texts, text)};
}

bool agoge_solver_doubt(AgogeSolver *solver, AgogeDoubt doubt)
{
    solver->verdict.doubts |= doubt;
    return solver->reading.doubt == doubt;
}

AgogeDraftArgument *agoge_solver_get_owner(const AgogeSolver *solver, unsigned slot)
{
    return &solver->draft->arguments[solver->body->nodes[solver->scene->slots[slot].load].value];
}

const AgogeMemory *agoge_solver_find_largest(const AgogeSolver *solver)
{
    const AgogeMemory *largest = NULL;
    for (size_t i = 0; i < solver->draft->n_arguments; i++) {
        const AgogeMemory *memory = &solver->scene->memories[i];
        if (agoge_draft_is_array(memory->argument) && memory->size > 0 &&
            (!largest ||
             memory->size / memory->element_size > largest->size / largest->element_size))
            largest = memory;
    }
    return largest;
}

static bool is_repeat(const AgogeTouch *a, const AgogeTouch *b)
{
    return a->memory == b->memory && a->offset == b->offset && a->guard == b->guard &&
           a->axis == b->axis && a->size == b->size && a->use == b->use;
}

static GPtrArray *list_touches(const AgogeScene *scene)
{
    const AgogeBody *body = scene->body;
    GPtrArray *touches = g_ptr_array_new_null_terminated(body->n_touches + 1, NULL, TRUE);
    for (const AgogeTouch *touch = body->touches; touch < body->touches + body->n_touches;
         touch++) {
        const AgogeMemory *memory = &scene->memories[touch->memory];
        bool is_new = memory->argument || memory->space == AGOGE_SPACE_LOCAL;
        for (unsigned i = touches->len - MIN(touches->len, 32); i < touches->len && is_new; i++)
            is_new = !is_repeat(touch, touches->pdata[i]);
        if (is_new)
            g_ptr_array_add(touches, (void *)touch);
    }
    return touches;
}

static void read_grid(AgogeSolver *solver)
{
    const AgogeDraft *draft = solver->draft;
    const AgogeCalls *calls = &solver->body->outline.calls;
    unsigned ids = (calls->global_id | calls->local_id | calls->group_id) & 7;

    solver->rank = MAX(g_bit_storage(ids), MAX(draft->local.rank, draft->offset.rank));
    for (unsigned d = 0; d < 3; d++) {
        solver->scene->offset[d] = d < draft->offset.rank ? (int64_t)draft->offset.size[d] : 0;
        agoge_scene_decide(solver->scene, AGOGE_SLOT_LOCAL + d,
                           CLAMP(draft->local.size[d], 1, AGOGE_VAST));
        if (!agoge_choice_is_open(&draft->grid) || d >= solver->rank)
            agoge_scene_decide(solver->scene, d, CLAMP(draft->global.size[d], 1, AGOGE_VAST));
    }
}

/* A size that the kernel is passed and never looks at, as textbooks often have, needs no value. */
static void set_unused(AgogeDraft *draft)
{
    for (size_t i = 0; i < draft->n_arguments; i++) {
        AgogeDraftArgument *argument = &draft->arguments[i];
        const AgogeParam *param = argument->param;
        if (param->kind == AGOGE_KIND_SCALAR && !param->use && param->type->width == 1 &&
            !agoge_scalar_is_float(param->type->scalar) && !param->has_range &&
            !agoge_draft_mark_mentions(draft, param->name) &&
            agoge_choice_is_open(&argument->contents))
            agoge_draft_set_number(argument, 0, AGOGE_ORIGIN_DEFAULT, "the kernel never uses it");
    }
}

static bool catch_up(AgogeSolver *solver, GError **error)
{
    agoge_store_scalars(solver);
    if (!agoge_draft_follow_shapes(solver->draft, error))
        return false;
    uint64_t iterations =
        agoge_settings_get_count(solver->draft->request->settings, "iterations", 1);
    agoge_scene_read_arguments(solver->scene, true, (int64_t)CLAMP(iterations, 1, INT32_MAX) - 1);
    return true;
}

static bool decide_one(AgogeSolver *solver)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (rules[i](solver))
            return true;
    return false;
}

static bool solve(AgogeSolver *solver, GError **error)
{
    AgogeDraft *draft = solver->draft;
    AgogeScene *scene = solver->scene;
    int64_t share = scene->fuel / 2;

    read_grid(solver);
    agoge_scene_set_policy(scene, AGOGE_DATA_IGNORED, true);
    if (!catch_up(solver, error))
        return false;
    uint64_t unused = agoge_scene_find_hinted(scene, AGOGE_HINT_UNUSED);
    for_each_open_slot (scene, slot)
        if (unused & AGOGE_BIT(slot))
            agoge_solver_decide(solver, slot, 0, AGOGE_ORIGIN_INFERRED, "never used");
    agoge_size_output_images(solver);
    if (!catch_up(solver, error))
        return false;
    agoge_choose_group(solver);
    while (decide_one(solver))
        if (!catch_up(solver, error))
            return false;
    agoge_store_grid(solver);

    /* A length that is too short does harm, so the shapes get work of their own. */
    solver->verdict.work = AGOGE_FUEL - scene->fuel;
    scene->fuel = share;
    agoge_scene_set_policy(scene, AGOGE_DATA_IGNORED, false);
    for (size_t i = 0; i < draft->n_arguments; i++) {
        AgogeDraftArgument *argument = &draft->arguments[i];
        if (!catch_up(solver, error))
            return false;
        if (agoge_choice_is_open(&argument->sizing) && !argument->like &&
            !argument->param->size_mark)
            agoge_solve_shape(solver, i);
    }
    agoge_remark_on_data(solver);
    solver->verdict.work += scene->fuel > 0 ? share - scene->fuel : AGOGE_FUEL;
    return true;
}

bool agoge_solve(AgogeDraft *draft, AgogeReading reading, AgogeVerdict *verdict, GError **error)
{
    g_autoptr(AgogeScene) scene = agoge_scene_new(draft->kernel, draft->arguments);
    const AgogeBody *body = scene->body;
    g_autoptr(GPtrArray) touches = list_touches(scene);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    AgogeSolver solver = {
        draft, scene, body, touches, texts, reading, .limits = agoge_find_limit_slots(scene)};

    const AgogeCalls *calls = &body->outline.calls;
    if (touches->len == 0 && !(calls->global_id | calls->local_id | calls->group_id))
        return true;
    if (touches->len > 0)
        set_unused(draft);
    bool is_solved = solve(&solver, error);
    *verdict = solver.verdict;
    return is_solved;
}
