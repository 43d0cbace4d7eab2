use crate::project::*;

const DEEP: usize = 50_000;

#[test]
fn deep_nesting_is_an_error_and_not_a_crash() {
    let inputs = [
        ("content/SUMMARY.md", "- ".repeat(DEEP) + "x"),
        ("content/html.md", "<div/></b>".repeat(DEEP)),
        ("content/quotes.md", "> ".repeat(DEEP) + "x"),
        ("data/a.json", "[".repeat(DEEP)),
        ("data/a.xml", "<testsuite>".repeat(DEEP)),
        ("data/links.toml", format!("a = {}", "[".repeat(DEEP))),
        ("data/service_lifecycle.yml", format!("services: {}", "[".repeat(DEEP))),
    ];
    let project =
        inputs.iter().fold(Project::ready(), |project, (path, text)| project.with(path, text));
    let named: Vec<_> = project.build(1).0["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| plain(&it["file"]))
        .collect();
    assert_eq!(named, inputs.map(|(path, _)| path));
}

#[test]
fn what_would_expand_without_end_is_refused() {
    let project = Project::ready()
        .with("content/a.md", "{{#include a.md}} {{#include a.md}}")
        .with("data/a.xml", "<!DOCTYPE t [<!ENTITY e SYSTEM 'secret.txt'>]><testsuite><testcase name='&e;'/></testsuite>")
        .with("data/links.toml", link("plugin/fine", "ok", "A-R1..R999999999"));
    std::fs::File::create(project.root.join("data/huge.json")).unwrap().set_len(300 << 20).unwrap();
    assert_holds(
        &project.run("check", 1).err,
        &["includes 10 deep", "XML entities", "limit of 256 MiB"],
    );
    assert_holds(&project.run("gate", 1).out, &["limit of 1000 ids"]);
}

#[cfg(feature = "diagrams")]
#[test]
fn a_diagram_past_a_limit_is_a_warning() {
    let chart = |body: String| format!("```mermaid\nflowchart LR\n{body}\n```");
    let project = Project::ready()
        .with("content/a.md", chart("a --> b\n".repeat(10_000)))
        .with("content/b.md", chart(format!("{0} --> {0}", ["a"; 2000].join(" & "))));
    assert_holds(&project.run("check", 0).err, &["limit of 50000 bytes", "limit of 500 `&`"]);
}

#[cfg(target_os = "linux")]
// Verifies: PB-R30
#[test]
fn links_special_files_and_odd_names_are_named_and_publish_nothing() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let project = Project::ready()
        .with("../outside/a.png", "PRIVATE")
        .with(".git/config", "PRIVATE")
        .with("LICENSE", "shared");
    project.write("content/a.md", "![x](../../outside/a.png)\n\n{{#include ../.git/config}}");
    for (target, name) in [
        (".", "content/loop"),
        ("none", "content/dead.md"),
        ("../../outside", "content/out"),
        ("../LICENSE", "content/LICENSE"),
        ("../../outside", "data/more"),
    ] {
        symlink(target, project.root.join(name)).unwrap();
    }
    std::fs::write(project.root.join("content").join(std::ffi::OsStr::from_bytes(b"\xff.md")), "x")
        .unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(project.root.join("data/pipe.json"))
            .status()
            .unwrap()
            .success()
    );
    let wanted = [
        "missing-include content/a.md:3",
        "unreadable-evidence data/more:null",
        "unreadable-evidence data/pipe.json:null",
        "broken-link content/a.md:1",
        "skipped-file content/dead.md:null",
        "skipped-file content/loop:null",
        "skipped-file content/out:null",
        "skipped-file content/\u{fffd}.md:null",
    ];
    assert_eq!(project.build(1).diagnostics(), wanted);
    assert!(!project.publishes("PRIVATE") && project.read("book/LICENSE") == "shared");

    project.remove("content");
    symlink("../outside", project.root.join("content")).unwrap();
    assert_holds(&project.run("build", 2).err, &["outside the project"]);
}
