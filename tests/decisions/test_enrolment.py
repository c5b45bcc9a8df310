from dataclasses import replace

import pytest

from tests.decisions.staging import SIZE, STRANGER, SUBJECT, acting, beside, nobody, photos, timed
from visavis.engine import Engine
from visavis.errors import EnrolmentError, WorldMismatchError
from visavis.template import Template
from visavis_services.demo.footage import scene


@pytest.mark.parametrize(
    ("material", "message"),
    [
        (lambda: [nobody(1)], "no face was found"),
        (lambda: [scene(photos(SUBJECT)[0], SIZE, height=0.1)], "move closer"),
        (lambda: [photos(SUBJECT)[0], photos(STRANGER)[0]], "more than one person"),
        (lambda: [timed(acting(SUBJECT, 3) + acting(STRANGER, 0.6))], "more than one person"),
        (lambda: [beside(acting(SUBJECT, 1), STRANGER)], "several faces"),
    ],
)
def test_bad_material_is_refused_with_its_cause(engine, material, message):
    with pytest.raises(EnrolmentError, match=message):
        engine.enroll(*material())


def test_adding_takes_the_same_person_only(engine):
    first = engine.enroll(photos(SUBJECT)[0])
    more = engine.enroll(photos(SUBJECT)[7], extend=first)
    assert more.frames == 2
    assert engine.verify(more, photos(SUBJECT)[7]).scores.fused > engine.verify(first, photos(SUBJECT)[7]).scores.fused
    with pytest.raises(EnrolmentError, match="--replace"):
        engine.enroll(photos(STRANGER)[0], extend=first)


def test_a_short_view_is_not_drowned_by_a_long_one(engine):
    long = timed(acting(SUBJECT, 6, photo=0))
    varied = engine.enroll(timed([frame for _, frame in long] + acting(SUBJECT, 0.4, photo=7)))
    probe = photos(SUBJECT)[7]
    assert varied.frames == 24
    assert engine.verify(varied, probe).scores.fused > engine.verify(engine.enroll(long), probe).scores.fused + 0.5


def test_a_template_is_small_and_survives_storage(engine, template):
    data = template.to_bytes()
    assert len(data) < 32_000
    probe = photos(SUBJECT)[7]
    assert engine.verify(Template.from_bytes(data), probe) == engine.verify(template, probe)


def test_a_template_is_bound_to_its_world(engine, template):
    with pytest.raises(WorldMismatchError, match="enrol again"):
        Engine.load("classical").verify(template, photos(SUBJECT)[7])
    with pytest.raises(WorldMismatchError):
        engine.verify(replace(template, world_id="another"), photos(SUBJECT)[7])
