//! A pytest suite that has declarations. A plugin of ours saves it the second run.

use std::path::Path;
use std::{env, fs, io};

use crate::runners::launch::{Launch, ONLY_DECLARED};

const PLUGIN: &str = "proofbook_declared";
const SEARCH_PATH: &str = "PYTHONPATH";

/// pytest finds the plugin as it finds an installed one. So where a wrapper drops our variable,
/// the suite still runs, and gets a control as that of any other runner does.
pub fn keep_going(launch: &mut Launch, ids: &[String]) -> io::Result<()> {
    launch.add(["--maxfail=0"]);
    let folder = launch.scratch("python");
    fs::create_dir_all(Path::new(&folder).join("proofbook-0.dist-info"))?;
    for (name, text) in [
        (&*format!("{PLUGIN}.py"), include_str!("proofbook_declared.py")),
        ("declared.json", &serde_json::to_string(ids)?),
        ("proofbook-0.dist-info/METADATA", "Name: proofbook\nVersion: 0\n"),
        ("proofbook-0.dist-info/entry_points.txt", &format!("[pytest11]\nproofbook = {PLUGIN}\n")),
    ] {
        launch.helper(&format!("python/{name}"), text)?;
    }
    let own = launch.variable(SEARCH_PATH);
    let own = env::split_paths(&own).filter(|_| !own.is_empty());
    let joined = env::join_paths(own.chain([folder.into()])).map_err(io::Error::other)?;
    launch.variables.push((SEARCH_PATH.into(), joined.to_string_lossy().into()));
    launch.finishers.push(|launch| {
        // The plugin has written no such file if another test failed.
        let _ = fs::rename(launch.scratch("python/only-declared"), launch.scratch(ONLY_DECLARED));
        Ok(Vec::new())
    });
    Ok(())
}

/// An id does not say which of its dots stand for folders, so each reading is left out.
pub fn leave_out(launch: &mut Launch, ids: &[String]) -> io::Result<()> {
    for (class, name) in ids.iter().filter_map(|id| id.split_once("::")) {
        let parts: Vec<_> = class.split('.').collect();
        for end in 1..=parts.len() {
            let names = [&parts[end..], &[name]].concat().join("::");
            launch.add([&format!("--deselect={}.py::{names}", parts[..end].join("/"))]);
        }
    }
    Ok(())
}
