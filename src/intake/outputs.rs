//! Takes in the output files for one case. If a student has several files for the case, the latest
//! becomes the attempt.

use super::ranking::rank;
use super::reader::Reading;
use super::sorting::Candidate;
use super::{Intake, MustWait};
use crate::model::message::FileWarning;
use crate::model::{Notice, ShownPath, Slot};
use crate::problems::ProblemFolder;

/// What is done with a file that has been read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    /// The file becomes an attempt, unless it repeats the last attempt.
    Attempt,
    /// The file is only remembered as seen. Either it hands in nothing new, or a later file for
    /// the same case arrived in the same pass.
    OnlyRemembered,
}

impl Intake<'_> {
    pub(super) fn take_output(
        &mut self,
        slot: &Slot,
        problem: &ProblemFolder,
        mut files: Vec<Candidate>,
    ) {
        if files.len() > 1 {
            rank(&mut files, self.submissions.config.clock);
        }
        // The files are ranked best first. They are added in reverse, so that the winner becomes
        // the last attempt.
        let read = self
            .read_changed_files(slot, &files, problem)
            .unwrap_or_default();
        for (file, mut reading, treatment) in read.into_iter().rev() {
            let contents = reading
                .content
                .digest()
                .map(|digest| (digest, std::mem::take(&mut reading.bytes)))
                .into_iter()
                .collect();
            if treatment == Treatment::OnlyRemembered
                || self.add_attempt(
                    self.draft(slot, problem, file, &reading),
                    file,
                    reading.stamp,
                    contents,
                )
            {
                self.remember(slot, file, &reading);
            }
        }
        if files.len() > 1 {
            self.warn_of_outranked_files(slot, &files);
        }
    }

    /// Reads those of a case's ranked files that may have changed, and decides which of them become
    /// attempts.
    fn read_changed_files<'f>(
        &mut self,
        slot: &Slot,
        files: &'f [Candidate<'f>],
        problem: &ProblemFolder,
    ) -> Result<Vec<(&'f Candidate<'f>, Reading, Treatment)>, MustWait> {
        self.reader.begin_slot();
        let mut read = Vec::new();
        let mut has_winner = false;
        let mut has_one_on_time = false;
        for file in files {
            let Some(reading) = self.read_if_changed(file)? else {
                continue;
            };
            let is_new = self.is_new(slot, problem, file, &reading);
            let is_late = is_new
                && files.len() > 1
                && self
                    .terms(problem)
                    .policy
                    .is_late(&self.arrival(file, &reading));
            // The first new file wins. If the winner is late, the first new file that came on time
            // becomes an attempt too, so that the student does not lose it.
            if is_new && (!has_winner || !is_late && !has_one_on_time) {
                has_winner = true;
                has_one_on_time = !is_late;
                read.push((file, reading, Treatment::Attempt));
            } else {
                read.push((
                    file,
                    Reading {
                        bytes: Vec::new(),
                        ..reading
                    },
                    Treatment::OnlyRemembered,
                ));
            }
        }
        Ok(read)
    }

    /// Warns of each of a case's files other than the one that the student's last attempt came
    /// from.
    fn warn_of_outranked_files(&mut self, slot: &Slot, files: &[Candidate]) {
        let Some(last) = self.history.own_last(slot) else {
            return;
        };
        let winner = ShownPath::new(last.folder.as_str()).join(&last.path);
        let warning = FileWarning::Outranked {
            case: slot.target.case().cloned(),
            winner,
        };
        // If the winning file has been moved since, it is recognised by its content.
        let won = files
            .iter()
            .position(|file| (file.folder, &file.entry.path) == (&last.folder, &last.path));
        let won = won.or_else(|| {
            files
                .iter()
                .position(|file| file.seen.is_some_and(|seen| seen.content == last.content))
        });
        let losers = files
            .iter()
            .enumerate()
            .filter(|(at, file)| Some(*at) != won && !self.needs_no_removal(file, last));
        let notices: Vec<_> = losers
            .map(|(_, file)| Notice::warning(self.shown(file), warning.clone()))
            .collect();
        self.result.notices.extend(notices);
    }
}
