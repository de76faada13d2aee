/* The minimum, maximum, mean and deviation of the focused component. */
#pragma once

#include "work.h"

GtkWidget *agoge_statistics_bar_new(void);

/* NULL hides the bar. */
void agoge_statistics_bar_show(GtkWidget *bar, const AgogeFocus *focus);
