//! Which files are part of a check, and folders that cannot be read.

use crate::fleet::*;
use crate::project::*;

/// A check that notices `bad`, whatever `words` are.
fn naming(words: &str) -> Project {
    let check =
        format!("run = 'TOP=$PWD; {words} && test ! -f \"$TOP/bad\"'\nknown-bad = 'touch bad'");
    fleet(&["exclude = ['api/spec/big']"], &[("a", &check)])
        .with("api/spec/unit/vat.sh", "one")
        .with("api/vat.c", "one")
}

// Verifies: PB-R21
#[test]
fn the_folders_and_globs_that_a_command_names_are_part_of_its_check() {
    for words in [
        ": api/spec",
        ": ./api/spec/",
        ": --dir=api/spec",
        ": ./api/spec/...",
        ": api/spec/*/*.sh",
        ": \"**/vat.sh\"",
        ": api/spec/unit/vat.sh:12",
        "cd api && : spec",
        "cd api/spec && :",
        ": . * api/spec",
    ] {
        let project = naming(words);
        project.sweep(0);
        for other in ["api/vat.c", "api/spec/big/vat.sh", "api/spec/unit/__pycache__/vat.sh"] {
            project.write(other, "two");
        }
        assert_eq!(project.blockers_today(), "", "{words}");
        project.write("api/spec/unit/vat.sh", "two");
        assert_eq!(project.blockers_today(), "changed-check", "{words}");
    }
}

// Verifies: PB-R35
#[test]
fn a_result_from_before_folders_counted_holds_until_it_is_tried_again() {
    let check = "run = 'ls spec && test ! -f bad'\nknown-bad = 'touch bad'";
    let project = fleet(&[], &[("a", check)]).with("spec/vat.sh", "one");
    let row = "s check-failed assertion=a method=known-bad baseline=passed plan=plans/s.toml fingerprint=b361b4be134b9bd2f57b9daf4518717d";
    let yesterday = in_days(-1).replace("--as-of ", "");
    project.write("data/sweeps/old.json", sweep(&yesterday, &[row]));
    assert_eq!(project.blockers_today(), "");
    assert_eq!(project.prove_changed(0).observed(), "a/null check-failed");
    assert!(project.prove_changed(0).rows.is_empty());
    project.write("spec/vat.sh", "two");
    assert_eq!(project.blockers_today(), "changed-check");
}

/// What `line` prints while `folder` cannot be read. It must exit with `exit`.
#[cfg(target_os = "linux")]
#[track_caller]
fn with_locked(project: &Project, folder: &str, line: &str, exit: i32) -> String {
    use std::os::unix::fs::PermissionsExt;
    let folder = project.root.join(folder);
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o000)).unwrap();
    let mut command = project.command(line);
    if std::fs::File::open(&folder).is_ok() {
        // Root reads every folder, unless it gives up these two capabilities.
        let plain = std::mem::replace(&mut command, std::process::Command::new("setpriv"));
        command.arg("--bounding-set=-dac_override,-dac_read_search").arg(plain.get_program());
        command.args(plain.get_args()).current_dir(&project.root);
    }
    let output = command.output().unwrap();
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(exit), "{printed}");
    printed
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_of_plans_that_cannot_be_read_is_named() {
    let project = Project::ready().with("plans/team/s.toml", plan(&[], &[("a", "run = 'true'")]));
    let says = ["plans/team", "may hold plans, and cannot be listed"];
    assert_holds(&with_locked(&project, "plans/team", "prove plans", 2), &says);
    for entry in ["plans", "plans/**/*.toml", "plans/*/s.toml", "plans/team/s.toml"] {
        project.write("book.toml", format!("[proofbook]\nplans = ['{entry}']"));
        assert_holds(&with_locked(&project, "plans/team", "gate", 1), &says);
    }
    project.write("book.toml", "[proofbook]\nplans = ['plans']");
    let printed = with_locked(&project, "plans/team/s.toml", "gate", 1);
    assert_holds(&printed, &["unreadable-evidence", "plans/team/s.toml"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_of_a_check_that_cannot_be_read_is_named_unless_git_ignores_it() {
    for (watch, words) in
        [("'conf'", ""), ("'conf/**/*.sql'", ""), ("'conf/*/deep/a.sql'", ""), ("", "conf")]
    {
        let check = format!("run = 'test ! -f bad # {words}'\nknown-bad = 'touch bad'");
        let project = fleet(&[&format!("watch = [{watch}]")], &[("a", &check)])
            .with("conf/open/deep/a.sql", "")
            .with("conf/shut/deep/a.sql", "");
        let says = ["plans/s.toml:", "`conf/shut/deep` is part of a check, and cannot be listed"];
        assert_holds(&with_locked(&project, "conf/shut/deep", "prove plans", 2), &says);
        project.git("init -q");
        assert_holds(&with_locked(&project, "conf/shut/deep", "gate", 1), &says);
        project.write(".gitignore", "shut/");
        assert_lacks(&with_locked(&project, "conf/shut/deep", "gate", 1), &["unreadable-evidence"]);
    }
}
