// Flow past a cylinder. Press Loop (F6), then stir with the left button, or draw walls with the
// right one. Move the sliders, or turn on Live and edit this text: the flow goes on.
//
// Each cell holds nine numbers, f: how much fluid moves to each neighbour, or stays. In a step
// they move, and then collide, which brings them closer to their equilibrium.

#define CELL(x, y) ((y) * width + (x))
#define F(i, x, y) (((i) * height + (y)) * width + (x))

enum { BUILT = 1, DRAWN = 2 }; // the kinds of wall

constant int DX[9] = {0, 1, -1, 0, 0, 1, -1, 1, -1};
constant int DY[9] = {0, 0, 0, 1, -1, 1, -1, -1, 1};
constant int BACK[9] = {0, 2, 1, 4, 3, 6, 5, 8, 7};

// Along one axis: the share that moves by d, in a fluid at the speed u. A stress along that axis
// adds to it by `stretch`, and a shear by `skew`.
float share(int d, float u) { return d ? (1 / 3.f + u * u + d * u) / 2 : 2 / 3.f - u * u; }
float stretch(int d) { return d ? 0.5f : -1; }
float skew(int d, float u) { return d ? u + d / 2.f : -2 * u; }

float equilibrium(int i, float density, float ux, float uy)
{
    return density * share(DX[i], ux) * share(DY[i], uy);
}

kernel void stream_and_collide(global const float *f, global float *next_f,
                               global const int *wall, int width, int height,
                               /*range: 0.001..0.1*/ float viscosity)
{
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1;
    float in[9], density = 0, ux = 0, uy = 0;

    // What would come out of a wall is what this cell has sent into it. Products in place of
    // branches let a CPU do many cells at once.
#pragma unroll
    for (int i = 0; i < 9; i++) {
        float is_open = wall[CELL(x - DX[i], y - DY[i])] == 0;
        in[i] = is_open * f[F(i, x - DX[i], y - DY[i])] + (1 - is_open) * f[F(BACK[i], x, y)];
        density += in[i];
        ux += DX[i] * in[i];
        uy += DY[i] * in[i];
    }
    ux /= density;
    uy /= density;

    // Of all that differs from the equilibrium, only the stress outlives a collision. A lasting
    // squeeze damps sound. Eddies smaller than a cell add to the viscosity (Smagorinsky).
    float diagonal = in[5] + in[6] + in[7] + in[8];
    float xx = in[1] + in[2] + diagonal - density * (1 / 3.f + ux * ux);
    float yy = in[3] + in[4] + diagonal - density * (1 / 3.f + uy * uy);
    float xy = in[5] + in[6] - in[7] - in[8] - density * ux * uy;
    float tau = 0.5f + 3 * viscosity, strain = sqrt((xx - yy) * (xx - yy) + 4 * xy * xy);
    float kept = 1 - 2 / (tau + sqrt(tau * tau + 0.2f * strain));
    float squeeze = 0.3f * (xx + yy), pull = kept * (xx - yy) / 2;
    float is_fluid = wall[CELL(x, y)] == 0;

    // The method holds only well below the speed of sound, 0.58, whatever walls are drawn.
    float brake = 0.16f / max(ux * ux + uy * uy, 0.16f);
    ux *= brake;
    uy *= brake;
    density = clamp(density, 0.5f, 2.0f);

#pragma unroll
    for (int i = 0; i < 9; i++) {
        float out = equilibrium(i, density, ux, uy) +
                    (squeeze + pull) * stretch(DX[i]) * share(DY[i], uy) +
                    (squeeze - pull) * share(DX[i], ux) * stretch(DY[i]) +
                    kept * xy * skew(DX[i], ux) * skew(DY[i], uy);
        next_f[F(i, x, y)] = is_fluid * out + (1 - is_fluid) * equilibrium(i, 1, 0, 0);
    }
}

// A cell's velocity in x and y, and its density in z.
float3 moments(global const float *f, int x, int y, int width, int height)
{
    float ux = 0, uy = 0, density = 0;

#pragma unroll
    for (int i = 0; i < 9; i++) {
        ux += DX[i] * f[F(i, x, y)];
        uy += DY[i] * f[F(i, x, y)];
        density += f[F(i, x, y)];
    }
    return (float3)(ux / density, uy / density, density);
}

// Its mean is `speed`. The walls lie halfway between the outer rows and the next.
float inflow(int y, int height, float speed, float parabola)
{
    float across = (y - 0.5f) / (height - 2);
    return speed * mix(1, 6 * across * (1 - across), parabola);
}

// The left column blows. A flat inflow gives way sideways, so that sound makes no eddies there.
// The right column lets the flow out, and the sound too.
kernel void open_ends(global float *f, int width, int height, /*range: 0..0.15*/ float speed,
                      float parabola)
{
    int y = get_global_id(0);
    float u = inflow(y, height, speed, parabola);
    float3 left = moments(f, 1, y, width, height), right = moments(f, width - 2, y, width, height);

    for (int i = 0; i < 9; i++) {
        f[F(i, 0, y)] = equilibrium(i, left.z, u, 0.95f * (1 - parabola) * left.y);
        f[F(i, width - 1, y)] = equilibrium(i, 1 + 1.7f * (right.x - u), right.x, right.y);
    }
}

// A row of eddies behind the cylinder spares the wait for the first ones.
kernel void start(global float *f, global float *next_f, global float2 *smoke, int width,
                  int height, float speed, float parabola, float radius, float centre_x,
                  float centre_y)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 p = (float2)(x + 0.5f - centre_x, y + 0.5f - centre_y) / (1.5f * fmax(radius, 1));
    float wake = radius > 0 && p.x > 0 ? 0.8f * speed * tanh(p.x) * exp(-p.y * p.y / 2) : 0;
    float ux = inflow(y, height, speed, parabola) + wake * p.y * cos(p.x), uy = -wake * sin(p.x);

    for (int i = 0; i < 9; i++)
        f[F(i, x, y)] = next_f[F(i, x, y)] = equilibrium(i, 1, ux, uy);
    smoke[CELL(x, y)] = (float2)(y % 15 < 4, 0);
}

// The stroke runs from xy to zw. It trails the mouse, which moves only once in a frame.
kernel void follow_mouse(global float4 *stroke, /*mouse*/ float4 mouse)
{
    float2 from = stroke->zw;
    bool goes_on = (mouse.z || mouse.w) && from.x >= 0;

    *stroke = goes_on               ? (float4)(from, mix(from, mouse.xy, 0.6f))
              : mouse.z || mouse.w ? mouse.xyxy
                                    : -1;
}

kernel void touch(global float *f, global int *wall, global float2 *smoke,
                  global const float4 *stroke, int width, int height, /*mouse*/ float4 mouse,
                  /*range: 0..40*/ float radius, float centre_x, float centre_y,
                  /*range: 2..20*/ float brush, /*range: 0..1*/ int erase)
{
    int x = get_global_id(0), y = get_global_id(1);
    float dx = x + 0.5f - centre_x, dy = y + 0.5f - centre_y;
    bool is_built = y == 0 || y == height - 1 || dx * dx + dy * dy < radius * radius;

    wall[CELL(x, y)] = (wall[CELL(x, y)] & DRAWN) | (is_built ? BUILT : 0);
    if (!mouse.z && !mouse.w)
        return;

    float2 p = (float2)(x, y) + 0.5f - stroke->xy, way = stroke->zw - stroke->xy;
    float away = length(p - way * clamp(dot(p, way) / (dot(way, way) + 1e-6f), 0.f, 1.f)) / brush;
    if (mouse.w && away < 1 && x > 2 && x < width - 3)
        wall[CELL(x, y)] = (wall[CELL(x, y)] & BUILT) | (erase ? 0 : DRAWN);
    if (mouse.z && away < 2) {
        float3 now = moments(f, x, y, width, height);
        float grip = smoothstep(2, 0.5f, away);
        float2 u = mix(now.xy, 0.2f * way / (length(way) + 1), grip);
        for (int i = 0; i < 9; i++)
            f[F(i, x, y)] += equilibrium(i, now.z, u.x, u.y) - equilibrium(i, now.z, now.x, now.y);
        smoke[CELL(x, y)].y = fmax(smoke[CELL(x, y)].y, grip);
    }
}

kernel void measure(global const float *f, global const int *wall, global float2 *velocity,
                    int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    int inner = clamp(x, 1, width - 2);

    velocity[CELL(x, y)] = wall[CELL(x, y)] ? 0 : moments(f, inner, y, width, height).xy;
}

// Each cell takes what was upstream of it: streaks from the left in x, and the mouse's ink in y.
kernel void carry_smoke(global const float2 *smoke, global float2 *next_smoke,
                        global const float2 *velocity, int width, int height, int steps)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 from = (float2)(x, y) - (float)steps * velocity[CELL(x, y)], part = from - floor(from);
    int i = clamp((int)floor(from.x), 0, width - 2), j = clamp((int)floor(from.y), 0, height - 2);
    float2 above = mix(smoke[CELL(i, j)], smoke[CELL(i + 1, j)], part.x);
    float2 below = mix(smoke[CELL(i, j + 1)], smoke[CELL(i + 1, j + 1)], part.x);

    next_smoke[CELL(x, y)] = x < 3 ? (float2)(y % 15 < 4, 0) : mix(above, below, part.y);
}

// Clockwise eddies glow orange, and the others blue.
kernel void paint(global const float2 *velocity, global const float2 *smoke, global const int *wall,
                  global float *curl, global uchar4 *picture, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    int i = clamp(x, 1, width - 2), j = clamp(y, 1, height - 2);
    float spin = (velocity[CELL(i + 1, j)].y - velocity[CELL(i - 1, j)].y -
                  velocity[CELL(i, j + 1)].x + velocity[CELL(i, j - 1)].x) / 2;
    float2 seen = smoke[CELL(x, y)];

    float3 glow = 170 * fabs(spin) * (spin > 0 ? (float3)(1.6f, 0.45f, 0.1f) : (float3)(0.1f, 0.65f, 1.7f));
    float3 light = (float3)(0.02f, 0.03f, 0.07f) + glow + seen.x * (float3)(0.25f, 0.3f, 0.4f) +
                   seen.y * (float3)(0.5f, 3, 0.8f);
    float3 colour = wall[CELL(x, y)] ? 0.85f : 1.25f * light / (0.8f + light);

    curl[CELL(x, y)] = spin;
    picture[CELL(x, y)] = (uchar4)(convert_uchar3_sat(255 * colour), 255);
}
