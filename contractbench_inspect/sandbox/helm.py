"""The chart of an episode's pod, and whether Helm can install it."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from contractbench_inspect.sandbox import SandboxStatus

CHART = Path(__file__).with_name("k8s_chart")
PROVIDER = "contractbench-k8s"


def helm_status() -> SandboxStatus:
    """inspect-k8s-sandbox passes flags that Helm has had since 3.13."""
    fix = "Install Helm 3.13 or later."
    try:
        said = subprocess.check_output(["helm", "version", "--short"], stderr=subprocess.DEVNULL, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return SandboxStatus("k8s", "Helm is not installed, or does not run.", fix)
    version = re.match(rb"v?(\d+)\.(\d+)", said)
    if not version or (int(version[1]), int(version[2])) < (3, 13):
        return SandboxStatus(
            "k8s", f"Helm gives its version as {said.decode(errors='replace').strip()!r}.", fix
        )
    return SandboxStatus("k8s")
