//! A random test that plays a school term against the running daemon, with submissions, uploads,
//! edits of the roster and the problems, and kills. The class has teams, sections and personal
//! cases.
//!
//! Whatever happens:
//! - Every published score is the latest one in the ledger.
//! - No change of a score is missing from the ledger.
//! - A rename changes no score.
//! - A favour (an extension or extra attempts for one student) lowers no score.
//!
//! The environment variables in `model.rs` apply here too.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;

use super::model::seeds;
use crate::support::ledger::Change;
use crate::support::{Course, Daemon, free_port, setting};

const PAST: &str = "2020-03-01T00:00:00Z";
const FUTURE: &str = "2099-03-01T00:00:00Z";
const SECTIONS: [&str; 3] = ["", "Mon", "Fri"];
const ANSWERS: [&str; 2] = ["3", "4"];

/// The points for each pair of a student and a problem, by name.
type Scores = BTreeMap<(String, String), f64>;

struct Student {
    id: String,
    section: &'static str,
    /// The index of the student's team in [`Term::team_names`].
    team: Option<usize>,
}

struct Problem {
    name: String,
    is_personal: bool,
    has_teams: bool,
    deadline: String,
    /// The index of the student who has a favour, and the settings in their `[students.<id>]`
    /// table.
    favour: Option<(usize, String)>,
}

struct Term {
    course: Course,
    daemon: Option<Daemon>,
    random: Rng,
    students: Vec<Student>,
    team_names: Vec<String>,
    problems: Vec<Problem>,
    /// What has been done so far, for the message of a failure.
    log: Vec<String>,
}

#[test]
fn every_published_score_is_in_the_ledger_and_no_rename_or_favour_lowers_one() {
    for seed in seeds(2) {
        let mut term = Term::new(seed);
        for _ in 0..setting("DROPJUDGE_MODEL_STEPS", 60) {
            term.step();
        }
        term.checked_scores();
    }
}

impl Term {
    fn new(seed: u64) -> Self {
        let course = Course::new();
        let portal = format!(
            "listen = '127.0.0.1:{}'\nuploads_per_minute = 1000",
            free_port()
        );
        course.configure(&format!(
            "[class]\nroster = 'roster.csv'\n[portal]\n{portal}\n"
        ));
        let students = ["ann", "bob", "cho", "dee", "eve"]
            .into_iter()
            .enumerate()
            .map(|(number, id)| Student {
                id: id.into(),
                section: SECTIONS[number % 3],
                team: Some(number / 2).filter(|team| *team < 2),
            });
        let kinds = [
            ("plain", false, false),
            ("shared", false, true),
            ("own", true, false),
            ("ours", true, true),
        ];
        let problems = kinds.map(|(name, is_personal, has_teams)| Problem {
            name: name.into(),
            is_personal,
            has_teams,
            deadline: FUTURE.into(),
            favour: None,
        });
        let mut term = Self {
            course,
            daemon: None,
            random: Rng::with_seed(seed),
            students: students.collect(),
            team_names: ["Otters", "Herons", "Voles"].map(String::from).into(),
            problems: problems.into(),
            log: vec![format!("seed {seed}")],
        };
        term.write_roster();
        for (number, problem) in term.problems.iter().enumerate() {
            term.write_settings(number);
            if !problem.is_personal {
                term.course
                    .put(format!("problems/{}/1.in", problem.name), &problem.name);
                term.course
                    .put(format!("problems/{}/1.ans", problem.name), ANSWERS[0]);
            }
        }
        term.daemon = Some(term.course.watch());
        term
    }

    fn step(&mut self) {
        let student = self.random.usize(..self.students.len());
        let problem = self.random.usize(..self.problems.len());
        let name = self.problems[problem].name.clone();
        let choice = self.random.u8(..32);
        self.log
            .push(format!("{choice} {} {name}", self.students[student].id));
        match choice {
            0..7 => {
                let (file, output) = self.output(student, problem);
                self.course.put(
                    format!("submissions/{}/{name}/{file}", self.students[student].id),
                    output,
                );
            }
            7..13 => {
                let (file, output) = self.output(student, problem);
                self.course
                    .link(&self.students[student].id)
                    .upload(&name, &[(file, output)])
                    .json(200);
            }
            13 if !self.problems[problem].is_personal => {
                self.course.put(
                    format!("problems/{name}/1.ans"),
                    self.random.choice(ANSWERS).unwrap(),
                );
            }
            13..16 => {
                let now = self.course.moment().to_string();
                self.problems[problem].deadline = self
                    .random
                    .choice([&now, &now, PAST, FUTURE])
                    .unwrap()
                    .into();
                self.write_settings(problem);
            }
            16 => {
                self.students[student].section = self.random.choice(SECTIONS).unwrap();
                self.write_roster();
            }
            17..19 => {
                self.students[student].team = Some(self.random.usize(..4)).filter(|team| *team < 3);
                self.write_roster();
            }
            19..22 => self.rename(student, problem),
            22..25 => self.favour(student, problem),
            25 => _ = self.course.run(&format!("freeze {name}")),
            26 => _ = self.course.run(&format!("freeze {name} --undo")),
            27 => _ = self.course.run("changes --accept"),
            28 => _ = self.course.run("export"),
            29 => _ = self.checked_scores(),
            _ => self.kill(),
        }
    }

    /// Returns the name and the content of an output to hand in. It is meant to be right two times
    /// in three.
    fn output(&mut self, student: usize, problem: usize) -> (&'static str, String) {
        let Problem {
            name, is_personal, ..
        } = &self.problems[problem];
        let is_right = self.random.u8(..3) > 0;
        if !is_personal {
            return ("1.out", ANSWERS[usize::from(!is_right)].into());
        }
        // A change of teams or a rename moves the input, so bring the results up to date before
        // reading it.
        self.course.grade();
        let input = format!(
            "results/students/{}/inputs/{name}/personal1.in",
            self.students[student].id
        );
        (
            "personal1.out",
            if is_right {
                self.course.run(&format!("solve 1941 {input}"))
            } else {
                "-1".into()
            },
        )
    }

    /// Renames a student, a team or a problem, and asserts that no score changes.
    fn rename(&mut self, student: usize, problem: usize) {
        let before = self.scores_by_position();
        let rename =
            |from: String, to: String| _ = fs::rename(self.course.path(from), self.course.path(to));
        let id = self.students[student].id.clone();
        // The judge recognises a renamed student by their folder, so a student with no folder
        // cannot be renamed.
        let has_folder = self.course.path(format!("submissions/{id}")).exists();
        match self.random.u8(..3) {
            0 if has_folder => {
                rename(format!("submissions/{id}"), format!("submissions/{id}x"));
                self.students[student].id.push('x');
                self.write_roster();
                (0..self.problems.len()).for_each(|problem| self.write_settings(problem));
            }
            1 => {
                self.team_names[student % 3].push('x');
                self.write_roster();
            }
            _ => {
                let name = &mut self.problems[problem].name;
                rename(format!("problems/{name}"), format!("problems/{name}x"));
                name.push('x');
            }
        }
        assert_eq!(
            self.scores_by_position(),
            before,
            "a rename moved a score: {:?}",
            self.log
        );
    }

    /// Removes the problem's current favour, gives one to `student`, and asserts that no score
    /// falls.
    fn favour(&mut self, student: usize, problem: usize) {
        self.problems[problem].favour = None;
        self.write_settings(problem);
        let before = self.scores_by_position();
        let lines = ["deadline = 2100-01-01T00:00:00Z", "max_attempts = 9"];
        let lines = match self.random.usize(..3) {
            2 => lines.join("\n"),
            one => lines[one].into(),
        };
        self.problems[problem].favour = Some((student, lines));
        self.write_settings(problem);
        let after = self.scores_by_position();
        let is_no_lower = before
            .iter()
            .zip(&after)
            .all(|(before, after)| after >= before);
        assert!(
            is_no_lower,
            "a favour took {before:?} to {after:?}: {:?}",
            self.log
        );
    }

    /// Kills and restarts the daemon. Every score that the reports show at the moment of the kill
    /// must already be in the ledger.
    fn kill(&mut self) {
        self.daemon = None;
        let reports = self
            .students
            .iter()
            .flat_map(|student| self.course.report(&student.id).scores());
        let published: Scores = reports.collect();
        let ledger = self.ledger();
        for (key, points) in published {
            let is_recorded = ledger[&key].iter().any(|change| change.after == points);
            assert!(
                is_recorded,
                "{key:?} was told {points}, which the ledger lacks: {:?}",
                self.log
            );
        }
        self.daemon = Some(self.course.watch());
    }

    /// Returns the current scores, after asserting that the reports and the ledger agree with them.
    fn checked_scores(&self) -> Scores {
        let scores = self.course.grade().scores();
        let reported: Scores = self
            .students
            .iter()
            .flat_map(|it| self.course.report(&it.id).scores())
            .collect();
        let mut latest = Scores::new();
        for (key, changes) in self.ledger() {
            for change in changes {
                let previous = latest.insert(key.clone(), change.after);
                // While a rename is half done, the old and the new name are two students, and each
                // gets a first score with no `before`.
                let follows_on = change.before == previous || change.before.is_none();
                assert!(
                    follows_on,
                    "{change:?} does not follow {previous:?}: {:?}",
                    self.log
                );
            }
        }
        assert_eq!(
            scores.len(),
            self.students.len() * self.problems.len(),
            "{:?}",
            self.log
        );
        assert_eq!(
            latest, scores,
            "the ledger differs from the class's results: {:?}",
            self.log
        );
        assert_eq!(
            reported, scores,
            "the reports differ from the class's results: {:?}",
            self.log
        );
        scores
    }

    /// Returns the checked scores by index of student and problem, so that lists from before and
    /// after a rename can be compared.
    fn scores_by_position(&self) -> Vec<f64> {
        let scores = self.checked_scores();
        let of_student = |student: &Student| {
            let keys = self
                .problems
                .iter()
                .map(|problem| (student.id.clone(), problem.name.clone()));
            keys.map(|key| scores[&key]).collect::<Vec<_>>()
        };
        self.students.iter().flat_map(of_student).collect()
    }

    /// Returns the applied changes for each student and problem, oldest first. Held changes are
    /// left out.
    fn ledger(&self) -> BTreeMap<(String, String), Vec<Change>> {
        let mut ledger = BTreeMap::<_, Vec<_>>::new();
        for change in self
            .course
            .changes("--all")
            .into_iter()
            .filter(|change| !change.held)
        {
            ledger
                .entry((change.student.clone(), change.problem.clone()))
                .or_default()
                .push(change);
        }
        ledger
    }

    fn write_roster(&self) {
        let row = |Student { id, section, team }: &Student| {
            format!(
                "{id},{id},{section},{}\n",
                team.map_or("", |team| &self.team_names[team])
            )
        };
        let rows: String = self.students.iter().map(row).collect();
        self.course
            .put("roster.csv", format!("id,name,section,team\n{rows}"));
    }

    fn write_settings(&self, problem: usize) {
        let Problem {
            name,
            is_personal,
            has_teams,
            deadline,
            favour,
        } = &self.problems[problem];
        let mut settings = format!(
            "deadline = {deadline}\nlate_penalty = 0.5\nmax_attempts = 2\nteams = {has_teams}\n"
        );
        if *is_personal {
            settings += "solver = '1941'\npersonal = 1\n";
        }
        settings += &format!("[sections.Fri]\ndeadline = {FUTURE}\n");
        if let Some((student, lines)) = favour {
            settings += &format!("[students.{}]\n{lines}\n", self.students[*student].id);
        }
        self.course
            .put(format!("problems/{name}/problem.toml"), settings);
    }
}
