/* A layer for the OpenCL loader that shortens the tests' builds. Before the driver sees a new
 * source, prebuilder.py builds it into PoCL's cache, which is faster there: see that file.
 * The driver's own build always follows, so a prebuilder that is absent or fails costs only time.
 */
#include "layer.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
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

/* A locked file marks each request, so that ranks with one source all wait for one build. Only the
 * prebuilder's cache has the folder for these: a test with a cache of its own builds alone. */
static void ask_once(const char *socket_path, const char *cache, GBytes *request)
{
    g_autofree char *key = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, request);
    g_autofree char *path = g_build_filename(cache, "prebuilt", key, NULL);
    int mark = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    if (mark < 0)
        return;
    /* A process that is killed while it waits leaves the file empty, and the next one asks again.
     */
    if (flock(mark, LOCK_EX) == 0 && lseek(mark, 0, SEEK_END) == 0) {
        ask_and_wait(socket_path, request);
        if (write(mark, "done", 4) != 4)
            unlink(path);
    }
    close(mark);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    const char *socket_path = g_getenv("PREBUILDER_SOCKET");
    const char *cache = g_getenv("XDG_CACHE_HOME");

    if (socket_path && cache && count > 0) {
        g_autoptr(GBytes) request = make_request(program, devices[0], options);
        if (request)
            ask_once(socket_path, cache, request);
    }
    return driver->clBuildProgram(program, count, devices, options, notify, data);
}

const cl_icd_dispatch layer_calls = {.clBuildProgram = build};
