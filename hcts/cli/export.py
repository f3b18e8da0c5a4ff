from typing import Annotated

from typer import Argument, Option, echo


def export(
    store: Annotated[str, Argument(metavar="STORE", help="A feature store.")],
    output: Annotated[str, Option("-o", "--output", metavar="FILE", help="A .csv or .parquet file.")],
    features: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Sets, names, columns, keywords or globs. [default: all]"),
    ] = None,
) -> None:
    """Write a store, or some of its features, as one file.

    \b
    Example:
      hcts export store -o features.csv --features 'mean,HR__AC_*'
    """
    import hcts

    hcts.export(store, output, features or None)
    echo(output)
