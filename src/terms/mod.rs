//! Text as terms that can be compared. The site's search and `proofbook suggest` both use these terms.

mod language;
mod split;
mod vocabulary;

pub use language::Language;
pub use split::each;
pub use vocabulary::Vocabulary;
