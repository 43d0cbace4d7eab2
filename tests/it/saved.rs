//! Saving a suite, its keys, and what `proofbook run` does with it.

use crate::project::*;
use crate::recorder::*;
use crate::stand_in::SAVED;

const SAVE: &str = "run unit --save --report junit.xml -- sh runner.sh tests.txt";

#[test]
fn a_saved_suite_is_required_and_bare_run_does_only_what_is_owed() {
    let project = Project::with_saved_suite();
    assert_eq!(project.blockers(), "missing-evidence no-evidence");
    project.obey("gate", "run unit");
    assert_holds(&project.run("run", 0).err, &["Skipped suite/unit"]);
    assert_eq!((project.blockers(), project.calls()), ("".into(), 1));
    project.run("run unit", 0);
    project.run("run --env arm", 0);
    assert_eq!(project.calls(), 3);

    project.write("till.py", "CAP = 6\n");
    project.steered("run", &[("FAIL", "b")], 1);
    project.run("run", 0);
    assert_eq!(project.calls(), 5);
}

#[test]
fn bare_run_makes_a_stale_run_again() {
    let project = Project::with_saved_suite();
    project.run("run", 0);
    let project = project.configured(&format!("[proofbook]\nas-of = 2999-01-01\n{SAVED}"));
    assert_holds(&project.run("run", 1).err, &["Running suite/unit", "the limit is 35 days"]);
}

#[test]
fn with_nothing_saved_run_suggests_the_project_s_runner() {
    for (file, text, command) in [
        ("tests/test_till.py", "", "-- pytest"),
        ("package.json", r#"{"devDependencies": {"vitest": "4"}}"#, "-- npx vitest run"),
        ("go.mod", "", "-- go test ./..."),
        ("Cargo.toml", "", "-- cargo test"),
        ("Makefile", "", "--report FILE -- COMMAND"),
    ] {
        let said = Project::new().with(file, text).run("run", 2).err;
        assert_holds(&said, &[&format!("proofbook run unit --save {command}")]);
    }
    assert_holds(&Project::with_saved_suite().run("run unti", 2).err, &["Did you mean `unit`?"]);
}

#[test]
fn saving_keeps_the_rest_of_the_file_as_it_is() {
    let table =
        "[proofbook.suite.unit]\ncommand = \"sh runner.sh tests.txt\"\nreport = \"junit.xml\"\n";
    let commented = "\u{feff}# Ours\r\n[proofbook]\r\n# expect = []\r\n";
    for (before, after) in [
        (commented, format!("{commented}\r\n{}", table.replace('\n', "\r\n"))),
        (
            "[proofbook.suite.unit]\ncommand = 'pytest'  # Why\ndir = 'old' # Where\ncode = ['*']\n\n[book]\n",
            "[proofbook.suite.unit]\n# Where\ncommand = \"sh runner.sh tests.txt\"  # Why\ncode = ['*']\nreport = \"junit.xml\"\n\n[book]\n".into(),
        ),
    ] {
        let project = Project::with_saved_suite().with("book.toml", before);
        project.run(SAVE, 0);
        assert_eq!(project.read("book.toml"), after);
    }
    let project =
        Project::with_saved_suite().with("book.toml", "proofbook = { link-by-name = true }\n");
    project.run(SAVE, 0);
    assert_holds(&project.run("run", 0).err, &["Skipped"]);
    project.remove("book.toml");
    project.run(SAVE, 0);
    assert_eq!(project.read("book.toml"), table);
}

#[test]
fn init_still_starts_a_specification_once_a_suite_is_saved() {
    let project = Project::with_saved_suite();
    project.remove("content");
    assert_holds(
        &project.run("init", 0).out,
        &["created  content/requirements.md", "run your tests with"],
    );
}

#[test]
fn a_command_that_cannot_be_the_suite_is_not_saved() {
    let project = Project::with_saved_suite();
    let before = project.read("book.toml");
    for (line, cause) in [
        ("unit --save --report x.xml -- ./no-such-runner", "cannot be started"),
        ("other --save -- sh runner.sh", "no known runner"),
        ("unit --save -- sh runner.sh {shrad}", "not a known placeholder"),
        ("unit --save -- sh runner.sh --password=Made1Up9", "holds a credential"),
        ("plugin/p --save --report x -- true", "only a test suite"),
    ] {
        assert_holds(&project.run(&format!("run {line}"), 2).err, &[cause]);
    }
    assert_eq!((project.read("book.toml"), project.calls()), (before, 0));
}

#[test]
fn a_bad_key_is_refused_with_its_line_before_any_suite_starts() {
    for (keys, line, cause) in [
        ("command = 'pytest'\ncomand = 'x'", 8, "Did you mean `command`?"),
        ("command = 'npm test'\nrunner = 'vitset'", 8, "Did you mean `vitest`?"),
        ("command = 'pytest {shrad}'", 7, "`{shrad}` is not a known placeholder"),
        ("command = 'pytest && ruff'", 7, "no shell"),
        ("command = 'pytest \"a'", 7, "never closed"),
        ("command = 'make check'", 7, "no known runner"),
        ("command = 'pytest'\ndir = 'gone'", 8, "`gone` does not exist"),
        ("command = 'pytest'\ncode = ['*.py', 'scr/**']", 8, "`scr/**` in `code` matches no file"),
    ] {
        let project = Project::with_saved_suite()
            .configured(&format!("{SAVED}[proofbook.suite.web]\n{keys}"));
        assert_holds(&project.run("run", 2).err, &[&format!("book.toml:{line}"), cause]);
        assert_eq!(project.calls(), 0);
    }
}

#[test]
fn changing_a_key_needs_a_new_run_and_a_suite_that_is_taken_out_needs_none() {
    let project = Project::with_saved_suite();
    project.run("run", 0);
    let project = project.configured(&format!("{SAVED}retries = true"));
    assert_holds(&project.run("gate", 1).out, &["as it is saved now"]);
    let project =
        project.configured(&SAVED.replace("suite.unit", "suite.fast")).with("data/links.toml", "");
    project.run("run", 0);
    assert_eq!((project.blockers(), project.roles()), ("".into(), "counts retired".into()));
}

#[test]
fn taking_an_entry_out_of_not_code_needs_a_new_run() {
    let project = Project::with_saved_suite()
        .configured(&format!("[proofbook]\nnot-code = ['till.py']\n{SAVED}"));
    project.run("run", 0);
    project.write("till.py", "CAP = 6\n");
    assert_eq!(project.blockers(), "");
    assert_eq!(project.configured(SAVED).blockers(), "missing-evidence no-evidence");
}

#[test]
fn a_suite_runs_in_its_folder_and_depends_on_its_own_code() {
    let project =
        Project::with_saved_suite().with("web/app.js", "1").with("web/tests.txt", "w ok\n");
    let project = project.with(".gitignore", "junit.xml\ncalls\n/data/*/*/run-*/\n").configured("");
    project.commit();
    let mut save =
        project.command("run unit --save --report junit.xml -- sh ../runner.sh tests.txt");
    finish(save.current_dir(project.root.join("web")), 0);
    project.write("book.toml", project.read("book.toml") + "code = ['web', 'content/rules.md']\n");
    project.run("run", 0);
    project.write("till.py", "CAP = 6\n");
    assert_eq!(project.blockers(), "");
    for file in ["web/app.js", "content/rules.md"] {
        project.write(file, project.read(file) + "\n");
        assert_eq!(project.blockers(), "other-code", "{file}");
        project.git(&format!("checkout -q {file}"));
    }
}

#[test]
fn a_leftover_is_never_a_pass_unless_the_build_tool_vouches_for_it() {
    let suite = "[proofbook.suite.unit]\ncommand = 'sh build.sh'\nreport = 'out/*.xml'\n";
    let project = Project::with_saved_suite().configured(suite).with(".gitignore", "/book\n/out\n");
    project
        .write("build.sh", format!("[ -n \"$IDLE\" ] || echo \"{}\" > out/a.xml", junit(&[PASS])));
    project.write("out/b.xml", junit(&[("b", "")]));
    project.steered("run", &[("IDLE", "1")], 1);
    assert_eq!(project.blockers(), "incomplete-run no-evidence");
    project.run("run", 0);
    assert_holds(&project.steered("run unit", &[("IDLE", "1")], 0), &["stays in force"]);
    assert_eq!(project.outcomes(), ["c::a passed"]);

    project.write("out/b.xml", junit(&[FAIL]));
    assert_holds(&project.run("run unit", 1).err, &["holds a failure: out/b.xml"]);
    project.write(
        "out/b.xml",
        junit(&[("b", "")]).replace("<testsuite ", "<testsuite timestamp='2020-01-01' "),
    );
    let project = project.configured(&format!("{suite}cached = true"));
    project.run("run", 0);
    assert_eq!(project.outcomes(), ["c::a passed", "c::b passed"]);
}

#[test]
fn attempts_that_are_written_as_cases_are_one_flaky_test_only_if_the_run_exits_0() {
    let project = Project::with_saved_suite().configured(&format!("{SAVED}retries = true"));
    project.write("tests.txt", "a bad\na ok\n");
    project.run("run", 1);
    assert_eq!(project.blockers(), "failed");
    project.steered("run", &[("THEN", "exit 0")], 0);
    assert_eq!(project.build(0).check(UNIT, "c::a", "outcome state"), "passed flaky");
}

#[test]
fn run_exits_1_for_a_stale_declaration_and_for_a_declared_test_that_is_gone() {
    let project = Project::with_saved_suite().with("data/declarations.toml", DECLARE);
    assert_holds(&project.run("run", 1).err, &["no longer does"]);
    project.write("tests.txt", "a ok\n");
    assert_holds(&project.run("run", 1).err, &["no report shows that it ran"]);
    project.run("run --shard 1/2", 0);
}

#[test]
fn the_headline_gives_plain_counts_and_says_that_goals_were_not_checked() {
    let project = Project::with_saved_suite().with("data/declarations.toml", DECLARE);
    project.write("tests.txt", "a ok\nb bad\nc ok\nd ok\n");
    project.write("data/releases/1.0.0.toml", "goals = ['A-R1']");
    project.steered("run", &[("SKIP", "d"), ("THEN", "status=0")], 0);
    let headline = "◆ Ready to ship. 2 tests passed, 1 was skipped, and 1 fails as declared. No release is named, so no goals were checked.";
    assert_eq!(project.run("gate", 0).out.lines().next(), Some(headline));
    project.write("till.py", "CAP = 6\n");
    assert_holds(
        &project.run("gate", 1).out,
        &["blocks the release. 4 tests have no result that counts."],
    );
}

#[test]
fn a_printed_command_works_from_where_the_gate_was_asked() {
    let project =
        Project::with_saved_suite().with("docs/book.toml", "").with("docs/content/a.md", "# A");
    project.commit();
    project.run("run unit --root docs --env=-arm --report junit.xml -- sh runner.sh tests.txt", 0);
    project.write("till.py", "CAP = 6\n");
    assert_holds(
        &project.run("gate docs --format markdown", 1).out,
        &["  - Run: `proofbook run unit --env=-arm"],
    );
    project.obey("gate docs", "Run:");
    project.run("gate docs", 0);
}
