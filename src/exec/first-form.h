/* The form that a kernel has from its first launch on. It is the text as written if every access is
 * proven to stay inside, the grid is not cut, the driver has no fault that the kernel would meet,
 * and `restrict` would change nothing. Otherwise it is a variant with a build of its own. */
#pragma once

#include "exec/variant.h"
#include "speed/form.h"

typedef struct {
    unsigned part;
    AgogeRewrite *rewrite; /* the module's; NULL for the text as written */
    GBytes *code;          /* of that, in a .clbin */
    bool *is_checked;      /* by site; NULL if none is */
    bool has_local_spare;
    char *defines;

    bool may_change; /* for speed; the rest is set only then */
    bool is_for_speed_alone;
    AgogeLaunchFacts facts;
    AgogeParamSet restricts;
    const char *obstacle; /* to more of those, or NULL */
} AgogeFirstForm;

/* For one part's launch of a task. It builds nothing. */
bool agoge_first_form_choose(AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                             AgogeFirstForm *form, GError **error);
void agoge_first_form_clear(AgogeFirstForm *form);

/* A build that may not have finished. */
AgogeBuild *agoge_first_form_build(AgogeExecutor *executor, const AgogeTask *task,
                                   const AgogeFirstForm *form, GError **error);

/* The grid of the part's band, with a local size for that build (may be NULL) if Agoge chooses one.
 * Its `local_why` is NULL otherwise. */
AgogeGrid agoge_first_form_get_grid(const AgogeTask *task, const AgogeFirstForm *form,
                                    const AgogeBuild *build);

/* Waits for that build, and gives the grid too. If the driver refuses what was changed for speed
 * alone, the form becomes the text as written. */
AgogeLaunch *agoge_first_form_launch(AgogeExecutor *executor, const AgogeTask *task,
                                     AgogeFirstForm *form, AgogeBuild *build, AgogeGrid *grid,
                                     GError **error);

/* hot/forms.c: why it will never be in tiles, even with no bounds checks; or NULL. */
const char *agoge_first_form_explain_no_tiles(const AgogeFirstForm *first);

/* speed-report.c: how far a task that has been launched has come with its forms. */
typedef struct {
    const AgogeForm *form;                 /* the settled one that it is in, or NULL */
    bool may_get_tiles, may_get_constants; /* in a trial that is still to come */
} AgogeSpeedState;

AgogeSpeedState agoge_executor_get_speed(AgogeExecutor *executor, const AgogeTask *task);

/* The parameters of a task that share memory with another, where one of the two is written. */
AgogeParamSet agoge_executor_find_overlaps(const AgogeExecutor *executor, const AgogeTask *task);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeFirstForm, agoge_first_form_clear)
