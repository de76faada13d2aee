"""Builds the sources that prebuild.c sends into PoCL's cache. Usage: prebuilder.py SOCKET

PoCL spends most of a process's first build reading its library of built-in functions, and the
tests start hundreds of such processes. This one reads it once, and forks for each source.
"""

import ctypes
import os
import signal
import socketserver
import sys
import uuid
from ctypes import byref, c_char_p, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

CL_DEVICE_TYPE_ALL, CL_DEVICE_VERSION = 0xFFFFFFFF, 0x102F
LONGEST_BUILD_S = 20

cl = ctypes.CDLL("libOpenCL.so.1")
cl.clCreateContext.restype = cl.clCreateProgramWithSource.restype = c_void_p


class Device:
    def __init__(self, platform):
        self.id = c_void_p()
        cl.clGetDeviceIDs(platform, c_uint64(CL_DEVICE_TYPE_ALL), 1, byref(self.id), None)
        text = ctypes.create_string_buffer(256)
        cl.clGetDeviceInfo(self.id, CL_DEVICE_VERSION, c_size_t(len(text)), text, None)
        self.version = text.value

    def warm_up(self):
        self.context = c_void_p(cl.clCreateContext(None, 1, byref(self.id), None, None, None))
        # A source from the cache would leave the library unread.
        self.build(f"kernel void k{uuid.uuid4().hex}() {{}}".encode(), b"")

    def build(self, source, options):
        program = cl.clCreateProgramWithSource(self.context, 1, byref(c_char_p(source)), None, None)
        cl.clBuildProgram(c_void_p(program), 1, byref(self.id), options, None, None)


def find_pocl():
    platforms, count = (c_void_p * 16)(), c_uint()
    cl.clGetPlatformIDs(len(platforms), platforms, byref(count))
    devices = (Device(c_void_p(platform)) for platform in platforms[: count.value])
    return next((device for device in devices if b"pocl" in device.version.lower()), None)


class Request(socketserver.StreamRequestHandler):
    def handle(self):
        signal.alarm(LONGEST_BUILD_S)
        version, options, source, _ = self.rfile.read().split(b"\0")
        if version == self.server.device.version:
            self.server.device.build(source, options)


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    timeout = 1
    request_queue_size = 64


def main():
    parent = os.getppid()
    Path(os.environ["XDG_CACHE_HOME"], "prebuilt").mkdir(parents=True, exist_ok=True)
    with Server(sys.argv[1], Request) as server:
        server.device = find_pocl()
        if server.device:
            server.device.warm_up()
        while server.device and os.getppid() == parent:
            server.handle_request()
            server.collect_children()


if __name__ == "__main__":
    main()
