//! A stand-in for Moodle or Canvas on loopback, with the habits in which the two differ.
//!
//! This file has the platform's state and its server. `launches` signs people in and registers the
//! tool, `services` has the member list and the gradebook, and `tokens` signs and checks tokens
//! without any of the product's code.

mod launches;
mod services;
pub mod tokens;

pub use launches::{CLAIM, hidden_field};

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde_json::Value;

use super::until;

pub const CLIENT_ID: &str = "tool-client";
pub const COURSE_ID: &str = "7";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    Moodle,
    Canvas,
}

pub struct StandIn {
    state: Arc<Mutex<State>>,
    /// Dropping this stops the servers.
    _stop: tokio::sync::oneshot::Sender<()>,
}

pub struct State {
    pub manner: Manner,
    /// Where people are signed in, and where the course is. Only Canvas has two origins.
    pub sign_in_url: String,
    pub school_url: String,
    /// The portal's address, once the tool is known.
    pub tool_url: String,
    /// The tool's key set, if an administrator has pasted it in. Otherwise it is fetched each time.
    pub pasted_keys: Option<String>,
    pub accounts: Vec<Account>,
    /// The activities by their ids. Each has one column, with a maximum of 50.
    pub activities: BTreeMap<String, Activity>,
    /// The gradebook, by activity and user.
    pub cells: BTreeMap<(String, String), Cell>,
    /// Which of the keys in [`tokens`] the platform signs with.
    pub key: usize,
    /// The scope of each access token that is valid.
    pub access_tokens: HashMap<String, String>,
    /// What the tool said about itself when it registered.
    pub registrations: Vec<Value>,
    /// Each request's time and path.
    pub requests: Vec<(Instant, String)>,
    trouble: Option<Box<Trouble>>,
}

type Trouble = dyn FnMut(&Request) -> Option<Mishap> + Send;

/// What happens to a request in place of the usual reply.
pub enum Mishap {
    Reply(Response),
    NoReply,
    /// The request takes effect, but is never answered.
    LostReply,
}

#[derive(Clone)]
pub struct Account {
    pub user: String,
    pub name: String,
    pub id_number: String,
    /// The role in a launch and the role in the member list, such as `Learner`.
    pub role: &'static str,
    pub listed_role: &'static str,
}

#[derive(Clone)]
pub struct Activity {
    /// The custom parameter `problem`.
    pub problem: String,
    /// Only an activity that was made by deep linking has one.
    pub resource_id: Option<String>,
}

#[derive(Clone, Default)]
pub struct Cell {
    /// The tool's grade, as a percentage.
    pub percent: Option<f64>,
    pub percent_by_hand: Option<f64>,
    pub timestamp: Timestamp,
    /// How many submissions Canvas has counted.
    pub submissions: usize,
    pub last_score: Value,
}

pub struct Request {
    pub path: String,
    /// The fields of the query and of a form.
    pub parameters: HashMap<String, String>,
    headers: HeaderMap,
    pub body: String,
}

impl Account {
    pub fn learner(user: &str, id_number: &str) -> Self {
        Self {
            user: user.into(),
            name: format!("Person {user}"),
            id_number: id_number.into(),
            role: "Learner",
            listed_role: "Learner",
        }
    }

    pub fn teacher(user: &str) -> Self {
        Self {
            role: "Instructor",
            listed_role: "Instructor",
            ..Self::learner(user, "")
        }
    }
}

impl Cell {
    pub fn shown(&self) -> Option<f64> {
        self.percent_by_hand.or(self.percent)
    }
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    pub fn is_score(&self) -> bool {
        self.path.ends_with("/scores")
    }
}

impl StandIn {
    pub fn start(manner: Manner, accounts: Vec<Account>) -> Self {
        let listeners = [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
        let url = |at: usize| format!("http://{}", listeners[at].local_addr().unwrap());
        let state = Arc::new(Mutex::new(State {
            manner,
            sign_in_url: url(0),
            school_url: url(usize::from(manner == Manner::Canvas)),
            tool_url: String::new(),
            pasted_keys: None,
            accounts,
            activities: BTreeMap::new(),
            cells: BTreeMap::new(),
            key: 0,
            access_tokens: HashMap::new(),
            registrations: Vec::new(),
            requests: Vec::new(),
            trouble: None,
        }));
        let shared = state.clone();
        let router = axum::Router::new().fallback(move |request| answer(shared.clone(), request));
        let (stop, stopped) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .unwrap();
            runtime.block_on(async {
                for listener in listeners {
                    listener.set_nonblocking(true).unwrap();
                    let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                    tokio::spawn(axum::serve(listener, router.clone()).into_future());
                }
                _ = stopped.await;
            });
        });
        Self { state, _stop: stop }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The `[lti]` table for this platform.
    pub fn settings(&self) -> String {
        let state = self.state();
        let urls = ["auth", "token", "keys"]
            .map(|name| format!("{name}_url = '{}/{name}'\n", state.sign_in_url));
        let other_origins = match state.manner {
            Manner::Moodle => String::new(),
            Manner::Canvas => format!("other_origins = ['{}']\n", state.school_url),
        };
        format!(
            "[lti]\nissuer = '{}'\nclient_id = '{CLIENT_ID}'\ndeployment_id = '1'\ncourse = '{COURSE_ID}'\n{}{other_origins}",
            state.issuer(),
            urls.concat()
        )
    }

    /// Adds an activity by hand, whose id is also its custom parameter.
    pub fn add_activity(&self, problem: &str) {
        let activity = Activity {
            problem: problem.into(),
            resource_id: None,
        };
        self.state().activities.insert(problem.into(), activity);
    }

    /// Lets `trouble` decide what happens to each request from now on.
    pub fn make_trouble(&self, trouble: impl FnMut(&Request) -> Option<Mishap> + Send + 'static) {
        self.state().trouble = Some(Box::new(trouble));
    }

    pub fn end_trouble(&self) {
        self.state().trouble = None;
    }

    /// The time of each request whose path ends in `ending`.
    pub fn requests_to(&self, ending: &str) -> Vec<Instant> {
        let state = self.state();
        let matching = state
            .requests
            .iter()
            .filter(|(_, path)| path.ends_with(ending));
        matching.map(|(time, _)| *time).collect()
    }

    /// The grades that the gradebook shows, as in `sum/11 100, sum/12 50`. Each is a percentage.
    pub fn gradebook(&self) -> String {
        let state = self.state();
        let cells = state.cells.iter().filter_map(|((activity, user), cell)| {
            Some(format!("{activity}/{user} {}", cell.shown()?))
        });
        cells.collect::<Vec<_>>().join(", ")
    }

    #[track_caller]
    pub fn await_gradebook(&self, expected: &str) {
        let has_come = super::eventually(|| self.gradebook() == expected);
        assert!(
            has_come,
            "the gradebook has `{}`, and not `{expected}`",
            self.gradebook()
        );
    }

    #[track_caller]
    pub fn await_requests(&self, ending: &str, count: usize) -> Vec<Instant> {
        until(&format!("{count} requests to {ending}"), || {
            self.requests_to(ending).len() >= count
        });
        self.requests_to(ending)
    }

    pub fn cell(&self, activity: &str, user: &str) -> Cell {
        self.state().cells[&(activity.into(), user.into())].clone()
    }

    pub fn change_by_hand(&self, activity: &str, user: &str, percent: Option<f64>) {
        let mut state = self.state();
        state
            .cells
            .entry((activity.into(), user.into()))
            .or_default()
            .percent_by_hand = percent;
    }
}

impl State {
    pub fn issuer(&self) -> String {
        match self.manner {
            Manner::Moodle => self.sign_in_url.clone(),
            Manner::Canvas => "https://canvas.instructure.com".into(),
        }
    }

    fn claims_from_tool(&self, token: &str) -> Option<Value> {
        let fetch = || {
            super::http()
                .get(format!("{}/lti/keys", self.tool_url))
                .call()
                .ok()?
                .body_mut()
                .read_to_string()
                .ok()
        };
        tokens::verified(token, &self.pasted_keys.clone().or_else(fetch)?)
    }

    fn usual_reply(&mut self, request: &Request) -> Response {
        let reply = self
            .answer_about_launch(request)
            .or_else(|| self.answer_service(request));
        reply.unwrap_or_else(|| StatusCode::NOT_FOUND.into_response())
    }
}

async fn answer(state: Arc<Mutex<State>>, request: axum::extract::Request) -> Response {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    let query = head.uri.query().unwrap_or_default().as_bytes();
    let fields = [query, &body].map(|text| form_urlencoded::parse(text).into_owned());
    let request = Request {
        path: head.uri.path().into(),
        parameters: fields.into_iter().flatten().collect(),
        headers: head.headers,
        body: String::from_utf8_lossy(&body).into(),
    };
    let reply = tokio::task::spawn_blocking(move || {
        let mut state = state.lock().unwrap();
        state.requests.push((Instant::now(), request.path.clone()));
        match state.trouble.as_mut().and_then(|trouble| trouble(&request)) {
            None => Some(state.usual_reply(&request)),
            Some(Mishap::Reply(reply)) => Some(reply),
            Some(Mishap::NoReply) => None,
            Some(Mishap::LostReply) => {
                state.usual_reply(&request);
                None
            }
        }
    });
    match reply.await.unwrap() {
        Some(reply) => reply,
        None => std::future::pending().await,
    }
}
