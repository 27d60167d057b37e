"""The commands' flags and help."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from fairnb import __version__

#: The card's keys that ``fairnb audit`` takes as flags: name, whether it repeats, and help.
CARD_FLAGS = (
    ("label", False, "the column to predict"),
    ("favorable", False, "the label's value that people want"),
    ("protected", False, "the column that defines the groups"),
    ("privileged", True, "the privileged group, or a rule such as '>=25'; may be repeated"),
    ("drop", True, "a column to leave out; may be repeated"),
    ("missing", True, "a value that means missing; may be repeated"),
    ("separator", False, "one character, or 'tab'"),
    ("decimal", False, "the decimal mark: '.' or ','"),
    ("thousands", False, "the mark between thousands"),
    ("encoding", False, "of a text file, if not UTF-8; such as cp1252"),
    ("header_row", False, "the line that holds the column names, counted from 1"),
    ("sheet", False, "the name of a workbook's sheet"),
)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def parser() -> ArgumentParser:
    """Return the parser of every command."""
    fitting = ArgumentParser(add_help=False)
    fitting.add_argument("--jobs", type=_positive, metavar="N", help="default: one a core")
    fitting.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")
    refitting = ArgumentParser(add_help=False, parents=[fitting])
    refitting.add_argument("--refit", action="store_true", help="ignore stored results")
    building = ArgumentParser(add_help=False, parents=[refitting])
    building.add_argument(
        "--out", type=Path, default=Path("_build"), metavar="DIR", help="default: _build"
    )
    building.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter; write a list as a,b (see: fairnb list)",
    )

    top = ArgumentParser("fairnb", description="An executable book on fairness in ensemble models.")
    top.add_argument("--version", action="version", version=f"fairnb {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *parents: ArgumentParser) -> ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, parents=parents)

    command("build", "execute every chapter, and build the site in DIR/html", building)
    command("run", "execute one chapter, and build its page", building).add_argument("chapter")
    command("list", "show the chapters, their parameters and their defaults")

    audit = command("audit", "write a dataset card for a table, and a report on it", building)
    audit.add_argument("table", type=Path, help="CSV, TSV, gzip, Parquet or xlsx; or a card")
    audit.add_argument("--json", action="store_true", help="print the figures as JSON")
    card = audit.add_argument_group("the card (the first four are required for a table)")
    for name, repeats, purpose in CARD_FLAGS:
        action = "append" if repeats else "store"
        card.add_argument(f"--{name.replace('_', '-')}", action=action, metavar="V", help=purpose)

    verify = command("verify", "refit a sample of the stored results, and compare", fitting)
    verify.add_argument("--sample", type=_positive, default=24, metavar="N", help="default: 24")
    verify.add_argument("--seed", type=_positive, default=1, help="of the sample; default: 1")

    refresh = command("refresh", "for maintainers: rewrite the committed notebooks", refitting)
    refresh.add_argument("chapters", nargs="*", help="default: all, and the stored results too")
    return top
