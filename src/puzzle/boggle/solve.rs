//! The reference solver. It holds all the cells that the pen could be on in one bit set, so each
//! letter of a word costs only a few instructions.

use crate::puzzle::grid::{AREA, Cells, Letters};

#[derive(Clone)]
pub struct Board {
    letters: Letters,
    /// The cells that hold each letter, indexed by the letter's low five bits.
    cells_of: [Cells; 32],
}

impl Board {
    pub fn new(letters: Letters) -> Self {
        let mut cells_of = [Cells::NONE; 32];
        for (cell, letter) in letters.iter().enumerate() {
            cells_of[usize::from(letter % 32)].0 |= 1 << cell;
        }
        Self { letters, cells_of }
    }

    pub fn spells(&self, word: &[u8]) -> bool {
        self.spells_moving(word, Cells::neighbours)
    }

    pub(super) fn letters(&self) -> &Letters {
        &self.letters
    }

    pub(super) fn cells_of(&self, letter: u8) -> Cells {
        self.cells_of[usize::from(letter % 32)]
    }

    /// Like [`Self::spells`], but `moves` says where the pen can go from a set of cells.
    pub(super) fn spells_moving(&self, word: &[u8], moves: impl Fn(Cells) -> Cells) -> bool {
        let Some((first, rest)) = word.split_first() else {
            return false;
        };
        !rest
            .iter()
            .fold(self.cells_of(*first), |pen, letter| {
                moves(pen) & self.cells_of(*letter)
            })
            .is_empty()
    }

    /// The cells that the pen can be on after each letter. The list stops before the first letter
    /// that the pen cannot reach.
    pub(super) fn trail<'a>(&self, letters: impl IntoIterator<Item = &'a u8>) -> Vec<Cells> {
        let mut within_reach = Cells::ALL;
        let stops = letters.into_iter().map(|letter| {
            let pen = within_reach & self.cells_of(*letter);
            within_reach = pen.neighbours();
            pen
        });
        stops.take_while(|pen| !pen.is_empty()).collect()
    }

    /// Estimates the steps that a search without memoisation takes on this word: the number of
    /// paths that spell any prefix of it. A word that can be spelled counts as 0, since the search
    /// stops as soon as it finds the word.
    pub(super) fn plain_recursion_steps(&self, word: &[u8]) -> f64 {
        if self.spells(word) {
            return 0.0;
        }
        let mut paths = [1.0; AREA];
        let mut total = 0.0;
        for (position, letter) in word.iter().enumerate() {
            let paths_into = |cell| {
                if position == 0 {
                    1.0
                } else {
                    Cells::one(cell)
                        .neighbours()
                        .iter()
                        .map(|from| paths[from])
                        .sum()
                }
            };
            paths = std::array::from_fn(|cell| {
                if self.letters[cell] == *letter {
                    paths_into(cell)
                } else {
                    0.0
                }
            });
            total += paths.iter().sum::<f64>();
        }
        total
    }

    /// For each letter, the cells from which the rest of the word can be spelled. `None` if the
    /// word cannot be spelled.
    pub(super) fn ways_to_finish(&self, word: &[u8]) -> Option<Vec<Cells>> {
        let mut ways = self.trail(word.iter().rev());
        ways.reverse();
        (ways.len() == word.len()).then_some(ways)
    }
}
