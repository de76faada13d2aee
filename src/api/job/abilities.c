/* A source that needs what its device lacks gets dozens of errors from a compiler, and none that
 * says so. It is told from one that is wrong by reading it again for a better device. */
#include "api/job/private.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"

#define ATOMICS_EXTENSION "cl_khr_int64_base_atomics"
#define MORE_ATOMICS_EXTENSION "cl_khr_int64_extended_atomics"

typedef enum {
    DOUBLES = 1,
    ATOMICS = 2,
} Abilities;

static const char *const needs[] = {
    [DOUBLES] = "doubles (cl_khr_fp64)",
    [ATOMICS] = "64-bit atomics (cl_khr_int64_*_atomics)",
    [DOUBLES | ATOMICS] = "doubles (cl_khr_fp64) and 64-bit atomics (cl_khr_int64_*_atomics)",
};

static unsigned find_lacking(const AgogeDevice *device)
{
    bool has_atomics = agoge_device_has_extension(device, ATOMICS_EXTENSION) &&
                       agoge_device_has_extension(device, MORE_ATOMICS_EXTENSION);
    return (device->has_double ? 0 : DOUBLES) | (has_atomics ? 0 : ATOMICS);
}

/* The driver is not asked about names that the flat text defines, and it would deny these. */
static AgogeSource *settle_macros(const AgogeSource *source, unsigned abilities)
{
    g_autofree char *lines =
        g_strconcat(abilities & DOUBLES ? "#define cl_khr_fp64 1\n#define __opencl_c_fp64 1\n" : "",
                    abilities & ATOMICS ? "#define " ATOMICS_EXTENSION
                                          " 1\n#define " MORE_ATOMICS_EXTENSION " 1\n"
                                        : "",
                    NULL);
    return agoge_source_wrap(source, lines, NULL);
}

static bool compiles_with(AgogeJob *job, const AgogeSource *source, unsigned abilities)
{
    AgogeWait wait = agoge_wait_for_build(&job->context);
    AgogeDevice better = *job->device;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_addv(builder, (const char **)better.extensions);
    if (abilities & ATOMICS)
        g_strv_builder_add_many(builder, ATOMICS_EXTENSION, MORE_ATOMICS_EXTENSION, NULL);
    g_auto(GStrv) extensions = g_strv_builder_end(builder);
    better.extensions = (const char *const *)extensions;
    better.has_double |= (abilities & DOUBLES) != 0;

    g_autoptr(AgogeSource) hopeful = settle_macros(source, abilities);
    g_autoptr(AgogeSignature) signature = agoge_analyzer_read(
        agoge_session_get_analyzer(job->context.session), hopeful, &better, &wait, NULL);
    return signature &&
           !agoge_diagnostics_get_first_error(agoge_signature_get_diagnostics(signature));
}

bool agoge_job_check_abilities(AgogeJob *job, const AgogeSource *source,
                               const AgogeDiagnostic *first, GError **error)
{
    unsigned lacking = job->device ? find_lacking(job->device) : 0;

    for (unsigned abilities = 1; abilities < G_N_ELEMENTS(needs); abilities++) {
        if ((abilities & lacking) == abilities && compiles_with(job, source, abilities))
            return agoge_fail_at(error, AGOGE_ERROR_BUILD, &first->place,
                                 "this needs %s, which %s lacks; %spick another with %s",
                                 needs[abilities], job->device->name,
                                 abilities == DOUBLES ? "use float, or " : "",
                                 agoge_word_setter("device"));
    }
    return true;
}
