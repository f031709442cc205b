//! Tests of LTI, against the stand-in platform in `support::platform`.

mod delivery;
mod guards;
mod launches;
mod members;
mod random_terms;
mod scores;
mod setup;

use serde_json::Value;

use crate::support::platform::{Account, Manner, StandIn};
use crate::support::portal::{Link, PORTAL, Reply};
use crate::support::{Course, Daemon, until};

const ROSTER: &str = "id,name,section,team\nann,Ann,Mon,red\nbob,Bob,Fri,red\ncho,Cho,Mon,\n";
const WITH_ROSTER: &str = "[class]\nroster = 'roster.csv'\n";
const PAST: &str = "deadline = 2020-03-01T00:00:00Z\n";
pub const TEACHER: &str = "20";

/// A running daemon and a platform that know each other. The users 11, 12 and 13 are the students
/// ann, bob and cho. The problem `sum` is worth 40, and has an activity of the same name.
pub struct Connected {
    pub course: Course,
    pub platform: StandIn,
    daemon: Option<Daemon>,
}

impl Connected {
    fn new(manner: Manner) -> Self {
        Self::with(manner, "", WITH_ROSTER)
    }

    /// `terms` are added to the settings of `sum`. `settings` begins inside `[lti]`.
    fn with(manner: Manner, terms: &str, settings: &str) -> Self {
        let mut this = Self::unstarted(manner, terms);
        this.configure(settings);
        this.start();
        this
    }

    pub fn unstarted(manner: Manner, terms: &str) -> Self {
        let learners = [("11", "ann"), ("12", "bob"), ("13", "cho")]
            .map(|(user, id)| Account::learner(user, id));
        let this = Self {
            course: Course::with(&[("roster.csv", ROSTER)]),
            platform: StandIn::start(
                manner,
                learners
                    .into_iter()
                    .chain([Account::teacher(TEACHER)])
                    .collect(),
            ),
            daemon: None,
        };
        this.add_problem("sum", terms);
        this.platform.add_activity("sum");
        this
    }

    fn configure(&self, settings: &str) {
        self.course
            .configure(&format!("{PORTAL}{}{settings}", self.platform.settings()));
    }

    pub fn start(&mut self) {
        self.daemon = Some(self.course.watch());
        self.platform.state().tool_url = self.course.json("status")["portal"]
            .as_str()
            .unwrap()
            .into();
    }

    fn kill(&mut self) {
        let mut daemon = self.daemon.take().unwrap();
        daemon.signal(rustix::process::Signal::KILL);
        daemon.exit_status();
    }

    fn daemon(&self) -> &Daemon {
        self.daemon.as_ref().unwrap()
    }

    /// Adds a problem worth 40, whose two cases have the answers 3 and 12.
    fn add_problem(&self, name: &str, terms: &str) {
        self.set_terms(name, terms);
        for (case, answer) in [(1, "3"), (2, "12")] {
            self.course
                .put(format!("problems/{name}/{case}.ans"), answer);
            self.course.put(
                format!("problems/{name}/{case}.in"),
                format!("{name} {case}"),
            );
        }
    }

    fn set_terms(&self, problem: &str, terms: &str) {
        self.course.put(
            format!("problems/{problem}/problem.toml"),
            format!("points = 40\n{terms}"),
        );
    }

    /// Hands in both cases through the portal, with `right` of them right.
    fn hand_in(&self, student: &str, problem: &str, right: usize) {
        let output = |case: usize, answer| if case <= right { answer } else { "0" };
        let files = [("1.out", output(1, "3")), ("2.out", output(2, "12"))];
        self.course.link(student).upload(problem, &files).json(200);
    }

    /// The student whose page a launch's reply leads to, or `None` if the launch was refused.
    fn student_behind(&self, reply: &Reply) -> Option<String> {
        if reply.status != 303 {
            assert!(!reply.text().contains("/s/"), "{}", reply.text());
            return None;
        }
        let address = reply.headers["location"].to_str().unwrap();
        let link = address
            .split("/problems/")
            .next()
            .unwrap()
            .split('#')
            .next()
            .unwrap();
        let report = Link(link.into()).get("/report.json").json(200);
        Some(report["scores"][0]["student"].as_str().unwrap().into())
    }

    /// Launches `sum`, and returns the student whose page that opens.
    fn student_of(&self, user: &str) -> Option<String> {
        self.student_behind(&self.platform.launch(user, "sum"))
    }

    fn outbox(&self) -> Value {
        self.course.json("status")["lti"].take()
    }

    #[track_caller]
    fn await_outbox(&self, state: &str, count: u64) {
        until(&format!("{count} {state} in the outbox"), || {
            self.outbox()[state] == count
        });
    }
}

/// Runs a test against each kind of platform.
fn in_both_manners(test: impl Fn(Manner)) {
    test(Manner::Moodle);
    test(Manner::Canvas);
}
