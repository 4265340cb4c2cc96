"""One label, typed in several ways."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from kairoseq.dataset import folded
from kairoseq.errors import listing

# `+`, `/` and a final `-` mean something, as in `CD4-` or `+/-`; stops and spaces do not.
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\s\d_.,;:\"]")
_JOINING_DASH = re.compile(r"(?<=\w) ?[-\u2010-\u2015] ?(?=\w)")
_ALLELES = re.compile(r"(?:([a-z])\1[ /]?)+|(\w+)/\2")  # `Aa`, `AaBb`, `Ob/ob`


@dataclass
class Respelling:
    cells: pd.Series
    merged: list[list[str]] = field(default_factory=list)  # the spelling that is kept comes first
    doubtful: list[pd.Series] = field(default_factory=list)  # cells that may or may not be alike

    def merge(self, alike: pd.Series) -> None:
        usage = alike.value_counts()
        spellings = sorted(usage.index, key=lambda each: (-usage[each], len(each), each))
        self.cells = self.cells.replace(spellings[1:], spellings[0])
        self.merged.append(spellings)

    @property
    def notes(self) -> list[str]:
        sets = "; ".join(map(listing, self.merged[:4])) + "; and more" * (len(self.merged) > 4)
        return [f"In '{self.cells.name}', these are taken as one: {sets}."] * bool(self.merged)


def respell_levels(cells: pd.Series, *, signed: bool = False) -> Respelling:
    """`signed` labels are times, in which a dash or a comma beside a number may change it."""
    result = Respelling(cells)
    for alike in _alike(cells, signed):
        spellings = set(alike)
        exact = {" ".join(unicodedata.normalize("NFKC", each).split()) for each in spellings}
        alleles = len(exact) > 1 and _ALLELES.fullmatch(folded(alike.iloc[0]))
        has_sign = {bool(re.search(r"(?<!\d)-\d", each)) for each in spellings}
        only_levels = len(exact) > 1 and len(alike) == len(cells) and len(alike.iloc[0]) < 3
        if alleles or only_levels or len(has_sign) > 1:
            result.doubtful.append(alike)
        else:
            result.merge(alike)
    return result


def respell_subjects(cells: pd.Series, occasion: pd.Series) -> Respelling:
    """`M1.` is `M1` if it fills its gaps. With a whole course of its own, it is another subject."""
    result = Respelling(cells)
    usual = occasion.groupby(cells).nunique().median()
    for alike in _alike(cells, signed=False):
        occasions = occasion[alike.index].groupby(alike).nunique()
        if occasions.sum() == occasion[alike.index].nunique():
            result.merge(alike)
        elif occasions.min() <= usual / 2:
            result.doubtful.append(alike)
    return result


def _alike(cells: pd.Series, signed: bool) -> Iterator[pd.Series]:
    keys = {label: _key(label, signed) for label in cells.unique()}
    if len(set(keys.values())) < len(keys):
        sets = (alike for _, alike in cells.groupby(cells.map(keys), sort=False))
        yield from (alike for alike in sets if alike.nunique() > 1)


def _key(label: str, signed: bool) -> str:
    text = folded(label)
    if signed and re.search(r"\d", text):
        return text.replace(" ", "") if "-" not in text else text
    text = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text))
    if re.fullmatch(r"[-+]?[.,]\d+", text):
        return text
    tokens = _TOKEN.findall(_JOINING_DASH.sub(" ", text).replace("\u200b", ""))
    return " ".join(re.sub(r"^0+(?=\d)|\.0+$", "", token) for token in tokens) or text
