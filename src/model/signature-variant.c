/* These bytes also come from files, so reading them checks what the rest of the code relies on. */
#include "model/body.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/signature.h"
#include "model/type.h"

#define PLACE "(ayuu)"
/* Name, place, kind, space, access, use, type, its name, image kind, pixel access, the marks. */
#define PARAM "(s" PLACE "uuuumvsuubbmsmsbdd)"
/* Name, place, required local size, parameters, problem, body, cast alignment. */
#define KERNEL "(s" PLACE "(ttt)a" PARAM "ms" PLACE "mvu)"
#define SIGNATURE "(a" KERNEL AGOGE_DIAGNOSTICS_VARIANT ")"

/* In the word of a parameter's use, so that saved binaries keep their format. */
#define MOUSE_BIT (1u << 31)

static GVariant *place_to_variant(const AgogePlace *place)
{
    const char *file = place && place->file ? place->file : "";
    return g_variant_new("(^ayuu)", file, place ? place->line : 0, place ? place->column : 0);
}

/* The file's name is borrowed from the variant. */
static AgogePlace place_from_variant(GVariant *variant)
{
    AgogePlace place;
    g_variant_get(variant, "(^&ayuu)", &place.file, &place.line, &place.column);
    if (!*place.file)
        place.file = NULL;
    return place;
}

static GVariant *param_to_variant(const AgogeParam *param)
{
    return g_variant_new(
        "(s@" PLACE "uuuumvsuubbmsmsbdd)", param->name, place_to_variant(&param->place),
        param->kind, param->space, param->access, param->use | (param->is_mouse ? MOUSE_BIT : 0),
        param->type ? agoge_type_to_variant(param->type) : NULL, param->type_name,
        param->image_kind, param->pixel_access, param->is_symbol, param->is_iteration,
        param->value_mark, param->size_mark, param->has_range, param->range[0], param->range[1]);
}

static GVariant *kernel_to_variant(const AgogeKernel *kernel)
{
    const AgogeDiagnostic *problem = kernel->problem;
    const AgogeBody *body = agoge_kernel_get_body(kernel);
    const size_t *local = kernel->required_local;
    GVariantBuilder params;

    g_variant_builder_init(&params, G_VARIANT_TYPE("a" PARAM));
    for (size_t i = 0; i < kernel->n_params; i++)
        g_variant_builder_add_value(&params, param_to_variant(kernel->params[i]));
    return g_variant_new("(s@" PLACE "(ttt)a" PARAM "ms@" PLACE "mvu)", kernel->name,
                         place_to_variant(&kernel->place), (guint64)local[0], (guint64)local[1],
                         (guint64)local[2], &params, problem ? problem->message : NULL,
                         place_to_variant(problem ? &problem->place : NULL),
                         body ? agoge_body_to_variant(body) : NULL,
                         (guint32)agoge_kernel_get_cast_alignment(kernel));
}

GVariant *agoge_signature_to_variant(const AgogeSignature *signature)
{
    GVariantBuilder kernels;

    g_variant_builder_init(&kernels, G_VARIANT_TYPE("a" KERNEL));
    for (size_t i = 0; i < agoge_signature_get_n_kernels(signature); i++)
        g_variant_builder_add_value(&kernels,
                                    kernel_to_variant(agoge_signature_get_kernel(signature, i)));
    return g_variant_new("(a" KERNEL "@" AGOGE_DIAGNOSTICS_VARIANT ")", &kernels,
                         agoge_diagnostics_to_variant(agoge_signature_get_diagnostics(signature)));
}

static bool is_sound(const AgogeParam *param)
{
    bool is_opaque = param->kind == AGOGE_KIND_IMAGE || param->kind == AGOGE_KIND_SAMPLER;
    bool type_fits = is_opaque ? !param->type : param->type && param->type->size > 0;

    return type_fits && (!param->is_mouse || agoge_param_may_be_mouse(param)) &&
           param->kind <= AGOGE_KIND_SAMPLER && param->space <= AGOGE_SPACE_LOCAL &&
           param->access <= AGOGE_ACCESS_WRITE_ONLY && param->image_kind <= AGOGE_IMAGE_2D_ARRAY &&
           param->pixel_access <= AGOGE_PIXELS_UINT;
}

static bool read_param(AgogeKernel *kernel, GVariant *variant)
{
    AgogeParam param = {0};
    g_autoptr(GVariant) place = NULL;
    g_autoptr(GVariant) type = NULL;
    gboolean is_symbol, is_iteration, has_range;

    g_variant_get(variant, "(&s@" PLACE "uuuumv&suubbm&sm&sbdd)", &param.name, &place, &param.kind,
                  &param.space, &param.access, &param.use, &type, &param.type_name,
                  &param.image_kind, &param.pixel_access, &is_symbol, &is_iteration,
                  &param.value_mark, &param.size_mark, &has_range, &param.range[0],
                  &param.range[1]);
    param.place = place_from_variant(place);
    param.type = type ? agoge_type_from_variant(type) : NULL;
    param.is_symbol = is_symbol;
    param.is_iteration = is_iteration;
    param.is_mouse = param.use & MOUSE_BIT;
    param.use &= ~MOUSE_BIT;
    param.has_range = has_range;
    return is_sound(agoge_kernel_add_param(kernel, &param));
}

static bool read_kernel(AgogeSignature *signature, GVariant *variant)
{
    const char *name;
    const char *problem;
    guint64 local[3];
    guint32 cast_alignment;
    g_autoptr(GVariant) place = NULL;
    g_autoptr(GVariant) params = NULL;
    g_autoptr(GVariant) problem_place = NULL;
    g_autoptr(GVariant) body = NULL;

    g_variant_get(variant, "(&s@" PLACE "(ttt)@a" PARAM "m&s@" PLACE "mvu)", &name, &place,
                  &local[0], &local[1], &local[2], &params, &problem, &problem_place, &body,
                  &cast_alignment);
    AgogePlace where = place_from_variant(place);
    AgogeKernel *kernel = agoge_signature_add_kernel(signature, name, &where);
    for (size_t i = 0; i < G_N_ELEMENTS(local); i++) {
        if ((local[i] == 0) != (local[0] == 0) || local[i] > G_MAXUINT32)
            return false;
        kernel->required_local[i] = local[i];
    }
    for (size_t i = 0; i < g_variant_n_children(params); i++) {
        g_autoptr(GVariant) param = g_variant_get_child_value(params, i);
        if (!read_param(kernel, param))
            return false;
    }
    if (problem) {
        where = place_from_variant(problem_place);
        agoge_kernel_set_problem(kernel, &where, problem);
    }
    if (body)
        agoge_kernel_set_body(kernel, agoge_body_from_variant(body, kernel->n_params),
                              cast_alignment);
    return !body || agoge_kernel_get_body(kernel);
}

static bool read_signature(AgogeSignature *signature, GVariant *variant)
{
    if (!g_variant_is_of_type(variant, G_VARIANT_TYPE(SIGNATURE)))
        return false;

    g_autoptr(GVariant) kernels = g_variant_get_child_value(variant, 0);
    g_autoptr(GVariant) diagnostics = g_variant_get_child_value(variant, 1);
    for (size_t i = 0; i < g_variant_n_children(kernels); i++) {
        g_autoptr(GVariant) kernel = g_variant_get_child_value(kernels, i);
        if (!read_kernel(signature, kernel))
            return false;
    }
    agoge_diagnostics_add_variant(agoge_signature_edit_diagnostics(signature), diagnostics);
    return true;
}

AgogeSignature *agoge_signature_from_variant(GVariant *variant, GError **error)
{
    g_autoptr(AgogeSignature) signature = agoge_signature_new();

    if (read_signature(signature, variant))
        return g_steal_pointer(&signature);
    return agoge_fail_null(
        error, AGOGE_ERROR_INPUT,
        "the description of the kernels is damaged, or from another version of Agoge");
}
