/* What the files that give advice share. */
#pragma once

#include "tools/profile/profile.h"

/* Whether one of Agoge's own passes does what an advice asks for. */
typedef enum {
    AGOGE_CURE_NONE,
    AGOGE_CURE_WHEN_HOT,
    AGOGE_CURE_IN_PART,
    AGOGE_CURE_DONE,
} AgogeCure;

typedef struct {
    const char *kind;
    const char *subject; /* advice of one kind and subject is given once, where it saves most */
    AgogePlace place;
    AgogeCost saving;
    AgogeCure cure;
    bool is_for_gpu;     /* its words fit no other device */
    bool is_last_resort; /* its saving is no more than the time that nothing explains */
} AgogeFlaw;

typedef struct {
    const AgogeKernelStudy *study;
    GArray *flaws; /* with their messages */
} AgogeAdviser;

void agoge_advise(AgogeAdviser *adviser, const AgogeFlaw *flaw, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

AgogeCure agoge_choose_cure(bool is_done, bool will_be_tried);

void agoge_advise_on_accesses(AgogeAdviser *adviser);
void agoge_advise_on_arithmetic(AgogeAdviser *adviser);
void agoge_advise_on_launch(AgogeAdviser *adviser);
