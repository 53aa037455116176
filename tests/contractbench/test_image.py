"""What we read from a task's Dockerfile."""

from pathlib import Path

import pytest

from contractbench_inspect.errors import SetupError
from contractbench_inspect.image import Image

CONTEXT = {name: Path("/context", name) for name in ("server.py", "shared/log.py")}
BASE = "FROM python:3.12-slim\nRUN pip install fastapi \\\n  # the server\n  uvicorn\nWORKDIR /app\n"


def image(text):
    return Image(Path("Dockerfile"), text, CONTEXT)


@pytest.mark.parametrize(
    "copies",
    [
        "COPY . .",
        "copy ./ /app",
        "COPY server.py .\nCOPY shared/ shared",
        'COPY ["server.py", "/app/server.py"]\nCOPY shared /app/shared/',
    ],
)
def test_copies_land_where_docker_puts_them(copies):
    assert image(BASE + copies).beyond_plain_python() is None
    assert image(BASE + copies).copied_files() == {f"/app/{name}": path for name, path in CONTEXT.items()}


@pytest.mark.parametrize(
    "line",
    [
        "RUN pip install fastapi redis",
        "RUN pip install fastapi==0.95.0",
        "RUN apt-get install -y curl jq",
        "RUN apt-get update && make",
        "COPY server.py /srv/",
        "COPY *.py .",
        "COPY --from=builder /out /app",
        "ADD server.py .",
        "ENV PATH=/opt:$PATH",
        "USER nobody",
        "FROM node:22",
    ],
)
def test_bubblewrap_does_not_stand_in_for_anything_it_would_leave_out(line):
    assert image(BASE + line).beyond_plain_python() == f"its Dockerfile has `{line}`"


def test_a_server_started_another_way_keeps_its_command():
    assert image(BASE + 'CMD ["uvicorn", "server:app", "--port", "8080"]').own_server_command() is None
    other = image(BASE + 'ENTRYPOINT ["python3"]\nCMD [ "main.py" ]')
    assert other.own_server_command() == ["python3", "main.py"]
    assert other.beyond_plain_python() == "its server starts with `python3 main.py`"


def test_both_forms_of_env_are_read():
    assert image(BASE + 'ENV A=1 B="two words"\nENV C three').variables() == {
        "A": "1",
        "B": "two words",
        "C": "three",
    }


@pytest.mark.parametrize(
    "files", ["COPY . .\n", "RUN cat > server.py <<'END'\nfrom fastapi import FastAPI\nEND\n"]
)
def test_the_agents_image_and_the_shared_layers_end_before_the_tasks_files(files):
    assert image(BASE + files).agent_dockerfile() == BASE
    before, added, after = image(BASE + files).server_dockerfile().partition("pytest\n")
    assert (before.startswith(BASE), bool(added), after) == (True, True, files)


def test_an_agent_image_that_would_inherit_the_server_is_refused():
    with pytest.raises(SetupError, match="could hold the server's files"):
        image("FROM python:3 AS base\nCOPY . /srv\nFROM base\n").agent_dockerfile()
    assert (
        image("FROM python:3 AS base\nFROM python:3\nCOPY . .").agent_dockerfile().endswith("FROM python:3\n")
    )
