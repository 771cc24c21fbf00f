//! Passes the values that go into and out of each function through the host, in a second copy of the code.
//!
//! However a hash is written, some function returns its digest or fills a buffer with it. So these taps let the
//! host forge and watch the hashes of any library. `forge.cjs` and `recognise.cjs` are their other end.

use oxc_ast::ast::{
    Argument, ArrowFunctionBody, ArrowFunctionExpression, Expression, ExpressionStatement, FormalParameters,
    Function, FunctionBody, Program, ReturnStatement,
};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{ScopeFlags, Scoping};
use oxc_span::GetSpan;

use super::edits::Edits;

pub fn place(program: &Program<'_>, scoping: &Scoping) -> Edits {
    let mut tapper = Tapper { scoping, edits: Edits::default() };
    tapper.visit_program(program);
    tapper.edits
}

struct Tapper<'s> {
    scoping: &'s Scoping,
    edits: Edits,
}

/// A call that shows the host a function's arguments.
fn entry_tap(params: &FormalParameters<'_>) -> String {
    let ids = params.items.iter().flat_map(|param| param.pattern.get_binding_identifiers());
    format!("__fairvecIn({})", ids.map(|id| id.name.as_str()).collect::<Vec<_>>().join(","))
}

impl<'a> Tapper<'_> {
    fn tap_entry(&mut self, params: &FormalParameters<'a>, body: &FunctionBody<'a>) {
        // A directive such as "use strict" counts only while nothing comes before it.
        let start = body.directives.last().map_or(body.span.start + 1, |directive| directive.span.end);
        self.edits.insert(start, format!(";{};", entry_tap(params)));
    }

    fn tap_result(&mut self, first: &str, result: &Expression<'a>) {
        self.edits.insert(result.span().start, format!(" __fairvecOut(({first}"));
        self.visit_expression(result);
        self.edits.insert(result.span().end, "))");
    }
}

impl<'a> Visit<'a> for Tapper<'_> {
    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        if let Some(body) = &it.body {
            self.tap_entry(&it.params, body);
        }
        walk::walk_function(self, it, flags);
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.visit_formal_parameters(&it.params);
        if let ArrowFunctionBody::FunctionBody(body) = &it.body {
            self.tap_entry(&it.params, body);
            self.visit_function_body(body);
        } else {
            self.tap_result(&format!("{},", entry_tap(&it.params)), it.body.to_expression());
        }
    }

    fn visit_return_statement(&mut self, it: &ReturnStatement<'a>) {
        if let Some(result) = &it.argument {
            self.tap_result("", result);
        }
    }

    /// A call whose result is dropped, such as `hash.finish(out)`, may have put a digest in an argument.
    fn visit_expression_statement(&mut self, it: &ExpressionStatement<'a>) {
        walk::walk_expression_statement(self, it);
        let Expression::CallExpression(call) = &it.expression else { return };
        for argument in &call.arguments {
            if let Argument::Identifier(id) = argument
                && let Some(symbol) = self.scoping.get_reference(id.reference_id()).symbol_id()
                && !self.scoping.symbol_flags(symbol).is_import()
            {
                self.edits.insert(call.span.end, format!(",__fairvecOut({})", id.name));
            }
        }
    }
}
