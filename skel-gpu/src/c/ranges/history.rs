//! The variants of each user function that launches have asked for.

use std::any::TypeId;
use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashMap;
use skel_core::ir::{Function, Recipe};
use skel_core::lock;

use super::findings::Findings;
use super::interval::Interval;
use super::tree::Tree;
use super::walk::walk;
use crate::c::jam;
use crate::c::loops::{MAX_UNROLLED_TRIPS, unrolled_routines};

/// Each variant is a kernel to compile. Only the first few pin values, so that a bound which keeps
/// changing settles on one that does not.
const MAX_PINNING_VARIANTS: usize = 4;
const MAX_VARIANTS: usize = 8;
/// Pinning may write out so many more routines. A stencil has them for each result of a thread, and with a hundred it
/// would take minutes to compile.
const MAX_ADDED_ROUTINES: u64 = 12;

/// A user function, as it is for the launches that have these findings.
#[derive(Clone, Copy)]
pub struct Variant {
    pub findings: &'static Findings,
    /// Whether several calls gain by sharing their loops.
    pub jams: bool,
}

impl Variant {
    fn new(function: &Function, findings: Findings) -> Self {
        let mut function = function.clone();
        findings.apply(&mut function);
        // Kernels are never unloaded either.
        Self { jams: jam::pays(&function, &findings), findings: Box::leak(Box::new(findings)) }
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.findings, other.findings)
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.findings, state);
    }
}

/// One call of a function, on ranges.
#[derive(Clone, Default)]
pub struct Call {
    /// `None` for the function as it is for any operands.
    pub variant: Option<Variant>,
    pub result: Tree<Interval>,
}

impl Call {
    pub fn new(recipe: Recipe, operands: Vec<Tree<Interval>>) -> Self {
        static HISTORIES: LazyLock<Mutex<FxHashMap<TypeId, History>>> =
            LazyLock::new(Mutex::default);
        match lock(&HISTORIES).entry(recipe.id) {
            Entry::Occupied(known) => known.into_mut().call(operands),
            // Writing the kernel will tell why it cannot be staged.
            Entry::Vacant(new) => (recipe.stage)()
                .map(|function| new.insert(History::new(function)).call(operands))
                .unwrap_or_default(),
        }
    }
}

struct History {
    function: Function,
    /// What holds for any operands.
    general: Findings,
    variants: Vec<Variant>,
    /// The latest calls, since most launches repeat one.
    recent: Vec<(Vec<Tree<Interval>>, Call)>,
}

impl History {
    fn new(function: Function) -> Self {
        let general = Findings::general(&function);
        Self { function, general, variants: Vec::new(), recent: Vec::new() }
    }

    fn call(&mut self, operands: Vec<Tree<Interval>>) -> Call {
        if let Some((_, call)) = self.recent.iter().find(|(known, _)| *known == operands) {
            return call.clone();
        }
        let (findings, result) = walk(&self.function, &operands, MAX_UNROLLED_TRIPS);
        let unpinned = Findings { pinned: self.general.pinned.clone(), ..findings.clone() };
        let routines = |findings: &Findings| {
            let mut function = self.function.clone();
            findings.apply(&mut function);
            unrolled_routines(&function)
        };
        let pinned = Some(findings).filter(|it| {
            it.pinned == unpinned.pinned || routines(it) <= routines(&unpinned) + MAX_ADDED_ROUTINES
        });
        let variant = pinned
            .and_then(|it| self.variant(it, MAX_PINNING_VARIANTS))
            .or_else(|| self.variant(unpinned, MAX_VARIANTS));
        let call = Call { variant, result };
        self.recent.insert(0, (operands, call.clone()));
        self.recent.truncate(MAX_VARIANTS);
        call
    }

    /// The variant with these `findings`, unless they gain too little or there would be over `limit`.
    fn variant(&mut self, findings: Findings, limit: usize) -> Option<Variant> {
        if let Some(&known) = self.variants.iter().find(|it| *it.findings == findings) {
            return Some(known);
        }
        let Findings { proven, pinned, brief, .. } = &self.general;
        let gains = !findings.proven.is_subset(proven)
            || !findings.brief.is_subset(brief)
            || findings.pinned != *pinned;
        (gains && self.variants.len() < limit).then(|| {
            let variant = Variant::new(&self.function, findings);
            self.variants.push(variant);
            variant
        })
    }
}
