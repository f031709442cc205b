//! Times `copies` on classes of 300 and 1,000 programs of 100 lines, and checks what it finds.

use fastrand::Rng;

use crate::workload::Workload;
use crate::{GRADE, median};

const FUNCTIONS: usize = 11;
/// One student in this many hands in a disguised copy of the previous student's program.
const STUDENTS_FOR_EACH_COPY: usize = 20;

pub fn measure() {
    let class = Workload::empty();
    class.put("problems/sum/problem.toml", "accepts = 'programs'\n");
    class.put("problems/sum/1.in", "1 2\n");
    class.put("problems/sum/1.ans", "3\n");
    let [small, large] = [0..300, 300..1000].map(|added| {
        let students = added.end;
        for student in added {
            class.put(format!("submissions/s{student}/sum/a.py"), &program(student));
        }
        // The programs are run here, so that the times below do not include running them.
        class.seconds("sleep 2; \"$0\" grade");
        let grade = median(3, || class.seconds(GRADE));
        let copies = median(3, || class.seconds("\"$0\" copies --json > copies.json"));
        let listed = std::fs::read(class.path("copies.json")).unwrap();
        let listed: serde_json::Value = serde_json::from_slice(&listed).unwrap();
        let rows = listed["copies"].as_array().unwrap();
        let planted = (0..students).filter(|student| is_copy(*student));
        let planted: Vec<_> = planted
            .map(|copier| serde_json::json!([format!("s{}", copier - 1), format!("s{copier}")]))
            .collect();
        let found = rows.iter().filter(|row| planted.contains(&row["students"]));
        let found = found.count();
        println!(
            "copies among {students:4} programs {copies:6.2} s, where `grade` alone takes {grade:.2} s; \
             it lists {found} of the {} copies, and {} other pairs",
            planted.len(),
            rows.len() - found
        );
        copies
    });
    println!(
        "  the larger class takes {:.1} times as long",
        large / small
    );
}

fn is_copy(student: usize) -> bool {
    student % STUDENTS_FOR_EACH_COPY == 1
}

/// Returns 100 lines of Python. The whole class has the first two functions, and a tenth of the
/// class has the third. A copy has other names and numbers, and its functions in reverse order.
fn program(student: usize) -> String {
    let author = student - usize::from(is_copy(student));
    let seeds = (0..FUNCTIONS).map(|number| match number {
        0 | 1 => number,
        2 => 2 + author % 10,
        _ => 100 + author * FUNCTIONS + number,
    });
    let mut functions: Vec<_> = seeds.map(function).collect();
    if is_copy(student) {
        functions.reverse();
        for function in &mut functions {
            *function = function.replace("total", "result").replace('1', "7");
        }
    }
    functions.concat() + "print(sum(map(int, input().split())))\n"
}

/// Makes up a function of nine lines.
fn function(seed: usize) -> String {
    const OPERANDS: [&str; 10] = [
        "total",
        "at",
        "limit",
        "1",
        "items[at]",
        "items[at - 1]",
        "len(items)",
        "abs(total)",
        "max(at, limit)",
        "min(items)",
    ];
    const OPERATORS: [&str; 7] = ["+", "-", "*", "//", "%", "&", "^"];
    let mut random = Rng::with_seed(seed as u64);
    let [a, b, c, d, e, f, g] = [(); 7].map(|()| {
        let [x, y, z] = [(); 3].map(|()| OPERANDS[random.usize(..OPERANDS.len())]);
        let [first, second] = [(); 2].map(|()| OPERATORS[random.usize(..OPERATORS.len())]);
        format!("{x} {first} {y} {second} {z}")
    });
    format!(
        "def step{seed}(items, limit, at):\n    total = {a}\n    for at in range({b}):\n        \
         if {c} > limit:\n            total += {d}\n        else:\n            items.append({e})\n    \
         limit = {f}\n    return {g}\n"
    )
}
