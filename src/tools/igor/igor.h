/* Igor's side of a call is files whose paths all start with `stem`: STEMwave0.ibw and so on. */
#pragma once

#include <agoge/job.h>

/* The text waves of IgorCLInfo, as an Igor text file. The list ends with NULL. */
char *agoge_igor_describe_devices(const AgogeDevice *const *devices);

/* Gives the settings a value for each parameter, and returns the waves as they were read. `flags`
 * has IgorCL's memory flags for each, as gint64. */
GPtrArray *agoge_igor_bind_waves(const char *stem, const GArray *flags, const AgogeKernel *kernel,
                                 AgogeSettings *settings, GError **error);

/* Replaces the files of the waves that the kernel may have changed, and adds their positions to
 * `changed`, an Igor list. */
bool agoge_igor_update_waves(const char *stem, const GArray *flags, const GPtrArray *waves,
                             const AgogeResult *result, GString *changed, GError **error);
