"""What a report is made of. All text is plain: the HTML and PDF writers escape it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from kairoseq.questions import Question
from kairoseq.report.lookup import Tally
from kairoseq.report.marks import Key, Plot


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    to_copy: bool = False  # meant for the user's own paper


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Verdict:
    sentences: Sequence[str]


@dataclass(frozen=True)
class Notice:
    title: str
    items: Sequence[str]
    warning: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    figures: int = 0  # this many columns at the right hold numbers
    # Where each row leads: an `address`, or a `question` with perhaps a `source` and a `name`.
    links: Sequence[Mapping[str, str]] = ()
    folded: bool = True  # on a screen, if it is long


@dataclass(frozen=True)
class Answers:
    """The main questions, each with its number of genes."""

    items: Sequence[tuple[Question, Tally]]


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    caption: str
    describe: Callable[[], Plot]
    paper_only: bool = False  # on a screen, the gene table draws it
    # For each column of the sheet: the samples' colours, and the key.
    colourings: Mapping[str, tuple[list[str], Sequence[Key]]] = field(default_factory=dict)


@dataclass(frozen=True)
class GeneTables:
    """Every gene on a screen; on paper, these extracts."""

    extracts: Sequence[Heading | Table]


@dataclass(frozen=True)
class AcrossParts:
    """On a screen, any gene in every part."""


Block = (
    AcrossParts | Heading | Text | Code | Verdict | Notice | Table | Answers | Picture | GeneTables
)


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]
    noun: str = "gene"

    @property
    def pictures(self) -> list[Picture]:
        blocks = (block for section in self.sections for block in section.blocks)
        return [block for block in blocks if isinstance(block, Picture)]
