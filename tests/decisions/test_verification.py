import cv2
import numpy as np
import pytest

from tests.decisions.staging import SIZE, STRANGER, SUBJECT, THIRD, acting, beside, nobody, photos, placed, timed
from visavis.decision.attempt import TIME_LIMIT_S
from visavis.decision.results import Hint, Liveness, Outcome, Reason
from visavis.media.pictures import write_clip
from visavis_services.demo.footage import scene


def verdict(decision):
    return decision.outcome, decision.reason


def test_one_photo_is_enough(engine, template):
    decision = engine.verify(template, photos(SUBJECT)[7])
    assert decision and decision.liveness is Liveness.NOT_CHECKED
    assert verdict(engine.verify(template, photos(STRANGER)[7])) == (Outcome.REJECT, Reason.NO_MATCH)


def test_video_stops_at_its_third_distinct_frame(engine, template):
    decision = engine.verify(template, timed(acting(SUBJECT, 2)))
    assert decision and decision.cameras[0].frames == 3
    assert sum(each.contribution for each in decision.scores.matchers) == pytest.approx(decision.scores.fused)
    assert verdict(engine.verify(template, acting(SUBJECT, 2)[:2])) == (Outcome.UNDECIDED, Reason.TOO_FEW_FRAMES)


def test_a_repeated_frame_counts_once_even_through_a_codec(engine, template, tmp_path):
    frozen = write_clip(tmp_path / "frozen.mp4", acting(SUBJECT, 1)[:1] * 150)
    decision = engine.verify(template, frozen)
    assert verdict(decision) == (Outcome.UNDECIDED, Reason.TOO_FEW_FRAMES)
    assert decision.cameras[0].hint is Hint.FROZEN


def test_an_impostor_gains_nothing_by_repeating_a_frame(engine, template):
    frame = acting(STRANGER, 1)[0]
    assert engine.verify(template, [frame] * 50).scores.fused == engine.verify(template, frame).scores.fused


def test_the_time_limit_ends_an_attempt(engine, template):
    decision = engine.verify(template, timed(acting(STRANGER, TIME_LIMIT_S + 1) + acting(SUBJECT, 1)))
    assert decision.outcome is Outcome.REJECT
    assert decision.time == pytest.approx(TIME_LIMIT_S, abs=0.3)


def test_each_change_of_hands_raises_the_bar(engine, template):
    alone = engine.verify(template, timed(acting(SUBJECT, 1)))
    third = engine.verify(template, timed(acting(STRANGER, 0.4) + acting(THIRD, 0.4) + acting(SUBJECT, 1)))
    assert third and third.time > 0.8
    assert third.scores.fused < sum(each.contribution for each in third.scores.matchers) - 1
    assert third.scores.fused < alone.scores.fused


def test_the_subjects_frames_are_not_lent_across_a_cut(engine, template):
    frames = acting(SUBJECT, 1)[:2] + acting(STRANGER, 1)
    assert engine.verify(template, timed(frames)).outcome is Outcome.REJECT
    flicker = [frame for pair in zip(acting(SUBJECT, 1), acting(STRANGER, 1), strict=True) for frame in pair]
    assert not engine.verify(template, timed(flicker))


@pytest.mark.parametrize("places", [(0.5, 0.17, 0.83), (0.2, 0.5, 0.8), (0.5, 0.84)])
def test_a_group_photo_is_undecided(engine, template, places):
    picture = None
    for person, x in zip((SUBJECT, STRANGER, THIRD), places, strict=False):
        picture = placed(person, x, background=picture)
    assert verdict(engine.verify(template, picture)) == (Outcome.UNDECIDED, Reason.SEVERAL_FACES)


def test_a_small_bystander_neither_blocks_nor_lends(engine, template):
    assert engine.verify(template, timed(beside(acting(SUBJECT, 1), STRANGER, height=0.22)))
    behind = beside(acting(STRANGER, 1), SUBJECT, height=0.22)
    assert engine.verify(template, timed(behind)).outcome is Outcome.REJECT


def test_crossing_tracks_lend_nothing(engine, template):
    """The subject passes behind a stranger, who is never without them or in front of them."""
    frames = [placed(STRANGER, 1 - x, background=placed(SUBJECT, x)) for x in np.linspace(0.2, 0.8, 30)]
    assert not engine.verify(template, timed(frames))


@pytest.mark.parametrize("order", [1, -1])
def test_a_stranger_on_another_camera_is_undecided(engine, template, order):
    cameras = [timed(acting(SUBJECT, 1)), timed(acting(SUBJECT, 1, photo=8)), timed(acting(STRANGER, 1))][::order]
    assert verdict(engine.verify(template, *cameras)) == (Outcome.UNDECIDED, Reason.CAMERAS_DISAGREE)


def test_a_useless_view_changes_nothing(engine, template):
    good = timed(acting(SUBJECT, 1))
    blurred = timed([cv2.GaussianBlur(frame, (0, 0), 7) for frame in acting(SUBJECT, 1)])
    decision = engine.verify(template, good, timed(nobody(1)), blurred)
    assert decision.scores == engine.verify(template, good).scores
    assert [camera.share for camera in decision.cameras] == [1, 0, 0]


def test_cameras_of_other_rates_and_sizes_are_pooled(engine, template):
    slow = [(time, cv2.resize(frame, None, fx=2, fy=2)) for time, frame in timed(acting(SUBJECT, 1, photo=8))[::3]]
    decision = engine.verify(template, timed(acting(SUBJECT, 1)), slow)
    assert decision and all(camera.share > 0 for camera in decision.cameras)


@pytest.mark.parametrize(
    ("spoil", "hint"),
    [
        (lambda photo: scene(photo, SIZE, height=0.1), Hint.TOO_SMALL),
        (lambda photo: cv2.GaussianBlur(scene(photo, SIZE), (0, 0), 6), Hint.BLURRED),
        (lambda photo: scene(photo, SIZE) // 8, Hint.TOO_DARK),
        (lambda photo: scene(photo, SIZE) // 5 + 205, Hint.TOO_BRIGHT),
        (lambda photo: scene(photo, SIZE, centre=(0.055, 0.5)), Hint.CUT_OFF),
    ],
)
def test_a_poor_face_is_undecided_and_gets_advice(engine, template, spoil, hint):
    decision = engine.verify(template, spoil(photos(SUBJECT)[7]))
    assert (*verdict(decision), decision.cameras[0].hint) == (Outcome.UNDECIDED, Reason.POOR_QUALITY, hint)


def test_no_face_is_undecided_and_unscored(engine, template):
    decision = engine.verify(template, nobody(1))
    assert (*verdict(decision), decision.scores) == (Outcome.UNDECIDED, Reason.NO_FACE, None)


def test_compare_treats_both_sides_alike(engine):
    sides = nobody(1)[0], photos(SUBJECT)[0]
    assert verdict(engine.compare(*sides)) == verdict(engine.compare(*sides[::-1])) == ("undecided", "no_face")


def test_scoring_many_references_equals_verifying_each(engine, template):
    templates = [template, *(engine.enroll(photos(person)[0]) for person in (STRANGER, THIRD))]
    cameras = [timed(acting(SUBJECT, 1)), timed(acting(SUBJECT, 1, photo=9))]
    scores, outcomes = engine.score(templates, *cameras)
    decisions = [engine.verify(each, *cameras) for each in templates]
    assert outcomes == [decision.outcome for decision in decisions] == ["accept", "reject", "reject"]
    assert scores == pytest.approx([decision.scores.fused for decision in decisions], abs=1e-4)
