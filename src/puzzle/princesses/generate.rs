//! Generates inputs for 1941. The first input is tested against the catalogue of mistakes, so it
//! catches a newly added mistake without any change here.

use super::input::Classroom;
use super::mistakes::CATALOGUE;
use super::sets::CONNECTED;
use super::{count_groups, shrink};
use crate::puzzle::grid::{AREA, Cells};
use crate::puzzle::random::Random;
use crate::puzzle::{Generated, Input, tells_all_apart};

/// What an input is meant to test, and a function that chooses its S cells.
type Recipe = (&'static str, fn(&mut Random) -> Cells);

const RECIPES: [Recipe; 7] = [
    ("tells every known mistake apart", telling_mistakes_apart),
    ("all S: the largest answer", |_| Cells::ALL),
    ("all Y: no set at all", |_| Cells::NONE),
    ("only four S, close together", four_in_one_set),
    ("only three S: one too few", |random| {
        scattered(random, 3, 3)
    }),
    ("mostly S", |random| scattered(random, 18, 21)),
    ("mostly Y", |random| scattered(random, 6, 9)),
];
/// Used for every input after those of `RECIPES`.
const FILLER: Recipe = ("a random mix", |random| scattered(random, 9, 18));

pub fn inputs(seed: u64) -> impl Iterator<Item = Generated> {
    let mut random = Random::new(seed);
    let recipes = RECIPES.into_iter().chain(std::iter::repeat(FILLER));
    recipes.map(move |(purpose, make)| Generated {
        purpose,
        text: Classroom {
            s_cells: make(&mut random),
        }
        .clean_text(),
    })
}

pub fn personal(seed: u64) -> String {
    Classroom {
        s_cells: telling_mistakes_apart(&mut Random::new(seed)),
    }
    .clean_text()
}

pub fn probes(seed: u64) -> Vec<String> {
    let random = &mut Random::new(seed);
    let without_a_set = std::iter::repeat_with(|| scattered(random, 4, 4))
        .filter(|s_cells| count_groups(*s_cells) == 0);
    let mut all: Vec<_> = without_a_set.take(2).collect();
    all.extend(shrink::lone_grids(8));
    all.extend(
        [(6, 8), (9, 11), (12, 14), (12, 14), (15, 18), (24, 24)]
            .map(|(least, most)| scattered(random, least, most)),
    );
    all.into_iter()
        .chain([Cells::ALL, Cells::NONE])
        .map(|s_cells| Classroom { s_cells }.clean_text())
        .collect()
}

/// Draws random grids until one gives a different answer for the right solver and for each mistake.
fn telling_mistakes_apart(random: &mut Random) -> Cells {
    loop {
        let s_cells = scattered(random, 11, 16);
        if tells_all_apart(&Classroom { s_cells }, CATALOGUE.len()) {
            return s_cells;
        }
    }
}

fn four_in_one_set(random: &mut Random) -> Cells {
    let mut cells: Vec<_> = random.pick(&CONNECTED).0.iter().collect();
    random.shuffle(&mut cells);
    cells.into_iter().take(4).collect()
}

/// A random set of `least` to `most` cells.
fn scattered(random: &mut Random, least: usize, most: usize) -> Cells {
    let mut cells: Vec<_> = (0..AREA).collect();
    random.shuffle(&mut cells);
    cells
        .into_iter()
        .take(random.between(least, most))
        .collect()
}
