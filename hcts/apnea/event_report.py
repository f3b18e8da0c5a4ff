"""The report of a detection."""

from hcts.apnea.event_log import KINDS, EventLog
from hcts.apnea.event_plots import MOST_ROWS, plot_raster
from hcts.apnea.intervals import lengths
from hcts.durations import DAY
from hcts.report import Report
from hcts.simulation import are_simulated


def detection_report(found: EventLog, kind: str | None = None) -> Report:
    name, timelines = KINDS[kind or found.default_kind][0], found.timelines(kind)
    count = sum(len(timeline.events) for timeline in timelines.values())
    days = sum(lengths(timeline.usable).sum() for timeline in timelines.values()) / DAY
    report = Report("Detected events", name.capitalize(), simulated=are_simulated(timelines))
    facts = {"Patients": len(timelines), "Usable hours": f"{24 * days:,.1f}"}
    report.answer(
        f"{count:,} events of {name}, or {count / days:.3g} per usable day."
        if days
        else "No time was usable.",
        "Gaps, dead leads and ventilation count neither as events nor as time without them.",
        facts=facts
        | {f"Events of kind {each}": number for each, number in found.events["kind"].value_counts().items()},
    )
    if found.failures:
        report.warning(f"Files or patients that could not be read, and are left out: {len(found.failures)}.")
    if days:
        report.section("Events by the half hour")
        report.figure(
            plot_raster(found, kind=kind),
            f"A row for each patient, up to the {MOST_ROWS} with most events. Grey: under half is usable.",
            "The number of events in each half hour of each patient",
        )
    return report
