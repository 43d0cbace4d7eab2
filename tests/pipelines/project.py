"""A team's repository: a developer's clone, and the bare remote that the host serves."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

BRANCH = "proofbook-evidence"
BOOK = """\
[book]
title = "Lending"
src = "content"

[proofbook]
sources = ["test_fees.py"]
{keys}

[proofbook.suite.unit]
command = "pytest --junitxml=junit.xml"
"""
RULES = """\
# Lending

| ID | Requirement |
|---|---|
| **LEND-R1** | A late loan MUST cost 2 a day. |
"""
# The file `broken`, which is outside the repository, fails a test with no change to the code.
TESTS = """\
import os
from fees import fee

# Verifies: LEND-R1
def test_fee():
    assert fee(3) == 6

def test_network():
    assert not os.path.exists({broken!r})
"""


class Project:
    def __init__(self, folder: Path, name: str = "project", within: str = ".") -> None:
        """`within` is the folder of book.toml, from the top of the repository."""
        self.folder = folder
        self.remote = folder / "served" / "team" / f"{name}.git"
        self.top = folder / name
        self.root = self.top / within
        self.broken = folder / "broken"
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / "home"),
            "TMPDIR": str(folder / "tmp"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        for path in [self.root, folder / "home", folder / "tmp"]:
            path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--bare", "--initial-branch=main", str(self.remote))
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("remote", "add", "origin", str(self.remote))
        self.configure("")
        self.write("content/README.md", RULES)
        self.write("fees.py", "def fee(days):\n    return 2 * days\n")
        # The site has scripts too, and they must not be taken for new code of the product.
        self.write("widget.js", "export const currency = 'EUR';\n")
        self.write("test_fees.py", TESTS.format(broken=str(self.broken)))
        self.write(".gitignore", "junit.xml\n__pycache__\n")

    def write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def configure(self, keys: str) -> None:
        self.write("book.toml", BOOK.format(keys=keys))

    def call(self, *command: str, cwd: Path | None = None, exits: tuple[int, ...] = (0,)) -> str:
        """Gives what the command printed to standard output and standard error."""
        ended = subprocess.run(
            command,
            cwd=cwd or self.top,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
            check=False,
        )
        assert ended.returncode in exits, f"{command} exited with {ended.returncode}:\n{ended.stdout}"
        return ended.stdout.strip()

    def git(self, *arguments: str, cwd: Path | None = None) -> str:
        return self.call("git", "-c", "user.name=Dev", "-c", "user.email=dev@localhost", *arguments, cwd=cwd)

    def proofbook(self, *arguments: str, cwd: Path | None = None, exit: int = 0) -> str:
        return self.call(os.environ["PROOFBOOK"], *arguments, cwd=cwd or self.root, exits=(exit,))

    def read_yaml(self, file: Path) -> Any:
        return json.loads(self.call("yq", "--yaml-fix-merge-anchor-to-spec", "-o=json", "explode(.)", str(file)))

    def commit(self) -> str:
        """Commits every change, pushes the branch, and gives the commit."""
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change")
        self.git("push", "--quiet", "origin", "HEAD")
        return self.git("rev-parse", "HEAD")

    def kept(self) -> str:
        """The commit of the remote's evidence branch, or "" if there is no such branch."""
        return self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{BRANCH}", cwd=self.remote)

    def gate_in_fresh_clone(self, ref: str = "main", exit: int = 0) -> str:
        """What the gate says to someone who has only the remote."""
        clone = Path(self.call("mktemp", "--directory"))
        self.git("clone", "--quiet", "--branch", ref, str(self.remote), str(clone))
        root = clone / self.root.relative_to(self.top)
        self.proofbook("pull", cwd=root)
        return self.proofbook("gate", cwd=root, exit=exit)
