//! Accounts, by way of `id`, which knows those from a school's directory as well as the local ones.

use std::process::Command;

#[derive(Clone, Copy)]
pub struct User(pub u32);

impl User {
    /// Its number, if it has no name.
    pub fn name(self) -> String {
        self.ask("-un").unwrap_or_else(|| self.0.to_string())
    }

    pub fn groups(self) -> Vec<u32> {
        self.ask("-G").unwrap_or_default().split_whitespace().filter_map(|group| group.parse().ok()).collect()
    }

    fn ask(self, question: &str) -> Option<String> {
        let answer = Command::new("id").args([question, &self.0.to_string()]).output().ok()?;
        answer.status.success().then(|| String::from_utf8_lossy(&answer.stdout).trim().to_owned())
    }
}
