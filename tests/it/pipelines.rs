//! The pipelines that `init --ci` writes. `scripts/check-pipelines` executes them whole.

use serde_json::{Value, json};

use crate::project::*;

const PLAN: &str = "service = 's'\n[[check]]\nid = 'a'\nrun = 'true'\nknown-bad = 'touch bad'";

fn written(project: &Project, host: &str) -> String {
    project.run(&format!("init --ci {host}"), 0);
    project.read(if host == "github" {
        ".github/workflows/proofbook.yml"
    } else {
        ".gitlab-ci.yml"
    })
}

fn pipeline(project: &Project, host: &str) -> Value {
    serde_saphyr::from_str(&written(project, host)).unwrap()
}

fn with_plan() -> Project {
    Project::new().with("plans/s.toml", PLAN)
}

#[test]
fn a_pipeline_is_short_enough_to_read() {
    for (host, limit) in [("github", 120), ("gitlab", 75)] {
        let text = written(&with_plan(), host);
        assert!(text.lines().count() <= limit, "{text}");
        assert_eq!(text.lines().find(|line| line.len() > 120), None);
    }
}

#[test]
fn only_a_project_with_plans_gets_a_job_for_plans() {
    for host in ["github", "gitlab"] {
        assert_holds(&written(&with_plan(), host), &["proofbook prove"]);
        assert_lacks(&written(&Project::new(), host), &["prove"]);
    }
    for (project, needs) in
        [(with_plan(), json!(["test", "prove"])), (Project::new(), json!(["test"]))]
    {
        let jobs = &pipeline(&project, "github")["jobs"];
        assert_eq!([&jobs["gate"]["needs"], &jobs["keep"]["needs"]], [&needs; 2]);
    }
}

#[test]
fn only_the_keep_job_can_write() {
    let jobs_where = |jobs: &Value, has: fn(&Value) -> bool| {
        let jobs = jobs.as_object().unwrap().iter();
        jobs.filter(|(_, job)| has(job)).map(|(name, _)| name.clone()).collect::<Vec<_>>()
    };
    let github = pipeline(&with_plan(), "github");
    assert_eq!(github["permissions"], json!({ "contents": "read" }));
    assert_eq!(
        jobs_where(&github["jobs"], |job| job["permissions"]["contents"] == "write"),
        ["keep"]
    );
    let gitlab = pipeline(&with_plan(), "gitlab");
    assert_eq!(jobs_where(&gitlab, |job| job.get("environment").is_some()), ["keep"]);
}

#[cfg(unix)]
mod install {
    use std::io::{Cursor, Write};
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    use flate2::write::GzEncoder;

    use super::*;

    const PROGRAM: &[u8] = b"#!/bin/sh\necho installed\n";
    /// Stands in for `cargo install --locked --root TOOL ARGUMENTS...`.
    const CARGO: &str = "#!/bin/sh\n[ \"$5 $7\" = '--git --rev' ] && mkdir \"$4/bin\" && \
        printf '#!/bin/sh\\necho installed' > \"$4/bin/proofbook\" && chmod +x \"$4/bin/proofbook\"";

    fn wheel() -> Vec<u8> {
        let mut wheel = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let executable = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
        wheel.start_file("proofbook-1.data/scripts/proofbook", executable).unwrap();
        wheel.write_all(PROGRAM).unwrap();
        wheel.finish().unwrap().into_inner()
    }

    fn archive() -> Vec<u8> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Default::default()));
        let mut header = tar::Header::new_gnu();
        header.set_size(PROGRAM.len() as u64);
        header.set_mode(0o755);
        archive.append_data(&mut header, "proofbook-v1/proofbook", PROGRAM).unwrap();
        archive.into_inner().unwrap().finish().unwrap()
    }

    /// Runs the host's install step. Returns what the installed program prints, or `None` if the step failed.
    fn install(host: &str, source: &str) -> Option<String> {
        let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
        let archive_name = format!("p-{}-{system}.tar.gz", std::env::consts::ARCH);
        let project = Project::new()
            .with("p.whl", wheel())
            .with(&archive_name, archive())
            .with("bin/cargo", CARGO);
        std::fs::set_permissions(project.root.join("bin/cargo"), PermissionsExt::from_mode(0o755))
            .unwrap();
        let pipeline = pipeline(&project, host);
        let step = match host {
            "github" => &pipeline["jobs"]["keep"]["steps"][1]["run"],
            _ => &pipeline["default"]["before_script"][0],
        };
        let root = project.root.to_str().unwrap();
        let script = format!("PATH=bin:$PATH\n{}\n\"$tool/bin/proofbook\" || true", plain(step));
        let mut shell = Command::new("bash");
        shell.args(["-eo", "pipefail", "-c", &script]).current_dir(root);
        shell.envs([("RUNNER_TEMP", root), ("TMPDIR", root), ("GITHUB_PATH", "path")]);
        let output = shell.env("PROOFBOOK_SOURCE", source.replace("ROOT", root)).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    #[test]
    fn both_install_from_a_wheel_an_archive_or_cargo() {
        for host in ["github", "gitlab"] {
            for source in ["p.whl", "file://ROOT/p-{target}.tar.gz", "--git ROOT --rev abc"] {
                assert_eq!(
                    install(host, source).as_deref(),
                    Some("installed\n"),
                    "{host}: {source}"
                );
            }
        }
    }

    #[test]
    fn an_unset_or_missing_source_stops_the_job() {
        for host in ["github", "gitlab"] {
            for source in ["", "file://ROOT/no.whl", "no.tar.gz", "--unknown"] {
                assert_eq!(install(host, source), None, "{host}: {source}");
            }
        }
    }
}
