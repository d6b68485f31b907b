//! Holds the subcommands and their flags to the snapshot in `tests/api/`.

use std::{env, fs};

use clap::error::ContextKind;
use clap::{Arg, Command, CommandFactory};

use crate::Cli;

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/api/command.txt");

#[test]
fn the_flags_are_those_of_the_snapshot() -> std::io::Result<()> {
    let mut skel = Cli::command();
    skel.build();
    let subcommands = skel.get_subcommands().filter(|it| it.get_name() != "help");
    let now: Vec<_> = [&skel].into_iter().chain(subcommands).flat_map(describe).collect();
    if env::var_os("SKEL_UPDATE_API").is_some() {
        return fs::write(SNAPSHOT, now.join("\n") + "\n");
    }

    // Embedded, since a bundle's tests run without the sources.
    let kept =
        Vec::from_iter(include_str!("../../tests/api/command.txt").lines().map(String::from));
    let gone: Vec<_> = kept.iter().filter(|line| !now.contains(line)).collect();
    let new: Vec<_> = now.iter().filter(|line| !kept.contains(line)).collect();
    assert!(
        gone.is_empty() && new.is_empty(),
        "the flags have changed. If no script can break, run scripts/api --update\n\
         gone: {gone:#?}\nnew: {new:#?}"
    );
    Ok(())
}

/// A line for `command`, and one for each of its arguments.
fn describe(command: &Command) -> Vec<String> {
    let name = command.get_bin_name().unwrap_or(command.get_name());
    // Some arguments are required unless another is there, which only parsing shows.
    let refusal = command.clone().try_get_matches_from([name]).err();
    let needed = refusal.as_ref().and_then(|it| it.get(ContextKind::InvalidArg));
    let heading = [name.into()].into_iter().chain(fact("alone it lacks", needed));
    let heading = heading.chain(fact("aliases", command.get_all_aliases()));

    let arguments = command.get_arguments().map(|it| format!("{name} {}", argument(command, it)));
    [heading.collect::<Vec<_>>().join("; ")].into_iter().chain(arguments).collect()
}

fn argument(command: &Command, arg: &Arg) -> String {
    let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    // A default that is worked out later is stated only in the help.
    let stated = help.split_once("[default: ").map(|(_, rest)| rest.trim_end_matches(']'));
    let defaults = arg.get_default_values().iter().filter_map(|it| it.to_str()).chain(stated);
    let values = arg.get_possible_values();
    let facts = [
        Some(arg.to_string()),
        fact("position", arg.get_index()),
        fact("short", arg.get_short().map(|letter| format!("-{letter}"))),
        fact("aliases", arg.get_all_aliases().into_iter().flatten()),
        arg.is_required_set().then(|| "required".into()),
        fact("values", values.iter().flat_map(|it| it.get_name_and_aliases())),
        fact("separator", arg.get_value_delimiter()),
        fact("default", defaults.filter(|_| arg.get_action().takes_values())),
        fact("not with", command.get_arg_conflicts_with(arg).iter().filter_map(|it| it.get_long())),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// `label: a, b`, unless there are no `values`.
fn fact(label: &str, values: impl IntoIterator<Item: ToString>) -> Option<String> {
    let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
    (!values.is_empty()).then(|| format!("{label}: {}", values.join(", ")))
}
