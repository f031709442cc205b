//! A score, to two decimals.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A number of points. It is held in hundredths, so that sums are exact.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Points(i64);

impl Points {
    pub fn rounded(points: f64) -> Self {
        Self((points * 100.0).round() as i64)
    }

    pub fn from_hundredths(hundredths: i64) -> Self {
        Self(hundredths)
    }

    pub fn hundredths(self) -> i64 {
        self.0
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 100.0
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_f64().fmt(f)
    }
}

impl std::iter::Sum for Points {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        Self(points.map(|points| points.0).sum())
    }
}

impl std::str::FromStr for Points {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let number = written
            .trim()
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite());
        number
            .map(Self::rounded)
            .ok_or("expected a number, such as 72.5")
    }
}
