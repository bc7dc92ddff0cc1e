"""The searches in torch, against scipy's."""

import numpy as np
import pytest
import torch
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree, distance
from shapes import joined, sheet, sphere

from dentoceph.dental import neighbours
from dentoceph.dental.geodesics import OPPOSED_COSINE, geodesic_balls
from dentoceph.dental.indexing import columns
from dentoceph.dental.sampling import make_cells
from dentoceph.dental.surface import CPU, Surface


@pytest.fixture
def clouds(monkeypatch):
    monkeypatch.setattr(neighbours, "PAIRS_AT_ONCE", 500)
    random = np.random.default_rng(0)
    return random.normal(0, 3, (300, 3)), np.vstack([random.normal(0, 5, (2000, 3)), 1e6 * np.eye(3), -np.eye(3) * 99])


def test_the_nearest_point_within_a_distance(clouds):
    points, queries = clouds
    expected = cKDTree(points).query(queries, distance_upper_bound=1.5)[1]
    found = neighbours.Grid(columns(points, CPU), 1.5).nearest(columns(queries, CPU))
    assert np.array_equal(found, np.where(expected < len(points), expected, -1))


def test_each_query_has_its_own_reach_however_long(clouds):
    points, queries = clouds
    reach_mm = np.random.default_rng(1).lognormal(0, 1.5, len(queries))
    found = neighbours.are_near(*(columns(x, CPU) for x in (queries, points, reach_mm)), 1.0)
    assert np.array_equal(found, cKDTree(points).query(queries)[0] <= reach_mm)


def lattice():
    """Countless paths are equally short here."""
    return np.indices((20, 20, 1)).reshape(3, -1).T * 0.5, np.tile([0.0, 0, 1], (400, 1))


def thin_walls():
    waves = sheet(lambda u, v: (8 * u - 4, 8 * v - 4, np.sin(14 * u) + 1.5), 40, 40)
    cells = make_cells(Surface.of(joined(waves, sphere(1.5, 20))), 0.5)
    return cells.centres.astype(float), cells.normals.astype(float)


@pytest.mark.parametrize("shape", [lattice, thin_walls])
def test_neighbourhoods_are_those_of_dijkstras_algorithm(shape):
    centres, normals = shape()
    chords, radii_mm = distance.cdist(centres, centres), (1.3, 0.6, 9.9, 2.4)
    lengths = dijkstra(chords * ((chords <= 0.8) & (normals @ normals.T > OPPOSED_COSINE)))
    balls = geodesic_balls(columns(centres, CPU), columns(normals, CPU), 0.8, radii_mm)
    for radius_mm, (counts, members) in zip(radii_mm, balls, strict=True):
        found = np.zeros(lengths.shape, int)
        np.add.at(found, (torch.repeat_interleave(counts).numpy(), members.numpy()), 1)
        assert np.array_equal(found, lengths <= radius_mm)
