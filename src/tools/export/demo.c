/* What main.c says: the plan's values, and how to load, print and save them. */
#include "draft/plan.h"
#include "tools/export/export.h"

static void add_value(AgogeExport *export, const char *member, const char *value)
{
    agoge_export_add(export, "values", "        .%s = %s,", member, value);
}

static void add_count(AgogeExport *export, const char *member, uint64_t count)
{
    agoge_export_add(export, "values", "        .%s = %" G_GUINT64_FORMAT ",", member, count);
}

static void add_sizes(AgogeExport *export, const char *member, const size_t *sizes, unsigned count)
{
    g_autofree char *value = agoge_c_sizes(sizes, count);
    add_value(export, member, value);
}

static void add_input(AgogeExport *export, const char *name, AgogeArray *value, const char *address,
                      const char *size)
{
    char *file = g_strconcat(name, ".in.bin", NULL);

    agoge_slots_enable(export->slots, "loads");
    agoge_export_add(export, "loading", "    ok = ok && load(\"%s\", %sargs.%s, %s);", file,
                     address, name, size);
    g_hash_table_insert(export->inputs, file, agoge_array_ref(value));
}

static bool add_scalar(AgogeExport *export, const AgogeExported *argument, GError **error)
{
    g_autoptr(AgogeArray) value =
        agoge_plan_make_value(export->plan, argument->param->index, error);
    if (!value)
        return false;

    g_autofree char *text =
        agoge_mirrors_spell(export->mirrors, argument->param->type, agoge_array_get_data(value));
    g_autofree char *size = g_strconcat("sizeof args.", argument->name, NULL);
    if (text)
        add_value(export, argument->name, text);
    else
        add_input(export, argument->name, value, "&", size);
    return true;
}

static void add_sampler(AgogeExport *export, const AgogeExported *argument)
{
    static const char *const modes[] = {
        [AGOGE_ADDRESS_NONE] = "CL_ADDRESS_NONE",
        [AGOGE_ADDRESS_CLAMP_TO_EDGE] = "CL_ADDRESS_CLAMP_TO_EDGE",
        [AGOGE_ADDRESS_CLAMP] = "CL_ADDRESS_CLAMP",
        [AGOGE_ADDRESS_REPEAT] = "CL_ADDRESS_REPEAT",
        [AGOGE_ADDRESS_MIRRORED_REPEAT] = "CL_ADDRESS_MIRRORED_REPEAT",
    };
    AgogeSampler sampler = argument->planned->sampler;

    add_value(export, argument->normalized, sampler.normalized ? "CL_TRUE" : "CL_FALSE");
    add_value(export, argument->addressing, modes[sampler.addressing]);
    add_value(export, argument->filter, sampler.linear ? "CL_FILTER_LINEAR" : "CL_FILTER_NEAREST");
}

static char *spell_format(AgogeImageFormat format)
{
    static const char *const orders[] = {"CL_R", "CL_RG", "CL_RGB", "CL_RGBA"};
    const char *order = orders[format.channels - 1];
    bool is_signed = agoge_scalar_is_signed(format.depth);

    if (agoge_scalar_is_float(format.depth))
        return g_strdup_printf("{%s, CL_%sFLOAT}", order,
                               format.depth == AGOGE_HALF ? "HALF_" : "");
    return g_strdup_printf("{%s, CL_%s_INT%zu}", order,
                           format.normalized ? (is_signed ? "SNORM" : "UNORM")
                                             : (is_signed ? "SIGNED" : "UNSIGNED"),
                           8 * agoge_scalar_get_size(format.depth));
}

static void add_image_layout(AgogeExport *export, const AgogeExported *argument)
{
    const AgogeShape *shape = &argument->planned->shape;
    g_autofree char *format = spell_format(argument->planned->device_format);
    size_t sizes[3] = {1, 1, 1};

    for (unsigned axis = 0; axis < MIN(shape->rank, 3); axis++)
        sizes[axis] = shape->size[axis];
    add_sizes(export, argument->size, sizes, 3);
    add_value(export, argument->format, format);
}

static const AgogeType *get_element_type(const AgogeExported *argument)
{
    AgogeImageFormat format = argument->planned->device_format;
    return argument->format ? agoge_type_number(format.depth, format.channels)
                            : argument->param->type;
}

/* `owner` is "args." or "args->". */
static char *spell_length(const AgogeExported *argument, const char *owner)
{
    g_autofree char *size = g_strconcat(owner, argument->size, NULL);
    GString *length = g_string_new(argument->format ? "" : size);

    for (unsigned axis = 0; argument->format && axis < argument->planned->shape.rank; axis++)
        g_string_append_printf(length, "%s%s[%u]", axis ? " * " : "", size, axis);
    return g_string_free(length, FALSE);
}

static void add_printing(AgogeExport *export, const AgogeExported *argument)
{
    const AgogeType *type = get_element_type(argument);
    const char *name = argument->name;
    g_autofree char *length = spell_length(argument, "args->");
    g_autofree char *element =
        argument->format ? g_strdup_printf("((const cl_%s *)args->%s)[i]", type->name, name)
                         : g_strdup_printf("args->%s[i]", name);
    g_autofree char *shown = agoge_mirrors_show(export->mirrors, type, element);
    GString *code = agoge_slots_get(export->slots, "printing");

    g_string_append(code, code->len ? "\n" : "");
    if (argument->param->is_symbol && type->size == 1) {
        agoge_c_append_statement(code,
                                 "    printf(\"%s = %%.*s\\n\", (int)%s, (const char *)args->%s);",
                                 name, length, name);
        return;
    }
    agoge_c_append_statement(code, "    printf(\"%s =\");", name);
    agoge_c_append_statement(code, "    for (size_t i = 0; i < %s && i < MOST_PRINTED; i++)",
                             length);
    agoge_c_append_statement(code, "        printf(%s);", shown);
    agoge_c_append_statement(code, "    puts(%s > MOST_PRINTED ? \" ...\" : \"\");", length);
}

static bool add_array(AgogeExport *export, const AgogeExported *argument, GError **error)
{
    const char *name = argument->name;
    const char *cast = argument->is_written ? "" : "(void *)";
    size_t index = argument->param->index;
    g_autofree char *length = spell_length(argument, "args.");
    g_autofree char *size =
        argument->format
            ? g_strdup_printf("%s * sizeof(cl_%s)", length, get_element_type(argument)->name)
            : g_strdup_printf("%s * sizeof *args.%s", length, name);

    agoge_slots_enable(export->slots, "arrays");
    agoge_export_add(export, "loading", "    ok = ok && (args.%s = allocate(%s));", name, size);
    agoge_export_add(export, "freeing", "    free(%sargs.%s);", cast, name);
    if (argument->is_written) {
        add_printing(export, argument);
        agoge_export_add(export, "saving",
                         "    ok = ok && save(argv[1], \"%s.out.bin\", args.%s, %s);", name, name,
                         size);
    }
    if (agoge_plan_starts_as_zeros(export->plan, index))
        return true;

    g_autoptr(AgogeArray) value = agoge_plan_make_value(export->plan, index, error);
    if (value)
        add_input(export, name, value, cast, size);
    return value != NULL;
}

static bool add_argument(AgogeExport *export, const AgogeExported *argument, GError **error)
{
    AgogeKind kind = argument->param->kind;

    if (argument->planned->is_null)
        return true;
    if (kind == AGOGE_KIND_SCALAR)
        return add_scalar(export, argument, error);
    if (kind == AGOGE_KIND_SAMPLER)
        add_sampler(export, argument);
    else if (kind == AGOGE_KIND_IMAGE)
        add_image_layout(export, argument);
    else
        add_count(export, argument->size, agoge_shape_get_length(&argument->planned->shape));
    return kind == AGOGE_KIND_SAMPLER || kind == AGOGE_KIND_LOCAL ||
           add_array(export, argument, error);
}

bool agoge_export_write_demo(AgogeExport *export, uint64_t iterations, GError **error)
{
    const AgogeGrid *grid = agoge_plan_get_grid(export->plan);

    for (size_t i = 0; i < export->n_arguments; i++) {
        if (!add_argument(export, &export->arguments[i], error))
            return false;
    }
    add_sizes(export, "global_size", grid->global, grid->rank);
    if (grid->local[0] && !agoge_plan_get_kernel(export->plan)->required_local[0])
        add_sizes(export, "local_size", grid->local, grid->rank);
    if (grid->offset[0] || grid->offset[1] || grid->offset[2])
        add_sizes(export, "global_offset", grid->offset, grid->rank);
    add_count(export, "n_launches", iterations);
    return true;
}
