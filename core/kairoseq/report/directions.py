"""Where a report sends its reader. A Galaxy user has a history and a form, not a terminal."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Directions:
    commands: bool  # the reader can run them
    full_tables: str
    leave_out: str
    other_plots: str
    settings: str


_TERMINAL = Directions(
    commands=True,
    full_tables="The result folder holds these tables in full.",
    leave_out="To leave them out, add this to the command:",
    other_plots="The command kairoseq plot draws those of the other questions.",
    settings="The file analysis.toml in the result folder holds every setting.",
)
_GALAXY = Directions(
    commands=False,
    full_tables="The collection “tables” in your history holds these tables in full.",
    leave_out="To leave them out, run the job again, and add each under “More about the study”, "
    "“Leave out”.",
    other_plots="The HTML report, under “Further outputs”, has those of the other questions.",
    settings="In your history, “Run Job Again” on this report opens the form with every setting.",
)


def directions() -> Directions:
    return _GALAXY if os.environ.get("KAIROSEQ_FRONT_END") == "galaxy" else _TERMINAL
