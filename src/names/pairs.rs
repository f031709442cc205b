//! Recognises cases that are named as other judges name them: `input1.txt` and `output1.txt`, `01`
//! and `01.a`, or `in/1` and `out/1`.

use super::files::strip_extension;
use super::without_txt;

/// Which of a case's two files a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Input,
    Answer,
}

/// The words that mark a file or a folder as holding inputs or answers.
const WORDS: [(&str, Half); 10] = [
    ("inputs", Half::Input),
    ("input", Half::Input),
    ("in", Half::Input),
    ("outputs", Half::Answer),
    ("output", Half::Answer),
    ("out", Half::Answer),
    ("answers", Half::Answer),
    ("answer", Half::Answer),
    ("ans", Half::Answer),
    ("expected", Half::Answer),
];

/// Works out whether a file is an input or an answer, and returns that with the name of its case.
/// For example, `secret/output_07.txt` is the answer of `secret/07`.
///
/// Returns `None` for a name with no foreign marker, such as `1.in`, and for a name whose markers
/// disagree, such as `in/1.ans`.
pub fn half_of_a_case(path: &str) -> Option<(Half, String)> {
    let half_for_word = |word: &str| {
        WORDS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(word))
            .map(|(_, half)| *half)
    };
    let mut parts: Vec<_> = without_txt(path).split('/').collect();
    let mut name = parts.pop()?;
    let mut markers: Vec<_> = parts
        .extract_if(.., |folder| half_for_word(folder).is_some())
        .filter_map(half_for_word)
        .collect();
    let by_ending = name
        .rsplit_once('.')
        .and_then(|(stem, ending)| Some((stem, half_for_word(ending)?)));
    name = by_ending.map_or(name, |(stem, _)| stem);
    if let Some(stem) = strip_extension(name, &["a"]) {
        name = stem;
        markers.push(Half::Answer);
    }
    let word = name
        .split(|letter: char| !letter.is_ascii_alphabetic())
        .next()
        .unwrap_or_default();
    if let Some(half) = half_for_word(word).filter(|_| word.len() < name.len()) {
        name = name[word.len()..].trim_start_matches(['_', '-', '.', ' ']);
        markers.push(half);
    }
    // A number with no extension, such as `01`, is the input that goes with `01.a`.
    let is_bare_number = path.ends_with(name)
        && by_ending.is_none()
        && name.bytes().all(|byte| byte.is_ascii_digit());
    let half = markers
        .first()
        .copied()
        .or(is_bare_number.then_some(Half::Input))?;
    let agrees = markers
        .iter()
        .copied()
        .chain(by_ending.map(|(_, half)| half))
        .all(|other| other == half);
    parts.push(name);
    (agrees && !name.is_empty()).then(|| (half, parts.join("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_judges_names_give_the_case() {
        for (path, expected) in [
            ("input1.txt", "Input 1"),
            ("secret/Output_07.txt", "Answer secret/07"),
            ("tests/01", "Input tests/01"),
            ("tests/01.a", "Answer tests/01"),
            ("in/big.in", "Input big"),
            ("out/big.txt", "Answer big"),
            ("input/input00.txt", "Input 00"),
            ("1.in", "none"),
            ("1.txt", "none"),
            ("in/1.ans", "none"),
            ("input.txt", "none"),
            ("index1.txt", "none"),
        ] {
            assert_eq!(
                half_of_a_case(path)
                    .map_or("none".into(), |(half, case)| format!("{half:?} {case}")),
                expected,
                "{path}"
            );
        }
    }
}
