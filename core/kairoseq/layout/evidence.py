"""What the steps that interpret a sheet have to go on, all in the sheet's order of rows."""

from dataclasses import dataclass

from kairoseq.dataset import Dataset
from kairoseq.layout.groups import Groups
from kairoseq.layout.resemblance import Resemblance
from kairoseq.layout.visits import Visits
from kairoseq.settings import StudySettings


@dataclass(frozen=True)
class Evidence:
    dataset: Dataset
    settings: StudySettings
    visits: Visits
    groups: Groups
    resemblance: Resemblance
