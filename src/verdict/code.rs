//! The types and the macro behind the codes of findings. The table of codes is in `findings.rs`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[serde(alias = "Block", alias = "BLOCK")]
    Block,
    #[serde(alias = "Notice", alias = "NOTICE")]
    Notice,
}

impl Level {
    pub fn key(self) -> &'static str {
        ["block", "notice"][self as usize]
    }
}

/// A flag on a finding's code that changes how such findings are handled. Each code lists its traits in the table in
/// `findings.rs`, so that no other file needs a list of codes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    /// The configuration cannot change the level, and the finding stays even if its subject is not gated.
    FixedLevel,
    NeverWaived,
    /// When it does not block, the finding means only that something is unknown. Pages list such findings as doubts.
    Doubt,
    /// The release is allowed to have this fault, so the answer is "ready, with exceptions".
    Exception,
    /// The finding is about a declared check, so pages show the check's declarations with the finding.
    Declaration,
    /// A subject's findings with this code are merged into one with a count, such as one for all its skipped tests.
    Counted,
    /// The finding means that a result may have been lost. While a project has one, claims cannot meet goals.
    LostEvidence,
    /// The finding is about a whole run. While it blocks, the findings of that run's checks are left out.
    UnsoundRun,
    /// The finding says that a check failed or is unproven. `proofbook run` omits it, having listed the check already.
    BadOutcome,
    /// Only a comparison with an earlier report raises the finding.
    NeedsEarlierReport,
    /// The finding's file is one that people edit, so pages link to the file's line.
    InHandWrittenFile,
    /// The subject's page shows the fault among its checks, and does not repeat the finding at its top.
    ShownAmongChecks,
}

/// Declares `Code` and `Fault` from one table. `findings.rs` says what each part of an entry means.
macro_rules! codes {
    ($(
        $(#[doc = $advice:literal])*
        $code:ident = $key:literal, $title:literal, $level:ident, [$($trait:ident),*];
        when: $when:literal,
        remedy: $remedy:literal,
        {$(
            $fault:ident { $($field:ident: $type:ty),* } $(is $own_level:ident)?
                => $message:literal $(, $name:ident = $value:expr)* $(=> $own_remedy:expr)?;
        )+}
    )*) => {
        /// A kind of finding. They are listed in the order in which a reviewer should read them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[expect(clippy::enum_variant_names, reason = "`OtherCode` is about source code")]
        pub enum Code {
            $(#[serde(rename = $key)] $code,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$code),*];

            pub fn key(self) -> &'static str { [$($key),*][self as usize] }
            pub fn title(self) -> &'static str { [$($title),*][self as usize] }
            pub fn default_level(self) -> Level { [$(Level::$level),*][self as usize] }
            pub fn when(self) -> &'static str { [$($when),*][self as usize] }
            pub fn remedy(self) -> &'static str { [$($remedy),*][self as usize] }
            fn advice(self) -> &'static str { [$(concat!($($advice, "\n"),*)),*][self as usize] }

            pub fn has(self, wanted: Trait) -> bool {
                match self { $(Self::$code => [$(Trait::$trait),*].contains(&wanted),)* }
            }
        }

        /// One thing that is wrong, with the facts that its message gives.
        #[derive(Clone, Copy)]
        pub enum Fault<'f> {
            $($($fault { $($field: $type),* },)+)*
        }

        impl Fault<'_> {
            pub fn code(self) -> Code {
                match self { $($(Self::$fault { .. })|+ => Code::$code,)* }
            }

            /// The fault's level, unless the configuration sets another level for its code.
            pub fn level(self) -> Level {
                match self { $($(Self::$fault { .. } => [$(Level::$own_level,)? Level::$level][0],)+)* }
            }

            pub fn remedy(self) -> &'static str {
                match self { $($(Self::$fault { .. } => [$($own_remedy,)? $remedy][0],)+)* }
            }

            pub fn message(self) -> String {
                match self {
                    $($(Self::$fault { $($field),* } => format!($message $(, $name = $value)*),)+)*
                }
            }
        }
    };
}
pub(super) use codes;
