"""A study's case in the scene. Each change to its points is written to their files."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import slicer

from dentoceph.analysis.planes import PlaneSettings
from dentoceph.errors import DentoCephError
from dentoceph.extension.logic import LandmarkLogic
from dentoceph.extension.measuring import is_in_occlusion, offer, patient_of, set_patient, state_occlusion
from dentoceph.extension.read_case import ReadCase, ReadScan, state_of
from dentoceph.extension.scene.history import Node
from dentoceph.extension.scene.pictures import remove_with_display
from dentoceph.extension.scene.points import moved_between
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.geometry.transforms import SWAP_LPS_RAS
from dentoceph.io.outputs import write_file
from dentoceph.landmarks.files import encoder_for
from dentoceph.landmarks.landmark_set import LandmarkSet, joined
from dentoceph.study.records import Records


@dataclass
class _File:
    path: Path
    content: bytes | None
    """As it was last read or written, or None while there is no file."""
    scans: dict[Scan, str]
    """Each with its fingerprint."""
    rest: LandmarkSet
    """Its points of scans that are not in the scene."""
    saved: LandmarkSet | None = None


class OpenCase:
    """Adds a case that has been read to the scene. Raises `DentoCephError` and adds nothing if it cannot."""

    def __init__(self, logic: LandmarkLogic, read: ReadCase) -> None:
        self.visit, self._logic, self._records = read.visit, logic, Records(read.folder)
        self.scans: list[Scan] = []
        self._files: dict[Path, _File] = {}
        self._transforms: list[Node] = []
        self.notes = list((points := read.points).problems)
        try:
            for scan in read.scans:
                self._add(scan, read.contents.get(scan.path))
        except DentoCephError:
            self.remove()
            raise
        logic.join(self.scans)
        set_patient(self._members, self.visit.details)
        state_occlusion(self._members, bool(points.options.get("in_occlusion")))
        if "planes" in points.options:
            settings = PlaneSettings.from_options(*(points.options[x] for x in ("planes", "turn", "shift")))
            logic.set_plane_settings(self.scans[0], settings)
        if read.measured is not None:
            offer(logic.kind, *read.measured)
        self._stated = self._statements()
        for file in self._files.values():
            file.saved = self._points_of(file)

    @property
    def is_in_scene(self) -> bool:
        return any(map(slicer.mrmlScene.IsNodePresent, self.scans))

    @property
    def _members(self) -> list[Scan]:
        """The scans that hold the points: a model of both jaws has two parts."""
        return [part for scan in self.scans for part in self._logic.parts(scan)]

    def save(self) -> bool:
        """Write what has changed, and tell whether anything had. Refuses to replace somebody else's work."""
        files = [(file, self._points_of(file)) for file in self._files.values()]
        changed = [(file, points) for file, points in files if points is not None and not _are_same(points, file.saved)]
        try:
            for file, points in changed:
                self._write(file, points)
            if (stated := self._statements()) != self._stated and self.is_in_scene:
                for file in (file for file in self._files.values() if file.content is not None):
                    self._records.update(file.path, **stated)
                self._stated = stated
                return True
        except OSError as error:
            raise DentoCephError(f"Cannot write {error.filename}: {error.strerror}.") from error
        return bool(changed)

    def remove(self) -> None:
        """Take all that belongs to the case out of the scene."""
        attached = self._logic.scan_nodes.by_scan()
        frames = [frame for scan in self.scans if (frame := self._logic.frame(scan))]
        with self._logic.scan_nodes.changing():
            for node in [*(x for scan in self._members for x in attached.get(scan, ())), *self._members, *self.scans]:
                remove_with_display(node)
            for node in filter(slicer.mrmlScene.IsNodePresent, [*frames, *self._transforms]):
                slicer.mrmlScene.RemoveNode(node)

    def _add(self, read: ReadScan, file_content: bytes | None) -> None:
        scan = read.add(f"{self.visit} {read.case.scan.name}")
        self.scans.append(scan)
        file = self._files.setdefault(read.path, _File(read.path, file_content, {}, read.in_file or LandmarkSet(())))
        file.scans[scan] = self._fingerprint(scan)
        if read.points is None:
            self.notes.append(f"{read.case.name} has no points yet: click Detect.")
            return
        if not np.allclose(read.to_scan, np.eye(4), rtol=0, atol=1e-6):  # the file's pose, such as a bite
            self._transforms.append(node := slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode", "Pose"))
            slicer.util.updateTransformMatrixFromArray(node, SWAP_LPS_RAS @ np.linalg.inv(read.to_scan) @ SWAP_LPS_RAS)
            scan.SetAndObserveTransformNodeID(node.GetID())
        file.rest = replace(file.rest, landmarks=tuple(x for x in file.rest if x.label not in read.points))
        parts = self._logic.divide(scan, read.points)
        self._logic.set_states({part: state_of(points, self._logic.kind) for part, points in parts.items()})

    def _fingerprint(self, scan: Scan) -> str:
        return "" if (source := self._logic.source(scan)) is None else source.scan

    def _points_of(self, file: _File) -> LandmarkSet | None:
        """Give a file's points in the frame that they are measured in, or None if one of its lists has gone."""
        logic, sets = self._logic, {}
        for scan in (part for whole in file.scans for part in logic.parts(whole)):
            if not slicer.mrmlScene.IsNodePresent(scan) or (points := logic.points(scan)) is None:
                return None
            points.check_names()
            local = logic.stamped(scan, points.read())
            sets[scan.GetID()] = moved_between(local, scan.GetParentTransformNode(), logic.frame(scan))
        return joined(sets | ({file.path.name: file.rest} if file.rest else {}))

    def _write(self, file: _File, points: LandmarkSet) -> None:
        if any(self._fingerprint(scan) != fingerprint for scan, fingerprint in file.scans.items()):
            raise DentoCephError(f"The scan has been edited, so its points no longer belong in {file.path.name}.")
        if (now := _bytes_of(file.path)) not in (file.content, None) and not self._records.is_untouched(file.path):
            raise DentoCephError(f"{file.path.name} has been changed by somebody else since this case was opened.")
        content = encoder_for(file.path)(points)
        for folder in (file.path.parent, self._records.folder):
            folder.mkdir(parents=True, exist_ok=True)
        write_file(file.path, content, overwrite=now is not None, is_points=True)
        file.content, file.saved = content, points
        self._records.update(file.path, failure="")

    def _statements(self) -> dict[str, Any]:
        """Give what the user has stated of the case, as the fields of its files' records."""
        options: dict[str, Any] = {}
        if is_in_occlusion(self._members):
            options["in_occlusion"] = True
        if self.scans and (planes := self._logic.plane_settings(self.scans[0])) not in (None, PlaneSettings()):
            source = "scan" if planes.from_scan else "landmarks"
            options |= {"planes": source, "turn": list(planes.turn_deg), "shift": list(planes.shift_mm)}
        patient = patient_of(self._members)
        facts = {"date": patient.date, "age": f"{patient.age:g}" if patient.age else "", "sex": patient.sex}
        return {"options": options, "facts": {name: text for name, text in facts.items() if text}}


def _bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _are_same(points: LandmarkSet, saved: LandmarkSet | None) -> bool:
    return saved is not None and points.labels == saved.labels and all(x.is_like(saved[x.label]) for x in points)
