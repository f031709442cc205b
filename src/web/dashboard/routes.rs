//! The list of the dashboard's routes. Every request is checked first, whatever its path.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Extension, Request, State};
use axum::handler::Handler;
use axum::http::{Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::MethodRouter;
use tokio::sync::watch;

use super::class_page::Editions;
use super::copy_search::CopySearch;
use super::guard::{Guard, is_from_another_site};
use super::viewer::Viewer;
use super::{
    Latest, actions, case, class_page, compare, downloads, events, figures, manage_page,
    student_page, work,
};
use crate::daemon::EngineHandle;
use crate::web::connection_limits::Connection;
use crate::web::replies;

/// An IP address may have this many event streams, and as many other requests. The two add up to less
/// than the server's limit on connections, so one address cannot use every connection.
const MAX_OPEN_PER_ADDRESS: usize = 48;
const MAX_FORM_BYTES: usize = 1 << 20;
const EVENTS: &str = "/events";

/// The state that all requests share.
#[derive(Clone)]
pub(super) struct Site {
    pub guard: Arc<Guard>,
    pub latest: watch::Receiver<Option<Latest>>,
    pub engine: EngineHandle,
    pub editions: Arc<Editions>,
    pub copy_search: Arc<CopySearch>,
}

struct Route {
    method: Method,
    path: &'static str,
    handler: MethodRouter<Site>,
}

/// Every route. A handler must reach students only through its [`Viewer`]. The tests walk this list,
/// and fail until a new route has been tried as an assistant from another section.
fn routes() -> Vec<Route> {
    vec![
        get("/", class_page::show),
        get(EVENTS, events::stream),
        get("/student", student_page::show),
        get("/attempt", student_page::attempt_text),
        get("/compare", compare::compare),
        get("/work", work::work),
        get("/case", case::case),
        get("/figures", figures::figures),
        post("/grant", actions::grant),
        post("/revoke", actions::revoke),
        get("/manage", manage_page::show),
        post("/accept", actions::accept),
        post("/freeze", actions::freeze),
        post("/rejudge", actions::rejudge),
        post("/dismiss", actions::dismiss),
        get("/gradebook", downloads::gradebook),
        get("/sources", downloads::sources),
    ]
}

fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Site>) -> Route {
    Route {
        method: Method::GET,
        path,
        handler: axum::routing::get(handler),
    }
}

fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Site>) -> Route {
    Route {
        method: Method::POST,
        path,
        handler: axum::routing::post(handler),
    }
}

/// Lists the dashboard's routes, each as in `GET /student`.
pub fn methods_and_paths() -> Vec<String> {
    let routes = routes().into_iter();
    routes
        .map(|it| format!("{} {}", it.method, it.path))
        .collect()
}

pub fn router(
    guard: Guard,
    latest: &watch::Sender<Option<Latest>>,
    engine: EngineHandle,
) -> Router {
    let site = Site {
        guard: Arc::new(guard),
        latest: latest.subscribe(),
        engine,
        editions: Arc::default(),
        copy_search: Arc::new(CopySearch::new(latest.clone())),
    };
    let routes = routes().into_iter();
    routes
        .fold(Router::new(), |router, it| {
            router.route(it.path, it.handler)
        })
        .fallback(StatusCode::NOT_FOUND)
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .layer(middleware::from_fn_with_state(site.clone(), admit))
        .layer(middleware::from_fn(replies::add_security_headers))
        .with_state(site)
}

/// Middleware that checks the request's host, origin and token, applies the limits per address, and
/// attaches the [`Viewer`].
async fn admit(
    State(site): State<Site>,
    Extension(connection): Extension<Arc<Connection>>,
    Extension(address): Extension<IpAddr>,
    request: Request,
    next: Next,
) -> Response {
    let refuse = |advice| {
        (
            StatusCode::FORBIDDEN,
            [(header::CONNECTION, "close")],
            advice,
        )
            .into_response()
    };
    let (mut head, body) = request.into_parts();
    let host = head
        .headers
        .get(header::HOST)
        .and_then(|host| host.to_str().ok());
    let viewer = match site.guard.accepts_host(host.unwrap_or_default()) {
        true => Viewer::identify(site, &head).await,
        false => None,
    };
    let Some(viewer) = viewer else {
        return refuse("Open the address that `dropjudge status` prints, with its token.\n");
    };
    if is_from_another_site(&head.headers) {
        return refuse("This request came from another site's page, so it is refused.\n");
    }
    let is_stream = head.uri.path() == EVENTS;
    let Some(permit) = connection.begin_request((address, is_stream), MAX_OPEN_PER_ADDRESS) else {
        return replies::too_many_connections();
    };
    // An event stream keeps its copy of the permit after this function returns.
    let permit = Arc::new(permit);
    head.extensions.insert(permit.clone());
    head.extensions.insert(viewer);
    next.run(Request::from_parts(head, body)).await
}
