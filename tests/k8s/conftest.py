from tests.contractbench.conftest import private_settings  # noqa: F401
