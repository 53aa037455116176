import pytest

from tests.history.support import make_skill


@pytest.fixture
def skill(tmp_path):
    return make_skill(tmp_path / "demo")
