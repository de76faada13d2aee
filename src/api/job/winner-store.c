#include "api/job/winner.h"

#include <stdlib.h>
#include <string.h>

#include "api/job/private.h"
#include "model/diagnostic.h"
#include "model/error.h"

/* The options of a variant, each of which is a key with a list. */
static const char *const stored[] = {"define", "constraint", "global", "local", "step-local", NULL};

void agoge_winner_free(AgogeWinner *winner)
{
    if (!winner)
        return;
    g_free(winner->label);
    agoge_settings_free(winner->variant);
    g_free(winner->problem);
    g_strfreev(winner->usual_defines);
    g_strfreev(winner->steps);
    g_free(winner);
}

static void digest_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)(text ? text : ""),
                      text ? (gssize)strlen(text) + 1 : 1);
}

char *agoge_job_digest_texts(const AgogeJob *job)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);

    for (unsigned i = 0; i < job->n_modules; i++) {
        const AgogeSource *source = job->modules[i].source;
        for (size_t j = 0; source->paths[j]; j++)
            digest_text(digest, source->texts[j]);
    }
    if (agoge_settings_has_steps(job->settings))
        digest_text(digest, agoge_settings_get_pipeline(job->settings)->text);
    return g_strdup(g_checksum_get_string(digest));
}

static char *find_store(const AgogeJob *job)
{
    const char *path = job->modules->source->path;
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, real ? real : path, -1);

    return g_build_filename(g_get_user_data_dir(), "agoge", "tuned", key, NULL);
}

/* Other constants and flags make another program, which the winner was never checked in. */
static char *name_group(const AgogeJob *job, const char *kernel)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    bool has_steps = agoge_settings_has_steps(job->settings);
    g_autofree char *project =
        has_steps ? realpath(agoge_settings_get_pipeline(job->settings)->path, NULL) : NULL;

    digest_text(digest, job->device->name);
    digest_text(digest, job->device->platform_name);
    digest_text(digest, project);
    digest_text(digest, kernel);
    for (const char *const *option = job->modules->source->options; *option; option++)
        digest_text(digest, g_str_has_prefix(*option, "-I") ? "-I" : *option);
    return g_strndup(g_checksum_get_string(digest), 32);
}

static char **get_list(GKeyFile *file, const char *group, const char *key)
{
    char **list = g_key_file_get_string_list(file, group, key, NULL, NULL);
    return list ? list : g_new0(char *, 1);
}

/* Not for an editor's unsaved text, since the edit may yet be undone. */
static void drop_stale(AgogeJob *job, GKeyFile *file, const char *path, const char *group)
{
    if (agoge_settings_get_source_text(job->settings))
        return;
    g_key_file_remove_group(file, group, NULL);
    g_key_file_save_to_file(file, path, NULL);
    agoge_diagnostics_add(job->context.result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                          "the source has changed since it was tuned, so the tuned settings are "
                          "dropped; agoge tune finds new ones");
}

AgogeWinner *agoge_winner_load(AgogeJob *job)
{
    g_autofree char *path = find_store(job);
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL) ||
        !agoge_job_choose_devices(job, NULL) || job->devices->len > 1)
        return NULL;

    g_autofree char *group = name_group(job, agoge_job_get_options(job)->kernel);
    g_autofree char *saved_texts = g_key_file_get_string(file, group, "texts", NULL);
    g_autofree char *label = g_key_file_get_string(file, group, "label", NULL);
    if (!saved_texts || !label)
        return NULL;
    g_autofree char *texts = agoge_job_digest_texts(job);
    if (!g_str_equal(texts, saved_texts)) {
        drop_stale(job, file, path, group);
        return NULL;
    }

    g_autoptr(AgogeWinner) winner = g_new(AgogeWinner, 1);
    *winner = (AgogeWinner){g_steal_pointer(&label),
                            agoge_settings_new(),
                            g_key_file_get_boolean(file, group, "moves-grid", NULL),
                            g_key_file_get_string(file, group, "problem", NULL),
                            get_list(file, group, "usual-define"),
                            g_key_file_get_boolean(file, group, "had-remainder", NULL),
                            get_list(file, group, "step")};
    for (const char *const *option = stored; *option; option++) {
        g_auto(GStrv) items = get_list(file, group, *option);
        for (char **item = items; *item; item++) {
            if (!agoge_settings_set(winner->variant, *option, *item, NULL))
                return NULL;
        }
    }
    return g_steal_pointer(&winner);
}

static void set_list(GKeyFile *file, const char *group, const char *key, char **list)
{
    g_key_file_set_string_list(file, group, key, (const char *const *)list, g_strv_length(list));
}

static void put_option(GKeyFile *file, const char *group, const AgogeSettings *variant,
                       const char *option)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_null_terminated(1, g_free, TRUE);

    for (const char *const *item = agoge_settings_get_list(variant, option); *item; item++) {
        const char *size = agoge_settings_get_named(variant, option, *item);
        g_ptr_array_add(items, g_strjoin("=", *item, size, NULL));
    }
    set_list(file, group, option, (char **)items->pdata);
}

static void put_winner(GKeyFile *file, const AgogeJob *job, const char *kernel,
                       const AgogeWinner *winner)
{
    g_autofree char *group = name_group(job, kernel);
    g_autofree char *texts = agoge_job_digest_texts(job);

    g_key_file_remove_group(file, group, NULL);
    if (!winner)
        return;
    g_key_file_set_string(file, group, "device", job->device->name);
    g_key_file_set_string(file, group, "texts", texts);
    g_key_file_set_string(file, group, "label", winner->label);
    for (const char *const *option = stored; *option; option++)
        put_option(file, group, winner->variant, *option);
    g_key_file_set_boolean(file, group, "moves-grid", winner->moves_grid);
    g_key_file_set_string(file, group, "problem", winner->problem);
    set_list(file, group, "usual-define", winner->usual_defines);
    set_list(file, group, "step", winner->steps);
    g_key_file_set_boolean(file, group, "had-remainder", winner->had_remainder);
}

bool agoge_winner_save(const AgogeJob *job, const char *kernel, const AgogeWinner *winner,
                       GError **error)
{
    g_autofree char *path = find_store(job);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) failure = NULL;

    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL) && !winner)
        return true;
    put_winner(file, job, kernel, winner);
    /* A job looks before it knows its kernels, and the only kernel goes without a name too. */
    if (!agoge_settings_has_steps(job->settings) &&
        agoge_signature_get_n_kernels(job->context.result->signature) == 1)
        put_winner(file, job, NULL, winner);
    g_mkdir_with_parents(folder, 0700);
    return g_key_file_save_to_file(file, path, &failure) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "cannot save the winner: %s", failure->message);
}
