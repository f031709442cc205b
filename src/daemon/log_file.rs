//! The daemon's log file, which is rotated so that it cannot fill the disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

/// Once the file is full, it is renamed to end in `.1`, which replaces the older log of that name.
pub struct LogFile {
    pub path: PathBuf,
    pub max_bytes: u64,
}

impl Write for LogFile {
    /// The file is opened for each write, so logging goes on if someone deletes or moves it.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self
            .path
            .metadata()
            .is_ok_and(|file| file.len() > self.max_bytes)
        {
            fs::rename(&self.path, self.path.with_added_extension("1"))?;
        }
        File::options()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(&self.path)?
            .write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_its_newest_lines_in_two_bounded_files() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("daemon.log");
        let mut log = LogFile {
            path: path.clone(),
            max_bytes: 11,
        };
        (10..100).for_each(|number| log.write_all(format!("{number}\n").as_bytes()).unwrap());
        assert_eq!(fs::read_to_string(&path).unwrap(), "98\n99\n");
        assert_eq!(
            fs::read_to_string(path.with_added_extension("1")).unwrap(),
            "94\n95\n96\n97\n"
        );
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
