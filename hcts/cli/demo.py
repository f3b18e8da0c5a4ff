from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def demo(
    directory: Annotated[Path, Argument(metavar="DIR", help="Where to write everything.")] = Path(
        "hcts-demo"
    ),
    features: Annotated[str, Option(metavar="NAMES", help="The features to compute.")] = "nicu",
) -> None:
    """Simulate, extract, cluster and screen, and write the report.

    \b
    Example:
      hcts demo
    """
    import hcts

    echo(f"{hcts.demo(directory, features=features)}\n\nOpen {directory / 'report.html'}")
