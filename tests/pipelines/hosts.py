"""What GitHub and GitLab do around a pipeline. act and gitlab-ci-local execute the pipeline's jobs."""

import io
import json
import os
import re
import shutil
import tarfile
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import actions
from project import Project
from server import READ_TOKEN, TEAM_TOKEN, WRITE_TOKEN

Trigger = Literal["push", "tag", "schedule", "request"]


@dataclass
class Run:
    """One run of a pipeline, with all its attempts."""

    trigger: Trigger
    # The branch or tag.
    name: str
    commit: str
    number: int
    folder: Path
    attempt: int = 0
    # The newest result of each job that was not skipped: success, failure, or GitLab's warning.
    jobs: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, dict[str, str]] = field(default_factory=dict)
    log: str = ""
    summary: str = ""
    # GitHub's warning annotations.
    warnings: list[str] = field(default_factory=list)

    def failed(self) -> set[str]:
        return {job for job, result in self.jobs.items() if result == "failure"}


class Host(ABC):
    name: str
    file: str

    def __init__(self, project: Project, url: str) -> None:
        self.project = project
        self.url = url
        self.pipeline = project.top / self.file
        self.pages = project.folder / "served" / "pages"
        self.pages.mkdir()
        self.visibility = "public"
        self.runs = 0
        # The archive holds a script that starts the binary, since a debug build is too large to unpack in each job.
        script = f"#!/bin/sh\nexec '{os.environ['PROOFBOOK']}' \"$@\"\n".encode()
        name = f"proofbook-{os.uname().machine}-unknown-linux-gnu.tar.gz"
        with tarfile.open(project.folder / "served" / name, "w:gz") as archive:
            entry = tarfile.TarInfo("proofbook-v1/proofbook")
            entry.size, entry.mode = len(script), 0o755
            archive.addfile(entry, io.BytesIO(script))

    def init(self) -> None:
        self.project.proofbook("init", "--ci", self.name)
        self.set_source()

    def use_version_1(self) -> None:
        self.project.proofbook("init")
        self.pipeline.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).parents[1] / "stored" / "pipelines-v1" / f"{self.name}.yml", self.pipeline)
        self.set_source()

    def set_source(self) -> None:
        self.edit('PROOFBOOK_SOURCE: ""', f'PROOFBOOK_SOURCE: "{self.url}/proofbook-{{target}}.tar.gz"')

    def edit(self, old: str, new: str) -> None:
        """Changes the first `old` in the pipeline, as its user would."""
        text = self.pipeline.read_text()
        assert old in text
        self.pipeline.write_text(text.replace(old, new, 1))

    def start(self, trigger: Trigger = "push", name: str = "main", commit: str = "") -> Run:
        """Runs the pipeline on `commit`, or else on the developer's changes, which are committed and pushed first."""
        self.runs += 1
        folder = self.project.folder / f"run-{self.runs}"
        folder.mkdir()
        run = Run(trigger, name, commit or self.project.commit(), self.runs, folder)
        self.attempt(run)
        return run

    def attempt(self, run: Run, *jobs: str) -> None:
        """Runs these jobs again, or else every job."""
        run.attempt += 1
        self.execute(run, jobs)
        # pytest shows this if the scenario fails.
        print(f"Run {run.number}, attempt {run.attempt}: {run.jobs}\n{run.log}")

    def deployed(self) -> Any:
        """The report.json that Pages serves, or None."""
        report = self.pages / "report" / "report.json"
        return json.loads(report.read_text()) if report.exists() else None

    @abstractmethod
    def execute(self, run: Run, jobs: tuple[str, ...]) -> None: ...

    @abstractmethod
    def has_site_artifact(self, run: Run) -> bool: ...

    @abstractmethod
    def let_gate_read_other_repositories(self) -> None:
        """Does what the manual says for this host."""


class GitHub(Host):
    name = "github"
    file = ".github/workflows/proofbook.yml"

    def init(self) -> None:
        super().init()
        self.project.call("actionlint", str(self.pipeline))

    def has_site_artifact(self, run: Run) -> bool:
        return (run.folder / "artifacts" / "1" / "site-1" / "artifact.tar").exists()

    def let_gate_read_other_repositories(self) -> None:
        self.edit("fetch-depth: 0", 'fetch-depth: 0, token: "${{ secrets.TEAM_TOKEN }}"')

    def execute(self, run: Run, jobs: tuple[str, ...]) -> None:
        project, clone = self.project, run.folder / "clone"
        if run.attempt == 1:
            project.git("clone", "--quiet", str(project.remote), str(clone))
            project.git("checkout", "--quiet", run.commit, cwd=clone)
            if run.trigger == "request":
                # GitHub runs a pull request on a merge of its head into the base.
                project.git("checkout", "--quiet", "origin/main", cwd=clone)
                project.git("merge", "--quiet", "--no-ff", "--no-edit", run.commit, cwd=clone)
                project.git("push", "--quiet", "--force", "origin", "HEAD:refs/pull/1/merge", cwd=clone)
                run.commit = project.git("rev-parse", "HEAD", cwd=clone)
        workflow = project.read_yaml(clone / self.file)
        permissions = {name: job.get("permissions", workflow["permissions"]) for name, job in workflow["jobs"].items()}
        (run.folder / "workflow.yml").write_text(self.observed(run, workflow, jobs))

        event, ref, payload = self.event(run)
        (run.folder / "event.json").write_text(json.dumps(payload))
        variables = {
            "GITHUB_REF": ref,
            "SHA_REF": run.commit,
            "GITHUB_REPOSITORY": "team/project",
            "GITHUB_RUN_ID": run.number,
            "GITHUB_RUN_ATTEMPT": run.attempt,
            "STAND_IN_SERVER": self.url,
            "STAND_IN_PAGES": self.pages,
            "STAND_IN_ARTIFACTS": run.folder / "artifacts",
            "STAND_IN_PERMISSIONS": json.dumps(permissions),
            "STAND_IN_READ_TOKEN": READ_TOKEN,
            "STAND_IN_WRITE_TOKEN": WRITE_TOKEN,
        }
        command = ["env", "ACT_DISABLE_VERSION_CHECK=1", "act", event, "--json", "--no-skip-checkout"]
        command += ["--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-"]
        command += ["--no-cache-server", "--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1"]
        command += [f"--workflows={run.folder}/workflow.yml", f"--eventpath={run.folder}/event.json"]
        command += ["--secret=GITHUB_TOKEN=unused-token", f"--secret=TEAM_TOKEN={TEAM_TOKEN}"]
        command += [f"--env={key}={value}" for key, value in variables.items()]
        for action in actions.ACTIONS:
            folder = run.folder / "actions" / action
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "action.yml").write_text(actions.manifest(action))
            command.append(f"--local-repository=actions/{action}={folder}")
        self.read_results(run, project.call(*command, cwd=clone, exits=(0, 1)))

    def observed(self, run: Run, workflow: Any, jobs: tuple[str, ...]) -> str:
        """The workflow, with a last job that writes down the results and outputs of the others."""
        (run.folder / "results.json").unlink(missing_ok=True)
        step = {"env": {"NEEDS": "${{ toJSON(needs) }}"}, "run": f"echo \"$NEEDS\" > '{run.folder}/results.json'"}
        observer = {"needs": list(workflow["jobs"]), "if": "always()", "runs-on": "ubuntu-latest", "steps": [step]}
        if not jobs:
            return (run.folder / "clone" / self.file).read_text() + f"\n  observer: {json.dumps(observer)}\n"
        # act cannot re-run some jobs alone, so each other job is replaced by one that repeats its earlier result.
        for name in workflow["jobs"].keys() - jobs:
            workflow["jobs"][name] = {
                "if": str(name in run.jobs).lower(),
                "runs-on": "ubuntu-latest",
                "outputs": run.outputs[name],
                "steps": [{"run": f"exit {int(name in run.failed())}"}],
            }
        workflow["jobs"]["observer"] = observer
        return json.dumps(workflow)

    def event(self, run: Run) -> tuple[str, str, dict[str, object]]:
        """The event's name, its ref and its payload."""
        repository = {"visibility": self.visibility, "private": self.visibility != "public"}
        if run.trigger == "schedule":
            # A workflow must not rely on a schedule's payload to name the default branch.
            return "schedule", "refs/heads/main", {"repository": repository | {"default_branch": ""}}
        payload: dict[str, object] = {"repository": repository | {"default_branch": "main"}}
        if run.trigger == "request":
            request = {"base": {"ref": "main"}, "head": {"ref": run.name}}
            return "pull_request", "refs/pull/1/merge", payload | {"number": 1, "pull_request": request}
        ref = f"refs/{'tags' if run.trigger == 'tag' else 'heads'}/{run.name}"
        return "push", ref, payload | {"ref": ref, "after": run.commit}

    def read_results(self, run: Run, output: str) -> None:
        entries = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
        run.log = "\n".join(f"[{entry.get('jobID')}] {entry['msg'].rstrip()}" for entry in entries)
        run.summary = "".join(entry["content"] for entry in entries if entry.get("command") == "summary")
        run.warnings = [entry["arg"] for entry in entries if entry.get("command") == "warning"]
        assert (run.folder / "results.json").exists(), output
        results = json.loads((run.folder / "results.json").read_text())
        run.jobs = {name: job["result"] for name, job in results.items() if job["result"] in ("success", "failure")}
        run.outputs = {name: job["outputs"] or {} for name, job in results.items()}


class GitLab(Host):
    name = "gitlab"
    file = ".gitlab-ci.yml"
    job_token = READ_TOKEN

    def use_version_1(self) -> None:
        super().use_version_1()
        # That pipeline asks for the setting which lets the job token push.
        self.job_token = WRITE_TOKEN

    def has_site_artifact(self, run: Run) -> bool:
        return (self.state(run) / "artifacts" / "gate" / "proofbook-site" / "index.html").exists()

    def let_gate_read_other_repositories(self) -> None:
        self.job_token = TEAM_TOKEN

    def state(self, run: Run) -> Path:
        return run.folder / "clone" / ".gitlab-ci-local"

    def remote(self, token: str) -> str:
        return f"{self.url.replace('://', f'://gitlab-ci-token:{token}@')}/team/project.git"

    def clone(self, run: Run) -> None:
        """Checks the commit out as a runner does: detached, and shallow unless GIT_DEPTH is 0."""
        project, clone = self.project, run.folder / "clone"
        project.git("init", "--quiet", str(clone))
        project.git("remote", "add", "origin", self.remote(self.job_token), cwd=clone)
        project.git("fetch", "--quiet", "--depth=1", "origin", run.commit, cwd=clone)
        project.git("checkout", "--quiet", run.commit, cwd=clone)
        if project.read_yaml(clone / self.file)["variables"].get("GIT_DEPTH") == "0":
            project.git("fetch", "--quiet", "--unshallow", "--tags", "origin", cwd=clone)

    def variables(self, run: Run) -> dict[str, str]:
        variables = {
            "CI_PIPELINE_ID": str(run.number),
            "CI_PIPELINE_SOURCE": "schedule" if run.trigger == "schedule" else "push",
            "CI_DEFAULT_BRANCH": "main",
            # gitlab-ci-local would name a folder in a container, although the job runs in none.
            "CI_PROJECT_DIR": ".",
            "CI_PROJECT_VISIBILITY": self.visibility,
            "CI_PAGES_URL": f"{self.url}/pages",
            "CI_REPOSITORY_URL": self.remote(self.job_token),
        }
        if run.trigger == "request":
            return variables | {
                "CI_PIPELINE_SOURCE": "merge_request_event",
                "CI_OPEN_MERGE_REQUESTS": "team/project!1",
                "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.project.git("merge-base", "main", run.commit),
            }
        return variables | {"CI_COMMIT_TAG" if run.trigger == "tag" else "CI_COMMIT_BRANCH": run.name}

    def execute(self, run: Run, jobs: tuple[str, ...]) -> None:
        project, clone = self.project, run.folder / "clone"
        if run.attempt == 1:
            self.clone(run)
        # A retried job starts in a clean folder, and replaces its artifacts.
        shutil.rmtree(self.state(run) / "builds", ignore_errors=True)
        for job in jobs:
            for artifacts in self.state(run).glob(f"artifacts/{job}*"):
                shutil.rmtree(artifacts)
        is_protected = run.trigger == "tag" or run.name == "main"
        scoped = {"PROOFBOOK_PUSH_URL": {"values": {"proofbook-evidence": self.remote(WRITE_TOKEN)}}}
        (run.folder / "variables.yml").write_text(json.dumps(scoped if is_protected else {}))

        variables = self.variables(run)
        command = ["gitlab-ci-local", *jobs, "--force-shell-executor", "--shell-isolation", "--no-color"]
        command += ["--no-artifacts-to-source", f"--variables-file={run.folder}/variables.yml"]
        command += [f"--variable={key}={value}" for key, value in variables.items()]
        command.append(f"--ignore-predefined-vars={','.join(variables)}")
        if "CI_COMMIT_BRANCH" not in variables:
            command.append("--unset-variable=CI_COMMIT_BRANCH")
        run.log = project.call(*command, cwd=clone, exits=(0, 1))
        words = {"PASS": "success", "FAIL": "failure", "WARN": "warning"}
        ended = {job: words[word] for word, job in re.findall(r"(?m)^ (PASS|FAIL|WARN) +(\w+)", run.log)}
        assert ended, run.log
        run.jobs |= ended
        run.summary = "\n".join(line for line in run.log.splitlines() if line.startswith("gate "))

        # GitLab deploys the folder of a job that has `pages`, if that job succeeded.
        pipeline = project.read_yaml(clone / self.file)
        for job, result in ended.items():
            if result == "success" and (pages := pipeline[job].get("pages")):
                shutil.rmtree(self.pages)
                site = "public" if pages is True else pages["publish"]
                shutil.copytree(self.state(run) / "builds" / job / site, self.pages)
