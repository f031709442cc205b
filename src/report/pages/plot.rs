//! Lays out the bar charts of the figures page.
//!
//! Positions across a chart are percentages, and positions down it are pixels. A chart therefore
//! fits any screen, while its labels keep their size.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::report::figures::{BANDS, Figures, HandIn};
use crate::text::count;

/// The distance from the top of a chart to its baseline, and the height of the tallest bar.
pub const BASELINE: usize = 160;
const TALLEST: usize = 140;
const MAX_TIME_BARS: i64 = 48;
const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

pub struct Plot {
    pub caption: String,
    pub bars: Vec<PlotBar>,
    pub ticks: Vec<Tick>,
    /// Whether each bar has its number above it. Otherwise the chart has lines to read them by.
    pub has_numbers: bool,
    /// The number at the top line. It is even, so that the middle line has a whole number too.
    top: usize,
}

pub struct PlotBar {
    pub title: String,
    pub number: usize,
    /// How many of `number` are late. They are drawn on top, in another style.
    pub late: usize,
}

/// A label under a chart.
pub struct Tick {
    pub percent: f64,
    pub label: String,
}

impl Plot {
    pub fn of_scores(figures: &Figures) -> Self {
        let bars = figures.bands.iter().enumerate().map(|(band, students)| {
            let range = match band * 10 {
                100 => "Full marks".into(),
                from => format!("From {from}% to under {}%", from + 10),
            };
            PlotBar {
                title: format!("{range}: {}", count(*students, "student")),
                number: *students,
                late: 0,
            }
        });
        let ticks = (0..BANDS).step_by(2).map(|band| Tick {
            percent: middle(band, BANDS),
            label: format!("{}%", band * 10),
        });
        let caption = "Students by score. The first bar is under 10%, and the last is full marks.";
        Self {
            has_numbers: true,
            ..Self::new(caption.into(), bars.collect(), ticks.collect())
        }
    }

    /// Counts the hand-ins in equal periods on the clock of `zone`. `None` if there are none.
    pub fn of_hand_ins(hand_ins: &[HandIn], zone: &TimeZone) -> Option<Self> {
        let on_clock = |it: &HandIn| it.at.as_second() + i64::from(zone.to_offset(it.at).seconds());
        let first = hand_ins.iter().map(on_clock).min()?;
        let last = hand_ins.iter().map(on_clock).max()?;
        let period = period_for(last - first);
        // A few empty periods keep a single bar from filling the chart.
        let end = last.div_euclid(period) + 1;
        let start = first.div_euclid(period).min(end - MAX_TIME_BARS / 4);
        let mut counts = vec![(0, 0); (end - start) as usize];
        for hand_in in hand_ins {
            let (all, late) = &mut counts[(on_clock(hand_in).div_euclid(period) - start) as usize];
            *all += 1;
            *late += usize::from(hand_in.is_late);
        }
        let format = match period {
            ..DAY => "%b %-d %H:%M",
            _ if last - first < 365 * DAY => "%b %-d",
            _ => "%Y-%m-%d",
        };
        let label = |bar: usize| {
            let time = Timestamp::from_second((start + bar as i64) * period).unwrap_or_default();
            time.strftime(format).to_string()
        };
        let bars = counts.iter().enumerate().map(|(bar, (all, late))| PlotBar {
            title: format!(
                "From {}: {}, {late} late",
                label(bar),
                count(*all, "hand-in")
            ),
            number: *all,
            late: *late,
        });
        let ticks = [1, 4, 7]
            .map(|eighths| counts.len() * eighths / 8)
            .map(|bar| Tick {
                percent: middle(bar, counts.len()),
                label: label(bar),
            });
        let length = match period {
            ..HOUR => count((period / MINUTE) as usize, "minute"),
            HOUR..DAY => count((period / HOUR) as usize, "hour"),
            _ => count((period / DAY) as usize, "day"),
        };
        let caption = format!(
            "{} in all. Each bar covers {length}. Times are in {}.",
            count(hand_ins.len(), "hand-in"),
            zone.iana_name().unwrap_or("the server's time zone")
        );
        Some(Self::new(caption, bars.collect(), ticks.into()))
    }

    fn new(caption: String, bars: Vec<PlotBar>, ticks: Vec<Tick>) -> Self {
        let most = bars.iter().map(|bar| bar.number).max().unwrap_or(0);
        Self {
            caption,
            bars,
            ticks,
            has_numbers: false,
            top: most.max(1).next_multiple_of(2),
        }
    }

    /// The numbers that get a line across the chart.
    pub fn lines(&self) -> [usize; 3] {
        [0, self.top / 2, self.top]
    }

    /// How tall a bar for this number is. Any number but zero is tall enough to see.
    pub fn height(&self, number: &usize) -> usize {
        (number * TALLEST / self.top).max(2 * usize::from(*number > 0))
    }

    pub fn y(&self, number: &usize) -> usize {
        BASELINE - self.height(number)
    }

    pub fn middle(&self, bar: &usize) -> f64 {
        middle(*bar, self.bars.len())
    }

    pub fn bar_width(&self) -> f64 {
        80.0 / self.bars.len() as f64
    }
}

fn middle(bar: usize, bars: usize) -> f64 {
    100.0 * (bar as f64 + 0.5) / bars as f64
}

/// Picks the shortest round period, in seconds, that covers `span` with few enough bars.
fn period_for(span: i64) -> i64 {
    // The first and the last bar may each be only partly used.
    let shortest = span / (MAX_TIME_BARS - 1) + 1;
    [1, 5, 15, 30, 60, 180, 360, 720]
        .map(|minutes| minutes * MINUTE)
        .into_iter()
        .find(|period| *period >= shortest)
        .unwrap_or((shortest + DAY - 1) / DAY * DAY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_span_of_time_fits_and_keeps_every_hand_in() {
        let now = 1_800_000_123;
        for span in [0, 59, 47 * MINUTE, 47 * HOUR, 100 * DAY, 2 * now] {
            let hand_ins = [(now - span, false), (now, true)].map(|(second, is_late)| HandIn {
                at: Timestamp::from_second(second).unwrap(),
                is_late,
            });
            let bars = Plot::of_hand_ins(&hand_ins, &TimeZone::UTC).unwrap().bars;
            assert!(bars.len() <= MAX_TIME_BARS as usize, "{span}");
            assert_eq!(bars.iter().map(|bar| bar.number).sum::<usize>(), 2);
            assert_eq!(bars.last().unwrap().late, 1);
        }
    }

    #[test]
    fn a_day_ends_at_midnight_on_the_courses_clock() {
        let hand_ins = [
            "2027-03-01T14:59:00Z",
            "2027-03-01T15:01:00Z",
            "2027-04-01T00:00:00Z",
        ];
        let hand_ins = hand_ins.map(|at| HandIn {
            at: at.parse().unwrap(),
            is_late: false,
        });
        let plot = Plot::of_hand_ins(&hand_ins, &TimeZone::fixed(jiff::tz::offset(9))).unwrap();
        assert_eq!(plot.bars[0].title, "From Mar 1: 1 hand-in, 0 late");
        assert_eq!(plot.bars[1].title, "From Mar 2: 1 hand-in, 0 late");
    }
}
