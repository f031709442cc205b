//! Types for single settings. Each checks its value while it is deserialised, so that the TOML
//! parser attaches the line to any error.

use std::net::SocketAddr;

use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use serde::Deserialize;
use toml::Value;

use crate::check::IcpcFlags;
use crate::model::{Moment, Period, ProblemId};
use crate::names::{self, TeamColumn};
use crate::puzzle::{self, Puzzle};

/// A whole number from `LEAST` to `MOST`, inclusive.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct WholeNumber<const LEAST: u64, const MOST: u64>(u64);

impl<const LEAST: u64, const MOST: u64> WholeNumber<LEAST, MOST> {
    pub fn get(self) -> u64 {
        self.0
    }
}

impl<const LEAST: u64, const MOST: u64> TryFrom<Value> for WholeNumber<LEAST, MOST> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = value
            .as_integer()
            .and_then(|number| u64::try_from(number).ok());
        let number = number.filter(|number| (LEAST..=MOST).contains(number));
        number
            .map(Self)
            .ok_or(format!("expected a whole number from {LEAST} to {MOST}"))
    }
}

/// A number from 0 to `MOST`, inclusive, with or without decimals.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Number<const MOST: u32>(f64);

impl<const MOST: u32> Number<MOST> {
    pub fn get(self) -> f64 {
        self.0
    }

    /// Returns the number times 1000, rounded. This converts seconds to milliseconds.
    pub fn thousandths(self) -> u64 {
        (self.0 * 1000.0).round() as u64
    }
}

impl<const MOST: u32> TryFrom<Value> for Number<MOST> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = value
            .as_float()
            .or(value.as_integer().map(|whole| whole as f64));
        let number = number.filter(|number| (0.0..=f64::from(MOST)).contains(number));
        number
            .map(Self)
            .ok_or(format!("expected a number from 0 to {MOST}"))
    }
}

/// A date and time with an offset from UTC. The offset is required, so that a deadline does not
/// depend on the server's time zone.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Time(pub Moment);

impl Time {
    pub fn parse(written: &str) -> Option<Self> {
        let offset = Pieces::parse(written).ok()?.to_numeric_offset()?;
        Some(Self(Moment {
            at: written.parse().ok()?,
            offset_seconds: offset.seconds(),
            is_course_time: false,
        }))
    }
}

impl std::str::FromStr for Time {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        Self::try_from(Value::from(written))
    }
}

impl TryFrom<Value> for Time {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let written = value
            .as_datetime()
            .map(ToString::to_string)
            .or(value.as_str().map(str::to_owned));
        written.and_then(|written| Self::parse(&written)).ok_or(
            "expected a date, a time and an offset from UTC, such as 2027-03-01T23:59:00+09:00",
        )
    }
}

/// A length of time, such as `"90m"`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Length(pub Period);

impl TryFrom<Value> for Length {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        value.as_str().unwrap_or_default().parse().map(Self)
    }
}

/// A problem's name in a list. The name may be a number without quotes, as in `[1941]`.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct ProblemName(pub ProblemId);

impl TryFrom<Value> for ProblemName {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let name = match value {
            Value::String(name) => names::composed(name.trim().trim_end_matches('/')),
            Value::Integer(number) => number.to_string(),
            _ => return Err("expected the name of a problem's folder, in quotes"),
        };
        Ok(Self(ProblemId::new(name)))
    }
}

/// A time zone, by its name in the IANA database.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Zone(pub TimeZone);

impl TryFrom<Value> for Zone {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let zone = TimeZone::get(value.as_str().unwrap_or_default().trim());
        zone.map(Self).map_err(|_| {
            "expected the name of a time zone, such as \"Asia/Seoul\" or \"America/New_York\". \
             If the name is right, install the package tzdata"
        })
    }
}

/// An IP address and a port. `localhost` is accepted for `127.0.0.1`.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Address(pub SocketAddr);

impl TryFrom<Value> for Address {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let address = value
            .as_str()
            .and_then(|text| text.replace("localhost:", "127.0.0.1:").parse().ok());
        address
            .map(Self)
            .ok_or("expected an IP address and a port, such as \"127.0.0.1:8941\"")
    }
}

/// The value of `solver`: a built-in puzzle, or `None` for `"none"`.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Solver(pub Option<&'static dyn Puzzle>);

impl TryFrom<Value> for Solver {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        // A puzzle's name may be a number, as in `solver = 1941`.
        let name = value
            .as_str()
            .map(str::to_owned)
            .or(value.as_integer().map(|number| number.to_string()));
        match name.as_deref().map(|name| (name, puzzle::named(name))) {
            Some(("none", _)) => Ok(Self(None)),
            Some((_, Some(puzzle))) => Ok(Self(Some(puzzle))),
            _ => Err(format!(
                "expected a built-in solver ({}) or \"none\"",
                crate::text::list(puzzle::names(), 20)
            )),
        }
    }
}

/// The value of `teams`: the roster column that holds the teams, or `None` if students work alone.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Teams(pub Option<TeamColumn>);

impl TryFrom<Value> for Teams {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::Boolean(has_teams) => Ok(Self(has_teams.then(TeamColumn::usual))),
            Value::String(title) if !matches!(title.trim(), "" | "true" | "false") => {
                Ok(Self(Some(TeamColumn::new(&title))))
            }
            _ => Err(
                "expected true or false without quotes, or the title of a roster column, such as \"project\"",
            ),
        }
    }
}

/// The value of `icpc_flags`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Flags(pub IcpcFlags);

impl TryFrom<String> for Flags {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}
