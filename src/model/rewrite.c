#include "model/rewrite.h"

#define LARGEST_ALIGNMENT 128

GVariant *agoge_rewrite_to_variant(const AgogeRewrite *rewrite)
{
    const AgogeBody *body = rewrite->body;
    GVariant *parts[] = {
        g_variant_new_uint32(rewrite->passes),
        g_variant_new_uint32(rewrite->traits),
        g_variant_new_uint32(rewrite->n_tags),
        g_variant_new_bytestring(rewrite->text),
        agoge_table_to_variant(rewrite->sites, rewrite->n_sites * sizeof *rewrite->sites),
        agoge_table_to_variant(rewrite->objects, rewrite->n_objects * sizeof *rewrite->objects),
        agoge_table_to_variant(rewrite->targets, rewrite->n_targets * sizeof *rewrite->targets),
        g_variant_new_bytestring_array((const char *const *)rewrite->names,
                                       (gssize)rewrite->n_names),
        agoge_table_to_variant(rewrite->sightings,
                               rewrite->n_sightings * sizeof *rewrite->sightings),
        g_variant_new_uint32(body ? body->outline.n_params : 0),
        g_variant_new("mv", body ? g_variant_new("(v@ay)", agoge_body_to_variant(body),
                                                 agoge_table_to_variant(
                                                     rewrite->deciders,
                                                     rewrite->n_sites * sizeof *rewrite->deciders))
                                 : NULL),
        g_variant_new("mv", rewrite->symbols ? agoge_symbols_to_variant(rewrite->symbols) : NULL),
    };
    return g_variant_new_tuple(parts, G_N_ELEMENTS(parts));
}

static bool is_valid(const AgogeRewrite *rewrite)
{
    bool is = rewrite->n_objects > 0 && !rewrite->symbols == !(rewrite->passes & AGOGE_PASS_TRACE);

    for_each_site (site, rewrite)
        is &= MAX(site->name, site->spot.file) < rewrite->n_names &&
              site->space <= AGOGE_SPACE_LOCAL &&
              (uint64_t)site->first_target + site->n_targets <= rewrite->n_targets;
    for (size_t i = 0; i < rewrite->n_objects; i++)
        is &= rewrite->objects[i].name < rewrite->n_names;
    for (size_t i = 0; i < rewrite->n_targets; i++)
        is &= rewrite->targets[i] < rewrite->n_objects;
    for_each_sighting (sighting, rewrite)
        is &= rewrite->body && sighting->site < rewrite->n_sites &&
              MAX(sighting->value, sighting->guard) < rewrite->body->n_nodes &&
              (sighting->loop == AGOGE_NO_LOOP || sighting->loop < rewrite->body->n_loops);
    return is;
}

static bool read_body(AgogeRewrite *rewrite, GVariant *variant, uint32_t n_params)
{
    g_autoptr(GVariant) body = NULL;
    size_t count;
    if (!g_variant_is_of_type(variant, G_VARIANT_TYPE("(vay)")))
        return false;

    g_variant_get_child(variant, 0, "v", &body);
    rewrite->body = agoge_body_from_variant(body, n_params);
    rewrite->deciders = agoge_table_from_variant(variant, 1, sizeof(AgogeDeciders), &count);
    return count == rewrite->n_sites;
}

AgogeRewrite *agoge_rewrite_from_variant(GVariant *variant)
{
    if (!g_variant_is_of_type(variant, G_VARIANT_TYPE(AGOGE_REWRITE_VARIANT)))
        return NULL;

    g_autoptr(AgogeRewrite) rewrite = g_atomic_rc_box_new0(AgogeRewrite);
    g_autoptr(GVariant) body = NULL;
    g_autoptr(GVariant) symbols = NULL;
    uint32_t n_params;

    g_variant_get(variant, "(uuu^ay***^aay*umvmv)", &rewrite->passes, &rewrite->traits,
                  &rewrite->n_tags, &rewrite->text, NULL, NULL, NULL, &rewrite->names, NULL,
                  &n_params, &body, &symbols);
    rewrite->sightings =
        agoge_table_from_variant(variant, 8, sizeof(AgogeSighting), &rewrite->n_sightings);
    rewrite->n_names = g_strv_length(rewrite->names);
    rewrite->sites = agoge_table_from_variant(variant, 4, sizeof(AgogeSite), &rewrite->n_sites);
    rewrite->objects =
        agoge_table_from_variant(variant, 5, sizeof(AgogeObject), &rewrite->n_objects);
    rewrite->targets = agoge_table_from_variant(variant, 6, sizeof(uint32_t), &rewrite->n_targets);
    if (body && !read_body(rewrite, body, n_params))
        return NULL;
    if (symbols)
        rewrite->symbols = agoge_symbols_from_variant(symbols, rewrite->n_sites, rewrite->n_objects,
                                                      rewrite->n_names);
    return is_valid(rewrite) ? g_steal_pointer(&rewrite) : NULL;
}

AgogeRewrite *agoge_rewrite_ref(AgogeRewrite *rewrite)
{
    return g_atomic_rc_box_acquire(rewrite);
}

static void rewrite_clear(gpointer data)
{
    AgogeRewrite *rewrite = data;

    g_free(rewrite->text);
    g_free(rewrite->sites);
    g_free(rewrite->objects);
    g_free(rewrite->targets);
    g_strfreev(rewrite->names);
    agoge_body_free(rewrite->body);
    g_free(rewrite->sightings);
    g_free(rewrite->deciders);
    agoge_symbols_free(rewrite->symbols);
}

void agoge_rewrite_unref(AgogeRewrite *rewrite)
{
    if (rewrite)
        g_atomic_rc_box_release_full(rewrite, rewrite_clear);
}

AgogePlace agoge_rewrite_get_place(const AgogeRewrite *rewrite, const AgogeSite *site)
{
    const AgogeSpot *spot = &site->spot;
    return spot->line ? (AgogePlace){rewrite->names[spot->file], spot->line, spot->column}
                      : (AgogePlace){0};
}

bool agoge_site_may_end_work_item(const AgogeRewrite *rewrite, const AgogeSite *site,
                                  const AgogeDevice *device)
{
    unsigned waits = AGOGE_TRAIT_GROUPS | AGOGE_TRAIT_ATOMICS | AGOGE_TRAIT_UNTAME;

    return device->type == AGOGE_DEVICE_CPU && site->has_pointer && !site->is_in_helper &&
           !(rewrite->traits & waits) &&
           !(rewrite->passes & (AGOGE_PASS_INSPECTION | AGOGE_PASS_TRACE));
}

size_t agoge_rewrite_get_room(const AgogeRewrite *rewrite)
{
    size_t largest = 1;

    for_each_site (site, rewrite)
        largest = MAX(largest, site->size);
    return (largest + LARGEST_ALIGNMENT - 1) / LARGEST_ALIGNMENT * LARGEST_ALIGNMENT;
}
