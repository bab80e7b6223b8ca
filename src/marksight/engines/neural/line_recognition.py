"""Read lines of print of any length. The recognizer spells all, and runs of digits are kept."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, product
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from marksight.detection import pieces
from marksight.engines.engine import Promising, TextLine
from marksight.geometry import quads
from marksight.geometry.pyramid import Pyramid
from marksight.geometry.quads import Points
from marksight.lattice.ctc import CtcLattice
from marksight.lattice.fusion import fuse
from marksight.lattice.grammar import ANY_STRING, HIDDEN, OTHER
from marksight.lattice.lattice import PRINT
from marksight.models import tensors
from marksight.models.folder import Model
from marksight.models.network import Forward
from marksight.models.tensors import (
    BOX_CHANNELS,
    PRINT_FRAMES,
    PRINT_STRETCH,
    STEP,
    StripShape,
)
from marksight.results import Reason

# The probabilities from which a frame holds a link or a digit, a digit, a tall digit, one of
# `BREAKS`, and a space.
LEAST = np.array([0.08, 0.08, 0.08, 0.6, 0.3], np.float32)
BREAKS = OTHER + "()"  # with a space, one of these stands between two runs
IMMATERIAL = OTHER + " /,.:|"  # beside a long number, none of these changes its value
DOT, DOT_WEIGHT = "۰", 0.03  # this digit shows little of where its line's top and bottom are
LEADER = DOT * 20  # no number has so many zeros; a better box may yet show the one beside them
COMB = re.compile(r"^\D*(?:\d ?\|[| -]*){4,}\d\D*$")  # one digit to a box, as forms ask
# In text heights: the widest step within a run; how much round it belongs to its lattice; how
# near to a strip's end it may go on unseen; and by how much the strip is then lengthened.
GAP, CONTEXT, NEAR_END, FURTHER = 2.4, 1.2, 0.75, 4.0
SHORT = 3.0  # text heights of a run with up to about four digits
WORDLIKE = 1.6  # and of one with up to three, which may be letters
SAME_RUN = 0.7  # of its length; a further crop that shows less has parted the run otherwise
MAX_CORRECTIONS = 5
MAX_WIDTH = 2000  # pixels of a strip: about 150 digits
ASKEW = 0.22  # text heights by which a box's top or bottom may be off
LEVEL = 0.2  # text heights by which a line may rise
CLEAR = 0.9  # a run this sure is not read again; two readings need its square, and so on
HOPELESS = 0.4  # nor is a short one that is less likely than this to hold a digit
# Test-time augmentation: a box's top and bottom in the line's own frame, and its stretch.
AUGMENTATIONS = ((0.0, 1.0, 1.15), (-0.08, 1.04, 1.0), (0.04, 0.97, 0.9))
PRINTED = 0.8  # the least probability that a run is print; one digit cannot show it
FAR_TALLER = 1.8  # a line so much taller than a box within it does not stand for that box
TILE = 64  # pixels; found lines are looked up by squares of this size


@dataclass(frozen=True)
class Run:
    """Digits close together in one crop reading. `open_ends` says at which ends it may go on."""

    lattice: CtcLattice
    line: Points
    printed: float
    askew: bool
    open_ends: tuple[bool, bool]


def _is_settled(augmented: Sequence[Run | None]) -> bool:
    """Whether these crop readings agree on the digits and that they are print, or else show that
    a few letters only look a little like digits."""
    readings = [run.lattice.search(ANY_STRING, PRINT) if run else {} for run in augmented]
    printed = [run.printed if run else 0 for run in augmented]
    numbers: dict[str, float] = defaultdict(float)
    for spelling, probability in fuse(readings, weights=printed).items():
        number = re.sub(r"^\D+|\D+$| ", "", spelling)
        grouped = number.count(".") + number.count(",") > 1  # so that none is a decimal point
        numbers[number.replace(".", ",") if grouped else number] += probability * fmean(printed)
    best = max(numbers, key=numbers.__getitem__, default="")
    lone = len(best) == len(augmented) == 1  # in one crop, a letter can be just like a digit
    hopeless = len(best) <= 2 and sum(p for text, p in numbers.items() if text) < HOPELESS
    return hopeless or (numbers[best] > CLEAR ** len(augmented) and not lone)


class LineEngine:
    """`links` are the symbols, beside digits, that carry a run of digits on."""

    def __init__(self, network: Forward, alphabet: str, shape: StripShape, links: str) -> None:
        self._network, self._alphabet, self._shape = network, alphabet, shape
        digits = "".join(filter(str.isdigit, alphabet))
        classes = digits + links + HIDDEN, digits, digits.replace(DOT, ""), BREAKS, " "
        members = [[symbol in own for own in classes] for symbol in alphabet]
        self._classes = np.pad(np.array(members, np.float32), ((1, 0), (0, 0)))  # with the blank
        self._immaterial = np.flatnonzero([True, *(symbol in IMMATERIAL for symbol in alphabet)])
        self._nothing = CtcLattice(np.eye(1, 1 + len(alphabet)), alphabet)

    @classmethod
    def of(cls, model: Model, links: str) -> LineEngine:
        network = model.network("reader", BOX_CHANNELS + PRINT_FRAMES * (1 + len(model.alphabet)))
        return cls(network, model.alphabet, model.strip, links)

    def read(
        self, picture: Pyramid, boxes: Sequence[Points], promising: Promising
    ) -> list[TextLine]:
        text_lines: list[TextLine] = []
        found: dict[tuple[int, ...], list[Points]] = defaultdict(list)

        def is_new(line: Points) -> bool:
            height = quads.extent(line)[1]
            return not any(
                quads.covers(old, line) and quads.extent(old)[1] < FAR_TALLER * height
                for old in found[
                    tuple(int(side // (2 * TILE)) for side in (line[0] + line[2]).tolist())
                ]
            )

        for box in filter(is_new, boxes):
            cell = picture.around(box)
            for first in self.runs(cell, box):
                run = self._refine(cell, first) if is_new(first.line) else None
                if run and LEADER not in run.lattice.likeliest_path and is_new(run.line):
                    spans = (
                        range(int(min(v) // TILE), int(max(v) // TILE) + 1)
                        for v in run.line.T.tolist()
                    )
                    for tile in product(*spans):
                        found[tile].append(run.line)
                    if promising(run.lattice):
                        text_lines.append(self._text_line(cell, run))
        return text_lines

    def _refine(self, picture: Pyramid, first: Run) -> Run | None:
        """Move the box onto the run, and lengthen it until both ends are seen."""
        run: Run | None = first
        left = right = 0.0
        for turn in range(MAX_CORRECTIONS):
            if run is None or not (any(run.open_ends) or (run.askew and turn < 2)):
                break
            left, right = (
                FURTHER * 2**turn if is_open else min(earlier, FURTHER)
                for is_open, earlier in zip(run.open_ends, (left, right), strict=True)
            )
            run = self._again(picture, run.line, quads.lengthened(run.line, left, right))
        return run

    def _text_line(self, picture: Pyramid, run: Run) -> TextLine:
        augmented: list[Run | None] = [run]
        for top, bottom, stretch in AUGMENTATIONS:
            if _is_settled(augmented):
                break
            box = quads.place(run.line, quads.rectangle(0, top, 1, bottom))
            box = quads.lengthened(box, 0.3, 0.3)
            again = self._again(picture, run.line, box, stretch)
            if again and quads.extent(again.line)[0] < SAME_RUN * quads.extent(run.line)[0]:
                again = self._again(picture, run.line, box, stretch, whole=True)
            augmented.append(again)
        printed = fmean(crop.printed for crop in augmented if crop)
        lattices = tuple(crop.lattice if crop else self._nothing for crop in augmented)
        written = printed < PRINTED and len(re.findall(r"\d", run.lattice.likeliest_path)) > 1
        doubt = (
            Reason.HANDWRITTEN if written else Reason.PARTLY_HIDDEN if any(run.open_ends) else None
        )
        return TextLine(run.line, lattices, doubt)

    def _again(
        self, picture: Pyramid, line: Points, box: Points, stretch: float = 1, whole: bool = False
    ) -> Run | None:
        """The run in `box` that shares most with `line`."""

        def shared(run: Run) -> float:
            return min(run.line[1, 0], line[1, 0]) - max(run.line[0, 0], line[0, 0])

        runs = self.runs(picture, box, stretch, whole)
        return max((run for run in runs if shared(run) > 0), key=shared, default=None)

    def _lattice(self, steps: NDArray[np.floating]) -> CtcLattice:
        """Between boxes, each optional space would halve the probability of every spelling."""
        lattice = CtcLattice(steps, self._alphabet)
        if not COMB.search(lattice.likeliest_path):
            return lattice
        steps, space = steps.copy(), 1 + self._alphabet.index(" ")
        steps[:, 0] += steps[:, space]
        steps[:, space] = 0
        return CtcLattice(steps, self._alphabet)

    def _settle(self, steps: NDArray[np.floating]) -> None:
        """Give each of these frames one way to be immaterial. Or else the spellings of the words
        round a number fill the search, and what it must leave out counts against the number."""
        own = steps[:, self._immaterial]
        steps[:, self._immaterial] = 0
        steps[np.arange(len(steps)), self._immaterial[own.argmax(axis=1)]] = own.sum(axis=1)

    def runs(
        self, picture: Pyramid, box: Points, stretch: float = 1, whole: bool = False
    ) -> list[Run]:
        """Read a (4, 2) box once, with its strip `stretch` times as wide as usual. A `whole` run
        goes on past gaps and words, as the reading that it is to be fused with did."""
        length, height = quads.extent(box)
        unit = self._shape.text_height
        wanted = length / max(height, 1) * unit * stretch * PRINT_STRETCH + 2 * self._shape.margin_x
        shape = self._shape.widened(min(int(wanted / STEP + 1) * STEP, MAX_WIDTH))
        window = shape.window(_levelled(box, height))
        strip = picture.strip(window, shape.width, shape.height)
        outputs = self._network(shape.standardise(strip[None]))[0, :, 0].T
        steps = tensors.softmax(outputs[:, BOX_CHANNELS:].reshape(-1, len(self._classes)))
        pitch = STEP / PRINT_FRAMES / (unit * stretch * PRINT_STRETCH)  # text heights a frame
        links, digits, tall, *apart = (steps @ self._classes > LEAST).T.tolist()
        runs = []
        for frames, context in _stretches(links, apart, pitch, whole):
            if not (own := [f for f in frames if digits[f]]):
                continue
            if (own[-1] - own[0]) * pitch > WORDLIKE:
                self._settle(steps[context.start : own[0]])
                self._settle(steps[own[-1] + 1 : context.stop])
            columns = list(dict.fromkeys(f // PRINT_FRAMES for f in own))
            telling = {f // PRINT_FRAMES for f in frames if tall[f]}
            rooms = (frames[0], frames[0]), (frames[-1], len(steps) - frames[-1])
            left, right = (
                room * pitch < (NEAR_END if digits[frame] else CONTEXT) for frame, room in rooms
            )
            regression = outputs[columns, :BOX_CHANNELS]
            corners = tensors.decode_corners(regression[:, 1:], shape.columns[columns])
            seen = pieces.join(corners, [1.0 if c in telling else DOT_WEIGHT for c in columns])
            line = quads.place(window, seen / (shape.width, shape.height))
            if quads.extent(line)[1] > quads.MIN_SIZE[1] and line[1, 0] > line[0, 0]:
                runs.append(
                    Run(
                        self._lattice(steps[context]),
                        line,
                        0.5 + math.tanh(fmean(regression[:, 0].tolist()) / 2) / 2,
                        bool(abs(seen[:, 1] - shape.box[:, 1]).max() > ASKEW * unit),
                        (left, right),
                    )
                )
        return runs


def _stretches(
    links: list[bool], apart: list[list[bool]], pitch: float, whole: bool
) -> Iterator[tuple[list[int], slice]]:
    """The frames of each run's links, and those of its lattice, for frames `pitch` heights apart.

    A run ends at a wide gap, or at one that holds a frame of each kind in `apart`. Its lattice
    then need not share its probability among the spellings of the next.
    """
    frames = list(compress(range(len(links)), links))
    reach = round(CONTEXT / pitch)
    cuts = [
        index
        for index, (a, b) in enumerate(pairwise(frames), 1)
        if not whole and ((b - a) * pitch > GAP or all(any(kind[a:b]) for kind in apart))
    ]
    for start, stop in pairwise([0, *cuts, len(frames)] if frames else []):
        low = frames[start - 1] + 1 if start else 0
        high = frames[stop] if stop < len(frames) else len(links)
        first, last = frames[start], frames[stop - 1]
        # A short number is judged by its words. Each is spelled in one frame, perhaps far off.
        far = round(FURTHER / pitch) * ((last - first) * pitch < SHORT)
        before = (f for f in reversed(range(max(low, first - far), first)) if apart[0][f])
        after = (f + 1 for f in range(last, min(high, last + far)) if apart[0][f])
        left, right = min(first - reach, next(before, first)), max(last + reach, next(after, last))
        yield frames[start:stop], slice(max(left, low), min(right, high))


def _levelled(box: Points, height: float) -> Points:
    """A box that is nearly level is made so, as it is then far quicker to cut out."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = box.tolist()
    if abs(y1 - y0) > LEVEL * height:
        return box
    return quads.rectangle((x0 + x3) / 2, (y0 + y1) / 2, (x1 + x2) / 2, (y2 + y3) / 2)
