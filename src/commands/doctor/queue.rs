//! Checks the queue, if the settings name one.

use super::Check;
use crate::commands::status::QueueStatus;
use crate::config::{Config, QueueSettings};
use crate::runner::queue::try_out;

pub fn checks(config: &Config) -> Vec<Check> {
    let Some(settings) = &config.programs.queue else {
        return Vec::new();
    };
    let mut checks = Vec::new();
    match try_out(settings) {
        Err(fault) => checks.push(Check::Failed(fault.to_string())),
        Ok(trial) => {
            checks.extend(QueueStatus::of(config).map(workers));
            if trial.is_cluster && trial.replicas == 1 && settings.replicas.is_none() {
                checks.push(Check::Noted(
                    "only one server of the cluster keeps the queue, so programs wait while that \
                     server is down. Set `queue_replicas = 3` under [programs]"
                        .into(),
                ));
            }
        }
    }
    if is_exposed(settings) {
        checks.push(Check::Noted(
            "the queue carries secret cases and decides verdicts; give it TLS and a password or \
             `queue_credentials`"
                .into(),
        ));
    }
    checks
}

/// Checks that there are workers for the programs.
fn workers(status: QueueStatus) -> Check {
    match status.fault {
        Some(fault) => Check::Failed(fault),
        None => Check::Passed(format!(
            "the queue at {} works; its workers: {}",
            status.url,
            status.workers_in_words()
        )),
    }
}

/// Whether the queue is on another machine, and lacks TLS or a login.
fn is_exposed(settings: &QueueSettings) -> bool {
    let has_tls = settings.url.requires_tls() || settings.ca.is_some();
    let has_login = !settings.url.logins.is_empty() || settings.credentials.is_some();
    !(settings.url.is_loopback() || has_tls && has_login)
}
