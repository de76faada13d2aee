/* The words of `agoge debug`: elements, work-items, probes and ranges of steps. */
#pragma once

#include <agoge/unstable/debugger.h>

#define AGOGE_LARGEST_WINDOW 100000

/* `out[5,3]`. The texts are interned, and NULL if it is not set. */
typedef struct {
    const char *text, *name;
    AgogeShape position;
} AgogeElementOption;

typedef struct {
    bool is_set;
    uint64_t first, last;
} AgogeStepRange;

bool agoge_element_option_parse(const char *text, AgogeElementOption *element, GError **error);
bool agoge_step_range_parse(const char *text, AgogeStepRange *range, GError **error);

/* `s@10` or `s@helpers.h:10`. The texts are interned. */
bool agoge_probe_parse(const char *text, const char **variable, AgogePlace *line);

/* A probe's result has the variable's name, or this one if that is taken. */
char *agoge_probe_name_with_line(const char *variable, const AgogePlace *line);
bool agoge_settings_names_probe(const AgogeSettings *settings, const char *name);
