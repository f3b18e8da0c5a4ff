"""Input files, local or remote: finding them, opening them, and naming their patient."""

import glob
import hashlib
import os
import posixpath
import re
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from shutil import copyfileobj, rmtree
from tempfile import mkdtemp
from typing import Any, BinaryIO
from urllib.parse import unquote
from zipfile import ZipFile

import fsspec

from hcts.errors import HctsError
from hcts.readers.names import role_of

_MANIFEST = "_manifest.json"  # marks a store of features, which may lie among the recordings
_READ_AHEAD = 4 << 20  # bytes; by default a remote header costs tens of megabytes
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip", ".zst": "zstd"}


@dataclass(frozen=True)
class InputFile:
    """An absolute path or an fsspec URL. `listed` says that a folder or a glob led to it."""

    url: str
    size: int = 0
    listed: bool = False

    @property
    def name(self) -> str:
        return posixpath.basename(self.url)

    @property
    def compression(self) -> str | None:
        return _COMPRESSIONS.get(posixpath.splitext(self.url)[1].lower())

    @property
    def stem(self) -> str:
        """The name without its suffixes of format and compression."""
        return posixpath.splitext(self.plain_name)[0]

    @property
    def suffix(self) -> str:
        """The suffix of the format, in lower case: `.csv` for `a.CSV.gz`."""
        return posixpath.splitext(self.plain_name)[1].lower()

    @property
    def plain_name(self) -> str:
        """The name without its suffix of compression."""
        return posixpath.splitext(self.name)[0] if self.compression else self.name

    @property
    def is_local(self) -> bool:
        return "://" not in self.url

    def beside(self, name: str) -> "InputFile":
        """The file `name` in the same folder."""
        return InputFile(posixpath.join(posixpath.dirname(self.url), name))

    def exists(self) -> bool:
        filesystem, path = locate(self.url)
        return filesystem.isfile(path)

    def stored_size(self) -> int:
        filesystem, path = locate(self.url)
        return filesystem.size(path)

    def open(self) -> BinaryIO:
        """The file's bytes, decompressed."""
        if self.is_local and not self.compression:
            return Path(self.url).open("rb")
        filesystem, path = locate(self.url)
        if self.compression == "zstd":
            import pyarrow as pa

            return pa.CompressedInputStream(filesystem.open(path), "zstd")
        if self.compression == "zip":
            return _only_member(filesystem.open(path))
        return filesystem.open(path, block_size=_READ_AHEAD, compression=self.compression)

    def sha256(self) -> str:
        filesystem, path = locate(self.url)
        with filesystem.open(path) as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()


def locate(url: str) -> tuple[Any, str]:
    """The file system of `url`, and the path within it."""
    if "://" not in url:
        return fsspec.filesystem("file"), url
    try:
        return fsspec.core.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise HctsError(f"{url} cannot be opened: {error}.") from error


def _only_member(archive: BinaryIO) -> Any:
    zipped = ZipFile(archive)
    members = [name for name in zipped.namelist() if not name.endswith("/") and not _is_hidden(name)]
    if len(members) != 1:
        raise HctsError(f"it is an archive of {len(members)} files; unpack it first.")
    return zipped.open(members[0])


class LocalCopy:
    """A plain local `path` to a file, for libraries that need one. A copy lasts as long as this object."""

    def __init__(self, file: InputFile, companions: Iterable[str] = ()):
        self.path = file.url
        if file.is_local and not file.compression:
            return
        folder = mkdtemp(prefix="hcts-")
        weakref.finalize(self, rmtree, folder, ignore_errors=True)
        self.path = str(Path(folder, file.plain_name))
        for each in map(InputFile, {file.url, *companions}):
            with each.open() as source, Path(folder, each.plain_name).open("wb") as copy:
                copyfileobj(source, copy)


def _is_hidden(relative_path: str) -> bool:
    return any(part.startswith((".", "_", "~$")) for part in relative_path.split("/"))


def list_files(inputs: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[InputFile]:
    """The files that paths, folders (at any depth), globs and URLs stand for, each once."""
    files: dict[str, InputFile] = {}
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        for file in _expand(os.fspath(given)):
            if file.url not in files or not file.listed:
                files[file.url] = file
    return list(files.values())


def one_file(path: str | os.PathLike[str]) -> InputFile:
    """The file at a path or URL, which must exist."""
    first, *_ = list_files(path)
    if first.listed:
        raise HctsError(f"{os.fspath(path)} must be a single file.")
    return first


def _with_literal_folder(pattern: str) -> str:
    """The folders that exist as written are no pattern, even if called `data [2024]`."""
    folder = next(parent for parent in Path(pattern).parents if parent.is_dir()).as_posix()
    return glob.escape(folder) + pattern.removeprefix(folder)


def _expand(given: str) -> list[InputFile]:
    given = given.removeprefix("file://")
    is_local = "://" not in given
    filesystem, path = locate(
        Path(os.path.normpath(Path(given).expanduser().absolute())).as_posix() if is_local else given
    )
    filesystem.invalidate_cache()  # an object store's earlier listing would hide files added since

    def url_of(found: str) -> str:
        return found if is_local else filesystem.unstrip_protocol(found)

    def files_under(folder: str) -> list[InputFile]:
        found = filesystem.find(folder, detail=True)
        stores = tuple(
            name.removesuffix(_MANIFEST) for name in found if posixpath.basename(name) == _MANIFEST
        )
        return [
            InputFile(
                url_of(name), filesystem.size(name) if info.get("islink") else info["size"], listed=True
            )
            for name, info in sorted(found.items())
            if not _is_hidden(posixpath.relpath(name, folder))
            and not name.startswith(stores)
            and (info["type"] == "file" or filesystem.isfile(name))
        ]

    if filesystem.isfile(path):
        return [InputFile(url_of(path), filesystem.size(path))]
    if filesystem.isdir(path):
        files = files_under(path)
    elif filesystem.isfile(path + ".hea"):  # WFDB users name a record without its suffix
        files = [InputFile(url_of(path + ".hea"), filesystem.size(path + ".hea"))]
    elif re.search(r"[*?\[]", given):
        files = []
        for name in sorted(filesystem.glob(_with_literal_folder(path) if is_local else path)):
            if filesystem.isdir(name):
                files += [] if _is_hidden(posixpath.basename(name)) else files_under(name)
            elif not posixpath.basename(name).startswith((".", "~$")):
                files.append(InputFile(url_of(name), filesystem.size(name), listed=True))
    else:
        raise HctsError(f"{given} does not exist.")
    if not files:
        raise HctsError(f"{given} has no files.")
    return files


def patient_of(file: InputFile, pattern: str | None = None) -> str:
    """The patient of a file that names none inside: what `pattern` takes from its path, or its stem."""
    if pattern is None:
        partitions = re.findall(r"/([^/=]+)=([^/]+)(?=/)", file.url)
        return next((unquote(value) for key, value in partitions if role_of(key) == "patient"), file.stem)
    # Folders are searched only on request, or `\d+` would find a year in one of them.
    match = re.search(pattern, file.url if "/" in pattern else file.name)
    patient = match and (match[1] if match.re.groups else match[0])
    if not patient:
        raise HctsError(f"its name does not match --patient-pattern {pattern}.")
    return patient
