"""Each scenario runs on both hosts. `scripts/check-pipelines` installs the tools and starts these tests."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from hosts import GitHub, GitLab, Host
from project import Project
from server import serving

WRONG_FEES = "def fee(days):\n    return 3 * days\n"
PLAN = """\
service = "fees"
root = ".."
exclude = [".git"]

[[check]]
id = "charges"
run = "sh check.sh"
known-bad = "echo 'fee = None' > fees.py"
"""


@pytest.fixture
def within() -> str:
    """The project's folder in its repository."""
    return "."


@pytest.fixture
def project(tmp_path: Path, within: str) -> Project:
    return Project(tmp_path, within=within)


@pytest.fixture(params=[GitHub, GitLab], ids=["github", "gitlab"])
def host(request: pytest.FixtureRequest, project: Project) -> Iterator[Host]:
    with serving(project.folder / "served") as url:
        yield request.param(project, url)


def is_site_ready(host: Host) -> bool:
    is_ready: bool = host.deployed()["release"]["ready"]
    page = (host.pages / "report" / "index.html").read_text()
    assert ("Ready to ship" if is_ready else "Blocked") in page
    return is_ready


def history(host: Host, test: str) -> str:
    """A letter for each result of the test on the deployed site, such as PF."""
    checks = [check for subject in host.deployed()["subjects"] for check in subject["assertions"]]
    [letters] = [check["history"] for check in checks if check["id"].endswith(test)]
    return str(letters)


def add_plan(project: Project) -> None:
    project.configure('plans = ["plans"]')
    project.write("plans/fees.toml", PLAN)
    project.write("check.sh", "sh probe.sh\n")
    project.write("probe.sh", "grep -q days fees.py\n")


@pytest.mark.parametrize("within", [".", "team/spec"])
def test_a_passing_push_and_then_a_failing_test(host: Host, project: Project) -> None:
    host.init()
    run = host.start()
    assert run.jobs == dict.fromkeys(["test", "gate", "keep", "deploy"], "success")
    assert "Ready to ship" in run.summary and is_site_ready(host)
    assert f"{host.url}/pages/" in (host.pages / "sitemap.xml").read_text()
    assert "Ready to ship" in project.gate_in_fresh_clone()

    project.write("fees.py", WRONG_FEES)
    run = host.start()
    assert run.jobs == {"test": "failure", "gate": "failure", "keep": "success", "deploy": "success"}
    assert "Blocked" in run.summary and not is_site_ready(host)
    assert history(host, "test_fee") == "PF"
    assert "assert 9 == 6" in project.gate_in_fresh_clone(exit=1)


@pytest.mark.parametrize("within", ["spec"])
def test_a_request_is_compared_with_its_base_and_leaves_nothing(host: Host, project: Project) -> None:
    host.init()
    host.start()
    kept, deployed = project.kept(), host.deployed()
    assert kept and deployed
    project.git("checkout", "--quiet", "-b", "dearer")
    project.write("fees.py", WRONG_FEES)
    project.commit()
    run = host.start("request", "dearer")
    assert run.jobs == {"test": "failure", "gate": "failure"}
    assert "Blocked" in run.summary
    # Only the base's pulled run can show that the test passed before.
    assert "It passed before, and now fails" in run.summary
    if isinstance(host, GitHub):
        assert "::error file=spec/test_fees.py,line=" in run.log
    assert (project.kept(), host.deployed()) == (kept, deployed) and host.has_site_artifact(run)


def test_a_request_that_mends_its_base_passes_and_shows_that_diff_failed(host: Host, project: Project) -> None:
    host.init()
    project.write("book.toml", "[")
    run = host.start()
    assert {"test", "gate"} <= run.failed() and host.deployed() is None
    project.git("checkout", "--quiet", "-b", "mend")
    project.configure("")
    run = host.start("request", "mend")
    assert not run.failed()
    if isinstance(host, GitHub):
        assert "proofbook diff failed. The log says why." in run.warnings
    else:
        assert run.jobs["gate"] == "warning"


@pytest.mark.parametrize("within", ["spec"])
def test_plans_are_proved_when_changed_and_swept_on_schedule(host: Host, project: Project) -> None:
    add_plan(project)
    host.init()
    run = host.start()
    assert run.jobs == dict.fromkeys(["test", "prove", "gate", "keep", "deploy"], "success")

    # The plan does not watch this file, so the kept proof stands until a sweep.
    project.write("probe.sh", "true\n")
    run = host.start()
    assert not run.failed() and is_site_ready(host)

    run = host.start("schedule", commit=run.commit)
    assert run.failed() == {"gate"} and "blind" in run.summary and not is_site_ready(host)
    assert "blind" in project.gate_in_fresh_clone(exit=1)


def test_a_rerun_deploys_its_own_site(host: Host, project: Project) -> None:
    host.init()
    project.broken.touch()
    run = host.start()
    assert run.failed() == {"test", "gate"} and not is_site_ready(host)
    project.broken.unlink()
    host.attempt(run, "test", "gate", "keep", "deploy")
    assert not run.failed() and is_site_ready(host)
    # The first attempt's failure is not forgotten.
    assert "flaky" in project.gate_in_fresh_clone().lower()


@pytest.mark.parametrize("host", [GitHub], ids=["github"], indirect=True)
def test_a_failed_deployment_fails_the_run_and_can_be_rerun_alone(host: Host) -> None:
    host.init()
    host.pages.rmdir()
    run = host.start()
    assert run.failed() == {"deploy"}
    host.pages.mkdir()
    host.attempt(run, "deploy")
    assert not run.failed() and is_site_ready(host)


def test_a_run_that_is_no_longer_the_tip_deploys_nothing(host: Host, project: Project) -> None:
    host.init()
    slow = project.commit()
    project.write("fees.py", WRONG_FEES)
    host.start()
    run = host.start(commit=slow)
    assert not run.failed() and "Ready to ship" in run.summary
    assert not is_site_ready(host)


def test_a_tag_can_be_checked_again_from_a_fresh_clone(host: Host, project: Project) -> None:
    host.init()
    commit = project.commit()
    project.git("tag", "--annotate", "--message", "Release", "v1")
    project.git("push", "--quiet", "origin", "v1")
    assert "Blocked" in project.gate_in_fresh_clone("v1", exit=1)
    run = host.start("tag", "v1", commit)
    assert run.jobs == dict.fromkeys(["test", "gate", "keep"], "success") and host.deployed() is None
    assert "Ready to ship" in project.gate_in_fresh_clone("v1")


def test_another_branch_is_gated_and_leaves_nothing(host: Host, project: Project) -> None:
    host.init()
    project.commit()
    project.git("checkout", "--quiet", "-b", "topic")
    run = host.start(name="topic")
    assert run.jobs == {"test": "success", "gate": "success"}
    assert not project.kept() and host.deployed() is None


def test_a_private_site_is_deployed_only_if_the_user_says_so(host: Host, project: Project) -> None:
    host.init()
    host.visibility = "private"
    run = host.start()
    assert not run.failed() and host.deployed() is None and host.has_site_artifact(run)
    host.edit('PROOFBOOK_PAGES: "auto"', 'PROOFBOOK_PAGES: "true"')
    assert not host.start().failed() and is_site_ready(host)


def test_a_site_with_a_broken_input_is_published_and_fails_the_gate(host: Host, project: Project) -> None:
    host.init()
    # With --strict, a broken link makes `build` exit with 1, although nothing blocks the release.
    host.edit("proofbook build", "proofbook build --strict")
    project.write("content/more.md", "# More\n\n[Fees](gone.md)\n")
    run = host.start()
    assert run.failed() == {"gate"} and "Ready to ship" in run.summary
    assert (host.pages / "more.html").exists()


def test_a_test_job_cannot_push_and_its_failure_is_not_hidden(host: Host, project: Project) -> None:
    host.init()
    push = 'proofbook push --remote "${PROOFBOOK_PUSH_URL:-origin}"'
    host.edit("proofbook run --root", f"proofbook run --env early; {push}; proofbook run --root")
    run = host.start()
    assert "403" in run.log and "Ready to ship" in run.summary
    # GitLab's required check is the whole pipeline.
    assert run.failed() == ({"test", "gate"} if isinstance(host, GitHub) else {"test"})


def test_a_remote_that_cannot_be_read_fails_the_gate(host: Host) -> None:
    host.init()
    host.edit("proofbook pull --root", f"proofbook pull --remote {host.url}/gone.git --root")
    run = host.start()
    assert run.jobs["test"] == "success" and "gate" in run.failed()
    assert "Ready to ship" not in run.summary and host.deployed() is None


def test_another_private_repository_blocks_until_the_gate_can_read_it(host: Host, project: Project) -> None:
    shop = Project(project.folder, "shop")
    shop.proofbook("init")
    shop.commit()
    shop.proofbook("run")
    shop.proofbook("push")
    # This repository has only the specification, and no tests to run.
    project.write("book.toml", '[book]\nsrc = "content"\n[proofbook.repository.shop]\nurl = "../shop.git"\n')
    host.init()
    host.edit("proofbook run --root", "echo --root")
    run = host.start()
    assert run.failed() == {"gate"} and "shop" in run.summary and not is_site_ready(host)
    host.let_gate_read_other_repositories()
    assert not host.start().failed() and is_site_ready(host)


def test_version_1_still_passes_and_blocks(host: Host, project: Project) -> None:
    host.use_version_1()
    assert not host.start().failed() and is_site_ready(host)
    project.write("fees.py", WRONG_FEES)
    assert host.start().failed() == {"test", "gate"} and not is_site_ready(host)
    assert history(host, "test_fee") == "PF"


def test_version_1_shares_its_branch_with_push_and_pull(host: Host, project: Project) -> None:
    add_plan(project)
    host.use_version_1()
    run = host.start()
    assert not run.failed() and run.jobs["keep"] == "success" and is_site_ready(host)

    before = project.kept()
    project.proofbook("run")
    project.proofbook("push")
    assert project.kept() != before
    assert "Ready to ship" in project.gate_in_fresh_clone()

    # The check is now blind, so this run passes only if the proof from before `push` reaches the gate.
    project.write("probe.sh", "true\n")
    assert not host.start().failed() and is_site_ready(host)

    project.write("plans/fees.toml", PLAN.replace("sh check.sh", "sh probe.sh"))
    assert host.start().failed() == {"gate"} and not is_site_ready(host)
    assert "blind" in project.gate_in_fresh_clone(exit=1)
