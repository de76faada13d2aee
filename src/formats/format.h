/* What a file format provides. Each is one file, and one line of the table in format.c.
 * A format's messages name the file. */
#pragma once

#include <agoge/file.h>

#include "formats/pictures/use.h"

/* The arguments of agoge_array_load(), and what only the library says. */
typedef struct {
    const char *path;
    const AgogeType *type;
    const char *columns;
    AgogeDiagnostics *notes;
    AgogePictureUse use;
    GPtrArray *other_files; /* may be NULL; receives the paths of further files that were read */
    bool *has_metadata;     /* may be NULL; set if a picture holds more than its pixels */
    bool is_symbol;         /* the values are known to be characters */
} AgogeReadRequest;

typedef struct {
    const char *path;
    const char *extension; /* lower case */
    int fd; /* the staged file: read-write, empty, not the format's to close; `check` has none */
    AgogeDiagnostics *notes;
} AgogeWriteRequest;

/* `check` is NULL if the format holds everything; `write` is called only for what it accepts. */
typedef struct {
    const char *extensions[24]; /* both lists end with NULL */
    AgogeArray *(*read)(const AgogeReadRequest *request, GError **error);
    bool (*check)(const AgogeWriteRequest *request, const AgogeType *type, const AgogeShape *shape,
                  AgogeArrayFlags flags, GError **error);
    bool (*write)(const AgogeWriteRequest *request, const AgogeArray *array, GError **error);
    bool has_columns;         /* whether `read` heeds `columns` */
    const char *writable[24]; /* the extensions that can be written; empty if all can */
} AgogeFormat;

extern const AgogeFormat agoge_format_npy;
extern const AgogeFormat agoge_format_json;
extern const AgogeFormat agoge_format_csv;
extern const AgogeFormat agoge_format_ibw;
extern const AgogeFormat agoge_format_itx;
extern const AgogeFormat agoge_format_bin;
extern const AgogeFormat agoge_format_picture;

/* In lower case and without the dot; empty if there is none. */
char *agoge_path_get_extension(const char *path);

/* Whether a format reads files with this extension. */
bool agoge_path_is_readable(const char *path);

/* For a buffer of `type`, or for showing if that is NULL. */
AgogePictureUse agoge_picture_use_for_type(const AgogeType *type);

AgogeArray *agoge_format_read(const AgogeReadRequest *request, GError **error);

const AgogeFormat *agoge_format_find_writer(const char *path, GError **error);
