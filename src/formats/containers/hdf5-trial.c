/* agoge-hdf5-trial [DATASET] < FILE
 *
 * libhdf5 crashes on some damaged files, and never returns from others. So this program first looks
 * at all that the library is about to, and the library refuses a file that ends it by a signal. */
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/containers/modules.h"

#define LEAST_SECONDS 2
#define BYTES_A_SECOND (4 << 20) /* a file may hold nothing but names */

static void limit_time(void)
{
    struct stat file;
    rlim_t seconds = LEAST_SECONDS +
                     (fstat(STDIN_FILENO, &file) == 0 ? (rlim_t)file.st_size / BYTES_A_SECOND : 0);

    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
}

static void try_dataset(const AgogeHdf5Module *module, AgogeHdf5File *file, const char *name)
{
    AgogeDatasetFacts facts;
    if (!module->pick(file, name, &facts) || agoge_shape_get_length(&facts.form.shape) == 0)
        return;

    AgogeArrayRegion first = {facts.form.shape};
    for (unsigned axis = facts.n_inner_axes; axis < first.shape.rank; axis++)
        first.shape.size[axis] = 1;
    g_autofree void *element =
        g_malloc_n(agoge_shape_get_length(&first.shape), facts.form.type->size);
    module->read(file, &first, element);
}

int main(int argc, char **argv)
{
    static const AgogeTypeMakers types = {agoge_type_number, agoge_type_array, agoge_type_struct};
    const AgogeHdf5Module *module = agoge_get_hdf5_module();
    g_autofree char *message = NULL;

    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    limit_time();

    AgogeHdf5File *file = module->open(STDIN_FILENO, AGOGE_HDF5_PLAIN, false, &types, &message);
    if (!file)
        return 0;

    bool is_there = argc > 1 && module->has(file, argv[1]);
    g_auto(GStrv) names = is_there ? NULL : module->list(file);
    if (is_there || (argc == 1 && names && names[0] && !names[1]))
        try_dataset(module, file, is_there ? argv[1] : names[0]);
    module->close(file);
    return 0;
}
