//! Reloads `config.toml`. While the file has a fault, the daemon keeps its last good settings.

use crate::config::{Config, MAX_SETTINGS_BYTES};
use crate::model::Notice;
use crate::workspace::{ReadRules, Snapshot, Wait, read_trusted};

pub enum Reloaded {
    Same,
    Changed(Box<Config>),
    /// The file has a fault, or a change that cannot be applied while the daemon runs.
    Broken(Notice),
    /// The file is not ready to be read, for example because an editor is still writing it.
    Later(Wait),
}

pub fn reload(current: &Config, rules: &ReadRules) -> Reloaded {
    let paths = &current.paths;
    // Wait until the file is completely written. An editor may empty the file before writing it,
    // and an empty file is valid, so loading it then would reset every setting.
    if let Ok(Snapshot::Later(wait)) = read_trusted(&paths.config, MAX_SETTINGS_BYTES, rules) {
        return Reloaded::Later(wait);
    }
    let broken = |fault: &str, line| {
        let message = format!("{fault} (the daemon keeps its last good settings)");
        Reloaded::Broken(Notice::error(paths.shown(&paths.config), message).at_line(line))
    };
    match Config::load(&paths.config) {
        Ok(config) if config == *current => Reloaded::Same,
        Ok(config) if config.paths.state != paths.state => broken(
            "`state` cannot change while the daemon runs. Put it back, stop the daemon, and then move the folder",
            None,
        ),
        Ok(config) => Reloaded::Changed(config.into()),
        Err(notice) => broken(&notice.message.to_string(), notice.line),
    }
}
