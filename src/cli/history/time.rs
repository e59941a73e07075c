//! Moments and durations, as people type and read them.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, civil};

/// A moment in ISO 8601 or as git prints it, in UTC unless it says otherwise; or seconds since 1970.
pub fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let text = text.trim().replace(" +", "+").replace(" -", "-").replace(" UTC", "Z");
    let counted = || text.trim_start_matches('@').parse().ok().filter(|_| text.len() > 8 || text.starts_with('@'));
    let civil = || TimeZone::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
    let moment =
        counted().map_or_else(|| text.parse().ok().or_else(civil), |seconds| Timestamp::from_second(seconds).ok());
    moment.ok_or("expected a time such as 2027-01-05, 2027-01-05T14:30:00Z or 1799159400")
}

/// Seconds, or a duration with units.
pub fn duration(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().or_else(|| Some(text.parse::<SignedDuration>().ok()?.as_secs_f64()));
    seconds
        .filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0)
        .ok_or("expected a duration such as 90, 45s, 10m or 1h30m")
}

pub fn spelled(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match whole {
        ..10 => format!("{seconds:.3} s"),
        10..600 => format!("{seconds:.1} s"),
        600..3600 => format!("{} min {} s", whole / 60, whole % 60),
        3600.. => format!("{} h {} min", whole / 3600, whole / 60 % 60),
    }
}
