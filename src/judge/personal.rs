//! Gives a student their personal cases: those that are stored, and new ones where they have none yet.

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
use crate::store::{Holder, PersonalCase};
use crate::text;
use crate::workspace::lock;

/// The same for everyone, so that nobody's case is harder by design.
const SIZE: u8 = 50;
const MAX_SEEDS: u8 = 8;
const MAX_INPUT_BYTES: u64 = 4 << 20;

/// The inputs that this process has drawn, as students are graded side by side before any of theirs is stored.
pub type Claims = Mutex<HashMap<(ProblemId, Digest), (Holder, CaseId)>>;

/// Why a student cannot be graded on a problem for now.
pub enum Lack {
    Waiting,
    Fault(String),
}

pub type Dealt<T> = Result<T, Lack>;

pub struct Dealer<'a, 'b> {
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

    /// Where two students have turned out to be one, the older of each case stands.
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

/// New cases go to the first.
fn holders(folder: &ProblemFolder, enrolled: &Enrolled) -> Vec<Holder> {
    if let Some(team) = enrolled.team_at(folder) {
        return vec![Holder::Team(team.id)];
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
        .map(Holder::Student)
        .collect()
}

impl Dealer<'_, '_> {
    pub fn cases(&mut self) -> Result<Dealt<Vec<Case>>> {
        let (stored, mut cases) = (
            self.course.stored_cases(self.folder, self.enrolled)?,
            Vec::new(),
        );
        // All are asked for at once, so that their runs go side by side.
        for id in &self.folder.settings.personal {
            cases.push(match stored.iter().find(|case| case.id == *id) {
                Some(case) => self.answered(case, &self.course.store.bytes(case.input)?)?,
                None => self.draw(id)?,
            });
        }
        Ok(cases.into_iter().collect())
    }

    fn draw(&mut self, id: &CaseId) -> Result<Dealt<Case>> {
        let (secret, problem) = (self.course.store.personal_secret()?, &self.folder.id);
        let (holder, mut fault) = (holders(self.folder, self.enrolled).remove(0), String::new());
        // Seeds go by names rather than ids, so a restored backup draws the same cases again.
        let holder_name = match self.enrolled.team_at(self.folder) {
            Some(team) => format!("team/{}", name_key(&team.name)),
            None => self.enrolled.student.id.as_str().to_owned(),
        };
        for round in 0..MAX_SEEDS {
            let input = match self.generated(Digest::of_value(&(
                secret,
                problem,
                &holder_name,
                id,
                round,
            )))? {
                Ok(input) => input,
                Err(lack) => return Ok(Err(lack)),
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
                    "the generator makes too few different inputs at size {SIZE}; have it use its seed"
                );
                continue;
            }
            match self.answered(&new, &input)? {
                Err(Lack::Fault(cause)) => fault = cause,
                Err(Lack::Waiting) => return Ok(Err(Lack::Waiting)),
                Ok(case) => {
                    self.resolver.changes.contents.insert(new.input, input);
                    self.resolver.changes.personal_cases.push(new);
                    return Ok(Ok(case));
                }
            }
        }
        Ok(Err(Lack::Fault(fault)))
    }

    fn generated(&mut self, seed: Digest) -> Result<Dealt<Vec<u8>>> {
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
            None => Err(Lack::Waiting),
            Some(Err(cause)) => Err(Lack::Fault(cause)),
            Some(Ok(input)) if !(1..=MAX_INPUT_BYTES).contains(&input.size) => {
                Err(Lack::Fault(format!(
                    "at size {SIZE}, the generator must print something, and {} MiB at most",
                    MAX_INPUT_BYTES >> 20
                )))
            }
            Some(Ok(input)) => Ok(self.resolver.read(input)?.to_vec()),
        })
    }

    /// False if another case has this input.
    fn claim(&self, case: &PersonalCase) -> Result<bool> {
        let is_shared = self
            .folder
            .problem
            .cases
            .iter()
            .any(|shared| shared.key.input_blob.digest == case.input);
        if is_shared || self.course.store.is_anothers_input(case)? {
            return Ok(false);
        }
        let (mut claims, own) = (
            lock(&self.course.claims),
            (case.holder.clone(), case.id.clone()),
        );
        Ok(*claims
            .entry((case.problem.clone(), case.input))
            .or_insert(own.clone())
            == own)
    }

    /// Only the input is stored, so a corrected solution corrects the answer.
    fn answered(&mut self, stored: &PersonalCase, input: &[u8]) -> Result<Dealt<Case>> {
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
                return Ok(Err(Lack::Fault(format!(
                    "one is no valid {} input: {error}",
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
            Vetted::Unknown => return Ok(Err(Lack::Waiting)),
            Vetted::Faulty(cause) => return Ok(Err(Lack::Fault(cause))),
            Vetted::Sound { made_answer: None } => {}
            Vetted::Sound {
                made_answer: Some(answer),
            } => {
                case.key = with_answer(
                    text::decode(&self.resolver.read(answer)?, problem.region)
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
