//! The five-by-five grid that both puzzles use. A set of its cells is held in the bits of one
//! integer.

use std::ops::{BitAnd, BitOr, Sub};

pub const SIDE: usize = 5;
pub const AREA: usize = SIDE * SIDE;

/// Capital letters, row by row.
pub type Letters = [u8; AREA];

/// A move, as the number of rows down and the number of columns to the right.
pub type Step = (i32, i32);

/// The moves to the four cells that share an edge with a cell.
pub const EDGES: [Step; 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];
/// The moves to all eight neighbours, diagonal ones included.
pub const EDGES_AND_CORNERS: [Step; 8] = [
    (0, 1),
    (1, 0),
    (0, -1),
    (-1, 0),
    (1, 1),
    (1, -1),
    (-1, 1),
    (-1, -1),
];

/// A set of cells. Bit `5 * row + column` is set if that cell is in the set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cells(pub u32);

impl Cells {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << AREA) - 1);
    const FIRST_COLUMN: Self = Self(0b00001_00001_00001_00001_00001);
    const LAST_COLUMN: Self = Self(Self::FIRST_COLUMN.0 << (SIDE - 1));

    pub fn one(cell: usize) -> Self {
        Self(1 << cell)
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn contains(self, cell: usize) -> bool {
        self.0 >> cell & 1 == 1
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let cell = (!self.is_empty()).then(|| self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(cell)
        })
    }

    /// The cells one move away in any of the eight directions. A cell is not its own neighbour.
    #[inline]
    pub fn neighbours(self) -> Self {
        let sideways = (self - Self::LAST_COLUMN).0 << 1 | (self - Self::FIRST_COLUMN).0 >> 1;
        let band = sideways | self.0;
        Self(sideways | band << SIDE | band >> SIDE) & Self::ALL
    }

    /// The cells reached by one of `steps` without leaving the grid.
    #[inline]
    pub fn stepped(self, steps: impl IntoIterator<Item = Step>) -> Self {
        steps.into_iter().fold(Self::NONE, |reached, step| {
            let falling_off = match step.1 {
                1 => Self::LAST_COLUMN,
                -1 => Self::FIRST_COLUMN,
                _ => Self::NONE,
            };
            reached | (self - falling_off).shifted(step)
        })
    }

    /// Like [`Self::stepped`], but a step off the end of a row lands at the start of the next row.
    /// This models a learner's mistake.
    pub fn stepped_wrapping(self, steps: impl IntoIterator<Item = Step>) -> Self {
        steps
            .into_iter()
            .fold(Self::NONE, |reached, step| reached | self.shifted(step))
    }

    /// Every position of this shape that fits on the grid. Each comes with the offset that was
    /// added to the number of every cell.
    pub fn translations(self) -> impl Iterator<Item = (Self, isize)> {
        let side = SIDE as isize;
        let moves =
            (1 - side..side).flat_map(move |down| (1 - side..side).map(move |right| (down, right)));
        moves
            .filter(move |_| !self.is_empty())
            .filter_map(move |(down, right)| {
                let moved = self.iter().map(|cell| {
                    let row = (cell / SIDE).checked_add_signed(down)?;
                    let column = (cell % SIDE).checked_add_signed(right)?;
                    (row < SIDE && column < SIDE).then_some(row * SIDE + column)
                });
                Some((moved.collect::<Option<_>>()?, down * side + right))
            })
    }

    /// Moves every cell by one step, with no check at the left and right edges.
    #[inline]
    fn shifted(self, (down, right): Step) -> Self {
        let by = down * SIDE as i32 + right;
        Self(if by < 0 { self.0 >> -by } else { self.0 << by }) & Self::ALL
    }
}

impl FromIterator<usize> for Cells {
    fn from_iter<I: IntoIterator<Item = usize>>(cells: I) -> Self {
        cells
            .into_iter()
            .fold(Self::NONE, |set, cell| set | Self::one(cell))
    }
}

impl BitAnd for Cells {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Cells {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Cells {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The five rows as text, joined by `separator`.
pub fn rows(letters: &Letters, separator: &str) -> String {
    letters
        .chunks(SIDE)
        .map(String::from_utf8_lossy)
        .collect::<Vec<_>>()
        .join(separator)
}
