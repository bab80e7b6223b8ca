"""Ask the classifier where the detector may be wrong."""

from collections.abc import Sequence
from itertools import islice

from marksight.detection.classifier import SORTS
from marksight.geometry.boxes import Box
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.sorting import TANKER
from marksight.watch.tracking.tracks import Track

ENOUGH, AT_REST = 6, 2  # close-ups of a track; of one that has not moved
CLEAR = 3.0  # nats, from which half of those are enough
LEAD = 0.3  # nats, by which one close-up must favour a sort
INTERVAL = 0.35  # seconds between those of one track; twice that while the view cuts it
MAX_IN_FRAME, MAX_IN_STILL = 2, 8


def inspect(tracks: Sequence[Track], moment: Moment) -> None:
    """Each track that matters gets a few close-ups."""
    due = sorted((t for t in tracks if _is_due(t, moment)), key=lambda t: t.sort.close_ups)
    seen = ((t, logits) for t in due if (logits := moment.close_up(t.box)) is not None)
    for track, logits in islice(seen, MAX_IN_STILL if moment.stills else MAX_IN_FRAME):
        track.sort.look(logits, _is_whole(track, moment), moment.time)


def sort_in(box: Box, moment: Moment) -> str | None:
    """Which of the classifier's sorts one box shows, if that is clear."""
    if (logits := moment.close_up(box)) is None:
        return None
    *_, (second, _), (best, sort) = sorted(zip(logits - (TANKER / 2, 0, 0), SORTS, strict=True))
    return sort if best > second + LEAD else None


def _is_whole(track: Track, moment: Moment) -> bool:
    return not moment.area.cut_sides(track.box)[::2].any()


def _is_due(track: Track, moment: Moment) -> bool:
    sort, moving = track.sort, track.has_moved or track.leg.steps > 0
    wanted = ENOUGH if moving else AT_REST if sort.detected else 0
    return (
        track.last_seen == moment.time
        and sort.close_ups < wanted / (1 + (abs(sort.odds) > CLEAR))
        and not 0 <= moment.time - sort.looked < INTERVAL * (1 if _is_whole(track, moment) else 2)
    )
