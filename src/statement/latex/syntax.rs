//! Finds the ends of LaTeX's commands, arguments and environments.

/// An argument that is read as a whole, such as a file's name, may have this many bytes.
pub const MAX_ARGUMENT_BYTES: usize = 500;
pub const VERBATIM_ENVIRONMENTS: [&str; 3] = ["verbatim", "Verbatim", "lstlisting"];

/// LaTeX that shows `text` exactly as it is. Stars are added to the environment's name until the
/// text cannot end the environment.
pub fn verbatim(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '*').map(str::len).max();
    let stars = "*".repeat(longest_run.unwrap_or_default() + 1);
    format!("\\begin{{verbatim{stars}}}\n{text}\n\\end{{verbatim{stars}}}")
}

/// The name of the command that `text` starts with: a word, or else the one sign after the
/// backslash.
pub fn command_name(text: &str) -> &str {
    let rest = &text[1..];
    let word = rest.find(|letter: char| !letter.is_ascii_alphabetic());
    let sign = rest.chars().next().map_or(0, char::len_utf8);
    &rest[..word.unwrap_or(rest.len()).max(sign)]
}

/// If `text` starts with a command whose argument is not LaTeX, such as `\verb` or `\url`, returns
/// the length of both together.
pub fn literal_length(text: &str) -> Option<usize> {
    let name = command_name(text);
    let rest = &text[1 + name.len()..];
    let after = match name {
        "verb" => verb_argument(rest)?.1,
        "url" | "href" => argument(rest, ['{', '}'])?.1,
        "begin" => {
            let (name, rest) = argument(rest, ['{', '}'])?;
            let is_verbatim = VERBATIM_ENVIRONMENTS.contains(&name.trim_end_matches('*'));
            is_verbatim.then(|| environment_body(name, rest).1)?
        }
        _ => return None,
    };
    Some(text.len() - after.len())
}

/// Splits off the argument that `text` starts with, and returns it without its brackets.
pub fn argument(text: &str, [open, close]: [char; 2]) -> Option<(&str, &str)> {
    let inside = text.trim_start_matches(' ').strip_prefix(open)?;
    let mut depth = 0;
    for (at, letter) in inside.char_indices().take(MAX_ARGUMENT_BYTES) {
        if letter == close && depth == 0 {
            return Some((&inside[..at], &inside[at + 1..]));
        }
        depth += i32::from(letter == open) - i32::from(letter == close);
    }
    None
}

/// Splits off the argument of `\verb`, which lies between two equal signs on one line.
pub fn verb_argument(text: &str) -> Option<(&str, &str)> {
    let sign = text.chars().next().filter(char::is_ascii_punctuation)?;
    argument(text, [sign, sign]).filter(|(code, _)| !code.contains('\n'))
}

/// Splits `text` at the end of the environment `name`. An unclosed one takes the rest of the text.
pub fn environment_body<'a>(name: &str, text: &'a str) -> (&'a str, &'a str) {
    let end = format!("\\end{{{name}}}");
    text.split_once(&end).unwrap_or((text, ""))
}
