//! Turns one source file into the body of a function that Node can run.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_diagnostics::Diagnostics;
use oxc_parser::{ParseOptions, Parser};
use oxc_resolver::TsConfig;
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use serde::Serialize;

use super::link::{self, Links};
use super::usage::{self, Usage};
use super::{component, edits, entry, lower, signatures, taps};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The file that the user named.
    Entry,
    Imported,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compiled {
    code: String,
    /// The same code with taps.
    #[serde(skip)]
    pub tapped: String,
    #[serde(flatten)]
    pub links: Links,
    #[serde(flatten)]
    pub usage: Usage,
    #[serde(flatten)]
    names: entry::Names,
    has_experimental_decorators: bool,
    /// The package behind each global that the file takes from a page.
    pub libraries: BTreeMap<&'static str, &'static str>,
}

pub fn compile(
    file: &Path,
    text: &str,
    role: Role,
    tsconfig: impl FnOnce() -> Option<Arc<TsConfig>>,
) -> Result<Compiled, String> {
    let scripts = component::scripts(file, text, role);
    let (text, language) = match &scripts {
        Some((code, language)) => (code.as_str(), *language),
        None => (text, SourceType::from_path(file).unwrap_or(SourceType::unambiguous())),
    };
    let allocator = Allocator::default();
    // Any JavaScript file may hold JSX, but most parse without it and need no lowering.
    let plain = language.is_javascript().then(|| parse(&allocator, file, text, language.with_standard(true)));
    let (program, tsconfig) = if let Some(program) = plain.and_then(Result::ok).filter(lower::is_plain) {
        (program, None)
    } else {
        let (written, tsconfig) =
            (parse(&allocator, file, text, language.with_jsx(language.is_javascript()))?, tsconfig());
        let (lowered, diagnostics) = lower::lower(&allocator, file, written, tsconfig.as_deref());
        first_error(file, text, &diagnostics)?;
        let language = language.with_javascript(true).with_standard(true);
        (parse(&allocator, file, allocator.alloc_str(&lowered), language)?, tsconfig)
    };

    let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
    let (links, linking) = link::link(&program, &scoping);
    let (names, opening) = match role {
        Role::Entry => entry::open(&program, &scoping, &linking.aliases),
        Role::Imported => Default::default(),
    };
    let (taps, notes) = (taps::place(&program, &scoping), signatures::note(&program));
    Ok(Compiled {
        code: linking.wrap(&edits::apply(program.source_text, &[&notes, &linking.edits, &opening])),
        tapped: linking.wrap(&edits::apply(program.source_text, &[&taps, &notes, &linking.edits, &opening])),
        links,
        usage: usage::survey(&program, &scoping),
        names,
        has_experimental_decorators: tsconfig
            .is_some_and(|it| it.compiler_options.experimental_decorators == Some(true)),
        libraries: BTreeMap::new(),
    })
}

fn parse<'a>(
    allocator: &'a Allocator,
    file: &Path,
    text: &'a str,
    language: SourceType,
) -> Result<Program<'a>, String> {
    // A bundler takes `import` in any file, and CommonJS allows a `return` at the top level.
    let language = language.with_unambiguous(language.is_commonjs() && language.is_typescript());
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(allocator, text, language).with_options(options).parse();
    first_error(file, text, &parsed.diagnostics).map(|()| parsed.program)
}

fn first_error(file: &Path, text: &str, diagnostics: &Diagnostics) -> Result<(), String> {
    let Some(error) = diagnostics.errors().next() else { return Ok(()) };
    let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
    let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
    Err(format!("SyntaxError at {}:{line}: {error}", file.display()))
}
