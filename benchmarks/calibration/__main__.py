"""python -m benchmarks.calibration --help"""

import argparse
from pathlib import Path

from benchmarks.calibration.methods import DEFAULT, OURS, PEERS
from benchmarks.calibration.runs import answers, data_sets
from benchmarks.calibration.scores import score_table, update_table
from benchmarks.calibration.truths import TRUTHS

_SHOWN = "truth subjects test method data_sets found fdp fdp_se null_01 null_001 coverage gain"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration")
    option = parser.add_argument
    option("--seeds", choices=["development", "held-out"], default="development")
    option("--truths", nargs="+", choices=list(TRUTHS), default=list(TRUTHS))
    option("--sizes", nargs="+", type=int, help="subjects a group (default: all)")
    option("--methods", nargs="+", choices=OURS + PEERS, default=[DEFAULT])
    option("--data-sets", type=int, help="in each cell (default: by size and method)")
    option("--scale", type=float, default=1, help="multiplies the default numbers of data sets")
    option("--redo", nargs="+", choices=OURS + PEERS, default=[], help="ignore cached answers")
    option("--cached-only", action="store_true", help="score what has been run; run nothing")
    option("--jobs", type=int, default=1, help="processes")
    option("--table", type=Path, help="also put the scores into this file")
    given = parser.parse_args()

    wanted = data_sets(
        given.seeds, given.truths, given.sizes, given.methods, given.data_sets, given.scale
    )
    if not wanted:
        parser.error("none of these truths comes in these sizes")
    table = score_table(answers(wanted, given.redo, given.cached_only, given.jobs))
    print(table[_SHOWN.split()].round(3).to_string(index=False, na_rep=""))
    if given.table:
        update_table(table, given.table)


if __name__ == "__main__":
    main()
