"""The sites, subgroups and other diagnoses by which an evaluation is broken down."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from hcts.screening.labels import CASE, CONTROL, UNLABELLED, event_distances
from hcts.sepsis.episodes import Episodes, Rule
from hcts.sepsis.records import Records
from hcts.sepsis.sources import ONE_SITE, sites_of
from hcts.sepsis.timeline import Timeline
from hcts.tables import TableSource, find_column
from hcts.trajectories.inputs import group_values

CROSS_VALIDATED = " (cross-validated)"


class Site(NamedTuple):
    """`patients` and `hours` are masks over all of the records'; `timeline` has only this site's."""

    name: str
    is_training: bool
    patients: np.ndarray
    hours: np.ndarray
    timeline: Timeline


def split_sites(episodes: Episodes, seen: np.ndarray, column: str | None) -> list[Site]:
    """The patients of each site, with those who were `seen` in training apart, and first."""
    records, timeline = episodes.records, Timeline.of(episodes)
    site = sites_of(records, column).to_numpy(str)
    number = timeline.episodes["number"].to_numpy()
    episode_site = sites_of(records, column, pd.Index(timeline.episodes["patient"])).to_numpy(str)
    # An episode without recordings goes with the training patients of its site, if there are any.
    episode_seen = np.where(number >= 0, seen[number], np.isin(episode_site, site[seen]))
    sites = []
    for is_training in (True, False):
        for name in np.unique(site[episodes.known & (seen == is_training)]).tolist():
            patients = episodes.known & (site == name) & (seen == is_training)
            hours = patients[timeline.patient]
            own = timeline.only(hours, (episode_site == name) & (episode_seen == is_training))
            sites.append(
                Site(_label(name, is_training, name in site[seen]), is_training, patients, hours, own)
            )
    return sites


def _label(site: str, is_training: bool, was_trained_on: bool) -> str:
    if site == ONE_SITE:
        return f"training patients{CROSS_VALIDATED}" if is_training else "new patients"
    return site + (CROSS_VALIDATED if is_training else " (new patients)" * was_trained_on)


def subgroups(episodes: Episodes, request: str) -> tuple[str, pd.Series, bool]:
    """For `COLUMN` or `COLUMN:CUTS`: the column, the group of each patient or episode, and if of episodes."""
    column, _, cuts = request.partition(":")
    countable = episodes.countable().reset_index(drop=True)
    own = None if episodes.records.column_of(column) else find_column(countable, column, required=False)
    values = episodes.records.fact(column).reset_index(drop=True) if own is None else countable[own]
    return column, pd.Series(group_values(values, column, cuts)), own is not None


def hours_by_group(
    timeline: Timeline, groups: pd.Series, of_episodes: bool
) -> Iterator[tuple[str, np.ndarray]]:
    """A group of patients has all their hours. A kind of episode has its cases, and everybody's controls."""
    for group in groups.cat.categories:
        members = groups.index[groups == group]
        if of_episodes:
            yield str(group), np.isin(timeline.episode, members) | (timeline.state == CONTROL)
        else:
            yield str(group), np.isin(timeline.patient, members)


def read_diagnoses(records: Records, source: TableSource) -> dict[str, pd.DataFrame]:
    """For each `diagnosis` in a table, the `number` of each patient with recordings and the `time`."""
    table = records.read(source, "time").drop_duplicates()
    column = find_column(table, "diagnosis", required=False)
    names = table[column].fillna("other").astype(str) if column else pd.Series("other", table.index)
    table = table.assign(number=records.ids.get_indexer(table["patient"]))
    return {name: rows[["number", "time"]] for name, rows in table[table["number"] >= 0].groupby(names)}


def relabel(timeline: Timeline, events: pd.DataFrame, rule: Rule) -> Timeline:
    """The control hours of sepsis, labelled by the same rule for another diagnosis."""
    until, since = event_distances(
        timeline.patient, timeline.time, events["number"], events["time"], inclusive=True
    )
    state = np.where(until < rule.horizon, CASE, CONTROL)
    state[(since <= rule.blackout) | (timeline.state != CONTROL)] = UNLABELLED
    return Timeline.linking(timeline.patient, timeline.time, state, until, events)
