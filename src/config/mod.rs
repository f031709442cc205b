//! Reads `config.toml` and `problem.toml`. A fault in either file becomes a notice that gives the
//! line and the remedy.
//!
//! Each file is first deserialised into `Raw…` structs that mirror its tables. These are then
//! checked and converted to [`Config`] or [`ProblemSettings`], with the defaults filled in. `parse`
//! decodes the TOML and words its errors, and `values` has the types that check a single value.
//! `paths`, `portal`, `lti`, `programs` and `languages` each handle one table of `config.toml`.
//! `problem` reads `problem.toml`, and `rules` reads the sets and the defaults. `layers` has the
//! keys that those three share, and `terms` works out from them what holds for one student.
//! `queue_url` reads the queue's address, and `private_lines` keeps its password out of errors.

mod languages;
mod layers;
mod lti;
mod parse;
mod paths;
mod portal;
mod private_lines;
mod problem;
mod programs;
mod queue_url;
mod rules;
mod terms;
#[cfg(test)]
mod tests;
mod values;

pub use languages::Languages;
pub use layers::{Place, Source, Written};
pub use lti::{Lti, Platform, PlatformUrl, SendGrades};
pub use parse::{Document, MAX_SETTINGS_BYTES};
pub use paths::Paths;
pub use portal::{BaseUrl, PortalSettings};
pub use problem::{Accepts, Feedback, PERSONAL, ProblemSettings, ProgramPath, Sharing};
pub use programs::{ProgramSettings, QueueSettings, default_workers};
pub use queue_url::{Login, QueueUrl};
pub use rules::{CourseRules, ProblemSet};
pub use terms::{Adjustment, Circumstances, Party};
pub use values::Time;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use crate::locale::Locale;
use crate::model::platform::CourseKey;
use crate::model::{Clock, Notice, ShownPath};
use crate::names;
use crate::text::{Guess, Region};
use values::{Address, WholeNumber};

pub const DEFAULT_MAX_FILE_MIB: u64 = 16;
/// How many files of the largest allowed size fit in one hand-in.
const LARGE_FILES_AT_ONCE: u64 = 8;

/// The settings in `config.toml`, with the defaults filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub paths: Paths,
    /// How long a file must go unchanged before the daemon reads it.
    pub settle: Duration,
    /// The time between the daemon's full scans, which find whatever file events missed.
    pub rescan: Duration,
    /// Whether the daemon listens for file events, as well as scanning.
    pub use_events: bool,
    pub max_file_bytes: u64,
    /// How much of the database one student may fill.
    pub max_history_bytes: u64,
    /// Whether reports are also copied into students' own folders.
    pub deliver_feedback: bool,
    /// Which of a file's times counts as its arrival.
    pub clock: Clock,
    /// Guides the guess at the encoding of text that is not UTF-8.
    pub region: Region,
    /// The language of students' reports.
    pub locale: Locale,
    /// The encoding that `config.toml` itself was read in, if that had to be guessed.
    pub guess: Option<Guess>,
    /// Maps the name of a folder under `submissions/` to the student who owns it.
    pub aliases: BTreeMap<String, String>,
    /// The address that the dashboard listens on, or `None` if it is off.
    pub dashboard: Option<SocketAddr>,
    pub portal: Option<PortalSettings>,
    pub lti: Lti,
    pub programs: ProgramSettings,
    pub languages: Languages,
    pub rules: CourseRules,
}

impl Config {
    pub fn load(file: &Path) -> Result<Self, Notice> {
        let (file, document) = read(file)?;
        let raw: RawConfig = document.parse()?;
        let paths =
            Paths::new(file, raw.paths, raw.class.roster, raw.class.region).checked(&document)?;
        Ok(Self {
            programs: raw.programs.settings(&paths.workspace, &document)?,
            paths,
            settle: Duration::from_millis(raw.watch.settle_ms.map_or(50, WholeNumber::get)),
            rescan: Duration::from_secs(raw.watch.rescan_seconds.map_or(30, WholeNumber::get)),
            use_events: raw.watch.events.unwrap_or(true),
            max_file_bytes: raw
                .limits
                .max_file_mib
                .map_or(DEFAULT_MAX_FILE_MIB, WholeNumber::get)
                << 20,
            max_history_bytes: raw.limits.max_history_mib.map_or(1024, WholeNumber::get) << 20,
            deliver_feedback: raw.class.deliver_feedback,
            clock: if raw.class.trust_mtime {
                Clock::Modified
            } else {
                Clock::Changed
            },
            region: raw.class.region,
            locale: raw.class.language,
            guess: document.guess.clone(),
            aliases: aliases(raw.class.aliases, &document)?,
            dashboard: raw.dashboard.listen.map(|address| address.0),
            portal: raw.portal.settings(),
            lti: Lti::new(raw.lti, &document)?,
            languages: Languages::new(&raw.languages, &document)?,
            rules: CourseRules::new(
                raw.class.slip_days.map_or(0, |days| days.get() as u32),
                raw.class.timezone.map(|zone| zone.0),
                &raw.defaults,
                &raw.sets,
                &document,
            )?,
        })
    }

    /// Returns the languages that `config.toml` would give if `defaults` were the built-in table.
    /// An upgrade uses this to reconstruct the languages of an earlier release.
    pub fn languages_with_defaults(&self, defaults: &str) -> Result<Languages, Notice> {
        let raw: RawConfig = read(&self.paths.config)?.1.parse()?;
        Ok(Languages::with_defaults(defaults, &raw.languages))
    }

    /// The Moodle or Canvas that `[lti]` names, if it names one.
    pub fn platform(&self) -> Option<&Platform> {
        match &self.lti {
            Lti::Connected(platform) => Some(platform),
            Lti::Off | Lti::Unregistered => None,
        }
    }

    /// The course on the platform that this workspace grades, once `[lti]` says which it is.
    pub fn platform_course(&self) -> Option<CourseKey> {
        self.platform()?.course_key()
    }

    /// The most that one student may hand in at once, measured after unpacking any zip.
    pub fn max_hand_in_bytes(&self) -> u64 {
        LARGE_FILES_AT_ONCE * self.max_file_bytes
    }

    /// Returns the text of `config.toml` with each folder and the roster set to its standard name.
    /// A backup stores them under those names.
    pub fn with_usual_paths(file: &Path) -> Result<String, Notice> {
        Ok(read(file)?.1.with_strings(&[
            (["paths", "problems"], Paths::PROBLEMS),
            (["paths", "submissions"], Paths::SUBMISSIONS),
            (["paths", "results"], Paths::RESULTS),
            (["paths", "state"], Paths::STATE),
            (["class", "roster"], Paths::ROSTER),
        ]))
    }

    /// Finds the state folder without checking the other settings, so that a running daemon can be
    /// reached even while `config.toml` has a fault.
    pub fn locate_state(file: &Path) -> Result<PathBuf, Notice> {
        let (file, document) = read(file)?;
        let state = document.salvage(&["paths", "state"]).map(PathBuf::from);
        Ok(Paths::new(
            file,
            paths::RawPaths {
                state,
                ..Default::default()
            },
            None,
            Region::default(),
        )
        .state)
    }
}

/// Reads and decodes `config.toml`. Returns its absolute path and its text.
pub fn read(file: &Path) -> Result<(PathBuf, Document), Notice> {
    let load = || -> io::Result<_> {
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut bytes = Vec::new();
        File::open(file)?
            .take(MAX_SETTINGS_BYTES + 1)
            .read_to_end(&mut bytes)?;
        let absolute = std::path::absolute(file)?;
        let (folder, name) = absolute
            .parent()
            .zip(absolute.file_name())
            .ok_or(io::ErrorKind::InvalidFilename)?;
        Ok((folder.canonicalize()?.join(name), bytes))
    };
    let shown = ShownPath::new(file.strip_prefix(".").unwrap_or(file).to_string_lossy());
    let (absolute, bytes) = load().map_err(|error| {
        let remedy = match error.kind() {
            io::ErrorKind::NotFound if file.with_added_extension("txt").exists() => {
                "A file of this name exists with `.txt` added; remove the `.txt` from its name"
            }
            io::ErrorKind::NotFound => {
                "Run this in a workspace, name one with --config FILE, or make one with `dropjudge init`"
            }
            _ => "Check the path and its permissions",
        };
        Notice::error(shown.clone(), format!("cannot read the settings: {error}. {remedy}."))
    })?;
    // The file's own `region` says how to decode the file. That line is ASCII, so a first reading
    // with the default region finds it.
    let region =
        Document::new(shown.clone(), &bytes, Region::default())?.salvage(&["class", "region"]);
    let region = region
        .and_then(|region| region.try_into().ok())
        .unwrap_or_default();
    Ok((absolute, Document::new(shown, &bytes, region)?))
}

/// Checks `[class.aliases]`. Each alias must lead to a usable student id, and not to another alias.
fn aliases(
    raw: BTreeMap<String, Spanned<String>>,
    document: &Document,
) -> Result<BTreeMap<String, String>, Notice> {
    let checked = raw.iter().map(|(folder, student)| match student.get_ref() {
        name if !names::is_usable_id(name) => Err(document.error_at(
            student.span(),
            "a student's name cannot be empty, start with a dot or hold a slash",
        )),
        name if raw.get(name).is_some_and(|next| next.get_ref() != name) => Err(document.error_at(
            student.span(),
            format!("`{name}` is itself an alias; name the student directly"),
        )),
        name => Ok((names::composed(folder), names::composed(name))),
    });
    checked.collect()
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RawConfig {
    paths: paths::RawPaths,
    watch: RawWatch,
    limits: RawLimits,
    class: RawClass,
    dashboard: RawDashboard,
    portal: portal::RawPortal,
    lti: Option<lti::RawLti>,
    programs: programs::RawPrograms,
    languages: BTreeMap<Spanned<String>, languages::RawLanguage>,
    defaults: rules::RawDefaults,
    sets: BTreeMap<Spanned<String>, rules::RawSet>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [watch] table")]
struct RawWatch {
    settle_ms: Option<WholeNumber<0, 3_600_000>>,
    rescan_seconds: Option<WholeNumber<1, 31_536_000>>,
    events: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [limits] table")]
struct RawLimits {
    max_file_mib: Option<WholeNumber<1, 512>>,
    max_history_mib: Option<WholeNumber<1, 1_048_576>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [class] table")]
struct RawClass {
    roster: Option<PathBuf>,
    deliver_feedback: bool,
    trust_mtime: bool,
    region: Region,
    language: Locale,
    slip_days: Option<WholeNumber<0, 365>>,
    timezone: Option<values::Zone>,
    aliases: BTreeMap<String, Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [dashboard] table")]
struct RawDashboard {
    listen: Option<Address>,
}
