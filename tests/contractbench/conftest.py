import os

import pytest

# The real tasks are not in this repository, and their clocks take minutes.
collect_ignore = [] if os.environ.get("CONTRACTBENCH_TASKS_DIR") else ["test_real_tasks.py"]


@pytest.fixture(autouse=True, scope="module")
def private_settings(tmp_path_factory):
    """No test reads the developer's cache or overrides, or finds an engine that it was not given."""
    folder = tmp_path_factory.mktemp("settings")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("REF", "SOLVER", "INSPECT_BUILD_DIR"):
            patch.delenv(f"CONTRACTBENCH_{name}", raising=False)
        patch.setenv("CONTRACTBENCH_INSPECT_CACHE_DIR", str(folder / "cache"))
        patch.setenv("CONTRACTBENCH_REPO_URL", str(folder / "no-repository"))
        patch.setenv("DOCKER_HOST", os.environ.get("DOCKER_HOST") or f"unix://{folder}/no-engine.sock")
        yield
