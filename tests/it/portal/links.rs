//! Tests that a personal link opens one student's work and nothing else, and that it stays secret.

use super::class;
use crate::support::portal::{Link, PORTAL};
use crate::support::{Course, GRID_2, assert_has, assert_lacks, http, until};

#[test]
fn a_link_shows_no_classmate_no_secret_answer_and_no_teachers_page() {
    let course = class("[dashboard]\nlisten = '127.0.0.1:0'\n");
    course.put("problems/1941/problem.toml", "[students.bob]\npoints = 777");
    let _daemon = course.watch();
    let ann = course.link("ann");
    let bob = course.link("bob");
    let bobs = bob
        .upload("1941", &[("open.out", "his-own-words")])
        .json(200)["attempts"][0]
        .clone();
    let anns = ann
        .upload("1941", &[("hidden.out", "1474"), ("open.out", "<b>")])
        .json(200)["attempts"][0]
        .clone();
    for page in [
        "",
        "/report.json",
        "/problems/1941",
        &format!("/attempts/{anns}"),
    ] {
        let reply = ann.get(page);
        assert_eq!(reply.status, 200, "{page}");
        assert_eq!(reply.headers["referrer-policy"], "no-referrer", "{page}");
        assert_lacks(
            &reply.text(),
            &[">3546<", "paths-only", "his-own-words", "Bob", "<b><"],
        );
    }
    assert_eq!(
        ann.get("/report.json").text(),
        course.read("results/students/ann/report.json")
    );
    for page in [
        &format!("/attempts/{bobs}"),
        "x",
        "/problems/1941/secret/hidden.in",
        "/problems/1941/problem.toml",
        "/problems/none",
    ] {
        assert_eq!(ann.get(page).status, 404, "{page}");
    }
    let dashboard = course.json("status")["dashboard"]
        .as_str()
        .unwrap()
        .to_owned();
    let on_the_portal = format!(
        "http://{}/student?id=bob&{}",
        ann.parts().0,
        dashboard.split_once('?').unwrap().1
    );
    assert_eq!(http().get(on_the_portal).call().unwrap().status(), 404);
}

#[test]
fn a_link_is_stable_until_it_is_renewed_and_is_in_no_log() {
    let course = class("");
    let ann = course.link("ann");
    let bob = course.link("bob");
    assert_eq!(
        course.run("links"),
        format!(
            "\u{FEFF}student,name,link\r\nann,Ann Lee,{}\r\nbob,'=Bob,{}\r\n",
            ann.0, bob.0
        )
    );
    for _ in 0..2 {
        let mut command = course.command("watch");
        command.env("RUST_LOG", "trace");
        let daemon = crate::support::Daemon::start(&course, command);
        let ann = course.link("ann");
        ann.upload("1941", &[("open.out", "2")]).json(200);
        assert_lacks(&daemon.printed(), &[ann.parts().1]);
    }
    let _daemon = course.watch();
    // The port may have changed, if another test took it while the daemon was down. So only the
    // links' paths are compared.
    let ann_now = course.link("ann");
    let bob_now = course.link("bob");
    assert_eq!(
        [ann_now.parts().1, bob_now.parts().1],
        [ann.parts().1, bob.parts().1]
    );
    course.run("links --renew ann");
    assert_eq!(
        [&ann_now, &course.link("ann"), &bob_now].map(|link| link.get("").status),
        [404, 200, 200]
    );
    assert_eq!(
        course.shell(&format!("grep -rl {} results || true", &ann.parts().1[3..])),
        ""
    );
}

#[test]
fn a_port_of_0_is_remembered_unless_it_is_taken() {
    let course = class("");
    let first = course.link("ann");
    assert_eq!(course.link("ann").0, first.0);
    let _taken = std::net::TcpListener::bind(first.parts().0);
    let daemon = course.watch();
    daemon.await_printed("the portal has moved");
    assert_eq!(course.link("ann").get("").status, 200);
}

#[test]
fn a_link_follows_an_alias_and_stops_working_when_its_student_is_removed() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("submissions/anne/1941/1.out", "2"),
        ("submissions/bob/1941/1.out", "2"),
    ]);
    course.configure(PORTAL);
    let _daemon = course.watch();
    let anne = course.link("anne");
    let bob = course.link("bob");
    course.configure(&format!("{PORTAL}[class.aliases]\nanne = 'ann'"));
    course.shell("rm -r submissions/bob");
    until("the changes", || {
        anne.get("").text().contains("<h1>ann</h1>") && bob.get("").status == 404
    });
    assert_eq!(course.link("ann").0, anne.0);
    course.run("links --renew ann");
    assert_eq!(anne.get("").status, 404);
}

#[test]
fn the_portal_works_whether_a_proxy_keeps_or_strips_the_path_prefix() {
    let course = class("url = 'http://judge.example.edu/algo/'\n");
    let _daemon = course.watch();
    let link = course.link("ann");
    let path = link
        .0
        .strip_prefix("http://judge.example.edu/algo/s/")
        .map(|secret| format!("/s/{secret}"))
        .unwrap();
    let port = course.read(".dropjudge/portal.port");
    for prefix in ["", "/algo"] {
        let page = Link(format!("http://127.0.0.1:{}{prefix}{path}", port.trim())).get("");
        assert_has(
            &page.text(),
            &[&format!("href=\"/algo{path}/problems/1941\"")],
        );
    }
    assert_has(
        &course.run("doctor"),
        &["students reach the portal by plain HTTP"],
    );
}

#[test]
fn the_example_students_link_is_printed_to_the_terminal_but_not_to_the_log() {
    let course = Course::new();
    course.run("init");
    course.configure(PORTAL);
    let daemon = course.watch();
    let link = course.link("student-b");
    daemon.await_printed(&link.0);
    assert_has(
        &link.get("/problems/boggle").text(),
        &["Statement", "eight cells"],
    );
    drop(daemon);
    course.run("start");
    course.run("stop");
    assert_has(&course.read(".dropjudge/daemon.log"), &["Portal: http"]);
    assert_lacks(&course.read(".dropjudge/daemon.log"), &[link.parts().1]);
}
