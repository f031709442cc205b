//! Parses YAML so that each scalar keeps its spelling.
//!
//! A package's arguments and constants end up as text. A parser that guesses types would turn `yes`
//! into `true`, `007` into `7` and `1.10` into `1.1`. The parser keeps a scalar's spelling only if
//! it is asked for a string, so a first pass finds where the scalars are, and a second asks.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

pub fn parse(text: &str) -> Result<Value, serde_saphyr::Error> {
    match serde_saphyr::from_str::<Option<Value>>(text)? {
        None => Ok(Value::Null),
        Some(shape) => {
            serde_saphyr::with_deserializer_from_str(text, |yaml| Shape(&shape).deserialize(yaml))
        }
    }
}

/// What the first pass found at the place that is being read.
struct Shape<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for Shape<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Array(_) => yaml.deserialize_seq(self),
            Value::Object(_) => yaml.deserialize_map(self),
            Value::Null | Value::String(_) => Value::deserialize(yaml),
            Value::Bool(_) | Value::Number(_) => String::deserialize(yaml).map(Value::String),
        }
    }
}

impl<'de> Visitor<'de> for Shape<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(Shape(&self.0[list.len()]))? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            let value = entries.next_value_seed(Shape(&self.0[&key]))?;
            map.insert(key, value);
        }
        Ok(map.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn scalars_keep_their_spelling() {
        let text = "args: &a [y, No, off, True, 007, 0x1F, 1.10, 1e9, +5, 1_000, 'a b']\n\
                    n: {on: *a, none: }";
        let words = json!([
            "y", "No", "off", "True", "007", "0x1F", "1.10", "1e9", "+5", "1_000", "a b"
        ]);
        assert_eq!(
            parse(text).unwrap(),
            json!({"args": words, "n": {"on": words, "none": null}})
        );
        assert_eq!(parse("# nothing").unwrap(), Value::Null);
    }
}
