/* Any command on a folder of captures: its reports, one after the other. */
#include <json-glib/json-glib.h>
#include <stdio.h>

#include "cli.h"
#include "terminal.h"

static void begin_report(const char *project, bool is_first)
{
    g_autoptr(JsonNode) path = json_node_init_string(json_node_alloc(), project);
    g_autofree char *quoted = json_to_string(path, FALSE);

    printf("%s{\"path\":%s,\"report\":", is_first ? "{\"launches\":[" : ",", quoted);
}

/* For a test, a line is enough. */
static int perform_one(const CliInvocation *invocation, const char *project, bool is_first)
{
    bool as_json = agoge_settings_get(invocation->settings, "json");
    CliCommand command = *invocation->command;
    CliInvocation own = {&command, invocation->settings, invocation->session,
                         invocation->cancellable};

    if (command.work == agoge_job_run || command.work == agoge_job_check)
        command.describe = NULL;
    agoge_settings_set_source(own.settings, project, NULL);
    if (as_json)
        begin_report(project, is_first);
    else if (command.describe)
        printf("%s%s\n", is_first ? "" : "\n", project);

    g_autoptr(AgogeJob) job = agoge_job_new(own.session, own.settings);
    int status = cli_perform(&own, job);
    if (as_json)
        putchar('}');
    else if (!command.describe)
        printf("%-6s  %s\n", status == 0 ? "ok" : "FAILED", project);
    fflush(stdout);
    return status;
}

int cli_perform_each(const CliInvocation *invocation)
{
    const AgogeSettings *settings = invocation->settings;
    bool as_json = agoge_settings_get(settings, "json");
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) projects =
        agoge_capture_list_projects(agoge_settings_get_source_path(settings), &error);
    unsigned n_done = 0, n_failed = 0;
    int status = 0;

    if (projects &&
        (agoge_settings_saves_files(settings) || agoge_settings_get(settings, "destination") ||
         agoge_settings_get(settings, "watch")))
        g_set_error_literal(&error, AGOGE_ERROR, AGOGE_ERROR_INPUT,
                            "-o and --watch are for one launch; name its launch.agoge");
    if (!projects || error)
        return cli_report_failure(error, as_json);
    for (; projects[n_done] && (n_done == 0 || !cli_is_interrupted()); n_done++) {
        int own = perform_one(invocation, projects[n_done], n_done == 0);
        status = status ?: own;
        n_failed += own != 0;
    }
    if (as_json)
        printf("],\"status\":\"%s\"}\n", status == 0 ? "ok" : "failed");
    else
        printf("%u of %u launches passed\n", n_done - n_failed, g_strv_length(projects));
    return status;
}
