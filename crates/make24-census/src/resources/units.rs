//! Sizes and times as messages give them.

/// A size rounded up to what [`bytes_text`] shows.
pub(crate) fn rounded_up(bytes: f64) -> f64 {
    let (unit, _) = unit_of(bytes);
    (bytes / unit).ceil() * unit
}

fn unit_of(bytes: f64) -> (f64, &'static str) {
    match bytes {
        ..1e6 => (1e3, "kB"),
        ..1e10 => (1e6, "MB"),
        _ => (1e9, "GB"),
    }
}

/// A size rounded up, in a form that `--memory` takes.
pub fn bytes_text(bytes: f64) -> String {
    let (unit, name) = unit_of(bytes);
    format!("{}{name}", (bytes / unit).ceil())
}

/// `0.3 s`, `45 s`, `12 minutes`, `5 hours` or `17 days`.
pub fn duration_text(seconds: f64) -> String {
    const MINUTE: f64 = 60.0;
    const HOUR: f64 = 60.0 * MINUTE;
    const DAY: f64 = 24.0 * HOUR;
    if seconds < 10.0 {
        format!("{:.1} s", seconds.max(0.1))
    } else if seconds < 2.0 * MINUTE {
        format!("{seconds:.0} s")
    } else if seconds < 2.0 * HOUR {
        format!("{:.0} minutes", seconds / MINUTE)
    } else if seconds < 2.0 * DAY {
        format!("{:.0} hours", seconds / HOUR)
    } else {
        format!("{:.0} days", seconds / DAY)
    }
}
