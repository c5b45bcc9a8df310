import pytest

from tests.decisions.staging import SUBJECT, photos
from visavis.engine import Engine


@pytest.fixture(scope="package")
def engine(models):
    return Engine.load(models=models, liveness=False)


@pytest.fixture(scope="package")
def template(engine):
    return engine.enroll(*photos(SUBJECT)[:5])
