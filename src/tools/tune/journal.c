/* The variants that an unfinished search has measured, one a line, under the XDG state folder. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "api/job/winner.h"
#include "cache/cache.h"
#include "model/diagnostic.h"
#include "tools/tune/search.h"

#define ENTRY_VARIANT "(sssad)" /* label, status, failure, each step's milliseconds */

/* These count by their text, so saving one again unchanged loses nothing. */
static bool is_text(const AgogeJob *job, const char *path)
{
    const AgogeSource *source;
    bool is = agoge_is_project_path(path);

    for (unsigned i = 0; (source = agoge_job_get_source(job, i)); i++)
        is |= g_strv_contains(source->paths, path);
    return is;
}

/* If an input, the source or a setting that matters changes, that is another journal. */
static char *make_key(const AgogeJob *job, const char *const *files)
{
    static const char *const of_search[] = {"param", "constraint", "budget",  "exhaustive",
                                            "jobs",  "untuned",    "restart", "output",
                                            "view",  "json"};
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(agoge_job_get_settings(job));
    g_autoptr(GString) stamps = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(of_search); i++)
        agoge_settings_set(settings, of_search[i], NULL, NULL);
    for (GStatBuf file; *files; files++) {
        if (!is_text(job, *files) && g_stat(*files, &file) == 0)
            g_string_append_printf(stamps, "%jd %jd.%ld ", (intmax_t)file.st_size,
                                   (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    }
    g_autofree char *line = agoge_settings_to_command_line(settings, "tune");
    g_autofree char *texts = agoge_job_digest_texts(job);
    return agoge_cache_key(line, texts, stamps->str, agoge_job_get_device(job)->name,
                           agoge_job_get_device(job)->driver_version, NULL);
}

void agoge_journal_open(AgogeSearch *search)
{
    g_autofree char *key = make_key(search->job, agoge_result_get_files(search->reference));
    char *path = g_build_filename(g_get_user_state_dir(), "agoge", "searches", key, NULL);
    g_autofree char *text = NULL;

    search->journal_path = path;
    search->journal =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_variant_unref);
    if (agoge_settings_get_options(search->settings)->restarts)
        g_unlink(path);
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        /* A line that was cut short does not parse. */
        GVariant *entry = g_variant_parse(G_VARIANT_TYPE(ENTRY_VARIANT), *line, NULL, NULL, NULL);
        const char *label;
        if (!entry)
            continue;
        g_variant_get_child(entry, 0, "&s", &label);
        g_hash_table_replace(search->journal, (gpointer)label, entry);
    }
}

bool agoge_journal_recall(const AgogeSearch *search, AgogeTiming *timing)
{
    const AgogeTiming *model = search->leader; /* for the steps' names */
    GVariant *entry = g_hash_table_lookup(search->journal, timing->label);
    g_autofree AgogeStepTiming *steps = g_memdup2(model->steps, model->n_steps * sizeof *steps);
    g_autoptr(GVariantIter) times = NULL;
    const char *status;
    const char *failure;

    if (!entry)
        return false;
    g_variant_get(entry, "(&s&s&sad)", NULL, &status, &failure, &times);
    for (size_t i = 0; i < model->n_steps; i++)
        g_variant_iter_next(times, "d", &steps[i].kernel_ms);
    timing->is_resumed = true;
    timing->status = g_intern_string(status);
    if (*failure)
        timing->failure = g_strdup(failure);
    else
        agoge_timing_add_sample(timing, steps, model->n_steps);
    return true;
}

void agoge_journal_add(const AgogeSearch *search, const AgogeTiming *timing)
{
    g_autofree char *folder = g_path_get_dirname(search->journal_path);
    g_autofree char *label = g_utf8_make_valid(timing->label, -1);
    g_autofree char *failure = g_utf8_make_valid(timing->failure ? timing->failure : "", -1);
    GVariantBuilder times = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("ad"));

    for (size_t i = 0; i < timing->n_steps; i++)
        g_variant_builder_add(&times, "d", timing->steps[i].kernel_ms);
    g_autoptr(GVariant) entry =
        g_variant_ref_sink(g_variant_new(ENTRY_VARIANT, label, timing->status, failure, &times));
    g_autofree char *text = g_variant_print(entry, FALSE);
    g_autofree char *line = g_strconcat("\n", text, NULL);

    g_mkdir_with_parents(folder, 0700);
    int fd = open(search->journal_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0 || write(fd, line, strlen(line)) != (ssize_t)strlen(line))
        agoge_diagnostics_add(search->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                              "this search will not be able to resume: cannot write into %s: %s",
                              folder, g_strerror(errno));
    if (fd >= 0)
        close(fd);
}
