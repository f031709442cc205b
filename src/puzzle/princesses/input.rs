//! The input format of 1941.

use crate::puzzle::grid::{Cells, Letters};
use crate::puzzle::reader::{Alphabet, Reader};
use crate::puzzle::{InputError, Reading};

/// One input: the grid of seats. Every cell that does not hold S holds Y.
pub struct Classroom {
    pub s_cells: Cells,
}

const S_OR_Y: Alphabet = Alphabet {
    name: "S or Y",
    holds: |letter| matches!(letter, b'S' | b'Y'),
    explain: |letter| match letter {
        b'J' | b'H' => " (J and H are the letters of USACO's version: write S for J, and Y for H)",
        _ => "",
    },
};

pub fn read(text: &[u8]) -> Result<Reading, InputError> {
    let mut reader = Reader::new(text);
    let letters = reader.grid("the grid", &S_OR_Y)?;
    let s_cells = Cells::ALL
        .iter()
        .filter(|cell| letters[*cell] == b'S')
        .collect();
    reader.finish("the fifth row", Classroom { s_cells })
}

impl Classroom {
    pub fn letters(&self) -> Letters {
        std::array::from_fn(|cell| {
            if self.s_cells.contains(cell) {
                b'S'
            } else {
                b'Y'
            }
        })
    }
}
