//! Did the check judge anything? What a trial's ending and output show.

use super::trial::{Ending, Ran};
use crate::assess::LAST_SIGNAL_EXIT;
use crate::assess::trial::{could_not_start, was_killed};
use crate::evidence::facts::trials::{Baseline, Observed};
use crate::plan::{Ask, Check};
use crate::runners;
use crate::source::regex;
use crate::verdict::{Scrubber, Text};

#[derive(Clone)]
pub struct Observation {
    pub observed: Observed,
    /// A clause on why there is no answer, or on what limits the one that there is.
    pub note: Option<String>,
    pub output: Text,
}

impl Observation {
    pub fn error(why: impl Into<String>, output: Text) -> Self {
        Self { observed: Observed::Error, note: Some(why.into()), output }
    }

    pub fn of_check(ran: &Ran, check: &Check, scrub: &Scrubber) -> Self {
        let output = scrub.text(&ran.output);
        let is_as_named = check.names_failure_in(output.written());
        let doubt = match ran.ending {
            Ending::Overran if matches!(check.probe.ask, Ask::Http(_)) => Some(format!(
                "the request timed out after {} s, or its answer had no end; the service must give up on a dependency sooner than `timeout-s`",
                check.probe.timeout_s
            )),
            Ending::Overran => Some(format!(
                "the check timed out after {} s, or printed without end",
                check.probe.timeout_s
            )),
            Ending::Signalled(_) => Some("the check was killed by a signal".into()),
            Ending::Exited(code) if could_not_start(code) => {
                Some(format!("the check could not be started (status {code})"))
            }
            // A status above any signal's counts as a failure only if `fails-with` matches. Perl's `die`
            // and `exit(-1)` give 255, but so does a lost ssh connection.
            Ending::Exited(code)
                if was_killed(code) && !(i64::from(code) > LAST_SIGNAL_EXIT && is_as_named) =>
            {
                Some(format!("the check was killed (status {code})"))
            }
            Ending::Exited(code) => ran_no_test(check, code, output.written()).then(|| {
                format!(
                    "its runner says that it ran no test, or could not load one (status {code})"
                )
            }),
            Ending::Requested(_) => None,
        };
        let observed = match ran.ending {
            _ if doubt.is_some() => Observed::Inconclusive,
            Ending::Exited(0) | Ending::Requested(true) => Observed::CheckPassed,
            _ => Observed::CheckFailed,
        };
        Self { observed, note: doubt, output }
    }

    /// A service that did not come up. Without a baseline, nothing shows that it ever could.
    pub fn of_no_boot(
        ran: &Ran,
        has_baseline: bool,
        is_given_port: bool,
        scrub: &Scrubber,
    ) -> Self {
        let output = scrub.text(&ran.output);
        let is_unbuilt = regex!(
            r"No module named|Cannot find (?:module|package)|Unable to access jarfile|Could not find or load main class|sh: (?:\d+: )?(?:cannot|Can't) open |npm (?:error|ERR!) (?:enoent|Missing script)"
        );
        let error = match ran.ending {
            Ending::Exited(code) if could_not_start(code) => {
                Some(format!("`start` could not be run (status {code}); build its program first"))
            }
            _ if has_baseline => None,
            Ending::Exited(0) => Some("`start` exited 0, and nothing listened on its port".into()),
            Ending::Overran if !is_given_port => Some("`start` is not told its `{port}`".into()),
            _ => (is_unbuilt.is_match(output.written())
                || runners::output::lines_on_not_loading(output.written()).next().is_some())
            .then(|| "`start` could not load its program; build or install that first".into()),
        };
        if let Some(why) = error {
            return Self::error(why, output);
        }
        let note = (ran.ending == Ending::Overran).then(|| {
            "it was still running at the `timeout-s` of `ready`, and had accepted no connection on 127.0.0.1".into()
        });
        Self { observed: Observed::DidNotBoot, note, output }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.observed, Observed::CheckFailed | Observed::DidNotBoot)
    }

    /// The same, but a failure is inconclusive, because of `why`.
    pub fn doubting(self, why: String) -> Self {
        match self.has_failed() {
            true => Self { observed: Observed::Inconclusive, note: Some(why), ..self },
            false => self,
        }
    }

    /// Only the failure that `fails-with` names counts.
    pub fn expecting(self, check: &Check) -> Self {
        match &check.fails_with {
            Some(text) if !check.names_failure_in(self.output.written()) => {
                let what = if self.observed == Observed::DidNotBoot {
                    "the service did not boot"
                } else {
                    "it failed"
                };
                self.doubting(format!("{what}, but did not say “{text}”, which `fails-with` names"))
            }
            _ => self,
        }
    }

    pub fn as_baseline(&self) -> Baseline {
        match self.observed {
            Observed::CheckPassed => Baseline::Passed,
            Observed::CheckFailed => Baseline::Failed,
            _ => Baseline::Error,
        }
    }
}

fn ran_no_test(check: &Check, status: i32, output: &str) -> bool {
    if status == 0 {
        return runners::output::ran_no_test(output);
    }
    // A check may be a compiler, whose errors are its failures. Its `fails-with` then names one.
    let mut signs = runners::output::lines_on_not_loading(output).peekable();
    if signs.peek().is_some() {
        return !signs.any(|line| check.names_failure_in(line));
    }
    let script = if let Ask::Run(script) = &check.probe.ask { &**script } else { "" };
    runners::output::broke_before_its_tests(script, status, output)
}
