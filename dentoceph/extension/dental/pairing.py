"""Finds a model's other jaw among those in the scene."""

import slicer

from dentoceph.analysis.teeth import TeethAnalysis
from dentoceph.errors import DentoCephError
from dentoceph.extension.dental.logic import DentalLandmarksLogic
from dentoceph.extension.dental.nodes import Model
from dentoceph.landmarks.landmark_set import joined
from dentoceph.study.paths import jaw_and_rest


def users_models(logic: DentalLandmarksLogic) -> list[Model]:
    """List the models that may be scans."""
    models = slicer.util.getNodesByClass(logic.scan_class)
    return [model for model in models if not model.GetHideFromEditors() and not logic.scan_nodes.scan_of(model)]


def namesake(logic: DentalLandmarksLogic, model: Model) -> Model | None:
    """Find the one free model whose file's path differs from this one's only in the word for the jaw."""
    names = {other: jaw_and_rest(_path(other)) for other in _free(logic)}
    if model not in names or not names[model][0]:
        return None
    alike = [other for other, (jaw, rest) in names.items() if jaw and rest == names[model][1] and other is not model]
    return alike[0] if len(alike) == 1 and names[alike[0]][0] != names[model][0] else None


def in_bite_with(logic: DentalLandmarksLogic, model: Model) -> Model | None:
    """Give the scene's only other model, if the points show the opposite jaw, in bite with this one."""
    models = _free(logic)
    if len(users_models(logic)) != 2 or model not in models or set(map(logic.found_jaw, models)) != {"upper", "lower"}:
        return None
    try:
        teeth = TeethAnalysis(
            joined({x.GetID(): logic.read_case(x) for x in models}), [*filter(None, map(logic.content, models))]
        )
    except DentoCephError:
        return None
    return next(other for other in models if other is not model) if teeth.occlusion.is_proven else None


def _free(logic: DentalLandmarksLogic) -> list[Model]:
    return [model for model in users_models(logic) if not logic.was_paired(model)]


def _path(model: Model) -> str:
    storage = model.GetStorageNode()
    return (storage and storage.GetFileName()) or model.GetName()
