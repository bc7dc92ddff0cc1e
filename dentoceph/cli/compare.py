"""`dentoceph compare`."""

from argparse import Namespace, _SubParsersAction
from pathlib import Path

from dentoceph.cli.options import add_device, add_model, add_superimposition
from dentoceph.io.outputs import check_writable


def add_to(commands: _SubParsersAction) -> None:
    command = commands.add_parser("compare", help="measure what changed between two visits; write a CSV or a report")
    command.add_argument("before", type=Path, help="the earlier scan: a head, or a cast of one jaw")
    command.add_argument("after", type=Path, nargs="?", help="the later scan, of the same kind")
    command.add_argument("-o", "--output", type=Path, required=True, help="a .csv file, or an .html report")
    add_superimposition(command, "before", "after")
    for when in ("before", "after"):
        about = f"a cast whose cusps and edges replace those of the head {when.upper()}; repeatable"
        command.add_argument(
            f"--{when}-cast", dest=f"{when}_casts", type=Path, action="append", default=[], metavar="FILE", help=about
        )
    command.add_argument(
        "--in-occlusion", action="store_true", help="state that the teeth were in occlusion both times"
    )
    about = "a TOML file with measures of your own; repeatable"
    command.add_argument(
        "--analysis", dest="analyses", type=Path, action="append", default=[], metavar="FILE", help=about
    )
    add_device(command, "cpu")
    add_model(command)
    command.add_argument("--overwrite", action="store_true", help="replace an existing output")
    command.set_defaults(run=_run, device="cpu")


def _run(options: Namespace) -> None:
    from dentoceph.comparison.api import compare
    from dentoceph.comparison.comparison import output_suffix

    output_suffix(options.output.name)
    check_writable(options.output, options.overwrite)
    names = "on mirror jaw before_points after_points before_casts after_casts in_occlusion analyses device model"
    comparison = compare(options.before, options.after, **{name: getattr(options, name) for name in names.split()})
    comparison.save(options.output, options.overwrite)
    print(*comparison.notes, f"{comparison.tally}.", f"Wrote {options.output}", sep="\n")
