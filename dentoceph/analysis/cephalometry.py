"""The measures that each point of a head gets: its distances to the planes, and its pair's asymmetry."""

from collections.abc import Collection, Iterator

from dentoceph.analysis.definitions.rule import Rule
from dentoceph.analysis.measure import MM, Measure
from dentoceph.geometry.vectors import lengths
from dentoceph.landmarks.table import HEAD

DISTANCES, _ASYMMETRY = "Distances to the planes", "Asymmetry"
FIRST_LABELS = (
    "S", "N", "Ba", "ANS", "PNS", "A", "B", "Pog", "Gn", "Me", "RPo", "LPo", "ROr", "LOr", "RCo", "LCo", "RGo", "LGo",
    "RFZyg", "LFZyg", "RSig", "LSig", "UR1O", "UL1O", "LR1O", "LL1O", "UR1R", "UL1R", "LR1R", "LL1R",
    "UR6MB", "UL6MB", "LR6MB", "LL6MB",
)  # fmt: skip
"""The points that have rows in every table, in this order. Any other has them where it is placed."""


def asymmetries(labels: Collection[str]) -> Iterator[Rule]:
    """Make a rule for each pair of the first edition, and for each later pair that is placed. Incisors have none."""
    first = HEAD.select(FIRST_LABELS).pairs
    for right, left in (*first, *(pair for pair in HEAD.pairs if pair not in first and set(pair) <= set(labels))):
        if not ((row := HEAD[right]).teeth and (row.fdi % 10 == 1 or row.tissue == "root")):
            yield _asymmetry(right, left, edition=1 if (right, left) in first else 2)


def is_of_a_pair(measure: Measure) -> bool:
    """Tell the asymmetry of one pair of points from the other measures of its group."""
    return measure.group == _ASYMMETRY and measure.name.endswith("_asymmetry")


def _asymmetry(right: str, left: str, edition: int) -> Rule:
    stem = "".join(a for a, b in zip(right, left, strict=True) if a == b)
    definition = f"Distance from {right} to the mirror image of {left} in the midsagittal plane."
    name, title = f"{stem.lower()}_asymmetry", f"Asymmetry of {stem}"
    return Rule(
        Measure(name, _ASYMMETRY, MM, definition, (right, left), edition, title=title),
        (right, left),
        lambda seen: lengths(seen[right] - seen[left] * (-1, 1, 1)),
        needs="midline",
        needs_bite=HEAD[right].jaw == "lower",
    )
