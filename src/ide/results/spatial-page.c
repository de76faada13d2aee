/* Surfaces and point clouds. Without OpenGL they are seen from above, in a plain chart. */
#include "axes.h"
#include "mesh.h"
#include "page.h"
#include "tile.h"

#include <math.h>
#include <string.h>

#define DEGREES_A_PIXEL 0.4
#define FLAT_SIDE 512
#define PICK_RADIUS 10
#define MAX_MARKS 4096

typedef struct {
    bool is_surface;
    bool is_flat;
    size_t max_side;
    AgogeMesh mesh;
    GdkTexture *from_above;
} Scene;

typedef struct {
    AgogePage page;
    Scene scene;
    unsigned camera_rank; /* of the mesh that the camera was placed for */
    AgogeMeshArea area;
    graphene_rect_t flat_area; /* where the view from above was last drawn */
} Spatial;

static GdkTexture *scatter_points(const AgogeMesh *mesh)
{
    uint32_t *pixels = g_new0(uint32_t, FLAT_SIDE * FLAT_SIDE);
    size_t size = mesh->n_vertices < 10000 ? 4 : 2;

    for (size_t i = 0; i < mesh->n_vertices; i++) {
        const AgogeVertex *vertex = &mesh->vertices[i];
        const uint8_t *colour = vertex->colour;
        double right = CLAMP((1 + vertex->position[0] / mesh->extent[0]) / 2, 0, 1);
        double down = CLAMP((1 - vertex->position[1] / mesh->extent[1]) / 2, 0, 1);
        uint32_t *corner = pixels + (size_t)(down * (double)(FLAT_SIDE - size)) * FLAT_SIDE +
                           (size_t)(right * (double)(FLAT_SIDE - size));
        for (size_t j = 0; j < size * size; j++)
            corner[j / size * FLAT_SIDE + j % size] =
                0xff000000u | colour[0] << 16 | colour[1] << 8 | colour[2];
    }
    return agoge_texture_new_take(pixels, FLAT_SIDE, FLAT_SIDE);
}

static GdkTexture *flatten_surface(const AgogeFocus *focus)
{
    AgogePlane plane = agoge_focus_get_plane(focus);
    AgogeTile tile = {
        {true, {0, (double)plane.width}, {0, (double)plane.height}, {FLAT_SIDE, FLAT_SIDE}}};

    agoge_tile_paint(&tile, focus);
    return tile.texture;
}

static void scene_compute(void *job, const AgogeFocus *focus)
{
    Scene *scene = job;

    if (scene->is_surface)
        agoge_mesh_build_surface(&scene->mesh, focus, scene->max_side);
    else
        agoge_mesh_build_points(&scene->mesh, focus);
    if (scene->is_flat)
        scene->from_above =
            scene->is_surface ? flatten_surface(focus) : scatter_points(&scene->mesh);
}

static void scene_clear(void *job)
{
    agoge_mesh_clear(&((Scene *)job)->mesh);
    g_clear_object(&((Scene *)job)->from_above);
}

static void scene_reset(AgogePage *page)
{
    Spatial *self = (Spatial *)page;
    self->area.camera =
        self->camera_rank == 2 ? (AgogeCamera){0, 90, 1} : (AgogeCamera){-32, 28, 1};
}

static void redraw(Spatial *self)
{
    gtk_gl_area_queue_render(GTK_GL_AREA(self->area.widget));
    agoge_page_refresh(&self->page);
}

static void scene_show(void *page)
{
    Spatial *self = page;

    if (self->camera_rank != self->scene.mesh.rank) {
        self->camera_rank = self->scene.mesh.rank;
        scene_reset(page);
    }
    self->area.is_uploaded = false;
    redraw(self);
}

static void scene_update(AgogePage *page)
{
    Spatial *self = (Spatial *)page;
    Scene scene = {self->scene.is_surface, .mesh.rank = self->scene.mesh.rank};

    gtk_widget_realize(self->area.widget);
    scene.is_flat = gtk_gl_area_get_error(GTK_GL_AREA(self->area.widget)) != NULL;
    gtk_widget_set_visible(self->area.widget, !scene.is_flat);
    scene.max_side = self->area.max_side;
    memcpy(scene.mesh.ranges, self->scene.mesh.ranges, sizeof scene.mesh.ranges);
    agoge_work_submit(&page->work, &page->focus, &scene, 16 * page->focus.subject->length);
}

static void scene_drag(AgogePage *page, double dx, double dy)
{
    Spatial *self = (Spatial *)page;

    self->area.camera.turn = remainder(self->area.camera.turn + dx * DEGREES_A_PIXEL, 360);
    self->area.camera.tilt = CLAMP(self->area.camera.tilt + dy * DEGREES_A_PIXEL, -90, 90);
    redraw(self);
}

static void scene_zoom(AgogePage *page, double factor, double x, double y)
{
    Spatial *self = (Spatial *)page;

    self->area.camera.zoom = CLAMP(self->area.camera.zoom * factor, 0.25, 1000);
    redraw(self);
}

static AgogeAxis describe_axis(Spatial *self, unsigned axis, AgogeBounds range)
{
    static const char *const names[] = {"x", "y", "z"};
    const AgogeFocus *focus = &self->page.focus;

    if (!self->scene.is_surface)
        return (AgogeAxis){range, .title = names[axis]};
    if (axis == 2)
        return (AgogeAxis){range, .title = self->scene.mesh.is_logarithmic ? "log₁₀"
                                                                           : focus->subject->name};
    return agoge_axis_calibrate((AgogeAxis){range, true}, focus->subject,
                                agoge_focus_get_plane_axis(focus, axis == 1));
}

/* The middle of the edge along `axis` that is best for labels: the nearest edge of the floor, or
 * the leftmost upright one. */
static void find_edge(Spatial *self, unsigned axis, float middle[3])
{
    const float *extent = self->scene.mesh.extent;
    float best = INFINITY;

    for (int i = 0; i < 4; i++) {
        float point[3] = {i & 1 ? extent[0] : -extent[0], i & 2 ? extent[1] : -extent[1],
                          -extent[2]};
        point[axis] = 0;
        graphene_point3d_t seen = agoge_mesh_area_project(&self->area, point);
        float rank = axis == 2 ? seen.x : seen.z + 1e-4f * (seen.x - seen.y);
        if (rank < best) {
            best = rank;
            memcpy(middle, point, sizeof point);
        }
    }
}

/* The unit vector across the edge from `a` to `b` that points away from the middle of the box. */
static graphene_point_t find_outward(const AgogeInk *ink, graphene_point3d_t a,
                                     graphene_point3d_t b)
{
    float length = hypotf(b.x - a.x, b.y - a.y);
    float x = (a.y - b.y) / length, y = (b.x - a.x) / length;
    bool is_inward = x * (a.x - ink->width / 2) + y * (a.y - ink->height / 2) < 0;

    return is_inward ? GRAPHENE_POINT_INIT(-x, -y) : GRAPHENE_POINT_INIT(x, y);
}

static void label_axis(Spatial *self, const AgogeInk *ink, unsigned axis)
{
    const AgogeMesh *mesh = &self->scene.mesh;
    AgogeAxis shown = describe_axis(self, axis, mesh->ranges[axis]);
    AgogeBounds range = shown.range;
    graphene_point3d_t ends[2];
    float point[3];

    find_edge(self, axis, point);
    for (int i = 0; i < 2; i++) {
        point[axis] = i ? mesh->extent[axis] : -mesh->extent[axis];
        ends[i] = agoge_mesh_area_project(&self->area, point);
    }
    double length = hypotf(ends[1].x - ends[0].x, ends[1].y - ends[0].y);
    if (length < 50)
        return;

    graphene_point_t out = find_outward(ink, ends[0], ends[1]);
    AgogeBounds sorted = {fmin(range.low, range.high), fmax(range.low, range.high)};
    AgogeTicks ticks =
        agoge_ticks_choose(sorted, (unsigned)CLAMP(length / 32, 5, 8), shown.is_whole);
    double room = 0;
    for (unsigned i = 0; i < ticks.count; i++) {
        g_autofree char *label = agoge_ticks_to_text(&ticks, i);
        graphene_size_t size = agoge_ink_measure(ink->widget, label);
        double along = agoge_bounds_locate(range, agoge_ticks_get_value(&ticks, i));
        point[axis] = (float)(2 * along - 1) * mesh->extent[axis];
        graphene_point3d_t seen = agoge_mesh_area_project(&self->area, point);
        agoge_ink_write(ink, &ink->dim, label, seen.x + 6 * out.x, seen.y + 6 * out.y,
                        0.5 - out.x / 2, 0.5 - out.y / 2);
        room = fmax(room, fabsf(out.x) * size.width + fabsf(out.y) * size.height);
    }
    agoge_ink_write(ink, &ink->text, shown.title, (ends[0].x + ends[1].x) / 2 + (room + 12) * out.x,
                    (ends[0].y + ends[1].y) / 2 + (room + 12) * out.y, 0.5 - out.x / 2,
                    0.5 - out.y / 2);
}

static void draw_from_above(Spatial *self, const AgogeInk *ink)
{
    const AgogeMesh *mesh = &self->scene.mesh;
    AgogeBounds x = mesh->ranges[0], y = mesh->ranges[1];

    if (self->scene.is_surface) {
        x = (AgogeBounds){-0.5, x.high + 0.5};
        y = (AgogeBounds){y.low + 0.5, -0.5};
    }

    AgogeAxes axes = {describe_axis(self, 0, x), describe_axis(self, 1, y)};
    agoge_axes_draw(&axes, ink);
    gtk_snapshot_append_texture(ink->snapshot, self->scene.from_above, &axes.area);
    self->flat_area = axes.area;
}

static graphene_point3d_t place_vertex(Spatial *self, size_t vertex)
{
    const AgogeMesh *mesh = &self->scene.mesh;
    const float *position = mesh->vertices[vertex].position;
    const graphene_rect_t *area = &self->flat_area;

    if (!self->scene.from_above)
        return agoge_mesh_area_project(&self->area, position);
    return GRAPHENE_POINT3D_INIT(
        area->origin.x + (1 + position[0] / mesh->extent[0]) / 2 * area->size.width,
        area->origin.y + (1 - position[1] / mesh->extent[1]) / 2 * area->size.height, 0);
}

/* The vertex nearest to the pointer. Of two that are about as near, it is the one in front. */
static bool scene_pick(AgogePage *page, size_t *index)
{
    Spatial *self = (Spatial *)page;
    const AgogeMesh *mesh = &self->scene.mesh;
    double best = INFINITY;

    for (size_t i = 0; page->has_pointer && i < mesh->n_vertices; i++) {
        graphene_point3d_t seen = place_vertex(self, i);
        double distance = hypot(seen.x - page->x, seen.y - page->y);
        double rank = distance + PICK_RADIUS / 2.0 * seen.z;
        if (distance <= PICK_RADIUS && rank < best) {
            best = rank;
            *index = mesh->elements[i];
        }
    }
    return isfinite(best);
}

static void draw_marks(Spatial *self, const AgogeInk *ink)
{
    const AgogeSubject *subject = self->page.focus.subject;
    const AgogeMesh *mesh = &self->scene.mesh;
    size_t count = 0;

    for (size_t i = 0; i < mesh->n_vertices && count < MAX_MARKS; i++) {
        const AgogeFlag *flag = agoge_subject_find_flag(subject, mesh->elements[i]);
        if (!flag && !agoge_subject_is_read(subject, mesh->elements[i]))
            continue;
        graphene_point3d_t seen = place_vertex(self, i);
        if (isfinite(seen.x + seen.y))
            agoge_ink_frame(ink, flag ? agoge_ink_get_alarm(flag->severity) : &agoge_ink_of_reads,
                            GRAPHENE_RECT_INIT(roundf(seen.x) - 7, roundf(seen.y) - 7, 14, 14), 2);
        count++;
    }
}

static void scene_draw(AgogePage *page, const AgogeInk *ink)
{
    Spatial *self = (Spatial *)page;

    if (self->scene.from_above)
        draw_from_above(self, ink);
    else
        for (unsigned axis = 0; axis < self->scene.mesh.rank; axis++)
            label_axis(self, ink, axis);
    if (page->focus.subject->reads || page->focus.subject->flags->len > 0)
        draw_marks(self, ink);
}

static char *scene_read_out(AgogePage *page)
{
    const Scene *scene = &((Spatial *)page)->scene;
    const char *hint = scene->is_flat ? "Seen from above, as OpenGL is not available"
                                      : "Drag to turn, scroll to zoom";

    if (scene->mesh.step <= 1 || (scene->is_flat && scene->is_surface))
        return g_strdup(hint);
    return g_strdup_printf("%s · 1 in %zu %s shown", hint, scene->mesh.step,
                           scene->is_surface ? "along a side" : "points");
}

static void scene_build(AgogePage *page)
{
    Spatial *self = (Spatial *)page;

    page->work.done = &self->scene;
    self->scene.is_surface = page->view == AGOGE_VIEW_SURFACE;
    agoge_mesh_area_init(&self->area, &self->scene.mesh);
    gtk_widget_set_parent(self->area.widget, page->canvas);
    agoge_page_add_button(page, "zoom-fit-best-symbolic", "Reset the View (0)", "page.reset");
}

const AgogePageKind agoge_spatial_page = {
    sizeof(Spatial),
    scene_build,
    {sizeof(Scene), scene_compute, scene_show, scene_clear},
    .update = scene_update,
    .reset = scene_reset,
    .draw = scene_draw,
    .read_out = scene_read_out,
    .drag = scene_drag,
    .zoom = scene_zoom,
    .pick = scene_pick,
};
