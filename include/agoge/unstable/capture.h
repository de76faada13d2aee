/* Runs any program, and keeps launches of its OpenCL kernels as projects. */
#pragma once

#include <agoge/job.h>

G_BEGIN_DECLS

typedef struct {
    char *name;
    uint64_t n_launches;
    uint64_t n_timed; /* if fewer, the time of the others is estimated from them */
    double ms, share; /* of the device's time for all kernels */
    char **projects;  /* the paths of its captured launches; ends with NULL */
    char **problems;  /* why others are not captured; likewise */
} AgogeCapturedKernel;

/* All that has been captured into one folder. */
typedef struct {
    char *folder;
    char *command;   /* the latest, as a shell would take it */
    int exit_status; /* its own, or 128 plus the signal that ended it */
    int signal;      /* or 0 */
    uint64_t n_transfers;
    double transfer_ms;
    char **notes; /* such as why nothing was seen; ends with NULL */
    size_t n_kernels;
    AgogeCapturedKernel *kernels; /* the most time first */
} AgogeCaptureSummary;

typedef struct AgogeCapture AgogeCapture;

/* Takes the options "destination", "kernel", "launch", "disk" and "rebuild". The program runs in
 * `directory`, and writes to the descriptor `output`; NULL and -1 leave those as they are. */
AGOGE_API AgogeCapture *agoge_capture_start(const AgogeSettings *settings, const char *const *argv,
                                            const char *directory, int output, GError **error);

/* Safe in any thread and in a signal's handler. Does nothing once the program has ended. With an
 * `output`, its children get the signal too. */
AGOGE_API void agoge_capture_send_signal(AgogeCapture *capture, int number);

/* Until the program ends. */
AGOGE_API void agoge_capture_wait(AgogeCapture *capture);

/* That, and then writes the projects. What goes wrong is in the summary. */
AGOGE_API AgogeCaptureSummary *agoge_capture_finish(AgogeCapture *capture, AgogeSession *session);

/* Kills a program that still runs. */
AGOGE_API void agoge_capture_free(AgogeCapture *capture);

/* The file in a folder of captures that has their summary. */
#define AGOGE_CAPTURE_SUMMARY_NAME "summary.capture"

/* `path` is that file, or its folder. */
AGOGE_API AgogeCaptureSummary *agoge_capture_summary_load(const char *path, GError **error);
AGOGE_API void agoge_capture_summary_free(AgogeCaptureSummary *summary);
AGOGE_API char *agoge_capture_summary_to_text(const AgogeCaptureSummary *summary);
AGOGE_API char *agoge_capture_summary_to_json(const AgogeCaptureSummary *summary);

/* The projects of a folder of captures, in order. It is an error if there is none. */
AGOGE_API char **agoge_capture_list_projects(const char *folder, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeCapture, agoge_capture_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeCaptureSummary, agoge_capture_summary_free)

G_END_DECLS
