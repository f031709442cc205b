//! An HTTP client that uses the portal as a student would, through the student's personal link.

use serde_json::Value;

use super::{Course, http};

/// Settings that turn the portal on, at any free port.
pub const PORTAL: &str = "[portal]\nlisten = '127.0.0.1:0'\n";
/// The content type of a body that [`form`] builds.
pub const FORM: &str = "multipart/form-data; boundary=edge";

/// A student's personal URL on the portal.
pub struct Link(pub String);

pub struct Reply {
    pub status: u16,
    pub bytes: Vec<u8>,
    pub headers: ureq::http::HeaderMap,
}

impl Course {
    #[track_caller]
    pub fn link(&self, student: &str) -> Link {
        let links = self.json("links");
        let row = links["links"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["student"] == student);
        Link(row.unwrap()["link"].as_str().unwrap().to_owned())
    }
}

impl Link {
    pub fn get(&self, path: &str) -> Reply {
        Reply::of(http().get(format!("{}{path}", self.0)).call().unwrap())
    }

    /// Starts a timed problem, and asks for a reply in JSON.
    pub fn start(&self, problem: &str) -> Reply {
        let request = http().post(format!("{}/problems/{problem}/start", self.0));
        Reply::of(
            request
                .header("Accept", "application/json")
                .send_empty()
                .unwrap(),
        )
    }

    /// Uploads files, each given as its name and its content, and asks for a reply in JSON.
    pub fn upload(&self, problem: &str, files: &[(&str, impl AsRef<[u8]>)]) -> Reply {
        self.try_upload(problem, files).unwrap()
    }

    pub fn try_upload(
        &self,
        problem: &str,
        files: &[(&str, impl AsRef<[u8]>)],
    ) -> Result<Reply, ureq::Error> {
        self.post_form(problem, form(files))
    }

    /// Posts a multipart body whose boundary is the one in [`FORM`].
    pub fn post_form(&self, problem: &str, body: Vec<u8>) -> Result<Reply, ureq::Error> {
        let request = http()
            .post(format!("{}/problems/{problem}", self.0))
            .header("Accept", "application/json");
        request.content_type(FORM).send(body).map(Reply::of)
    }

    /// Posts a form as a browser does, asserts that the reply is a redirect, and returns the page
    /// that it leads to.
    pub fn submit_in_browser(&self, problem: &str, body: Vec<u8>) -> String {
        let request = http().post(format!("{}/problems/{problem}", self.0));
        let request = request.config().max_redirects(0).build();
        let request = request.header("Accept", "text/html,*/*;q=0.8");
        let reply = Reply::of(request.content_type(FORM).send(body).unwrap());
        assert_eq!(reply.status, 303, "{}", reply.text());
        let address = reply.headers["location"].to_str().unwrap();
        let path = address.strip_prefix(self.parts().1).unwrap();
        self.get(path.split('#').next().unwrap()).text()
    }

    /// Splits the link into its `host:port` and its path.
    pub fn parts(&self) -> (&str, &str) {
        let rest = self.0.split_once("://").unwrap().1;
        rest.split_at(rest.find('/').unwrap())
    }
}

impl Reply {
    pub fn of(mut response: ureq::http::Response<ureq::Body>) -> Self {
        let bytes = response.body_mut().read_to_vec().unwrap_or_default();
        Self {
            status: response.status().as_u16(),
            bytes,
            headers: response.headers().clone(),
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    /// Asserts that the reply has this status, and parses its body.
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.bytes).unwrap()
    }
}

/// Builds a multipart body from files, each given as its name and its content.
pub fn form(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let parts = files.iter().flat_map(|(name, content)| {
        let head = format!(
            "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n"
        );
        [head.as_bytes(), content.as_ref(), b"\r\n"].concat()
    });
    parts.chain(*b"--edge--\r\n").collect()
}
