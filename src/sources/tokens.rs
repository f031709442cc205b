//! Splits source code in the family of C into tokens, well enough to find its names.

pub fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// Words and single signs, without comments and literals.
pub fn tokens(mut rest: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(letter) = rest.chars().next() {
        let skipped = [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
        if let Some((inside, close)) =
            skipped.iter().find_map(|(open, close)| Some((rest.strip_prefix(open)?, close)))
        {
            rest = after(inside, close, letter != '/');
            continue;
        }
        let length = rest.find(|letter| !is_name_letter(letter)).unwrap_or(rest.len()).max(letter.len_utf8());
        tokens.extend((!letter.is_whitespace()).then_some(&rest[..length]));
        rest = &rest[length..];
    }
    tokens
}

fn after<'a>(text: &'a str, close: &str, has_escapes: bool) -> &'a str {
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        if let Some(rest) = text[at..].strip_prefix(close) {
            return rest;
        }
        // A lone quote, as in 1'000 or a lifetime, hides no more than its line.
        if close.len() == 1 && letter == '\n' {
            return &text[at..];
        }
        if has_escapes && letter == '\\' {
            letters.next();
        }
    }
    ""
}
