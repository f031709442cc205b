//! Who is working for a queue, and what waits in it. The workers are asked as NATS services.

use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::job::VERSION;
use super::link::{Link, SERVICE};
use crate::config::QueueSettings;

const TIME_TO_ANSWER: Duration = Duration::from_millis(300);

/// How a worker describes itself.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Presence {
    pub machine: String,
    pub workers: usize,
    pub format: u32,
}

pub struct Overview {
    pub workers: Vec<Presence>,
    /// The tools that jobs are waiting for, while no worker is taking any such job.
    pub unserved: Vec<String>,
}

impl Presence {
    pub fn is_compatible(&self) -> bool {
        self.format == VERSION
    }
}

pub fn overview(settings: &QueueSettings) -> Result<Overview> {
    super::runtime()?.block_on(async {
        let link = Link::open(settings).await?;
        let (inbox, mut workers) = (link.client.new_inbox(), Vec::new());
        let mut answers = link.client.subscribe(inbox.clone()).await?;
        link.client
            .publish_with_reply(format!("$SRV.INFO.{SERVICE}"), inbox, Default::default())
            .await?;
        while let Ok(Some(answer)) = timeout(TIME_TO_ANSWER, answers.next()).await {
            let info = serde_json::from_slice::<async_nats::service::Info>(&answer.payload);
            workers
                .extend(info.and_then(|info| serde_json::from_str::<Presence>(&info.description)));
        }
        workers.sort();
        let kits = link.kits().await.unwrap_or_default().into_iter();
        let unserved =
            kits.filter(|(_, it)| it.num_pending > 0 && it.num_ack_pending + it.num_waiting == 0);
        Ok(Overview {
            workers,
            unserved: unserved.flat_map(|(kit, _)| kit.tools).collect(),
        })
    })
}
