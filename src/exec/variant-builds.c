#include "exec/variant-builds.h"

#include "exec/private.h"
#include "model/device.h"
#include "model/error.h"
#include "model/wording.h"

void agoge_module_allow_variants(AgogeModule *module, AgogeSession *session,
                                 const AgogeSettings *settings)
{
    module->analyzer = agoge_session_get_analyzer(session);
    module->is_as_written = agoge_settings_get_options(settings)->is_as_written;
    module->is_unchecked =
        agoge_settings_get_options(settings)->is_unchecked || module->is_as_written;
    module->rewrites =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_rewrite_unref);
    module->variants =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_build_unref);
}

void agoge_module_drop_variants(AgogeModule *module)
{
    g_clear_pointer(&module->variants, g_hash_table_unref);
    g_clear_pointer(&module->rewrites, g_hash_table_unref);
}

/* Every PoCL from 3.1 to 7.1 has both faults. */
AgogePasses agoge_find_workarounds(const AgogeDevice *device)
{
    return agoge_device_is_pocl(device) ? AGOGE_PASS_PLAIN_HANDLES | AGOGE_PASS_MARKS : 0;
}

static bool are_optional(AgogePasses passes)
{
    return passes & AGOGE_PASS_BOUNDS && !(passes & (AGOGE_PASS_INSPECTION | AGOGE_PASS_TRACE));
}

bool agoge_explain_refusal(const AgogeKernel *kernel, AgogePasses passes, GError **error)
{
    if (!error || (*error)->code != AGOGE_ERROR_MISSING)
        return false;

    g_autoptr(GError) cause = g_steal_pointer(error);
    return agoge_fail_at(
        error, AGOGE_ERROR_MISSING, &kernel->place, "kernel '%s' cannot be %s: %s%s", kernel->name,
        passes & AGOGE_PASS_TRACE        ? "traced"
        : passes & AGOGE_PASSES_WITH_LOG ? "checked"
        : passes & AGOGE_PASS_BANDS      ? "split"
                                         : "made fit for this driver",
        cause->message,
        are_optional(passes) ? agoge_word_advice(AGOGE_ADVICE_UNCHECKED, NULL) : "");
}

AgogeRewrite *agoge_module_rewrite(const AgogeModule *module, const AgogeDevice *device,
                                   const AgogeKernel *kernel, AgogePasses passes,
                                   const AgogeWait *wait, GError **error)
{
    g_autofree char *key = g_strdup_printf("%p %u %s", (void *)device, passes, kernel->name);
    AgogeRewrite *rewrite = g_hash_table_lookup(module->rewrites, key);
    if (rewrite)
        return rewrite;

    rewrite = agoge_analyzer_rewrite(module->analyzer, module->source, device, kernel->name,
                                     passes | agoge_find_workarounds(device), wait, error);
    if (rewrite)
        g_hash_table_insert(module->rewrites, g_steal_pointer(&key), rewrite);
    else
        agoge_explain_refusal(kernel, passes, error);
    return rewrite;
}

AgogeBuild *agoge_module_build_rewrite(const AgogeModule *module, AgogeRunner *runner,
                                       const AgogeRewrite *rewrite, const AgogeRuntimeSetup *setup,
                                       const AgogeWait *wait, GError **error)
{
    g_autoptr(GString) key = g_string_new(setup->defines);

    g_string_append_printf(key, "%p %p %d %d ", (void *)runner, (void *)rewrite,
                           setup->has_local_spare, setup->is_shadow_local);
    for (unsigned axis = 0; setup->grid && axis < setup->grid->rank; axis++)
        g_string_append_printf(key, "%zu/%zu ",
                               setup->grid->global[axis] % MAX(setup->grid->local[axis], 1),
                               setup->grid->local[axis]);
    for (size_t i = 0; setup->is_checked && i < rewrite->n_sites; i++)
        g_string_append_c(key, setup->is_checked[i] ? '1' : '0');

    AgogeBuild *build = g_hash_table_lookup(module->variants, key->str);
    if (build && agoge_build_is_live(build)) {
        build->ms = 0;
        return agoge_build_ref(build);
    }

    g_autoptr(AgogeSource) source =
        agoge_source_with_rewrite(module->source, rewrite, setup, agoge_runner_get_device(runner));
    build = agoge_build_start(runner, source, wait, error);
    if (build)
        g_hash_table_insert(module->variants, g_strdup(key->str), agoge_build_ref(build));
    return build;
}

bool agoge_variant_finish(const AgogeKernel *kernel, const AgogeVariant *variant,
                          const AgogeWait *wait, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (agoge_build_finish(variant->build, wait, &failure))
        return true;
    if (failure->code == AGOGE_ERROR_CRASHED && variant->rewrite &&
        are_optional(variant->rewrite->passes))
        return agoge_fail(error, AGOGE_ERROR_CRASHED, "with bounds checks, %s%s", failure->message,
                          agoge_word_advice(AGOGE_ADVICE_UNCHECKED, NULL));
    if (failure->code != AGOGE_ERROR_BUILD || !variant->rewrite) {
        agoge_fail_as(error, failure);
        return agoge_explain_hang("the build", error);
    }

    g_autofree char *log = g_strndup(variant->build->log, strcspn(variant->build->log, "\n"));
    g_debug("build: the rewritten text is\n%s\n%s", variant->build->text ?: "a binary",
            variant->build->log);
    agoge_fail(error, AGOGE_ERROR_MISSING, "the driver refuses its rewritten text (%.300s)", log);
    return agoge_explain_refusal(kernel, variant->rewrite->passes, error);
}

static bool can_stray(const AgogeRewrite *rewrite)
{
    for_each_site (site, rewrite) {
        if (site->kind == AGOGE_SITE_ACCESS)
            return true;
    }
    return false;
}

static bool add_variant_to(const AgogeModule *module, const AgogeKernel *kernel,
                           AgogeBinary *binary, const AgogeWait *wait, GError **error)
{
    AgogeRunner *runner = module->build->runner;
    const AgogeDevice *device = agoge_runner_get_device(runner);
    AgogeRewrite *rewrite = agoge_module_rewrite(
        module, device, kernel, module->is_unchecked ? 0 : AGOGE_PASS_BOUNDS, wait, error);
    if (!rewrite)
        return false;

    g_autoptr(AgogeBuild) build = NULL;
    g_autoptr(GBytes) code = NULL;
    if (can_stray(rewrite) || rewrite->traits & AGOGE_TRAIT_WORKAROUNDS) {
        AgogeRuntimeSetup setup = {.has_local_spare = device->type == AGOGE_DEVICE_CPU};
        build = agoge_module_build_rewrite(module, runner, rewrite, &setup, wait, error);
        if (!build || !agoge_variant_finish(kernel, &(AgogeVariant){build, rewrite}, wait, error) ||
            !(code = agoge_build_get_binary(build, wait, error)))
            return false;
    }
    agoge_binary_add_variant(binary, kernel->name, rewrite, code);
    return true;
}

bool agoge_module_add_variants_to(const AgogeModule *module, AgogeBinary *binary,
                                  const AgogeWait *wait, GError **error)
{
    for (guint i = 0; module->binary && i < module->binary->variants->len; i++) {
        const AgogeStoredVariant *stored =
            &g_array_index(module->binary->variants, AgogeStoredVariant, i);
        agoge_binary_add_variant(binary, stored->kernel, stored->rewrite, stored->code);
    }
    for (size_t i = 0; module->source && i < agoge_signature_get_n_kernels(module->signature);
         i++) {
        const AgogeKernel *kernel = agoge_signature_get_kernel(module->signature, i);
        if (!kernel->problem && !add_variant_to(module, kernel, binary, wait, error))
            return false;
    }
    return true;
}
