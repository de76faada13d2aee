/* What KERNEL_host.h and KERNEL_host.c say about each argument, and about the grid. */
#include "draft/plan.h"
#include "tools/export/export.h"

static bool is_cleared(const AgogeExport *export, const AgogeExported *argument)
{
    return argument->param->access == AGOGE_ACCESS_WRITE_ONLY &&
           agoge_plan_starts_as_zeros(export->plan, argument->param->index);
}

static void add_member(AgogeExport *export, const char *declaration, const char *remark)
{
    g_autofree char *comment = agoge_c_comment(remark);
    agoge_slots_add(export->slots, "members", *remark ? "    %s; /* %s */\n" : "    %s;%s\n",
                    declaration, comment);
}

static void add_size_member(AgogeExport *export, const AgogeExported *argument, const char *remark)
{
    const char *mark = argument->param->size_mark;
    bool is_image = argument->param->kind == AGOGE_KIND_IMAGE;
    g_autofree char *member = g_strdup_printf("size_t %s%s", argument->size, is_image ? "[3]" : "");
    g_autofree char *whole =
        g_strconcat(remark, mark && *remark ? "; " : "", mark ? "marked as " : "", mark, NULL);

    add_member(export, member, whole);
}

static void add_array_member(AgogeExport *export, const AgogeExported *argument)
{
    const AgogeType *type = argument->param->type;
    g_autofree char *pointer = g_strconcat("*", argument->name, NULL);
    g_autofree char *plain = type ? agoge_mirrors_declare(export->mirrors, type, pointer)
                                  : g_strconcat("void ", pointer, NULL);
    g_autofree char *member = g_strconcat(argument->is_written ? "" : "const ", plain, NULL);
    g_autofree char *remark = g_strconcat(!argument->is_written          ? "input"
                                          : is_cleared(export, argument) ? "output"
                                                                         : "input and output",
                                          type ? "" : " pixels, row after row", NULL);

    add_member(export, member, remark);
}

static bool passes_pointer(const AgogeExport *export, const AgogeExported *argument)
{
    return argument->planned->memory & AGOGE_MEMORY_USE_HOST || !is_cleared(export, argument);
}

static char *spell_flags(const AgogeExport *export, const AgogeExported *argument)
{
    AgogeMemoryFlags flags = argument->planned->memory;

    return g_strconcat(flags & AGOGE_MEMORY_READ_ONLY    ? "CL_MEM_READ_ONLY"
                       : flags & AGOGE_MEMORY_WRITE_ONLY ? "CL_MEM_WRITE_ONLY"
                                                         : "CL_MEM_READ_WRITE",
                       flags & AGOGE_MEMORY_ALLOC_HOST ? " | CL_MEM_ALLOC_HOST_PTR" : "",
                       flags & AGOGE_MEMORY_USE_HOST      ? " | CL_MEM_USE_HOST_PTR"
                       : passes_pointer(export, argument) ? " | CL_MEM_COPY_HOST_PTR"
                                                          : "",
                       NULL);
}

/* `noun` is "buffer" or "image", and `details` are the arguments that only set_image() takes. */
static void add_memory(AgogeExport *export, const AgogeExported *argument, const char *noun,
                       const char *size, const char *details)
{
    const char *name = argument->name;
    bool is_image = argument->param->kind == AGOGE_KIND_IMAGE;
    g_autofree char *flags = spell_flags(export, argument);
    g_autofree char *data = g_strconcat("args->", name, NULL);

    agoge_slots_enable(export->slots, "memories");
    agoge_slots_enable(export->slots, is_image ? "images" : "buffers");
    agoge_export_add(export, "objects", "        cl_mem %s;", name);
    agoge_export_add(export, "setting",
                     "    ok = ok && set_%s(host, %u, &device.%s, %s, %s, %s%s);", noun,
                     argument->param->index, name, passes_pointer(export, argument) ? data : "NULL",
                     size, details, flags);
    if (is_cleared(export, argument)) {
        agoge_slots_enable(export->slots, is_image ? "clears_image" : "clears_buffer");
        agoge_export_add(export, "setting", "    ok = ok && clear_%s(host, device.%s, %s);", noun,
                         name, size);
    }
    if (argument->is_written) {
        agoge_slots_enable(export->slots, is_image ? "reads_image" : "reads_buffer");
        agoge_export_add(export, "reading", "    ok = ok && read_%s(host, device.%s, %s, %s);",
                         noun, name, data, size);
    }
    agoge_export_add(export, "releasing", "    release(host, device.%s);", name);
}

static void add_buffer(AgogeExport *export, const AgogeExported *argument)
{
    g_autofree char *size =
        g_strdup_printf("args->%s * sizeof *args->%s", argument->size, argument->name);

    add_array_member(export, argument);
    add_size_member(export, argument, "");
    add_memory(export, argument, "buffer", size, "");
}

static void add_null(AgogeExport *export, const AgogeExported *argument)
{
    g_autofree char *name = agoge_c_comment(argument->param->name);

    agoge_slots_add(export->slots, "members", "    /* The kernel's %s is a null pointer. */\n",
                    name);
    agoge_export_add(export, "setting", "    ok = ok && set_value(host, %u, sizeof(cl_mem), NULL);",
                     argument->param->index);
}

static void add_image(AgogeExport *export, const AgogeExported *argument)
{
    static const struct {
        const char *type;
        const char *sizes;
    } kinds[] = {
        [AGOGE_IMAGE_1D] = {"1D", "width, 1, 1"},
        [AGOGE_IMAGE_2D] = {"2D", "width, height, 1"},
        [AGOGE_IMAGE_3D] = {"3D", "width, height, depth"},
        [AGOGE_IMAGE_1D_ARRAY] = {"1D_ARRAY", "width, layers, 1"},
        [AGOGE_IMAGE_2D_ARRAY] = {"2D_ARRAY", "width, height, layers"},
    };
    AgogeImageKind kind = argument->param->image_kind;
    g_autofree char *size = g_strconcat("args->", argument->size, NULL);
    g_autofree char *details =
        g_strdup_printf("&args->%s, CL_MEM_OBJECT_IMAGE%s, ", argument->format, kinds[kind].type);

    add_array_member(export, argument);
    add_size_member(export, argument, kinds[kind].sizes);
    agoge_export_add(export, "members", "    cl_image_format %s;", argument->format);
    add_memory(export, argument, "image", size, details);
}

static void add_local(AgogeExport *export, const AgogeExported *argument)
{
    const AgogeType *type = argument->param->type;
    g_autofree char *remark = g_strdup_printf("%s elements of local memory", type->name);

    add_size_member(export, argument, remark);
    agoge_export_add(export, "setting", "    ok = ok && set_value(host, %u, args->%s * %zu, NULL);",
                     argument->param->index, argument->size, type->size);
}

static void add_scalar(AgogeExport *export, const AgogeExported *argument)
{
    const AgogeParam *param = argument->param;
    const char *name = argument->name;
    g_autofree char *member = agoge_mirrors_declare(export->mirrors, param->type, name);

    add_member(export, member, param->is_iteration ? "counts the launches from this value" : "");
    if (param->is_iteration)
        agoge_export_add(export, "counting",
                         "        ok = ok && set_value(host, %u, sizeof args->%s, "
                         "&(cl_uint){(cl_uint)args->%s + (cl_uint)i});",
                         param->index, name, name);
    else
        agoge_export_add(export, "setting",
                         "    ok = ok && set_value(host, %u, sizeof args->%s, &args->%s);",
                         param->index, name, name);
}

static void add_sampler(AgogeExport *export, const AgogeExported *argument)
{
    const char *name = argument->name;

    agoge_slots_enable(export->slots, "samplers");
    agoge_slots_add(export->slots, "members",
                    "    cl_bool %s;\n    cl_addressing_mode %s;\n    cl_filter_mode %s;\n",
                    argument->normalized, argument->addressing, argument->filter);
    agoge_export_add(export, "objects", "        cl_sampler %s;", name);
    agoge_export_add(
        export, "setting",
        "    ok = ok && set_sampler(host, %u, &device.%s, args->%s, args->%s, args->%s);",
        argument->param->index, name, argument->normalized, argument->addressing, argument->filter);
    agoge_export_add(export, "releasing", "    if (device.%s)", name);
    agoge_export_add(export, "releasing",
                     "        check(host, clReleaseSampler(device.%s), \"clReleaseSampler\");",
                     name);
}

static void add_grid(AgogeExport *export)
{
    const AgogeGrid *grid = agoge_plan_get_grid(export->plan);
    const size_t *required = agoge_plan_get_kernel(export->plan)->required_local;
    g_autofree char *global = agoge_c_sizes(grid->global, grid->rank);
    g_autofree char *local = agoge_c_sizes(required, grid->rank);
    /* The reasons of these two name flags, which an exported host does not have. */
    g_autofree char *why =
        agoge_c_comment(grid->origin == AGOGE_ORIGIN_GIVEN ? "given"
                        : grid->origin == AGOGE_ORIGIN_GUESSED
                            ? "a guess, since nothing in the kernel or the data sets it"
                            : grid->why);

    agoge_slots_add(export->slots, "rank", "%u", grid->rank);
    agoge_slots_add(export->slots, "grid", "%s", global);
    agoge_slots_add(export->slots, "grid_why", "     * - %s\n", why);
    for (unsigned axis = 0; axis < grid->rank; axis++)
        agoge_slots_add(export->slots, "has_items", "%sargs->global_size[%u] > 0",
                        axis ? " && " : "", axis);
    if (required[0])
        agoge_slots_add(export->slots, "required_local", "%s", local);
    else
        agoge_slots_enable(export->slots, "free_local");
}

void agoge_export_write_host(AgogeExport *export)
{
    static void (*const adders[])(AgogeExport *, const AgogeExported *) = {
        [AGOGE_KIND_SCALAR] = add_scalar,   [AGOGE_KIND_BUFFER] = add_buffer,
        [AGOGE_KIND_LOCAL] = add_local,     [AGOGE_KIND_IMAGE] = add_image,
        [AGOGE_KIND_SAMPLER] = add_sampler,
    };

    for (size_t i = 0; i < export->n_arguments; i++) {
        const AgogeExported *argument = &export->arguments[i];
        g_autofree char *original = agoge_c_comment(argument->param->name);
        agoge_slots_enable(export->slots, "arguments");
        if (argument->planned->is_null) {
            add_null(export, argument);
            continue;
        }
        if (!g_str_equal(argument->name, argument->param->name))
            agoge_slots_add(export->slots, "members", "    /* The kernel's %s: */\n", original);
        adders[argument->param->kind](export, argument);
    }
    add_grid(export);
}
