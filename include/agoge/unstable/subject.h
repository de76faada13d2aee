/* An array as the views see it, and the part of it that the user looks at. */
#pragma once

#include <agoge/axes.h>
#include <agoge/result.h>
#include <agoge/unstable/chart.h>

G_BEGIN_DECLS

typedef struct AgogeSubject AgogeSubject;

/* An element that a finding names, or with a note's severity, one that the debugger is at. */
typedef struct {
    size_t index;
    AgogeSeverity severity;
    const char *title; /* static; such as "Finding at" */
} AgogeFlag;

typedef enum {
    AGOGE_SUBJECT_VALUE,
    AGOGE_SUBJECT_DIFFERENCE, /* of a value from the expected one */
    AGOGE_SUBJECT_PROBE,      /* a variable, with an element for each work-item */
    AGOGE_SUBJECT_TREND,      /* of <agoge/unstable/trend.h> */
} AgogeSubjectRole;

/* Never changes once it is shown, so any thread may read it. */
struct AgogeSubject {
    char *name;
    AgogeArray *original;
    AgogeArray *array; /* with an axis of channels folded into the element */
    const AgogeType *type;
    AgogeShape shape; /* without trailing axes of size 1; every size past the rank is 1 */
    AgogeAxisScale axes[AGOGE_MAX_RANK]; /* all have names */
    size_t length;
    size_t n_components;
    bool is_picture;
    bool is_text;
    AgogeSubjectRole role;
    GArray *flags; /* of AgogeFlag, the errors last */
    GArray *reads; /* of size_t, ascending: the elements that a traced work-item reads; or NULL */

    GMutex lock;
    GHashTable *statistics; /* component -> AgogeStatistics, under the lock */
};

AGOGE_API AgogeSubject *agoge_subject_new(const char *name, AgogeArray *array);

/* An array of a result, with the elements that its findings name. NULL if there is no such array.
 */
AGOGE_API AgogeSubject *agoge_subject_new_from_result(const AgogeResult *result, const char *name);

AGOGE_API AgogeSubject *agoge_subject_ref(AgogeSubject *subject);
AGOGE_API void agoge_subject_unref(AgogeSubject *subject);

/* Whether the two, which may be NULL, would be drawn alike. */
AGOGE_API bool agoge_subject_equal(const AgogeSubject *a, const AgogeSubject *b);

/* The gravest on this element, or NULL. */
AGOGE_API const AgogeFlag *agoge_subject_find_flag(const AgogeSubject *subject, size_t index);

/* One that lies outside the array is left out. */
AGOGE_API void agoge_subject_add_flag(AgogeSubject *subject, AgogeFlag flag);

AGOGE_API bool agoge_subject_is_read(const AgogeSubject *subject, size_t index);

/* Past an element's own components come the magnitudes of its vectors. This is the one of the
 * vector that starts at `vector`. */
static inline size_t agoge_subject_get_magnitude(const AgogeSubject *subject, size_t vector)
{
    return subject->n_components + vector;
}

AGOGE_API AgogeSeries agoge_subject_get_series(const AgogeSubject *subject, size_t component);

/* Slow the first time. */
AGOGE_API AgogeStatistics agoge_subject_measure(AgogeSubject *subject, size_t component);

/* Whether the element is one number or one vector, so that its components can be channels. */
AGOGE_API bool agoge_subject_has_channels(const AgogeSubject *subject);

/* The width of the 2-, 3- or 4-vector that starts at this component, or 0. */
AGOGE_API unsigned agoge_subject_get_vector_width(const AgogeSubject *subject, size_t component);

/* The first component from `start` on at which such a vector starts, or SIZE_MAX. */
AGOGE_API size_t agoge_subject_find_vector(const AgogeSubject *subject, size_t start);

/* The start of the vector that this component belongs to, or else of the first; or SIZE_MAX. */
AGOGE_API size_t agoge_subject_choose_vector(const AgogeSubject *subject, size_t component);

AGOGE_API bool agoge_subject_fits_view(const AgogeSubject *subject, AgogeView view);

/* The look's own view if that fits, and else the one that suits the look and the array. */
AGOGE_API AgogeView agoge_subject_choose_view(const AgogeSubject *subject, const AgogeLook *look);

/* The views count a hyperstack's depth as z, wherever it is in the shape, and the other axes after
 * that. This gives the shape's axis for theirs. */
AGOGE_API unsigned agoge_subject_get_axis(const AgogeSubject *subject, unsigned axis);

/* For an axis of the shape: "1.4 µm" and "z (µm)". NULL and "z" if it is not calibrated. */
AGOGE_API char *agoge_subject_describe_position(const AgogeSubject *subject, unsigned axis,
                                                size_t position);
AGOGE_API char *agoge_subject_name_axis(const AgogeSubject *subject, unsigned axis);
AGOGE_API const char *agoge_subject_get_unit(const AgogeSubject *subject, unsigned axis);

/* The size along x, y or z. */
AGOGE_API size_t agoge_subject_get_size(const AgogeSubject *subject, unsigned axis);

AGOGE_API char *agoge_subject_name_component(const AgogeSubject *subject, size_t component);

/* "3, 4": the element's coordinates from `first_axis` on. */
AGOGE_API char *agoge_subject_name_index(const AgogeSubject *subject, size_t index,
                                         unsigned first_axis);

/* An index, or coordinates separated by commas. */
AGOGE_API bool agoge_subject_parse_index(const AgogeSubject *subject, const char *text,
                                         size_t *index);

/* With all its digits. */
AGOGE_API char *agoge_subject_spell_number(const AgogeSubject *subject, size_t index,
                                           size_t component);

/* "c[3, 4].x = 1.5". This and the next end with the place, if an axis is calibrated. */
AGOGE_API char *agoge_subject_describe_number(const AgogeSubject *subject, size_t index,
                                              size_t component);

/* "c[3, 4] = 1, 2, 3". */
AGOGE_API char *agoge_subject_describe_element(const AgogeSubject *subject, size_t index);

typedef struct {
    AgogeSubject *subject;
    AgogeSubject *under; /* the input that the look names, or else one to compare with; or NULL */
    size_t component;
    unsigned axis; /* the one that slices cut across */
    size_t slice;
    AgogeLook look;
} AgogeFocus;

/* Gives a focus that has its subject the look, with its component and its slice. If the subject has
 * no such, this fails, and the focus gets the usual one. */
AGOGE_API bool agoge_focus_aim(AgogeFocus *focus, const AgogeLook *look, GError **error);

/* Takes references, and drops those that `focus` held. NULL empties it. */
AGOGE_API void agoge_focus_set(AgogeFocus *focus, const AgogeFocus *source);

/* Whether `next` (may be NULL) is only another frame or slice of what `old` shows. */
AGOGE_API bool agoge_focus_continues(const AgogeFocus *old, const AgogeFocus *next);

/* An element's place along x, y or z, as agoge_subject_get_size() counts. */
AGOGE_API size_t agoge_subject_get_coordinate(const AgogeSubject *subject, size_t index,
                                              unsigned axis);

/* For an axis of the shape that the plane does not show. */
AGOGE_API size_t agoge_focus_get_position(const AgogeFocus *focus, unsigned axis);

/* Turns a look to the plane that holds an element, with slices across `axis`. */
AGOGE_API void agoge_look_turn_to(AgogeLook *look, const AgogeSubject *subject, unsigned axis,
                                  size_t index);

/* The shape's axis that runs across the plane, or else down it. */
AGOGE_API unsigned agoge_focus_get_plane_axis(const AgogeFocus *focus, bool is_down);

/* An element's place in the focused plane. False if it lies in another slice. */
AGOGE_API bool agoge_focus_locate(const AgogeFocus *focus, size_t index, size_t *column,
                                  size_t *row);

AGOGE_API AgogeSeries agoge_focus_get_series(const AgogeFocus *focus);
AGOGE_API AgogePlane agoge_focus_get_plane(const AgogeFocus *focus);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSubject, agoge_subject_unref)

G_END_DECLS
