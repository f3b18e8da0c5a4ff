from typing import Annotated

from typer import Argument, Option, echo

from hcts.cli.options import CatalogFile, Workers
from hcts.errors import HctsError


def verify(
    folder: Annotated[
        str, Argument(metavar="FOLDER", help="A store, or the output folder of another command.")
    ],
    inputs: Annotated[
        list[str] | None, Argument(metavar="INPUT", help="A store's recordings, if they have moved.")
    ] = None,
    windows: Annotated[int, Option(metavar="N", min=0, help="How many windows to compute again.")] = 32,
    seed: Annotated[int, Option(metavar="N", min=0, help="The seed that chooses them.")] = 0,
    catalog: CatalogFile = None,
    workers: Workers = None,
) -> None:
    """Check a result's hashes, and recompute a sample of a store.

    \b
    Example:
      hcts verify store --windows 100
    """
    import hcts

    result = hcts.verify(folder, inputs or None, windows=windows, seed=seed, catalog=catalog, workers=workers)
    echo(result)
    if not result.ok:
        raise HctsError(f"{folder} failed verification: {result.problems[0]}")
