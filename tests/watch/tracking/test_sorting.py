import numpy as np

from marksight.detection.objects import Detection
from marksight.watch.tracking.sorting import Sorting

AIRCRAFT, VEHICLE, CLUTTER = np.array([[2.5, -1.5, -1], [-1, 1.8, -0.8], [-1.6, -1.3, 2.9]])


def sorted_by(aircraft, vehicle, logits=None):
    sort = Sorting()
    for time in range(5):
        sort.weigh(Detection(np.zeros(4), aircraft, vehicle))
        if logits is not None:
            sort.look(logits, True, time)
    return sort


def test_close_ups_overrule_an_unsure_detector():
    assert sorted_by(0.2, 0.55).is_vehicle
    assert sorted_by(0.2, 0.55, AIRCRAFT).is_beyond_doubt
    assert sorted_by(0.65, 0.4).is_aircraft
    assert sorted_by(0.65, 0.4, VEHICLE).is_vehicle


def test_close_ups_that_show_neither_leave_it_to_the_detector():
    assert sorted_by(0.9, 0.2, CLUTTER).is_beyond_doubt
    rain = sorted_by(0, 0, CLUTTER)
    assert rain.is_clutter and not rain.is_aircraft


def test_an_aircraft_that_the_detector_misses_is_known_by_its_close_ups():
    sort = sorted_by(0, 0, AIRCRAFT)
    assert sort.is_beyond_doubt and not sort.detected


def test_a_track_inherits_what_is_known_of_another():
    (heir := Sorting()).inherit(sorted_by(0.2, 0.7, VEHICLE))
    assert heir.is_vehicle and heir.is_known
