//! BOGGLE's input and output formats.

use std::fmt;

use super::Board;
use crate::puzzle::reader::{A_TO_Z, Reader};
use crate::puzzle::{InputError, Reading, grid};

pub const MAX_BOARDS: usize = 50;
pub const MAX_WORDS: usize = 10;
pub const MAX_LETTERS: usize = 10;

/// One whole input: its boards, in order.
pub struct Rounds(pub Vec<Round>);

/// A board, and the words to look for on it.
pub struct Round {
    pub board: Board,
    pub words: Vec<Vec<u8>>,
}

pub fn read(text: &[u8]) -> Result<Reading, InputError> {
    let mut reader = Reader::new(text);
    let boards = reader.count("the number of boards", MAX_BOARDS)?;
    // The file may claim a huge count, so no capacity is reserved from it.
    let mut rounds = Vec::new();
    for number in 1..=boards {
        let board = Board::new(reader.grid(&format!("board {number} of {boards}"), &A_TO_Z)?);
        let count = reader.count(
            &format!("the number of words for board {number}"),
            MAX_WORDS,
        )?;
        let mut words = Vec::new();
        for word in 1..=count {
            words.push(reader.word(
                || format!("word {word} of {count} for board {number}"),
                MAX_LETTERS,
            )?);
        }
        rounds.push(Round { board, words });
    }
    reader.finish(
        &format!("the last word of board {boards} of {boards}"),
        Rounds(rounds),
    )
}

impl Rounds {
    /// The output of a solver that uses `spells` to decide whether a word is on a board.
    pub fn answer_by(&self, spells: impl Fn(&Board, &[u8]) -> bool) -> String {
        let mut answer = String::new();
        for Round { board, words } in &self.0 {
            for word in words {
                answer.push_str(&String::from_utf8_lossy(word));
                answer.push_str(if spells(board, word) {
                    " YES\n"
                } else {
                    " NO\n"
                });
            }
        }
        answer
    }

    /// The board's number, the board and the word that a line of the answer is about.
    pub fn question(&self, line: usize) -> Option<(usize, &Board, &[u8])> {
        let mut index = line.checked_sub(1)?;
        for (number, round) in (1..).zip(&self.0) {
            match round.words.get(index) {
                Some(word) => return Some((number, &round.board, word)),
                None => index -= round.words.len(),
            }
        }
        None
    }
}

impl fmt::Display for Rounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.0.len())?;
        for Round { board, words } in &self.0 {
            writeln!(f, "{}\n{}", grid::rows(board.letters(), "\n"), words.len())?;
            words
                .iter()
                .try_for_each(|word| writeln!(f, "{}", String::from_utf8_lossy(word)))?;
        }
        Ok(())
    }
}
