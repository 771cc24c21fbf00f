//! Options are declared once, for clap. This reads the same options from a config, and writes them out again.

use std::any::TypeId;
use std::error::Error;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Args, Command};
use serde::Serialize;

use crate::document::keys::{Key, Takes, key};
use crate::document::{Checked, Node, Toml};
use crate::value::MAX_SAFE_INTEGER;

fn command<T: Args>() -> Command {
    T::augment_args(Command::new("options").no_binary_name(true))
}

fn is_of_type<T: 'static>(arg: &Arg) -> bool {
    arg.get_value_parser().type_id() == TypeId::of::<T>()
}

/// The key that each option has in a config.
pub fn keys<T: Args>() -> Vec<Key> {
    let declare = |arg: &Arg| {
        let takes = match arg.get_action() {
            ArgAction::SetTrue => Takes::Flag,
            _ if arg.is_last_set() => Takes::Words,
            ArgAction::Append if arg.get_value_names().is_some_and(|names| names[0].contains('=')) => {
                Takes::Either(vec![Takes::Named(Box::new(Takes::Anything)), Takes::Text, Takes::Text.list()])
            }
            ArgAction::Append => Takes::Either(vec![Takes::Text.list(), Takes::Text]),
            _ if is_of_type::<String>(arg) || is_of_type::<PathBuf>(arg) => Takes::Text,
            _ if is_of_type::<crate::vector::Reach>(arg) => Takes::Either(vec![Takes::Number, Takes::Text]),
            _ if is_of_type::<f64>(arg) => Takes::Number,
            _ => Takes::Integer(
                if arg.is_allow_negative_numbers_set() { -MAX_SAFE_INTEGER } else { 0 }..=MAX_SAFE_INTEGER,
            ),
        };
        key(arg.get_id().as_str(), takes, &arg.get_help().map(ToString::to_string).unwrap_or_default())
    };
    command::<T>().get_arguments().map(declare).collect()
}

/// The words that give an option these values on a command line.
fn words_of(arg: &Arg, values: Vec<String>, join: impl Fn(String, String) -> Vec<String>) -> Vec<String> {
    let flag = format!("--{}", arg.get_long().unwrap_or_default());
    match arg.get_action() {
        ArgAction::SetTrue => Vec::from_iter((values == ["true"]).then_some(flag)),
        _ if arg.is_last_set() => [vec![flag], values].concat(),
        _ => values.into_iter().flat_map(|value| join(flag.clone(), value)).collect(),
    }
}

/// Reads options from a table that [`keys`] has checked. Its paths are relative to `dir`.
pub fn read<T: Args>(table: &Node, dir: &Path) -> Checked<T> {
    let (mut command, mut all) = (command::<T>(), Vec::new());
    for arg in command.clone().get_arguments() {
        let Some(node) = table.get(arg.get_id().as_str()) else { continue };
        let typed = |node: &Node| match node.value()?.typed() {
            path if is_of_type::<PathBuf>(arg) => Ok(dir.join(&*path).display().to_string()),
            text => Ok(text.into_owned()),
        };
        let values = match &node.value {
            Toml::List(_) => node.list(typed)?,
            Toml::Table(entries) => entries
                .iter()
                .map(|(name, it)| Ok(format!("{name}={}", typed(it)?)))
                .collect::<Checked<_>>()?,
            _ => vec![typed(node)?],
        };
        let words = words_of(arg, values, |flag, value| vec![format!("{flag}={value}")]);
        if let Err(error) = command.try_get_matches_from_mut(&words) {
            return node.fail(error.source().map_or_else(|| error.kind().to_string(), ToString::to_string));
        }
        all.extend(words);
    }
    let options = command.try_get_matches_from(all).and_then(|matches| T::from_arg_matches(&matches));
    options.or_else(|error| table.fail(error.kind().to_string()))
}

/// The options that are set, under their keys, in the order of their declaration.
pub fn entries(options: &impl Serialize) -> Vec<(String, toml::Value)> {
    let serde_json::Value::Object(fields) = serde_json::json!(options) else { return Vec::new() };
    let set = fields
        .into_iter()
        .filter(|(_, value)| *value != false && value.as_array().is_none_or(|it| !it.is_empty()));
    set.filter_map(|(key, value)| Some((key, toml::Value::try_from(value).ok()?))).collect()
}

/// Some [`entries`] of `T` as the words of a command line.
pub fn words<T: Args>(entries: &[(String, toml::Value)]) -> Vec<String> {
    let text = |value: &toml::Value| match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Float(tiny) if *tiny < 1e-12 => format!("{tiny:e}"),
        toml::Value::Float(number) => number.to_string(),
        other => other.to_string(),
    };
    let (command, mut words) = (command::<T>(), Vec::new());
    for (key, value) in entries {
        let values =
            value.as_array().map_or_else(|| vec![text(value)], |items| items.iter().map(text).collect());
        let arg = command.get_arguments().find(|arg| arg.get_id() == key);
        words.extend(
            arg.map(|arg| words_of(arg, values, |flag, value| vec![flag, value])).unwrap_or_default(),
        );
    }
    words
}

/// The command line that gives these options.
pub fn words_for<T: Args + Serialize>(options: &T) -> Vec<String> {
    words::<T>(&entries(options))
}
