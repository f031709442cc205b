//! Measures how often a wrong program gets a true explanation, and how often it gets a false hint.
//!
//! A slip is a small bug that is planted in one of the right programs in this folder. Each line of
//! `slips.txt` gives the program, a piece of it, what replaces that piece, and the hints that would
//! be true. The slips were written before the search for explanations was.

use serde_json::Value;

use crate::workload::Workload;

const SLIPS: &str = include_str!("slips.txt");
const PROGRAMS: [(&str, &str); 6] = [
    ("boggle.cpp", include_str!("boggle.cpp")),
    ("boggle.java", include_str!("boggle.java")),
    ("boggle.py", include_str!("boggle.py")),
    ("1941.cpp", include_str!("1941.cpp")),
    ("1941.java", include_str!("1941.java")),
    ("1941.py", include_str!("1941.py")),
];

pub fn measure() {
    let class = Workload::empty();
    for puzzle in ["boggle", "1941"] {
        class.put(
            format!("problems/{puzzle}/problem.toml"),
            "accepts = 'programs'",
        );
        class.seconds(&format!("\"$0\" gen {puzzle}"));
    }
    let slips: Vec<Vec<_>> = SLIPS
        .lines()
        .skip(1)
        .map(|line| {
            line.split('¦')
                .map(|part| part.strip_prefix(' ').unwrap_or(part))
                .collect()
        })
        .collect();
    for (number, slip) in slips.iter().enumerate() {
        let [name, right, wrong] = [0, 1, 2].map(|at| slip[at].strip_suffix(' ').unwrap());
        let source = PROGRAMS.iter().find(|(known, _)| *known == name).unwrap().1;
        assert_eq!(source.matches(right).count(), 1, "{right}");
        class.put(
            format!("submissions/s{number}/{}", name.replace('.', "/a.")),
            &source.replace(right, wrong),
        );
    }
    let seconds = class.seconds("\"$0\" grade");
    let mut failing = 0;
    let mut explained = 0;
    let mut misled = 0;
    for (number, slip) in slips.iter().enumerate() {
        let report =
            std::fs::read(class.path(format!("results/students/s{number}/report.json"))).unwrap();
        let report: Value = serde_json::from_slice(&report).unwrap();
        let all = |value: &Value| value.as_array().cloned().unwrap_or_default();
        if all(&report["results"])
            .iter()
            .all(|row| row["verdict"] == "AC" || row["verdict"] == "MISSING")
        {
            println!("  no case fails: {}", slip.join("¦ "));
            continue;
        }
        let hints = all(&report["results"])
            .into_iter()
            .flat_map(|row| all(&row["hints"]));
        let (true_hints, false_hints): (Vec<_>, Vec<_>) =
            hints.partition(|hint| slip[3].split(' ').any(|code| hint["code"] == code));
        let is_explained =
            !true_hints.is_empty() || all(&report["counterexamples"]).iter().any(is_small);
        if !is_explained || !false_hints.is_empty() {
            println!(
                "  {} {} {}",
                slip.join("¦ "),
                report["counterexamples"][0]["input"],
                false_hints.first().unwrap_or(&Value::Null)
            );
        }
        failing += 1;
        explained += usize::from(is_explained);
        misled += usize::from(!false_hints.is_empty());
    }
    println!(
        "of {failing} failing slips, {explained} get a true cause or a small counterexample, and {misled} a false hint ({seconds:.0} s)"
    );
}

/// Returns whether a counterexample is small enough to follow by hand: at most two words for
/// BOGGLE, or a grid with at most one set for 1941.
fn is_small(found: &Value) -> bool {
    let expected = found["expected"].as_str().unwrap();
    if found["problem"] == "boggle" {
        expected.lines().count() <= 2
    } else {
        matches!(expected, "0\n" | "1\n")
    }
}
