//! Measures how much time the queue adds to a run, and how many runs a second the judge can hand
//! out and store. It needs `nats-server`.

use std::net::{TcpListener, TcpStream};
use std::process::Child;

use async_nats::jetstream::consumer::PullConsumer;
use dropjudge::model::{Blob, Ending, Run, RunRecord, Usage};
use futures_util::{StreamExt, TryStreamExt};
use serde_json::{Value, json};

use crate::workload::Workload;
use crate::{GRADE, wait};

const ANSWER: &str = "1\n";

/// A child process that is killed when this value is dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Who runs the programs.
#[derive(Clone, Copy, PartialEq)]
enum RunBy {
    Judge,
    Worker,
    /// A fake worker that answers each job at once, without running anything.
    StandIn,
}

pub fn measure() {
    for (students, cases) in [(1000, 1), (50, 20)] {
        let [here, queued] = [RunBy::Judge, RunBy::Worker]
            .map(|run_by| 1000.0 / runs_a_second(students, cases, run_by));
        println!(
            "{cases:2} cases a program: a run takes {here:.1} ms here and {queued:.1} ms through the queue"
        );
    }
    for (students, cases) in [(2000, 1), (1000, 20)] {
        println!(
            "{cases:2} cases a program: {:.0} free runs a second",
            runs_a_second(students, cases, RunBy::StandIn)
        );
    }
}

fn runs_a_second(students: usize, cases: usize, run_by: RunBy) -> f64 {
    let class = Workload::empty();
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let url = format!("nats://127.0.0.1:{port}");
    let programs = if run_by == RunBy::Judge {
        "workers = 1".into()
    } else {
        format!("workers = 0\nqueue = '{url}'")
    };
    class.put(
        "config.toml",
        &format!("[programs]\n{programs}\n[languages.sh]\nextensions = ['sh']\nrun = ['sh', '{{source}}']\n"),
    );
    class.put("problems/p/problem.toml", "accepts = 'programs'");
    for case in 0..cases {
        class.put(format!("problems/p/{case}.in"), &case.to_string());
        class.put(format!("problems/p/{case}.ans"), ANSWER);
    }
    (0..students).for_each(|student| {
        class.put(
            format!("submissions/s{student}/p/a.sh"),
            &format!("echo 1 # {student}"),
        )
    });

    let start = |script: String| Process(class.shell(&script).spawn().unwrap());
    let _server = start(format!(
        "exec nats-server -js -a 127.0.0.1 -p {port} -sd nats 2>/dev/null"
    ));
    wait(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
    let _worker = (run_by == RunBy::Worker).then(|| {
        start(format!(
            "TMPDIR=$PWD exec \"$0\" worker --workers 1 --queue {url}"
        ))
    });
    if run_by == RunBy::StandIn {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        std::thread::spawn(move || runtime.block_on(answer_at_once(url)));
    }
    (students * cases) as f64 / class.seconds(GRADE)
}

/// Acts as a worker that reports the right output for every run. It imitates the format of the
/// queue's messages.
async fn answer_at_once(url: String) -> Result<(), async_nats::Error> {
    let client = async_nats::connect(url).await?;
    let streams = async_nats::jetstream::new(client.clone());
    let consumer: PullConsumer = loop {
        let Ok(stream) = streams.get_stream("dropjudge-jobs").await else {
            continue;
        };
        let Some(name) = stream.consumer_names().try_next().await? else {
            continue;
        };
        break stream.get_consumer(&name).await?;
    };
    let record = RunRecord::Ran(Run::plain(
        Ending::Exited(0),
        Usage::default(),
        Blob::of(ANSWER.as_bytes()),
    ));
    let mut jobs = consumer.messages().await?;
    while let Some(Ok(job)) = jobs.next().await {
        let runs = serde_json::from_slice::<Value>(&job.payload[1..])?["specs"]
            .as_array()
            .map_or(0, Vec::len);
        let heading = Value::from(vec![
            json!([record, [{"length": ANSWER.len(), "must_be_kept": false}]]);
            runs
        ]);
        client
            .publish(
                job.subject.replace(".jobs.", ".outcomes."),
                format!("={heading}\n{}", ANSWER.repeat(runs)).into(),
            )
            .await?;
        job.ack().await?;
    }
    Ok(())
}
