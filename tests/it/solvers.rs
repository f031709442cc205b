//! Tests that the reference solvers agree with the textbook solvers and with known answers, and
//! that a malformed input gives a helpful error.

use dropjudge::puzzle::{self, Input};
use proptest::prelude::*;

use crate::support::textbook::{self, Grid};
use crate::support::{GRID_0, GRID_2, GRID_3546, WORDS_IN, WORDS_OUT, assert_has, seeded};

fn read(name: &str, text: &str) -> Box<dyn Input> {
    puzzle::named(name)
        .unwrap()
        .read(text.as_bytes())
        .unwrap()
        .input
}

fn rows(grid: &Grid) -> String {
    grid.chunks(5)
        .map(|row| format!("{}\n", row.escape_ascii()))
        .collect()
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn boggle_agrees_with_recursion(board in prop::array::uniform25(b'A'..=b'E'), word in "[A-E]{1,10}") {
        let verdict = if textbook::spells(&board, word.as_bytes()) { "YES" } else { "NO" };
        prop_assert_eq!(read("boggle", &format!("1\n{}1\n{word}\n", rows(&board))).answer(), format!("{word} {verdict}\n"));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_1941_solver_agrees_with_trying_every_choice_of_seven_cells(draws in prop::array::uniform25(0..100), share in 15..85) {
        let grid = draws.map(|draw| if draw < share { b'S' } else { b'Y' });
        prop_assert_eq!(read("1941", &rows(&grid)).answer(), format!("{}\n", textbook::count_groups(&grid)));
    }
}

#[test]
fn the_solvers_give_the_known_answers() {
    assert_eq!(read("boggle", WORDS_IN).answer(), WORDS_OUT);
    let edge_cases = WORDS_IN.split("6\n").next().unwrap().to_owned() + "4\nMTTTTY\nMTTTY\nU\nK\n";
    assert_eq!(
        read("boggle", &edge_cases).answer(),
        "MTTTTY YES\nMTTTY NO\nU YES\nK NO\n"
    );
    assert_eq!(
        [GRID_0, GRID_2, GRID_3546].map(|grid| read("1941", grid).answer()),
        ["0\n", "2\n", "3546\n"]
    );
}

#[test]
fn each_mistake_for_1941_gives_its_known_numbers() {
    let sample = read("1941", GRID_2);
    let all_s = read("1941", GRID_3546);
    let numbers = puzzle::named("1941")
        .unwrap()
        .mistakes()
        .into_iter()
        .map(|(id, mistake)| {
            format!(
                "{} {} {}",
                &mistake.code[5..],
                sample.mistaken_answer(id).trim(),
                all_s.mistaken_answer(id).trim()
            )
        });
    let known = "paths-only 1 1474, paths-repeated 2 4152, right-down 1 170, last-set-skipped 2 3545, \
                 growth-orders 228 846528, diagonals 205 41872, row-wrap 17 7212, neighbour-only 93 28054, \
                 unconnected 5890 480700, at-least-3 249 3546, at-least-5 0 3546, exactly-4 2 0, letters-swapped 3544 0";
    assert_eq!(numbers.collect::<Vec<_>>().join(", "), known);
}

#[test]
fn an_error_gives_the_line_the_column_and_what_was_expected() {
    for (name, text, place, words) in [
        (
            "1941",
            GRID_2.replace("YSYYS", "YSXYS"),
            (4, 3),
            &["S or Y", "`X`"][..],
        ),
        (
            "1941",
            GRID_2.replace("SYSYS", "SYSY"),
            (2, 5),
            &["expected"],
        ),
        (
            "1941",
            format!("{GRID_2}\nYYYYY\n"),
            (7, 1),
            &["end of the"],
        ),
        (
            "1941",
            GRID_2.replace('S', "J").replace('Y', "H"),
            (1, 1),
            &["J", "H"],
        ),
        (
            "boggle",
            WORDS_IN.replace("6\n", "six\n"),
            (7, 1),
            &["number", "`six`"],
        ),
        (
            "boggle",
            WORDS_IN.replace("KARA", "KA7A"),
            (11, 3),
            &["A to Z", "`7`"],
        ),
    ] {
        let error = puzzle::named(name)
            .unwrap()
            .read(text.as_bytes())
            .err()
            .unwrap();
        assert_eq!((error.line, error.column), place, "{error}");
        assert_has(&error.to_string(), words);
    }
}

#[test]
fn an_input_past_the_official_limits_is_solved_with_a_remark() {
    let reading = puzzle::named("boggle")
        .unwrap()
        .read(WORDS_IN.replace("KARA", "ETETETETETETET").as_bytes())
        .unwrap();
    assert_has(&reading.input.answer(), &["ETETETETETETET YES"]);
    assert_eq!(reading.over_limit.unwrap().line, 11);
}
