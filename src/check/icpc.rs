//! The flags and token rules of the default output validator in the ICPC problem package format,
//! version 2025-09.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IcpcFlags {
    pub case_sensitive: bool,
    pub space_change_sensitive: bool,
    /// The absolute tolerance for numbers. If both tolerances are set, meeting either is enough.
    absolute: Option<f64>,
    /// The tolerance for numbers, as a fraction of the expected value.
    relative: Option<f64>,
    /// Whether outputs and answers are taken byte for byte, instead of being decoded to UTF-8. No
    /// flag sets this. An ICPC package switches it on with [`Self::reading_bytes`].
    pub(super) reads_bytes: bool,
}

const FLAGS: [&str; 5] = [
    "case_sensitive",
    "space_change_sensitive",
    "float_tolerance",
    "float_absolute_tolerance",
    "float_relative_tolerance",
];

impl IcpcFlags {
    pub fn reading_bytes(self) -> Self {
        Self {
            reads_bytes: true,
            ..self
        }
    }

    pub(super) fn tokens_agree(&self, expected: &[u8], given: &[u8]) -> bool {
        let tolerant = self.absolute.is_some() || self.relative.is_some();
        match tolerant.then(|| finite_float(expected)).flatten() {
            Some(answer) => finite_float(given).is_some_and(|value| {
                let error = (value - answer).abs();
                self.absolute.is_some_and(|most| error <= most)
                    || self
                        .relative
                        .is_some_and(|most| error <= most * answer.abs())
            }),
            None if self.case_sensitive => expected == given,
            None => expected.eq_ignore_ascii_case(given),
        }
    }
}

/// Parses a token as a number. Rust accepts the same numbers as the ICPC format, and also `inf` and
/// `nan`, which are filtered out here. A number that overflows, such as `1e999`, is filtered out
/// with them, and so is compared as text.
fn finite_float(token: &[u8]) -> Option<f64> {
    str::from_utf8(token)
        .ok()?
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
}

impl FromStr for IcpcFlags {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut flags = Self::default();
        let mut words = text.split_whitespace();
        while let Some(flag) = words.next() {
            let mut set_tolerance = |slots: &mut [&mut Option<f64>]| {
                let tolerance = words
                    .next()
                    .and_then(|word| finite_float(word.as_bytes()))
                    .filter(|value| *value >= 0.0);
                let tolerance =
                    tolerance.ok_or(format!("`{flag}` needs a number after it, such as 1e-6"))?;
                if slots
                    .iter_mut()
                    .any(|slot| slot.replace(tolerance).is_some())
                {
                    return Err(format!(
                        "`{flag}` sets a tolerance that is already set; give each only once"
                    ));
                }
                Ok(())
            };
            match flag {
                "case_sensitive" => flags.case_sensitive = true,
                "space_change_sensitive" => flags.space_change_sensitive = true,
                "float_tolerance" => {
                    set_tolerance(&mut [&mut flags.absolute, &mut flags.relative])?
                }
                "float_absolute_tolerance" => set_tolerance(&mut [&mut flags.absolute])?,
                "float_relative_tolerance" => set_tolerance(&mut [&mut flags.relative])?,
                _ => {
                    let nearest = crate::text::nearest(flag, FLAGS).unwrap_or_default();
                    return Err(format!("unknown flag `{flag}`; did you mean `{nearest}`?"));
                }
            }
        }
        Ok(flags)
    }
}

impl fmt::Display for IcpcFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [
            self.case_sensitive.then(|| "case_sensitive".to_owned()),
            self.space_change_sensitive
                .then(|| "space_change_sensitive".to_owned()),
            self.absolute
                .map(|most| format!("float_absolute_tolerance {most:e}")),
            self.relative
                .map(|most| format!("float_relative_tolerance {most:e}")),
        ];
        f.write_str(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Comparison;

    #[test]
    fn verdicts_follow_the_specification() {
        for (flags, expected, given, verdict) in [
            ("", "Yes 1\n2\n", "yES\x0B1\x0C2", "AC"),
            ("", "é", "É", "WA"),
            ("", "a b", "a\u{A0}b", "WA"),
            ("", "1", "1.0", "WA"),
            ("case_sensitive", "Yes", "yes", "WA"),
            ("space_change_sensitive", "a b\n", "A B\n", "AC"),
            ("space_change_sensitive", "a b\n", "a b", "WA"),
            ("space_change_sensitive", "a b\n", "a\tb\n", "WA"),
            ("space_change_sensitive", "a b\n", " a b\n", "WA"),
            ("space_change_sensitive", "a b\n", "a b\r\n", "WA"),
            ("float_tolerance 0", "100 .5 5.", "1E+2 +0.50 5", "AC"),
            ("float_absolute_tolerance 0.5", "2", "2.5", "AC"),
            ("float_absolute_tolerance 0.5", "200", "201", "WA"),
            ("float_relative_tolerance 0.5", "-200", "-300", "AC"),
            ("float_relative_tolerance 0.5", "0", "0.1", "WA"),
            (
                "float_relative_tolerance 0.1 float_absolute_tolerance 0.5",
                "0 100",
                "0.4 109",
                "AC",
            ),
            ("float_tolerance 1", "16", "0x10", "WA"),
            ("float_tolerance 1", "1", "nan", "WA"),
            ("float_tolerance 1", "1", "1e", "WA"),
            ("float_tolerance 1", "0", ".", "WA"),
            ("float_tolerance 1", "inf", "INF", "AC"),
            ("float_tolerance 1", "inf", "infinity", "WA"),
            ("float_tolerance 1", "1e999", "1e999", "AC"),
            ("float_tolerance 1", "1e999", "5", "WA"),
        ] {
            let comparison = Comparison::Icpc(flags.parse().unwrap());
            let got = comparison.verdict(expected.as_bytes(), given.as_bytes());
            assert_eq!(
                got.code(),
                verdict,
                "{flags}: {expected:?} against {given:?}"
            );
        }
    }

    #[test]
    fn bad_flags_are_refused() {
        for (flags, part) in [
            ("float_tolerance", "needs a number"),
            ("float_tolerance inf", "needs a number"),
            ("float_tolerance -1", "needs a number"),
            ("float_tolerance 1 float_tolerance 1", "already set"),
            (
                "float_relative_tolerance 1 float_tolerance 1",
                "already set",
            ),
            (
                "float_tolerance 1 float_absolute_tolerance 1",
                "already set",
            ),
            ("case_sensitve", "`case_sensitive`"),
        ] {
            assert!(
                flags.parse::<IcpcFlags>().unwrap_err().contains(part),
                "{flags}"
            );
        }
    }
}
