/* The pages of settings. */
#pragma once

#include <adwaita.h>

#include "run/planner.h"

/* A stack with all the pages. `choice` is borrowed. */
AdwViewStack *agoge_forms_new(const AgogeDeviceChoice *choice);

/* Loading builds the pages anew; `setup` is borrowed, and may be NULL. Refreshing shows its latest
 * plan. A page does neither until it is on the screen. */
void agoge_forms_load(AdwViewStack *forms, AgogeSetup *setup);
void agoge_forms_refresh(AdwViewStack *forms);

/* Only the pages that show the times of the latest result. */
void agoge_forms_refresh_times(AdwViewStack *forms);
