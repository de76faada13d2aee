/* The program's run, and the collection of what it leaves. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"
#include "tools/capture/capture.h"

#define LAYER_NAME "agoge-capture.so"
#define DEFAULT_DISK_MIB 4096
#define LONGEST_PAUSE_US 100000

/* Switches that make a library build from its source, whatever its cache holds. */
static const char *const cache_switches[][2] = {
    {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
    {"PYOPENCL_NO_CACHE", "1"},
};

struct AgogeCapture {
    char *folder, *command;
    char *raw; /* the board has it too, but the program could change that */
    GKeyFile *summary;
    int board_file;
    AgogeBoard *board;
    int process; /* 0 once it has ended */
    bool leads_group;
    int wait_status;
    bool changes_user;
    char *loader; /* the library that it was seen to use for OpenCL, or NULL */
};

static bool make_folders(AgogeCapture *self, uint64_t mib, GError **error)
{
    AgogeBoard *board = self->board;
    struct statvfs disk;

    g_autofree char *raw = g_build_filename(self->folder, ".raw-XXXXXX", NULL);
    if (g_mkdir_with_parents(self->folder, 0700) != 0 || statvfs(self->folder, &disk) != 0 ||
        !g_mkdtemp(raw))
        return agoge_fail_errno(error, "cannot write into the folder '%s'", self->folder);
    g_strlcpy(board->folder, raw, sizeof board->folder);
    self->raw = g_steal_pointer(&raw);
    board->budget =
        MIN(MIN(mib, (uint64_t)1 << 40) << 20, (uint64_t)disk.f_bavail * disk.f_frsize / 2);
    return true;
}

static bool make_board(AgogeCapture *self, const AgogeOptions *options, GError **error)
{
    void *memory = (self->board_file = memfd_create("agoge-board", MFD_CLOEXEC)) >= 0 &&
                           ftruncate(self->board_file, sizeof *self->board) == 0
                       ? mmap(NULL, sizeof *self->board, PROT_READ | PROT_WRITE, MAP_SHARED,
                              self->board_file, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED)
        return agoge_fail_errno(error, "cannot make memory to share with the program");

    g_auto(GStrv) names = agoge_split_list(options->kernel ?: "");
    g_autofree char *joined = g_strjoinv(",", names);
    AgogeBoard *board = self->board = memory;
    board->launch = options->launch;
    board->refuses_binaries = options->rebuilds;
    if (*names && (size_t)g_snprintf(board->kernels, sizeof board->kernels, ",%s,", joined) >=
                      sizeof board->kernels)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the list of kernels is too long");
    return make_folders(self, options->disk_mib ?: DEFAULT_DISK_MIB, error);
}

/* The board is named by a path, since many programs close what they inherit. */
static char **make_environment(const AgogeCapture *self, const char *layer)
{
    const char *others = g_getenv("OPENCL_LAYERS");
    g_autofree char *whole = g_canonicalize_filename(layer, NULL);
    g_autofree char *layers =
        others && *others ? g_strjoin(":", whole, others, NULL) : g_strdup(whole);
    g_autofree char *board = g_strdup_printf("/proc/%d/fd/%d", getpid(), self->board_file);
    char **variables = g_environ_setenv(g_get_environ(), "OPENCL_LAYERS", layers, TRUE);

    for (size_t i = 0; i < G_N_ELEMENTS(cache_switches); i++)
        variables = g_environ_setenv(variables, cache_switches[i][0], cache_switches[i][1], FALSE);
    return g_environ_setenv(variables, AGOGE_BOARD_VARIABLE, board, TRUE);
}

static bool spawn(AgogeCapture *self, const char *const *argv, char **variables,
                  const char *directory, int output, GError **error)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t pipe_signal;
    pid_t process;

    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_init(&actions);
    if (directory)
        posix_spawn_file_actions_addchdir_np(&actions, directory);
    /* With no terminal, nothing else would stop its children. GLib's programs ignore SIGPIPE. */
    if ((self->leads_group = output >= 0)) {
        sigemptyset(&pipe_signal);
        sigaddset(&pipe_signal, SIGPIPE);
        posix_spawnattr_setsigdefault(&attributes, &pipe_signal);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    }
    int failure = posix_spawnp(&process, *argv, &actions, &attributes, (char **)argv, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "cannot start '%s': %s", *argv,
                          g_strerror(failure));

    g_autofree char *path = g_find_program_in_path(*argv);
    GStatBuf status;
    self->changes_user = path && g_stat(path, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID);
    self->process = process;
    return true;
}

static char *spell_command(const char *const *argv)
{
    GString *line = g_string_new(NULL);

    for (; *argv; argv++)
        agoge_append_shell_word(line, *argv);
    return g_strchug(g_string_free(line, FALSE));
}

AgogeCapture *agoge_capture_start(const AgogeSettings *settings, const char *const *argv,
                                  const char *directory, int output, GError **error)
{
    const AgogeOptions *options = agoge_settings_get_options(settings);
    g_autofree char *layer = agoge_find_program(LAYER_NAME);

    if (!options->destination || !*argv)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "a capture needs a %s, as in: agoge capture -o shots -- ./program",
                               *argv ? "folder" : "program");
    if (!layer || strchr(layer, ':'))
        return agoge_fail_null(error, AGOGE_ERROR_MISSING, "the layer " LAYER_NAME " %s",
                               layer ? "has a colon in its path, which OpenCL's loader cannot take"
                                     : "is missing from this installation");

    g_autoptr(AgogeCapture) self = g_new(AgogeCapture, 1);
    *self = (AgogeCapture){g_canonicalize_filename(options->destination, NULL), spell_command(argv),
                           .board_file = -1};
    if (!(self->summary = agoge_summary_open(self->folder, error)) ||
        !make_board(self, options, error))
        return NULL;

    g_auto(GStrv) variables = make_environment(self, layer);
    return spawn(self, argv, variables, directory, output, error) ? g_steal_pointer(&self) : NULL;
}

void agoge_capture_send_signal(AgogeCapture *capture, int number)
{
    int process = g_atomic_int_get(&capture->process);

    if (process)
        kill(capture->leads_group ? -process : process, number);
}

static char *find_loader(int process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", process);
    g_autofree char *maps = NULL;
    g_auto(GStrv) parts = g_file_get_contents(path, &maps, NULL, NULL)
                              ? g_regex_split_simple(" (/.*libOpenCL.*)", maps, G_REGEX_RAW, 0)
                              : NULL;

    return parts && parts[0] ? g_strdup(parts[1]) : NULL;
}

/* Until the layer is in, this watches for what might keep it out. The process is reaped only after
 * its id is given up, so that no signal can reach another. */
void agoge_capture_wait(AgogeCapture *capture)
{
    int process = capture->process;
    siginfo_t end = {0};

    for (gulong pause = 1000; process && !end.si_pid;
         pause = MIN(pause + pause / 4, LONGEST_PAUSE_US)) {
        bool is_watching = !capture->loader && g_atomic_int_get(&capture->board->n_loads) == 0;
        if (waitid(P_PID, (id_t)process, &end, WEXITED | WNOWAIT | (is_watching ? WNOHANG : 0)) !=
                0 &&
            errno != EINTR)
            break;
        if (is_watching && !end.si_pid && !(capture->loader = find_loader(process)))
            g_usleep(pause);
    }
    g_atomic_int_set(&capture->process, 0);
    if (process)
        waitpid(process, &capture->wait_status, 0);
}

static bool knows_layers(const char *loader)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(loader, FALSE, NULL);

    return !file || memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                           "OPENCL_LAYERS", strlen("OPENCL_LAYERS"));
}

static char *explain_absence(const AgogeCapture *self)
{
    if (self->changes_user)
        return g_strdup("the layer never loaded: the program is set-user-ID or set-group-ID, so "
                        "loaders ignore layers");
    if (self->loader && !knows_layers(self->loader))
        return g_strdup_printf(
            "the layer never loaded: %s is an OpenCL loader with no layers; put a newer "
            "libOpenCL.so.1, such as ocl-icd 2.3, first in LD_LIBRARY_PATH",
            self->loader);
    if (self->loader)
        return g_strdup_printf("the layer never loaded: the program has %s, but never called it, "
                               "found no driver, or has cleared its environment",
                               self->loader);
    return g_strdup("the layer never loaded: the program was not seen to use OpenCL. Some need a "
                    "switch for that. Else it has a loader with no layers built in, or clears the "
                    "environment of its children");
}

/* Takes `note`. */
static void add_note(const AgogeCapture *self, char *note)
{
    agoge_summary_add_text(self->summary, NULL, "notes", note);
    g_free(note);
}

static uint64_t count_launches(const AgogeBoard *board, const char *kernel)
{
    uint64_t count = 0;

    for (const AgogeBoardEntry *entry = board->entries;
         entry < board->entries + AGOGE_N_BOARD_ENTRIES; entry++)
        count = !kernel || g_str_equal(entry->name, kernel) ? MAX(count, entry->n_launches) : count;
    return count;
}

static void add_notes(const AgogeCapture *self)
{
    const AgogeBoard *board = self->board;
    g_auto(GStrv) wanted = g_strsplit(board->kernels, ",", -1);

    if (board->n_loads == 0) {
        add_note(self, explain_absence(self));
        return;
    }
    if (count_launches(board, NULL) == 0)
        add_note(self, g_strdup("the program used OpenCL, but launched no kernel; some pass over a "
                                "CPU device unless they are told to take it"));
    else if (!*wanted && count_launches(board, NULL) < board->launch)
        add_note(self, g_strdup_printf("no kernel has a launch %" PRIu64 "; they count from 0",
                                       board->launch - 1));
    if (board->is_full)
        add_note(self,
                 g_strdup("the program has too many kernels and builds, so the last are left out"));
    for (char **name = wanted; *name; name++) {
        uint64_t count = count_launches(board, *name);
        if (**name && count == 0)
            add_note(self, g_strdup_printf("the program never launched a kernel '%s'", *name));
        else if (**name && count < board->launch)
            add_note(self, g_strdup_printf("'%s' has no launch %" PRIu64
                                           ": they count from 0, and the last is %" PRIu64,
                                           *name, board->launch - 1, count - 1));
    }
}

/* A program that has gone astray may have written anything there. */
static void read_board(const AgogeCapture *self)
{
    AgogeBoard *board = self->board;

    agoge_summary_add_counts(self->summary, NULL, &board->transfers);
    for (AgogeBoardEntry *entry = board->entries; entry < board->entries + AGOGE_N_BOARD_ENTRIES;
         entry++) {
        if (!entry->key)
            continue;
        entry->name[sizeof entry->name - 1] = entry->problem[sizeof entry->problem - 1] = '\0';
        if (entry->n_launches > 0)
            agoge_summary_add_counts(self->summary, entry->name, entry);
        if (*entry->problem)
            agoge_summary_add_text(self->summary, entry->name, "problems", entry->problem);
    }
}

static bool collect_record(const AgogeCapture *self, AgogeSession *session, unsigned index,
                           unsigned number)
{
    g_autofree char *path = g_strdup_printf("%s/" AGOGE_RECORD_NAME, self->raw, index);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file || g_mapped_file_get_length(file) < sizeof(AgogeLaunchRecord))
        return false;

    g_autoptr(GBytes) record = g_mapped_file_get_bytes(file);
    const char *kernel = ((const AgogeLaunchRecord *)g_bytes_get_data(record, NULL))->kernel;
    g_autofree char *name = g_strdup_printf("%03u-%.200s", number, kernel);
    g_autofree char *folder = g_build_filename(self->folder, name, NULL);
    g_autoptr(GError) error = NULL;
    bool is_written = agoge_capture_write_project(session, self->raw, folder, record, &error);

    agoge_summary_add_text(self->summary, kernel, is_written ? "folders" : "problems",
                           is_written ? name : error->message);
    return is_written;
}

AgogeCaptureSummary *agoge_capture_finish(AgogeCapture *capture, AgogeSession *session)
{
    agoge_capture_wait(capture);
    g_atomic_int_set(&capture->board->is_closed, true);

    /* Another capture may have added to the folder meanwhile, or be about to. */
    int lock = open(capture->folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    GKeyFile *latest = agoge_summary_open(capture->folder, NULL);
    if (latest) {
        g_key_file_unref(capture->summary);
        capture->summary = latest;
    }
    read_board(capture);
    add_notes(capture);

    unsigned number = agoge_capture_find_last_number(capture->folder) + 1;
    for (unsigned i = 0, count = capture->board->n_records; i < count; i++)
        number += collect_record(capture, session, i, number);
    agoge_remove_folder(capture->raw);

    AgogeCaptureSummary *summary = agoge_summary_close(capture->summary, capture->folder,
                                                       capture->command, capture->wait_status);
    close(lock);
    return summary;
}

void agoge_capture_free(AgogeCapture *capture)
{
    if (!capture)
        return;
    agoge_capture_send_signal(capture, SIGKILL);
    agoge_capture_wait(capture);
    if (capture->board) {
        agoge_remove_folder(capture->raw);
        munmap(capture->board, sizeof *capture->board);
    }
    if (capture->board_file >= 0)
        close(capture->board_file);
    g_clear_pointer(&capture->summary, g_key_file_unref);
    g_free(capture->folder);
    g_free(capture->raw);
    g_free(capture->command);
    g_free(capture->loader);
    g_free(capture);
}
