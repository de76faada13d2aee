
#include "api/call/call.h"
#include "model/diagnostic.h"
#include "model/error.h"

/* The name of a source from memory, in messages. Its includes start from the working directory. */
#define TEXT_NAME "source.cl"

AgogeProgram *agoge_program_new(AgogeSession *session, const AgogeSettings *settings)
{
    AgogeProgram *program = g_rc_box_new0(AgogeProgram);

    program->job = agoge_job_new(session, settings);
    return program;
}

static AgogeProgram *new_with_source(AgogeSession *session, const char *path, const char *text)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();

    agoge_settings_set_source(settings, path, text);
    return agoge_program_new(session, settings);
}

AgogeProgram *agoge_program_new_from_file(AgogeSession *session, const char *path)
{
    return new_with_source(session, path, NULL);
}

AgogeProgram *agoge_program_new_from_text(AgogeSession *session, const char *text)
{
    return new_with_source(session, text ? TEXT_NAME : NULL, text);
}

AgogeProgram *agoge_program_ref(AgogeProgram *program)
{
    return g_rc_box_acquire(program);
}

static void program_clear(gpointer data)
{
    AgogeProgram *program = data;

    agoge_job_free(program->job);
    g_clear_error(&program->failure);
}

void agoge_program_unref(AgogeProgram *program)
{
    if (program)
        g_rc_box_release_full(program, program_clear);
}

bool agoge_program_set_option(AgogeProgram *program, const char *option, const char *text,
                              GError **error)
{
    if (program->job->modules || program->job->device)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' comes too late: set a program's options before its build", option);

    bool is_set = agoge_settings_set(program->job->settings, option, text, error);
    program->job->context.timeout = agoge_job_get_options(program->job)->timeout;
    return is_set;
}

bool agoge_program_build(AgogeProgram *program, GError **error)
{
    AgogeJob *job = program->job;
    AgogeWait wait = agoge_wait_for_build(&job->context);
    g_autoptr(GError) failure = NULL;

    if (program->failure)
        return agoge_fail_as(error, program->failure);
    AgogeModule *module = job->modules;
    if (module && module->build && !agoge_runner_has_posted(job->runner) &&
        !agoge_runner_connect(job->runner, &wait, error))
        return false;
    if (module && module->build && !agoge_build_is_live(module->build)) {
        g_clear_pointer(&module->build, agoge_build_unref);
        module->is_built = job->context.result->is_built = false;
    }
    if ((job->context.result->is_built && job->context.result->signature) ||
        agoge_job_build(job, &failure))
        return true;

    /* A program that shows only the error's message should still tell what is wrong. */
    const AgogeDiagnostic *first =
        agoge_diagnostics_get_first_error(job->context.result->diagnostics);
    if (failure->code == AGOGE_ERROR_BUILD && first) {
        g_autofree char *summary = failure->message;
        failure->message = g_strdup_printf("%s: %s", summary, first->message);
        agoge_error_set_place(&failure, &first->place);
    }
    if (failure->code == AGOGE_ERROR_BUILD)
        program->failure = g_error_copy(failure);
    return agoge_fail_as(error, failure);
}

bool agoge_program_save_binary(AgogeProgram *program, const char *path, GError **error)
{
    return agoge_program_build(program, error) && agoge_job_save_binary(program->job, path, error);
}

const char *agoge_program_get_log(const AgogeProgram *program)
{
    const char *log = program->job->context.result->build_log;
    return log ? log : "";
}

const AgogeDiagnostics *agoge_program_get_diagnostics(const AgogeProgram *program)
{
    return program->job->context.result->diagnostics;
}

AgogeSignature *agoge_program_get_signature(const AgogeProgram *program)
{
    return program->job->context.result->signature;
}

const AgogeDevice *agoge_program_get_device(const AgogeProgram *program)
{
    return program->job->device;
}
