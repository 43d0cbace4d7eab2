//! The long texts of a check: its failures' messages and traces, and its output.

use serde::Serialize;

use super::Listed;
use crate::assess::Check;
use crate::redact::Text;
use crate::runners::results::{Failure, Stream};
use crate::site::context::Site;
use crate::site::ids::is_shown_whole;

/// One text, of which a card shows at most the start and the end.
#[derive(Serialize)]
pub struct Excerpt<'a> {
    /// What the text is, such as "Trace" or "Standard error".
    pub name: &'static str,
    pub env: Option<&'a Text>,
    pub text: &'a Text,
    lines: usize,
    /// The text's own page. `None` if the card shows the whole text.
    pub url: Option<String>,
}

#[derive(Serialize)]
pub struct FailureView<'a> {
    /// `None` if the trace starts with the message.
    message: Option<Excerpt<'a>>,
    trace: Option<Excerpt<'a>>,
}

#[derive(Serialize)]
pub struct Excerpts<'a> {
    pub failures: Listed<FailureView<'a>>,
    output: Listed<Excerpt<'a>>,
}

impl<'a> Excerpts<'a> {
    pub fn new(site: &Site, check: &'a Check) -> Self {
        let (subject, mut pages) = (&site.assessment.subjects[check.at.0].subject, 0);
        let mut excerpt = |name, env, text: &'a Text| {
            let url = (!is_shown_whole(text)).then(|| {
                pages += 1;
                site.routes.long_text(subject, &check.id, pages)
            });
            Excerpt { name, env, text, lines: text.lines().count(), url }
        };
        let failures = Listed::new(&check.failures(), Check::SHOWN, |&failure| {
            let Failure { message, trace, .. } = failure;
            FailureView {
                message: (!trace.starts_with(&**message))
                    .then(|| excerpt("Message", None, message)),
                trace: (!trace.is_empty()).then(|| excerpt("Trace", None, trace)),
            }
        });
        let output = Listed::new(&check.output(), Check::SHOWN, |&(statement, stream, text)| {
            let name = match stream {
                Stream::Output => "Standard output",
                Stream::Error => "Standard error",
                Stream::Both => "Output",
            };
            excerpt(name, statement.env.as_ref(), text)
        });
        Self { failures, output }
    }

    pub fn each(&self) -> impl Iterator<Item = &Excerpt<'a>> {
        let failures = self.failures.items.iter();
        failures
            .flat_map(|failure| [&failure.message, &failure.trace])
            .flatten()
            .chain(&self.output.items)
    }
}
