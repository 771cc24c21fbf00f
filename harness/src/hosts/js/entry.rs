//! Opens the file that the user named, so that the host can reach what it does not export.

use oxc_ast::ast::{ArrowFunctionBody, Expression, Program, Statement, VariableDeclarator};
use oxc_semantic::{ScopeId, Scoping};
use oxc_span::GetSpan;
use serde::Serialize;

use super::edits::Edits;
use super::usage::required;

#[derive(Default, Serialize)]
pub struct Names {
    /// The top-level names in order, without those that only hold an import or a package.
    declared: Vec<String>,
    /// In a script that a player edits to enter seeds, the names that are set to a literal. Otherwise none.
    constants: Vec<String>,
}

/// The edits hand the host a function that evaluates code at the top level, and let it replace the constants.
/// `aliases` declares each import by its own name.
pub fn open(program: &Program<'_>, scoping: &Scoping, aliases: &str) -> (Names, Edits) {
    let (statements, scope) = wrapper_body(program).unwrap_or((&program.body, scoping.root_scope_id()));
    let mut edits = Edits::default();
    // By its last step a file has declared all that it will, so the host forgives an exit from there on.
    let last_step = statements.iter().rfind(|it| !matches!(it, Statement::FunctionDeclaration(_)));
    if let Some(statement) = last_step.or(statements.first()) {
        edits.insert(
            statement.span().start,
            format!(";{{{aliases}__fairvecPeek((__code,__value)=>eval(__code))}}"),
        );
    }

    let variables = || statements.iter().flat_map(declarators).filter_map(named_value);
    let imports = statements.iter().flat_map(declarators).filter(|it| is_import(it));
    let imports: Vec<_> =
        imports.flat_map(|it| it.id.get_binding_identifiers()).map(|it| it.symbol_id()).collect();
    let declared = scoping
        .symbol_ids()
        .filter(|&id| scoping.symbol_scope_id(id) == scope && !scoping.symbol_flags(id).is_import())
        .filter(|id| !imports.contains(id))
        .map(|id| scoping.symbol_name(id));

    let mut constants = Vec::new();
    if variables().any(|(name, value)| value.is_string_literal() && is_seed_name(name)) {
        for (name, value) in variables().filter(|(_, it)| it.is_string_literal() || it.is_number_literal()) {
            edits.insert(value.span().start, format!("__fairvecGiven(\"{name}\","));
            edits.insert(value.span().end, ")");
            constants.push(name.to_owned());
        }
    }
    (Names { declared: declared.map(str::to_owned).collect(), constants }, edits)
}

/// If the whole file is `(function () { … })()`, the statements and the scope of that function.
fn wrapper_body<'p, 'a>(program: &'p Program<'a>) -> Option<(&'p [Statement<'a>], ScopeId)> {
    let mut statements = program.body.iter().filter(|it| !matches!(it, Statement::EmptyStatement(_)));
    let (Statement::ExpressionStatement(only), None) = (statements.next()?, statements.next()) else {
        return None;
    };
    let Expression::CallExpression(call) = only.expression.without_parentheses() else { return None };
    // A wrapper that is given a function is a library's, and only finds out how to export it.
    if call
        .arguments
        .iter()
        .filter_map(|it| it.as_expression())
        .any(|it| it.without_parentheses().is_function())
    {
        return None;
    }
    match call.callee.without_parentheses() {
        Expression::FunctionExpression(it) => Some((&it.body.as_ref()?.statements, it.scope_id())),
        Expression::ArrowFunctionExpression(it) => match &it.body {
            ArrowFunctionBody::FunctionBody(body) => Some((&body.statements, it.scope_id())),
            _ => None,
        },
        _ => None,
    }
}

fn declarators<'p, 'a>(statement: &'p Statement<'a>) -> &'p [VariableDeclarator<'a>] {
    if let Statement::VariableDeclaration(it) = statement { &it.declarations } else { &[] }
}

fn named_value<'p, 'a>(it: &'p VariableDeclarator<'a>) -> Option<(&'p str, &'p Expression<'a>)> {
    Some((it.id.get_binding_identifier()?.name.as_str(), it.init.as_ref()?))
}

/// Whether it takes a package, or names out of any module. A whole file of the user's own is worth looking into.
fn is_import(it: &VariableDeclarator<'_>) -> bool {
    let Some(Expression::CallExpression(call)) = &it.init else { return false };
    required(call).is_some_and(|specifier| !specifier.starts_with('.') || !it.id.is_binding_identifier())
}

fn is_seed_name(name: &str) -> bool {
    ["seed", "secret", "hash"].iter().any(|word| name.to_lowercase().contains(word))
}
