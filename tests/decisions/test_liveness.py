"""The logic runs on a tiny network that calls a face live when its surroundings are blue, and a print when red."""

import cv2
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.decisions.staging import SIZE, STRANGER, SUBJECT, acting, timed
from visavis.decision.results import Hint, Liveness, Outcome, Reason
from visavis.engine import Engine
from visavis.media.pictures import pictures
from visavis.models import LIVENESS, SFACE, YUNET
from visavis_services.demo.footage import carphone

LIVE, PRINT = (200, 60, 20), (20, 60, 200)


@pytest.fixture(scope="module")
def checking(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    weights = numpy_helper.from_array(np.array([[0, 0.1, 0], [0, 0, 0], [0.1, 0, 0]], np.float32), "weights")
    nodes = [
        helper.make_node("GlobalAveragePool", ["input"], ["colour"]),
        helper.make_node("Flatten", ["colour"], ["row"]),
        helper.make_node("MatMul", ["row", "weights"], ["output"]),
    ]
    picture = helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, 3, 80, 80])
    logits = helper.make_tensor_value_info("output", TensorProto.FLOAT, [1, 3])
    graph = helper.make_graph(nodes, "tiny", [picture], [logits], [weights])
    for model in LIVENESS:
        onnx.save(
            helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), folder / model.name
        )
    for model in (YUNET, SFACE):
        (folder / model.name).symlink_to(models / model.name)
    return Engine.load(models=folder)


def before(colour, frames):
    return [np.where((frame == 60).all(axis=2, keepdims=True) & WALL, np.uint8(colour), frame) for frame in frames]


WALL = np.abs(np.arange(SIZE[0]) - SIZE[0] / 2)[None, :, None] > 60


def test_a_live_match_is_accepted_and_a_print_rejected(checking, template):
    live = checking.verify(template, timed(before(LIVE, acting(SUBJECT, 2))))
    assert live and live.liveness is Liveness.LIVE
    printed = checking.verify(template, timed(before(PRINT, acting(SUBJECT, 2))))
    assert (printed.outcome, printed.reason, printed.liveness) == (Outcome.REJECT, Reason.SPOOF, Liveness.SPOOF)
    assert printed.time < 1


def test_a_live_stranger_lends_no_liveness_to_a_print(checking, template):
    stranger, printed = before(LIVE, acting(STRANGER, 1)), before(PRINT, acting(SUBJECT, 1))
    assert checking.verify(template, timed(stranger + printed)).reason is Reason.SPOOF
    assert not checking.verify(template, timed(stranger), timed(printed))
    assert not checking.verify(template, timed(stranger), timed(acting(SUBJECT, 1)))


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.7, 0.9)])
def test_a_greyscale_feed_is_undecided(checking, template, tint):
    decision = checking.verify(template, timed([(frame * tint).astype(np.uint8) for frame in acting(SUBJECT, 1)]))
    assert (decision.outcome, decision.reason) == (Outcome.UNDECIDED, Reason.GREYSCALE)
    assert decision.cameras[0].hint is Hint.GREYSCALE


def test_an_infrared_camera_does_not_hurt_a_colour_one(checking, template):
    decision = checking.verify(template, timed(acting(SUBJECT, 1, photo=8)), timed(before(LIVE, acting(SUBJECT, 1))))
    assert decision and [camera.share for camera in decision.cameras] == [0, 1]


def test_compare_never_checks(checking):
    decision = checking.compare(acting(SUBJECT, 1)[0], before(PRINT, acting(SUBJECT, 1, photo=8))[0])
    assert decision and decision.liveness is Liveness.NOT_CHECKED


def test_a_watch_notices_a_print_of_the_same_person(checking, template):
    frames = acting(SUBJECT, 10)
    staged = before(LIVE, frames[:45]) + before(PRINT, frames[45:90]) + before(LIVE, frames[90:])
    *events, _ = checking.watch(template, timed(staged))
    assert [event.kind for event in events] == ["verified", "spoof", "verified"]
    assert 3 < events[1].time < 5.5


def test_the_real_networks_pass_a_live_clip(models):
    if not all((models / model.name).exists() for model in LIVENESS):
        pytest.skip("the MiniFASNet files are not in the models folder")
    engine, frames = Engine.load(models=models), list(pictures(carphone()))
    template = engine.enroll(frames[:40:4])
    decision = engine.verify(template, frames[60:])
    assert decision and decision.liveness is Liveness.LIVE
    grey = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames[60:]]
    assert engine.verify(template, grey).reason is Reason.GREYSCALE
