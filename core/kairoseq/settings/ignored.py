"""Options that only some methods use."""

from collections.abc import Collection, Iterator
from typing import Self

from kairoseq.settings.common import AnalysisSettings


class MethodSettings(AnalysisSettings):
    def inapplicable(self) -> Iterator[tuple[str, str]]:
        """Each option that has no use beside the others, with the cause and its remedy."""
        if self.values_are_counts:
            yield (
                "min_obs",
                "counts have no missing values; --filter picks their genes. Leave it out.",
            )
        elif self.normalise != "none":
            yield (
                "normalise",
                "--family=gaussian takes values that are already normalised. Leave it out, or "
                "leave out --family for counts.",
            )

    @property
    def changed(self) -> set[str]:
        """The options that are not at their defaults."""
        fields = type(self).model_fields
        return {name for name in fields if getattr(self, name) != fields[name].default}

    def ignored_options(self) -> dict[str, str]:
        """An analysis refuses to start with any of these."""
        changed = self.changed
        return {name: why for name, why in self.inapplicable() if name in changed}

    def without_ignored(self, keep: Collection[str] = ()) -> Self:
        """For a saved analysis, which may hold options that never had an effect."""
        fields, names = type(self).model_fields, self.ignored_options().keys() - set(keep)
        return self.model_copy(update={name: fields[name].default for name in names})
