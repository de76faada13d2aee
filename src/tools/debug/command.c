/* `agoge debug`: from the settings to the launch, the work-item and the probes. */
#include <inttypes.h>

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"
#include "tools/debug/report.h"

typedef struct {
    AgogeDebugger *debugger;
    const AgogeOptions *options;
    AgogeResult *result;

    AgogeHalt *halt;    /* NULL until a launch is chosen */
    AgogeWorkItem item; /* of rank 0 until one is chosen */
    uint64_t last;      /* the step that matters most */
} Inquiry;

static void inquiry_clear(Inquiry *self)
{
    agoge_halt_unref(self->halt);
    agoge_debugger_free(self->debugger);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, inquiry_clear)

static bool halt_as_asked(Inquiry *self, GError **error)
{
    const AgogeOptions *options = self->options;

    /* An element needs no step: it is as the whole iteration leaves it. */
    if (options->at.text && !options->step && !options->launch && self->debugger->iteration_end)
        return (self->halt =
                    agoge_halt_at_number(self->debugger, self->debugger->iteration_end, error));

    const AgogeTask *task = agoge_debugger_find_step(self->debugger, options->step, error);
    if (!task)
        return false;

    uint64_t launch = options->launch;
    if (!launch && options->iteration &&
        !(launch = self->debugger->in_iteration[task->step->index]))
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "'%s' was not launched in an iteration %" PRIu64 "; they count from 0",
                   task->step->name ?: task->kernel->name, options->iteration - 1);
    else
        self->halt = agoge_halt_at_step(self->debugger, options->step,
                                        launch ? launch - 1 : AGOGE_LAST_LAUNCH, error);
    return self->halt != NULL;
}

static bool choose_item(Inquiry *self, const AgogeWorkItem *item, GError **error)
{
    g_clear_pointer(&self->halt, agoge_halt_unref);
    self->item = *item;
    self->halt = agoge_halt_at_step(self->debugger, item->step, item->launch, error);
    return self->halt != NULL;
}

/* One number is a flat index. A picture's pixel needs no number for its channel. */
static bool find_element(const Inquiry *self, const AgogeVariable *variable,
                         const AgogeShape *position, AgogeShape *shape, size_t *element,
                         GError **error)
{
    *shape = position->rank == 1 || position->rank == variable->shape.rank
                 ? variable->shape
                 : agoge_debugger_get_shown_shape(self->debugger, variable);
    *element = 0;

    bool is_inside = position->rank == 1 ? position->size[0] < agoge_shape_get_length(shape)
                                         : position->rank == shape->rank;
    for (unsigned axis = position->rank; is_inside && axis-- > 0;) {
        is_inside = position->rank == 1 || position->size[axis] < shape->size[axis];
        *element = *element * (position->rank == 1 ? 0 : shape->size[axis]) + position->size[axis];
    }
    if (is_inside)
        return true;

    g_autofree char *size = agoge_shape_to_text(shape);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "there is no %s: '%s' has the size %s, and positions count from 0",
                      self->options->at.text, variable->name, shape->rank ? size : "1");
}

static bool follow_element(Inquiry *self, const char *name, const AgogeShape *position,
                           GError **error)
{
    const AgogeVariable *variable = agoge_debugger_find_value(self->debugger, name, error);
    AgogeShape shape;
    size_t element;

    if (variable && self->halt)
        variable = agoge_schedule_find_variable(agoge_job_get_schedule(self->halt->job), name);
    if (!variable || !find_element(self, variable, position, &shape, &element, error))
        return false;

    g_auto(AgogeSought) sought = agoge_sought_new(variable, &shape, element);
    g_autoptr(AgogeWriters) writers =
        agoge_debugger_seek(self->debugger, self->halt, &sought, error);
    if (!writers)
        return false;
    agoge_report_writers(self->result, &sought,
                         sought.offset / (variable->param->type ? variable->param->type->size : 1),
                         writers);
    self->last = writers->n_writers > 0 ? writers->writers->position : UINT64_MAX;
    return writers->n_writers == 0 || choose_item(self, &writers->writers->item, error);
}

/* The first result that has one. */
static bool follow_worst_element(Inquiry *self, GError **error)
{
    JsonNode *node = json_object_get_member(self->result->details, "expect");
    JsonArray *reports = node ? json_node_get_array(node) : NULL;

    for (guint i = 0; reports && i < json_array_get_length(reports); i++) {
        JsonObject *report = json_array_get_object_element(reports, i);
        const char *name = json_object_get_string_member(report, "name");
        const AgogeVariable *variable = agoge_debugger_find_value(self->debugger, name, NULL);
        if (!variable || !json_object_has_member(report, "worst"))
            continue;

        /* A result may be shown with lanes as elements, or with elements as channels. */
        size_t own = agoge_shape_get_length(&variable->shape),
               shown = agoge_array_get_length(agoge_result_get_array(self->result, name)),
               worst = (size_t)json_object_get_int_member(report, "worst");
        return follow_element(
            self, name,
            &(AgogeShape){1, {own >= shown ? worst * (own / shown) : worst / (shown / own)}},
            error);
    }
    return true;
}

static bool is_overrun_or_timeout(const AgogeDebugger *debugger)
{
    return agoge_debugger_failed_in(debugger, debugger->last.number, AGOGE_ERROR_OVERRUN) ||
           agoge_debugger_failed_in(debugger, debugger->last.number, AGOGE_ERROR_TIMEOUT);
}

/* With nothing asked for, it is whatever has gone wrong, or else the first work-item. */
static bool choose_by_failure(Inquiry *self, GError **error)
{
    AgogeWorkItem culprit;

    if (is_overrun_or_timeout(self->debugger) &&
        (!self->halt || self->halt->name.number == self->debugger->last.number))
        return agoge_debugger_find_culprit(self->debugger, &culprit, error) &&
               choose_item(self, &culprit, error);
    if (!follow_worst_element(self, error))
        return false;
    if (json_object_has_member(self->result->details, "at"))
        return true;
    if (!self->halt && !halt_as_asked(self, error))
        return false;

    const size_t *first = self->halt->task->grid.offset;
    self->item = agoge_halt_make_item(self->halt, (uint64_t[]){first[0], first[1], first[2]});
    return true;
}

static bool choose_as_asked(Inquiry *self, GError **error)
{
    const AgogeOptions *options = self->options;

    if ((options->step || options->iteration || options->launch) && !halt_as_asked(self, error))
        return false;
    if (options->at.text && !follow_element(self, options->at.name, &options->at.position, error))
        return false;
    if (!self->halt && options->item.rank && !halt_as_asked(self, error))
        return false;
    if (options->item.rank) {
        self->item = options->item;
        self->last = UINT64_MAX;
    }
    return true;
}

static void warn(AgogeResult *result, AgogeSeverity severity, const char *sentence)
{
    if (sentence)
        agoge_diagnostics_add(result->diagnostics, severity, NULL, "%s", sentence);
}

/* The variable's own name, unless a value or another probe has it. */
static char *name_probe(const Inquiry *self, const AgogeProbeRequest *probe)
{
    const AgogeSchedule *schedule = agoge_job_get_schedule(self->debugger->job);
    bool is_taken = agoge_result_get_array(self->result, probe->variable) ||
                    agoge_schedule_find_param(schedule, probe->variable);

    return is_taken ? agoge_probe_name_with_line(probe->variable, &probe->line)
                    : g_strdup(probe->variable);
}

static bool add_probes(Inquiry *self, GError **error)
{
    size_t count = g_strv_length((char **)self->options->probes);
    if (count == 0)
        return true;
    if (!self->halt && !halt_as_asked(self, error))
        return false;

    g_autofree AgogeProbeRequest *probes = g_new0(AgogeProbeRequest, count);
    g_autofree char *difference = NULL;

    for (size_t i = 0; i < count; i++)
        agoge_probe_parse(self->options->probes[i], &probes[i].variable, &probes[i].line);

    bool has_run = agoge_halt_probe(self->halt, probes, count, &difference, error);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(AgogeArray) values = probes[i].values;
        g_autofree char *name = name_probe(self, &probes[i]);
        g_autofree char *gaps =
            has_run ? agoge_probe_explain_gaps(&probes[i], &self->halt->task->grid) : NULL;
        if (has_run)
            agoge_result_put_array(self->result, name, values, true);
        warn(self->result, AGOGE_SEVERITY_NOTE, gaps);
    }
    warn(self->result, AGOGE_SEVERITY_WARNING, difference);
    return has_run;
}

static bool add_trace(Inquiry *self, GError **error)
{
    g_autoptr(AgogeTrace) trace = agoge_halt_trace(self->halt, &self->item, error);
    if (!trace ||
        !agoge_report_trace(self->result, trace, &self->options->window, self->last, error))
        return false;

    g_auto(GStrv) warnings = agoge_trace_list_warnings(trace);
    for (char **warning = warnings; *warning; warning++)
        warn(self->result,
             *warning == warnings[0] && trace->difference ? AGOGE_SEVERITY_WARNING
                                                          : AGOGE_SEVERITY_NOTE,
             *warning);
    return true;
}

static bool inquire(Inquiry *self, GError **error)
{
    const AgogeOptions *options = self->options;
    bool is_asked = options->at.text || options->item.rank || *options->probes;

    return choose_as_asked(self, error) && add_probes(self, error) &&
           agoge_debugger_compare(self->debugger, error) &&
           (is_asked || choose_by_failure(self, error)) &&
           (self->item.rank == 0 || add_trace(self, error));
}

bool agoge_job_debug(AgogeJob *job, GError **error)
{
    g_autoptr(AgogeSaver) saver = agoge_saver_new(job);

    agoge_job_drop_project_outputs(job);
    if (agoge_saver_wants_frames(saver))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "debug saves no frames; give a path with no number in it, and no movie");

    g_auto(Inquiry) self = {agoge_debugger_run(job, saver, error),
                            .result = agoge_job_get_result(job), .last = UINT64_MAX};
    self.options = agoge_job_get_options(job);
    bool is_fine = self.debugger && inquire(&self, error) &&
                   (!self.debugger->failure || agoge_fail_as(error, self.debugger->failure)) &&
                   agoge_saver_check(saver, error) && agoge_saver_finish(saver, error);
    return agoge_job_announce(job, is_fine);
}
