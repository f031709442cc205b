//! Moves the dates in a settings file, and keeps each in the form in which it was written.

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use super::outline::{self, Content, Item, Lines};
use crate::config::{Document, Time};
use crate::model::{Moment, Notice, Period};

const DATE_KEYS: [&str; 2] = ["opens", "deadline"];

/// How far the dates move, and on whose clock.
pub struct Shift {
    pub period: Period,
    pub zone: Option<TimeZone>,
}

/// A settings file whose dates have been moved.
pub struct Shifted {
    pub text: String,
    pub dates: usize,
}

impl Shift {
    /// Moves every date in the document, except those under the tables `skipped`.
    pub fn apply(&self, document: &Document, skipped: &[&[&str]]) -> Result<Shifted, Notice> {
        let text = document.text();
        let mut edits = Vec::new();
        for item in outline::items(text) {
            if !is_date(&item) || skipped.iter().any(|keys| item.is_under(keys)) {
                continue;
            }
            let source = &text[item.value_span.clone()];
            let written = item.text().unwrap_or(source);
            let fault = |message| document.error_at(item.span.clone(), message);
            let old = Time::parse(written).ok_or_else(|| {
                fault("this date cannot be moved; write a date, a time and an offset from UTC, such as 2027-03-01T23:59:00+09:00")
            })?;
            let new = rewritten(written, old.0, self.moved(old.0)).ok_or_else(|| {
                fault("this date cannot be moved that far; write an earlier one, or remove it")
            })?;
            let replacement = if source.contains(written) {
                source.replacen(written, &new, 1)
            } else {
                format!("\"{new}\"")
            };
            edits.push((item.value_span, replacement));
        }
        Ok(Shifted {
            dates: edits.len(),
            text: outline::edited(text, edits),
        })
    }

    /// A date that was written with the zone's offset gets the zone's offset on the new day. A date
    /// that was written with another offset, such as `Z`, keeps that offset.
    fn moved(&self, old: Moment) -> Moment {
        let new = self.period.after(old, self.zone.as_ref());
        if old.shown_in(self.zone.as_ref()).offset_seconds == old.offset_seconds {
            Moment {
                is_course_time: old.is_course_time,
                ..new
            }
        } else {
            old.in_same_zone(new.at)
        }
    }
}

/// The lines, counted from 1, of the dates that are before `now`.
pub fn past_lines(text: &str, now: Timestamp) -> Vec<usize> {
    let lines = Lines::of(text);
    let past = outline::items(text)
        .into_iter()
        .filter(is_date)
        .filter(|item| {
            let written = item.text().unwrap_or(&text[item.value_span.clone()]);
            Time::parse(written).is_some_and(|time| time.0.at < now)
        });
    past.map(|item| lines.index_at(item.span.start) + 1)
        .collect()
}

/// Whether the item should hold a date. A table, such as a set that is called `deadline`, does not.
fn is_date(item: &Item) -> bool {
    !matches!(item.content, Content::Heading | Content::InlineTable)
        && item
            .keys
            .last()
            .is_some_and(|key| DATE_KEYS.contains(&key.as_str()))
}

/// Writes `new` in the form of `written`, which is the text of `old`. Only the digits are replaced,
/// so the separators and any fraction of a second stay. Returns `None` if the result would not be
/// read as `new`, as happens past the year 9999.
fn rewritten(written: &str, old: Moment, new: Moment) -> Option<String> {
    if new == old {
        return Some(written.to_owned());
    }
    let time_start = written.find(['T', 't', ' '])?;
    let (clock, rest) =
        written.split_at(time_start + written[time_start..].find(['Z', 'z', '+', '-'])?);
    let (offset, annotation) = rest.split_at(rest.find('[').unwrap_or(rest.len()));
    let zone = TimeZone::fixed(Offset::from_seconds(new.offset_seconds).ok()?);
    let local = new.at.to_zoned_datetime(zone);

    let digits = local.strftime("%Y%m%d%H%M%S").to_string();
    let mut digits = digits.chars();
    let mut result: String = clock
        .chars()
        .map(|sign| {
            if sign.is_ascii_digit() {
                digits.next().unwrap_or(sign)
            } else {
                sign
            }
        })
        .collect();
    // The seconds, or the minutes too, were left out. They are added if they are no longer zero.
    let colon = if clock.contains('-') { ":" } else { "" };
    let mut unwritten = digits.as_str();
    while unwritten.contains(|digit| digit != '0') {
        let (pair, later) = unwritten.split_at_checked(2)?;
        result = result + colon + pair;
        unwritten = later;
    }
    if new.offset_seconds == old.offset_seconds {
        result += offset;
    } else {
        result += &local.strftime("%:z").to_string().replace(':', colon);
    }
    result += annotation;
    (new.at < Timestamp::MAX && Time::parse(&result)?.0 == new).then_some(result)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ShownPath;

    fn shifted(value: &str, period: &str, zone: Option<TimeZone>) -> Result<String, Notice> {
        let text = format!("deadline = {value}");
        let document = Document::new(
            ShownPath::new("problem.toml"),
            text.as_bytes(),
            Default::default(),
        )?;
        let shift = Shift {
            period: period.parse().unwrap(),
            zone,
        };
        Ok(shift.apply(&document, &[])?.text.replace("deadline = ", ""))
    }

    #[test]
    fn a_date_keeps_its_written_form() {
        for (old, period, new) in [
            ("2020-03-01T00:00:00Z", "52w", "2021-02-28T00:00:00Z"),
            (
                "2020-03-01 23:59:00.50+09:00 # Sunday",
                "1d",
                "2020-03-02 23:59:00.50+09:00 # Sunday",
            ),
            ("2020-03-01t23:59z", "1m", "2020-03-02t00:00z"),
            ("2020-03-01T23:59+00:00", "30s", "2020-03-01T23:59:30+00:00"),
            ("'2020-03-01 23:59-05'", "1w", "'2020-03-08 23:59-05'"),
            (
                "\"20200301T2359+0900[Asia/Seoul]\"",
                "1d",
                "\"20200302T2359+0900[Asia/Seoul]\"",
            ),
            ("\"2020-03-01\\u005400:00Z\"", "1d", "\"2020-03-02T00:00Z\""),
        ] {
            assert_eq!(shifted(old, period, None).unwrap(), new);
        }
    }

    #[test]
    fn in_a_zone_a_date_keeps_its_time_on_the_clock() {
        for (old, period, new) in [
            (
                "2026-10-01T20:00:00-04:00",
                "9w",
                "2026-12-03T20:00:00-05:00",
            ),
            ("2026-10-02T00:00:00Z", "9w", "2026-12-04T01:00:00Z"),
            (
                "2026-10-31T20:00:00-04:00",
                "24h",
                "2026-11-01T19:00:00-05:00",
            ),
        ] {
            let new_york = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").ok();
            assert_eq!(shifted(old, period, new_york).unwrap(), new);
        }
    }

    #[test]
    fn what_cannot_be_moved_is_refused_with_its_line() {
        for value in [
            "'soon'",
            "7",
            "2020-03-01",
            "2020-03-01T00:00:00",
            "9999-06-01T00:00:00Z",
        ] {
            assert_eq!(
                shifted(value, "52w", None).unwrap_err().place(),
                "problem.toml:1"
            );
        }
    }
}
