/* Loads the image modules. They stay loaded, since their libraries keep threads and state. */
#include <agoge/unstable/support.h>
#include <dlfcn.h>

#include "formats/pictures/picture.h"
#include "model/error.h"

typedef struct {
    const char *file;
    const char *library;
    const char *package;
    const AgogePictureModule *loaded;
} Slot;

static const AgogePictureModule *open_module(const Slot *slot, const char *coder, GError **error)
{
    g_autofree char *path = agoge_find_program(slot->file);
    void *handle = path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    const AgogePictureModule *(*get)(void) =
        handle ? dlsym(handle, "agoge_get_picture_module") : NULL;
    if (get)
        return get();

    return agoge_fail_null(
        error, AGOGE_ERROR_MISSING,
        "%s files need %s (%s: %s); install %s and build Agoge again, or use .npy", coder,
        slot->library, slot->file, path ? dlerror() : "not found", slot->package);
}

const AgogePictureModule *agoge_picture_module_load(const char *coder, GError **error)
{
    static Slot tiff = {"agoge-tiff.so", "libtiff", "libtiff-dev"};
    static Slot magick = {"agoge-magick.so", "MagickWand", "libmagickwand-dev"};
    static Slot jpeg2000 = {"agoge-jpeg2000.so", "OpenJPEG", "libopenjp2-7-dev"};
    static GMutex lock;

    if (g_str_equal(coder, "Netpbm"))
        return &agoge_netpbm_module;
    if (g_str_equal(coder, "TGA"))
        return &agoge_tga_module;

    Slot *slot = &magick;
    if (g_str_equal(coder, "TIFF"))
        slot = &tiff;
    else if (g_str_equal(coder, "JPEG 2000"))
        slot = &jpeg2000;
    g_mutex_lock(&lock);
    if (!slot->loaded)
        slot->loaded = open_module(slot, coder, error);
    const AgogePictureModule *module = slot->loaded;
    g_mutex_unlock(&lock);
    return module;
}
