//! Compares the ids, teams and sections that a teacher types into a spreadsheet.

use unicode_normalization::UnicodeNormalization;

use super::name_key;

/// The key by which the names of teams and of sections are compared.
///
/// Like [`name_key`], it ignores letter case, spaces and punctuation. It also treats full-width `Ａ`
/// as `A`, and `1.0` as `1` rather than `10`. `name_key` cannot do the same, because databases
/// store its results.
pub fn label_key(label: &str) -> String {
    let narrow: String = label.nfkc().collect();
    name_key(without_zero_decimals(&narrow))
}

/// Removes the decimals that a spreadsheet adds to a whole number: `41.0`, `41.00` and `41,0` all
/// give `41`.
///
/// Three zeros are kept, because `41.000` is how many countries write forty-one thousand.
pub fn without_zero_decimals(cell: &str) -> &str {
    match cell.split_once(['.', ',']) {
        Some((whole, "0" | "00"))
            if !whole.is_empty() && whole.bytes().all(|it| it.is_ascii_digit()) =>
        {
            whole
        }
        _ => cell,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_the_same_however_it_was_typed_or_saved() {
        for (one, other) in [
            ("A", "Ａ"),
            ("Team 1", "ｔｅａｍ－１"),
            ("1", "1.0"),
            ("1", "１．０"),
            ("ｱ", "ア"),
        ] {
            assert_eq!(label_key(one), label_key(other));
        }
        assert_ne!(label_key("1.0"), label_key("10"));
    }

    #[test]
    fn only_a_whole_number_loses_its_decimals() {
        for cell in ["041", "041.0", "041.00", "041,0"] {
            assert_eq!(without_zero_decimals(cell), "041");
        }
        for cell in ["41.5", "41.000", "v1.0", "1.2.0", ".0", "41."] {
            assert_eq!(without_zero_decimals(cell), cell);
        }
    }
}
