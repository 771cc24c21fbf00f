//! A check written out again, for a command line or a config.

use toml::Value;

use super::Check;
use crate::secrets::{masked_command, masked_template};

impl Check {
    /// The options that are set, other than the ops, under their names on a command line and in a config.
    pub fn options(&self) -> Vec<(&'static str, Value)> {
        let text = |text: &Option<String>| text.clone().map(Value::from);
        let list = |items: &[String]| (!items.is_empty()).then(|| Value::from(items.to_vec()));
        let options = [
            ("js", text(&self.js)),
            ("py", text(&self.py)),
            ("jvm", text(&self.jvm)),
            ("python", text(&self.python)),
            ("args", text(&self.args)),
            ("stdin", text(&self.stdin)),
            ("set", list(&self.set)),
            ("pattern", text(&self.pattern)),
            ("field", text(&self.field)),
            ("unit", self.unit.map(Value::from)),
            ("base", self.base.map(Value::from)),
            ("sorted", self.sorted.then_some(Value::from(true))),
            // Last, since on a command line it takes all the words after it.
            ("command", list(&self.command)),
        ];
        options.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }
}

/// Options as the words of a command line that is shown, and so has its secrets masked.
pub fn option_words(options: &[(&str, Value)]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut words = Vec::new();
    for (key, value) in options {
        let flag = format!("--{key}");
        match value {
            Value::Array(command) if *key == "command" => {
                words.push("--".to_owned());
                words.extend(masked_command(&Vec::from_iter(command.iter().map(text))));
            }
            Value::Array(items) => words.extend(items.iter().flat_map(|item| [flag.clone(), text(item)])),
            Value::Boolean(_) => words.push(flag),
            Value::String(template) if ["args", "stdin"].contains(key) => {
                words.extend([flag, masked_template(template)])
            }
            _ => words.extend([flag, text(value)]),
        }
    }
    words
}
