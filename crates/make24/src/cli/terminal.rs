//! Progress, notes and signals on a terminal.

use std::io::{IsTerminal, Write};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use make24_census::Progress;
use signal_hook::consts::{SIGINT, SIGTERM};

const TICKS: u64 = 100_000;

/// Notes always go to standard error; the bar only when that is a terminal.
#[derive(Default)]
pub(super) struct Terminal(OnceLock<ProgressBar>);

impl Progress for Terminal {
    fn phase(&self, name: &str) {
        if std::io::stderr().is_terminal() {
            let bar = self.0.get_or_init(|| {
                let style = ProgressStyle::with_template(
                    "{msg} {wide_bar} {percent:>3}%  {elapsed}, ETA {eta}",
                );
                let bar = ProgressBar::new(TICKS).with_style(style.expect("the template is valid"));
                bar.enable_steady_tick(Duration::from_millis(200));
                bar
            });
            bar.set_message(name.to_owned());
            bar.reset();
        }
    }

    fn advance(&self, fraction: f64) {
        // Threads report out of order, and a bar that steps back forgets its pace.
        let position = (fraction * TICKS as f64) as u64;
        if let Some(bar) = self.0.get().filter(|bar| position > bar.position()) {
            bar.set_position(position);
        }
    }

    fn note(&self, line: &str) {
        let write = || _ = writeln!(std::io::stderr(), "note: {line}");
        self.0.get().map_or_else(write, |bar| bar.suspend(write));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.0.get().into_iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// From now on a first Ctrl-C sets `flag`, so that work can save itself and tidy up, and a second
/// ends the process. If a handler cannot be set, the signal just keeps its usual effect.
pub(super) fn catch_interrupts(flag: &Arc<AtomicBool>) {
    for signal in [SIGINT, SIGTERM] {
        _ = signal_hook::flag::register_conditional_default(signal, flag.clone());
        _ = signal_hook::flag::register(signal, flag.clone());
    }
    // A write past a size limit then fails like any other, with a message.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}
