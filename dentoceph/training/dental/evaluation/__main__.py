"""python -m dentoceph.training.dental.evaluation DATA: prints the figures of the model card."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from dentoceph.dental.detector import DentalDetector
from dentoceph.dental.model import SHIPPED, read_model
from dentoceph.training.dental.dataset import read_jaws, split
from dentoceph.training.dental.evaluation.trials import Trials


def _results(trials: Trials, data: Path, validation: bool) -> Iterator[tuple[str, dict[str, str]]]:
    name = "validation" if validation else "test/"
    jaws = read_jaws(split(data)[1] if validation else sorted(data.glob("test/*.vtp")))
    yield name, trials.labelled(jaws)
    for position, ordinal in ((4, "first"), (5, "second")):
        yield f"{name}, {ordinal} premolars removed and gaps closed", trials.closed_gaps(jaws, position)
    if not validation:
        yield "reference/", trials.reference(data / "reference")
        for path in sorted(data.glob("raw/*.ply")):
            yield f"raw/{path.stem}", trials.unlabelled(path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m dentoceph.training.dental.evaluation", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds test/, reference/ and raw/")
    parser.add_argument("--model", type=Path, default=SHIPPED, help="a model folder; default: the shipped one")
    parser.add_argument("--pictures", type=Path, help="a folder for a picture of each detection")
    parser.add_argument("--validation", action="store_true", help="use the validation jaws: choose by these alone")
    options = parser.parse_args()
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    model = read_model(options.model)
    print(f"Model {model.version}")
    for title, figures in _results(Trials(DentalDetector(model), options.pictures), options.data, options.validation):
        print(f"\n{title}", *(f"  {name:42}{figure}" for name, figure in figures.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
