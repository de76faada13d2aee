#include <agoge/error.h>

#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>

#include "assert-text.h"
#include "source/source.h"

static void write_bytes(const char *path, const char *bytes, gssize size)
{
    g_autofree char *folder = g_path_get_dirname(path);

    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents_full(path, bytes, size, 0, 0600, NULL));
}

static void write_file(const char *path, const char *text)
{
    write_bytes(path, text, -1);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return g_remove(path);
}

static void remove_folder(gpointer path)
{
    g_assert_cmpint(g_chdir(g_get_tmp_dir()), ==, 0);
    g_assert_cmpint(nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS), ==, 0);
    g_free(path);
}

/* It is removed when the test ends. */
static void enter_own_folder(void)
{
    char *path = g_dir_make_tmp("agoge-source-XXXXXX", NULL);

    g_assert_cmpint(g_chdir(path), ==, 0);
    g_test_queue_destroy(remove_folder, path);
}

static AgogeSource *try_load(const char *path, const char *text, const char *options,
                             GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();

    agoge_settings_set_source(settings, path, text);
    if (!agoge_settings_set(settings, "options", options, error))
        return NULL;
    return agoge_source_load(settings, error);
}

static AgogeSource *load(const char *path, const char *text, const char *options)
{
    g_autoptr(GError) error = NULL;
    AgogeSource *source = try_load(path, text, options, &error);

    g_assert_no_error(error);
    return source;
}

static void assert_load_fails(const char *path, const char *text, const char *options,
                              const char *cause)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(try_load(path, text, options, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_INPUT);
    assert_contains(error->message, cause);
}

static unsigned count(const AgogeSource *source, const char *word)
{
    g_auto(GStrv) parts = g_strsplit(source->flat_text, word, -1);
    return g_strv_length(parts) - 1;
}

static unsigned find_flat_line(const AgogeSource *source, const char *word)
{
    const char *text = source->flat_text;
    const char *found = strstr(text, word);
    unsigned line = 1;

    g_assert_nonnull(found);
    for (; text < found; text++)
        line += *text == '\n';
    return line;
}

static void assert_place(const AgogeSource *source, const char *word, const char *file,
                         unsigned line)
{
    AgogePlace place;

    g_assert_true(agoge_source_locate(source, find_flat_line(source, word), &place));
    g_assert_cmpstr(place.file, ==, file);
    g_assert_cmpuint(place.line, ==, line);
    g_autofree char *quoted = agoge_source_quote(source, &place);
    assert_contains(quoted, word);
}

static void test_encodings(void)
{
    static const char little[] = "\xff\xfe/\0/\0\xe9\0\r\0\n\0x\0\n\0";
    static const char big[] = "\xfe\xff\0/\0/\0\xe9\0\n\0x\0\n";
    const char *const paths[] = {"bom.cl", "mac.cl", "latin.cl", "little.cl", "big.cl"};

    enter_own_folder();
    write_file("bom.cl", "\xef\xbb\xbf//é\r\nx\r\n");
    write_file("mac.cl", "//é\rx\r");
    write_file("latin.cl", "//\xe9\nx\n");
    write_bytes("little.cl", little, sizeof little - 1);
    write_bytes("big.cl", big, sizeof big - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(AgogeSource) source = load(paths[i], NULL, NULL);
        g_assert_cmpstr(source->text, ==, "//é\nx\n");
    }
}

static void test_bad_input(void)
{
    enter_own_folder();
    write_bytes("binary.cl", "a\0b", 3);
    assert_load_fails("binary.cl", NULL, NULL, "binary");
    assert_load_fails(".", NULL, NULL, "folder");
    assert_load_fails("absent.cl", NULL, NULL, "absent.cl");
    assert_load_fails("k.cl", "", "-D 'A=1\nint x;'", "one line");
    assert_load_fails("k.cl", "", "-D 'A=1 /*'", "one line");
    assert_load_fails("k.cl", "", "-D 'A=1\\'", "one line");
    assert_load_fails("k.cl", "", "-D 1=2", "macro's name");
    assert_load_fails("k.cl", "", "-w -I", "needs a value");
    assert_load_fails("k.cl", "", "-D 'A", "quote");
}

static void test_options(void)
{
    g_autoptr(AgogeSource) source =
        load("k.cl", "x", "-D N=1 -w -I 'my dir' -D'S=\"a b\"' -DON '-DF(x)=x+1' -DN=2 -Werror");
    const char *for_driver = source->driver_options;

    g_assert_cmpstr(for_driver, ==, "-w -Werror");
    g_assert_true(g_strv_contains(source->options, "-Imy dir"));
    assert_contains(source->flat_text,
                    "\n#define S \"a b\"\n#define ON 1\n#define F(x) x+1\n#define N 2\n");
    g_assert_cmpuint(count(source, "#define N"), ==, 1);
}

static void test_search_order(void)
{
    enter_own_folder();
    write_file("src/near.h", "#include \"deep/first.h\"\nint near;");
    write_file("src/deep/first.h", "#include \"second.h\"\n");
    write_file("src/deep/second.h", "\n\nint second;\n");
    write_file("my dir/near.h", "int shadowed;");
    write_file("my dir/far.h", "int far; \\");
    g_autoptr(AgogeSource) source = load("src/k.cl",
                                         "#include \"near.h\"\n"
                                         "/* a\n b */ # /**/ include \\\n <far.h> // c\n"
                                         "#include <absent.h>\nint last;",
                                         "-I 'my dir'");

    assert_place(source, "int second", "src/deep/second.h", 3);
    assert_place(source, "int near", "src/near.h", 2);
    assert_place(source, "int far", "my dir/far.h", 1);
    assert_place(source, "#include <absent.h>", "src/k.cl", 5);
    assert_place(source, "int last", "src/k.cl", 6);
    g_assert_cmpuint(count(source, "shadowed") + count(source, "\\\n#line"), ==, 0);
    g_assert_cmpuint(g_strv_length((char **)source->paths), ==, 5);
}

static void test_comments_and_strings(void)
{
    enter_own_folder();
    write_file("a.h", "int inlined;\n");
    g_autoptr(AgogeSource) source = load("k.cl",
                                         "/*\n#include \"a.h\"\n*/\n"
                                         "// \\\n#include \"a.h\"\n"
                                         "constant char s[] = \"\\\"/*\";\n"
                                         "#if 0\ndon't\n#endif\n"
                                         "#include \"a.h\"\n",
                                         NULL);

    g_assert_cmpuint(count(source, "inlined"), ==, 1);
    g_assert_cmpuint(count(source, "#include"), ==, 2);
}

static void test_macro_includes(void)
{
    const char *text = "#ifndef H\n#define H \"a.h\"\n#endif\n#define G H\n#include G\n";

    enter_own_folder();
    write_file("a.h", "int from_a;");
    write_file("b.h", "int from_b;");
    g_autoptr(AgogeSource) plain = load("k.cl", text, NULL);
    g_autoptr(AgogeSource) given = load("k.cl", text, "'-DH=\"b.h\"'");
    g_autoptr(AgogeSource) unclear = load(
        "k.cl", "#if X\n#define H \"a.h\"\n#else\n#define H \"b.h\"\n#endif\n#include H\n", NULL);

    assert_place(plain, "from_a", "a.h", 1);
    assert_place(given, "from_b", "b.h", 1);
    assert_place(unclear, "#endif", "k.cl", 5);
    g_assert_cmpuint(count(unclear, "#error"), ==, 1);
}

static void test_cycles(void)
{
    enter_own_folder();
    write_file("a.h", "#pragma once\n#include \"b.h\"\nint in_a;");
    write_file("b.h", "#ifndef B\n#define B\n#include \"./a.h\"\nint in_b;\n#endif");
    write_file("loop.h", "#include \"loop.h\"\n");
    g_autoptr(AgogeSource) guarded = load("k.cl", "#include \"a.h\"\n#include \"b.h\"\n", NULL);
    g_autoptr(AgogeSource) endless = load("k.cl", "#include \"loop.h\"\n", NULL);

    g_assert_cmpuint(count(guarded, "in_a"), ==, 1);
    g_assert_cmpuint(count(guarded, "in_b"), ==, 1);
    g_assert_cmpuint(count(guarded, "#error") + count(guarded, "#pragma"), ==, 0);
    g_assert_cmpuint(count(endless, "includes itself"), ==, 1);
}

/* Each header includes the next one twice, so without guards the text doubles 40 times. */
static void write_chain(const char *start)
{
    for (int i = 0; i < 40; i++) {
        g_autofree char *path = g_strdup_printf("%d.h", i);
        g_autofree char *text = g_strdup_printf("%s\n#include \"%d.h\"\n#include \"%d.h\"\n%60000d",
                                                start, i + 1, i + 1, i);
        write_file(path, text);
    }
}

static void test_size_limit(void)
{
    enter_own_folder();
    write_chain("#pragma once");
    g_autoptr(AgogeSource) source = load("0.h", NULL, NULL);
    g_assert_cmpuint(count(source, "#ifndef"), ==, 40);
    write_chain("");
    assert_load_fails("0.h", NULL, NULL, "64 MiB");
}

static void test_key_and_wrap(void)
{
    const char *text = "#include \"a.h\"\nint own;";
    AgogePlace place;

    enter_own_folder();
    write_file("a.h", "int old;");
    g_autoptr(AgogeSource) first = load("k.cl", text, NULL);
    g_autoptr(AgogeSource) same = load("k.cl", text, NULL);
    g_autoptr(AgogeSource) other_options = load("k.cl", text, "-w");
    write_file("a.h", "int new;");
    g_autoptr(AgogeSource) edited = load("k.cl", text, NULL);
    g_autoptr(AgogeSource) wrapped = agoge_source_wrap(first, "int before;\n\n", "int after;");

    g_assert_cmpstr(first->key, ==, same->key);
    g_assert_cmpstr(first->key, !=, other_options->key);
    g_assert_cmpstr(first->key, !=, edited->key);
    g_assert_cmpstr(first->key, !=, wrapped->key);
    assert_place(wrapped, "int own", "k.cl", 2);
    g_assert_false(agoge_source_locate(wrapped, find_flat_line(wrapped, "before"), &place));
    g_assert_false(agoge_source_locate(wrapped, find_flat_line(wrapped, "after"), &place));
}

/* A line for each diagnostic. In the log, @ stands for the flat line that holds "oops". */
static char *parse(const AgogeSource *source, const char *log)
{
    g_autoptr(AgogeDiagnostics) list = agoge_diagnostics_new();
    g_autoptr(GString) filled = g_string_new(log);
    GString *text = g_string_new(NULL);

    if (strchr(log, '@')) {
        g_autofree char *line = g_strdup_printf("%u", find_flat_line(source, "oops"));
        g_string_replace(filled, "@", line, 0);
    }
    agoge_build_log_parse(filled->str, source, list);
    for (size_t i = 0; i < agoge_diagnostics_get_count(list); i++) {
        const AgogeDiagnostic *item = agoge_diagnostics_get(list, i);
        g_string_append_printf(text, "%s%s %u %u %s: %s [%s]", i ? "\n" : "",
                               item->place.file ? item->place.file : "-", item->place.line,
                               item->place.column, agoge_severity_get_name(item->severity),
                               item->message, item->source_line ? item->source_line : "");
    }
    return g_string_free(text, FALSE);
}

static void test_log_formats(void)
{
    static const char located[] = "input.cl 2 5 error: no oops [x = oops(1);]";
    static const char no_column[] = "input.cl 2 0 error: no oops [x = oops(1);]";
    static const char undefined[] =
        "input.cl 2 5 error: the function 'oops' is used but never defined [x = oops(1);]";
    static const char *const cases[][2] = {
        {"error: ./input.cl:2:5: no oops\nDevice cpu failed to build the program\n", located},
        {"error: ./input.cl:2:5 <Spelling=a.h:1:1>: no oops", located},
        {"error: /cache/tempfile_a1.cl:@:5: no oops", located},
        {"<kernel>:@:5: error: no oops\nx:1: error: quoted\n  ^~\nbuiltins.h:7:2: note: here",
         located},
        {"Compilation started\n1:@:5: error: no oops\nremark: <unknown>:0:0: wide", located},
        {"input.cl:@:5: fatal error: no oops\r\n", located},
        {"<program source>:@:5: error: no oops", located},
        {":@:5: error: no oops", located},
        {"\"/tmp/OCL1.cl\", line @: error: no\n          oops\n  x = oops(1);\n      ^", no_column},
        {"\"x.cl\", line @: error:\n  no oops\n  x = oops(1);\n      ^", no_column},
        {"Error(s) while linking: \nCannot find symbol oops in kernel library", undefined},
        {"JIT session error: Symbols not found: [ oops ]", undefined},
        {"ptxas fatal   : Unresolved extern function 'oops'", undefined},
        {"(file=input,line=0,column=0,index=0): Unresolved external reference to \"oops\".",
         undefined},
        {"Cannot find symbol _Z8_cl_oopsi in kernel library",
         "input.cl 2 5 error: the function 'oops' is used but never defined; if it is a built-in, "
         "this device lacks it [x = oops(1);]"},
        {"ptxas error   : too much shared data", "- 0 0 error: too much shared data []"},
        {"<command line>:1:9: warning: redefined", "- 0 0 warning: redefined []"},
        {"warning: a.h:1:5: unused", "a.h 1 5 warning: unused [int a;]"},
        {"builtins.h:7:2: error: clash", "builtins.h 7 2 error: clash []"},
        {"Build done\n\xff\n", ""},
    };

    enter_own_folder();
    write_file("a.h", "int a;\n\n\n");
    g_autoptr(AgogeSource) source = load("input.cl", "#include \"a.h\"\nx = oops(1);\n", "-DN=1");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = parse(source, cases[i][0]);
        g_assert_cmpstr(found, ==, cases[i][1]);
    }
}

/* The part of a recording from a heading to the next. NULL if there is none. */
static char *get_section(const char *recording, const char *heading)
{
    const char *start = strstr(recording, heading);
    if (!start)
        return NULL;
    start = strchr(start, '\n') + 1;
    return g_strndup(start, strstr(start, "#####") - start);
}

static void check_recording(const char *recording)
{
    g_autofree char *header = get_section(recording, "##### source bad.h");
    g_autofree char *text = get_section(recording, header ? "source errors.cl" : "##### source");
    g_autofree char *log = get_section(recording, header ? "log line.cl" : "##### build log");

    if (header)
        write_file("bad.h", header);
    g_autoptr(AgogeSource) source = load("user/errors.cl", text, "-I.");
    g_autofree char *found = parse(source, log);

    g_assert_null(strstr(found, "cl_kernel.h"));
    assert_contains(found, "error: use of undeclared identifier 'missing");
    if (header)
        assert_contains(found, "bad.h 4 16 error");
    if (strstr(log, "user/errors.cl"))
        assert_contains(found, "user/errors.cl 7 12 error");
}

static void test_recorded_logs(gconstpointer path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder) {
        g_test_skip("no recorded build logs");
        return;
    }
    enter_own_folder();
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_autofree char *recording = NULL;
        g_assert_true(g_file_get_contents(file, &recording, NULL, NULL));
        check_recording(recording);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *logs =
        g_test_build_filename(G_TEST_DIST, "../../shared/data/build-logs", NULL);

    g_test_add_func("/source/encodings", test_encodings);
    g_test_add_func("/source/bad-input", test_bad_input);
    g_test_add_func("/source/options", test_options);
    g_test_add_func("/source/search-order", test_search_order);
    g_test_add_func("/source/comments-and-strings", test_comments_and_strings);
    g_test_add_func("/source/macro-includes", test_macro_includes);
    g_test_add_func("/source/cycles", test_cycles);
    g_test_add_func("/source/size-limit", test_size_limit);
    g_test_add_func("/source/key-and-wrap", test_key_and_wrap);
    g_test_add_func("/build-log/formats", test_log_formats);
    g_test_add_data_func("/build-log/recorded", logs, test_recorded_logs);
    return g_test_run();
}
