//! The pages of requirements.

use rayon::prelude::*;
use serde::Serialize;
use tera::context;

use super::releases::release_link;
use crate::assess::{Assessment, Claim, Goal, Linked, ReleaseGoals, Wordings, why};
use crate::diagnostic::{Fallible, place};
use crate::project::Project;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::picture;
use crate::site::prose::Prose;
use crate::site::view::{
    CheckLine, Cited, Listed, MutantsView, PageLink, RequirementView, decision_link, force_label,
    page_links,
};
use crate::spec::decision::Force;
use crate::spec::{DecisionId, Provision, Requirement, RequirementId, RequirementState};
use crate::verdict::{GoalState, Label};
use crate::words::abridge;

/// The most items that are shown of each list.
const SHOWN: usize = 200;
/// With more requirements than this that have nothing linked, only the goals and the reworded among them have pages.
/// A large specification that is hardly traced would otherwise be buried under pages that all say the same.
const MOST_UNLINKED: usize = 500;

/// A release of which the requirement is a goal.
#[derive(Serialize)]
struct GoalOf {
    release: PageLink,
    state: Label,
    /// Whether the goal is unmet, and the release has not shipped.
    holds_it_up: bool,
}

/// For each requirement, whether the requirement has a page.
pub fn with_pages(assessment: &Assessment) -> Vec<bool> {
    let (Project { spec, evidence, .. }, linked) = (assessment.project, &assessment.trace.linked);
    let (goals, wordings) = (assessment.goals_by_provision(), Wordings::new(evidence));
    let are_few =
        assessment.has_evidence() && spec.requirements.all.len() - linked.len() <= MOST_UNLINKED;
    let has_page = |(at, requirement): (RequirementId, &Requirement)| {
        linked.contains_key(&at)
            || are_few && requirement.state == RequirementState::Active
            || goals.contains_key(&Provision::Requirement(at))
            || wordings
                .of(&requirement.id, &requirement.fingerprint)
                .iter()
                .any(|era| !era.wording.is_as_today)
    };
    RequirementId::each(&spec.requirements.all).map(has_page).collect()
}

pub fn pages(site: &Site) -> Fallible<()> {
    let (goals, wordings) =
        (site.assessment.goals_by_provision(), Wordings::new(&site.project.evidence));
    let goal_of = |&(release, goal): &(&ReleaseGoals, &Goal)| GoalOf {
        release: release_link(site, release),
        state: goal.state.label(),
        holds_it_up: goal.state == GoalState::Unmet && !release.release.is_out(),
    };
    let paged = (0..site.has_page.len()).filter(|at| site.has_page[*at]).map(RequirementId);
    let nothing = Linked::default();
    paged.collect::<Vec<_>>().into_par_iter().try_for_each(|at| {
        let releases = goals.get(&Provision::Requirement(at)).into_iter().flatten().map(goal_of);
        let linked = site.assessment.trace.linked.get(&at).unwrap_or(&nothing);
        page(site, at, linked, &releases.collect::<Vec<_>>(), &wordings)
    })
}

fn page(
    site: &Site,
    at: RequirementId,
    linked: &Linked,
    releases: &[GoalOf],
    wordings: &Wordings,
) -> Fallible<()> {
    let (spec, Assessment { subjects, trace, .. }) = (&site.project.spec, site.assessment);
    let (requirement, standing) = (&spec.requirements[at], site.assessment.label_of(at));
    let (page, url) = (&spec.pages[requirement.page], site.routes.requirement(&requirement.id));
    let items = linked.worst_first(subjects);
    let most = SHOWN.min(site.checks_per_requirement);
    let evidence = Listed::new(&items, most, |link| CheckLine::new(site, *link));
    let through_checks: Vec<_> =
        items.iter().flat_map(|(item, _)| item.decisions(subjects)).copied().collect();
    let decisions =
        site.decisions_behind(&[at], &[&through_checks, &requirement.cites[..]].concat());
    // For each decision: a phrase such as "Decided by", a link, and a word such as "superseded" if it is not in force.
    let decision = |of: &DecisionId| {
        let (force, is_named) = (spec.decisions[*of].force(), requirement.decided_by.contains(of));
        let binds = matches!(force, Force::InForce | Force::Unknown);
        let bearing = match force {
            _ if !is_named && requirement.cites.contains(of) => "It cites",
            _ if !is_named => "Its checks cite",
            _ if binds => "Decided by",
            Force::Proposed => "Proposed in",
            _ => "Once decided by",
        };
        let caveat = (!binds).then(|| force_label(&spec.decisions[*of]).word);
        (bearing, decision_link(spec, *of), caveat)
    };
    let why = why(site.assessment, Provision::Requirement(at));
    let eras = wordings.of(&requirement.id, &requirement.fingerprint);
    let claim = trace.claims.get(&at);
    let context = context! {
        id => &requirement.id,
        name => &requirement.details.as_ref().map(|details| &details.title),
        standing,
        why => &why,
        eras => &eras,
        was_reworded => &eras.iter().any(|era| !era.wording.is_as_today),
        state => &requirement.state,
        successors => &requirement.superseded_by.join(", "),
        text_html => &Prose { site, page: requirement.page, at: &url }.excerpt(&requirement.markdown(page)),
        defined_in => &PageLink::new(&page.title, spec.url_of(requirement)),
        is_reworded => &linked.is_reworded,
        gaps => &linked.cautions().filter(|gap| !why.contains(*gap)).take(SHOWN).collect::<Vec<_>>(),
        evidence,
        decisions => &decisions.iter().take(SHOWN).map(decision).collect::<Vec<_>>(),
        picture => &picture::of_requirement(site, at),
        good_until => &site.expiry.of_standings(linked.parents.iter().copied().chain([at]).map(Provision::Requirement)),
        releases,
        cited_by => &page_links(spec, &requirement.cited_by),
        revision => &requirement.revision(),
        claim => &claim.map(Claim::clause),
        claimed_at => &claim.and_then(|claim| claim.marked_at).map(|(file, line)| place(file, Some(line))),
        covers => &RequirementView::list(site, &linked.parents, SHOWN).items,
        covered_by => &RequirementView::list(site, &linked.children, SHOWN).items,
        cited => &Cited::new(site, linked),
        mutants => &MutantsView::new(site, &linked.mutants),
    };
    let (description, table) = (abridge(&requirement.text, 200), site.routes.traceability());
    let frame = Frame {
        title: &requirement.id,
        url: &url,
        description: &description,
        under: Some(&table),
        is_unlisted: page.is_unlisted(),
    };
    site.page("requirement.html", frame, context)
}
