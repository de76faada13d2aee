/* A layer for the OpenCL loader that shortens the tests' builds. Before the driver sees a new
 * source, prebuilder.py builds it into PoCL's cache, which is faster there: see that file.
 * The driver's own build always follows, so a prebuilder that is absent or fails costs only time.
 */
#include "layer.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The device's version, the options and the source, each ending in a null byte. */
static GBytes *make_request(cl_program program, cl_device_id device, const char *options)
{
    char version[256] = "";
    size_t size = 0;

    driver->clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL);
    driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    if (size <= 1)
        return NULL; /* made from a binary */

    GString *request = g_string_new(NULL);
    g_string_append_printf(request, "%s%c%s%c", version, 0, options ? options : "", 0);
    size_t start = request->len;
    g_string_set_size(request, start + size);
    driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, request->str + start, NULL);
    return g_string_free_to_bytes(request);
}

/* Only the prebuilder's cache has this folder, so a test with a cache of its own builds alone. */
static bool mark_as_asked(GBytes *request)
{
    const char *cache = g_getenv("XDG_CACHE_HOME");
    if (!cache)
        return false;

    g_autofree char *key = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, request);
    g_autofree char *path = g_build_filename(cache, "prebuilt", key, NULL);
    int mark = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return mark >= 0 && close(mark) == 0;
}

static void ask_and_wait(const char *socket_path, GBytes *request)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t size = 0;
    const void *data = g_bytes_get_data(request, &size);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    char end = 0;

    if (connection < 0)
        return;
    g_strlcpy(address.sun_path, socket_path, sizeof address.sun_path);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0 &&
        send(connection, data, size, MSG_NOSIGNAL) == (ssize_t)size &&
        shutdown(connection, SHUT_WR) == 0)
        recv(connection, &end, 1, 0);
    close(connection);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    const char *socket_path = g_getenv("PREBUILDER_SOCKET");

    if (socket_path && count > 0) {
        g_autoptr(GBytes) request = make_request(program, devices[0], options);
        if (request && mark_as_asked(request))
            ask_and_wait(socket_path, request);
    }
    return driver->clBuildProgram(program, count, devices, options, notify, data);
}

const cl_icd_dispatch layer_calls = {.clBuildProgram = build};
