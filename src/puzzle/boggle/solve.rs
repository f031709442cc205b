//! The reference solver. It keeps every cell that the pen could be on as one bit set, so a word costs a few
//! instructions for each letter.

use crate::puzzle::grid::{AREA, Cells, Letters};

#[derive(Clone)]
pub struct Board {
    letters: Letters,
    /// Indexed by a letter's low five bits.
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

    /// As [`Self::spells`], for a pen that moves in some other way.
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

    /// Where the pen can be after each letter, for as many letters as it can spell.
    pub(super) fn trail<'a>(&self, letters: impl IntoIterator<Item = &'a u8>) -> Vec<Cells> {
        let mut within_reach = Cells::ALL;
        let stops = letters.into_iter().map(|letter| {
            let pen = within_reach & self.cells_of(*letter);
            within_reach = pen.neighbours();
            pen
        });
        stops.take_while(|pen| !pen.is_empty()).collect()
    }

    /// How many beginnings of the word can be spelled, each way counted apart. A search with no memory tries them all,
    /// unless it finds the word.
    pub(super) fn plain_steps(&self, word: &[u8]) -> f64 {
        if self.spells(word) {
            return 0.0;
        }
        let (mut ways, mut total) = ([1.0; AREA], 0.0);
        for (position, letter) in word.iter().enumerate() {
            let into = |cell| {
                if position == 0 {
                    1.0
                } else {
                    Cells::one(cell)
                        .neighbours()
                        .iter()
                        .map(|from| ways[from])
                        .sum()
                }
            };
            ways = std::array::from_fn(|cell| {
                if self.letters[cell] == *letter {
                    into(cell)
                } else {
                    0.0
                }
            });
            total += ways.iter().sum::<f64>();
        }
        total
    }

    /// For each letter, the cells from which the rest of the word can be spelled.
    pub(super) fn ways_to_finish(&self, word: &[u8]) -> Option<Vec<Cells>> {
        let mut ways = self.trail(word.iter().rev());
        ways.reverse();
        (ways.len() == word.len()).then_some(ways)
    }
}
