#include <fcntl.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <sys/file.h>
#include <unistd.h>

#include "cache/cache.h"
#include "isolated-dirs.h"

#define KIB ((size_t)1024)
#define LIMIT (1024 * KIB)

static char *path_of(const char *name)
{
    return g_build_filename(g_get_user_cache_dir(), "agoge", name, NULL);
}

static void store(const char *kind, int number, size_t size)
{
    g_autofree char *key = g_strdup_printf("%d", number);
    g_autofree void *bytes = g_malloc0(size);

    agoge_cache_store(kind, key, g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, size, 1));
}

static bool holds(const char *kind, const char *key)
{
    g_autoptr(GVariant) value = agoge_cache_load(kind, key);
    return value != NULL;
}

static size_t measure(void)
{
    g_autofree char *pattern = path_of("*/*");
    size_t total = 0;
    glob_t found = {0};
    GStatBuf status;

    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        total += g_stat(found.gl_pathv[i], &status) == 0 ? (size_t)status.st_size : 0;
    globfree(&found);
    return total;
}

static void test_one_limit_for_all_kinds(void)
{
    g_autofree char *tally = path_of("tally");

    for (int i = 0; i < 100; i++) {
        store(i % 2 ? "odd" : "even", i, (size_t)(i * 37 % 90) * KIB + 1);
        g_assert_cmpuint(measure(), <=, LIMIT);
        if (i % 30 == 29)
            g_assert_true(g_file_set_contents(tally, (char[16]){0}, i % 4 * 4 + 4, NULL));
    }
    g_assert_cmpuint(measure(), >, LIMIT * 3 / 4);
    g_assert_true(holds("odd", "99"));
}

static void test_what_is_used_stays(void)
{
    for (int i = 0; i < 8; i++) {
        store("kind", i, 200 * KIB);
        g_usleep(10000); /* file times are coarse */
        g_assert_true(holds("kind", "0"));
    }
    g_assert_false(holds("kind", "1"));
}

static void test_a_giant_displaces_nothing(void)
{
    store("kind", 0, KIB);
    store("kind", 1, LIMIT + 1);
    g_assert_true(holds("kind", "0"));
    g_assert_false(holds("kind", "1"));
}

static void test_a_suspended_writer_stops_nobody(void)
{
    g_autofree char *path = path_of("tally");

    store("kind", 0, KIB);
    int tally = open(path, O_RDWR);
    g_assert_cmpint(flock(tally, LOCK_EX), ==, 0);
    store("kind", 1, KIB);
    g_assert_true(holds("kind", "0"));
    g_assert_false(holds("kind", "1"));
    close(tally);
}

int main(int argc, char **argv)
{
    g_setenv("AGOGE_CACHE_MIB", "1", TRUE);
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/cache/one-limit", test_one_limit_for_all_kinds);
    g_test_add_func("/cache/what-is-used-stays", test_what_is_used_stays);
    g_test_add_func("/cache/giant", test_a_giant_displaces_nothing);
    g_test_add_func("/cache/suspended-writer", test_a_suspended_writer_stops_nobody);
    return g_test_run();
}
