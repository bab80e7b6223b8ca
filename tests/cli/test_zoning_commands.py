import json
import re

import pytest
from PIL import Image
from support import font_file, marksight, picture


@pytest.mark.parametrize(
    ("options", "grid"),
    [
        (["--paper", "--runs", "2"], [3, 3]),
        (["--grid", "6x4", "--font", font_file("DejaVuSans")], [6, 4]),
    ],
)
def test_a_tuned_metric_is_saved_and_reads(tmp_path, options, grid):
    done = marksight("tune", "--generations", "40", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    saved = json.loads((tmp_path / "metric.json").read_text())
    assert (saved["version"], saved["grid"]) == (1, grid)
    picture("EC-HBL").save(tmp_path / "a.png")
    (tmp_path / "fleet.txt").write_text("EC-HBL\nN12345\n")
    closed = "--fleet", "fleet.txt", "--fleet-only"
    done = marksight(
        "read", "a.png", "--engine", "zoning", "--metric", "metric.json", *closed, cwd=tmp_path
    )
    assert "EC-HBL" in done.stdout


def test_tune_overwrites_nothing_but_a_metric(tmp_path):
    (tmp_path / "labels.csv").write_text("file,text\n")
    assert marksight("tune", "--out", "labels.csv", cwd=tmp_path).returncode == 2
    assert (tmp_path / "labels.csv").read_text() == "file,text\n"


def test_the_reproduction_needs_no_data(tmp_path):
    done = marksight("reproduce", "zoning", "--runs", "3", "--generations", "20", "--out", tmp_path)
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert done.stdout.strip() == report.strip()
    for part in (
        "Figure 6",
        "Table 2",
        "Table 3",
        "one cluster",
        "table 4",
        "CMA-ES",
        "95% interval",
    ):
        assert part in report
    assert "nan" not in report.split()
    assert all(Image.open(tmp_path / f"figure-{n}.png").width > 500 for n in (6, 8))


def test_a_blank_crop_gets_a_message(tmp_path):
    picture().save(tmp_path / "blank.png")
    done = marksight("read", "blank.png", "--crop", "--engine", "zoning", cwd=tmp_path)
    assert (done.returncode, "the crop is blank" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    ("engine", "stages"),
    [
        ("neural", ["Boxes", "Lattice"]),
        ("zoning", ["Region", "Binarised", "Characters", "Grids and distances"]),
    ],
)
def test_the_explanation_is_one_page_with_every_stage(tmp_path, engine, stages):
    picture("EC-HBL").save(tmp_path / "a&b'.png")
    (tmp_path / "fleet.txt").write_text("EC-HBL\n")
    marksight("explain", "a&b'.png", "--engine", engine, "--fleet", "fleet.txt", cwd=tmp_path)
    page = (tmp_path / "a&b'.explained.html").read_text(encoding="utf-8")
    for part in (*stages, "Grammar, list and decision", "EC-HBL: accepted", "a&amp;b&#x27;.png"):
        assert part in page
    assert {link[:11] for link in re.findall('(?:src|href)="([^"]*)', page)} == {"data:image/"}
