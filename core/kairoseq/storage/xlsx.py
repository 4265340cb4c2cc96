"""Excel's file format, as far as tables of text and numbers need it.

The libraries for it make a Python call for each cell, which takes ten times as long as an analysis.
"""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from kairoseq.errors import InputError
from kairoseq.parallel import chunks
from kairoseq.storage.tsv import kind_of

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_575, 16_384, 32_767  # Excel's limits
_CELLS_AT_ONCE = 20_000
_HEAD = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _LINK = (
    f"{_SCHEMAS}/spreadsheetml/2006/main",
    f"{_SCHEMAS}/officeDocument/2006/relationships",
)
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# Styles 1 and 2 (bold) are text. Without that, Excel turns SEPT2 into a date when it is edited.
_STYLES = (
    f'<styleSheet xmlns="{_MAIN}"><fonts><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    "<borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>"
    '<cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs>'
    + "".join(
        f'<xf numFmtId="{form}" fontId="{font}" fillId="0" borderId="0" xfId="0" '
        'applyNumberFormat="1" applyFont="1"/>'
        for form, font in ((0, 0), (49, 0), (49, 1))
    )
    + '</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
SHEET_START, SHEET_END = f'{_HEAD}<worksheet xmlns="{_MAIN}">', "</worksheet>"
_FROZEN = (
    '<sheetViews><sheetView workbookViewId="0"><pane xSplit="1" ySplit="1" topLeftCell="B2" '
    'activePane="bottomRight" state="frozen"/></sheetView></sheetViews>'
)
# What XML cannot hold is spelt _x0007_, so such a spelling in the text must be spelt too.
_UNSPEAKABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def sheet_path(number: int) -> str:
    return f"xl/worksheets/sheet{number}.xml"


def package(names: Sequence[str]) -> dict[str, str]:
    """Every part of a workbook but its sheets."""
    numbers = range(1, len(names) + 1)

    def links(*targets: tuple[str, str]) -> str:
        listed = "".join(
            f'<Relationship Id="rId{n}" Type="{_LINK}/{kind}" Target="{target}"/>'
            for n, (kind, target) in enumerate(targets, 1)
        )
        return (
            f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'
        )

    kinds = {"xl/workbook.xml": "sheet.main", "xl/styles.xml": "styles"}
    kinds |= {sheet_path(n): "worksheet" for n in numbers}
    types = "".join(
        f'<Override PartName="/{path}" ContentType="{_TYPE}.{kind}+xml"/>'
        for path, kind in kinds.items()
    )
    sheets = "".join(
        f'<sheet name="{escape(name)}" sheetId="{n}" r:id="rId{n}"/>'
        for n, name in enumerate(names, 1)
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default '
        'Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINK}"><bookViews><workbookView/>'
        f"</bookViews><sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": links(
            *(("worksheet", f"worksheets/sheet{n}.xml") for n in numbers), ("styles", "styles.xml")
        ),
        "xl/styles.xml": _STYLES,
    }
    return {path: _HEAD + text for path, text in parts.items()}


def write_xlsx(names: Sequence[str], tables: Iterable[pd.DataFrame], path: Path) -> None:
    parts = ((name, [text.encode()]) for name, text in package(names).items())
    known: dict[object, bytes] = {}  # the same ids stand in every sheet
    sheets = ((sheet_path(n), _sheet(table, known)) for n, table in enumerate(tables, 1))
    _write_zip(path, (entry for entries in (parts, sheets) for entry in entries))


def _sheet(table: pd.DataFrame, known: dict[object, bytes]) -> Iterator[bytes]:
    if len(table) > MOST_ROWS or table.shape[1] > MOST_COLUMNS:
        raise InputError(_TOO_LARGE)
    kinds = [kind_of(dtype) for dtype in table.dtypes]
    widths = "".join(
        f'<col min="{n}" max="{n}" width="{24 if kind == "text" else 12}" customWidth="1"/>'
        for n, kind in enumerate(kinds, 1)
    )
    whole = f"A1:{_column_name(len(kinds))}{len(table) + 1}"
    yield f'{SHEET_START}<dimension ref="{whole}"/>{_FROZEN}<cols>{widths}</cols>'.encode()
    yield b"<sheetData><row>%b</row>" % b"".join(_text(str(name), 2) for name in table.columns)
    # Neighbouring numeric columns are formatted together, as one field of the row.
    fields: list[np.ndarray | list[bytes]] = []
    for kind, run in groupby(range(len(kinds)), kinds.__getitem__):
        block = table.iloc[:, list(run)]
        if kind in ("text", "boolean"):
            fields += [_cells(column.tolist(), kind, known) for _, column in block.items()]
        else:
            fields.append(block.to_numpy(np.float64, na_value=np.nan))
    step = len(fields) + 2
    for rows in chunks(len(table), 1 + _CELLS_AT_ONCE // len(kinds)):
        count = len(fields[0][rows])
        pieces = [b"<row>"] * (count * step)
        for at, field in enumerate(fields, 1):
            pieces[at::step] = field[rows] if isinstance(field, list) else _numbers(field[rows])
        pieces[step - 1 :: step] = [b"</row>"] * count
        yield b"".join(pieces)
    yield f'</sheetData><autoFilter ref="{whole}"/>{SHEET_END}'.encode()


def _cells(values: list[object], kind: str, known: dict[object, bytes]) -> list[bytes]:
    if kind == "boolean":
        return [b'<c t="b"><v>%d</v></c>' % bool(value) for value in values]
    for value in set(values).difference(known):
        known[value] = b"<c/>" if pd.isna(value) else _text(str(value), 1)
    return [known[value] for value in values]


def _text(text: str, style: int) -> bytes:
    text = _UNSPEAKABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:LONGEST_TEXT])
    tag = '<t xml:space="preserve">' if text != text.strip() else "<t>"
    return f'<c t="inlineStr" s="{style}"><is>{tag}{escape(text, False)}</t></is></c>'.encode()


def _numbers(block: np.ndarray) -> list[bytes]:
    json = orjson.dumps(np.ascontiguousarray(block), option=orjson.OPT_SERIALIZE_NUMPY)
    cells = (b"<c><v>%b</v></c>" % json[2:-2]).replace(b"],[", b"</v></c>\n<c><v>")
    cells = cells.replace(b",", b"</v></c><c><v>")
    if np.isfinite(block).all():
        return cells.split(b"\n")
    rows = cells.replace(b"<v>null</v>", b"").split(b"\n")
    for row, column in np.argwhere(np.isinf(block)):  # neither JSON nor Excel has infinity
        own = rows[row].split(b"</c>")
        own[column] = _text("Inf" if block[row, column] > 0 else "-Inf", 1).removesuffix(b"</c>")
        rows[row] = b"</c>".join(own)
    return rows


def _column_name(number: int) -> str:
    return _column_name((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


_TOO_LARGE = "These tables are too large for a workbook. Leave out --xlsx: the .tsv files hold all."


def _write_zip(path: Path, entries: Iterable[tuple[str, Iterable[bytes]]]) -> None:
    """zipfile cannot be given another compressor, and zlib is five times slower than ISA-L."""
    from isal import isal_zlib

    directory = []
    with path.open("wb") as file:
        for name, pieces in entries:
            start, checksum, size = file.tell(), 0, 0
            file.seek(content := start + 30 + len(name))
            compressor = isal_zlib.compressobj(1, wbits=-15)
            for piece in pieces:
                checksum, size = isal_zlib.crc32(piece, checksum), size + len(piece)
                file.write(compressor.compress(piece))
            file.write(compressor.flush())
            end = file.tell()
            if max(size, end) >= 2**32 - 1:
                raise InputError(_TOO_LARGE)
            # Version 2.0, deflated, dated 1980 so that the same tables give the same file.
            about = struct.pack(
                "<5H3I2H", 20, 0, 8, 0, 33, checksum, end - content, size, len(name), 0
            )
            file.seek(start)
            file.write(b"PK\3\4" + about + name.encode())
            file.seek(end)
            place = struct.pack("<3H2I", 0, 0, 0, 0, start)
            directory.append(b"PK\1\2\x14\0" + about + place + name.encode())
        listing, count = b"".join(directory), len(directory)
        ending = struct.pack("<4H2IH", 0, 0, count, count, len(listing), file.tell(), 0)
        file.write(listing + b"PK\5\6" + ending)
