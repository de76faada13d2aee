/* Arrays as geometry within the cube from -1 to 1, with z up. Building is safe in any thread. */
#pragma once

#include <gtk/gtk.h>

#include <agoge/unstable.h>

typedef struct {
    float position[3];
    float normal[3]; /* surfaces only */
    uint8_t colour[4];
} AgogeVertex;

typedef struct {
    AgogeVertex *vertices;
    size_t *elements; /* the one that each vertex stands for */
    size_t n_vertices;
    uint32_t *indices; /* three a triangle; NULL for points */
    size_t n_indices;
    unsigned rank;         /* 2 if all lies in the plane z = 0, or 3 */
    float extent[3];       /* half the size of the box */
    AgogeBounds ranges[3]; /* the values at the box's faces */
    bool is_logarithmic;   /* those of z are exponents of ten */
    size_t step;           /* every step-th element is shown */
} AgogeMesh;

/* The focused plane as heights. A value that is not finite leaves a hole. */
void agoge_mesh_build_surface(AgogeMesh *mesh, const AgogeFocus *focus, size_t max_side);

/* The focused vector as points, at the same scale on all axes. If the mesh comes with the `rank`
 * and `ranges` of the last frame, they are kept while they fit well, so that the box holds still.
 */
void agoge_mesh_build_points(AgogeMesh *mesh, const AgogeFocus *focus);

void agoge_mesh_clear(AgogeMesh *mesh);

typedef struct {
    double turn; /* about z, in degrees */
    double tilt; /* 0 looks from the side, and 90 from above */
    double zoom;
} AgogeCamera;

/* mesh-area.c: draws a mesh and its box through OpenGL. Once it is realized,
 * gtk_gl_area_get_error() tells whether it can. */
typedef struct {
    GtkWidget *widget; /* a GtkGLArea, which this struct has to outlast */
    const AgogeMesh *mesh;
    AgogeCamera camera;
    bool is_uploaded; /* whoever changes the mesh clears this */
    size_t max_side;  /* how many vertices a side of a surface may have and still turn smoothly */

    unsigned program, layout, buffers[3];
} AgogeMeshArea;

void agoge_mesh_area_init(AgogeMeshArea *self, const AgogeMesh *mesh);

/* Where a point of the mesh appears in the widget; z grows with the distance. */
graphene_point3d_t agoge_mesh_area_project(AgogeMeshArea *self, const float point[3]);
