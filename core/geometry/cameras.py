"""Cameras that no rig describes, solved from the Position pass."""

import numpy as np

from ..frame import View
from ..rig import Matrix, Reprojection
from .reproject import SKY_DEPTH

_SAMPLES = 64
_FEWEST_POINTS = 30
# Below this ratio of their thickness to their extent, points lie in a plane, which many cameras see alike.
_FLAT = 1e-3
_MOST_MISS_PIXELS = 0.5


def solved_reprojection(view: View, other: View) -> Reprojection | None:
    """None if the passes do not settle it."""
    for orthographic in (False, True):
        ours, theirs = _world_to_screen(view, orthographic), _world_to_screen(other, orthographic)
        if ours is not None and theirs is not None:
            return Reprojection(theirs @ np.linalg.inv(ours), orthographic)
    return None


def _world_to_screen(view: View, orthographic: bool) -> Matrix | None:
    if view.position is None or view.depth is None:
        return None
    gaps = [slice(None, None, max(1, side // _SAMPLES)) for side in view.depth.shape]
    depth, world = view.depth[*gaps].astype(np.float64), view.position[*gaps].astype(np.float64)
    rows, columns = np.meshgrid(*(np.arange(n)[g] for n, g in zip(view.depth.shape, gaps, strict=True)), indexing="ij")
    solid = (depth > 0) & (depth < SKY_DEPTH) & np.isfinite(world).all(2) & world.any(2)
    if solid.sum() < _FEWEST_POINTS:
        return None
    x, y, z, world = columns[solid], rows[solid], depth[solid], world[solid]
    thickness = np.linalg.svd(world - world.mean(0), compute_uv=False)
    if thickness[2] < _FLAT * thickness[0]:
        return None
    # A screen point times its scale is linear in the world's.
    scale = np.ones_like(z) if orthographic else z
    screen = np.stack([x * scale, y * scale, scale, z if orthographic else np.ones_like(z)], 1)
    points, weight = np.c_[world, np.ones_like(z)], 1 / scale[:, None]
    for _ in range(4):
        matrix = np.linalg.lstsq(points * weight, screen * weight, rcond=None)[0]
        miss = np.abs(points @ matrix - screen)[:, :2].sum(1) / scale
        weight = (1 / scale / (1 + miss / (3 * np.median(miss) + 1e-6)))[:, None]
    return np.asarray(matrix.T, np.float64) if np.median(miss) < _MOST_MISS_PIXELS else None
