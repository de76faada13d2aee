/* An overrun is certain once one work-item is found that makes it whatever the unknowns are. */
#include "lib/infer/infer.h"
#include "lib/infer/reach.h"
#include "model/text.h"
#include "model/wording.h"

typedef struct {
    const AgogeTouch *touch;
    AgogeWide offset; /* the nearest, if it is not exact */
    bool is_exact;
    AgogeBox witness;
} Overrun;

static bool find_in_touch(AgogeScene *scene, const AgogeTouch *touch, int direction,
                          Overrun *overrun)
{
    const AgogeMemory *memory = &scene->memories[touch->memory];
    AgogeWide limit = direction < 0 ? 0 : memory->size - touch->size;
    AgogeGoal goal = {touch};

    /* The data are looked at only if their type leaves a doubt. */
    agoge_scene_set_policy(scene, AGOGE_DATA_IGNORED, false);
    if (!agoge_goal_may_pass(scene, &goal, direction, limit))
        return false;
    if (agoge_scene_get_touch_inputs(scene, touch).has_data)
        agoge_scene_set_policy(scene, AGOGE_DATA_READ, false);
    AgogeBox witness;
    AgogeInterval offsets;
    if (!agoge_goal_find_witness(scene, &goal, direction, limit, &witness, &offsets))
        return false;
    *overrun = (Overrun){touch, direction > 0 ? offsets.low : offsets.high,
                         agoge_interval_is_point(offsets), witness};
    return true;
}

/* In the first array that has one, the farthest past the end, or else one before the start. */
static bool find_overrun(AgogeScene *scene, Overrun *worst)
{
    const AgogeBody *body = scene->body;
    *worst = (Overrun){0};
    for (int direction = 1; direction >= -1 && !worst->touch; direction -= 2)
        for (size_t i = 0; i < body->n_touches && scene->fuel > 0; i++) {
            const AgogeTouch *touch = &body->touches[i];
            const AgogeMemory *memory = &scene->memories[touch->memory];
            Overrun found;
            if (memory->is_image || memory->size == 0 ||
                (worst->touch && worst->touch->memory != touch->memory) ||
                !find_in_touch(scene, touch, direction, &found))
                continue;
            if (!worst->touch || found.offset * direction > worst->offset * direction)
                *worst = found;
        }
    return worst->touch;
}

static bool refuse(AgogeDraft *draft, const AgogeScene *scene, const Overrun *overrun,
                   GError **error)
{
    const AgogeTouch *touch = overrun->touch;
    const AgogeMemory *memory = &scene->memories[touch->memory];
    AgogePlace place = agoge_body_get_place(scene->body, touch->spot);
    g_autofree char *item =
        agoge_scene_name_work_item(scene, &overrun->witness, draft->global.rank);
    const char *verb = touch->use == AGOGE_USE_READ ? "read" : "write";
    AgogeWide byte = overrun->offset + (overrun->offset < 0 ? 0 : touch->size - 1);
    int64_t index = (int64_t)agoge_floor_divide(byte, memory->element_size);
    g_autofree char *deed =
        g_strdup_printf("work-item %s would %s %s[%" G_GINT64_FORMAT "]%s at line %u", item, verb,
                        memory->name, index, overrun->is_exact ? "" : " or beyond", place.line);
    AgogeDiagnostic facts = {place, .argument = memory->name, .has_index = true, .index = index,
                             .remedy = index < 0 ? "offset" : "size"};

    if (draft->is_doubtful && (index >= 0 || scene->inputs[touch->offset].slots))
        return agoge_draft_refuse(draft, error, AGOGE_ERROR_INPUT, &facts,
                                  "with the sizes that were not given, %s, outside its "
                                  "%" G_GINT64_FORMAT " elements; give the sizes that you mean",
                                  deed, memory->size / memory->element_size);
    if (index < 0)
        return agoge_draft_refuse(draft, error, AGOGE_ERROR_OVERRUN, &facts,
                                  "%s, before the start of '%s'; guard the access, or start the "
                                  "grid later with %s",
                                  deed, memory->name, agoge_word_setter("offset"));
    return agoge_draft_refuse(draft, error, AGOGE_ERROR_OVERRUN, &facts,
                              "'%s' has %" G_GINT64_FORMAT " elements but needs %" G_GUINT64_FORMAT
                              ": %s; make it longer, guard the access, or use smaller sizes",
                              memory->name, memory->size / memory->element_size,
                              (uint64_t)index + 1, deed);
}

static bool check_null_pointers(AgogeDraft *draft, AgogeScene *scene, GError **error)
{
    const AgogeSettledBody *settled = scene->settled;

    for (size_t i = 0; settled && i < settled->n_null_touches; i++) {
        const AgogeTouch *touch = &settled->null_touches[i];
        AgogeBox witness;
        AgogeInterval ids;
        agoge_scene_set_policy(scene, AGOGE_DATA_READ, false);
        if (!agoge_goal_find_witness(scene, &(AgogeGoal){touch, .measures_id = true}, 1, -1,
                                     &witness, &ids))
            continue;

        const char *name = scene->memories[touch->memory].name;
        AgogePlace place = agoge_body_get_place(scene->body, touch->spot);
        g_autofree char *item = agoge_scene_name_work_item(scene, &witness, draft->global.rank);
        return agoge_draft_refuse(draft, error, AGOGE_ERROR_INPUT,
                                  &(AgogeDiagnostic){place, .argument = name, .remedy = "value"},
                                  "'%s' is null, but work-item %s would %s through it at line %u; "
                                  "give it a value, or test the pointer first",
                                  name, item, touch->use == AGOGE_USE_READ ? "read" : "write",
                                  place.line);
    }
    return true;
}

bool agoge_draft_check_overruns(AgogeDraft *draft, GError **error)
{
    const AgogeBody *body = agoge_kernel_get_body(draft->kernel);
    if (!body || body->outline.gave_up.line)
        return true;
    g_autoptr(AgogeScene) scene = agoge_scene_new(draft->kernel, draft->arguments);
    Overrun overrun;

    agoge_scene_read_arguments(scene, true, 0);
    scene->fuel /= 2;
    if (!agoge_scene_set_grid(scene, draft->global.size, draft->local.size, &draft->offset))
        return true;
    if (!check_null_pointers(draft, scene, error))
        return false;
    return !find_overrun(scene, &overrun) || refuse(draft, scene, &overrun, error);
}
