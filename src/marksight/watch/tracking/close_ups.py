"""Show the classifier the tracks that matter, a few times each."""

from collections.abc import Sequence

import numpy as np

from marksight.detection.classifier import Classifier
from marksight.geometry import boxes
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.tracks import Track

ENOUGH, AT_REST = 6, 2  # close-ups of a track; of one that has not moved
CLEAR = 3.0  # nats, from which half of those are enough
INTERVAL = 0.35  # seconds between those of one track
MAX_IN_FRAME, MAX_IN_STILL = 2, 8
WIDTH = 256  # pixels that a close-up needs
MIN_WIDTH = 0.06  # of the view
MARGIN = (0.04, 0.1)  # of a box's sides


def inspect(classifier: Classifier, tracks: Sequence[Track], moment: Moment) -> None:
    due = sorted((t for t in tracks if _is_due(t, moment)), key=lambda t: t.sort.close_ups)
    if not (due := due[: MAX_IN_STILL if moment.stills else MAX_IN_FRAME]):
        return
    frame, area = moment.frame, moment.area
    scale = min(WIDTH / min(boxes.sides(track.box)[0] for track in due), 1)
    pixels = frame.rgb(*np.ceil(np.multiply(frame.size, scale)).astype(int).tolist())
    for track in due:
        around = boxes.padded(track.box, boxes.sides(track.box) * MARGIN)
        left, top, right, bottom = (boxes.intersection(around, area.box) * scale).astype(int)
        if (close_up := pixels[top:bottom, left:right]).size:
            whole = not area.cut_sides(track.box)[::2].any()
            track.sort.look(classifier.logits(close_up), whole, moment.time)


def _is_due(track: Track, moment: Moment) -> bool:
    sort, moving = track.sort, track.has_moved or track.leg.steps > 0
    wanted = ENOUGH if moving else AT_REST if sort.detected else 0
    return bool(
        track.last_seen == moment.time
        and sort.close_ups < wanted / (1 + (abs(sort.odds) > CLEAR))
        and not 0 <= moment.time - sort.looked < INTERVAL
        and boxes.sides(track.box)[0] >= MIN_WIDTH * moment.area.extent[0]
    )
