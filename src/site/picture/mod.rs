//! Small SVG pictures of how things are linked. `pictures.html` draws what is laid out here.

mod chains;
mod layout;
mod links;

pub use chains::chains;
pub use layout::{Picture, text_width};
pub use links::{of_decision, of_requirement};

use super::view::force_label;
use crate::spec::{DecisionId, Spec};
use crate::verdict::Label;

/// A box with a name and a verdict. It is a link.
struct Node {
    column: Column,
    name: String,
    /// What hovering it shows.
    tip: String,
    url: String,
    label: Label,
    children: Vec<Node>,
}

/// From left to right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Column {
    Decision,
    Requirement,
    Check,
    RedProof,
}

impl Node {
    /// One whose name says it all.
    fn new(column: Column, name: String, url: String, label: Label) -> Self {
        Self { column, tip: name.clone(), name, url, label, children: Vec::new() }
    }

    fn of_decision(spec: &Spec, at: DecisionId) -> Self {
        let (link, label) =
            (super::view::decision_link(spec, at), force_label(&spec.decisions[at]));
        Self::new(Column::Decision, link.title, link.url, label)
    }
}
