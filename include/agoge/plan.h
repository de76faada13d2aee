/* How a kernel will be launched, with the reason for each choice.
 * A plan never changes once it is handed out, and is reference-counted; any thread may read it. It
 * owns its records. */
#pragma once

#include <agoge/array.h>
#include <agoge/device.h>
#include <agoge/signature.h>

G_BEGIN_DECLS

typedef enum {
    AGOGE_ORIGIN_OPEN,     /* not decided; never seen in a finished plan */
    AGOGE_ORIGIN_GIVEN,    /* by the user */
    AGOGE_ORIGIN_MARK,     /* by a mark or an attribute in the source */
    AGOGE_ORIGIN_INFERRED, /* from the body and the data */
    AGOGE_ORIGIN_DEFAULT,  /* by a documented rule, such as zeros for an output */
    AGOGE_ORIGIN_GUESSED,  /* a size that could not be derived */
    AGOGE_ORIGIN_MADE_UP,  /* an input, so that the kernel can be tried */
} AgogeOrigin;

/* OpenCL's flags of the same names; ALLOC_HOST is pinned memory. */
typedef unsigned AgogeMemoryFlags;
enum {
    AGOGE_MEMORY_READ_WRITE = 1 << 0,
    AGOGE_MEMORY_WRITE_ONLY = 1 << 1,
    AGOGE_MEMORY_READ_ONLY = 1 << 2,
    AGOGE_MEMORY_USE_HOST = 1 << 3,
    AGOGE_MEMORY_ALLOC_HOST = 1 << 4,
    AGOGE_MEMORY_COPY_HOST = 1 << 5,
};

typedef enum {
    AGOGE_ADDRESS_NONE,
    AGOGE_ADDRESS_CLAMP_TO_EDGE,
    AGOGE_ADDRESS_CLAMP,
    AGOGE_ADDRESS_REPEAT,
    AGOGE_ADDRESS_MIRRORED_REPEAT,
} AgogeAddressing;

typedef struct {
    bool normalized;
    AgogeAddressing addressing;
    bool linear;
} AgogeSampler;

/* A record. Past `rank`, global sizes are 1 and offsets 0. */
typedef struct {
    unsigned rank;
    size_t global[3];
    size_t local[3]; /* zeros when the driver chooses */
    size_t offset[3];
    AgogeOrigin origin;
    const char *why;
    AgogeOrigin local_origin;
    const char *local_why;
} AgogeGrid;

/* A record. */
typedef struct {
    const AgogeParam *param;
    AgogeOrigin origin;
    const char *why;
    const char *value; /* spelled as on the command line; NULL for a caller's array */
    AgogeShape shape;  /* in elements or pixels; rank 0 for scalars and samplers */
    bool is_result;    /* the kernel may change it, so it is fetched and shown */
    AgogeMemoryFlags memory;
    AgogeImageFormat format;        /* images: as the user gives and gets it */
    AgogeImageFormat device_format; /* images: as the device holds it */
    AgogeSampler sampler;
    bool is_null; /* a buffer that gets a null pointer; its shape has rank 0 */
} AgogeArgument;

typedef struct AgogePlan AgogePlan;

AGOGE_API AgogePlan *agoge_plan_ref(AgogePlan *plan);
AGOGE_API void agoge_plan_unref(AgogePlan *plan);
AGOGE_API const AgogeKernel *agoge_plan_get_kernel(const AgogePlan *plan);
AGOGE_API const AgogeGrid *agoge_plan_get_grid(const AgogePlan *plan);

/* One for each of the kernel's parameters, in their order; NULL past the last. */
AGOGE_API const AgogeArgument *agoge_plan_get_argument(const AgogePlan *plan, size_t index);

/* "given", "inferred", "guess", "made-up", ... */
AGOGE_API const char *agoge_origin_get_name(AgogeOrigin origin);

/* As --memory and sampler values spell them. */
AGOGE_API char *agoge_memory_flags_to_text(AgogeMemoryFlags flags);
AGOGE_API char *agoge_sampler_to_text(AgogeSampler sampler);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogePlan, agoge_plan_unref)

G_END_DECLS
