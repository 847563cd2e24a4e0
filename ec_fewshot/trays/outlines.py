"""Finding what lies on a plain ground, with no training: by its color, and by its sharp edges."""

import cv2
import numpy as np
from PIL import Image

from ec_fewshot.trays.boxes import as_boxes

SIDE = 1280
"""A photo is searched at this size or less, and the lengths below are in those pixels."""
_GROUND_SIDE, _GROUND_WINDOW = 128, 51
_LIGHTNESS_WEIGHT = 0.5
"""Shadows change lightness, and hardly color."""
_CLEAR, _LEAST_CONTRAST, _FAINT = 14.0, 7.0, 2.0
"""Differences from the ground in CIELAB: enough anywhere, for a part, and beside an edge."""
_EDGE = 2.2
_SHARP = 1.6
"""Times the weakest edge. Glare and shadows have softer outlines."""
_THINNEST, _SHORTEST = 3, 14
_GAP = 14
"""A scrap this near a part is a piece of its lead."""
_NECKS = (2, 3, 5, 7, 10)
_MARGIN = np.array([-2, -2, 2, 2])
_TO_BYTES = np.array([2.55, 1, 1], np.float32), np.array([0, 128, 128], np.float32)


class Outlines:
    def __init__(self, picture: Image.Image) -> None:
        lab = cv2.cvtColor(np.asarray(picture, np.float32) / 255, cv2.COLOR_RGB2Lab)
        lab = cv2.GaussianBlur(lab, (0, 0), 0.8)
        ground = _ground(lab)
        gain = float(np.clip(60 / (np.median(ground[::16, ::16, 0]) + 10), 1, 1.6))  # dim light
        self._difference = gain * _length(lab - ground, _LIGHTNESS_WEIGHT)
        detail = gain * _length(lab - cv2.GaussianBlur(lab, (0, 0), 3), 1)
        self._edges = detail / max(_EDGE, 5 * float(np.median(detail[::4, ::4])))
        near_edge = cv2.dilate((self._edges > 1).view(np.uint8), _disk(2)) > 0
        # Blur spreads a part's color past its outline, so beside one it takes more to count.
        least = np.maximum(_FAINT, 0.3 * cv2.dilate(self._difference, _disk(3)))
        self.mask = (self._difference > least) & (near_edge | (self._difference > _CLEAR))
        """All that is not ground."""

    def boxes(self) -> np.ndarray:
        """Return a box for each thing that lies wholly in the picture."""
        mask, rim = self.mask.view(np.uint8), cv2.dilate(self._edges, _disk(2))
        parts, scraps = [], []
        # Every level, since a tray's own rim may run around all the parts.
        _, things, stats, _ = cv2.connectedComponentsWithStats(mask)
        filled_in = np.zeros(mask.shape, bool)
        for number in np.argsort(-stats[1:, 2] * stats[1:, 3]) + 1:
            x, y, width, height = stats[number, :4]
            window = np.s_[y : y + height, x : x + width]
            is_cut_off = min(x, y) == 0 or x + width == mask.shape[1] or y + height == len(mask)
            if max(width, height) < 10 or is_cut_off or width * height > mask.size / 2:
                continue
            own = things[window] == number
            if filled_in[window][own].any():
                continue
            [outline], _ = cv2.findContours(
                own.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
            )
            filled = cv2.drawContours(np.zeros(own.shape, np.uint8), [outline], 0, (1,), cv2.FILLED)
            depth = cv2.distanceTransform(np.pad(filled, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
            if (
                depth.max() >= _THINNEST
                and max(width, height) >= _SHORTEST
                and np.median(rim[window][outline[:, 0, 1], outline[:, 0, 0]]) > _SHARP
                and np.quantile(self._difference[window][filled > 0], 0.9) > _LEAST_CONTRAST
            ):
                filled_in[window] |= filled > 0
                parts += [np.add(points, (x, y)) for points in _apart(depth)]
            elif depth.max() <= _THINNEST + 1:
                scraps.append(np.add(outline[:, 0], (x, y)))
        parts = _with_scraps(parts, scraps)
        return as_boxes([[*each.min(axis=0), *each.max(axis=0) + 1] for each in parts]) + _MARGIN


def _ground(lab: np.ndarray) -> np.ndarray:
    """The median over a wide window follows uneven light, and passes over the parts."""
    height, width = lab.shape[:2]
    size = [max(1, round(side * _GROUND_SIDE / max(height, width))) for side in (width, height)]
    scale, shift = _TO_BYTES
    small = (cv2.resize(lab, size, interpolation=cv2.INTER_AREA) * scale + shift).round()
    smooth = cv2.medianBlur(small.astype(np.uint8), _GROUND_WINDOW)
    return cv2.resize((smooth - shift) / scale, (width, height))


def _apart(depth: np.ndarray) -> list[np.ndarray]:
    """Return the points of each part in a shape. Those that touch meet at a narrow neck."""
    bodies: list[np.ndarray] = []
    for neck in _NECKS:
        _, pieces = cv2.connectedComponents((depth > neck).view(np.uint8))
        deep = np.unique(pieces[depth >= max(7, 2.3 * neck)])
        if len(deep) > max(1, len(bodies)):
            bodies = [pieces == number for number in deep]
    distances = [cv2.distanceTransform((~body).view(np.uint8), cv2.DIST_L2, 3) for body in bodies]
    nearest = np.argmin(distances, axis=0) if bodies else 0
    return [np.argwhere((depth > 0) & (nearest == n))[:, ::-1] for n in range(max(1, len(bodies)))]


def _with_scraps(parts: list[np.ndarray], scraps: list[np.ndarray]) -> list[np.ndarray]:
    """A shiny lead comes out in pieces."""
    if not (parts and scraps):
        return parts
    from scipy.spatial import KDTree

    samples = [points[::3] for points in parts]
    owners = np.repeat(np.arange(len(parts)), list(map(len, samples)))
    tree = KDTree(np.concatenate(samples))
    for scrap in scraps:
        distances, rows = tree.query(scrap, distance_upper_bound=_GAP)
        if np.isfinite(distances.min()):
            owner = owners[rows[distances.argmin()]]
            parts[owner] = np.concatenate([parts[owner], scrap])
    return parts


def _length(lab: np.ndarray, lightness_weight: float) -> np.ndarray:
    return cv2.sqrt(cv2.transform(lab * lab, np.array([[lightness_weight**2, 1, 1]])))


def _disk(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
