"""What dealing and confirming share: their options, and how our commands are called."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import kairoseq
from benchmarks.calibration.studies import STUDIES

COMMANDS = ("run", "profiles")
REAL_PEERS = ("paired limma", "voomLmFit", "edgeR")
FDR = 0.05


def ours(command: str, counts: pd.DataFrame, sheet: pd.DataFrame) -> kairoseq.Result:
    """Under defaults, but for the clustering and the report, which no score needs."""
    options = {role: role for role in sheet} | {"threads": 1, "clusters": 1, "report": "none"}
    if {"subject", "group"} <= set(sheet):
        options["subject_ids"] = "shared"
    result: kairoseq.Result = getattr(kairoseq, command)(
        counts[sheet.index], sheet.reset_index(), **options
    )
    return result


def options_of(program: str, methods: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.calibration.{program}")
    option = parser.add_argument
    option("--studies", nargs="+", choices=STUDIES, default=STUDIES)
    option("--methods", nargs="+", choices=methods, default=methods)
    option("--runs", type=int, help="of each study and method (default: by method)")
    option("--redo", nargs="+", choices=methods, default=[], help="ignore cached answers")
    option("--cached-only", action="store_true", help="score what has been run; run nothing")
    option("--table", type=Path, help="also write the scores to this file")
    return parser.parse_args()
