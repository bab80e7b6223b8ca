"""Where in a page or a crop to read numbers, and which way up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PIL import Image

from marksight.detection import ink
from marksight.detection.layout.scene import PageScene
from marksight.detection.locating import MarksOf, Scene
from marksight.detection.print_lines import LineDetector
from marksight.engines.neural.line_recognition import LineEngine
from marksight.geometry import quads
from marksight.geometry.quads import Points
from marksight.results import Mark, Reason

CROP_MARGIN = 1.5  # the background added round a crop, in its own heights
ROOM = 0.3  # text heights
END_GAP = 0.6  # text heights past a number, within which a next digit would begin
MAX_BOXES = 10_000  # on a page; a number in a table takes two or three
SMALLEST_PRINT = 5  # pixels of text height
# Upside down, 7, 8, 1 and 0 still look like digits, and so do the Latin 6 and 9.
TELLING_DIGITS = "2345"
OTHER_DIGITS = 0.25  # what each of the rest counts for
ENOUGH_EVIDENCE = 4  # telling digits that are accepted, after which no other way up is tried
DOUBTFUL = 0.3  # or so many for each uncertain mark, as words upside down give many of those
WORD_LENGTH, MAX_WORDS = 3, 4  # the digits that a word on its head may give; such words on a page
HEAD_START = 1.5  # for a page that seems to be upright as it is

CROWDED = f"part of the page was not searched: it has over {MAX_BOXES:,} pieces of text"
TOO_SMALL = "most of the print is too small to search: scan the page at a higher resolution"


class PrintLocator:
    """With a `corrector`, each box is one whole number with a little room round it."""

    def __init__(self, detector: LineDetector, corrector: LineEngine | None = None) -> None:
        self._detector, self._corrector = detector, corrector

    def scene(self, grey: Image.Image, crop: bool, marks_of: MarksOf) -> Scene:
        """A page is turned the way up in which its numbers read best."""
        if crop:
            return Scene.of(grey, crop, CROP_MARGIN)
        tried = []
        for scene in PageScene.orientations(grey):
            marks = marks_of(scene)
            accepted = "".join(m.text for m in marks if not m.doubt and len(m.text) > 1)
            telling, doubtful = (
                sum(map(accepted.count, TELLING_DIGITS)),
                sum(bool(m.doubt) for m in marks),
            )
            evidence = _evidence(marks)
            if (
                _is_credible(scene, marks)
                and telling > 1
                and evidence >= max(ENOUGH_EVIDENCE, DOUBTFUL * doubtful)
            ):
                return scene
            tried.append((evidence + HEAD_START * scene.likely, scene))
        (score, best), (second, _), *_ = sorted(tried, key=lambda item: -item[0])
        known = (
            best.likely
            or (score > second + HEAD_START and _is_credible(best, marks_of(best)))
            or not marks_of(best)
        )
        return best if known else replace(best, way_up_known=False, notes=[])

    def stages(self, scene: Scene) -> Iterator[list[Points]]:
        """In a crop, the ink alone nearly always shows where the number is."""
        if isinstance(scene, PageScene):
            yield self._corrected(scene, self._page_boxes(scene))
        elif self._corrector:
            yield [quads.rectangle(*scene.given)]
        else:
            box = None if scene.crop is None else ink.box(scene.crop)
            yield [] if box is None else [box + scene.margin]
            yield self._detector.lines(scene.picture)

    def elsewhere(self, scene: Scene, marks: Sequence[Mark]) -> list[Points]:
        return []

    def doubt(self, scene: Scene, quad: Points, text: str) -> Reason | None:
        if scene.crop is not None and text in ("0", "5") and ink.is_zero_or_five(scene.crop):
            return Reason.ZERO_OR_FIVE
        if isinstance(scene, PageScene) and not scene.way_up_known:
            return Reason.UPSIDE_DOWN
        if isinstance(scene, PageScene) and scene.layout.on_dotted_line(quad):
            return Reason.PARTLY_HIDDEN
        return Reason.AT_EDGE if scene.at_edge(quad, END_GAP) else None

    def _page_boxes(self, scene: PageScene) -> list[Points]:
        """The detector finds numbers among words. The layout adds all that stands alone."""
        layout = scene.layout
        lines = self._detector.lines(scene.picture, layout.text_height)
        boxes = layout.fitted(lines[: MAX_BOXES + 1]) + layout.short_blocks()
        scene.notes.extend([CROWDED] * (len(boxes) > MAX_BOXES))
        scene.notes.extend([TOO_SMALL] * (layout.text_height < SMALLEST_PRINT))
        return boxes[:MAX_BOXES]

    def _corrected(self, scene: Scene, boxes: list[Points]) -> list[Points]:
        if not self._corrector:
            return boxes
        seen = self._corrector.read(scene.picture, boxes, lambda lattice: True)
        roomy = (quads.lengthened(line.quad, ROOM, ROOM) for line in seen if not line.doubt)
        return [quads.place(box, quads.rectangle(0, -ROOM, 1, 1 + ROOM)) for box in roomy]


def _is_credible(scene: PageScene, marks: Sequence[Mark]) -> bool:
    """Words on their heads give a few accepted numbers among many uncertain ones. So a page is
    taken to be turned only if most of its marks are then accepted, and are too long or too many to
    be words."""
    lengths = [len(mark.text) for mark in marks if not mark.doubt]
    telling = max(lengths, default=0) > WORD_LENGTH or sum(n > 1 for n in lengths) > MAX_WORDS
    return scene.likely or (telling and 2 * len(lengths) > len(marks))


def _evidence(marks: Sequence[Mark]) -> float:
    """That the page is the right way up, in telling digits. A lone digit may be a letter."""
    return sum(
        (1 if digit in TELLING_DIGITS else OTHER_DIGITS) * min(len(mark.text) / 2, 1)
        for mark in marks
        if not mark.doubt
        for digit in mark.text
    )
