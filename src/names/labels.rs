//! Compares the ids, teams and sections that a teacher types into a spreadsheet.

/// Removes the decimals that a spreadsheet adds to a whole number: `41.0`, `41.00` and `41,0` all give `41`.
///
/// Three zeros are kept, because `41.000` is how many countries write forty-one thousand.
pub fn without_zero_decimals(cell: &str) -> &str {
    match cell.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if !whole.is_empty() && whole.bytes().all(|it| it.is_ascii_digit()) => whole,
        _ => cell,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
