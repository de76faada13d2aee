/* A small preview of an argument's picture file, read in the background. Hidden if there is none.
 */
#pragma once

#include <adwaita.h>
#include <agoge/unstable.h>

GtkImage *agoge_thumbnail_new(void);

/* `value` is as on the command line, or NULL. */
void agoge_thumbnail_show(GtkImage *thumbnail, const char *value);
