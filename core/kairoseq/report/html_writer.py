"""The report as one web page that needs no other file and no network. The browser draws it."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from zlib import crc32

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from kairoseq.report import lookup, marks, selection, spreadsheet
from kairoseq.report.document import Document, Picture
from kairoseq.report.packing import Packed, as_json, pack_plot, plain
from kairoseq.report.palette import DARK, LIGHT
from kairoseq.storage import xlsx

LARGEST_BYTES = 9_900_000
_DATA_SLOT = b"<!--study-->"  # user text cannot spell this: its "<" is escaped
_SCRIPTS = ("scene", "drawing", "tables", "figure", "source", "explorer", "parts", "page")


def write(document: Document, pack: Callable[[int], Packed], path: Path) -> None:
    """`pack` gives the genes' data, within so many bytes."""
    environment = Environment(
        optimized=False,  # it takes longer than the one rendering
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.from_string(_asset("report.html")).render(
        document=document,
        style=Markup(_asset("report.css")),
        script=Markup("\n".join(_asset(f"{name}.js") for name in _SCRIPTS)),
    )
    before, after = page.encode().split(_DATA_SLOT)
    pictures = {each.name: _picture(each) for each in document.pictures if not each.paper_only}
    # The id tells this report's entries in the browser's history from those of one it replaced.
    data = _shared_rules() | {"pictures": pictures, "id": crc32(before)}
    room = LARGEST_BYTES - len(before) - len(after) - len(as_json(data))
    with path.open("wb") as file:
        file.writelines([before, as_json(data | pack(room)), after])


def _picture(picture: Picture) -> Packed:
    colourings = [
        {"column": column, "colours": colours, "keys": plain(keys)}
        for column, (colours, keys) in picture.colourings.items()
    ]
    plot = picture.describe()
    cast = {"samples": plot.cast.samples, "paths": plot.cast.paths}
    return {"plot": pack_plot(plot) | {"cast": cast}, "colourings": colourings}


def _shared_rules() -> Packed:
    """What the script must do just as Python does."""
    workbook = {
        "parts": xlsx.package(["table"]),
        "sheet": xlsx.sheet_path(1),
        "start": f"{xlsx.SHEET_START}<sheetData>",
        "end": f"</sheetData>{xlsx.SHEET_END}",
    }
    return {
        "colours": {"light": LIGHT.colours, "dark": DARK.colours},
        "callouts": {"distances": marks.CALLOUT_DISTANCES, "directions": marks.CALLOUT_DIRECTIONS},
        "names": {
            "versioned": lookup.VERSIONED,
            "around": selection.AROUND_A_NAME,
            "separators": selection.SEPARATORS,
        },
        "spreadsheet": {
            "formula": spreadsheet.FORMULA,
            "dateOrNumber": spreadsheet.DATE_OR_NUMBER,
            "textCell": spreadsheet.TEXT_CELL,
            "workbook": workbook,
        },
    }


def _asset(name: str) -> str:
    return files("kairoseq.report").joinpath("assets", name).read_text(encoding="utf-8")
