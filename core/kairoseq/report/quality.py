"""What the sample checks found, in words."""

from dataclasses import dataclass

import pandas as pd

from kairoseq.results import Results
from kairoseq.steps.sample_checks import LEAD, RESEMBLANCE, check_samples, flagged_samples


@dataclass(frozen=True)
class SampleQuality:
    table: pd.DataFrame  # of `check_samples`
    flags: tuple[str, ...]

    @property
    def flagged(self) -> int:
        return len(flagged_samples(self.table))

    @property
    def knows_subjects(self) -> bool:
        """Whether subjects are distinct enough that finding no mix-up means something."""
        return "own" in self.table and float(self.table["own"].median()) > RESEMBLANCE + LEAD


def assess_samples(results: Results) -> SampleQuality:
    table = results.diagnostics.get("sample_checks")
    if table is None:  # the analysis was run without a report
        table = check_samples(results)
    return SampleQuality(table, _flags(table, results.samples) if len(table) else ())


def _flags(table: pd.DataFrame, samples: pd.DataFrame) -> tuple[str, ...]:
    flags = []
    if "mismatched" in table:
        flags += [
            f"Sample {name} is labelled {samples.at[name, 'subject']} but resembles "
            f"{row['other_subject']} more (correlation {row['other']:.2f} against "
            f"{row['own']:.2f}). Check whether it was swapped or mislabelled."
            for name, row in table[table["mismatched"]].iterrows()
        ]
    far = table.loc[table["outlying"], "distance"].sort_values(ascending=False)
    if len(far):
        named = ", ".join(f"{name} ({distance:.1f}×)" for name, distance in far.items())
        flags.append(
            f"Unusually far from comparable samples, as a multiple of the typical distance: "
            f"{named}. Check {'its' if len(far) == 1 else 'their'} quality and labels."
        )
    return tuple(flags)
