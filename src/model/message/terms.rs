//! Messages that tell a student how their score was worked out.

use serde::{Deserialize, Serialize};

use super::{Names, messages};
use crate::locale::Locale;
use crate::model::{Moment, Period, Points, ProblemId};
use crate::text;

messages! {
    /// A rule that held for one student on one problem.
    pub enum Term {
        Deadline { at: Moment, is_extension: bool } => |locale| {
            locale.say(if *is_extension { "term-extended-deadline" } else { "term-deadline" }).with("time", at)
        },
        LateEarnsNothing => "term-late-earns-nothing",
        LateLoses { percent: Points } => "term-late-loses",
        LateLosesPerDay { percent: Points } => "term-late-loses-per-day",
        Grace { period: Period } => "term-grace",
        Cutoff { time: Moment } => "term-cutoff",
        SlipDaysLeft { left: u32, budget: u32 } => "term-slip-days-left",
        MostSlipDays { days: u32 } => "term-most-slip-days",
        /// Shows how late work came to its score.
        LateSum { earned: Points, cost: LateCost, points: Points } => |locale| {
            locale.say("term-late-sum").with("earned", earned).with("cost", cost.words(locale)).with("points", points)
        },
        /// Says what a hand-in would cost now.
        CostOfHandingIn(cost: LateCost) => |locale| {
            let sentence = locale.say("term-cost-now").with("cost", cost.words(locale));
            match &cost.takes_days_from {
                Some(other) => format!("{sentence} {}", locale.say("term-takes-days-from").with("problem", other)),
                None => sentence.to_string(),
            }
        },
        BestCounts => "term-best-counts",
        NotStarted { duration: Period } => "term-not-started",
        Started { time: Moment, duration: Period } => "term-started",
        Excused => "term-excused",
        LateWaived => "term-late-waived",
        AttemptLimit { attempts: u32, is_personal: bool } => |locale| {
            locale.say(if *is_personal { "term-own-limit" } else { "term-limit" }).with("attempts", attempts)
        },
        /// The work earns more without the student's extension, so it is scored by this deadline.
        ScoredByEarlierDeadline { time: Moment } => "term-scored-by-earlier-deadline",
        /// The work earns more without the student's extra attempts, so it is scored by this limit.
        ScoredByLowerLimit { attempts: u32 } => "term-scored-by-lower-limit",
        /// Names the files of the program that counts. `command` is empty if the language is not
        /// compiled.
        Program { entry: String, others: Names, command: String } => |locale| {
            let id = if others.shown.is_empty() { "term-program" } else { "term-program-with-others" };
            let program = locale.say(id).with("entry", entry).with("others", others);
            if command.is_empty() {
                program
            } else {
                locale.say("term-built-with").with("program", program).with("command", command)
            }
        },
        FreeCompileErrors => "term-free-compile-errors",
        AllOrNothing => "term-all-or-nothing",
        SharedWithTeam => "term-team",
        Comment(comment: String) => |locale| {
            locale.say("term-comment").with("comment", text::joined(comment.lines().map(str::trim), " "))
        },
        /// A settled score was changed.
        ScoreChanged { time: Moment, before: Points, after: Points } => "term-score-changed",
        /// A change is waiting for the teacher, so the verdicts may not add up to the score.
        ScoreHeld { points: Points } => "term-score-held",
        /// The problem cannot be graded for now, so the last score on record is shown.
        ScoreKept { points: Points } => "term-score-kept",
        ScoreReplaced { points: Points, earned: Points } => "term-score-replaced",
    }
}

/// What lateness costs one piece of work.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LateCost {
    /// The days after the student's deadline, before slip days are taken off.
    pub days: u32,
    pub slip_days: u32,
    pub percent_off: Points,
    /// A problem with a later deadline, which would lose a slip day to this work.
    pub takes_days_from: Option<ProblemId>,
}

impl LateCost {
    /// For example, "2 days late, 1 slip day spent, 10% off".
    fn words(&self, locale: Locale) -> String {
        let parts = [
            Some(locale.say("cost-days-late").with("days", self.days)),
            (self.slip_days > 0).then(|| locale.say("cost-slip-days").with("days", self.slip_days)),
            Some(
                locale
                    .say("cost-percent-off")
                    .with("percent", self.percent_off),
            ),
        ];
        text::joined(parts.into_iter().flatten(), ", ")
    }
}
