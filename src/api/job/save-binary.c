#include <agoge/export.h>

#include "api/job/claims.h"
#include "api/job/private.h"
#include "exec/binary/binary.h"
#include "formats/output.h"
#include "model/error.h"

bool agoge_job_save_binary(AgogeJob *job, const char *path, GError **error)
{
    /* Only the extension tells a binary from a source, and this keeps a slip off the source. */
    if (!agoge_path_is_binary(path))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a binary's name ends in .clbin, but '%s' does not", path);

    if (!agoge_job_build(job, error))
        return false;
    if (job->n_modules > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a .clbin holds the kernels of one source, and this project has %u",
                          job->n_modules);

    const AgogeModule *module = job->modules;
    g_autoptr(AgogeClaims) claims = agoge_claims_new(job);
    if (module->source && agoge_claims_get_role(claims, path) == AGOGE_FILE_PROGRAM)
        return agoge_fail_over_program(path, error);

    AgogeWait wait = agoge_wait_for_build(&job->context);
    g_autoptr(GBytes) code = agoge_build_get_binary(module->build, &wait, error);
    if (!code)
        return false;

    g_autoptr(AgogeBinary) binary =
        agoge_binary_new(job->device, agoge_module_get_driver_options(module),
                         agoge_module_get_defines(module, job->settings), module->signature, code);
    g_autoptr(GBytes) bytes = agoge_binary_encode(binary);
    g_autoptr(AgogeOutput) output = agoge_output_stage_bytes(g_bytes_get_data(bytes, NULL),
                                                             g_bytes_get_size(bytes), path, error);
    if (!output || !agoge_output_commit(output, error))
        return false;
    agoge_result_add_written(job->context.result, path);
    return true;
}
