#pragma once

#include <agoge/plan.h>

#include "model/expression.h"

typedef struct AgogeBody AgogeBody;

/* Its `size_mark` as a tree, or NULL. */
const AgogeExpression *agoge_param_get_size_mark(const AgogeParam *param);

/* The number of sizes that an image has; an array of images counts its layers as the last. */
unsigned agoge_param_get_image_rank(const AgogeParam *param);

/* One integer, passed by value. */
bool agoge_param_is_integer(const AgogeParam *param);

/* A float4, passed by value. */
bool agoge_param_may_be_mouse(const AgogeParam *param);

/* A value that the user gives wins over the mark. */
static inline bool agoge_argument_follows_mouse(const AgogeArgument *argument)
{
    return argument->param->is_mouse && argument->origin == AGOGE_ORIGIN_MARK;
}

/* The account of the kernel's memory accesses, or NULL. */
const AgogeBody *agoge_kernel_get_body(const AgogeKernel *kernel);

/* The strictest alignment that the body casts a pointer up to, or 0. */
size_t agoge_kernel_get_cast_alignment(const AgogeKernel *kernel);

/* The analyzer's warnings and errors. With an error, the kernels cannot be trusted. */
const AgogeDiagnostics *agoge_signature_get_diagnostics(const AgogeSignature *signature);

/* A floating reference. The same bytes serve the protocol, the cache and saved binaries. */
GVariant *agoge_signature_to_variant(const AgogeSignature *signature);
AgogeSignature *agoge_signature_from_variant(GVariant *variant, GError **error);

/* Building, before the signature is shared. It copies every text, and owns what these return. */
AgogeSignature *agoge_signature_new(void);
AgogeDiagnostics *agoge_signature_edit_diagnostics(AgogeSignature *signature);
AgogeKernel *agoge_signature_add_kernel(AgogeSignature *signature, const char *name,
                                        const AgogePlace *place);

/* Fills in `index`, and `type_name` if the draft has a type. */
AgogeParam *agoge_kernel_add_param(AgogeKernel *kernel, const AgogeParam *draft);
AgogeParam *agoge_kernel_edit_param(AgogeKernel *kernel, size_t index);
void agoge_kernel_set_size_mark(AgogeKernel *kernel, size_t index, const char *mark);

/* Takes `body`. */
void agoge_kernel_set_body(AgogeKernel *kernel, AgogeBody *body, size_t cast_alignment);

/* Drops the parameters. */
void agoge_kernel_set_problem(AgogeKernel *kernel, const AgogePlace *place, const char *message);
