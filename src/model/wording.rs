//! Which phrase each message is, and with which arguments. The words themselves are in `locale/messages/`.

use std::fmt;

use super::message::*;
use super::{
    CaseId, CrashSite, Ending, Moment, Points, ProblemId, Refusal, ShownPath, SourceLine, Trouble, seconds,
};
use crate::locale::{Locale, Phrase, arguments};
use crate::text;

arguments!(ToString::to_string, for CaseId, Moment, Points, ProblemId, ShownPath);

impl Message {
    /// Names and outputs within it are untrusted, so nothing invisible is left in the result.
    pub fn words(&self, locale: Locale) -> String {
        let words = match self {
            Self::File(it) => it.phrase(locale).to_string(),
            Self::Remark(it) => it.phrase(locale).to_string(),
            Self::Slip(it) => it.phrase(locale).to_string(),
            Self::Diagnosis(it) => it.phrase(locale).to_string(),
            Self::Insight(it) => it.phrase(locale).to_string(),
            Self::Diff(it) => it.words(locale),
            Self::Caption(it) => it.phrase(locale).to_string(),
            Self::Term(it) => it.phrase(locale).to_string(),
            Self::Upload(it) => locale.say("upload-refused").with("why", it.phrase(locale)).to_string(),
            Self::Receipt(it) => it.phrase(locale).to_string(),
            Self::Obstacle(it) => it.phrase(locale).to_string(),
            Self::Verbatim(words) => words.to_string(),
        };
        text::visible(&words).into_owned()
    }
}

/// As the teacher reads it.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words(Locale::ENGLISH))
    }
}

impl Names {
    pub fn words(&self, locale: Locale) -> String {
        match (self.shown.join(", "), self.more) {
            (names, 0) => names,
            (names, more) => locale.say("names-and-more").with("names", names).with("more", more).to_string(),
        }
    }
}

impl FileWarning {
    fn phrase(&self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        match self {
            Self::TooDeep => say("file-too-deep"),
            Self::Unlistable { cause } => say("file-unlistable").with("cause", cause),
            Self::TooManyEntries { limit } => say("file-too-many-entries").with("limit", limit),
            Self::LinkedFolder => say("file-linked-folder"),
            Self::FitsSeveralCases { expected, flat } if flat.shown.is_empty() => {
                say("file-fits-several").with("expected", expected.words(locale))
            }
            Self::FitsSeveralCases { expected, flat } => say("file-fits-several-or-flat")
                .with("expected", expected.words(locale))
                .with("flat", flat.words(locale)),
            Self::BelongsAt { path } => say("file-belongs-at").with("path", path),
            Self::NoCasesYet { problem } => say("file-no-cases-yet").with("problem", problem),
            Self::FitsNoCase { problem, expected } => {
                say("file-fits-no-case").with("problem", problem).with("expected", expected.words(locale))
            }
            Self::NotSource { problem, endings } => {
                say("file-not-source").with("problem", problem).with("endings", endings.words(locale))
            }
            Self::StudentComesFirst { path } => say("file-student-comes-first").with("path", path),
            Self::MayBelongAt { path } => say("file-may-belong-at").with("path", path),
            Self::NoProblemsYet => say("file-no-problems-yet"),
            Self::InNoProblem { home, name, problems } => say("file-in-no-problem")
                .with("home", home)
                .with("name", name)
                .with("problems", problems.words(locale)),
            Self::Outranked { case: Some(case), winner } => {
                say("file-not-the-latest").with("case", case).with("winner", winner)
            }
            Self::Outranked { case: None, winner } => say("file-not-in-program").with("winner", winner),
            Self::BadZip(fault) => say("file-bad-zip").with("fault", fault.phrase(locale)),
            Self::TooManySources { limit } => say("file-too-many-sources").with("limit", limit),
            Self::HistoryFull => say("file-history-full"),
            Self::StillOpen => say("file-still-open"),
            Self::ReadFailed { cause } => say("file-read-failed").with("cause", cause),
            Self::Undelivered { cause } => say("file-undelivered").with("cause", cause),
            Self::MoreWarnings { count } => say("file-more-warnings").with("count", count),
        }
    }
}

impl ZipFault {
    fn phrase(self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        match self {
            Self::Damaged => say("zip-damaged"),
            Self::Encrypted => say("zip-encrypted"),
            Self::UnusualMethod => say("zip-unusual-method"),
            Self::Link => say("zip-link"),
            Self::TooLarge { limit_mib } => say("zip-too-large").with("mib", limit_mib),
            Self::TooManyEntries { limit } => say("zip-too-many-entries").with("limit", limit),
            Self::SourcesTooLarge { limit_mib } => say("zip-sources-too-large").with("mib", limit_mib),
            Self::NoSources => say("zip-no-sources"),
        }
    }
}

impl Receipt {
    fn phrase(&self, locale: Locale) -> Phrase {
        let (id, files) = match self {
            Self::Stored(files) => ("receipt-stored", files),
            Self::Late(files) => ("receipt-late", files),
            Self::OverLimit(files) => ("receipt-over-limit", files),
            Self::Repeated(files) => ("receipt-repeated", files),
        };
        locale.say(id).with("files", files.words(locale))
    }
}

impl Obstacle {
    fn phrase(self, locale: Locale) -> Phrase {
        locale.say(match self {
            Self::UnknownLink => "obstacle-unknown-link",
            Self::NoSuchPage => "obstacle-no-such-page",
            Self::TooManyAtOnce => "obstacle-too-many",
            Self::Unavailable => "obstacle-unavailable",
        })
    }
}

impl UploadRefusal {
    fn phrase(&self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        match self {
            Self::NoFile => say("upload-no-file"),
            Self::BadForm => say("upload-bad-form"),
            Self::BadName { name } => say("upload-bad-name").with("name", name),
            Self::BadZip { name, fault } => {
                say("upload-bad-zip").with("name", name).with("fault", fault.phrase(locale))
            }
            Self::Stray { name, why } if name.is_empty() => {
                say("upload-nameless").with("why", why.phrase(locale))
            }
            Self::Stray { name, why } => {
                say("upload-stray").with("name", name).with("why", why.phrase(locale))
            }
            Self::SameName { name } => say("upload-same-name").with("name", name),
            Self::SameCase { names: [first, second], case } => {
                say("upload-same-case").with("first", first).with("second", second).with("case", case)
            }
            Self::NotInProgram => say("upload-not-in-program"),
            Self::FileTooLarge { name, limit_mib } => {
                say("upload-file-too-large").with("name", name).with("mib", limit_mib)
            }
            Self::TooLarge { limit_mib } => say("upload-too-large").with("mib", limit_mib),
            Self::TooManyFiles { limit } => say("upload-too-many-files").with("limit", limit),
            Self::HistoryFull => say("upload-history-full"),
            Self::TooOften { per_minute, wait_seconds } => {
                say("upload-too-often").with("limit", per_minute).with("seconds", wait_seconds)
            }
            Self::TooSlow => say("upload-too-slow"),
            Self::Unstored => say("upload-unstored"),
        }
    }
}

impl Remark {
    fn phrase(&self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        match self {
            Self::FileTooLarge { bytes, limit_mib } => say("remark-file-too-large")
                .with("size", format!("{:.1}", *bytes as f64 / f64::from(1 << 20)))
                .with("mib", limit_mib),
            Self::Refused(Refusal::Link) => say("remark-link"),
            Self::Refused(Refusal::HardLink) => say("remark-hard-link"),
            Self::Refused(Refusal::Special) => say("remark-special-file"),
            Self::Refused(Refusal::Unreadable) => say("remark-unreadable"),
            Self::SourceTooLarge { limit_kib } => say("remark-source-too-large").with("kib", limit_kib),
            Self::RunEnded { ending, cpu_ms, memory_mib, output_mib } => match *ending {
                Ending::Exited(status) => say("run-exited").with("status", status),
                Ending::Signalled(number) => say("run-signalled").with("signal", signal(number, locale)),
                Ending::CpuLimit => say("run-cpu-limit").with("seconds", seconds(*cpu_ms)),
                Ending::ClockLimit => say("run-clock-limit").with("seconds", seconds(*cpu_ms)),
                Ending::MemoryLimit => say("run-memory-limit").with("mib", memory_mib),
                Ending::OutputLimit => say("run-output-limit").with("mib", output_mib),
            },
            Self::BuildEnded { ending, limit_mib } => match *ending {
                Ending::Exited(status) => say("build-exited").with("status", status),
                Ending::Signalled(number) => say("build-signalled").with("signal", signal(number, locale)),
                Ending::CpuLimit | Ending::ClockLimit => say("build-time-limit"),
                Ending::MemoryLimit => say("build-memory-limit"),
                Ending::OutputLimit => say("build-output-limit").with("mib", limit_mib),
            },
            Self::ReadAs(text::Guess { encoding, region }) => {
                say("remark-read-as").with("encoding", encoding).with("region", region.to_string())
            }
            Self::LanguageNotAllowed { allowed } => {
                say("remark-language-not-allowed").with("allowed", allowed.words(locale))
            }
            Self::MayNotFlush => say("remark-may-not-flush"),
            Self::Trouble(trouble) => trouble.phrase(locale),
            Self::Crashed(CrashSite { at, code, error }) => {
                say("remark-crashed").with("line", at.phrase(locale)).with("error", error).with("code", code)
            }
        }
    }
}

impl Trouble {
    fn phrase(&self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        match self {
            Self::ThreadCrashed => say("trouble-thread-crashed"),
            Self::TooManyThreads { limit } => say("trouble-too-many-threads").with("limit", limit),
            Self::HugeGlobals { mib } => say("trouble-huge-globals").with("mib", mib),
            Self::ShortCharArray { name, size } => say("trouble-short-char-array")
                .with("name", name)
                .with("read", size.saturating_sub(1))
                .with("size", size),
            Self::LocalFile { name } => say("trouble-local-file").with("name", name),
            Self::MemoryError { fault, at, code } => say("trouble-memory-error")
                .with("line", at.phrase(locale))
                .with("fault", fault.phrase(locale))
                .with("code", code),
        }
    }
}

impl SourceLine {
    fn phrase(&self, locale: Locale) -> Phrase {
        match &self.file {
            Some(file) => locale.say("source-line-in-file").with("line", self.line).with("file", file),
            None => locale.say("source-line").with("line", self.line),
        }
    }
}

fn signal(number: i32, locale: Locale) -> Phrase {
    locale.say(match number {
        libc::SIGSEGV => "signal-segv",
        libc::SIGABRT => "signal-abrt",
        libc::SIGFPE => "signal-fpe",
        libc::SIGILL | libc::SIGTRAP => "signal-ill",
        libc::SIGBUS => "signal-bus",
        libc::SIGKILL => "signal-kill",
        _ => return locale.say("signal-other").with("number", number),
    })
}

impl Slip {
    fn phrase(&self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        match self {
            Self::Empty => say("slip-empty"),
            Self::OnlySpaces => say("slip-only-spaces"),
            Self::NotText(format) => say("slip-not-text").with("format", format.phrase(locale)),
            Self::NulBytes => say("slip-nul-bytes"),
            Self::InputSubmitted => say("slip-input-submitted"),
            Self::LetterCase => say("slip-letter-case"),
            Self::CutShort => say("slip-cut-short"),
            Self::ExtraOutput => say("slip-extra-output"),
            Self::OutOfStep => say("slip-out-of-step"),
            Self::OtherCase(case) => say("slip-other-case").with("case", case),
        }
    }
}

impl FileFormat {
    fn phrase(self, locale: Locale) -> Phrase {
        locale.say(match self {
            Self::Zip => "format-zip",
            Self::Word => "format-word",
            Self::Excel => "format-excel",
            Self::Pdf => "format-pdf",
            Self::Rtf => "format-rtf",
            Self::OldOffice => "format-old-office",
            Self::Png => "format-png",
            Self::Jpeg => "format-jpeg",
            Self::Gzip => "format-gzip",
            Self::Executable => "format-executable",
        })
    }
}

impl Diagnosis {
    /// What a program with a puzzle's mistake does. It ends the sentence "The program …".
    pub fn habit(code: &str, locale: Locale) -> Phrase {
        locale.say(mistake_id(code))
    }

    fn phrase(&self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        let part = |name: &str| locale.say(format!("{}.{name}", mistake_id(&self.code)));
        let forms = self.forms.iter().map(|form| part(form));
        let habit = match forms.reduce(|one, other| say("either").with("one", one).with("other", other)) {
            Some(forms) => part("with-forms").with("forms", forms),
            None => Self::habit(&self.code, locale),
        };
        let opening = match (self.support, self.candidates) {
            (Support::Outputs(outputs), 1) => say("diagnosis-likely").with("outputs", outputs),
            (Support::Outputs(_), several) => say("diagnosis-one-of-several").with("candidates", several),
            (Support::OneNumber, 1) => say("diagnosis-possible"),
            (Support::OneNumber, several) => say("diagnosis-one-possibility").with("candidates", several),
        };
        opening.with("habit", habit).with("lesson", part("lesson"))
    }
}

fn mistake_id(code: &str) -> String {
    format!("mistake-{}", code.replace('/', "-"))
}

impl Insight {
    fn phrase(&self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        match self {
            Self::TooSlow { cpu_ms, may_be_plain_recursion } => {
                let cause =
                    if *may_be_plain_recursion { "insight-plain-recursion" } else { "insight-repeats-work" };
                say("insight-too-slow").with("seconds", seconds(*cpu_ms)).with("cause", say(cause))
            }
            Self::Waited { cpu_ms } => say("insight-waited").with("seconds", seconds(*cpu_ms)),
            Self::Trouble(trouble) => trouble.phrase(locale),
            Self::RightAlone { word, after: Some(earlier) } => {
                say("insight-wrong-after-word").with("word", word).with("earlier", earlier)
            }
            Self::RightAlone { word, after: None } => say("insight-wrong-after-board").with("word", word),
            Self::OnlyAt { place, fails_there, tried } => {
                say(if *fails_there { "insight-fails-only-at" } else { "insight-right-only-at" })
                    .with("tried", tried)
                    .with("place", place.phrase(locale))
            }
            Self::Unsteady => say("insight-unsteady"),
            Self::TeachersMistake { hint, is_sure } => {
                say(if *is_sure { "insight-known-mistake" } else { "insight-possible-mistake" })
                    .with("hint", hint)
            }
            Self::Searching => say("insight-searching"),
        }
    }
}

impl Place {
    fn phrase(self, locale: Locale) -> Phrase {
        locale.say(match self {
            Self::FirstRow => "place-first-row",
            Self::LastRow => "place-last-row",
            Self::FirstColumn => "place-first-column",
            Self::LastColumn => "place-last-column",
            Self::FirstCell => "place-first-cell",
            Self::LastCell => "place-last-cell",
            Self::Edge => "place-edge",
        })
    }
}

impl MemoryFault {
    fn phrase(self, locale: Locale) -> Phrase {
        locale.say(match self {
            Self::OutOfBounds => "memory-out-of-bounds",
            Self::EmptyContainer => "memory-empty-container",
            Self::NoLongerThere => "memory-no-longer-there",
            Self::EndlessRecursion => "memory-endless-recursion",
            Self::Overflow => "memory-overflow",
            Self::Shift => "memory-shift",
            Self::DivisionByZero => "memory-division-by-zero",
            Self::NoReturn => "memory-no-return",
            Self::Uninitialised => "memory-uninitialised",
            Self::BadPointer => "memory-bad-pointer",
        })
    }
}

impl DiffNote {
    fn words(&self, locale: Locale) -> String {
        let say = |id| locale.say(id);
        match *self {
            Self::Summary { lines, changed, missing, extra } => {
                let wrong = match (changed + missing, lines) {
                    (0, _) => None,
                    (_, 1) => Some(say("diff-the-line-differs")),
                    (wrong, _) => Some(say("diff-lines-differ").with("wrong", wrong).with("lines", lines)),
                };
                let parts = [
                    wrong,
                    (missing > 0).then(|| say("diff-missing-lines").with("count", missing)),
                    (extra > 0).then(|| say("diff-extra-lines").with("count", extra)),
                ];
                text::joined(parts.into_iter().flatten(), ", ")
            }
            Self::Board { number, ref rows } => {
                say("diff-board").with("number", number).with("rows", rows).to_string()
            }
            Self::LookAlike { expected, found } => {
                let [expected, found] = [expected, found].map(|character| match character {
                    Character::Letter(letter) => format!("U+{:04X}", letter as u32),
                    Character::NotUtf8(byte) => {
                        say("diff-not-utf8").with("byte", format!("{byte:02X}")).to_string()
                    }
                    Character::EndOfLine => say("diff-end-of-line").to_string(),
                });
                say("diff-look-alike").with("expected", expected).with("found", found).to_string()
            }
        }
    }
}

impl Caption {
    fn phrase(&self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        match self {
            Self::WordFound { word, board } => {
                say("caption-word-found").with("word", word).with("board", board)
            }
            Self::FirstLetterAbsent { word, board, letter } => say("caption-first-letter-absent")
                .with("word", word)
                .with("board", board)
                .with("letter", letter),
            Self::DeadEnd { word, board, spelled, last, next, is_next_on_board } => {
                let why = match is_next_on_board {
                    false => "dead-end-absent",
                    true if next == last => "dead-end-no-twin",
                    true => "dead-end-not-beside",
                };
                say("caption-dead-end")
                    .with("word", word)
                    .with("board", board)
                    .with("spelled", spelled)
                    .with("last", last)
                    .with("why", say(why).with("next", next))
            }
            Self::SetMissed { s_cells } => say("caption-set-missed").with("count", s_cells),
            Self::Grid { sets } => say("caption-grid").with("sets", sets),
            Self::SetNotConnected => say("caption-set-not-connected"),
            Self::SetShortOfS { s_cells } => say("caption-set-short-of-s").with("count", s_cells),
            Self::SetRepeated { times } => say("caption-set-repeated").with("times", times),
        }
    }
}

impl Term {
    fn phrase(&self, locale: Locale) -> Phrase {
        let say = |id| locale.say(id);
        match self {
            Self::Deadline { at, is_extension } => {
                say(if *is_extension { "term-extended-deadline" } else { "term-deadline" }).with("time", at)
            }
            Self::LateEarnsNothing => say("term-late-earns-nothing"),
            Self::LateLoses { percent } => say("term-late-loses").with("percent", percent),
            Self::LateWaived => say("term-late-waived"),
            Self::AttemptLimit { attempts, is_personal } => {
                say(if *is_personal { "term-own-limit" } else { "term-limit" }).with("attempts", attempts)
            }
            Self::Program { entry, others, command } => {
                let program = if others.shown.is_empty() {
                    say("term-program").with("entry", entry)
                } else {
                    say("term-program-with-others").with("entry", entry).with("others", others.words(locale))
                };
                if command.is_empty() {
                    return program;
                }
                say("term-built-with").with("program", program).with("command", command)
            }
            Self::FreeCompileErrors => say("term-free-compile-errors"),
            Self::AllOrNothing => say("term-all-or-nothing"),
            Self::SharedWithTeam => say("term-team"),
            Self::Comment(comment) => {
                say("term-comment").with("comment", text::joined(comment.lines().map(str::trim), " "))
            }
            Self::ScoreReplaced { points, earned } => {
                say("term-score-replaced").with("points", points).with("earned", earned)
            }
        }
    }
}
