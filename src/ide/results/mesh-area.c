#include "mesh.h"

#include <epoxy/gl.h>
#include <math.h>
#include <string.h>

#include "ink.h"

#define DISTANCE 7
#define MAX_SIDE 512
#define MAX_SIDE_WITHOUT_GPU 128
#define N_BOX_VERTICES 24

static const char vertex_shader[] = "uniform mat4 transform;\n"
                                    "uniform mat4 view;\n"
                                    "uniform float point_size;\n"
                                    "in vec3 position;\n"
                                    "in vec3 normal;\n"
                                    "in vec4 colour;\n"
                                    "out vec3 facing;\n"
                                    "out vec4 tint;\n"
                                    "void main() {\n"
                                    "    gl_Position = transform * vec4(position, 1.0);\n"
                                    "    gl_PointSize = point_size;\n"
                                    "    facing = mat3(view) * normal;\n"
                                    "    tint = colour;\n"
                                    "}\n";

/* Both sides of a surface are lit, and a point is lit as a ball. */
static const char fragment_shader[] =
    "uniform int style;\n"
    "in vec3 facing;\n"
    "in vec4 tint;\n"
    "out vec4 pixel;\n"
    "void main() {\n"
    "    pixel = tint;\n"
    "    if (style == 0) return;\n"
    "    vec3 n = facing;\n"
    "    if (style == 2) {\n"
    "        vec2 p = 2.0 * gl_PointCoord - 1.0;\n"
    "        if (dot(p, p) > 1.0) discard;\n"
    "        n = vec3(p.x, -p.y, 1.2 - dot(p, p));\n"
    "    }\n"
    "    float light = abs(dot(normalize(n), normalize(vec3(-0.35, 0.55, 0.75))));\n"
    "    pixel.rgb = tint.rgb * (0.45 + 0.55 * light) + 0.12 * pow(light, 24.0);\n"
    "}\n";

typedef enum {
    STYLE_PLAIN,
    STYLE_SURFACE,
    STYLE_BALL,
} Style;

enum {
    POSITION,
    NORMAL,
    COLOUR,
};

enum {
    VERTICES,
    INDICES,
    BOX,
};

static void get_matrices(AgogeMeshArea *self, graphene_matrix_t *view, graphene_matrix_t *transform)
{
    float width = (float)MAX(gtk_widget_get_width(self->widget), 1);
    float height = (float)MAX(gtk_widget_get_height(self->widget), 1);
    /* How far the box and its labels reach from the middle, across and up. */
    float across = self->mesh->rank == 2 ? 1.45f : 1.9f;
    float up = self->mesh->indices ? 1.4f : self->mesh->rank == 2 ? 1.35f : 1.65f;
    float unit = fmaxf(across / width, up / height) / DISTANCE / (float)self->camera.zoom;
    graphene_matrix_t lens;

    graphene_matrix_init_rotate(view, (float)self->camera.turn, graphene_vec3_z_axis());
    graphene_matrix_rotate_x(view, (float)self->camera.tilt - 90);
    graphene_matrix_translate(view, &GRAPHENE_POINT3D_INIT(0, 0, -DISTANCE));
    graphene_matrix_init_frustum(&lens, -unit * width, unit * width, -unit * height, unit * height,
                                 1, 2 * DISTANCE);
    graphene_matrix_multiply(view, &lens, transform);
}

graphene_point3d_t agoge_mesh_area_project(AgogeMeshArea *self, const float point[3])
{
    graphene_matrix_t view, transform;
    graphene_vec4_t vector;
    float clip[4];

    get_matrices(self, &view, &transform);
    graphene_vec4_init(&vector, point[0], point[1], point[2], 1);
    graphene_matrix_transform_vec4(&transform, &vector, &vector);
    graphene_vec4_to_float(&vector, clip);
    return GRAPHENE_POINT3D_INIT((1 + clip[0] / clip[3]) / 2 * gtk_widget_get_width(self->widget),
                                 (1 - clip[1] / clip[3]) / 2 * gtk_widget_get_height(self->widget),
                                 clip[3]);
}

static void attach_shader(GLuint program, GLenum kind, const char *body)
{
    const char *parts[] = {epoxy_is_desktop_gl() ? "#version 150\n"
                                                 : "#version 300 es\nprecision highp float;\n",
                           body};
    GLuint shader = glCreateShader(kind);

    glShaderSource(shader, G_N_ELEMENTS(parts), parts, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

/* 0 on failure. */
static GLuint build_program(void)
{
    if (epoxy_gl_version() < 30)
        return 0;

    GLuint program = glCreateProgram();
    GLint is_linked;
    attach_shader(program, GL_VERTEX_SHADER, vertex_shader);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment_shader);
    glBindAttribLocation(program, POSITION, "position");
    glBindAttribLocation(program, NORMAL, "normal");
    glBindAttribLocation(program, COLOUR, "colour");
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked)
        glDeleteProgram(program);
    return is_linked ? program : 0;
}

static void on_realize(GtkGLArea *area, AgogeMeshArea *self)
{
    if (gtk_gl_area_get_error(area))
        return;
    gtk_gl_area_make_current(area);
    self->program = build_program();
    if (!self->program) {
        g_autoptr(GError) error = g_error_new_literal(GDK_GL_ERROR, GDK_GL_ERROR_LINK_FAILED,
                                                      "OpenGL 3.2 or OpenGL ES 3.0 is needed");
        gtk_gl_area_set_error(area, error);
        return;
    }
    if (!strstr((const char *)glGetString(GL_RENDERER), "llvmpipe"))
        self->max_side = MAX_SIDE;
    glGenVertexArrays(1, &self->layout);
    glGenBuffers(G_N_ELEMENTS(self->buffers), self->buffers);
    self->is_uploaded = false;
}

static void on_unrealize(GtkGLArea *area, AgogeMeshArea *self)
{
    if (!self->program)
        return;
    gtk_gl_area_make_current(area);
    glDeleteBuffers(G_N_ELEMENTS(self->buffers), self->buffers);
    glDeleteVertexArrays(1, &self->layout);
    glDeleteProgram(self->program);
    self->program = 0;
}

static void bind_vertices(GLuint buffer)
{
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glVertexAttribPointer(POSITION, 3, GL_FLOAT, GL_FALSE, sizeof(AgogeVertex),
                          (void *)offsetof(AgogeVertex, position));
    glVertexAttribPointer(NORMAL, 3, GL_FLOAT, GL_FALSE, sizeof(AgogeVertex),
                          (void *)offsetof(AgogeVertex, normal));
    glVertexAttribPointer(COLOUR, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(AgogeVertex),
                          (void *)offsetof(AgogeVertex, colour));
    for (GLuint i = POSITION; i <= COLOUR; i++)
        glEnableVertexAttribArray(i);
}

static void draw_box(AgogeMeshArea *self)
{
    GdkRGBA line = agoge_ink_begin(self->widget, NULL).line;
    float scale = 255 * line.alpha;
    AgogeVertex ends[N_BOX_VERTICES];

    /* Four edges along each axis: bit 0 picks the end, and bits 1 and 2 the edge. */
    for (int i = 0; i < N_BOX_VERTICES; i++) {
        ends[i] = (AgogeVertex){
            .colour = {line.red * scale, line.green * scale, line.blue * scale, scale}};
        for (int bit = 0; bit < 3; bit++) {
            int axis = (i / 8 + bit) % 3;
            ends[i].position[axis] = self->mesh->extent[axis] * (i >> bit & 1 ? 1.f : -1.f);
        }
    }
    bind_vertices(self->buffers[BOX]);
    glBufferData(GL_ARRAY_BUFFER, sizeof ends, ends, GL_STREAM_DRAW);
    glUniform1i(glGetUniformLocation(self->program, "style"), STYLE_PLAIN);
    glDrawArrays(GL_LINES, 0, N_BOX_VERTICES);
}

static void draw_mesh(AgogeMeshArea *self)
{
    const AgogeMesh *mesh = self->mesh;
    double size = CLAMP(round(40 / pow((double)mesh->n_vertices + 1, 0.25)), 2, 10);
    Style style = mesh->indices ? STYLE_SURFACE : size > 3 ? STYLE_BALL : STYLE_PLAIN;

    bind_vertices(self->buffers[VERTICES]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, self->buffers[INDICES]);
    if (!self->is_uploaded) {
        glBufferData(GL_ARRAY_BUFFER, mesh->n_vertices * sizeof *mesh->vertices, mesh->vertices,
                     GL_DYNAMIC_DRAW);
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, mesh->n_indices * sizeof *mesh->indices,
                     mesh->indices, GL_DYNAMIC_DRAW);
        self->is_uploaded = true;
    }
    glUniform1i(glGetUniformLocation(self->program, "style"), style);
    glUniform1f(glGetUniformLocation(self->program, "point_size"),
                size * gtk_widget_get_scale_factor(self->widget));
    if (mesh->indices)
        glDrawElements(GL_TRIANGLES, mesh->n_indices, GL_UNSIGNED_INT, NULL);
    else
        glDrawArrays(GL_POINTS, 0, mesh->n_vertices);
}

static void set_matrix(GLuint program, const char *name, const graphene_matrix_t *matrix)
{
    float numbers[16];

    graphene_matrix_to_float(matrix, numbers);
    glUniformMatrix4fv(glGetUniformLocation(program, name), 1, GL_FALSE, numbers);
}

static gboolean on_render(GtkGLArea *area, GdkGLContext *context, AgogeMeshArea *self)
{
    graphene_matrix_t view, transform;

    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    if (!self->mesh->vertices)
        return TRUE;

    if (epoxy_is_desktop_gl())
        glEnable(GL_PROGRAM_POINT_SIZE);
    glUseProgram(self->program);
    glBindVertexArray(self->layout);
    get_matrices(self, &view, &transform);
    set_matrix(self->program, "view", &view);
    set_matrix(self->program, "transform", &transform);
    draw_mesh(self);

    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    draw_box(self);
    glDisable(GL_BLEND);
    return TRUE;
}

void agoge_mesh_area_init(AgogeMeshArea *self, const AgogeMesh *mesh)
{
    GtkWidget *area = g_object_new(GTK_TYPE_GL_AREA, "has-depth-buffer", TRUE, NULL);

    *self = (AgogeMeshArea){area, mesh, .max_side = MAX_SIDE_WITHOUT_GPU};
    g_signal_connect(area, "realize", G_CALLBACK(on_realize), self);
    g_signal_connect(area, "unrealize", G_CALLBACK(on_unrealize), self);
    g_signal_connect(area, "render", G_CALLBACK(on_render), self);
}
