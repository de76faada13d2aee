/* The profile that the window shows, with the step and the access that are chosen in it. */
#pragma once

#include "profile/hot-lines.h"

/* Signals: "replaced", when there is another profile, or none; and "changed", after that too, and
 * when the choice changes or the profile goes out of date. */
#define AGOGE_TYPE_PROFILE_BROWSER (agoge_profile_browser_get_type())
G_DECLARE_FINAL_TYPE(AgogeProfileBrowser, agoge_profile_browser, AGOGE, PROFILE_BROWSER, GObject)

/* Other files only read the fields. */
struct _AgogeProfileBrowser {
    GObject parent_instance;

    AgogeResult *result; /* holds the profile; these are all NULL if there is none */
    const AgogeProfile *profile;
    GPtrArray *hot_lines;
    const AgogeProfiledKernel *kernel;
    const AgogeProfiledAccess *access; /* of that kernel; NULL if it has none */
    bool is_outdated;
};

/* Shows the latest profile of a setup, which may be NULL. */
void agoge_profile_browser_show(AgogeProfileBrowser *self, AgogeSetup *setup);

/* Finds the profile's lines in a tab, unless its text may differ from what `setup` profiled. */
void agoge_profile_browser_bind(AgogeProfileBrowser *self, AgogeSetup *setup,
                                AgogeTextDocument *document);

void agoge_profile_browser_choose_access(AgogeProfileBrowser *self,
                                         const AgogeProfiledAccess *access);

/* With its access at `place`, if that is not NULL and has one. */
void agoge_profile_browser_choose_kernel(AgogeProfileBrowser *self,
                                         const AgogeProfiledKernel *kernel,
                                         const AgogePlace *place);

/* Chooses the access at the cursor, and another step if this one lacks the cursor's line. */
void agoge_profile_browser_follow_cursor(AgogeProfileBrowser *self, AgogeTextDocument *document);
