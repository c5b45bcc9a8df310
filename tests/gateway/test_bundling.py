from hypothesis import given, settings
from hypothesis import strategies as st

from visavis.limits import MAX_BUNDLE
from visavis_client import Chunk, Encoding, End
from visavis_client.bundling import bundled
from visavis_client.wire import requests

CAMERAS = st.sampled_from("ab")
CHUNKS = st.builds(Chunk, CAMERAS, st.floats(0, 1.2) | st.floats(), st.sampled_from(Encoding), st.just(b"x"))


def sizes(fps, seconds, encoding=Encoding.H264):
    chunks = [Chunk("a", frame / fps, encoding, b"x") for frame in range(fps * seconds)]
    return [len(each) if isinstance(each, list) else 1 for each in bundled(chunks)]


@settings(derandomize=True)
@given(st.lists(CHUNKS | st.builds(End, CAMERAS), max_size=200))
def test_every_item_goes_out_once_and_in_order(items):
    assert [item for each in bundled(items) for item in (each if isinstance(each, list) else [each])] == items


def test_packets_go_singly_for_a_second_and_then_in_threes():
    assert sizes(30, 3) == [1] * 30 + [3] * 20


def test_slow_cameras_and_whole_pictures_never_wait():
    assert set(sizes(10, 3) + sizes(30, 3, Encoding.IMAGE)) == {1}


def test_a_bundle_stays_within_the_servers_limit():
    assert max(sizes(2000, 2)) == MAX_BUNDLE


def test_a_bundle_crosses_the_wire_unchanged():
    chunks = [Chunk(camera, 0.5, Encoding.H265, b"xy") for camera in "aba"]
    assert list(requests.decode_items(requests.encode_bundle(chunks))) == chunks
