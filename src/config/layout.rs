//! Where a project's sources, evidence and output are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::GlobSet;
use toml::Spanned;

use super::spec::{SpecRoot, Syntax};
use super::{BookToml, Options, source_folder};
use crate::diagnostic::{Fallible, Problem};
use crate::glob;
use crate::source::git::{self, Ignores};
use crate::source::toml::line_of;
use crate::source::walk::{self, Fence, Listing, MANIFEST, resolve, slashes};
use crate::words::regex;

pub const ACCEPTED: &str = "accepted.toml";

/// The start of the name of a file or folder that proofbook has not finished writing. Such a path is never evidence.
pub const STAGED: &str = ".proofbook-";

/// The folder in the project's root that holds what `proofbook pull` brings.
pub const STORE: &str = ".proofbook";
/// The folder, from a project's root, that holds the project's part of the evidence branch.
pub const PULLED: &str = ".proofbook/evidence";

/// The name of the folder of red-proof results that `proofbook push` keeps.
pub const SWEEPS: &str = "sweeps";

/// The name of a run's record.
pub const RECORD: &str = "run.toml";

/// The name of a file that is left in a removed run's folder, if the folder must stay because it holds a user's files.
pub const REPLACED: &str = ".proofbook-replaced";

/// The start of the name that a removed run's report gets, if someone has edited the report.
pub const EDITED: &str = ".proofbook-edited-";

/// A glob for the files of every run that `proofbook run` has recorded, in any project.
pub const RUN_FILES: &str = "**/run-[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]-??????-??????????/**";

/// Whether `path` ends with a name that `proofbook run` gives its folders.
pub fn is_run_folder(path: &str) -> bool {
    regex!("(?:^|/)run-[0-9]{8}-[0-9]{6}-[0-9a-f]{10}$").is_match(path)
}

/// Every path here is absolute, with links resolved.
pub struct Layout {
    pub root: PathBuf,
    /// The top folder of the git repository, or `root` if the project is not in a repository.
    pub repository: PathBuf,
    pub is_in_repository: bool,
    pub src: PathBuf,
    /// Whether the pages come only from `specs`, so that `src` is not searched for more.
    pub has_only_specs: bool,
    pub specs: Vec<SpecRoot>,
    /// Whether the configuration says `spec = []`.
    pub declines_specs: bool,
    /// The entries of `sources`, from the root, each with its line.
    pub sources: Vec<(String, usize)>,
    pub dest: PathBuf,
    pub data: Vec<DataRoot>,
    /// Where `snapshot` and `accept` write.
    pub history: PathBuf,
    pub accepted: PathBuf,
    pub declarations: PathBuf,
    pub releases: PathBuf,
    /// The folder under which `run` writes each subject's runs. Pipelines upload this folder, so it is always `data`.
    pub runs: PathBuf,
    /// The folder that holds the checkouts of other repositories.
    pub store: PathBuf,
    /// The folder that holds this project's part of the evidence branch.
    pub pulled: PathBuf,
    pub config_file: PathBuf,
    /// The entries of `data`, as globs from the root. They are kept because a file that is made later may match a glob.
    pub data_globs: Vec<String>,
    pub not_code: Vec<String>,
    /// The entries of `exclude`.
    pub exclude_globs: Vec<String>,
    /// The entries of `plans`: files, folders and globs, from the root.
    pub plans: Vec<String>,
    pub fence: Fence,
    /// The output folder in the configuration. It is not read as content even when `--dest-dir`
    /// sends this build elsewhere.
    pub build_dir: PathBuf,
    pub ignores: Ignores,
    exclude: GlobSet,
    /// Each folder of pages that git ignores as a whole, and the project's root if git ignores all of the root.
    generated: OnceLock<Vec<PathBuf>>,
}

#[derive(Debug)]
pub struct DataRoot {
    pub path: PathBuf,
    /// Where the path was named: in the configuration, on the command line, or nowhere. This
    /// decides how serious it is if the path does not exist.
    pub need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// The path may be absent. It is `data/`, which git does not keep while empty, or it is a match of a glob.
    Optional,
    Configured,
    Argument,
}

impl Layout {
    pub(super) fn new(
        root: PathBuf,
        file: &BookToml,
        text: &str,
        options: &Options,
    ) -> Result<Self, Problem> {
        let top = git::top(&root);
        let settings = &file.proofbook;
        let repository = top.unwrap_or(&root).to_owned();
        let specs = settings.spec.iter().flatten().map(|entry| SpecRoot::new(entry, &root, text));
        let specs = specs.collect::<Result<Vec<_>, _>>()?;
        let src = source_folder::choose(&root, top, file.book.src.as_deref())?;
        if !src.is_dir() && specs.is_empty() {
            return Err(source_folder::missing(&src, &root, text));
        }
        let written = settings.data.as_deref().unwrap_or_default();
        let mut data_globs: Vec<_> = written.iter().map(|name| slashes(name)).collect();
        let mut data = match settings.data {
            Some(_) => data_globs.iter().flat_map(|glob| expand(&root, glob)).collect(),
            None => expand(&root, "data"),
        };
        let runs = resolve(&root.join("data"));
        // Snapshots, `accepted.toml`, declarations and sweeps are always read as evidence, even if `data` does not name them.
        let mut folders = written.iter().map(|name| resolve(&root.join(name)));
        let store = folders.find(|path| path.is_dir() && path.starts_with(&root) && *path != root);
        let [history, accepted, declarations] = ["history", ACCEPTED, "declarations.toml"]
            .map(|name| store.as_ref().unwrap_or(&runs).join(name));
        for stored in [&history, &accepted, &declarations, &runs.join(SWEEPS)] {
            if !holds(&data, stored) {
                data.push(DataRoot { path: stored.clone(), need: Need::Optional });
            }
        }
        if !holds(&data, &runs) {
            let recorded = "data/*/*/run-*";
            let mut found = expand(&root, recorded);
            found.retain(|run| {
                is_run_folder(&walk::relative(&run.path, &root)) && !holds(&data, &run.path)
            });
            data.extend(found);
            data_globs.push(recorded.into());
        }
        let argument = |path: &PathBuf| DataRoot { path: resolve(path), need: Need::Argument };
        data.extend(options.data.iter().map(argument));

        let exclude = settings.exclude.iter().map(|written| {
            let glob = written.get_ref().trim_start_matches("./").trim_end_matches('/');
            let invalid = |why| Problem::new(why, "Correct the glob in `exclude`.");
            glob::check(glob).map(|()| glob).map_err(|why| invalid(why).at(line_of(text, written)))
        });
        let exclude = exclude.collect::<Result<Vec<_>, _>>()?;
        let not_code = settings.not_code.iter().map(|glob| not_code(glob, text));
        let sources = settings.sources.iter();
        let named = data.iter().map(|data| data.path.clone());
        let locate = |name: &str| resolve(&root.join(slashes(name)));
        let build_dir = locate(file.build.build_dir.as_deref().unwrap_or("book"));
        Ok(Self {
            is_in_repository: top.is_some(),
            dest: options.dest.as_deref().map_or_else(|| build_dir.clone(), resolve),
            releases: locate(settings.releases.as_deref().unwrap_or("data/releases")),
            fence: Fence([repository.clone(), src.clone()].into_iter().chain(named).collect()),
            exclude_globs: exclude.iter().map(ToString::to_string).collect(),
            exclude: glob::any_of(exclude),
            not_code: not_code.collect::<Result<_, _>>()?,
            config_file: resolve(options.config.as_ref().unwrap_or(&root.join("book.toml"))),
            plans: settings.plans.iter().map(|name| slashes(name)).collect(),
            has_only_specs: !specs.is_empty() && file.book.src.is_none() && src == root,
            declines_specs: settings.spec.as_ref().is_some_and(Vec::is_empty),
            sources: sources.map(|name| (slashes(name.get_ref()), line_of(text, name))).collect(),
            ignores: Ignores::new(&repository),
            generated: OnceLock::new(),
            store: root.join(STORE),
            pulled: root.join(PULLED),
            specs,
            runs,
            data_globs,
            root,
            repository,
            src,
            data,
            build_dir,
            history,
            accepted,
            declarations,
        })
    }

    /// How a path is named in messages and reports.
    pub fn name(&self, path: &Path) -> String {
        walk::relative(path, &self.root)
    }

    /// The syntaxes that `[[proofbook.spec]]` gives the page in `file`, each once.
    pub fn syntaxes_of(&self, file: &Path) -> BTreeSet<Syntax> {
        self.specs.iter().filter(|spec| spec.holds(file)).map(|spec| spec.syntax).collect()
    }

    pub fn has_syntax(&self, syntax: Syntax) -> bool {
        self.specs.iter().any(|spec| spec.syntax == syntax)
    }

    /// The path in the site of a page of `specs`. Static hosts leave out hidden folders, so `.kiro` becomes `kiro`.
    pub fn place_in_site(&self, file: &Path) -> String {
        let base = if file.starts_with(&self.src) { &self.src } else { &self.root };
        let path = walk::relative(file, base);
        let names = path.split('/').map(|name| name.trim_start_matches('.'));
        names.filter(|name| !name.is_empty()).collect::<Vec<_>>().join("/")
    }

    /// Whether the source folder is the whole project, in which most files are not content.
    pub fn src_is_project(&self) -> bool {
        self.root.starts_with(&self.src)
    }

    /// Whether `path` is evidence. Evidence is never copied to the site, because the copy would not be redacted.
    pub fn is_data(&self, path: &Path) -> bool {
        let mut folders = self.data.iter().map(|data| &data.path);
        folders.any(|folder| path.starts_with(folder) && !self.src.starts_with(folder))
    }

    /// Whether `path` stays off the site because git ignores it, or the file that it links to. A folder of pages that
    /// git ignores entirely, such as generated pages, is still published, except for files ignored by a rule such as
    /// `*.pem`.
    pub fn is_private(&self, path: &Path) -> bool {
        let is_page = |file: &Path| walk::is_markdown(&file.to_string_lossy());
        let generated = || {
            let folders = self.specs.iter().map(|spec| &spec.base);
            let folders = [&self.root, &self.src].into_iter().chain(folders);
            folders.filter(|folder| self.ignores.has_all_of(folder, is_page)).cloned().collect()
        };
        let is_generated = |path: &Path| {
            self.generated.get_or_init(generated).iter().any(|folder| path.starts_with(folder))
                && (is_page(path) || !self.ignores.singles_out(path))
        };
        let is_ignored = |path: &Path| self.ignores.has(path) && !is_generated(path);
        is_ignored(path)
            || dunce::canonicalize(path).is_ok_and(|real| real != path && is_ignored(&real))
    }

    /// Whether a build would read `path` as evidence, even if the file did not exist when the
    /// `data` globs were expanded.
    pub fn would_be_data(&self, path: &Path) -> bool {
        let name = self.name(path);
        self.is_in_a_data_root(path)
            || self.data_globs.iter().any(|glob| glob::would_find(glob)(&name))
    }

    pub fn is_in_a_data_root(&self, path: &Path) -> bool {
        holds(&self.data, path)
    }

    /// The command with which the project seems to run its tests.
    pub fn usual_test_command(&self) -> Option<&'static str> {
        crate::runners::usual_command(&self.root)
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        let in_src =
            || path.strip_prefix(&self.src).is_ok_and(|inner| self.exclude.is_match(inner));
        !self.exclude.is_empty() && (self.exclude.is_match(self.name(path)) || in_src())
    }

    /// Refuses an output folder that holds sources, before anything is written.
    pub fn check_dest(&self) -> Fallible<()> {
        let dest = &self.dest;
        let theme = ["templates", "static"].map(|name| self.root.join(name));
        let specs = || self.specs.iter().map(|spec| &spec.base);
        let others = || self.data.iter().map(|data| &data.path).chain(&theme).chain(specs());
        let mut inputs = [&self.root, &self.src].into_iter().chain(others());
        let holds_input = inputs.any(|input| input.starts_with(dest));
        // The output folder is not read as input, so any input that the folder holds would vanish from the site.
        let files = || walk::walk(dest, &self.fence, &|_, _| false).files;
        let has_pages = || files().iter().any(|file| walk::is_markdown(&file.relative));
        let is_above = |input: &PathBuf| dest.starts_with(input) && !self.root.starts_with(input);
        let hides_input = !dest.join(MANIFEST).exists()
            && (others().any(is_above) && !files().is_empty()
                || dest.starts_with(&self.src) && has_pages());
        if holds_input || hides_input || dest.components().any(|part| part.as_os_str() == ".git") {
            let hint = "Build into a folder of its own, such as `book`.";
            let problem = Problem::new("the output folder holds the project's own files", hint);
            return Err(problem.error("unsafe-output", &dest.to_string_lossy()));
        }
        Ok(())
    }

    /// Lists a folder of the project, without what is excluded and without any built site.
    pub fn list(&self, folder: &Path) -> Listing {
        let is_dest = |path: &Path| path == self.dest || path == self.build_dir;
        let is_output = |path: &Path| is_dest(path) || path.join(MANIFEST).exists();
        let skip = |path: &Path, is_folder| self.is_excluded(path) || is_folder && is_output(path);
        walk::walk(folder, &self.fence, &skip)
    }
}

/// Whether `path` is, or lies in, one of `roots`.
fn holds(roots: &[DataRoot], path: &Path) -> bool {
    roots.iter().any(|root| path.starts_with(&root.path))
}

/// Checks and tidies one glob of `not-code`.
fn not_code(entry: &Spanned<String>, text: &str) -> Result<String, Problem> {
    let written = entry.get_ref();
    let glob = slashes(written).trim_start_matches("./").trim_matches('/').to_owned();
    let why = match glob::check(&glob) {
        Err(why) => why,
        Ok(_) if matches!(&*glob, "" | ".") || glob::matches_everything(&glob) => {
            format!("`{written}` would leave no code at all")
        }
        Ok(_) => return Ok(glob),
    };
    let hint = "Name files or folders in `not-code`. To accept runs of any code, use `any-commit`.";
    Err(Problem::new(why, hint).at(line_of(text, entry)))
}

/// The paths that `name` matches. If nothing matches, the result is `name` itself, so that its absence is noticed.
fn expand(root: &Path, name: &str) -> Vec<DataRoot> {
    let is_default = name.trim_matches(['.', '/']) == "data" && !name.contains("..");
    let mut paths = glob::find(root, name);
    // Only a path that the configuration names exactly must exist. A path that a wildcard matched is optional.
    let is_named = paths.is_empty() || paths == [root.join(name)];
    let need = if is_named && !is_default { Need::Configured } else { Need::Optional };
    if paths.is_empty() {
        paths.push(root.join(name));
    }
    paths.iter().map(|path| DataRoot { path: resolve(path), need }).collect()
}
