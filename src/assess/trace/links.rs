//! Following `links.toml`, and the ids that tests name, to requirements and decisions.

use super::matcher::Matcher;
use super::names::Names;
use super::outdated;
use crate::assess::model::{CheckId, Finding, Item, Linked, SubjectId, Trace, Verdicts};
use crate::diagnostic::place;
use crate::evidence::facts::Fact;
use crate::evidence::facts::policy::{Link, Shows};
use crate::evidence::{DataFile, each_fact};
use crate::project::Project;
use crate::runners::results::Citation;
use crate::spec::Provision;
use crate::verdict::Code;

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
        let items: Vec<_> = subjects.iter().flat_map(|it| matcher.items(*it, link)).collect();
        let routes = &self.project.config.routes;
        let dangling = |message: &str| {
            Finding::explained(Code::DanglingLink, message, routes).at(&file.name, link.line)
        };
        let mut gaps = Vec::new();
        if items.is_empty() {
            gaps.push(format!(
                "The link to `{}` in `{}` matches no evidence.",
                link.assertion_text,
                link.subject.as_str()
            ));
            // The link may be right, and the test one that such a run never reached.
            let mut linked = subjects.iter().map(|subject| &self.subjects[*subject]);
            let unsound = linked.find(|verdicts| verdicts.has_unsound_run());
            self.findings.extend(gaps.iter().map(|gap| Finding {
                subject: unsound.map(|verdicts| verdicts.subject.clone()),
                follows_from_run: unsound.is_some(),
                ..dangling(gap)
            }));
        }
        let names_one_check = link.assertion.literal().is_some();
        gaps.extend(
            subjects.iter().filter_map(|subject| self.subjects[*subject].gap(names_one_check)),
        );
        let found = Found { items: &items, shows: link.shows, gaps: &gaps };
        for written in &link.requirements {
            self.attach(written, &place(&file.name, Some(link.line)), &found).unwrap_or_else(
                |what| self.findings.push(dangling(&format!("A link names {what}."))),
            );
        }
        for written in &link.decisions {
            self.depend(written, &found).unwrap_or_else(|what| {
                self.findings.push(dangling(&format!("A link names {what}.")))
            });
        }
    }

    /// `place` is where the id is written. The error is a clause for the user.
    fn attach(&mut self, written: &str, place: &str, found: &Found) -> Result<(), String> {
        for named in self.project.spec.requirements.select_in(written, "")? {
            let outdated = outdated(self.project, named, place);
            self.add(Provision::Requirement(named.id), found).outdated.extend(outdated);
        }
        Ok(())
    }

    fn depend(&mut self, written: &str, found: &Found) -> Result<(), String> {
        let decision = self.project.spec.decisions.named(written);
        let decision =
            decision.ok_or_else(|| format!("{written}, which is not one decision record"))?;
        self.add(Provision::Decision(decision), found);
        Ok(())
    }

    fn add(&mut self, of: Provision, found: &Found) -> &mut Linked<'a> {
        let linked = self.trace.linked_to(of);
        linked.items.extend(found.items.iter().map(|item| (*item, found.shows)));
        linked.gaps.extend_from_slice(found.gaps);
        linked
    }

    /// Requirements and decisions that reports give as a test's own, or that its name holds.
    fn named_in_reports(&mut self) {
        let project = self.project;
        let names = project.config.policy.links_by_name.then(|| Names::new(&project.spec));
        for (subject, verdicts) in SubjectId::each(self.subjects) {
            let gaps: Vec<_> = verdicts.gap(false).into_iter().collect();
            for (at, check) in verdicts.checks.iter().enumerate() {
                let items = [Item::Check(CheckId(subject, at))];
                let (found, mut unknown) =
                    (Found { items: &items, shows: Shows::Outcome, gaps: &gaps }, Vec::new());
                for citation in check.cases().flat_map(|case| &case.cites) {
                    let (Citation::Requirements(ids) | Citation::Decisions(ids)) = citation;
                    let ids = ids.replace("ADR ", "ADR-");
                    unknown.extend(
                        ids.split([',', ';', ' ']).filter(|id| !id.is_empty()).filter_map(|id| {
                            match citation {
                                Citation::Requirements(_) => {
                                    self.attach(id, &check.id, &found).err()
                                }
                                Citation::Decisions(_) => self.depend(id, &found).err(),
                            }
                        }),
                    );
                }
                for id in names.iter().flat_map(|names| names.in_name(&check.id)) {
                    let linked = match project.spec.requirements.position(id).is_none()
                        && project.spec.decisions.named(id).is_some()
                    {
                        true => self.depend(id, &found),
                        false => self.attach(id, &check.id, &found),
                    };
                    unknown.extend(linked.err());
                }
                unknown.dedup();
                let dangling = |what| {
                    Finding::new(Code::DanglingLink, &format!("The test names {what}."), &check.url)
                        .about(&verdicts.subject)
                        .on(&check.id)
                };
                self.findings.extend(unknown.into_iter().map(dangling));
            }
        }
    }
}

/// The evidence that one link leads to.
struct Found<'f> {
    items: &'f [Item],
    shows: Shows,
    gaps: &'f [String],
}
