#include <agoge/export.h>

#include "formats/output.h"
#include "lib/binary/binary.h"
#include "lib/job/claims.h"
#include "lib/job/job.h"
#include "model/error.h"

static AgogeBinary *make_binary(AgogeJob *job, GError **error)
{
    AgogeWait wait = agoge_job_get_quiet_wait(job);

    if (!agoge_job_build(job, error))
        return NULL;

    g_autoptr(GBytes) code = agoge_build_get_binary(job->build, &wait, error);
    g_autofree char *options =
        job->binary ? g_strdup(job->binary->options) : agoge_source_get_driver_options(job->source);
    return code ? agoge_binary_new(job->device, options, agoge_job_get_defines(job),
                                   job->result->signature, code)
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
    if (job->source && agoge_claims_get_role(claims, path) == AGOGE_FILE_PROGRAM)
        return agoge_fail_over_program(path, error);

    g_autoptr(GBytes) bytes = agoge_binary_encode(binary);
    g_autoptr(AgogeOutput) output = agoge_output_stage_bytes(g_bytes_get_data(bytes, NULL),
                                                             g_bytes_get_size(bytes), path, error);
    if (!output || !agoge_output_commit(output, error))
        return false;
    agoge_result_add_written(job->result, path);
    return true;
}
