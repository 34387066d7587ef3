"""An OpenCL program: back_to_back.py SOURCE BYTES N GRID GROUP KERNEL...

Runs the kernels again and again on three zeroed buffers and the number N, and prints the nanoseconds
that the last round took. GRID and GROUP are sizes such as 64 or 16,16.
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

ROUNDS = 3
DEVICE_TYPE_ALL, QUEUE_PROFILING, MEM_READ_WRITE, PROFILING_END = 0xFFFFFFFF, 2, 1, 0x1283
OPENCL = ctypes.CDLL("libOpenCL.so.1")


def call(name: str, *arguments: object) -> None:
    if status := getattr(OPENCL, name)(*arguments):
        sys.exit(f"{name} gave {status}")


def create(name: str, *arguments: object) -> c_void_p:
    function = getattr(OPENCL, name)
    function.restype = c_void_p
    return c_void_p(function(*arguments, None) or sys.exit(f"{name} failed"))


def extent(text: str) -> "ctypes.Array[c_size_t]":
    sizes = [int(size) for size in text.split(",")]
    return (c_size_t * len(sizes))(*sizes)


def main(source: str, size: str, n: str, grid: str, group: str, *names: str) -> None:
    platform, device, event, end = c_void_p(), c_void_p(), c_void_p(), c_uint64()
    call("clGetPlatformIDs", 1, byref(platform), None)
    call("clGetDeviceIDs", platform, c_uint64(DEVICE_TYPE_ALL), 1, byref(device), None)
    context = create("clCreateContext", None, 1, byref(device), None, None)
    queue = create("clCreateCommandQueue", context, device, c_uint64(QUEUE_PROFILING))
    text = c_char_p(Path(source).read_bytes())
    program = create("clCreateProgramWithSource", context, 1, byref(text), None)
    call("clBuildProgram", program, 0, None, None, None, None)

    flags, length = c_uint64(MEM_READ_WRITE), c_size_t(int(size))
    values: list[c_void_p | c_uint] = [
        create("clCreateBuffer", context, flags, length, None) for _ in range(3)
    ]
    kernels = [create("clCreateKernel", program, name.encode()) for name in names]
    for kernel in kernels:
        for index, value in enumerate([*values, c_uint(int(n))]):
            call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(value)), byref(value))

    shape = (len(extent(grid)), None, extent(grid), extent(group))
    ends = []
    for _ in range(ROUNDS):
        for kernel in kernels:
            call("clEnqueueNDRangeKernel", queue, kernel, *shape, 0, None, byref(event))
        call("clGetEventProfilingInfo", event, PROFILING_END, c_size_t(8), byref(end), None)
        ends.append(end.value)
    print(ends[-1] - ends[-2])


if __name__ == "__main__":
    main(*sys.argv[1:])
