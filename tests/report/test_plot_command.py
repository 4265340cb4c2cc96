import pytest
from PIL import Image

from kairoseq.cli import execute


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    return str(result.save(tmp_path_factory.mktemp("plot") / "results"))


def test_a_volcano_has_the_labels_and_the_size_asked_for(folder, result, tmp_path):
    one, two, three = result.table("time")["gene_id"].iloc[[0, 50, 200]]
    asked = ["plot", folder, f"{one},{two}", three, "--figure=volcano", "--question=time"]
    assert execute([*asked, f"--out={tmp_path}/v.svg"]) == 0
    assert all(f">{name}<" in (tmp_path / "v.svg").read_text("utf-8") for name in (one, two, three))
    assert execute([*asked, "--size=127x76.2mm", "--dpi=100", f"--out={tmp_path}/v.png"]) == 0
    assert Image.open(tmp_path / "v.png").size == (500, 300)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "heatmap"),
        (["--figure=vulcano"], "Did you mean 'volcano'"),
        (["--figure=pca", "IL6"], "takes no names"),
        (["--figure=pca", "--question=time"], "not about one question"),
        (["--figure=ma", "--size=85x60"], "85x60mm"),
        (["--figure=ma", "--size=85x6mm"], "1 to 100 inches"),
        (["--figure=ma", "--fdr=5"], "between 0 and 1"),
        (["--figure=ma", "--part=liver"], "not split"),
    ],
)
def test_a_mistake_names_its_remedy(folder, arguments, message, tmp_path, capsys):
    assert execute(["plot", folder, *arguments, f"--out={tmp_path}/a.png"]) == 2
    assert message in " ".join(capsys.readouterr().err.split())
    assert not list(tmp_path.iterdir())
