"""Simulated heart rate, SpO2 and pulse rate, one stretch of time per row of an array."""

from typing import NamedTuple

import numpy as np

PERIOD = 2  # seconds between samples
STRETCH = 600  # seconds over which an infant's state is held constant
SAMPLES = STRETCH // PERIOD

_DESATURATION_LAG = 5  # samples by which SpO2 follows a fall in heart rate
_BREATHING_CYCLE = 9.0  # samples in one cycle of periodic breathing


class State(NamedTuple):
    """What the signals of each stretch look like. Every field has one value per stretch."""

    heart_rate: np.ndarray  # mean, in beats a minute
    heart_rate_sd: np.ndarray
    roughness: np.ndarray  # size of the quick changes in heart rate, relative to the slow ones
    decelerations: np.ndarray  # expected number in ten minutes; each brings a desaturation
    saturation: np.ndarray  # mean, in percent
    saturation_sd: np.ndarray
    periodic_breathing: np.ndarray  # size of the oscillation in SpO2, relative to its wander
    bradycardia: np.ndarray  # seconds into the stretch at which a deep event starts, or NaN


def draw_state(deviation: np.ndarray) -> State:
    """The states of well infants, from six rows of standard normal departures from the typical."""
    return State(
        heart_rate=158 + 10 * deviation[0],
        heart_rate_sd=5.5 * np.exp(0.33 * deviation[1]),
        roughness=0.55 * np.exp(0.4 * deviation[2]),
        decelerations=0.7 * np.exp(0.5 * deviation[3]),
        saturation=100 - 5 * np.exp(0.38 * deviation[4]),
        saturation_sd=2 * np.exp(0.35 * deviation[5]),
        periodic_breathing=np.zeros(deviation.shape[1]),
        bradycardia=np.full(deviation.shape[1], np.nan),
    )


def draw_signals(state: State, rng: np.random.Generator, length: int = SAMPLES) -> dict[str, np.ndarray]:
    """Unrounded, complete `HR`, `SpO2` and `PR`, each of shape (stretches, length).

    The shape of each stretch is drawn first and then scaled to the state's SD, so that roughness,
    decelerations and periodic breathing leave the SD alone.
    """
    shape = (len(state.heart_rate), length)
    column = State(*(field[:, None] for field in state))

    onsets = rng.random(shape) < column.decelerations / SAMPLES
    depths = np.zeros(shape)
    depths[onsets] = rng.uniform(3, 7, onsets.sum())
    heart = wander(rng, shape, 0.99, 0.7) + column.roughness * wander(rng, shape, 0.5) - _dips(depths, 4)

    phase = np.arange(length) / _BREATHING_CYCLE + rng.random((shape[0], 1))
    breathing = column.periodic_breathing * np.sin(2 * np.pi * phase)
    oxygen = wander(rng, shape, 0.93, 0.7) + breathing - 0.8 * _dips(depths, 6, _DESATURATION_LAG)

    events = np.zeros(shape)
    struck = np.flatnonzero(state.bradycardia < length * PERIOD)
    events[struck, (state.bradycardia[struck] // PERIOD).astype(int)] = rng.uniform(0.9, 1.1, len(struck))

    heart_rate = column.heart_rate * (1 - 0.55 * _dips(events, 5)) + column.heart_rate_sd * _standard(heart)
    saturation = column.saturation + column.saturation_sd * _standard(oxygen)
    saturation -= 25 * _dips(events, 8, _DESATURATION_LAG)
    heart_rate = heart_rate.clip(30, 260)
    return {
        "HR": heart_rate,
        "SpO2": saturation.clip(20, 100),
        "PR": _filter(heart_rate - column.heart_rate, 0.4) * 0.6 + column.heart_rate,
    }


def drop_out(signals: dict[str, np.ndarray], rng: np.random.Generator) -> None:
    """Blank a run of samples in some stretches. The oximeter loses SpO2 and pulse rate together."""
    stretches, length = signals["HR"].shape
    position = np.arange(length)
    for names, share in [(["HR"], 0.04), (["SpO2", "PR"], 0.08)]:
        struck = np.flatnonzero(rng.random(stretches) < share)
        start = rng.integers(length, size=(len(struck), 1))
        lost = (position >= start) & (position < start + length * rng.lognormal(-3.2, 1.3, start.shape))
        for name in names:
            signals[name][struck] = np.where(lost, np.nan, signals[name][struck])


def simulated_windows(
    count: int, length: int = SAMPLES, *, seed: int = 0, whole: bool = True, gaps: bool = False
) -> dict[str, np.ndarray]:
    """Windows of `HR`, `SpO2` and `PR` at 0.5 Hz, each a (count, length) array, from unrelated infants.

    Args:
        count: The number of windows.
        length: The samples in each.
        seed: The same seed gives the same windows.
        whole: Round to whole numbers, as a monitor does.
        gaps: Leave NaN where a sensor drops out.
    """
    rng = np.random.default_rng(seed)
    signals = draw_signals(draw_state(rng.standard_normal((6, count))), rng, length)
    if gaps:
        drop_out(signals, rng)
    return {name: values.round() if whole else values for name, values in signals.items()}


def wander(rng: np.random.Generator, shape: tuple[int, ...], slow: float, quick: float = 0.0) -> np.ndarray:
    """Gaussian noise of unit variance through two first-order filters with these poles."""
    settling = int(5 / (1 - slow))
    noise = _filter(rng.standard_normal(settling + int(np.prod(shape))), slow, quick)[settling:]
    variance = (1 + slow * quick) / ((1 - slow * quick) * (1 - slow**2) * (1 - quick**2))
    return noise.reshape(shape) / np.sqrt(variance)


def _dips(depths: np.ndarray, rise: int, lag: int = 0) -> np.ndarray:
    """A smooth pulse for each non-zero depth, which it reaches `rise` samples after its delayed onset."""
    pulses = np.zeros(depths.size + lag + 12 * rise)
    age = np.arange(12 * rise) / rise
    onsets = np.flatnonzero(depths)[:, None]
    np.add.at(pulses, onsets + lag + np.arange(len(age)), depths.ravel()[onsets] * age * np.exp(1 - age))
    return pulses[: depths.size].reshape(depths.shape)


def _filter(values: np.ndarray, first: float, second: float = 0.0) -> np.ndarray:
    from scipy.signal import lfilter  # slow to import, and `are_simulated` is often all that is wanted

    return lfilter([1.0], [1.0, -(first + second), first * second], values)


def _standard(values: np.ndarray) -> np.ndarray:
    """Each row at unit SD. Rows are not centred, which would cut an unbroken record into steps."""
    spread = values.std(axis=1, keepdims=True)
    return values / np.where(spread > 0, spread, 1)
