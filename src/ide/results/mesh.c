#include "mesh.h"

#include <float.h>
#include <math.h>

#define MAX_POINTS 500000
#define SURFACE_HEIGHT 0.45f

static void set_colour(AgogeVertex *vertex, uint32_t colour)
{
    for (int i = 0; i < 3; i++)
        vertex->colour[i] = colour >> (16 - 8 * i) & 0xff;
    vertex->colour[3] = 0xff;
}

static float place(const AgogeMesh *mesh, unsigned axis, double value)
{
    return (float)(2 * agoge_bounds_locate(mesh->ranges[axis], value) - 1) * mesh->extent[axis];
}

static AgogeBounds measure(const AgogeFocus *focus, size_t component)
{
    AgogeStatistics statistics = agoge_subject_measure(focus->subject, component);
    return statistics.n_finite > 0 ? (AgogeBounds){statistics.minimum, statistics.maximum}
                                   : (AgogeBounds){0, 0};
}

/* Between the neighbours on either side; 0 beside a hole. */
static float find_slope(const AgogeVertex *from, const AgogeVertex *to, unsigned axis)
{
    float slope =
        (to->position[2] - from->position[2]) / (to->position[axis] - from->position[axis]);
    return isfinite(slope) ? slope : 0;
}

static void add_triangle(AgogeMesh *mesh, size_t a, size_t b, size_t c)
{
    const AgogeVertex *vertices = mesh->vertices;

    if (isfinite(vertices[a].position[2] + vertices[b].position[2] + vertices[c].position[2])) {
        mesh->indices[mesh->n_indices++] = (uint32_t)a;
        mesh->indices[mesh->n_indices++] = (uint32_t)b;
        mesh->indices[mesh->n_indices++] = (uint32_t)c;
    }
}

static void connect_grid(AgogeMesh *mesh, size_t width, size_t height)
{
    mesh->indices = g_new(uint32_t, 6 * width * height);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            size_t i = y * width + x;
            bool has_right = x + 1 < width, has_below = y + 1 < height;
            AgogeVertex *vertex = &mesh->vertices[i];

            vertex->normal[0] = -find_slope(vertex - (x > 0), vertex + has_right, 0);
            vertex->normal[1] =
                -find_slope(vertex - (y > 0) * width, vertex + has_below * width, 1);
            vertex->normal[2] = 1;
            if (has_right && has_below) {
                add_triangle(mesh, i, i + 1, i + width);
                add_triangle(mesh, i + 1, i + width + 1, i + width);
            }
        }
    }
}

void agoge_mesh_build_surface(AgogeMesh *mesh, const AgogeFocus *focus, size_t max_side)
{
    AgogePlane plane = agoge_focus_get_plane(focus);
    AgogeSeries series = agoge_focus_get_series(focus);
    size_t width = MIN(plane.width, max_side), height = MIN(plane.height, max_side);
    AgogeScale scale = agoge_focus_choose_scale(focus);
    size_t longest = MAX(plane.width, plane.height);

    /* Row 0 is at the back, so that from above the surface looks like the heat map. */
    *mesh = (AgogeMesh){
        .vertices = g_new(AgogeVertex, width * height),
        .elements = g_new(size_t, width * height),
        .n_vertices = width * height,
        .rank = 3,
        .extent = {fmaxf((float)plane.width / (float)longest, 0.25f),
                   fmaxf((float)plane.height / (float)longest, 0.25f), SURFACE_HEIGHT},
        .ranges = {{0, (double)plane.width - 1},
                   {(double)plane.height - 1, 0},
                   agoge_scale_get_axis(&scale)},
        .is_logarithmic = scale.is_logarithmic,
        .step = (longest + max_side - 1) / max_side,
    };
    for (size_t i = 0; i < mesh->n_vertices; i++) {
        size_t x = i % width * (plane.width - 1) / MAX(width - 1, 1);
        size_t y = i / width * (plane.height - 1) / MAX(height - 1, 1);
        mesh->elements[i] = plane.start + x * plane.x_step + y * plane.y_step;
        double value = agoge_series_get(&series, mesh->elements[i]);

        /* What lies beyond a fixed range is cut off flat. */
        double rise = isfinite(value) ? CLAMP(agoge_scale_locate(&scale, value), 0, 1) : NAN;
        mesh->vertices[i] = (AgogeVertex){{place(mesh, 0, (double)x), place(mesh, 1, (double)y),
                                           (float)(2 * rise - 1) * SURFACE_HEIGHT}};
        set_colour(&mesh->vertices[i], agoge_scale_get_colour(&scale, value));
    }
    connect_grid(mesh, width, height);
}

static double get_half_span(AgogeBounds range)
{
    return range.high / 2 - range.low / 2;
}

static void fit_box(AgogeMesh *mesh, const AgogeBounds *wanted, unsigned rank)
{
    bool is_inside = mesh->rank == rank;
    double radius = 0;

    for (unsigned axis = 0; axis < rank; axis++) {
        radius = fmax(radius, get_half_span(wanted[axis]));
        is_inside &= wanted[axis].low >= mesh->ranges[axis].low &&
                     wanted[axis].high <= mesh->ranges[axis].high;
    }
    if (is_inside && radius > get_half_span(mesh->ranges[0]) / 2)
        return;

    radius = radius > 0 ? radius * 1.1 : 1;
    mesh->rank = rank;
    for (unsigned axis = 0; axis < rank; axis++) {
        double centre = agoge_bounds_interpolate(wanted[axis], 0.5);
        mesh->ranges[axis] =
            (AgogeBounds){fmax(centre - radius, -DBL_MAX), fmin(centre + radius, DBL_MAX)};
    }
}

void agoge_mesh_build_points(AgogeMesh *mesh, const AgogeFocus *focus)
{
    unsigned width = agoge_subject_get_vector_width(focus->subject, focus->component);
    size_t length = focus->subject->length;
    AgogeSeries lanes[3], shades;
    AgogeBounds ranges[3];

    g_return_if_fail(width >= 2 && width <= 4);
    for (unsigned i = 0; i < MIN(width, 3); i++) {
        lanes[i] = agoge_series_from_array(focus->subject->array, focus->component + i);
        ranges[i] = agoge_look_limit(&focus->look, measure(focus, focus->component + i));
    }
    fit_box(mesh, ranges, MIN(width, 3));
    for (unsigned axis = 0; axis < 3; axis++)
        mesh->extent[axis] = axis >= mesh->rank ? 0 : mesh->rank == 2 ? 1 : 0.8f;

    AgogeScale scale = agoge_focus_choose_shades(focus, &shades);
    mesh->step = (length + MAX_POINTS - 1) / MAX_POINTS;
    mesh->vertices = g_new0(AgogeVertex, MIN(length, MAX_POINTS));
    mesh->elements = g_new(size_t, MIN(length, MAX_POINTS));
    for (size_t i = 0; i < length; i += mesh->step) {
        AgogeVertex *vertex = &mesh->vertices[mesh->n_vertices];
        mesh->elements[mesh->n_vertices] = i;
        for (unsigned axis = 0; axis < mesh->rank; axis++)
            vertex->position[axis] = place(mesh, axis, agoge_series_get(&lanes[axis], i));

        set_colour(vertex, agoge_scale_get_dot_colour(&scale, agoge_series_get(&shades, i)));
        mesh->n_vertices +=
            isfinite(vertex->position[0] + vertex->position[1] + vertex->position[2]);
    }
}

void agoge_mesh_clear(AgogeMesh *mesh)
{
    g_free(mesh->vertices);
    g_free(mesh->elements);
    g_free(mesh->indices);
    *mesh = (AgogeMesh){0};
}
