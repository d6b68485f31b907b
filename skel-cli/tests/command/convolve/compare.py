"""Compares results of `skel convolve` with scipy.ndimage.

Usage: IMAGE [RESULT FILTER EDGE convolve|correlate]...
Prints each result that differs, and then exits with 1.
"""

import functools
import sys

import numpy as np
from PIL import Image
from scipy import ndimage

# In levels of 0..255: about a dozen rounding steps of a float32 at 255.
TOLERANCE = 2e-4

image = np.asarray(Image.open(sys.argv[1]), dtype=np.float64)


def filter_plane(plane, name, edge, operation):
    mode, _, value = edge.partition(":")
    border = {"mode": {"clamp": "nearest", "valid": "nearest"}.get(mode, mode), "cval": float(value or 0)}
    kind, _, size = name.partition(":")
    if kind == "gaussian":
        result = ndimage.gaussian_filter(plane, float(size), **border)
        taps = [2 * int(4 * float(size) + 0.5) + 1] * 2
    elif kind == "box":
        result, taps = ndimage.uniform_filter(plane, int(size), **border), [int(size)] * 2
        operation = "correlate"
    elif kind == "sobel":
        result, taps = ndimage.sobel(plane, **border), [3, 3]
    else:
        weights = np.loadtxt(name)
        result, taps = getattr(ndimage, operation)(plane, weights, **border), weights.shape
    if mode != "valid":
        return result
    starts = [n // 2 if operation == "correlate" else (n - 1) // 2 for n in taps]
    return result[tuple(slice(s, s + length - n + 1) for s, n, length in zip(starts, taps, plane.shape))]


@functools.cache
def expected(*how):
    if image.ndim == 2:
        return filter_plane(image, *how)
    return np.dstack([filter_plane(plane, *how) for plane in np.moveaxis(image, 2, 0)])


failed = False
for path, *how in zip(*[iter(sys.argv[2:])] * 4):
    got, want = np.load(path), expected(*how)
    error = np.abs(got - want).max() if got.shape == want.shape else np.inf
    if not error <= TOLERANCE:
        print(f"{path} {how}: shape {got.shape} for {want.shape}, off by {error}")
        failed = True
sys.exit(failed)
