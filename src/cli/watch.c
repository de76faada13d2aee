/* --watch. GFileMonitor holds events back for longer than a rebuild takes, so this uses inotify. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "cli.h"

/* An editor saves in several steps. */
#define SETTLE_MS 3
/* After a change, a run gets this long to finish, since cancelling it also ends the worker. */
#define GRACE_MS 500

typedef struct {
    const CliInvocation *invocation;
    int inotify;
    int run_ended;     /* an eventfd */
    GHashTable *files; /* "WATCH/NAME", where WATCH is the number of the folder's watch */
    bool has_changed;
} Watch;

static bool is_readable(int fd, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) > 0;
}

static bool is_output(const AgogeSettings *settings, const char *path)
{
    g_autofree char *full = g_canonicalize_filename(path, NULL);

    for (const char *const *name = agoge_settings_get_list(settings, "output"); *name; name++) {
        g_autofree char *output =
            g_canonicalize_filename(agoge_settings_get_named(settings, "output", *name), NULL);
        if (g_str_equal(full, output))
            return true;
    }
    return false;
}

/* Watches the path, and what it links to. Folders are watched, because editors replace a file in
 * place of writing to it. */
static void add_path(Watch *watch, const AgogeSettings *settings, const char *path)
{
    /* A run that rewrites its own input would start the next one, without end. */
    if (!path || is_output(settings, path))
        return;

    g_autofree char *target = realpath(path, NULL);
    for (const char **file = (const char *[]){path, target, NULL}; *file; file++) {
        g_autofree char *folder = g_path_get_dirname(*file);
        g_autofree char *name = g_path_get_basename(*file);
        int number = inotify_add_watch(watch->inotify, folder, IN_CLOSE_WRITE | IN_MOVED_TO);
        if (number >= 0)
            g_hash_table_add(watch->files, g_strdup_printf("%d/%s", number, name));
    }
}

static void read_changes(Watch *watch)
{
    _Alignas(struct inotify_event) char buffer[4096];
    ssize_t length = read(watch->inotify, buffer, sizeof buffer);

    for (ssize_t at = 0; at < length;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
        g_autofree char *key = g_strdup_printf("%d/%s", event->wd, event->len ? event->name : "");
        watch->has_changed |= g_hash_table_contains(watch->files, key);
        at += (ssize_t)(sizeof *event + event->len);
    }
}

/* Returns on a change, or when `other_fd` is readable. */
static void await_change(Watch *watch, int other_fd)
{
    struct pollfd fds[] = {{.fd = watch->inotify, .events = POLLIN},
                           {.fd = other_fd, .events = POLLIN}};

    while (!watch->has_changed && !fds[1].revents) {
        if (poll(fds, G_N_ELEMENTS(fds), -1) > 0 && fds[0].revents)
            read_changes(watch);
    }
}

/* An edit must be able to end an endless kernel. */
static gpointer stop_run_on_change(gpointer data)
{
    Watch *watch = data;

    await_change(watch, watch->run_ended);
    if (!is_readable(watch->run_ended, GRACE_MS))
        g_cancellable_cancel(watch->invocation->cancellable);
    return NULL;
}

static void perform_once(Watch *watch)
{
    const CliInvocation *invocation = watch->invocation;
    g_autoptr(AgogeJob) job = agoge_job_new(invocation->session, invocation->settings);
    GThread *thread = g_thread_new("watch", stop_run_on_change, watch);
    eventfd_t count;

    cli_perform(invocation, job);
    eventfd_write(watch->run_ended, 1);
    g_thread_join(thread);
    eventfd_read(watch->run_ended, &count);
    for (const char *const *path = agoge_result_get_files(agoge_job_get_result(job)); *path; path++)
        add_path(watch, agoge_job_get_settings(job), *path);
}

int cli_watch(const CliInvocation *invocation)
{
    const AgogeSettings *settings = invocation->settings;
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Watch watch = {invocation, inotify_init1(IN_CLOEXEC), eventfd(0, EFD_CLOEXEC), files};

    if (watch.inotify < 0 || watch.run_ended < 0) {
        fprintf(stderr, "agoge: error: cannot watch files: %s\n", g_strerror(errno));
        return 2;
    }
    add_path(&watch, settings, agoge_settings_get_source_path(settings));
    /* A value may name a file that is missing or unreadable so far. */
    for (const char *const *name = agoge_settings_get_value_names(settings); *name; name++)
        add_path(&watch, settings, agoge_settings_get_value(settings, *name));

    int interrupt_fd = g_cancellable_get_fd(invocation->cancellable);
    while (!cli_is_interrupted()) {
        perform_once(&watch);
        g_cancellable_reset(invocation->cancellable);
        if (cli_is_interrupted())
            break;
        if (!watch.has_changed)
            fputs("agoge: watching for changes; Ctrl-C ends\n", stderr);
        await_change(&watch, interrupt_fd);
        while (is_readable(watch.inotify, SETTLE_MS))
            read_changes(&watch);
        watch.has_changed = false;
    }
    g_cancellable_release_fd(invocation->cancellable);
    close(watch.inotify);
    close(watch.run_ended);
    return 0;
}
