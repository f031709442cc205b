//! Tests of what the sandbox stops a program from doing. Each escape attempt is aimed at the test's
//! own files and sockets.

use std::net::TcpListener;

use crate::programs::{LIMITS, doubling};
use crate::support::{Course, Printed, Results, until};

/// Returns the escape attempts, each as a name and a Python expression that is true if the escape
/// worked.
fn escapes(course: &Course, port: u16) -> Vec<(&'static str, String)> {
    let root = course.root.display();
    vec![
        ("answer", format!("open('{root}/problems/double/1.ans').read()")),
        ("plant", format!("open('{root}/planted', 'w')")),
        ("system", "open('/usr/planted', 'w')".into()),
        ("homes", "os.path.exists('/home') or os.path.exists('/root')".into()),
        ("network", format!("socket.create_connection(('127.0.0.1', {port}), 1)")),
        ("environment", "any('hush' in value for value in os.environ.values())".into()),
        ("supervisor", "open('/proc/1/fd/1', 'w')".into()),
        ("scratch", "[open(f'/tmp/{n}', 'wb', 0).write(bytes(1 << 20)) for n in range(40)]".into()),
        ("x32", "(c := ctypes.CDLL(None, use_errno=True)).syscall(0x40000000 + 39) and ctypes.get_errno() not in (1, 38 * (os.uname().machine != 'x86_64'))".into()),
        ("processes", "[os.posix_spawn('/bin/sleep', ['sleep', '9'], {}) for _ in range(65)]".into()),
    ]
}

fn assert_contained(course: &Course) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut wanted = vec!["include/double/1 CE".to_owned()];
    for (name, escape) in escapes(course, listener.local_addr().unwrap().port()) {
        let source = format!(
            "import ctypes, os, socket\ntry:\n    out = {escape}\nexcept OSError:\n    out = False\nprint('out' if out else 42)\n"
        );
        course.put(format!("submissions/{name}/double/a.py"), source);
        wanted.push(format!("{name}/double/1 AC"));
    }
    let include = format!(
        "#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include \"{}/problems/double/1.ans\"\n); }}",
        course.root.display()
    );
    course.put("submissions/include/double/a.c", include);
    wanted.sort();
    assert_eq!(
        Results::parse(&Printed::run(course.command("grade --json").env("SECRET", "hush"), 0).out)
            .verdicts(),
        wanted
    );
}

#[test]
#[ignore = "needs bubblewrap, gcc and python3"]
fn a_program_and_its_compiler_are_contained() {
    let course = doubling();
    course.open_to_all();
    assert_contained(&course);
}

#[test]
#[ignore = "needs root, bubblewrap, gcc and python3"]
fn a_program_and_its_compiler_are_contained_for_an_ordinary_user_too() {
    let mut course = doubling();
    course.run_as(4242);
    assert_contained(&course);
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn no_process_outlives_a_run_or_a_killed_daemon() {
    let course = doubling();
    let mark = format!("999.{}", std::process::id());
    let is_alive = || {
        let lines = std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|process| std::fs::read(process.path().join("cmdline")).ok());
        lines
            .into_iter()
            .any(|line| line == format!("sleep\0{mark}\0").as_bytes())
    };
    let detach = format!(
        "import subprocess\nchild = subprocess.Popen(['sleep', '{mark}'], start_new_session=True)\n"
    );
    course.put("submissions/ann/double/a.py", format!("{detach}print(42)"));
    assert_eq!(course.grade().verdicts(), ["ann/double/1 AC"]);
    assert!(!is_alive());

    course.put(
        "problems/double/problem.toml",
        LIMITS.replace("= 1\n", "= 600\n"),
    );
    course.put(
        "submissions/ann/double/a.py",
        format!("{detach}child.wait()"),
    );
    let daemon = course.watch();
    until("the program to start", is_alive);
    drop(daemon);
    until("the program to end", || !is_alive());
}
