//! The kernel files, embedded. Each says what it needs with `#include`.
//!
//! A kernel of several fused skeletons has a *stage* for each. The lines from `#for_each_stage` to
//! `#end_stage` are repeated for every stage, with a prefix on each name that is that stage's own: what
//! the plan plugs into it, what those lines declare, and whatever starts with `stage_`.

use std::fmt;

/// What a template calls something that a plan plugs into it.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    pub text: &'static str,
    pub stage: Option<u8>,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stage.map_or(Ok(()), |stage| write!(f, "stage{stage}_"))?;
        f.write_str(self.text)
    }
}

/// A file of `kernels/` that defines `Shared` and `run_block`.
pub(crate) struct Template {
    pub name: &'static str,
    pub text: &'static str,
}

/// Embeds `kernels/NAME.h`.
macro_rules! template {
    ($name:literal) => {
        &$crate::template::Template {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $name, ".h")),
        }
    };
}
pub(crate) use template;

macro_rules! headers {
    ($($name:literal)*) => {
        &[$((concat!($name, ".h"), include_str!(concat!("../kernels/include/", $name, ".h")))),*]
    };
}

/// What can be included: the files of `kernels/include/`.
const HEADERS: &[(&str, &str)] = headers! {
    "accumulators" "block_sum" "bucket_states" "butterflies" "carries" "columns" "counting" "digits" "direct" "direction" "edges"
    "extremes" "fields" "fixed_point" "float_bits" "lanes" "list_group" "look_back" "merge" "packets" "patch"
    "reducer" "segment_path" "slab" "stretches" "team" "tile" "tile_states"
    "warp" "weighted_window" "weights" "window"
};

impl Template {
    /// Its text, with each header in place of the first line that includes it. No compiler then
    /// needs a file, and the disk cache's key covers every line.
    ///
    /// Each of the `stages` has its own `names` and `ports`.
    pub fn expanded(
        &self,
        stages: u8,
        mut names: Vec<&'static str>,
        ports: &[&'static str],
    ) -> String {
        let mut lines = Vec::new();
        include(self.text, &mut Vec::new(), &mut lines);
        let parts = || lines.split(|line| ["#for_each_stage", "#end_stage"].contains(&line.trim()));
        names.extend(parts().skip(1).step_by(2).flatten().filter_map(|line| declared(line)));
        let is_own = |word: &str| {
            let extends = |port: &&str| {
                word.strip_prefix(port).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
            };
            names.contains(&word) || word.starts_with("stage_") || ports.iter().any(extends)
        };
        let mut text = String::new();
        for (n, part) in parts().enumerate() {
            if n % 2 == 0 {
                text.extend(part.iter().flat_map(|&line| [line, "\n"]));
                continue;
            }
            let repeated = (0..stages).flat_map(|stage| part.iter().map(move |line| (stage, line)));
            for (stage, line) in repeated {
                let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
                for piece in code.split_inclusive(is_between_words) {
                    let is_own = is_own(piece.trim_end_matches(is_between_words));
                    text += &Name { text: piece, stage: is_own.then_some(stage) }.to_string();
                }
                text.extend([comment, "\n"]);
            }
        }
        text
    }
}

fn include(file: &'static str, included: &mut Vec<&str>, lines: &mut Vec<&'static str>) {
    for line in file.lines() {
        match line.strip_prefix("#include ").map(|name| name.trim_matches('"')) {
            Some(name) if !included.contains(&name) => {
                included.push(name);
                let header = HEADERS.iter().find(|(known, _)| *known == name);
                lines.push("");
                include(header.expect("every header is listed").1, included, lines);
            }
            Some(_) => {}
            None => lines.push(line),
        }
    }
}

/// The macro, function or type that `line` declares.
fn declared(line: &str) -> Option<&str> {
    let mut words = line.split(is_between_words).filter(|word| !word.is_empty());
    match line.split_once(' ')?.0 {
        "#define" => words.nth(1),
        "DEVICE" => words.nth(2),
        "typedef" => words.next_back(),
        _ => None,
    }
}

fn is_between_words(letter: char) -> bool {
    !letter.is_ascii_alphanumeric() && letter != '_'
}
