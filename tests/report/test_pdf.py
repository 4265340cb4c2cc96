import shutil
import subprocess
from dataclasses import replace

import pytest
from reportlab.pdfbase.pdfmetrics import getFont

import kairoseq
from kairoseq.planning import simulate_study
from kairoseq.report import pdf_writer, write_reports
from kairoseq.report.content import compose
from kairoseq.report.figures.pdf_fonts import REGULAR, runs
from kairoseq.report.methods import methods_text
from kairoseq.settings.planning import SimulationSettings


def without_spaces(text):
    return "".join(text.split())


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext")
def test_the_pdf_holds_the_content_with_names_as_typed(
    awkward, awkward_names, tmp_path, monkeypatch
):
    monkeypatch.setattr(pdf_writer, "DPI", 40)
    command = "kairoseq run 'a <b>.tsv' " + "--contrast=a&b " * 900  # longer than a page
    result = replace(
        awkward,
        settings=awkward.settings.model_copy(update={"report": "pdf"}),
        provenance={"command": command},
        warnings=("<para>many words " * 900,),
    )
    assert write_reports(result, tmp_path) == [tmp_path / "report.pdf"]
    read = ["pdftotext", "-raw", tmp_path / "report.pdf", "-"]
    text = without_spaces(subprocess.check_output(read, encoding="utf-8"))
    expected = [
        *(picture.title for picture in compose(result).pictures),
        *(question.text for question in result.questions.values()),
        awkward_names["gene"],
        awkward_names["symbol"],
        methods_text(result)[:80],
        command[:60],
    ]
    assert [words for words in expected if without_spaces(words) not in text] == []
    assert text.count("<para>") == 900


@pytest.mark.skipif(not shutil.which("pdfimages"), reason="needs poppler's pdfimages")
@pytest.mark.filterwarnings("error")
def test_figures_are_vector_and_asian_labels_get_a_font(tmp_path):
    study = simulate_study(SimulationSettings(genes=100, times="0,1"))
    groups = dict(zip(study.samples["group"].unique(), ["对照", "치료 ひ"], strict=True))
    options = study.options | {"bootstraps": 10, "report": "pdf", "reference": "对照"}
    kairoseq.run(study.counts, study.samples.replace(groups), out=tmp_path, **options)
    path = tmp_path / "report.pdf"
    assert len(subprocess.check_output(["pdfimages", "-list", path]).splitlines()) == 2  # the head
    fonts = {font for font, _ in runs("对照치료ひ", REGULAR)}
    assert REGULAR not in fonts
    assert all(
        str(getFont(font).face.name).strip("b'") in path.read_text("latin-1") for font in fonts
    )
