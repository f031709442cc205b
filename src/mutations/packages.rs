//! Fuzzes a package's YAML files, by loading the whole problem that they belong to.

use super::{assert_safe, on_mutations, workspace};
use crate::problems::Catalog;

const LEGACY: &str = "name: P\ntype: scoring\nvalidator_flags: float_tolerance 0.01\nlanguages: c python3\n\
                      limits:\n  memory: 256\n  output: 8\n  time_multiplier: 2\n  validation_time: 5\n";
const CURRENT: &str = "problem_format_version: 2025-09\ntype: [scoring]\nname: {en: P}\nconstants:\n  most: 40\n\
                       limits:\n  time_limit: 1.5\n  memory: 256\n  code: 64\n  time_multipliers: {ac_to_time_limit: 2}\n";

/// Writes mutations of `samples` to `file`, in a package that also has the files `beside`. The
/// problem must either load or be set aside with an error, and every notice must be safe to show.
fn fuzz_package_file(beside: &[(&str, &str)], file: &str, samples: &[&str]) {
    let (_folder, config) = workspace(
        &[
            beside,
            &[
                ("problems/p/data/secret/a/1.in", "1\n"),
                ("problems/p/data/secret/a/1.ans", "2\n"),
                ("problems/p/data/secret/b/1.in", "3\n"),
                ("problems/p/data/secret/b/1.ans", "4\n"),
            ],
        ]
        .concat(),
    );
    on_mutations(
        &samples
            .iter()
            .map(|sample| sample.as_bytes())
            .collect::<Vec<_>>(),
        |bytes| {
            std::fs::write(config.paths.problems.join("p").join(file), bytes).unwrap();
            let catalog = Catalog::read(&config);
            catalog
                .notices
                .iter()
                .for_each(|notice| assert_safe(&notice.to_string()));
            let is_judged = !catalog.folders[0].unvetted.cases.is_empty();
            assert!(is_judged || catalog.notices.iter().any(|notice| notice.is_error()));
            is_judged
        },
    );
}

#[test]
fn metadata() {
    fuzz_package_file(&[], "problem.yaml", &[CURRENT, LEGACY]);
}

#[test]
fn legacy_groups() {
    let group = "on_reject: continue\naccept_score: 10\nrange: 0 10\ngrader_flags: min\noutput_validator_flags: case_sensitive\n";
    fuzz_package_file(
        &[("problems/p/problem.yaml", LEGACY)],
        "data/secret/b/testdata.yaml",
        &[group],
    );
}

#[test]
fn groups() {
    let group = "max_score: {{most}}\nscore_aggregation: sum\nrequire_pass: secret/a\nargs: [x, '1']\n\
                 output_validator_args: [float_tolerance, 0.01]\n";
    let beside = [
        ("problems/p/problem.yaml", CURRENT),
        ("problems/p/data/secret/a/test_group.yaml", "max_score: 60"),
    ];
    fuzz_package_file(&beside, "data/secret/b/test_group.yaml", &[group]);
}
