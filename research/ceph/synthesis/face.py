"""Draws a face over a synthetic skeleton. The CTs that lend their soft tissue are too coarse to show lips."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from scipy.interpolate import PchipInterpolator
from torch import Tensor

from dentoceph.training.ceph.cases import Points
from research.ceph.synthesis.canvas import Canvas, ramp, union
from research.ceph.synthesis.nose import draw_nose

SPACING_MM = 0.8


@dataclass(frozen=True, eq=False)
class Face:
    canvas: Canvas
    distance: Tensor
    """About the millimetres from the skin, negative inside."""
    openings: Tensor
    """Likewise from the nostrils and the gap between parted lips."""
    points: Points
    """The skin's landmarks. All but stomion are rough."""


@dataclass(frozen=True)
class Lips:
    middle: np.ndarray
    """Where the upper lip ends, in the midline."""
    gap_mm: float
    half_width_mm: float
    droop_mm: float
    """Of the corners."""
    heights_mm: tuple[float, float]
    """From the lips' line to the fullest part of the upper and of the lower lip."""


def _bell(offsets: np.ndarray, sigma: float | np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * (offsets / sigma) ** 2)


def _over_bone(canvas: Canvas, bone: Tensor, thickness_mm: float, smoothing_mm: float) -> np.ndarray:
    """Return (K, I) how far forward a layer reaches that is draped over the bone."""
    is_bone = (bone > 0.5).numpy()
    forward = np.where(is_bone.any(axis=1), -(canvas.low[1] + SPACING_MM * is_bone.argmax(axis=1)), -60)
    steps = np.arange(-12, 13) * SPACING_MM
    for shape in ((-1, 1), (1, -1)):
        forward = ndimage.grey_dilation(forward, structure=-(steps**2).reshape(shape) / (2 * thickness_mm))
    return ndimage.gaussian_filter(forward, smoothing_mm / SPACING_MM) + thickness_mm


def _profile(at: Points, breadth: float, rng: np.random.Generator) -> tuple[Points, Lips]:
    """Place the profile's points at usual depths of tissue. `at` has the bone's points, and the edges U1 and L1."""
    depth = rng.normal(0, 1.2)

    def before(point: np.ndarray, low_mm: float, high_mm: float, up_mm: float = 0) -> np.ndarray:
        return point + np.array([0, -rng.uniform(low_mm, high_mm) - depth, up_mm])

    subnasale = before(at["A"], 11.5, 18)
    subnasale[1:] = min(subnasale[1], at["ANS"][1] - 6), at["ANS"][2] - rng.uniform(1, 6)
    line = at["U1"] + (rng.normal(0, 0.7), 0, rng.uniform(-1, 5))
    line[2] = min(line[2], subnasale[2] - 15)
    gap_mm = max(0, line[2] - at["L1"][2] - 5) * rng.uniform(0.3, 1) + (rng.random() < 0.25) * rng.uniform(1, 6)
    lips = Lips(line, gap_mm, rng.uniform(20, 28), rng.normal(1, 1.5), (rng.uniform(4, 8), rng.uniform(4.5, 8.5)))
    upper = before(line, 7, 12.5, lips.heights_mm[0])
    upper[1] = np.clip(min(upper[1], at["L1"][1] - 3), subnasale[1] - 7, subnasale[1] + 2)
    lower = before(np.array([line[0], min(at["L1"][1], at["U1"][1] + 3), line[2]]), 8, 13, -gap_mm - lips.heights_mm[1])
    chin = before(at["Pog"], 8.5, 14, rng.uniform(0, 5))
    chin[2] = min(chin[2], lower[2] - 17)
    fold = lower + (chin - lower) * rng.uniform(0.38, 0.55) + (0, rng.uniform(1.5, 6), 0)
    length_mm = rng.uniform(15, 23) - 4.5 * breadth
    tip = subnasale + np.array([rng.normal(0, 1), -length_mm, rng.uniform(4, 9) + 0.25 * length_mm])
    below = at["Me"] - (0, 0, rng.uniform(5, 10))
    below[2] = min(below[2], chin[2] - 7)
    return {"Sn": subnasale, "Prn": tip, "Ls": upper, "Li": lower, "sB": fold, "sPog": chin, "sMe": below}, lips


def _cheeks(x: np.ndarray, z: np.ndarray, at: Points, rng: np.random.Generator) -> np.ndarray:
    """Return (K, I) how far forward the face reaches without its nose and the relief of its lips."""
    knots = [at["sMe"] + (0, -4, -8), *(at[label] for label in ("sPog", "sB", "Li", "Ls", "Sn"))]
    knots += [at["N"] + (0, 4, -18), at["N"] + (0, 5, 0), at["N"] + (0, 25, 60)]
    aside, back, heights = np.array(knots).T
    radii = np.array([20, 21, 23, 21, 21, 22, 55, 58, 50]) * rng.uniform(0.8, 1.25) * rng.uniform(0.9, 1.1, 9)
    lines = PchipInterpolator(heights, np.c_[aside, back, radii])(z[:, 0].clip(heights[0], heights[-1]))
    aside, back, radius = ndimage.gaussian_filter1d(lines, 1.5 / SPACING_MM, axis=0).T[..., None]
    lateral = ndimage.gaussian_filter1d(back, 7 / SPACING_MM, axis=0)
    back = lateral + (back - lateral) * _bell(x - aside, rng.uniform(14, 24))
    fullness = rng.uniform(0, 6) * _bell(np.abs(x) - 36, 8) * _bell(z - at["Sn"][2], 14)
    fullness += rng.uniform(0, 6) * _bell(np.abs(x) - 32, 9) * _bell(z - at["N"][2] + 14, 8)
    fullness += rng.uniform(0, 4) * _bell(np.abs(x) - 22, 9) * _bell(z - at["Sn"][2] - 16, 10)
    fold = np.abs(x - aside) - 21 - 0.45 * (at["Sn"][2] + 6 - z)
    fullness += rng.uniform(0, 3) * np.tanh(fold / 3) * _bell(fold, 9) * _bell(z - at["Sn"][2] + 2, 11)
    jowls = 1 + rng.uniform(0.25, 1.1) * (1 - _bell((np.abs(x) - 16).clip(0), 17))
    return fullness - back - (x - aside) ** 2 / (2 * radius * jowls)


def _relief(x: np.ndarray, z: np.ndarray, lips: Lips, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return (K, I) the lips' height over the cheeks, and the distance from the gap between them."""
    across = (x - lips.middle[0]) / lips.half_width_mm
    beyond_mm, full = (np.abs(across) - 1) * lips.half_width_mm, np.sqrt((1 - across**2).clip(0, 1))
    up = z - (lips.middle[2] - lips.gap_mm / 2 - lips.droop_mm * np.minimum(across**2, 1.2))
    apart = np.abs(up) - full * lips.gap_mm / 2
    height = np.where(up > 0, *lips.heights_mm) * (0.25 + 0.75 * full)
    width = np.where(up > 0, *rng.uniform(1.5, 3.2, 2)) * (0.5 + 0.5 * full)
    groove = (rng.uniform(1.2, 3) + rng.uniform(1, 4) * full) * np.exp(-apart.clip(0) / width)
    vermilion = np.where(up > 0, *rng.uniform(1, 3, 2)) * full * _bell(apart - height, 0.5 * height)
    corners = rng.uniform(0, 2) * _bell(beyond_mm - 6, 4) * _bell(up - 2, 7)
    corners -= rng.uniform(0, 1.5) * _bell(beyond_mm + 1, 2) * _bell(up, 2.5)
    philtrum = rng.uniform(0, 1) * _bell(x - lips.middle[0], 3) * _bell(up - lips.heights_mm[0] - 5, 4)
    return vermilion + corners - philtrum - groove * _bell(beyond_mm.clip(0), 1.5), np.maximum(apart, beyond_mm + 3)


def _draped(canvas: Canvas, bone: Tensor, at: Points, rng: np.random.Generator) -> np.ndarray:
    """Return (K, I) how far forward the skin reaches over the bone: thin on the nose, and thick on the cheeks."""
    x, _, z = canvas.coordinates()
    aside, up = x[0].numpy() - at["N"][0], z[:, 0].numpy() - at["N"][2]
    thickness_mm = rng.uniform(3.8, 7)
    thick, thin = _over_bone(canvas, bone, thickness_mm, 2.5), _over_bone(canvas, bone, rng.uniform(1.8, 3.2), 1.5)
    is_thin = _bell((up + rng.uniform(14, 20)).clip(0), 8) * _bell((np.abs(aside) - 16).clip(0), 6)
    brows = rng.uniform(-0.5, 2) * _bell(up - rng.uniform(6, 13), 6) * _bell(aside, 35)
    upright = rng.uniform(-0.05, 0.14) * (up - 4).clip(0, 24)
    cheeks = rng.uniform(3, 8) * (1 - _bell((np.abs(aside) - 18).clip(0), 9)) * _bell(up + 70, 14)
    return cheeks + thick + (thin - thick) * is_thin + brows + upright


def draw_face(head: Canvas, bone: Tensor, skeleton: Points, rng: np.random.Generator) -> Face:
    """Draw a face over `bone`, which includes the teeth and lies on `head`.

    `skeleton` has the bone's points, and U1 and L1 for the incisal edges.
    """
    breadth = rng.uniform(0, 1)
    profile, lips = _profile(skeleton, breadth, rng)
    at = skeleton | profile
    front = min(point[1] for point in profile.values()) - 12
    canvas = Canvas.between(
        np.array([-75, front, at["sMe"][2] - 22]), np.array([75, at["ANS"][1] + 58, at["N"][2] + 35]), SPACING_MM
    )
    x, y, z = canvas.coordinates()
    across, up = x[0].numpy(), z[:, 0].numpy()
    cheeks, covered = _cheeks(across, up, at, rng), _draped(canvas, canvas.taken_from(head, bone), at, rng)
    relief, apart = _relief(across, up, lips, rng)
    plain = np.logaddexp(covered / 1.2, cheeks / 1.2) * 1.2
    steepness = np.sqrt(1 + np.square(np.gradient(plain, SPACING_MM)).sum(axis=0))
    forward, slopes, gap = (torch.from_numpy(plane).float()[:, None] for plane in (plain + relief, steepness, apart))

    def on_skin(left_mm: float, height_mm: float) -> np.ndarray:
        i, _, k = ((np.array([left_mm, 0, height_mm]) - canvas.low) / SPACING_MM).round().astype(int)
        return np.array([left_mm, -float(forward[k, 0, i]), height_mm])

    rounding = rng.uniform(9, 15)
    floor = at["sMe"][2] + rng.uniform(-0.35, 0.15) * (y - at["Me"][1]).clamp(min=0) + (x - at["Me"][0]) ** 2 / 120
    ahead, under = (-y - forward) / slopes + rounding, floor - z + rounding
    distance = torch.hypot(ahead.clamp(min=0), under.clamp(min=0)) + torch.maximum(ahead, under).clamp(max=0) - rounding
    openings = torch.maximum(gap + 2 * (lips.gap_mm == 0), y - at["U1"][1] - rng.uniform(2, 14))

    part, window = canvas.part(np.array([at["Prn"], at["N"], at["Sn"] + (-16, 16, 0), at["Sn"] + (16, 16, 0)]), 12)
    half_width_mm = rng.uniform(14.5, 18.5) + 3.5 * breadth
    rhinion = at.get("Rh", at["N"] - (0, 0, 20))
    guides = {
        "sN": on_skin(at["N"][0], at["N"][2] - 4) + np.array([0, 1, 0]),
        "bridge": on_skin(rhinion[0], np.clip(rhinion[2] + 2, at["Prn"][2] + 12, at["N"][2] - 8)),
        "Rcheek": on_skin(at["Sn"][0] - half_width_mm, at["Sn"][2] + 6.5),
        "Lcheek": on_skin(at["Sn"][0] + half_width_mm, at["Sn"][2] + 6.5),
    }
    nose = draw_nose(part, at | guides, breadth, rng)
    heights = part.coordinates()[2]
    fillet = rng.uniform(1, 2.5) + 8 * ramp(heights - at["Sn"][2], 12, 22) * ramp(heights - at["N"][2], -8, -25)
    distance[window] = union(distance[window], nose.distance, fillet)
    openings[window] = torch.minimum(openings[window], nose.nostrils)
    distance += 0.18 * canvas.noise(rng, 9) * ramp(distance.abs(), 6, 3)

    corner_mm = lips.middle[2] - lips.gap_mm / 2 - lips.droop_mm
    sides = {"RCh": -lips.half_width_mm, "LCh": lips.half_width_mm}
    points = {label: on_skin(*profile[label][::2]) for label in ("Ls", "Li", "sB", "sPog")}
    points |= {label: on_skin(lips.middle[0] + aside, corner_mm) for label, aside in sides.items()}
    points |= {"sG": on_skin(at["N"][0], at["N"][2] + 10), "sN": on_skin(at["N"][0], at["N"][2] - 5)}
    points |= {"Sto": on_skin(*lips.middle[::2])}
    return Face(canvas, distance, openings, profile | points | nose.points)
