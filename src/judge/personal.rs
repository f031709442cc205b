//! Gives a student their personal cases. Stored cases are loaded, and missing ones are generated.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use jiff::Timestamp;

use super::Course;
use super::background::Unmet;
use super::needs::Resolver;
use crate::check::{AnswerKey, Solved};
use crate::grading::{self, Case, Revision, Vetted};
use crate::intake::Enrolled;
use crate::model::{CaseId, Digest, FolderId, ProblemId};
use crate::names::name_key;
use crate::problems::{PERSONAL_REVISION, ProblemFolder};
use crate::store::{CaseHolder, PersonalCase};
use crate::workspace::lock;

/// The size that the generator is asked for. It is the same for everyone, so that no student's case
/// is harder by design.
const SIZE: u8 = 50;
/// How many seeds are tried in search of an input that is valid and that nobody else has.
const MAX_SEEDS: u8 = 8;
const MAX_INPUT_BYTES: u64 = 4 << 20;

/// The inputs that this process has generated, each with the holder and the case that it is for.
/// Students are graded in parallel before any of their cases are stored, so the store alone cannot
/// keep two of them from getting the same input.
pub type ClaimedInputs = Mutex<HashMap<(ProblemId, Digest), (CaseHolder, CaseId)>>;

/// Why a student's personal cases are not available, so that they cannot be graded on the problem
/// for now.
pub enum Unavailable {
    /// One of the teacher's programs has yet to run.
    Waiting,
    /// No usable case could be made, for this reason.
    Fault(String),
}

/// A value, or the reason why it is not available. This is separate from the outer `Result` of the
/// functions below, which is for failures such as those of the store.
pub type Available<T> = Result<T, Unavailable>;

/// Loads or generates one student's personal cases for one problem.
pub struct PersonalCaseLoader<'a, 'b> {
    pub course: &'a Course,
    pub folder: &'a ProblemFolder,
    pub enrolled: &'a Enrolled,
    pub has_attempts: bool,
    pub resolver: &'a mut Resolver<'b>,
    pub unmet: &'a mut Vec<Unmet>,
}

impl Course {
    /// The inputs that are stored for a student, by case.
    pub fn personal_inputs(
        &self,
        folder: &ProblemFolder,
        enrolled: &Enrolled,
    ) -> Result<Vec<(CaseId, Vec<u8>)>> {
        let stored = self.stored_cases(folder, enrolled)?.into_iter();
        stored
            .map(|case| Ok((case.id, self.store.bytes(case.input)?)))
            .collect()
    }

    /// The student's stored cases for a problem. If an alias has joined two students who both have
    /// the same case, the older of the two is used.
    fn stored_cases(
        &self,
        folder: &ProblemFolder,
        enrolled: &Enrolled,
    ) -> Result<Vec<PersonalCase>> {
        let mut cases = Vec::new();
        for holder in holders(folder, enrolled)
            .iter()
            .filter(|_| folder.has_personal_cases())
        {
            for name in self.catalog.aliases.names_of(&folder.id) {
                cases.extend(self.store.personal_cases(holder, name)?);
            }
        }
        cases.retain(|case| folder.settings.personal.contains(&case.id));
        cases.sort_by(|a, b| (&a.id, a.since).cmp(&(&b.id, b.since)));
        cases.dedup_by(|later, earlier| later.id == earlier.id);
        Ok(cases)
    }
}

/// The holders that the student's cases may be stored under: their team if they have one, and
/// otherwise each of their names. New cases are stored under the first.
fn holders(folder: &ProblemFolder, enrolled: &Enrolled) -> Vec<CaseHolder> {
    if let Some(team) = enrolled.team_at(folder) {
        return vec![CaseHolder::Team(team.id)];
    }
    let own = FolderId::from(&enrolled.student.id);
    let others = enrolled
        .student
        .folders
        .iter()
        .filter(|name| **name != own)
        .cloned();
    [own.clone()]
        .into_iter()
        .chain(others)
        .map(CaseHolder::Student)
        .collect()
}

impl PersonalCaseLoader<'_, '_> {
    /// Returns all of the student's personal cases, or the reason why one of them is not available.
    pub fn cases(&mut self) -> Result<Available<Vec<Case>>> {
        let stored = self.course.stored_cases(self.folder, self.enrolled)?;
        let mut cases = Vec::new();
        // The loop goes on after a case that is not available, so that the runs for all of the
        // cases are asked for at once and can go in parallel.
        for id in &self.folder.settings.personal {
            cases.push(match stored.iter().find(|case| case.id == *id) {
                Some(case) => self.with_answer_key(case, &self.course.store.bytes(case.input)?)?,
                None => self.make_case(id)?,
            });
        }
        Ok(cases.into_iter().collect())
    }

    /// Generates a new case, and adds it to the changes to be stored.
    fn make_case(&mut self, id: &CaseId) -> Result<Available<Case>> {
        let secret = self.course.store.personal_secret()?;
        let problem = &self.folder.id;
        let holder = holders(self.folder, self.enrolled).remove(0);
        let mut fault = String::new();
        // Seeds are made from names rather than from the store's ids, so that the same cases are
        // generated again after a backup is restored.
        let holder_name = match self.enrolled.team_at(self.folder) {
            Some(team) => format!("team/{}", name_key(&team.name)),
            None => self.enrolled.student.id.as_str().to_owned(),
        };
        for round in 0..MAX_SEEDS {
            let seed = Digest::of_value(&(secret, problem, &holder_name, id, round));
            let input = match self.generate_input(seed)? {
                Ok(input) => input,
                Err(reason) => return Ok(Err(reason)),
            };
            let new = PersonalCase {
                holder: holder.clone(),
                problem: problem.clone(),
                id: id.clone(),
                input: Digest::of(&input),
                since: Timestamp::now(),
                followed_attempts: self.has_attempts,
            };
            if !self.claim(&new)? {
                fault = format!(
                    "the generator makes too few different inputs at size {SIZE}; make its output depend on its seed"
                );
                continue;
            }
            match self.with_answer_key(&new, &input)? {
                Err(Unavailable::Fault(cause)) => fault = cause,
                Err(Unavailable::Waiting) => return Ok(Err(Unavailable::Waiting)),
                Ok(case) => {
                    self.resolver.changes.contents.insert(new.input, input);
                    self.resolver.changes.personal_cases.push(new);
                    return Ok(Ok(case));
                }
            }
        }
        Ok(Err(Unavailable::Fault(fault)))
    }

    /// Makes an input from a seed, with the teacher's generator or else with the built-in puzzle.
    fn generate_input(&mut self, seed: Digest) -> Result<Available<Vec<u8>>> {
        let roles = &self.folder.roles;
        let Some(generator) = &roles.generator else {
            let puzzle = roles
                .solver
                .expect("without a generator or a solver, the problem is set aside");
            return Ok(Ok(puzzle.personal(seed.short() as u64).into()));
        };
        let (made, unmet) = self.resolver.settle(self.folder, |known| {
            grading::generate(generator, seed, SIZE, known)
        })?;
        self.unmet.extend(unmet);
        Ok(match made {
            None => Err(Unavailable::Waiting),
            Some(Err(cause)) => Err(Unavailable::Fault(cause)),
            Some(Ok(input)) if !(1..=MAX_INPUT_BYTES).contains(&input.size) => {
                Err(Unavailable::Fault(format!(
                    "at size {SIZE}, the generator must print an input that is not empty and is at most {} MiB",
                    MAX_INPUT_BYTES >> 20
                )))
            }
            Some(Ok(input)) => Ok(self.resolver.read(input)?.to_vec()),
        })
    }

    /// Reserves this case's input for it. Returns false if another case, shared or personal,
    /// already has the same input.
    fn claim(&self, case: &PersonalCase) -> Result<bool> {
        let is_shared = self
            .folder
            .problem
            .cases
            .iter()
            .any(|shared| shared.key.input_blob.digest == case.input);
        if is_shared || self.course.store.is_input_of_another_case(case)? {
            return Ok(false);
        }
        let mut claimed_inputs = lock(&self.course.claimed_inputs);
        let own = (case.holder.clone(), case.id.clone());
        Ok(*claimed_inputs
            .entry((case.problem.clone(), case.input))
            .or_insert(own.clone())
            == own)
    }

    /// Builds the full case from its input, by validating the input and working out its answer.
    /// Only the input is stored, so correcting the teacher's solution corrects the answer too.
    fn with_answer_key(&mut self, stored: &PersonalCase, input: &[u8]) -> Result<Available<Case>> {
        let problem = &self.folder.problem;
        let roles = &self.folder.roles;
        let with_answer = |answer| {
            AnswerKey::from_teacher(input.to_owned(), answer, roles.comparison, problem.region)
        };
        let key = match roles.solver.map(|puzzle| (puzzle, puzzle.read(input))) {
            None => with_answer(Vec::new()),
            Some((puzzle, Ok(reading))) => AnswerKey::from_solver(
                Solved::new(puzzle, reading.input),
                roles.comparison,
                problem.region,
            ),
            Some((puzzle, Err(error))) => {
                return Ok(Err(Unavailable::Fault(format!(
                    "a generated case is not a valid {} input: {error}",
                    puzzle.name()
                ))));
            }
        };
        let PersonalCase {
            since,
            followed_attempts,
            ..
        } = *stored;
        let mut case = Case {
            id: stored.id.clone(),
            key: Arc::new(key),
            is_secret: true,
            setup: roles.setup.clone(),
            revisions: vec![Revision {
                id: PERSONAL_REVISION,
                input: stored.input,
                since,
                followed_attempts,
            }],
        };
        let library = &self.resolver.blobs.personal;
        lock(library).add(&case.key);
        let (vetted, unmet) = self.resolver.settle(self.folder, |known| {
            grading::vet_case(problem, roles, &case, known)
        })?;
        self.unmet.extend(unmet);
        match vetted {
            Vetted::Unknown => return Ok(Err(Unavailable::Waiting)),
            Vetted::Faulty(cause) => return Ok(Err(Unavailable::Fault(cause))),
            Vetted::Sound { made_answer: None } => {}
            Vetted::Sound {
                made_answer: Some(answer),
            } => {
                case.key = with_answer(
                    roles
                        .comparison
                        .decode(&self.resolver.read(answer)?, problem.region)
                        .bytes()
                        .to_owned(),
                )
                .into();
                lock(library).add(&case.key);
            }
        }
        Ok(Ok(case))
    }
}
