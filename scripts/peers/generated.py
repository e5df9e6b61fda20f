"""Seeded clouds for the saved answers and the scaling table."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]


def lumpy_object(count: int) -> Points:
    """Random points, in random order, on a closed surface about 1 m long and 2 m away."""
    directions = np.random.default_rng(1).normal(size=(count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    x, y, z = directions.T
    radii = 1 + 0.2 * np.sin(5 * x + 1) * np.cos(4 * y) + 0.15 * np.sin(6 * z + x)
    return np.array(directions * radii[:, None] * [0.5, 0.35, 0.25] + [0.3, -0.2, 2.0])


def gridded_scan() -> Points:
    """A wavy sheet on a grid with stepped depth, so that distances tie, with strays and repeats."""
    random = np.random.default_rng(2)
    x, y = np.mgrid[-18:18, -15:15].reshape(2, -1) / 32
    depth = 1.5 + 0.15 * np.sin(4 * x + 1) * np.cos(5 * y + 0.3) + 0.2 * x * y
    sheet = np.stack([x, y, np.round(depth * 2048) / 2048], axis=1)
    strays = random.uniform([-0.8, -0.8, 0.7], [0.8, 0.8, 1.2], size=(70, 3))
    return np.concatenate(
        [sheet, strays, sheet[::97], np.tile([0.9, 0.1, 2.2], (12, 1))]
    )


def lidar_rings() -> Points:
    """Arcs on the ground, whose neighbourhoods are nearly lines, in millimetre steps."""
    random = np.random.default_rng(3)
    azimuth, reach = np.meshgrid(np.arange(200) / 150, [2.0, 2.3, 2.6])
    azimuth = azimuth + random.uniform(0, 0.002, size=azimuth.shape)
    rays = np.stack(
        [reach * np.cos(azimuth), reach * np.sin(azimuth), 0 * reach - 0.7], axis=2
    )
    ranges = 1 + random.normal(0, 0.0003, size=(600, 1))
    return np.array(np.round(rays.reshape(-1, 3) * ranges, 3))
