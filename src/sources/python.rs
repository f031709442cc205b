//! Tells whether a Python import, such as `import random`, refers to the student's own file of that
//! name or to the standard library.

use super::outline::Outline;
use super::tokens::is_name_letter;

/// The standard library's modules that a student's file may hide by having the same name. Only
/// those that programs often load, directly or through other modules, are listed.
const LIBRARY_MODULES: &str = "abc argparse array ast bisect calendar cmath code collections contextlib copy csv \
    dataclasses datetime decimal dis enum fileinput fractions functools graphlib hashlib heapq inspect itertools json \
    keyword linecache logging math numbers opcode operator pathlib platform pprint queue random re reprlib resource \
    select signal statistics string struct textwrap threading token tokenize traceback types typing warnings weakref";

/// Whether a file called `name.py` would hide a module of the standard library.
pub fn is_library_module(name: &str) -> bool {
    LIBRARY_MODULES.split(' ').any(|module| module == name)
}

/// Whether the code in `tokens` takes names from `module`, none of which appears in `file`. Then
/// the code cannot mean that file. For example, `random.randint` does not mean a `random.py` in
/// which there is no `randint`.
pub fn lacks_all_taken_from(file: &Outline, module: &str, tokens: &[&str]) -> bool {
    let taken = tokens.windows(4).filter_map(|four| match *four {
        ["from", name, "import", taken] if name == module => Some(taken),
        [before, name, ".", taken]
            if name == module && !matches!(before, "." | "from" | "import") =>
        {
            Some(taken)
        }
        _ => None,
    });
    let mut taken = taken
        .filter(|name| name.starts_with(is_name_letter))
        .peekable();
    taken.peek().is_some() && !taken.any(|name| file.has_words(name)) && !file.has_star_import
}
