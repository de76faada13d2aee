/* Findings, and the account of what was checked. */
#include <inttypes.h>
#include <string.h>

#include "model/array.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/text.h"
#include "reach/footprint.h"
#include "tools/check/check.h"

static const struct {
    const char *key;
    const char *label;
} topics[] = {
    [AGOGE_TOPIC_RUN] = {"run", "crashes, overruns and hangs"},
    [AGOGE_TOPIC_EXPECT] = {"expect", "expected values"},
    [AGOGE_TOPIC_UNWRITTEN] = {"unwritten", "outputs never written"},
    [AGOGE_TOPIC_NON_FINITE] = {"non-finite", "NaN and infinity"},
    [AGOGE_TOPIC_RUNS] = {"varies-by-run", "results between runs"},
    [AGOGE_TOPIC_DEVICES] = {"varies-by-device", "results between devices"},
    [AGOGE_TOPIC_RACE] = {"race", "races"},
    [AGOGE_TOPIC_BARRIER] = {"barrier", "divergent barriers"},
    [AGOGE_TOPIC_ACCESS] = {"access", "bad accesses"},
    [AGOGE_TOPIC_UNINITIALISED] = {"uninitialised", "uninitialised reads"},
    [AGOGE_TOPIC_DIVISION] = {"division", "integer division by zero"},
    [AGOGE_TOPIC_UNDEFINED] = {"undefined", "mul24, overflows, samplers and clipping"},
    [AGOGE_TOPIC_SIMULATOR] = {"simulator", "a second opinion from Oclgrind"},
};

static void set_text(JsonObject *object, const char *key, const char *text)
{
    g_autofree char *valid = text ? agoge_to_utf8(text, -1) : NULL;
    if (valid)
        json_object_set_string_member(object, key, valid);
}

static void set_work_item(JsonObject *object, const char *key, const size_t *item, unsigned rank)
{
    JsonArray *id = json_array_new();

    for (unsigned axis = 0; axis < rank; axis++)
        json_array_add_int_element(id, (gint64)item[axis]);
    json_object_set_array_member(object, key, id);
}

static JsonObject *finding_to_json(const AgogeFinding *finding, const AgogeDiagnostic *facts)
{
    JsonObject *object = json_object_new();

    set_text(object, "check", facts->code);
    set_text(object, "message", facts->message);
    set_text(object, "kernel", finding->kernel ? finding->kernel->name : NULL);
    set_text(object, "file", facts->place.file);
    json_object_set_int_member(object, "line", facts->place.line);
    json_object_set_int_member(object, "column", facts->place.column);
    set_text(object, "source_line", facts->source_line);
    set_text(object, "argument", facts->argument);
    if (facts->has_index)
        json_object_set_int_member(object, "index", facts->index);
    if (finding->rank > 0)
        set_work_item(object, "work_item", finding->work_item, finding->rank);
    if (finding->other_place.line) {
        set_text(object, "other_file", finding->other_place.file);
        json_object_set_int_member(object, "other_line", finding->other_place.line);
        set_work_item(object, "other_work_item", finding->other_item, finding->rank);
    }
    set_text(object, "step", finding->step);
    if (finding->is_in_launch)
        json_object_set_int_member(object, "iteration", (gint64)finding->iteration);
    if (finding->rank > 0)
        json_object_set_int_member(object, "launch", (gint64)finding->launch);
    return object;
}

static void name_launch(GString *message, const AgogeFinding *finding, bool is_repeated)
{
    g_autofree char *launch = agoge_name_launch(finding->step, finding->step || is_repeated,
                                                finding->iteration, finding->launch);

    if (*launch)
        agoge_append(message, " (%s)", launch);
}

static void finish_message(GString *message, const AgogeFinding *finding, bool is_repeated)
{
    if (finding->is_in_launch) {
        name_launch(message, finding, is_repeated);
    } else if (!finding->excuse && finding->rank > 0) {
        g_autofree char *item = agoge_name_work_item(finding->work_item, finding->rank);
        agoge_append(message, "; work-item %s %s", item,
                     finding->topic == AGOGE_TOPIC_UNWRITTEN
                         ? "would write it here, but does not get here"
                         : "writes it");
    }
    if (finding->excuse || finding->advice)
        agoge_append(message, "; %s", finding->excuse ?: finding->advice);
}

/* A finding in a launch has a value's name, and one about a trial's output a parameter's. */
static const char *find_value_in_task(const AgogeFinding *finding, const AgogeTask *task)
{
    for (size_t i = 0; task->kernel == finding->kernel && i < task->kernel->n_params; i++) {
        const AgogeVariable *variable = task->variables[i];
        if (variable &&
            g_str_equal(finding->facts.argument,
                        finding->is_in_launch ? variable->name : task->kernel->params[i]->name))
            return variable->name;
    }
    return NULL;
}

/* NULL for a kernel's own array, and if steps give the parameter different values. */
static const char *find_value(const AgogeCheck *check, const AgogeFinding *finding)
{
    if (!finding->facts.argument || !finding->facts.has_index)
        return NULL;
    if (finding->topic == AGOGE_TOPIC_NON_FINITE)
        return finding->facts.argument;
    if (!finding->kernel)
        return NULL;

    const AgogeSchedule *schedule = agoge_executor_get_schedule(agoge_job_get_executor(check->job));
    const char *value = NULL;
    for (unsigned i = 0; i < schedule->n_tasks; i++) {
        const char *own = find_value_in_task(finding, &schedule->tasks[i]);
        if (own && value && !g_str_equal(own, value))
            return NULL;
        value = own ?: value;
    }
    return value;
}

static char *describe_other_party(const AgogeFinding *finding)
{
    const AgogePlace *own = &finding->facts.place, *other = &finding->other_place;
    if (!other->line || (other->line == own->line && g_strcmp0(other->file, own->file) == 0))
        return NULL;

    g_autofree char *item = agoge_name_work_item(finding->other_item, finding->rank);
    return finding->topic == AGOGE_TOPIC_RACE
               ? g_strdup_printf("work-item %s is the other party to the race on '%s'", item,
                                 finding->facts.argument)
               : g_strdup_printf("work-item %s waits here, and others of its group elsewhere",
                                 item);
}

static void add_diagnostic(AgogeCheck *check, const AgogeFinding *finding,
                           const AgogeDiagnostic *facts)
{
    size_t position = agoge_diagnostics_get_count(check->result->diagnostics);
    g_autofree char *note = describe_other_party(finding);
    AgogeClue clue = {position,
                      find_value(check, finding),
                      finding->topic == AGOGE_TOPIC_NON_FINITE,
                      {finding->other_place, AGOGE_SEVERITY_NOTE, note},
                      {finding->step,
                       finding->launch,
                       finding->rank,
                       {finding->work_item[0], finding->work_item[1], finding->work_item[2]}}};

    /* The list drops a diagnostic that it has already. */
    agoge_diagnostics_add_copy(check->result->diagnostics, facts);
    if (agoge_diagnostics_get(check->result->diagnostics, position))
        agoge_result_add_clue(check->result, &clue);
}

void agoge_check_report(AgogeCheck *check, const AgogeFinding *finding, const char *format, ...)
{
    AgogeDiagnostic facts = finding->facts;
    if (!g_hash_table_add(check->seen,
                          g_strdup_printf("%d %u %u %s %s", finding->topic, finding->variety,
                                          facts.place.line, facts.argument ?: "",
                                          facts.place.file ?: "")))
        return;

    g_autoptr(GString) message = g_string_new(NULL);
    va_list args;
    va_start(args, format);
    g_string_vprintf(message, format, args);
    va_end(args);
    finish_message(message, finding, agoge_job_get_options(check->job)->iterations > 1);

    g_autofree char *line = NULL;
    for (unsigned i = 0; !line && agoge_job_get_source(check->job, i); i++)
        line = agoge_source_quote(agoge_job_get_source(check->job, i), &facts.place);
    facts.severity = finding->excuse ? AGOGE_SEVERITY_WARNING : AGOGE_SEVERITY_ERROR;
    facts.message = message->str;
    facts.source_line = line;
    facts.code = topics[finding->topic].key;
    add_diagnostic(check, finding, &facts);
    agoge_job_announce(check->job, true);
    if (finding->excuse) {
        agoge_check_remark(check, finding->topic, "see the warning");
        return;
    }
    check->topics[finding->topic].n_findings++;
    json_array_add_object_element(check->findings, finding_to_json(finding, &facts));
}

void agoge_check_remark(AgogeCheck *check, AgogeTopic topic, const char *format, ...)
{
    if (check->topics[topic].remark)
        return;
    va_list args;
    va_start(args, format);
    check->topics[topic].remark = agoge_format_va(format, args);
    va_end(args);
}

void agoge_check_note_gap(AgogeCheck *check, AgogeTopic topic, const char *format, ...)
{
    AgogeTopicState *state = &check->topics[topic];
    if (state->has_gap)
        return;

    va_list args;
    va_start(args, format);
    g_free(state->remark);
    state->remark = agoge_format_va(format, args);
    state->has_gap = true;
    va_end(args);
}

bool agoge_check_is_whole(const AgogeCheck *check, GError **error)
{
    for (AgogeTopic topic = 0; topic < AGOGE_N_TOPICS; topic++) {
        if (check->topics[topic].has_gap)
            return agoge_fail(error, AGOGE_ERROR_MISSING, "the check for %s is incomplete: %s",
                              topics[topic].label, check->topics[topic].remark);
    }
    return true;
}

char *agoge_check_name_element(const char *name, const AgogeShape *shape, size_t index,
                               const char *field)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s[%zu]%s", name, index, field);
    agoge_shape_append_position(text, shape, index);
    return g_string_free(text, FALSE);
}

AgogeFinding agoge_check_blame_output(const AgogeCheck *check, AgogeTopic topic,
                                      const AgogeTrial *trial, const AgogeParam *param,
                                      size_t index)
{
    AgogeFinding finding = {
        topic,
        trial->kernel,
        {param->place, .argument = param->name, .has_index = true, .index = (int64_t)index}};
    const AgogeBody *body = agoge_kernel_get_body(trial->kernel);

    for (size_t i = body ? body->n_accesses : 0; i-- > 0;) {
        const AgogeBodyAccess *access = &body->accesses[i];
        if (access->memory == param->index && access->use != AGOGE_USE_READ && access->spot.line)
            finding.facts.place = agoge_body_get_place(body, access->spot);
    }

    AgogeWriterQuery query = {param->index, index, .ignores_guards = topic == AGOGE_TOPIC_UNWRITTEN,
                              .trusts_data =
                                  !agoge_settings_has_steps(agoge_job_get_settings(check->job))};
    AgogeForeseenWriter writer = {0};
    if (agoge_plan_find_writer(trial->plan, &query, &writer)) {
        finding.facts.place = writer.place;
        finding.rank = trial->grid.rank;
        finding.step = trial->step;
        finding.launch = trial->launch;
        memcpy(finding.work_item, writer.work_item, sizeof finding.work_item);
    }
    return finding;
}

size_t agoge_check_publish(AgogeCheck *check)
{
    JsonArray *states = json_array_new();

    for (AgogeTopic topic = 0; topic < AGOGE_N_TOPICS; topic++) {
        const AgogeTopicState *state = &check->topics[topic];
        JsonObject *object = json_object_new();
        set_text(object, "check", topics[topic].key);
        set_text(object, "label", topics[topic].label);
        set_text(object, "status",
                 state->n_findings ? "failed"
                 : state->has_gap  ? "partial"
                 : state->has_run  ? "passed"
                                   : "skipped");
        json_object_set_int_member(object, "findings", (gint64)state->n_findings);
        set_text(object, "remark", state->remark);
        json_array_add_object_element(states, object);
    }
    json_object_set_array_member(check->result->details, "checks", states);
    json_object_set_array_member(check->result->details, "findings",
                                 json_array_ref(check->findings));
    return json_array_get_length(check->findings);
}

char *agoge_result_describe_checks(const AgogeResult *result)
{
    if (!json_object_has_member(result->details, "checks"))
        return g_strdup("");
    JsonArray *states = json_object_get_array_member(result->details, "checks");
    GString *text = g_string_new(NULL);
    bool is_clean = true;

    for (guint i = 0; i < json_array_get_length(states); i++) {
        JsonObject *state = json_array_get_object_element(states, i);
        const char *remark = json_object_get_string_member_with_default(state, "remark", NULL);
        bool has_failed = json_object_get_int_member(state, "findings") > 0;
        g_string_append_printf(text, "%-8s %s%s%s\n",
                               has_failed ? "FAILED"
                                          : json_object_get_string_member(state, "status"),
                               json_object_get_string_member(state, "label"), remark ? ": " : "",
                               remark ? remark : "");
        is_clean &=
            !has_failed && !g_str_equal(json_object_get_string_member(state, "status"), "partial");
    }
    if (is_clean)
        g_string_append_printf(text, "\nNo findings on %s\n", result->device_name);
    return g_string_free(text, FALSE);
}
