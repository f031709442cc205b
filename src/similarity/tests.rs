use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::TeamId;

const READ: &str = "def read_rows(count):\n    rows = []\n    for _ in range(count):\n        \
                    rows.append([int(word) for word in input().split()])\n    return rows\n";
const BEST: &str = "def best_path(rows):\n    best = rows[-1][:]\n    \
                    for row in reversed(rows[:-1]):\n        for at, cell in enumerate(row):\n            \
                    best[at] = cell + max(best[at], best[at + 1])\n    return best[0]\n";
const MAIN: &str = "print(\"best:\", best_path(read_rows(int(input()))))\n";
/// Solves the same task as the three parts above, in another way.
const OTHER: &str = "import sys\nfrom functools import cache\nn, *cells = map(int, sys.stdin.read().split())\n\
                     @cache\ndef down(depth, at):\n    if depth == n:\n        return 0\n    \
                     here = cells[depth * (depth + 1) // 2 + at]\n    \
                     return here + max(down(depth + 1, at), down(depth + 1, at + 1))\nprint(down(0, 0))\n";

fn text(family: Family, source: &str) -> ProgramText {
    ProgramText {
        family,
        files: vec![source.into()],
    }
}

fn no_starter() -> StarterCode {
    StarterCode::new(Vec::new())
}

fn author(sources: &[&str], starter: &StarterCode) -> Author {
    let programs = sources
        .iter()
        .map(|source| Arc::new(Fingerprints::of(&text(Family::Python, source), starter)));
    Author {
        programs: programs.collect(),
        ..Author::default()
    }
}

fn listed(authors: &[Author], least: &str) -> Vec<([usize; 2], f64)> {
    let authors: Vec<_> = authors.iter().collect();
    let (pairs, _) = similar_pairs(&authors, least.parse().unwrap());
    let rows = pairs.iter().map(|it| (it.authors, it.likeness.similarity));
    rows.collect()
}

fn class(sources: &[impl AsRef<str>]) -> Vec<Author> {
    let authors = sources
        .iter()
        .map(|it| author(&[it.as_ref()], &no_starter()));
    authors.collect()
}

/// Makes up a program of `lines` statements. Programs from different seeds have little in common.
fn made_up(seed: u64, lines: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut program = String::new();
    for _ in 0..lines {
        program += "x = y";
        for _ in 0..4 {
            program += ["+", "-", "*", "/", "%", "&", "|", "^"][random.usize(..8)];
            program += ["x", "y", "1", "z[x]", "abs(y)", "len(z)"][random.usize(..6)];
        }
        program += "\n";
    }
    program
}

#[test]
fn new_names_literals_and_order_hide_nothing_and_another_solution_is_not_alike() {
    let disguised = [BEST, "# my own\n", READ, MAIN]
        .concat()
        .replace("rows", "삼각형")
        .replace("best", "sum_so_far")
        .replace('1', "0x1");
    let authors = class(&[&[READ, BEST, MAIN].concat(), &disguised, OTHER]);
    let every = listed(&authors, "0");
    assert_eq!(every.len(), 3);
    assert!(every[0].1 > 0.85 && every[1].1 < 0.2, "{every:?}");
    assert_eq!(listed(&authors, "0.6"), every[..1]);
}

#[test]
fn of_two_rewrites_with_one_shape_the_one_that_keeps_the_names_is_closer() {
    let rewritten = [READ, MAIN, OTHER].concat();
    let renamed = rewritten.replace("rows", "lines").replace("word", "it");
    let every = listed(
        &class(&[&[READ, BEST, MAIN].concat(), &rewritten, &renamed]),
        "0",
    );
    assert!(every[0].1 > every[1].1, "{every:?}");
}

#[test]
fn other_spellings_of_the_same_code_have_the_same_runs() {
    for (family, one, other) in [
        (
            Family::C,
            "#include <vector>\nusing namespace std;\nint f(vector<int> v) { int n = 0; \
             for (int x : v) { if (x > 1.5) n++; } return n; }",
            "#include <bits/stdc++.h>\nstatic long g(const std::vector<long> w) { long k = 7; \
             for (auto y : w) if (y > 2) k = k + 1; return k; }",
        ),
        (
            Family::Java,
            "import java.util.*; class A { int f(int n) { while (n < 9) ++n; return n; } }",
            "package b;\npublic final class B { long g(long m) { while (m < 5) m += 1; return m; } }",
        ),
        (
            Family::JavaScript,
            "let s = f(1, 2); console.log(`a b ${s}`)",
            "const t = g(true, 'x')\nconsole.log(\"c\");",
        ),
    ] {
        let [one, other] =
            [one, other].map(|it| Fingerprints::of(&text(family, it), &no_starter()).shape);
        assert!(!one.is_empty() && one == other, "{family:?}");
    }
}

#[test]
fn code_that_was_handed_out_or_that_the_class_shares_is_discounted() {
    let library = made_up(99, 60);
    let mut sources: Vec<_> = (0..12)
        .map(|seed| library.clone() + &made_up(seed, 10))
        .collect();
    assert_eq!(listed(&class(&sources[..2]), "0.6").len(), 1);
    let starter = StarterCode::new(vec![StarterText {
        family: None,
        text: library,
    }]);
    let given_the_library = [0, 1].map(|at| author(&[&sources[at]], &starter));
    assert_eq!(listed(&given_the_library, "0.6"), []);

    sources.push(sources[4].replace('y', "why"));
    assert_eq!(listed(&class(&sources), "0.6"), [([4, 12], 1.0)]);
}

#[test]
fn former_teammates_match_only_on_what_they_wrote_afterwards() {
    let joint = made_up(0, 60);
    let after_the_split = |seeds: [u64; 2]| {
        let authors = seeds.map(|seed| {
            let later = joint.clone() + &made_up(seed, 10);
            let mut author = author(&[&joint, &later], &no_starter());
            author.teams = [(TeamId(1), author.programs[..1].to_vec())].into();
            author
        });
        listed(&authors, "0.6")
    };
    assert_eq!(after_the_split([1, 2]), []);
    assert_eq!(after_the_split([1, 1]), [([0, 1], 1.0)]);
}

#[test]
fn the_index_loses_no_pair_that_a_full_comparison_finds() {
    let sources: Vec<_> = (0..30)
        .map(|at| made_up(at % 7, 20) + &made_up(100 + at, at as usize) + &made_up(50, 20))
        .collect();
    let authors = class(&sources);
    let every = listed(&authors, "0");
    for least in [0.5, 0.6, 0.8] {
        let expected: Vec<_> = every.iter().filter(|it| it.1 >= least).copied().collect();
        assert!(!expected.is_empty());
        assert_eq!(listed(&authors, &least.to_string()), expected);
    }
}

fn marks_of(programs: [&ProgramText; 2]) -> [Vec<Mark>; 2] {
    let nobody = Author::default();
    marks(programs, [&nobody; 2], &no_starter(), &Weights::default())
}

#[test]
fn moved_functions_are_marked_with_the_same_numbers() {
    let programs = [[READ, BEST], [BEST, READ]].map(|it| text(Family::Python, &it.concat()));
    let [_, second] = marks_of(programs.each_ref());
    let marked: Vec<_> = second
        .iter()
        .map(|mark| (mark.kind, &programs[1].files[0][mark.span.clone()]))
        .collect();
    assert_eq!(
        marked,
        [
            (MarkKind::Match(2), BEST.trim()),
            (MarkKind::Match(1), READ.trim())
        ]
    );
}

#[test]
fn starter_code_is_marked_apart_but_an_idiom_from_it_does_not_split_a_match() {
    let program = text(Family::Python, &[BEST, READ].concat());
    let starter = StarterCode::new(vec![StarterText {
        family: None,
        text: format!("{READ}for i, x in enumerate(xs):\n    print(x)\n"),
    }]);
    let nobody = Author::default();
    let [marks, _] = marks([&program; 2], [&nobody; 2], &starter, &Weights::default());
    let kinds: Vec<_> = marks.iter().map(|mark| mark.kind).collect();
    assert_eq!(kinds, [MarkKind::Match(1), MarkKind::Discounted]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gets_marks_that_are_in_order_and_inside_it(
        one in "(a|가|\\+|=|1|\\.|;| |\n|`|'|#|import|\\\\){0,80}",
        added in "(a|가|\\+|=|\"|/\\*| ){0,20}",
    ) {
        for family in [Family::C, Family::Python, Family::JavaScript] {
            let programs = [text(family, &one), text(family, &format!("{added}\n{one}"))];
            for (program, marks) in programs.iter().zip(marks_of(programs.each_ref())) {
                prop_assert!(marks.iter().all(|it| program.files[0].get(it.span.clone()).is_some()));
                prop_assert!(marks.is_sorted_by(|a, b| a.span.end <= b.span.start));
            }
        }
    }
}
