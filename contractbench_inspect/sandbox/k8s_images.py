"""The command that builds the tasks' images with Docker and pushes them to the cluster's registry."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from contractbench_inspect.errors import SetupError
from contractbench_inspect.sandbox import k8s, k8s_settings
from contractbench_inspect.selection import select_tasks
from contractbench_inspect.source import find_source


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m contractbench_inspect.sandbox.k8s_images",
        description=f"Build the images that sandbox=k8s needs, and push them to ${k8s_settings.REGISTRY}.",
    )
    parser.add_argument("--suite", choices=("contractbench", "practice"), default="contractbench")
    parser.add_argument("--tasks-dir", metavar="DIR", help="a folder of your own tasks, in place of a suite")
    parser.add_argument("--tasks", metavar="A,B", default="", help="names of tasks (default: all)")
    parser.add_argument("--isolation", choices=("split", "shared"), default="split")
    parser.add_argument("--list", action="store_true", help="print each image and its folder; build nothing")
    args = parser.parse_args(argv)
    try:
        k8s_settings.registry()
        names = [name.strip() for name in args.tasks.split(",") if name.strip()]
        tasks = select_tasks(find_source(args.suite, args.tasks_dir), names)
        folders = dict(
            pair for task in tasks for pair in k8s.images(task, args.isolation == "shared").values()
        )
        for image, folder in folders.items():
            if not args.list:
                _publish(image, folder)
            print(f"{image}\t{folder}", flush=True)
    except SetupError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


def _publish(image: str, folder: Path) -> None:
    if not shutil.which("docker"):
        raise SetupError(
            "Docker is not installed. Install it, or give the output of --list to another builder."
        )
    for step in (["build", "--tag", image, str(folder)], ["push", image]):
        done = subprocess.run(
            ["docker", *step], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False
        )
        if done.returncode:
            raise SetupError(
                f"Docker could not {step[0]} {image}, from {folder}:\n{done.stdout[-2000:].strip()}"
            )


if __name__ == "__main__":
    sys.exit(main())
