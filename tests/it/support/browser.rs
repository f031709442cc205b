//! Headless Chromium, driven through `chromedriver`.

use serde_json::{Value, json};

use super::{Daemon, http, until};

/// WebDriver's code for the Enter key.
pub const ENTER: &str = "\u{E007}";

pub struct Browser {
    /// The URL of the WebDriver session.
    session: String,
    _driver: Daemon,
}

impl Browser {
    pub fn open(address: &str) -> Self {
        Self::with_preferences(address, json!({}))
    }

    pub fn without_third_party_cookies(address: &str) -> Self {
        Self::with_preferences(address, json!({"profile.cookie_controls_mode": 1}))
    }

    fn with_preferences(address: &str, preferences: Value) -> Self {
        let mut command = std::process::Command::new("chromedriver");
        command.arg("--port=0");
        let driver = Daemon::spawn(command);
        let port = || {
            let printed = driver.printed();
            let (_, rest) = printed.split_once("successfully on port ")?;
            let (port, _) = rest.split_once('.')?;
            Some(port.to_owned())
        };
        until("chromedriver", || port().is_some());
        let mut browser = Self {
            session: format!("http://127.0.0.1:{}/session", port().unwrap()),
            _driver: driver,
        };
        let flags = [
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--window-size=1200,700",
        ];
        let started = browser.post(
            "",
            json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags, "prefs": preferences}}}}),
        );
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser.go(address);
        browser
    }

    pub fn go(&self, address: &str) {
        self.post("/url", json!({"url": address}));
    }

    /// Waits until the page's frame has an element that matches `selector`, and directs all later
    /// commands to that frame. While the frame loads another site, commands to it may fail.
    pub fn enter_frame_with(&self, selector: &str) {
        let search = json!({"using": "css selector", "value": selector});
        until(&format!("{selector} in the frame"), || {
            let steps = [
                ("/frame", json!({"id": null})),
                ("/frame", json!({"id": 0})),
                ("/element", search.clone()),
            ];
            steps
                .iter()
                .all(|(route, body)| self.try_post(route, body).is_ok())
        });
    }

    pub fn go_back(&self) {
        self.post("/back", json!({}));
    }

    pub fn reload(&self) {
        self.post("/refresh", json!({}));
    }

    /// Drags files or folders from the disk onto the page.
    pub fn drop_files(&self, paths: &[std::path::PathBuf]) {
        let data = json!({"items": [], "files": paths, "dragOperationsMask": 1});
        for step in ["dragEnter", "dragOver", "drop"] {
            let event = json!({"type": step, "x": 100, "y": 100, "data": data});
            self.post(
                "/goog/cdp/execute",
                json!({"cmd": "Input.dispatchDragEvent", "params": event}),
            );
        }
    }

    pub fn limit_upload_speed(&self, bytes_a_second: u32) {
        let conditions =
            json!({"latency": 0, "download_throughput": -1, "upload_throughput": bytes_a_second});
        self.post(
            "/chromium/network_conditions",
            json!({"network_conditions": conditions}),
        );
    }

    /// Evaluates a JavaScript expression in the page.
    pub fn evaluate(&self, expression: &str) -> Value {
        self.post(
            "/execute/sync",
            json!({"script": format!("return {expression}"), "args": []}),
        )
    }

    /// Returns the text of each visible element that matches `selector`, joined with `|`.
    pub fn text(&self, selector: &str) -> String {
        let each = format!(
            "[...document.querySelectorAll({})].filter(it => it.checkVisibility())",
            json!(selector)
        );
        self.evaluate(&format!("{each}.map(it => it.innerText).join('|')"))
            .as_str()
            .unwrap()
            .to_owned()
    }

    pub fn click(&self, selector: &str) {
        self.post(
            &format!("/element/{}/click", self.element(selector)),
            json!({}),
        );
    }

    pub fn type_into(&self, selector: &str, keys: &str) {
        self.post(
            &format!("/element/{}/value", self.element(selector)),
            json!({"text": keys}),
        );
    }

    pub fn set_width(&self, pixels: u32) {
        let screen =
            json!({"width": pixels, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.emulate("DeviceMetricsOverride", screen);
    }

    /// Sends Chromium's DevTools command `Emulation.set<what>`, with `how` as its parameters.
    pub fn emulate(&self, what: &str, how: Value) {
        self.post(
            "/goog/cdp/execute",
            json!({"cmd": format!("Emulation.set{what}"), "params": how}),
        );
    }

    /// Returns WebDriver's id for the first element that matches `selector`.
    fn element(&self, selector: &str) -> String {
        let found = self.post(
            "/element",
            json!({"using": "css selector", "value": selector}),
        );
        found
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap()
            .as_str()
            .unwrap()
            .to_owned()
    }

    fn post(&self, route: &str, body: Value) -> Value {
        self.try_post(route, &body)
            .unwrap_or_else(|answer| panic!("{route} {body}: {answer}"))
    }

    fn try_post(&self, route: &str, body: &Value) -> Result<Value, String> {
        let mut response = http()
            .post(format!("{}{route}", self.session))
            .send(body.to_string())
            .unwrap();
        let answer = response.body_mut().read_to_string().unwrap();
        if !response.status().is_success() {
            return Err(answer);
        }
        Ok(serde_json::from_str::<Value>(&answer).unwrap()["value"].take())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = http().delete(&self.session).call();
    }
}
