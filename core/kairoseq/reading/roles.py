"""Resolve the column options against a sample sheet."""

import pandas as pd

from kairoseq.dataset import Columns
from kairoseq.errors import InputError
from kairoseq.reading.cells import header_key, is_number
from kairoseq.reading.sheet import Sheet
from kairoseq.settings import StudySettings


class ColumnFinder:
    """Collects what is wrong with the options, so that all of it is reported at once."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.problems: list[str] = []

    def one(self, option: str, typed: str | None) -> str | None:
        try:
            return self._sheet.column(typed) if typed else None
        except InputError as error:
            self.problems.append(f"--{option}: {error}")
            return None

    def many(self, option: str, typed: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.one(option, name) for name in typed))))

    def roles(self, settings: StudySettings) -> Columns:
        subject, time, trait, nested_in = (
            self.one(option, getattr(settings, option.replace("-", "_")))
            for option in ("subject", "time", "trait", "nested-in")
        )
        groups = self.many("group", settings.group)
        categorical = self.many("categorical", settings.categorical)
        numeric = self.many("numeric", settings.numeric)
        covariates = self.many("covariate", settings.covariate) + categorical + numeric
        covariates = tuple(dict.fromkeys(covariates))
        self.problems += [
            f"The column '{name}' is given as both --categorical and --numeric. Choose one."
            for name in categorical
            if name in numeric
        ]
        roles: dict[str, tuple[str | None, ...]] = {
            "subject": (subject,),
            "time": (time,),
            "group": groups,
            "trait": (trait,),
            "nested-in": (nested_in,),
            "covariate": covariates,
        }
        taken: dict[str, str] = {}
        for option, names in roles.items():
            self.problems += [
                f"The column '{name}' is given as both --{taken[name]} and --{option}. Give "
                "each column one role."
                for name in names
                if name and taken.setdefault(name, option) != option
            ]
        return Columns(
            subject=subject,
            time=time,
            group=" × ".join(groups) or None,
            covariates=covariates,
            crossed=groups if len(groups) > 1 else (),
            trait=trait,
            nested_in=nested_in,
        )


def find_edesign(table: pd.DataFrame, ids: str, columns: Columns) -> tuple[str, ...] | None:
    """maSigPro's design table: the time column, then the 0/1 series that follow the replicates."""
    taken = {ids, *columns.in_use} - {columns.time}
    names = [name for name in table if name not in taken]
    if columns.group or len(names) < 3 or columns.time not in (None, names[0]):
        return None
    time, replicate, *series = names
    member = table[series] == "1"
    indicators = table[series].isin(["0", "1"]).all(axis=None) and member.any().all()
    if not (indicators and member.any(axis=1).all() and all(map(is_number, table[time]))):
        return None
    conditions = table.groupby([time, *series])[replicate].nunique()
    if header_key(replicate).startswith("rep") or (conditions == 1).all():
        return (time, *series)
    return None
