//! A line of progress on a terminal, once a build has run for a second.

use std::io::{IsTerminal, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::output::note;
use crate::diagnostic::Fallible;
use crate::publish::Sink;
use crate::route::OutPath;

/// Dropping it clears the line.
pub struct Progress {
    files: Arc<AtomicUsize>,
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start() -> Self {
        let (files, (stop, stopped)) = (Arc::new(AtomicUsize::new(0)), mpsc::channel());
        let (counted, started) = (files.clone(), Instant::now());
        let tick = move || {
            let (mut wait, mut width) = (Duration::from_secs(1), 0);
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let line = match counted.load(Ordering::Relaxed) {
                    0 => format!("Reading… {:.1} s", started.elapsed().as_secs_f32()),
                    files => format!(
                        "Rendering… {files} files, {:.1} s",
                        started.elapsed().as_secs_f32()
                    ),
                };
                note(&format!("\r{line}"));
                (wait, width) = (Duration::from_millis(100), line.len());
            }
            if width > 0 {
                note(&format!("\r{:width$}\r", ""));
            }
        };
        Self { files, ticker: stderr().is_terminal().then(|| (stop, thread::spawn(tick))) }
    }

    pub fn counting<'a>(&'a self, sink: &'a dyn Sink) -> impl Sink + 'a {
        Counting(&self.files, sink)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.ticker.take() {
            drop(stop);
            let _ = ticker.join();
        }
    }
}

struct Counting<'a>(&'a AtomicUsize, &'a dyn Sink);

impl Sink for Counting<'_> {
    fn put(&self, path: &OutPath, bytes: &[u8]) -> Fallible<()> {
        self.0.fetch_add(1, Ordering::Relaxed);
        self.1.put(path, bytes)
    }

    fn is_taken(&self, path: &OutPath) -> bool {
        self.1.is_taken(path)
    }
}
