//! What a student's link looks like.

use std::net::SocketAddr;

use anyhow::{Context, Result};

use super::SITE;
use crate::config::{BaseUrl, Config, PortalSettings};
use crate::judge::Course;
use crate::model::{Secret, StudentId};
use crate::web::port::Port;

pub(super) const ROUTE: &str = "/s";

pub struct Links {
    pub(super) base: BaseUrl,
}

impl Links {
    /// `None` while the portal is off. No daemon need be running.
    pub fn of(config: &Config) -> Result<Option<Self>> {
        let Some(settings) = &config.portal else {
            return Ok(None);
        };
        let address = Port {
            site: SITE,
            wanted: settings.listen,
            state: &config.paths.state,
        }
        .address()?;
        Ok(Some(Self::at(settings, address)))
    }

    pub(super) fn at(settings: &PortalSettings, bound: SocketAddr) -> Self {
        let host = if bound.ip().is_unspecified() {
            format!(
                "{}:{}",
                rustix::system::uname().nodename().to_string_lossy(),
                bound.port()
            )
        } else {
            bound.to_string()
        };
        Self {
            base: settings.url.clone().unwrap_or(BaseUrl {
                is_encrypted: false,
                host,
                path: String::new(),
            }),
        }
    }

    pub fn with(&self, secret: &Secret) -> String {
        format!("{}{ROUTE}/{}", self.base, secret.as_str())
    }

    pub fn for_student(&self, student: &StudentId, course: &Course) -> Result<String> {
        let secret = course.enrolment.links(&[student], &course.store)?.pop();
        Ok(self.with(&secret.context("the link was ended as it was made; try again")?))
    }

    /// Without the host, so that a page works by whichever name it was reached.
    pub(super) fn path(&self, secret: &str) -> String {
        format!("{}{ROUTE}/{secret}", self.base.path)
    }
}
