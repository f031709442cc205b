//! Timestamps, the limits on a run, and what a run used.

use std::fmt;

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

/// Converts a stored time. Times are stored as nanoseconds since 1970, which fit an `i64` until the
/// year 2262.
pub fn time_from_ns(nanoseconds: i64) -> Timestamp {
    Timestamp::from_nanosecond(nanoseconds.into()).unwrap_or_default()
}

pub fn time_to_ns(time: Timestamp) -> i64 {
    time.as_nanosecond().try_into().unwrap_or(i64::MAX)
}

pub fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1000.0
}

/// Formats a time in this machine's time zone, with the offset from UTC.
pub fn local_time(time: Timestamp) -> String {
    Moment::in_system_zone(time).to_string()
}

/// A time with the offset from UTC that it is shown in. A deadline keeps the offset that the
/// teacher wrote, so it reads the same whatever the judge's own time zone is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Moment {
    pub at: Timestamp,
    pub offset_seconds: i32,
    /// Whether the offset is that of the course's `timezone`. Pages then show the time as it is.
    /// Otherwise they convert it to the reader's own zone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_course_time: bool,
}

impl Moment {
    /// The time `at` with this moment's offset, so that the two can be shown side by side.
    pub fn in_same_zone(self, at: Timestamp) -> Self {
        Self { at, ..self }
    }

    /// The same time with the offset that `zone` then has. With no zone, the offset stays.
    pub fn shown_in(self, zone: Option<&TimeZone>) -> Self {
        zone.map_or(self, |zone| Self {
            at: self.at,
            offset_seconds: zone.to_offset(self.at).seconds(),
            is_course_time: true,
        })
    }

    pub fn in_system_zone(at: Timestamp) -> Self {
        Self {
            at,
            offset_seconds: at.to_zoned_datetime(TimeZone::system()).offset().seconds(),
            is_course_time: false,
        }
    }
}

impl From<Timestamp> for Moment {
    fn from(at: Timestamp) -> Self {
        Self {
            at,
            offset_seconds: 0,
            is_course_time: false,
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let zone =
            TimeZone::fixed(Offset::from_seconds(self.offset_seconds).unwrap_or(Offset::UTC));
        self.at
            .to_zoned_datetime(zone)
            .strftime("%Y-%m-%d %H:%M:%S %:z")
            .fmt(f)
    }
}

/// What a program may use on one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunLimits {
    pub cpu_ms: u64,
    pub memory_mib: u64,
}

/// The CPU time and the memory that a run used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Usage {
    pub cpu_ms: u64,
    pub memory_kib: u64,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    CpuLimit,
    /// The run took too much wall-clock time, as when it sleeps or waits for input.
    ClockLimit,
    MemoryLimit,
    OutputLimit,
}

impl Ending {
    pub fn is_out_of_time(self) -> bool {
        matches!(self, Self::CpuLimit | Self::ClockLimit)
    }
}
