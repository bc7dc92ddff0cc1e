"""Changes to the teeth: extraction, closed gaps, malocclusion, wear and the form of the arch."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix, diags, identity
from scipy.sparse.linalg import splu
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from dentoceph.dental.partitions import at_positive_x
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.table import JAW
from dentoceph.training.dental.jaws import LabelledJaw

Motion = tuple[np.ndarray, np.ndarray]
"""A matrix (3, 3) about the crown's centre, then a shift (3,)."""


def arch_order(jaw: LabelledJaw) -> list[int]:
    """List the teeth from negative to positive x."""
    return sorted(jaw.teeth, key=lambda number: number % 10 * (1 if at_positive_x(number) else -1))


def vertex_numbers(jaw: LabelledJaw) -> np.ndarray:
    numbers = np.zeros(len(jaw.mesh.vertices), np.int64)
    numbers[jaw.mesh.faces[jaw.fdi > 0]] = jaw.fdi[jaw.fdi > 0, None]
    return numbers


def harmonic(adjacency: csr_matrix, values: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Put each free vertex of `values` (V, C) at the mean of its neighbours. Islands keep their values."""
    laplacian = (diags(np.asarray(adjacency.sum(axis=1)).ravel()) - adjacency).tocsr()[free]
    system = laplacian[:, free] + 1e-6 * identity(free.sum())
    result = values.copy()
    result[free] = splu(system.tocsc()).solve(1e-6 * values[free] - laplacian[:, ~free] @ values[~free])
    return result


def move_teeth(jaw: LabelledJaw, motions: dict[int, Motion]) -> LabelledJaw:
    """Moves crowns with their points. The gingiva stretches to follow."""
    numbers, vertices = vertex_numbers(jaw), jaw.mesh.vertices
    shifts, points = np.zeros_like(vertices), dict(jaw.points)
    for number, (matrix, shift) in motions.items():
        centre, change = jaw.crown_centre(number), (matrix - np.eye(3)).T
        shifts[numbers == number] = (vertices[numbers == number] - centre) @ change + shift
        for label, point in jaw.points.items():
            if number in JAW[label].teeth:
                points[label] = points[label] + ((point - centre) @ change + shift) / len(JAW[label].teeth)
    if (numbers == 0).any():
        shifts = harmonic(jaw.mesh.adjacency(), shifts, numbers == 0)
    return replace(jaw, mesh=Mesh(vertices + shifts, jaw.mesh.faces), points=points)


def extract(jaw: LabelledJaw, number: int, ridge_mm: float = 0.0) -> LabelledJaw:
    """Heal gingiva over a tooth's place, `ridge_mm` above the level of its gum line."""
    rest = replace(jaw, fdi=np.where(jaw.fdi == number, 0, jaw.fdi)).without_points({number})
    return heal(rest, jaw.crown_vertices(number), ridge_mm) or rest.keep_faces(jaw.fdi != number)


def heal(jaw: LabelledJaw, wound: np.ndarray, ridge_mm: float, around: int = 0) -> LabelledJaw | None:
    """Smooth the vertices `wound` into the gum, and up to the tooth `around`. None if there is no gum to join."""
    numbers, adjacency = vertex_numbers(jaw), jaw.mesh.adjacency()
    socket = np.isin(np.arange(len(numbers)), wound)
    free = (socket | (adjacency @ socket > 0)) & (numbers == 0)
    if not ((numbers == 0) & ~free).any() or not free.any():
        return None
    vertices = harmonic(adjacency, jaw.mesh.vertices, free)
    # The level comes from the gum alone. Where the tooth touched a neighbour, this leaves that neighbour a wall.
    gum = diags(np.isin(numbers, (0, around)) * 1.0)
    vertices[:, 2:] = harmonic((gum @ adjacency @ gum).tocsr(), jaw.mesh.vertices[:, 2:], free)
    spread = np.linalg.norm(vertices[free, :2] - vertices[free, :2].mean(axis=0), axis=1)
    vertices[free, 2] += ridge_mm * np.cos(np.pi / 2 * spread / (spread.max() + 1e-6)) ** 2
    return replace(jaw, mesh=Mesh(vertices, jaw.mesh.faces))


def extract_and_close(jaw: LabelledJaw, number: int, closure: float = 1.0, movers: int = 8) -> LabelledJaw:
    """Extract a tooth and slide the next `movers` teeth forwards, by the share `closure` of the gap."""
    order = arch_order(jaw)[:: 1 if at_positive_x(number) else -1]
    place = order.index(number)
    opened = extract(jaw, number)
    if place in (0, len(order) - 1):
        return opened
    front, back = (opened.mesh.vertices[opened.crown_vertices(order[place + step])] for step in (-1, 1))
    along = unit((jaw.crown_centre(number) - jaw.crown_centre(order[place + 1])) * (1, 1, 0))
    nearest = cKDTree(front[:, :2])
    steps = np.arange(0, 13, 0.2)
    gaps = np.array([nearest.query(back[:, :2] + step * along[:2])[0].min() for step in steps])
    travel = steps[np.argmax(gaps <= max(gaps.min(), 0.15))]
    closed = move_teeth(opened, dict.fromkeys(order[place + 1 :][:movers], (np.eye(3), closure * travel * along)))
    if len(closed.fdi) != len(jaw.fdi):
        return closed
    is_torn = (closed.fdi > 0) & (closed.mesh.longest_edges > opened.mesh.longest_edges + 1.5)
    # A scanner cannot see between teeth that touch.
    numbers = vertex_numbers(closed)
    hidden = (jaw.fdi == number) & (numbers[closed.mesh.faces] > 0).any(axis=1)
    hidden &= (closed.mesh.longest_edges > 1.5) & (closure >= 0.9)
    return closed.keep_faces(~hidden & ~is_torn)


def malocclude(jaw: LabelledJaw, random: np.random.Generator) -> LabelledJaw:
    """Turns, tips, resizes and shifts every tooth a little, and a few a lot."""
    motions = {}
    for number in jaw.teeth:
        amount = random.choice([0.7, 2.5, 5.0], p=(0.8, 0.16, 0.04) if number % 10 < 6 else (0.92, 0.08, 0))
        turn = Rotation.from_rotvec(random.normal(0, amount, 3) * (3, 3, 6), degrees=True).as_matrix()
        outwards = unit(jaw.crown_centre(number) * (1, 1, 0) + (0, 10, 0))
        shift = amount * (random.normal(0, 0.55) * outwards + (0, 0, random.normal(0, 0.35)))
        motions[number] = (turn * random.uniform(0.94, 1.04), shift)
    return move_teeth(jaw, motions)


def wear(jaw: LabelledJaw, random: np.random.Generator) -> LabelledJaw:
    """Grinds the top of every crown flat."""
    numbers, vertices, points = vertex_numbers(jaw), jaw.mesh.vertices.copy(), dict(jaw.points)
    severity = random.uniform(0.3, 1.2 if random.random() < 0.6 else 2.2)
    for number in jaw.teeth:
        crown = numbers == number
        loss_mm = severity * random.uniform(0.5, 1.2)
        level = vertices[crown, 2].max(initial=-99) - loss_mm
        vertices[crown, 2] -= 0.8 * np.maximum(vertices[crown, 2] - level, 0)
        for label, point in jaw.points.items():
            if JAW[label].fdi == number:
                is_halfway = JAW[label].suffix == "FA"
                points[label] = point - (0, 0, 0.8 * (loss_mm / 2 if is_halfway else max(point[2] - level, 0)))
    return replace(jaw, mesh=Mesh(vertices, jaw.mesh.faces), points=points)


def warp(jaw: LabelledJaw, random: np.random.Generator) -> LabelledJaw:
    """Another size of jaw, and another form of arch."""
    scale = random.uniform(0.9, 1.12) * random.uniform(0.95, 1.05, 3) * (1, 1, random.uniform(0.92, 1.1))
    taper, bow, spee, skew = random.normal(0, (0.003, 0.002, 0.0012, 0.04))
    waves, phases = random.normal(0, 0.35, (6, 3)), random.uniform(0, 2 * np.pi, 6)
    ripples = random.normal(0, 0.09, (6, 3))

    def move(p: np.ndarray) -> np.ndarray:
        x, y, _ = p.T
        bend = np.stack([taper * x * y + skew * y, bow * x * x, spee * y * y], axis=-1)
        return (p + bend + np.sin(p @ waves.T + phases) @ ripples) * scale

    points = {label: move(point) for label, point in jaw.points.items()}
    return replace(jaw, mesh=Mesh(move(jaw.mesh.vertices), jaw.mesh.faces), points=points)
