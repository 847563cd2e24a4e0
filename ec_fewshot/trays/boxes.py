"""Arithmetic on boxes, as (n, 4) arrays of x0, y0, x1, y1."""

import numpy as np


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    starts = np.maximum(first[:, None, :2], second[:, :2])
    ends = np.minimum(first[:, None, 2:], second[:, 2:])
    return (ends - starts).clip(min=0).prod(axis=2)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the intersection over the union of every pair."""
    shared = shared_areas(first, second)
    return shared / (areas(first)[:, None] + areas(second) - shared)


def nestings(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return, for every pair, how much of the smaller box lies in the larger."""
    return shared_areas(first, second) / np.minimum(areas(first)[:, None], areas(second))


def as_boxes(rows: list) -> np.ndarray:
    return np.array(rows, dtype=float).reshape(-1, 4)
