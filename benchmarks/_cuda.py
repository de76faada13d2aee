"""Plain OpenCL kernels as CUDA twins."""

import re
from pathlib import Path
from typing import Any

# Macros would not do for these, since CUDA's own macros have the same words in them.
CUDA_WORDS = {"kernel": 'extern "C" __global__', "global": "", "local": "__shared__"}
CUDA_PRELUDE = """
#define barrier(flags) __syncthreads()
#define atomic_inc(place) atomicAdd(place, 1)
#define INFINITY __int_as_float(0x7f800000)
#define get_local_id(d) (int)((d) == 0 ? threadIdx.x : (d) == 1 ? threadIdx.y : threadIdx.z)
#define ID(d) (blockIdx.d * blockDim.d + threadIdx.d)
#define get_global_id(d) ((d) == 0 ? ID(x) : (d) == 1 ? ID(y) : ID(z))
typedef unsigned char uchar;
__device__ int clamp(int x, int low, int high) { return min(max(x, low), high); }
"""


def make_twin(source: Path, kernel: str) -> Any:
    import cupy

    text = re.sub(r"\w+", lambda word: CUDA_WORDS.get(word[0], word[0]), source.read_text())
    return cupy.RawKernel(CUDA_PRELUDE + text, kernel)
