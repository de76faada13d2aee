/* A kernel under the roofs of its device. All coordinates are powers of ten: of operations for each
 * byte, and of billions of operations a second. */
#include <math.h>

#include "profile/views.h"
#include "results/axes.h"

#define RADIUS 5
#define GAP 4

/* The decades that show at least, left and right of the ridge where the roofs meet. */
#define SLOPE_DECADES 2
#define FLAT_DECADES 1.5

typedef struct {
    AgogeAxes axes;
    double memory, arithmetic; /* the slope's height at 1 operation a byte, and the flat roof's */
    double x, y;               /* the kernel */
} Roofline;

static double get_roof(const Roofline *self, double x)
{
    return fmin(self->memory + x, self->arithmetic);
}

/* Zero has no logarithm. A kernel with no operations stands at the left edge, as far below the
 * slope as its bytes a second are below the device's. One with no bytes stands at the right. */
static Roofline lay_out(const AgogeProfiledKernel *kernel)
{
    Roofline self = {.memory = log10(kernel->copy_rate / 1e9),
                     .arithmetic = log10(kernel->arithmetic_rate / 1e9)};
    double ridge = self.arithmetic - self.memory, billions = kernel->kernel_ms * 1e6;
    AgogeBounds x = {ridge - SLOPE_DECADES, ridge + FLAT_DECADES};

    if (kernel->operations > 0 && kernel->bytes > 0) {
        self.x = log10(kernel->operations / kernel->bytes);
        x = (AgogeBounds){fmin(x.low, self.x - 0.5), fmax(x.high, self.x + 0.5)};
    } else {
        self.x = kernel->operations > 0 ? x.high : x.low;
    }
    self.y = kernel->operations > 0 ? log10(kernel->operations / billions)
             : kernel->bytes > 0    ? log10(kernel->bytes / billions) + self.x
                                    : NAN;

    AgogeBounds y = {fmin(get_roof(&self, x.low), self.y), fmax(self.arithmetic, self.y)};
    double margin = (y.high - y.low) / 5;
    self.axes.x = (AgogeAxis){x, true, .title = "operations a byte", .is_logarithmic = true};
    self.axes.y = (AgogeAxis){{y.low - margin, y.high + margin}, true, .is_logarithmic = true};
    return self;
}

static graphene_point_t place(const Roofline *self, double x, double y)
{
    return GRAPHENE_POINT_INIT(agoge_axes_place_x(&self->axes, x),
                               agoge_axes_place_y(&self->axes, y));
}

static void draw_roofs(const Roofline *self, const AgogeInk *ink, const AgogeProfiledKernel *kernel)
{
    AgogeBounds x = self->axes.x.range;
    graphene_point_t start = place(self, x.low, get_roof(self, x.low));
    graphene_point_t ridge = place(self, self->arithmetic - self->memory, self->arithmetic);
    graphene_point_t end = place(self, x.high, self->arithmetic);
    g_autofree char *memory = g_strdup_printf("memory: %.4g GB/s", kernel->copy_rate / 1e9);
    g_autofree char *arithmetic =
        g_strdup_printf("arithmetic: %.4g G/s", kernel->arithmetic_rate / 1e9);

    agoge_ink_stroke(ink, &ink->dim, start, ridge, 2);
    agoge_ink_stroke(ink, &ink->dim, ridge, end, 2);
    agoge_ink_write(ink, &ink->text, arithmetic, end.x - 2 * RADIUS, end.y - GAP, 1, 1);
    gtk_snapshot_save(ink->snapshot);
    gtk_snapshot_translate(ink->snapshot, &ridge);
    gtk_snapshot_rotate(ink->snapshot,
                        atan2f(ridge.y - start.y, ridge.x - start.x) * 180 / (float)G_PI);
    agoge_ink_write(ink, &ink->text, memory, -2 * GAP, -GAP, 1, 1);
    gtk_snapshot_restore(ink->snapshot);
}

static char *name_point(const AgogeProfiledKernel *kernel)
{
    double billions = kernel->kernel_ms * 1e6;

    if (!(kernel->operations > 0))
        return g_strdup_printf("no arithmetic, %.3g GB/s", kernel->bytes / billions);
    if (!(kernel->bytes > 0))
        return g_strdup_printf("no memory, %.3g G/s", kernel->operations / billions);
    return g_strdup_printf("%.3g G/s, %.3g GB/s", kernel->operations / billions,
                           kernel->bytes / billions);
}

/* The roofs rise to the right, so there is room below the point on that side. */
static void draw_point(const Roofline *self, const AgogeInk *ink, const AgogeProfiledKernel *kernel)
{
    g_autofree char *name = name_point(kernel);
    graphene_point_t point = place(self, self->x, self->y);
    bool fits = point.x + 2 * RADIUS + agoge_ink_measure(ink->widget, name).width < ink->width;

    agoge_ink_stroke(ink, &ink->line, point, place(self, self->x, get_roof(self, self->x)), 1);
    agoge_axes_draw_dot(&self->axes, ink, &ink->accent, self->x, self->y, RADIUS);
    agoge_ink_write(ink, &ink->accent, name, point.x + (fits ? 2 : -2) * RADIUS, point.y, !fits, 0);
}

void agoge_roofline_draw(const AgogeInk *ink, const AgogeProfiledKernel *kernel)
{
    static const char *const titles[] = {
        [AGOGE_ARITHMETIC_INT] = "G int operations a second",
        [AGOGE_ARITHMETIC_FLOAT] = "G float operations a second",
        [AGOGE_ARITHMETIC_DOUBLE] = "G double operations a second",
    };
    Roofline self = lay_out(kernel);

    if (!isfinite(self.memory) || !isfinite(self.arithmetic)) {
        agoge_ink_write_notice(ink, "The device's rates are not known");
        return;
    }
    self.axes.y.title = titles[kernel->arithmetic_type];
    agoge_axes_draw(&self.axes, ink);
    draw_roofs(&self, ink, kernel);
    if (isfinite(self.y))
        draw_point(&self, ink, kernel);
    else
        agoge_ink_write(ink, &ink->accent, "no arithmetic and no memory", ink->width - 8 * GAP,
                        ink->height / 2, 1, 0);
}
