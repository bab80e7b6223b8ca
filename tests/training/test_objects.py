import shutil
import subprocess
import sys

import numpy as np
import pytest

from marksight.cli.demo import EXAMPLES

torch = pytest.importorskip("torch")


from marksight import Reader, TableError
from marksight.detection.classifier import Classifier
from marksight.detection.objects import BOX_UNIT, SCORES, ObjectDetector
from marksight.io import pictures
from marksight.models.folder import SHIPPED, Model
from marksight.models.network import Network
from marksight.training.export import load_weights
from marksight.training.objects import classifying
from marksight.training.objects.labels import cleaned, load_rows
from marksight.training.objects.network import ObjectNetwork
from marksight.training.objects.targets import Label, targets_for

SHIPPED_FILE = Model.load(SHIPPED / "aircraft").objects
HEADER = "file,name,score,left,top,right,bottom\n"


def test_a_network_that_gives_its_targets_gives_the_labelled_boxes():
    labels = [
        Label("aircraft", np.array([20.0, 30, 200, 90])),
        Label("vehicle", np.array([150.0, 110, 190, 130])),
    ]
    targets = targets_for(labels, 256, 160)[0]
    logits = np.log((targets[..., :SCORES] + 1e-3) / (1.001 - targets[..., :SCORES]))
    outputs = np.dstack([logits, np.log(targets[..., SCORES:].clip(0.1) / BOX_UNIT)])
    detector = ObjectDetector(lambda batch: outputs.transpose(2, 0, 1)[None])
    found = detector.detect(np.zeros((160, 256), "u1"), (256, 160), np.array([0, 0, 256, 160]))
    aircraft, vehicle = sorted(found.detections, key=lambda seen: -seen.aircraft)
    assert aircraft.box == pytest.approx(labels[0].box, abs=2) and aircraft.aircraft > 0.9
    assert vehicle.box == pytest.approx(labels[1].box, abs=2) and vehicle.vehicle > 0.9


def test_the_shipped_detector_matches_its_float_copy():
    load_weights(network := ObjectNetwork(), SHIPPED_FILE.with_suffix(".npz"))
    pixels = np.random.default_rng(0).integers(0, 256, (1, 3, 96, 160), np.uint8)
    with torch.no_grad():
        expected = network.eval()(torch.from_numpy(pixels)).numpy()
    assert Network(SHIPPED_FILE)(pixels) == pytest.approx(expected, abs=0.25)


def test_a_teachers_repeated_boxes_are_dropped_and_its_unsure_ones_kept_apart(tmp_path):
    rows = ["a.jpg,aircraft,0.99,0.1,0.1,0.9,0.5", "a.jpg,Aircraft,0.9,0.4,0.1,0.9,0.5"]
    rows += ["a.jpg,vehicle,0.4,0.1,0.6,0.3,0.7", "b.jpg"]
    (tmp_path / "boxes.csv").write_text(HEADER + "\n".join(rows))
    found = {file.name: cleaned(rows) for file, rows in load_rows(tmp_path / "boxes.csv").items()}
    assert [(x.name, x.sure) for x in found["a.jpg"]] == [("aircraft", True), ("vehicle", False)]
    assert found["b.jpg"] == []


@pytest.mark.parametrize(
    ("row", "words"), [("a.jpg,tug,,0,0,1,1", "none of"), ("a.jpg,vehicle,,10,10,90,50", "shares")]
)
def test_a_faulty_box_is_named(tmp_path, row, words):
    (tmp_path / "boxes.csv").write_text(HEADER + row)
    with pytest.raises(TableError, match=words):
        load_rows(tmp_path / "boxes.csv")


def test_a_teachers_car_that_is_an_aircrafts_cabin_is_not_taught(tmp_path):
    rows = ["a.jpg,aircraft,0.6,0.1,0.1,0.9,0.6", "a.jpg,vehicle,0.95,0.1,0.1,0.6,0.6"]
    rows += ["a.jpg,vehicle,0.95,0.4,0.5,0.6,0.62"]
    (tmp_path / "boxes.csv").write_text(HEADER + "\n".join(rows))
    (found,) = load_rows(tmp_path / "boxes.csv").values()
    assert [x.sure for x in cleaned(found) if x.name == "vehicle"] == [False, True]


def test_the_classifier_learns_a_users_vehicle(tmp_path, monkeypatch):
    monkeypatch.setattr(classifying, "CAUTION", 0.1)
    picture = np.asarray(pictures.load(EXAMPLES / "side-on.jpg", "RGB"))
    start, fitted = Model.load(SHIPPED / "aircraft").classifier, tmp_path / "classifier.onnx"
    classifying.fit_classifier(start, [(picture, 1), (picture[:40], 2)], fitted)
    before, after = (Classifier(Network(file)).logits(picture) for file in (start, fitted))
    assert before.argmax() != 1 == after.argmax()


def test_training_gives_a_whole_model_with_a_detector_of_its_own(tmp_path):
    shutil.copy(EXAMPLES / "side-on.jpg", tmp_path)
    (tmp_path / "boxes.csv").write_text(HEADER + "side-on.jpg,aircraft,,0.07,0.24,0.92,0.75\n")
    out = tmp_path / "model"
    arguments = [tmp_path / "boxes.csv", "--objects", "--out", out, "--minutes", 0.02]
    command = [sys.executable, "-m", "marksight", "train", *map(str, arguments), "--threads", "1"]
    subprocess.run(command, check=True)
    own = Model.load(out).objects
    assert own.parent == out and own.read_bytes() != SHIPPED_FILE.read_bytes()
    assert Model.load(out).classifier.parent == out
    assert Reader(model=out).read(tmp_path / "side-on.jpg")[0].status == "accepted"
