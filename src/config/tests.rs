//! Tests that settings files are read as editors save them, and that each fault gives its line and
//! remedy.

use super::*;
use crate::model::ProblemId;

fn config(bytes: impl AsRef<[u8]>) -> Result<Config, Notice> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config.toml"), bytes).unwrap();
    Config::load(&folder.path().join("config.toml"))
}

fn problem(text: &str) -> Result<ProblemSettings, Notice> {
    ProblemSettings::parse(
        &ProblemId::new("BOGGLE"),
        ShownPath::new("problem.toml"),
        text.as_bytes(),
        Region::default(),
    )
}

#[track_caller]
fn assert_fault<T>(result: Result<T, Notice>, line: usize, part: &str) {
    let notice = result.err().expect("a fault");
    assert!(
        notice.line == Some(line) && notice.message.to_string().contains(part),
        "wanted {part:?} on line {line}: {notice}"
    );
}

#[test]
fn empty_files_give_the_defaults() {
    let config = config("").unwrap();
    assert_eq!(config.settle.as_millis(), 50);
    assert_eq!(config.rescan.as_secs(), 30);
    assert_eq!(config.max_file_bytes, 16 << 20);
    let problem = problem("").unwrap();
    assert_eq!(problem.solver.unwrap().name(), "boggle");
    assert_eq!(problem.points(), 100.0);
    assert_eq!(problem.limits.memory_mib, 64);
}

#[test]
fn settings_are_read_as_notepad_saves_them() {
    let text = "\u{FEFF}# 설정\r\n[watch]\r\nsettle_ms\u{A0}= 7\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        text.as_bytes(),
        &utf16,
        b"# \xBC\xB3\xC1\xA4\r[watch]\rsettle_ms = 7",
    ] {
        assert_eq!(config(bytes).unwrap().settle.as_millis(), 7);
    }
}

#[test]
fn faults_in_the_config_give_line_and_remedy() {
    for (text, line, part) in [
        ("[watch]\nsetle_ms = 5", 2, "expected one of `settle_ms`"),
        ("[wacth]", 1, "`watch`"),
        ("settle_ms = 5", 1, "unknown field `settle_ms`"),
        ("[watch]\n\nrescan_seconds = 0", 3, "from 1 to"),
        ("[watch]\nevents = \"no\"", 2, "boolean"),
        ("[class]\nroster = “a.csv”", 2, "straight quotes"),
        ("[class]\nroster = \"C:\\Users\\a.csv\"", 2, "with /"),
        (
            "[class] # ours\n[watch]\n[class]",
            3,
            "to the first such heading",
        ),
        ("[class.aliases]\n민준 = \"a\"", 2, "needs quotes"),
        ("[class.aliases]\na = \"../b\"", 2, "slash"),
        (
            "[class.aliases]\na = \"b\"\nb = \"c\"",
            2,
            "itself an alias",
        ),
        ("[class]\nregion = \"korea\"", 2, "top-level domain"),
        ("[dashboard]\nlisten = 8941", 2, "127.0.0.1:8941"),
        (
            "[paths]\nresults = \"submissions/results\"",
            2,
            "within the `submissions`",
        ),
        ("[paths]\nresults = \".\"", 2, "within the `results`"),
        (
            "\n[languages.ruby]\nextensions = [\"rb\"]",
            2,
            "needs `run`",
        ),
    ] {
        assert_fault(config(text), line, part);
    }
}

#[test]
fn no_fault_shows_the_queues_password() {
    for (lines, line, part) in [
        ("queue = nats://judge:hush@host", 2, "in quotes"),
        ("queue = \"nats://judge:hush@host", 2, "string"),
        ("queue = \"nats://judge:hush\"", 2, "expected a NATS"),
        ("queue = \"nats://judge:a\\hush@host\"", 2, "single quotes"),
        ("queue = \"nats://judge:a\"hush@host\"", 2, "single quotes"),
        ("queue = “nats://judge:hush@host”", 2, "straight quotes"),
        ("queue = \"a\"\nqueue = \"hush@host\"", 3, "duplicate"),
        ("queue = [\"hush@host\"]", 2, "expected a string"),
        ("[watch] queue = \"hush@host\"", 2, "expected newline"),
        ("qeue = \"hush@host\"", 2, "unknown field `qeue`"),
        ("password = \"hush\"", 2, "unknown field `password`"),
        ("queue = \"nats://judge:\"\nhush@host", 3, "not shown"),
        ("queue_replicas = \"hush\"", 2, "from 1 to 5"),
        ("workers = \"nats://judge:hush@host\"", 2, "from 0 to"),
        ("workers = -1 # nats://hush@host", 2, "from 0 to"),
        ("[watch]\nqueue = \"hush@host\"", 3, "unknown field `queue`"),
        ("[class]\nregion = \"nats://judge:hush@host\"", 3, "domain"),
    ] {
        let result = config(format!("[programs]\n{lines}"));
        let said = result.as_ref().err().unwrap().to_string();
        assert!(!said.contains("hush"), "{said}");
        assert_fault(result, line, part);
    }
    let inline = config("programs = { queue = \"hush@host\", workers = -1 }");
    assert!(!inline.err().unwrap().to_string().contains("hush"));
    assert_fault(config("[programs]\nworkers = -1"), 2, "in `workers = -1`");
}

#[test]
fn faults_in_a_problem_give_line_and_remedy() {
    for (text, line, part) in [
        ("deadline = 2027-03-01T23:59:00", 1, "offset"),
        ("deadline = 2027-03-01", 1, "offset"),
        ("points = 1\nlate_penalty = 20", 2, "from 0 to 1"),
        ("points = nan", 1, "from 0 to"),
        ("max_attempts = 0", 1, "from 1 to"),
        ("time_limit_seconds = 0", 1, "above 0"),
        ("accepts = \"program\"", 1, "`programs`"),
        ("solver = \"bogle\"", 1, "boggle, 1941"),
        ("\nicpc_flags = \"case_sensitive\"", 2, "compare = \"icpc\""),
        (
            "compare = \"icpc\"\nicpc_flags = \"float_tolerance\"",
            2,
            "needs a number",
        ),
        ("checker = \"c.py\"\ncompare = \"icpc\"", 2, "decides alone"),
        ("[groups.small]\nscoring = \"each\"", 1, "`points`"),
        ("[students.이서연]", 1, "needs quotes"),
        ("[students.Ann Lee]", 1, "needs quotes"),
        (
            "[students.ann]\n[students.ann]",
            2,
            "to the first such heading",
        ),
        ("[students.ann]\nwaive = true", 2, "`waive_late`"),
    ] {
        assert_fault(problem(text), line, part);
    }
}

#[test]
fn a_language_is_changed_key_by_key() {
    let languages =
        config("[languages.python]\nrun = \"pypy3 {source}\"\n[languages.c]\nextensions = []")
            .unwrap()
            .languages;
    let python = languages.of_file("풀이.PY.txt").unwrap();
    assert_eq!(python.run[0], "pypy3");
    assert_eq!(python.extra_memory_mib, 32);
    assert_eq!(languages.of_file("main.c"), None);
}
