//! Accepts connections on a thread of its own, with bounds on how many and how slow.

use std::pin::pin;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use futures_util::future::select;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::seats::{Seat, Seats};

/// It also ends a connection that is kept open and not used.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 32 << 10;
/// A connection takes no new request after this long, and its last one gets as long again.
const CONNECTION_AGE: Duration = Duration::from_secs(600);
const LINGER: Duration = Duration::from_secs(3);
const FULL: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 5\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

pub struct Capacity {
    pub connections: usize,
    /// For whatever reads the store or writes a file.
    pub threads: usize,
}

/// The port is free again once this is dropped.
pub struct Server {
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// Each request comes with its connection's [`Seat`].
    pub fn start(
        site: &str,
        listener: std::net::TcpListener,
        router: Router,
        capacity: Capacity,
    ) -> Result<Self> {
        let start = || -> std::io::Result<_> {
            let mut builder = tokio::runtime::Builder::new_current_thread();
            let runtime = builder
                .enable_all()
                .max_blocking_threads(capacity.threads)
                .thread_name(site)
                .build()?;
            listener.set_nonblocking(true)?;
            let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
            let (stop, stopped) = oneshot::channel();
            let thread = std::thread::Builder::new()
                .name(site.into())
                .spawn(move || {
                    runtime.spawn(accept(listener, router, Seats::new(capacity.connections)));
                    _ = runtime.block_on(stopped);
                    runtime.shutdown_background();
                })?;
            Ok(Self {
                stop: Some(stop),
                thread: Some(thread),
            })
        };
        start().with_context(|| format!("the {site} cannot start"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.take();
        self.thread.take().map(JoinHandle::join);
    }
}

async fn accept(listener: TcpListener, router: Router, seats: Arc<Seats>) {
    let service = TowerToHyperService::new(router);
    loop {
        let Ok((client, address)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let Some(seat) = seats.take() else {
            _ = client
                .into_std()
                .map(|mut client| std::io::Write::write(&mut client, FULL));
            continue;
        };
        let service = service.clone();
        tokio::spawn(async move {
            select(
                pin!(serve(client, address, service, seat.clone())),
                pin!(seat.evicted()),
            )
            .await;
        });
        // Lets whoever gave way close, so that open files stay within the seats.
        tokio::task::yield_now().await;
    }
}

async fn serve(
    mut client: TcpStream,
    address: std::net::SocketAddr,
    service: TowerToHyperService<Router>,
    seat: Arc<Seat>,
) {
    _ = client.set_nodelay(true);
    let service = service_fn(|mut request: hyper::Request<_>| {
        request.extensions_mut().insert(seat.clone());
        request.extensions_mut().insert(address.ip());
        service.call(request)
    });
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(MAX_HEADER_BYTES);
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut client), service));
        if timeout(CONNECTION_AGE, connection.as_mut()).await.is_err() {
            connection.as_mut().graceful_shutdown();
            _ = timeout(CONNECTION_AGE, connection).await;
        }
    }
    // Closing on bytes that were not read resets the connection, and a client that is still sending would never see
    // why it was refused.
    _ = client.shutdown().await;
    let mut discarded = vec![0; MAX_HEADER_BYTES];
    _ = timeout(LINGER, async {
        while matches!(client.read(&mut discarded).await, Ok(1..)) {}
    })
    .await;
}
