//! The terms as the teacher writes them. The same keys may stand in three layers: a problem's own
//! `problem.toml`, its set, and `[defaults]`. For each key, the nearest layer that has it wins.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::parse::Document;
use super::values::Time;
use super::{Accepts, Feedback};
use crate::grading::{Counts, LateWork};
use crate::model::{Message, Moment, Notice, Period, SetId, ShownPath};
use crate::names::{TeamColumn, label_key};

/// Defines a struct for a TOML table that has the given keys and also the keys of the terms. Serde's
/// `flatten` would do the same, but it loses line numbers and cannot refuse unknown keys.
macro_rules! table_with_terms {
    ($(#[$attribute:meta])* struct $name:ident { $($field:ident: $kind:ty,)* }) => {
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        $(#[$attribute])*
        pub(super) struct $name {
            $($field: $kind,)*
            opens: Option<Spanned<values::Time>>,
            deadline: Option<Spanned<values::Time>>,
            late_penalty: Option<Spanned<values::Number<1>>>,
            late_penalty_per_day: Option<Spanned<values::Number<1>>>,
            grace: Option<Spanned<values::Length>>,
            cutoff: Option<Spanned<values::Length>>,
            max_slip_days: Option<Spanned<values::WholeNumber<0, 365>>>,
            duration: Option<Spanned<values::Length>>,
            counts: Option<Spanned<crate::grading::Counts>>,
            max_attempts: Option<Spanned<values::WholeNumber<1, 1_000_000>>>,
            free_compile_errors: Option<Spanned<bool>>,
            points: Option<Spanned<values::Number<1_000_000>>>,
            feedback: Option<Spanned<super::Feedback>>,
            accepts: Option<Spanned<super::Accepts>>,
            teams: Option<Spanned<values::Teams>>,
            sections: BTreeMap<Spanned<String>, layers::RawSection>,
        }

        impl $name {
            /// Checks the table's terms, and notes the line of each.
            fn layer(&self, place: layers::Place, document: &Document) -> Result<Layer, Notice> {
                use crate::grading::LateWork;
                let reader = layers::Reader::new(place, document);
                let flat = reader.value(&self.late_penalty, |it| LateWork::Penalty(it.get()));
                let daily = reader.value(&self.late_penalty_per_day, |it| LateWork::PerDay(it.get()));
                Layer {
                    opens: reader.value(&self.opens, |it| it.0),
                    deadline: reader.value(&self.deadline, |it| it.0),
                    late_work: layers::one_late_rule(flat, daily)?,
                    grace: reader.value(&self.grace, |it| it.0),
                    cutoff: reader.value(&self.cutoff, |it| it.0),
                    max_slip_days: reader.value(&self.max_slip_days, |it| it.get() as u32),
                    duration: reader.value(&self.duration, |it| it.0),
                    counts: reader.value(&self.counts, |it| *it),
                    max_attempts: reader.value(&self.max_attempts, |it| it.get() as u32),
                    free_compile_errors: reader.value(&self.free_compile_errors, |it| *it),
                    points: reader.value(&self.points, |it| it.get()),
                    feedback: reader.value(&self.feedback, |it| *it),
                    accepts: reader.value(&self.accepts, |it| *it),
                    teams: reader.value(&self.teams, |it| it.0.clone()),
                    sections: reader.sections(&self.sections)?,
                }
                .checked()
            }
        }
    };
}
pub(super) use table_with_terms;

/// The terms of one layer, or of several layers combined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    pub opens: Option<Written<Moment>>,
    pub deadline: Option<Written<Moment>>,
    pub late_work: Option<Written<LateWork>>,
    pub grace: Option<Written<Period>>,
    pub cutoff: Option<Written<Period>>,
    pub max_slip_days: Option<Written<u32>>,
    /// How long each student has from their own start. A problem with this is a timed problem.
    pub duration: Option<Written<Period>>,
    pub counts: Option<Written<Counts>>,
    pub max_attempts: Option<Written<u32>>,
    pub free_compile_errors: Option<Written<bool>>,
    pub points: Option<Written<f64>>,
    pub feedback: Option<Written<Feedback>>,
    pub accepts: Option<Written<Accepts>>,
    /// The inner `None` stands for `teams = false`.
    pub teams: Option<Written<Option<TeamColumn>>>,
    pub sections: Vec<Section>,
}

/// One `[sections.NAME]` table, which gives a section of the class its own times.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub name: Written<String>,
    pub opens: Option<Written<Moment>>,
    pub deadline: Option<Written<Moment>>,
}

/// A value, and where the teacher wrote it.
#[derive(Clone, PartialEq)]
pub struct Written<T> {
    pub value: T,
    pub source: Source,
}

/// A line of a settings file.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub place: Place,
    pub path: Arc<ShownPath>,
    pub line: usize,
}

/// One of the three layers.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Problem,
    Set(SetId),
    Defaults,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [sections.NAME] table")]
pub(super) struct RawSection {
    opens: Option<Spanned<Time>>,
    deadline: Option<Spanned<Time>>,
}

/// The value of a key, if any layer has the key.
pub fn value<T: Clone>(written: &Option<Written<T>>) -> Option<T> {
    written.as_ref().map(|written| written.value.clone())
}

impl Layer {
    /// Fills in each key that this layer lacks from a `farther` one.
    ///
    /// A time that this layer sets for the whole class also wins over the farther layer's times for
    /// sections. So a problem that is due a week after the rest of its set is due then for everyone.
    pub fn over(self, farther: &Self) -> Self {
        let farther = farther.clone();
        let mut sections = self.sections;
        for mut inherited in farther.sections {
            inherited.opens.take_if(|_| self.opens.is_some());
            inherited.deadline.take_if(|_| self.deadline.is_some());
            match sections
                .iter_mut()
                .find(|own| own.is(&inherited.name.value))
            {
                Some(own) => {
                    own.opens = own.opens.take().or(inherited.opens);
                    own.deadline = own.deadline.take().or(inherited.deadline);
                }
                None => sections.push(inherited),
            }
        }
        Self {
            opens: self.opens.or(farther.opens),
            deadline: self.deadline.or(farther.deadline),
            late_work: self.late_work.or(farther.late_work),
            grace: self.grace.or(farther.grace),
            cutoff: self.cutoff.or(farther.cutoff),
            max_slip_days: self.max_slip_days.or(farther.max_slip_days),
            duration: self.duration.or(farther.duration),
            counts: self.counts.or(farther.counts),
            max_attempts: self.max_attempts.or(farther.max_attempts),
            free_compile_errors: self.free_compile_errors.or(farther.free_compile_errors),
            points: self.points.or(farther.points),
            feedback: self.feedback.or(farther.feedback),
            accepts: self.accepts.or(farther.accepts),
            teams: self.teams.or(farther.teams),
            sections,
        }
    }

    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.is(name))
    }

    /// When the problem opens for a student in `section`.
    pub fn opens_for<'a>(&'a self, section: Option<&'a Section>) -> Option<&'a Written<Moment>> {
        section
            .and_then(|it| it.opens.as_ref())
            .or(self.opens.as_ref())
    }

    /// The deadline of a student in `section`, unless they are given their own.
    pub fn deadline_for<'a>(&'a self, section: Option<&'a Section>) -> Option<&'a Written<Moment>> {
        section
            .and_then(|it| it.deadline.as_ref())
            .or(self.deadline.as_ref())
    }

    /// The opening time of the class, and then that of each section. `None` means at once.
    pub fn openings(&self) -> impl Iterator<Item = Option<Moment>> {
        self.audiences()
            .map(|section| Some(self.opens_for(section)?.value))
    }

    /// The students who are in no listed section, and then each listed section.
    fn audiences(&self) -> impl Iterator<Item = Option<&Section>> {
        [None].into_iter().chain(self.sections.iter().map(Some))
    }

    /// Refuses rules that contradict each other.
    pub(super) fn checked(self) -> Result<Self, Notice> {
        for section in self.audiences() {
            if let Some((opens, deadline)) = self.opens_for(section).zip(self.deadline_for(section))
                && opens.value.at >= deadline.value.at
            {
                return Err(opens.source.error(format!(
                    "`opens` must come before the `deadline` at {}, or all work would be late. \
                     Move one of the two",
                    deadline.source.file_and_line()
                )));
            }
        }
        if let Some((grace, cutoff)) = self.grace.as_ref().zip(self.cutoff.as_ref())
            && grace.value > cutoff.value
        {
            return Err(cutoff.source.error(format!(
                "this `cutoff` is shorter than the `grace` at {}, so some work would be both on \
                 time and too late. Lengthen the cutoff, or shorten the grace",
                grace.source.file_and_line()
            )));
        }
        match &self.duration {
            Some(duration) if duration.value.nominal_seconds() == 0 => Err(duration.source.error(
                "`duration` must be above 0. For a problem that is not timed, remove this line",
            )),
            _ => Ok(self),
        }
    }
}

pub(super) fn one_late_rule(
    flat: Option<Written<LateWork>>,
    daily: Option<Written<LateWork>>,
) -> Result<Option<Written<LateWork>>, Notice> {
    match (flat, daily) {
        (Some(_), Some(daily)) => Err(daily.source.error(
            "`late_penalty_per_day` and `late_penalty` are two forms of one rule; remove one of them",
        )),
        (flat, daily) => Ok(flat.or(daily)),
    }
}

impl Section {
    fn is(&self, name: &str) -> bool {
        label_key(&self.name.value) == label_key(name)
    }
}

impl Source {
    pub fn error(&self, message: impl Into<Message>) -> Notice {
        Notice::error((*self.path).clone(), message).at_line(self.line)
    }

    pub fn warning(&self, message: impl Into<Message>) -> Notice {
        Notice::warning((*self.path).clone(), message).at_line(self.line)
    }

    fn file_and_line(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file_and_line())?;
        match &self.place {
            Place::Problem => Ok(()),
            Place::Set(set) => write!(f, ", [sets.{set}]"),
            Place::Defaults => f.write_str(", [defaults]"),
        }
    }
}

/// Shows the value alone. The ledger hashes this text to detect a change of terms, and moving a line
/// is no change.
impl<T: fmt::Debug> fmt::Debug for Written<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// Turns the values of one table into [`Written`] values.
pub(super) struct Reader<'a> {
    place: Place,
    path: Arc<ShownPath>,
    document: &'a Document,
}

impl<'a> Reader<'a> {
    pub fn new(place: Place, document: &'a Document) -> Self {
        Self {
            place,
            path: document.path().clone().into(),
            document,
        }
    }

    pub fn value<Raw, T>(
        &self,
        raw: &Option<Spanned<Raw>>,
        convert: impl FnOnce(&Raw) -> T,
    ) -> Option<Written<T>> {
        raw.as_ref().map(|raw| self.written(raw, convert))
    }

    pub fn written<Raw, T>(
        &self,
        raw: &Spanned<Raw>,
        convert: impl FnOnce(&Raw) -> T,
    ) -> Written<T> {
        Written {
            value: convert(raw.get_ref()),
            source: Source {
                place: self.place.clone(),
                path: self.path.clone(),
                line: self.document.line_at(raw.span().start),
            },
        }
    }

    pub fn sections(
        &self,
        raw: &BTreeMap<Spanned<String>, RawSection>,
    ) -> Result<Vec<Section>, Notice> {
        let sections = raw.iter().map(|(name, raw)| {
            let section = Section {
                name: self.written(name, String::clone),
                opens: self.value(&raw.opens, |it| it.0),
                deadline: self.value(&raw.deadline, |it| it.0),
            };
            if section.opens.is_none() && section.deadline.is_none() {
                let message = "this table sets nothing; give the section a `deadline` or `opens`";
                return Err(section.name.source.error(message));
            }
            Ok(section)
        });
        sections.collect()
    }
}
