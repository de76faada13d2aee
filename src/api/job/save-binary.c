#include <agoge/export.h>

#include "api/job/claims.h"
#include "api/job/private.h"
#include "exec/binary/binary.h"
#include "formats/output.h"
#include "model/error.h"

static AgogeBinary *make_binary(AgogeJob *job, GError **error)
{
    AgogeWait wait = agoge_wait_for_build(&job->context);

    if (!agoge_job_build(job, error))
        return NULL;

    if (job->n_modules > 1) {
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "a .clbin holds the kernels of one source, and this project has %u",
                   job->n_modules);
        return NULL;
    }

    const AgogeModule *module = job->modules;
    g_autoptr(GBytes) code = agoge_build_get_binary(module->build, &wait, error);
    g_autofree char *options = agoge_module_get_driver_options(module);
    return code ? agoge_binary_new(job->device, options,
                                   agoge_module_get_defines(module, job->settings),
                                   module->signature, code)
                : NULL;
}

bool agoge_job_save_binary(AgogeJob *job, const char *path, GError **error)
{
    /* Only the extension tells a binary from a source, and this keeps a slip off the source. */
    if (!agoge_path_is_binary(path))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a binary's name ends in .clbin, but '%s' does not", path);

    g_autoptr(AgogeBinary) binary = make_binary(job, error);
    if (!binary)
        return false;

    g_autoptr(AgogeClaims) claims = agoge_claims_new(job);
    if (job->modules->source && agoge_claims_get_role(claims, path) == AGOGE_FILE_PROGRAM)
        return agoge_fail_over_program(path, error);

    g_autoptr(GBytes) bytes = agoge_binary_encode(binary);
    g_autoptr(AgogeOutput) output = agoge_output_stage_bytes(g_bytes_get_data(bytes, NULL),
                                                             g_bytes_get_size(bytes), path, error);
    if (!output || !agoge_output_commit(output, error))
        return false;
    agoge_result_add_written(job->context.result, path);
    return true;
}
