/* Vector add, call by call, through libagoge and through OpenCL by hand.
 *
 *     calls-host ADD.cl LENGTH ROUNDS REPEATS [DEVICE]
 *
 * With a device, the arrays are resident there; without, they are the caller's, and the device is
 * the CPU. The cases take turns. Prints each one's name and its median seconds. */
#include <CL/cl.h>
#include <agoge/agoge.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct Case Case;

struct Case {
    const char *name;
    void (*call)(const Case *);
    AgogeCall *add;
    AgogeSession *session; /* these two for resident arrays */
    AgogeResident *sums;
    bool is_resident;
    cl_mem mem[3];
    GArray *seconds;
};

static size_t length;
static float *arrays[3];
static cl_command_queue queue;
static cl_kernel kernel;

static void check(cl_int status)
{
    if (status != CL_SUCCESS)
        g_error("OpenCL status %d", status);
}

static void launch(const Case *bench)
{
    for (cl_uint i = 0; i < 3; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &bench->mem[i]));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &length, NULL, 0, NULL, NULL));
}

/* The usual host: buffers that it keeps, two writes that do not block, and one read that does. */
static void call_with_copies(const Case *bench)
{
    size_t size = length * sizeof(float);

    for (int i = 0; i < 2; i++)
        check(clEnqueueWriteBuffer(queue, bench->mem[i], CL_FALSE, 0, size, arrays[i], 0, NULL,
                                   NULL));
    launch(bench);
    check(clEnqueueReadBuffer(queue, bench->mem[2], CL_TRUE, 0, size, arrays[2], 0, NULL, NULL));
}

/* The least that any host can do, and right only where the device works on host memory. */
static void call_in_place(const Case *bench)
{
    launch(bench);
    check(clFinish(queue));
}

static void call_agoge(const Case *bench)
{
    GError *error = NULL;

    agoge_call_set_input(bench->add, "a", AGOGE_FLOAT, arrays[0], length);
    agoge_call_set_input(bench->add, "b", AGOGE_FLOAT, arrays[1], length);
    agoge_call_set_output(bench->add, "c", AGOGE_FLOAT, arrays[2], length);
    if (!agoge_call_run(bench->add, &error))
        g_error("%s", error->message);
}

static void run_agoge(const Case *bench)
{
    GError *error = NULL;

    if (!agoge_call_run(bench->add, &error))
        g_error("%s", error->message);
}

static void queue_and_wait(const Case *bench)
{
    GError *error = NULL;

    if (!agoge_call_queue(bench->add, &error) || !agoge_session_wait(bench->session, NULL, &error))
        g_error("%s", error->message);
}

static cl_context open_by_hand(cl_device_id device, const char *path)
{
    g_autofree char *text = NULL;
    cl_int status;

    if (!g_file_get_contents(path, &text, NULL, NULL))
        g_error("cannot read %s", path);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&text, NULL, &status);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    kernel = clCreateKernel(program, "add", &status);
    check(status);
    return context;
}

static Case by_hand(const char *name, cl_context context, bool is_in_place)
{
    Case bench = {name, is_in_place ? call_in_place : call_with_copies};

    for (int i = 0; i < 3; i++) {
        cl_int status;
        bench.mem[i] =
            clCreateBuffer(context, is_in_place ? CL_MEM_USE_HOST_PTR : 0, length * sizeof(float),
                           is_in_place ? arrays[i] : NULL, &status);
        check(status);
    }
    return bench;
}

static Case by_agoge(const char *name, AgogeProgram *program, AgogeMemoryFlags flags)
{
    Case bench = {name, call_agoge, agoge_call_new(program, "add")};

    for (size_t i = 0; i < 3; i++)
        agoge_call_set_flags(bench.add, agoge_call_at(bench.add, i), flags);
    return bench;
}

static Case resident_by_hand(const char *name, cl_context context)
{
    Case bench = by_hand(name, context, false);

    call_with_copies(&bench);
    bench.call = call_in_place;
    bench.is_resident = true;
    return bench;
}

static Case resident_by_agoge(const char *name, AgogeSession *session, AgogeProgram *program,
                              void (*call)(const Case *))
{
    Case bench = {name, call, agoge_call_new(program, "add"), session, .is_resident = true};

    for (size_t i = 0; i < 3; i++) {
        g_autoptr(AgogeResident) array = agoge_resident_new(
            session, agoge_program_get_device(program), agoge_type_from_name("float"),
            &(AgogeShape){1, {length}}, i < 2 ? arrays[i] : NULL, NULL);
        agoge_call_set_resident(bench.add, agoge_call_at(bench.add, i), array);
        bench.sums = array; /* the call keeps it */
    }
    return bench;
}

static AgogeProgram *load(AgogeSession *session, const char *path, const char *device)
{
    AgogeProgram *program = agoge_program_new_from_file(session, path);
    GError *error = NULL;

    if (!agoge_program_set_option(program, "device", device, &error) ||
        !agoge_program_build(program, &error))
        g_error("%s", error->message);
    return program;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void measure(const Case *bench, size_t repeats)
{
    arrays[2][length - 1] = -1;
    bench->call(bench);
    if (bench->sums)
        agoge_resident_read(bench->sums, arrays[2], length * sizeof(float), NULL);
    else if (bench->is_resident)
        check(clEnqueueReadBuffer(queue, bench->mem[2], CL_TRUE, 0, length * sizeof(float),
                                  arrays[2], 0, NULL, NULL));
    if (arrays[2][length - 1] != arrays[0][length - 1] + arrays[1][length - 1])
        g_error("%s gives a wrong sum", bench->name);

    for (size_t i = 0; i < repeats; i++) {
        double start = now();
        bench->call(bench);
        double seconds = now() - start;
        g_array_append_val(bench->seconds, seconds);
    }
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void compare(Case *cases, size_t count, size_t rounds, size_t repeats)
{
    for (size_t i = 0; i < count; i++)
        cases[i].seconds = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t turn = 0; turn < rounds * count; turn++)
        measure(&cases[turn % count], repeats);
    for (size_t i = 0; i < count; i++) {
        GArray *seconds = cases[i].seconds;
        g_array_sort(seconds, compare_doubles);
        printf("%s %.9f\n", cases[i].name, g_array_index(seconds, double, seconds->len / 2));
        agoge_call_free(cases[i].add);
    }
}

int main(int argc, char **argv)
{
    if (argc != 5 && argc != 6)
        g_error("usage: calls-host ADD.cl LENGTH ROUNDS REPEATS [DEVICE]");
    const char *device = argv[5];
    size_t rounds = strtoul(argv[3], NULL, 10);
    size_t repeats = strtoul(argv[4], NULL, 10);
    length = strtoul(argv[2], NULL, 10);
    for (int i = 0; i < 3; i++) {
        arrays[i] = g_new(float, length);
        for (size_t j = 0; j < length; j++)
            arrays[i][j] = (float)(j + i);
    }

    g_autoptr(AgogeSession) near = agoge_session_new(AGOGE_SESSION_IN_PROCESS);
    g_autoptr(AgogeSession) far = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeProgram) in_process = load(near, argv[1], device ? device : "cpu");
    g_autoptr(AgogeProgram) isolated = load(far, argv[1], device ? device : "cpu");
    /* A session that has lent its queue waits for it more often, so the loan has its own. */
    g_autoptr(AgogeSession) lender = agoge_session_new(AGOGE_SESSION_IN_PROCESS);
    AgogeOpenCL opencl;
    if (!agoge_session_get_opencl(lender,
                                  agoge_session_find_device(lender, device ? device : "cpu", NULL),
                                  &opencl, NULL))
        g_error("cannot open the device");
    cl_context context = open_by_hand(opencl.device, argv[1]);

    if (device) {
        Case cases[] = {
            resident_by_hand("host", context),
            resident_by_agoge("in-process-queued", near, in_process, queue_and_wait),
            resident_by_agoge("in-process", near, in_process, run_agoge),
            resident_by_agoge("isolated-queued", far, isolated, queue_and_wait),
            resident_by_agoge("isolated", far, isolated, run_agoge),
        };
        compare(cases, G_N_ELEMENTS(cases), rounds, repeats);
    } else {
        Case cases[] = {
            by_hand("host", context, false),
            by_hand("host-in-place", context, true),
            by_agoge("in-process", in_process, 0),
            by_agoge("copy-host", in_process, AGOGE_MEMORY_COPY_HOST),
            by_agoge("isolated", isolated, 0),
        };
        compare(cases, G_N_ELEMENTS(cases), rounds, repeats);
    }
    return 0;
}
