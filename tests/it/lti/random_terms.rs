//! Random terms, in which work, corrections, grants, outages and kills come in any order.

use axum::http::StatusCode;
use axum::response::IntoResponse;

use super::{Connected, TEACHER, WITH_ROSTER};
use crate::support::platform::{Manner, Mishap};
use crate::support::setting;

const USERS: [(&str, &str); 3] = [("11", "ann"), ("12", "bob"), ("13", "cho")];
const STEPS: usize = 25;

#[test]
fn in_the_end_the_platform_has_the_published_scores_and_nothing_looks_changed_by_hand() {
    let first_seed = setting("DROPJUDGE_SEED", 1941);
    for seed in (first_seed..).take(setting("DROPJUDGE_MODEL_RUNS", 2) as usize) {
        let mut random = fastrand::Rng::with_seed(seed);
        let manner = [Manner::Moodle, Manner::Canvas][seed as usize % 2];
        let mut class = Connected::with(manner, "teams = true", WITH_ROSTER);
        class.platform.launch(TEACHER, "sum");
        class.course.run("lti sync");
        // Everyone hands something in, so that everyone has a grade at the end.
        USERS
            .iter()
            .for_each(|(_, student)| class.hand_in(student, "sum", 0));
        for _ in 0..STEPS {
            take_step(&mut class, &mut random);
        }
        class.platform.end_trouble();
        class.kill();
        class.start();
        class.course.run("changes --accept");
        let results = class.course.grade();
        let expected = USERS.map(|(user, student)| {
            format!("sum/{user} {}", results.points(student) / 40.0 * 100.0)
        });
        class.platform.await_gradebook(&expected.join(", "));
        class.await_outbox("sent", 3);
        assert_eq!(class.outbox()["changed_by_hand"], 0, "seed {seed}");
    }
}

fn take_step(class: &mut Connected, random: &mut fastrand::Rng) {
    let (user, student) = USERS[random.usize(..USERS.len())];
    match random.u8(..12) {
        0..4 => class.hand_in(student, "sum", random.usize(..=2)),
        4 => {
            class
                .course
                .put("problems/sum/2.ans", ["12", "0"][random.usize(..2)]);
            class.course.grade();
        }
        5 => _ = class.course.run("changes --accept"),
        6 => {
            _ = class.course.run(&format!(
                "grant {student} sum --points {}",
                10 * random.u8(..=4)
            ))
        }
        7 => {
            let mut own_random = random.fork();
            class
                .platform
                .make_trouble(move |request| match own_random.u8(..6) {
                    _ if !request.is_score() => None,
                    0 => Some(Mishap::Reply(
                        StatusCode::SERVICE_UNAVAILABLE.into_response(),
                    )),
                    1 => Some(Mishap::Reply(
                        StatusCode::INTERNAL_SERVER_ERROR.into_response(),
                    )),
                    2 => Some(Mishap::LostReply),
                    _ => None,
                });
        }
        8 => class.platform.end_trouble(),
        9 => _ = class.student_of(user),
        _ => {
            class.kill();
            class.start();
        }
    }
}
