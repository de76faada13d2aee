"""Ordinary kernels run from the inputs that determine them, and agree with NumPy.

A launch is spared if its plan is among those in textbook/plans.txt, each of which has given the
right result. Any other plan is launched. To launch all and record their plans anew:

    rm tests/cli/textbook/plans.txt; AGOGE_RECORD_PLANS=1 pytest tests/cli/test_textbook.py
"""

import os
import zlib
from pathlib import Path

import numpy as np
import pytest
import textbook_cases
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal, sparse
from scipy.spatial.distance import cdist
from textbook_cases import Total

FOLDER = Path(__file__).parent / "textbook"
SOURCES = {path: path.read_text() for path in FOLDER.glob("*.cl")}
PLANS = FOLDER / "plans.txt"
IS_RECORDING = "AGOGE_RECORD_PLANS" in os.environ
PROVEN = [] if IS_RECORDING else PLANS.read_text().splitlines()
rng = np.random.default_rng(7)


def floats(*shape):
    return rng.random(shape, dtype=np.float32)


def ints(bound, *shape, dtype=np.int32):
    return rng.integers(0, bound, shape).astype(dtype)


def neighbours(grid):
    out = np.zeros_like(grid)
    out[1:-1, 1:-1] = grid[1:-1, :-2] + grid[1:-1, 2:] + grid[:-2, 1:-1] + grid[2:, 1:-1]
    return out


def attraction(bodies):
    return ((bodies - bodies[:, None]) * bodies[:, 3:]).sum(1)


A, B = floats(21, 35), floats(35, 18)
A8, B8 = floats(24, 40), floats(40, 16)
V, W, TAPS, FILTER = floats(1000), floats(35), floats(7), floats(5, 5)
INTS, BYTES = ints(100, 128), ints(200, 900, dtype=np.uint8)
RGB, CUBE, BODIES = ints(256, 10, 14, 3, dtype=np.uint8), floats(5, 6, 7), floats(50, 4)
ORDER = rng.permutation(1000).astype(np.int32)
CSR = sparse.random(30, 35, 0.2, "csr", np.float32, 1)

# The kernel, its inputs, the output to look at, and what that must hold.
CASES = [
    ("saxpy", dict(x=V, y=V, a=2), "y", 3 * V),
    ("matmul", dict(a=A, b=B), "c", A @ B),
    ("matmul_unguarded", dict(a=A, b=B), "c", A @ B),
    ("matmul_flat_grid", dict(a=A, b=B), "c", A @ B),
    ("matmul_tiled", dict(a=A, b=B), "c", A @ B),
    ("matmul_local_pointers", dict(a=A8, b=B8), "c", A8 @ B8),
    ("matvec", dict(m=A, v=W), "out", A @ W),
    ("matvec", dict(m=A.ravel(), v=W), "out", A @ W),
    ("transpose", {"in": A}, "out", A.T),
    ("transpose_by_grid", {"in": A}, "out", A.T),
    ("transpose_flat_grid", {"in": A}, "out", A.T),
    ("outer", dict(u=TAPS, v=W), "out", np.outer(TAPS, W)),
    ("csr", dict(starts=CSR.indptr, columns=CSR.indices, values=CSR.data, x=W), "y", CSR @ W),
    ("sizes_in_buffer", {"in": A}, "out", A.T),
    ("sizes_in_vector", {"in": A}, "out", A[:, ::-1]),
    ("sizes_in_struct", {"in": A}, "out", A.sum(0)),
    ("grid_stride", {"in": A}, "out", 2 * A),
    ("vectorised", {"in": V}, "out", V + 1),
    ("pairs", {"in": V}, "out", V[::2] + V[1::2]),
    ("reverse", {"in": V}, "out", V[::-1]),
    ("rotate_left", {"in": V, "shift": 3}, "out", np.roll(V, -3)),
    ("decimate", {"in": V, "step": 3}, "out", V[::3]),
    ("fir", {"in": V, "taps": TAPS}, "out", np.correlate(V, TAPS)),
    ("gather", {"in": V, "index": INTS}, "out", V[INTS]),
    ("scatter", {"in": V, "index": ORDER}, "out", V[np.argsort(ORDER)]),
    ("tree_sum", {"in": V}, "sums", Total(V.sum())),
    ("tree_sum_unguarded", {"in": V}, "sums", Total(V.sum())),
    ("row_sums", {"in": B.T}, "sums", B.sum(0)),
    ("scan", {"in": INTS}, "out", INTS.cumsum()),
    ("atomic_sum", {"in": INTS}, "total", [INTS.sum()]),
    ("histogram_bytes", {"in": BYTES}, "bins", np.bincount(BYTES, minlength=256)),
    ("histogram_masked", {"in": ORDER}, "bins", np.bincount(ORDER & 63)),
    ("histogram_clamped", {"in": V, "n_bins": 8}, "bins", np.bincount((V * 8).astype(int))),
    ("nbody", dict(p=BODIES), "force", attraction(BODIES)),
    ("interior", {"in": A}, "out", neighbours(A)),
    ("shifted", {"in": A}, "out", neighbours(A)),
    ("convolve", {"in": A, "filter": FILTER}, "out", ndimage.correlate(A, FILTER, mode="nearest")),
    ("convolve_valid", {"in": A, "filter": FILTER}, "out", signal.correlate(A, FILTER, "valid")),
    ("grey", dict(rgb=RGB), "out", RGB.sum(2) // 3),
    ("mirror", {"in": RGB}, "out", RGB[:, ::-1]),
    ("mirror", {"in": RGB[..., 0]}, "out", RGB[:, ::-1, 0]),
    ("halve", {"in": A8}, "out", A8[::2, ::2]),
    ("enlarge", {"in": A}, "out", A.repeat(2, 0).repeat(2, 1)),
    ("volume", {"in": CUBE}, "out", np.roll(CUBE, -1, 0)),
    ("no_input", dict(width=30, height=20), "out", np.outer(range(20), range(30))),
    ("image_to_buffer", {"in": A}, "out", np.c_[A[:, 1:], A[:, -1]]),
    ("image_transpose", {"in": A}, "out", A.T),
]

A16, B16, SQUARE = floats(32, 48), floats(48, 64), floats(20, 20)
BATCH_A, BATCH_B = floats(3, 5, 7), floats(3, 7, 4)
BOARD, POINTS, CENTRES, PLANE = ints(2, 9, 13), floats(40, 5), floats(6, 5), floats(30, 2)
TEXT, WORD = ints(2, 200, dtype=np.uint8), np.uint8([1, 0, 1])
ELL, ELL_COLUMNS, WEIGHTS = floats(4, 30), ints(35, 4, 30), floats(2, 5, 3, 3)
PATHS = SQUARE * (1 - np.eye(20, dtype=np.float32))
CROSS = ndimage.generate_binary_structure(3, 1) * 1.0
CROSS[1, 1, 1] = 0
SORTED_PAIRS = np.sort(INTS.reshape(-1, 2)).ravel()
CASES += [
    ("gemm_register_tiles", dict(A=A16, B=B16), "C", A16 @ B16),
    ("gemm_marching", dict(A=A8, B=B8), "C", A8 @ B8),
    ("gemm_row_each", dict(A=SQUARE, B=SQUARE), "C", SQUARE @ SQUARE),
    ("gemm_batched", dict(A=BATCH_A, B=BATCH_B), "C", BATCH_A @ BATCH_B),
    ("transpose_tiled", dict(src=A), "dst", A.T),
    ("life", dict(board=BOARD), "next", sum(np.roll(BOARD, s, a) for s in (1, -1) for a in (0, 1))),
    ("heat_1d", dict(u=V), "v", np.r_[V[0], V[:-2] + V[2:], V[-1]]),
    ("stencil_halo", {"in": V}, "out", np.convolve(V, np.ones(7), "same")),
    ("stencil_halo", {"in": V[:960]}, "out", np.convolve(V[:960], np.ones(7), "same")),
    ("box_skipping", {"in": A}, "out", signal.correlate(A, np.ones((3, 3)), "same")),
    ("convolve_full", dict(x=V, h=TAPS), "y", np.convolve(V, TAPS)),
    ("max_pool", {"in": A8}, "out", A8.reshape(12, 2, 20, 2).max((1, 3))),
    (
        "nearest_centre",
        dict(points=POINTS, centres=CENTRES),
        "labels",
        cdist(POINTS, CENTRES).argmin(1),
    ),
    ("pair_distances", dict(p=PLANE), "d", cdist(PLANE, PLANE)),
    ("softmax_rows", dict(x=A), "y", np.exp(A) / np.exp(A).sum(1, keepdims=True)),
    ("dot_partial", dict(a=V, b=V), "out", Total(V @ V)),
    ("sum_two_stage", dict(buffer=V), "result", Total(V.sum())),
    ("sum_chunks", dict(data=V), "partial", Total(V.sum())),
    ("scan_two_sweeps", {"in": INTS}, "out", INTS.cumsum() - INTS),
    ("rank_sort", {"in": INTS}, "out", np.sort(INTS)),
    ("lower_bound", dict(sorted=np.sort(V), keys=W), "found", np.searchsorted(np.sort(V), W)),
    ("bitonic_step", dict(data=INTS, j=1, k=128), "data", SORTED_PAIRS),
    ("shortest_step", dict(d=PATHS, k=3), "d", np.minimum(PATHS, PATHS[:, [3]] + PATHS[3])),
    ("match", dict(text=TEXT, word=WORD), "hits", (sliding_window_view(TEXT, 3) == WORD).all(1)),
    ("horner", dict(c=TAPS, x=V), "y", np.polyval(TAPS[::-1], V)),
    ("dft", dict(x=W), "spectrum", np.fft.fft(W).real),
    ("ellpack", dict(values=ELL, columns=ELL_COLUMNS, x=W), "y", (ELL * W[ELL_COLUMNS]).sum(0)),
    ("to_planes", dict(rgb=RGB), "planes", RGB.transpose(2, 0, 1)),
    ("gradient_field", dict(width=30, height=20), "out", np.r_[:30] / 30 + np.c_[:20] / 20),
    ("seven_point", dict(u=CUBE), "v", np.pad(signal.correlate(CUBE, CROSS, "valid"), 1)),
    (
        "conv_layer",
        {"in": CUBE, "weights": WEIGHTS},
        "out",
        np.concatenate([signal.correlate(CUBE, weights, "valid") for weights in WEIGHTS]),
    ),
]

GREY, RGBA, BODIES_96 = RGB[..., 0], ints(256, 10, 14, 4, dtype=np.uint8), floats(96, 4)
TABLE, PAIRS, LONG = ints(256, 256, dtype=np.uint8), floats(60, 2), floats(1024)
COMPLEX = PAIRS.view(np.complex64)
PARTICLES = np.zeros(9, [("position", "f4", 3), ("velocity", "f4", 3), ("mass", "f4")])
PARTICLES["mass"] = floats(9)
CASES += [
    ("gemv_by_groups", dict(mat=A, vec=W), "result", A @ W),
    ("gemm_transposed_b", dict(a=A8, bt=B8.T), "c", A8 @ B8),
    ("gemm_leading", dict(a=A, b=B), "c", A @ B),
    ("gram", dict(data=A), "cov", A.T @ A),
    ("diagonal", dict(a=SQUARE), "d", SQUARE.diagonal()),
    ("add_bias", dict(x=A, bias=W), "x", A + W),
    ("nbody_tiled", dict(pos=BODIES_96), "acc", attraction(BODIES_96)),
    ("masses", dict(p=PARTICLES), "out", PARTICLES["mass"]),
    ("sobel_x", dict(src=GREY), "dst", np.pad(ndimage.sobel(GREY.astype(int))[1:-1, 1:-1], 1)),
    ("median_3x3", dict(src=GREY), "dst", ndimage.median_filter(GREY, 3, mode="nearest")),
    ("blur_shared", dict(src=A), "dst", 9 * ndimage.uniform_filter(A, mode="nearest")),
    ("blur_rows", dict(src=A, weights=TAPS), "dst", ndimage.correlate1d(A, TAPS, mode="mirror")),
    ("turn_right", dict(src=RGBA), "dst", np.rot90(RGBA, -1)),
    ("resize_nearest", dict(src=A, dw=70, dh=42), "dst", A.repeat(2, 0).repeat(2, 1)),
    ("warp", dict(src=A, dx=2), "dst", np.pad(A[:, 2:], ((0, 0), (0, 2)))),
    ("apply_table", dict(src=RGB, table=TABLE), "dst", TABLE[RGB]),
    ("colourise", dict(src=GREY), "rgb", GREY[..., None].repeat(3, 2)),
    (
        "channel_histogram",
        dict(rgb=RGB),
        "hist",
        np.bincount((RGB + np.r_[:3] * 256).flat, None, 768),
    ),
    ("label_counts", dict(labels=INTS), "counts", np.bincount(INTS)),
    ("unrolled_sum", {"in": V}, "out", Total(V.sum())),
    ("fixed_tree", {"in": LONG}, "out", Total(LONG.sum())),
    ("four_each", dict(a=W), "b", -W),
    ("differences", dict(a=V), "d", np.diff(V)),
    ("running_mean", dict(a=V, window=5), "out", np.convolve(V, np.ones(5))[:1000] / 5),
    ("complex_product", dict(a=PAIRS, b=PAIRS), "c", (COMPLEX**2).view(np.float32)),
    ("haar", {"in": V}, "out", np.r_[V[::2] + V[1::2], V[::2] - V[1::2]]),
    ("walsh_step", dict(data=V, step=500), "data", np.r_[V[:500] + V[500:], V[:500] - V[500:]]),
    ("odd_even", dict(a=INTS, phase=0), "a", SORTED_PAIRS),
    ("embedding", dict(table=B, ids=INTS % 35), "out", B[INTS % 35]),
    ("jacobi_flat", dict(u=A), "v", neighbours(A)),
]

V20, V21, SYSTEM = floats(20), floats(21), SQUARE + np.eye(20, dtype=np.float32)
ELIMINATED = np.zeros_like(SQUARE)
ELIMINATED[3:, 2:] = (SQUARE - SQUARE[:, [2]] * SQUARE[2])[3:, 2:]
RELAXED = V20 + (V20 - SYSTEM @ V20) / SYSTEM.diagonal()
ERODED = np.minimum(RGB, np.concatenate([RGB[:, :1], RGB[:, :-1]], 1))
BLOCKS, SMALL = ints(256, 1024, dtype=np.uint8), floats(3, 4)
BUTTERFLIES = np.stack([PAIRS[:30] + PAIRS[30:], PAIRS[:30] - PAIRS[30:]], 1).reshape(60, 2)
CASES += [
    ("triad", dict(b=V, c=V), "a", 4 * V),
    ("matrix_add", dict(A=A, B=A), "C", 2 * A),
    ("product_by_heights", dict(A=A, B=B), "C", A @ B),
    ("product_column_cache", dict(A=SQUARE, B=SQUARE), "C", SQUARE @ SQUARE),
    ("transposed_matvec", dict(A=A, r=V21), "s", V21 @ A),
    ("upper_product", dict(U=SQUARE, x=V20), "y", np.triu(SQUARE) @ V20),
    ("jacobi_dense", dict(A=SYSTEM, b=V20, old=V20), "fresh", RELAXED),
    ("eliminate", dict(a=SQUARE, t=2), "out", ELIMINATED),
    ("kronecker", dict(a=A, b=SMALL), "out", np.kron(A, SMALL)),
    ("transpose_local", {"in": A8}, "out", A8.T),
    ("four_by_table", {"in": A}, "out", neighbours(np.pad(A, 1))[1:-1, 1:-1]),
    ("ghost_cells", dict(u=A), "v", neighbours(A)),
    ("copy_border", {"in": A}, "out", neighbours(A)),
    ("periodic", dict(u=V), "v", np.roll(V, 1) + np.roll(V, -1)),
    ("mask_2d", {"in": A, "mask": FILTER}, "out", signal.correlate(A, FILTER, "same")),
    ("erode_colour", {"in": RGB}, "out", ERODED),
    ("swap_channels", dict(src=RGB), "dst", RGB[..., ::-1]),
    ("flip_in_place", dict(a=A), "a", A[::-1]),
    (
        "image_filter",
        {"in": A, "filter": FILTER},
        "out",
        ndimage.correlate(A, FILTER, mode="nearest"),
    ),
    ("row_prefix", {"in": A}, "out", A.cumsum(1)),
    ("frame_mean", dict(stack=CUBE), "mean", CUBE.mean(0)),
    ("group_histograms", dict(data=BLOCKS), "partial", Total(1024)),
    ("dot_atomic", dict(a=ORDER, b=ORDER), "result", [ORDER @ ORDER]),
    ("block_sums", {"in": V, "per_item": 10}, "out", V.reshape(-1, 10).sum(1)),
    ("sum_interleaved", {"in": V}, "out", Total(V.sum())),
    (
        "coo_product",
        dict(row=INTS, col=INTS, value=INTS, x=ORDER),
        "y",
        np.bincount(INTS, INTS * ORDER[INTS]),
    ),
    ("interpolate", dict(table=TAPS, t=V), "out", np.interp(V * 6, range(7), TAPS)),
    ("concatenate", dict(a=W, b=TAPS), "out", np.r_[W, TAPS]),
    ("pack_bits", dict(bits=TEXT), "bytes", np.packbits(TEXT)),
    ("fft_pass", dict(x=PAIRS, p=1), "y", BUTTERFLIES),
]

TORUS, EDGED, ROWS = ints(2, 12, 12), np.pad(V, 1, "edge"), np.pad(A, ((1, 1), (0, 0)), "edge")
SLOPES = np.stack([np.diff(A, append=A[:, -1:]), np.diff(A, axis=0, append=A[-1:])], 2)
ENERGY = np.tile((BODIES[:, 3:] * (np.r_[:9] + BODIES[:, :1])).sum(0), (4, 1))
OFFSETS = np.uint32([0, 5, 6, 20, 35])
CASES += [
    ("relu_by_eight", dict(x=V.reshape(-1, 8)), "y", np.maximum(V - 0.5, 0).reshape(-1, 8)),
    ("scale_with_tail", dict(x=W), "y", 2 * W),
    ("dense_layer", dict(x=B.T, w=A, bias=V21), "y", B.T @ A.T + V21),
    ("product_2x2_each", dict(a=A8, b=B8), "c", A8 @ B8),
    ("product_stepping", dict(a=A, b=B), "c", A @ B),
    ("product_rows_by_float4", dict(m=A8, v=B8[:, 0]), "out", A8 @ B8[:, 0]),
    ("symmetrise", dict(a=SQUARE), "a", SQUARE.T),
    ("column_range", dict(a=A), "range", np.ptp(A, 0)),
    ("row_norms", dict(x=A), "y", A / A.sum(1, keepdims=True)),
    ("tile_sums", dict(a=A), "sums", Total(A.sum())),
    ("serial_sum", dict(a=V), "total", [V.sum()]),
    ("one_group_sum", dict(a=V), "total", [V.sum()]),
    ("scan_double_buffer", {"in": INTS}, "out", INTS.cumsum()),
    ("halo_by_pointer", {"in": V}, "out", EDGED[:-2] + EDGED[2:]),
    ("wave", dict(now=A, before=A, c=1), "next", neighbours(A)),
    ("mirrored_index", dict(u=A), "v", ROWS[:-2] + ROWS[2:]),
    ("torus", dict(cells=TORUS), "count", ndimage.correlate(TORUS, np.ones((3, 3)), mode="wrap")),
    ("forward_gradient", dict(u=A), "g", SLOPES),
    ("template_score", dict(image=A, patch=SMALL), "score", signal.correlate(A, SMALL, "valid")),
    ("crop", {"in": A, "x0": 2, "y0": 3, "cw": 10, "ch": 5}, "out", A[3:8, 2:12]),
    ("pad_by_one", {"in": A}, "out", np.pad(A, 1)),
    ("drop_alpha", dict(rgba=RGBA), "rgb", RGBA[..., :3]),
    ("swap_outer_axes", {"in": CUBE}, "out", CUBE.swapaxes(0, 1)),
    ("image_histogram", {"in": GREY}, "bins", np.bincount(GREY.flat, minlength=256)),
    ("coarse_histogram", dict(data=BLOCKS), "bins", np.bincount(BLOCKS // 16)),
    ("segment_sums", dict(values=W, offsets=OFFSETS), "sums", np.add.reduceat(W, [0, 5, 6, 20])),
    ("autocorrelation", dict(x=W), "r", np.correlate(W, W, "full")[34:]),
    ("xor_cipher", dict(text=BYTES, key=WORD), "out", BYTES ^ np.tile(WORD, 300)),
    ("potential", dict(atoms=BODIES, w=9, h=4), "energy", ENERGY),
    ("escape_rows", dict(w=9, h=4, limit=7), "counts", np.minimum(np.r_[:9] + np.c_[:4], 7)),
    *textbook_cases.CASES,
]

BATCH, THREE, GATES, CELLS = floats(2, 3, 4, 6), floats(3), floats(9, 24), floats(9, 6)
RUNS, DENSE, ODD = np.sort(V.reshape(-1, 4)).ravel(), floats(5, 72), RGB[:9]
STREAMED = np.stack([CUBE[0], np.roll(CUBE[1], 1, 1), np.roll(CUBE[2], -1, 0)])
LUMA, DENSITY = RGB @ [1, 1, 0] // 2, np.histogram2d(*PLANE.T[::-1], (3, 4), [(0, 1)] * 2)[0]
ROW, COLUMN = np.float32(np.mgrid[:5, :9])
CASES += [
    ("scale_channels", dict(x=BATCH, gain=THREE), "y", BATCH * THREE[:, None, None]),
    ("channels_last", dict(x=BATCH), "y", BATCH.transpose(0, 2, 3, 1)),
    ("enlarge_flat", dict(x=CUBE), "y", CUBE.repeat(2, 1).repeat(2, 2)),
    ("flatten_dense", dict(x=BATCH, w=DENSE), "y", BATCH.reshape(2, -1) @ DENSE.T),
    ("subtract_dark", dict(stack=CUBE, dark=CUBE[0]), "out", CUBE - CUBE[0]),
    ("windowed_frames", dict(x=V, w=W, hop=12), "out", sliding_window_view(V, 35)[::12] * W),
    ("gated_cell", dict(gates=GATES, c=CELLS), "out", GATES[:, :6] * CELLS + GATES[:, 18:]),
    ("add_group_sums", dict(data=V, sums=W[:8]), "data", V + W[:8].repeat(128)[:1000]),
    ("side_by_side", dict(a=A, b=A[:, :8]), "out", np.c_[A, A[:, :8]]),
    ("haar_rows", dict(a=A8), "out", np.c_[A8[:, ::2] + A8[:, 1::2], A8[:, ::2] - A8[:, 1::2]]),
    ("planes_unrolled", dict(rgb=RGB), "out", RGB.transpose(2, 0, 1)),
    ("from_planes", dict(planes=CUBE[:3]), "out", CUBE[:3].transpose(1, 2, 0)),
    ("swap_pairs", dict(x=A8), "y", A8.reshape(24, 20, 2)[..., ::-1].reshape(24, 40)),
    ("product_vstore", dict(a=A8, b=B8), "c", A8 @ B8),
    ("product_batch_strides", dict(a=BATCH_A, b=BATCH_B), "c", BATCH_A @ BATCH_B),
    ("stream_lattice", dict(f=CUBE[:3]), "g", STREAMED),
    ("guard_by_any", dict(a=A), "out", 2 * A),
    ("project_volume", dict(volume=CUBE), "out", CUBE.max(0)),
    ("luma_histogram", dict(rgb=RGB), "bins", np.bincount(LUMA.flat, minlength=256)),
    ("resize_by_ratio", dict(src=A, dw=70, dh=42), "dst", A.repeat(2, 0).repeat(2, 1)),
    ("remap_checked", dict(src=A, us=COLUMN, vs=ROW), "dst", A[:5, :9]),
    ("delay_by_one", dict(x=V), "y", np.r_[0, V[:-1]]),
    ("merge_runs", dict(a=RUNS, run=4), "out", np.sort(V.reshape(-1, 8)).ravel()),
    ("halve_colour", dict(src=ODD), "dst", ODD[:8:2, ::2]),
    ("left_pixel", dict(src=RGB), "dst", np.concatenate([RGB[:, :1], RGB[:, :-1]], 1)),
    ("one_layer", dict(a=CUBE, z=2), "out", CUBE * (np.r_[:5] == 2)[:, None, None]),
    ("above_diagonal", dict(a=SQUARE), "out", np.triu(SQUARE, 1)),
    ("density", dict(p=PLANE, w=4, h=3), "bins", DENSITY),
    ("thin_edges", dict(a=A, steep=np.int32(A > 2)), "out", np.pad(A[1:-1, 2:], 1)),
    ("look_back", dict(a=A), "out", np.pad(A[:-6, 3:-3], 3)),
    ("paths_in_plane", dict(p=PLANE, steps=5), "out", PLANE[:, None].repeat(5, 1)),
    ("centre_crop", dict(a=A, side=9), "out", A[6:15, 13:22]),
    ("mix_planes", dict(x=CUBE, w=FILTER[:4]), "y", np.tensordot(FILTER[:4], CUBE, 1)),
    ("product_with_six_sizes", dict(a=A, b=B), "c", A @ B),
    ("reverse_unguarded", dict(a=V), "out", V[::-1]),
    ("flip_unguarded", dict(a=A), "out", A[::-1]),
    ("add_frame", dict(a=A, b=4), "out", np.pad(A, 4)),
    ("largest_few", dict(a=A, k=4), "out", -np.sort(-A)[:, :4]),
]


# What the data leave open in these cases, and a word that the refusal must have.
GROUP, GRID = "the local size", "sets the grid"
NEEDS_WORDS = {
    "tree_sum": (GROUP, "--local 64"),
    "tree_sum_unguarded": (GROUP, "--local 4"),
    "dot_partial": (GROUP, "--local 10"),
    "sum_two_stage": (GROUP, "--local 64"),
    "sum_interleaved": (GROUP, "--local 64"),
    "tile_sums": (GROUP, "--local 8x8"),
    "scan_double_buffer": (GROUP, "--local 128"),
    "reduction_vector": (GROUP, "--local 32"),
    "reduceTwoLoads": (GROUP, "--local 64"),
    "twoStageSum": (GROUP, "--local 32"),
    "dot_grid_stride": (GROUP, "--local 64"),
    "sum_2d_groups": (GROUP, "--local 8x8"),
    "sum_chunks": (GRID, "--global 16"),
    "dft": (GRID, "--global 35"),
    "dft_2": (GRID, "--global 30"),
    "gradient_field": (GRID, "--global 30x20"),
    "pi_pieces": (GRID, "--global 1024 --local 64"),
    "evenShares": ("'nitems'", "--global 7"),
    "resize_by_ratio": ("'sh'", "sh=21"),
    "remap_checked": ("'sh'", "sh=21"),
    "centre_crop": ("'h'", "h=21"),
    "min_and_max": ("result=fill:", "result=0,0"),
    "frame_average": ("frames=4 pixels=30", "frames=4 pixels=30"),
    "left_pixel": ("w=14 channels=3", "w=14 channels=3"),
    "frame_energy": ("only 96 of the 101", "--global 11"),
    "windowed_frames": ("only 995 of the 1000", "--global 35x81"),
}


def spell(name, value):
    if not isinstance(value, np.ndarray):
        return f"{name}={value}"
    np.save(f"{name}.npy", value)
    return f"{name}={name}.npy"


def describe_plan(agoge, source, kernel, values):
    """The plan in one line, or None if a run would do more than follow it."""
    plan = agoge.json("args", source, "-k", kernel, *values)
    grid = plan["grid"]
    # A run compares launches that tie, and tries other local sizes than one that it chose.
    if plan["diagnostics"] or grid["local"] or any(a["kind"] == "image" for a in plan["args"]):
        return None
    words = [kernel, f"{zlib.crc32(source.read_bytes()):08x}", grid["global"], grid["offset"]]
    for argument in plan["args"]:
        words.append(f"{argument['name']}={argument['value']}")
        words += filter(None, (argument["shape"], argument.get("memory")))
    return " ".join(str(word).replace(" ", "") for word in words)


def has_proven_plan(agoge, source, kernel, values):
    is_listed = any(line.startswith(f"{kernel} ") for line in PROVEN)
    return is_listed and describe_plan(agoge, source, kernel, values) in PROVEN


ALWAYS_LAUNCHED = {case[0] for case in CASES[::8]} | set(NEEDS_WORDS)


@pytest.mark.parametrize(
    ("kernel", "inputs", "output", "expected"), CASES, ids=[c[0] for c in CASES]
)
def test_runs_from_its_inputs_or_asks(agoge, kernel, inputs, output, expected):
    (source,) = (path for path, text in SOURCES.items() if f"void {kernel}(" in text)
    if kernel == "mmul_row_priv" and "PoCL 6." in agoge("devices").stdout:
        pytest.skip("PoCL 6 aborts on this kernel in small groups")
    values = [spell(name, value) for name, value in inputs.items()]
    may_be_spared = kernel not in ALWAYS_LAUNCHED
    if may_be_spared and has_proven_plan(agoge, source, kernel, values):
        return

    command = ["run", source, "-k", kernel, *values, "-o", f"{output}=result.npy"]
    cause, words = NEEDS_WORDS.get(kernel, ("", ""))
    if words:
        assert cause in agoge(*command, status=2).stderr
    agoge(*command, *words.split())
    result = np.load("result.npy")
    if isinstance(expected, Total):
        result, expected = result.sum(), expected.value
    assert result.shape == np.shape(expected)
    np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-4)

    if IS_RECORDING and may_be_spared and (plan := describe_plan(agoge, source, kernel, values)):
        with PLANS.open("a") as file:
            print(plan, file=file)
