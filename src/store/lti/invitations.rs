//! The one-time addresses at which a platform may register this tool.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::model::{Digest, Secret, time_to_ns};
use crate::store::{Store, Transaction};

/// How far an invitation that has not expired has been used.
pub enum InvitationState {
    Unused,
    /// The registration request with this digest has used the invitation. `settings` is the
    /// resulting `[lti]` table, or `None` while the registration is under way.
    Used {
        request: Digest,
        settings: Option<String>,
    },
}

impl Store {
    pub fn has_invitation(&self, now: Timestamp) -> Result<bool> {
        let sql = "SELECT 1 FROM lti_invitations WHERE expires > ?";
        Ok(self.first::<bool>(sql, [time_to_ns(now)])?.is_some())
    }

    /// The `[lti]` table that the latest registration gave.
    pub fn registered_settings(&self) -> Result<Option<String>> {
        let sql =
            "SELECT settings FROM lti_invitations WHERE settings NOT NULL ORDER BY rowid DESC";
        self.first(sql, [])
    }
}

impl Transaction<'_> {
    pub fn add_invitation(&self, secret: &Secret, expires: Timestamp) -> Result<()> {
        let sql = "INSERT INTO lti_invitations (digest, expires) VALUES (?, ?)";
        let digest = Digest::of(secret.as_str().as_bytes());
        self.execute(sql, params![digest, time_to_ns(expires)])
            .map(drop)
    }

    /// Returns `None` if no invitation has the secret `offered`, or if that invitation has expired.
    pub fn invitation(&self, offered: &str, now: Timestamp) -> Result<Option<InvitationState>> {
        let sql = "SELECT request, settings FROM lti_invitations WHERE digest = ? AND expires > ?";
        let key = params![Digest::of(offered.as_bytes()), time_to_ns(now)];
        let mut found = self.rows(sql, key, |row| {
            Ok(match row.get(0)? {
                None => InvitationState::Unused,
                Some(request) => InvitationState::Used {
                    request,
                    settings: row.get(1)?,
                },
            })
        })?;
        Ok(found.pop())
    }

    pub fn set_invitation(&self, offered: &str, state: &InvitationState) -> Result<()> {
        let (request, settings) = match state {
            InvitationState::Unused => (None, None),
            InvitationState::Used { request, settings } => (Some(request), settings.as_ref()),
        };
        let sql = "UPDATE lti_invitations SET request = ?, settings = ? WHERE digest = ?";
        self.execute(
            sql,
            params![request, settings, Digest::of(offered.as_bytes())],
        )
        .map(drop)
    }
}
