//! The macro that defines a message and chooses its words in one place.

/// Defines enums of messages. Each variant is followed by the way to put it into words, in one of
/// three forms:
///
/// ```text
/// // The id of a Fluent message. Each field is an argument of that name, here `$limit_mib`.
/// TooLarge { limit_mib: u64 } => "zip-too-large",
///
/// // A closure, when the id or an argument has to be worked out. The fields are in scope, as
/// // references.
/// Waited { cpu_ms: u64 } => |locale| {
///     locale.say("insight-waited").with("seconds", seconds(*cpu_ms))
/// },
///
/// // Nothing, when the variant only wraps another message and has the same words.
/// Trouble(trouble: Trouble),
/// ```
///
/// The one field of a tuple variant is given a name here, so that the words can refer to it. Every
/// enum that is defined this way can itself be an argument of another message.
macro_rules! messages {
    ($(
        $(#[$enum_attribute:meta])*
        pub enum $name:ident {$(
            $(#[$variant_attribute:meta])*
            $variant:ident
            $(($only_field:ident: $only_type:ty))?
            $({ $($field:ident: $field_type:ty),+ $(,)? })?
            $(=> $($id:literal)? $(|$locale:ident| $words:expr)?)?,
        )+}
    )+) => {$(
        $(#[$enum_attribute])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {$(
            $(#[$variant_attribute])*
            $variant $(($only_type))? $({ $($field: $field_type),+ })?,
        )+}

        impl $name {
            /// The words may still hold invisible characters, which `Message::words` replaces.
            pub(in crate::model) fn raw_words(&self, locale: $crate::locale::Locale) -> String {
                match self {$(
                    Self::$variant $(($only_field))? $({ $($field),+ })? => messages!(
                        @words locale [$($only_field)? $($($field)+)?] $($($id)? $(|$locale| $words)?)?
                    ),
                )+}
            }
        }

        $crate::locale::arguments!(|message, locale| message.raw_words(locale), for $name);
    )+};

    (@words $reader:ident [$($field:ident)*] $id:literal) => {
        $reader.say($id)$(.with(stringify!($field), $field))*.to_string()
    };
    (@words $reader:ident [$($field:ident)*] |$locale:ident| $words:expr) => {{
        let $locale = $reader;
        $words.to_string()
    }};
    (@words $reader:ident [$wrapped:ident]) => {
        $wrapped.raw_words($reader)
    };
}
pub(super) use messages;
