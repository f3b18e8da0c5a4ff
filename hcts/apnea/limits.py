"""The shortest things that the detector reports, in seconds. The models must allow for them."""

SHORTEST_STRETCH = 90.0  # of usable time
SHORTEST_EVENT = 10.0
MERGE_PAUSES_WITHIN = 3.0
SHORTEST_BRADYCARDIA = 3.5  # two samples of a monitor, allowing for jitter in their times
MERGE_BRADYCARDIAS_WITHIN = 10.0
