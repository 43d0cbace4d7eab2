//! `plugin.toml`: what each assertion asks, expects and is for.

use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Spanned;

use super::reader::{Fact, Format, Input, Read, Reader, unknown_format};
use crate::diagnostic::Problem;
use crate::evidence::facts::plugin::{
    Ask, Claimed, Constraint, Definition, Manifest, Pin, Remedy, Request, Role, Run,
};
use crate::redact::Scrubber;
use crate::source::text::line_at;

#[derive(Default, Deserialize)]
#[serde(default)]
struct ManifestFile {
    schema_version: Option<Spanned<Value>>,
    plugin: Plugin,
    service: Vec<Service>,
    proof: Vec<Item>,
    claim: Vec<Claim>,
    contribution: Vec<Item>,
}

#[derive(Default, Deserialize)]
struct Plugin {
    id: Option<String>,
    name: Option<String>,
    version: Option<String>,
    description: Option<String>,
    upstream: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Service {
    id: String,
    image: String,
    digest: String,
    tag: Option<String>,
    provides: Vec<String>,
}

#[derive(Deserialize)]
struct Claim {
    capability: String,
    #[serde(default)]
    probe: Vec<Item>,
}

/// One `[[proof]]`, `[[claim.probe]]` or `[[contribution]]` table. A contribution may be a check or a remedy.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    at: String,
    id: String,
    title: Option<String>,
    why: Option<String>,
    service: Option<String>,
    request: Option<Request>,
    run: Option<Run>,
    expect: Map<String, Value>,
    fixture: Option<String>,
    expected: Vec<Expected>,
    fires_on: Option<Spanned<String>>,
    #[serde(rename = "for")]
    remedy_for: String,
    action: String,
    detail: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Expected {
    fixture: String,
    verdict: String,
    constraint: String,
    place: Option<String>,
    reason: String,
}

pub const READER: Reader = Reader::new(|input| input.toml_has("/plugin/without_it"), read)
    .named(&["plugin.toml"])
    .damaged(Format::Toml, r"(?m)^[ \t]*without_it[ \t]*=");

fn read(input: &Input) -> Read {
    let (file, scrub): (ManifestFile, _) = (input.toml()?, input.scrub);
    if let Some(version) = file.schema_version.as_ref().filter(|key| *key.get_ref() != 1) {
        let problem = unknown_format(&format!("schema_version = {}", version.get_ref()));
        return Err(problem.at(line_at(&input.text, version.span().start)));
    }
    let define = |item, role, claimed| definition(item, role, claimed, &file, scrub);
    let proofs = file.proof.iter().map(|proof| define(proof, Role::Proof, None));
    let mut definitions: Vec<_> = proofs.collect();
    for Claim { capability, probe } in &file.claim {
        definitions.extend(probe.iter().map(|probe| define(probe, Role::Probe, Some(capability))));
    }
    let checks = file.contribution.iter().filter(|item| item.at == "doctor.check");
    definitions.extend(checks.map(|check| define(check, Role::Check, None)));

    let outdated = file.contribution.iter().filter_map(|item| item.fires_on.as_ref()).map(|key| {
        let hint = "Declare the failure under `expected`, with its constraint and reason.";
        Problem::new("`fires_on` reported a failure as a pass, and is replaced by `expected`", hint)
            .at(line_at(&input.text, key.span().start))
    });
    let images = file.service.iter().filter(|service| !service.image.is_empty()).map(|service| {
        let tag = service.tag.as_ref().map(|tag| format!(":{tag}")).unwrap_or_default();
        scrub.text(format!("{}{tag}@{}", service.image, service.digest).trim_end_matches('@'))
    });
    Ok(Fact::Manifest(Box::new(Manifest {
        id: scrub.optional(file.plugin.id.as_ref()),
        name: scrub.optional(file.plugin.name.as_ref()),
        version: scrub.optional(file.plugin.version.as_ref()),
        description: scrub.optional(file.plugin.description.as_ref()),
        upstream: scrub.optional(file.plugin.upstream.as_ref()),
        images: images.collect(),
        outdated: outdated.collect(),
        definitions,
    })))
}

/// Converts one assertion. For a `[[claim.probe]]`, `capability` is that key of the enclosing `[[claim]]`.
fn definition(
    item: &Item,
    role: Role,
    capability: Option<&String>,
    file: &ManifestFile,
    scrub: &Scrubber,
) -> Definition {
    let id = capability.map_or(item.id.clone(), |capability| format!("{capability}/{}", item.id));
    let service = file.service.iter().find(|service| match capability {
        Some(capability) => service.provides.contains(capability),
        None => item.service.as_ref() == Some(&service.id),
    });
    let pin = |service: &Service| Pin::Image(format!("{}@{}", service.image, service.digest));
    let request = item.request.as_ref().map(|asked| format!("{} {}", asked.method, asked.path));
    let command = item.run.as_ref().map(|run| format!("run {}", run.args.join(" ")));
    let constraints = item.expect.iter().flat_map(|(name, want)| constraints(name, want, scrub));
    let remedies = file.contribution.iter().filter(|other| other.at == "doctor.remedy");
    let remedies = remedies.filter(|remedy| remedy.remedy_for == id).map(|remedy| Remedy {
        action: scrub.text(&remedy.action),
        why: scrub.optional(remedy.why.as_ref()),
        detail: scrub.optional(remedy.detail.as_ref()),
    });
    let expected = item.expected.iter().map(|entry| {
        let claimed = Claimed {
            fixture: scrub.text(&entry.fixture),
            constraint: scrub.text(&entry.constraint),
            place: scrub.optional(entry.place.as_ref()),
            held: Default::default(),
            reason: scrub.text(&entry.reason),
        };
        (claimed, scrub.text(&entry.verdict))
    });
    Definition {
        id: scrub.text(&id),
        role,
        title: scrub.optional(item.title.as_ref()),
        why: scrub.optional(item.why.as_ref()),
        ask: Ask { request: item.request.clone(), run: item.run.clone() },
        asks: scrub.optional(request.or(command)),
        constraints: constraints.collect(),
        fixture: scrub.optional(item.fixture.as_ref()),
        expected: expected.collect(),
        remedies: remedies.collect(),
        image: match (service, &file.service[..]) {
            (Some(service), _) => pin(service),
            (None, []) => Pin::Unstated,
            (None, [only]) if item.service.is_none() => pin(only),
            _ => Pin::Unclear,
        },
    }
}

/// One constraint for each place in the answer that a key of `expect` names: `json_has_keys = ["a", "b"]` gives two.
fn constraints(name: &str, want: &Value, scrub: &Scrubber) -> Vec<Constraint> {
    let at = |place: Option<&str>, want: &Value| Constraint {
        name: scrub.text(name),
        place: place.map(|place| scrub.text(place)),
        want: want.clone(),
        expected: scrub.text(&match (name, want.as_str()) {
            ("json_has_keys", _) => "present".into(),
            ("json_types", Some(kind)) => kind.into(),
            ("json_at_least" | "json_array_min", _) => format!("at least {want}"),
            _ => want.to_string(),
        }),
    };
    match want {
        Value::Object(wants) => wants.iter().map(|(place, want)| at(Some(place), want)).collect(),
        Value::Array(keys) => keys.iter().map(|key| at(key.as_str(), &Value::Null)).collect(),
        _ => vec![at(None, want)],
    }
}
