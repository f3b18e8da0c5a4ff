"""Whether a result can go where it is asked to, without harm to what lies there."""

import os
from collections.abc import Iterable
from pathlib import Path

from hcts.errors import HctsError
from hcts.provenance.crate import METADATA, check_naming_authority, read_crate
from hcts.store.folder import Folder, Location
from hcts.store.manifest import check_outside_stores


def check_output(
    output: Location | None, kind: str, patterns: Iterable[str], naming_authority: str | None = None
) -> list[Path]:
    """Refuse a folder before the long part of a run, and return the earlier files that it will replace.

    A run writes `report.html` and files like `patterns`. It replaces only unedited ones of its own `kind`.
    """
    check_naming_authority(naming_authority)
    if output is None:
        return []
    folder = Path(output)
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise HctsError(f"The output must be a folder that can be written, and {existing} is not.")
    check_outside_stores(folder)
    local = Folder(folder.absolute())
    earlier = read_crate(local) if (folder / METADATA).exists() else {}
    if earlier and (name := earlier["./"]["name"]) != f"hcts {kind}":
        raise HctsError(f"{folder} holds another kind of result ({name}), so choose another folder.")
    replaced = sorted(path for pattern in ("report.html", *patterns) for path in folder.glob(pattern))
    for path in replaced:
        if not path.is_file() or earlier.get(path.name, {}).get("sha256") != local.sha256(path.name):
            cause = "has been edited" if path.name in earlier else "is not from an earlier run"
            raise HctsError(f"{path} {cause} and would be overwritten; move it, or choose another folder.")
    return replaced
