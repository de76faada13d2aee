/* What a file format provides. Each is one file, and one line of the table in format.c.
 * A format's messages name the file. */
#pragma once

#include <agoge/file.h>

#include "formats/paths.h"
#include "formats/pictures/use.h"
#include "model/selection.h"

/* The arguments of agoge_array_load(), and what only the library says. */
typedef struct {
    const char *path;
    const AgogeType *type;
    const char *columns;
    AgogeDiagnostics *notes;
    AgogePictureUse use;
    GPtrArray *other_files; /* may be NULL; receives the paths of further files that were read */
    bool *has_metadata;     /* may be NULL; set if the file holds more than the array can */
    bool is_symbol;         /* the values are known to be characters */
    const char *selection;  /* as for --select, or NULL */
} AgogeReadRequest;

typedef struct {
    const char *path;
    const char *extension; /* lower case */
    int fd; /* the staged file: read-write, empty, not the format's to close; `check` has none */
    AgogeDiagnostics *notes;
} AgogeWriteRequest;

/* An open file, from which reader.h takes parts. Each format's own struct starts with this. */
typedef struct AgogeDecoder AgogeDecoder;
struct AgogeDecoder {
    AgogeArrayForm form;
    bool (*read)(AgogeDecoder *decoder, const AgogeArrayRegion *region, void *out, GError **error);
    void (*free)(AgogeDecoder *decoder);

    /* The file, and so `read`, has the form's axes as agoge_region_reverse() orders them. */
    bool is_reversed;
    unsigned n_kept_axes; /* make up one element of the file, and are always read whole */
};

/* For what had to be read whole. NULL if `array` is. */
AgogeDecoder *agoge_decoder_take_array(AgogeArray *array);

/* A file to which writer.h gives the elements in order. */
typedef struct AgogeEncoder AgogeEncoder;
struct AgogeEncoder {
    const AgogeWriteRequest *request; /* borrowed */
    AgogeArrayForm form;
    bool (*append)(AgogeEncoder *encoder, const void *elements, size_t count, GError **error);
    bool (*finish)(AgogeEncoder *encoder, GError **error); /* may be NULL */
    GDestroyNotify free;
};

/* An array that waits to go into a container, in a file that the format's encoder has written. */
typedef struct {
    const char *path;
    int fd;
} AgogeStagedMember;

#define AGOGE_DEFAULT_MEMBER "data"

/* Whether there is a file to save into. */
bool agoge_container_exists(const char *path);

/* A format has either `read` or `open`, and either `write` or `start`. `check` is NULL if it holds
 * everything; only what that accepts is written. */
typedef struct {
    const char *extensions[24]; /* both lists end with NULL */
    AgogeArray *(*read)(const AgogeReadRequest *request, GError **error);
    bool (*check)(const AgogeWriteRequest *request, const AgogeType *type, const AgogeShape *shape,
                  AgogeArrayFlags flags, GError **error);
    bool (*write)(const AgogeWriteRequest *request, const AgogeArray *array, GError **error);
    bool has_columns;         /* `read` heeds `columns`, or they are taken from what `open` gives */
    const char *writable[24]; /* the extensions that can be written; empty if all can */

    /* It takes out of the selection what it sees to itself, such as a series. */
    AgogeDecoder *(*open)(const AgogeReadRequest *request, AgogeSelection *selection,
                          GError **error);
    AgogeEncoder *(*start)(const AgogeWriteRequest *request, const AgogeArrayForm *form,
                           GError **error);

    /* Only a container has the rest. `merge` writes what the file at the request's path holds, if
     * there is one, with these members added or replaced. */
    bool (*merge)(const AgogeWriteRequest *request, const AgogeStagedMember *members, size_t count,
                  GError **error);
    char *(*identify_member)(const char *path); /* in one spelling; NULL if that cannot be told */
    bool stages_whole_files;                    /* a staged member is a container with only that */
} AgogeFormat;

extern const AgogeFormat agoge_format_npy;
extern const AgogeFormat agoge_format_json;
extern const AgogeFormat agoge_format_csv;
extern const AgogeFormat agoge_format_ibw;
extern const AgogeFormat agoge_format_itx;
extern const AgogeFormat agoge_format_bin;
extern const AgogeFormat agoge_format_picture;
extern const AgogeFormat agoge_format_tiff;
extern const AgogeFormat agoge_format_npz;
extern const AgogeFormat agoge_format_hdf5;

bool agoge_extension_is_container(const char *extension);

/* Whether a format reads files with this extension. */
bool agoge_path_is_readable(const char *path);

/* For a buffer of `type`, or for showing if that is NULL. */
AgogePictureUse agoge_picture_use_for_type(const AgogeType *type);

AgogeArray *agoge_format_read(const AgogeReadRequest *request, GError **error);

const AgogeFormat *agoge_format_find_reader(const char *path, GError **error);
const AgogeFormat *agoge_format_find_writer(const char *path, GError **error);
