// Gray-Scott: v eats u to make more of itself, u is fed, and v dies. Press Loop (F6), then sow
// with the left button, or wipe with the right one. Small moves of the sliders change everything:
//
//   feed    0.0545   0.0367   0.029   0.018   0.014
//   kill    0.062    0.0649   0.057   0.051   0.045
//           corals   cells    mazes   chaos   waves

// The outer rows and columns never change, and no work-item has one.
#define AT(dx, dy) (i + (dy) * width + (dx))

// 0.3 times the Laplacian, from all eight neighbours, so that patterns have no favourite direction.
#define DIFFUSION(c)                                                    \
    (0.2f * (c[AT(-1, 0)] + c[AT(1, 0)] + c[AT(0, -1)] + c[AT(0, 1)]) + \
     0.05f * (c[AT(-1, -1)] + c[AT(1, -1)] + c[AT(-1, 1)] + c[AT(1, 1)]) - c[AT(0, 0)])

kernel void react(global const float *u, global const float *v, global float *next_u,
                  global float *next_v, int width, /*range: 0.01..0.08*/ float feed,
                  /*range: 0.04..0.07*/ float kill, /*range: 0.3..1.1*/ float spread)
{
    int i = get_global_id(1) * width + get_global_id(0);
    float eaten = u[i] * v[i] * v[i];
    float left = u[i] + spread * DIFFUSION(u) - eaten + feed * (1 - u[i]);
    float grown = v[i] + spread / 2 * DIFFUSION(v) + eaten - (feed + kill) * v[i];

    next_u[i] = left;
    next_v[i] = grown < 1e-10f ? 0 : grown; // the smallest floats are very slow on a CPU
}

// Ragged drops, along a sunflower's spiral.
kernel void sow(global float *u, global float *v, global float *next_u, global float *next_v,
                global uchar4 *picture, int width, int height, int seeds)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;

    for (int seed = 0; seed < seeds; seed++) {
        float out = 0.45f * sqrt((seed + 0.5f) / seeds), angle = 2.4f * seed;
        float2 p = (float2)(x - width * (0.5f + out * cos(angle)),
                            y - height * (0.5f + out * sin(angle)));
        if (dot(p, p) < 18 * 18 && length(p) < 12 + 6 * sin((3 + seed % 4) * atan2(p.y, p.x) + seed)) {
            u[i] = 0.5f;
            v[i] = 0.25f;
        }
    }
    // A rich edge would grow a hedge.
    if (seeds > 0 && (x % (width - 1) == 0 || y % (height - 1) == 0))
        u[i] = 0.45f;
    next_u[i] = u[i];
    next_v[i] = v[i];
    picture[i] = (uchar4)(0, 0, 0, 255);
}

kernel void touch(global float *u, global float *v, int width, /*mouse*/ float4 mouse,
                  /*range: 2..40*/ float brush)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    float dx = x + 0.5f - mouse.x, dy = y + 0.5f - mouse.y;

    if ((mouse.z || mouse.w) && dx * dx + dy * dy < brush * brush) {
        u[i] = mouse.z > 0 ? 0.5f : 1;
        v[i] = mouse.z > 0 ? 0.25f : 0;
    }
}

// v as a relief that is lit from the upper left, in water that glows where u is being eaten.
kernel void paint(global const float *u, global const float *v, global uchar4 *picture, int width)
{
    int i = get_global_id(1) * width + get_global_id(0);
    float slope = 9 * (v[AT(1, 0)] - v[AT(-1, 0)] + v[AT(0, 1)] - v[AT(0, -1)]);
    float solid = smoothstep(0.1f, 0.22f, v[i]), ripe = smoothstep(0.2f, 0.4f, v[i]);

    float3 water = (float3)(0.01f, 0.04f, 0.1f) + (1 - u[i]) * (float3)(0, 0.45f, 0.6f);
    float3 coral = mix((float3)(0.9f, 0.2f, 0.35f), (float3)(1, 0.85f, 0.45f), ripe);
    float3 colour = mix(water, coral, solid) * (1 + 0.3f * slope);
    picture[i] = (uchar4)(convert_uchar3_sat(255 * colour), 255);
}
