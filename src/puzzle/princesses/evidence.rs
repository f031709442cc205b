//! Finds one set of seven that a wrong solver misses or should not count.

use super::count_groups;
use super::input::Classroom;
use super::mistakes::{ENOUGH_S, WrongSolver};
use super::sets::{CONNECTED, holds};
use crate::model::message::Caption;
use crate::puzzle::grid::Cells;
use crate::puzzle::{Evidence, Shape};

pub fn against(wrong: &WrongSolver, room: &Classroom) -> Option<Evidence> {
    let too_few = wrong.count(room.s_cells) < count_groups(room.s_cells);
    let (set, caption) = if too_few {
        missed(wrong, room.s_cells)
    } else {
        miscounted(wrong, room.s_cells)
    }?;
    Some(Evidence {
        caption: caption.into(),
        letters: room.letters(),
        shape: Shape::Group(set.iter().collect()),
    })
}

/// The grid, with its set if it has just one.
pub fn plain(room: &Classroom) -> Evidence {
    let sets = count_groups(room.s_cells);
    let drawn = if sets == 1 {
        room.sets().flat_map(Cells::iter).collect()
    } else {
        Vec::new()
    };
    Evidence {
        caption: Caption::Grid { sets }.into(),
        letters: room.letters(),
        shape: Shape::Group(drawn),
    }
}

fn missed(wrong: &WrongSolver, s_cells: Cells) -> Option<(Cells, Caption)> {
    CONNECTED.iter().find_map(|&(set, _)| {
        let s = (set & s_cells).len();
        let missed =
            ENOUGH_S.contains(&s) && !(wrong.s_wanted.contains(&s) && holds(&wrong.sets, set));
        missed.then_some((set, Caption::SetMissed { s_cells: s }))
    })
}

fn miscounted(wrong: &WrongSolver, s_cells: Cells) -> Option<(Cells, Caption)> {
    wrong.counted(s_cells).find_map(|(set, times)| {
        let s = (set & s_cells).len();
        let caption = if !holds(&CONNECTED, set) {
            Caption::SetNotConnected
        } else if !ENOUGH_S.contains(&s) {
            Caption::SetShortOfS { s_cells: s }
        } else if times > 1 {
            Caption::SetRepeated {
                times: times.into(),
            }
        } else {
            return None;
        };
        Some((set, caption))
    })
}
