//! Finds one set of seven that a wrong solver misses or should not count.

use super::count_groups;
use super::input::Classroom;
use super::mistakes::{ENOUGH_S, WrongSolver};
use super::sets::{CONNECTED, holds};
use crate::puzzle::grid::Cells;
use crate::puzzle::{Evidence, Shape};

pub fn against(wrong: &WrongSolver, room: &Classroom) -> Option<Evidence> {
    let too_few = wrong.count(room.s_cells) < count_groups(room.s_cells);
    let (set, caption) = if too_few { missed(wrong, room.s_cells) } else { miscounted(wrong, room.s_cells) }?;
    Some(Evidence { caption, letters: room.letters(), shape: Shape::Group(set.iter().collect()) })
}

fn missed(wrong: &WrongSolver, s_cells: Cells) -> Option<(Cells, String)> {
    CONNECTED.iter().find_map(|&(set, _)| {
        let s = (set & s_cells).len();
        let missed = ENOUGH_S.contains(&s) && !(wrong.s_wanted.contains(&s) && holds(&wrong.sets, set));
        missed.then(|| (set, format!("This set is connected and holds {s} S, but that mistake misses it.")))
    })
}

fn miscounted(wrong: &WrongSolver, s_cells: Cells) -> Option<(Cells, String)> {
    wrong.counted(s_cells).find_map(|(set, times)| {
        let s = (set & s_cells).len();
        let caption = if !holds(&CONNECTED, set) {
            "This set is not connected through edges, but that mistake counts it.".to_owned()
        } else if !ENOUGH_S.contains(&s) {
            format!("This set holds only {s} S, but that mistake counts it.")
        } else if times > 1 {
            format!("This is one set, but that mistake counts it {times} times.")
        } else {
            return None;
        };
        Some((set, caption))
    })
}
