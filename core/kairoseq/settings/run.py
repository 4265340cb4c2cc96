"""Options of `run`."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field

from kairoseq.settings.fields import CommaList, Texts
from kairoseq.settings.ignored import MethodSettings

Correlation = Literal["car1", "unstructured", "exchangeable", "independent"]


class RunSettings(MethodSettings):
    """Tests of group, time and their interaction."""

    method: Literal["moderated", "rmrnaseq"] = Field(
        "moderated", description="Our default, or the published rmRNAseq method."
    )
    correlation: Correlation | None = Field(
        None, description="Correlation between a subject's samples, for rmrnaseq. Default: car1."
    )
    time_positions: CommaList = Field(
        ("estimate",),
        description="Where visits lie for the correlation: estimate, observed, or one number for "
        "each visit, such as 0.26,0.52,1,0.",
    )
    time_model: Literal["auto", "factor", "spline"] = Field(
        "auto", description="A mean for each visit, or a smooth curve. Auto chooses by the design."
    )
    spline_df: int = Field(3, ge=1, le=20, description="Degrees of freedom of the spline in time.")
    formula: str | None = Field(
        None, description="For experts: the mean model, such as '~ group * time + age'."
    )
    contrast: Texts = Field(
        (), description="A further comparison, as NAME=EXPRESSION; may be repeated."
    )
    consecutive: bool = Field(False, description="Also compare each visit with the one before.")
    all_pairs: bool = Field(
        False, description="Compare every pair of groups, not only each with the reference."
    )
    randomised: bool = Field(
        False,
        description="The groups were drawn by lot and still alike at the first visit: adjust "
        "their differences for it.",
    )
    period: float | None = Field(
        None, gt=0, description="Look for rhythms of this period, in the time column's unit."
    )
    min_lfc: float = Field(
        0.0, ge=0, le=10, description="Test contrasts against this absolute log2 fold change."
    )

    @property
    def has_formula(self) -> bool:
        return bool(self.formula and self.formula.strip())

    def method_defaults(self) -> dict[str, Any]:
        if self.method == "rmrnaseq":
            normalise = "upper-quartile" if self.values_are_counts else "none"
            return {"normalise": normalise, "adjust": "storey", "correlation": "car1"}
        return super().method_defaults()

    def inapplicable(self) -> Iterator[tuple[str, str]]:
        yield from super().inapplicable()
        if self.method == "moderated":
            yield (
                "correlation",
                "the default method learns each gene's correlation from the data. Leave it out, or "
                "use --method=rmrnaseq.",
            )
        elif self.correlation in ("exchangeable", "independent"):
            yield "time_positions", f"an {self.correlation} correlation ignores time. Leave it out."
        if self.time_model == "factor":
            yield "spline_df", "--time-model=factor fits no curve. Leave out one of them."
        if self.has_formula:
            whole = "a formula is the whole model. Leave it out, and write"
            yield "trait", f"{whole} the trait in the formula, as in '~ time * titre'."
            yield "period", f"{whole} sin(2*pi*time/24) + cos(2*pi*time/24) in the formula."
        elif self.period:
            for name in ("time_model", "spline_df", "consecutive", "randomised", "trait"):
                yield name, "--period fits a cosine, which has no visits. Leave out one of them."
