//! Times a saved file in a course of 1,000 students and 40 problems, with and without slip days. One
//! file in five is up to three days late.

use std::fs::File;
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use jiff::Timestamp;

use crate::measure_daemon;
use crate::workload::Workload;

const STUDENTS: usize = 1000;
const PROBLEMS: u32 = 40;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub fn measure() {
    let mut class = Workload::empty();
    let mut random = Rng::with_seed(1);
    for problem in 0..PROBLEMS {
        let deadline = SystemTime::now() - DAY * 2 * (PROBLEMS - problem);
        let settings = format!("deadline = {}", Timestamp::try_from(deadline).unwrap());
        class.put(format!("problems/p{problem}/problem.toml"), &settings);
        class.put(
            format!("problems/p{problem}/secret/1.in"),
            &problem.to_string(),
        );
        class.put(format!("problems/p{problem}/secret/1.ans"), "3");
        for student in 0..STUDENTS {
            let path = format!("submissions/s{student}/p{problem}/1.out");
            class.put(&path, "3");
            let arrival = match random.u8(..5) {
                0 => deadline + DAY.mul_f64(3.0 * random.f64()),
                _ => deadline - DAY,
            };
            File::open(class.path(path))
                .unwrap()
                .set_modified(arrival)
                .unwrap();
        }
    }
    class
        .answers
        .push((format!("p{}/1.out", PROBLEMS - 1), "3".into()));
    class.seconds("sync -f .; sleep 2");
    let [without, with] = [0, 3].map(|slip_days| {
        let settings = format!(
            "[watch]\nrescan_seconds = 3600\n[class]\ntrust_mtime = true\nslip_days = {slip_days}\n\
             [defaults]\nlate_penalty_per_day = 0.1"
        );
        class.put("config.toml", &settings);
        measure_daemon(&class).0
    });
    println!("{STUDENTS} students, {PROBLEMS} problems");
    println!(
        "  saved file to report   {with:.3} s with slip days   {without:.3} s without   {:.2} times",
        with / without
    );
}
