from typing import Annotated

from typer import Argument, Option, echo


def quality(
    store: Annotated[str, Argument(metavar="STORE", help="A feature store.")],
    features: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Sets, names, columns, keywords or globs. [default: all]"),
    ] = None,
    top: Annotated[int, Option(metavar="N", min=1, help="How many features and patients to list.")] = 15,
    output: Annotated[
        str | None,
        Option("-o", "--output", metavar="DIR", help="Also write the tables in full, as CSV."),
    ] = None,
) -> None:
    """Show which values of a store are missing, and why.

    \b
    Example:
      hcts quality store -o quality
    """
    import hcts

    result = hcts.quality(store, features or None)
    if output:
        result.save(output)
    echo(result.to_text(top))
