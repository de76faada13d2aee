#include "tools/tune/journal.h"

#include <agoge/project.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "api/job/winner-store.h"
#include "cache/cache.h"
#include "model/error.h"
#include "tools/bench/timing.h"

#define ENTRY_VARIANT "(sssad)" /* label, status, failure, each step's milliseconds */

struct AgogeJournal {
    char *path;
    GHashTable *entries; /* label -> GVariant */
};

/* These count by their text, so saving one again unchanged loses nothing. */
static bool is_text(const AgogeJob *job, const char *path)
{
    const AgogeSource *source;
    bool is = agoge_is_project_path(path);

    for (unsigned i = 0; (source = agoge_job_get_source(job, i)); i++)
        is |= g_strv_contains(source->paths, path);
    return is;
}

static char *make_key(const AgogeJob *job, const char *const *files)
{
    static const char *const of_search[] = {"param",   "constraint", "budget", "exhaustive", "jobs",
                                            "untuned", "restart",    "output", "json"};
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

AgogeJournal *agoge_journal_open(const AgogeJob *job, const char *const *files)
{
    AgogeJournal *journal = g_new(AgogeJournal, 1);
    g_autofree char *key = make_key(job, files);
    g_autofree char *text = NULL;

    journal->path = g_build_filename(g_get_user_state_dir(), "agoge", "searches", key, NULL);
    journal->entries =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_variant_unref);
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(journal->path, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        /* A line that was cut short does not parse. */
        GVariant *entry = g_variant_parse(G_VARIANT_TYPE(ENTRY_VARIANT), *line, NULL, NULL, NULL);
        const char *label;
        if (!entry)
            continue;
        g_variant_get_child(entry, 0, "&s", &label);
        g_hash_table_replace(journal->entries, (gpointer)label, entry);
    }
    return journal;
}

void agoge_journal_free(AgogeJournal *journal)
{
    if (!journal)
        return;
    g_free(journal->path);
    g_hash_table_unref(journal->entries);
    g_free(journal);
}

bool agoge_journal_recall(const AgogeJournal *journal, AgogeTiming *timing,
                          const AgogeTiming *model)
{
    GVariant *entry = g_hash_table_lookup(journal->entries, timing->label);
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

bool agoge_journal_add(AgogeJournal *journal, const AgogeTiming *timing, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(journal->path);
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
    int fd = open(journal->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    bool is_written = (fd >= 0 && write(fd, line, strlen(line)) == (ssize_t)strlen(line)) ||
                      agoge_fail_errno(error, "cannot write into %s", folder);
    if (fd >= 0)
        close(fd);
    return is_written;
}

void agoge_journal_erase(AgogeJournal *journal)
{
    g_unlink(journal->path);
    g_hash_table_remove_all(journal->entries);
}
