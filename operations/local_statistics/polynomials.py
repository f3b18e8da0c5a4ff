"""How well a polynomial in time describes a series."""

from hcts.kernels import Series, operation

from ..primitives.regression import fit_polynomial
from ..primitives.transforms import evenly_spaced


@operation
def polynomial_residuals(x: Series, degree: int) -> Series:
    """What is left after subtracting the least-squares polynomial in time."""
    return fit_polynomial(evenly_spaced(-1, 1, len(x)), x, degree).residuals.copy()
