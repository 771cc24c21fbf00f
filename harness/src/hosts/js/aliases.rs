//! Reads the path aliases that a bundler's config declares, without running the config.

use std::fs;
use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::{ArrayExpressionElement, Expression, ObjectExpression, ObjectProperty, StringLiteral};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_resolver::{Alias, AliasValue};
use oxc_span::SourceType;

/// The aliases of the closest folder above `entry` that has a config.
pub fn of_project(entry: &Path) -> Alias {
    let in_folder = |dir: &Path| {
        let mut reader = Reader { dir, aliases: Vec::new(), strings: Vec::new() };
        for tool in ["vite", "svelte", "webpack"] {
            for extension in ["js", "ts", "mjs", "mts", "cjs"] {
                let Ok(text) = fs::read_to_string(dir.join(format!("{tool}.config.{extension}"))) else {
                    continue;
                };
                reader.visit_program(
                    &Parser::new(&Allocator::default(), &text, SourceType::ts()).parse().program,
                );
                if tool == "svelte" {
                    reader.add("$lib", &["src/lib".into()]);
                }
            }
        }
        (!reader.aliases.is_empty()).then_some(reader.aliases)
    };
    entry.ancestors().skip(1).find_map(in_folder).unwrap_or_default()
}

struct Reader<'d> {
    dir: &'d Path,
    aliases: Alias,
    /// The string literals that were visited since this was last cleared.
    strings: Vec<String>,
}

impl Reader<'_> {
    /// `parts` are the strings of an expression such as `path.resolve(__dirname, "src", "lib")`.
    /// An alias that leads to nothing in the project is left out.
    fn add(&mut self, name: &str, parts: &[String]) {
        let path =
            parts.iter().fold(self.dir.to_owned(), |path, part| path.join(part.trim_start_matches('/')));
        if path.exists() {
            self.aliases.push((
                name.trim_end_matches('/').into(),
                vec![AliasValue::Path(path.display().to_string())],
            ));
        }
    }

    fn strings_in(&mut self, expression: &Expression<'_>) -> Vec<String> {
        self.strings.clear();
        self.visit_expression(expression);
        std::mem::take(&mut self.strings)
    }

    /// Each key of an object, with the strings in its value.
    fn entries(&mut self, object: &ObjectExpression<'_>) -> Vec<(String, Vec<String>)> {
        let properties = object.properties.iter().filter_map(|it| it.as_property());
        properties
            .filter_map(|it| Some((it.key.static_name()?.into_owned(), self.strings_in(&it.value))))
            .collect()
    }
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_string_literal(&mut self, it: &StringLiteral<'a>) {
        self.strings.push(it.value.to_string());
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        match &it.value {
            Expression::ObjectExpression(object) if it.key.is_specific_static_name("alias") => {
                self.entries(object).iter().for_each(|(name, parts)| self.add(name, parts));
            }
            Expression::ArrayExpression(list) if it.key.is_specific_static_name("alias") => {
                for item in &list.elements {
                    let ArrayExpressionElement::ObjectExpression(object) = item else { continue };
                    let entries = self.entries(object);
                    let field =
                        |name| entries.iter().find(|(key, _)| key == name).map(|(_, it)| it.as_slice());
                    if let (Some([name]), Some(parts)) = (field("find"), field("replacement")) {
                        self.add(name, parts);
                    }
                }
            }
            _ => walk::walk_object_property(self, it),
        }
    }
}
