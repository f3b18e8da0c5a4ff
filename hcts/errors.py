"""The one exception for problems that the user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class HctsError(ValueError):
    """A request that cannot be met. The message is one plain sentence that names the cause."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown `name`: the nearest known ones, or a full stop."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = [by_lower_case[match] for match in get_close_matches(name.lower(), by_lower_case)]
    return f"; did you mean {' or '.join(nearest)}?" if nearest else "."
