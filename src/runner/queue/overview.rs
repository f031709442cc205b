//! Finds out which workers are connected to the queue, and which jobs no worker is taking. Each
//! worker registers as a NATS service, so one request reaches them all.

use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::account::Account;
use super::connection::{Connection, SERVICE};
use super::job::VERSION;
use crate::config::QueueSettings;

const TIME_TO_ANSWER: Duration = Duration::from_millis(300);

/// How a worker describes itself.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WorkerInfo {
    pub machine: String,
    /// How many jobs the machine runs at once.
    pub workers: usize,
    /// The version of the queue's format that the worker uses.
    pub format: u32,
}

pub struct Overview {
    pub workers: Vec<WorkerInfo>,
    /// The tools required by waiting jobs that no worker is running or asking for.
    pub unserved: Vec<String>,
}

impl WorkerInfo {
    pub fn is_compatible(&self) -> bool {
        self.format == VERSION
    }
}

pub fn overview(settings: &QueueSettings) -> Result<Overview> {
    super::runtime()?.block_on(async {
        let connection = Connection::open(settings).await?;
        let account = Account::ask(&connection.streams).await?;
        account
            .room(settings.replicas.unwrap_or(1))?
            .ensure_some()?;
        let inbox = connection.client.new_inbox();
        let mut workers = Vec::new();
        let mut answers = connection.client.subscribe(inbox.clone()).await?;
        connection
            .client
            .publish_with_reply(format!("$SRV.INFO.{SERVICE}"), inbox, Default::default())
            .await?;
        while let Ok(Some(answer)) = timeout(TIME_TO_ANSWER, answers.next()).await {
            let info = serde_json::from_slice::<async_nats::service::Info>(&answer.payload);
            workers.extend(
                info.and_then(|info| serde_json::from_str::<WorkerInfo>(&info.description)),
            );
        }
        workers.sort();
        let consumers = connection.consumers().await.unwrap_or_default().into_iter();
        let unserved = consumers
            .filter(|(_, it)| it.num_pending > 0 && it.num_ack_pending + it.num_waiting == 0);
        Ok(Overview {
            workers,
            unserved: unserved
                .flat_map(|(requirements, _)| requirements.tools)
                .collect(),
        })
    })
}
