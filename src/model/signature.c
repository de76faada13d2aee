#include "model/signature.h"

#include "model/body.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"

struct AgogeSignature {
    GPtrArray *kernels;
    AgogeDiagnostics *diagnostics;
    GStringChunk *texts;
};

typedef struct {
    AgogeKernel record; /* first, so that a record leads back to its storage */
    GPtrArray *params;
    GStringChunk *texts; /* the signature's */
    AgogeDiagnostic problem;
    AgogeBody *body;
    size_t cast_alignment;
} Kernel;

typedef struct {
    AgogeParam record; /* likewise */
    AgogeExpression *size;
} Param;

static void param_free(gpointer data)
{
    Param *param = data;
    agoge_expression_unref(param->size);
    g_free(param);
}

static void kernel_free(gpointer data)
{
    Kernel *kernel = data;
    agoge_body_free(kernel->body);
    g_ptr_array_unref(kernel->params);
    g_free(kernel);
}

static void signature_clear(gpointer data)
{
    AgogeSignature *signature = data;
    g_ptr_array_unref(signature->kernels);
    agoge_diagnostics_free(signature->diagnostics);
    g_string_chunk_free(signature->texts);
}

AgogeSignature *agoge_signature_new(void)
{
    AgogeSignature *signature = g_atomic_rc_box_new(AgogeSignature);
    signature->kernels = g_ptr_array_new_with_free_func(kernel_free);
    signature->diagnostics = agoge_diagnostics_new();
    signature->texts = g_string_chunk_new(1024);
    return signature;
}

AgogeSignature *agoge_signature_ref(AgogeSignature *signature)
{
    return g_atomic_rc_box_acquire(signature);
}

void agoge_signature_unref(AgogeSignature *signature)
{
    if (signature)
        g_atomic_rc_box_release_full(signature, signature_clear);
}

static const char *keep(Kernel *kernel, const char *text)
{
    return text ? g_string_chunk_insert_const(kernel->texts, text) : NULL;
}

static AgogePlace keep_place(Kernel *kernel, const AgogePlace *place)
{
    if (!place)
        return (AgogePlace){0};
    return (AgogePlace){keep(kernel, place->file), place->line, place->column};
}

AgogeKernel *agoge_signature_add_kernel(AgogeSignature *signature, const char *name,
                                        const AgogePlace *place)
{
    Kernel *kernel = g_new0(Kernel, 1);
    kernel->params = g_ptr_array_new_with_free_func(param_free);
    kernel->texts = signature->texts;
    kernel->record.name = keep(kernel, name);
    kernel->record.place = keep_place(kernel, place);
    g_ptr_array_add(signature->kernels, kernel);
    return &kernel->record;
}

AgogeParam *agoge_kernel_add_param(AgogeKernel *kernel, const AgogeParam *draft)
{
    Kernel *stored = (Kernel *)kernel;
    Param whole = {*draft};
    AgogeParam *param = g_memdup2(&whole, sizeof whole);

    param->name = keep(stored, draft->name);
    param->index = stored->params->len;
    param->place = keep_place(stored, &draft->place);
    param->type_name = draft->type ? draft->type->name : keep(stored, draft->type_name);
    param->value_mark = keep(stored, draft->value_mark);

    g_ptr_array_add(stored->params, param);
    kernel->n_params = stored->params->len;
    kernel->params = (const AgogeParam *const *)stored->params->pdata;
    agoge_kernel_set_size_mark(kernel, param->index, draft->size_mark);
    return param;
}

void agoge_kernel_set_size_mark(AgogeKernel *kernel, size_t index, const char *mark)
{
    Param *param = ((Kernel *)kernel)->params->pdata[index];

    agoge_expression_unref(param->size);
    param->size = mark ? agoge_expression_new(mark) : NULL;
    param->record.size_mark = keep((Kernel *)kernel, mark);
}

AgogeParam *agoge_kernel_edit_param(AgogeKernel *kernel, size_t index)
{
    return ((Kernel *)kernel)->params->pdata[index];
}

const AgogeExpression *agoge_param_get_size_mark(const AgogeParam *param)
{
    return ((const Param *)param)->size;
}

unsigned agoge_param_get_image_rank(const AgogeParam *param)
{
    static const unsigned ranks[] = {[AGOGE_IMAGE_1D] = 1,
                                     [AGOGE_IMAGE_2D] = 2,
                                     [AGOGE_IMAGE_3D] = 3,
                                     [AGOGE_IMAGE_1D_ARRAY] = 2,
                                     [AGOGE_IMAGE_2D_ARRAY] = 3};
    return ranks[param->image_kind];
}

const AgogeBody *agoge_kernel_get_body(const AgogeKernel *kernel)
{
    return ((const Kernel *)kernel)->body;
}

void agoge_kernel_set_body(AgogeKernel *kernel, AgogeBody *body, size_t cast_alignment)
{
    ((Kernel *)kernel)->body = body;
    ((Kernel *)kernel)->cast_alignment = cast_alignment;
}

size_t agoge_kernel_get_cast_alignment(const AgogeKernel *kernel)
{
    return ((const Kernel *)kernel)->cast_alignment;
}

void agoge_kernel_set_problem(AgogeKernel *kernel, const AgogePlace *place, const char *message)
{
    Kernel *stored = (Kernel *)kernel;

    stored->problem = (AgogeDiagnostic){.place = keep_place(stored, place),
                                        .severity = AGOGE_SEVERITY_ERROR,
                                        .message = keep(stored, message)};
    kernel->problem = &stored->problem;
    kernel->n_params = 0;
    g_ptr_array_set_size(stored->params, 0);
}

AgogeDiagnostics *agoge_signature_edit_diagnostics(AgogeSignature *signature)
{
    return signature->diagnostics;
}

const AgogeDiagnostics *agoge_signature_get_diagnostics(const AgogeSignature *signature)
{
    return signature->diagnostics;
}

size_t agoge_signature_get_n_kernels(const AgogeSignature *signature)
{
    return signature->kernels->len;
}

const AgogeKernel *agoge_signature_get_kernel(const AgogeSignature *signature, size_t index)
{
    return index < signature->kernels->len ? signature->kernels->pdata[index] : NULL;
}

const AgogeKernel *agoge_signature_find_kernel(const AgogeSignature *signature, const char *name,
                                               GError **error)
{
    size_t count = signature->kernels->len;

    for (size_t i = 0; i < count; i++) {
        const AgogeKernel *kernel = signature->kernels->pdata[i];
        if (name ? !g_str_equal(kernel->name, name) : count > 1)
            continue;
        if (!kernel->problem)
            return kernel;
        agoge_fail_at(error, AGOGE_ERROR_INPUT, &kernel->problem->place, "%s",
                      kernel->problem->message);
        return NULL;
    }

    g_autofree const char **names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = agoge_signature_get_kernel(signature, i)->name;

    g_autofree char *hint = agoge_hint(name ? name : "", names, "the source has");
    AgogeDiagnostic facts = {.remedy = "kernel"};
    if (count == 0)
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "the source has no kernel; a kernel starts with 'kernel void'");
    else if (name)
        agoge_fail_with(error, AGOGE_ERROR_INPUT, &facts, "there is no kernel '%s'%s", name, hint);
    else
        agoge_fail_with(error, AGOGE_ERROR_INPUT, &facts, "choose a kernel with %s%s",
                        agoge_word_setter("kernel"), hint);
    return NULL;
}

const AgogeParam *agoge_kernel_find_param(const AgogeKernel *kernel, const char *name,
                                          GError **error)
{
    for (size_t i = 0; i < kernel->n_params; i++) {
        if (g_str_equal(kernel->params[i]->name, name))
            return kernel->params[i];
    }
    if (!error)
        return NULL;

    g_autofree const char **names = g_new0(const char *, kernel->n_params + 1);
    for (size_t i = 0; i < kernel->n_params; i++)
        names[i] = kernel->params[i]->name;
    g_autofree char *hint = agoge_hint(name, names, "it has");
    return agoge_fail_null(error, AGOGE_ERROR_INPUT, "kernel '%s' has no argument '%s'%s",
                           kernel->name, name, hint);
}

const char *agoge_kind_get_name(AgogeKind kind)
{
    static const char *const names[] = {"scalar", "buffer", "local", "image", "sampler"};
    return names[kind];
}

const char *agoge_space_get_name(AgogeSpace space)
{
    static const char *const names[] = {"private", "global", "constant", "local"};
    return names[space];
}

const char *agoge_access_get_name(AgogeAccess access)
{
    static const char *const names[] = {"read-write", "read-only", "write-only"};
    return names[access];
}

const char *agoge_use_get_name(AgogeUse use)
{
    static const char *const names[] = {"unused", "read", "written", "read-write"};
    if (use & AGOGE_USE_ACCUMULATED)
        return "accumulated";
    return names[use & (AGOGE_USE_READ | AGOGE_USE_WRITTEN)];
}

bool agoge_param_may_be_mouse(const AgogeParam *param)
{
    return param->kind == AGOGE_KIND_SCALAR && param->type == agoge_type_number(AGOGE_FLOAT, 4);
}

bool agoge_param_is_integer(const AgogeParam *param)
{
    const AgogeType *type = param->type;

    return param->kind == AGOGE_KIND_SCALAR && type == agoge_type_number(type->scalar, 1) &&
           !agoge_scalar_is_float(type->scalar);
}
