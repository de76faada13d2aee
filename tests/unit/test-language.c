/* An editor's queries. In each source, a $ stands for the position. */
#include <agoge/unstable.h>

#include <string.h>

#include "isolated-dirs.h"
#include "model/text.h"
#include "read-source.h"

typedef void (*Show)(GString *text, const void *record);

typedef struct {
    const char *source;
    const char *expected; /* a pattern, with * for any text */
} Case;

typedef struct {
    AgogeQuestion question;
    Show show;
    const Case *cases;
} Suite;

#define HEADER                                                                          \
    "/** A point mass.\n * It moves. */\n"                                              \
    "typedef struct { float3 pos, vel;\nfloat mass; /* in kg */ } Body;\n"              \
    "// Twice as much.\nfloat twice(float x, global const uint *p) { return 2 * x; }\n" \
    "#define SQUARE(a, b) ((a) * (b))\nenum { FAST = 3 };\n"
#define KERNEL "#include \"body.h\"\nkernel void k(global Body *b, float4 v, image2d_t in) {\n"

static const Case completions[] = {
    {KERNEL "get_glo$ }", "function size_t get_global_id(uint dimension) x1: This "
                          "work-item's*\n*get_global_offset*get_global_size*"},
    {KERNEL "clam$ }",
     "function float clamp(float x, float low, float high) x??*: x, held between low and high.\n"},
    {KERNEL "int twin; tw$ }", "variable int twin x1: \nfunction float twice(float x, const global "
                               "uint *p) x1: Twice as much.\n"},
    {KERNEL "int step; ste$ }", "variable int step x1: \n"},
    {KERNEL "{ int hidden; } hidd$ }", ""},
    {KERNEL "b->$ }", "field float mass x1: in kg\nfield float3 pos x1: \nfield float3 vel x1: \n"},
    {KERNEL "b[0].m$ }", "field float mass x1: in kg\n"},
    {KERNEL "b[0].pos.$\n}",
     "field float x *float y *float z *float2 xy *float s2 x1: \nfield float2 lo*"},
    {KERNEL "if (v.w$", "field float w x1: \n"},
    {KERNEL "float r = read_imagef(in, (int2)(0)).xy$ }",
     "field float2 xy x1: \nfield float3 xyz x1: \n"},
    {KERNEL "squa$ }", "macro SQUARE(a, b) x1: \n"},
    {KERNEL "CLK_LOCAL$ }", "macro #define CLK_LOCAL_MEM_FENCE *"},
    {KERNEL "uchar1$ }", "type uchar16 x1: \n"},
    {"kerne$", "keyword kernel x1: Makes a function*"},
    {"$", "*keyword kernel *"},
    {"kernel void k(/*mo$*/ float4 m) {}", "keyword /?mouse?/ x1: A float4 with the pointer*"},
    {"kernel void k(int n, /* s$ float4 m) {}", "keyword /?symbol?/ *keyword /?size: *"},
    {KERNEL "f(/*mo$*/ v); }", ""},
    {"kernel void k(/* the /*mo$*/ float4 m) {}", ""},
    {KERNEL "// get_$\n}", ""},
    {KERNEL "v.x = 1.$ }", ""},
    {NULL},
};

static const Case calls[] = {
    {KERNEL "twice($", "float twice([float x], const global uint *p) 0: Twice as much.\n"},
    {KERNEL "twice(dot(v, v) + b[max(1, 2)].mass, (0 + $",
     "float twice(float x, [const global uint *p]) 1: *"},
    {KERNEL "v = clamp($); }", "float clamp([float x], float low, float high) 0: x, held*char*"},
    {KERNEL "v = clamp(v, $); }", "*float4 clamp(float4 x, [float4 low], float4 high) 1: x, held*"},
    {KERNEL "read_imagef(in, $",
     "*float4 read_imagef(read_only image2d_t image, [sampler_t sampler], int2 position) 1: *"},
    {KERNEL "dot((float4)(1, 2, $", "*dot([float4 a], float4 b) 0: *"},
    {KERNEL "get_global_id($)", "size_t get_global_id([uint dimension]) 0: *"},
    {KERNEL "SQUARE(1, 2$", "SQUARE(a, [b]) 1: \n"},
    {KERNEL "printf(\"%d, %d\", 1, $", "int printf(*, [...]) 2: *"},
    {KERNEL "twice(1, 0); $", ""},
    {KERNEL "if ($", ""},
    {NULL},
};

static const Case meanings[] = {
    {KERNEL "Bo$dy c; }",
     "type typedef struct Body Body x1: A point mass.\nIt moves.\n\n48 bytes, aligned to 16.\n"},
    {KERNEL "b$->mass = 1; }", "parameter global Body *b x1: \n"},
    {KERNEL "b->$mass = 1; }", "field float mass x1: in kg\n"},
    {KERNEL "local float t[4]; $t[0] = 1; }", "variable local float t[4] x1: \n"},
    {KERNEL "v.x = d$ot(v, v); }", "function float dot(float4 a, float4 b) x*: The sum of*"},
    {KERNEL "v.x = d$ot(", "function float dot(float a, float b) x*"},
    {KERNEL "v.x = $SQUARE(1, 2); }", "macro #define SQUARE(a, b) ((a) * (b)) x1: \n"},
    {KERNEL "v.x = SQUARE($FAST, 2); }", "constant FAST = 3 x1: \n"},
    {"__ker$nel void k() {}", "keyword __kernel x1: Makes*"},
    {"kernel void $k(int n) {}", "kernel kernel void k(int n) x1: \n"},
    {KERNEL "  $  }", ""},
    {NULL},
};

static const Case definitions[] = {
    {KERNEL "tw$ice(1, 0); }", "twice body.h:6:7-6:12\n"},
    {KERNEL "v$.x = 1; }", "v k.cl:2:38-2:39\n"},
    {KERNEL "v.x = SQ$UARE(1, 2); }", "SQUARE body.h:7:9-7:15\n"},
    {"int f(); int g() { return $f(); }\nint f() { return 1; }", "f k.cl:2:5-2:6\n"},
    {"#include \"bo$dy.h\"", "body.h body.h:1:1-1:1\n"},
    {KERNEL "v.x = d$ot(v, v); }", ""},
    {NULL},
};

static const Case outlines[] = {
    {"$#include \"body.h\"\ntypedef struct { int a; } A;\n#define MAKE(n) kernel void n() {}\n"
     "constant int c = 1; int f();\nMAKE(k)",
     "A k.cl:2:27-2:28\nMAKE k.cl:3:9-3:13\nc k.cl:4:14-4:15\nk k.cl:5:6-5:7\n"},
    {NULL},
};

static const Case problems[] = {
    {"$" KERNEL "}", ""},
    {"$" KERNEL "/* é */ v.x = missing; }",
     "error k.cl:3:16-3:23 use of undeclared identifier 'missing'\n"},
    {"$" KERNEL "v.x = b[0] + 1; }", "error k.cl:3:7-3:15 invalid operands*"},
    {"$kernel void k(/*out*/ int n) {}",
     "warning k.cl:1:15-1:22 the mark 'out' on 'n' is ignored*"},
    {"$#include \"absent.h\"\nint f() { return x; }",
     "error k.cl:1:10-1:20 'absent.h' file not found\nerror k.cl:2:18-*"},
    {"$\n#include \"bad.h\"",
     "error bad.h:1:1-1:5 unknown type name 'flot'*\nerror k.cl:2:10-2:17 bad.h:1: unknown type*"},
    {"$/* never closed", "error k.cl:1:1-*unterminated*"},
    {NULL},
};

static void show_symbol(GString *text, const void *record)
{
    const AgogeSymbol *symbol = record;
    agoge_append(text, "%s %s x%u: %s\n", agoge_symbol_kind_get_name(symbol->kind), symbol->detail,
                 symbol->n_overloads, symbol->documentation);
}

static void show_hint(GString *text, const void *record)
{
    const AgogeCallHint *hint = record;
    agoge_append(text, "%.*s[%.*s]%s %u: %s\n", (int)hint->active_start, hint->label,
                 (int)(hint->active_end - hint->active_start), hint->label + hint->active_start,
                 hint->label + hint->active_end, hint->active_param, hint->documentation);
}

static void show_range(GString *text, const char *lead, const AgogeRange *range)
{
    agoge_append(text, "%s %s:%u:%u-%u:%u", lead, range->start.file, range->start.line,
                 range->start.column, range->end_line, range->end_column);
}

static void show_place(GString *text, const void *record)
{
    const AgogeSymbol *symbol = record;
    show_range(text, symbol->name, &symbol->range);
    g_string_append_c(text, '\n');
}

static void show_problem(GString *text, const void *record)
{
    const AgogeProblem *problem = record;
    show_range(text, agoge_severity_get_name(problem->severity), &problem->range);
    agoge_append(text, " %s\n", problem->message);
}

static const Suite suites[] = {
    {AGOGE_QUESTION_COMPLETIONS, show_symbol, completions},
    {AGOGE_QUESTION_CALL, show_hint, calls},
    {AGOGE_QUESTION_MEANING, show_symbol, meanings},
    {AGOGE_QUESTION_DEFINITION, show_place, definitions},
    {AGOGE_QUESTION_SYMBOLS, show_place, outlines},
    {AGOGE_QUESTION_PROBLEMS, show_problem, problems},
};

static AgogeLanguage *language;

static char *answer(const Suite *suite, const char *source)
{
    g_auto(GStrv) halves = g_strsplit(source, "$", 2);
    g_autofree char *text = g_strjoinv("", halves);
    g_autoptr(AgogeSettings) settings = make_settings("k.cl", text, NULL);
    g_autoptr(GError) error = NULL;
    unsigned line = 1;
    unsigned column = 1;

    for (const char *at = halves[0]; *at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    g_autoptr(GPtrArray) records =
        agoge_language_ask(language, suite->question, settings, line, column, NULL, &error);
    g_assert_no_error(error);
    GString *shown = g_string_new(NULL);
    for (guint i = 0; records && i < records->len; i++)
        suite->show(shown, records->pdata[i]);
    return g_string_free(shown, FALSE);
}

static void test_suite(gconstpointer data)
{
    const Suite *suite = data;

    write_file("body.h", HEADER);
    write_file("bad.h", "flot f();\n");
    for (const Case *test = suite->cases; test->source; test++) {
        g_autofree char *shown = answer(suite, test->source);
        if (!g_pattern_match_simple(test->expected, shown)) {
            g_test_message("%s\nexpected:\n%s\ngot:\n%.600s", test->source, test->expected, shown);
            g_test_fail();
        }
    }
}

/* Every query gets an answer, wherever the typing has got to. */
static void test_typing(void)
{
    static const char source[] =
        HEADER "kernel void k(/*out*/ global Body *b, float4 v) {\n"
               "b[get_global_id(0)].pos.x = SQUARE(v.x, 1.5f); printf(\"é\"); }";

    for (const char *end = source; end < source + sizeof source;
         end += g_test_thorough() ? 1 : 17) {
        g_autofree char *typed = g_strdup_printf("%.*s$", (int)(end - source), source);
        for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
            g_autofree char *shown = answer(&suites[i], typed);
            g_assert_true(g_utf8_validate(shown, -1, NULL));
        }
    }
}

static guint count_problems(const char *text)
{
    g_autoptr(AgogeSettings) settings = make_settings("k.cl", text, NULL);
    g_autoptr(GPtrArray) found =
        agoge_language_ask(language, AGOGE_QUESTION_PROBLEMS, settings, 1, 1, NULL, NULL);

    g_assert_nonnull(found);
    return found->len;
}

static void test_changes(void)
{
    const char *const none[] = {NULL};
    const AgogeDevice no_double = {.c_version = 120, .extensions = none, .c_features = none};
    const char *source = "#include \"t.h\"\nkernel void k(T x) {}";

    write_file("t.h", "typedef double T;");
    g_assert_cmpuint(count_problems(source), ==, 0);
    agoge_language_set_device(language, &no_double);
    g_assert_cmpuint(count_problems(source), >, 0);
    write_file("t.h", "typedef float  T;");
    g_assert_cmpuint(count_problems(source), ==, 0);
    agoge_language_set_device(language, NULL);
}

static void test_recovery(void)
{
    g_autoptr(AgogeSettings) settings = make_settings("k.cl", "", NULL);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;

    g_cancellable_cancel(cancellable);
    g_assert_null(
        agoge_language_ask(language, AGOGE_QUESTION_PROBLEMS, settings, 1, 1, cancellable, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_CANCELLED);
    g_assert_cmpuint(count_problems("flot x();"), ==, 1);
    kill_children();
    g_assert_cmpuint(count_problems("flot y();"), ==, 1);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"completion", "calls",   "hover",
                                        "definition", "outline", "problems"};

    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
        g_autofree char *path = g_strconcat("/language/", names[i], NULL);
        g_test_add_data_func(path, &suites[i], test_suite);
    }
    g_test_add_func("/language/typing", test_typing);
    g_test_add_func("/language/changes", test_changes);
    g_test_add_func("/language/recovery", test_recovery);
    language = agoge_language_new();
    int status = run_in_scratch_folder();
    agoge_language_free(language);
    return status;
}
