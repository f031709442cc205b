//! Smaller BOGGLE inputs on which a program may fail in the same way. Inputs with fewer words come
//! first, then those with shorter words, and then those with emptier boards.

use super::Board;
use super::input::{Round, Rounds};
use crate::model::message::Insight;
use crate::puzzle::grid::{AREA, Cells, Letters};
use crate::puzzle::{Placement, without_chunks};

/// One word of the input: the position of its board, the board's letters, and the word itself.
type Item = (usize, Letters, Vec<u8>);

/// Words and boards are simplified, and words are tried one by one, only once an input is down to
/// this many words. A failure that needs more words may be caused by the input's size, and not by
/// state that one word leaves behind for the next.
const FEW_WORDS: usize = 3;
/// Limits the ways of blanking a board's cells to twice this number, since each way costs a run.
const MAX_CELLS_TRIED: u32 = 8;

impl Rounds {
    pub(super) fn word_count(&self) -> usize {
        self.0.iter().map(|round| round.words.len()).sum()
    }

    /// Smaller inputs to try next. `wrong_line` is the first wrong line of the output, counted from
    /// 1.
    pub(super) fn smaller(&self, wrong_line: usize) -> Vec<Self> {
        let items = self.items();
        let at = wrong_line.clamp(1, items.len().max(1)) - 1;
        let own_board = items
            .iter()
            .position(|item| Some(item.0) == items.get(at).map(|it| it.0))
            .unwrap_or(at);
        // Each of these ends at the wrong word. It starts at that word, at the word before, at the
        // first word of the same board, or at the first word of all.
        let ending_at_wrong_word = [at, at.saturating_sub(1), own_board, 0]
            .into_iter()
            .filter_map(|from| items.get(from..=at));
        let fewer = ending_at_wrong_word
            .filter(|kept| kept.len() < items.len())
            .map(<[Item]>::to_vec)
            .chain(without_chunks(&items));
        let mut smaller: Vec<_> = fewer.filter(|kept| !kept.is_empty()).collect();
        if items.len() <= FEW_WORDS {
            smaller.extend(shorter_words(&items));
            smaller.extend(emptier_boards(&items));
        }
        smaller.iter().map(|items| Self::of(items)).collect()
    }

    /// Each word as an input of its own, and what to tell the student if the program is right on
    /// all of them. `None` if there is only one word, or there are too many.
    pub(super) fn apart(&self, wrong_line: usize) -> Option<(Vec<Self>, Insight)> {
        let items = self.items();
        let at = wrong_line.clamp(2, items.len().max(2)) - 1;
        let (board, _, word) = items.get(at)?;
        let (earlier_board, _, earlier) = &items[at - 1];
        let [word, earlier] =
            [word, earlier].map(|word| String::from_utf8_lossy(word).into_owned());
        let insight = Insight::RightAlone {
            word,
            after: (board == earlier_board).then_some(earlier),
        };
        (items.len() <= FEW_WORDS).then(|| (items.chunks(1).map(Self::of).collect(), insight))
    }

    /// For an input of one word, the board's letters moved to each position on an otherwise blank
    /// board. Empty for any other input.
    pub(super) fn placements(&self) -> Vec<Placement> {
        let [(_, letters, word)] = &self.items()[..] else {
            return Vec::new();
        };
        let blank = blank_letter(&self.items());
        let used: Cells = Cells::ALL
            .iter()
            .filter(|cell| letters[*cell] != blank)
            .collect();
        let placements = used.translations().map(|(cells, offset)| {
            let mut moved = [blank; AREA];
            used.iter()
                .for_each(|cell| moved[cell.wrapping_add_signed(offset)] = letters[cell]);
            Placement {
                cells,
                input: Self::of(&[(0, moved, word.clone())]).to_string(),
            }
        });
        placements.collect()
    }

    fn items(&self) -> Vec<Item> {
        let rounds = self.0.iter().enumerate();
        rounds
            .flat_map(|(at, round)| {
                round
                    .words
                    .iter()
                    .map(move |word| (at, *round.board.letters(), word.clone()))
            })
            .collect()
    }

    fn of(items: &[Item]) -> Self {
        let rounds = items.chunk_by(|a, b| a.0 == b.0).map(|same| Round {
            board: Board::new(same[0].1),
            words: same.iter().map(|item| item.2.clone()).collect(),
        });
        Self(rounds.collect())
    }
}

/// Inputs with one word cut shorter. If that word occurs twice, cutting both copies is tried too,
/// since the repetition may be what makes the program fail.
fn shorter_words(items: &[Item]) -> Vec<Vec<Item>> {
    let mut all = Vec::new();
    for (at, (.., word)) in items
        .iter()
        .enumerate()
        .filter(|(_, item)| item.2.len() > 1)
    {
        let length = word.len();
        let half = word.len() / 2;
        for kept in [0..half, half..length, 1..length, 0..length - 1] {
            for cuts_repeats in [true, false] {
                let mut items = items.to_vec();
                let cut = items
                    .iter_mut()
                    .enumerate()
                    .filter(|(other, item)| *other == at || cuts_repeats && item.2 == *word);
                cut.for_each(|(_, item)| item.2 = word[kept.clone()].to_vec());
                all.push(items);
            }
        }
    }
    all
}

/// Inputs in which some cells of one board are blanked. The first candidates keep only the words'
/// paths, or only the words' letters.
fn emptier_boards(items: &[Item]) -> Vec<Vec<Item>> {
    let blank = blank_letter(items);
    let mut all = Vec::new();
    for same in items.chunk_by(|a, b| a.0 == b.0) {
        let (position, letters, _) = same[0];
        let board = Board::new(letters);
        let used: Cells = Cells::ALL
            .iter()
            .filter(|cell| letters[*cell] != blank)
            .collect();
        let words = || same.iter().map(|item| &item.2);
        let on_a_path = words()
            .filter_map(|word| board.ways_to_finish(word))
            .flat_map(|ways| super::evidence::path(&ways))
            .collect();
        let of_the_words = words()
            .flatten()
            .fold(Cells::NONE, |cells, letter| cells | board.cells_of(*letter));
        let cells: Vec<_> = used.iter().collect();
        let fewer = without_chunks(&cells)
            .take(2 * MAX_CELLS_TRIED as usize)
            .map(|kept| kept.into_iter().collect());
        for kept in [on_a_path, of_the_words]
            .into_iter()
            .chain(fewer)
            .filter(|kept: &Cells| kept.len() < used.len())
        {
            let emptier = std::array::from_fn(|cell| {
                if kept.contains(cell) {
                    letters[cell]
                } else {
                    blank
                }
            });
            let items = items.iter().cloned().map(|item| {
                if item.0 == position {
                    (position, emptier, item.2)
                } else {
                    item
                }
            });
            all.push(items.collect());
        }
    }
    all
}

/// A letter to fill unused cells with. It is in none of the words, if that is possible.
fn blank_letter(items: &[Item]) -> u8 {
    let is_free = |letter: &u8| items.iter().all(|item| !item.2.contains(letter));
    [b'X', b'O']
        .into_iter()
        .chain(b'A'..=b'Z')
        .find(is_free)
        .unwrap_or(b'X')
}
