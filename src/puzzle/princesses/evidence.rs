//! Pictures for a wrong count. A picture shows one set of seven cells that a wrong solver misses or
//! should not have counted.

use super::count_groups;
use super::input::Classroom;
use super::mistakes::{ENOUGH_S, WrongSolver};
use super::sets::{CONNECTED, contains_set};
use crate::model::message::Caption;
use crate::puzzle::grid::Cells;
use crate::puzzle::{Evidence, Shape};

/// A picture of one set that the wrong solver gets wrong on this grid.
pub fn of_mistake(wrong: &WrongSolver, room: &Classroom) -> Option<Evidence> {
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

/// A picture of the grid, for when no mistake is known. If the answer is 1, that set is
/// highlighted.
pub fn of_grid(room: &Classroom) -> Evidence {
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

/// A valid set that the wrong solver does not count.
fn missed(wrong: &WrongSolver, s_cells: Cells) -> Option<(Cells, Caption)> {
    CONNECTED.iter().find_map(|&(set, _)| {
        let s_count = (set & s_cells).len();
        let missed = ENOUGH_S.contains(&s_count)
            && !(wrong.s_wanted.contains(&s_count) && contains_set(&wrong.sets, set));
        missed.then_some((set, Caption::SetMissed { s_cells: s_count }))
    })
}

/// A set that the wrong solver counts although it is invalid, or counts more than once.
fn miscounted(wrong: &WrongSolver, s_cells: Cells) -> Option<(Cells, Caption)> {
    wrong.counted(s_cells).find_map(|(set, times)| {
        let s_count = (set & s_cells).len();
        let caption = if !contains_set(&CONNECTED, set) {
            Caption::SetNotConnected
        } else if !ENOUGH_S.contains(&s_count) {
            Caption::SetShortOfS { s_cells: s_count }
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
