"""Starting our scripts that run beside an agent, from its scratch folder, which a sandbox has too."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from pathlib import Path

from skill_eval.agents.protocol import MockServer
from skill_eval.agents.user_settings import write_settings
from skill_eval.sandbox.programs import PYTHON


def script_command(name: str, scratch: Path) -> list[str]:
    copy = shutil.copyfile(Path(__file__).with_name(name), scratch / name)
    return [str(PYTHON), "-I", "-S", str(copy)]


def mock_commands(servers: Iterable[MockServer], scratch: Path) -> dict[str, list[str]]:
    """The command that serves each, by its name."""
    return {
        server.name: [
            *script_command("mock_server.py", scratch),
            write_settings(scratch / "servers" / f"{number}.json", dict(server.tools)),
        ]
        for number, server in enumerate(servers)
    }


def mock_settings(
    servers: Iterable[MockServer], scratch: Path, **more: object
) -> dict[str, dict[str, object]]:
    """The same, in the shape of `mcpServers`."""
    commands = mock_commands(servers, scratch)
    return {name: {"command": program, "args": rest, **more} for name, (program, *rest) in commands.items()}
