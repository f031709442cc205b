//! Works out which case a student's file is for.
//!
//! Exact names are tried before loose ones, which ignore letter case and leading zeros. If the
//! first rule that matches gives several cases, the file is reported as ambiguous and no case is
//! guessed.

use foldhash::HashMap;

use super::files::strip_extension;
use crate::model::CaseId;

const OUTPUT_EXTENSIONS: [&str; 3] = ["out", "txt", "ans"];

/// The cases that a file's name fits.
#[derive(Debug, PartialEq, Eq)]
pub enum CaseMatch<'a> {
    /// `copy` is the number that a browser or Canvas added to the name, or 0.
    One {
        case: &'a CaseId,
        copy: u32,
    },
    Several(&'a [CaseId]),
    None,
}

/// The cases of one problem, indexed by each name that a student might give them. The examples
/// below are for the case `secret/07`.
#[derive(Default)]
pub struct CaseIndex {
    /// `secret/07`
    by_id: Table,
    /// `07`
    by_last_part: Table,
    /// `secret/7`
    by_loose_id: Table,
    /// `7`
    by_loose_last_part: Table,
    /// `secret-7`, for where a file cannot be put in a folder.
    by_flat_name: Table,
    /// The names of the teacher's answer files, where they follow another judge's naming, such as
    /// `output7.txt`.
    by_answer_file: Table,
}

type Table = HashMap<String, Vec<CaseId>>;

impl CaseIndex {
    pub fn new<'a>(cases: impl IntoIterator<Item = &'a CaseId>) -> Self {
        let mut index = Self::default();
        for case in cases {
            let add =
                |table: &mut Table, name: String| table.entry(name).or_default().push(case.clone());
            add(&mut index.by_id, case.as_str().to_owned());
            add(&mut index.by_last_part, case.last_part().to_owned());
            add(&mut index.by_loose_id, loose(case.as_str()));
            add(&mut index.by_loose_last_part, loose(case.last_part()));
            if case.as_str().contains('/') {
                add(
                    &mut index.by_flat_name,
                    loose(&case.flat()).replace('_', "-"),
                );
            }
        }
        index
    }

    /// Lets a student's file have the same name as the teacher's answer file at `path`, with or
    /// without its folders.
    pub fn add_answer_file(&mut self, path: &str, case: &CaseId) {
        let name = path.rsplit('/').next().filter(|name| *name != path);
        [path].into_iter().chain(name).for_each(|name| {
            self.by_answer_file
                .entry(loose(name))
                .or_default()
                .push(case.clone())
        });
    }

    /// Finds the case with exactly this id.
    pub fn get(&self, id: &str) -> Option<&CaseId> {
        self.by_id.get(id)?.first()
    }

    /// Finds the case for a student's file. `path` is relative to the student's folder for the
    /// problem.
    pub fn find(&self, path: &str) -> CaseMatch<'_> {
        match self.find_by_case(path) {
            CaseMatch::None => match self.by_answer_file.get(&loose(path)).map(Vec::as_slice) {
                Some([case]) => CaseMatch::One { case, copy: 0 },
                Some(several) => CaseMatch::Several(several),
                None => CaseMatch::None,
            },
            found => found,
        }
    }

    /// Strips extensions and copy numbers from `path`, one at a time, until what is left names a
    /// case. For example, `1.out (3).txt` is tried as `1.out (3)`, `1.out` and `1`.
    fn find_by_case(&self, path: &str) -> CaseMatch<'_> {
        let Some(mut stem) = strip_extension(path, &OUTPUT_EXTENSIONS) else {
            return CaseMatch::None;
        };
        let mut copy = 0;
        loop {
            match self
                .named(stem)
                .or_else(|| self.named(stem.strip_prefix("data/")?))
            {
                Some([case]) => return CaseMatch::One { case, copy },
                Some(several) => return CaseMatch::Several(several),
                None => {}
            }
            // `1.in.out` is an output, named by a shell loop such as `./main < $f > $f.out`. But
            // `1.in.txt` is an input that Notepad saved.
            let after_input = || strip_extension(stem, &["in"]).filter(|_| !super::is_input(path));
            if let Some(shorter) = strip_extension(stem, &OUTPUT_EXTENSIONS).or_else(after_input) {
                stem = shorter;
            } else if let Some((shorter, number)) = without_copy_number(stem)
                // A second copy number is stripped only if a browser added one. `1-1 (1)` is a
                // browser's copy of Canvas's copy of `1`, but `1-2-3` is not a copy.
                && (copy == 0 || path.contains('('))
            {
                (stem, copy) = (shorter, number.saturating_add(copy));
            } else {
                return CaseMatch::None;
            }
        }
    }

    /// Looks up a name without extensions, in the strictest table first.
    fn named(&self, stem: &str) -> Option<&[CaseId]> {
        let exact = self.by_id.get(stem).or_else(|| self.by_last_part.get(stem));
        let cases = exact.or_else(|| {
            let stem = loose(stem);
            let flat = || self.by_flat_name.get(&stem.replace('_', "-"));
            self.by_loose_id
                .get(&stem)
                .or_else(|| self.by_loose_last_part.get(&stem))
                .or_else(flat)
        });
        cases.map(Vec::as_slice)
    }
}

/// Splits `name-2` or `name (2)` into the name and the number.
pub fn without_copy_number(stem: &str) -> Option<(&str, u32)> {
    let (name, digits) = match stem.strip_suffix(')') {
        Some(open) => open
            .rsplit_once('(')
            .map(|(name, digits)| (name.trim_end(), digits))?,
        None => stem.rsplit_once('-')?,
    };
    // Browsers and Canvas never pad a copy number with zeros, so `case-01` is a name of its own.
    let is_plain = !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
    Some((name, digits.parse().ok().filter(|_| is_plain)?))
}

/// Converts a name to lower case and removes leading zeros from its numbers, so `Case007` becomes
/// `case7`.
fn loose(name: &str) -> String {
    let mut loose = String::with_capacity(name.len());
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let starts_number = !loose.ends_with(|last: char| last.is_ascii_digit());
        if !(letter == '0' && starts_number && letters.peek().is_some_and(char::is_ascii_digit)) {
            loose.extend(letter.to_lowercase());
        }
    }
    loose
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(cases: &str, path: &str) -> String {
        let cases: Vec<_> = cases.split(' ').map(CaseId::new).collect();
        match CaseIndex::new(&cases).find(path) {
            CaseMatch::One { case, copy: 0 } => case.to_string(),
            CaseMatch::One { case, copy } => format!("{case} copy {copy}"),
            CaseMatch::Several(_) => "several".into(),
            CaseMatch::None => "none".into(),
        }
    }

    #[test]
    fn files_find_their_case() {
        for (cases, path, found) in [
            ("1", "1.OUT", "1"),
            ("1", "1.ans", "1"),
            ("1", "1.out.txt", "1"),
            ("1", "1.txt.txt", "1"),
            ("1", "1.in.out", "1"),
            ("1", "1.in.txt", "none"),
            ("1", "1.docx", "none"),
            ("1", "answer.txt", "none"),
            ("01 10 100", "1.out", "01"),
            ("01 10 100", "0100.out", "100"),
            ("01 1", "1.out", "1"),
            ("01 001", "1.out", "several"),
            ("Sample", "sample.out", "Sample"),
            ("1", "1-2.out", "1 copy 2"),
            ("1", "1 (1).out", "1 copy 1"),
            ("1", "1.out (3).txt", "1 copy 3"),
            ("1", "1-1 (1).out", "1 copy 2"),
            ("1", "1-2-3.out", "none"),
            ("1", "1-01.out", "none"),
            ("1 1-1", "1-1.out", "1-1"),
            ("1 1-1", "1-1-1.out", "1-1 copy 1"),
            ("secret/big", "big.out", "secret/big"),
            ("secret/big", "data/secret/big.out", "secret/big"),
            ("secret/big", "other/big.out", "none"),
            ("1 secret/1", "1.out", "1"),
            ("sample/1 secret/1", "1.out", "several"),
            ("sample/1 secret/1", "secret-1.out", "secret/1"),
            ("sample/1 secret/1", "Sample_01 (2).txt", "sample/1 copy 2"),
            ("secret-1 secret/1", "secret-1.out", "secret-1"),
        ] {
            assert_eq!(find(cases, path), found, "{path} among {cases}");
        }
    }
}
