import pytest

from .replay import RELEASES, lay_out

# Stored notebooks are data, and nbval would run them.
collect_ignore = [release.name for release in RELEASES]


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def desk(release, tmp_path):
    return lay_out(release, tmp_path / "desk")
