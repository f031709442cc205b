//! Looks up user accounts, both local ones and those in a school's directory service.

/// A user, by numeric id.
#[derive(Clone, Copy)]
pub struct User(pub u32);

impl User {
    pub fn current() -> Self {
        Self(uzers::get_current_uid())
    }

    /// Returns the user's name, or the id as text if there is no such account.
    pub fn name(self) -> String {
        uzers::get_user_by_uid(self.0).map_or(self.0.to_string(), |user| {
            user.name().to_string_lossy().into()
        })
    }

    pub fn groups(self) -> Vec<u32> {
        let groups = uzers::get_user_by_uid(self.0).and_then(|user| user.groups());
        groups.iter().flatten().map(uzers::Group::gid).collect()
    }
}
