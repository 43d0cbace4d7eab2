//! The small files around a plugin: recordings, `targets.toml` and the registry.

use serde::Deserialize;
use serde_json::Value;

use super::reader::{Fact, Format, Input, Read, Reader};
use crate::diagnostic::Problem;
use crate::evidence::facts::plugin::{Ask, Recording, Registered, Request, Run, Target};

pub const RECORDING: Reader = Reader::new(is_recording, recording);

pub const TARGET: Reader = Reader::new(|_| false, target).named(&["targets.toml"]);

pub const REGISTRY: Reader = Reader::new(|input| input.toml_has("/plugin/0/repo"), registry)
    .named(&["plugins.toml"])
    .damaged(Format::Toml, r"(?m)^[ \t]*\[\[[ \t]*plugin[ \t]*\]\]");

fn is_recording(input: &Input) -> bool {
    let has = |pointer| input.json_has(pointer);
    has("/recorded_from") || has("/request") && has("/response") || has("/run") && has("/result")
}

fn recording(input: &Input) -> Read {
    #[derive(Deserialize)]
    struct RecordingFile {
        recorded_from: Option<String>,
        request: Option<Request>,
        run: Option<Run>,
        response: Option<Value>,
        result: Option<Value>,
    }
    let RecordingFile { recorded_from, request, run, response, result } = input.json()?;
    let (ask, answer) = (Ask { request, run }, response.or(result).unwrap_or_default());
    let recorded_from = recorded_from.unwrap_or_default();
    Ok(Fact::Recording(Box::new(Recording { recorded_from, ask, answer })))
}

fn target(input: &Input) -> Read {
    #[derive(Deserialize)]
    struct TargetsFile {
        lemonfiber: Option<String>,
        commit: Option<String>,
    }
    let file: TargetsFile = input.toml()?;
    let hint = "Keep either `lemonfiber = \"X.Y.Z\"` or `commit = \"…\"`.";
    match (input.scrub.optional(file.lemonfiber), input.scrub.optional(file.commit)) {
        (Some(release), None) => Ok(Fact::Target(Target::Release(release))),
        (None, Some(commit)) => Ok(Fact::Target(Target::Commit(commit))),
        _ => Err(Problem::new("it must name exactly one target", hint)),
    }
}

fn registry(input: &Input) -> Read {
    #[derive(Deserialize)]
    struct RegistryFile {
        plugin: Vec<Plugin>,
    }
    #[derive(Deserialize)]
    struct Plugin {
        id: String,
        repo: Option<String>,
        #[serde(rename = "ref")]
        reference: Option<String>,
        manifest: Option<String>,
        targets: Option<String>,
        report: Option<String>,
    }
    let registered = |plugin: Plugin| Registered {
        id: input.scrub.text(&plugin.id),
        repo: input.scrub.optional(plugin.repo),
        reference: plugin.reference,
        manifest: input.scrub.optional(plugin.manifest),
        targets: input.scrub.optional(plugin.targets),
        report: input.scrub.optional(plugin.report),
    };
    Ok(Fact::Registry(input.toml::<RegistryFile>()?.plugin.into_iter().map(registered).collect()))
}
