//! `init --from`: makes next term's workspace from an old course, with its problems and settings
//! but none of its people.
//!
//! The settings are edited as text, so that they keep their comments. `outline` finds the parts of
//! such a text, `dates` moves the dates, and `people` removes the tables about people. `places`
//! says where the folders are, and `problem_files` lists what to copy. Nothing is written until all
//! of that has succeeded; `draft` then writes the workspace. The old course is only ever read.

mod dates;
mod draft;
mod outline;
mod people;
mod places;
mod problem_files;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::config::{self, Config, Document, MAX_SETTINGS_BYTES};
use crate::lms::{MAX_SHEET_BYTES, roster, sheet};
use crate::model::{Notice, Period, ShownPath};
use crate::problems::Catalog;
use crate::text::{self, Region};
use dates::Shift;
use draft::{Part, PartContent};
use people::Names;
use places::{Place, Places};

const CONFIG_NAME: &str = "config.toml";
/// The tables that are left out of each kind of settings file, as paths of keys.
const LEFT_OUT_OF_CONFIG: &[&[&str]] = &[&["class", "aliases"], &["students"], &["lti"]];
const LEFT_OUT_OF_PROBLEMS: &[&[&str]] = &[&["students"]];
/// The most places that one warning lists.
const MAX_PLACES: usize = 10;

/// What was made, for the summary that the teacher sees.
#[derive(Default)]
pub struct NextTerm {
    pub folder: PathBuf,
    pub problems: usize,
    pub problem_files: usize,
    /// How many links were replaced by copies of their targets.
    pub links_followed: usize,
    pub dates: usize,
    /// The new roster, which has only its titles, relative to `folder`.
    pub roster: Option<PathBuf>,
    /// The settings whose paths led out of the old workspace, and now lead into the new one.
    pub reset_paths: Vec<&'static str>,
    pub had_lti: bool,
    /// Whether the dashboard or the portal is on. They have the same ports as in the old course.
    pub has_ports: bool,
    pub warnings: Vec<String>,
}

/// The new workspace while it is being worked out.
struct Plan<'a> {
    places: &'a Places,
    region: Region,
    shift: Shift,
    /// The people on the old roster.
    people: Names,
    parts: Vec<Part>,
    /// Places in the new settings, as `file:line`.
    past_dates: Vec<String>,
    comments_about_people: Vec<String>,
    summary: NextTerm,
}

/// Makes the workspace whose settings will be `config_file`. `old` is the old course's folder, or
/// its settings file.
pub fn copy_course(old: &Path, config_file: &Path, period: Period) -> Result<NextTerm> {
    let old_config = if old.is_file() {
        old.to_owned()
    } else {
        old.join(CONFIG_NAME)
    };
    ensure!(
        old_config.exists(),
        "there is no {}; give --from the folder of the old course, which holds its {CONFIG_NAME}",
        old_config.display()
    );
    let (old_config, document) = config::read(&old_config)?;
    document.parse::<toml::Table>()?;
    let places = Places::read(&document, old_config.parent().unwrap_or(&old_config))?;
    let config_name = Path::new(
        config_file
            .file_name()
            .context("name a folder for the new workspace")?,
    );
    let folder = draft::resolved(&config_file.with_file_name("."))?;
    check_destination(&folder, config_name, &places)?;

    let region = document
        .salvage(&["class", "region"])
        .and_then(|region| region.try_into().ok());
    let mut plan = Plan {
        places: &places,
        region: region.unwrap_or_default(),
        shift: Shift {
            period,
            zone: time_zone(&document)?,
        },
        people: Names::default(),
        parts: Vec::new(),
        past_dates: Vec::new(),
        comments_about_people: Vec::new(),
        summary: NextTerm::default(),
    };
    plan.add_folder(&places.submissions);
    if let Some(roster) = &places.roster {
        plan.add_empty_roster(roster);
    }
    plan.add_problems()?;
    // The settings go last, so that the folder becomes a workspace only once the rest is there.
    plan.add_config(&document, old_config, config_name)?;
    draft::write(&plan.parts, &folder, &places.workspace).with_context(|| {
        format!(
            "nothing was made in {}; check the permissions and the free space",
            folder.display()
        )
    })?;
    Ok(plan.finish(folder, config_name))
}

/// Refuses a folder in which the new workspace would overwrite anything, or would become part of
/// the old course.
fn check_destination(folder: &Path, config_name: &Path, places: &Places) -> Result<()> {
    ensure!(
        folder != places.workspace
            && places
                .folders()
                .iter()
                .all(|place| !folder.starts_with(&place.old)),
        "{} is part of the old course; name a new folder, as in `dropjudge init ../next --from .`",
        folder.display()
    );
    let new_paths = places
        .folders()
        .into_iter()
        .chain(&places.roster)
        .map(|place| draft::top_of(&place.new));
    for name in [config_name, CONFIG_NAME.as_ref()]
        .into_iter()
        .chain(new_paths)
    {
        let path = folder.join(name);
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists already, and nothing is ever overwritten; name a new or empty folder",
            path.display()
        );
    }
    Ok(())
}

fn time_zone(document: &Document) -> Result<Option<TimeZone>, Notice> {
    let items = outline::items(document.text());
    let zone = outline::find(&items, &["class", "timezone"]).map(|item| {
        item.text()
            .and_then(|name| TimeZone::get(name).ok())
            .ok_or_else(|| {
                document.error_at(
                    item.span.clone(),
                    "this time zone is unknown; write a name such as \"Asia/Seoul\"",
                )
            })
    });
    zone.transpose()
}

/// Reads a plain file, but at most one byte more than `limit`.
fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>> {
    ensure!(path.is_file(), "it is not a plain file");
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Plan<'_> {
    fn add_folder(&mut self, place: &Place) {
        self.parts.push(Part {
            path: place.new.clone(),
            original: place.old.clone(),
            content: PartContent::Folder,
        });
    }

    /// Adds a roster that has the old one's titles and no students. If the old roster has been
    /// deleted or cannot be read, the new one gets the two titles that every roster needs.
    fn add_empty_roster(&mut self, place: &Place) {
        let bytes = read_up_to(&place.old, MAX_SHEET_BYTES).unwrap_or_default();
        let old = roster::read(&shown(&place.old), &bytes, self.region);
        for row in &old.rows {
            self.people.add(row.id.as_str());
            self.people.add(&row.name);
        }
        let titles = if old.titles.is_empty() {
            vec!["id".into(), "name".into()]
        } else {
            old.titles
        };
        self.parts.push(Part {
            path: place.new.clone(),
            original: place.old.clone(),
            content: PartContent::Bytes(sheet::write([titles])),
        });
        self.summary.roster = Some(place.new.clone());
    }

    fn add_problems(&mut self) -> Result<()> {
        let root = &self.places.problems;
        let listed = problem_files::list(self.places, self.region)?;
        self.add_folder(root);
        self.parts.extend(listed.parts);
        for below in listed.settings {
            let original = root.old.join(&below);
            let bytes = read_up_to(&original, MAX_SETTINGS_BYTES).with_context(|| {
                format!("cannot read {}; check its permissions", original.display())
            })?;
            let document = Document::new(shown(&original), &bytes, self.region)?;
            document.parse::<toml::Table>()?;
            self.add_settings(
                &document,
                LEFT_OUT_OF_PROBLEMS,
                &[],
                original,
                root.new.join(below),
            )?;
        }
        self.summary.problems = listed.problems;
        self.summary.problem_files = listed.files;
        self.summary.links_followed = listed.links_followed;
        self.summary.warnings.extend(listed.warnings);
        Ok(())
    }

    fn add_config(&mut self, document: &Document, original: PathBuf, name: &Path) -> Result<()> {
        let items = outline::items(document.text());
        let reset = &self.places.reset;
        self.summary.reset_paths = reset.iter().map(|([_, key], _)| *key).collect();
        self.summary.had_lti = items.iter().any(|item| item.is_under(&["lti"]));
        self.summary.has_ports = ["dashboard", "portal"]
            .iter()
            .any(|table| outline::find(&items, &[table, "listen"]).is_some());
        for key in ["queue_credentials", "queue_ca"] {
            let path = outline::find(&items, &["programs", key]).and_then(|item| item.text());
            if let Some(path) = path.filter(|path| Path::new(path).is_relative()) {
                self.summary.warnings.push(format!("`{key}` names the file {path}, which was not copied; copy it, or correct the setting"));
            }
        }
        self.add_settings(
            document,
            LEFT_OUT_OF_CONFIG,
            reset,
            original,
            name.to_owned(),
        )
    }

    /// Adds a settings file without the tables `left_out`, with its dates moved, and with the
    /// `new_paths` in place of the old ones.
    fn add_settings(
        &mut self,
        document: &Document,
        left_out: &[&[&str]],
        new_paths: &[([&str; 2], &str)],
        original: PathBuf,
        path: PathBuf,
    ) -> Result<()> {
        let shifted = self.shift.apply(document, left_out)?;
        let text = people::without_tables(&shifted.text, left_out);
        let text =
            Document::new(shown(&path), text.as_bytes(), self.region)?.with_strings(new_paths);

        let place = |line: usize| format!("{}:{line}", shown(&path));
        self.past_dates.extend(
            dates::past_lines(&text, Timestamp::now())
                .into_iter()
                .map(place),
        );
        let mentions = (1..)
            .zip(text.lines())
            .filter(|(_, line)| self.people.are_in_comment(line));
        self.comments_about_people
            .extend(mentions.map(|(number, _)| place(number)));
        self.summary.dates += shifted.dates;
        self.parts.push(Part {
            path,
            original,
            content: PartContent::Bytes(text.into_bytes()),
        });
        Ok(())
    }

    /// Adds the warnings about the workspace that has now been written in `folder`.
    fn finish(self, folder: PathBuf, config_name: &Path) -> NextTerm {
        let mut summary = self.summary;
        for (places, what, remedy) in [
            (
                self.past_dates,
                "these dates are still in the past",
                "Correct them, or start again with a longer --shift",
            ),
            (
                self.comments_about_people,
                "these comments may name a student of the old course",
                "Read them before you share the files",
            ),
        ] {
            if !places.is_empty() {
                summary.warnings.push(format!(
                    "{what}: {}. {remedy}",
                    text::list(places, MAX_PLACES)
                ));
            }
        }
        let mut faults = match Config::load(&folder.join(config_name)) {
            Ok(config) => Catalog::read(&config).notices,
            Err(fault) => vec![fault],
        };
        faults.retain(Notice::is_error);
        let faults = faults.iter().take(MAX_PLACES);
        summary
            .warnings
            .extend(faults.map(|fault| format!("the new workspace has an error to fix: {fault}")));
        NextTerm { folder, ..summary }
    }
}

fn shown(path: &Path) -> ShownPath {
    ShownPath::new(path.to_string_lossy())
}
