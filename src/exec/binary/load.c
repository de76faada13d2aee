/* A .clbin file as the source of a job. */
#include "exec/binary/binary.h"
#include "formats/format.h"
#include "formats/io.h"
#include "model/error.h"
#include "model/wording.h"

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
