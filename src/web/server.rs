//! An HTTP server that runs on its own thread. It limits how many connections are open, and how
//! long a slow client can keep one.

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

use super::connection_limits::{Connection, ConnectionLimits};

/// How long a client has to send a request's headers. This also closes a keep-alive connection that
/// is not being used.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 32 << 10;
/// After this long a connection takes no new request. A request that is in progress then has the
/// same time again to finish.
const CONNECTION_AGE: Duration = Duration::from_secs(600);
/// How long to keep reading from a client after the last reply. See the end of [`serve`].
const LINGER: Duration = Duration::from_secs(3);
const SERVER_FULL_REPLY: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 5\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

pub struct Capacity {
    pub connections: usize,
    /// The most threads for blocking work, such as reading the store or writing a file.
    pub threads: usize,
}

/// A running server. Dropping it stops the server and frees its port.
pub struct Server {
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// Starts serving `router`. Each request carries its [`Connection`] and the client's IP address
    /// as extensions. `site` names the threads, and appears in errors.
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
                    runtime.spawn(accept(
                        listener,
                        router,
                        ConnectionLimits::new(capacity.connections),
                    ));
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

async fn accept(listener: TcpListener, router: Router, limits: Arc<ConnectionLimits>) {
    let service = TowerToHyperService::new(router);
    loop {
        let Ok((client, address)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let Some(connection) = limits.admit() else {
            _ = client
                .into_std()
                .map(|mut client| std::io::Write::write(&mut client, SERVER_FULL_REPLY));
            continue;
        };
        let service = service.clone();
        tokio::spawn(async move {
            select(
                pin!(serve(client, address, service, connection.clone())),
                pin!(connection.evicted()),
            )
            .await;
        });
        // Give an evicted connection the chance to close before the next one is accepted. Otherwise
        // a burst of connections could exceed the limit on open files.
        tokio::task::yield_now().await;
    }
}

/// Answers the requests on one connection, and then closes it.
async fn serve(
    mut client: TcpStream,
    address: std::net::SocketAddr,
    service: TowerToHyperService<Router>,
    connection: Arc<Connection>,
) {
    _ = client.set_nodelay(true);
    let service = service_fn(|mut request: hyper::Request<_>| {
        request.extensions_mut().insert(connection.clone());
        request.extensions_mut().insert(address.ip());
        service.call(request)
    });
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(MAX_HEADER_BYTES);
        let mut serving = pin!(http.serve_connection(TokioIo::new(&mut client), service));
        if timeout(CONNECTION_AGE, serving.as_mut()).await.is_err() {
            serving.as_mut().graceful_shutdown();
            _ = timeout(CONNECTION_AGE, serving).await;
        }
    }
    // Read and discard whatever the client is still sending. Closing a socket with unread bytes
    // resets the connection, and a client in the middle of an upload would then never see the reply
    // that says why it was refused.
    _ = client.shutdown().await;
    let mut discarded = vec![0; MAX_HEADER_BYTES];
    _ = timeout(LINGER, async {
        while matches!(client.read(&mut discarded).await, Ok(1..)) {}
    })
    .await;
}
