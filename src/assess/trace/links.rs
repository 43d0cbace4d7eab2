//! Links checks to requirements and decisions, by `links.toml` and by the ids in tests' reports and names.

use super::matcher::Matcher;
use super::names::Names;
use super::sentences::outdated;
use crate::assess::model::{Finding, Item, Linked, See, Trace, Verdicts};
use crate::diagnostic::place;
use crate::evidence::facts::Fact;
use crate::evidence::facts::policy::{Link, Shows};
use crate::evidence::{DataFile, each_fact};
use crate::project::Project;
use crate::runners::results::Citation;
use crate::spec::Provision;
use crate::verdict::{Code, Fault, Level};

pub fn follow<'a>(
    project: &'a Project,
    subjects: &[Verdicts<'a>],
    trace: &mut Trace<'a>,
    findings: &mut Vec<Finding<'a>>,
) {
    let mut tracer = Tracer { project, subjects, trace, findings };
    let files = || each_fact!(project.evidence, Fact::Links);
    let mut matcher = Matcher::new(subjects, files().flat_map(|(_, links)| links));
    for (file, links) in files() {
        links.iter().for_each(|link| tracer.link(file, link, &mut matcher));
    }
    tracer.named_in_reports();
}

struct Tracer<'t, 'a> {
    project: &'a Project,
    subjects: &'t [Verdicts<'a>],
    trace: &'t mut Trace<'a>,
    findings: &'t mut Vec<Finding<'a>>,
}

impl<'a> Tracer<'_, 'a> {
    fn link(&mut self, file: &'a DataFile, link: &Link, matcher: &mut Matcher) {
        let subjects = matcher.subjects(link);
        let items: Vec<_> =
            subjects.iter().flat_map(|verdicts| matcher.items(verdicts, link)).collect();
        let (checks, subject) = (&*link.assertion_text, link.subject.as_str());
        let dangling = |fault: Fault, id: &str| {
            let finding = Finding::new(fault, See::Rules).at(&file.name, link.line);
            finding.telling_apart(&[&file.name, subject, id])
        };
        let Project { config, evidence, .. } = self.project;
        let missing = evidence.repositories.iter().filter(|other| other.may_hide(&link.subject));
        let mut gaps: Vec<_> =
            missing.map(|other| format!("The repository {} is missing.", other.name())).collect();
        // While a missing repository blocks, nothing shows that a link into that repository is wrong.
        let is_explained =
            !gaps.is_empty() && config.policy.level(Code::MissingRepository) == Level::Block;
        if items.is_empty() && !is_explained {
            let fault = Fault::LinkToNothing { checks, subject };
            gaps.push(fault.message());
            // The link may be right, and name a test that an incomplete or absent run never reached.
            let unsound = subjects.iter().find(|verdicts| verdicts.has_unsound_run());
            let finding = dangling(fault, checks).about(unsound.map(|verdicts| &verdicts.subject));
            self.findings.push(finding.following_from_run(unsound.is_some()));
        }
        let names_one_check = link.assertion.literal().is_some();
        gaps.extend(subjects.iter().filter_map(|verdicts| verdicts.gap(names_one_check)));
        let place = &place(&file.name, Some(link.line));
        let found = LinkTarget { items: &items, shows: link.shows, gaps: &gaps, place };
        for (ids, is_decision) in [(&link.requirements, false), (&link.decisions, true)] {
            for id in ids {
                let Err(what) = &self.attach(id, is_decision, &found) else { continue };
                self.findings.push(dangling(Fault::BadIdInLink { what }, id));
            }
        }
    }

    /// Links the evidence in `found` to the decision or requirements that `id` names, or says why `id` is invalid.
    fn attach(&mut self, id: &str, is_decision: bool, found: &LinkTarget) -> Result<(), String> {
        let spec = &self.project.spec;
        if is_decision {
            let unknown = || format!("{id}, which is not one decision record");
            self.add(Provision::Decision(spec.decisions.named(id).ok_or_else(unknown)?), found);
            return Ok(());
        }
        for named in spec.requirements.select_in(id, "")? {
            let outdated = outdated(self.project, named, found.place);
            self.add(Provision::Requirement(named.id), found).outdated.extend(outdated);
        }
        Ok(())
    }

    fn add(&mut self, of: Provision, found: &LinkTarget) -> &mut Linked<'a> {
        let linked = self.trace.linked_to(of);
        linked.items.extend(found.items.iter().map(|item| (*item, found.shows)));
        linked.gaps.extend_from_slice(found.gaps);
        linked
    }

    /// Links each test to the requirements and decisions that its report cites, or that its name holds.
    fn named_in_reports(&mut self) {
        let spec = &self.project.spec;
        let names = self.project.config.policy.links_by_name.then(|| Names::new(spec));
        for verdicts in self.subjects {
            let gaps: Vec<_> = verdicts.gap(false).into_iter().collect();
            for check in &verdicts.checks {
                let items = &[Item::Check(check.at)];
                let found =
                    LinkTarget { items, shows: Shows::Outcome, gaps: &gaps, place: &check.id };
                let mut ids = Vec::new();
                for citation in check.cases().flat_map(|case| &case.cites) {
                    let (Citation::Requirements(list) | Citation::Decisions(list)) = citation;
                    let list = list.replace("ADR ", "ADR-");
                    let is_decision = matches!(citation, Citation::Decisions(_));
                    let each = list.split([',', ';', ' ']).filter(|id| !id.is_empty());
                    ids.extend(each.map(|id| (id.to_owned(), is_decision)));
                }
                for id in names.iter().flat_map(|names| names.in_name(&check.id)) {
                    let is_decision = spec.requirements.position(id).is_none()
                        && spec.decisions.named(id).is_some();
                    ids.push((id.to_owned(), is_decision));
                }
                ids.dedup();
                for (id, is_decision) in &ids {
                    let Err(what) = &self.attach(id, *is_decision, &found) else { continue };
                    let finding = check.finding(Fault::BadIdInTest { what }).on(&check.id);
                    self.findings.push(finding.about(Some(&verdicts.subject)).telling_apart(&[id]));
                }
            }
        }
    }
}

/// The evidence that one link leads to.
struct LinkTarget<'f> {
    items: &'f [Item],
    shows: Shows,
    gaps: &'f [String],
    /// Where the link is written: a file and line, or the id of a test.
    place: &'f str,
}
