/* H.264 in MP4, from the program ffmpeg. It reads raw frames, and writes to a descriptor, so it
 * sees no name that the user chose. */
#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "formats/movies/encoder.h"
#include "model/error.h"
#include "model/text.h"

#define OUTPUT_FD 3

typedef struct {
    GSubprocess *process; /* with it, the two descriptors are open */
    int frames;           /* a socket, since a pipe raises SIGPIPE when its reader has failed */
    int complaints;
} Ffmpeg;

static bool find_ffmpeg(GError **error)
{
    g_autofree char *program = g_find_program_in_path("ffmpeg");

    return program || agoge_fail(error, AGOGE_ERROR_MISSING,
                                 ".mp4 movies need the program ffmpeg, which is not on the PATH; "
                                 "install the package ffmpeg, or save a .gif");
}

/* Players need 4:2:0 colour, and that needs even sizes: an odd one repeats its last pixels. */
static GSubprocess *spawn(GSubprocessLauncher *launcher, const AgogeMovie *movie, GError **error)
{
    size_t right = movie->width % 2, bottom = movie->height % 2;
    g_autofree char *size = g_strdup_printf("%zux%zu", movie->width, movie->height);
    g_autofree char *rate = agoge_format("%.9f", movie->fps);
    g_autofree char *filters =
        g_strdup_printf("pad=iw+%zu:ih+%zu,fillborders=right=%zu:bottom=%zu:mode=smear,"
                        "scale=out_color_matrix=bt709:flags=accurate_rnd,format=yuv420p",
                        right, bottom, right, bottom);

    /* clang-format off */
    return g_subprocess_launcher_spawn(launcher, error,
        "ffmpeg", "-loglevel", "error", "-xerror", "-nostdin",
        "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", size, "-framerate", rate, "-i", "pipe:0",
        "-vf", filters, "-c:v", "libx264", "-preset", "veryfast", "-crf", "16",
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
        "-movflags", "+faststart", "-f", "mp4", "-y", "file:/dev/fd/" G_STRINGIFY(OUTPUT_FD), NULL);
    /* clang-format on */
}

static int duplicate(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, OUTPUT_FD + 1);
}

static bool start_ffmpeg(AgogeMovie *movie, GError **error)
{
    Ffmpeg *self = movie->state;
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
    g_autoptr(GError) failure = NULL;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return agoge_fail_errno(error, "cannot start ffmpeg");
    self->frames = ends[0];
    self->complaints = memfd_create("ffmpeg", MFD_CLOEXEC);
    g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
    g_subprocess_launcher_take_stderr_fd(launcher, duplicate(self->complaints));
    g_subprocess_launcher_take_fd(launcher, duplicate(agoge_output_get_fd(movie->output)),
                                  OUTPUT_FD);
    self->process = spawn(launcher, movie, &failure);
    if (self->process)
        return true;
    close(self->frames);
    close(self->complaints);
    return agoge_fail(error, AGOGE_ERROR_MISSING,
                      "cannot start ffmpeg: %s; install the package ffmpeg", failure->message);
}

/* Some versions exit with 0 after a failed write, so a complaint counts too. */
static bool await_ffmpeg(AgogeMovie *movie, bool has_all, GError **error)
{
    Ffmpeg *self = movie->state;
    g_autoptr(GError) status = NULL;
    char said[256] = "";

    shutdown(self->frames, SHUT_WR);
    g_subprocess_wait_check(self->process, NULL, &status);
    if (pread(self->complaints, said, sizeof said - 1, 0) <= 0 && !status && has_all)
        return true;

    said[strcspn(said, "\r\n")] = '\0';
    g_autofree char *reason = agoge_to_utf8(*said    ? said
                                            : status ? status->message
                                                     : "it took too few frames",
                                            -1);
    return agoge_fail(error, AGOGE_ERROR_INPUT, "cannot write '%s': ffmpeg failed: %s", movie->path,
                      reason);
}

static bool send_frame(AgogeMovie *movie, GError **error)
{
    const Ffmpeg *self = movie->state;
    size_t size = 3 * movie->width * movie->height;

    for (size_t done = 0; done < size;) {
        ssize_t count = send(self->frames, movie->frame + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return await_ffmpeg(movie, false, error);
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool finish_ffmpeg(AgogeMovie *movie, GError **error)
{
    return await_ffmpeg(movie, true, error);
}

static void end_ffmpeg(AgogeMovie *movie)
{
    Ffmpeg *self = movie->state;

    if (!self->process)
        return;
    g_subprocess_force_exit(self->process);
    g_subprocess_wait(self->process, NULL, NULL);
    g_object_unref(self->process);
    close(self->frames);
    close(self->complaints);
}

const AgogeMovieEncoder agoge_mp4_encoder = {"mp4",          16384,         1000,
                                             sizeof(Ffmpeg), find_ffmpeg,   start_ffmpeg,
                                             send_frame,     finish_ffmpeg, end_ffmpeg};
