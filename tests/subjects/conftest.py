from functools import partial

import pytest

from tests.audit.conftest import cli
from tests.subjects.support import audit_with

__all__ = ["cli"]


@pytest.fixture
def audit(cli):
    return partial(audit_with, cli)
