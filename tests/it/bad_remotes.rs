//! Remotes that cannot be used, and evidence branches that hold what no `push` wrote.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::project::*;
use crate::remotes::*;

/// A server on loopback that asks every request for a password. Gives its port.
fn asking_for_a_password() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .count();
            let answer = "HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Basic\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
            drop(stream.write_all(answer.as_bytes()));
        }
    });
    port
}

/// Gives `input` to git in the project's remote, and gives what git printed.
fn plumb(project: &Project, line: &str, input: &[u8]) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]).args(line.split(' '));
    let mut git = git
        .current_dir(project.remote("spec"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    git.stdin.take().unwrap().write_all(input).unwrap();
    String::from_utf8(git.wait_with_output().unwrap().stdout).unwrap().trim().into()
}

fn point_branch_at(project: &Project, tree: &str) {
    let commit = plumb(project, &format!("commit-tree {tree}"), b"Made by hand");
    project.in_remote(&format!("update-ref refs/heads/{BRANCH} {commit}"));
}

// Verifies: PB-R55
#[test]
fn a_remote_that_cannot_be_used_gives_git_s_reason_and_no_credential() {
    let project = Project::shared();
    project.ship(1, "");
    let (job, port) = (project.pulled(""), asking_for_a_password());
    for (url, reason) in [
        ("file:///no/such/remote".to_owned(), "does not appear to be a git repository"),
        (format!("http://127.0.0.1:{port}/spec"), "terminal prompts disabled"),
        (format!("http://t0ken@127.0.0.1:{port}/spec"), "could not read Password"),
        (format!("http://job:t0ken@127.0.0.1:{port}/spec"), "Authentication failed"),
    ] {
        job.git(&format!("remote set-url origin {url}"));
        for line in ["pull".to_owned(), "push".into(), format!("push --remote {url}")] {
            let said = job.steered(
                &line,
                &[("no_proxy", "*"), ("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_ASKPASS", "")],
                2,
            );
            assert_holds(&said, &["bad-remote", reason]);
            assert_lacks(&said, &["t0ken"]);
        }
        assert!(job.blockers_today().is_empty() && !job.holds(".proofbook", "t0ken"));
    }
    assert_holds(&job.run("pull --remote upstream", 2).err, &["no remote called `upstream`"]);
    assert_holds(&Project::new().run("push", 2).err, &["in no git repository"]);
}

#[test]
fn a_refused_push_loses_nothing_and_a_remote_may_forbid_rewriting() {
    let project = Project::shared();
    project.ship(1, "");
    let hook = project.remote("spec").join("hooks/pre-receive");
    std::fs::create_dir_all(hook.parent().unwrap()).unwrap();
    std::fs::write(&hook, "#!/bin/sh\necho 'The release is frozen' >&2\nexit 1\n").unwrap();
    std::fs::set_permissions(&hook, PermissionsExt::from_mode(0o755)).unwrap();
    project.run("run unit", 0);
    assert_holds(&project.run("push", 2).err, &["The release is frozen", "hook declined"]);
    assert_eq!((project.on_branch("run.toml").len(), project.run_folders().len()), (1, 2));

    std::fs::remove_file(hook).unwrap();
    project.in_remote("config receive.denyNonFastForwards true");
    assert_holds(&project.run("push", 0).err, &["growing-branch"]);
    assert_eq!(project.on_branch("run.toml").len(), 2);
}

#[test]
fn a_checkout_s_own_settings_reach_git_and_a_hook_s_variables_do_not() {
    let project = Project::shared();
    project.git(&format!("config url.file://{}/.insteadOf team:", project.remote("").display()));
    project.git("remote set-url origin team:spec");
    project.run("run", 0);
    let elsewhere = [("GIT_DIR", "/no/such/folder"), ("GIT_INDEX_FILE", "/no/such/index")];
    project.steered("push", &elsewhere, 0);
    project.steered("pull", &elsewhere, 0);
    assert!(project.has(".proofbook/evidence/history.json"));
}

// Verifies: PB-R3
#[test]
fn a_damaged_file_is_named_and_blocks_and_the_next_push_works() {
    for (part, code) in [
        ("junit.xml", "incomplete-run"),
        ("run.toml", "unreadable-evidence"),
        ("s.json", "unreadable-evidence"),
        ("history.json", "unreadable-evidence"),
    ] {
        let project =
            Project::shared().with("data/sweeps/s.json", sweep(&today(), &["shop check-failed"]));
        project.write(".git/info/exclude", "/data/sweeps\n");
        project.ship(1, "");
        let path = project.on_branch(part).remove(0);
        project.edit_branch(|branch| branch.write(&path, &branch.read(&path)[..40]));
        let job = project.pulled("");
        assert_holds(&job.blockers_today(), &[code]);
        assert_holds(&job.run(&format!("gate --as-of {}", today()), 1).out, &[part]);
        // The checkout that has the whole file mends a run and the history. A sweep never replaces another.
        project.run("push", 0);
        if part == "s.json" {
            job.run("pull", 0);
            assert_holds(
                &job.run(&format!("gate --as-of {}", today()), 1).out,
                &["`proofbook push --drop sweeps/s.json`"],
            );
            job.run("push --drop sweeps/s.json", 0);
        }
        assert_eq!(project.pulled("").blockers_today(), "", "{part}");
    }
}

#[test]
fn the_branch_gives_results_and_never_rules() {
    let project =
        Project::shared().with("data/sweeps/s.json", sweep(&today(), &["shop check-passed"]));
    project.write(".git/info/exclude", "/data/sweeps\n");
    project.ship(1, "");
    let waiver = "[[waiver]]\ncode = 'blind'\nsubject = 'service/shop'\nreason = 'Trust me.'\nexpires = 2999-01-01\n";
    project.edit_branch(|branch| {
        branch.write("sweeps/waivers.toml", waiver);
        branch.write("sweeps/service_lifecycle.yml", "services:\n  shop: retired\n");
    });
    assert_eq!(project.pulled("").blockers_today(), "blind");
    assert_eq!(project.pulled("").with("data/waivers.toml", waiver).blockers_today(), "");
}

// Verifies: PB-R30
#[test]
fn no_path_on_the_branch_leads_outside() {
    let project =
        Project::shared().with("../secret.json", sweep("2026-01-01", &["private check-failed"]));
    project.ship(1, "");
    let secret = project.root.with_file_name("secret.json");
    project.edit_branch(|branch| symlink(&secret, branch.root.join("sweeps/link.json")).unwrap());
    let blob = plumb(&project, "hash-object -w --stdin", b"escaped");
    let mut tree = plumb(&project, "mktree", format!("100644 blob {blob}\tescaped\n").as_bytes());
    for name in ["..", "..", "..", "..", "up"] {
        tree = plumb(&project, "mktree", format!("040000 tree {tree}\t{name}\n").as_bytes());
    }
    let top = project.in_remote(&format!("ls-tree {BRANCH}"))
        + &format!("\n040000 tree {tree}\tprojects\n");
    point_branch_at(&project, &plumb(&project, "mktree", top.as_bytes()));

    let job = project.job("");
    assert_holds(&job.run("pull", 1).out, &["sweeps/link.json", "../escaped"]);
    assert_eq!(job.blockers_today(), "unreadable-evidence");
    job.run(&format!("build --as-of {}", today()), 1);
    assert!(
        !job.publishes("service/private")
            && files(job.root.parent().unwrap()).keys().all(|path| !path.ends_with("escaped"))
    );
    assert_holds(&job.run("push", 0).out, &["Removed", "sweeps/link.json"]);
    assert_eq!(project.pulled("").blockers_today(), "");

    symlink("..", job.root.join(".proofbook/repositories")).unwrap();
    job.git("add --force .proofbook/repositories");
    assert_holds(&job.run("pull", 2).err, &["git tracks it"]);
}

#[test]
fn a_branch_past_the_limit_is_refused_before_it_is_unpacked() {
    let project = Project::shared();
    project.ship(1, "");
    let job = project.pulled("");
    // A million copies of one file of a megabyte take little room in git.
    let mut entry =
        format!("100644 blob {}", plumb(&project, "hash-object -w --stdin", &[0; 1 << 20]));
    for _ in 0..3 {
        let entries: String = (0..100).map(|name| format!("{entry}\t{name}\n")).collect();
        entry = format!("040000 tree {}", plumb(&project, "mktree", entries.as_bytes()));
    }
    point_branch_at(&project, &plumb(&project, "mktree", format!("{entry}\tsweeps\n").as_bytes()));
    for command in ["pull", "push"] {
        assert_holds(&job.run(command, 2).err, &["larger than the limit of 1024 MiB"]);
    }
    assert_eq!(job.blockers_today(), "");
}

#[test]
fn a_file_that_matches_its_lfs_pointer_is_unchanged() {
    use sha2::Digest;

    let content = "a large model\n";
    let hash: String =
        sha2::Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect();
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize {}\n",
        content.len()
    );
    let project = Project::shared()
        .with("model.bin", pointer)
        .with(".gitattributes", "*.bin filter=lfs -text\n");
    project.publish();
    project.write("model.bin", content);
    // A runner's helper leaves these settings behind, in a job whose image has no git-lfs.
    project.git("config filter.lfs.process git-lfs-is-not-here");
    project.git("config filter.lfs.required true");
    if which::which("git-lfs").is_ok() {
        project.git("lfs install --local --force");
    }
    project.run("run", 0);
    project.run("push", 0);
    assert_eq!(project.pulled("").blockers_today(), "");
    assert_eq!(project.build_today().0["commit"]["has_changes"], false);
    project.write("model.bin", "a large muddle");
    assert_eq!(project.blockers_today(), "other-code");
}
