#include "analyzer/language/language.h"

#include <string.h>

typedef struct {
    const char *name;   /* a final * stands for any ending */
    const char *params; /* forms are separated by | */
    const char *sentence;
} GlossaryEntry;

/* The first entry that matches counts. */
/* clang-format off */
static const GlossaryEntry entries[] = {
    {"kernel", "", "Makes a function one that the host can launch, once per work-item."},
    {"global", "", "Memory that all work-items and the host share."},
    {"local", "", "Fast memory that the work-items of one group share."},
    {"constant", "", "Read-only memory, of limited size, that all work-items share."},
    {"private", "", "Memory of one work-item alone, as variables have by default."},
    {"read_only", "", "The kernel only reads this image."},
    {"write_only", "", "The kernel only writes this image."},

    {"get_global_id", "dimension", "This work-item's position in the whole grid."},
    {"get_global_size", "dimension", "How many work-items the grid has along a dimension."},
    {"get_global_offset", "dimension", "The id at which the grid starts."},
    {"get_local_id", "dimension", "This work-item's position within its group."},
    {"get_local_size", "dimension", "How many work-items a group has along a dimension."},
    {"get_group_id", "dimension", "The position of this work-item's group among the groups."},
    {"get_num_groups", "dimension", "How many groups the grid has along a dimension."},
    {"get_work_dim", "", "How many dimensions the grid has: 1, 2 or 3."},
    {"barrier", "fences", "Waits for the whole group, all of which must reach this same call."},
    {"mem_fence", "fences", "Keeps this work-item's memory accesses in order, without waiting."},
    {"CLK_LOCAL_MEM_FENCE", "", "Makes a barrier show the group's writes to local memory."},
    {"CLK_GLOBAL_MEM_FENCE", "", "Makes a barrier show the group's writes to global memory."},
    {"async_work_group_copy", "to from count event", "The group starts a copy between memories."},
    {"wait_group_events", "count events", "Waits until the group's copies have ended."},
    {"printf", "", "Prints formatted text; %v4f prints a vector."},

    {"abs", "x", "The magnitude of an integer, as an unsigned one; floats need fabs."},
    {"abs_diff", "x y", "The distance between two integers, without overflow."},
    {"add_sat", "x y", "x + y, held at the type's limits."},
    {"sub_sat", "x y", "x - y, held at the type's limits."},
    {"mad24", "a b c", "a * b + c, where a and b fit in 24 bits."},
    {"mul24", "a b", "a * b, where both fit in 24 bits."},
    {"mul_hi", "a b", "The upper half of the full product."},
    {"rotate", "x bits", "Shifts left; the bits that fall out return on the right."},
    {"popcount", "x", "How many bits are set."},
    {"clz", "x", "How many zero bits come before the highest set one."},

    {"min", "x y", "The smaller of two values."},
    {"max", "x y", "The larger of two values."},
    {"fmin", "x y", "The smaller of two floats; a NaN loses."},
    {"fmax", "x y", "The larger of two floats; a NaN loses."},
    {"clamp", "x low high", "x, held between low and high."},
    {"mix", "from to t", "Blends linearly: from at t = 0, to at t = 1."},
    {"step", "edge x", "0 below the edge, else 1."},
    {"smoothstep", "low high x", "Rises smoothly from 0 at low to 1 at high."},
    {"sign", "x", "-1, 0 or 1."},
    {"fabs", "x", "The magnitude of a float."},
    {"floor", "x", "Rounds down."},
    {"ceil", "x", "Rounds up."},
    {"round", "x", "Rounds to the nearest whole number, and halves away from zero."},
    {"rint", "x", "Rounds to the nearest whole number, and halves to the even one."},
    {"trunc", "x", "Rounds towards zero."},
    {"fract", "x whole", "x - floor(x); floor(x) is stored through the pointer."},
    {"fmod", "x y", "The remainder of x / y, with the sign of x."},
    {"fma", "a b c", "a * b + c, rounded only once."},
    {"mad", "a b c", "a * b + c, with speed put before accuracy."},
    {"sqrt", "x", "The square root."},
    {"rsqrt", "x", "1 / sqrt(x)."},
    {"cbrt", "x", "The cube root."},
    {"hypot", "x y", "sqrt(x * x + y * y), without overflow on the way."},
    {"pow", "x y", "x to the power y."},
    {"pown", "x n", "x to a whole power."},
    {"powr", "x y", "x to the power y, for x >= 0."},
    {"exp", "x", "e to the power x."},
    {"exp2", "x", "2 to the power x."},
    {"log", "x", "The logarithm to base e."},
    {"log2", "x", "The logarithm to base 2."},
    {"log10", "x", "The logarithm to base 10."},
    {"sin", "angle", "The sine of an angle in radians."},
    {"cos", "angle", "The cosine of an angle in radians."},
    {"tan", "angle", "The tangent of an angle in radians."},
    {"sincos", "angle cosine", "The sine; the cosine is stored through the pointer."},
    {"asin", "x", "The angle with this sine, in radians."},
    {"acos", "x", "The angle with this cosine, in radians."},
    {"atan", "x", "The angle with this tangent, in radians."},
    {"atan2", "y x", "The angle of the point (x, y), from -pi to pi."},
    {"tanh", "x", "The hyperbolic tangent."},
    {"radians", "degrees", "Turns degrees into radians."},
    {"degrees", "radians", "Turns radians into degrees."},
    {"native_*", "x|x y", "A fast form of the function, as accurate as the device makes it."},
    {"half_*", "x|x y", "A fast form of the function, good to about three digits."},

    {"dot", "a b", "The sum of the products of the components."},
    {"cross", "a b", "The vector at right angles to two 3-D vectors."},
    {"length", "v", "The Euclidean length of a vector."},
    {"distance", "a b", "The Euclidean distance between two points."},
    {"normalize", "v", "The vector of length 1 with the same direction."},
    {"fast_*", "v|a b", "A faster and less accurate form of the function."},
    {"select", "if_false if_true condition", "Picks each component; vectors test the top bit."},
    {"any", "v", "Whether any component has its top bit set, as a true comparison does."},
    {"all", "v", "Whether every component has its top bit set, as a true comparison does."},
    {"isnan", "x", "Whether the value is not a number."},
    {"isinf", "x", "Whether the value is infinite."},
    {"isfinite", "x", "Whether the value is neither infinite nor NaN."},
    {"shuffle", "v indices", "A vector of the components at these indices."},
    {"convert_*", "x", "Converts the value; _sat holds it in range, and _rte rounds to nearest."},
    {"as_*", "x", "The same bits, seen as another type of the same size."},
    {"vload_half*", "index p", "Reads 16-bit floats as floats."},
    {"vstore_half*", "value index p", "Writes floats as 16-bit floats."},
    {"vload*", "index p", "Reads a vector from scalars; the index counts whole vectors."},
    {"vstore*", "value index p", "Writes a vector as scalars; the index counts whole vectors."},

    {"atomic_add", "p value", "Adds to *p in one undivided step, and gives the old value."},
    {"atomic_sub", "p value", "Subtracts from *p in one undivided step, and gives the old value."},
    {"atomic_inc", "p", "Adds 1 to *p in one undivided step, and gives the old value."},
    {"atomic_dec", "p", "Takes 1 from *p in one undivided step, and gives the old value."},
    {"atomic_min", "p value", "Lowers *p to the value if that is less, and gives the old value."},
    {"atomic_max", "p value", "Raises *p to the value if that is more, and gives the old value."},
    {"atomic_xchg", "p value", "Replaces *p in one undivided step, and gives the old value."},
    {"atomic_cmpxchg", "p expected value", "Replaces *p if as expected, and gives the old value."},

    {"read_imagef", "image position|image sampler position", "Reads a pixel as floats."},
    {"read_image*", "image position|image sampler position", "Reads a pixel in the named type."},
    {"write_imagef", "image position colour", "Writes a pixel; 8- and 16-bit images take 0..1."},
    {"write_image*", "image position colour", "Writes a pixel in the named type."},
    {"get_image_width", "image", "The image's width in pixels."},
    {"get_image_height", "image", "The image's height in pixels."},
    {"get_image_depth", "image", "How many slices a 3-D image has."},
    {"get_image_dim", "image", "The image's sizes, as a vector."},
};
/* clang-format on */

static const GlossaryEntry *find_entry(const char *name)
{
    if (g_str_has_prefix(name, "__"))
        name += 2;
    for (const GlossaryEntry *entry = entries; entry < entries + G_N_ELEMENTS(entries); entry++) {
        size_t length = strcspn(entry->name, "*");
        if (strncmp(name, entry->name, length) == 0 && (entry->name[length] || !name[length]))
            return entry;
    }
    return NULL;
}

const char *agoge_glossary_get_sentence(const char *name)
{
    const GlossaryEntry *entry = find_entry(name);
    return entry ? entry->sentence : NULL;
}

char **agoge_glossary_get_params(const char *name, unsigned count)
{
    const GlossaryEntry *entry = find_entry(name);
    g_auto(GStrv) forms = g_strsplit(entry ? entry->params : "", "|", -1);

    for (char **form = forms; *form; form++) {
        g_auto(GStrv) names = g_strsplit(*form, " ", -1);
        if (g_strv_length(names) == count)
            return g_steal_pointer(&names);
    }
    return NULL;
}
