#include "worker/setup.h"

#include <agoge/base.h>

#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define ROOM_FOR_A_BUILD ((uint64_t)16 << 20)
#define STACK_SIZE ((size_t)256 << 20)

/* Whether files can go into this folder, once it has been made. */
static bool is_usable(const char *folder)
{
    struct statvfs disk;

    if (statvfs(folder, &disk) == 0)
        return access(folder, W_OK | X_OK) == 0 && g_file_test(folder, G_FILE_TEST_IS_DIR) &&
               (disk.f_blocks == 0 || (uint64_t)disk.f_bavail * disk.f_frsize >= ROOM_FOR_A_BUILD);

    bool is_absent = errno == ENOENT;
    g_autofree char *parent = g_path_get_dirname(folder);
    return is_absent && !g_str_equal(parent, folder) && is_usable(parent);
}

/* The driver loads code from there, so a folder that someone else has prepared will not do. */
static bool make_private(const char *folder)
{
    struct stat status;

    mkdir(folder, 0700);
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           (status.st_mode & 077) == 0;
}

void agoge_provide_driver_cache(void)
{
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "pocl", "kcache", NULL);
    if (g_getenv("POCL_CACHE_DIR") || is_usable(usual))
        return;

    g_autofree char *spare = g_strdup_printf("%s/agoge-pocl-%u", g_get_tmp_dir(), geteuid());
    if (is_usable(spare) && make_private(spare))
        g_setenv("POCL_CACHE_DIR", spare, TRUE);
}

static bool is_unlimited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

/* Otherwise pages that are never touched count too, and a thread might not start. */
static bool is_address_space_free(void)
{
    g_autofree char *policy = NULL;
    bool is_strict = g_file_get_contents("/proc/sys/vm/overcommit_memory", &policy, NULL, NULL) &&
                     *policy == '2';

    return sizeof(void *) >= 8 && !is_strict && is_unlimited(RLIMIT_AS) &&
           is_unlimited(RLIMIT_DATA);
}

void agoge_enlarge_thread_stacks(void)
{
    pthread_attr_t attributes;
    size_t size = 0;

    if (!is_address_space_free() || pthread_getattr_default_np(&attributes) != 0)
        return;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_setstacksize(&attributes, MAX(size, STACK_SIZE));
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}
