//! Takes in the output files for one case, of which the latest becomes the attempt.

use super::reader::Reading;
use super::rivals::rank;
use super::sorting::Candidate;
use super::{Intake, MustWait};
use crate::model::message::FileWarning;
use crate::model::{Notice, ShownPath, Slot};
use crate::problems::ProblemFolder;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// It becomes an attempt, unless it repeats the last.
    Attempt,
    /// It holds what it held before, or a later file for the slot came with it.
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
        // The winner goes in last, so that it is the last attempt.
        for (file, mut reading, fate) in self
            .read_rivals(slot, &files, problem)
            .unwrap_or_default()
            .into_iter()
            .rev()
        {
            let contents = reading
                .content
                .digest()
                .map(|digest| (digest, std::mem::take(&mut reading.bytes)))
                .into_iter()
                .collect();
            if fate == Fate::OnlyRemembered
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
            self.warn_of_rivals(slot, &files);
        }
    }

    fn read_rivals<'f>(
        &mut self,
        slot: &Slot,
        files: &'f [Candidate<'f>],
        problem: &ProblemFolder,
    ) -> Result<Vec<(&'f Candidate<'f>, Reading, Fate)>, MustWait> {
        self.reader.begin_slot();
        let (mut read, mut has_winner, mut has_one_on_time) = (Vec::new(), false, false);
        for file in files {
            let Some(reading) = self.read_if_changed(file)? else {
                continue;
            };
            let is_new = self.is_new(slot, problem, file, &reading);
            let is_late = is_new
                && files.len() > 1
                && self.policy(problem).is_late(&self.arrival(file, &reading));
            // A late winner must not cost the student a file that came on time.
            if is_new && (!has_winner || !is_late && !has_one_on_time) {
                (has_winner, has_one_on_time) = (true, !is_late);
                read.push((file, reading, Fate::Attempt));
            } else {
                read.push((
                    file,
                    Reading {
                        bytes: Vec::new(),
                        ..reading
                    },
                    Fate::OnlyRemembered,
                ));
            }
        }
        Ok(read)
    }

    fn warn_of_rivals(&mut self, slot: &Slot, files: &[Candidate]) {
        let Some(last) = self.history.own_last(slot) else {
            return;
        };
        let winner = ShownPath::new(last.folder.as_str()).join(&last.path);
        let warning = FileWarning::Outranked {
            case: slot.target.case().cloned(),
            winner,
        };
        // The winner may have been moved since, and is then known by what it holds.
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
        self.taken.notices.extend(notices);
    }
}
