import numpy as np
import pytest

from hcts import HctsError
from hcts.apnea import find_beats
from hcts.apnea.beats import heart_rate
from hcts.readers.waveforms import open_waveforms, read_beats
from hcts.simulation.waveforms import ECG_RATE, simulate_waveforms
from tests.apnea.scoring import sensitivity_and_precision


@pytest.mark.parametrize("rate", [130, 160, 220, 250])
def test_beats_of_infants_through_a_bradycardia_in_upright_and_inverted_leads(rate):
    waves = simulate_waveforms(620, [(100, 130), (290, 350)], heart_rate=rate, leads=3)
    for lead in waves.ecg.values():
        assert min(sensitivity_and_precision(find_beats(lead, ECG_RATE), waves.beats)) >= 0.995


def test_beats_of_mitdb_100(shared):
    record = shared / "data/mitdb/100.hea"
    lead = open_waveforms(record)["MLII"]
    assert (
        min(sensitivity_and_precision(find_beats(lead.read(), lead.rate), read_beats(record, "atr"))) >= 0.995
    )


NOISE = np.random.default_rng(0).normal(size=30_000)


@pytest.mark.parametrize(
    "ecg",
    [
        [],
        [1.0],
        NOISE[:300],
        np.zeros(9999),
        np.full(9999, np.nan),
        NOISE,
        NOISE.cumsum(),
        np.tile([0, 1, 0, -1], 9000),
        np.append(np.zeros(9999), 1),
    ],
    ids=["empty", "one", "short", "flat", "missing", "noise", "drift", "mains", "flat until the end"],
)
def test_no_heart_gives_no_beats(ecg):
    assert len(find_beats(ecg, ECG_RATE)) == 0


@pytest.mark.parametrize("filling", [0, np.nan, 0.02 * NOISE[: 100 * ECG_RATE]], ids=["flat", "gap", "noise"])
def test_a_long_dead_stretch_has_no_beats_and_spoils_none(filling):
    waves = simulate_waveforms(280, [])
    ecg = waves.ecg["II"]
    ecg[80 * ECG_RATE : 180 * ECG_RATE] = filling
    before = ecg.copy()
    alive = waves.beats[(waves.beats < 80) | (waves.beats > 180)]
    assert min(sensitivity_and_precision(find_beats(ecg, ECG_RATE), alive)) >= 0.99
    np.testing.assert_array_equal(ecg, before)


def test_beats_return_soon_after_a_huge_artifact():
    waves = simulate_waveforms(280, [])
    waves.ecg["II"][100 * ECG_RATE :][:ECG_RATE] += 50 * NOISE[:ECG_RATE]
    assert min(sensitivity_and_precision(find_beats(waves.ecg["II"], ECG_RATE), waves.beats)) >= 0.97


def test_a_slow_ecg_is_refused():
    with pytest.raises(HctsError, match="50 Hz is too slow"):
        find_beats(NOISE, 50)


def test_heart_rate_ignores_a_missed_beat_and_is_unknown_where_beats_are_lost():
    beats = np.concatenate([np.delete(np.arange(0, 20, 0.4), 25), np.arange(40, 60, 0.8)])
    np.testing.assert_allclose(
        heart_rate(beats, np.array([-1, 10, 30, 50, 70])), [np.nan, 150, np.nan, 75, np.nan]
    )
    assert np.isnan(heart_rate(np.empty(0), np.array([1.0]))).all()
