"""Trains the cephalometric networks on a clinic's heads."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from dentoceph.ceph.detector import CephDetector
from dentoceph.ceph.model import CephModel, Networks, Tuning
from dentoceph.errors import DentoCephError
from dentoceph.geometry.transforms import moved
from dentoceph.study.labelled.case import LabelledCase
from dentoceph.study.labelled.folder import Remark
from dentoceph.training.ceph.cases import CLINIC, Case, Labels
from dentoceph.training.ceph.crops import CustomTarget
from dentoceph.training.ceph.refiner_task import CUSTOM_TASK
from dentoceph.training.ceph.train import BUDGETS, LIMIT_MM, train_network
from dentoceph.training.finetune.head_samples import FEWEST_POINTS, PlacedHead, prepare_head
from dentoceph.training.finetune.plan import TrainingPlan
from dentoceph.training.finetune.sample import Sample
from dentoceph.training.finetune.trainer import Trainer
from dentoceph.training.loop import Schedule, fit
from dentoceph.training.warm_start import share_trunk

TUNING = {"first": (100, 5e-5), "second": (100, 5e-5), "coarse_refiner": (150, 5e-5), "refiner": (150, 5e-5)}
CUSTOM_STEPS, CUSTOM_RATE = 300, 1.5e-3
Samples = Sequence[Sample[PlacedHead]]


class HeadTrainer(Trainer):
    detector_type = CephDetector
    usual_error_mm, reach_mm, mirrored_side, highest_limit_mm = 0.7, 9.0, 1, LIMIT_MM

    def prepare(self, case: LabelledCase, remark: Remark) -> Sample[PlacedHead]:
        return prepare_head(self.detector, self.scratch, case, remark)

    def train(self, plan: TrainingPlan) -> CephModel:
        networks = self.initial_networks(plan)
        for name, schedule in _schedules(plan).items():
            if name == "second" and plan.from_scratch:
                networks.second.load_state_dict(networks.first.state_dict())
            training, validation = (_cases(samples, plan) for samples in (plan.training, plan.validation))
            train_network(networks, name, training, validation, schedule, plan.run)
        if networks.custom is not None:
            share_trunk(networks.custom, networks.refiner)
            targets = [_custom_targets(networks, x, plan) for x in (plan.training, plan.validation)]
            fit(
                networks.custom,
                CUSTOM_TASK,
                lambda: targets,
                plan.custom_schedule(CUSTOM_STEPS, CUSTOM_RATE),
                plan.run / "custom.pt",
            )
        labelled_people = {
            label: len({sample.case.patient for sample in plan.training if label in sample.points})
            + (0 if plan.from_scratch else self.bundled.tuning.labelled_people.get(label, 0))
            for label in self.labels
        }
        tuning = replace(self.bundled.tuning, labelled_people=labelled_people)
        if plan.from_scratch:
            tuning = Tuning(labelled_people, views_share=tuning.views_share, shared_mm=tuning.shared_mm)
        return replace(self.bundled, networks=networks.cpu().eval(), tuning=tuning, adaptation=plan.adaptation)

    def seldom_labelled(self) -> Collection[str]:
        tuning = self.bundled.tuning
        return [label for label in self.labels if tuning.labelled_people.get(label, 0) < tuning.fewest_people]


def _schedules(plan: TrainingPlan) -> dict[str, Schedule]:
    """Give the schedule of each network that has something to learn."""
    if plan.from_scratch:
        return {name: replace(usual, steps=plan.scaled(usual.steps)) for name, usual in BUDGETS.items()}
    if not plan.has_bundled_labels:
        return {}
    return {name: plan.tuning(*TUNING[name]) for name in (TUNING if plan.has_many else ["coarse_refiner", "refiner"])}


def _case(sample: Sample[PlacedHead], upright: dict) -> Case:
    points = {label: moved(at, sample.anatomy.frame) for label, at in upright.items()}
    return Case(
        f"{CLINIC}/{sample.case.name}", sample.anatomy.head, Labels(points, sample.absent.intersection(sample.axes))
    )


def _cases(samples: Samples, plan: TrainingPlan) -> list[Case]:
    cases = [_case(x, x.targets(plan.adaptation.shifts, keep_unlabelled=not plan.from_scratch)) for x in samples]
    if usable := [case for case in cases if len(case.labels.points) >= FEWEST_POINTS]:
        return usable
    raise DentoCephError(f"Training needs heads in which at least {FEWEST_POINTS} of the bundled landmarks are known.")


def _custom_targets(networks: Networks, samples: Samples, plan: TrainingPlan) -> list[CustomTarget]:
    targets = []
    for sample in samples:
        case = _case(sample, sample.found)
        for mark in plan.adaptation.custom:
            place = mark.expected(sample.anchors) if mark.label in sample.absent else sample.points.get(mark.label)
            if place is not None:
                targets.append(
                    CustomTarget(
                        case, networks.landmarks, mark, moved(place, sample.anatomy.frame), mark.label in sample.points
                    )
                )
    return targets
