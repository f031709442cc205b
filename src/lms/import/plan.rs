//! Decides where in the students' folders each file of a download goes.

use std::collections::BTreeMap;

use super::{Destination, Imported};
use crate::lms::download::{Download, LeftOut, Unpacked};
use crate::model::{FolderId, ProblemId};

/// One student's files, by their path below the student's folder.
pub type StudentFiles<'a> = BTreeMap<String, &'a Unpacked>;
pub type Plan<'a> = BTreeMap<&'a FolderId, StudentFiles<'a>>;

/// The problem that a folder in a student's submission is named after, if any.
pub fn problem_named<'a>(to: &Destination<'a>, folder: &str) -> Option<&'a ProblemId> {
    to.all_problems
        .iter()
        .copied()
        .find(|problem| problem.as_str().eq_ignore_ascii_case(folder))
}

/// Decides where each file goes. Of two uploads with the same path, the later one is kept. A file
/// in a folder named after another problem is left out.
pub fn plan<'a>(download: &'a Download, to: &Destination, imported: &mut Imported) -> Plan<'a> {
    let mut files: Vec<_> = download.files.iter().collect();
    files.sort_by_key(|file| file.hand_in.upload);
    let mut plan = Plan::new();
    for file in files {
        let path = file.hand_in.path.as_str();
        let path = match path
            .split_once('/')
            .and_then(|(folder, rest)| Some((problem_named(to, folder)?, rest)))
        {
            None => path,
            Some((problem, rest)) if problem == to.problem => rest,
            Some((other, _)) => {
                let reason =
                    format!("it is for {other}; import the download again with --problem {other}");
                imported.left_out.push(LeftOut {
                    entry: file.entry.clone(),
                    reason,
                });
                continue;
            }
        };
        let own = plan.entry(&file.hand_in.folder).or_default();
        imported.superseded += usize::from(
            own.insert(format!("{}/{path}", to.problem.as_str()), file)
                .is_some(),
        );
    }
    plan
}
