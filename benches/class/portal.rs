//! Measures the portal with a class of 1,000: one student uploading alone, everyone with a page
//! open, and everyone uploading at once.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::workload::Workload;
use crate::{median, memory_mib, wait};

const STUDENTS: usize = 1000;

pub fn measure() {
    // Each student holds connections open, so raise the limit on open files as far as it goes.
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    rustix::process::setrlimit(
        rustix::process::Resource::Nofile,
        rustix::process::Rlimit {
            current: limit.maximum,
            ..limit
        },
    )
    .unwrap();
    let class = Workload::with_cases();
    class.put(
        "config.toml",
        "[watch]\nrescan_seconds = 3600\n[portal]\nlisten = '127.0.0.1:0'\n",
    );
    class.add_students(0..STUDENTS);
    class.seconds("\"$0\" links > links.csv");
    let table = fs::read_to_string(class.path("links.csv")).unwrap();
    let links: Vec<_> = table
        .lines()
        .skip(1)
        .map(|row| row.split_once("http://").unwrap().1)
        .collect();
    let mut daemon = class.shell("exec \"$0\" watch").spawn().unwrap();
    wait(|| class.path("results/results.json").exists());
    class.seconds("sync -f .");
    let (problem, file) = class.answers[0].0.split_once('/').unwrap();
    let page = format!("/problems/{problem}");
    let upload = |link: &str, output: u64| post(link, &page, file, output, "");
    println!(
        "{STUDENTS} students at the portal, with {} files each",
        class.answers.len()
    );

    let mut turns = links.iter().cycle();
    let alone = median(21, || {
        std::thread::sleep(Duration::from_millis(fastrand::u64(200..400)));
        let output = fastrand::u64(1 << 40..1 << 50);
        let sent = Instant::now();
        assert!(
            upload(turns.next().unwrap(), output).contains(&output.to_string()),
            "the page has no diff"
        );
        sent.elapsed().as_secs_f64()
    });
    println!(
        "  a lone upload is answered with its diff in {alone:.3} s, {:.2} settle windows",
        alone / 0.05
    );

    let before = memory_mib(&daemon, "VmRSS");
    let pages = links.iter().map(|link| {
        read_reply(request(link, "GET", &page, "", ""));
        let mut events = BufReader::new(request(link, "GET", "/events", "", ""))
            .lines()
            .map(Result::unwrap);
        events
            .find(|line| line.starts_with("data:"))
            .map(|_| events)
            .unwrap()
    });
    let pages: Vec<_> = pages.collect();
    println!(
        "  {} open pages take the daemon from {before} to {} MiB",
        pages.len(),
        memory_mib(&daemon, "VmRSS")
    );

    let output = 1 << 60;
    let began = Instant::now();
    let replies: Vec<_> = std::thread::scope(|threads| {
        let all: Vec<_> = links
            .iter()
            .map(|link| threads.spawn(move || upload(link, output).starts_with("HTTP/1.1 200")))
            .collect();
        all.into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    let seconds = began.elapsed().as_secs_f64();
    let peak = memory_mib(&daemon, "VmHWM");
    daemon.kill().and_then(|()| daemon.wait()).unwrap();
    let database = rusqlite::Connection::open(class.path(".dropjudge/history.sqlite")).unwrap();
    let sql =
        "SELECT count(*) FROM attempts JOIN contents USING (digest) WHERE bytes = CAST(? AS BLOB)";
    let stored: i64 = database
        .query_row(sql, [output.to_string()], |row| row.get(0))
        .unwrap();
    let receipts = replies.iter().filter(|is_receipt| **is_receipt).count();
    println!(
        "  all upload at once: {receipts} receipts in {seconds:.1} s, {stored} stored after a kill, peak {peak} MiB"
    );
}

/// Measures whether uploads slow down as a history grows. One student uploads to one case 5,000
/// times.
pub fn measure_long_history() {
    const UPLOADS: u64 = 5000;
    let class = Workload::with_cases();
    class.put(
        "config.toml",
        "[portal]\nlisten = '127.0.0.1:0'\nuploads_per_minute = 10000\n",
    );
    class.add_students(0..1);
    class.seconds("\"$0\" links > links.csv");
    let table = fs::read_to_string(class.path("links.csv")).unwrap();
    let link = table.split_once("http://").unwrap().1.trim();
    let mut daemon = class.shell("exec \"$0\" watch").spawn().unwrap();
    wait(|| class.path("results/results.json").exists());
    let (problem, file) = class.answers[0].0.split_once('/').unwrap();
    let page = format!("/problems/{problem}");
    let mut outputs = 0..;
    let mut upload = || {
        let sent = Instant::now();
        let reply = post(
            link,
            &page,
            file,
            outputs.next().unwrap(),
            "Accept: application/json\r\n",
        );
        assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
        sent.elapsed().as_secs_f64() * 1000.0
    };
    let first = median(51, &mut upload);
    (102..UPLOADS).for_each(|_| _ = upload());
    let last = median(51, &mut upload);
    println!(
        "a student's first uploads take {first:.1} ms, and the last of {UPLOADS} take {last:.1} ms"
    );
    daemon.kill().and_then(|()| daemon.wait()).unwrap();
}

/// Uploads one file that holds the number `output`, and returns the whole reply.
fn post(link: &str, page: &str, file: &str, output: u64, more_headers: &str) -> String {
    let form = format!(
        "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{file}\"\r\n\r\n{output}\r\n--edge--\r\n"
    );
    let length = form.len();
    let headers = format!(
        "{more_headers}Content-Type: multipart/form-data; boundary=edge\r\nContent-Length: {length}\r\n"
    );
    read_reply(request(link, "POST", page, &headers, &form))
}

/// Sends a request, and returns the connection. `link` is a personal link without its `http://`.
fn request(link: &str, method: &str, path: &str, headers: &str, body: &str) -> TcpStream {
    let (host, home) = link.split_at(link.find('/').unwrap());
    let mut server = TcpStream::connect(host).unwrap();
    let request = format!(
        "{method} {home}{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n{headers}\r\n{body}"
    );
    server
        .write_all(request.as_bytes())
        .map(|()| server)
        .unwrap()
}

fn read_reply(mut server: TcpStream) -> String {
    let mut reply = String::new();
    server.read_to_string(&mut reply).map(|_| reply).unwrap()
}
