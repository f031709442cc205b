//! Looks up a message in a language, and fills in its arguments.

use std::borrow::Cow;
use std::fmt;
use std::sync::{LazyLock, OnceLock};

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

use super::{Locale, MESSAGE_FILES};

type Bundle = FluentBundle<FluentResource>;

/// A message with its arguments. It becomes text only when it is displayed.
pub struct Phrase {
    locale: Locale,
    /// A message's id, or `id.attribute`.
    id: Cow<'static, str>,
    arguments: FluentArgs<'static>,
}

/// A value that can fill a placeholder in a message. Numbers are passed as numbers, so that a
/// message can choose its plural form by them. A value that has words of its own gives them in
/// `locale`.
pub trait Argument {
    fn value(&self, locale: Locale) -> FluentValue<'static>;
}

impl Locale {
    /// Starts a phrase from the message with this id. Add its arguments with [`Phrase::with`].
    pub fn say(self, id: impl Into<Cow<'static, str>>) -> Phrase {
        Phrase {
            locale: self,
            id: id.into(),
            arguments: FluentArgs::new(),
        }
    }

    /// Returns this language's messages, which are parsed on first use.
    fn bundle(self) -> &'static Bundle {
        static BUNDLES: LazyLock<Vec<OnceLock<Bundle>>> =
            LazyLock::new(|| Locale::all().map(|_| OnceLock::new()).collect());
        BUNDLES[self.0].get_or_init(|| {
            let (tag, source) = MESSAGE_FILES[self.0];
            let mut bundle = Bundle::new_concurrent(vec![
                tag.parse()
                    .expect("a message file is named by a valid language tag"),
            ]);
            // By default Fluent wraps each argument in invisible marks of text direction. Reports
            // must contain no invisible characters.
            bundle.set_use_isolating(false);
            bundle.add_resource_overriding(
                FluentResource::try_new(source.into())
                    .expect("the tests check that every message file parses"),
            );
            bundle
        })
    }
}

impl Phrase {
    pub fn with(mut self, name: &'static str, argument: impl Argument) -> Self {
        self.arguments.set(name, argument.value(self.locale));
        self
    }

    /// Applies `escape` to every string argument. Use this for a message that contains HTML, so
    /// that an argument cannot add tags of its own.
    pub fn escaping(self, escape: impl Fn(&str) -> String) -> Self {
        let arguments = self.arguments.into_iter().map(|(name, value)| match value {
            FluentValue::String(text) => (name, escape(&text).into()),
            number => (name, number),
        });
        Self {
            arguments: arguments.collect(),
            ..self
        }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bundle = self.locale.bundle();
        let mut errors = Vec::new();
        let mut path = self.id.split('.');
        let pattern = path
            .next()
            .and_then(|id| bundle.get_message(id))
            .and_then(|message| match path.next() {
                Some(attribute) => Some(message.get_attribute(attribute)?.value()),
                None => message.value(),
            });
        // An unknown id is printed as it is. The stored findings of a search may name a mistake
        // that this release no longer has.
        let Some(pattern) = pattern else {
            return f.write_str(&self.id);
        };
        bundle.write_pattern(f, pattern, Some(&self.arguments), &mut errors)?;
        debug_assert!(errors.is_empty(), "{}: {errors:?}", self.id);
        Ok(())
    }
}

impl<T: Argument + ?Sized> Argument for &T {
    fn value(&self, locale: Locale) -> FluentValue<'static> {
        (**self).value(locale)
    }
}

/// Implements [`Argument`] for each of the types. The closure turns a reference to the value into a
/// number or a string.
macro_rules! arguments {
    (|$value:ident, $locale:ident| $converted:expr, for $($kind:ty),*) => {$(
        impl $crate::locale::Argument for $kind {
            fn value(&self, $locale: $crate::locale::Locale) -> fluent_bundle::FluentValue<'static> {
                let $value = self;
                $converted.into()
            }
        }
    )*};
}
pub(crate) use arguments;

arguments!(|number, _locale| *number, for i32, u32, u64, usize, f64);
arguments!(|text, _locale| text.to_string(), for str, String, Cow<'_, str>, char, Phrase);
