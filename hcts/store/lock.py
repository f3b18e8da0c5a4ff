"""One writer at a time, without letting a dead one block the next."""

import json
import logging
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hcts.errors import HctsError
from hcts.store.folder import Folder

log = logging.getLogger(__name__)

LOCK = "_lock"
# A lease that has not been renewed for this long has no living holder.
LEASE_SECONDS = 30.0


@contextmanager
def exclusive(folder: Folder) -> Iterator[Callable[[], None]]:
    """Hold a store's lock, and yield a function that raises if it has since been lost."""
    with _file_lock(folder) if folder.is_local else _Lease(folder).held() as confirm:
        yield confirm


def _busy(folder: Folder) -> HctsError:
    return HctsError(f"Another run is writing to {folder}; wait for it to end, or stop it.")


@contextmanager
def _file_lock(folder: Folder) -> Iterator[Callable[[], None]]:
    """The operating system's lock, which ends with its process."""
    from filelock import FileLock, Timeout

    Path(folder.path()).mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder.path(LOCK)).acquire(blocking=False)
    except Timeout:
        raise _busy(folder) from None
    with held:
        yield lambda: None


class _Lease:
    """Object stores have no locks, so the holder keeps rewriting a file to show that it lives.

    A rival watches the file for a change instead of reading a time in it, so clocks need not agree.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder, self._token = folder, uuid.uuid4().hex

    @contextmanager
    def held(self) -> Iterator[Callable[[], None]]:
        self._acquire()
        ended = threading.Event()
        renewer = threading.Thread(target=self._keep_renewing, args=[ended], daemon=True)
        renewer.start()
        try:
            yield self._confirm
        finally:
            ended.set()
            renewer.join()
            if self._is_ours():
                self._folder.remove(LOCK)

    def _acquire(self) -> None:
        if (seen := self._read()) is not None:
            log.info(
                "%s is locked; watching for up to %g s whether its run lives.", self._folder, LEASE_SECONDS
            )
            for _ in range(30):
                time.sleep(LEASE_SECONDS / 30)
                if self._read() != seen:
                    raise _busy(self._folder)
            self._folder.remove(LOCK)
        try:
            self._write("create")
        except FileExistsError:
            raise _busy(self._folder) from None

    def _keep_renewing(self, ended: threading.Event) -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            with suppress(OSError):  # the next renewal may get through, and `_confirm` guards the store
                if self._is_ours():
                    self._write("overwrite")

    def _confirm(self) -> None:
        if not self._is_ours():
            raise HctsError(f"Another run has taken over {self._folder}, so this one has stopped.")

    def _is_ours(self) -> bool:
        return self._token.encode() in (self._read() or b"")

    def _read(self) -> bytes | None:
        try:
            return self._folder.read(LOCK)
        except FileNotFoundError:
            return None

    def _write(self, mode: str) -> None:
        lease = {"token": self._token, "host": socket.gethostname(), "renewed": time.time()}
        self._folder.filesystem.pipe_file(self._folder.path(LOCK), json.dumps(lease).encode(), mode=mode)
