//! The values that several pages hand to their templates. URLs are relative to the site's root.

mod about;
mod alike;
mod card;
mod check;
mod code;
mod decision;
mod decision_header;
mod excerpt;
mod excuse;
mod finding;
mod lists;
mod place;
mod requirement;
mod run;
mod severed;
mod subject;
pub mod trend;
mod trial;

pub use about::About;
pub use alike::check_link;
pub use card::Card;
pub use check::{CheckLine, DeclarationView, Traces, against};
pub use code::{Cited, MutantsView};
pub use decision::{decision_link, force_label, shown_status};
pub use decision_header::DecisionView;
pub use excerpt::{Excerpt, Excerpts};
pub use finding::{FindingGroup, FindingView};
pub use lists::{Bar, Filter, Listed, PageLink, Pager, page_links};
pub use place::Place;
pub use requirement::{RequirementView, bar_of_requirements};
pub use run::{EnvRow, RunView};
pub use severed::Severed;
pub use subject::{SubjectRow, subjects_of};
pub use trial::beside_state;
