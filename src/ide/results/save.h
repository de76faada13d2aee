#pragma once

#include <gtk/gtk.h>

#include "subject.h"

/* Asks for a file, and writes the array to it off the main thread. What comes of it is a toast. */
void agoge_save_subject(GtkWidget *view, AgogeSubject *subject);
