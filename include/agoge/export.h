/* A job's kernels, saved for use elsewhere. These belong to the job's thread. A file that exists is
 * replaced atomically, and a failure leaves it as it was. */
#pragma once

#include <agoge/job.h>

G_BEGIN_DECLS

/* Builds, and saves the device's binary with all that planning needs. `path` ends in ".clbin". Such
 * a file can be the source of any job on the same device and driver. */
AGOGE_API bool agoge_job_save_binary(AgogeJob *job, const char *path, GError **error);

typedef unsigned AgogeExportFlags;
enum {
    /* Also replaces code that no export wrote, such as a main.c of the user's own. An exported
     * file that has been edited is never replaced. */
    AGOGE_EXPORT_REPLACE_ANY = 1 << 0,
};

/* Builds and plans, and writes a C99 host for the kernel into `folder`, which is made if need be:
 * KERNEL_host.c and .h, a main.c with the job's values, their data files and a Makefile. */
AGOGE_API bool agoge_job_export_host(AgogeJob *job, const char *folder, AgogeExportFlags flags,
                                     GError **error);

/* A line for each file that was saved this way, or "". JSON reports list them under "written". */
AGOGE_API char *agoge_result_describe_written(const AgogeResult *result);

G_END_DECLS
