//! Recognises cases and problems that have been renamed since the last scan.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::model::{CaseId, Digest, ProblemId};

/// A case that the store has a history for.
pub struct EarlierCase {
    /// The digest of the case's latest input.
    pub input: Digest,
    /// True if the case existed at the last scan, and false if it had gone before then.
    pub was_present: bool,
}

/// Finds the renamed cases of one problem, as `(from, to)` pairs. A case's history follows its
/// input to whichever name now has that input.
///
/// In `now`, the input of a case that cannot be read is `None`. Such a case keeps its history.
///
/// `is_unattempted` says whether a case has no attempts. It covers a rename done in two steps: if a
/// case is copied and the original is then deleted, the copy takes over the original's history,
/// unless the copy already has attempts of its own.
pub fn of_cases(
    earlier: &HashMap<CaseId, EarlierCase>,
    now: &BTreeMap<CaseId, Option<Digest>>,
    mut is_unattempted: impl FnMut(&CaseId) -> bool,
) -> Vec<(CaseId, CaseId)> {
    // The earlier cases that have gone or now have another input, by the input that they had.
    let mut departed: HashMap<Digest, Vec<&CaseId>> = HashMap::new();
    for (name, case) in earlier {
        if now
            .get(name)
            .is_none_or(|input| input.is_some_and(|input| input != case.input))
        {
            departed.entry(case.input).or_default().push(name);
        }
    }
    departed
        .values_mut()
        .for_each(|names| names.sort_by_key(|name| (!earlier[*name].was_present, *name)));
    let mut moves: BTreeMap<&CaseId, &CaseId> = BTreeMap::new();
    // Where several cases have the same input, first pair those that keep the last part of their
    // name, such as `2` and `secret/2`.
    for must_match_name in [true, false] {
        for (to, input) in now {
            let Some(candidates) = input
                .and_then(|input| departed.get_mut(&input))
                .filter(|_| !moves.contains_key(to))
            else {
                continue;
            };
            let found = candidates.iter().position(|from| {
                let has_just_left = earlier[*from].was_present;
                (!must_match_name || from.last_part() == to.last_part())
                    && match earlier.get(to) {
                        // `to` already had this input, so it is a copy of `from`.
                        Some(own) if Some(own.input) == *input => {
                            has_just_left && is_unattempted(to)
                        }
                        // If `from` went long ago and `to` was present, this is no rename. `to` was
                        // merely edited, and happened to get an old input.
                        Some(own) => has_just_left || !own.was_present,
                        None => true,
                    }
            });
            moves.extend(found.map(|at| (to, candidates.remove(at))));
        }
    }
    moves
        .into_iter()
        .map(|(to, from)| (from.clone(), to.clone()))
        .collect()
}

/// The features by which a problem is recognised under another name.
#[derive(Default)]
pub struct ProblemSnapshot<Identity> {
    /// The identity of the problem's folder on disk, if the file system provides one.
    pub identity: Option<Identity>,
    /// The digests of the inputs of the problem's cases.
    pub inputs: HashSet<Digest>,
    /// False for an earlier problem that had already gone by the last scan.
    pub is_present: bool,
}

/// Renames of problems, as `(from, to)` pairs.
#[derive(Debug, Default, PartialEq)]
pub struct ProblemMoves {
    /// These are applied without asking.
    pub certain: Vec<(ProblemId, ProblemId)>,
    /// The teacher is asked to confirm these with `formerly`.
    pub possible: Vec<(ProblemId, ProblemId)>,
}

/// Finds the renamed problems.
///
/// A rename is certain if the folder is the same on disk and still has one of its inputs. It is
/// also certain if a problem that has just gone reappears with exactly the same inputs, and no
/// other problem competes for the match.
///
/// If the old name has gone and the evidence is weaker, such as only some shared inputs, the rename
/// is merely possible.
pub fn of_problems<I: PartialEq>(
    earlier: &BTreeMap<ProblemId, ProblemSnapshot<I>>,
    now: &BTreeMap<ProblemId, ProblemSnapshot<I>>,
) -> ProblemMoves {
    let is_same_folder = |a: &ProblemSnapshot<I>, b: &ProblemSnapshot<I>| {
        a.identity.is_some() && a.identity == b.identity
    };
    let is_replaced = |old: &ProblemSnapshot<I>, new: &ProblemSnapshot<I>| {
        old.identity.is_some() && new.identity.is_some() && old.identity != new.identity
    };
    // The earlier problems whose name has gone, or now belongs to a different folder.
    let departed = earlier
        .iter()
        .filter(|(name, old)| now.get(*name).is_none_or(|new| is_replaced(old, new)));
    let mut certain = Vec::new();
    let mut possible = Vec::new();
    for (from, old) in departed {
        for (to, new) in now.iter().filter(|(to, _)| *to != from) {
            let shared = old.inputs.intersection(&new.inputs).count();
            // What was known before of the problem that has the name `to`.
            let own = earlier.get(to);
            let is_new = own.is_none_or(|own| !own.is_present);
            let has_taken_over = old.is_present
                && old.inputs == new.inputs
                && own.is_none_or(|own| own.inputs != new.inputs);
            let is_alike = shared > 0
                && (old.is_present && is_new
                    || (old.is_present || is_new) && 2 * shared >= old.inputs.len());
            // A problem that has only personal cases has no inputs to be recognised by.
            let has_no_inputs = old.inputs.is_empty() && new.inputs.is_empty();
            if is_same_folder(old, new) && (shared > 0 || has_no_inputs)
                || shared > 0 && has_taken_over
            {
                certain.push((is_same_folder(old, new), from, to));
            } else if !now.contains_key(from) && (is_alike || is_same_folder(old, new)) {
                possible.push((from.clone(), to.clone()));
            }
        }
    }
    // A match by inputs alone is certain only if no other match has the same old or new name.
    let has_no_rival = |from, to| {
        certain
            .iter()
            .filter(|other| other.1 == from || other.2 == to)
            .count()
            == 1
    };
    let (sure, unsure): (Vec<&_>, Vec<&_>) = certain
        .iter()
        .partition(|(is_same_folder, from, to)| *is_same_folder || has_no_rival(*from, *to));
    let moved: BTreeSet<_> = sure.iter().map(|(_, from, _)| *from).collect();
    let owned = |(_, from, to): &&(bool, &ProblemId, &ProblemId)| ((*from).clone(), (*to).clone());
    possible.extend(unsure.iter().map(owned));
    possible.retain(|(from, _)| !moved.contains(from));
    ProblemMoves {
        certain: sure.iter().map(owned).collect(),
        possible,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arrows<T: std::fmt::Display>(moves: &[(T, T)]) -> String {
        moves
            .iter()
            .map(|(from, to)| format!("{from}>{to}"))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Each case is `name=input`. A leading `-` means that it had gone already, and `?` an input
    /// that cannot be read.
    #[test]
    fn a_cases_history_follows_its_input() {
        for (before, after, expected) in [
            ("1=a", "secret/1=a", "1>secret/1"),
            ("1=a 2=b", "1=b 2=a", "2>1 1>2"),
            ("1=a 2=b", "1=c 2=a 3=b", "1>2 2>3"),
            ("1=a 2=b", "1=b", "2>1"),
            ("1=a", "1=b", ""),
            ("1=a", "1=a 2=a", ""),
            ("1=a", "1=? 2=a", ""),
            ("1=a 2=a", "2=a", ""),
            ("1=a copy=a", "copy=a", "1>copy"),
            ("1=a 2=a", "y/2=a z/1=a", "2>y/2 1>z/1"),
            ("-1=a", "7=a", "1>7"),
            ("-1=a 2=b", "2=a", ""),
        ] {
            let cases =
                |text: &'static str| text.split(' ').map(|case| case.split_once('=').unwrap());
            let earlier = cases(before).map(|(name, input)| {
                (
                    CaseId::new(name.trim_start_matches('-')),
                    EarlierCase {
                        input: Digest::of_value(&input),
                        was_present: !name.starts_with('-'),
                    },
                )
            });
            let now = cases(after).map(|(name, input)| {
                (
                    CaseId::new(name),
                    (input != "?").then(|| Digest::of_value(&input)),
                )
            });
            let moves = of_cases(&earlier.collect(), &now.collect(), |case| {
                case.as_str() == "copy"
            });
            assert_eq!(arrows(&moves), expected, "{before} to {after}");
        }
    }

    /// Each problem is `name:folder=inputs`, with one letter for each input.
    #[test]
    fn a_problem_is_followed_only_where_that_is_certain() {
        for (before, after, certain, possible) in [
            ("sum:1=ab", "week1:1=ab", "sum>week1", ""),
            ("sum:1=ab", "week1:1=ac", "sum>week1", ""),
            ("sum:1=ab", "week1:2=ab", "sum>week1", ""),
            ("own:1=", "week1:1=", "own>week1", ""),
            ("own:1=", "week1:2=", "", ""),
            ("w1:1=a w2:2=b", "w1:3=c w2:1=a w3:2=b", "w1>w2 w2>w3", ""),
            ("sum:1=ab", "week1:2=ac", "", "sum>week1"),
            ("sum:1=ab", "week1:1=cd", "", "sum>week1"),
            ("sum:1=ab", "x:2=ab y:3=ab", "", "sum>x sum>y"),
            ("-sum:1=ab", "again:2=ab", "", "sum>again"),
            ("trial:1=ab exam:2=ab", "exam:2=ab", "", "trial>exam"),
            ("sum:1=ab", "sum:1=cd copy:2=ab", "", ""),
            ("sum:1=ab", "other:2=cd", "", ""),
            ("w1:1=sab w2:2=scd", "w2:2=scd", "", ""),
            ("w1:1=ab w2:2=ab", "w1:3=ab w2:4=ab", "", ""),
        ] {
            let problems = |text: &'static str| -> BTreeMap<_, _> {
                let problems = text.split(' ').map(|problem| {
                    let [name, identity, inputs] =
                        problem.split([':', '=']).collect::<Vec<_>>()[..]
                    else {
                        panic!("{problem}")
                    };
                    let inputs = inputs.bytes().map(|input| Digest::of(&[input])).collect();
                    (
                        ProblemId::new(name.trim_start_matches('-')),
                        ProblemSnapshot {
                            identity: Some(identity),
                            inputs,
                            is_present: !name.starts_with('-'),
                        },
                    )
                });
                problems.collect()
            };
            let moves = of_problems(&problems(before), &problems(after));
            assert_eq!(
                (&*arrows(&moves.certain), &*arrows(&moves.possible)),
                (certain, possible),
                "{before} to {after}"
            );
        }
    }
}
