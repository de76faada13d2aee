#include "formats/module.h"

#include <agoge/unstable/support.h>
#include <dlfcn.h>

#include "model/error.h"

static const void *open_module(const AgogeModuleSlot *slot, const char *kind, GError **error)
{
    g_autofree char *path = agoge_find_program(slot->file);
    void *handle = path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    const void *(*get)(void) = handle ? dlsym(handle, slot->symbol) : NULL;
    if (get)
        return get();

    return agoge_fail_null(
        error, AGOGE_ERROR_MISSING,
        "%s files need %s (%s: %s); install %s and build Agoge again, or use .npy", kind,
        slot->library, slot->file, path ? dlerror() : "not found", slot->package);
}

const void *agoge_module_slot_load(AgogeModuleSlot *slot, const char *kind, GError **error)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    if (!slot->loaded)
        slot->loaded = open_module(slot, kind, error);
    return slot->loaded;
}
