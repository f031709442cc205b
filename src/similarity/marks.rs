//! Finds the parts of two programs that match, by greedy string tiling: the longest matching
//! stretch is taken first, then the longest among what is left, and so on.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::fingerprints::{RUN_LENGTH, Run, runs};
use super::symbols::symbols;
use super::{Author, ProgramText, StarterCode, Weights};
use crate::sources::without_comments;

/// A run that occurs more often in one program does not start a search for a stretch, though a
/// stretch may pass through it. This keeps very repetitive programs quick to line up.
const MAX_REPEATS: usize = 16;
/// Fewer discounted runs in a row do not interrupt a match. They are an idiom, such as the head of
/// a loop, that the starter code happens to have too.
const MIN_DISCOUNTED_RUNS: usize = 2 * RUN_LENGTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    /// A part that matches the other program's part of the same number. Parts are numbered from 1,
    /// in the order of the first program.
    Match(usize),
    /// Starter code, code that much of the class has, or work that the two did as teammates.
    Discounted,
}

#[derive(Debug)]
pub struct Mark {
    /// An index into the program's files.
    pub file: usize,
    /// The marked bytes of that file.
    pub span: Range<usize>,
    pub kind: MarkKind,
}

/// One symbol of a program.
struct Place {
    file: usize,
    span: Range<usize>,
    /// The run that starts here, unless it is in discounted code or the file ends first.
    run: Option<Run>,
    /// Whether the run is discounted, but may still be in the middle of a match.
    is_idiom: bool,
    mark: Option<MarkKind>,
}

impl Place {
    fn is_matched(&self) -> bool {
        matches!(self.mark, Some(MarkKind::Match(_)))
    }
}

/// Symbols that match: where they start in each program, and how many there are.
struct Stretch {
    starts: [usize; 2],
    length: usize,
}

/// Returns each program's marks, in order and without overlaps.
pub fn marks(
    programs: [&ProgramText; 2],
    authors: [&Author; 2],
    starter: &StarterCode,
    weights: &Weights,
) -> [Vec<Mark>; 2] {
    let joint_work = authors[0].joint_work(authors[1]);
    let mut sides = programs.map(|program| {
        let handed_out = starter.read_as(program.family);
        places(program, |run| {
            handed_out.runs.contains(&run) || weights.is_common(run) || joint_work.contains(&run)
        })
    });
    let mut stretches = stretches(&sides);
    stretches.sort_by_key(|it| (Reverse(it.length), it.starts));

    let mut tiles = Vec::new();
    for Stretch { starts, length } in stretches {
        // Longer stretches may have taken parts of this one. Each free part is a tile of its own.
        let mut from = 0;
        for to in 0..=length {
            if to < length && (0..2).all(|side| !sides[side][starts[side] + to].is_matched()) {
                continue;
            }
            if to - from >= RUN_LENGTH {
                let tile = Stretch {
                    starts: starts.map(|start| start + from),
                    length: to - from,
                };
                set_number(&mut sides, &tile, 0);
                tiles.push(tile);
            }
            from = to + 1;
        }
    }
    tiles.sort_by_key(|tile| tile.starts);
    for (number, tile) in (1..).zip(&tiles) {
        set_number(&mut sides, tile, number);
    }
    sides.map(|places| joined(&places))
}

fn places(program: &ProgramText, is_discounted: impl Fn(Run) -> bool) -> Vec<Place> {
    let mut places = Vec::new();
    for (file, text) in program.files.iter().enumerate() {
        let symbols = symbols(
            text,
            &without_comments(text, program.family),
            program.family,
        );
        let runs = runs(&symbols);
        let mut start = places.len();
        places.extend(symbols.into_iter().enumerate().map(|(at, symbol)| Place {
            file,
            span: symbol.span,
            run: runs.get(at).copied(),
            is_idiom: false,
            mark: None,
        }));
        for alike in runs.chunk_by(|a, b| is_discounted(*a) == is_discounted(*b)) {
            let end = start + alike.len();
            if is_discounted(alike[0]) && alike.len() < MIN_DISCOUNTED_RUNS {
                places[start..end]
                    .iter_mut()
                    .for_each(|it| it.is_idiom = true);
            } else if is_discounted(alike[0]) {
                places[start..end].iter_mut().for_each(|it| it.run = None);
                for place in &mut places[start..end + RUN_LENGTH - 1] {
                    place.mark = Some(MarkKind::Discounted);
                }
            }
            start = end;
        }
    }
    places
}

/// Finds the matching stretches that cannot be made longer at either end.
fn stretches([first, second]: &[Vec<Place>; 2]) -> Vec<Stretch> {
    let mut positions = HashMap::<Run, [Vec<usize>; 2]>::default();
    for (side, places) in [first, second].into_iter().enumerate() {
        for (at, place) in places.iter().enumerate() {
            if let Some(run) = place.run {
                positions.entry(run).or_default()[side].push(at);
            }
        }
    }
    let is_same = |(a, b): &(&Place, &Place)| a.run.is_some() && a.run == b.run;
    // For each offset between the two programs, where its last stretch ends in the first program.
    let mut ends = HashMap::<usize, usize>::default();
    let mut stretches = Vec::new();
    for (a, place) in first.iter().enumerate() {
        let Some([own, theirs]) = place.run.map(|run| &positions[&run]) else {
            continue;
        };
        if place.is_idiom || own.len().max(theirs.len()) > MAX_REPEATS {
            continue;
        }
        for &b in theirs {
            let end = ends.entry(a.wrapping_sub(b)).or_default();
            if a < *end {
                continue;
            }
            let earlier = first[..a].iter().rev().zip(second[..b].iter().rev());
            let before = earlier.take_while(is_same).count();
            let later = first[a..].iter().zip(&second[b..]);
            let after = later.take_while(is_same).count();
            *end = a + after;
            stretches.push(Stretch {
                starts: [a - before, b - before],
                length: before + after + RUN_LENGTH - 1,
            });
        }
    }
    stretches
}

fn set_number(sides: &mut [Vec<Place>; 2], tile: &Stretch, number: usize) {
    for (places, start) in sides.iter_mut().zip(tile.starts) {
        for place in &mut places[start..start + tile.length] {
            place.mark = Some(MarkKind::Match(number));
        }
    }
}

/// Joins neighbouring symbols that are marked alike into one mark.
fn joined(places: &[Place]) -> Vec<Mark> {
    let mut marks = Vec::<Mark>::new();
    for alike in places.chunk_by(|a, b| (a.file, a.mark) == (b.file, b.mark)) {
        let Place { file, mark, .. } = alike[0];
        // The symbols that stand for `n++` all have the same span, so marks could overlap.
        let previous = marks.last().filter(|previous| previous.file == file);
        let start = alike[0]
            .span
            .start
            .max(previous.map_or(0, |it| it.span.end));
        let span = start..alike[alike.len() - 1].span.end;
        if let Some(kind) = mark.filter(|_| !span.is_empty()) {
            marks.push(Mark { file, span, kind });
        }
    }
    marks
}
