/* The one table of options, and the typed form that the library reads them in. An option's text is
 * parsed when it is set, and kept only to be shown and saved. */
#pragma once

#include <agoge/file.h>
#include <agoge/plan.h>
#include <agoge/settings.h>
#include <agoge/unstable/look.h>

#include "model/debug-options.h"
#include "model/expression.h"

/* The sizes of a grid or a group: plain numbers, or a formula such as `n / TILE, m`. */
typedef struct {
    AgogeShape shape; /* rank 0 for a formula */
    AgogeExpression *formula;
} AgogeSizesOption;

static inline bool agoge_sizes_are_set(const AgogeSizesOption *sizes)
{
    return sizes->shape.rank > 0 || sizes->formula;
}

/* After a step's name, as in `--param sweep.local=8,16`. */
#define AGOGE_STEP_LOCAL ".local"

typedef struct {
    size_t width; /* 0 if it is not set */
    size_t height;
    AgogeFilter filter;
} AgogeResize;

/* What is not set is zero or NULL, unless a comment says otherwise. Lists end with NULL. */
typedef struct {
    const char *kernel, *device, *build_options, *destination, *each;
    AgogeSizesOption global, local, offset;
    uint64_t iterations; /* 1 */
    uint64_t repeats, jobs, disk_mib;
    double tolerance; /* AGOGE_DEFAULT_TOLERANCE */
    double timeout, budget;
    uint64_t every; /* the iterations between two frames */
    double fps;
    bool is_exhaustive, restarts, is_untuned, is_unchecked, is_as_written, shows_text,
        shows_assembly, rebuilds, has_exact_images;

    AgogeElementOption at;
    AgogeWorkItem item; /* with no step and no launch */
    const char *step;
    uint64_t iteration, launch; /* plus one */
    AgogeStepRange window;

    const char *const *defines, *const *includes, *const *constraints, *const *versus,
                                                                           *const *probes;

    /* The names for which these members of AgogeNamedOptions are set. */
    const char *const *outputs, *const *expected, *const *params, *const *step_locals;
} AgogeOptions;

/* The options that are set for one name, as in `--memory a=read-only`. */
typedef struct {
    AgogeMemoryFlags memory;
    AgogeResize resize;
    AgogeImageFormat format; /* no channels if it is not set */
    const char *columns, *select, *output, *expect, *param;
    const char *frames, *picture;
    AgogeLook look;
    AgogeSizesOption local; /* of the step of this name */
} AgogeNamedOptions;

/* In the order of the bits. Ends with NULL. */
extern const char *const agoge_memory_flag_names[];

typedef enum {
    AGOGE_FIELD_NONE, /* only front ends read the option */
    AGOGE_FIELD_TEXT,
    AGOGE_FIELD_SWITCH,
    AGOGE_FIELD_COUNT,
    AGOGE_FIELD_NUMBER,
    AGOGE_FIELD_SIZES,
    AGOGE_FIELD_MEMORY,
    AGOGE_FIELD_RESIZE,
    AGOGE_FIELD_FORMAT,
    AGOGE_FIELD_ELEMENT,
    AGOGE_FIELD_ITEM,
    AGOGE_FIELD_RANGE,
    AGOGE_FIELD_LOOK,
} AgogeFieldType;

/* Room for a member of either struct. */
typedef union {
    const char *text;
    bool is_on;
    uint64_t count;
    double number;
    AgogeSizesOption sizes;
    AgogeMemoryFlags memory;
    AgogeResize resize;
    AgogeImageFormat format;
    AgogeElementOption element;
    AgogeWorkItem item;
    AgogeStepRange range;
    AgogeLook look;
} AgogeOptionValue;

typedef struct {
    AgogeOption about;

    /* Gets the value alone, without the "NAME=" of a named option, and a `value` that has that
     * text. NULL accepts any. */
    bool (*parse)(const char *text, AgogeOptionValue *value, GError **error);

    AgogeFieldType type;
    size_t offset, size; /* in AgogeNamedOptions for a named option, and else in AgogeOptions */
    size_t list_offset;  /* of its items or names in AgogeOptions; 0 if they are not there */
} AgogeOptionEntry;

const AgogeOptionEntry *agoge_option_get_entry(size_t index);

/* What a typed value has to be, however it was made. */
bool agoge_option_check(const AgogeOptionEntry *entry, const AgogeOptionValue *value,
                        GError **error);

/* For a count, sizes, memory flags or a format. */
char *agoge_option_spell(const AgogeOptionEntry *entry, const AgogeOptionValue *value);

/* The error suggests a name. */
bool agoge_option_find(const char *name, size_t *index, GError **error);
