//! Notes and progress on standard error: a bar on a terminal, and a line now and then in a log.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use make24_census::{Progress, Tracker};
use make24_tables::Pending;

use super::interrupts::Interrupts;
use super::{INTERRUPTED, fail};
use crate::operations::allocator;

const TICK: Duration = Duration::from_millis(50);
const BAR_STEPS: u64 = 1_000;
/// Work that ends sooner shows no bar.
const BAR_AFTER_SECONDS: f64 = 0.3;
/// A log gets its first line after this long, and each further one after twice the last wait.
const FIRST_LINE_SECONDS: f64 = 10.0;
const LONGEST_WAIT_SECONDS: f64 = 600.0;
/// How long cancelled work has to save itself. All that it writes is safe against being killed.
const GRACE: Duration = Duration::from_millis(600);

pub(super) struct Terminal {
    tracker: Tracker,
    /// Absent for a log.
    bar: Option<ProgressBar>,
}

impl Terminal {
    /// A bar would garble a result that is printed to the same screen as it is made.
    pub fn new(prints_as_it_goes: bool) -> Self {
        let has_bar =
            io::stderr().is_terminal() && !(prints_as_it_goes && io::stdout().is_terminal());
        let bar = has_bar.then(|| {
            let style =
                ProgressStyle::with_template("{wide_bar} {msg}").expect("the template is valid");
            ProgressBar::new(BAR_STEPS).with_style(style)
        });
        Self { tracker: Tracker::default(), bar }
    }

    /// Takes the bar away while `write` runs.
    pub fn suspend(&self, write: impl Fn()) {
        self.bar.as_ref().map_or_else(&write, |bar| bar.suspend(&write));
    }

    /// Takes the bar away for good.
    pub fn clear(&self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
    }

    /// Runs `work` while another thread shows its progress, and sees that Ctrl-C is answered.
    pub fn watching<T>(
        &self,
        interrupts: &Interrupts,
        budget: usize,
        work: impl FnOnce() -> T,
    ) -> T {
        let (running, ended) = channel::<()>();
        let watch = move || {
            let (mut next_line, mut wait) = (FIRST_LINE_SECONDS, FIRST_LINE_SECONDS);
            let mut interrupted = None;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if interrupts.were_asked()
                    && interrupted.get_or_insert_with(Instant::now).elapsed() >= GRACE
                {
                    self.clear();
                    Pending::abandon_all_and_exit(fail(interrupts.message(), INTERRUPTED).into());
                }
                allocator::keep_within(budget);
                let status = self.tracker.status();
                match &self.bar {
                    _ if status.phase.is_empty() => {}
                    Some(bar) if status.seconds_spent >= BAR_AFTER_SECONDS => {
                        bar.set_position((status.fraction * BAR_STEPS as f64) as u64);
                        bar.set_message(status.to_string());
                    }
                    None if status.seconds_spent >= next_line => {
                        self.note(&status.to_string());
                        wait = LONGEST_WAIT_SECONDS.min(2.0 * wait);
                        next_line = status.seconds_spent + wait;
                    }
                    Some(_) | None => {}
                }
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(watch);
            let _dropped_at_the_end = running;
            let result = work();
            self.clear();
            result
        })
    }
}

impl Progress for Terminal {
    fn expect(&self, seconds: f64) {
        self.tracker.expect(seconds);
    }

    fn phase(&self, name: &str, seconds: f64) {
        self.tracker.phase(name, seconds);
    }

    fn advance(&self, fraction: f64) {
        self.tracker.advance(fraction);
    }

    fn note(&self, line: &str) {
        self.suspend(|| _ = writeln!(io::stderr(), "note: {line}"));
    }
}
