#include "project/file.h"

#include <agoge/unstable/look.h>
#include <string.h>

#include "formats/format.h"
#include "model/error.h"
#include "model/text.h"

static const char *const variants[] = {"[cpu]", "[gpu]", "[accelerator]", NULL};

void agoge_project_file_free(AgogeProjectFile *file)
{
    agoge_pipeline_unref(file->pipeline);
    g_key_file_unref(file->keys);
    g_hash_table_unref(file->lines);
    g_free(file);
}

static unsigned line_of(const AgogeProjectFile *file, const char *group, const char *key)
{
    g_autofree char *name = g_strconcat(group, "\n", key, NULL);
    return GPOINTER_TO_UINT(g_hash_table_lookup(file->lines, name));
}

/* GKeyFile would let the later of two equal names win without a word. */
static bool note_line(AgogeProjectFile *file, const char *group, const char *key,
                      const AgogePlace *place, GError **error)
{
    unsigned earlier = line_of(file, group, key);
    if (earlier)
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place, "'%s' is already on line %u",
                             key ? key : group, earlier);
    g_hash_table_insert(file->lines, g_strconcat(group, "\n", key, NULL),
                        GUINT_TO_POINTER(place->line));
    return true;
}

/* Each line is tried alone, because GKeyFile's errors name no line. */
static bool check_key_line(const char *line, const char *key, const AgogePlace *place,
                           GError **error)
{
    const char *variant = strchr(key, '[');
    if (variant && !g_strv_contains(variants, variant))
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place,
                             "%s: a variant is [cpu], [gpu] or [accelerator]", key);

    g_autoptr(GKeyFile) keys = g_key_file_new();
    g_autofree char *text = g_strconcat("[g]\n", line, NULL);
    if (!g_key_file_load_from_data(keys, text, -1, G_KEY_FILE_KEEP_TRANSLATIONS, NULL))
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place, "'%s' cannot be a key", key);

    g_autoptr(GError) failure = NULL;
    g_strfreev(g_key_file_get_string_list(keys, "g", key, NULL, &failure));
    return !failure || agoge_fail_at(error, AGOGE_ERROR_INPUT, place,
                                     "%s: a backslash is written \\\\, and paths take /", key);
}

static bool scan_line(AgogeProjectFile *file, const char *line, char **group,
                      const AgogePlace *place, GError **error)
{
    size_t length = strlen(line);

    if (length == 0 || *line == '#')
        return true;
    if (*line == '[' && length > 2 && strpbrk(line + 1, "[]") == line + length - 1) {
        g_free(*group);
        *group = g_strndup(line + 1, length - 2);
        return note_line(file, *group, NULL, place, error);
    }
    if (!*group)
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place, "a project starts with [project]");
    if (*line == '[' || !strchr(line, '='))
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place,
                             "this line is not a [group], a KEY=VALUE or a # comment");

    g_autofree char *key = g_strstrip(g_strndup(line, strcspn(line, "=")));
    return check_key_line(line, key, place, error) && note_line(file, *group, key, place, error);
}

AgogeProjectFile *agoge_project_file_new(const char *path, const char *text, const char *variant,
                                         GError **error)
{
    g_autoptr(AgogeProjectFile) file = g_new(AgogeProjectFile, 1);
    *file =
        (AgogeProjectFile){agoge_pipeline_new(path, text), g_key_file_new(),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), variant};
    g_autofree char *utf8 = agoge_to_utf8(text, -1);
    g_auto(GStrv) lines = g_strsplit(utf8, "\n", -1);
    g_autofree char *group = NULL;

    for (unsigned i = 0; lines[i]; i++) {
        if (!scan_line(file, g_strstrip(lines[i]), &group, &(AgogePlace){path, i + 1, 1}, error))
            return NULL;
    }

    g_autofree char *stripped = g_strjoinv("\n", lines);
    g_autoptr(GError) failure = NULL;
    if (!g_key_file_load_from_data(file->keys, stripped, -1,
                                   G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS,
                                   &failure)) {
        agoge_fail_at(error, AGOGE_ERROR_INPUT, &(AgogePlace){path}, "%s", failure->message);
        return NULL;
    }
    return g_steal_pointer(&file);
}

/* The key as the file spells it, or NULL if it is not there. */
static char *spell_key(const AgogeProjectFile *file, const char *group, const char *key)
{
    g_autofree char *special = file->variant ? g_strdup_printf("%s[%s]", key, file->variant) : NULL;

    if (special && line_of(file, group, special))
        return g_steal_pointer(&special);
    return line_of(file, group, key) ? g_strdup(key) : NULL;
}

char **agoge_project_file_get_keys(const AgogeProjectFile *file, const char *group)
{
    g_auto(GStrv) all = g_key_file_get_keys(file->keys, group, NULL, NULL);
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();

    for (char **spelled = all; spelled && *spelled; spelled++) {
        g_autofree char *key = g_strndup(*spelled, strcspn(*spelled, "["));
        g_autofree char *winner = spell_key(file, group, key);
        if (g_strcmp0(winner, *spelled) == 0)
            g_strv_builder_add(keys, key);
    }
    return g_strv_builder_end(keys);
}

char *agoge_project_file_get(const AgogeProjectFile *file, const char *group, const char *key)
{
    g_autofree char *spelled = spell_key(file, group, key);
    if (!spelled)
        return NULL;

    char *text = g_key_file_get_string(file->keys, group, spelled, NULL);
    return text ? text : g_key_file_get_value(file->keys, group, spelled, NULL);
}

char **agoge_project_file_get_list(const AgogeProjectFile *file, const char *group, const char *key)
{
    g_autofree char *spelled = spell_key(file, group, key);
    if (!spelled)
        return NULL;

    /* The spaces around each unescaped ; go before the escapes are read, so that \s stays. */
    g_autofree char *raw = g_key_file_get_value(file->keys, group, spelled, NULL);
    g_autoptr(GRegex) separator =
        g_regex_new("\\\\.(*SKIP)(*FAIL)|\\s*;\\s*", G_REGEX_RAW, 0, NULL);
    g_autofree char *tight = g_regex_replace_literal(separator, raw ?: "", -1, 0, ";", 0, NULL);
    g_autoptr(GKeyFile) keys = g_key_file_new();

    g_key_file_set_value(keys, "g", "k", tight);
    char **items = g_key_file_get_string_list(keys, "g", "k", NULL, NULL);
    return items ? items : g_new0(char *, 1);
}

AgogeKey *agoge_key_read(const AgogeProjectFile *file, const char *group, const char *name)
{
    char *text = name ? agoge_project_file_get(file, group, name) : g_strdup(group);
    if (!text)
        return NULL;

    g_autofree char *spelled = name ? spell_key(file, group, name) : NULL;
    AgogeKey *key = g_new(AgogeKey, 1);
    *key = (AgogeKey){.label = g_strconcat("[", group, "]", name ? " " : "", name, NULL),
                      .place = {file->pipeline->path, line_of(file, group, spelled), 1},
                      .name = g_strdup(name && strchr(name, '.') ? strchr(name, '.') + 1 : name),
                      .text = text};
    g_ptr_array_add(file->pipeline->keys, key);
    return key;
}

char *agoge_path_from_project(const char *path, const char *project)
{
    g_autofree char *folder = g_path_get_dirname(project);

    if (g_path_is_absolute(path) || g_str_equal(folder, "."))
        return g_strdup(path);
    return g_build_filename(folder, path, NULL);
}

char *agoge_path_into_project(const char *path, const char *project)
{
    g_autofree char *folder = g_path_get_dirname(project);
    g_autofree char *full_folder = g_canonicalize_filename(folder, NULL);
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    g_auto(GStrv) from = g_strsplit(full_folder + 1, "/", -1);
    g_auto(GStrv) to = g_strsplit(full_path + 1, "/", -1);

    size_t shared = 0;
    while (from[shared] && g_strcmp0(from[shared], to[shared]) == 0)
        shared++;
    /* Two paths that share only the root do not move together. */
    if (shared == 0 && from[0])
        return g_steal_pointer(&full_path);

    GString *relative = g_string_new(NULL);
    for (size_t i = shared; from[i]; i++)
        g_string_append(relative, "../");
    g_autofree char *rest = g_strjoinv("/", to + shared);
    g_string_append(relative, *rest ? rest : ".");
    return g_string_free(relative, FALSE);
}

char *agoge_move_paths(const char *option, const char *text, AgogePathMove move,
                       const char *project)
{
    if (option && !g_str_equal(option, "expect")) {
        bool is_path = *text && (g_str_equal(option, "include") ||
                                 g_strv_contains(agoge_get_saving_options(), option));
        return is_path ? move(text, project) : g_strdup(text);
    }

    /* Without the argument's type, only the extension tells a path from a word. */
    bool has_prefix = g_str_has_prefix(text, "file:");
    if (!has_prefix && (g_str_has_prefix(text, "text:") || !agoge_path_is_readable(text)))
        return g_strdup(text);
    g_autofree char *path = move(has_prefix ? text + strlen("file:") : text, project);
    return g_strconcat(has_prefix || strchr(path, ':') ? "file:" : "", path, NULL);
}

bool agoge_paths_are_equal(const char *a, const char *b)
{
    g_autofree char *first = g_canonicalize_filename(a, NULL);
    g_autofree char *second = g_canonicalize_filename(b, NULL);
    return g_str_equal(first, second);
}

bool agoge_list_has_stem(const char *const *list, const char *stem, const char *ends)
{
    for (; *list; list++) {
        if (strcspn(*list, ends) == strlen(stem) && g_str_has_prefix(*list, stem))
            return true;
    }
    return false;
}
