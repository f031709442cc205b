//! Messages in words. Names and outputs within them are untrusted, so nothing invisible is left in the result.

use std::fmt;

use super::message::*;
use super::{CrashSite, Ending, Refusal, SourceLine, Trouble};
use crate::text::{self, count};

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match self {
            Self::File(warning) => file_warning(warning),
            Self::Remark(it) => remark(it),
            Self::Slip(it) => slip(it),
            Self::Diagnosis(it) => diagnosis(it),
            Self::Insight(it) => insight(it),
            Self::Diff(note) => diff_note(note),
            Self::Caption(it) => caption(it),
            Self::Term(it) => term(it),
            Self::Upload(refusal) => format!("Nothing was handed in. {}", upload_refusal(refusal)),
            Self::Receipt(it) => receipt(it),
            Self::Obstacle(it) => obstacle(*it).into(),
            Self::Verbatim(words) => words.to_string(),
        };
        f.write_str(&text::visible(&words))
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown.join(", "))?;
        if self.more > 0 { write!(f, " and {} more", self.more) } else { Ok(()) }
    }
}

fn file_warning(warning: &FileWarning) -> String {
    use FileWarning::*;
    match warning {
        TooDeep => "nothing nested this deep is read; move the files up".into(),
        Unlistable { cause } => format!("the judge cannot look in here: {cause}. Check the permissions"),
        TooManyEntries { limit } => {
            format!("this holds more than {limit} entries, so some were not seen; remove what is not needed")
        }
        LinkedFolder => "links are not followed; make this a real folder, with the files in it".into(),
        FitsSeveralCases { expected, flat } if flat.shown.is_empty() => {
            format!("this fits several cases; name it {expected}")
        }
        FitsSeveralCases { expected, flat } => {
            format!("this fits several cases; name it {expected}, or without a folder {flat}")
        }
        BelongsAt { path } => format!("this is not graded here; it belongs at {path}"),
        NoCasesYet { problem } => format!("this fits no case, as {problem} has none yet"),
        FitsNoCase { problem, expected } => {
            format!("this fits no case of {problem}; the names expected are {expected}")
        }
        NotSource { problem, endings } => {
            format!("this is not judged: {problem} takes source code, ending in {endings}")
        }
        StudentComesFirst { path } => format!("the student's folder comes first: this belongs at {path}"),
        MayBelongAt { path } => format!("this is in no problem's folder; it may belong at {path}"),
        NoProblemsYet => "this is not graded, as there are no problems yet".into(),
        InNoProblem { home, name, problems } => format!(
            "this is in no problem's folder; it belongs at {home}/<problem>/{name}, and the problems are {problems}"
        ),
        Outranked { case: Some(case), winner } => {
            format!("there are several files for case {case}, and the latest is {winner}. Remove the others")
        }
        Outranked { case: None, winner } => format!(
            "this is no part of the latest program, which is {winner}. Remove it, unless that should use it"
        ),
        BadZip { cause } => format!("this zip is not judged: {cause}. Hand in the source files themselves"),
        TooManySources { limit } => format!(
            "there are more than {limit} source files here, so the oldest were not read; remove what is not needed"
        ),
        HistoryFull => {
            "this is not graded, because the student's stored attempts are at their limit. The teacher \
                        can raise `max_history_mib`"
                .into()
        }
        StillOpen => "this is still being written; it is graded once it is closed".into(),
        ReadFailed { cause } => format!("the system failed to read this: {cause}. It will be tried again"),
        Undelivered { cause } => format!(
            "the report cannot be delivered here: {cause}. It must be a real folder that the judge may write to"
        ),
        MoreWarnings { count: more } => {
            format!(
                "{} about this folder not shown; mend the others to see them",
                count(*more, "more warning")
            )
        }
    }
}

fn receipt(receipt: &Receipt) -> String {
    match receipt {
        Receipt::Stored(files) => format!("Handed in: {files}."),
        Receipt::Late(files) => format!("Handed in late, after the deadline: {files}."),
        Receipt::OverLimit(files) => {
            format!("Stored but not judged, as it is over the limit on attempts: {files}.")
        }
        Receipt::Repeated(files) => format!("The same as your last attempt, so no new one is used: {files}."),
    }
}

fn obstacle(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::UnknownLink => {
            "This link opens nothing. Check that you have all of it, or ask your teacher for a new one."
        }
        Obstacle::NoSuchPage => "There is no such page, or its problem is not open.",
        Obstacle::TooManyAtOnce => {
            "Too many of your pages or uploads are open at once. Close some, and try again."
        }
        Obstacle::Unavailable => "The judge cannot answer just now. Try again in a minute.",
    }
}

fn upload_refusal(refusal: &UploadRefusal) -> String {
    use UploadRefusal::*;
    match refusal {
        NoFile => "Choose a file, or paste some text.".into(),
        BadForm => "The request is no whole form. Send multipart parts named `file`, as `curl -F file=@1.out` does.".into(),
        BadName { name } => format!("{name} cannot be a file's name here. Give it a short, plain one."),
        BadZip { name, cause } => format!("{name} cannot be unpacked ({cause}). Hand in the files themselves."),
        Stray { name, why } if name.is_empty() => format!("A file has no name: {}.", file_warning(why)),
        Stray { name, why } => format!("{name}: {}.", file_warning(why)),
        SameName { name } => format!("Two files are named {name}. Put the program in a zip, with its folders."),
        SameCase { names: [first, second], case } => format!("{first} and {second} are both for case {case}. Choose one."),
        NotInProgram => "No file here has an entry point such as `main`, and your last program uses none of them. Hand in the whole program.".into(),
        FileTooLarge { name, limit_mib } => format!("{name} is larger than the limit of {limit_mib} MiB."),
        TooLarge { limit_mib } => format!("The files take more than {limit_mib} MiB together. Hand in fewer at a time."),
        TooManyFiles { limit } => format!("There are more than {limit} files. Leave out what is not needed."),
        HistoryFull => "Your stored files are at their limit. Ask your teacher to raise `max_history_mib`.".into(),
        TooOften { per_minute, wait_seconds } => format!("The limit is {} a minute. Try again in {wait_seconds} s.", count(*per_minute, "upload")),
        TooSlow => "The upload stalled or broke off. Check your connection, and try again.".into(),
        Unstored => "The judge cannot store files just now; its disk may be full. Keep them, tell your teacher, and try again.".into(),
    }
}

fn remark(remark: &Remark) -> String {
    match remark {
        Remark::FileTooLarge { bytes, limit_mib } => format!(
            "The file is {:.1} MiB, and the limit is {limit_mib} MiB. Does the program print without end?",
            *bytes as f64 / f64::from(1 << 20)
        ),
        Remark::Refused(refusal) => match refusal {
            Refusal::Link => "This is a link. Hand in the file itself.",
            Refusal::HardLink => {
                "This is a hard link to a file that is not the student's. Hand in a file of your own."
            }
            Refusal::Special => "This is a folder, a pipe, a socket or a device. Hand in a plain file.",
            Refusal::Unreadable => "The judge may not read this file. Check its permissions.",
        }
        .into(),
        Remark::SourceTooLarge { limit_kib } => format!("The source code may be {limit_kib} KiB at most."),
        Remark::RunEnded { ending, cpu_ms, memory_mib, output_mib } => {
            let seconds = *cpu_ms as f64 / 1000.0;
            match ending {
                Ending::Exited(status) => {
                    format!("The program ended with exit status {status}; it must be 0.")
                }
                Ending::Signalled(number) => format!("The program was ended by {}.", signal(*number)),
                Ending::CpuLimit => format!("The program was stopped after {seconds} s of CPU time."),
                Ending::ClockLimit => format!(
                    "The program was stopped after three times its {seconds} s by the clock. Is it sleeping, or waiting?"
                ),
                Ending::MemoryLimit => format!("The program wanted more than {memory_mib} MiB."),
                Ending::OutputLimit => format!("The program printed more than {output_mib} MiB."),
            }
        }
        Remark::LanguageNotAllowed { allowed } => format!("This problem takes programs only in: {allowed}."),
        Remark::MayNotFlush => "If it waits for a reply, it must flush its output first.".into(),
        Remark::Trouble(it) => trouble(it),
        Remark::Crashed(CrashSite { at, code, error }) => {
            format!("{} raised {error}. It is: {code}", source_line(at))
        }
        Remark::BuildEnded { ending, limit_mib } => match ending {
            Ending::Exited(status) => format!("The compiler ended with exit status {status}."),
            Ending::Signalled(number) => format!("The compiler was ended by {}.", signal(*number)),
            Ending::CpuLimit | Ending::ClockLimit => "Compiling took too long.".into(),
            Ending::MemoryLimit => "Compiling took too much memory.".into(),
            Ending::OutputLimit => format!(
                "The compiled program is larger than the limit of {limit_mib} MiB. A large global array that is given any \
                 value but zero is stored whole; fill it when the program starts."
            ),
        },
        Remark::ReadAs(text::Guess { encoding, region }) => format!(
            "The file is not UTF-8, so it was read as {encoding}, going by the teacher's setting region = \"{region}\". \
             If its letters look wrong, save it as UTF-8."
        ),
    }
}

fn trouble(trouble: &Trouble) -> String {
    match trouble {
        Trouble::ThreadCrashed => "One of the program's threads was ended by an exception.".into(),
        Trouble::TooManyThreads { limit } => {
            format!("The program tried to start more than the limit of {limit} threads and processes.")
        }
        Trouble::HugeGlobals { mib } => format!(
            "Its global variables take {mib} MiB, which is more than the memory limit. Check the sizes of its arrays."
        ),
        Trouble::ShortCharArray { name, size } => format!(
            "In C++20, `cin >> {name}` reads at most {} letters into an array of {size}, to leave room for the final '\\0', \
             and this input has a word of {size}. Make the array larger, or use a string.",
            size - 1
        ),
        Trouble::LocalFile { name } => insight(&Insight::LocalFile { name: name.clone() }),
        Trouble::MemoryError { fault, at, code } => {
            insight(&Insight::MemoryError { fault: *fault, at: at.clone(), code: code.clone() })
        }
    }
}

fn signal(number: i32) -> String {
    let words = match number {
        libc::SIGSEGV => {
            "a segmentation fault (SIGSEGV): look for an index out of range, a null pointer or endless recursion"
        }
        libc::SIGABRT => "an abort (SIGABRT): a failed assertion, an uncaught exception or damaged memory",
        libc::SIGFPE => "an arithmetic error (SIGFPE): look for a division by zero",
        libc::SIGILL | libc::SIGTRAP => {
            "an illegal instruction (SIGILL or SIGTRAP): look for a function that fails to return its value"
        }
        libc::SIGBUS => "a bus error (SIGBUS): look for a bad pointer",
        libc::SIGKILL => "SIGKILL",
        _ => return format!("signal {number}"),
    };
    words.to_owned()
}

fn slip(slip: &Slip) -> String {
    let words = match slip {
        Slip::Empty => "The output is empty. Did the program stop before printing, or print somewhere else?",
        Slip::OnlySpaces => "The output holds only spaces and blank lines.",
        Slip::NotText(format) => {
            let format = file_format(*format);
            return format!(
                "This is {format}, not plain text. Renaming a file does not convert it: save it as text."
            );
        }
        Slip::NulBytes => "The output holds NUL bytes, which plain text never does. Save it as UTF-8 text.",
        Slip::InputSubmitted => "This is the case's input. Hand in what your program prints for it.",
        Slip::LetterCase => "Only the letter case is wrong. Capitals and small letters must match.",
        Slip::CutShort => "The output is right as far as it goes, but stops early. Did the program finish?",
        Slip::ExtraOutput => {
            "The right answer is there, with other text. Remove prompts, timings and debugging lines."
        }
        Slip::OutOfStep => {
            "Board 1 is right, and after it the output is out of step: it answers other words than board 2 has. Is each \
             board read anew, and the list of words emptied?"
        }
        Slip::OtherCase(case) => {
            return format!(
                "This is the right answer for case {case}. Are the files, or their names, mixed up?"
            );
        }
    };
    words.to_owned()
}

fn file_format(format: FileFormat) -> &'static str {
    match format {
        FileFormat::Zip => "a zip archive",
        FileFormat::Word => "a Word document",
        FileFormat::Excel => "an Excel workbook",
        FileFormat::Pdf => "a PDF document",
        FileFormat::Rtf => "an RTF (rich text) document",
        FileFormat::OldOffice => "a Word, Excel or HWP document",
        FileFormat::Png => "a PNG picture",
        FileFormat::Jpeg => "a JPEG picture",
        FileFormat::Gzip => "a gzip archive",
        FileFormat::Executable => "a compiled program",
    }
}

fn diagnosis(Diagnosis { habit, lesson, support, candidates }: &Diagnosis) -> String {
    let opening = match (support, candidates) {
        (Support::Outputs(1), 1) => format!("The program likely {habit}: that gives exactly this output."),
        (Support::Outputs(outputs), 1) => {
            format!("The program likely {habit}: that gives exactly these {outputs} outputs.")
        }
        (Support::Outputs(_), several) => {
            format!(
                "Several mistakes fit, and this is one of the {several} likely ones: the program {habit}."
            )
        }
        (Support::OneNumber, 1) => {
            format!("Possibly the program {habit}, though one wrong number is thin evidence.")
        }
        (Support::OneNumber, several) => {
            format!(
                "Several mistakes fit this one number. One possibility of {several}: the program {habit}."
            )
        }
    };
    format!("{opening} {lesson}")
}

fn insight(insight: &Insight) -> String {
    let seconds = |cpu_ms: &u64| *cpu_ms as f64 / 1000.0;
    match insight {
        Insight::TooSlow { cpu_ms, may_be_plain_recursion } => {
            let cause = if *may_be_plain_recursion {
                "It is slow only on inputs that defeat plain recursion, which reaches one cell at one position in the word \
                 over and over. If you do not yet, remember the result for each (cell, position)."
            } else {
                "It may repeat work, or never end. Time it on the largest input that you can make."
            };
            format!(
                "The program was still computing at the limit of {} s of CPU time. {cause}",
                seconds(cpu_ms)
            )
        }
        Insight::Waited { cpu_ms } => format!(
            "The program waited, and did not compute: it was stopped by the clock before it had used its {} s. Look for a \
             sleep, or for a thread or a read that never ends.",
            seconds(cpu_ms)
        ),
        Insight::LocalFile { name } => {
            format!(
                "The program opens the file {name}, which the judge does not have. Read the standard input instead."
            )
        }
        Insight::MemoryError { fault, at, code } => {
            format!("{} {}: {code}", source_line(at), memory_fault(*fault))
        }
        Insight::RightAlone { word, after } => format!(
            "{word} is right alone, and wrong after {}. Look at what one {} leaves for the next: a memo, a flag, a list, or \
             input that was not read.",
            after.as_ref().map_or("another board".into(), |earlier| format!("the word {earlier}")),
            if after.is_some() { "word" } else { "board" }
        ),
        Insight::OnlyAt { place, fails_there, tried } => {
            let place = match place {
                Place::FirstRow => "the first row",
                Place::LastRow => "the last row",
                Place::FirstColumn => "the first column",
                Place::LastColumn => "the last column",
                Place::FirstCell => "the top left cell",
                Place::LastCell => "the bottom right cell",
                Place::Edge => "the edge",
            };
            let outcome = if *fails_there { "fails" } else { "is right" };
            format!(
                "This was moved to each of its {tried} places on the grid, and the program {outcome} only where it touches {place}."
            )
        }
        Insight::Unsteady => {
            "The program gives different answers to one input. Look for a variable that is never set, an \
                              order that is left to chance, or a use of the time."
                .into()
        }
        Insight::TeachersMistake { hint, is_sure: true } => {
            format!("The outputs are exactly those of a known mistake. {hint}")
        }
        Insight::TeachersMistake { hint, is_sure: false } => {
            format!("The outputs fit a known mistake, though that may be chance. {hint}")
        }
        Insight::Searching => "The judge has yet to finish looking for the cause.".into(),
    }
}

fn source_line(SourceLine { file, line }: &SourceLine) -> String {
    format!("Line {line}{}", file.as_ref().map(|file| format!(" of {file}")).unwrap_or_default())
}

fn memory_fault(fault: MemoryFault) -> &'static str {
    match fault {
        MemoryFault::OutOfBounds => "reaches outside an array, a string or a vector",
        MemoryFault::EmptyContainer => "takes an item from an empty container",
        MemoryFault::NoLongerThere => "uses memory that has been freed, or a variable that is gone",
        MemoryFault::EndlessRecursion => "is in a recursion that fills the stack",
        MemoryFault::Overflow => "makes a number that is too large for its type",
        MemoryFault::Shift => "shifts by more than its type holds, or by a negative amount",
        MemoryFault::DivisionByZero => "divides by zero",
        MemoryFault::NoReturn => "belongs to a function that ended without returning a value",
        MemoryFault::Uninitialised => "reads a value that was never set, or lies outside its array",
        MemoryFault::BadPointer => "follows a null or stray pointer, or an index far out of range",
    }
}

fn diff_note(note: &DiffNote) -> String {
    match *note {
        DiffNote::Summary { lines, changed, missing, extra } => {
            let wrong = match (changed + missing, lines) {
                (0, _) => None,
                (_, 1) => Some("The line differs".to_owned()),
                (1, _) => Some(format!("1 of {lines} lines differs")),
                (wrong, _) => Some(format!("{wrong} of {lines} lines differ")),
            };
            let parts = [
                wrong,
                (missing > 0).then(|| format!("{missing} missing")),
                (extra > 0).then(|| count(extra, "extra line")),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        }
        DiffNote::Board { number, ref rows } => format!("board {number}: {rows}"),
        DiffNote::LookAlike { expected, found } => {
            let [expected, found] = [expected, found].map(|character| match character {
                Character::Letter(letter) => format!("U+{:04X}", letter as u32),
                Character::NotUtf8(byte) => format!("the byte {byte:02X}, which is not UTF-8"),
                Character::EndOfLine => "the end of the line".to_owned(),
            });
            format!("expected {expected}, found {found}")
        }
    }
}

fn caption(caption: &Caption) -> String {
    match caption {
        Caption::WordFound { word, board } => format!("{word} is on board {board}: follow the numbers."),
        Caption::FirstLetterAbsent { word, board, letter } => {
            format!("{word} is not on board {board}: the board has no {letter}.")
        }
        Caption::DeadEnd { word, board, spelled, last, next, is_next_on_board } => {
            let why = match is_next_on_board {
                false => format!("the board has no {next}"),
                true if next == last => {
                    format!("no other {next} is beside it, and the pen may not stay in place")
                }
                true => format!("no {next} is beside it"),
            };
            format!(
                "{word} is not on board {board}: every path ends at letter {spelled}, the marked {last}, because {why}."
            )
        }
        Caption::SetMissed { s_cells } => {
            format!("This set is connected and holds {s_cells} S, but that mistake misses it.")
        }
        Caption::Grid { sets: 0 } => "No seven connected cells of this grid hold four S.".into(),
        Caption::Grid { sets: 1 } => "This is the only set in the grid.".into(),
        Caption::Grid { sets } => format!("This grid has {sets} sets."),
        Caption::SetNotConnected => {
            "This set is not connected through edges, but that mistake counts it.".into()
        }
        Caption::SetShortOfS { s_cells } => {
            format!("This set holds only {s_cells} S, but that mistake counts it.")
        }
        Caption::SetRepeated { times } => {
            format!("This is one set, but that mistake counts it {times} times.")
        }
    }
}

fn term(term: &Term) -> String {
    match *term {
        Term::Deadline { at, is_extension } => {
            format!("The deadline is {at}{}.", if is_extension { " (an extension)" } else { "" })
        }
        Term::LateEarnsNothing => "Late work earns nothing.".into(),
        Term::LateLoses { percent } => format!("Late work loses {percent}%."),
        Term::FreeCompileErrors => "A compile error uses up none.".into(),
        Term::AllOrNothing => "The points are all or nothing: every case that counts must be right.".into(),
        Term::LateWaived => "The teacher has waived the late penalty.".into(),
        Term::AttemptLimit { attempts, is_personal } => {
            let whose = if is_personal { ", as the teacher set for this student" } else { "" };
            format!("The limit is {}{whose}.", count(attempts as usize, "attempt"))
        }
        Term::Program { ref entry, ref others, ref command } => {
            let others = if others.shown.is_empty() { String::new() } else { format!(", with {others}") };
            let command =
                if command.is_empty() { String::new() } else { format!(" It is built with `{command}`.") };
            format!("The program is {entry}{others}.{command}")
        }
        Term::SharedWithTeam => "Your team shares its attempts and its score.".into(),
        Term::Comment(ref comment) => {
            format!("The teacher's comment: {}", crate::text::visible_lines(comment))
        }
        Term::ScoreReplaced { points, earned } => {
            format!("The teacher has adjusted the score to {points}; the cases earned {earned}.")
        }
    }
}
