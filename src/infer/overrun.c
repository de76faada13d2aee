/* An overrun is certain once one work-item is found that makes it whatever the unknowns are. */
#include "infer/infer.h"
#include "model/settings.h"
#include "model/wording.h"
#include "reach/reach.h"

typedef struct {
    const AgogeBodyAccess *access;
    AgogeWide offset; /* the nearest to the array, if the witness may have several */
    AgogeWitness witness;
} Overrun;

static Overrun find_in_access(AgogeScene *scene, const AgogeBodyAccess *access, int direction)
{
    AgogeWide limit = direction < 0 ? 0 : scene->memories[access->memory].size - access->size;
    AgogeGoal goal = {access};

    /* The data are looked at only if their type leaves a doubt. */
    agoge_scene_set_reads_data(scene, false);
    if (!agoge_goal_may_pass(scene, &goal, direction, limit))
        return (Overrun){0};
    agoge_scene_set_reads_data(scene, agoge_scene_get_access_inputs(scene, access).has_data);
    AgogeWitness witness = agoge_goal_find_witness(scene, &goal, direction, limit);
    return (Overrun){access, direction > 0 ? witness.values.low : witness.values.high, witness};
}

/* In the first array that has one, the farthest past the end, or else one before the start. */
static Overrun find_overrun(AgogeScene *scene)
{
    Overrun worst = {0};
    for (int direction = 1; direction >= -1 && !worst.access; direction -= 2)
        for_each_access (access, scene->body) {
            const AgogeSceneMemory *memory = &scene->memories[access->memory];
            if (memory->is_image || memory->size == 0 || scene->work_left <= 0 ||
                (worst.access && worst.access->memory != access->memory))
                continue;
            Overrun found = find_in_access(scene, access, direction);
            if (found.witness.is_found &&
                (!worst.access || found.offset * direction > worst.offset * direction))
                worst = found;
        }
    return worst;
}

static bool refuse(AgogeDraft *draft, const AgogeScene *scene, const Overrun *overrun,
                   GError **error)
{
    const AgogeBodyAccess *access = overrun->access;
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    AgogePlace place = agoge_body_get_place(scene->body, access->spot);
    g_autofree char *item =
        agoge_scene_name_work_item(scene, &overrun->witness.item, draft->global.rank);
    const char *verb = access->use == AGOGE_USE_READ ? "read" : "write";
    AgogeWide byte = overrun->offset + (overrun->offset < 0 ? 0 : access->size - 1);
    int64_t index = (int64_t)agoge_floor_divide(byte, memory->element_size);
    g_autofree char *deed = g_strdup_printf(
        "work-item %s would %s %s[%" G_GINT64_FORMAT "]%s at line %u", item, verb, memory->name,
        index, agoge_interval_is_point(overrun->witness.values) ? "" : " or beyond", place.line);
    AgogeDiagnostic facts = {place, .argument = memory->name, .has_index = true, .index = index,
                             .remedy = index < 0 ? "offset" : "size"};

    if (draft->is_doubtful && (index >= 0 || scene->inputs[access->offset].slots))
        return agoge_draft_refuse(draft, error, AGOGE_ERROR_INPUT, &facts,
                                  "with the sizes that were not given, %s, outside its "
                                  "%" G_GINT64_FORMAT " elements; give the sizes that you mean",
                                  deed, memory->size / memory->element_size);
    if (agoge_settings_lets_overruns_through(draft->request->settings))
        return true;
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
    agoge_scene_set_reads_data(scene, true);
    for (size_t i = 0; i < scene->n_null_accesses; i++) {
        const AgogeBodyAccess *access = &scene->null_accesses[i];
        AgogeWitness witness =
            agoge_goal_find_witness(scene, &(AgogeGoal){access, .measures_id = true}, 1, -1);
        if (!witness.is_found)
            continue;

        const char *name = scene->memories[access->memory].name;
        AgogePlace place = agoge_body_get_place(scene->body, access->spot);
        g_autofree char *item =
            agoge_scene_name_work_item(scene, &witness.item, draft->global.rank);
        return agoge_draft_refuse(draft, error, AGOGE_ERROR_INPUT,
                                  &(AgogeDiagnostic){place, .argument = name, .remedy = "value"},
                                  "'%s' is null, but work-item %s would %s through it at line %u; "
                                  "give it a value, or test the pointer first",
                                  name, item, access->use == AGOGE_USE_READ ? "read" : "write",
                                  place.line);
    }
    return true;
}

bool agoge_draft_check_overruns(AgogeDraft *draft, GError **error)
{
    g_autoptr(AgogeScene) scene = agoge_scene_of_launch(draft, true, 0);
    if (!scene || scene->body->outline.gave_up.line)
        return true;
    scene->work_left /= 2;
    if (!check_null_pointers(draft, scene, error))
        return false;
    Overrun overrun = find_overrun(scene);
    return !overrun.access || refuse(draft, scene, &overrun, error);
}
