//! Tests of `dropjudge copies`: which matching work it reports, and which it leaves out.

use std::fs::File;

use super::personal::{answer, class};
use crate::dashboard::ANY_PORT;
use crate::support::portal::Reply;
use crate::support::{Course, Printed, assert_has, assert_lacks, http, until, zipped};

const LONG_PROGRAM: &str = "a, b = map(int, input().split())\ntotal = 0\nfor step in range(a):\n    total += 1\nwhile b > 0:\n    total, b = total + 1, b - 1\nprint(total, end=\"\\n\")\n";
/// A program so short that several students could write it by chance.
const SHORT_PROGRAM: &str = "print(sum(map(int, input().split())))\n";

const COUNT_UP: &str = "def count_up(start, steps):\n    for step in range(steps):\n        start += 1 if step >= 0 else len(\"<b>\")\n    return start\n";
const READ_ALL: &str = "def read_all():\n    words = input().strip().split()\n    return [int(word) for word in words if word]\n";
const MAIN: &str =
    "first, second = read_all()\nprint(count_up(max(first, second), min(first, second)))\n";

fn original() -> String {
    [COUNT_UP, READ_ALL, MAIN].concat()
}

/// The original with other names and literals, and its functions in another order.
fn disguised() -> String {
    let reordered = [READ_ALL, COUNT_UP, MAIN].concat();
    let renamed = reordered.replace("word", "item").replace("step", "turn");
    renamed.replace("<b>", "<script>")
}

/// Returns each group of students whose work matches, as a text such as `[a,c]`.
fn copies(course: &Course) -> Vec<String> {
    course.json("copies")["copies"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["students"].to_string().replace('"', ""))
        .collect()
}

/// Returns a class in which a, b and c have handed in these programs. a and b are teammates.
fn with_programs(settings: &str, programs: [&str; 3]) -> Course {
    let course = class("sum", &format!("accepts = \"programs\"\n{settings}"));
    course.put("problems/sum/1.in", "1 2");
    course.put("problems/sum/1.ans", "3");
    for (student, program) in ["a", "b", "c"].iter().zip(programs) {
        course.put(format!("submissions/{student}/sum/{student}.py"), program);
    }
    course
}

/// Returns a class in which c's program is a's with other spacing and comments. b's program differs
/// from a's inside a string.
fn with_a_disguised_copy() -> Course {
    let respaced = format!(
        "\u{FEFF}# mine\n{}",
        LONG_PROGRAM
            .replace(" = ", "=")
            .replace('\n', "  # see\r\n")
    );
    with_programs(
        "",
        [LONG_PROGRAM, &LONG_PROGRAM.replace("\\n", " "), &respaced],
    )
}

#[test]
fn programs_match_despite_different_spacing_and_comments() {
    let course = with_a_disguised_copy();
    assert_eq!(copies(&course), ["[a,b]", "[a,c]", "[b,c]"]);
    assert_has(
        &course.run("copies"),
        &[
            "sum: a, c\n  their programs are the same,",
            "sum: a, b\n  their programs are 100% alike",
        ],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_copied_program_keeps_its_points_and_only_the_teacher_is_told() {
    let course = with_a_disguised_copy();
    assert!(copies(&course).contains(&"[a,c]".into()));
    assert_eq!(course.grade().points("c"), 100.0);
    course.run("export --format sources --problem sum --output sources.zip");
    assert_has(
        &course.read("results/index.html"),
        &["Work that matches", "sum: a, c"],
    );
    assert_lacks(
        &course.read("results/students/c/report.html"),
        &["same, but for"],
    );
}

#[test]
fn short_programs_starter_code_and_teammates_are_not_reported() {
    assert_eq!(copies(&with_programs("", [SHORT_PROGRAM; 3])), [""; 0]);
    assert_eq!(
        copies(&with_programs(
            "teams = true\n",
            [LONG_PROGRAM, LONG_PROGRAM, SHORT_PROGRAM]
        )),
        [""; 0]
    );
    assert_eq!(
        copies(&with_programs("teams = true\n", [LONG_PROGRAM; 3])),
        ["[a,b,c]"]
    );
    let course = with_programs("", [LONG_PROGRAM; 3]);
    course.put(
        "problems/sum/statement.md",
        format!(
            "Start from this:\n```python\n{}```\n",
            LONG_PROGRAM.replace("total += 1", "pass")
        ),
    );
    assert_eq!(copies(&course), [""; 0]);
}

#[test]
fn answering_a_classmates_personal_case_is_reported_unless_the_answer_is_one_small_number() {
    let course = class("boggle", "personal = 1\n");
    course.put("problems/1941/problem.toml", "personal = 1\n");
    course.grade();
    answer(&course, "c", "b", "1941/personal1");
    assert_eq!(copies(&course), [""; 0]);
    answer(&course, "c", "a", "boggle/personal1");
    assert_has(
        &course.run("copies boggle"),
        &[
            "boggle: a, c",
            "c handed in the right output for 1 personal case of a",
        ],
    );
}

#[test]
fn the_sources_that_count_are_exported_once_for_each_team() {
    let course = with_programs(
        "teams = true\n",
        [LONG_PROGRAM, LONG_PROGRAM, SHORT_PROGRAM],
    );
    // The sandbox is hidden, so that the test behaves the same on every machine. The programs then
    // cannot be run, which gives exit status 1, but their sources are still exported.
    let mut export = course.command("export --format sources --problem sum --output sources.zip");
    let printed = Printed::run(export.env("PATH", "/nowhere"), 1);
    assert_has(&printed.err, &["bubblewrap"]);
    let zip = zip::ZipArchive::new(File::open(course.path("sources.zip")).unwrap()).unwrap();
    assert_eq!(
        zip.file_names().flatten().collect::<Vec<_>>(),
        ["a/a.py", "c/c.py"]
    );
}

#[test]
fn a_disguised_copy_is_found_even_after_it_is_replaced() {
    let course = with_programs("", [&original(), SHORT_PROGRAM, &disguised()]);
    assert_eq!(copies(&course), ["[a,c]"]);
    course.put("submissions/c/sum/c.py", SHORT_PROGRAM);
    assert_eq!(copies(&course), ["[a,c]"]);
    let row = &course.json("copies")["copies"][0];
    assert!((0.8..1.0).contains(&row["similarity"].as_f64().unwrap()));
    assert_has(
        &course.run("copies"),
        &["in an earlier attempt by c", "not proof"],
    );
}

#[test]
fn min_similarity_chooses_the_pairs_and_zero_lists_them_all() {
    let rows = |course: &Course, least: &str| {
        let listed = course.json(&format!("copies --min-similarity {least}"));
        listed["copies"].as_array().unwrap().len()
    };
    let course = with_programs("", [&original(), SHORT_PROGRAM, &disguised()]);
    assert_eq!(["0", "0.5", "1"].map(|it| rows(&course, it)), [3, 1, 0]);
    assert_eq!(rows(&with_programs("", [LONG_PROGRAM; 3]), "0"), 3);
    for refused in ["80", "-0.1", "NaN", "most"] {
        let printed = course.exits(2, &format!("copies --min-similarity {refused}"));
        assert_has(&printed.err, &["a number from 0 to 1"]);
    }
}

#[test]
fn starter_code_is_discounted_however_it_was_handed_out() {
    let code = original();
    let indented: String = code.lines().map(|line| format!("    {line}\n")).collect();
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(code.len() as u64);
    tar.append_data(&mut header, "hw/start.py", code.as_bytes())
        .unwrap();
    for (path, content) in [
        ("statement.md", format!("Start:\n~~~py\n{code}~~~\n").into()),
        ("statement.md", format!("Start:\n\n{indented}").into()),
        (
            "statement.tex",
            format!("\\begin{{verbatim}}\n{code}\\end{{verbatim}}\n").into(),
        ),
        ("attachments/start.zip", zipped([("hw/start.py", &code, 1)])),
        ("attachments/start.tar", tar.into_inner().unwrap()),
    ] {
        let course = with_programs("", [&code, &code, &disguised()]);
        course.put(format!("problems/sum/{path}"), content);
        course.put("problems/sum/attachments/damaged.zip", "PK");
        assert_eq!(copies(&course), [""; 0], "{path}");
    }
}

#[test]
fn former_teammates_are_not_listed_for_their_teams_work() {
    for teams in [
        "One\nb,B,Three",
        "\nb,B,",
        "One\nb,B,Two",
        "Three\nb,B,Four",
    ] {
        let course = with_programs("teams = true\n", [&original(), &original(), SHORT_PROGRAM]);
        assert_eq!(copies(&course), [""; 0]);
        course.put(
            "roster.csv",
            format!("id,name,team\na,A,{teams}\nc,C,Two\n"),
        );
        assert_eq!(copies(&course), [""; 0], "{teams}");
        course.put("submissions/b/sum/b.py", disguised());
        assert_eq!(copies(&course), [""; 0], "{teams}");
    }
}

#[test]
fn what_could_not_be_compared_is_named() {
    let huge = original() + &"# padding\n".repeat(14_000);
    let course = with_programs("", [&huge, SHORT_PROGRAM, &disguised()]);
    assert_has(
        &course.run("copies"),
        &["Not compared in sum: programs of more than 128 KiB, from a."],
    );
    course.put(
        "problems/sum/problem.toml",
        "accepts = 'programs'\npionts = 1\n",
    );
    assert_eq!(course.json("copies")["skipped"][0]["problem"], "sum");
    assert_has(
        &course.run("copies sum"),
        &["Not compared in sum: the problem is set aside"],
    );
}

/// Gets a page of the dashboard. `route` ends where the token can follow.
fn dashboard(course: &Course, route: &str) -> Reply {
    let status = course.json("status");
    let address = status["dashboard"].as_str().unwrap().replace("/?", route);
    Reply::of(http().get(address).call().unwrap())
}

fn turn_on_the_dashboard(course: &Course) {
    course.configure(&format!("[class]\nroster = 'roster.csv'\n{ANY_PORT}"));
}

#[test]
fn the_dashboard_leads_to_the_programs_side_by_side() {
    let course = with_programs("", [&original(), SHORT_PROGRAM, &disguised()]);
    turn_on_the_dashboard(&course);
    let _daemon = course.watch();
    course.run("copies");
    let await_on_class_page =
        |words: &str| until(words, || dashboard(&course, "/?").text().contains(words));
    await_on_class_page("first=a&#38;second=c");
    let page = dashboard(&course, "/compare?problem=sum&first=a&second=c&").text();
    assert_has(
        &page,
        &[
            "not proof",
            "<mark",
            "href=\"#part-1-2\"",
            "&#60;script&#62;",
        ],
    );
    assert_lacks(&page, &["\"<script>", "\"<b>"]);
    for unknown in [
        "problem=sum&first=a&second=z",
        "problem=z&first=a&second=c",
        "first=a",
    ] {
        assert_eq!(
            dashboard(&course, &format!("/compare?{unknown}&")).status,
            404
        );
    }

    course.put("submissions/b/sum/b.py", original().replace("first", "one"));
    await_on_class_page("sum: a, b, c");
}

#[test]
fn a_borrowed_answer_is_shown_beside_the_classmates_right_answer() {
    let course = class("boggle", "personal = 1\n");
    course.grade();
    answer(&course, "c", "a", "boggle/personal1");
    turn_on_the_dashboard(&course);
    let _daemon = course.watch();
    course.run("copies");
    let page = dashboard(&course, "/compare?problem=boggle&first=a&second=c&").text();
    let output = course.read("submissions/c/boggle/personal1.out");
    let first_line = format!(">{}</mark>", output.lines().next().unwrap());
    assert!(page.matches(&first_line).count() >= 2);
    assert_has(
        &page,
        &[
            "Their output for personal1",
            "The right answer to their case personal1",
        ],
    );
}
