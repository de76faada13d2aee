/* The memory flags of buffers and images. */
#include "draft/draft.h"
#include "model/diagnostic.h"
#include "model/settings.h"

#define ACCESS_FLAGS (AGOGE_MEMORY_READ_WRITE | AGOGE_MEMORY_WRITE_ONLY | AGOGE_MEMORY_READ_ONLY)
#define READING_USES (AGOGE_USE_READ | AGOGE_USE_ACCUMULATED)
#define WRITING_USES (AGOGE_USE_WRITTEN | AGOGE_USE_ACCUMULATED)

/* Reading write-only memory is undefined, so an output that is read back, as by +=, is not that. */
static AgogeMemoryFlags get_access_flag(const AgogeParam *param)
{
    if (param->access == AGOGE_ACCESS_READ_ONLY)
        return AGOGE_MEMORY_READ_ONLY;
    if (param->access == AGOGE_ACCESS_WRITE_ONLY && !(param->use & READING_USES))
        return AGOGE_MEMORY_WRITE_ONLY;
    return AGOGE_MEMORY_READ_WRITE;
}

/* OpenCL leaves an access against the flag undefined, and a GPU may drop it. */
static AgogeMemoryFlags drop_conflict(AgogeDraft *draft, const AgogeParam *param,
                                      AgogeMemoryFlags given)
{
    bool is_written = given & AGOGE_MEMORY_READ_ONLY && param->use & WRITING_USES;
    if (!is_written && !(given & AGOGE_MEMORY_WRITE_ONLY && param->use & READING_USES))
        return given;

    agoge_diagnostics_add(draft->notes, AGOGE_SEVERITY_WARNING, &param->place,
                          "'%s' is not made %s, since the kernel %s it", param->name,
                          is_written ? "read-only" : "write-only", is_written ? "writes" : "reads");
    return given & ~ACCESS_FLAGS;
}

bool agoge_draft_choose_memory(AgogeDraft *draft, GError **error)
{
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        const AgogeParam *param = argument->param;
        if (!agoge_draft_is_array(argument))
            continue;

        AgogeMemoryFlags given = drop_conflict(
            draft, param,
            argument->memory
                ?: agoge_settings_get_options_of(draft->request->settings, param->name)->memory);
        argument->memory = given & ACCESS_FLAGS ? given : given | get_access_flag(param);
    }
    return true;
}
