/* What the files of the module around libhdf5 share. */
#pragma once

#include <hdf5.h>

#include "formats/containers/modules.h"

/* Any of libhdf5's ids, which is negative after a failure: `g_auto(Hdf5Id) space = ...`. */
typedef hid_t Hdf5Id;
void hdf5_release(hid_t *id);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hdf5Id, hdf5_release)

struct AgogeHdf5File {
    char **message;
    const AgogeTypeMakers *types;
    AgogeHdf5Flavour flavour;
    int fd;
    bool is_new;
    hid_t id;
    hid_t access; /* for datasets and links; it refuses those that lead to other files */

    /* The current dataset, and its elements as they are in memory. */
    hid_t dataset, memory_type;
    unsigned n_inner_axes;
};

/* libhdf5 has one state for the process, which a host such as h5py may share. Each function of the
 * module holds it for its scope: `g_auto(Hdf5Turn) turn = hdf5_take_turn();`. */
typedef struct {
    H5E_auto2_t printer;
    void *printer_data;
    unsigned plugins;
} Hdf5Turn;

Hdf5Turn hdf5_take_turn(void);
void hdf5_end_turn(Hdf5Turn *turn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hdf5Turn, hdf5_end_turn)

/* With the cause of the first call that has failed in this turn since hdf5_forget(). */
bool hdf5_fail(const AgogeHdf5File *file);
bool hdf5_has_failed(void);
void hdf5_forget(void);

/* What lies at a name: H5I_BADID if nothing does, or if a message was set. */
H5I_type_t hdf5_find(AgogeHdf5File *file, const char *name);

/* Attributes. What is missing, or of another kind, gives NULL or 0. */
bool hdf5_has_attribute(hid_t object, const char *name);
GStrv hdf5_get_texts(hid_t object, const char *name);
const char *hdf5_get_text(hid_t object, const char *name); /* interned */
size_t hdf5_get_numbers(hid_t object, const char *name, hid_t type, void *numbers, size_t capacity);
bool hdf5_set_numbers(hid_t object, const char *name, hid_t type, const void *numbers,
                      size_t count);
bool hdf5_set_texts(hid_t object, const char *name, const char *const *texts, size_t count);
bool hdf5_set_text(hid_t object, const char *name, const char *text);

/* These return new ids, or H5I_INVALID_HID for what the other side has no type for. The first puts
 * what makes up an element, such as the characters of a string, into the form's shape. */
hid_t hdf5_describe_element(const AgogeHdf5File *file, hid_t stored, AgogeArrayForm *form);
hid_t hdf5_make_type(const AgogeType *type);

/* Fails if reading the dataset would reach other files or code, or if most of it is not there. */
bool hdf5_check_storage(const AgogeHdf5File *file, hid_t dataset);

/* Unless the host has it already. */
void hdf5_add_lzf(void);

bool hdf5_is_scale(hid_t dataset);
bool hdf5_is_bare_dimension(hid_t dataset);

/* Of the current dataset, in its own order, slowest first. Fails if any call has, so that an
 * attribute that is damaged never counts as missing. */
bool hdf5_read_axes(const AgogeHdf5File *file, const hsize_t *sizes, unsigned rank,
                    AgogeAxisScale *scales);

/* The name of a dimension scale, and its start and step if its values are evenly spaced. */
AgogeAxisScale hdf5_read_coordinates(const AgogeHdf5File *file, hid_t scale, hsize_t size);

/* The current dataset's space with a region selected, and a space for that in memory. */
bool hdf5_select(const AgogeHdf5File *file, const AgogeArrayRegion *region, hid_t *stored,
                 hid_t *memory);

/* The module's functions. */
GStrv hdf5_list(AgogeHdf5File *file);
bool hdf5_pick(AgogeHdf5File *file, const char *name, AgogeDatasetFacts *facts);
bool hdf5_read(AgogeHdf5File *file, const AgogeArrayRegion *region, void *out);
bool hdf5_may_create(AgogeHdf5File *file, const char *name);
bool hdf5_create(AgogeHdf5File *file, const char *name, const AgogeArrayForm *form);
bool hdf5_write(AgogeHdf5File *file, const AgogeArrayRegion *region, const void *elements);
bool hdf5_label(AgogeHdf5File *file, const AgogeArrayForm *form);

#define HDF5_CALENDAR ", calendar " /* between a unit of time and its calendar */
#define HDF5_BARE_DIMENSION "This is a netCDF dimension but not a netCDF variable."
