"""From files and DataFrames to one recording for each patient."""

from hcts.readers.clock import Clock
from hcts.readers.cohort import Cohort, Inputs, find_patients
from hcts.readers.files import InputFile
from hcts.readers.options import ReadOptions
from hcts.readers.reader import Failure, Reader
from hcts.readers.recording import PatientSource, Recording
from hcts.readers.registry import register_reader
from hcts.readers.signals import Signal

__all__ = [
    "Clock",
    "Cohort",
    "Failure",
    "InputFile",
    "Inputs",
    "PatientSource",
    "ReadOptions",
    "Reader",
    "Recording",
    "Signal",
    "find_patients",
    "register_reader",
]
