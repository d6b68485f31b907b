//! What a piece of code does besides giving its value.

use skel_core::ir::{Id, Stmt, for_each_stmt};

use super::builder::with;

/// From the least to the most that running a piece of code, or not, can change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    None,
    Faults,
    /// It assigns to a variable from outside.
    Writes,
}

impl Effects {
    /// Those of the code that `stage` records, which is then thrown away.
    pub fn of(stage: impl FnOnce()) -> Self {
        let first_own = with(|builder| {
            builder.blocks.push(Vec::new());
            Id(builder.types.len())
        });
        stage();
        let mut most = Self::None;
        for_each_stmt(&with(|builder| builder.close()), &mut |stmt| match stmt {
            Stmt::Assign(place, _) if place.root < first_own => most = Self::Writes,
            Stmt::Require { .. } => most = most.max(Self::Faults),
            _ => {}
        });
        most
    }
}
