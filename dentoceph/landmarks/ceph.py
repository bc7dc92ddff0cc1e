"""The 34 cephalometric landmarks, spelt as in Slicer's ALI module. R and L are the patient's."""

MIDLINE = ("S", "N", "Ba", "ANS", "PNS", "A", "B", "Pog", "Gn", "Me")
PAIRS = (
    *((f"R{name}", f"L{name}") for name in ("Po", "Or", "Co", "Go", "FZyg", "Sig")),
    *((f"{jaw}R{name}", f"{jaw}L{name}") for name in ("1O", "1R", "6MB") for jaw in "UL"),
)
"""Right, then left."""

LABELS = (*MIDLINE, *(label for pair in PAIRS for label in pair))
INDEX = {label: index for index, label in enumerate(LABELS)}
MIRRORED = {label: label for label in MIDLINE} | dict(PAIRS) | {left: right for right, left in PAIRS}
LEFT = tuple(left for _, left in PAIRS)

TEETH = LABELS[22:]
BONE = LABELS[:22]
MANDIBLE = ("B", "Pog", "Gn", "Me", "RCo", "LCo", "RGo", "LGo", "RSig", "LSig")
CRANIUM = tuple(label for label in BONE if label not in MANDIBLE)
"""The bone points that do not move when the mouth opens."""
