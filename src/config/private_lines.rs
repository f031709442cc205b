//! Keeps the queue's password out of the errors about a settings file, which otherwise quote the
//! faulty line. The file does not parse at that point, so lines are recognised by their text alone.

/// A line is private if its key holds one of these words, in whichever table it stands.
const PRIVATE_KEYS: [&str; 5] = ["queue", "nats", "pass", "token", "credential"];

/// Whether the line with this number, counted from 1, may hold a password or a token.
pub fn is_private(text: &str, number: usize) -> bool {
    let lines: Vec<_> = text.lines().take(number).map(str::trim).collect();
    let Some(line) = lines.last().map(|line| line.to_lowercase()) else {
        return false;
    };
    // A login is `USER:PASSWORD@host`, or `nats://TOKEN@host`.
    if line.rsplit_once('@').is_some_and(|it| it.0.contains(':')) {
        return true;
    }
    if line.starts_with('[') && !line.contains(['=', ':']) {
        return false;
    }
    let key = line.split('=').next().unwrap_or_default().trim();
    // Under [programs], a line may also be a misspelt `queue`, or the rest of a wrapped address.
    let heading = lines.iter().rfind(|line| line.starts_with('['));
    let is_under_programs = heading.is_some_and(|heading| heading.contains("programs"));
    is_under_programs && key != "workers"
        || key.starts_with("programs")
        || PRIVATE_KEYS.iter().any(|word| key.contains(word))
        || line.contains("nats://")
        || line.contains("tls://")
}

/// Words the parser's `message` about a private line, without any of the line's values. `faulty` is
/// the part of the line that the parser points at.
pub fn explain(message: &str, line: &str, faulty: &str) -> String {
    let quotes_the_value = ["invalid type", "invalid value", "unknown variant"]
        .iter()
        .any(|start| message.starts_with(start));
    let message = match message.rsplit_once(", expected ") {
        Some((_, expected)) if quotes_the_value => format!("expected {expected}"),
        // Our own checks quote a value without its quotation marks.
        _ => match faulty.trim_matches(['"', '\'']) {
            value if value.contains('@') => message.replace(value, "…"),
            _ => message.to_owned(),
        },
    };
    let before_comment = line.split('#').next().unwrap_or_default();
    let is_unquoted_address = before_comment.contains(':') && !line.contains(['"', '\'']);
    let remedy = if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes (\"), not curly ones"
    } else if is_unquoted_address {
        "; put the address in quotes"
    } else if line.contains('\\') || line.matches('"').count() > 2 && !line.contains('{') {
        "; put a value that holds \\ or \" in single quotes"
    } else {
        ""
    };
    format!(
        "{}{remedy} (the line is not shown, because it may hold a password)",
        crate::text::clip(message.trim(), 600)
    )
}
