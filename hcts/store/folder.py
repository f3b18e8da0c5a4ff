"""A folder on a disk or behind an fsspec URL, whose files appear whole or not at all."""

import hashlib
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from hcts.errors import HctsError

Location = str | os.PathLike[str]
UNFINISHED = "_unfinished-"


class Folder:
    """Files are named relative to the folder, with `/`. Names are never taken as glob patterns."""

    def __init__(self, location: Location) -> None:
        self.name = os.fspath(location)
        try:
            self.filesystem, self.root = fsspec.core.url_to_fs(self.name)
        except (ImportError, ValueError) as error:
            raise HctsError(f"Cannot reach {self.name}: {error}") from error
        self.is_local = isinstance(self.filesystem, LocalFileSystem)

    def __str__(self) -> str:
        return self.name

    def path(self, name: str = "") -> str:
        return f"{self.root}/{name}".rstrip("/")

    def url(self, name: str = "") -> str:
        return self.path(name) if self.is_local else self.filesystem.unstrip_protocol(self.path(name))

    def entries(self, subfolder: str = "") -> dict[str, dict[str, Any]]:
        """fsspec's details of each entry, by name. A folder that does not exist is empty."""
        self.filesystem.invalidate_cache()
        try:
            entries = self.filesystem.ls(self.path(subfolder), detail=True)
        except FileNotFoundError:
            return {}
        return {entry["name"].rstrip("/").rpartition("/")[2]: entry for entry in entries}

    def exists(self, name: str) -> bool:
        self.filesystem.invalidate_cache()
        return self.filesystem.isfile(self.path(name))

    def open(self, name: str) -> Any:
        self.filesystem.invalidate_cache()
        return self.filesystem.open(self.path(name), "rb")

    def read(self, name: str) -> bytes:
        return self.filesystem.cat_file(self.path(name))

    def sha256(self, name: str) -> str:
        with self.open(name) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def write(self, name: str, content: bytes | memoryview) -> None:
        with self.create(name) as file:
            file.write(content)

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        """A file that takes the place of `name` once it is whole and, on a disk, durable."""
        if not self.is_local:
            with tempfile.NamedTemporaryFile() as file:
                yield file
                file.flush()
                self.filesystem.put_file(file.name, self.path(name))
            return
        target = Path(self.path(name))
        unfinished = target.with_name(UNFINISHED + uuid.uuid4().hex)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with unfinished.open("wb") as local_file:
                yield local_file
                local_file.flush()
                os.fsync(local_file.fileno())
            unfinished.replace(target)
        except OSError as error:
            raise HctsError(f"Cannot write {name} in {self}: {error.strerror or error}.") from error
        finally:
            with suppress(OSError):
                unfinished.unlink()

    def move(self, name: str, new_name: str) -> None:
        if self.is_local:
            Path(self.path(name)).replace(self.path(new_name))
        else:
            self.filesystem.cp_file(self.path(name), self.path(new_name))
            self.remove(name)

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self.filesystem.rm_file(self.path(name))

    def remove_tree(self, subfolder: str) -> None:
        for name, entry in self.entries(subfolder).items():
            if entry["type"] == "directory" and not entry.get("islink"):
                self.remove_tree(f"{subfolder}/{name}")
            else:
                self.remove(f"{subfolder}/{name}")
        if self.is_local:
            with suppress(OSError):
                Path(self.path(subfolder)).rmdir()


def locate(location: Location) -> tuple[Folder, str]:
    """The folder of a file, and the file's name in it."""
    text = os.fspath(location)
    parent, _, name = text.rpartition("/") if "://" in text else (Path(text).parent, "", Path(text).name)
    return Folder(parent), name
