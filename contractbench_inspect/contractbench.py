"""The Inspect task. Imports are absolute because Inspect also loads this file by its path."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from inspect_ai import Task, task
from inspect_ai._util.error import PrerequisiteError  # inspect-evals-lint: ignore[IECQ001] -- no public name
from inspect_ai.dataset import MemoryDataset
from rich.markup import escape

import contractbench_inspect.sandbox.bwrap_provider  # noqa: F401  (registers the provider)
from contractbench_inspect._assets import CONTRACTBENCH_ARXIV_ID, setting
from contractbench_inspect.dataset import contract_samples
from contractbench_inspect.errors import SetupError, one_of
from contractbench_inspect.harbor import read_text
from contractbench_inspect.host_load import episodes_at_once
from contractbench_inspect.protocols import PROTOCOLS, published_prompt
from contractbench_inspect.sandbox import EVERY_SANDBOX
from contractbench_inspect.scorer import contract_scorer
from contractbench_inspect.selection import select_tasks
from contractbench_inspect.server import prepare_sandbox, start_server
from contractbench_inspect.skills import offer_skills, read_skills
from contractbench_inspect.solver import contract_agent, oracle_solver
from contractbench_inspect.source import find_source

LOG_FORMAT_VERSION = 1
_LOG_NAMES = {"contractbench": None, "practice": "practice_tasks", "custom": "custom_tasks"}


@task
def contractbench(
    tasks: str | Sequence[str] | None = None,
    solver: str | None = None,
    max_messages: int | None = None,
    sandbox: str | None = None,
    isolation: str = "split",
    protocol: str = "default",
    suite: str = "contractbench",
    tasks_dir: str | None = None,
    skills: str | Sequence[str] | None = None,
) -> Task:
    """ContractBench: does an agent honour an API's contract?

    Args:
        tasks: Names, in a list or separated by commas. All by default.
        solver: "agent" (the default, or CONTRACTBENCH_SOLVER) or "oracle", which needs no model.
        max_messages: The agent's message limit: 30, except that the paper's protocol counts turns instead.
        sandbox: "bwrap", "docker" or "k8s". By default, the better of the first two that works.
        isolation: "split" keeps the agent apart from the server. "shared" is the original single container.
        protocol: The limits: "default", or those of the "paper" or of the original Inspect "adapter".
        suite: "contractbench", or "practice" for the bundled tasks.
        tasks_dir: A folder of your own tasks, run in place of a suite.
        skills: Folders of Agent Skills to offer the agent, in a list or separated by commas.
    """
    with _plain_errors_on_the_command_line():
        solver = one_of("solver", solver or setting("CONTRACTBENCH_SOLVER") or "agent", ("agent", "oracle"))
        sandbox = one_of("sandbox", sandbox, EVERY_SANDBOX) if sandbox else None
        isolation = one_of("isolation", isolation, ("split", "shared"))
        protocol = one_of("protocol", protocol, PROTOCOLS)
        max_messages = _message_limit(max_messages)
        offered = read_skills(_listed(skills))
        suite = one_of("suite", suite, ("contractbench", "practice"))
        source = find_source(suite, None if tasks_dir is None else str(tasks_dir))
        selected = select_tasks(source, _listed(tasks))
        for chosen in selected if solver == "oracle" else []:
            read_text(chosen.folder / "solution/solve.sh")
        samples = contract_samples(selected, source.suite, sandbox, isolation)

    limits = replace(PROTOCOLS[protocol], max_messages=max_messages or PROTOCOLS[protocol].max_messages)
    prompt = published_prompt(protocol, source)
    as_published = bool(prompt) and limits == PROTOCOLS[protocol] and isolation == "shared"
    setup = [prepare_sandbox()]
    if offered:
        setup.append(offer_skills([str(skill.folder) for skill in offered]))
    return Task(
        dataset=MemoryDataset(samples, name=source.suite),
        # The oracle starts the server itself, once its files are in place.
        setup=setup if solver == "oracle" else [*setup, start_server()],
        solver=oracle_solver() if solver == "oracle" else contract_agent(max_messages, protocol, prompt),
        scorer=contract_scorer(),
        max_samples=episodes_at_once(),
        continue_on_fail=True,
        name=_LOG_NAMES[source.suite],
        version=1,
        metadata={
            "format_version": LOG_FORMAT_VERSION,
            "suite": source.suite,
            "arxiv": CONTRACTBENCH_ARXIV_ID if source.suite == "contractbench" else None,
            "repository": source.repository,
            "commit": source.commit,
            "comparable": not source.not_comparable_because,
            "not_comparable_because": list(source.not_comparable_because),
            "solver": solver,
            "sandbox": "+".join(sorted({(sample.metadata or {})["sandbox"] for sample in samples})),
            "isolation": isolation,
            "protocol": protocol,
            "as_published": as_published and solver == "agent" and not offered,
            "paper_sampling": protocol == "paper",
            "limits": asdict(limits),
            "skills": [skill.record() for skill in offered],
        },
    )


def _listed(value: object) -> list[str]:
    """Inspect hands over "a,b" as a list, and a name that looks like a number as a number."""
    items = value if isinstance(value, (list, tuple)) else [] if value is None else str(value).split(",")
    return [name for item in items if (name := str(item).strip())]


def _message_limit(value: object) -> int | None:
    if value is None:
        return None
    if not str(value).isdecimal() or int(str(value)) < 1:
        raise SetupError(f"max_messages must be a whole number above 0, such as 30, not {value!r}.")
    return int(str(value))


class _ShownWithoutTraceback(SetupError, PrerequisiteError):
    def __init__(self, error: SetupError) -> None:
        ValueError.__init__(self, str(error))
        self.message = escape(f"error: {error}")  # Inspect prints this as rich markup.


@contextlib.contextmanager
def _plain_errors_on_the_command_line() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise _ShownWithoutTraceback(error) from None
