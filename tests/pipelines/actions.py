"""Stand-ins for GitHub's actions, which act runs as `actions.py NAME`. Each refuses what the real action refuses."""

import base64
import inspect
import json
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable
from fnmatch import fnmatch
from glob import glob
from pathlib import Path

Outputs = dict[str, str]


def folder(name: str) -> Path:
    return Path(os.environ[f"STAND_IN_{name}"])


def is_allowed(scope: str, *levels: str) -> bool:
    permissions = json.loads(os.environ["STAND_IN_PERMISSIONS"])[os.environ["GITHUB_JOB"]]
    return permissions.get(scope) in levels


def require(scope: str, *levels: str) -> None:
    if not is_allowed(scope, *levels):
        sys.exit(f"Resource not accessible by integration: the job needs {scope}: {levels[0]}")


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], text=True).strip()


def checkout(ref: str = "", token: str = "", fetch_depth: str = "1") -> Outputs:
    require("contents", "read", "write")
    token = token or os.environ[f"STAND_IN_{'WRITE' if is_allowed('contents', 'write') else 'READ'}_TOKEN"]
    server = os.environ["STAND_IN_SERVER"]
    git("init", "--quiet")
    git("remote", "add", "origin", f"{server}/team/project")
    # The real action keeps the token outside the checkout, in a file that only this git folder includes.
    credentials = f"{os.environ['RUNNER_TEMP']}/git-credentials.config"
    secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    git("config", "--file", credentials, f"http.{server}/.extraheader", f"AUTHORIZATION: basic {secret}")
    git("config", f"includeIf.gitdir:{Path.cwd()}/.git.path", credentials)

    wanted = ref or os.environ["GITHUB_SHA"]
    if fetch_depth == "0":
        git("fetch", "--quiet", "origin", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")
    depth = [] if fetch_depth == "0" else ["--depth", fetch_depth]
    git("fetch", "--quiet", "--no-tags", *depth, "origin", wanted)
    kind, _, name = (ref or os.environ["GITHUB_REF"]).removeprefix("refs/").partition("/")
    git("checkout", "--quiet", *(["-B", name] if kind == "heads" else ["--detach"]), "FETCH_HEAD")
    return {"commit": git("rev-parse", "HEAD")}


def cache(path: str = "", key: str = "") -> Outputs:
    """Always misses."""
    return {}


def artifacts() -> list[Path]:
    """The artifacts of every attempt of this run, oldest first. Two attempts may each have one of the same name."""
    return sorted(folder("ARTIFACTS").glob("*/*"))


def upload_artifact(name: str = "artifact", path: str = "", overwrite: str = "false") -> Outputs:
    if set(name) & set('":<>|*?\r\n\\/'):
        sys.exit(f"The artifact name is not valid: {name}")
    patterns = path.splitlines()
    if any(".." in pattern.split("/") or "." in pattern.split("/")[1:] for pattern in patterns):
        sys.exit("Relative pathing '.' and '..' is not allowed.")
    # Paths in the artifact start from the deepest folder that all the patterns share before any wildcard.
    root = Path(os.path.commonpath([os.path.abspath(pattern.split("*")[0]) for pattern in patterns]))
    matches = [Path(match).absolute() for pattern in patterns for match in glob(pattern)]
    if matches == [root] and root.is_file():
        root = root.parent
    found = [file for match in matches for file in [match, *match.rglob("*")] if file.is_file()]
    files = [file.relative_to(root) for file in found]
    files = [file for file in files if not any(part.startswith(".") for part in file.parts)]
    if not files:
        print(f"::warning::No files were found with the provided path: {patterns}")
        return {}
    if overwrite == "true":
        for old in artifacts():
            if old.name == name:
                shutil.rmtree(old)
    artifact = folder("ARTIFACTS") / os.environ["GITHUB_RUN_ATTEMPT"] / name
    if artifact.exists():
        sys.exit("(409) Conflict: an artifact with this name already exists on the workflow run")
    for file in files:
        (artifact / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / file, artifact / file)
    return {}


def download_artifact(
    name: str = "", path: str = ".", pattern: str = "*", merge_multiple: str = "false"
) -> Outputs:
    newest = {found.name: found for found in artifacts() if fnmatch(found.name, name or pattern)}
    if name and not newest:
        sys.exit(f"Artifact not found for name: {name}")
    for artifact in newest.values():
        is_flat = name or merge_multiple == "true" or len(newest) == 1
        shutil.copytree(artifact, Path(path, "" if is_flat else artifact.name), dirs_exist_ok=True)
    return {}


def require_pages() -> None:
    if not folder("PAGES").exists():
        sys.exit("Not Found. Ensure GitHub Pages has been enabled.")


def configure_pages() -> Outputs:
    require("pages", "read", "write")
    require_pages()
    return {"base_url": f"{os.environ['STAND_IN_SERVER']}/pages"}


def upload_pages_artifact(
    name: str = "github-pages", path: str = "_site/", retention_days: str = "1"
) -> Outputs:
    archive = f"{os.environ['RUNNER_TEMP']}/artifact.tar"
    subprocess.run(["tar", "--directory", path, "-cf", archive, "--exclude=.[^/]*", "."], check=True)
    return upload_artifact(name, archive)


def deploy_pages(artifact_name: str = "github-pages") -> Outputs:
    require("pages", "write")
    require("id-token", "write")
    require_pages()
    found = [artifact for artifact in artifacts() if artifact.name == artifact_name]
    if len(found) != 1:
        sys.exit(f"Expected one artifact named {artifact_name}, and found {len(found)}.")
    shutil.rmtree(folder("PAGES"))
    with tarfile.open(found[0] / "artifact.tar") as archive:
        archive.extractall(folder("PAGES"), filter="data")
    return {"page_url": f"{os.environ['STAND_IN_SERVER']}/pages/"}


ACTIONS: dict[str, Callable[..., Outputs]] = {
    "checkout@v7": checkout,
    "cache@v6": cache,
    "upload-artifact@v7": upload_artifact,
    "download-artifact@v8": download_artifact,
    "configure-pages@v6": configure_pages,
    "upload-pages-artifact@v5": upload_pages_artifact,
    "deploy-pages@v5": deploy_pages,
}


def manifest(name: str) -> str:
    """The action.yml of a stand-in. The action's inputs are the parameters of its function."""
    parameters = inspect.signature(ACTIONS[name]).parameters
    inputs = {key: key if key == "artifact_name" else key.replace("_", "-") for key in parameters}
    outputs = ["commit", "base_url", "page_url"]
    step = {
        "id": "act",
        "shell": "bash",
        "run": f"'{sys.executable}' -S '{__file__}' {name}",
        "env": {f"GIVEN_{key}": f"${{{{ inputs.{spelling} }}}}" for key, spelling in inputs.items()},
    }
    return json.dumps(
        {
            "name": name,
            "description": "A stand-in",
            "inputs": {key: {"description": key, "default": ""} for key in inputs.values()},
            "outputs": {key: {"value": f"${{{{ steps.act.outputs.{key} }}}}"} for key in outputs},
            "runs": {"using": "composite", "steps": [step]},
        }
    )


def main() -> None:
    action = ACTIONS[sys.argv[1]]
    given = {key: os.environ.get(f"GIVEN_{key}") for key in inspect.signature(action).parameters}
    outputs = action(**{key: value for key, value in given.items() if value})
    with open(os.environ["GITHUB_OUTPUT"], "a") as file:
        file.writelines(f"{key}={value}\n" for key, value in outputs.items())


if __name__ == "__main__":
    main()
