"""`dentoceph align`."""

from argparse import Namespace, _SubParsersAction
from pathlib import Path

from dentoceph.cli.options import add_device, add_model, add_superimposition
from dentoceph.errors import DentoCephError
from dentoceph.io.outputs import check_writable
from dentoceph.landmarks.files import encoder_for


def add_to(commands: _SubParsersAction) -> None:
    command = commands.add_parser("align", help="lay a head on a head, a cast on a cast, or a cast into a head")
    command.add_argument("moving", type=Path, help="the scan to move, such as the later one or the cast")
    command.add_argument("fixed", type=Path, nargs="?", help="the scan that stays")
    command.add_argument("-o", "--output", type=Path, required=True, help="a .tfm file, to apply to MOVING in Slicer")
    add_superimposition(command, "moving", "fixed")
    about = "also write the head's points, with the cast's cusps and edges in place of its own, to this new point file"
    command.add_argument("--composite", type=Path, metavar="FILE", help=about)
    add_device(command, "cpu")
    add_model(command)
    command.add_argument("--overwrite", action="store_true", help="replace an existing transform")
    command.set_defaults(run=_run, device="cpu")


def _run(options: Namespace) -> None:
    from dentoceph.comparison.api import align
    from dentoceph.registration.alignment import check_transform_name

    check_transform_name(options.output)
    check_writable(options.output, options.overwrite)
    if options.composite:
        encoder_for(options.composite)
        if options.composite.exists():  # it may hold corrections
            raise DentoCephError(f"{options.composite} exists already: choose another name for the composite's points.")
        check_writable(options.composite)
    names = "on", "mirror", "jaw", "moving_points", "fixed_points", "device", "model"
    alignment = align(options.moving, options.fixed, **{name: getattr(options, name) for name in names})
    if options.composite:
        alignment.composite().save(options.composite)
    alignment.save(options.output, options.overwrite)
    print(alignment.summary, *(f"Wrote {path}" for path in (options.output, options.composite) if path), sep="\n")
