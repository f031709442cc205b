//! Messages that tell a student how their score was worked out.

use super::{Names, messages};
use crate::model::{Moment, Points};
use crate::text;

messages! {
    /// A rule that held for one student on one problem.
    pub enum Term {
        Deadline { at: Moment, is_extension: bool } => |locale| {
            locale.say(if *is_extension { "term-extended-deadline" } else { "term-deadline" }).with("time", at)
        },
        LateEarnsNothing => "term-late-earns-nothing",
        LateLoses { percent: Points } => "term-late-loses",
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
