/* Draws a mesh and its box through OpenGL. Once it is realized, gtk_gl_area_get_error() tells
 * whether it can. */
#pragma once

#include <gtk/gtk.h>

#include "mesh.h"

typedef struct {
    double turn; /* about z, in degrees */
    double tilt; /* 0 looks from the side, and 90 from above */
    double zoom;
} AgogeCamera;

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
