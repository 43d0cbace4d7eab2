//! How many services have a current red-proof, and whether the sweep is alive.

use jiff::civil::Date;
use serde::Serialize;

use crate::assess::model::Verdicts;
use crate::config::Policy;
use crate::evidence::facts::trials::{Lifecycle, Method, Observed, Trial};
use crate::verdict::{Freshness, Kind};

#[derive(Serialize)]
pub struct Coverage {
    pub provable: usize,
    /// Those whose checks are all proved and current.
    pub proved: usize,
    /// Of those, the services whose only proof is that they did not boot.
    pub by_not_booting: usize,
    pub sweep: Option<Sweep>,
}

#[derive(Serialize)]
pub struct Sweep {
    /// Whether any sweep has run. If none has, the days are counted from the oldest result.
    pub has_run: bool,
    pub last_ran: Date,
    pub age_days: i32,
    pub is_silent: bool,
}

impl Coverage {
    pub fn of(subjects: &[Verdicts], policy: &Policy) -> Self {
        let services = subjects.iter().filter(|it| it.subject.kind() == Kind::Service);
        let provable: Vec<_> = services
            .filter(|it| it.dossier.lifecycle.is_none_or(Lifecycle::is_red_provable))
            .collect();
        let is_proved = |it: &&&Verdicts| {
            // A smoke check needs no red-proof. But one that was blind before it was marked as
            // smoke still counts.
            let claims = it.checks.iter().filter(|it| !it.is_smoke || it.red_proof().is_some());
            let mut claims = claims.peekable();
            !it.dossier.has_unreadable()
                && claims.peek().is_some()
                && claims.all(|check| check.is_proved_and_current())
        };
        let proved = provable.iter().filter(is_proved);
        let never_booted = |it: &&&Verdicts| {
            it.checks
                .iter()
                .flat_map(|check| check.deciding_trials())
                .all(|it| it.broken.observed == Observed::DidNotBoot)
        };
        Self {
            provable: provable.len(),
            proved: proved.clone().count(),
            by_not_booting: proved.filter(never_booted).count(),
            sweep: Sweep::of(subjects, policy),
        }
    }
}

impl Sweep {
    fn of(subjects: &[Verdicts], policy: &Policy) -> Option<Self> {
        let gated = subjects.iter().filter(|it| it.ungated.is_none()).map(|it| &it.dossier);
        // If a file does not say whether it is a sweep, only a trial that severed a dependency
        // counts as one.
        let is_swept = |trial: &&Trial| {
            let has_severed = matches!(trial.breakage(), Some((Method::Sever, _)));
            trial.is_of_a_sweep.unwrap_or(has_severed)
        };
        let trials = gated.clone().flat_map(|it| &it.trials).map(|it| it.trial);
        let swept = trials.filter(is_swept).filter_map(|trial| trial.ran_at).max();
        let planned = gated.filter(|it| !it.plans.is_empty()).flat_map(|it| &it.trials);
        let at = swept.or_else(|| planned.filter_map(|it| it.trial.ran_at).min())?;
        Some(Self {
            has_run: swept.is_some(),
            last_ran: at.day,
            age_days: (policy.as_of - at.day).get_days().max(0),
            is_silent: policy.red_proof_freshness(Some(at)) == Freshness::Stale,
        })
    }
}
