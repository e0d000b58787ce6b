//! Ctrl-C, for commands that have files to tidy away. The others just end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use make24_core::Cancel;
use signal_hook::consts::{SIGINT, SIGTERM};

#[derive(Default)]
pub(super) struct Interrupts {
    asked: Arc<AtomicBool>,
    /// The output is a run directory.
    resumes: AtomicBool,
}

impl Interrupts {
    pub fn cancel(&self) -> Cancel {
        self.asked.clone().into()
    }

    /// From now on a first Ctrl-C cancels, so that work can save itself and tidy up, and a second
    /// ends the process. If a handler cannot be set, the signal just keeps its usual effect.
    pub fn catch(&self, resumes: bool) {
        self.resumes.store(resumes, Relaxed);
        for signal in [SIGINT, SIGTERM] {
            _ = signal_hook::flag::register_conditional_default(signal, self.asked.clone());
            _ = signal_hook::flag::register(signal, self.asked.clone());
        }
        // A write past a size limit then fails like any other, with a message.
        #[cfg(unix)]
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    }

    pub fn were_asked(&self) -> bool {
        self.asked.load(Relaxed)
    }

    pub fn message(&self) -> &'static str {
        match self.resumes.load(Relaxed) {
            true => "interrupted; a run directory goes on if the command is repeated",
            false => "interrupted; no file was written",
        }
    }
}
