/* A document as something to run: the user's settings, and the latest that jobs found out. */
#pragma once

#include "document/document.h"
#include "run/outcome.h"

/* Signals: "edited" (const char *name), when the text, a setting, a header or an input changes,
 * with the argument's name if its value did, or "" if all did; "replaced", when settings change
 * other than through their form; "saved", after an edit that is one of a file on disk; and
 * "updated", after an outcome. */
#define AGOGE_TYPE_SETUP (agoge_setup_get_type())
G_DECLARE_FINAL_TYPE(AgogeSetup, agoge_setup, AGOGE, SETUP, GObject)

/* Other folders only read the fields. */
struct _AgogeSetup {
    GObject parent_instance;

    AgogeTextDocument *document;
    AgogeSettings *settings; /* the user's choices, without the source */
    bool has_edited_settings;
    bool is_closed; /* its tab is gone, though a job or a window may still hold it */

    /* Every edit makes a revision. The others are those of what is shown. */
    unsigned revision, plan_revision, run_revision, result_revision, profile_revision;

    char *project_path;     /* or NULL */
    AgogeSettings *project; /* as its file has it */
    GFileMonitor *project_monitor;
    bool owns_project; /* false for the copy of an example */

    /* The last good ones, or NULL. */
    AgogeSignature *signature;
    AgogeResult *planned;  /* for its plans alone */
    AgogeResult *profiled; /* for its profile alone */
    AgogeResult *result;
    bool is_result_of_loop;     /* and so of more iterations than the settings have */
    bool is_result_steered;     /* values, text or the mouse have changed on the way to it */
    uint64_t n_loop_iterations; /* that its loop has begun, which may be more than it shows */

    /* Of the last outcome. */
    GError *error;
    bool is_result_stale; /* that error has left no result of its own */
    GPtrArray *remarks;
    GStrv files; /* all that it read */
    GPtrArray *monitors;
};

AgogeSetup *agoge_setup_new(AgogeTextDocument *document);

/* As its tab closes. Drops the draft, and keeps the settings of a file with no project. */
void agoge_setup_close(AgogeSetup *self);

/* The open project that has this document as a step's source, or else `self`. */
AgogeSetup *agoge_setup_find_owner(AgogeSetup *self);

/* That of the tab with this absolute path, or NULL. */
AgogeTextDocument *agoge_find_open_document(const char *path);

/* A step's source with unsaved edits, or NULL. */
AgogeTextDocument *agoge_setup_find_unsaved_source(AgogeSetup *self);

/* In these three, NULL or empty text returns to the default. */
void agoge_setup_set_value(AgogeSetup *self, const char *name, const char *text);

/* `name` is NULL unless the option is a named one. */
bool agoge_setup_set_option(AgogeSetup *self, const char *option, const char *name,
                            const char *text, GError **error);

/* The items of a list option, which a shell would split `words` into. */
bool agoge_setup_set_list(AgogeSetup *self, const char *option, const char *words, GError **error);

/* Gives an argument a file. A picture takes over the grid. */
void agoge_setup_load_file(AgogeSetup *self, const char *name, const char *path);

/* Takes the constants and the local size of a variant. */
void agoge_setup_apply_timing(AgogeSetup *self, const AgogeTiming *timing);

/* One argument, or with NULL all of them and the grid. */
void agoge_setup_reset(AgogeSetup *self, const char *name);

/* For a job: with the sources as they are in their tabs. */
AgogeSettings *agoge_setup_compose(AgogeSetup *self);

/* Both name the source by its file, and hold only what the kernel takes. */
char *agoge_setup_to_command_line(AgogeSetup *self, const char *command);
/* Why that line would not repeat a run in the window, as a sentence; or NULL. */
const char *agoge_setup_find_command_line_flaw(AgogeSetup *self);
bool agoge_setup_save_project(AgogeSetup *self, const char *path, GError **error);

/* Takes the settings of a project, and follows its file. A copy is never saved back to it. */
void agoge_setup_adopt_project(AgogeSetup *self, const AgogeSettings *settings, const char *path,
                               bool as_copy);
bool agoge_setup_has_unsaved_project(AgogeSetup *self);

/* Takes up the settings that a file with no project was closed with. */
void agoge_setup_recall(AgogeSetup *self);

/* Steps need their project's values, so those are the defaults. NULL for one kernel. */
const AgogeSettings *agoge_setup_get_defaults(AgogeSetup *self);

/* Outcomes may come out of order: an older one never replaces a newer plan, and a plan never hides
 * what a run of the same revision had to say. */
void agoge_setup_take_plan(AgogeSetup *self, const AgogeLaneOutcome *outcome);
void agoge_setup_take_run(AgogeSetup *self, const AgogeLaneOutcome *outcome);
void agoge_setup_set_result(AgogeSetup *self, AgogeResult *snapshot, unsigned revision);
void agoge_setup_note_loop(AgogeSetup *self, uint64_t n_iterations, bool is_steered);

/* Those of a loop's latest frame. Any iteration may bring one, as when a solver fails to converge,
 * and the plan that follows a slider's move knows of none. */
void agoge_setup_take_warnings(AgogeSetup *self);
void agoge_setup_drop_profile(AgogeSetup *self);

/* The chosen kernel of the last good source. NULL if there is none, and for steps. */
const AgogeKernel *agoge_setup_get_kernel(AgogeSetup *self);

/* By the name of a parameter or of a project's value; or NULL. A kernel's parameters are known
 * without a plan. */
const AgogeArgument *agoge_setup_find_argument(AgogeSetup *self, const char *name);
const AgogeParam *agoge_setup_find_param(AgogeSetup *self, const char *name);

bool agoge_setup_reads_file(AgogeSetup *self, const char *path);

/* False for a header with unsaved edits, since a job reads that from disk. */
bool agoge_setup_runs_text_of(AgogeSetup *self, AgogeTextDocument *document);
