import base64
import csv
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from built_arches import CLASS_I
from built_heads import CLASS_II, CLASS_III, opened
from measuring import Command, as_set, moved, only, without
from PIL import Image
from test_html_report import Page, report

from dentoceph import DentoCephError, Measurements, Mesh, Patient, Status, Volume, measure
from dentoceph.analysis.definitions.analysis_file import bundled_analyses
from dentoceph.analysis.report.bite import bite_views
from dentoceph.analysis.report.drawing import Drawing
from dentoceph.analysis.report.shading import shaded
from dentoceph.analysis.teeth import TeethAnalysis
from dentoceph.landmarks.table import HEAD

SVG = "{http://www.w3.org/2000/svg}"


def findings_of(results):
    return {finding.result.measure.name: finding for finding in results.findings}


def with_anb(degrees, **columns):
    """B is turned about N until ANB is as wanted."""
    points = (CLASS_II if degrees > 1 else CLASS_III).points()
    turn = degrees - measure(as_set(points))["ANB"].value
    points["B"] = moved({"B": points["B"] - points["N"]}, (turn, 0, 0))["B"] + points["N"]
    return measure(as_set(points, **columns), in_occlusion=True)


def test_a_finding_is_sure_only_clear_of_its_threshold_and_from_sure_points():
    bound = with_anb(0)["ANB"].uncertainty
    clear, near = (findings_of(with_anb(-bound * share))["ANB"] for share in (1.1, 0.9))
    assert (str(clear), clear.threshold, clear.is_normal) == ("Skeletal Class III", "under 0°", False)
    assert (str(near), near.doubt) == ("Possibly skeletal Class III", "borderline")
    assert str(findings_of(with_anb(0.1))["ANB"]) == "Possibly skeletal Class I"
    assert str(findings_of(with_anb(4 + 1.1 * bound))["ANB"]) == "Skeletal Class II"
    doubted = findings_of(with_anb(-1.1 * bound, status={"B": Status.UNCERTAIN}))["ANB"]
    assert (str(doubted), doubted.doubt) == ("Possibly skeletal Class III", "in doubt")


def test_findings_name_the_side_and_the_size():
    points = CLASS_II.points()
    points |= moved(only(points, ["B", "Pog", "Gn", "Me"]), shift=(-9, 0, 0))
    assert findings_of(measure(as_set(points)))["chin_deviation"].words == "chin deviation of 9.0 mm to the right"
    teeth = CLASS_I.points()
    teeth |= moved({label: at for label, at in teeth.items() if label[0] == "L"}, shift=(0, 6, 0))
    found = findings_of(results := measure(as_set(teeth), in_occlusion=True))
    assert str(found["overjet"]) == f"Increased overjet of {results['overjet'].value:.1f} mm"
    assert str(found["molar_relation_left"]) == "Class II left molars"


def test_the_first_page_names_the_patient_and_what_could_not_be_assessed(tmp_path):
    options = ["--patient", "P-17", "--date", "5 March 2024", "--age", "12,5", "--sex", "M"]
    page = report(Command(tmp_path), opened(CLASS_II.points(), 10), options=options)
    first, rest = page.source.split("<body>")[1].split("</section>", 1)
    assert all(text in first for text in ("P-17", "5 March 2024", "12.5 years", "male", "50 mm", "mouth is open"))
    assert "keletal Class" not in first and re.search(r"Not assessed.*\(ANB\)", first)
    assert "male 105.9 ± 4.0 mm" in rest and "female" not in rest  # Co-Gn of boys of 12


def test_values_outside_their_norm_are_marked_and_boldly_only_if_clear(tmp_path):
    bound = with_anb(0)["ANB"].uncertainty
    for degrees, cell in ((-1.1 * bound, 'low clear">▼'), (-0.5, 'low">▽'), (4.5, 'high">△'), (2, 'measured">2.0')):
        with_anb(degrees).save(tmp_path / "out.html", overwrite=True)
        assert cell in Page(tmp_path / "out.html").source.split("<b>Maxilla to mandible (ANB)</b>")[1].split("</tr>")[0]


def test_the_text_of_a_patient_and_of_an_analysis_stays_text(tmp_path):
    text = "=1+1</style></svg><script>a()</script>&amp;{x}"
    (tmp_path / "own.toml").write_text(
        """name = 'T'\nscan = "head"\ncustom_points = ['T']\n[sources.a]\ncitation = 'T'\npopulation = 'T'
        [measures.x]\ndistance = ["N", 'T']\ntitle = 'T'\ndefinition = 'T'\nnorms = [{ mean = 1, sd = 1 }]
        finding = { normal = 'T', above = [0, 'T'] }
        [measures.y]\ndistance = ["N", "RSig"]\ntitle = 'T'\nfinding = { normal = 'T', above = [0, 'T'] }
        """.replace("'T'", f"'{text}'")
    )
    points = without(CLASS_II.points(), ["RSig"]) | {text: CLASS_II.points()["S"], "a\x01": CLASS_II.points()["A"]}
    results = measure(as_set(points), analyses=tmp_path / "own.toml", patient=Patient(text, text + '"\\\x01'))
    for name in ("out.html", "out.csv", "out.svg"):
        results.save(tmp_path / name)
    page = Page(tmp_path / "out.html")
    assert "script" not in page.tags and page.tags.count("style") == 1 and page.text.count(text) >= 10
    assert text in "".join(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]


def test_the_cephalogram_is_saved_at_true_size_with_the_skin_that_the_scan_shows(tmp_path):
    points, centre, radius = HEAD.where(tissue="bone").typical_by_label, np.array([0, 25, 10]), 85
    grid = np.moveaxis(np.mgrid[:70, :70, :70], 0, -1)[..., ::-1] * 3 - 104 + centre
    distances = np.linalg.norm(grid - centre, axis=-1)
    voxels = 1000 * ((radius - distances) / 3 + 0.5).clip(0, 1) + 1200 * (abs(distances - 55) < 4)
    ijk_to_lps = np.diag([3.0, 3, 3, 1])
    ijk_to_lps[:3, 3] = centre - 104
    volume = Volume(voxels + np.random.default_rng(0).normal(0, 10, voxels.shape), ijk_to_lps)
    results = Measurements({"head": as_set(points)}, [volume])
    results.save(tmp_path / "lateral.svg")
    root = ElementTree.parse(tmp_path / "lateral.svg").getroot()
    assert [f"{size}mm" for size in root.get("viewBox").split()[2:]] == [root.get("width"), root.get("height")]
    lines = {look: [] for look in ("profile", "tracing", "ruler", "plane")}
    for line in root.iter(f"{SVG}polyline"):
        lines[line.get("class")].append(np.array([x.split(",") for x in line.get("points").split()], float))
    assert np.ptp(lines["ruler"][0][:, 0]) == pytest.approx(50)
    sella_nasion = np.linalg.norm(np.subtract(points["S"], points["N"]))
    assert np.linalg.norm(np.diff(lines["tracing"][0], axis=0)) == pytest.approx(sella_nasion, abs=0.05)
    _, back, up = results.head.planes.axes[0] @ (centre - results.head.planes.origin[0])
    skin = np.concatenate(lines["profile"])
    assert np.ptp(skin[:, 1]) > 120 and np.abs(np.linalg.norm(np.add(skin, (back, up)), axis=1) - radius).max() < 0.7
    with pytest.raises(DentoCephError, match="needs a head"):
        measure(as_set(CLASS_I.points())).save(tmp_path / "teeth.svg")


def square(corner, first, second):
    return Mesh(
        np.add(corner, [(0, 0, 0), first, np.add(first, second), second]) * 1.0, np.array([[0, 1, 2], [0, 2, 3]])
    )


def test_the_nearer_surface_hides_the_further_one_and_lies_where_its_coordinates_say():
    far, near = square((-8, -8, -5), (16, 0, 0), (0, 16, 0)), square((0, 0, 0), (4, 0, 4), (0, 2, 0))
    for meshes in ((far, near), (near, far)):
        pixels = np.asarray(shaded(meshes, np.eye(3), Drawing(-10 - 10j, 10 + 10j), 0.25).image)[..., 0]
        rows, columns = np.nonzero((pixels != pixels[60, 20]) & (pixels != 255))
        assert (rows.min(), rows.max(), columns.min(), columns.max()) == pytest.approx((32, 39, 40, 55), abs=1)
        assert (pixels[9:71, 9:71] != 255).all() and (pixels[:7] == 255).all()


def test_each_bite_view_shows_its_own_side_and_none_is_drawn_out_of_bite():
    teeth = TeethAnalysis(as_set(CLASS_I.points()), in_occlusion=True)
    assert "need both jaws' scans" in bite_views(teeth)[0][0]
    corner = CLASS_I.points()["UR3O"]  # a flag stands on it
    teeth.surfaces = {
        "upper": square(corner, (0, 0, 8), (-4, -4, 0)),
        "lower": square((0, 0, 500), (1, 0, 0), (0, 1, 0)),
    }
    places = {}
    for caption, svg in bite_views(teeth):
        dark = np.asarray(Image.open(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', svg)[1]))))[..., 2] < 230
        places[caption] = np.sign(np.argwhere(dark).mean(axis=0) - np.divide(dark.shape, 2)).tolist()
    assert places == {"From the right": [-1, 1], "From the front": [-1, -1], "From the left": [-1, -1]}
    apart = CLASS_I.points() | moved(CLASS_I.upper(), shift=(0, 0, 30))
    assert [svg for caption, svg in bite_views(TeethAnalysis(as_set(apart))) if "not in bite" in caption] == [""]
    assert bite_views(TeethAnalysis(as_set(CLASS_I.upper()))) == []


def test_the_manual_states_every_threshold_as_it_is():
    text, stated = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8"), {}
    for names, below, above in re.findall(r"^\| (`.*?) \| (-?\d*)[^|]*\|[^|]*\| (\d+)", text, re.M):
        stated |= dict.fromkeys(re.findall("`(.*?)`", names), (float(below or "-inf"), float(above)))
    bundled = {name: x.thresholds for file in bundled_analyses() for name, x in file.references.items()}
    assert stated == {name: (x.below[0], x.above[0]) for name, x in bundled.items() if x}
