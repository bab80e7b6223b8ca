import json

import pytest
from support import marksight, picture

from marksight import Reader
from marksight.engines.neural.model import SHIPPED

pytest.importorskip("torch")


def test_fine_tuning_on_labels_without_boxes_gives_a_model_that_reads(tmp_path):
    rows = ["file,text,split", "gone.jpg,N1,train", "secret.jpg,N2,test"]
    for mark in ("N12345", "G-ABCD", "EC-HBL"):
        picture(mark).save(tmp_path / f"{mark}.jpg")
        rows.append(f"{mark}.jpg,{mark},train")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    command = "train", "labels.csv", "--out", "mine", "--minutes", "0.05"
    done = marksight(*command, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "gone.jpg is left out" in done.stderr
    assert "secret.jpg" not in done.stderr
    model = tmp_path / "mine"
    assert json.loads((model / "training.json").read_text())["boxes_found"] == 3
    assert (model / "reader.onnx").read_bytes() != (
        SHIPPED / "aircraft" / "reader.onnx"
    ).read_bytes()
    assert Reader(model=model).read(picture("D-AIMA"))[0].text == "D-AIMA"

    again = marksight(*command, cwd=tmp_path)
    assert (again.returncode, "finished model" in again.stderr) == (2, True)


def test_another_runs_checkpoints_are_not_resumed(tmp_path):
    (tmp_path / "marksight-checkpoints").mkdir()
    (tmp_path / "marksight-checkpoints" / "reader.pt").touch()
    done = marksight("train", "--out", tmp_path)
    assert (done.returncode, "unfinished run" in done.stderr) == (2, True)
