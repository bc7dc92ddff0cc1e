"""Superimposes two casts of one jaw, and follows each tooth."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from dentoceph.errors import DentoCephError
from dentoceph.geometry.transforms import affine, moved
from dentoceph.geometry.vectors import lengths
from dentoceph.landmarks.dental import tooth_name
from dentoceph.registration.crowns import Cast, Crown
from dentoceph.registration.rigid import Fit, fit_points
from dentoceph.registration.surfaces import Samples, fit_surface
from dentoceph.registration.visit import Visit

PALATE, TEETH = "palate", "teeth"
SURE, UNLIKE = 0.75, 0.6
"""The share of a crown that must lie on the other cast for a sure fit, and the typical share that is refused."""
_SURE_PALATE_MM = 0.2
_STILL_MM, _FEWEST_STILL, _LEAST_SPAN_MM = 0.2, 4, 20.0
_SAMPLES = 200


class CastPair:
    """Two casts of one jaw."""

    def __init__(self, fixed: Visit, moving: Visit) -> None:
        self.fixed, self.moving = fixed, moving
        self.casts = first, second = Cast.of(fixed), Cast.of(moving)
        self._names = f"{moving.name} and {fixed.name}"
        if first.jaw != second.jaw:
            raise DentoCephError(f"{self._names} are different jaws: the {second.jaw} and the {first.jaw}.")
        self._shared = [fdi for fdi in first.crowns if fdi in second.crowns]
        start = fit_points(*(np.array([cast.crowns[fdi].centre_lps for fdi in self._shared]) for cast in self.casts))
        self._start = second.typical_to_lps @ np.linalg.inv(first.typical_to_lps) if start is None else start

    @cached_property
    def teeth(self) -> dict[int, Fit]:
        """Each tooth that both casts have, by its FDI number."""
        return {fdi: self._fit_tooth(fdi) for fdi in self._shared}

    def reference(self, name: str | None) -> Fit:
        """Fit the palate or the teeth that did not move; by default the palate, if both casts show it.

        Refuses casts whose crowns differ, since only these tell one person from another.
        """
        alike = [fdi for fdi, fit in self.teeth.items() if not fit.doubt]
        if len(self.teeth) < 2:
            raise DentoCephError(f"{self._names} have too few teeth in common to be superimposed.")
        if (typical := np.median([fit.agreement for fit in self.teeth.values()])) < UNLIKE:
            raise DentoCephError(
                f"{self._names} seem to be of different people: their crowns agree by only {typical:.0%}."
            )
        palate = None if name == TEETH else self._fit_palate()
        if name == PALATE and palate is None:
            raise DentoCephError(f"{self._names} do not both show the palate: superimpose on the teeth.")
        fit = palate
        if fit is None or (fit.doubt and name != PALATE):
            teeth = self._fit_still(alike if alike[1:] else self._shared)
            fit = teeth if fit is None or not teeth.doubt else fit
        if len(alike) <= len(self.teeth) / 2:
            return fit.doubted(f"Only {len(alike)} of {len(self.teeth)} teeth are alike in shape: check the overlay.")
        return fit

    def misfit_mm(self, point_lps: np.ndarray, fit: Fit) -> float:
        """Measure how far the surface at a point of the fixed cast is from having moved as a fitted tooth did."""
        first, second = (cast.mesh for cast in self.casts)
        return float(second.gaps_mm(moved(first.closest_points(point_lps[None])[0], fit.to_moving))[0])

    def _fit_tooth(self, fdi: int) -> Fit:
        """Start from the contact points, and then from the arch's fit, which a misplaced point cannot turn."""
        first, second = (cast.crowns[fdi] for cast in self.casts)
        samples, target, tried = Samples.on([first.surface], _SAMPLES), self.casts[1].around(second.centre_lps, 11), []
        by_contacts = _frame(second) @ np.linalg.inv(_frame(first))
        turn = self._start[:3, :3]
        for start in (by_contacts, affine(turn, second.centre_lps - turn @ first.centre_lps)):
            tried.append(fit_surface(tooth_name(fdi), samples, target, start))
            if tried[-1].agreement >= SURE:
                return tried[-1]
        return max(tried, key=lambda fit: fit.agreement).doubted(
            f"{tooth_name(fdi)} differs in shape between the casts."
        )

    def _fit_palate(self) -> Fit | None:
        first, second = (cast.palate for cast in self.casts)
        if first is None or second is None:
            return None
        target = self.casts[1].around(second.centroids.mean(axis=0), 22)
        fit = fit_surface(PALATE, Samples.on([first], 4 * _SAMPLES), target, self._start)
        if fit.residual_mm > _SURE_PALATE_MM:
            return fit.doubted(f"The palate has changed by {fit.residual_mm:.1f} mm: check the overlay.")
        return fit

    def _fit_still(self, alike: list[int]) -> Fit:
        """Find the most teeth that kept their places to one another. Each pair of teeth proposes the jaw's motion."""
        crowns = self.casts[0].crowns
        before = np.array([Samples.on([crowns[fdi].surface], 12).points for fdi in alike])
        after = np.array([moved(points, self.teeth[fdi].to_moving) for points, fdi in zip(before, alike, strict=True)])

        def proposed(teeth: np.ndarray | list[int]) -> tuple[np.ndarray, np.ndarray]:
            matrix = fit_points(before[teeth].reshape(-1, 3), after[teeth].reshape(-1, 3))
            matrix = self._start if matrix is None else matrix
            return matrix, np.sqrt(np.square(moved(before, matrix) - after).sum(axis=2).mean(axis=1))

        drifts_mm = [proposed([a, b])[1] for a in range(len(alike)) for b in range(a)]
        is_still = min(drifts_mm, key=lambda x: np.square(x.clip(max=_STILL_MM)).sum()) < _STILL_MM
        is_still = proposed(is_still)[1] < _STILL_MM if is_still.any() else is_still
        centres = before[is_still].mean(axis=1)
        is_proven = is_still.sum() >= _FEWEST_STILL and lengths(centres[:, None] - centres).max() > _LEAST_SPAN_MM
        still = np.array(alike)[is_still].tolist() if is_proven else alike
        samples, start = (
            Samples.on([crowns[fdi].surface for fdi in still], _SAMPLES // 2),
            proposed(is_still | (not is_proven))[0],
        )
        fit = fit_surface(TEETH, samples, self.casts[1].around(moved(samples.points.mean(axis=0), start), 60), start)
        if not is_proven:
            return fit.doubted("No group of teeth kept its place, so each movement is relative to the teeth's average.")
        return replace(fit, region=f"teeth that did not move ({' '.join(map(tooth_name, still))})")


def _frame(crown: Crown) -> np.ndarray:
    mesial, _, occlusal = crown.axes
    return affine(np.array([mesial, np.cross(occlusal, mesial), occlusal]).T, crown.centre_lps)
