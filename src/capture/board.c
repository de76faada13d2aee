/* The layer's side of the board and of the raw folder. Other processes work on both at once. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/layer.h"
#include "formats/io.h"
#include "model/error.h"
#include "model/text.h"

AgogeBoard *board;

bool board_open(void)
{
    int file = open(g_getenv(AGOGE_BOARD_VARIABLE) ?: "", O_RDWR | O_CLOEXEC);
    struct stat status;
    if (file < 0)
        return false;

    void *memory = fstat(file, &status) == 0 && status.st_size == sizeof *board
                       ? mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    if (memory == MAP_FAILED)
        return false;
    board = memory;
    g_atomic_int_inc(&board->n_loads);
    return true;
}

/* FNV-1a, with the NUL. */
static uint64_t mix_in(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3ULL;
    while (*text++);
    return hash;
}

AgogeBoardEntry *board_find_entry(const char *kernel, const char *build)
{
    uint64_t key = mix_in(mix_in(0xcbf29ce484222325ULL, kernel), build ?: "counts") ?: 1;

    for (uint64_t i = 0; i < AGOGE_N_BOARD_ENTRIES; i++) {
        AgogeBoardEntry *entry = &board->entries[(key + i) % AGOGE_N_BOARD_ENTRIES];
        uint64_t found = __sync_val_compare_and_swap(&entry->key, 0, key);
        if (found == 0)
            g_strlcpy(entry->name, kernel, sizeof entry->name);
        if (found == 0 || found == key)
            return entry;
    }
    board->is_full = true;
    return NULL;
}

void board_report(AgogeBoardEntry *entry, const char *problem)
{
    g_strlcpy(entry->problem, problem, sizeof entry->problem);
}

/* Going past the limit on a file's size would end the program by a signal. */
static bool write_all(int file, const void *bytes, size_t size)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return errno = EFBIG, false;
    return agoge_write_all(file, bytes, size, "", NULL);
}

/* It gets its name only when it is whole. */
static bool write_file(const char *path, const void *bytes, size_t size, GError **error)
{
    g_autofree char *temporary = g_build_filename(board->folder, "part-XXXXXX", NULL);
    int file = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0600);
    if (file < 0)
        return agoge_fail_errno(error, "its data cannot be saved");

    bool is_written = write_all(file, bytes, size);
    if (close(file) == 0 && is_written && rename(temporary, path) == 0)
        return true;
    agoge_fail_errno(error, "its data cannot be saved");
    unlink(temporary);
    return false;
}

bool board_fail_budget(GError **error)
{
    g_autofree char *budget = agoge_size_to_text(board->budget);

    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "its data would exceed the disk budget of %s (--disk)", budget);
}

bool board_store_blob(const void *bytes, size_t size, AgogeBlobName *name, GError **error)
{
    *name = agoge_name_blob(bytes, size);

    g_autofree char *path = g_build_filename(board->folder, name->text, NULL);
    if (access(path, F_OK) == 0 || (__sync_add_and_fetch(&board->used, size) > board->budget
                                        ? board_fail_budget(error)
                                        : write_file(path, bytes, size, error)))
        return true;
    __sync_fetch_and_sub(&board->used, size);
    return false;
}

bool board_store_record(const void *bytes, size_t size, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/" AGOGE_RECORD_NAME, board->folder,
                                            __sync_fetch_and_add(&board->n_records, 1));

    return write_file(path, bytes, size, error);
}
