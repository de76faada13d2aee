/* What a source declares: its kernels and their parameters.
 * A signature never changes and is reference-counted; any thread may read it. It owns its
 * records. */
#pragma once

#include <agoge/diagnostic.h>
#include <agoge/type.h>

G_BEGIN_DECLS

typedef enum {
    AGOGE_KIND_SCALAR, /* anything passed by value: vectors and structs too */
    AGOGE_KIND_BUFFER,
    AGOGE_KIND_LOCAL,
    AGOGE_KIND_IMAGE,
    AGOGE_KIND_SAMPLER,
} AgogeKind;

typedef enum {
    AGOGE_SPACE_PRIVATE,
    AGOGE_SPACE_GLOBAL,
    AGOGE_SPACE_CONSTANT,
    AGOGE_SPACE_LOCAL,
} AgogeSpace;

/* As declared. */
typedef enum {
    AGOGE_ACCESS_READ_WRITE,
    AGOGE_ACCESS_READ_ONLY,
    AGOGE_ACCESS_WRITE_ONLY,
} AgogeAccess;

/* What the body does with a parameter. 0 means that it is never used. */
typedef unsigned AgogeUse;
enum {
    AGOGE_USE_READ = 1 << 0,
    AGOGE_USE_WRITTEN = 1 << 1,
    AGOGE_USE_ACCUMULATED = 1 << 2, /* changed by atomics */
};

typedef enum {
    AGOGE_IMAGE_1D,
    AGOGE_IMAGE_2D,
    AGOGE_IMAGE_3D,
    AGOGE_IMAGE_1D_ARRAY,
    AGOGE_IMAGE_2D_ARRAY,
} AgogeImageKind;

/* Which family of read_image and write_image the body calls on an image. */
typedef enum {
    AGOGE_PIXELS_UNKNOWN,
    AGOGE_PIXELS_FLOAT,
    AGOGE_PIXELS_INT,
    AGOGE_PIXELS_UINT,
} AgogePixelAccess;

/* A record. */
typedef struct {
    const char *name;
    unsigned index;
    AgogePlace place;
    AgogeKind kind;
    AgogeSpace space;
    AgogeAccess access;
    AgogeUse use;
    const AgogeType *type; /* of the value or of one element; NULL for images and samplers */
    const char *type_name; /* type->name, "image2d_t" or "sampler_t" */
    AgogeImageKind image_kind;
    AgogePixelAccess pixel_access;

    bool is_symbol; /* the marks; `out` shows as AGOGE_ACCESS_WRITE_ONLY */
    bool is_iteration;
    bool is_mouse;
    const char *value_mark; /* or NULL */
    const char *size_mark;  /* or NULL */
    bool has_range;
    double range[2];
} AgogeParam;

/* A record. */
typedef struct {
    const char *name;
    AgogePlace place;
    size_t n_params;
    const AgogeParam *const *params;
    size_t required_local[3]; /* zeros without reqd_work_group_size */
    /* Why Agoge cannot run this kernel, or NULL. With a problem, it has no parameters. */
    const AgogeDiagnostic *problem;
} AgogeKernel;

typedef struct AgogeSignature AgogeSignature;

AGOGE_API AgogeSignature *agoge_signature_ref(AgogeSignature *signature);
AGOGE_API void agoge_signature_unref(AgogeSignature *signature);

/* NULL past the last. */
AGOGE_API size_t agoge_signature_get_n_kernels(const AgogeSignature *signature);
AGOGE_API const AgogeKernel *agoge_signature_get_kernel(const AgogeSignature *signature,
                                                        size_t index);

/* With a NULL name, the only kernel. The error lists the kernels, or suggests one. A kernel with a
 * problem is an error too. */
AGOGE_API const AgogeKernel *agoge_signature_find_kernel(const AgogeSignature *signature,
                                                         const char *name, GError **error);

/* The error lists the parameters, or suggests one. */
AGOGE_API const AgogeParam *agoge_kernel_find_param(const AgogeKernel *kernel, const char *name,
                                                    GError **error);

/* The words of JSON reports: "buffer", "global", "read-only", "read-write". */
AGOGE_API const char *agoge_kind_get_name(AgogeKind kind);
AGOGE_API const char *agoge_space_get_name(AgogeSpace space);
AGOGE_API const char *agoge_access_get_name(AgogeAccess access);
AGOGE_API const char *agoge_use_get_name(AgogeUse use);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSignature, agoge_signature_unref)

G_END_DECLS
