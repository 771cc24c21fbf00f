//! Takes the scripts out of a Vue or Svelte file.

use std::path::Path;

use oxc_span::SourceType;

use super::compile::Role;

/// The scripts of a component, each on the lines where it was, and their language. `None` for any other file.
///
/// Importing a component does not run the script of an instance, so only the entry keeps that script.
pub fn scripts(file: &Path, text: &str, role: Role) -> Option<(String, SourceType)> {
    let is_vue = match file.extension()?.to_str()? {
        "vue" => true,
        "svelte" => false,
        _ => return None,
    };
    let (mut code, mut language, mut copied) = (String::new(), SourceType::mjs(), 0);
    let mut at = 0;
    while let Some(tag) = text[at..].find('<').map(|offset| at + offset) {
        let after = |end: &str| text[tag..].find(end).map_or(text.len(), |offset| tag + offset + end.len());
        at = tag + 1;
        if text[tag..].starts_with("<!--") {
            at = after("-->");
        } else if text[tag..].starts_with("<svelte:head") {
            at = after("</svelte:head>");
        } else if let Some((words, start)) = script_tag(text, tag) {
            at = text[start..].find("</script").map_or(text.len(), |offset| start + offset);
            let is_instance = if is_vue { words.contains(&"setup") } else { !words.contains(&"module") };
            if is_instance && role == Role::Imported {
                continue;
            }
            if let Some(pair) = words.windows(2).find(|pair| pair[0] == "lang") {
                language = SourceType::from_extension(pair[1]).unwrap_or(SourceType::ts()).with_module(true);
            }
            code.extend(text[copied..start].matches('\n'));
            code.extend([";", &text[start..at]]);
            copied = at;
        }
    }
    Some((code, language))
}

/// If a `<script>` tag starts at `tag`: the names and values of its attributes, and where it ends.
fn script_tag(text: &str, tag: usize) -> Option<(Vec<&str>, usize)> {
    let rest =
        text[tag..].strip_prefix("<script").filter(|it| it.starts_with([' ', '\t', '\r', '\n', '>']))?;
    // An attribute may hold a `>`, as in `generic="T extends Array<string>"`.
    let mut quote = None;
    let length = rest.find(|char| {
        match quote {
            None if char == '"' || char == '\'' => quote = Some(char),
            Some(open) if open == char => quote = None,
            _ => {}
        }
        quote.is_none() && char == '>'
    })?;
    let words = rest[..length].split(|char: char| !char.is_alphanumeric()).filter(|word| !word.is_empty());
    Some((words.collect(), text.len() - rest.len() + length + 1))
}
