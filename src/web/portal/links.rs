//! Builds students' private links, which have the form `https://host/prefix/s/SECRET`.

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
    /// Returns `None` if the portal is off. This works whether or not a daemon is running.
    pub fn of(config: &Config) -> Result<Option<Self>> {
        let Some(settings) = &config.portal else {
            return Ok(None);
        };
        let address = Port {
            site: SITE,
            configured: settings.listen,
            state: &config.paths.state,
        }
        .address()?;
        Ok(Some(Self::at(settings, address)))
    }

    /// Uses the `url` in the settings if there is one, and otherwise the address `bound` that the
    /// portal listens on. For `0.0.0.0`, links give this machine's name.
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

    /// The portal's public address.
    pub fn base(&self) -> &BaseUrl {
        &self.base
    }

    /// Returns the whole link that has this secret.
    pub fn with(&self, secret: &Secret) -> String {
        format!("{}{ROUTE}/{}", self.base, secret.as_str())
    }

    /// Returns the student's link. If the student has none yet, one is made and stored.
    pub fn for_student(&self, student: &StudentId, course: &Course) -> Result<String> {
        let secret = course.enrolment.links(&[student], &course.store)?.pop();
        Ok(self.with(&secret.context("the link was ended just as it was being made; try again")?))
    }

    /// Returns the link without its scheme and host. Pages link to each other by path, so they work
    /// under whichever host name the student used.
    pub(super) fn path(&self, secret: &str) -> String {
        format!("{}{ROUTE}/{secret}", self.base.path)
    }
}
