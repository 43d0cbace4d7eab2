#!/usr/bin/env python3
"""Times `prove` on a fleet beside a bare loop that starts the same programs, and prints medians as Markdown.

It needs `cargo build --profile dist`, rustc, git and GNU time.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import workloads
from run import HEADER, PROOFBOOK, Job, compare
from runs import commit

FLEET = Path(__file__).resolve().parent.parent / "examples/fleet/main.rs"
PLAN = """service = "service-{number}"
root = ".."
exclude = ["data"]
start = "./fleet catalogue {{port}} {{db.port}}"
ready = {{ get = "/" }}
watch = ["samples"]

[dependency.db]
start = "./fleet database {{port}}"

[[check]]
id = "lists-tools"
get = "/tools"
contains = "ladder"
"""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def start(stack: ExitStack, name: str, port: int, *more: int) -> None:
    process = stack.enter_context(subprocess.Popen(["./fleet", name, str(port), *map(str, more)]))
    stack.callback(process.kill)
    while process.poll() is None:
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.001)
    sys.exit(f"{name} did not start")


def start_up_alone(plans: int) -> None:
    """What no harness can avoid: each service started with its database, without it, and with it again."""
    for has_database in [True, False, True] * plans:
        with ExitStack() as stack:
            database = free_port()
            if has_database:
                start(stack, "database", database)
            start(stack, "catalogue", free_port(), database)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=34)
    parser.add_argument("--files", type=int, default=100, help="in the repository, which each trial copies")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--start-up-alone", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.start_up_alone:
        start_up_alone(args.plans)
        return
    alone = [sys.executable, str(Path(__file__).resolve()), "--start-up-alone", "--plans", str(args.plans)]
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        root = workloads.repository(scratch / "repository", args.files, 1, 1)
        os.chdir(root)
        Path("plans").mkdir()
        for number in range(args.plans):
            Path(f"plans/{number}.toml").write_text(PLAN.format(number=number), encoding="utf-8")
        subprocess.run(["rustc", "--edition=2024", "-O", "-Cstrip=symbols", "-o", "fleet", FLEET], check=True)
        commit(root)
        prove = [str(PROOFBOOK), "prove", "plans/", "-o", "data/sweeps/"]
        jobs = [
            Job("a sweep, one trial at a time", [*prove, "--jobs", "1"]),
            Job("the start-ups alone", alone),
            Job("a sweep", prove),
            Job("--changed, with nothing changed", [*prove, "--changed"]),
        ]
        compare(f"{args.plans} plans, {3 * args.plans} trials", jobs, args.rounds, scratch)


if __name__ == "__main__":
    main()
