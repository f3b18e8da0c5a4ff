"""What reading and windowing found and did, in words."""

from collections import Counter

from hcts.durations import format_duration
from hcts.wording import counted, listing

_DROPPED = {
    "sentinels": "zeros and sentinels",
    "untimed": "without a time",
    "repeated": "at repeated times",
    "thinned": "that shared a slot with a nearer one",
}
_LEFT_OUT = {
    "sparse windows": "with over half of every signal missing",
    "empty windows": "in gaps",
    "unsampled windows": "outside the daily sample",
}


def format_period(seconds: float) -> str:
    """A measured period, rounded so that jitter does not show."""
    return format_duration(float(f"{seconds:.2g}") if seconds < 10 else round(seconds))


def describe_counts(counts: Counter[str]) -> list[str]:
    """Sentences for a run's summary, from the sum of every patient's `Windows.counts`."""
    counts = Counter(counts)
    dropped, left_out = (
        ", ".join(f"{counts[key]:,} {wording}" for key, wording in wordings.items() if counts[key])
        for wordings in (_DROPPED, _LEFT_OUT)
    )
    rates = [
        f"{key.removeprefix('rate: ')} ({counted(patients, 'patient')})"
        for key, patients in counts.most_common()
        if key.startswith("rate: ")
    ]
    sentences = [f"Source rates: {listing(rates, 6)}."] if rates else []
    if dropped:
        sentences.append(f"Samples dropped: {dropped}.")
    if conflicts := counts["conflicting"]:
        sentences.append(f"Repeated times with different values: {conflicts:,}; the lower median was kept.")
    sentences.append(
        f"Windows kept: {counts['windows']:,}" + (f"; left out: {left_out}." if left_out else ".")
    )
    if patients := counts["patients without windows"]:
        sentences.append(f"Patients without a usable window: {patients:,}; a shorter --window may fit them.")
    return sentences
