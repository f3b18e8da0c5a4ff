"""The mortality study of Niestroy et al. (npj Digital Medicine 5:6, 2022), on any cohort."""

from hcts.mortality_study.result import Mortality
from hcts.mortality_study.study import mortality

__all__ = ["Mortality", "mortality"]
