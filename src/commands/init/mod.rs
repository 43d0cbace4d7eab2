//! `proofbook init`: starting a project, or adopting one. No existing file changes, except `.gitignore`.

mod adopt;
mod gitignore;
mod layouts;
mod starter;
mod tracey;

use std::path::{Path, PathBuf};

use super::shared::Exit;
use crate::config::{Config, Options};
use crate::diagnostic::Fallible;
use crate::output::terminal::{BOLD, inert, out, report};
use crate::plan;
use crate::source::{text, walk};
use adopt::Existing;
use layouts::Found;
use starter::{Ci, Written};

/// Start a project, or adopt existing docs; never overwrites
#[derive(clap::Args)]
#[command(after_help = "Example:\n  proofbook init my-spec --ci github")]
pub struct Args {
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also write a pipeline that builds, publishes and gates
    #[arg(long)]
    ci: Option<Ci>,
}

pub fn execute(Args { dir, ci }: Args) -> Fallible<Exit> {
    let root = walk::resolve(&dir);
    let config_file = root.join("book.toml");
    let (found, has_config) = (Found::at(&root), config_file.exists());
    let has_layout = !found.specs.is_empty();
    let mut existing = Existing::at(&root, has_config)?;
    // If requirements are in a layout such as Kiro's, the repository's root is not adopted as the folder of pages,
    // since its other Markdown is not part of the specification.
    let adopted = existing.src.as_deref().filter(|src| *src != "." || !has_layout);
    let src = adopted.or((!has_layout).then_some("content"));
    let source_keys = found.source_keys(&root, src);
    let mut config = starter::book_toml(&root, existing.title, src, source_keys.as_deref());
    if has_layout {
        config.extend([found.spec_tables()].into_iter().chain(layouts::repository_table(&root)));
    }
    let reads_layouts =
        || text::read(&config_file).is_ok_and(|text| text.contains("proofbook.spec"));
    let is_unread = has_config && has_layout && !reads_layouts();

    let mut written = Written::default();
    written.create(&root, &config_file, &config)?;
    written
        .create_samples(&root, adopted.is_none() && !has_layout && !existing.is_source_chosen)?;
    let loaded = Config::load(&Options { root: root.clone(), ..Options::default() });
    let has_plans = || loaded.as_ref().is_ok_and(|config| !plan::of_project(config).is_empty());
    let pipeline = ci.map(|ci| written.create_pipeline(&root, ci, has_plans()));
    let pipeline = pipeline.transpose()?.flatten();
    if !has_config && let Ok(config) = loaded {
        let unread = config.diagnostics.into_iter().filter(|found| found.code == "unread-layout");
        existing.warnings.extend(unread.chain(found.duvet.clone()));
    }
    let output = existing.output.as_deref().unwrap_or("book");
    existing.warnings.extend(gitignore::complete(&root, output, &mut written)?);
    report(&existing.warnings);

    let adopted = adopted.filter(|_| existing.has_markdown);
    let mut text =
        String::from_iter(adopted.map(|src| format!("Adopted the Markdown in `{src}`.\n")));
    text.extend(existing.ordered_by.map(|file| format!("Its pages follow `nav` in {file}.\n")));
    for (path, syntax) in &found.specs {
        text += &format!("Found {} requirements in `{}`.\n", syntax.title(), inert(path));
    }
    text.extend([written.changed, written.kept]);
    if is_unread {
        text += "\nbook.toml does not read them. Add these keys to it:\n\n[proofbook]\n";
        text.extend([source_keys.unwrap_or_default(), found.spec_tables()]);
    }
    out(&(text + &next_steps(&dir, existing.has_saved_suite, pipeline))).map(|()| Exit::Yes)
}

/// `pipeline` is the pipeline's file, if one was written.
fn next_steps(dir: &Path, has_saved_suite: bool, pipeline: Option<&str>) -> String {
    let there = if dir == Path::new(".") { String::new() } else { format!(" {}", dir.display()) };
    let tests = match has_saved_suite {
        true => format!("run your tests with {BOLD}proofbook run"),
        false => format!("save your test command with {BOLD}proofbook run unit --save -- COMMAND"),
    };
    let mut text =
        format!("\nNext: {BOLD}proofbook serve{there} --open{BOLD:#}, and {tests}{BOLD:#}.\n");
    if let Some(file) = pipeline {
        text += &format!(
            "Before you push, set {BOLD}PROOFBOOK_SOURCE{BOLD:#} and install what your tests need in {file}.\n"
        );
    }
    text
}
