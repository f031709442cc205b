//! Uploads go through the ordinary pass. The engine only puts their files in place between two turns, vouches for
//! their time, and answers once the store shows what became of them.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::Engine;
use crate::daemon::inbox::{Chore, HandIn, Mail};
use crate::intake::{Intaken, unstored};
use crate::model::StudentId;
use crate::model::message::UploadRefusal;
use crate::workspace::Stamp;

/// Beyond the settle time, for another file of the student's that is in the way.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Uploads {
    queued: VecDeque<HandIn>,
    /// In place, and not stored yet. Each has the time at which it is given up.
    placed: HashMap<StudentId, (HandIn, Instant)>,
    /// The files that are known to be whole, each with its arrival, until it would have settled anyway.
    vouched: HashMap<Stamp, (Timestamp, StudentId, Instant)>,
}

impl Uploads {
    pub fn arrivals(&self) -> HashMap<Stamp, Timestamp> {
        self.vouched.iter().map(|(stamp, (arrived, ..))| (*stamp, *arrived)).collect()
    }
}

impl Engine {
    /// One at a time for each student, so that none replaces another before that is stored.
    pub(super) fn place_uploads(&mut self, mail: &mut Mail) {
        let (now, settle) = (Instant::now(), self.config().settle);
        let Uploads { queued, placed, vouched } = &mut self.uploads;
        vouched.retain(|_, (_, student, settled)| now < *settled || placed.contains_key(student));
        for mut hand_in in std::mem::take(queued).into_iter().chain(mail.hand_ins.drain(..)) {
            let student = hand_in.filing.student.clone();
            if placed.contains_key(&student) || self.judge.is_taking_in(&student) {
                queued.push_back(hand_in);
                continue;
            }
            match hand_in.filing.place() {
                Ok(stamps) => {
                    let vouch = (hand_in.filing.arrived, student.clone(), Instant::now() + settle);
                    vouched.extend(stamps.into_iter().map(|stamp| (stamp, vouch.clone())));
                    mail.chores.insert(Chore::Folder(hand_in.filing.home.raw.clone()));
                    placed.insert(student, (hand_in, now + settle + PATIENCE));
                }
                Err(refusal) => hand_in.answer(Err(refusal)),
            }
        }
    }

    /// `graded` have just had their turn, which may have ended in `fault`.
    pub(super) fn answer_uploads(&mut self, graded: &[StudentId], fault: Option<&anyhow::Error>) {
        let (now, judge, backlog) = (Instant::now(), &self.judge, &self.backlog);
        let due = self.uploads.placed.extract_if(|student, (_, deadline)| {
            let is_overdue = now >= *deadline && !backlog.arrivals.contains(student);
            (graded.contains(student) || is_overdue) && !judge.is_taking_in(student)
        });
        for (student, (mut hand_in, deadline)) in due.collect::<Vec<_>>() {
            let refusal = match (self.look_up(&mut hand_in), fault) {
                (Ok(Intaken::Stored(attempts)), _) => {
                    hand_in.answer(Ok(attempts));
                    continue;
                }
                (Ok(Intaken::NotYet), None) if now < deadline => {
                    self.uploads.placed.insert(student, (hand_in, deadline));
                    continue;
                }
                (Ok(Intaken::Unused), _) => UploadRefusal::NotInProgram,
                (Ok(Intaken::NotYet), Some(fault)) => unstored(&student, fault),
                (Ok(Intaken::NotYet), None) => unstored(
                    &student,
                    self.health.fault().unwrap_or("another of their files is in the way".into()),
                ),
                (Err(fault), _) => unstored(&student, fault),
            };
            hand_in.filing.take_back();
            hand_in.answer(Err(refusal));
        }
        let Uploads { queued, placed, .. } = &self.uploads;
        if !queued.is_empty() || !placed.is_empty() {
            self.inbox.post_after(Chore::Wake, super::FIRST_RETRY);
        }
    }

    fn look_up(&self, hand_in: &mut HandIn) -> Result<Intaken> {
        let course = self.judge.course();
        let Some(enrolled) = course.enrolment.students.get(&hand_in.filing.student) else {
            return Ok(Intaken::NotYet);
        };
        hand_in.filing.look_up(&course.history(enrolled)?, &course.store)
    }
}
