import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageDraw

from marksight.engines.neurofuzzy import memberships
from marksight.engines.neurofuzzy.cutting import lone_glyph, whole_blots
from marksight.engines.neurofuzzy.features import INPUTS, MEASURES, PARTS, PLACES, describe
from marksight.engines.neurofuzzy.line import find_line


def structure(*strokes, arc=None):
    """Of a shape drawn with polylines, and an arc between two angles, on a square of 60."""
    image = Image.new("L", (60, 60), 230)
    for stroke in strokes:
        ImageDraw.Draw(image).line(stroke, 20, 4, "curve")
    if arc:
        ImageDraw.Draw(image).arc((10, 10, 50, 50), *arc, 20, 4)
    line = find_line(np.asarray(image))
    return describe(line, [lone_glyph(line)])


def truth(seen, part, place=""):
    return seen.facts.reshape(len(PARTS), -1)[PARTS.index(part), PLACES.index(place)]


@pytest.mark.parametrize(
    ("strokes", "points"),
    [
        ([(30, 10, 30, 50)], (2, 0, 0)),
        ([(10, 10, 50, 10), (30, 10, 30, 50)], (3, 1, 0)),
        ([(10, 30, 50, 30), (30, 10, 30, 50)], (4, 0, 1)),
        ([(10, 10, 50, 50), (50, 10, 10, 50)], (4, 0, 1)),
        ([(30, 10, 30, 50), (30, 30, 33, 30)], (2, 0, 0)),  # a bump is no branch
    ],
)
def test_terminal_branch_and_cross_points(strokes, points):
    skeleton = structure(*strokes).skeleton
    assert tuple(map(len, (skeleton.terminals, skeleton.branches, skeleton.crosses))) == points


@pytest.mark.parametrize(
    ("stroke", "part"),
    [
        ((30, 10, 30, 50), "vertical line"),
        ((10, 30, 50, 32), "horizontal line"),
        ((10, 50, 50, 10), "rising line"),
        ((10, 10, 50, 50), "falling line"),
    ],
)
def test_a_line_has_its_slope_and_no_other_kind(stroke, part):
    seen = structure(stroke)
    assert (truth(seen, part), seen.kinds.sum()) == (1, 1)


@pytest.mark.parametrize(("start", "way"), [(0, "up"), (90, "right"), (180, "down"), (270, "left")])
def test_an_arc_and_its_bay_open_the_same_way(start, way):
    seen = structure(arc=(start, start + 180))
    assert (truth(seen, f"arc open {way}"), seen.kinds.sum()) == (1, 1)
    assert truth(seen, f"large bay open {way}") == 1


def test_a_loop_stays_whole_between_two_tails():
    seen = structure((30, 1, 30, 11), (30, 49, 30, 59), arc=(0, 360))
    assert seen.segments.closed.sum() == 1
    assert truth(seen, "loop", "middle centre") == truth(seen, "large eye") == 1


def test_a_corner_parts_two_lines_each_at_its_place():
    seen = structure((10, 10, 10, 50, 50, 50))
    assert min(truth(seen, "vertical line", "left"), truth(seen, "horizontal line", "bottom")) > 0.9
    assert truth(seen, "vertical line", "right") == truth(seen, "horizontal line", "top") == 0


def test_teeth_are_counted():
    fork = (10, 10, 10, 40, 50, 40, 50, 10)
    teeth = [structure(*strokes).measures[0] for strokes in ([fork], [fork, (30, 10, 30, 40)])]
    assert [measures[MEASURES.index("teeth")] for measures in teeth] == [2, 3]


def test_the_arcs_sets_are_the_papers():
    degrees = memberships.directions(np.exp(1j * np.radians([0, 15, 45, 165, 195, -90])))
    right, left = [1, 0, 0, 0], [0, 0, 1, 0]
    assert degrees.tolist() == [right, right, [0.5, 0.5, 0, 0], left, left, [0, 0, 0, 1]]


@settings(max_examples=60)
@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 14))), st.integers(1, 5))
def test_any_ink_has_a_structure_whatever_stands_beside_it(ink, zoom):
    line = find_line((255 - 255 * ink).astype(np.uint8).repeat(zoom, 0).repeat(zoom, 1))
    if line:
        glyphs = whole_blots(line)
        seen = describe(line, glyphs)
        assert seen.inputs.shape == (len(glyphs), INPUTS)
        assert np.isfinite(seen.inputs).all()
        assert 0 <= seen.facts.min() <= seen.facts.max() <= 1
        assert np.allclose(describe(line, glyphs[-1:]).facts, seen.facts[-1:], atol=1e-4)
