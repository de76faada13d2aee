/* Buffers and images: where the host gets their shapes and contents, and where results go. */
#include "draft/images.h"
#include "tools/export/export.h"

static const struct {
    const char *type;
    const char *sizes;
} image_kinds[] = {
    [AGOGE_IMAGE_1D] = {"1D", "width, 1, 1"},
    [AGOGE_IMAGE_2D] = {"2D", "width, height, 1"},
    [AGOGE_IMAGE_3D] = {"3D", "width, height, depth"},
    [AGOGE_IMAGE_1D_ARRAY] = {"1D_ARRAY", "width, layers, 1"},
    [AGOGE_IMAGE_2D_ARRAY] = {"2D_ARRAY", "width, height, layers"},
};

static const AgogeType *get_element_type(const AgogeVariable *variable)
{
    AgogeImageFormat format = agoge_variable_get_argument(variable)->device_format;
    return variable->param->type ?: agoge_type_number(format.depth, format.channels);
}

static const char *spell_format(AgogeExport *export, const AgogeVariable *variable)
{
    static const char *const orders[] = {"CL_R", "CL_RG", "CL_RGB", "CL_RGBA"};
    AgogeImageFormat format = agoge_variable_get_argument(variable)->device_format;
    const char *order = orders[format.channels - 1];
    bool is_signed = agoge_scalar_is_signed(format.depth);

    if (agoge_scalar_is_float(format.depth))
        return TEXT("{%s, CL_%sFLOAT}", order, format.depth == AGOGE_HALF ? "HALF_" : "");
    return TEXT("{%s, CL_%s_INT%zu}", order,
                format.normalized ? (is_signed ? "SNORM" : "UNORM")
                                  : (is_signed ? "SIGNED" : "UNSIGNED"),
                8 * agoge_scalar_get_size(format.depth));
}

/* A project's host never writes its inputs, so it cannot let a kernel write the caller's memory. */
static const char *spell_flags(AgogeExport *export, const AgogeVariable *variable, bool is_zeros)
{
    AgogeMemoryFlags flags = variable->memory;

    if (export->is_project && flags & AGOGE_MEMORY_USE_HOST && (variable->is_written || is_zeros))
        flags ^= AGOGE_MEMORY_USE_HOST | AGOGE_MEMORY_ALLOC_HOST;
    return TEXT("CL_MEM_%s%s%s",
                flags & AGOGE_MEMORY_READ_ONLY    ? "READ_ONLY"
                : flags & AGOGE_MEMORY_WRITE_ONLY ? "WRITE_ONLY"
                                                  : "READ_WRITE",
                flags & AGOGE_MEMORY_ALLOC_HOST ? " | CL_MEM_ALLOC_HOST_PTR" : "",
                flags & AGOGE_MEMORY_USE_HOST ? " | CL_MEM_USE_HOST_PTR" : "");
}

/* Whether the caller gives a NAME_length, and not a NAME_size with one for each axis. */
static bool is_flat(const AgogeExport *export, const AgogeVariable *variable, unsigned rank)
{
    return variable->param->type && (!export->is_project || rank == 1);
}

/* The number of elements, as main.c computes it from the member `size`. */
static const char *spell_length(AgogeExport *export, const AgogeVariable *variable,
                                const char *size, unsigned rank)
{
    const char *length = "";

    for (unsigned axis = 0; axis < rank; axis++)
        length = TEXT("%s%sargs.%s[%u]", length, axis ? " * " : "", size, axis);
    return is_flat(export, variable, rank) ? TEXT("args.%s", size) : length;
}

/* Adds the members for the caller's pointer and sizes, and returns the name of the latter. With
 * `is_set`, main.c allocates the array, and loads it unless it is zeros. */
static const char *add_members(AgogeExport *export, const AgogeVariable *variable,
                               AgogeHostArray *array, const char *remark, bool is_set)
{
    const AgogeParam *param = variable->param;
    AgogeShape shape = agoge_shape_with_rank(&agoge_variable_get_argument(variable)->shape,
                                             param->type ? array->rank : 3);
    bool is_const = export->is_project || !variable->is_written;
    bool is_length = is_flat(export, variable, array->rank);
    const char *name = array->name = agoge_export_name_member(export, variable->name);
    const char *size = CLAIM("args", "%s_%s", variable->name, is_length ? "length" : "size");
    const char *pointer = param->type ? agoge_export_declare(export, param->type, TEXT("*%s", name))
                                      : TEXT("void *%s", name);
    const char *sizes =
        is_length ? TEXT("%zu", agoge_shape_get_length(&shape))
                  : TEXT("{%s}", agoge_export_spell_sizes(export, shape.size, shape.rank));

    agoge_export_add_member(export, name, TEXT("%s%s", is_const ? "const " : "", pointer),
                            TEXT("%s%s", remark, param->type ? "" : " pixels, row after row"),
                            NULL);
    agoge_export_add_member(export, size,
                            TEXT("size_t %s%s", size, is_length ? "" : TEXT("[%u]", shape.rank)),
                            !param->type       ? image_kinds[param->image_kind].sizes
                            : param->size_mark ? TEXT("marked as %s", param->size_mark)
                                               : NULL,
                            is_set ? sizes : NULL);
    if (!is_set)
        return size;

    const char *bytes = TEXT("%s * sizeof(%s)", spell_length(export, variable, size, array->rank),
                             agoge_export_declare(export, get_element_type(variable), ""));
    ADD("loading", "    ok = ok && (args.%s = allocate(%s));", name, bytes);
    ADD("freeing", "    free(%sargs.%s);", is_const ? "(void *)" : "", name);
    if (!agoge_plan_starts_as_zeros(variable->plan, variable->index) && !export->error) {
        g_autoptr(AgogeArray) value =
            agoge_plan_make_value(variable->plan, variable->index, &export->error);
        if (value)
            agoge_export_add_input(export, name, value, is_const ? "(void *)" : "", bytes);
    }
    return size;
}

static const char *spell_image_fields(AgogeExport *export, const AgogeVariable *variable)
{
    const char *format = spell_format(export, variable);

    if (export->is_project) {
        agoge_append(SLOT("remarks"), " * The image %s has the format %s.\n",
                     COMMENT(variable->name), format);
    } else {
        const char *member = CLAIM("args", "%s_format", variable->name);
        format = agoge_export_add_member(export, member, TEXT("cl_image_format %s", member), NULL,
                                         format);
    }
    return TEXT(", .image_type = CL_MEM_OBJECT_IMAGE%s, .format = %s",
                image_kinds[variable->param->image_kind].type, format);
}

/* The call that gives an array the shape that the project has for it; NULL if it has none. */
static const char *spell_sizing(AgogeExport *export, const AgogeVariable *variable,
                                AgogeHostArray *array)
{
    const AgogeShape *shape = &variable->shape;
    const char *sizes = "";

    if (variable->like) {
        const AgogeHostArray *model = agoge_export_get_array(export, variable->like);
        array->rank = model->rank;
        return TEXT("resize_like(run, &%s, %s)", array->self, model->pointer);
    }
    if (variable->sized_by) {
        array->rank = variable->sized_by->expression->n_items;
        for (unsigned axis = 0; axis < array->rank; axis++)
            sizes = TEXT("%s%s%s", sizes, axis ? ", " : "",
                         agoge_export_count(export, variable->sized_by, axis).code);
    } else if (variable->shaped_by) {
        sizes = shape->rank ? agoge_export_spell_sizes(export, shape->size, shape->rank) : "1";
    } else {
        return NULL;
    }
    return TEXT("resize(run, &%s, %u, (size_t[]){%s})", array->self, array->rank, sizes);
}

/* The fields of the host's `array` that say what it starts as. Adds the members for that. */
static const char *spell_contents(AgogeExport *export, const AgogeVariable *variable,
                                  AgogeHostArray *array, bool is_zeros, bool is_sized)
{
    bool is_given = agoge_settings_get_value(export->schedule->request.settings, variable->name);
    bool is_output =
        !export->is_project && is_zeros && variable->param->access == AGOGE_ACCESS_WRITE_ONLY;
    bool is_optional = export->is_project && is_zeros;

    /* It needs no members if the project gives its size, and the caller has no reason to fill it.
     */
    if (is_sized && is_zeros &&
        (variable->is_late || !variable->is_read || (variable->is_written && !is_given)))
        return ".starts_as_zeros = true";

    const char *remark = is_optional ? "input, or NULL for zeros" : "input";
    if (!export->is_project && (is_output || variable->is_written))
        remark = is_output ? "output" : "input and output";
    array->size = add_members(export, variable, array, remark, !is_sized || !is_zeros);
    if (is_output && !(variable->memory & AGOGE_MEMORY_USE_HOST))
        return ".starts_as_zeros = true";
    return TEXT(".data = run->args->%s%s", array->name,
                is_optional ? TEXT(", .starts_as_zeros = !run->args->%s", array->name)
                : is_output ? ", .starts_as_zeros = true"
                            : "");
}

static void define(AgogeExport *export, const AgogeVariable *variable, AgogeHostArray *array)
{
    const char *sizing = export->is_project ? spell_sizing(export, variable, array) : NULL;
    bool is_zeros = agoge_plan_starts_as_zeros(variable->plan, variable->index);
    const char *contents = spell_contents(export, variable, array, is_zeros, sizing != NULL);
    bool is_length = is_flat(export, variable, array->rank);
    const char *given = TEXT("%u, %srun->args->%s", is_length ? 1 : array->rank,
                             is_length ? "&" : "", array->size ?: "");

    if (variable->is_late && !is_zeros)
        agoge_export_refuse(
            export, variable->sized_by,
            TEXT("the size of '%s' depends on the run, so it can only start as zeros",
                 variable->name));
    if (variable->is_shared && variable->is_written)
        agoge_export_refuse(export, NULL,
                            TEXT("'%s' is written, and shares its memory", variable->name));

    ADD("setup", "    %s = (array){.flags = %s, .element_size = sizeof(%s), %s%s};", array->self,
        spell_flags(export, variable, is_zeros),
        agoge_export_declare(export, get_element_type(variable), ""), contents,
        variable->param->type ? "" : spell_image_fields(export, variable));
    if (variable->is_late) {
        const char *function = CLAIM("file", "size_%s", variable->name);
        ADD("functions", "static array *%s(run_state *run)\n{", function);
        ADD("functions", "    return %s;\n}\n", sizing);
        array->pointer = TEXT("%s(run)", function);
    } else {
        ADD("setup", "    %s;", sizing ?: TEXT("resize(run, &%s, %s)", array->self, given));
    }
    /* The project decides the shape, so the caller's sizes are only checked. */
    if (sizing && array->size) {
        ADD("setup", "    expect_size(run, !%s.data || has_size(&%s, %s), \"the check of %s\");",
            array->self, array->self, given, array->size);
        array->size = NULL;
    }
}

const AgogeHostArray *agoge_export_get_array(AgogeExport *export, const AgogeVariable *variable)
{
    const char *key = TEXT("array %s", variable->name);
    if (RECALL(key))
        return RECALL(key);

    const char *name = CLAIM("state", "%s", variable->name);
    AgogeHostArray *array = OWN(g_new(AgogeHostArray, 1));
    *array = (AgogeHostArray){TEXT("run->%s", name), TEXT("&run->%s", name),
                              .rank = MAX(agoge_variable_get_argument(variable)->shape.rank, 1)};
    ADD("state", "    array %s;", name);
    ADD("releasing", "    release(run, &run->%s);", name);
    if (!variable->param->type)
        agoge_slots_set(export->slots, "images", "yes");
    define(export, variable, array);
    return agoge_export_remember(export, key, array);
}

/* `data` and `length` are as main.c spells them. */
static void print_and_save(AgogeExport *export, const AgogeVariable *variable, const char *name,
                           const char *data, const char *length)
{
    const AgogeType *type = get_element_type(variable);
    const char *type_name = agoge_export_declare(export, type, "");
    const char *element =
        variable->param->type ? TEXT("%s[i]", data) : TEXT("((const %s *)%s)[i]", type_name, data);

    ADD("saving", "    ok = ok && save(argv[1], \"%s.out.bin\", %s, %s * sizeof(%s));", name, data,
        length, type_name);
    if (variable->param->is_symbol && type->size == 1) {
        ADD("printing", "        printf(\"%s = %%.*s\\n\", (int)%s, (const char *)%s);", name,
            length, data);
        return;
    }
    ADD("printing", "        printf(\"%s =\");", name);
    ADD("printing", "        for (size_t i = 0; i < %s && i < MOST_PRINTED; i++)", length);
    ADD("printing", "            printf(%s);", agoge_export_spell_printout(export, type, element));
    ADD("printing", "        puts(%s > MOST_PRINTED ? \" ...\" : \"\");", length);
}

/* The caller cannot know the sizes of a project's results, so the host holds those. */
static void add_held_result(AgogeExport *export, const AgogeVariable *variable,
                            const AgogeHostArray *array)
{
    const char *name = CLAIM("results", "%s", variable->name);
    const char *length = CLAIM("results", "%s_length", variable->name);

    ADD("results", "    %s;",
        agoge_export_declare(export, get_element_type(variable), TEXT("*%s", name)));
    ADD("results", "    size_t %s;", length);
    if (variable->is_late)
        ADD("fetching", "    if (!%s.memory)\n        %s;", array->self, array->pointer);
    ADD("fetching", "    host->results.%s = fetch_new(run, &%s);", name, array->self);
    ADD("fetching", "    host->results.%s = %s.length;", length, array->self);
    if (array->rank > 1) {
        const char *size = CLAIM("results", "%s_size", variable->name);
        ADD("results", "    size_t %s[%u];", size, array->rank);
        ADD("fetching", "    memcpy(host->results.%s, %s.size, sizeof host->results.%s);", size,
            array->self, size);
    }
    ADD("dropping", "    free(old.results.%s);", name);
    print_and_save(export, variable, name, TEXT("host.results.%s", name),
                   TEXT("host.results.%s", length));
}

void agoge_export_add_results(AgogeExport *export)
{
    g_autoptr(GPtrArray) results = export->is_project
                                       ? agoge_schedule_list_results(export->schedule)
                                       : g_ptr_array_ref(export->schedule->variables);

    for (guint i = 0; i < results->len; i++) {
        const AgogeVariable *variable = results->pdata[i];
        const AgogeHostArray *array = agoge_export_get_array(export, variable);
        if (export->is_project) {
            add_held_result(export, variable, array);
        } else if (variable->is_written) {
            ADD("fetching", "    fetch(run, &%s, args->%s);", array->self, array->name);
            print_and_save(export, variable, array->name, TEXT("args.%s", array->name),
                           spell_length(export, variable, array->size, array->rank));
        }
    }
}
