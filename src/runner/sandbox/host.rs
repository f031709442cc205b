//! Recognises what the machine lacks for the sandbox to work, and tells the teacher how to fix it.

use super::Fault;
use crate::text;

/// Whether the kernel can limit the threads of each sandbox separately. Before Linux 5.14, the
/// limit counts all of a user's threads, inside the sandbox or not.
pub fn has_per_sandbox_thread_limit() -> bool {
    is_at_least(
        &rustix::system::uname().release().to_string_lossy(),
        [5, 14],
    )
}

fn is_at_least(release: &str, version: [u32; 2]) -> bool {
    let numbers: Vec<u32> = release
        .split(['.', '-'])
        .take(2)
        .filter_map(|number| number.parse().ok())
        .collect();
    numbers[..] >= version[..]
}

/// Makes the fault for a sandbox that does not work. `cause` is the error from bubblewrap or the
/// system, and decides which remedy is given.
pub fn sandbox_fault(cause: &str) -> Fault {
    let remedy = if cause.contains("Unknown option") {
        "This bubblewrap is older than 0.8, as Ubuntu 22.04's 0.6.1 is, and cannot bound a program's files. Build a newer \
         one from its source, or move to Ubuntu 24.04 or Debian 12, and put it first on PATH"
    } else if ["uid map", "RTM_NEWADDR", "RTM_NEWLINK"]
        .iter()
        .any(|sign| cause.contains(sign))
    {
        "AppArmor keeps bubblewrap from using user namespaces, as it does by default on Ubuntu 24.04. As root, put `profile \
         bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` in /etc/apparmor.d/bwrap, after a line `abi <abi/4.0>,`, and run \
         `apparmor_parser -r /etc/apparmor.d/bwrap`"
    } else if cause.contains("mount proc") {
        "Parts of /proc are hidden, as they are in a container, and Linux then lets no sandbox mount a /proc of its own. \
         Start the container with `--security-opt systempaths=unconfined` in Docker, or `--security-opt unmask=ALL` in \
         Podman. In a systemd unit, turn off ProtectKernelTunables, ProtectKernelLogs and ProtectHostname"
    } else if cause.contains("namespace") {
        "Unprivileged user namespaces are off. Set the sysctls kernel.unprivileged_userns_clone=1 and \
         user.max_user_namespaces=15000; in a container, its runtime must allow them too"
    } else {
        "Install bubblewrap 0.8 or later (`apt install bubblewrap`), and allow unprivileged user namespaces"
    };
    let cause = text::clip(&cause.replace('\n', "; "), 300);
    Fault(format!(
        "the sandbox does not work ({cause}). {remedy}; `dropjudge doctor` tests it"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_has_its_own_remedy() {
        for (said, remedy) in [
            ("bwrap: Unknown option --disable-userns", "older than 0.8"),
            (
                "bwrap: setting up uid map: Permission denied",
                "apparmor_parser",
            ),
            (
                "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted",
                "apparmor_parser",
            ),
            (
                "bwrap: No permissions to create new namespace",
                "max_user_namespaces",
            ),
            (
                "bwrap: Can't mount proc on /newroot/proc: Operation not permitted",
                "systempaths=unconfined",
            ),
            (
                "bwrap: Can't mount proc on /proc: Operation not permitted",
                "unmask=ALL",
            ),
            ("`bwrap` is not on PATH", "apt install bubblewrap"),
        ] {
            assert!(sandbox_fault(said).0.contains(remedy), "{said}");
        }
    }

    #[test]
    fn kernel_releases_are_compared_by_number() {
        assert_eq!(
            ["5.4.0-216", "5.14.0", "6.1-rc2", "4.18.0"]
                .map(|release| is_at_least(release, [5, 14])),
            [false, true, true, false]
        );
    }
}
