#include <agoge/base.h>

#include "config.h"

const char *agoge_get_version(void)
{
    return AGOGE_VERSION;
}
