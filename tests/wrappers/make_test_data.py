"""Write the small simulated study that the Galaxy tests use."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd

from kairoseq.planning import SimulatedStudy, simulate_study
from kairoseq.settings.planning import SimulationSettings

FOLDER = Path(__file__).parents[2] / "galaxy_tool" / "test-data"
# Labels that a wrapper would spoil if it sanitised them, or let a shell read them.
AWKWARD_GROUPS = {"control": "37°C", "treated": "Crohn's $(exit 1)"}


def main() -> None:
    settings = SimulationSettings(genes=300, subjects=5, missed=0, effect_size=2)
    study = simulate_study(settings)
    matrix = study.counts.reset_index()
    matrix.insert(1, "gene_name", matrix["gene_id"].str.upper())  # as nf-core/rnaseq has it
    matrix.to_csv(FOLDER / "counts.tsv", sep="\t", index=False)
    study.samples.to_csv(FOLDER / "samples.tsv", sep="\t", index=False)

    few = study.samples.query("subject in ('S01', 'S02', 'S06', 'S07') and time in (0, 24)").copy()
    for sample in few["sample"]:
        study.counts[sample].to_csv(FOLDER / f"{sample}.tsv", sep="\t", header=False)
    few["sample"] = few["sample"].replace({"S01_v1": "it's; $(exit 1)", "S01_v4": "../day 1"})
    few["group"] = few["group"].map(AWKWARD_GROUPS)
    few.to_csv(FOLDER / "awkward_samples.csv", index=False)

    write_other_sheets(study.samples)
    write_gene_knowledge(study)
    write_cells()


def write_other_sheets(samples: pd.DataFrame) -> None:
    samples.to_csv(FOLDER / "semicolons.csv", sep=";", index=False)
    number = samples["subject"].str[1:].astype(int)
    more = samples[["sample", "subject", "group", "time"]].assign(
        diet=np.where(number % 2, "chow", "fat"),
        litter=[f"L{n % 5}" for n in number],
        titre=np.random.default_rng(1).normal(8, 2, 11).round(2)[number],
    )
    more.to_csv(FOLDER / "more_columns.tsv", sep="\t", index=False)
    more.to_excel(FOLDER / "more_columns.xlsx", index=False)


def write_gene_knowledge(study: SimulatedStudy) -> None:
    """The sets know the genes only by the names that the annotation gives."""
    names = np.array([f"Sym{number + 1}" for number in range(len(study.counts))])
    lines = (
        f'1\ttest\tgene\t1\t900\t.\t+\t.\tgene_id "{gene}"; gene_name "{name}";\n'
        for gene, name in zip(study.counts.index, names, strict=True)
    )
    (FOLDER / "genes.gtf").write_text("".join(lines))
    sets = {"changing": names[study.truth["time"]], "first": names[:20], "last": names[-30:]}
    lines = ("\t".join([name, "simulated", *genes]) + "\n" for name, genes in sets.items())
    (FOLDER / "sets.gmt").write_text("".join(lines))


def write_cells() -> None:
    rng, cells = np.random.default_rng(1), 600
    donor, day = rng.integers(5, size=cells), rng.choice([0, 7], cells)
    kind = rng.choice(["T cell", "monocyte", "rare"], cells, p=[0.55, 0.42, 0.03])
    means = rng.lognormal(0.5, 0.7, 150) * rng.lognormal(0, 0.3, (5, 150))[donor]
    means[(kind == "monocyte") & (day == 7), :15] *= 3
    obs = pd.DataFrame({"donor": donor, "day": day, "cell_type": kind}).rename(str)
    genes = pd.DataFrame(index=[f"gene{number}" for number in range(150)])
    data = anndata.AnnData(rng.poisson(means).astype(np.int16), obs, genes)
    data.write_h5ad(FOLDER / "cells.h5ad", compression="gzip")


if __name__ == "__main__":
    main()
