"""Records from a store or a table of features, and the site of each patient."""

import logging
from typing import Any

import pandas as pd

from hcts.clustering.table import FeatureTable
from hcts.errors import HctsError
from hcts.screening.windows import signals_of
from hcts.sepsis.records import Records
from hcts.tables import TableSource
from hcts.wording import listing

log = logging.getLogger(__name__)

ONE_SITE, UNKNOWN_SITE = "all", "unknown"


def read_records(
    table: FeatureTable,
    needed: list[str],
    wanted: list[str],
    patients: TableSource | None,
    times: dict[str, Any],
) -> Records:
    """The windows with the `needed` columns, and with those of the `wanted` ones that can be had."""
    store = table.store
    if store and store.settings["sample"]:
        raise HctsError(
            f"{table.name} has one window a day, too few for hourly risk; extract without --sample."
        )
    stored = table.select(needed) + [name for name in wanted if name in table.features and name not in needed]
    keys = table.keys.drop(columns=table.keys.filter(regex="_longest_gap$").columns)
    frame = keys.join(pd.DataFrame(table.matrix(stored), columns=stored, copy=False))
    # Unless asked, `extract` pairs SpO2 with HR but not with the pulse rate.
    if store and (
        absent := [name for name in wanted if name not in frame and signals_of(name, store.signals)]
    ):
        from hcts.extraction import recompute

        log.info(
            "Computing %s from the store's inputs; extract them too, to save this time.", listing(absent)
        )
        try:
            frame = frame.join(recompute(store, absent))
        except HctsError as error:
            log.warning("The comparators that need them are left out. %s", error)
    return Records(frame, table.name, patients, **times)


def sites_of(records: Records, column: str | None, ids: pd.Index | None = None) -> pd.Series:
    """The site of each of these ids, by default those with windows, as text."""
    ids = records.ids if ids is None else ids
    if (column := column or records.column_of("site")) is None:
        return pd.Series(ONE_SITE, ids)
    sites = records.fact(column, ids).convert_dtypes()  # site 1 stays 1 beside an empty cell
    return sites.astype(str).where(sites.notna(), UNKNOWN_SITE)
