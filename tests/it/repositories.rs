//! One specification, and the other repositories whose evidence its gate needs.

use std::process::Command;

use crate::project::*;
use crate::remotes::*;
use crate::stand_in::SAVED;

const SHOP: &str = "[proofbook.repository.shop]\nurl = '../shop'\n";
const SHOP_UNIT: &str = "suite/shop.unit";

/// A specification with no tests of its own, and `shop`, which has pushed a passing run. `keys` are more keys of `shop`.
fn with_shop(keys: &str) -> (Project, Project) {
    let spec = Project::shared()
        .configured(&format!("{SHOP}{keys}"))
        .with("data/links.toml", link("suite/*", "*a", "A-R1"));
    spec.publish();
    let shop = Project::with_saved_suite();
    shop.publish_beside(&spec, "shop");
    shop.ship(1, "");
    (spec, shop)
}

#[track_caller]
fn assert_blocks(spec: &Project, code: &str, words: &str) {
    assert_holds(&plain(&spec.gate_today().finding(code)["message"]), &[words]);
    assert_holds(&spec.blockers_today(), &[code]);
}

// Verifies: PB-R57
#[test]
fn a_repository_counts_only_while_it_is_pulled_and_has_a_run_of_its_code() {
    let (spec, shop) = with_shop("");
    assert_blocks(&spec, "missing-repository", "shop has not been pulled");
    assert_eq!(spec.blockers_today(), "missing-repository no-evidence");
    assert_holds(&spec.run("pull", 0).out, &["Fetched shop at", "with 1 run"]);
    let (report, commit) = (spec.build_today(), shop.git("rev-parse HEAD"));
    assert_eq!(
        [report.codes("block"), report.standings(), report.check(SHOP_UNIT, "c::a", "state")],
        ["", "passing", "passed"]
    );
    assert_eq!(report.0["repositories"], serde_json::json!([{ "name": "shop", "commit": commit }]));
    assert_holds(&spec.text("report/index.html"), &[&commit]);
    assert_holds(
        &spec.text("report/record.html"),
        &[&format!("proofbook pull --at shop={commit}")],
    );
    assert_eq!(spec.git("status --porcelain"), "");

    shop.write("till.py", "CAP = 7\n");
    shop.publish();
    spec.run("pull", 0);
    assert_blocks(&spec, "missing-evidence", "shop has pushed no run of it");
    shop.ship(2, "a");
    spec.run("pull", 0);
    assert_eq!(spec.gate_today().finding("failed")["subject"], SHOP_UNIT);
    assert_holds(
        &spec.run("declare shop.unit c::a --reason Known.", 2).err,
        &["Declare the failure there"],
    );
    shop.ship(3, "");
    spec.run("pull", 0);
    assert_eq!(spec.blockers_today(), "");

    std::fs::rename(spec.remote("shop"), spec.remote("moved")).unwrap();
    assert_holds(&spec.run("pull", 1).out, &["Could not fetch shop"]);
    assert_blocks(&spec, "missing-repository", "'../shop' does not appear to be a git repository");
    assert_eq!(spec.build_today().standings(), "unproven");
    assert!(spec.has(".proofbook/repositories/shop/till.py") && !spec.publishes("remotes"));
}

// Verifies: PB-R57
#[test]
fn a_checkout_that_is_old_edited_or_of_another_ref_does_not_count() {
    let (spec, shop) = with_shop("");
    spec.run("pull", 0);
    assert_holds(
        &plain(
            &spec.gate(&format!("--as-of {}", day_in(36))).finding("missing-repository")["message"],
        ),
        &["too long ago"],
    );
    let earlier = spec.gate(&format!("--as-of {}", day_in(-1)));
    assert_holds(
        &plain(&earlier.finding("missing-repository")["message"]),
        &["after the day that is judged"],
    );
    spec.write(".proofbook/repositories/shop/book.toml", "");
    assert_blocks(&spec, "missing-repository", "has changed since it was pulled");
    spec.run("pull", 0);
    assert_eq!(spec.blockers_today(), "");

    let good = shop.git("rev-parse HEAD");
    shop.git("tag -am Good v1");
    shop.ship(2, "a");
    for (reference, blockers) in [("v1", ""), (&*good, ""), ("main", "failed")] {
        spec.write("book.toml", format!("{SHOP}ref = '{reference}'\n"));
        assert_blocks(&spec, "missing-repository", "has not been pulled");
        spec.run("pull", 0);
        assert_eq!(spec.blockers_today(), blockers);
    }
    // An auditor may choose a commit, but the choice must not turn today's gate green.
    spec.run(&format!("pull --at shop={good}"), 0);
    assert_eq!(spec.blockers_today(), "");
    let mut gate = Command::new(env!("CARGO_BIN_EXE_proofbook"));
    let said = gate.arg("gate").current_dir(&spec.root).output().unwrap();
    assert_holds(
        &String::from_utf8_lossy(&said.stdout),
        &["Blocked", "counts only with `--as-of`"],
    );
    assert_holds(&spec.run("pull --at shp=v1", 2).err, &["Did you mean `shop`?"]);
    spec.write("book.toml", format!("{SHOP}ref = '{}'\n", &good[..7]));
    assert_holds(&spec.run("pull", 1).out, &["write the whole id"]);
}

#[test]
fn its_own_declarations_count_and_its_waivers_links_and_levels_do_not() {
    let (spec, shop) = with_shop("");
    shop.write("tests.txt", "a ok\nb bad\n");
    shop.write(
        "book.toml",
        format!(
            "[proofbook.gate]\nfailed = 'notice'\n{SAVED}control = 'sh runner.sh tests.txt a'\n"
        ),
    );
    shop.write("data/links.toml", link(UNIT, "*b", "A-R1"));
    shop.write(
        "data/waivers.toml",
        "[[waiver]]\ncode = 'blind'\nreason = 'Old.'\nexpires = 2001-01-01\n",
    );
    shop.publish();
    shop.command("run").output().unwrap();
    shop.run("push", 0);
    spec.run("pull", 0);
    assert_eq!(spec.blockers_today(), "failed");
    assert_lacks(&spec.run("gate", 1).out, &["proofbook declare suite/shop.unit"]);

    shop.run("declare unit c::b --reason Known.", 0);
    shop.publish();
    shop.run("run", 0);
    shop.run("push", 0);
    spec.run("pull", 0);
    let report = spec.build_today();
    assert_eq!(
        [report.codes("block"), report.standings(), report.check(SHOP_UNIT, "c::b", "outcome")],
        ["", "passing", "failing-as-declared"]
    );
}

#[test]
fn a_cited_test_gets_only_its_own_repository_s_result_and_links_there() {
    let view = "[output.html]\ngit-repository-url = 'https://forge.example/team/spec'\n";
    let (spec, shop) = with_shop(&format!(
        "sources = ['tests']\n[proofbook.repository.depot]\nurl = '../depot'\nsources = ['tests']\n{view}"
    ));
    spec.write("content/rules.md", rules(&["It MUST add up.", "It MUST be stored."]));
    spec.write("data/links.toml", "");
    let depot = Project::with_saved_suite();
    depot.publish_beside(&spec, "depot");
    // Both repositories have a test of one name, and only the shop's has run.
    for (repository, id, name) in [(&shop, "A-R1", "test_works"), (&depot, "A-R2", "test_other")] {
        repository
            .write("tests/test_it.py", format!("# Verifies: {id}\ndef test_works():\n    pass\n"));
        repository.write(
            "runner.sh",
            repository.read("runner.sh").replace(
                "classname='c'",
                "classname='tests.test_it' file='tests/test_it.py' line='1'",
            ),
        );
        repository.write("tests.txt", format!("{name} ok\n"));
        repository.ship(2, "");
    }
    spec.run("pull", 0);
    assert_eq!(spec.build_today().standings(), "passing unproven");
    let address = format!(
        "https://forge.example/team/shop/blob/{}/tests/test_it.py#L",
        shop.git("rev-parse HEAD")
    );
    for page in ["report/requirements/A-R1.html", "report/suites/shop.unit.html"] {
        assert_holds(&spec.main(page), &[&address]);
    }
}

// Verifies: PB-R57
#[test]
fn a_repository_with_no_results_blocks_and_its_project_may_be_in_a_folder() {
    let (spec, shop) = with_shop("");
    shop.remove("book.toml");
    shop.write("docs/book.toml", format!("{SAVED}dir = '..'\n"));
    shop.write(".gitignore", "junit.xml\nrun-*/\n");
    shop.publish();
    shop.run("run --root docs", 0);
    shop.run("push --root docs", 0);
    spec.run("pull", 0);
    assert_blocks(&spec, "missing-repository", "shop has no results at");
    spec.write("book.toml", format!("{SHOP}root = 'docs'\n"));
    spec.run("pull", 0);
    assert_eq!(spec.blockers_today(), "");
}

// Verifies: PB-R30, PB-R31
#[test]
fn nothing_of_a_repository_is_run_and_no_path_of_it_leads_outside() {
    let (spec, shop) = with_shop("");
    spec.write("../private/proofs.json", proofs(&[proof("hushhush", "passed")]));
    let private = spec.root.with_file_name("private");
    std::os::unix::fs::symlink(&private, shop.root.join("data/plugins")).unwrap();
    shop.write(".gitattributes", "* filter=mark\n");
    shop.publish();
    spec.write(
        "../gitconfig",
        format!(
            "[filter \"mark\"]\nsmudge = touch {0}/ran; cat\nclean = touch {0}/ran; cat\n",
            private.display()
        ),
    );
    spec.steered(
        "pull",
        &[("GIT_CONFIG_GLOBAL", spec.root.with_file_name("gitconfig").to_str().unwrap())],
        0,
    );
    spec.build_today();
    assert!(!spec.publishes("hushhush") && !private.join("ran").exists());

    for key in [
        format!("data = ['{}']", private.display()),
        "data = ['../../../../*']".into(),
        "plans = ['../*']".into(),
    ] {
        shop.write("book.toml", format!("[proofbook]\n{key}\n"));
        shop.publish();
        spec.run("pull", 0);
        assert_blocks(&spec, "missing-repository", "outside that repository");
    }
    shop.write("book.toml", "[proofbook");
    shop.publish();
    spec.run("pull", 0);
    assert_blocks(
        &spec,
        "missing-repository",
        "shop cannot be used: book.toml:1: it is not valid TOML",
    );
}

#[test]
fn a_table_that_could_mislead_git_is_refused_with_its_line() {
    for (table, words) in [
        ("shop]\nurl = '--upload-pack=touch x'", "not the address"),
        ("shop]\nurl = '../shop'\nref = '--upload-pack=x'", "cannot be a `ref`"),
        ("shop]\nurl = '../shop'\nsources = ['../../..']", "leads outside"),
        ("'../shop']\nurl = '../shop'", "cannot name a repository's folder"),
        (
            "shop]\nurl = '../shop'\n[proofbook.suite.'shop.web']\ncommand = 'pytest'",
            "named like a suite of",
        ),
    ] {
        let project = Project::new().configured(&format!("[proofbook.repository.{table}"));
        assert_holds(&project.run("pull", 2).err, &[words, "book.toml:"]);
    }
    let spec = Project::shared()
        .configured("[proofbook.repository.shop]\nurl = 'none://job:t0ken@forge.example/shop'");
    let said = spec.run("pull", 1);
    spec.build_today();
    assert!(
        !(said.out + &said.err).contains("t0ken")
            && !spec.publishes("t0ken")
            && !spec.holds(".proofbook", "t0ken")
    );
}

#[test]
fn diff_uses_one_checkout_for_both_sides_and_calls_a_dropped_repository_loosened() {
    let (spec, _shop) = with_shop("");
    spec.run("pull", 0);
    spec.git("switch -qc topic");
    assert_holds(&spec.run("diff main", 0).out, &["Still ready"]);
    spec.write("book.toml", "");
    assert_holds(&spec.run("diff main", 1).out, &["The repository shop is no longer named."]);
}

#[test]
fn a_repository_whose_commits_make_claims_is_fetched_with_its_history() {
    let (spec, shop) = with_shop(
        "[proofbook.claims]\ncheckouts = ['.proofbook/repositories/*']\ncommit-key = 'Spec'\n",
    );
    shop.write(
        "status.toml",
        "[[requirement]]\nid = 'A-R1'\nstate = 'done'\nevidence = ['till.py']\n",
    );
    shop.git("add -A");
    shop.git("commit -qm Add --trailer Spec:A-R1");
    shop.ship(2, "");
    spec.run("pull", 0);
    let report = spec.build_today();
    assert_eq!(report.codes("block"), "");
    assert_eq!(
        report.entry("requirements", "A-R1")["claim"],
        serde_json::json!({ "cited": true, "done": true })
    );
}

/// Runs the example's own command, and gives the specification.
fn example() -> Project {
    let mut project = Project::empty();
    let mut command =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/repositories/set-up"));
    let made = command
        .arg(project.root.join("example"))
        .env("PROOFBOOK", env!("CARGO_BIN_EXE_proofbook"))
        .output()
        .unwrap();
    assert!(made.status.success(), "{made:?}");
    project.root.push("example/spec");
    project
}

// Verifies: PB-R57
#[test]
fn the_registry_s_plugins_keep_their_ids_and_are_judged_by_their_recordings() {
    let spec = example();
    assert_holds(&spec.steered("run", &[], 0), &["nothing to run"]);
    let report = spec.build_today();
    assert_eq!(
        [report.codes("block"), report.codes("notice"), report.standings()],
        ["", "failing-as-declared", "passing passing excepted"]
    );

    spec.write("../plugin-scales/tsconfig.json", "// Not evidence.\n{");
    spec.write(
        "../plugin-scales/recordings/weight.json",
        spec.read("../plugin-scales/recordings/weight.json").replace("\"g\"", "\"oz\""),
    );
    ["add -A", "commit -qm Ounces", "push -q"]
        .iter()
        .for_each(|line| drop(spec.git(&format!("-C ../plugin-scales {line}"))));
    spec.run("pull", 0);
    assert_eq!(
        (spec.blockers_today(), plain(&spec.gate_today().finding("failed")["subject"])),
        ("failed report-mismatch".into(), "plugin/scales".into())
    );

    spec.remove("../remotes/plugin-scales");
    spec.run("pull", 1);
    assert_eq!(spec.blockers_today(), "missing-evidence missing-repository");
    spec.write("data/plugins.toml", "[[plugin]]\nid = 'x'\nrepo = '../../x'\n");
    assert_holds(&spec.run("pull", 1).out, &["cannot name a repository's folder"]);
    assert_holds(&spec.blockers_today(), &["missing-evidence"]);
}
