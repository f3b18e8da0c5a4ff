"""Models as JSON files that say what kind they are, and in which version of the format."""

import json
from pathlib import Path
from typing import Any

from hcts import __version__
from hcts.errors import HctsError

FORMAT_VERSION = 1


def write_model(path: str | Path, kind: str, fields: dict[str, Any]) -> None:
    header = {"format": f"hcts {kind} model", "format_version": FORMAT_VERSION, "hcts_version": __version__}
    Path(path).write_text(json.dumps(header | fields, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_model(path: str | Path, kind: str) -> dict[str, Any]:
    """The fields of a model of this `kind`. Any other file, and a newer format, is refused."""
    try:
        fields = json.loads(Path(path).read_bytes())
    except FileNotFoundError:
        raise HctsError(f"{path} does not exist.") from None
    except ValueError:
        raise HctsError(f"{path} is not a model: it is not valid JSON.") from None
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise HctsError(
            f"{path} has model format version {version}, "
            f"but this hcts reads up to {FORMAT_VERSION}; upgrade hcts."
        )
    if not isinstance(version, int) or fields.get("format") != f"hcts {kind} model":
        raise HctsError(f"{path} is not a {kind} model written by hcts.")
    return fields
