import cv2
import pytest

from tests.decisions.staging import FPS, STRANGER, SUBJECT, THIRD, acting, beside, nobody, timed
from visavis.decision.results import Outcome
from visavis.media.feed import Feed
from visavis.pipeline.jobs import AttemptBegun, AttemptEnded, VerifyJob
from visavis.pipeline.rounds import Work


def watch(engine, template, *cameras):
    *events, decision = engine.watch(template, *cameras)
    return [event.kind for event in events], [event.time for event in events], decision


@pytest.mark.parametrize("newcomer", [STRANGER, THIRD, 38])
def test_a_swap_in_place_is_flagged_within_a_second(engine, template, newcomer):
    """subject 0-2 s | newcomer 2-4 s | subject 4-5 s"""
    frames = acting(SUBJECT, 5)
    frames[2 * FPS : 4 * FPS] = acting(newcomer, 5)[2 * FPS : 4 * FPS]
    kinds, times, decision = watch(engine, template, timed(frames))
    assert kinds == ["verified", "different_person", "verified"]
    assert 2 <= times[1] <= 3 and 4 <= times[2] <= 5
    assert decision


def test_a_watch_that_ends_on_a_stranger_is_no_accept(engine, template):
    assert watch(engine, template, timed(acting(SUBJECT, 1) + acting(STRANGER, 1)))[2].outcome is Outcome.REJECT


def test_a_blink_of_the_picture_or_a_change_of_pose_raises_nothing(engine, template):
    frames = acting(SUBJECT, 1) + nobody(0.6) + acting(SUBJECT, 1, photo=8)
    frames += [cv2.GaussianBlur(frame, (0, 0), 7) for frame in acting(SUBJECT, 1.5)] + acting(SUBJECT, 1, photo=9)
    assert watch(engine, template, timed(frames))[0] == ["verified"]


def test_one_odd_frame_accuses_nobody(engine, template):
    frames = acting(SUBJECT, 1) + nobody(0.4) + acting(STRANGER, 1)[:2] + nobody(0.8) + acting(SUBJECT, 1)
    assert watch(engine, template, timed(frames))[0] == ["verified"]


@pytest.mark.parametrize("newcomer", [STRANGER, THIRD])
@pytest.mark.parametrize("swap", range(FPS, 2 * FPS, 4))
def test_a_frozen_stranger_is_flagged_too(engine, template, newcomer, swap):
    """Whether or not the neural matcher was due at the stranger's only frame."""
    frames = acting(SUBJECT, 2)[:swap] + acting(newcomer, 1)[:1] * FPS
    kinds, _, decision = watch(engine, template, timed(frames))
    assert kinds == ["verified", "different_person"] and not decision


@pytest.mark.parametrize("frames", range(4, 9))
def test_a_watch_that_ends_just_after_a_swap_is_no_accept(engine, template, frames):
    assert not watch(engine, template, timed(acting(SUBJECT, 1) + acting(STRANGER, 1)[:frames]))[2]


def test_leaving_and_coming_back(engine, template):
    """subject 0-1 s | nobody 1-4 s | subject 4-5 s | nobody 5-8 s"""
    kinds, times, decision = watch(engine, template, timed(2 * (acting(SUBJECT, 1) + nobody(3))))
    assert kinds == ["verified", "absent", "verified", "absent"]
    assert times[1] == pytest.approx(3, abs=0.3)
    assert decision.outcome is Outcome.UNDECIDED


def test_a_frozen_picture_is_not_a_present_person(engine, template):
    frames = acting(SUBJECT, 1)
    kinds, _, decision = watch(engine, template, timed(frames + frames[-1:] * 4 * FPS))
    assert kinds == ["verified", "absent"] and not decision


@pytest.mark.parametrize(("height", "after"), [(0.22, []), (0.5, ["verified"])])
def test_a_second_face_is_told_once(engine, template, height, after):
    frames = acting(SUBJECT, 7)
    frames[FPS : 5 * FPS] = beside(frames[FPS : 5 * FPS], STRANGER, height=height)
    assert watch(engine, template, timed(frames))[0] == ["verified", "second_face", *after]


def test_a_camera_that_drops_out_is_lost_and_back(engine, template):
    steady = timed(acting(SUBJECT, 6))
    dropping = [(time, frame) for time, frame in timed(acting(SUBJECT, 6, photo=8)) if not 1 < time < 4]
    kinds, times, decision = watch(engine, template, steady, dropping)
    assert kinds == ["verified", "camera_lost", "camera_back"] and decision
    assert times[1:] == pytest.approx([3, 4], abs=0.3)


def test_a_stranger_on_a_second_camera_is_named_by_it(engine, template):
    cameras = timed(acting(SUBJECT, 3)), timed(nobody(1) + acting(STRANGER, 2))
    verified, stranger, decision = engine.watch(template, *cameras)
    assert (verified.kind, stranger.kind) == ("verified", "different_person")
    assert stranger.camera == decision.cameras[1].camera and not decision


def test_each_new_track_is_one_attempt(engine, template):
    with Feed([timed(acting(SUBJECT, 2) + acting(STRANGER, 3) + acting(THIRD, 2))]) as feed:
        updates = list(engine._stages.run(Work.of(VerifyJob(feed.cameras, template, engine.policy, True)), feed))
    attempts = [update for update in updates if isinstance(update, AttemptBegun | AttemptEnded)]
    assert [type(update) for update in attempts] == 3 * [AttemptBegun, AttemptEnded]
    assert [bool(update.decision) for update in attempts[1::2]] == [True, False, False]
