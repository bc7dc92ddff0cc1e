"""Arithmetic on arrays of vectors (..., 3)."""

import numpy as np


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the scalar products (...)."""
    return np.einsum("...d,...d", first, second)


def lengths(vectors: np.ndarray) -> np.ndarray:
    """Return the lengths (...)."""
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: np.ndarray, shortest: float = 1e-12) -> np.ndarray:
    """Scale vectors to length one. Zero vectors stay zero, unless `shortest` is 0, which makes them NaN."""
    return vectors / np.maximum(lengths(vectors), shortest)[..., None]
