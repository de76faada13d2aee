/* Coordinates that no sampler clamps. A read outside takes the first pixel, and a write is left out.
 */

#define AGOGE_SIZE_1d(image) get_image_width(image), 1, 1, 0
#define AGOGE_SIZE_2d(image) get_image_width(image), get_image_height(image), 1, 0
#define AGOGE_SIZE_3d(image) get_image_width(image), get_image_height(image), get_image_depth(image), 0
#define AGOGE_SIZE_1d_array(image) get_image_width(image), get_image_array_size(image), 1, 1
#define AGOGE_SIZE_2d_array(image) \
    get_image_width(image), get_image_height(image), get_image_array_size(image), 2

/* `layers` is the axis of an array's layers, or 0. */
AGOGE_INLINE void agoge_bind_image(__private agoge_bounds *image, uint object, ulong format,
                                   ulong width, ulong height, ulong depth, uint layers)
{
    image->start = width | height << 32;
    image->size = depth | format << 32;
    image->object = object;
    image->space = layers;
#if AGOGE_INSPECTS
    image->n_granules = width * height * depth;
#endif
}

#define AGOGE_BIND_IMAGE(object, bounds, kind, image) \
    AGOGE_WATCH_1(object, bounds, 0, 0, 0);           \
    agoge_bind_image(&bounds, object, agoge_number_##object, AGOGE_SIZE_##kind(image))

AGOGE_INLINE int4 agoge_image_size(__private const agoge_bounds *image)
{
    return (int4)((int)image->start, (int)(image->start >> 32), (int)image->size, 1);
}

/* A 2-D image takes two coordinates, and so the third of four may be anything. */
#define AGOGE_PIXEL_int(at, image, sampler) (int4)(at, 0, 0, 0)
#define AGOGE_PIXEL_int2(at, image, sampler) (int4)(at, 0, 0)
#define AGOGE_PIXEL_int4(at, image, sampler) (int4)(at.xyz, 0)
#define AGOGE_PIXEL_float(at, image, sampler) agoge_pixel((float4)(at, 0, 0, 0), &image, sampler)
#define AGOGE_PIXEL_float2(at, image, sampler) agoge_pixel((float4)(at, 0, 0), &image, sampler)
#define AGOGE_PIXEL_float4(at, image, sampler) agoge_pixel((float4)(at.xyz, 0), &image, sampler)

AGOGE_INLINE int4 agoge_layer_axis(__private const agoge_bounds *image)
{
    return (int4)(-1, 1, 2, -1) == (int)image->space;
}

AGOGE_INLINE int4 agoge_pixel(float4 at, __private const agoge_bounds *image, ulong sampler)
{
    float4 scaled = sampler & AGOGE_SAMPLER_NORMALIZED ? at * convert_float4(agoge_image_size(image)) : at;

    return convert_int4_sat(select(floor(scaled), rint(at), agoge_layer_axis(image)));
}

/* A sampler always clamps the number of a layer. */
AGOGE_INLINE bool agoge_has_pixel(AGOGE_SELF, uint site, __private const agoge_bounds *image, int4 at, uint use)
{
    int4 size = agoge_image_size(image);
    uint layers = use & AGOGE_SITE_IS_SAMPLED ? image->space : 0;
    bool is_inside = (uint)at.x < size.x && ((uint)at.y < size.y || layers == 1) &&
                     ((uint)at.z < size.z || layers == 2);

    return agoge_require(agoge_self, is_inside, site, image->object, (uint)at.x | (ulong)at.y << 32,
                         at.z);
}

#define AGOGE_READ_PIXEL(site, image, sampler, use, type, position)                               \
    ({                                                                                            \
        type agoge_position = position;                                                           \
        AGOGE_INSPECT_SAMPLER(site, sampler, use, (type)0.5f);                                    \
        AGOGE_TRACE_PIXEL(site, image, AGOGE_PIXEL_##type(agoge_position, image, sampler), sampler); \
        if (AGOGE_CHECKS_##site && !(sampler & AGOGE_SAMPLER_ADDRESSING)) {                       \
            int4 agoge_at = AGOGE_PIXEL_##type(agoge_position, image, sampler);                   \
            if (!agoge_has_pixel(agoge_self, site, &image, agoge_at, use))                         \
                agoge_position = 0;                                                               \
            else                                                                                  \
                AGOGE_INSPECT_READ(site, image, agoge_at, use);                                   \
        }                                                                                         \
        agoge_position;                                                                           \
    })

#define AGOGE_WRITE_PIXEL(site, bounds, type, value_type, write, image, position, value)     \
    ({                                                                                       \
        type agoge_position = position;                                                      \
        value_type agoge_pixel_value = value;                                                \
        int4 agoge_at = AGOGE_PIXEL_##type(agoge_position, bounds, 0);                       \
        if (!AGOGE_CHECKS_##site || agoge_has_pixel(agoge_self, site, &bounds, agoge_at, 0)) { \
            AGOGE_INSPECT_WRITE(site, bounds, agoge_at, value_type, agoge_pixel_value);      \
            AGOGE_TRACE_WRITE(site, bounds, agoge_at, agoge_pixel_value);                    \
            write(image, agoge_position, agoge_pixel_value);                                 \
        }                                                                                    \
    })

#if !AGOGE_INSPECTS
#define AGOGE_INSPECT_SAMPLER(site, sampler, use, half_step)
#define AGOGE_INSPECT_READ(site, image, at, use)
#define AGOGE_INSPECT_WRITE(site, image, at, type, value)
#else

/* Only a floating-point coordinate can hold half a step. */
#define AGOGE_INSPECT_SAMPLER(site, sampler, use, half_step)                        \
    {                                                                               \
        AGOGE_LET(agoge_half, half_step);                                           \
        agoge_inspect_sampler(agoge_self, site, sampler, use, *(agoge_word *)&agoge_half == 0); \
    }

AGOGE_INLINE void agoge_inspect_sampler(AGOGE_SELF, uint site, uint sampler, uint use,
                                        bool has_integer_position)
{
    bool repeats = (sampler & AGOGE_SAMPLER_ADDRESSING) >= AGOGE_SAMPLER_REPEAT;

    if (use & AGOGE_SITE_TAKES_INTEGERS && sampler & AGOGE_SAMPLER_LINEAR)
        agoge_note(agoge_self, AGOGE_NOTE_FILTERED_INTEGERS, site, 0, 0, sampler);
    else if (has_integer_position &&
             (repeats || sampler & (AGOGE_SAMPLER_LINEAR | AGOGE_SAMPLER_NORMALIZED)))
        agoge_note(agoge_self, AGOGE_NOTE_INTEGER_COORDINATES, site, 0, 0, sampler);
    else if (repeats && !(sampler & AGOGE_SAMPLER_NORMALIZED))
        agoge_note(agoge_self, AGOGE_NOTE_UNNORMALIZED_REPEAT, site, 0, 0, sampler);
}

AGOGE_INLINE ulong agoge_pixel_index(__private const agoge_bounds *image, int4 at)
{
    int4 size = agoge_image_size(image);
    return at.x + size.x * (at.y + size.y * (ulong)at.z);
}

/* An image that is written cannot be read through a sampler. */
#define AGOGE_INSPECT_READ(site, image, at, use)                                                 \
    if (!(use & AGOGE_SITE_IS_SAMPLED))                                                          \
    agoge_visit_global(agoge_self, site, &image, agoge_pixel_index(&image, at), AGOGE_SITE_READS, 0)

/* As the format holds them: normalised, as integers, or as halves. */
AGOGE_INLINE bool agoge_is_clipped(uint format, float value, bool is_normalized)
{
    uint bits = format >> 8 & 0xff, is_signed = (format & AGOGE_DEPTH_IS_SIGNED) != 0;
    float high = is_normalized ? 1 : (float)((1UL << (bits - is_signed)) - 1);

    /* Rounding alone leads a little past 1. */
    if (format & AGOGE_DEPTH_IS_FLOAT)
        return bits == 16 && fabs(value) > 65504 && !isinf(value);
    if (is_normalized)
        return value > 1.002f || value < (is_signed ? -1.002f : -0.002f);
    return bits < 32 && (value > high || value < (is_signed ? -high - 1 : 0));
}

AGOGE_INLINE void agoge_inspect_pixel(AGOGE_SELF, uint site, __private const agoge_bounds *image,
                                      int4 at, float4 value, bool is_normalized, uint tag)
{
    uint format = image->size >> 32, channels = format & 0xff;
    ulong index = agoge_pixel_index(image, at);
    float4 kept = (float4)(value.x, channels > 1 ? value.y : 0, channels > 2 ? value.z : 0,
                           channels > 3 ? value.w : 0);
    float lowest = fmin(fmin(kept.x, kept.y), fmin(kept.z, kept.w));
    float highest = fmax(fmax(kept.x, kept.y), fmax(kept.z, kept.w));

    if (AGOGE_RARELY(agoge_is_clipped(format, lowest, is_normalized) ||
                     agoge_is_clipped(format, highest, is_normalized)))
        agoge_note(agoge_self, AGOGE_NOTE_CLIPPED, site, image->object, index,
                   as_uint(agoge_is_clipped(format, highest, is_normalized) ? highest : lowest));
    if (AGOGE_RARELY(tag & AGOGE_TAG_IS_FIRM))
        agoge_note(agoge_self, AGOGE_NOTE_UNSET_STORED, site, image->object, index, tag);
    agoge_visit_global(agoge_self, site, image, index, AGOGE_SITE_WRITES,
                       agoge_digest(&kept, sizeof kept));
}

#define AGOGE_IS_NORMALIZED_float4 1
#define AGOGE_IS_NORMALIZED_half4 1
#define AGOGE_IS_NORMALIZED_int4 0
#define AGOGE_IS_NORMALIZED_uint4 0

#define AGOGE_INSPECT_WRITE(site, image, at, type, value)                       \
    agoge_inspect_pixel(agoge_self, site, &image, at, convert_float4(value), \
                        AGOGE_IS_NORMALIZED_##type, agoge_tag)
#endif
