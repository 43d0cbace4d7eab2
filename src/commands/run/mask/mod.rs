//! Taking credentials out of the reports that `run` stores, without changing the results that the reports give.
//!
//! Only the credentials' own bytes change. Ordinary words stay in a test's name, and the project's links, declarations
//! and waivers still match the report.

mod escapes;
mod part;
mod passages;
mod quoted;
mod ranges;
mod suspects;

use std::borrow::Cow;
use std::cell::{Cell, LazyCell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::io::{self, Cursor};

use rayon::prelude::*;

use crate::assess::changing_parts;
use crate::config::Config;
use crate::redact::{self, Secret, Values};
use crate::source::archive::{self, Packing};
use crate::source::text::{decode_output, is_binary};
use escapes::Plain;
use part::{Part, Role};
use passages::Passages;
use quoted::Quoted;
use ranges::Ranges;
use suspects::Suspects;

pub struct Mask<'c> {
    config: &'c Config,
    values: Values,
    /// The text that links, declarations and waivers expect in reports. It is loaded only once a credential is found.
    quoted: OnceCell<Quoted>,
    /// The variables whose values have been taken out of a report.
    pub variables: RefCell<BTreeSet<String>>,
}

/// How much of an archive has been unpacked, with the archives inside it.
#[derive(Default)]
struct Unpacked {
    entries: Cell<usize>,
    bytes: u64,
}

impl<'c> Mask<'c> {
    /// Masks the values of the variables that `command` inherits from this process, and of those that it sets itself.
    pub fn new(config: &'c Config, command: &[String]) -> Self {
        let own = command.iter().flat_map(|word| redact::assigned_in(word));
        Self::knowing(config, Values::new(redact::variables().chain(own), []))
    }

    /// Masks only what looks like a credential, or matches a pattern of the project.
    pub fn by_shape(config: &'c Config) -> Self {
        Self::knowing(config, Values::new([], []))
    }

    fn knowing(config: &'c Config, values: Values) -> Self {
        Self { config, values, quoted: OnceCell::new(), variables: RefCell::default() }
    }

    /// Whether the file called `name` has nothing left to mask.
    pub fn finds_nothing(&self, name: &str, bytes: &[u8]) -> bool {
        self.report(name, bytes).is_ok_and(|masked| masked.is_none_or(|masked| masked == bytes))
    }

    /// A command or a sentence, without its credentials.
    pub fn words(&self, text: &str) -> String {
        let mut secrets = self.config.scrubber.secrets(text);
        secrets.extend(self.values.find(text));
        redact::join(&mut secrets);
        redact::with_marks(text, &secrets).into()
    }

    /// The name of a file, without its credentials.
    pub fn file_name(&self, name: &str) -> String {
        let mut secrets = self.values.find(name);
        secrets.retain(|secret| secret.value.is_some_and(|value| !value.is_words));
        redact::join(&mut secrets);
        // `[redacted:NAME]` has a colon, which Windows forbids in a file's name. So `NAME` alone replaces the value.
        let marks = secrets
            .iter()
            .map(|secret| (secret.range.clone(), secret.variable().unwrap_or("").into()));
        redact::replace(name, marks).into()
    }

    /// The bytes of the file called `name` without its credentials, or `None` if the file has no credentials.
    ///
    /// # Errors
    /// If the file cannot be searched to its end. Such a file must not be stored.
    pub fn report(&self, name: &str, bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.file(name, bytes, &mut Unpacked::default(), 1)
    }

    fn file(
        &self,
        name: &str,
        bytes: &[u8],
        unpacked: &mut Unpacked,
        depth: usize,
    ) -> io::Result<Option<Vec<u8>>> {
        let Some(packing) = Packing::of(bytes) else { return Ok(self.plain_file(name, bytes)) };
        archive::check_depth(depth)?;
        let mut members = Vec::new();
        let archive = Cursor::new(bytes);
        archive::each_member(packing, name, archive, &unpacked.entries, |name, from| {
            let (_, member) = members.push_mut((name.to_owned(), Vec::new()));
            archive::unpack(from, u64::MAX, member, &mut unpacked.bytes).map(drop)
        })?;
        let mut has_changed = false;
        for (name, member) in &mut members {
            if let Some(masked) = self.file(name, member, unpacked, depth + 1)? {
                (*member, has_changed) = (masked, true);
            }
            let masked_name = self.file_name(name);
            has_changed |= masked_name != *name;
            *name = masked_name;
        }
        has_changed.then(|| archive::pack(packing, &members)).transpose()
    }

    /// Masks a file that is no archive.
    fn plain_file(&self, name: &str, bytes: &[u8]) -> Option<Vec<u8>> {
        let (config, values) = (self.config, &self.values);
        // The bytes are decoded as a build decodes them, so that we search the same text that a build will read.
        let utf8 = str::from_utf8(bytes).ok();
        let as_it_is = utf8.filter(|text| !text.contains('\0'));
        let text = as_it_is.map_or_else(|| decode_output(bytes).into(), Cow::from);
        let is_binary = utf8.is_none() && is_binary(bytes);
        let suspects = Suspects::of(&text, values, &config.scrubber);
        let passages = Passages::of(name, &text, is_binary, &suspects);
        let each = passages.each().into_par_iter().filter_map(|parts| {
            let plain = Plain::of(&text, parts);
            let secrets = find(config, values, &plain.text, &parts[0]);
            (!secrets.is_empty()).then_some((parts[0].role.is_name(), plain, secrets))
        });
        let mut found: Vec<_> = each.collect();

        // A value of ordinary words, such as `postgres`, stays unmasked in the whole file if a test's name has it.
        let in_names = found.iter().filter(|(is_name, ..)| *is_name).flat_map(|(.., all)| all);
        let own_words: HashSet<_> = in_names.filter_map(words_of).collect();
        for (.., secrets) in &mut found {
            secrets
                .retain(|secret| words_of(secret).is_none_or(|words| !own_words.contains(words)));
        }
        found.retain(|(.., secrets)| !secrets.is_empty());
        if found.is_empty() {
            return None;
        }
        let quoted = self.quoted.get_or_init(|| Quoted::by(self.config));
        let each = found.into_par_iter().map(|(is_name, plain, secrets)| {
            let marks = marks(&plain.text, &secrets, is_name, quoted);
            let variables: Vec<_> = marks.iter().filter_map(|(secret, _)| secret.value).collect();
            let edits =
                marks.into_iter().flat_map(|(secret, mark)| plain.edits(secret.range, mark));
            (edits.collect::<Vec<_>>(), variables)
        });
        let (edits, variables): (Vec<_>, Vec<_>) = each.unzip();
        self.variables
            .borrow_mut()
            .extend(variables.concat().iter().map(|value| value.variable.clone()));
        let mut edits = edits.concat();
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        (!edits.is_empty()).then(|| String::from(redact::replace(&text, edits)).into_bytes())
    }
}

/// The ranges to hide in one passage, each with the mark that takes its place.
fn marks<'v>(
    text: &str,
    secrets: &[Secret<'v>],
    is_name: bool,
    quoted: &Quoted,
) -> Vec<(Secret<'v>, String)> {
    let shaped =
        secrets.iter().filter(|secret| secret.has_shape).map(|secret| secret.range.clone());
    let changing = LazyCell::new(|| Ranges::new(shaped.chain(changing_parts(text)).collect()));
    let mut secrets = quoted.spare(text, secrets, is_name);
    redact::join(&mut secrets);
    let mark = |secret @ Secret { range, .. }: &Secret| {
        let hidden = &text[range.clone()];
        if is_name || quoted.can_restore(hidden) {
            // A hash in the mark keeps two test ids apart, and lets a build restore a credential that a rule contains.
            // A credential found by its shape gets no variable's name, so that the site shows the same mark for it
            // whether or not `proofbook run` stored the report.
            let variable = secret.variable().filter(|_| !secret.has_shape);
            redact::mark(variable, Some(&redact::digest(hidden)))
        } else {
            // A star, as in `[redacted:PORT*]`, says that the value may vary between runs. Only variables get one.
            secret.mark(secret.value.is_some() && changing.cover(range))
        }
    };
    secrets.iter().map(|secret| (secret.clone(), mark(secret))).collect()
}

/// The credentials in the text of a passage whose first part is `first`. The credentials may overlap.
fn find<'v>(config: &Config, values: &'v Values, text: &str, first: &Part) -> Vec<Secret<'v>> {
    let mut shaped = match first.role {
        Role::Binary => return values.find(text),
        Role::Name => redact::shaped_in_name(text),
        Role::Prose => redact::shaped(text),
        Role::Secret => std::iter::once(0..text.len()).collect(),
    };
    shaped.extend(config.scrubber.named_by_the_project(text));
    // A line break after a credential belongs to the report, and is not hidden.
    let trimmed =
        shaped.into_iter().map(|found| found.start..found.start + text[found].trim_end().len());
    let mut secrets = values.find(text);
    secrets.extend(trimmed.filter(|range| !range.is_empty()).map(Secret::with_shape));
    secrets
}

/// The variable's value that `secret` matched, if that value is ordinary words.
fn words_of<'v>(secret: &Secret<'v>) -> Option<&'v str> {
    secret.value.filter(|value| value.is_words).map(|value| &*value.text)
}
