import pytest
from hypothesis import settings

from marksight import Reader

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reader():
    return Reader()
