/* Whether an HDF5 file is fit to be opened. It is tried in another process; see hdf5-trial.c. */
#include <agoge/unstable/support.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/containers/container.h"
#include "model/error.h"

/* A run opens its files several times. */
#define MOST_REMEMBERED 64

/* libhdf5 locks a file that it writes. Until it closes that, some of its data are in memory only,
 * and they would go to the old file if a copy took its place. */
AgogeInput *agoge_hdf5_open_input(const char *file, GError **error)
{
    g_autoptr(AgogeInput) input = agoge_input_open(file, error);

    if (!input)
        return NULL;
    if (flock(input->fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "a program has '%s' open for writing; close it there first", file);
    (void)flock(input->fd, LOCK_UN);
    return g_steal_pointer(&input);
}

/* False only if the trial shows damage, and so not if it cannot be made, or is killed. */
static bool run_trial(int fd, const char *name)
{
    g_autofree char *program = agoge_find_program("agoge-hdf5-trial");
    posix_spawn_file_actions_t actions;
    int status = 0;
    pid_t pid;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (program && posix_spawn(&pid, program, &actions, NULL,
                               (char *[]){program, (char *)name, NULL}, environ) == 0) {
        while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    posix_spawn_file_actions_destroy(&actions);

    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return signal != SIGSEGV && signal != SIGBUS && signal != SIGABRT && signal != SIGFPE &&
           signal != SIGXCPU;
}

bool agoge_hdf5_passes_trial(int fd, const char *name)
{
    static const char *passed[MOST_REMEMBERED + 1];
    static size_t n_passed;
    static GMutex lock;
    struct stat file = {0};

    fstat(fd, &file);
    g_autofree char *key = g_strdup_printf(
        "%ju %ju %jd %jd.%ld %s", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino,
        (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec, name ?: "");
    g_mutex_lock(&lock);
    bool is_known = g_strv_contains(passed, key);
    g_mutex_unlock(&lock);
    if (is_known || !run_trial(fd, name))
        return is_known;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const char **slot = &passed[n_passed++ % MOST_REMEMBERED];
    g_free((char *)*slot);
    *slot = g_steal_pointer(&key);
    return true;
}
