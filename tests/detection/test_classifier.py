import numpy as np
import pytest
from support import DATA, needs_data

from marksight.detection.classifier import SORTS, Classifier, network_input
from marksight.io import pictures
from marksight.models.folder import SHIPPED, Model


@needs_data
@pytest.mark.parametrize(
    ("box", "sort"),
    [
        ((0.32, 0.21, 0.73, 0.5), "aircraft"),
        ((0.36, 0.54, 0.7, 0.69), "vehicle"),
        ((0.1, 0.7, 0.5, 0.95), "other"),
    ],
)
def test_an_airliner_its_tanker_and_the_apron_are_told_apart(box, sort):
    still = pictures.load(min((DATA / "footage" / "apron-day").glob("*.jpg")), "RGB")
    close_up = np.asarray(still.crop(np.multiply(box, still.size * 2).tolist()))
    logits = Classifier.of(Model.load(SHIPPED / "aircraft")).logits(close_up)
    assert SORTS[logits.argmax()] == sort


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3)])
def test_a_close_up_of_any_shape_can_be_judged(size):
    shape = network_input(np.zeros((*size, 3), np.uint8)).shape
    assert shape[:2] == (1, 3) and min(shape[2:]) >= 96
