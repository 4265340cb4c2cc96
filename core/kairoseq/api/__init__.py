"""The Python API, which the command line and the desktop app use too."""

from kairoseq.api.analyses import profiles, run
from kairoseq.api.analysing import analyse, read
from kairoseq.api.checking import Checked, check
from kairoseq.api.loading import load
from kairoseq.api.parts import Parts
from kairoseq.api.planning import power, save_study, simulate
from kairoseq.api.result import Result
from kairoseq.api.splitting import analyse_parts
from kairoseq.errors import InputError
from kairoseq.progress import Cancelled

__all__ = [
    "Cancelled",
    "Checked",
    "InputError",
    "Parts",
    "Result",
    "analyse",
    "analyse_parts",
    "check",
    "load",
    "power",
    "profiles",
    "read",
    "run",
    "save_study",
    "simulate",
]
