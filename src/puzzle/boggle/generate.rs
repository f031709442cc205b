//! Generates BOGGLE inputs within the official limits. The first input is tested against the
//! catalogue of mistakes, so it catches a newly added mistake without any change here.

use super::Board;
use super::input::{MAX_BOARDS, MAX_LETTERS, MAX_WORDS, Round, Rounds};
use super::mistakes::CATALOGUE;
use crate::puzzle::grid::{AREA, Cells, EDGES_AND_CORNERS};
use crate::puzzle::random::Random;
use crate::puzzle::{Generated, Input, tells_all_apart};

/// What an input is meant to test, and a function that makes it.
type Recipe = (&'static str, fn(&mut Random) -> Rounds);

const RECIPES: [Recipe; 7] = [
    ("tells every known mistake apart", telling_mistakes_apart),
    ("defeats plain recursion", slow_for_recursion),
    ("one-letter words", |random| rounds(random, 3, 1, 1)),
    ("ten-letter words", |random| {
        rounds(random, 4, MAX_LETTERS, MAX_LETTERS)
    }),
    ("the most boards and words allowed", |random| {
        rounds(random, MAX_BOARDS, 1, MAX_LETTERS)
    }),
    ("one board and one word", smallest),
    ("short words", |random| rounds(random, 5, 2, 3)),
];
/// Used for every input after those of `RECIPES`.
const FILLER: Recipe = ("random boards and near misses", |random| {
    rounds(random, 8, 1, MAX_LETTERS)
});

pub fn inputs(seed: u64) -> impl Iterator<Item = Generated> {
    let mut random = Random::new(seed);
    let recipes = RECIPES.into_iter().chain(std::iter::repeat(FILLER));
    recipes.map(move |(purpose, make)| Generated {
        purpose,
        text: make(&mut random).clean_text(),
    })
}

pub fn personal(seed: u64) -> String {
    telling_mistakes_apart(&mut Random::new(seed)).clean_text()
}

pub fn probes(seed: u64) -> Vec<String> {
    let random = &mut Random::new(seed);
    let mut all = vec![
        rounds(random, 3, 1, 2),
        rounds(random, 4, 2, 4),
        crowded(random, 4),
        rounds(random, 4, MAX_LETTERS, MAX_LETTERS),
    ];
    all.extend([
        crowded(random, MAX_BOARDS),
        rounds(random, MAX_BOARDS, 1, 3),
    ]);
    all.extend((0..4).map(|_| rounds(random, MAX_BOARDS, 1, MAX_LETTERS)));
    all.iter().map(Input::clean_text).collect()
}

/// Boards with only a few different letters, so that paths cross and words repeat.
fn crowded(random: &mut Random, boards: usize) -> Rounds {
    let rounds = (0..boards).map(|_| {
        let kinds = random.between(3, 8);
        let board = Board::new(std::array::from_fn(|_| b'A' + random.below(kinds) as u8));
        let words = (0..MAX_WORDS).map(|_| {
            (0..random.between(2, 6))
                .map(|_| b'A' + random.below(kinds) as u8)
                .collect()
        });
        Round {
            words: words.collect(),
            board,
        }
    });
    Rounds(rounds.collect())
}

/// Draws random inputs until one gives a different answer for the right solver and for each
/// mistake.
fn telling_mistakes_apart(random: &mut Random) -> Rounds {
    loop {
        let rounds = rounds(random, 4, 1, 6);
        if tells_all_apart(&rounds, CATALOGUE.len()) {
            return rounds;
        }
    }
}

/// An input on which a search without memoisation tries a huge number of paths.
///
/// Each board is filled with one common letter. The words repeat that letter, and all but one have
/// an odd letter at the start or the end, so a search from either end meets words that fail only at
/// the last step. Every second board has the odd letter in a corner, behind a wall of a third
/// letter. So a program cannot escape by first checking that all of a word's letters are on the
/// board.
fn slow_for_recursion(random: &mut Random) -> Rounds {
    let rounds = (0..MAX_BOARDS).map(|index| {
        let [common, odd, wall, ..] = shuffled_alphabet(random);
        let mut letters = [common; AREA];
        if index % 2 == 1 {
            let corner = random.pick(&[0, 4, 20, 24]);
            Cells::one(corner)
                .neighbours()
                .iter()
                .for_each(|cell| letters[cell] = wall);
            letters[corner] = odd;
        }
        let mut words = vec![vec![common; MAX_LETTERS]; MAX_WORDS];
        for (index, word) in words.iter_mut().enumerate().skip(1) {
            word[if index % 3 == 0 { 0 } else { MAX_LETTERS - 1 }] = odd;
        }
        random.shuffle(&mut words);
        Round {
            board: Board::new(letters),
            words,
        }
    });
    Rounds(rounds.collect())
}

fn smallest(random: &mut Random) -> Rounds {
    let mut rounds = rounds(random, 1, 1, MAX_LETTERS);
    rounds.0[0].words.truncate(1);
    rounds
}

/// Random boards, each with the most words allowed. `shortest` and `longest` bound a word's length.
fn rounds(random: &mut Random, boards: usize, shortest: usize, longest: usize) -> Rounds {
    let rounds = (0..boards).map(|_| {
        let alphabet = shuffled_alphabet(random);
        let kinds = random.between(6, alphabet.len());
        let board = Board::new(std::array::from_fn(|_| random.pick(&alphabet[..kinds])));
        let words = (0..MAX_WORDS).map(|_| {
            let length = random.between(shortest, longest);
            word(random, &board, length)
        });
        Round {
            words: words.collect(),
            board,
        }
    });
    Rounds(rounds.collect())
}

/// A word that is read off a random walk on the board. About half of the walks break a rule once:
/// they stay in place, wrap around an edge, or take a random letter. So a NO is a near miss.
fn word(random: &mut Random, board: &Board, length: usize) -> Vec<u8> {
    let slip_at = random.below(2 * length);
    let mut pen = Cells::one(random.below(AREA));
    let letters = (0..length).map(|position| {
        let across_the_edge = pen.stepped_wrapping(EDGES_AND_CORNERS) - pen.neighbours();
        let choices = match (position == slip_at).then(|| random.below(3)) {
            None => pen.neighbours(),
            Some(0) if position > 0 => pen,
            Some(1) if position > 0 && !across_the_edge.is_empty() => across_the_edge,
            Some(_) => return b'A' + random.below(26) as u8,
        };
        let cell = random.pick(&choices.iter().collect::<Vec<_>>());
        pen = Cells::one(cell);
        board.letters()[cell]
    });
    letters.collect()
}

fn shuffled_alphabet(random: &mut Random) -> [u8; 26] {
    let mut alphabet = std::array::from_fn(|index| b'A' + index as u8);
    random.shuffle(&mut alphabet);
    alphabet
}
