//! How work reports its progress, and how that becomes the time left.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use crate::duration_text;

/// A job that is expected to take this long says so before it starts.
const LONG_SECONDS: f64 = 30.0;

/// Follows long work. Calls may come from any thread, and often.
pub trait Progress: Sync {
    /// All the phases to come are expected to take this long. With infinity, no time left is shown.
    fn expect(&self, _seconds: f64) {}
    /// A new phase begins, with its share of that. It is 0 where nothing is expected.
    fn phase(&self, _name: &str, _seconds: f64) {}
    /// This fraction of the phase is done.
    fn advance(&self, _fraction: f64) {}
    /// Something that the user should know.
    fn note(&self, _line: &str) {}

    /// Calls [`expect`](Self::expect), and adds a note if the wait is long.
    fn announce(&self, seconds: f64) {
        self.expect(seconds);
        if seconds >= LONG_SECONDS {
            self.note(&format!("this will take roughly {}", duration_text(seconds)));
        }
    }
}

pub struct Silent;

impl Progress for Silent {}

/// Where a job stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    /// Empty until a phase begins.
    pub phase: String,
    /// How much of the current phase is done.
    pub fraction: f64,
    /// The time since the job began.
    pub seconds_spent: f64,
    /// The time left for the whole job, if there is anything to judge by.
    pub seconds_left: Option<f64>,
}

/// `joining 45%, 12 s so far, about 3 hours left`
impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.phase.is_empty() { "working" } else { &self.phase })?;
        if self.fraction > 0.0 {
            write!(f, " {:.0}%", (100.0 * self.fraction).floor())?;
        }
        write!(f, ", {} so far", duration_text(self.seconds_spent))?;
        self.seconds_left.map_or(Ok(()), |left| write!(f, ", about {} left", duration_text(left)))
    }
}

struct Phase {
    name: String,
    started: Instant,
    expected_seconds: f64,
    /// What is expected of the phases after it.
    later_seconds: f64,
}

/// Keeps what a job reports, for a display to read when it likes. It drops notes.
pub struct Tracker {
    started: Instant,
    phase: Mutex<Phase>,
    /// The least and the greatest fraction reported. Doubles from zero up compare as their bits do.
    /// A resumed phase starts part way, and threads report out of order.
    first_fraction: AtomicU64,
    fraction: AtomicU64,
    /// When the fraction last grew, in milliseconds from `started`.
    advanced_millis: AtomicU64,
}

impl Default for Tracker {
    fn default() -> Self {
        let started = Instant::now();
        let phase =
            Phase { name: String::new(), started, expected_seconds: 0.0, later_seconds: 0.0 };
        Self {
            started,
            phase: Mutex::new(phase),
            first_fraction: AtomicU64::new(1f64.to_bits()),
            fraction: AtomicU64::new(0),
            advanced_millis: AtomicU64::new(0),
        }
    }
}

/// The time left in a phase that began at the fraction `first`. The plan's guess gives way to the
/// measured pace as the phase goes on, since its first hands are its smallest and quickest.
fn phase_left(expected: f64, spent: f64, first: f64, fraction: f64) -> Option<f64> {
    let measured = (fraction > first).then(|| spent / (fraction - first));
    let whole = match measured {
        Some(measured) if expected > 0.0 && measured < expected => {
            let trust = (fraction - first).sqrt();
            measured.powf(trust) * expected.powf(1.0 - trust)
        }
        Some(measured) => measured,
        None if expected > spent => expected - spent,
        None => return None,
    };
    Some(whole * (1.0 - fraction))
}

/// Whether a phase has stood still for so much of its time that its pace so far says nothing.
fn has_stalled(still_seconds: f64, spent_seconds: f64) -> bool {
    still_seconds > spent_seconds / 2.0
}

impl Tracker {
    fn current(&self) -> MutexGuard<'_, Phase> {
        self.phase.lock().expect("no holder of this lock panics")
    }

    /// Where the job stands now.
    pub fn status(&self) -> Status {
        let phase = self.current();
        let [first, fraction] =
            [&self.first_fraction, &self.fraction].map(|bits| f64::from_bits(bits.load(Relaxed)));
        let spent = phase.started.elapsed().as_secs_f64();
        let advanced = self.advanced_millis.load(Relaxed) as f64 / 1e3;
        let stalled = self.started.elapsed().as_secs_f64() - advanced;
        let here = phase_left(phase.expected_seconds, spent, first, fraction)
            .filter(|_| phase.expected_seconds > 0.0 || !has_stalled(stalled, spent));
        let later = Some(phase.later_seconds).filter(|&later| later > 0.0);
        Status {
            phase: phase.name.clone(),
            fraction,
            seconds_spent: self.started.elapsed().as_secs_f64(),
            seconds_left: here
                .map(|here| here + phase.later_seconds)
                .or(later)
                .filter(|left| left.is_finite()),
        }
    }
}

impl Progress for Tracker {
    fn expect(&self, seconds: f64) {
        self.current().later_seconds = seconds;
    }

    fn phase(&self, name: &str, seconds: f64) {
        let mut phase = self.current();
        *phase = Phase {
            name: name.into(),
            started: Instant::now(),
            expected_seconds: seconds,
            later_seconds: (phase.later_seconds - seconds).max(0.0),
        };
        self.first_fraction.store(1f64.to_bits(), Relaxed);
        self.fraction.store(0, Relaxed);
    }

    fn advance(&self, fraction: f64) {
        let bits = fraction.clamp(0.0, 1.0).to_bits();
        self.first_fraction.fetch_min(bits, Relaxed);
        if self.fraction.fetch_max(bits, Relaxed) < bits {
            self.advanced_millis.store(self.started.elapsed().as_millis() as u64, Relaxed);
        }
    }
}

#[test]
fn the_time_left_covers_the_phases_to_come() {
    let tracker = Tracker::default();
    tracker.expect(10_060.0);
    tracker.phase("joining", 60.0);
    tracker.advance(0.0);
    tracker.advance(1.0);
    assert_eq!(tracker.status().seconds_left, Some(10_000.0));

    // A slow phase is believed at once, a quick one by degrees, and a resumed one from its start.
    assert_eq!(phase_left(10.0, 100.0, 0.0, 0.25), Some(300.0));
    assert_eq!(phase_left(1_600.0, 25.0, 0.0, 0.25), Some(300.0));
    assert_eq!(phase_left(0.0, 10.0, 0.5, 0.75), Some(10.0));
}
