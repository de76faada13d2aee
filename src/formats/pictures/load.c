#include "formats/module.h"
#include "formats/pictures/picture.h"

#define SYMBOL "agoge_get_picture_module"

const AgogePictureModule *agoge_picture_module_load(const char *coder, GError **error)
{
    static AgogeModuleSlot tiff = {"agoge-tiff.so", SYMBOL, "libtiff", "libtiff-dev"};
    static AgogeModuleSlot magick = {"agoge-magick.so", SYMBOL, "MagickWand", "libmagickwand-dev"};
    static AgogeModuleSlot jpeg2000 = {"agoge-jpeg2000.so", SYMBOL, "OpenJPEG", "libopenjp2-7-dev"};

    if (g_str_equal(coder, "Netpbm"))
        return &agoge_netpbm_module;
    if (g_str_equal(coder, "TGA"))
        return &agoge_tga_module;
    if (g_str_equal(coder, "TIFF"))
        return agoge_module_slot_load(&tiff, coder, error);
    return agoge_module_slot_load(g_str_equal(coder, "JPEG 2000") ? &jpeg2000 : &magick, coder,
                                  error);
}
