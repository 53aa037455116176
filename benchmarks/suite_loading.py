"""How many of the eval suites in a folder of repositories are found and loaded. Nothing in them is run.

    python benchmarks/suite_loading.py CORPUS...

Suites are counted by file name, not by the product's own search, so one that it misses counts against it.
A JSON file loads if some skill finds it and all of its entries can be scored. Each case folder counts alone.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import load_cases, load_queries
from skill_eval.evals.suites.finding import plugin_suites, suites_of

_TRIGGER_FILE = re.compile(r"(?:trigger[-_]evals?|eval[-_]set|eval[-_]queries)\.json")


def census(repository: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(repository.rglob("*")):
        in_evals = any(part.startswith("eval") for part in path.relative_to(repository).parts[:-1])
        if path.name == "evals.json":
            yield "evals.json", path
        elif _TRIGGER_FILE.fullmatch(path.name):
            yield "trigger file", path
        elif path.name == "criteria.json" and (path.parent / "task.md").is_file():
            yield "task.md", path.parent
        elif in_evals and path.name == "case.yaml":
            yield "case.yaml", path.parent
        elif in_evals and path.name == "prompt.md" and not (path.parent / "case.yaml").is_file():
            yield "prompt.md", path.parent
        elif in_evals and path.name in ("scenario.yaml", "eval.yaml"):
            yield "other YAML", path


def outcomes(repository: Path) -> dict[Path, str]:
    """For each file or case folder that a skill finds: why it does not load, or nothing."""
    found: dict[Path, str] = {}
    for skill in sorted({manifest.parent.resolve() for manifest in repository.rglob("SKILL.md")}):
        for kind, load in (("cases", load_cases), ("queries", load_queries)):
            for path in [*suites_of(skill, kind), *(plugin_suites(skill) if kind == "cases" else ())]:
                try:
                    suite = load(path, skill)
                except SkillEvalError as error:
                    found[path] = error.message
                    continue
                reasons = {entry.id: entry.reason for entry in suite.skipped}
                if path.is_dir():
                    found |= {path / case.id: "" for case in suite.items}
                    found |= {path / name: reason for name, reason in reasons.items()}
                else:
                    first = next(iter(reasons.values()), "")
                    found[path] = first and f"{len(reasons)} of {len(reasons) + len(suite.items)}: {first}"
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS", help="a folder of repositories")
    total, loaded, causes = Counter(), Counter(), defaultdict(list)
    for corpus in parser.parse_args().corpora:
        for repository in sorted(filter(Path.is_dir, corpus.resolve().iterdir())):
            suites = list(census(repository))
            found = outcomes(repository) if suites else {}
            for layout, path in suites:
                failed_whole = (found[above] for above in path.parents if found.get(above))
                cause = found[path] if path in found else next(failed_whole, "no skill finds it")
                total[layout] += 1
                loaded[layout] += not cause
                if cause:
                    causes[cause.replace(f"{repository}/", "")].append(path.relative_to(repository.parent))
    others = [layout for layout in total if layout != "evals.json"]
    for layout in sorted(total):
        print(f"{layout}: {loaded[layout]} of {total[layout]}")
    print(f"all but evals.json: {sum(map(loaded.get, others))} of {sum(map(total.get, others))}")
    for cause, paths in causes.items():
        print(f"\n{cause}", *paths, sep="\n  ")


if __name__ == "__main__":
    main()
