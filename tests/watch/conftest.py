import pytest
from watch.scenes import crossing, video


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """N482MS goes by to the right."""
    return video(tmp_path_factory.mktemp("clip") / "pass.mp4", 5, crossing("N482MS"))
