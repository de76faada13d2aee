#include "worker/mapping.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "model/error.h"

/* Address space is free, and this much catches any 32-bit index into floats. Under a limit on it,
 * the narrow range still catches the overruns that walk off an end. */
#define WIDE_GUARD ((size_t)MIN(UINT64_C(16) << 30, SIZE_MAX / 1024))
#define NARROW_GUARD ((size_t)1 << 20)
#define MOST_WIDE_GUARDS 512

typedef struct {
    uint64_t handle;
    uint8_t *start; /* of the first forbidden range */
    size_t size;
    uint8_t *data;
} Mapping;

/* These change only while no kernel runs, so the fault handler can read them. */
static GArray *mappings;
static const int *offered_fds;
static unsigned n_offered_fds;

static AgogeFaultNotes *fault_notes;

void agoge_mapping_offer_fds(const int *fds, unsigned count)
{
    offered_fds = fds;
    n_offered_fds = count;
}

static bool reserve(Mapping *mapping, size_t file_size, size_t guard)
{
    mapping->size = file_size + 2 * guard;
    mapping->start =
        mmap(NULL, mapping->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return mapping->start != MAP_FAILED;
}

static void *map(const AgogeCreateCommand *command, GError **error)
{
    if (n_offered_fds == 0)
        return agoge_fail_null(error, AGOGE_ERROR_DEVICE,
                               "an array came to the worker without its memory");
    int fd = *offered_fds++;
    n_offered_fds--;

    Mapping mapping = {.handle = command->head.handle};
    if (!(mappings->len < MOST_WIDE_GUARDS && reserve(&mapping, command->file_size, WIDE_GUARD)) &&
        !reserve(&mapping, command->file_size, NARROW_GUARD))
        return agoge_fail_errno_null(error, "cannot map an array of %zu bytes", command->size);

    uint8_t *file = mapping.start + (mapping.size - command->file_size) / 2;
    if (mmap(file, command->file_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) ==
        MAP_FAILED) {
        agoge_fail_errno(error, "cannot map an array of %zu bytes", command->size);
        munmap(mapping.start, mapping.size);
        return NULL;
    }
    mapping.data = file + command->offset;
    g_array_append_val(mappings, mapping);
    return mapping.data;
}

static void unmap(uint64_t handle)
{
    for (guint i = 0; i < mappings->len; i++) {
        const Mapping *mapping = &g_array_index(mappings, Mapping, i);
        if (mapping->handle == handle) {
            munmap(mapping->start, mapping->size);
            g_array_remove_index_fast(mappings, i);
            return;
        }
    }
}

const AgogeMapper agoge_guarded_mapper = {map, unmap};

static bool was_write(const ucontext_t *machine)
{
#if defined(__x86_64__)
    return machine->uc_mcontext.gregs[REG_ERR] & 2;
#else
    return false;
#endif
}

static void report_fault(int number, siginfo_t *fault, void *machine)
{
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    uintptr_t address = (uintptr_t)fault->si_addr;

    /* Several threads can run off the end at once; the first one speaks. */
    while (atomic_flag_test_and_set(&is_reported))
        pause();
    for (guint i = 0; fault->si_code > 0 && i < mappings->len; i++) {
        const Mapping *mapping = &g_array_index(mappings, Mapping, i);
        if (address - (uintptr_t)mapping->start >= mapping->size)
            continue;
        fault_notes->overrun = (AgogeOverrun){
            mapping->handle, (int64_t)(address - (uintptr_t)mapping->data), was_write(machine)};
        _exit(1);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void agoge_mapping_catch_faults(AgogeFaultNotes *notes)
{
    struct sigaction action = {.sa_sigaction = report_fault, .sa_flags = SA_SIGINFO};

    fault_notes = notes;
    if (!mappings)
        mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    sigaction(SIGSEGV, &action, NULL);
}
