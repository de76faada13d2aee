/* Sources, what compilers say of them, and what is stored of them. */
#include <string.h>

#include "exec/binary/binary.h"
#include "fuzz.h"
#include "model/signature.h"
#include "plan/planner.h"
#include "source/analyzer.h"
#include "source/conditions.h"
#include "source/source.h"

#define BINARY_HEADER_SIZE 24
#define BINARY_CHECKSUM_SIZE 32

/* The main file, a.h and b.h, with a form feed between them. */
static AgogeSource *load_source(const char *texts, GError **error)
{
    static const char *const names[] = {"main.cl", "a.h", "b.h"};
    g_auto(GStrv) parts = g_strsplit(texts, "\f", G_N_ELEMENTS(names));
    g_autoptr(AgogeSettings) settings = agoge_settings_new();

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *text = i < g_strv_length(parts) ? parts[i] : "";
        fuzz_write_file(names[i], text, strlen(text));
    }
    agoge_settings_set_source(settings, fuzz_get_path(names[0]), NULL);
    agoge_settings_set(settings, "define", "GIVEN=\"b.h\"", NULL);
    return agoge_source_load(settings, error);
}

static bool run_includes(const char *data, size_t size)
{
    GError *error = NULL;
    g_autoptr(AgogeSource) source = load_source(data, &error);
    if (!fuzz_check_outcome(source, &error))
        return false;

    for (unsigned line = 0; line < 40; line++) {
        AgogePlace place;
        if (agoge_source_locate(source, line, &place))
            g_free(agoge_source_quote(source, &place));
    }
    g_ptr_array_unref(agoge_source_list_questions(source));
    return true;
}

static void add_includes(GPtrArray *seeds)
{
    fuzz_add_texts(
        seeds, (const char *[]){"#include \"a.h\"\n#include <a.h>\nint x;\f#pragma once\n"
                                "#include GIVEN\f#ifndef B\n#define B\n/* \" */\n#endif\n",
                                "\xef\xbb\xbf#if A\r\n#define H \"a.h\"\r\n#else\r\n#undef H\r\n"
                                "#endif\r\n#inc\\\nlude H // \xe9\f#include \"main.cl\"\n#line 7",
                                NULL});
}

static bool run_build_log(const char *data, size_t size)
{
    static AgogeSource *source;
    g_autoptr(AgogeDiagnostics) list = agoge_diagnostics_new();

    if (!source)
        source = load_source("#include \"a.h\"\nkernel void k(void)\n{\n\t\xc3\xa9 = 1;\n}\fint y;",
                             NULL);
    agoge_build_log_parse(data, source, list);
    for (size_t i = 0; i < agoge_diagnostics_get_count(list); i++) {
        g_assert_true(g_utf8_validate(agoge_diagnostics_get(list, i)->message, -1, NULL));
        g_free(agoge_diagnostic_to_text(agoge_diagnostics_get(list, i)));
    }
    return agoge_diagnostics_get_count(list) > 0;
}

static void add_build_logs(GPtrArray *seeds)
{
    fuzz_add_texts(
        seeds,
        (const char *[]){"error: /tmp/tempfile_1.cl:4:2: use of undeclared identifier 'x'\n",
                         "warning: a.h:1:5 <Spelling=main.cl:2:1>: unused\n",
                         "<program source>:7:10: fatal error: no\n x = 1;\n ^\n:2:1: note: so",
                         "\"main.cl\", line 3: error: identifier\n          is undefined\n", NULL});
}

/* Does with a stored signature what `agoge args` does. */
static void plan_kernels(AgogeSignature *signature, const char *const *defines)
{
    for (size_t i = 0; i < agoge_signature_get_n_kernels(signature); i++) {
        g_autoptr(AgogeSettings) settings =
            agoge_settings_parse("args", (const char *[]){NULL}, NULL);
        g_autoptr(AgogeDiagnostics) notes = agoge_diagnostics_new();
        GError *error = NULL;
        AgogePlanRequest request = {.signature = signature,
                                    .kernel = agoge_signature_get_kernel(signature, i),
                                    .settings = settings,
                                    .defines = defines};

        g_autoptr(AgogePlan) plan = agoge_plan_new(&request, notes, &error);
        fuzz_check_outcome(plan, &error);
    }
}

static bool decode_binary(GBytes *bytes)
{
    GError *error = NULL;
    g_autoptr(AgogeBinary) binary = agoge_binary_decode(bytes, "input.clbin", &error);

    if (binary)
        plan_kernels(binary->signature, (const char *const *)binary->defines);
    return fuzz_check_outcome(binary, &error);
}

/* The input is tried as it is, and then with a true size and checksum, which chance cannot find. */
static bool run_binary(const char *data, size_t size)
{
    g_autoptr(GBytes) plain = g_bytes_new(data, size);
    if (decode_binary(plain))
        return true;
    if (size < BINARY_HEADER_SIZE + BINARY_CHECKSUM_SIZE)
        return false;

    uint8_t *mended = g_memdup2(data, size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(mended, size);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    gsize length = BINARY_CHECKSUM_SIZE;
    uint64_t contents_size = size - BINARY_HEADER_SIZE - length;

    memcpy(mended + BINARY_HEADER_SIZE - sizeof contents_size, &contents_size,
           sizeof contents_size);
    g_checksum_update(checksum, mended, (gssize)(size - length));
    g_checksum_get_digest(checksum, mended + size - length, &length);
    return decode_binary(bytes);
}

static void add_binary(GPtrArray *seeds, AgogeAnalyzer *analyzer, const char *path)
{
    static const AgogeDevice device = {.name = "d", .platform_name = "p", .driver_version = "1"};
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    g_autoptr(GError) error = NULL;

    agoge_settings_set_source(settings, path, NULL);
    g_autoptr(AgogeSource) source = agoge_source_load(settings, NULL);
    g_autoptr(AgogeSignature) signature = agoge_analyzer_read(analyzer, source, NULL, NULL, &error);
    g_assert_no_error(error);
    g_autoptr(GBytes) code = g_bytes_new_static("code", 4);
    g_autoptr(AgogeBinary) binary =
        agoge_binary_new(&device, "", (const char *[]){"N=4", NULL}, signature, code);
    g_ptr_array_add(seeds, agoge_binary_encode(binary));
}

static void add_binaries(GPtrArray *seeds)
{
    static const char tiled[] =
        "typedef enum { A, B } E; typedef struct { int n[2]; E e; } S;\n"
        "__attribute__((reqd_work_group_size(8, 1, 1)))\n"
        "kernel void k(global float *a /*size: N * 64*/, local int *t, S s, global int *count) {\n"
        "  local float tile[8][8]; int l = get_local_id(0);\n"
        "  for (int i = get_local_size(0) / 2; i > 0; i >>= 1) {\n"
        "    if (l < i) t[l] += t[l + i];\n"
        "    barrier(CLK_LOCAL_MEM_FENCE); }\n"
        "  a[get_group_id(0) * s.n[1]] = tile[l % 8][l & 7]; atomic_inc(count); }\n";
    g_auto(GStrv) paths = fuzz_list_examples("*.cl");
    AgogeAnalyzer *analyzer = agoge_analyzer_new();

    for (char **path = paths; *path; path++)
        add_binary(seeds, analyzer, *path);
    add_binary(seeds, analyzer, fuzz_write_file("tiled.cl", tiled, strlen(tiled)));
    agoge_analyzer_free(analyzer);
}

const FuzzTarget fuzz_source_targets[] = {
    {"includes", run_includes, add_includes},
    {"build-log", run_build_log, add_build_logs},
    {"clbin", run_binary, add_binaries},
    {NULL},
};
