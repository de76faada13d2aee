/* How a result is to be shown, as the option "view" says it. */
#pragma once

#include <agoge/settings.h>
#include <agoge/unstable/series.h>

G_BEGIN_DECLS

typedef enum {
    AGOGE_VIEW_FITTING, /* whichever suits the array */
    AGOGE_VIEW_TEXT,
    AGOGE_VIEW_IMAGE,
    AGOGE_VIEW_HEAT,
    AGOGE_VIEW_SURFACE,
    AGOGE_VIEW_POINTS,
    AGOGE_VIEW_PLOT,
    AGOGE_VIEW_HISTORY,
    AGOGE_VIEW_HISTOGRAM,
    AGOGE_VIEW_TABLE,
    AGOGE_N_VIEWS,
} AgogeView;

typedef enum {
    AGOGE_COLOURS_HEAT,
    AGOGE_COLOURS_GREY,
    AGOGE_COLOURS_FIRE,
    AGOGE_COLOURS_DIVERGING,
    AGOGE_COLOURS_CYCLIC,
    AGOGE_COLOURS_LABELS,
    AGOGE_N_COLOUR_MAPS,
} AgogeColourMap;

typedef enum {
    AGOGE_SPACING_FITTING, /* linear, but for a history that spans several powers of ten */
    AGOGE_SPACING_LINEAR,
    AGOGE_SPACING_LOGARITHMIC,
} AgogeSpacing;

#define AGOGE_DEFAULT_OPACITY 0.6

/* The axes that an array may have beyond x, y and z. */
#define AGOGE_MOST_BEYOND (AGOGE_MAX_RANK - 3)

typedef struct {
    const char *axis; /* NULL if it is unused */
    size_t position;
} AgogeLookPosition;

/* Zeros leave everything to the data. The names are interned. */
typedef struct {
    AgogeView view;
    AgogeColourMap colours;
    bool has_colours; /* they are asked for, so that even a picture gets them */
    AgogeBounds range;
    bool has_low, has_high;
    AgogeSpacing spacing;
    const char *part; /* a component, as agoge_subject_name_component() has it */
    bool has_arrows;
    const char *under; /* the value that it lies over */
    double opacity;
    bool has_slice;
    unsigned axis;
    size_t slice;
    double zoom;    /* the pixels of a movie for each element */
    bool is_beside; /* the window shows it next to the first result */
    AgogeLookPosition beyond[AGOGE_MOST_BEYOND];
} AgogeLook;

/* Words with commas between them, such as "diverging,-1:1". */
AGOGE_API bool agoge_look_parse(const char *text, AgogeLook *look, GError **error);
AGOGE_API char *agoge_look_to_text(const AgogeLook *look);

/* Never NULL; points into the settings. */
AGOGE_API const AgogeLook *agoge_settings_get_look(const AgogeSettings *settings, const char *name);

/* The named options whose values are files to write: "output" and the like. Ends with NULL. */
AGOGE_API const char *const *agoge_get_saving_options(void);
AGOGE_API bool agoge_settings_saves_files(const AgogeSettings *settings);
AGOGE_API void agoge_settings_clear_outputs(AgogeSettings *settings);

G_END_DECLS
