//! Checks that the message files agree with each other, and with the code that uses them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fluent_syntax::ast::Entry;
use fluent_syntax::serializer::serialize;

use super::*;
use crate::model::message::{Diagnosis, Support};
use crate::model::{Message, Verdict};
use crate::puzzle::PUZZLES;

/// Returns the Fluent source of each of a language's messages, by id.
fn messages(locale: Locale) -> BTreeMap<&'static str, String> {
    let (tag, source) = MESSAGE_FILES[locale.0];
    let file = fluent_syntax::parser::parse_runtime(source)
        .unwrap_or_else(|(_, errors)| panic!("{tag}: {errors:?}"));
    let mut found = BTreeMap::new();
    for entry in file.body {
        let Entry::Message(message) = &entry else {
            continue;
        };
        let id = message.id.name;
        let written = serialize(&fluent_syntax::ast::Resource { body: vec![entry] });
        assert!(found.insert(id, written).is_none(), "{tag} has {id} twice");
    }
    found
}

/// Returns the names that follow `mark`. For `$` these are a message's arguments, and for a dot
/// that starts a line they are its attributes.
fn names_after<'a>(mark: &str, message: &'a str) -> BTreeSet<&'a str> {
    let name = |rest: &'a str| {
        rest.split(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '-' | '_'))
            .next()
    };
    message.split(mark).skip(1).filter_map(name).collect()
}

#[test]
fn every_language_has_every_message() {
    let english = messages(Locale::ENGLISH);
    for locale in Locale::all() {
        let tag = locale.tag();
        let own = messages(locale);
        let lacking: Vec<_> = english.keys().filter(|id| !own.contains_key(*id)).collect();
        let spare: Vec<_> = own.keys().filter(|id| !english.contains_key(*id)).collect();
        assert!(
            lacking.is_empty() && spare.is_empty(),
            "{tag} lacks {lacking:?}, and has no use for {spare:?}"
        );
        for (id, message) in &own {
            let original = &english[id];
            assert_eq!(
                names_after("\n    .", message),
                names_after("\n    .", original),
                "{tag}: {id}"
            );
            assert!(
                names_after("$", message).is_subset(&names_after("$", original)),
                "{tag}: {id}"
            );
            if id.ends_with("-html") {
                assert_eq!(
                    names_after("</", message),
                    names_after("</", original),
                    "{tag}: {id}"
                );
            }
        }
    }
}

/// Whether a source file passes `argument` to the message `id`, as a field of its variant or in a
/// call of `with`.
fn gives_argument(source: &str, id: &str, argument: &str) -> bool {
    // A match arm such as `false => "id",` or `Refusal::Link => "id",` defines no variant.
    let is_variant =
        |line: &&str| line.trim_start().starts_with(char::is_uppercase) && !line.contains("::");
    let definition = source
        .lines()
        .filter(is_variant)
        .find(|line| line.ends_with(&format!("=> \"{id}\",")));
    match definition.filter(|_| source.contains("\nmessages! {")) {
        Some(definition) => [' ', '(']
            .iter()
            .any(|before| definition.contains(&format!("{before}{argument}: "))),
        None => source.contains(&format!(".with(\"{argument}\"")),
    }
}

#[test]
fn the_source_uses_every_message_and_no_unknown_one() {
    let files =
        walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).into_iter();
    let files = files.map(|file| file.unwrap().into_path());
    let sources: Vec<_> = files
        .filter(|file| {
            file.extension()
                .is_some_and(|ending| ending == "rs" || ending == "html")
        })
        .filter(|file| !file.ends_with("locale/tests.rs"))
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect();
    let english = messages(Locale::ENGLISH);
    let said = sources
        .iter()
        .flat_map(|source| names_after("say(\"", source));
    let definitions = sources
        .iter()
        .filter(|source| source.contains("\nmessages! {"));
    for id in said.chain(definitions.flat_map(|source| names_after("=> \"", source))) {
        assert!(english.contains_key(id), "there is no message {id}");
    }
    for (id, message) in english
        .iter()
        .filter(|(id, _)| **id != "verdict" && !id.starts_with("mistake-"))
    {
        let users: Vec<_> = sources
            .iter()
            .filter(|source| source.contains(&format!("\"{id}\"")))
            .collect();
        assert!(!users.is_empty(), "nothing says {id}");
        for argument in names_after("$", message) {
            let is_given = users
                .iter()
                .any(|source| gives_argument(source, id, argument));
            assert!(is_given, "{id} is not given ${argument}");
        }
    }
}

#[test]
fn every_verdict_and_mistake_has_its_words() {
    for locale in Locale::all() {
        for verdict in Verdict::codes().filter_map(Verdict::from_code) {
            assert!(
                !verdict.meaning(locale).to_string().starts_with("verdict."),
                "{verdict}"
            );
        }
        for (_, mistake) in PUZZLES.iter().flat_map(|puzzle| puzzle.mistakes()) {
            let code = mistake.code.into();
            let forms = mistake.form.iter().map(|it| it.to_string()).collect();
            let hint = Message::from(Diagnosis {
                code,
                forms,
                support: Support::Outputs(2),
                candidates: 1,
            });
            assert!(
                !hint.words(locale).contains("mistake-"),
                "{}",
                hint.words(locale)
            );
        }
    }
}

#[test]
fn an_argument_adds_no_markup_and_no_message() {
    let phrase = Locale::ENGLISH
        .say("name-outputs-html")
        .with("case", "<{ late }")
        .with("output", "$case");
    assert_eq!(
        phrase
            .escaping(|text| text.replace('<', "&lt;"))
            .to_string(),
        "Name each file after its input: the output for <code>&lt;{ late }.in</code> is <code>$case</code>."
    );
}

#[test]
fn a_browser_gets_the_language_that_it_likes_best() {
    for (header, tag) in [
        ("ko-KR,ko;q=0.9,en;q=0.8", Some("ko")),
        ("en-GB, ko", Some("en")),
        ("fr-CH, en; q=0.5, KO; q=0.7", Some("ko")),
        ("ko;q=0, en;q=0.1", Some("en")),
        ("ko;q=NaN,kok,;;,ko;q", None),
        ("*", None),
        ("", None),
    ] {
        assert_eq!(Locale::accepted(header).map(Locale::tag), tag, "{header}");
    }
}
