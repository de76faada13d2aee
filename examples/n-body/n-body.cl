// Two galaxies collide. Press Loop (F6), then attract the stars with the left button, or repel
// them with the right one.
//
// A step is a leapfrog: half a kick, a drift, and half a kick. That keeps the energy.
// A position has its body's mass in w.

// The acceleration in xyz, and the potential in w. Softening tames close encounters.
kernel void attract(global const float4 *position, global float4 *pull, int n,
                    /*range: 0.02..0.3*/ float softening)
{
    int i = get_global_id(0);
    float4 own = position[i];
    float x = 0, y = 0, z = 0, potential = 0;

    for (int j = 0; j < n; j++) {
        float dx = position[j].x - own.x, dy = position[j].y - own.y, dz = position[j].z - own.z;
        float nearness = 1 / sqrt(dx * dx + dy * dy + dz * dz + softening * softening);
        float depth = j == i ? 0 : position[j].w * nearness;
        float strength = depth * nearness * nearness;
        x += strength * dx;
        y += strength * dy;
        z += strength * dz;
        potential -= depth;
    }
    pull[i] = (float4)(x, y, z, potential);
}

kernel void kick_and_drift(global float4 *position, global float4 *velocity,
                           global const float4 *pull, /*range: 0..0.03*/ float dt)
{
    int i = get_global_id(0);

    velocity[i].xyz += dt / 2 * pull[i].xyz;
    position[i].xyz += dt * velocity[i].xyz;
}

kernel void kick(global const float4 *position, global float4 *velocity, global const float4 *pull,
                 float dt, /*mouse*/ float4 mouse, int width, int height, float view)
{
    int i = get_global_id(0);
    float2 way = (mouse.xy - (float2)(width, height) / 2) * (view / width) - position[i].xy;
    float nearness = rsqrt(dot(way, way) + 0.1f);

    velocity[i].xyz += dt / 2 * pull[i].xyz;
    velocity[i].xy += dt * 2 * (mouse.z - mouse.w) * nearness * nearness * nearness * way;
}

kernel void add_up_energy(global const float4 *position, global const float4 *velocity,
                          global const float4 *pull, global float *energy, int n)
{
    float sum = 0;

    for (int i = 0; i < n; i++)
        sum += position[i].w * (dot(velocity[i].xyz, velocity[i].xyz) + pull[i].w) / 2;
    *energy = sum;
}

// Even bodies make one galaxy, and odd ones the other: a heavy core, in a disc of circling stars.
kernel void make_galaxies(global float4 *position, global float4 *velocity, int n, float softening)
{
    int i = get_global_id(0), star = i / 2;
    float side = i % 2 ? 1 : -1, tilt = i % 2 ? 0.7f : 0.15f;
    float share = 2.0f * star / n, r = share, angle = 2.4f * star;
    float orbit = r * sqrt(1 + 0.1f * share) * pow(r * r + softening * softening, -0.75f);
    float3 across = (float3)(1, 0, 0), up = (float3)(0, cos(tilt), sin(tilt));

    float3 place = r * (cos(angle) * across + sin(angle) * up);
    float3 speed = orbit * (cos(angle) * up - sin(angle) * across);
    position[i] = (float4)(place + side * (float3)(1.5f, 0.5f, 0), star ? 0.2f / n : 1);
    velocity[i] = (float4)(speed + side * (float3)(-0.3f, 0.22f, 0), 0);
}

// Each galaxy has a plane of light, to which every star adds a small spot.
kernel void shine(global const float4 *position, global int *light, int width, int height,
                  /*range: 2..20*/ float view)
{
    int i = get_global_id(0);
    float2 p = position[i].xy * (width / view) + (float2)(width, height) / 2;
    if (!(p.x >= 3 && p.y >= 3 && p.x < width - 3 && p.y < height - 3))
        return;

    for (int y = (int)p.y - 2; y <= (int)p.y + 2; y++) {
        for (int x = (int)p.x - 2; x <= (int)p.x + 2; x++) {
            float2 off = (float2)(x, y) + 0.5f - p;
            float spread = 1 + 1.5f * dot(off, off);
            atomic_add(&light[(i % 2 * height + y) * width + x], (int)(4000 / (spread * spread)));
        }
    }
}

// What is left of the light makes the trails.
kernel void paint(global int *light, global uchar4 *picture, int width, int height,
                  /*range: 0..0.99*/ float trails)
{
    int i = get_global_id(1) * width + get_global_id(0), j = i + width * height;
    float blue = light[i], gold = light[j], exposure = (1.05f - trails) / 700;
    float3 sum = exposure * (blue * (float3)(0.25f, 0.6f, 1.5f) + gold * (float3)(1.5f, 0.7f, 0.2f));
    float3 colour = (float3)(0.01f, 0.01f, 0.04f) + 1.1f * sum / (1 + sum);

    picture[i] = (uchar4)(convert_uchar3_sat(255 * colour), 255);
    light[i] = blue * trails;
    light[j] = gold * trails;
}
