"""Turns a scan into closed teeth without gum, as aligner software and CBCT segmentations give them."""

from dataclasses import replace

import numpy as np

from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.table import JAW
from dentoceph.training.dental.augment.additions import UP, joined
from dentoceph.training.dental.augment.gums import AT_THE_GUM
from dentoceph.training.dental.jaws import LabelledJaw


def separate_teeth(jaw: LabelledJaw, random: np.random.Generator, with_roots: bool) -> LabelledJaw:
    """Close each crown with a root, or with a cap that may be flat, domed or hollow. Neither has a tooth number."""
    depth_mm = random.uniform(9, 15) if with_roots else random.uniform(-1, 3)
    parts, saddle = [], random.uniform(0, 0.8)
    for number in jaw.teeth:
        alone = jaw.keep_faces(jaw.fdi == number)
        parts += _closed(alone, number, depth_mm * random.uniform(0.8, 1.2), random.uniform(0.75, 0.95), saddle)
    closed = joined(jaw.keep_faces(np.zeros(len(jaw.fdi), bool)), parts)
    if not with_roots:
        return closed
    lost = {label for label, mark in JAW.items() if mark.suffix in AT_THE_GUM and mark.fdi in jaw.teeth}
    points = {label: at for label, at in jaw.points.items() if label not in lost}
    return replace(closed, points=points, absent=jaw.absent | lost)


def _closed(alone: LabelledJaw, number: int, depth_mm: float, neck: float, saddle: float) -> list[tuple[Mesh, int]]:
    """Draw the crown's border down to its neck, and from there in narrowing rings to a point.

    The neck keeps the share `saddle` of the border's rise between the teeth.
    """
    vertices, edges = alone.mesh.vertices, alone.crown_border(number)[0]
    if len(edges) < 3:
        return [(alone.mesh, number)]
    rim = vertices[edges[:, 0]]
    low = rim[rim[:, 2] <= np.median(rim[:, 2])].mean(axis=0)
    axis = unit(vertices[np.argsort(vertices[:, 2])[-10:]].mean(axis=0) - low) if number % 10 < 4 else UP
    heights = (vertices - rim.mean(axis=0)) @ axis
    across = vertices - rim.mean(axis=0) - np.outer(heights, axis)
    floor = np.percentile(heights[edges[:, 0]], 15)
    rings = [vertices]
    for width, share in ((neck, 0), (0.75 * neck, 0.5), (0.4 * neck, 0.87), (0, 1)):
        rest = np.minimum(heights - floor, saddle * (heights - floor)) * width
        rings.append(rim.mean(axis=0) + width * across + np.outer(floor + rest - share * depth_mm, axis))
    (a, b), count = edges.T, len(vertices)
    band = np.vstack([np.column_stack([b, a, a + count]), np.column_stack([b, a + count, b + count])])
    crown = Mesh(np.vstack(rings), np.vstack([alone.mesh.faces, band]))
    below = Mesh(crown.vertices, np.vstack([band + ring * count for ring in (1, 2, 3)]))
    return [(crown.keep_faces(crown.areas > 1e-9), number), (below.keep_faces(below.areas > 1e-9), 0)]
