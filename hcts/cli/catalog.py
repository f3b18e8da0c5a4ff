"""`hcts catalog`."""

from pathlib import Path
from typing import Annotated

import typer

from hcts.cli.options import CatalogFile

catalog = typer.Typer(help="List, explain and check the features.", rich_markup_mode=None)

Features = Annotated[
    str | None,
    typer.Option(
        "--features",
        metavar="NAMES",
        help="Sets, names, keywords or patterns, with commas; -NAME takes away, cost<2ms sets a budget.",
    ),
]


@catalog.command("list")
def list_(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAMES", help="The same as --features.")
    ] = None,
    features: Features = None,
    file: CatalogFile = None,
    groups: Annotated[
        bool, typer.Option("--groups", help="List the sets, families and keywords instead.")
    ] = False,
) -> None:
    """List features: name, µs a window if computed alone, meaning.

    Example: hcts catalog list 'SB_MotifTwo_diff_*'
    """
    from hcts.catalog import describe, load_catalog

    loaded = load_catalog(file)
    chosen = loaded.select([*(names or []), *([features] if features else [])] or "all")
    typer.echo(describe.groups(loaded) if groups else describe.listing(chosen))


@catalog.command()
def show(
    names: Annotated[list[str], typer.Argument(metavar="NAMES", help="Features or store columns.")],
    file: CatalogFile = None,
) -> None:
    """Give a feature's meaning, parameters and source.

    Example: hcts catalog show SB_MotifTwo_diff_uu
    """
    from hcts.catalog import describe, load_catalog

    typer.echo("\n\n".join(map(describe.in_full, load_catalog(file).select(names))))


@catalog.command()
def check(
    mine: Annotated[Path | None, typer.Argument(metavar="FILE", help="The same as --catalog.")] = None,
    file: CatalogFile = None,
    features: Features = None,
) -> None:
    """Try your own operations (or --features) on awkward windows.

    Example: hcts catalog check --catalog mine.yaml
    """
    from hcts.benchmarking import check_catalog
    from hcts.errors import HctsError

    result = check_catalog(file or mine, features)
    typer.echo(result)
    if len(result.problems):
        raise HctsError(f"{file or mine or 'the catalog'} has problems, listed above.")
