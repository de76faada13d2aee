/* What the library knows of its modules around libhdf5 and libzip. A failure sets the `message`
 * that was given at the start, which must outlast what is opened, and is the caller's to free. */
#pragma once

#include "formats/module.h"
#include "model/axes.h"

/* Types are unique within the library, so the module has them made there. */
typedef struct {
    __typeof__(agoge_type_number) *number;
    __typeof__(agoge_type_array) *array;
    __typeof__(agoge_type_struct) *record;
} AgogeTypeMakers;

typedef enum {
    AGOGE_HDF5_PLAIN,
    AGOGE_HDF5_NETCDF,
    AGOGE_HDF5_MATLAB,
} AgogeHdf5Flavour;

#define AGOGE_MOST_MISSING 8

/* How NetCDF's stored numbers become values. */
typedef struct {
    double scale, offset;
    bool is_packed;
    bool is_packed_in_floats; /* and not in doubles */
    double least, most;       /* that are valid */
    unsigned n_missing;
    uint64_t missing[AGOGE_MOST_MISSING]; /* each starts with the bytes of a stored number */
    bool is_declared;                     /* and not only the default for the type */
} AgogePacking;

typedef struct {
    AgogeArrayForm form; /* of the stored numbers; a complex number or a string is the first axis */
    unsigned n_inner_axes; /* that make up one of the file's elements */
    AgogeHdf5Flavour flavour;
    AgogePacking packing;
    bool has_metadata; /* attributes that tell more than the axes */
} AgogeDatasetFacts;

typedef struct AgogeHdf5File AgogeHdf5File;

/* Regions are in the file's order, which for MATLAB is the reverse of the form's. An open file has
 * one current dataset. */
typedef struct {
    /* With `is_writable`, an empty file becomes a new one. The descriptor stays the caller's. */
    AgogeHdf5File *(*open)(int fd, AgogeHdf5Flavour flavour, bool is_writable,
                           const AgogeTypeMakers *types, char **message);
    bool (*close)(AgogeHdf5File *file);

    /* Its arrays, or if there are none its scalars and coordinates. NULL after a failure. */
    GStrv (*list)(AgogeHdf5File *file);
    bool (*has)(AgogeHdf5File *file, const char *name);
    bool (*pick)(AgogeHdf5File *file, const char *name, AgogeDatasetFacts *facts);
    bool (*read)(AgogeHdf5File *file, const AgogeArrayRegion *region, void *out);

    /* `create` replaces a dataset of that name, and fails as `may_create` does. The type is a
     * scalar or a struct. */
    bool (*may_create)(AgogeHdf5File *file, const char *name);
    bool (*create)(AgogeHdf5File *file, const char *name, const AgogeArrayForm *form);
    bool (*write)(AgogeHdf5File *file, const AgogeArrayRegion *region, const void *elements);
    bool (*label)(AgogeHdf5File *file, const AgogeArrayForm *form);
} AgogeHdf5Module;

AGOGE_API const AgogeHdf5Module *agoge_get_hdf5_module(void);

typedef struct AgogeZipFile AgogeZipFile;

/* An open archive has one current member. */
typedef struct {
    /* Either descriptor may be -1: `from` has the archive as it is, and `to` gets it when it is
     * saved. Both stay the caller's. */
    AgogeZipFile *(*open)(int from, int to, char **message);
    void (*close)(AgogeZipFile *file);

    GStrv (*list)(AgogeZipFile *file);
    bool (*pick)(AgogeZipFile *file, const char *name, size_t *size);
    bool (*read)(AgogeZipFile *file, size_t offset, void *out, size_t size);

    /* Adds or replaces a member, with all that `fd` holds when the archive is saved. */
    bool (*put)(AgogeZipFile *file, const char *name, int fd);
    bool (*save)(AgogeZipFile *file);
} AgogeZipModule;

AGOGE_API const AgogeZipModule *agoge_get_zip_module(void);
