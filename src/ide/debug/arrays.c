/* What a trace adds to the results: the inputs with their reads, and the probes. */
#include "debug/replay.h"

void agoge_replay_take_inputs(AgogeReplay *self, const GArray *inputs)
{
    g_ptr_array_set_size(self->inputs, 0);
    for (unsigned i = 0; i < inputs->len; i++) {
        const AgogeTracedInput *input = &g_array_index(inputs, AgogeTracedInput, i);
        AgogeSubject *subject = agoge_subject_new(input->name, input->array);
        subject->reads = g_array_new(false, false, sizeof(size_t));
        g_array_append_vals(subject->reads, input->elements, input->n_elements);
        g_ptr_array_add(self->inputs, subject);
    }
}

void agoge_probe_map_free(AgogeProbeMap *probe)
{
    agoge_anchor_set(&probe->line, NULL);
    agoge_subject_unref(probe->subject);
    g_free(probe);
}

static AgogeProbeMap *find_probe(AgogeReplay *self, const char *name)
{
    for (unsigned i = 0; i < self->probes->len; i++) {
        AgogeProbeMap *probe = self->probes->pdata[i];
        if (g_str_equal(probe->subject->name, name))
            return probe;
    }
    return NULL;
}

/* One that is made again after an edit keeps its anchor, which has followed any later edits too. */
void agoge_replay_take_probe(AgogeReplay *self, const AgogeRequest *request)
{
    g_autofree char *name = g_strdup_printf("%s@%u", request->name, request->visit.place.line);
    AgogeAnchor line = {0};

    if (request->is_quiet && self->probes->len > 0) {
        AgogeProbeMap *old = self->probes->pdata[self->probes->len - 1];
        if (request->probe) {
            line = old->line;
            old->line = (AgogeAnchor){0};
        }
        if (!g_error_matches(request->error, AGOGE_ERROR, AGOGE_ERROR_CANCELLED))
            g_ptr_array_set_size(self->probes, 0);
    }
    if (!request->probe)
        return;

    AgogeProbeMap *probe = g_new(AgogeProbeMap, 1);
    *probe = (AgogeProbeMap){request->name, line, self->moment->item,
                             agoge_subject_new(name, request->probe)};
    probe->subject->role = AGOGE_SUBJECT_PROBE;
    if (!line.place.file)
        agoge_anchor_set(&probe->line, &request->visit.place);
    g_ptr_array_remove(self->probes, find_probe(self, name));
    g_ptr_array_add(self->probes, probe);
}

/* A kernel may count the samples of a picture, where the views count its pixels. */
static bool locate(AgogeReplay *self, const AgogeSubject *input, const AgogeTracedAccess *access,
                   size_t *element)
{
    const AgogeArgument *argument = agoge_setup_find_argument(self->setup, input->name);
    size_t length = argument ? agoge_shape_get_length(&argument->shape) : 0;

    if (access->kind == AGOGE_TRACED_WRITE || access->is_outside ||
        !g_str_equal(access->name, input->name))
        return false;
    *element = (size_t)access->index / MAX(length / MAX(input->length, 1), 1);
    return agoge_subject_is_read(input, *element);
}

const char *agoge_replay_locate_access(AgogeReplay *self, const AgogeTracedAccess *access,
                                       size_t *element)
{
    for (unsigned i = 0; i < self->inputs->len; i++) {
        const AgogeSubject *input = self->inputs->pdata[i];
        if (locate(self, input, access, element))
            return input->name;
    }
    return NULL;
}

static AgogeSubject *mark_accesses(AgogeReplay *self, const AgogeSubject *input)
{
    AgogeSubject *subject = agoge_subject_new(input->name, input->original);
    AgogeFlag flag = {.severity = AGOGE_SEVERITY_NOTE, .title = "This step reads"};

    subject->reads = g_array_ref(input->reads);
    for (size_t i = 0; i < self->moment->n_accesses; i++) {
        if (locate(self, input, &self->moment->accesses[i], &flag.index))
            agoge_subject_add_flag(subject, flag);
    }
    return subject;
}

GPtrArray *agoge_replay_list_subjects(AgogeReplay *self)
{
    GPtrArray *subjects = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_subject_unref);

    for (unsigned i = 0; i < self->inputs->len; i++)
        g_ptr_array_add(subjects, mark_accesses(self, self->inputs->pdata[i]));
    for (unsigned i = 0; i < self->probes->len; i++)
        g_ptr_array_add(subjects,
                        agoge_subject_ref(((AgogeProbeMap *)self->probes->pdata[i])->subject));
    return subjects;
}

static const size_t *find_offset(const AgogeResult *planned, const char *step)
{
    static const size_t none[3];
    const AgogePlan *plan;
    const char *name;

    for (size_t i = 0; planned && (plan = agoge_result_get_step(planned, i, &name)); i++) {
        if (!name || !step || g_str_equal(name, step))
            return agoge_plan_get_grid(plan)->offset;
    }
    return none;
}

void agoge_replay_debug_probed(AgogeReplay *self, const char *name, size_t element)
{
    const AgogeProbeMap *probe = find_probe(self, name);

    if (!probe)
        return;
    AgogeVisit visit = {probe->item, agoge_anchor_get(&probe->line), UINT64_MAX};
    visit.place.column = G_MAXINT16; /* the line's last step */
    const size_t *offset = find_offset(self->setup->planned, probe->item.step);
    for (unsigned axis = 0; axis < visit.item.rank; axis++)
        visit.item.id[axis] =
            offset[axis] + agoge_subject_get_coordinate(probe->subject, element, axis);
    agoge_replay_ask(self, (AgogeRequest){AGOGE_REQUEST_VISIT, .visit = visit});
}
