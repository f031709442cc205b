//! `backup`: packs the database, the settings, the roster, the problems and the submissions into
//! one `.tar.gz`.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{Builder, Header};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::config::{Config, Paths};
use crate::judge::{Course, Depth};
use crate::report::Class;
use crate::workspace::{Bounds, Folder, Kind, ReadRules, Snapshot, scan};

const SUBMISSIONS: Bounds = Bounds {
    depth: 15,
    entries: usize::MAX,
    follow_links: false,
};
/// The files in the state folder, other than the database, that cannot be made again.
const STATE_FILES: [&str; 2] = ["token", crate::lti::KEY_FILE];

type Archive<'a> = Builder<GzEncoder<BufWriter<&'a File>>>;

pub struct Backup {
    /// The size of the archive.
    pub bytes: u64,
    /// The students' files that are not in the archive, because the judge does not read them
    /// either.
    pub left_out: Vec<String>,
    /// The error that stopped the grading pass before the backup, if any. The newest files are then
    /// in the archive, but their arrival times may not be.
    pub grading_fault: Option<anyhow::Error>,
}

/// Writes the archive to `destination`, which is replaced only once the archive is whole. `grade`
/// brings the results up to date, through the daemon if one runs.
pub fn save(
    config: Config,
    destination: &Path,
    grade: impl FnOnce(Config, Depth) -> Result<Class>,
) -> Result<Backup> {
    let cannot_write = || {
        format!(
            "cannot write {}; check the folder, its permissions and the free space",
            destination.display()
        )
    };
    let absolute = std::path::absolute(destination)?;
    let folder = absolute
        .parent()
        .context("name a file to write")?
        .canonicalize()
        .with_context(cannot_write)?;
    let is_inside = |root: &Path| {
        root.canonicalize()
            .is_ok_and(|root| folder.starts_with(root))
    };
    ensure!(
        !is_inside(&config.paths.problems) && !is_inside(&config.paths.submissions),
        "a backup holds every answer; put it outside the folders of problems and submissions"
    );
    // Take in new files first. A file that is not stored yet would seem to arrive when the backup
    // is unpacked.
    let grading_fault = grade(config.clone(), Depth::Verdicts).err();
    let course = Course::read(config)?;

    let file = NamedTempFile::new_in(&folder).with_context(cannot_write)?;
    let mut archive = Builder::new(GzEncoder::new(
        BufWriter::new(file.as_file()),
        Compression::default(),
    ));
    // Copy the database before the students' files. If a file were older than the database, it
    // would be taken in as a new attempt after unpacking, and would displace the student's later
    // work.
    add_state(&mut archive, &course, &folder)?;
    add_teachers_files(&mut archive, &course.config.paths)
        .context("cannot back up the settings and the problems")?;
    let left_out =
        add_submissions(&mut archive, &course).context("cannot back up the submissions")?;
    let finish = || archive.into_inner()?.finish()?.into_inner()?.sync_all();
    finish().with_context(cannot_write)?;
    let bytes = file
        .persist(destination)
        .with_context(cannot_write)?
        .metadata()?
        .len();
    Ok(Backup {
        bytes,
        left_out,
        grading_fault,
    })
}

/// Adds a copy of the database and the other [`STATE_FILES`], in a folder that only its owner can
/// open.
fn add_state(archive: &mut Archive, course: &Course, scratch: &Path) -> Result<()> {
    let scratch = tempfile::tempdir_in(scratch)?;
    let database = course.store.copy_into(scratch.path())?;
    let state_folder = Path::new(Paths::STATE);
    let mut private = header(&scratch.path().metadata()?);
    private.set_mode(0o700);
    archive.append_data(&mut private, state_folder, io::empty())?;
    let others = STATE_FILES.map(|name| course.config.paths.state.join(name));
    for file in others
        .into_iter()
        .filter(|file| file.exists())
        .chain([database])
    {
        archive.append_path_with_name(
            &file,
            state_folder.join(file.file_name().unwrap_or_default()),
        )?;
    }
    Ok(())
}

/// Adds the settings, the roster and the problems, under their default paths. Links are followed,
/// because their targets may not exist where the backup is unpacked.
fn add_teachers_files(archive: &mut Archive, paths: &Paths) -> Result<()> {
    let settings = Config::with_usual_paths(&paths.config)?;
    let mut header = header(&paths.config.metadata()?);
    header.set_size(settings.len() as u64);
    archive.append_data(&mut header, "config.toml", settings.as_bytes())?;
    if let Some(roster) = &paths.roster {
        archive
            .append_path_with_name(roster, Paths::ROSTER)
            .with_context(|| format!("cannot read {}", roster.display()))?;
    }
    for entry in WalkDir::new(&paths.problems).follow_links(true) {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() || entry.file_type().is_dir() => {
                entry.path().to_owned()
            }
            Err(broken) if broken.depth() > 0 && broken.path().is_some_and(Path::is_symlink) => {
                continue;
            }
            other => {
                other?;
                continue;
            }
        };
        let name = Path::new(Paths::PROBLEMS).join(path.strip_prefix(&paths.problems)?);
        archive
            .append_path_with_name(&path, name)
            .with_context(|| format!("cannot read {}", path.display()))?;
    }
    Ok(())
}

/// Adds the students' folders, and returns the paths that were left out. Students control these
/// folders, so they are read as carefully as the judge reads them: no link is followed, and sizes
/// are limited.
fn add_submissions(archive: &mut Archive, course: &Course) -> Result<Vec<String>> {
    let config = &course.config;
    let rules = ReadRules::default();
    let root = Folder::open(&config.paths.submissions)?;
    let refused_hard_links = course.store.refused_hard_links()?;
    archive.append_dir(Paths::SUBMISSIONS, root.path())?;
    let listing = scan(&root.path().join("."), SUBMISSIONS, config.region);
    let mut left_out: Vec<_> = listing.faults.into_iter().map(|(path, _)| path).collect();
    for entry in listing.entries {
        let name = Path::new(Paths::SUBMISSIONS).join(&entry.raw);
        let read = || {
            root.below(entry.raw.parent().unwrap_or(&entry.raw))?.read(
                entry.raw.file_name().unwrap_or_default(),
                config.max_file_bytes,
                &rules,
            )
        };
        match entry.kind {
            Kind::Folder => match root.below(&entry.raw).and_then(|folder| folder.metadata()) {
                Ok(folder) => archive.append_data(&mut header(&folder), name, io::empty())?,
                Err(_) => left_out.push(entry.path),
            },
            // A hard link that the judge has refused stays out. It may lead to an answer file, and
            // once unpacked it would look like the student's own work.
            Kind::File => match read() {
                Ok(Snapshot::Whole(bytes, file)) if !refused_hard_links.contains(&entry.raw) => {
                    archive.append_data(&mut header(&file), name, &bytes[..])?
                }
                _ => left_out.push(entry.path),
            },
            Kind::Link | Kind::Special => left_out.push(entry.path),
        }
    }
    Ok(left_out)
}

fn header(file: &fs::Metadata) -> Header {
    let mut header = Header::new_gnu();
    header.set_metadata(file);
    header
}
