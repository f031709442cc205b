//! Turns what has changed in one student's folders into stored attempts.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Course;
use super::catalog::Problem;
use super::enrolment::Enrolled;
use super::ledger::{self, Ledger};
use super::marker::Marker;
use super::reader::{NotRead, Reader, Reading, Submissions};
use super::rivals::rank;
use super::sorting::{Candidate, STUDENT_FOLDER, Sorter};
use crate::model::{Arrival, Attempt, AttemptId, Content, Notice, Origin, Refusal, ShownPath, Slot};
use crate::names;
use crate::scoring::Standing;
use crate::store::{SeenFile, Store};
use crate::text;
use crate::workspace::{Listing, Wait, scan};

const MAX_NOTICES: usize = 20;

#[derive(Default)]
pub struct Taken {
    pub slots: HashSet<Slot>,
    pub notices: Vec<Notice>,
    /// Set if a file was not ready to be read.
    pub wait: Option<Wait>,
}

pub fn take_in(
    course: &Course,
    store: &Store,
    submissions: &Submissions,
    enrolled: &Enrolled,
    ledger: &mut Ledger,
    marker: &mut Marker,
) -> Result<Taken> {
    let root = &course.config.paths.submissions;
    let listings: Vec<_> = enrolled
        .homes
        .iter()
        .map(|home| scan(&root.join(&home.raw), STUDENT_FOLDER, course.config.region))
        .collect();
    let mut seen = HashMap::new();
    for (home, listing) in enrolled.homes.iter().zip(&listings) {
        let mut own = store.seen_files(&home.folder)?;
        own.retain(|(raw, _)| raw.starts_with(&home.raw));
        for raw in gone(&own, listing) {
            store.forget_file(&home.folder, raw)?;
        }
        seen.extend(own);
    }
    let mut sorter = Sorter {
        catalog: &course.catalog,
        config: &course.config,
        seen: &seen,
        slots: HashMap::new(),
        notices: Vec::new(),
    };
    enrolled.homes.iter().zip(&listings).for_each(|(home, listing)| sorter.sort(home, listing));

    let taken = Taken { notices: sorter.notices, ..Taken::default() };
    let is_patient = submissions.rules.pace != crate::workspace::Pace::OnePass;
    let mut intake = Intake {
        course,
        store,
        enrolled,
        ledger,
        marker,
        reader: submissions.reader(),
        is_patient,
        has_added_folders: false,
        taken,
    };
    let mut slots: Vec<_> = sorter.slots.into_iter().collect();
    slots.sort_unstable_by(|(_, (_, a)), (_, (_, b))| a[0].entry.path.cmp(&b[0].entry.path));
    for (slot, (problem, files)) in slots {
        intake.slot(&slot, problem, files)?;
    }
    Ok(intake.finish())
}

/// An empty or unreadable folder may be a share that is not mounted, so nothing in one is taken as gone.
fn gone<'a>(seen: &'a [(PathBuf, SeenFile)], listing: &Listing) -> Vec<&'a Path> {
    if seen.is_empty() || listing.entries.is_empty() || !listing.is_complete() {
        return Vec::new();
    }
    let present: HashSet<_> = listing.entries.iter().map(|entry| entry.raw.as_os_str()).collect();
    let is_gone = |raw: &&Path| {
        let mut below_home = raw.components();
        below_home.next();
        !present.contains(below_home.as_path().as_os_str())
    };
    seen.iter().map(|(raw, _)| raw.as_path()).filter(is_gone).collect()
}

struct Intake<'a, 'm> {
    course: &'a Course,
    store: &'a Store,
    enrolled: &'a Enrolled,
    ledger: &'a mut Ledger,
    marker: &'a mut Marker<'m>,
    reader: Reader<'a>,
    is_patient: bool,
    has_added_folders: bool,
    taken: Taken,
}

impl Intake<'_, '_> {
    fn slot(&mut self, slot: &Slot, problem: &Problem, mut files: Vec<Candidate>) -> Result<()> {
        if files.len() > 1 {
            rank(&mut files, self.course.config.clock);
        }
        if let Some(read) = self.read_changed(&files, problem) {
            // The loser goes in first, so that the winner is the last attempt.
            for (file, reading) in read.iter().rev() {
                let is_kept = match reading {
                    Change::Arrived(reading) => self.add_attempt(slot, problem, file, reading)?,
                    Change::Noted(_) => true,
                };
                let (Change::Arrived(reading) | Change::Noted(reading)) = reading;
                let now = SeenFile {
                    case: slot.case.clone(),
                    content: reading.content,
                    stamp: reading.stamp,
                    is_reliable: reading.is_reliable,
                };
                if is_kept && file.seen != Some(&now) {
                    self.store.remember_file(file.folder, &file.raw, &now)?;
                }
            }
        }
        if files.len() > 1 {
            self.warn_of_rivals(slot, &files);
        }
        Ok(())
    }

    /// `None` if any of the files must wait, since it might be the one that wins.
    fn read_changed<'f>(
        &mut self,
        files: &'f [Candidate<'f>],
        problem: &Problem,
    ) -> Option<Vec<(&'f Candidate<'f>, Change)>> {
        let mut read = Vec::new();
        let mut has_one_on_time = false;
        for file in files.iter().filter(|file| needs_reading(file, self.course.config.max_file_bytes)) {
            let reading = match self.reader.read(file) {
                Ok(reading) => reading,
                Err(NotRead::Gone) => continue,
                Err(NotRead::Later(wait)) => return self.wait_for(file, wait, None),
                Err(NotRead::Failed(error)) => return self.wait_for(file, Wait::Fault, Some(error)),
            };
            let is_new = file.seen.is_none_or(|seen| seen.content != reading.content);
            let is_late =
                is_new && self.course.policy(problem, self.enrolled).is_late(&self.arrival(file, &reading));
            // A late winner must not cost the student a file that came on time.
            let is_first = !read.iter().any(|(_, change)| matches!(change, Change::Arrived(_)));
            if is_new && (is_first || !is_late && !has_one_on_time) {
                has_one_on_time = !is_late;
                read.push((file, Change::Arrived(reading)));
            } else {
                read.push((file, Change::Noted(Reading { bytes: Vec::new(), ..reading })));
            }
        }
        Some(read)
    }

    /// Says whether the file is now accounted for.
    fn add_attempt(
        &mut self,
        slot: &Slot,
        problem: &Problem,
        file: &Candidate,
        reading: &Reading,
    ) -> Result<bool> {
        let (path, content) = (&file.entry.path, reading.content);
        let is_repeat = |last: &Attempt| {
            last.content == content
                && (slot.case.is_some() || names::extension(&last.path) == names::extension(path))
        };
        if self.ledger.attempts(slot).last().is_some_and(is_repeat) {
            return Ok(true);
        }
        if !self.ledger.has_room_for(&content, self.course.config.max_history_bytes) {
            let message = "this is not graded, because the student's stored attempts are at their limit. The teacher can raise `max_history_mib`";
            self.taken.notices.push(Notice::warning(self.shown(file), message));
            return Ok(false);
        }
        if let Some(digest) = content.digest() {
            self.store.add_bytes(digest, &reading.bytes)?;
        }
        self.taken.slots.insert(slot.clone());

        // Raising the size limit, or mending permissions, lets the judge read what had arrived already.
        let was_unread = |seen: &&SeenFile| {
            matches!(seen.content, Content::TooLarge { .. } | Content::Refused(Refusal::Unreadable))
                && seen.stamp == reading.stamp
        };
        if let Some((seen, last)) = file.seen.filter(was_unread).zip(self.ledger.last_mut(slot))
            && (last.content, &last.path) == (seen.content, path)
        {
            last.content = content;
            return self.store.fill_in_content(last.id, &content).map(|()| true);
        }

        let known = slot.case.as_ref().and_then(|id| problem.known.iter().find(|(known, _)| known == id));
        let mut attempt = Attempt {
            id: AttemptId::default(),
            folder: file.folder.clone(),
            slot: slot.clone(),
            path: path.clone(),
            content,
            arrival: self.arrival(file, reading),
            revision: known.and_then(|(_, revision)| *revision),
            verdict: None,
        };
        let standings = ledger::standings(
            self.ledger.attempts(slot).iter().chain([&attempt]),
            &self.course.policy(problem, self.enrolled),
        );
        let case = slot.case.as_ref().and_then(|id| problem.cases.iter().find(|case| case.id == *id));
        if let Some(case) = case.filter(|_| standings.last() != Some(&Standing::OverLimit)) {
            attempt.verdict =
                Some(self.marker.mark_output(case, &content, Some(&reading.bytes))?.finding.verdict);
        }
        if !std::mem::replace(&mut self.has_added_folders, true) {
            self.enrolled.homes.iter().try_for_each(|home| self.store.add_folder(&home.folder))?;
        }
        attempt.id = self.store.add_attempt(&attempt)?;
        self.ledger.add(attempt);
        Ok(true)
    }

    fn arrival(&self, file: &Candidate, reading: &Reading) -> Arrival {
        let origin: Origin = self.ledger.origin(file.folder, &file.entry.path, &reading.content);
        Arrival { ctime: reading.stamp.changed(), mtime: reading.stamp.modified(), origin }
    }

    fn wait_for<T>(&mut self, file: &Candidate, wait: Wait, error: Option<std::io::Error>) -> Option<T> {
        self.taken.wait = self.taken.wait.into_iter().chain([wait]).min();
        let notice = match error {
            Some(error) => Some(Notice::error(
                self.shown(file),
                format!("the system failed to read this: {error}. It will be tried again"),
            )),
            None if self.is_patient => None,
            None if wait == Wait::NextTurn => Some(Notice::warning(
                self.shown(file),
                "this student's files were too large to read in one pass; grade again",
            )),
            None => Some(Notice::warning(
                self.shown(file),
                "this is still being written; it is graded once it is closed",
            )),
        };
        self.taken.notices.extend(notice);
        None
    }

    fn warn_of_rivals(&mut self, slot: &Slot, files: &[Candidate]) {
        let Some(last) = self.ledger.attempts(slot).last() else { return };
        let winner =
            files.iter().position(|file| (file.folder, &file.entry.path) == (&last.folder, &last.path));
        let subject = slot.case.as_ref().map_or(slot.problem.to_string(), |case| format!("case {case}"));
        let message = format!(
            "there are several files for {subject}, and the latest is {}/{}. Remove the others",
            last.folder, last.path
        );
        let losers = files.iter().enumerate().filter(|(at, _)| Some(*at) != winner);
        let notices: Vec<_> = losers.map(|(_, file)| Notice::warning(self.shown(file), &*message)).collect();
        self.taken.notices.extend(notices);
    }

    fn shown(&self, file: &Candidate) -> ShownPath {
        self.course.config.paths.shown(&self.course.config.paths.submissions.join(&file.raw))
    }

    fn finish(mut self) -> Taken {
        let notices = &mut self.taken.notices;
        if notices.len() > MAX_NOTICES {
            // The shortest paths come first, so that a notice about the whole folder is kept.
            notices.sort_by_cached_key(|notice| {
                (notice.level, notice.path.as_str().len(), notice.path.as_str().to_owned())
            });
            let more = text::count(notices.drain(MAX_NOTICES..).count(), "more warning");
            let home = self
                .course
                .config
                .paths
                .shown(&self.course.config.paths.submissions)
                .join(self.enrolled.homes[0].folder.as_str());
            notices.push(Notice::warning(
                home,
                format!("{more} about this folder not shown; mend the others to see them"),
            ));
        }
        notices.sort();
        self.taken
    }
}

enum Change {
    /// New content that becomes an attempt, unless it repeats the last.
    Arrived(Reading),
    /// Touched, or outranked.
    Noted(Reading),
}

fn needs_reading(file: &Candidate, max_bytes: u64) -> bool {
    file.seen.is_none_or(|seen| match seen.content {
        Content::TooLarge { size } if size <= max_bytes => true,
        Content::Refused(Refusal::Unreadable) => true,
        _ => !seen.is_reliable || seen.stamp != file.entry.stamp,
    })
}
