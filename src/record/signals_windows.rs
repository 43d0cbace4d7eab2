//! Ctrl-C on Windows. The console sends it to the test command too, so we only have to live on.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::assess::SIGNAL_EXIT;
use crate::diagnostic::{Fallible, Problem};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Signals;

impl Signals {
    pub fn catch() -> Fallible<Self> {
        match ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed)) {
            // An earlier suite of the same `proofbook run` has set the handler.
            Ok(()) | Err(ctrlc::Error::MultipleHandlers) => Ok(Self),
            Err(error) => {
                Err(Problem::new(format!("cannot catch Ctrl-C: {error}"), "Run the command again.")
                    .error("cannot-start", ""))
            }
        }
    }

    pub fn prepare(&self, _: &mut Command) {}

    pub fn wait_for(
        &mut self,
        child: &mut Child,
    ) -> (io::Result<ExitStatus>, Option<&'static str>) {
        (child.wait(), INTERRUPTED.load(Ordering::Relaxed).then_some("Ctrl-C"))
    }
}

pub fn exit_status(status: ExitStatus) -> i64 {
    status.code().map_or(SIGNAL_EXIT, i64::from)
}
