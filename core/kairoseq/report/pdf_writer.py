"""The report as a document for paper."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, KeepTogether, Paragraph, Spacer

from kairoseq.progress import Progress, Stage
from kairoseq.report import document as parts
from kairoseq.report.directions import directions
from kairoseq.report.figures import draw
from kairoseq.report.figures.files import one_at_a_time
from kairoseq.report.figures.pdf_fonts import BOLD, MONO, REGULAR, register_fonts, runs
from kairoseq.report.figures.pdf_page import draw_on_page
from kairoseq.report.marks import PAGE_WIDTH
from kairoseq.report.palette import DOWN, LIGHT, UP

DPI = 240
MARGIN, FRAME_PADDING = 46, 6  # points
WIDTH = A4[0] - 2 * (MARGIN + FRAME_PADDING)
TALLEST_PICTURE = A4[1] - 2 * MARGIN - 130
ACCENT, WASH = "#00629b", "#f5f7f9"


def _style(font: str, size: float, colour: str = LIGHT.ink, **more: Any) -> ParagraphStyle:
    settings = {"fontName": font, "fontSize": size, "leading": 1.42 * size, "textColor": colour}
    return ParagraphStyle("", **settings | more)


TITLE = _style(BOLD, 20)
SUBTITLE = _style(REGULAR, 9.5, LIGHT.muted)
SECTION = _style(BOLD, 14, spaceBefore=4, spaceAfter=6)
HEADING = _style(BOLD, 9.5, spaceBefore=13, spaceAfter=3)
BODY = _style(REGULAR, 8.8, spaceAfter=6)
LEAD = _style(REGULAR, 9.8, spaceAfter=9)
CAPTION = _style(REGULAR, 7.8, LIGHT.muted, spaceAfter=3)
CODE = _style(MONO, 7.8, spaceAfter=6)
CELL, HEADER = _style(REGULAR, 7.8), _style(BOLD, 7.8)
FIGURE, FIGURE_HEADER = _style(REGULAR, 7.8, alignment=2), _style(BOLD, 7.8, alignment=2)
COUNT = _style(BOLD, 16, ACCENT, alignment=2, leading=19)
UNIT = _style(REGULAR, 7.8, LIGHT.muted, alignment=2)


@one_at_a_time()
def write(document: parts.Document, path: Path, progress: Progress) -> None:
    register_fonts()
    with progress.stage("Writing the PDF report", len(document.pictures) + 1) as stage:
        story = [_text(document.title, TITLE), _text(document.subtitle, SUBTITLE)]
        for section in document.sections:
            if not section.blocks:
                continue
            rule = platypus.HRFlowable("100%", 1.2, color=LIGHT.ink, spaceBefore=20)
            title = _text(section.title, SECTION)
            title.bookmark = section.name
            story += [platypus.CondPageBreak(330), rule, title]
            story += _flowables(section.blocks, document.noun, stage)
        margins = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
        about = {"title": document.title, "author": "", "creator": "kairoseq", "lang": "en"}
        template = _Template(str(path), invariant=True, initialFontName=REGULAR, **margins, **about)
        template.build(story, onFirstPage=_footer, onLaterPages=_footer)


class _Template(platypus.SimpleDocTemplate):
    def afterFlowable(self, flowable: Flowable) -> None:
        if name := getattr(flowable, "bookmark", None):
            self.canv.bookmarkPage(name)
            self.canv.addOutlineEntry(flowable.getPlainText(), name)


def _footer(canvas: Any, template: _Template) -> None:
    canvas.setFont(REGULAR, 7)
    canvas.setFillColor(LIGHT.muted)
    canvas.drawString(MARGIN + FRAME_PADDING, 28, f"kairoseq · {template.title}")
    canvas.drawRightString(MARGIN + FRAME_PADDING + WIDTH, 28, str(template.page))


def _text(text: str, style: ParagraphStyle) -> Paragraph:
    return Paragraph(_marked(text, style.fontName), style)


def _marked(text: str, font: str) -> str:
    return "".join(
        escape(piece) if own == font else f'<font name="{own}">{escape(piece)}</font>'
        for own, piece in runs(text, font)
    )


def _flowables(blocks: Sequence[parts.Block], noun: str, stage: Stage) -> Iterator[Flowable]:
    for block in blocks:
        match block:
            case parts.Heading(text):
                yield platypus.CondPageBreak(110)
                yield _text(text, HEADING)
            case parts.Text(text):
                yield _text(text, BODY)
            case parts.Code(text):
                yield _text(text, CODE)
            case parts.Verdict(sentences):
                yield _text(" ".join(sentences), LEAD)
            case parts.Notice():
                yield _notice(block)
            case parts.Table():
                yield _table(block)
            case parts.Answers():
                yield _answers(block, noun)
            case parts.GeneTables(extracts):
                yield _text(directions().full_tables, BODY)
                yield from _flowables(extracts, noun, stage)
            case parts.Picture():
                yield _picture(block, stage)
                stage.heartbeat()


def _grid(rows: list[list[Any]], widths: Sequence[float], *style: Any, **more: Any) -> Flowable:
    look = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("FONT", (0, 0), (-1, -1), REGULAR), *style]
    return platypus.Table(rows, widths, style=look, splitInRow=1, spaceAfter=7, **more)


def _everywhere(command: str, *values: Any) -> tuple[Any, ...]:
    return (command, (0, 0), (-1, -1), *values)


def _notice(notice: parts.Notice) -> Flowable:
    rows = [[_text(notice.title, HEADER)], *([_text(item, CELL)] for item in notice.items)]
    return _grid(
        rows,
        [WIDTH],
        _everywhere("BACKGROUND", "#fff7e6" if notice.warning else WASH),
        _everywhere("LINEBEFORE", 2.5, "#e69f00" if notice.warning else LIGHT.neutral),
        _everywhere("LEFTPADDING", 9),
        _everywhere("TOPPADDING", 0),
        ("TOPPADDING", (0, 0), (0, 0), 5),
        ("BOTTOMPADDING", (0, -1), (0, -1), 6),
    )


def _table(table: parts.Table) -> Flowable:
    style = [
        _everywhere("LINEBELOW", 0.4, LIGHT.faint),
        _everywhere("TOPPADDING", 2),
        _everywhere("BOTTOMPADDING", 2.5),
        ("LEFTPADDING", (0, 0), (0, -1), 0),
    ]
    if table.header:
        wide = 14 + 5 * max(len(row[-1]) for row in [table.header, *table.rows, ["-" * 8]])
        words, wide = len(table.header) - table.figures, min(wide, 0.75 * WIDTH / table.figures)
        lengths = [  # a long name cannot be wrapped, and a list can
            2 + max(len(row[at]) + 2 * len(max(row[at].split(" "), key=len)) for row in table.rows)
            for at in range(words)
        ]
        widths = [(WIDTH - wide * table.figures) * length / sum(lengths) for length in lengths]
        widths += [wide] * table.figures
        styles = [CELL] * words + [FIGURE] * table.figures
        header = [
            list(map(_text, table.header, [HEADER] * words + [FIGURE_HEADER] * table.figures))
        ]
        style.append(("LINEBELOW", (0, 0), (-1, 0), 0.6, LIGHT.muted))
    elif len(table.rows[0]) == 1:
        widths, styles, header = [WIDTH], [CELL], []
    else:
        widths, styles, header = [105, WIDTH - 105], [HEADER, CELL], []
    rows = [list(map(_text, row, styles)) for row in table.rows]
    return _grid(header + rows, widths, *style, repeatRows=len(header))


def _answers(answers: parts.Answers, noun: str) -> Flowable:
    rows = []
    for question, (total, up, down) in answers.items:
        detail = (
            f'<font color="{UP}">▲ {up:,} up</font> &nbsp;<font color="{DOWN}">▼ {down:,} down'
            f"</font> &nbsp;{_marked(question.direction, REGULAR)}"
            if total
            else f"No {noun} is significant."
        )
        count = [_text(f"{total:,}", COUNT), _text(noun + "s" * (total != 1), UNIT)]
        rows.append([count, [_text(question.text, _style(BOLD, 9)), Paragraph(detail, CAPTION)]])
    return _grid(
        rows,
        [82, WIDTH - 82],
        _everywhere("VALIGN", "MIDDLE"),
        _everywhere("BOX", 0.6, LIGHT.faint),
        _everywhere("LINEBELOW", 0.6, LIGHT.faint),
        _everywhere("TOPPADDING", 6),
        _everywhere("BOTTOMPADDING", 6),
    )


class _Drawing(Flowable):
    def __init__(self, picture: parts.Picture, stage: Stage) -> None:
        super().__init__()
        self.hAlign, self._figure, self._stage = "CENTER", draw(picture.describe()), stage
        width, height = self._figure.get_size_inches()
        self._scale = min(WIDTH / PAGE_WIDTH, TALLEST_PICTURE / height)
        self.width, self.height = width * self._scale, height * self._scale

    def draw(self) -> None:
        self.canv.scale(self._scale / 72, self._scale / 72)
        draw_on_page(self._figure, self.canv, DPI)
        self._stage.advance()


def _picture(picture: parts.Picture, stage: Stage) -> Flowable:
    words = [_text(picture.title, HEADING), _text(picture.caption, CAPTION)] * bool(picture.title)
    return KeepTogether([*words, _Drawing(picture, stage), Spacer(0, 2)])
