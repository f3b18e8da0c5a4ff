"""MATLAB files in the layout of the University of Virginia's NICU archive: `vdata`, `vt` and `vname`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hcts.errors import HctsError
from hcts.readers.layout import unique_names
from hcts.readers.prevent import open_hdf5
from hcts.readers.reader import NotARecordingError, Reader
from hcts.readers.signals import Signal, require_size
from hcts.readers.tabular import Timing
from hcts.readers.times import TimeParser


class MatReader(Reader):
    """MAT v5 through SciPy, and v7.3, which is HDF5, through h5py."""

    suffixes = (".mat",)

    def find_labels(self) -> list[str]:
        from scipy.io import loadmat, matlab, whosmat

        with self.file.open() as stream:
            self.is_hdf5 = matlab.matfile_version(stream)[0] == 2
            if self.is_hdf5:
                with open_hdf5(self.file) as variables:
                    present = list(variables)
                    names = _hdf5_strings(variables, "vname") if "vname" in present else None
            else:
                names = loadmat(stream, variable_names=["vname"], squeeze_me=True).get("vname")
                present = [name for name, _, _ in whosmat(stream)] if names is None else []
        if names is None and {"vdata", "vt"}.isdisjoint(present):
            raise NotARecordingError("it lacks the variables vdata, vt and vname.")
        if names is None:
            raise HctsError("it has no variable vname; it may be truncated.")
        return list(
            unique_names([name if isinstance(name, str) else "" for name in np.ravel(names).tolist()])
        )

    def read(self, labels: Sequence[str]) -> dict[str, Signal]:
        from scipy.io import loadmat

        if self.is_hdf5:
            with open_hdf5(self.file) as variables:
                return self._signals(variables, labels)
        with self.file.open() as stream:
            return self._signals(loadmat(stream, variable_names=["vdata", "vt"]), labels)

    def _signals(self, variables: Any, labels: Sequence[str]) -> dict[str, Signal]:
        for name in ("vdata", "vt"):
            if name not in variables:
                raise HctsError(f"it has no variable {name}; it may be truncated.")
        data, count = variables["vdata"], variables["vt"].size
        require_size(count, "it")
        columns = sorted(self.labels.index(label) for label in labels)
        # HDF5 shows MATLAB's matrices transposed.
        shape = data.shape[::-1] if self.is_hdf5 else data.shape
        if shape not in ((count, len(self.labels)), (len(self.labels), count)):
            raise HctsError(
                f"vdata is {shape} in size, but vt has {count:,} times and vname {len(self.labels)} names."
            )
        signals_are_rows = (shape[0] == count) == self.is_hdf5
        chosen = data[columns, :] if signals_are_rows else data[:, columns].T
        stamps = TimeParser("vt", self.options).parse(pa.array(np.ravel(variables["vt"])))
        values = {
            self.labels[column]: row.astype(np.float64, copy=False) for column, row in zip(columns, chosen)
        }
        return Timing(stamps.clock, self.options.timezone).signals(stamps.times, values)


def _hdf5_strings(variables: Any, name: str) -> list[str]:
    """A cell array of strings, or a matrix of characters."""
    stored = variables[name][()]
    codes = [variables[cell][()] for cell in stored.ravel()] if stored.dtype == object else stored.T
    return ["".join(map(chr, np.ravel(each))).strip("\0 ") for each in codes]
