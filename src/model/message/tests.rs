//! Tests that stored messages stay readable, and that nested messages share one language.

use super::*;

/// The JSON is in the form that releases have stored. There is one row for each shape of variant.
#[test]
fn a_stored_message_is_read_and_written_as_before() {
    for (stored, words) in [
        (r#""the checker crashed""#, "the checker crashed"),
        (
            r#"{"Slip":"OnlySpaces"}"#,
            "The output holds only spaces and blank lines.",
        ),
        (
            r#"{"Remark":{"SourceTooLarge":{"limit_kib":64}}}"#,
            "The source code may be 64 KiB at most.",
        ),
        (
            r#"{"Diff":{"LookAlike":{"expected":{"Letter":"O"},"found":"EndOfLine"}}}"#,
            "expected U+004F, found the end of the line",
        ),
        (
            r#"{"Insight":{"Trouble":{"MemoryError":{"fault":"DivisionByZero","at":{"file":"a.c","line":7},"code":"n / 0"}}}}"#,
            "Line 7 of a.c divides by zero: n / 0",
        ),
    ] {
        let message: Message = serde_json::from_str(stored).unwrap();
        assert_eq!(message.to_string(), words);
        assert_eq!(serde_json::to_string(&message).unwrap(), stored);
    }
}

#[test]
fn a_message_inside_another_is_in_the_same_language() {
    let korean = Locale::of_tag("ko").unwrap();
    let refusal = UploadRefusal::BadZip {
        name: "a.zip".into(),
        fault: ZipFault::TooLarge { limit_mib: 8 },
    };
    let words = Message::from(refusal).words(korean);
    assert!(
        words.contains("a.zip") && words.contains("크기가 8 MiB를 넘습니다"),
        "{words}"
    );
}
