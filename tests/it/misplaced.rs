//! Settings and goals that would be lost, because they are written where nothing reads them.

use crate::project::*;

#[test]
fn settings_in_another_place_are_an_error_that_names_the_right_one() {
    for (file, text, place) in [
        ("proofbook.toml", "expect = ['suite/unit']", "proofbook.toml"),
        (".proofbook.toml", "[proofbook]\nexpect = ['suite/unit']", ".proofbook.toml"),
        ("pyproject.toml", "[project]\n[tool.proofbook.gate]\nflaky = 'block'", "pyproject.toml:2"),
        ("Cargo.toml", "[workspace.metadata.proofbook]\nrelease = '1'", "Cargo.toml:1"),
        ("package.json", "{\n\"proofbook\": { \"release\": \"1\" } }", "package.json:2"),
        ("book.toml", "[book]\n[tool.proofbook]\nrelease = '1'", "book.toml:2"),
        ("book.toml", "[preprocessor.proofbook]\nrelease = '1'", "book.toml:1"),
        ("book.toml", "[output.html.proof-book]\nrelease = '1'", "book.toml:1"),
        ("book.toml", "[book]\nproofbook.release = '1'", "book.toml:2"),
    ] {
        let printed = Project::ready().with(file, text).run("gate", 2).err;
        assert_holds(&printed, &[place, "`[proofbook]` in `book.toml`"]);
    }
}

#[test]
fn our_name_elsewhere_is_no_setting() {
    let project = Project::ready()
        .with("pyproject.toml", "[tool.poetry.dependencies]\nproofbook = { version = '1' }")
        .with("Cargo.toml", "[dependencies.proofbook]\nversion = '1'")
        .with("package.json", r#"{ "scripts": { "proofbook": "proofbook gate" } }"#);
    project.run("gate", 0);
    project.write("proofbook.toml", "[proofbook]\nexpect = ['suite/unit']");
    assert_eq!(project.gate("--config proofbook.toml").codes("block"), "missing-evidence");
}

#[test]
fn a_key_that_is_meant_as_goals_is_an_error() {
    let with_keys = |more: &str| {
        Project::ready()
            .with("content/rules.md", rules(&["It MUST hold."; 2]))
            .with("data/releases/1.0.0.toml", format!("goals = ['A-R1']\n{more}"))
    };
    for more in ["goal = 'A-R2'", "Goals = ['A-R2']", "gaols = ['A-R2']", "pins.goals = ['A-R2']"] {
        let project = with_keys(more);
        assert_holds(&project.run("check", 1).err, &["1.0.0.toml:2", "under `goals`"]);
        assert_holds(&project.blockers(), &["unreadable-evidence"]);
    }
    with_keys("non-goals = ['A-R2']\ntools = ['a']\n[notes]\ngoal = 'Speed.'").run("check", 0);
}

#[test]
fn a_no_break_space_is_named_in_each_kind_of_file() {
    for (file, text, exit) in [
        ("book.toml", "[book]\ntitle\u{a0}= 'Fares'", 2),
        ("book.toml", "[proofbook]\n'expect\u{a0}' = []", 2),
        ("data/links.toml", "[[link]]\nsubject =\u{a0}'suite/unit'", 1),
        ("data/service_lifecycle.yml", "services:\n\u{a0}\u{a0}fares: active", 1),
        ("content/a.md", "---\ntitle:\u{a0}Fares\n---\n", 0),
    ] {
        let printed = Project::ready().with(file, text).run("check", exit).err;
        assert_holds(&printed, &[&format!("{file}:2"), "a no-break space (U+00A0)"]);
    }
}
