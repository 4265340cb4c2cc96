"""Colours that readers with any common colour-vision deficiency can tell apart."""

from dataclasses import asdict, dataclass
from functools import cached_property

# Okabe and Ito's palette without its pale yellow and black, then colours from Paul Tol's.
_ON_LIGHT = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#332288", "#999933", "#882255", "#777777"),
)
_ON_DARK = (
    *("#3d9be0", "#e69f00", "#1fbf90", "#dd92bb", "#f0762b", "#9ad6f7"),
    *("#9c8fea", "#c4c455", "#d1568f", "#aaaaaa"),
)
# Viridis (van der Walt and Smith), without the ends that vanish on dark or on white.
_SHADES = ("#5b3a8c", "#414d8f", "#31688e", "#26828e", "#1f9e89", "#35b779", "#6ece58", "#c2d92b")
# Unlike any of the first groups' colours, so that a direction is not read as a group.
UP = "#d6404e"
DOWN = "#6a5acd"


@dataclass(frozen=True)
class Theme:
    dark: bool
    paper: str
    ink: str
    muted: str  # secondary text and axis lines
    faint: str  # guide lines
    neutral: str  # marks that stand for no group and no direction
    middle: str  # zero in a heat map
    up: str = UP
    down: str = DOWN

    @cached_property
    def colours(self) -> dict[str, str]:
        """Every colour that a mark can name."""
        named = {name: value for name, value in asdict(self).items() if name != "dark"}
        named |= {series(n): c for n, c in enumerate(_ON_DARK if self.dark else _ON_LIGHT)}
        return named | {shade(n / (len(_SHADES) - 1)): c for n, c in enumerate(_SHADES)}


LIGHT = Theme(False, "#ffffff", "#1f2933", "#5f6b7a", "#e3e7ec", "#b4bcc6", "#f7f7f7")
DARK = Theme(
    True, "#1e2227", "#e6e9ed", "#a3adba", "#363c44", "#626c78", "#2b3138", "#ef6470", "#9488ea"
)
SERIES = len(_ON_LIGHT)


def series(number: int) -> str:
    """The name of a group's colour, by the group's place in the study's list."""
    return f"series{number % SERIES}"


def shade(share: float) -> str:
    """The name of a colour from purple at 0 to yellow at 1, for values that have an order."""
    return f"shade{round(share * (len(_SHADES) - 1))}"
