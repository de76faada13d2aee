/* What a driver tells of the kernel that was timed. */
#include <string.h>

#include "cache/cache.h"
#include "exec/runner/device-record.h"
#include "model/device.h"
#include "tools/profile/profile.h"

#define CACHE_KIND "compiler-reports"

/* The first group of `pattern` after `start`, or -1. */
static int find_number(const char *start, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *digits =
        start && g_regex_match(regex, start, 0, &match) ? g_match_info_fetch(match, 1) : NULL;

    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : -1;
}

/* NVIDIA's assembler reports only when it is asked to, only for a text that is not in its cache,
 * and only the first few kernels. */
static GBytes *isolate_kernel(const AgogeProfiledKernel *kernel)
{
    g_autofree char *pattern =
        g_strdup_printf("^(\\.visible )?\\.entry (?!%s\\().*?^}", kernel->kernel);
    g_autoptr(GRegex) others = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autofree char *own = g_regex_replace_literal(others, kernel->assembly, -1, 0, "", 0, NULL);
    char *text = g_strdup_printf("%s\n.global .u32 agoge_%" G_GINT64_FORMAT ";\n",
                                 own ?: kernel->assembly, g_get_real_time());

    return g_bytes_new_take(text, strlen(text) + 1);
}

static char *ask_nvidia(const AgogeProfiledKernel *kernel, const AgogeBuild *timed,
                        const AgogeWait *wait, GError **error)
{
    g_autofree char *key = agoge_cache_key(timed->key, kernel->kernel, NULL);
    g_autoptr(GVariant) known = agoge_cache_load(CACHE_KIND, key);
    if (known && g_variant_is_of_type(known, G_VARIANT_TYPE_BYTESTRING))
        return g_variant_dup_bytestring(known, NULL);

    g_autoptr(GBytes) binary = isolate_kernel(kernel);
    g_autofree char *options = g_strconcat(timed->options, " -cl-nv-verbose", NULL);
    g_autofree char *log = agoge_build_for_log(timed->runner, binary, options, wait, error);
    if (log)
        agoge_cache_store(CACHE_KIND, key, g_variant_new_bytestring(log));
    return g_steal_pointer(&log);
}

static bool read_nvidia(AgogeProfiledKernel *kernel, AgogeBuild *timed, const AgogeWait *wait,
                        GError **error)
{
    g_autoptr(GBytes) binary = agoge_build_get_binary(timed, wait, error);
    if (!binary)
        return false;

    g_autofree char *ptx = g_strndup(g_bytes_get_data(binary, NULL), g_bytes_get_size(binary));
    kernel->assembly = g_utf8_make_valid(ptx, -1);

    g_autofree char *log = ask_nvidia(kernel, timed, wait, error);
    if (!log)
        return false;

    g_autofree char *head = g_strdup_printf("Function properties for %s\n", kernel->kernel);
    const char *own = strstr(log, head);
    kernel->registers = find_number(own, "Used (\\d+) registers");
    kernel->spilled_bytes = find_number(own, "(\\d+) bytes spill stores");
    kernel->private_bytes = find_number(own, "(\\d+) bytes stack frame");
    /* Where there is none, OpenCL's own query gives 1. */
    if (kernel->registers >= 0)
        kernel->local_bytes = MAX(find_number(own, "(\\d+) bytes smem"), 0);
    return true;
}

bool agoge_study_ask_driver(AgogeKernelStudy *study, AgogeJob *job, const AgogeTask *task,
                            GError **error)
{
    AgogeProfiledKernel *kernel = study->kernel;
    AgogeBuild *timed = agoge_executor_get_build(agoge_job_get_executor(job), task);
    AgogeWait wait = agoge_wait_for_build(agoge_job_get_context(job));
    g_autofree char *pattern = g_strdup_printf(
        "Kernel [<\"]%s[>\"] was successfully vectorized \\((\\d+)\\)", kernel->kernel);
    int width = find_number(timed->log, pattern);
    AgogeKernelLimits limits;

    if (!agoge_build_get_limits(timed, kernel->kernel, &limits, error))
        return false;
    kernel->registers = -1;
    kernel->local_bytes = (int)limits.local_memory;
    kernel->spilled_bytes = (int)limits.spilled_memory;
    /* PoCL gives one number for every kernel. */
    kernel->private_bytes = agoge_device_is_pocl(study->device) ? -1 : (int)limits.private_memory;
    study->vectorisation =
        width > 0 ? g_strdup_printf("the driver does %d work-items at once", width) : NULL;
    if (agoge_device_has_extension(study->device, "cl_nv_compiler_options") &&
        !read_nvidia(kernel, timed, &wait, error))
        return false;

    /* The driver was asked before it had the arguments. */
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(task->plan, i);
        if (argument->param->kind == AGOGE_KIND_LOCAL)
            kernel->local_bytes +=
                (int)(agoge_shape_get_length(&argument->shape) * argument->param->type->size);
    }
    return true;
}
