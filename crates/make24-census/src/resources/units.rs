//! Sizes and times as messages give them.

use bytesize::ByteSize;

/// A size rounded up to what [`bytes_text`] shows: whole kilobytes or megabytes, and tenths of any
/// larger unit.
pub(crate) fn rounded_up(bytes: f64) -> f64 {
    let unit = 1e3f64.powi(((bytes as u64).max(1_000).ilog10() / 3) as i32);
    let step = if unit < 1e9 { unit } else { unit / 10.0 };
    (bytes / step).ceil() * step
}

/// A size rounded up, as one word that `--memory` takes.
pub fn bytes_text(bytes: f64) -> String {
    let text = ByteSize(rounded_up(bytes) as u64).display().si().to_string();
    text.replace(".0 ", "").replace(' ', "")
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
