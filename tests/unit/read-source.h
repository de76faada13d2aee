/* What the tests of the analyzer share. */
#pragma once

#include <ftw.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

#include "model/diagnostic.h"
#include "model/signature.h"
#include "source/analyzer.h"

static inline AgogeSettings *make_settings(const char *path, const char *text, const char *options)
{
    AgogeSettings *settings = agoge_settings_new();

    agoge_settings_set_source(settings, path, text);
    g_assert_true(agoge_settings_set(settings, "options", options, NULL));
    return settings;
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *at)
{
    return remove(path);
}

/* Runs the tests in a new folder, with an empty cache. */
static inline int run_in_scratch_folder(void)
{
    g_autofree char *folder = g_dir_make_tmp("agoge-test-XXXXXX", NULL);

    g_assert_cmpint(g_chdir(folder), ==, 0);
    g_setenv("XDG_CACHE_HOME", folder, TRUE);
    int status = g_test_run();
    g_assert_cmpint(nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS), ==, 0);
    return status;
}

static inline void write_file(const char *path, const char *text)
{
    g_autofree char *dir = g_path_get_dirname(path);

    g_assert_cmpint(g_mkdir_with_parents(dir, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static inline AgogeSignature *read_with(AgogeAnalyzer *analyzer, const char *path, const char *text,
                                        const char *options, const AgogeDevice *device)
{
    g_autoptr(GError) error = NULL;

    g_autoptr(AgogeSettings) settings = make_settings(path, text, options);
    g_autoptr(AgogeSource) source = agoge_source_load(settings, &error);
    g_assert_no_error(error);
    AgogeSignature *signature = agoge_analyzer_read(analyzer, source, device, NULL, &error);
    g_assert_no_error(error);
    return signature;
}

/* One line for each diagnostic: "FILE:LINE:COLUMN: SEVERITY: MESSAGE". */
static inline char *list_diagnostics(const AgogeSignature *signature)
{
    const AgogeDiagnostics *list = agoge_signature_get_diagnostics(signature);
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < agoge_diagnostics_get_count(list); i++) {
        AgogeDiagnostic item = *agoge_diagnostics_get(list, i);
        item.source_line = NULL;
        g_autofree char *line = agoge_diagnostic_to_text(&item);
        g_string_append(text, line);
    }
    return g_string_free(text, FALSE);
}

/* Kills the analyzers that this test has started. */
static inline void kill_children(void)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid());
    g_autofree char *list = NULL;

    if (!g_file_get_contents(path, &list, NULL, NULL)) {
        g_test_skip("this system does not list a process's children");
        return;
    }
    g_auto(GStrv) children = g_strsplit(g_strstrip(list), " ", -1);
    g_assert_nonnull(children[0]);
    for (char **child = children; *child; child++) {
        pid_t pid = (pid_t)g_ascii_strtoll(*child, NULL, 10);
        g_assert_true(pid > 0 && kill(pid, SIGKILL) == 0);
    }
}
