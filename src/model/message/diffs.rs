//! The words in and around a diff, and the captions of pictures.

use super::messages;
use crate::text;

messages! {
    /// A line that the judge adds to a diff, as opposed to a line of either output.
    pub enum DiffNote {
        Summary { lines: usize, changed: usize, missing: usize, extra: usize } => |locale| {
            let wrong = match (changed + missing, lines) {
                (0, _) => None,
                (_, 1) => Some(locale.say("diff-the-line-differs")),
                (wrong, _) => Some(locale.say("diff-lines-differ").with("wrong", wrong).with("lines", lines)),
            };
            let missing = (*missing > 0).then(|| locale.say("diff-missing-lines").with("count", missing));
            let extra = (*extra > 0).then(|| locale.say("diff-extra-lines").with("count", extra));
            text::joined([wrong, missing, extra].into_iter().flatten(), ", ")
        },
        Board { number: usize, rows: String } => "diff-board",
        /// Names two different characters that a font may draw alike.
        LookAlike { expected: Character, found: Character } => "diff-look-alike",
    }

    /// What stands at one position of a line.
    #[derive(Copy)]
    pub enum Character {
        Letter(letter: char) => |_locale| format!("U+{:04X}", u32::from(*letter)),
        NotUtf8(byte: u8) => |locale| locale.say("diff-not-utf8").with("byte", format!("{byte:02X}")),
        EndOfLine => "diff-end-of-line",
    }

    /// What a picture of a board shows.
    pub enum Caption {
        WordFound { word: String, board: usize } => "caption-word-found",
        FirstLetterAbsent { word: String, board: usize, letter: char } => "caption-first-letter-absent",
        /// The longest path spells the first `spelled` letters, ends on `last`, and cannot go on to
        /// `next`.
        DeadEnd {
            word: String, board: usize, spelled: usize, last: char, next: char, is_next_on_board: bool,
        } => |locale| {
            let why = match is_next_on_board {
                false => "dead-end-absent",
                true if next == last => "dead-end-no-twin",
                true => "dead-end-not-beside",
            };
            locale
                .say("caption-dead-end")
                .with("word", word)
                .with("board", board)
                .with("spelled", spelled)
                .with("last", last)
                .with("why", locale.say(why).with("next", next))
        },
        SetMissed { s_cells: u32 } => "caption-set-missed",
        Grid { sets: u32 } => "caption-grid",
        SetNotConnected => "caption-set-not-connected",
        SetShortOfS { s_cells: u32 } => "caption-set-short-of-s",
        SetRepeated { times: u64 } => "caption-set-repeated",
    }
}
