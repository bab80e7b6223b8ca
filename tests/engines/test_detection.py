import numpy as np
from PIL import Image

from marksight import quads
from marksight.engines.neural import geometry
from marksight.engines.neural.detection import Detector
from marksight.pyramid import Pyramid


def bright_box_network(pixels):
    """Stands in for the weights: white cells point at the white area of what it is shown."""
    white = pixels[0, 0] == 255
    cells = white[4::8, 8::16]
    votes = np.full((1, 9, *cells.shape), -9, np.float32)
    if cells.any():
        ys, xs = np.nonzero(white)
        rows, columns = np.nonzero(cells)
        box = quads.rectangle(xs.min(), ys.min(), xs.max() + 1, ys.max() + 1)
        votes[0, 0, rows, columns] = 3
        votes[0, 1:, rows, columns] = geometry.encode_corners(
            box, geometry.cell_centres(rows, columns)
        )
    return votes


def test_a_box_across_tile_borders_is_found_once_in_each_sweep():
    image = Image.new("L", (4096, 1536))
    image.paste(255, (2000, 752, 2096, 784))
    coarse, fine, faint = Detector(bright_box_network).sweeps(Pyramid(image))
    assert faint == []
    for (box,) in (coarse, fine):
        assert np.allclose(box, quads.rectangle(2000, 752, 2096, 784), atol=0.01)
