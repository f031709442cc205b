//! Remembers which of the teacher's checkers and interactors keep failing, so that trying them again
//! does not use up the workers.
//!
//! A student's output can make a sound checker hang. One student's hangs therefore hold back only
//! that student's runs, and it takes several students to hold back the whole class's. Nothing here is
//! stored, so a restart tries everything again.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use crate::model::{Digest, StudentId};

/// A student's runs are held back after the tool has hung on this many of them in a row.
const HANGS_FOR_ONE_STUDENT: u32 = 2;
/// Everyone's runs are held back after the tool has hung for this many students in a row.
const STUDENTS_FOR_THE_CLASS: usize = 3;
const FIRST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_secs(16 * 60);

/// The cause that is given for the judge error of a run that is held back.
pub const HELD_BACK: &str = "the checker or interactor ran out of time several times in a row, so it \
    is held back for a few minutes, and will then be tried again. Look for an endless loop in it, or \
    for a read that never ends";

/// One run of a teacher's program for a student.
pub struct ToolRun {
    /// The digest of the teacher's program.
    pub tool: Digest,
    pub student: StudentId,
    pub is_first_try: bool,
}

#[derive(Default)]
pub struct FailingTools {
    hangs: HashMap<Digest, Hangs>,
    /// For each run that has had its second try, the pause before it may be made again.
    retries: HashMap<Digest, Pause>,
}

/// What is known of one tool's hangs.
#[derive(Default)]
struct Hangs {
    /// The students on whose new work the tool has hung since it last ended in time.
    students_in_a_row: HashSet<StudentId>,
    class_pause: Pause,
    /// For each student, the number of hangs in a row, and the pause that they have led to.
    by_student: HashMap<StudentId, (u32, Pause)>,
}

/// A pause that is twice as long each time that it begins.
#[derive(Clone, Copy, Default)]
struct Pause(Option<(Instant, Duration)>);

impl FailingTools {
    pub fn is_held_back(&self, run: &ToolRun, now: Instant) -> bool {
        self.hangs.get(&run.tool).is_some_and(|hangs| {
            let own = hangs.by_student.get(&run.student);
            hangs.class_pause.is_on(now) || own.is_some_and(|(_, pause)| pause.is_on(now))
        })
    }

    /// Whether it is time to repeat a run whose tool has failed twice.
    pub fn is_retry_due(&self, key: Digest, now: Instant) -> bool {
        self.retries.get(&key).is_none_or(|pause| !pause.is_on(now))
    }

    /// Starts the pause before a run may be repeated.
    pub fn note_retry(&mut self, key: Digest, now: Instant) {
        self.retries.entry(key).or_default().begin(now);
    }

    pub fn note_hang(&mut self, run: &ToolRun, now: Instant) {
        let hangs = self.hangs.entry(run.tool).or_default();
        let (count, pause) = hangs.by_student.entry(run.student.clone()).or_default();
        *count += 1;
        if *count >= HANGS_FOR_ONE_STUDENT {
            pause.begin(now);
        }
        // Work that is known to hang the tool says nothing new about other students' work.
        if run.is_first_try {
            hangs.students_in_a_row.insert(run.student.clone());
            if hangs.students_in_a_row.len() >= STUDENTS_FOR_THE_CLASS {
                hangs.class_pause.begin(now);
            }
        }
    }

    pub fn note_end_in_time(&mut self, run: &ToolRun) {
        if let Some(hangs) = self.hangs.get_mut(&run.tool) {
            hangs.students_in_a_row.clear();
            hangs.class_pause = Pause::default();
            hangs.by_student.remove(&run.student);
        }
    }
}

impl Pause {
    fn is_on(self, now: Instant) -> bool {
        self.0.is_some_and(|(began, length)| now < began + length)
    }

    /// Does nothing if the pause is already on.
    fn begin(&mut self, now: Instant) {
        if !self.is_on(now) {
            let length = self.0.map_or(FIRST_PAUSE, |(_, last)| 2 * last);
            self.0 = Some((now, length.min(LONGEST_PAUSE)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_for(student: &str) -> ToolRun {
        ToolRun {
            tool: Digest::of(b"checker"),
            student: StudentId::new(student),
            is_first_try: true,
        }
    }

    #[test]
    fn one_students_hangs_hold_back_nobody_else() {
        let mut tools = FailingTools::default();
        let now = Instant::now();
        tools.note_hang(&run_for("ann"), now);
        assert!(!tools.is_held_back(&run_for("ann"), now));
        (0..9).for_each(|_| tools.note_hang(&run_for("ann"), now));
        assert!(tools.is_held_back(&run_for("ann"), now));
        assert!(!tools.is_held_back(&run_for("bob"), now));
        assert!(!tools.is_held_back(&run_for("ann"), now + FIRST_PAUSE));
    }

    #[test]
    fn a_tool_that_hangs_for_everyone_is_held_back_for_longer_each_time() {
        let mut tools = FailingTools::default();
        let start = Instant::now();
        for student in ["ann", "bob", "cho", "dan"] {
            tools.note_hang(&run_for(student), start);
        }
        let is_held = |tools: &FailingTools, pauses| {
            tools.is_held_back(&run_for("eve"), start + FIRST_PAUSE * pauses)
        };
        assert!(is_held(&tools, 0) && !is_held(&tools, 1));
        tools.note_hang(&run_for("fay"), start + FIRST_PAUSE);
        assert!(is_held(&tools, 2) && !is_held(&tools, 3));
        tools.note_end_in_time(&run_for("gus"));
        assert!(!is_held(&tools, 2));
    }

    #[test]
    fn retries_of_known_hangs_do_not_hold_back_the_class() {
        let mut tools = FailingTools::default();
        let now = Instant::now();
        for student in ["ann", "bob", "cho"] {
            let retry = ToolRun {
                is_first_try: false,
                ..run_for(student)
            };
            tools.note_hang(&retry, now);
        }
        assert!(!tools.is_held_back(&run_for("dan"), now));
    }
}
