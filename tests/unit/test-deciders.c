/* What decides an access. A hot kernel loses a check only if no data do. */
#include "read-source.h"

static const char head[] =
    "typedef struct { int i; global int *p; } Pair;\n"
    "typedef union { ulong bits; global int *p; } Pun;\n"
    "constant int table[] = {1, 2};\n"
    "int twice(int i) { return 2 * i; }\n"
    "int pick(int test) { if (test) return 1; return 0; }\n"
    "int either(int test) { if (test) { return 1; } else return 0; }\n"
    "int maybe(int test) { if (test) return 1; }\n"
    "void put(global int *p, int i) { p[i] = 1; }\n"
    "void set(int *p, int i) { *p = i; }\n"
    "kernel void k(int m, int n, float f, global int *t, global int *data, local int *near,\n"
    "              read_only image2d_t image, Pair pair) {\n"
    "    int id = get_global_id(0);\n";

/* Each makes one access to `t`. The answer is "data", or the letters of the integers. */
static const struct {
    const char *deciders, *body;
} cases[] = {
    {"", "t[id] = data[0];"},
    {"m", "t[mad24(id, m, 1)] = n * f;"},
    {"mn", "if (id < n) t[twice(m)]++;"},
    {"n", "if (id >= n) return; put(t, id);"},
    {"n", "int i; for (i = 0; i < n; i++) *t++ = data[i];"},
    {"m", "int i; if (m) i = 1; else i = 2; t[i] = 0;"},
    {"n", "int i = 0; while (1) { if (i > n) break; i++; } t[i] = 0;"},
    {"m", "vstore2((int2)data[0], m, t);"},
    {"m", "atomic_add(&t[m], data[0]);"},
    {"m", "int2 at = (int2)(id, m); t[at.y + table[id] + get_image_width(image)] = 0;"},
    {"mn", "const int at[2] = {m, n}; t[at[id]] = 0;"},
    {"m", "int at[2]; for (int i = 0; i < 2; i++) { at[i] = i * m; } t[at[id]] = 0;"},
    {"", "if (data[0]) data[1] = 0; for (int i = 0; data[i]; i++) {} t[id] = 0;"},
    {"", "switch (data[0]) { case 0: data[1] = 0; break; } t[id] = 0;"},
    {"", "t[id] = 0; if (data[0]) return;"},
    {"m", "t[either(m)] = 0;"},
    {"mn", "Pair own = {.i = m}, other = own; t[as_uint(n) + (other.i ?: (m))] = 0;"},

    {"data", "t[data[0]] = 0;"},
    {"data", "t[near[0]] = 0;"},
    {"data", "local int shared; shared = 1; t[shared] = 0;"},
    {"data", "t[(int)f] = 0;"},
    {"data", "t[(int)(id * 0.1f)] = 0;"},
    {"data", "t[read_imagei(image, (int2)0).x] = 0;"},
    {"data", "t[get_image_channel_order(image)] = 0;"},
    {"data", "t[atomic_inc(data)] = 0;"},
    {"data", "t[vload2(0, data).x] = 0;"},
    {"data", "vstore2((int2)0, data[0], t);"},
    {"data", "if (data[0]) t[id] = 0;"},
    {"data", "data[0] && t[id]++;"},
    {"data", "data[1] = data[0] ?: t[id];"},
    {"data", "if (data[0]) put(t, id);"},
    {"data", "if (data[0]) return; t[id] = 0;"},
    {"data", "t[pick(data[0])] = 0;"},
    {"data", "int i = 0; if (data[0]) i = 9; t[i] = 0;"},
    {"data", "int i = 0; data[0] && i++; t[i] = 0;"},
    {"data", "int i = 0; while (data[i]) i++; t[i] = 0;"},
    {"data", "int i = 0; do i++; while (data[0]); t[i] = 0;"},
    {"data", "int i; for (i = 0; i < 9; i++) if (data[i]) break; t[i] = 0;"},
    {"data", "for (int i = 0; i < 9; i++) { t[i] = 0; if (data[i]) return; }"},
    {"data", "int j = 0; for (int i = 0; i < 9; i++) { if (data[i]) continue; j++; } t[j] = 0;"},
    {"data", "int j = 0; switch (m) { case 0: if (data[0]) break; j++; } t[j] = 0;"},
    {"data", "for (int i = 0, j = 0; i < 9; i++) { t[j] = 0; j = data[i]; }"},
    {"data", "int i = 0; if (data[0]) goto end; i = 1; end: t[i] = 0;"},
    {"data", "int i = 0; set(&i, data[0]); t[i] = 0;"},
    {"data", "int own[2] = {0}; own[id] = data[0]; t[own[0]] = 0;"},
    {"data", "int2 at = 0; at[data[0]] = 9; t[at.x] = 0;"},
    {"data", "Pair own = {0}; own.i = data[0]; t[own.i] = 0;"},
    {"data", "t += data[0]; *t = 0;"},
    {"data", "*(data[0] ? t : t + 9) = 0;"},
    {"data", "if (data) t[id] = 0;"},
    {"data", "t[(ulong)data & 15] = 0;"},
    {"data", "t[t == data] = 0;"},
    {"data", "Pun pun = {0}; pun.p = data; t[pun.bits & 15] = 0;"},
    {"data", "int i; if (m) i = 1; t[i] = 0;"},
    {"data", "int i; for (int k = 0; k < n; k++) i = k; t[i] = 0;"},
    {"data", "int i; switch (m) { case 0: i = 1; break; case 1: t[i] = 0; }"},
    {"data", "int2 at; at.x = 0; t[at.y] = 0;"},
    {"data", "int at[3]; for (int i = 0; i < 2; i++) at[i] = i; t[at[id]] = 0;"},
    {"data", "int at[2]; for (int i = 0; i < 2; i++) if (m) at[i] = i; t[at[id]] = 0;"},
    {"data", "int at[2]; for (int i = 0; i < 2; i++) { if (m) break; at[i] = i; } t[at[1]] = 0;"},
    {"data", "int at[2]; for (int i = 0; i < 2; i++) { at[i] = 0; i++; } t[at[1]] = 0;"},
    {"data", "int at[2] = {0}; set(at, data[0]); t[at[0]] = 0;"},
    {"data", "int at[2] = {0}; *at = data[0]; t[at[0]] = 0;"},
    {"data", "int at[2] = {0}, *p = &at[1]; *p = data[0]; t[at[1]] = 0;"},
    {"data", "int at[2] = {0}; at[data[0]] = 9; t[at[0]] = 0;"},
    {"data", "int at[2][2] = {0}; set(at[0], data[0]); t[at[0][0]] = 0;"},
    {"data", "int i = 0; __asm__(\"\" : \"=r\"((i))); t[i] = 0;"},
    {"data", "t[pair.i] = 0;"},
    {"data", "for (struct { int a; int b; } s = {0}; s.a < data[0]; s.a++) t[s.a] = 0;"},
    {"data", "t[maybe(m)] = 0;"},
    {"data", "t[id] = ({ if (data[0]) return; 0; });"},
    {"data", "int i = 0; _Generic(0, int: i) = data[0]; t[i] = 0;"},
    {"data", "int i = 0; __builtin_choose_expr(1, i, 0) = data[0]; t[i] = 0;"},
    {"data", "int i = 0; __extension__ i = data[0]; t[i] = 0;"},
    {"data", "if (data[0]) __asm__(\"exit;\"); t[id] = 0;"},
};

static const char *name_deciders(AgogeDeciders deciders)
{
    return deciders < 4 ? (const char *[]){"", "m", "n", "mn"}[deciders] : "data";
}

static void test_case(AgogeAnalyzer *analyzer, const char *body, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strconcat(head, body, "\n}\n", NULL);
    g_autoptr(AgogeSettings) settings = make_settings("k.cl", text, "");
    g_autoptr(AgogeSource) source = agoge_source_load(settings, &error);
    g_autoptr(AgogeRewrite) rewrite = agoge_analyzer_rewrite(
        analyzer, source, NULL, "k", AGOGE_PASS_BOUNDS | AGOGE_PASS_CONSTANTS, NULL, &error);
    g_autoptr(GString) found = g_string_new(body);
    g_autofree char *wanted = g_strconcat(body, " <- ", expected, NULL);

    g_assert_no_error(error);
    for_each_site (site, rewrite) {
        for_each_target (target, rewrite, site) {
            if (*target == agoge_object_of_param(3))
                g_string_append_printf(found, " <- %s",
                                       name_deciders(rewrite->deciders[site - rewrite->sites]));
        }
    }
    g_assert_cmpstr(found->str, ==, wanted);
}

static void test_cases(void)
{
    AgogeAnalyzer *analyzer = agoge_analyzer_new();

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        test_case(analyzer, cases[i].body, cases[i].deciders);
    agoge_analyzer_free(analyzer);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/deciders/cases", test_cases);
    return run_in_scratch_folder();
}
