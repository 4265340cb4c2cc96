"""Numbers and plots as the page's script reads them.

A number is a few digits of base 64, so the script reads any one without decoding the rest. Such
noise hardly compresses. The largest code stands for a missing value.
"""

from dataclasses import fields, is_dataclass, replace
from math import ceil, log10
from string import ascii_letters, digits
from typing import Any, get_args

import numpy as np
import orjson
import pandas as pd
from numpy.typing import ArrayLike

from kairoseq.arrays import Floats
from kairoseq.report import marks

Packed = dict[str, Any]
_SIMPLE = {str, int, float, bool, type(None)}
_DIGITS = np.frombuffer(f"{ascii_letters.swapcase()}{digits}+/".encode(), np.uint8)
_PAIRS = np.column_stack([np.repeat(_DIGITS, 64), np.tile(_DIGITS, 64)]).view(np.uint16).ravel()


def as_json(data: object) -> bytes:
    """Safe inside a script element, where "<" could end it."""
    return orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"<", rb"\u003c")


def codes(values: ArrayLike, digits: int = 4) -> Packed:
    """Whole numbers from 0."""
    whole = np.fmin(np.ravel(values), 64**digits - 1).astype(np.int32)
    pairs = _PAIRS[whole] if digits == 2 else _PAIRS[np.column_stack([whole >> 12, whole & 4095])]
    letters = pairs.view(np.uint8).reshape(len(whole), 2 if digits == 2 else 4)[:, -digits:]
    return {"text": letters.tobytes().decode(), "digits": digits}


def decimals(values: Floats, towards_zero: bool = False) -> Packed:
    """To three decimals or more, unless some values are above 130.

    Cut `towards_zero`, a value passes a cut-off of as many decimals just when the exact one does,
    and keeps its sign.
    """
    zero = 64**3 // 2
    reach = max(float(np.abs(values[np.isfinite(values)]).max(initial=0)), 1e-12)
    step = 10.0 ** ceil(log10(reach / (zero - 2)))
    steps = np.abs(values) / step
    steps = np.maximum(np.floor(steps), 1) if towards_zero else np.round(steps)
    return codes(np.sign(values) * steps + zero, 3) | {"step": step, "zero": zero}


def probabilities(values: Floats, figures: int, upwards: bool = False) -> Packed:
    """To 3 or 4 significant figures. Rounded `upwards`, they pass cut-offs as the exact ones do."""
    values = np.clip(values, 1e-290, 1)
    decade = np.floor(np.log10(values))
    first = 10 ** (figures - 1)
    mantissa = values / 10**decade * first
    mantissa = np.maximum(np.ceil(mantissa - 1e-9) if upwards else np.round(mantissa), first)
    carried = mantissa >= 10 * first
    code = -(decade + carried) * 9 * first + np.where(carried, 0, mantissa - first)
    return codes(code, figures) | {"figures": figures}


def pack_plot(plot: marks.Plot) -> Packed:
    """With every limit worked out, and without the cast."""
    panels = [
        replace(
            panel,
            x=replace(panel.x, limits=marks.limits_of(panel, "x")),
            y=replace(panel.y, limits=marks.limits_of(panel, "y")),
        )
        for panel in plot.panels
    ]
    return plain(replace(plot, panels=panels, columns=marks.columns_of(plot), cast=None))  # type: ignore[arg-type]


def plain(value: Any) -> Any:
    """Any part of a plot, in the types of JSON."""
    if type(value) in _SIMPLE:
        return value
    if isinstance(value, marks.Link):
        genes = None if value.genes is None else codes(value.genes)
        return vars(value) | {"genes": genes}
    if isinstance(value, marks.Boxes):
        sides = zip(("left", "right", "bottom", "top"), marks.edges_of(value).T, strict=True)
        value = replace(value, **dict(sides))
    if is_dataclass(value):
        own = {field.name: plain(getattr(value, field.name)) for field in fields(value)}
        return own | ({"kind": type(value).__name__} if type(value) in get_args(marks.Mark) else {})
    if isinstance(value, dict):
        return [[float(place), str(name)] for place, name in value.items()]
    if isinstance(value, np.ndarray | pd.Series | pd.Index | range):
        array = np.asarray(value)
        if array.dtype.kind not in "fiu":
            return array.tolist()
        # Times such as a date in seconds need all their digits.
        short = array.dtype.kind == "f" and not (np.abs(array) > 1e4).any()
        return np.ascontiguousarray(array, np.float32 if short else None)
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value
