/* One argument in the table: what it is, its value, and why. */
#pragma once

#include <adwaita.h>

#include "run/setup.h"

GtkListBoxRow *agoge_argument_row_new(AgogeSetup *setup, const AgogeParam *param);

/* Whether a row made for `param` would be the same. */
bool agoge_argument_row_fits(GtkListBoxRow *row, const AgogeParam *param);

/* Shows the setup's latest plan. */
void agoge_argument_row_refresh(GtkListBoxRow *row);
