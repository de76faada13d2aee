/* Findings, and the account of what was checked. */
#include <agoge/project.h>
#include <string.h>

#include "model/array.h"
#include "model/body.h"
#include "model/diagnostic.h"
#include "model/text.h"
#include "reach/writer.h"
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
};

static void set_text(JsonObject *object, const char *key, const char *text)
{
    g_autofree char *valid = text ? agoge_to_utf8(text, -1) : NULL;
    if (valid)
        json_object_set_string_member(object, key, valid);
}

static JsonObject *finding_to_json(const AgogeFinding *finding, const AgogeDiagnostic *diagnostic)
{
    JsonObject *object = json_object_new();

    set_text(object, "check", topics[finding->topic].key);
    set_text(object, "message", diagnostic->message);
    set_text(object, "kernel", finding->kernel ? finding->kernel->name : NULL);
    set_text(object, "file", finding->place.file);
    json_object_set_int_member(object, "line", finding->place.line);
    json_object_set_int_member(object, "column", finding->place.column);
    set_text(object, "source_line", diagnostic->source_line);
    set_text(object, "argument", finding->argument);
    if (finding->has_index)
        json_object_set_int_member(object, "index", finding->index);
    if (finding->rank > 0) {
        JsonArray *id = json_array_new();
        for (unsigned axis = 0; axis < finding->rank; axis++)
            json_array_add_int_element(id, (gint64)finding->work_item[axis]);
        json_object_set_array_member(object, "work_item", id);
    }
    return object;
}

void agoge_check_report(AgogeCheck *check, const AgogeFinding *finding, const char *format, ...)
{
    const AgogePlace *place = &finding->place;
    if (!g_hash_table_add(check->seen, g_strdup_printf("%d %u %s %s", finding->topic, place->line,
                                                       finding->argument ? finding->argument : "",
                                                       place->file ? place->file : "")))
        return;

    va_list args;
    va_start(args, format);
    g_autofree char *message = agoge_format_va(format, args);
    va_end(args);

    AgogeJob *job = check->job;
    g_autofree char *line = NULL;
    for (unsigned i = 0; !line && agoge_job_get_source(job, i); i++)
        line = agoge_source_quote(agoge_job_get_source(job, i), place);
    AgogeDiagnostic diagnostic = {*place,
                                  finding->is_doubtful ? AGOGE_SEVERITY_WARNING
                                                       : AGOGE_SEVERITY_ERROR,
                                  message,
                                  line,
                                  .code = topics[finding->topic].key,
                                  .argument = finding->argument,
                                  .has_index = finding->has_index,
                                  .index = finding->index};
    agoge_diagnostics_add_copy(agoge_job_get_result(job)->diagnostics, &diagnostic);
    agoge_job_announce(job, true);
    if (finding->is_doubtful) {
        agoge_check_remark(check, finding->topic, "see the warning");
        return;
    }
    check->topics[finding->topic].n_findings++;
    json_array_add_object_element(check->findings, finding_to_json(finding, &diagnostic));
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
    const AgogeKernel *kernel = trial->kernel;
    AgogeFinding finding = {.topic = topic,
                            .kernel = kernel,
                            .place = param->place,
                            .argument = param->name,
                            .has_index = true,
                            .index = (int64_t)index};

    const AgogeBody *body = agoge_kernel_get_body(kernel);
    for (size_t i = body ? body->n_accesses : 0; i-- > 0;) {
        const AgogeBodyAccess *access = &body->accesses[i];
        if (access->memory == param->index && access->use != AGOGE_USE_READ && access->spot.line)
            finding.place = agoge_body_get_place(body, access->spot);
    }

    AgogeWriterQuery query = {param->index, index, .ignores_guards = topic == AGOGE_TOPIC_UNWRITTEN,
                              .trusts_data =
                                  !agoge_settings_has_steps(agoge_job_get_settings(check->job))};
    AgogeWriter writer = {0};
    if (agoge_plan_find_writer(trial->plan, &query, &writer)) {
        finding.place = writer.place;
        finding.rank = trial->grid.rank;
        memcpy(finding.work_item, writer.work_item, sizeof finding.work_item);
    }
    return finding;
}

char *agoge_finding_name_writer(const AgogeFinding *finding)
{
    if (finding->rank == 0)
        return g_strdup("");
    g_autofree char *item = agoge_name_work_item(finding->work_item, finding->rank);
    return g_strdup_printf("; work-item %s %s", item,
                           finding->topic == AGOGE_TOPIC_UNWRITTEN
                               ? "would write it here, but does not get here"
                               : "writes it");
}

size_t agoge_check_publish(AgogeCheck *check)
{
    JsonObject *details = agoge_job_get_result(check->job)->details;
    JsonArray *states = json_array_new();

    for (AgogeTopic topic = 0; topic < AGOGE_N_TOPICS; topic++) {
        const AgogeTopicState *state = &check->topics[topic];
        JsonObject *object = json_object_new();
        set_text(object, "check", topics[topic].key);
        set_text(object, "label", topics[topic].label);
        set_text(object, "status",
                 state->n_findings ? "failed"
                 : state->has_run  ? "passed"
                                   : "skipped");
        json_object_set_int_member(object, "findings", (gint64)state->n_findings);
        set_text(object, "remark", state->remark);
        json_array_add_object_element(states, object);
    }
    json_object_set_array_member(details, "checks", states);
    json_object_set_array_member(details, "findings", json_array_ref(check->findings));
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
        is_clean = is_clean && !has_failed;
    }
    if (is_clean)
        g_string_append_printf(text, "\nNo findings on %s\n", result->device_name);
    return g_string_free(text, FALSE);
}
