"""What scanners and exporters do to a mesh changes no landmark."""

import numpy as np
import pytest
from mesh_forms import write
from scipy.spatial import cKDTree
from shapes import joined, mended_winding, sphere

import dentoceph
from dentoceph.dental.debris import without_debris
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.welding import welded


def assert_same_points(landmarks, expected, mean_mm, most_mm):
    points, others = landmarks.positions_lps(), expected.landmarks.positions_lps()
    assert points.keys() == others.keys()
    shifts = np.linalg.norm(np.subtract(list(points.values()), list(others.values())), axis=1)
    assert shifts.mean() <= mean_mm
    assert shifts.max() <= most_mm


def ball_at(position, radius):
    ball = sphere(radius, 12)
    return Mesh(ball.vertices + position, ball.faces)


def cleaned(mesh):
    mesh = welded(mesh)
    return without_debris(mesh, mesh)


@pytest.mark.parametrize("name", ["text.stl", "binary.stl", "text.obj", "text.vtk"])
def test_the_format_and_a_name_that_says_the_wrong_jaw_do_not_matter(tmp_path, sample, sample_detection, name):
    path = write(tmp_path, name, sample.to_polydata()).rename(tmp_path / f"lower_mandible_UK {name.upper()}")
    assert_same_points(dentoceph.detect(path), sample_detection, 0.01, 0.05)


@pytest.mark.parametrize(("distance_mm", "radius_mm"), [(45, 2), (200, 3), (150, 20), (1e5, 1)])
def test_floating_debris_is_dropped(sample, distance_mm, radius_mm):
    debris = ball_at(sample.vertices.mean(axis=0) + np.array([distance_mm, 0, 0]), radius_mm)
    assert np.array_equal(cleaned(joined(debris, sample)).centroids, cleaned(sample).centroids)


def test_crumbs_over_the_cusps_and_a_scrap_beside_the_jaw_attract_no_point(detector, sample, sample_detection):
    mesh, points = sample, sample_detection.landmarks.positions_lps()
    for label in "UR6MB", "UL3O", "UL1O":
        mesh = joined(mesh, ball_at(points[label] + 2.5 * sample_detection.axes[2], 1.0))
    assert_same_points(detector.detect(mesh), sample_detection, 0, 0)
    scrap = ball_at(sample.vertices.mean(axis=0) + np.array([60, 0, 0]), 8)
    assert_same_points(detector.detect(joined(mesh, scrap)), sample_detection, 0.1, 0.5)


def test_separate_crowns_are_no_debris(sample, sample_detection):
    fdi = sample_detection.face_fdi(sample)
    crowns = sample.keep_faces(np.isin(fdi, [17, 14, 12, 22, 24, 27]))
    assert cleaned(crowns).areas.sum() == pytest.approx(crowns.areas.sum(), rel=0.005)


def test_repeated_reversed_and_empty_faces_leave_the_same_surface(sample, sample_detection):
    mesh = sample.moved(sample.vertices.mean(axis=0), sample_detection.axes)
    flips = np.random.default_rng(0).random((len(mesh.faces), 1)) < 0.5
    faces = np.vstack([np.where(flips, mesh.faces[:, ::-1], mesh.faces), mesh.faces[::3], mesh.faces[:50, [0, 0, 1]]])
    untidy = Mesh(mesh.vertices[faces.ravel()], np.arange(faces.size).reshape(-1, 3))
    differs = np.abs(mended_winding(cleaned(untidy)).area_vectors - mesh.area_vectors).max(axis=1) > 1e-9
    assert mesh.areas[differs].sum() < 0.01  # a sliver at an edge of three faces has no one right winding


def test_holes_spikes_and_missing_vertices_hardly_move_the_points(detector, sample, sample_detection):
    points = cKDTree(list(sample_detection.landmarks.positions_lps().values()))
    clear = np.flatnonzero(points.query(sample.vertices)[0] > 3)
    chosen = np.random.default_rng(0).choice(clear, 24, replace=False)
    vertices = sample.vertices.copy()
    vertices[chosen[:4], 0] = np.nan, np.inf, 1e30, 1e6
    holed = Mesh(vertices, sample.faces[cKDTree(vertices[chosen[4:]]).query(sample.centroids)[0] > 1.2])
    detection = detector.detect_with_teeth(holed)
    assert_same_points(detection.landmarks, sample_detection, 0.1, 0.5)
    assert detection.face_fdi(Mesh(vertices, chosen[:4, None].repeat(3, axis=1))).tolist() == [0] * 4
