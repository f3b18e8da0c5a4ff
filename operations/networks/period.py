"""An embedding delay that follows the series' dominant period."""

import numpy as np

from hcts.kernels import Series, operation

from ..primitives.mutual_information import information_time
from ..primitives.spectrum import cosine_taper, transform_size, welch_density
from ..primitives.statistics import maximum, round_half_away
from ..spectra.peaks import valley_floor

_RADIANS = 5.0
_LEAST_PROMINENCE = 2.0


@operation(min_length=16)
def period_delay(z: Series) -> int | None:
    """The lag that spans 5 radians of the most prominent cycle in Welch's spectrum (8 segments).

    If no peak stands e^2 times above its surroundings, the first minimum of the automutual information.
    """
    width = int(len(z) / 4.5)
    size = transform_size(width)
    density = welch_density(z, cosine_taper(width, 0.08), size)
    if density is None:
        return None
    power = density[1:]
    noise, best, greatest = maximum(power) * 2.0**-52, -1, np.exp(_LEAST_PROMINENCE)
    for k in range(1, len(power) - 1):
        if power[k - 1] < power[k] > power[k + 1]:
            base = max(valley_floor(power, k, -1), valley_floor(power, k, 1))
            if power[k] > greatest * (base + noise):
                best, greatest = k, power[k] / (base + noise)
    if best < 0:
        return information_time(z)
    return max(1, round_half_away(size / (best + 1) * _RADIANS / (2 * np.pi)))
