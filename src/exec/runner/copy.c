/* One core copies memory several times slower than a GPU takes it, and takes page faults slower
 * still, so large copies are shared out. */
#include <stdatomic.h>
#include <string.h>

#include "exec/runner/memory.h"

#define PIECE ((size_t)2 << 20)
#define PIECES_FOR_A_THREAD 4
#define MOST_THREADS 16

typedef struct {
    uint8_t *to;
    const uint8_t *from;
    size_t size;
    atomic_size_t taken;
} SharedCopy;

static gpointer copy_pieces(gpointer data)
{
    SharedCopy *copy = data;
    /* Pieces end where the destination's huge pages do, so that no two threads fault on one. */
    size_t lead = (uintptr_t)copy->to % PIECE;

    for (size_t at; (at = atomic_fetch_add(&copy->taken, PIECE)) < lead + copy->size;) {
        size_t start = MAX(at, lead) - lead;
        memcpy(copy->to + start, copy->from + start, MIN(at + PIECE - lead, copy->size) - start);
    }
    return NULL;
}

void agoge_copy_bytes(void *to, const void *from, size_t size)
{
    size_t count = MIN(size / PIECE / PIECES_FOR_A_THREAD, MOST_THREADS);
    bool overlaps =
        (uintptr_t)to < (uintptr_t)from + size && (uintptr_t)from < (uintptr_t)to + size;

    if (count < 2 || overlaps) {
        memmove(to, from, size);
        return;
    }

    SharedCopy copy = {to, from, size};
    GThread *threads[MOST_THREADS];
    count = MIN(count, g_get_num_processors());
    for (size_t i = 1; i < count; i++)
        threads[i] = g_thread_try_new("copy", copy_pieces, &copy, NULL);
    copy_pieces(&copy);
    for (size_t i = 1; i < count; i++)
        g_clear_pointer(&threads[i], g_thread_join);
}
