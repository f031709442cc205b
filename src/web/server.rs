//! Accepts connections on a thread of its own, with bounds on how many and how slow.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot};

/// Well below the limit on open files, which grading needs too.
const MAX_CONNECTIONS: usize = 128;
const HEADER_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_HEADER_BYTES: usize = 32 << 10;
/// No client keeps its place for longer. An open page connects again by itself.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(600);
const RENDERING_THREADS: usize = 2;

/// The port is free again once this is dropped.
pub struct Server {
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(listener: std::net::TcpListener, router: Router) -> Result<Self> {
        let start = || -> std::io::Result<_> {
            let mut builder = tokio::runtime::Builder::new_current_thread();
            let runtime = builder.enable_all().max_blocking_threads(RENDERING_THREADS).build()?;
            listener.set_nonblocking(true)?;
            let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
            let (stop, stopped) = oneshot::channel();
            let thread = std::thread::Builder::new().name("dashboard".into()).spawn(move || {
                runtime.spawn(accept(listener, router));
                _ = runtime.block_on(stopped);
                runtime.shutdown_background();
            })?;
            Ok(Self { stop: Some(stop), thread: Some(thread) })
        };
        start().context("the dashboard cannot start")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.take();
        self.thread.take().map(JoinHandle::join);
    }
}

async fn accept(listener: TcpListener, router: Router) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((client, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let service = TowerToHyperService::new(router.clone());
        tokio::spawn(async move {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(MAX_HEADER_BYTES);
            _ = tokio::time::timeout(
                MAX_CONNECTION_AGE,
                http.serve_connection(TokioIo::new(client), service),
            )
            .await;
            drop(place);
        });
    }
}
