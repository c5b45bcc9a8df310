import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.decisions.staging import SUBJECT, acting, photos, placed
from visavis.decision.results import Outcome
from visavis.engine import Engine
from visavis.faces.finders import load_finder
from visavis.faces.geometry import ARCFACE_LANDMARKS, Similarity
from visavis.faces.patches import Search, cut
from visavis.faces.tracker import Tracker
from visavis.faces.viola_jones import ViolaJones
from visavis.media.pictures import pictures
from visavis.models import SFACE, YUNET
from visavis.networks import Network, with_float_weights
from visavis.world import World
from visavis_services.demo.footage import carphone, orl_photos, scene

numbers = st.complex_numbers(min_magnitude=0.1, max_magnitude=10)


@settings(derandomize=True)
@given(numbers, numbers)
def test_a_similarity_is_recovered_from_landmarks(factor, shift):
    fitted = Similarity.fit(ARCFACE_LANDMARKS, factor * ARCFACE_LANDMARKS + shift)
    assert (fitted.factor, fitted.shift) == pytest.approx((factor, shift), abs=1e-6)


@pytest.mark.parametrize("factor", [1.3, 0.5j, 0.2, 0.11 - 0.05j])
def test_a_warp_puts_a_spot_where_the_map_says(factor):
    picture = cv2.circle(np.zeros((900, 900), np.uint8), (431, 377), 20, 255, -1)
    moments = cv2.moments(Similarity(factor, 60 + 50j - factor * (431 + 377j)).warp(picture, (120, 100)))
    assert (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]) == pytest.approx((60, 50), abs=0.15)


def test_yunet_agrees_with_opencvs_own(models):
    picture = placed(SUBJECT, 0.3, background=placed(25, 0.7))[:352]
    theirs = cv2.FaceDetectorYN.create(str(models / YUNET.name), "", (480, 352), 0.6).detect(picture)[1]
    ours = load_finder("standard", models).find(picture)
    assert len(ours) == 2
    assert np.array([face.landmarks for face in ours]).view(float) == pytest.approx(theirs[:, 4:14], abs=0.01)


def test_the_rewritten_sface_agrees_with_opencvs_own(models, tmp_path):
    (tmp_path / "sface.onnx").write_bytes(with_float_weights(models / SFACE.name).SerializeToString())
    face = cv2.resize(placed(SUBJECT, 0.5, height=1), (112, 112))
    theirs = cv2.FaceRecognizerSF.create(str(tmp_path / "sface.onnx"), "").feature(face)
    assert Network(models / SFACE.name)(face[:, :, ::-1])[0] == pytest.approx(theirs, abs=1e-3)


def test_a_known_face_is_followed_in_its_window_and_found_again_after_a_jump(models):
    tracker, frames = Tracker(load_finder("standard", models)), acting(SUBJECT, 1)
    sighting = tracker.search(frames[0])[0]
    search = Search(sighting.face, sweep=0, recent=sighting.recent, roll=sighting.roll)
    patches = cut(frames[1], search)
    assert patches.thumbnail is None and tracker.track(patches)[0].face.is_at(sighting.face, 0.1)
    again = tracker.track(cut(placed(SUBJECT, 0.15), search))
    assert isinstance(again, Search) and again.sweep


def test_the_face_space_search_brings_displaced_boxes_together():
    space = World.shipped("classical").face_space
    before, after = [], []
    for person in range(13, 23):
        picture = placed(person, 0.5, photo=0)
        grey, face = picture[:, :, 0].copy(), ViolaJones().find(picture)[0]
        boxes = [face.mapped(Similarity(1, face.height * step)) for step in (0.03, -0.03, 0.03j, -0.03j)]
        before.append(np.std([box.centre for box in boxes]))
        after.append(np.std([space.search(grey, box).centre for box in boxes]))
    assert np.mean(after) < 0.6 * np.mean(before)


def test_the_temporal_median_removes_one_frames_jitter():
    tracker, picture = Tracker(ViolaJones()), placed(SUBJECT, 0.5, photo=0)
    face = tracker.search(picture)[0].face
    steady = face.mapped(Similarity(1, 2 + 1j))
    sighting = tracker.track(cut(picture, Search(face, sweep=0, recent=(steady, steady))))[0]
    assert sighting.face.centre == pytest.approx(steady.centre)
    assert sighting.recent[-1].centre != pytest.approx(steady.centre)


def test_the_classical_profile_verifies_without_model_files():
    engine = Engine.load("classical")
    frames = list(pictures(carphone()))
    template = engine.enroll(frames[:60:3])
    assert engine.verify(template, frames[60:])
    assert not engine.verify(template, photos(25)[0])
    assert (engine.policy.fmr, engine.policy.liveness) == (engine.world.strictest_fmr, False)


@pytest.mark.parametrize("tilt", [-30, -15, 20, 30])
def test_the_classical_profile_straightens_a_tilted_head(tilt):
    engine, (own, other) = Engine.load("classical"), (orl_photos(person)[0] for person in (SUBJECT, 25))
    template = engine.enroll(scene(own))
    assert engine.verify(template, scene(own, tilt=tilt))
    assert engine.verify(template, scene(other, tilt=tilt)).outcome is Outcome.REJECT
