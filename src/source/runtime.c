#include "source/runtime.h"

#include "model/text.h"
#include "source/runtime-texts.h"

static bool is_checked(const AgogeRewrite *rewrite, const AgogeRuntimeSetup *setup,
                       const AgogeSite *site)
{
    return site->kind == AGOGE_SITE_ACCESS &&
           (!setup->is_checked || setup->is_checked[site - rewrite->sites]);
}

static void define_sites(GString *text, const AgogeRewrite *rewrite, const AgogeRuntimeSetup *setup,
                         const AgogeDevice *device)
{
    uint32_t private_room = 1, private_alignment = 1;
    bool checks_local = false;

    for_each_site (site, rewrite) {
        bool checks = is_checked(rewrite, setup, site);
        if (site->kind == AGOGE_SITE_ACCESS)
            agoge_append(text, "#define AGOGE_CHECKS_%td %d\n", site - rewrite->sites,
                         checks + (checks && agoge_site_may_end_work_item(rewrite, site, device)));
        checks_local |= checks && site->space == AGOGE_SPACE_LOCAL;
        if (checks && site->space == AGOGE_SPACE_PRIVATE) {
            private_room = MAX(private_room, site->size);
            private_alignment = MAX(private_alignment, site->alignment);
        }
    }
    agoge_append(text,
                 "#define AGOGE_ROOM %zu\n"
                 "#define AGOGE_PRIVATE_ROOM %u\n"
                 "#define AGOGE_PRIVATE_ALIGNMENT %u\n"
                 "#define AGOGE_HAS_LOCAL_SPARE %d\n",
                 agoge_rewrite_get_room(rewrite), private_room, private_alignment,
                 checks_local && setup->has_local_spare);
}

static void define_known(GString *text, const AgogeRewrite *rewrite)
{
    unsigned count = 0;

    g_string_append(text, "#define AGOGE_EACH_KNOWN(action)");
    for (size_t i = 0; i < rewrite->n_objects; i++) {
        if (rewrite->objects[i].is_sought)
            agoge_append(text, " action(%u, %zu, %u)", count++, i, rewrite->objects[i].space);
    }
    agoge_append(text, "\n#define AGOGE_N_KNOWN %u\n", count);
}

static void append_races(GString *text, const char *space, const char *kind)
{
    agoge_append(text,
                 "#undef AGOGE_SHADOW\n#undef AGOGE_SWAP\n#undef AGOGE_FENCE\n"
                 "#define AGOGE_SHADOW __%s\n"
                 "#define AGOGE_SWAP AGOGE_%s_SWAP\n"
                 "#define AGOGE_FENCE mem_fence(CLK_%s_MEM_FENCE)\n%s",
                 space, kind, kind, RUNTIME_RACES);
}

/* Such a kernel takes many registers, unless its compiler knows that a large group has to fit. */
static void define_group(GString *text, const AgogeGrid *grid, const AgogeDevice *device)
{
    size_t size[3] = {1, 1, 1};
    bool is_fixed = grid && device->type == AGOGE_DEVICE_GPU;

    for (unsigned axis = 0; is_fixed && axis < grid->rank; axis++) {
        size[axis] = grid->local[axis];
        is_fixed = size[axis] > 0 && grid->global[axis] % size[axis] == 0;
    }
    g_string_append(text, "#define AGOGE_OF_GROUP");
    if (is_fixed)
        agoge_append(text, " __attribute__((reqd_work_group_size(%zu, %zu, %zu)))", size[0],
                     size[1], size[2]);
    g_string_append_c(text, '\n');
}

static void append_with_log(GString *text, const AgogeRewrite *rewrite,
                            const AgogeRuntimeSetup *setup, const AgogeDevice *device)
{
    bool inspects = rewrite->passes & AGOGE_PASS_INSPECTION;
    bool finds_origins = rewrite->passes & AGOGE_PASS_ORIGINS;
    bool traces = rewrite->passes & AGOGE_PASS_TRACE;

    define_sites(text, rewrite, setup, device);
    define_known(text, rewrite);
    define_group(text, setup->grid, device);
    agoge_append(text,
                 "#define AGOGE_ON_DEVICE\n"
                 "#define AGOGE_INSPECTS %d\n"
                 "#define AGOGE_NOTES_ALL_SITES %d\n"
                 "#define AGOGE_SHADOW_IS_LOCAL %d\n"
                 "#define AGOGE_TRACES %d\n"
                 "#define AGOGE_N_TAGS %u\n%s%s%s",
                 inspects, inspects || finds_origins, setup->is_shadow_local, traces,
                 rewrite->n_tags, RUNTIME_TERMS, traces ? RUNTIME_TRACE_TERMS : "",
                 RUNTIME_CONTEXT);
    g_string_append(text, finds_origins ? RUNTIME_ORIGINS : RUNTIME_BOUNDS);
    if (traces)
        agoge_append(text, "%s%s", RUNTIME_SPOTS,
                     setup->profiles ? RUNTIME_PROFILE : RUNTIME_TRACE);
    if (inspects) {
        g_string_append(text, RUNTIME_SHADOW);
        append_races(text, "global", "GLOBAL");
        if (setup->is_shadow_local)
            append_races(text, "local", "LOCAL");
        g_string_append(text, RUNTIME_INSPECTION RUNTIME_GROUPS);
    }
    if (!finds_origins && rewrite->traits & AGOGE_TRAIT_IMAGES)
        g_string_append(text, RUNTIME_IMAGES);
}

AgogeSource *agoge_source_with_rewrite(const AgogeSource *source, const AgogeRewrite *rewrite,
                                       const AgogeRuntimeSetup *setup, const AgogeDevice *device)
{
    /* The text as it is written has had its warnings. */
    g_autoptr(GString) text = g_string_new("#pragma clang diagnostic ignored \"-Weverything\"\n");

    agoge_append(text, "%s#define AGOGE_SETS_MARKS %d\n%s", setup->defines ?: "",
                 (rewrite->passes & AGOGE_PASS_MARKS) != 0, RUNTIME_MARKS);
    agoge_append(text, "#define AGOGE_IS_CPU %d\n", device->type == AGOGE_DEVICE_CPU);
    if (rewrite->passes & (AGOGE_PASSES_WITH_LOG | AGOGE_PASS_CONSTANTS))
        g_string_append(text, RUNTIME_BASICS);
    if (rewrite->passes & AGOGE_PASSES_WITH_LOG)
        append_with_log(text, rewrite, setup, device);
    if (rewrite->passes & AGOGE_PASS_BANDS)
        g_string_append(text, RUNTIME_BANDS);
    if (rewrite->passes & AGOGE_PASS_CONSTANTS)
        g_string_append(text, RUNTIME_SPEED);
    if (rewrite->passes & AGOGE_PASS_TILES)
        g_string_append(text, RUNTIME_TILES);

    g_autoptr(AgogeSource) rewritten = agoge_source_rewrite(source, rewrite->text);
    return agoge_source_wrap(rewritten, text->str, NULL);
}

char *agoge_runtime_define_band(const AgogeGrid *grid, unsigned axis)
{
    GString *text = g_string_new(NULL);

    agoge_append(text,
                 "#define AGOGE_AXIS %uu\n"
                 "#define AGOGE_SIZE ((size_t)%zuUL)\n"
                 "#define AGOGE_OFFSET ((size_t)%zuUL)\n",
                 axis, grid->global[axis], grid->offset[axis]);
    /* In a last group that is smaller, get_local_size() is not the step between groups. */
    if (grid->local[axis])
        agoge_append(text, "#define AGOGE_LOCAL ((size_t)%zuUL)\n", grid->local[axis]);
    else
        g_string_append(text, "#define AGOGE_LOCAL get_local_size(AGOGE_AXIS)\n");
    return g_string_free(text, FALSE);
}
