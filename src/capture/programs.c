/* Where each program's code comes from. */
#include <string.h>

#include "cache/cache.h"
#include "capture/layer.h"

#define CACHE_KIND "captured-binaries"
#define UNKNOWN_PROGRAM "its program was made by an extension of OpenCL, with no source"

typedef struct {
    char *source;     /* or NULL */
    GPtrArray *units; /* builds: one, or those that were linked */
    char *options;    /* of its latest build for only some devices */
    GVariant *build;  /* of those units, or NULL until it is needed */
    AgogeBlobName digest;
} KnownProgram;

/* An entry lasts until the driver uses its handle again. */
static GHashTable *programs;

static void known_program_free(gpointer data)
{
    KnownProgram *known = data;

    g_free(known->source);
    g_free(known->options);
    g_clear_pointer(&known->build, g_variant_unref);
    g_ptr_array_unref(known->units);
    g_free(known);
}

/* Takes `build`, which may be NULL. */
static GPtrArray *list_units(GVariant *build)
{
    GPtrArray *units = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);

    if (build)
        g_ptr_array_add(units, build);
    return units;
}

/* Takes `source` and `units`. */
static cl_program remember(cl_program program, char *source, GPtrArray *units)
{
    KnownProgram *known = g_new(KnownProgram, 1);

    *known = (KnownProgram){source, units};
    layer_lock();
    g_hash_table_insert(programs, program, known);
    layer_unlock();
    return program;
}

static char *copy_source(cl_program program)
{
    layer_lock();
    const KnownProgram *known = g_hash_table_lookup(programs, program);
    char *source = known ? g_strdup(known->source) : NULL;
    layer_unlock();
    return source;
}

static void add_units(GPtrArray *units, cl_program program)
{
    layer_lock();
    const KnownProgram *known = g_hash_table_lookup(programs, program);
    if (known && known->units->len > 0)
        g_ptr_array_extend(units, known->units, (GCopyFunc)(void (*)(void))g_variant_ref, NULL);
    else
        g_ptr_array_add(units, build_from_problem(UNKNOWN_PROGRAM));
    layer_unlock();
}

GVariant *program_get_build(cl_program program, AgogeBlobName *digest)
{
    layer_lock();
    KnownProgram *known = g_hash_table_lookup(programs, program);
    if (known && !known->build && known->units->len > 0) {
        known->build = build_from_units(known->units);
        known->digest =
            agoge_name_blob(g_variant_get_data(known->build), g_variant_get_size(known->build));
    }
    GVariant *build =
        known && known->build ? g_variant_ref(known->build) : build_from_problem(UNKNOWN_PROGRAM);
    *digest = known ? known->digest : (AgogeBlobName){0};
    layer_unlock();
    return build;
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status)
{
    cl_program program =
        driver->clCreateProgramWithSource(context, count, strings, lengths, status);
    GString *text = g_string_new(NULL);

    for (cl_uint i = 0; program && i < count; i++)
        g_string_append_len(
            text, strings[i],
            (gssize)strnlen(strings[i], lengths && lengths[i] ? lengths[i] : SIZE_MAX));
    return remember(program, g_string_free(text, FALSE), list_units(NULL));
}

static char *make_key(const unsigned char *binary, size_t size)
{
    AgogeBlobName digest = agoge_name_blob(binary, size);

    return agoge_cache_key(digest.text, NULL);
}

static GVariant *recall_binary(const unsigned char *binary, size_t size)
{
    g_autofree char *key = make_key(binary, size);
    g_autoptr(GVariant) build = agoge_cache_load(CACHE_KIND, key);

    return build && g_variant_is_of_type(build, G_VARIANT_TYPE(AGOGE_BUILD_TYPE))
               ? g_steal_pointer(&build)
               : NULL;
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status)
{
    cl_program program = driver->clCreateProgramWithBinary(context, count, devices, sizes, binaries,
                                                           statuses, status);
    GVariant *build = program ? recall_binary(binaries[0], sizes[0]) : NULL;

    if (build || !program || !board->refuses_binaries)
        return remember(
            program, NULL,
            list_units(
                build
                    ?: build_from_problem("the program loaded it as a binary, with no source; if "
                                          "that is from a cache, empty it, or try --rebuild")));
    driver->clReleaseProgram(program);
    for (cl_uint i = 0; statuses && i < count; i++)
        statuses[i] = CL_INVALID_BINARY;
    if (status)
        *status = CL_INVALID_BINARY;
    return NULL;
}

/* The program may come back with these, in this run or in a later one. */
static cl_int get_info(cl_program program, cl_program_info name, size_t size, void *value,
                       size_t *used)
{
    cl_int status = driver->clGetProgramInfo(program, name, size, value, used);
    if (status != CL_SUCCESS || name != CL_PROGRAM_BINARIES || !value)
        return status;

    size_t count = size / sizeof(void *);
    g_autofree size_t *sizes = g_new0(size_t, count);
    g_autoptr(GVariant) build = program_get_build(program, &(AgogeBlobName){0});
    driver->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
    for (size_t i = 0; !*build_get_problem(build) && i < count; i++) {
        const unsigned char *binary = sizes[i] ? ((unsigned char **)value)[i] : NULL;
        g_autofree char *key = binary ? make_key(binary, sizes[i]) : NULL;
        if (key)
            agoge_cache_store(CACHE_KIND, key, build);
    }
    return status;
}

static cl_program create_with_il(cl_context context, const void *il, size_t size, cl_int *status)
{
    return remember(
        driver->clCreateProgramWithIL(context, il, size, status), NULL,
        list_units(build_from_problem("the program loaded it as SPIR-V, with no source")));
}

static cl_program create_built_in(cl_context context, cl_uint count, const cl_device_id *devices,
                                  const char *names, cl_int *status)
{
    return remember(
        driver->clCreateProgramWithBuiltInKernels(context, count, devices, names, status), NULL,
        list_units(build_from_problem("it is built into the device, and has no source")));
}

/* It comes before the driver's build, whose callback may make kernels at once. */
static void note_build(cl_program program, bool is_for_some, const char *options,
                       const char *const *names, const char *const *texts)
{
    g_autofree char *source = copy_source(program);
    cl_uint n_devices = 1;
    if (!source)
        return;

    g_autoptr(GPtrArray) units = list_units(build_from_source(source, options, names, texts));
    driver->clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof n_devices, &n_devices, NULL);
    layer_lock();
    KnownProgram *known = g_hash_table_lookup(programs, program);
    bool differs = known->options && !g_str_equal(known->options, options ?: "");
    if (!known->options && is_for_some && n_devices > 1)
        known->options = g_strdup(options ?: "");
    g_clear_pointer(&known->build, g_variant_unref);
    g_ptr_array_unref(known->units);
    known->units =
        differs ? list_units(build_from_problem("it was built with other options for each device"))
                : g_steal_pointer(&units);
    layer_unlock();
}

typedef void(CL_CALLBACK *AfterBuild)(cl_program, void *);

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, AfterBuild then, void *data)
{
    note_build(program, count > 0, options, NULL, NULL);
    return driver->clBuildProgram(program, count, devices, options, then, data);
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint n_headers, const cl_program *headers,
                              const char **names, AfterBuild then, void *data)
{
    g_autofree const char **own_names = g_new0(const char *, n_headers + 1);
    g_auto(GStrv) texts = g_new0(char *, n_headers + 1);

    for (cl_uint i = 0; headers && names && i < n_headers; i++) {
        own_names[i] = names[i];
        texts[i] = copy_source(headers[i]) ?: g_strdup("");
    }
    note_build(program, count > 0, options, own_names, (const char *const *)texts);
    return driver->clCompileProgram(program, count, devices, options, n_headers, headers, names,
                                    then, data);
}

typedef struct {
    GPtrArray *units;
    AfterBuild then;
    void *data;
} Linking;

/* It may come before the link has returned, and make kernels. */
static void CL_CALLBACK after_link(cl_program program, void *data)
{
    g_autofree Linking *linking = data;

    linking->then(remember(program, NULL, linking->units), linking->data);
}

static cl_program link_programs(cl_context context, cl_uint count, const cl_device_id *devices,
                                const char *options, cl_uint n_parts, const cl_program *parts,
                                AfterBuild then, void *data, cl_int *status)
{
    GPtrArray *units = list_units(NULL);

    for (cl_uint i = 0; parts && i < n_parts; i++)
        add_units(units, parts[i]);
    if (then)
        return driver->clLinkProgram(context, count, devices, options, n_parts, parts, after_link,
                                     g_memdup2(&(Linking){units, then, data}, sizeof(Linking)),
                                     status);
    return remember(
        driver->clLinkProgram(context, count, devices, options, n_parts, parts, NULL, data, status),
        NULL, units);
}

void programs_take_calls(cl_icd_dispatch *calls)
{
    programs = g_hash_table_new_full(NULL, NULL, NULL, known_program_free);
    calls->clCreateProgramWithSource = create_with_source;
    calls->clCreateProgramWithBinary = create_with_binary;
    calls->clCreateProgramWithIL = create_with_il;
    calls->clCreateProgramWithBuiltInKernels = create_built_in;
    calls->clGetProgramInfo = get_info;
    calls->clBuildProgram = build_program;
    calls->clCompileProgram = compile_program;
    calls->clLinkProgram = link_programs;
}
