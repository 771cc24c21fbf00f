//! Lists what a file expects of its surroundings, and whether it could hold a hash function.

use std::collections::BTreeSet;

use oxc_ast::ast::{
    Argument, AssignmentExpression, AssignmentOperator, BinaryExpression, BinaryOperator, CallExpression,
    Program, UnaryExpression, UnaryOperator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::Scoping;
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Usage {
    /// The names that it uses and does not declare.
    pub free: BTreeSet<String>,
    /// The free names that it tests with `typeof`, and so can do without.
    tested: BTreeSet<String>,
    /// The free names that it also assigns as properties, as in `window.Fair = {}`, and so may supply itself.
    published: BTreeSet<String>,
    /// What its calls of `require` name.
    #[serde(skip)]
    pub requires: Vec<String>,
    /// No hash can be written without an exclusive or, unless in WebAssembly.
    #[serde(skip)]
    pub may_hash: bool,
}

pub fn survey(program: &Program<'_>, scoping: &Scoping) -> Usage {
    let free: BTreeSet<_> = scoping.root_unresolved_references().keys().map(ToString::to_string).collect();
    let mut usage = Usage { may_hash: free.contains("WebAssembly"), free, ..Usage::default() };
    usage.visit_program(program);
    usage
}

/// The specifier, if this is a call of `require` with a literal.
pub fn required<'c>(call: &'c CallExpression<'_>) -> Option<&'c str> {
    match call.arguments.first()? {
        Argument::StringLiteral(specifier) if call.callee.is_specific_id("require") => Some(&specifier.value),
        _ => None,
    }
}

impl<'a> Visit<'a> for Usage {
    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        self.requires.extend(required(it).map(str::to_owned));
        walk::walk_call_expression(self, it);
    }

    fn visit_unary_expression(&mut self, it: &UnaryExpression<'a>) {
        if let (UnaryOperator::Typeof, Some(id)) = (it.operator, it.argument.get_identifier_reference()) {
            self.tested.extend(self.free.get(id.name.as_str()).cloned());
        }
        walk::walk_unary_expression(self, it);
    }

    fn visit_binary_expression(&mut self, it: &BinaryExpression<'a>) {
        self.may_hash |= it.operator == BinaryOperator::BitwiseXOR;
        walk::walk_binary_expression(self, it);
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        self.may_hash |= it.operator == AssignmentOperator::BitwiseXOR;
        if let Some(name) = it.left.as_member_expression().and_then(|member| member.static_property_name()) {
            self.published.extend(self.free.get(name).cloned());
        }
        walk::walk_assignment_expression(self, it);
    }
}
