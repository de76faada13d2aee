/* capturing-host ITEMS LAUNCHES BATCH: prints the seconds of one launch, with a wait after each
 * batch. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double read_clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    const char *source = "kernel void add(global float *x, float y) { x[get_global_id(0)] += y; }";
    cl_platform_id platform;
    cl_device_id device;

    if (argc != 4 || clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return 1;

    size_t n_items = strtoul(argv[1], NULL, 10);
    long n_launches = strtol(argv[2], NULL, 10), batch = strtol(argv[3], NULL, 10);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_mem x = clCreateBuffer(context, CL_MEM_READ_WRITE, n_items * sizeof(float), NULL, NULL);
    cl_int status = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    float y = 1;
    double start = 0;

    status |= clEnqueueFillBuffer(queue, x, &y, sizeof y, 0, n_items * sizeof y, 0, NULL, NULL);
    for (long i = -batch; i < n_launches; i++) {
        start = i == 0 ? read_clock() : start;
        status |= clSetKernelArg(kernel, 0, sizeof(cl_mem), &x);
        status |= clSetKernelArg(kernel, 1, sizeof y, &y);
        status |= clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n_items, NULL, 0, NULL, NULL);
        status |= (i + 1) % batch == 0 ? clFinish(queue) : CL_SUCCESS;
    }
    printf("%g\n", (read_clock() - start) / (double)n_launches);
    return status != CL_SUCCESS;
}
