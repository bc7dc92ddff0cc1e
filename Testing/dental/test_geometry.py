import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from shapes import joined, mended_winding, sheet, sphere

from dentoceph.dental import sampling
from dentoceph.dental.graph import build_graph
from dentoceph.dental.pose import principal_frame
from dentoceph.dental.sampling import make_cells
from dentoceph.dental.surface import Surface
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.welding import welded


def cells_of(mesh, spacing_mm):
    return make_cells(Surface.of(mesh), spacing_mm)


def square(divisions, z=0.2):
    return sheet(lambda u, v: (20 * u, 20 * v, np.full_like(u, z)), divisions, divisions)


@pytest.mark.parametrize("divisions", [1, 7, 200])
def test_cells_do_not_depend_on_the_size_of_the_triangles(divisions):
    cells = cells_of(square(divisions), 1.0)
    assert len(cells) == 400
    assert cells.areas.sum() == pytest.approx(400, rel=0.01)
    assert np.abs(cells.centres[:, :2] % 1 - 0.5).mean() < 0.05


def test_a_mesh_sampled_in_parts_has_the_same_cells(monkeypatch):
    ball = Surface.of(sphere(4.0, 60)).moved(np.array([0.1, 0.2, 0.3]), np.eye(3))
    whole = make_cells(ball, 0.5)
    monkeypatch.setattr(sampling, "FACES_AT_ONCE", 1000)
    parts = make_cells(ball, 0.5)
    for name in ("centres", "normals", "areas"):
        assert getattr(parts, name) == pytest.approx(getattr(whole, name), abs=1e-6)
    assert pytest.approx(whole.centres, abs=1e-6) == sampling.cell_centres(ball, 0.5).numpy().T
    assert np.linalg.norm(ball.mesh.centroids[parts.faces] - parts.centres, axis=1).max() < 0.5


@pytest.mark.parametrize("resolution", [30, 200])
def test_a_sphere_has_its_curvatures_at_every_scale(resolution):
    graph = build_graph(cells_of(sphere(4.0, resolution), 0.5), 0.5, (1.0, 1.5))
    assert np.median(graph.curvatures, axis=0) == pytest.approx([1 / 16] * 3 + [1 / 4] * 6, rel=0.08)


def test_a_saddle_curves_both_ways():
    cells = cells_of(sheet(lambda u, v: (8 * u - 4, 8 * v - 4, 6.4 * ((u - 0.5) ** 2 - (v - 0.5) ** 2)), 60, 60), 0.4)
    middle = np.linalg.norm(cells.centres, axis=1).argmin()
    gaussian, greatest, least = build_graph(cells, 0.4, (1.0,)).curvatures[middle, ::3]
    assert (gaussian, greatest, least) == pytest.approx((-0.04, 0.2, -0.2), rel=0.15)


def test_neighbourhoods_follow_the_surface_and_do_not_cross_a_gap():
    cells = cells_of(joined(square(10), square(10, z=1.7)), 0.5)
    (ball,) = build_graph(cells, 0.5, (3.0,)).neighbourhoods
    rows, columns = np.arange(len(cells)).repeat(ball.counts), ball.members
    matrix = np.zeros((len(cells),) * 2, bool)
    matrix[rows, columns] = True
    assert (matrix == matrix.T).all()
    assert matrix.diagonal().all()
    assert np.allclose(cells.centres[rows, 2], cells.centres[columns, 2])
    assert 2.9 < np.linalg.norm(cells.centres[rows] - cells.centres[columns], axis=1).max() <= 3.0001


def test_welding_undoes_split_vertices_and_drops_repeated_empty_and_broken_faces():
    clean = square(5)
    corners = np.vstack([clean.vertices[clean.faces.ravel()]] * 2 + [np.zeros((3, 3)), np.full((3, 3), np.nan)])
    mended = welded(Mesh(corners, np.arange(len(corners)).reshape(-1, 3)))
    assert len(mended.vertices) == len(clean.vertices)
    assert np.array_equal(mended.vertices[mended.faces], clean.vertices[clean.faces])


def test_welding_merges_all_equal_vertices_and_no_others():
    corners = np.random.default_rng(0).integers(-9, 9, (30_000, 3)) / 4
    soup = Mesh(corners, np.arange(len(corners)).reshape(-1, 3))
    mended, has_area = welded(soup), soup.areas > 0
    assert np.array_equal(mended.vertices[mended.faces], corners[soup.faces[has_area]])
    assert len(mended.vertices) == len(np.unique(mended.vertices, axis=0))
    assert np.array_equal(mended.areas, soup.areas[has_area])


@pytest.mark.parametrize("reversed_share", [0, 0.5, 1])
def test_any_winding_ends_facing_outwards(reversed_share):
    ball = sphere(5.0, 30)
    mesh = joined(ball, Mesh(ball.vertices + np.array([20, 0, 0]), ball.faces[:, ::-1]))
    flips = np.random.default_rng(0).random((len(mesh.faces), 1)) < reversed_share
    mesh = mended_winding(Mesh(mesh.vertices, np.where(flips, mesh.faces[:, ::-1], mesh.faces)))
    outwards = mesh.centroids - np.where(mesh.centroids[:, :1] > 10, [20, 0, 0], 0)
    assert ((mesh.area_vectors * outwards).sum(axis=1) > 0).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_principal_frame_turns_with_the_mesh(sample, seed):
    turned = sample.moved(np.array([30, -200, 7]), Rotation.random(random_state=seed).as_matrix())
    first, second = (mesh.moved(*principal_frame(mesh)).vertices for mesh in (sample, turned))
    assert np.abs(first - second).max() < 1e-6
