//! Makes smaller versions of an input whose format is unknown.
//!
//! Most formats give a count before the items that it counts. So when items are removed, an earlier
//! number that equals their old count is lowered to match: `3 9 8 7` may become `2 9 8`. These are
//! only guesses, and the teacher's validator decides which of them are valid inputs.

use crate::puzzle::without_chunks;

/// An input as lines of tokens.
type Lines = Vec<Vec<String>>;

/// The most candidates that each kind of cut may give. Each candidate costs a run of the validator.
const MAX_OF_A_KIND: usize = 24;

/// Returns smaller candidates for an input, with the largest cuts first.
pub fn smaller(input: &str) -> Vec<String> {
    let lines: Lines = input
        .lines()
        .map(|line| line.split_whitespace().map(String::from).collect())
        .collect();
    let kinds = [
        fewer_lines(&lines),
        fewer_tokens(&lines),
        shorter_words(&lines),
        smaller_numbers(&lines),
    ];
    let texts = kinds
        .into_iter()
        .flat_map(|kind| kind.into_iter().take(MAX_OF_A_KIND));
    texts
        .map(|lines| lines.iter().map(|line| line.join(" ") + "\n").collect())
        .collect()
}

/// Removes lines from a block of lines that have the same number of tokens. The block must start
/// the input, or follow a number that could be its count.
fn fewer_lines(lines: &Lines) -> Vec<Lines> {
    let mut all = Vec::new();
    for start in 0..lines.len().min(MAX_OF_A_KIND) {
        let alike = lines[start..]
            .iter()
            .take_while(|line| line.len() == lines[start].len())
            .count();
        let is_counted = !counts_before(lines, start, 0, alike).is_empty();
        if is_counted || start == 0 {
            for kept in without_chunks(&lines[start..start + alike])
                .filter(|kept| !kept.is_empty())
                .take(MAX_OF_A_KIND)
            {
                all.extend(recounted(
                    [&lines[..start], &kept, &lines[start + alike..]].concat(),
                    (start, 0),
                    alike,
                    kept.len(),
                ));
            }
        }
    }
    all
}

/// Removes tokens from a line that has a count, or that is the only line.
fn fewer_tokens(lines: &Lines) -> Vec<Lines> {
    let mut all = Vec::new();
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.len() > 1)
        .take(MAX_OF_A_KIND)
    {
        // A line may start with its own count.
        let start = usize::from(line[0] == (line.len() - 1).to_string());
        let is_counted = !counts_before(lines, at, start, line.len() - start).is_empty();
        for kept in without_chunks(&line[start..])
            .filter(|kept| !kept.is_empty() && (is_counted || lines.len() == 1))
            .take(MAX_OF_A_KIND)
        {
            let mut cut = lines.clone();
            cut[at] = [&line[..start], &kept].concat();
            all.extend(recounted(cut, (at, start), line.len() - start, kept.len()));
        }
    }
    all
}

/// Removes letters from a token that is not a number.
fn shorter_words(lines: &Lines) -> Vec<Lines> {
    let mut all = Vec::new();
    for (at, token) in tokens(lines)
        .filter(|(_, token)| token.parse::<f64>().is_err())
        .take(MAX_OF_A_KIND)
    {
        let letters: Vec<_> = token.chars().collect();
        for kept in without_chunks(&letters)
            .filter(|kept| !kept.is_empty())
            .take(MAX_OF_A_KIND)
        {
            all.extend(recounted(
                replaced(lines, at, String::from_iter(&kept)),
                at,
                letters.len(),
                kept.len(),
            ));
        }
    }
    all
}

/// Halves a number, or replaces it with 1 or -1.
fn smaller_numbers(lines: &Lines) -> Vec<Lines> {
    let numbers = tokens(lines)
        .filter_map(|(at, token)| Some((at, token.parse::<i64>().ok()?)))
        .take(MAX_OF_A_KIND);
    let smaller = numbers.flat_map(|(at, number)| {
        let nearer_zero = [number.signum(), number / 2]
            .into_iter()
            .filter(move |smaller| *smaller != number && *smaller != 0);
        nearer_zero.map(move |smaller| replaced(lines, at, smaller.to_string()))
    });
    smaller.collect()
}

/// Corrects the count after a list that starts at `(line, token)` was cut from `was` items to
/// `now`. Returns one version for each number that could be the count, or `cut` unchanged if there
/// is no such number.
fn recounted(cut: Lines, (line, token): (usize, usize), was: usize, now: usize) -> Vec<Lines> {
    match &counts_before(&cut, line, token, was)[..] {
        [] => vec![cut],
        counts => counts
            .iter()
            .map(|at| replaced(&cut, *at, now.to_string()))
            .collect(),
    }
}

/// Returns the positions of the nearest two tokens before `(line, token)` that equal `count`.
fn counts_before(lines: &Lines, line: usize, token: usize, count: usize) -> Vec<(usize, usize)> {
    let count = count.to_string();
    let earlier: Vec<_> = tokens(lines)
        .take_while(|(at, _)| *at < (line, token))
        .filter(|(_, it)| **it == count)
        .collect();
    earlier
        .into_iter()
        .rev()
        .take(2)
        .map(|(at, _)| at)
        .collect()
}

fn tokens(lines: &Lines) -> impl Iterator<Item = ((usize, usize), &String)> {
    lines.iter().enumerate().flat_map(|(line, tokens)| {
        tokens
            .iter()
            .enumerate()
            .map(move |(at, token)| ((line, at), token))
    })
}

fn replaced(lines: &Lines, (line, token): (usize, usize), new: String) -> Lines {
    let mut lines = lines.clone();
    lines[line][token] = new;
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_lowers_its_count() {
        for (input, wanted) in [
            ("4\n5 6 7 8\n", "2\n5 6\n"),
            ("3 9 8 7\n", "2 9 8\n"),
            ("9 2\n1 2\n3 4\n", "9 1\n3 4\n"),
            ("4\nabcd\n", "2\ncd\n"),
            ("5 6 7 8\n", "7 8\n"),
            ("-40\n", "-1\n"),
        ] {
            assert!(
                smaller(input).contains(&wanted.to_owned()),
                "{input:?}: {:?}",
                smaller(input)
            );
        }
    }
}
