/* The bytes of a .clbin file: a header, the contents, and a checksum of both. */
#include "exec/binary/binary.h"

#include <string.h>

#include "formats/format.h"
#include "formats/io.h"
#include "model/each.h"
#include "model/error.h"
#include "model/signature.h"
#include "model/wording.h"

#define MAGIC "AGOGEBIN"
#define FILE_FORMAT 2
#define CHECKSUM_SIZE 32

/* Device, platform, driver, options, constants, signature, code; and since format 2, the variants.
 */
#define VARIANT "(ay" AGOGE_REWRITE_VARIANT "ay)"
#define FIRST_CONTENTS "(ayayayayaayvay)"
#define CONTENTS "(" FIRST_CONTENTS "a" VARIANT ")"

/* Every format keeps this header and the checksum, so a newer file is told from a damaged one. */
typedef struct {
    char magic[8];
    uint32_t file_format;
    uint32_t signature_format;
    uint64_t contents_size;
} BinaryHeader;

G_STATIC_ASSERT(sizeof(BinaryHeader) == 24);
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static void variant_clear(gpointer data)
{
    AgogeStoredVariant *variant = data;

    g_free(variant->kernel);
    agoge_rewrite_unref(variant->rewrite);
    g_bytes_unref(variant->code);
}

static GArray *variants_new(void)
{
    GArray *variants = g_array_new(FALSE, FALSE, sizeof(AgogeStoredVariant));

    g_array_set_clear_func(variants, variant_clear);
    return variants;
}

AgogeBinary *agoge_binary_new(const AgogeDevice *device, const char *options,
                              const char *const *defines, AgogeSignature *signature, GBytes *code)
{
    AgogeBinary *binary = g_new(AgogeBinary, 1);

    *binary = (AgogeBinary){.device_name = g_strdup(device->name),
                            .platform_name = g_strdup(device->platform_name),
                            .driver_version = g_strdup(device->driver_version),
                            .options = g_strdup(options),
                            .defines = g_strdupv((char **)defines),
                            .signature = agoge_signature_ref(signature),
                            .code = g_bytes_ref(code),
                            .variants = variants_new()};
    return binary;
}

void agoge_binary_free(AgogeBinary *binary)
{
    if (!binary)
        return;
    g_free(binary->path);
    g_free(binary->device_name);
    g_free(binary->platform_name);
    g_free(binary->driver_version);
    g_free(binary->options);
    g_strfreev(binary->defines);
    agoge_signature_unref(binary->signature);
    g_bytes_unref(binary->code);
    g_array_unref(binary->variants);
    g_free(binary);
}

void agoge_binary_add_variant(AgogeBinary *binary, const char *kernel, AgogeRewrite *rewrite,
                              GBytes *code)
{
    AgogeStoredVariant variant = {g_strdup(kernel), agoge_rewrite_ref(rewrite),
                                  code ? g_bytes_ref(code) : g_bytes_new(NULL, 0)};
    g_array_append_val(binary->variants, variant);
}

const AgogeStoredVariant *agoge_binary_find_variant(const AgogeBinary *binary, const char *kernel)
{
    for_each_in (const AgogeStoredVariant, variant, binary->variants) {
        if (g_str_equal(variant->kernel, kernel))
            return variant;
    }
    return NULL;
}

/* A binary is also a way to keep a source to oneself. */
static GVariant *encode_variants(const AgogeBinary *binary)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" VARIANT));

    for_each_in (const AgogeStoredVariant, variant, binary->variants) {
        AgogeRewrite tables = *variant->rewrite;
        tables.text = "";
        g_variant_builder_add(
            &list, "(^ay*@ay)", variant->kernel, agoge_rewrite_to_variant(&tables),
            g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, variant->code, TRUE));
    }
    return g_variant_builder_end(&list);
}

static bool fits_kernel(const AgogeRewrite *rewrite, const AgogeKernel *kernel)
{
    for (size_t i = 0; kernel && i < rewrite->n_objects; i++) {
        if ((rewrite->objects[i].kind == AGOGE_OBJECT_ARGUMENT) != (i > 0 && i <= kernel->n_params))
            return false;
    }
    return kernel != NULL;
}

static bool decode_variants(AgogeBinary *binary, GVariant *contents)
{
    g_autoptr(GVariant) list = g_variant_get_child_value(contents, 1);

    for (size_t i = 0; i < g_variant_n_children(list); i++) {
        g_autoptr(GVariant) tables = NULL;
        g_autoptr(GVariant) stored = NULL;
        const char *kernel;

        g_variant_get_child(list, i, "(^&ay*@ay)", &kernel, &tables, &stored);
        g_autoptr(AgogeRewrite) rewrite = agoge_rewrite_from_variant(tables);
        g_autoptr(GBytes) code = g_variant_get_data_as_bytes(stored);
        if (!rewrite ||
            !fits_kernel(rewrite, agoge_signature_find_kernel(binary->signature, kernel, NULL)))
            return false;
        agoge_binary_add_variant(binary, kernel, rewrite, code);
    }
    return true;
}

static void make_checksum(const uint8_t *data, size_t size, uint8_t digest[CHECKSUM_SIZE])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    gsize length = CHECKSUM_SIZE;

    g_checksum_update(checksum, data, (gssize)size);
    g_checksum_get_digest(checksum, digest, &length);
}

GBytes *agoge_binary_encode(const AgogeBinary *binary)
{
    g_autoptr(GVariant) contents = g_variant_ref_sink(
        g_variant_new("((^ay^ay^ay^ay^aayv@ay)*)", binary->device_name, binary->platform_name,
                      binary->driver_version, binary->options, binary->defines,
                      agoge_signature_to_variant(binary->signature),
                      g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, binary->code, TRUE),
                      encode_variants(binary)));
    BinaryHeader header = {.file_format = FILE_FORMAT,
                           .signature_format = AGOGE_SIGNATURE_FORMAT,
                           .contents_size = g_variant_get_size(contents)};
    size_t checked = sizeof header + header.contents_size;
    uint8_t *data = g_malloc(checked + CHECKSUM_SIZE);

    memcpy(header.magic, MAGIC, sizeof header.magic);
    memcpy(data, &header, sizeof header);
    g_variant_store(contents, data + sizeof header);
    make_checksum(data, checked, data + checked);
    return g_bytes_new_take(data, checked + CHECKSUM_SIZE);
}

static bool refuse(const char *path, const char *fault, GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is %s; make it again with agoge build", path,
                      fault);
}

static bool read_header(GBytes *bytes, const char *path, BinaryHeader *header, GError **error)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    uint8_t digest[CHECKSUM_SIZE];

    if (size == 0)
        return refuse(path, "empty", error);
    if (memcmp(data, MAGIC, MIN(size, strlen(MAGIC))) != 0)
        return refuse(path, "damaged, or not a binary of Agoge's", error);
    if (size < sizeof *header + CHECKSUM_SIZE)
        return refuse(path, "damaged: it is truncated", error);

    size_t checked = size - CHECKSUM_SIZE;
    memcpy(header, data, sizeof *header);
    if (header->contents_size > checked - sizeof *header)
        return refuse(path, "damaged: it is truncated", error);
    make_checksum(data, checked, digest);
    return (header->contents_size == checked - sizeof *header &&
            memcmp(digest, data + checked, CHECKSUM_SIZE) == 0) ||
           refuse(path, "damaged: its checksum does not match", error);
}

static bool check_format(const BinaryHeader *header, const char *path, GError **error)
{
    if (header->file_format <= FILE_FORMAT && header->signature_format <= AGOGE_SIGNATURE_FORMAT)
        return true;
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is from a newer Agoge: its format is %u.%u, and Agoge %s reads up to "
                      "%d.%d; upgrade, or make it again with agoge build",
                      path, header->file_format, header->signature_format, agoge_get_version(),
                      FILE_FORMAT, AGOGE_SIGNATURE_FORMAT);
}

AgogeBinary *agoge_binary_decode(GBytes *bytes, const char *path, GError **error)
{
    BinaryHeader header = {0};
    if (!read_header(bytes, path, &header, error) || !check_format(&header, path, error))
        return NULL;

    g_autoptr(GBytes) inner = g_bytes_new_from_bytes(bytes, sizeof header, header.contents_size);
    bool has_variants = header.file_format >= 2;
    g_autoptr(GVariant) contents = g_variant_ref_sink(g_variant_new_from_bytes(
        G_VARIANT_TYPE(has_variants ? CONTENTS : FIRST_CONTENTS), inner, FALSE));
    g_autoptr(GVariant) first =
        has_variants ? g_variant_get_child_value(contents, 0) : g_variant_ref(contents);
    g_autoptr(GVariant) signature = NULL;
    g_autoptr(GVariant) code = NULL;
    g_autoptr(AgogeBinary) binary = g_new0(AgogeBinary, 1);

    g_variant_get(first, "(^ay^ay^ay^ay^aayv@ay)", &binary->device_name, &binary->platform_name,
                  &binary->driver_version, &binary->options, &binary->defines, &signature, &code);
    binary->variants = variants_new();
    binary->path = g_strdup(path);
    binary->code = g_variant_get_data_as_bytes(code);
    binary->signature = agoge_signature_from_variant(signature, NULL);
    if (binary->signature && g_bytes_get_size(binary->code) > 0 &&
        (!has_variants || decode_variants(binary, contents)))
        return g_steal_pointer(&binary);
    refuse(path, "damaged: its contents make no sense", error);
    return NULL;
}

/* A .clbin file as the source of a job. */

#define LARGEST_FILE ((size_t)1 << 30)

bool agoge_path_is_binary(const char *path)
{
    g_autofree char *extension = agoge_path_get_extension(path);
    return g_str_equal(extension, "clbin");
}

bool agoge_settings_name_binary(const AgogeSettings *settings)
{
    const char *path = agoge_settings_get_source_path(settings);
    return path && !agoge_settings_get_source_text(settings) && agoge_path_is_binary(path);
}

static bool check_options(const AgogeSettings *settings, GError **error)
{
    static const char *const options[] = {"define", "include", "options"};

    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (*agoge_settings_get_list(settings, options[i]))
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "%s cannot change '%s', which is already compiled; give it to agoge "
                              "build, with the source",
                              agoge_word_setting(options[i]),
                              agoge_settings_get_source_path(settings));
    }
    return true;
}

AgogeBinary *agoge_binary_load(const AgogeSettings *settings, GError **error)
{
    const char *path = agoge_settings_get_source_path(settings);
    g_autoptr(AgogeInput) input =
        check_options(settings, error) ? agoge_input_open(path, error) : NULL;
    if (!input)
        return NULL;
    if (input->size > LARGEST_FILE)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' is too large to be a binary of Agoge's", path);

    void *data = g_malloc(input->size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, input->size);
    return agoge_input_read(input, 0, data, input->size, error)
               ? agoge_binary_decode(bytes, path, error)
               : NULL;
}

static bool has_same_name(const AgogeBinary *binary, const AgogeDevice *device)
{
    return g_str_equal(binary->device_name, device->name);
}

static bool has_same_driver(const AgogeBinary *binary, const AgogeDevice *device)
{
    return g_str_equal(binary->platform_name, device->platform_name) &&
           g_str_equal(binary->driver_version, device->driver_version);
}

static bool check_device(const AgogeBinary *binary, const AgogeDevice *device, bool is_chosen,
                         GError **error)
{
    if (!has_same_name(binary, device))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' was built for another device, %s, %s %s; build it again from its "
                          "source",
                          binary->path, binary->device_name,
                          is_chosen ? "not for" : "and this machine has", device->name);
    return has_same_driver(binary, device) ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' was built for another driver, %s %s, and %s has %s %s; build it again "
                      "from its source",
                      binary->path, binary->platform_name, binary->driver_version, device->name,
                      device->platform_name, device->driver_version);
}

static const AgogeDevice *find_closest(const AgogeBinary *binary, AgogeSession *session,
                                       GError **error)
{
    const AgogeDevice *const *devices = agoge_session_get_devices(session, error);
    const AgogeDevice *namesake = NULL;

    if (!devices)
        return NULL;
    for (; *devices; devices++) {
        if (!has_same_name(binary, *devices))
            continue;
        if (has_same_driver(binary, *devices))
            return *devices;
        namesake = *devices;
    }
    return namesake ? namesake : agoge_session_find_device(session, NULL, error);
}

const AgogeDevice *agoge_binary_find_device(const AgogeBinary *binary, AgogeSession *session,
                                            const char *choice, GError **error)
{
    const AgogeDevice *device = choice ? agoge_session_find_device(session, choice, error)
                                       : find_closest(binary, session, error);
    return device && check_device(binary, device, choice != NULL, error) ? device : NULL;
}
