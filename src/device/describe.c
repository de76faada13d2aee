/* A device's properties, each as a value for programs and as text for people. */
#include "device/private.h"
#include "model/text.h"

/* Queries of OpenCL 3.0 and of extensions, which the 1.2 headers lack. Old devices refuse them. */
#define DEVICE_HALF_FP_CONFIG 0x1033
#define DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT 0x1065
#define DEVICE_OPENCL_C_ALL_VERSIONS 0x1066
#define DEVICE_OPENCL_C_FEATURES 0x106F

typedef struct {
    cl_uint version;
    char name[64];
} NameVersion;

typedef enum {
    TEXT,
    WORDS,
    NUMBER,
    BYTES,
    SIZES,
    FLAG,
    TYPE,
    FLOAT_BITS,
    FEATURES,
    C_VERSIONS,
} Form;

typedef struct {
    const char *group;
    const char *key;
    const char *label;
    cl_uint query;
    Form form;
} Query;

/* clang-format off */
static const Query queries[] = {
    {"Platform", "platform", "Name", CL_PLATFORM_NAME, TEXT},
    {"Platform", "platform_vendor", "Vendor", CL_PLATFORM_VENDOR, TEXT},
    {"Platform", "platform_version", "Version", CL_PLATFORM_VERSION, TEXT},
    {"Platform", "platform_profile", "Profile", CL_PLATFORM_PROFILE, TEXT},
    {"Platform", "platform_extensions", "Extensions", CL_PLATFORM_EXTENSIONS, WORDS},
    {"Device", "name", "Name", CL_DEVICE_NAME, TEXT},
    {"Device", "type", "Type", CL_DEVICE_TYPE, TYPE},
    {"Device", "vendor", "Vendor", CL_DEVICE_VENDOR, TEXT},
    {"Device", "vendor_id", "Vendor id", CL_DEVICE_VENDOR_ID, NUMBER},
    {"Device", "version", "Version", CL_DEVICE_VERSION, TEXT},
    {"Device", "driver_version", "Driver", CL_DRIVER_VERSION, TEXT},
    {"Device", "profile", "Profile", CL_DEVICE_PROFILE, TEXT},
    {"Device", "available", "Available", CL_DEVICE_AVAILABLE, FLAG},
    {"Device", "compute_units", "Compute units", CL_DEVICE_MAX_COMPUTE_UNITS, NUMBER},
    {"Device", "clock_mhz", "Clock (MHz)", CL_DEVICE_MAX_CLOCK_FREQUENCY, NUMBER},
    {"Device", "address_bits", "Address bits", CL_DEVICE_ADDRESS_BITS, NUMBER},
    {"Device", "little_endian", "Little-endian", CL_DEVICE_ENDIAN_LITTLE, FLAG},
    {"Device", "timer_resolution_ns", "Timer resolution (ns)", CL_DEVICE_PROFILING_TIMER_RESOLUTION, NUMBER},
    {"Device", "max_sub_devices", "Most sub-devices", CL_DEVICE_PARTITION_MAX_SUB_DEVICES, NUMBER},
    {"Work-groups", "max_work_group_size", "Largest work-group", CL_DEVICE_MAX_WORK_GROUP_SIZE, NUMBER},
    {"Work-groups", "max_work_item_sizes", "Largest local size", CL_DEVICE_MAX_WORK_ITEM_SIZES, SIZES},
    {"Work-groups", "max_work_item_dimensions", "Dimensions", CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, NUMBER},
    {"Work-groups", "non_uniform_groups", "Non-uniform groups", DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, FLAG},
    {"Memory", "global_memory", "Global memory", CL_DEVICE_GLOBAL_MEM_SIZE, BYTES},
    {"Memory", "max_buffer_size", "Largest buffer", CL_DEVICE_MAX_MEM_ALLOC_SIZE, BYTES},
    {"Memory", "local_memory", "Local memory", CL_DEVICE_LOCAL_MEM_SIZE, BYTES},
    {"Memory", "max_constant_size", "Largest constant buffer", CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, BYTES},
    {"Memory", "max_constant_args", "Most constant arguments", CL_DEVICE_MAX_CONSTANT_ARGS, NUMBER},
    {"Memory", "max_parameter_size", "All arguments of a kernel", CL_DEVICE_MAX_PARAMETER_SIZE, BYTES},
    {"Memory", "cache_size", "Cache", CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, BYTES},
    {"Memory", "cache_line_size", "Cache line", CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, BYTES},
    {"Memory", "base_alignment_bits", "Buffer alignment (bits)", CL_DEVICE_MEM_BASE_ADDR_ALIGN, NUMBER},
    {"Memory", "shares_host_memory", "Shares the host's memory", CL_DEVICE_HOST_UNIFIED_MEMORY, FLAG},
    {"Memory", "error_correction", "Error correction", CL_DEVICE_ERROR_CORRECTION_SUPPORT, FLAG},
    {"Memory", "printf_buffer_size", "printf buffer", CL_DEVICE_PRINTF_BUFFER_SIZE, BYTES},
    {"Language", "compiler", "Compiler", CL_DEVICE_COMPILER_AVAILABLE, FLAG},
    {"Language", "c_version", "Default language", CL_DEVICE_OPENCL_C_VERSION, TEXT},
    {"Language", "c_versions", "OpenCL C versions", DEVICE_OPENCL_C_ALL_VERSIONS, C_VERSIONS},
    {"Language", "c_features", "Features", DEVICE_OPENCL_C_FEATURES, FEATURES},
    {"Language", "extensions", "Extensions", CL_DEVICE_EXTENSIONS, WORDS},
    {"Language", "half", "half", DEVICE_HALF_FP_CONFIG, FLOAT_BITS},
    {"Language", "float", "float", CL_DEVICE_SINGLE_FP_CONFIG, FLOAT_BITS},
    {"Language", "double", "double", CL_DEVICE_DOUBLE_FP_CONFIG, FLOAT_BITS},
    {"Language", "vector_width_char", "Preferred width of char", CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, NUMBER},
    {"Language", "vector_width_short", "Preferred width of short", CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, NUMBER},
    {"Language", "vector_width_int", "Preferred width of int", CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, NUMBER},
    {"Language", "vector_width_long", "Preferred width of long", CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, NUMBER},
    {"Language", "vector_width_float", "Preferred width of float", CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, NUMBER},
    {"Language", "vector_width_double", "Preferred width of double", CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, NUMBER},
    {"Images", "images", "Supported", CL_DEVICE_IMAGE_SUPPORT, FLAG},
    {"Images", "max_image2d_width", "Largest 2-D width", CL_DEVICE_IMAGE2D_MAX_WIDTH, NUMBER},
    {"Images", "max_image2d_height", "Largest 2-D height", CL_DEVICE_IMAGE2D_MAX_HEIGHT, NUMBER},
    {"Images", "max_image3d_width", "Largest 3-D width", CL_DEVICE_IMAGE3D_MAX_WIDTH, NUMBER},
    {"Images", "max_image3d_height", "Largest 3-D height", CL_DEVICE_IMAGE3D_MAX_HEIGHT, NUMBER},
    {"Images", "max_image3d_depth", "Largest 3-D depth", CL_DEVICE_IMAGE3D_MAX_DEPTH, NUMBER},
    {"Images", "max_image_array_size", "Longest image array", CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, NUMBER},
    {"Images", "max_read_images", "Most images read", CL_DEVICE_MAX_READ_IMAGE_ARGS, NUMBER},
    {"Images", "max_write_images", "Most images written", CL_DEVICE_MAX_WRITE_IMAGE_ARGS, NUMBER},
    {"Images", "max_samplers", "Most samplers", CL_DEVICE_MAX_SAMPLERS, NUMBER},
};
/* clang-format on */

typedef struct {
    char *data; /* followed by NULs, so that it also reads as text or as a wider number */
    size_t size;
} Answer;

static bool ask(cl_platform_id platform, cl_device_id device, const Query *query, Answer *answer)
{
    bool of_platform = g_str_equal(query->group, "Platform");
    cl_int status = of_platform ? clGetPlatformInfo(platform, query->query, 0, NULL, &answer->size)
                                : clGetDeviceInfo(device, query->query, 0, NULL, &answer->size);
    if (status != CL_SUCCESS)
        return false;

    answer->data = g_malloc0(answer->size + sizeof(cl_ulong));
    if (of_platform)
        clGetPlatformInfo(platform, query->query, answer->size, answer->data, NULL);
    else
        clGetDeviceInfo(device, query->query, answer->size, answer->data, NULL);
    return true;
}

static guint64 as_number(const Answer *answer)
{
    return answer->size == sizeof(cl_uint) ? *(cl_uint *)answer->data : *(cl_ulong *)answer->data;
}

static AgogeDeviceType as_type(const Answer *answer)
{
    /* A simulator such as Oclgrind claims all types at once, and so counts as another. */
    switch (as_number(answer) & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT) {
    case CL_DEVICE_TYPE_CPU:
        return AGOGE_DEVICE_CPU;
    case CL_DEVICE_TYPE_GPU:
        return AGOGE_DEVICE_GPU;
    case CL_DEVICE_TYPE_ACCELERATOR:
        return AGOGE_DEVICE_ACCELERATOR;
    default:
        return AGOGE_DEVICE_OTHER;
    }
}

static char **as_words(const Answer *answer, Form form)
{
    static const char *const float_bits[] = {
        "denormals",    "inf-nan", "round-to-nearest", "round-to-zero",
        "round-to-inf", "fma",     "soft-float",       "exact-divide-sqrt"};
    GPtrArray *words = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    if (form == WORDS) {
        g_autofree char *text = agoge_to_utf8(answer->data, -1);
        g_auto(GStrv) parts = g_strsplit(text, " ", -1);
        for (char **part = parts; *part; part++) {
            if (**part)
                g_ptr_array_add(words, g_strdup(*part));
        }
    } else if (form == FLOAT_BITS) {
        for (size_t bit = 0; bit < G_N_ELEMENTS(float_bits); bit++) {
            if (as_number(answer) >> bit & 1)
                g_ptr_array_add(words, g_strdup(float_bits[bit]));
        }
    } else {
        for (size_t i = 0; i < answer->size / sizeof(NameVersion); i++) {
            const NameVersion *item = (const NameVersion *)answer->data + i;
            g_ptr_array_add(words, form == FEATURES ? agoge_to_utf8(item->name, -1)
                                                    : g_strdup_printf("%u.%u", item->version >> 22,
                                                                      item->version >> 12 & 0x3ff));
        }
    }
    return (char **)g_ptr_array_free(words, FALSE);
}

static GVariant *as_value(const Answer *answer, Form form, char **text)
{
    switch (form) {
    case TEXT:
        *text = g_strstrip(agoge_to_utf8(answer->data, -1));
        return g_variant_new_string(*text);
    case TYPE:
        *text = g_strdup(agoge_device_type_get_name(as_type(answer)));
        return g_variant_new_string(*text);
    case NUMBER:
        *text = g_strdup_printf("%" G_GUINT64_FORMAT, as_number(answer));
        return g_variant_new_uint64(as_number(answer));
    case BYTES:
        *text = agoge_size_to_text(as_number(answer));
        return g_variant_new_uint64(as_number(answer));
    case FLAG:
        *text = g_strdup(as_number(answer) ? "yes" : "no");
        return g_variant_new_boolean(as_number(answer) != 0);
    case SIZES: {
        guint64 sizes[3] = {1, 1, 1};
        for (size_t i = 0; i < MIN(answer->size / sizeof(size_t), 3); i++)
            sizes[i] = ((const size_t *)answer->data)[i];
        *text = agoge_shape_to_text(&(AgogeShape){3, {sizes[0], sizes[1], sizes[2]}});
        return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, sizes, 3, sizeof sizes[0]);
    }
    default: {
        g_auto(GStrv) words = as_words(answer, form);
        *text = *words ? g_strjoinv(" ", words) : g_strdup("none");
        return g_variant_new_strv((const char *const *)words, -1);
    }
    }
}

/* Frees the answer's data. */
static void add_property(GVariantBuilder *list, const Query *query, Answer answer)
{
    g_autofree char *text = NULL;
    GVariant *value = as_value(&answer, query->form, &text);

    g_variant_builder_add(list, "(ssssv)", query->group, query->key, query->label, text, value);
    g_free(answer.data);
}

GVariant *agoge_describe_device(cl_platform_id platform, cl_device_id device, cl_context context)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ssssv)"));

    for (const Query *query = queries; query < queries + G_N_ELEMENTS(queries); query++) {
        Answer answer;
        if (ask(platform, device, query, &answer))
            add_property(&list, query, answer);
    }
    if (context)
        add_property(&list, &(Query){"Images", "image_formats", "Formats", .form = WORDS},
                     (Answer){agoge_list_image_formats(context)});
    return g_variant_builder_end(&list);
}
