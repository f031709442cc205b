//! Finds the names that `javac` and `java` insist on, so that a learner's class need not be called
//! Main.

use super::paths::stem;
use super::tokens::{is_name_letter, tokens};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ClassNames {
    /// The name of the public class, or `Main` if there is none. `javac` requires the file to be
    /// named after its public class.
    pub public: String,
    /// The class with `main`, in the form that `java` takes, such as `week1.Outer$Inner`.
    pub main: String,
    pub has_public: bool,
}

const MAX_NAME_BYTES: usize = 200;

impl ClassNames {
    /// Finds the class names in a Java file. `path` is empty for a file that has no name.
    ///
    /// If several classes have a `main`, the public one is run, or else the one that is named like
    /// the file, or else `Main`, or else the first.
    pub fn in_source(source: &str, path: &str) -> Self {
        let tokens = tokens(source);
        let mut package = String::new();
        let mut public = None;
        let mut first = None;
        let mut mains = Vec::new();
        // One entry for each open brace: the class that it opens, if it opens one.
        let mut scopes: Vec<Option<&str>> = Vec::new();
        let mut declared = None;
        let mut is_public = false;
        for at in 0..tokens.len() {
            match tokens[at..] {
                ["package", ..] if first.is_none() => {
                    package = tokens[at + 1..]
                        .iter()
                        .take(100)
                        .take_while(|token| **token != ";")
                        .copied()
                        .collect::<String>()
                        + ".";
                }
                ["public", ..] => is_public = true,
                ["class" | "interface" | "enum", name, ..] | ["record", name, "(" | "<", ..]
                    if is_name(name) && (at == 0 || tokens[at - 1] != ".") =>
                {
                    declared = Some(name);
                    first = first.or(declared);
                    public = public.or(declared.filter(|_| is_public && scopes.is_empty()));
                }
                ["void", "main", "(", ..] if (1..=8).contains(&scopes.len()) => {
                    mains.extend(
                        scopes
                            .iter()
                            .copied()
                            .collect::<Option<Vec<_>>>()
                            .map(|nested| nested.join("$")),
                    );
                }
                ["{", ..] => scopes.push(declared.take()),
                ["}", ..] => {
                    scopes.pop();
                    is_public = false;
                }
                _ => {}
            }
        }
        let mut preferred = public.into_iter().chain([stem(path), "Main"]);
        let main = preferred
            .find_map(|name| mains.iter().find(|class| *class == name))
            .or(mains.first());
        let main = main
            .map(String::as_str)
            .or(public)
            .or(first)
            .unwrap_or("Main");
        let package =
            if package.len() <= MAX_NAME_BYTES && package.split_terminator('.').all(is_name) {
                &package
            } else {
                ""
            };
        Self {
            public: public.unwrap_or("Main").to_owned(),
            main: format!("{package}{main}"),
            has_public: public.is_some(),
        }
    }
}

/// Whether the token is a plain identifier. Names from a student's code end up in command lines and
/// paths, so nothing else is accepted.
fn is_name(token: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&token.len()) && token.chars().all(is_name_letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_are_found_as_learners_write_them() {
        let main = "public static void main(String[] a) {}";
        for (source, public, main) in [
            (format!("public class Main {{ {main} }}"), "Main", "Main"),
            (
                format!("package week1.hw; public final class 풀이 {{ {main} }}"),
                "풀이",
                "week1.hw.풀이",
            ),
            (
                format!("class Node {{ public int x; }} class Solution {{ {main} }}"),
                "Main",
                "Solution",
            ),
            (
                format!(
                    "/* public class Old {{ */ public class A {{ char c = '{{'; String s = \"\\\"}}\"; {main} }}"
                ),
                "A",
                "A",
            ),
            (
                format!("public class A {{ Object o = A.class; static class B {{ {main} }} }}"),
                "A",
                "A$B",
            ),
            (
                format!("class Test {{ {main} }} public class A {{ {main} }}"),
                "A",
                "A",
            ),
            (
                format!("class Trial {{ {main} }} class Main {{ {main} }}"),
                "Main",
                "Main",
            ),
            (format!("package -jar/x; class A {{ {main} }}"), "Main", "A"),
            ("not java".to_owned(), "Main", "Main"),
        ] {
            let found = ClassNames::in_source(&source, "");
            assert_eq!((&*found.public, &*found.main), (public, main), "{source}");
        }
    }
}
