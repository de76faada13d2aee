/* The members of NAME_args, and what main.c sets them to. */
#include "tools/export/export.h"

/* agoge_export_add_steps() has claimed the names of a lone kernel's parameters ahead. */
const char *agoge_export_name_member(AgogeExport *export, const char *name)
{
    const char *key = TEXT("name %s", name);
    const char *member = RECALL(key) ?: CLAIM("args", "%s", name);

    g_hash_table_remove(export->known, key);
    if (!g_str_equal(member, name))
        agoge_append(SLOT("members"), "    /* For %s: */\n", COMMENT(name));
    return member;
}

const char *agoge_export_add_member(AgogeExport *export, const char *name, const char *declaration,
                                    const char *remark, const char *value)
{
    agoge_append(SLOT("members"), "    %s;%s\n", declaration,
                 remark ? TEXT(" /* %s */", COMMENT(remark)) : "");
    if (value)
        ADD("values", "        .%s = %s,", name, value);
    return TEXT("run->args->%s", name);
}

void agoge_export_add_input(AgogeExport *export, const char *name, AgogeArray *value,
                            const char *address, const char *size)
{
    const char *file = TEXT("%s.in.bin", name);

    ADD("loading", "    ok = ok && load(\"%s\", %sargs.%s, %s);", file, address, name, size);
    g_hash_table_insert(export->inputs, (gpointer)file, agoge_array_ref(value));
}

/* Steps share a member if they agree on its name, type and value. */
const char *agoge_export_add_scalar(AgogeExport *export, const char *name, AgogeArray *value,
                                    const char *remark)
{
    const AgogeType *type = agoge_array_get_type(value);
    const void *data = agoge_array_get_data(value);
    const char *key = TEXT("scalar %s %s %s", name, agoge_export_declare(export, type, ""),
                           (char *)OWN(g_base64_encode(data, type->size)));
    if (RECALL(key))
        return RECALL(key);

    const char *member = agoge_export_name_member(export, name);
    const char *declaration = agoge_export_declare(export, type, member);
    const char *spelled = agoge_export_spell_value(export, type, data);
    if (!spelled)
        agoge_export_add_input(export, member, value, "&", TEXT("sizeof args.%s", member));
    return agoge_export_remember(
        export, key, agoge_export_add_member(export, member, declaration, remark, spelled));
}

const char *agoge_export_add_local(AgogeExport *export, const char *name,
                                   const AgogeArgument *argument)
{
    const AgogeParam *param = argument->param;
    const char *length = TEXT("%zu", agoge_shape_get_length(&argument->shape));
    const char *key = TEXT("local %s %s", name, length);
    if (RECALL(key))
        return RECALL(key);

    const char *member = CLAIM("args", "%s_length", name);
    const char *remark = TEXT("%s elements of local memory%s", param->type->name,
                              param->size_mark ? TEXT("; marked as %s", param->size_mark) : "");
    agoge_export_add_member(export, member, TEXT("size_t %s", member), remark, length);
    return agoge_export_remember(export, key, member);
}

/* A sampler is three members. The expression is for the cl_sampler that the run makes of them. */
const char *agoge_export_add_sampler(AgogeExport *export, const char *name, AgogeSampler sampler)
{
    static const char *const modes[] = {
        [AGOGE_ADDRESS_NONE] = "CL_ADDRESS_NONE",
        [AGOGE_ADDRESS_CLAMP_TO_EDGE] = "CL_ADDRESS_CLAMP_TO_EDGE",
        [AGOGE_ADDRESS_CLAMP] = "CL_ADDRESS_CLAMP",
        [AGOGE_ADDRESS_REPEAT] = "CL_ADDRESS_REPEAT",
        [AGOGE_ADDRESS_MIRRORED_REPEAT] = "CL_ADDRESS_MIRRORED_REPEAT",
    };
    const char *const parts[][3] = {
        {"cl_bool", "normalized", sampler.normalized ? "CL_TRUE" : "CL_FALSE"},
        {"cl_addressing_mode", "addressing", modes[sampler.addressing]},
        {"cl_filter_mode", "filter", sampler.linear ? "CL_FILTER_LINEAR" : "CL_FILTER_NEAREST"},
    };
    const char *key = TEXT("sampler %s %s", name, (char *)OWN(agoge_sampler_to_text(sampler)));
    if (RECALL(key))
        return RECALL(key);

    const char *object = CLAIM("state", "%s", name);
    const char *details = "";
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *member = CLAIM("args", "%s_%s", name, parts[i][1]);
        details = TEXT("%s, %s", details,
                       agoge_export_add_member(export, member, TEXT("%s %s", parts[i][0], member),
                                               NULL, parts[i][2]));
    }
    ADD("state", "    cl_sampler %s;", object);
    ADD("setup", "    run->%s = make_sampler(run%s);", object, details);
    ADD("releasing", "    release_sampler(run, run->%s);", object);
    return agoge_export_remember(export, key, TEXT("run->%s", object));
}
