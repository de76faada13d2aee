/* One call from the procedure file. */
#pragma once

#include <agoge/job.h>

typedef struct {
    AgogeSession *session;
    const AgogeSettings *words;
    char *stem;       /* the start of each file's path, as this system spells it */
    GString *changed; /* the positions of the changed waves, as an Igor list */
    GString *log;
} AgogeIgorRequest;

/* Decoded; "" if it was left out. */
char *agoge_igor_get_text(const AgogeIgorRequest *request, const char *word);

/* Whole numbers, each followed by a comma or the end. An array of gint64. */
GArray *agoge_igor_get_numbers(const AgogeIgorRequest *request, const char *word, GError **error);
bool agoge_igor_get_number(const AgogeIgorRequest *request, const char *word, gint64 fallback,
                           gint64 *number, GError **error);

bool agoge_igor_find_stem(AgogeIgorRequest *request, GError **error);
char *agoge_igor_get_path(const AgogeIgorRequest *request, const char *name);
bool agoge_igor_write(const AgogeIgorRequest *request, const char *name, const GString *text,
                      GError **error);

/* The program, the device, the kernel, the grid and the time limit. */
AgogeSettings *agoge_igor_make_settings(const AgogeIgorRequest *request, GError **error);

bool agoge_igor_describe_devices(const AgogeIgorRequest *request, GError **error);

/* Gives the settings a value for each parameter. Returns the waves as they were read. */
GPtrArray *agoge_igor_bind_waves(const AgogeIgorRequest *request, const AgogeKernel *kernel,
                                 AgogeSettings *settings, GError **error);

/* Replaces the files of the waves that the kernel may have changed. */
bool agoge_igor_update_waves(AgogeIgorRequest *request, const GPtrArray *waves,
                             const AgogeResult *result, GError **error);
