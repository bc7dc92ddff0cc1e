"""Parts the condyle and the coronoid process from the cranium around them."""

from functools import partial

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from dentoceph.ceph.sampling import Grid, resample
from dentoceph.geometry.volume import Volume
from research.ceph.labelling.surface import STEP_MM, BoneOn

SIZE = (76, 64, 72)
CONDYLE, CRANIUM = 1, 2


def condyle_alone(bone_on: BoneOn, top: np.ndarray, axes: np.ndarray) -> BoneOn:
    """Cut the bone around a condyle's rough top where it is thinnest, and keep the part that holds the neck."""
    grid = Grid.around(top - 5 * axes[:, 2], SIZE, STEP_MM, axes)
    x, y, z = np.moveaxis((grid.points().numpy() - top) @ axes, -1, 0)
    bone = bone_on(grid).numpy()
    marrow = np.array([ndimage.binary_fill_holes(layer > 0.5) for layer in bone]) & (bone <= 0.5)
    pieces, _ = ndimage.label(marrow)
    core = np.hypot(x / 2, y + 1) < 2.5
    bone[marrow & np.isin(pieces, pieces[core & (z < -7)]) & (z < -2)] = 1
    seeds = np.zeros(bone.shape, np.uint8)
    seeds[(z > 3) | (y > 10) | (np.abs(x) > 16) | ((y < -12) & (z > -9))] = CRANIUM
    seeds[(z < -9) & (np.abs(x) < 8) & (np.abs(y + 3) < 6)] = CONDYLE
    thinness = -ndimage.gaussian_filter(bone, 1 / STEP_MM) - bone
    images = (sitk.GetImageFromArray(values) for values in (thinness, seeds * (bone > 0.5)))
    parts = sitk.GetArrayFromImage(sitk.MorphologicalWatershedFromMarkers(*images, markWatershedLine=False))
    return partial(resample, Volume(bone * (parts == CONDYLE), grid.ijk_to_lps))


def coronoid_alone(bone_on: BoneOn, tip: np.ndarray, axes: np.ndarray) -> BoneOn:
    """Keep the piece of bone that fills most of the space under the coronoid's rough tip."""
    grid = Grid.around(tip, (40, 48, 60), STEP_MM, axes)
    bone = bone_on(grid).numpy()
    pieces, _ = ndimage.label(bone > 0.5)
    coronoid = np.bincount(pieces[:8, 20:, 12:-12].ravel(), minlength=2)[1:].argmax() + 1
    return partial(resample, Volume(bone * ndimage.binary_dilation(pieces == coronoid), grid.ijk_to_lps))
