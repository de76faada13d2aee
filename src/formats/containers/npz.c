/* NumPy's .npz: a zip archive of .npy files. */
#include <string.h>

#include "formats/containers/container.h"
#include "formats/module.h"
#include "formats/npy.h"
#include "model/error.h"

#define SUFFIX ".npy"

typedef struct {
    const AgogeZipModule *module;
    AgogeInput *input; /* NULL for a new archive */
    AgogeZipFile *zip;
    char *message;
} Archive;

static void archive_free(void *data)
{
    Archive *archive = data;

    if (archive->zip)
        archive->module->close(archive->zip);
    g_clear_pointer(&archive->input, agoge_input_free);
    g_free(archive->message);
    g_free(archive);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

static bool fail_over(const Archive *archive, const char *verb, const char *path, GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT, "cannot %s '%s': %s", verb, path, archive->message);
}

/* `path` is NULL for a new archive, and `to` is -1 for one that is only read. */
static Archive *archive_open(const char *path, int to, GError **error)
{
    static AgogeModuleSlot slot = {"agoge-zip.so", "agoge_get_zip_module", "libzip", "libzip-dev"};
    g_autofree char *file = path ? agoge_path_get_file(path) : NULL;
    g_autoptr(Archive) archive = g_new0(Archive, 1);

    archive->module = agoge_module_slot_load(&slot, ".npz", error);
    if (!archive->module || (file && !(archive->input = agoge_input_open(file, error))))
        return NULL;
    archive->zip = archive->module->open(file ? archive->input->fd : -1, to, &archive->message);
    return archive->zip || fail_over(archive, "read", file, error) ? g_steal_pointer(&archive)
                                                                   : NULL;
}

static char *remove_suffix(const char *name)
{
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, SUFFIX) ? strlen(SUFFIX) : 0));
}

static char *choose_member(const Archive *archive, const char *path, GError **error)
{
    g_auto(GStrv) entries = archive->module->list(archive->zip);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (char **entry = entries; *entry; entry++) {
        g_autofree char *name = remove_suffix(*entry);
        /* macOS adds a file of its own for each that it packs. */
        if (g_str_has_suffix(*entry, SUFFIX) && !g_str_has_prefix(*entry, "__MACOSX/"))
            g_strv_builder_add(builder, name);
    }

    g_auto(GStrv) names = g_strv_builder_end(builder);
    const char *given = agoge_path_get_member(path);
    g_autofree char *bare = given ? remove_suffix(given) : NULL;
    if (!given && names[0] && !names[1])
        return g_strdup(names[0]);
    if (given && g_strv_contains((const char *const *)names, given))
        return g_strdup(given);
    if (given && g_strv_contains((const char *const *)names, bare))
        return g_steal_pointer(&bare);
    agoge_fail_to_find_member(path, (const char *const *)names, error);
    return NULL;
}

static bool read_member(const AgogeInput *input, size_t offset, void *data, size_t size,
                        GError **error)
{
    const Archive *archive = input->member.owner;
    return archive->module->read(archive->zip, offset, data, size) ||
           fail_over(archive, "read", input->path, error);
}

static AgogeDecoder *open_npz(const AgogeReadRequest *request, AgogeSelection *selection,
                              GError **error)
{
    g_autoptr(Archive) archive = archive_open(request->path, -1, error);
    g_autofree char *name = archive ? choose_member(archive, request->path, error) : NULL;
    if (!name)
        return NULL;

    g_autofree char *entry = g_strconcat(name, SUFFIX, NULL);
    size_t size;
    if (!archive->module->pick(archive->zip, entry, &size)) {
        fail_over(archive, "read", request->path, error);
        return NULL;
    }
    AgogeMemberSource source = {read_member, archive_free, g_steal_pointer(&archive)};
    return agoge_npy_open(agoge_input_open_member(request->path, size, source, error), request,
                          error);
}

static char *identify_npz_member(const char *path)
{
    if (agoge_path_get_member(path))
        return remove_suffix(agoge_path_get_member(path));

    g_autoptr(Archive) archive = archive_open(path, -1, NULL);
    return archive ? choose_member(archive, path, NULL) : NULL;
}

static bool check_npz(const AgogeWriteRequest *request, const AgogeType *type,
                      const AgogeShape *shape, AgogeArrayFlags flags, GError **error)
{
    g_autoptr(Archive) archive =
        archive_open(agoge_container_exists(request->path) ? request->path : NULL, -1, error);
    return archive || agoge_blame(error, "cannot save into '%s': ", request->path);
}

/* A staged member is a .npy file. */
static bool merge_npz(const AgogeWriteRequest *request, const AgogeStagedMember *members,
                      size_t count, GError **error)
{
    g_autoptr(Archive) archive = archive_open(
        agoge_container_exists(request->path) ? request->path : NULL, request->fd, error);

    for (size_t i = 0; archive && i < count; i++) {
        g_autofree char *name =
            remove_suffix(agoge_path_get_member(members[i].path) ?: AGOGE_DEFAULT_MEMBER);
        g_autofree char *entry = g_strconcat(name, SUFFIX, NULL);
        if (!archive->module->put(archive->zip, entry, members[i].fd))
            return fail_over(archive, "write", members[i].path, error);
    }
    return archive && (archive->module->save(archive->zip) ||
                       fail_over(archive, "write", request->path, error));
}

const AgogeFormat agoge_format_npz = {
    .extensions = {"npz"},
    .check = check_npz,
    .has_columns = true,
    .open = open_npz,
    .start = agoge_npy_start,
    .merge = merge_npz,
    .identify_member = identify_npz_member,
};
