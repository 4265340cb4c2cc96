"""Options of `profiles`."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field

from kairoseq.settings.ignored import MethodSettings

Step = Literal["backward", "forward", "two-ways-backward", "two-ways-forward"]
Distance = Literal["correlation", "euclidean", "manhattan"]


class ProfileSettings(MethodSettings):
    """Which genes follow which shape over time."""

    method: Literal["moderated", "masigpro"] = Field(
        "moderated", description="Our default, or the published Next maSigPro method."
    )
    time_model: Literal["auto", "polynomial", "spline"] = Field(
        "auto",
        description="Kind of curve. Auto is a polynomial, unless no degree is given and a "
        "quadratic is too stiff for the study.",
    )
    degree: int | None = Field(
        None,
        ge=1,
        le=10,
        description="Degree of the polynomial, or degrees of freedom of the spline. "
        "Default: chosen from the data; 2 for masigpro.",
    )
    step: Step = Field("backward", description="How each gene's terms are selected.")
    alpha: float | None = Field(
        None, gt=0, lt=1, description="Largest p-value of a term that stays. Default: as --fdr."
    )
    nvar_correction: bool = Field(False, description="Divide alpha by the number of terms.")
    rsq: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="R² that a selected gene must exceed. Default: 0; 0.7 for masigpro.",
    )
    theta: float = Field(10.0, gt=0, description="Negative binomial θ, for masigpro.")
    significant_intercept: Literal["dummy", "all", "none"] = Field(
        "dummy",
        description="For masigpro, the terms without time that put a gene on a group's list: "
        "differences between groups, the intercept too, or none.",
    )
    cluster_method: Literal["kmeans", "hclust", "mclust"] | None = Field(
        None,
        description="K-means, hierarchical or Gaussian-mixture clustering. "
        "Default: kmeans; hclust for masigpro.",
    )
    cluster_data: Literal["fitted", "observed", "coefficients"] | None = Field(
        None, description="What is clustered. Default: fitted; observed for masigpro."
    )
    distance: Distance = Field("correlation", description="Distance between genes, for hclust.")
    linkage: Literal["ward", "complete", "average", "single"] = Field(
        "ward", description="Distance between clusters, for hclust."
    )

    def method_defaults(self) -> dict[str, Any]:
        # `alpha` stays unset, so that it follows --fdr when a saved analysis is rerun with another.
        defaults = super().method_defaults()
        if self.method == "moderated":
            return defaults | {"rsq": 0.0, "cluster_method": "kmeans", "cluster_data": "fitted"}
        if self.cluster_method != "mclust":
            defaults["clusters"] = 9
        return defaults | {"rsq": 0.7, "cluster_method": "hclust", "cluster_data": "observed"}

    def inapplicable(self) -> Iterator[tuple[str, str]]:
        yield from super().inapplicable()
        yield (
            "trait",
            "profiles tests no trait. Use kairoseq run, or adjust for it with --covariate.",
        )
        if self.method == "masigpro":
            remedy = "Leave it out, or use the default method."
            yield "subject", f"masigpro takes repeated samples as independent. {remedy}"
            yield "nested_in", f"masigpro takes all samples as independent. {remedy}"
            yield "covariate", f"masigpro has no covariates. {remedy}"
            yield "categorical", f"masigpro has no covariates. {remedy}"
            yield "bootstraps", f"masigpro has no bootstrap. {remedy}"
            if self.time_model == "spline":
                yield "time_model", f"masigpro fits polynomials only. {remedy}"
        else:
            remedy = "Leave it out, or use --method=masigpro."
            yield "theta", f"the default method estimates each gene's dispersion. {remedy}"
            yield "significant_intercept", f"the default method's lists follow its tests. {remedy}"
        if not self.values_are_counts:
            yield "theta", "--family=gaussian has no negative binomial θ. Leave it out."
        if self.resolved().cluster_method != "hclust":
            for name in ("distance", "linkage"):
                yield name, "it is for --cluster-method=hclust. Add that, or leave it out."
