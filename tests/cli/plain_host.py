"""OpenCL's own calls, for the programs that tests capture. Whole numbers are passed as size_t."""

import ctypes as c

import numpy as np

library = c.CDLL("libOpenCL.so.1")
READ_WRITE, USE_HOST, COPY_HOST, NO_HOST_ACCESS = 1, 8, 32, 512
RED, RGBA, BGRA, UNORM_8, FLOAT = 0x10B0, 0x10B5, 0x10B6, 0x10D2, 0x10DE


def convert(value):
    if isinstance(value, np.ndarray):
        return value.ctypes.data_as(c.c_void_p)
    if isinstance(value, list | tuple):
        kind = c.c_char_p if value and isinstance(value[0], str) else c.c_size_t
        return (kind * len(value))(*(v.encode() if kind is c.c_char_p else v for v in value))
    return c.c_size_t(value) if isinstance(value, int) else value and value.encode()


def attempt(name, *values):
    return getattr(library, name)(*map(convert, values))


def call(name, *values):
    status = attempt(name, *values)
    assert status == 0, (name, status)


def make(name, *values):
    """The handle, or None."""
    getattr(library, name).restype = c.c_void_p
    return attempt(name, *values, None)


def ask(name, *values):
    answer = np.zeros(1, "u8")
    call(name, *values, answer, None)
    return int(answer[0])


device = ask("clGetDeviceIDs", ask("clGetPlatformIDs", 1), 0xFFFFFFFF, 1)
context = make("clCreateContext", None, 1, [device], None, None)


def new_queue(properties=0):
    return make("clCreateCommandQueue", context, device, properties)


queue = new_queue()


def from_source(text):
    return make("clCreateProgramWithSource", context, 1, [text], None)


def build(program, options=None):
    program = from_source(program) if isinstance(program, str) else program
    call("clBuildProgram", program, 0, None, options, None, None)
    return program


def buffer(array, flags=COPY_HOST):
    return make("clCreateBuffer", context, flags, array.nbytes, array)


def part(whole, origin, size):
    return make("clCreateSubBuffer", whole, 0, 0x1220, [origin, size])


def image(array, order, depth):
    layout = np.array([order, depth], "u4")
    return make("clCreateImage2D", context, COPY_HOST, layout, *array.shape[1::-1], 0, array)


def kernel(program, name, *arguments):
    """An argument is a handle, a NumPy value, or a tuple with a size and no value."""
    made = make("clCreateKernel", program, name)
    for index, value in enumerate(arguments):
        if isinstance(value, tuple):
            call("clSetKernelArg", made, index, *value, None)
        else:
            data = np.array([value], "u8") if isinstance(value, int) else np.array(value)
            call("clSetKernelArg", made, index, data.nbytes, data)
    return made


def launch(made, grid, local=None, offset=None, on=queue, after=()):
    event = np.zeros(1, "u8")
    waits = [len(after), list(after) or None]
    call("clEnqueueNDRangeKernel", on, made, len(grid), offset, grid, local, *waits, event)
    return int(event[0])


def read(memory, count, dtype="f4", on=queue):
    data = np.zeros(count, dtype)
    call("clEnqueueReadBuffer", on, memory, 1, 0, data.nbytes, data, 0, None, None)
    return data
