/* Every gap is spelled out as padding, so the layout does not rest on the host's alignments. */
#include "tools/export/c-types.h"

#include <inttypes.h>

typedef struct {
    const char *name;
    const char **fields;
    AgogeScope *scope; /* of the fields */
} Mirror;

struct AgogeMirrors {
    const char *prefix;
    AgogeSlots *slots;
    AgogeScope *scope;
    GHashTable *by_type; /* of Mirror */
};

static void mirror_free(gpointer data)
{
    Mirror *mirror = data;

    g_hash_table_unref(mirror->scope);
    g_free((gpointer)mirror->fields);
    g_free(mirror);
}

AgogeMirrors *agoge_mirrors_new(const char *prefix, AgogeScope *scope, AgogeSlots *slots)
{
    AgogeMirrors *mirrors = g_new(AgogeMirrors, 1);

    *mirrors =
        (AgogeMirrors){prefix, slots, scope, g_hash_table_new_full(NULL, NULL, NULL, mirror_free)};
    return mirrors;
}

void agoge_mirrors_free(AgogeMirrors *mirrors)
{
    g_hash_table_unref(mirrors->by_type);
    g_free(mirrors);
}

static bool is_union(const AgogeType *type)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        if (type->fields[i].offset > 0)
            return false;
    }
    return type->n_fields > 1;
}

static bool is_packed(const AgogeType *type)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        size_t alignment = MAX(type->fields[i].type->alignment, 1);
        if (type->fields[i].offset % alignment || alignment > type->alignment)
            return true;
    }
    return false;
}

static void append_padding(GString *code, const Mirror *mirror, size_t from, size_t to)
{
    if (to > from)
        g_string_append_printf(code, "    cl_uchar %s[%zu];\n",
                               agoge_scope_claim(mirror->scope, "padding_%zu", from), to - from);
}

/* C99 has no unnamed unions, so a field that overlaps an earlier one lies in its bytes unnamed. */
static char *write_fields(AgogeMirrors *mirrors, Mirror *mirror, const AgogeType *type)
{
    GString *code = g_string_new(NULL);
    bool overlaps = is_union(type);
    size_t end = 0;

    for (size_t i = 0; i < type->n_fields; i++)
        mirror->fields[i] = agoge_scope_claim(mirror->scope, "%s", type->fields[i].name);
    for (size_t i = 0; i < type->n_fields; i++) {
        const AgogeField *field = &type->fields[i];
        g_autofree char *member = agoge_mirrors_declare(mirrors, field->type, mirror->fields[i]);
        if (field->type->size == 0 || (field->offset < end && !overlaps)) {
            g_string_append_printf(code, "    /* %s is at byte %zu */\n", member, field->offset);
            mirror->fields[i] = NULL;
            continue;
        }
        append_padding(code, mirror, end, field->offset);
        g_string_append_printf(code, "    %s;\n", member);
        end = MAX(end, field->offset + field->type->size);
    }
    if (end < type->size)
        append_padding(code, mirror, overlaps ? 0 : end, type->size);
    return g_string_free(code, FALSE);
}

static void define_struct(AgogeMirrors *mirrors, Mirror *mirror, const AgogeType *type)
{
    g_autofree char *fields = write_fields(mirrors, mirror, type);
    const char *macro = agoge_slots_get(mirrors->slots, "K")->str;
    GString *code = agoge_slots_get(mirrors->slots, "types");
    bool packs = is_packed(type);

    mirror->name = agoge_scope_claim(mirrors->scope, "%s_%s", mirrors->prefix, type->name);
    agoge_slots_enable(mirrors->slots, "structs");
    g_string_append_printf(code, "%stypedef %s {\n%s} %s;\n%s\n",
                           packs ? "#pragma pack(push, 1)\n" : "",
                           is_union(type) ? "union" : "struct", fields, mirror->name,
                           packs ? "#pragma pack(pop)\n" : "");
    g_string_append_printf(code, "%s_ASSERT(sizeof(%s) == %zu);\n", macro, mirror->name,
                           type->size);
    for (size_t i = 0; i < type->n_fields; i++) {
        if (mirror->fields[i])
            g_string_append_printf(code, "%s_ASSERT(offsetof(%s, %s) == %zu);\n", macro,
                                   mirror->name, mirror->fields[i], type->fields[i].offset);
    }
    g_string_append_c(code, '\n');
}

/* The host's enums have no fixed size, so only the constants carry over, where an int holds them.
 */
static void define_enum(AgogeMirrors *mirrors, const AgogeType *type)
{
    g_autoptr(GString) constants = g_string_new(NULL);

    for (size_t i = 0; i < type->n_enumerators; i++) {
        const AgogeEnumerator *item = &type->enumerators[i];
        if (item->value >= INT32_MIN && item->value <= INT32_MAX)
            g_string_append_printf(
                constants, "    %s = %" PRId64 ",\n",
                agoge_scope_claim(mirrors->scope, "%s_%s", mirrors->prefix, item->name),
                item->value);
    }
    if (constants->len > 0)
        agoge_slots_add(mirrors->slots, "types", "enum {\n%s};\n\n", constants->str);
}

static const Mirror *define(AgogeMirrors *mirrors, const AgogeType *type)
{
    Mirror *mirror = g_hash_table_lookup(mirrors->by_type, type);
    if (mirror)
        return mirror;

    mirror = g_new(Mirror, 1);
    *mirror = (Mirror){NULL, g_new0(const char *, type->n_fields), agoge_scope_new(NULL)};
    g_hash_table_insert(mirrors->by_type, (gpointer)type, mirror);
    if (type->kind == AGOGE_TYPE_STRUCT)
        define_struct(mirrors, mirror, type);
    else
        define_enum(mirrors, type);
    return mirror;
}

char *agoge_mirrors_declare(AgogeMirrors *mirrors, const AgogeType *type, const char *declarator)
{
    if (type->kind == AGOGE_TYPE_ARRAY) {
        g_autofree char *inner =
            g_strdup_printf(*declarator == '*' ? "(%s)[%zu]" : "%s[%zu]", declarator, type->length);
        return agoge_mirrors_declare(mirrors, type->element, inner);
    }

    const Mirror *mirror = define(mirrors, type);
    if (type->kind == AGOGE_TYPE_STRUCT)
        return g_strdup_printf("%s %s", mirror->name, declarator);
    return g_strdup_printf("cl_%s %s", agoge_type_number(type->scalar, type->width)->name,
                           declarator);
}

const char *agoge_mirrors_get_field(AgogeMirrors *mirrors, const AgogeType *type, size_t index)
{
    return define(mirrors, type)->fields[index];
}
