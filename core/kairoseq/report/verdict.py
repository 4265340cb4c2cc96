"""Whether to trust a study, in a few plain sentences."""

from collections import Counter
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from kairoseq.report.lookup import main_question, noun, table_of
from kairoseq.report.quality import SampleQuality, assess_samples
from kairoseq.report.schedule import has_shared_visits
from kairoseq.report.sensitivity import detectable_change, p_value_pattern, size_in_words
from kairoseq.results import Results
from kairoseq.stats.fdr import probable_changes
from kairoseq.steps.sample_checks import FEWEST_GENES, FEWEST_SAMPLES, flagged_samples
from kairoseq.words import counted, in_words

# A list that keeps less than these shares of its genes is shaken, or overturned. Shorter lists
# come and go by chance.
SHAKEN, OVERTURNED, SHORTEST_JUDGED = 0.8, 0.5, 20
MANY_FRAGILE = 0.1
NOTABLE_SHIFT = 0.1  # log2
FEW_SUBJECTS = 5
_ALIKE = 3  # so many of the worst samples in one place are no accident


def verdict(results: Results) -> list[str]:
    """The answer, the samples, how firm the lists are, and why a question found nothing."""
    quality = assess_samples(results)
    sentences = [_answer(results, quality), _samples(results, quality)]
    if not _within_chance(results):
        return list(filter(None, [*sentences, _refit(results, quality), _one_subject(results)]))
    return list(filter(None, [*sentences, *_why_nothing(results, quality)]))[:4]


def _totals(results: Results) -> dict[str, int]:
    return {n: len(results.significant_rows(n)) for n in results.tests | results.contrasts}


def _within_chance(results: Results) -> bool:
    """Each list holds its error rate, so among many empty ones a short one may turn up."""
    tables = (results.tests | results.contrasts).values()
    least = min(np.fmin.reduce(table["adj.P.Val"].to_numpy(), initial=1) for table in tables)
    few = sum(_totals(results).values()) < SHORTEST_JUDGED
    return few and least * len(tables) > results.settings.fdr


def _judged_lists(results: Results) -> pd.DataFrame:
    """With the share that each keeps without the flagged samples, the greatest loss first."""
    table = results.diagnostics.get("without_flagged")
    if table is None:
        return pd.DataFrame({"kept": []})
    table = table[table["significant"] >= min(SHORTEST_JUDGED, max(table["significant"].max(), 1))]
    table = table.assign(kept=table["in_both"] / table["significant"])
    loss = (table["significant"] - table["in_both"]) * (1 - table["kept"])  # in number and share
    return table.iloc[np.argsort(-loss, kind="stable")]


def _fragile_share(results: Results) -> float:
    fragile = results.diagnostics.get("one_subject", ())
    return len(fragile) / max(sum(_totals(results).values()), 1)


def _answer(results: Results, quality: SampleQuality) -> str:
    lists = _judged_lists(results)
    kept = lists["in_both"].sum() / lists["significant"].sum() if len(lists) else 1
    if quality.table.get("mismatched", pd.Series()).any():
        return "Not yet: check first whether samples were mixed up."
    if not any(_totals(results).values()):
        return "Nothing was found, which does not show that nothing changes."
    if _within_chance(results):
        return (
            f"Little was found: no more than chance can give when {len(_totals(results))} "
            "questions are asked."
        )
    if kept < OVERTURNED:
        return "Not yet: most findings depend on samples that look wrong."
    if results.settings.method == "masigpro":
        return "In part: the published maSigPro test can exceed its error rate several times over."
    if (lists["kept"] < SHAKEN).any():
        return "Mostly, but some lists lean on a few unusual samples."
    if quality.flagged and lists.empty:
        return "Check the unusual samples first."
    if _fragile_share(results) > MANY_FRAGILE:
        return f"In part: many findings rest on a single {_unit(results)}."
    if quality.table.empty:
        return "These checks can say little about this study."
    if (shift := results.estimates.get("centre_uncertainty", 0)) >= NOTABLE_SHIFT:
        return (
            f"Yes, as far as these checks can tell, though so many {noun(results)}s change that "
            f"all fold changes of a comparison may be off together, by about {shift:.1g} log2."
        )
    return "Yes, as far as these checks can tell."


def _unit(results: Results) -> str:
    return "subject" if results.design.repeated else "sample"


def _samples(results: Results, quality: SampleQuality) -> str:
    table, samples = quality.table, results.samples
    if table.empty:
        return (
            f"Single samples were not judged, which takes {FEWEST_SAMPLES} samples and "
            f"{FEWEST_GENES} {noun(results)}s with few gaps."
        )
    if not quality.flagged:
        mixed = ""
        if "own" in table:
            mixed = (
                ", and none resembles another subject more than its own"
                if quality.knows_subjects
                else ", though these subjects are so alike that a mix-up could go unseen"
            )
        return f"No sample lies far from its peers{mixed}."
    flagged = flagged_samples(table)
    if len(swapped := table.index[table.get("mismatched", np.zeros(len(table), bool))]):
        far = len(flagged) - len(swapped)
        return (
            f"{in_words(swapped, 4)} {_one_or_more(len(swapped), 'resembles', 'resemble')} another "
            f"subject more than {_one_or_more(len(swapped), 'its', 'their')} own"
            + f", and {far} more {_one_or_more(far, 'lies', 'lie')} far from the rest" * bool(far)
            + "."
        )
    places = [_place(results, name) for name in flagged]
    if len(flagged) == 1:
        return f"One sample, {flagged[0]} ({places[0]}), lies far from its peers."
    opening = f"Of the {len(samples):,} samples, {len(flagged)} lie far from their peers"
    subjects = samples.loc[flagged, "subject"].tolist()
    for labels, start in ((places, ""), (subjects, "from subject ")):
        alike = len(list(takewhile(labels[0].__eq__, labels)))
        if alike == len(flagged):
            return f"{opening}, {'both' if alike == 2 else 'all'} {start}{labels[0]}."
        if alike >= _ALIKE:
            return f"{opening}, and the {alike} worst are all {start}{labels[0]}."
    place, count = Counter(places).most_common(1)[0]
    if count >= max(_ALIKE, len(flagged) / 2):
        return f"{opening}, and {count} of them are {place}."
    return f"{opening}, most of all {flagged[0]} ({places[0]})."


def _one_or_more(count: int, one: str, more: str) -> str:
    return one if count == 1 else more


def _place(results: Results, sample: Any) -> str:
    design, (group, visit) = results.design, results.samples.loc[sample, ["group", "visit"]]
    timed = len(design.visits) > 1 and (has_shared_visits(results.samples, design) or not group)
    when = f"{design.time_label} {visit}" if visit.replace(".", "").isdecimal() else visit
    return f"{group} at {when}".strip() if timed else f"in {group}"


def _refit(results: Results, quality: SampleQuality) -> str:
    if not quality.flagged:
        return ""
    them, lists = _one_or_more(quality.flagged, "it", "them"), _judged_lists(results)
    if "without_flagged" in results.estimates:
        return (
            f"The same analysis cannot be run without {them}, so what depends on {them} is unknown."
        )
    if lists.empty:
        return f"To see how much depends on {them}, repeat the analysis with --exclude."
    if lists["kept"].min() >= SHAKEN:
        least = int(100 * lists["kept"].min())
        return f"Without {them}, every long list keeps at least {least}% of its {noun(results)}s."
    worst, others = next(lists.itertuples()), lists["kept"].iloc[1:]
    verb = "falls" if worst.without_flagged < worst.significant else "goes"
    sentence = (
        f"Without {them}, the list for “{results.questions[worst.question].text.rstrip('?')}” "
        f"{verb} from {worst.significant:,} to {counted(worst.without_flagged, noun(results))}"
    )
    if worst.in_both < worst.without_flagged:
        sentence += f" ({worst.in_both:,} of them the same)"
    if len(others):
        span = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (others.min(), others.max())))
        whose = _one_or_more(len(others), "list keeps", "lists keep")
        sentence += f", and the other long {whose} {span}"
    return f"{sentence}."


def _one_subject(results: Results) -> str:
    table, word, unit = results.diagnostics.get("one_subject"), noun(results), _unit(results)
    if table is None:
        return ""
    if table.empty:
        return f"No significant {word} owes most of its effect to one {unit}."
    count = table.index.nunique()
    name, times = Counter(table["rests_on"]).most_common(1)[0]
    mostly = f" (mostly {name})" if count > 2 and times > len(table) / 2 else ""
    return (
        f"The table marks {counted(count, f'significant {word}')} that "
        f"{_one_or_more(count, 'owes', 'owe')} most of an effect to one {unit}{mostly}."
    )


def _unpromising(results: Results, question: str) -> bool:
    return not probable_changes(table_of(results, question)["P.Value"].to_numpy())


def _why_nothing(results: Results, quality: SampleQuality) -> list[str]:
    word, unit, reasons = noun(results), _unit(results), []
    refit = results.diagnostics.get("without_flagged")
    if refit is not None and (gained := refit["without_flagged"].max()):
        them = _one_or_more(quality.flagged, "it", "them")
        reasons.append(f"Without {them}, one list has {counted(gained, word)}.")
    question = min(
        results.tests or [main_question(results)],
        key=lambda n: (_unpromising(results, n), n != main_question(results)),
    )
    reasons.append(p_value_pattern(results, question))
    sizes = results.samples.groupby("group", observed=True)["subject"].nunique()
    study = f"With {counted(sizes.min(), unit)}{' in the smallest group' * (len(sizes) > 1)}"
    if limit := detectable_change(results, question):
        size = size_in_words(results, limit)
        reasons.append(f"{study} and this much noise, a change had to be {size} to be found.")
    elif sizes.min() <= FEW_SUBJECTS:
        reasons.append(f"{study}, only large changes can be found.")
    return reasons
