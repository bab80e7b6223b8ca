import pickle
import shutil
from functools import cache, partial
from itertools import islice

import numpy as np
import pytest
from PIL import features
from support import picture

torch = pytest.importorskip("torch")

from marksight import Reader
from marksight.models.calibration import Calibration, Evidence
from marksight.models.folder import SHIPPED, Model
from marksight.models.network import Network
from marksight.models.tensors import BOX_CHANNELS
from marksight.training import validating
from marksight.training.export import export, load_weights
from marksight.training.fitting import Budget, fit, saved_outputs
from marksight.training.networks import Detector
from marksight.training.plan import Plan, set_aside, training_examples
from marksight.training.real_samples import RealSamples
from marksight.training.recipes import RECIPES


@cache
def samplers(kind):
    if kind != "aircraft" and not features.check("raqm"):
        pytest.skip("joining Persian letters needs FriBiDi")
    return RECIPES[kind].samplers((), RealSamples(), RECIPES[kind].strip)


@pytest.mark.parametrize("name", ["reader", "detector"])
def test_a_seed_gives_the_same_batch(name):
    first, again, other = (
        next(samplers("aircraft")[name].batches(9, np.random.default_rng(s))) for s in (1, 1, 2)
    )
    assert np.array_equal(first.inputs, again.inputs)
    assert not np.array_equal(first.inputs, other.inputs)


def test_a_sampler_of_print_can_be_sent_to_a_worker():
    sent = pickle.loads(pickle.dumps(samplers("farsi")["reader"]))
    assert len(next(sent.batches(9, np.random.default_rng(0))).labels) == 9


@pytest.mark.parametrize("name", ["reader", "detector"])
@pytest.mark.parametrize("kind", RECIPES)
def test_the_shipped_float_copy_is_the_int8_network_and_fits_the_synthesiser(kind, name):
    batch = next(samplers(kind)[name].batches(48, np.random.default_rng(0)))
    network, fresh = (
        RECIPES[kind].network(name, Model.load(SHIPPED / kind)).eval() for _ in range(2)
    )
    load_weights(network, SHIPPED / kind / f"{name}.npz")
    with torch.no_grad():
        exact = network(torch.as_tensor(batch.inputs)).numpy()
        assert network.loss(batch) < fresh.loss(batch) / 3
    rounded = Network(SHIPPED / kind / f"{name}.onnx")(batch.inputs)
    assert np.corrcoef(exact.ravel(), rounded.ravel())[0, 1] > 0.99


def test_training_learns_a_symbol_that_the_network_could_not_read(tmp_path):
    folder = shutil.copytree(SHIPPED / "aircraft", tmp_path / "model")
    model = Model.load(folder)
    load_weights(network := RECIPES["aircraft"].network("reader", model), folder / "reader.npz")
    network.head.weight.data[BOX_CHANNELS + 1 + model.alphabet.index("N")] = 0
    batches = partial(samplers("aircraft")["reader"].batches, 24)
    marks = ["N12345", "N482MS", "N7091K"]

    def read():
        ranges = islice(batches(np.random.default_rng(1)), 2)
        export(network, (batch.inputs for batch in ranges), folder / "reader.onnx")
        found = Reader(model=folder).read_many(map(picture, marks), threads=1)
        return [m.text for result in found for m in result.marks if m.status == "accepted"]

    assert read() == []
    fit(network, batches, tmp_path / "reader.pt", Budget(0, steps=90), rate=4e-3)
    assert read() == marks


def test_fitting_resumes_from_its_checkpoint(tmp_path):
    batches, checkpoint = (
        partial(samplers("aircraft")["detector"].batches, 4),
        tmp_path / "detector.pt",
    )
    first, resumed = Detector(), Detector()
    samples = fit(first, batches, checkpoint, Budget(0.01), rate=1e-3)
    assert fit(resumed, batches, checkpoint, Budget(0.01), rate=1e-3) == samples > 0
    assert torch.equal(first.head.weight, resumed.head.weight)
    longer = torch.load(checkpoint)["seconds"] + 0.01
    assert fit(resumed, batches, checkpoint, Budget(longer), rate=1e-3) > samples


def test_a_run_by_steps_repeats_with_its_seed(tmp_path):
    def weights(name, seed):
        torch.manual_seed(0)
        network, batches = Detector(), partial(samplers("aircraft")["detector"].batches, 2)
        seen = fit(network, batches, tmp_path / name, Budget(0, 4), rate=1e-3, size=6, seed=seed)
        assert seen == 24
        return network.head.weight

    assert torch.equal(weights("first", 1), weights("again", 1))
    assert not torch.equal(weights("third", 1), weights("other", 2))


def test_no_mark_is_both_fitted_and_kept_aside(tmp_path):
    rows = ["file,text"]
    for index in range(240):
        picture(size=(9, 9)).save(tmp_path / f"{index}.png")
        rows.append(f"{index}.png,N{100 + index // 2}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    fitted, aside = set_aside(training_examples(tmp_path / "labels.csv", "aircraft", ()))
    assert (len(fitted), len(aside)) == (192, 48)
    assert {e.texts for e in fitted}.isdisjoint(e.texts for e in aside)


def test_calibration_tames_an_overconfident_reader():
    evidence = Evidence({"A": 0.99, "B": 0.01}, 0.001)
    calibration = Calibration().fitted(
        [(evidence, frozenset("A" if i % 5 else "B")) for i in range(500)]
    )
    assert calibration.probabilities(evidence)["A"] == pytest.approx(0.8, abs=0.03)


def test_a_checkpoint_without_hints_resumes(tmp_path):
    batches = partial(samplers("aircraft")["detector"].batches, 2)
    run = partial(
        fit, batches=batches, checkpoint=tmp_path / "a.pt", budget=Budget(0, 3), rate=1e-3
    )
    first = run(Detector(), until=0.001)
    assert saved_outputs(tmp_path / "a.pt") == Detector().head.out_channels
    assert run(Detector()) > first


@pytest.mark.parametrize(("merits", "kept"), [((30, 29), b"1.0"), ((30, 20), b"0.4")])
def test_a_stage_that_is_clearly_worse_is_not_kept(tmp_path, monkeypatch, merits, kept):
    plan = Plan(tmp_path, "aircraft", None, (), (None,) * 36, (), (), 1, 1, 0)
    plan.checkpoints.mkdir()
    for share, merit in zip((0.4, 1.0), merits, strict=True):
        (tmp_path / "reader.onnx").write_text(str(share))
        monkeypatch.setattr(validating, "merit", lambda *_, merit=merit: merit)
        validating.keep_if_best(plan, share)
    validating.restore_best(plan)
    assert (tmp_path / "reader.onnx").read_bytes() == kept
