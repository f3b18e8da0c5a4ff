from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def simulate(
    directory: Annotated[Path, Argument(metavar="DIR", help="Where to write recordings/ and the tables.")],
    patients: Annotated[int, Option(help="The number of infants.")] = 120,
    days: Annotated[float, Option(help="The mean stay of a survivor.")] = 24,
    every: Annotated[
        str, Option(help="Record ten minutes this often; 10min records without a break.")
    ] = "6h",
    sites: Annotated[int, Option(help="The number of hospitals.")] = 3,
    mortality: Annotated[float, Option(help="The share of infants who die.")] = 0.25,
    sepsis: Annotated[float, Option(help="The share of infants with late-onset sepsis.")] = 0.35,
    effect: Annotated[float, Option(help="The strength of the planted signatures, up to 3.")] = 1.0,
    no_effect: Annotated[bool, Option("--no-effect", help="Plant nothing: the same as --effect 0.")] = False,
    seed: Annotated[int, Option(help="The same seed gives the same cohort.")] = 0,
    file_format: Annotated[str, Option("--format", help="parquet or csv, for the recordings.")] = "parquet",
) -> None:
    """Write a simulated NICU cohort with known planted effects.

    \b
    Example:
      hcts simulate cohort --patients 40 --every 1h
    """
    import hcts

    hcts.simulate(
        directory,
        patients=patients,
        days=days,
        every=every,
        sites=sites,
        mortality=mortality,
        sepsis=sepsis,
        effect=0 if no_effect else effect,
        seed=seed,
        file_format=file_format,
    )
    echo(directory)
