//! Lengths of time as a teacher writes them, such as `90m` or `2d`.

use std::fmt;
use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp};
use serde::{Deserialize, Serialize};

use super::Moment;

const DAY_SECONDS: u64 = 24 * 60 * 60;
const MAX_DAYS: u64 = 3700;

/// A length of time. Days are kept apart from seconds, because a day in a time zone has 23 or 25
/// hours when the clocks change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Period {
    days: u32,
    seconds: u64,
}

impl Period {
    pub const ZERO: Self = Self::days(0);

    pub const fn days(days: u32) -> Self {
        Self { days, seconds: 0 }
    }

    pub const fn seconds(seconds: u64) -> Self {
        Self { days: 0, seconds }
    }

    /// The length in seconds, if every day has 24 hours.
    pub fn nominal_seconds(self) -> u64 {
        u64::from(self.days) * DAY_SECONDS + self.seconds
    }

    /// This period, `factor` times over. A factor of 1 leaves days as days.
    pub fn times(self, factor: f64) -> Self {
        if factor == 1.0 {
            self
        } else {
            Self::seconds((self.nominal_seconds() as f64 * factor).ceil() as u64)
        }
    }

    /// The moment that is this long after `start`. In a time zone, a day ends at the time on that
    /// zone's clock at which it began, and the result has that zone's offset.
    pub fn after(self, start: Moment, zone: Option<&TimeZone>) -> Moment {
        let days_later = || match zone {
            Some(zone) => {
                let days = Span::new().try_days(self.days).ok()?;
                let later = start
                    .at
                    .to_zoned_datetime(zone.clone())
                    .checked_add(days)
                    .ok()?;
                Some(later.timestamp())
            }
            None => {
                let days = SignedDuration::from_hours(24 * i64::from(self.days));
                start.at.checked_add(days).ok()
            }
        };
        let seconds = SignedDuration::from_secs(self.seconds as i64);
        let end = days_later().and_then(|at| at.checked_add(seconds).ok());
        start
            .in_same_zone(end.unwrap_or(Timestamp::MAX))
            .shown_in(zone)
    }
}

/// Orders periods by their length.
impl Ord for Period {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.nominal_seconds(), self.days).cmp(&(other.nominal_seconds(), other.days))
    }
}

impl PartialOrd for Period {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Period {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a whole number and one of the units s, m, h, d or w, \
                                such as \"90m\" or \"2d\", and ten years at most";
        let written = written.trim();
        let digits = written.bytes().take_while(u8::is_ascii_digit).count();
        let count: u32 = written[..digits].parse().map_err(|_| EXPECTED)?;
        let period = match written[digits..].trim_start() {
            "s" => Self::seconds(count.into()),
            "m" => Self::seconds(60 * u64::from(count)),
            "h" => Self::seconds(3600 * u64::from(count)),
            "d" => Self::days(count),
            "w" => Self::days(count.saturating_mul(7)),
            _ => return Err(EXPECTED),
        };
        if period.nominal_seconds() > MAX_DAYS * DAY_SECONDS {
            return Err(EXPECTED);
        }
        Ok(period)
    }
}

/// Writes the period in the largest unit that is exact, so that it can be parsed again.
impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.days, self.nominal_seconds()) {
            (days @ 1.., _) if self.seconds == 0 => write!(f, "{days}d"),
            (_, seconds @ 1..) if seconds % 3600 == 0 => write!(f, "{}h", seconds / 3600),
            (_, seconds @ 1..) if seconds % 60 == 0 => write!(f, "{}m", seconds / 60),
            (_, seconds) => write!(f, "{seconds}s"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_one_number_and_one_unit() {
        for (written, shown) in [
            ("30s", "30s"),
            ("120m", "2h"),
            (" 36 h", "36h"),
            ("2w", "14d"),
        ] {
            assert_eq!(written.parse::<Period>().unwrap().to_string(), shown);
        }
        for written in [
            "",
            "2",
            "d",
            "-1d",
            "1.5h",
            "1h30m",
            "2M",
            "999w",
            "99999999999s",
        ] {
            assert!(written.parse::<Period>().is_err(), "{written}");
        }
    }

    #[test]
    fn a_day_in_a_zone_ends_at_the_same_time_on_its_clock() {
        let new_york = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        let start = Moment::from("2026-10-31T20:00:00-04:00".parse::<Timestamp>().unwrap());
        let after = |period: &str, zone| {
            let period: Period = period.parse().unwrap();
            period.after(start, zone).to_string()
        };
        assert_eq!(after("1d", Some(&new_york)), "2026-11-01 20:00:00 -05:00");
        assert_eq!(after("24h", Some(&new_york)), "2026-11-01 19:00:00 -05:00");
        assert_eq!(after("1d", None), "2026-11-02 00:00:00 +00:00");
    }
}
