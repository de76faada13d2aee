#include "exec/module.h"

#include "model/settings.h"
#include "source/source.h"

const char *agoge_module_get_driver_options(const AgogeModule *module)
{
    return module->binary ? module->binary->options : module->source->driver_options;
}

const char *const *agoge_module_get_defines(const AgogeModule *module,
                                            const AgogeSettings *settings)
{
    return module->binary ? (const char *const *)module->binary->defines
                          : agoge_settings_get_options(settings)->defines;
}

bool agoge_module_add_limits(const AgogeModule *module, AgogePlanRequest *request, GError **error)
{
    const char *options = agoge_module_get_driver_options(module);
    AgogeKernelLimits limits = {0};

    if (module->is_built &&
        !agoge_build_get_limits(module->build, request->kernel->name, &limits, error))
        return false;
    request->max_group_size = limits.max_group_size;
    request->own_local_memory = limits.local_memory;
    request->is_non_uniform_build = agoge_driver_options_allow_non_uniform_groups(options);
    return true;
}
