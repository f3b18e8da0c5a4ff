"""Simulated recordings, and each format's own way to save one. The benchmarks use them too."""

from datetime import date

import numpy as np
import pandas as pd

from hcts.readers import find_patients
from hcts.windows import Windows, split_settings

EPOCH = 1_710_374_400  # 2024-03-14 00:00 UTC


def vitals(rows=900, seed=0):
    """Whole-number HR and SpO2 every 2 s, with one dropout each."""
    random = np.random.default_rng(seed)
    heart_rate = np.rint(150 + 10 * np.sin(np.arange(rows) / 50) + random.normal(0, 3, rows))
    saturation = np.rint(np.minimum(100, 95 + random.normal(0, 2, rows)))
    heart_rate[40:52] = saturation[rows // 2 : rows // 2 + 7] = np.nan
    return pd.DataFrame({"time": 2 * np.arange(rows), "HR": heart_rate, "SpO2": saturation})


def read_all(inputs, **settings):
    """Every patient's windows as one batch each. No file may fail."""
    options, windowing = split_settings(**settings)
    with find_patients(inputs, options) as cohort:
        recordings = [source.read() for source in cohort.sources]
    assert not cohort.failures
    assert not any(recording.failures for recording in recordings)
    return {recording.patient: Windows(recording, windowing)[:] for recording in recordings}


def read_one(inputs, **settings):
    (batch,) = read_all(inputs, **settings).values()
    return batch


def assert_holds(batch, frame):
    """The windows are `frame`'s rows, cut end to end."""
    assert list(batch.values) == ["HR", "SpO2"]
    for name, windows in batch.values.items():
        np.testing.assert_array_equal(windows.ravel(), frame[name])


def write_csv(frame, folder, name):
    frame.astype("Int64").to_csv(path := folder / f"{name}.csv", index=False)
    return path


def write_parquet(frame, folder, name):
    frame.to_parquet(path := folder / f"{name}.parquet")
    return path


def write_arrow(frame, folder, name):
    frame.to_feather(path := folder / f"{name}.arrow")
    return path


def write_mat5(frame, folder, name):
    from scipy.io import savemat

    variables = {
        "vdata": frame[["SpO2", "HR"]].to_numpy(),
        "vt": frame[["time"]].to_numpy(float),
        "vname": np.array(["SPO2-%", "HR"], object),
    }
    savemat(path := folder / f"{name}.mat", variables, do_compression=True)
    return path


def write_mat73(frame, folder, name):
    import h5py

    with h5py.File(path := folder / f"{name}.mat", "w", userblock_size=512) as root:
        root.create_dataset("vdata", data=frame[["SpO2", "HR"]].to_numpy().T, compression=3)
        root.create_dataset("vt", data=frame[["time"]].to_numpy(float).T, compression=3)
        for key, label in (("a", "SPO2-%"), ("b", "HR")):
            root[f"#refs#/{key}"] = np.array([[ord(letter)] for letter in label], np.uint16)
        root.create_dataset("vname", data=[[root[f"#refs#/{key}"].ref] for key in "ab"], dtype=h5py.ref_dtype)
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return path


def add_prevent_signal(root, path, milliseconds, stored, scale=0, readings=1, source="raw"):
    group = root.create_group(path)
    group.attrs.update({"Sample Period (ms)": 2000, "Readings Per Sample": readings})
    data = group.create_dataset("data", data=np.asarray(stored, np.int16)[:, None], compression="gzip")
    data.attrs.update({"Scale": scale, "Missing Value Marker": -32768})
    time = group.create_dataset("time", data=np.asarray(milliseconds)[:, None], compression="gzip")
    time.attrs["Time Source"] = source


def write_prevent(frame, folder, name):
    import h5py

    with h5py.File(path := folder / f"{name}.hdf5", "w") as root:
        root.attrs["Layout Version"] = "4.1.2"
        for label, column in (("HR", "HR"), ("SPO2-%", "SpO2")):
            milliseconds = 1000 * (EPOCH + frame["time"].to_numpy())
            add_prevent_signal(
                root, f"VitalSigns/{label}", milliseconds, (10 * frame[column]).fillna(-32768), 1
            )
    return path


def write_wfdb(frame, folder, name):
    (10 * frame[["HR", "SpO2"]]).fillna(-32768).to_numpy("<i2").tofile(folder / f"{name}.dat")
    lines = "".join(
        f"{name}.dat 16 10/{unit} 16 0 0 0 0 {label}\n" for label, unit in (("HR", "bpm"), ("SpO2", "%"))
    )
    (path := folder / f"{name}.hea").write_text(f"{name} 2 0.5 {len(frame)}\n{lines}")
    return path


def write_edf(frame, folder, name):
    import edfio

    ranges = {"physical_range": (0, 255), "digital_range": (0, 255)}
    signals = [edfio.EdfSignal(frame[n].fillna(0).to_numpy(), 0.5, label=n, **ranges) for n in ("HR", "SpO2")]
    recording = edfio.Recording(startdate=date(2024, 3, 14))
    edfio.Edf(signals, recording=recording, data_record_duration=60).write(path := folder / f"{name}.edf")
    return path


def write_vital(frame, folder, name):
    from vitaldb import VitalFile

    recording = VitalFile()
    for label, column in (("Monitor/HR", "HR"), ("Monitor/PLETH_SPO2", "SpO2")):
        rows = frame[["time", column]].dropna().to_numpy().tolist()
        recording.add_track(label, [{"dt": EPOCH + time, "val": value} for time, value in rows])
    recording.to_vital(str(path := folder / f"{name}.vital"))
    return path


WRITERS = {
    name.removeprefix("write_"): writer
    for name, writer in list(globals().items())
    if name.startswith("write_")
}
