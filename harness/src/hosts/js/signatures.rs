//! Writes a comment into each function and class that says how to call it.
//!
//! A running program knows a function only by its text, so the host finds the comment there, in `signatures.cjs`.

use oxc_ast::ast::{
    ArrowFunctionExpression, AssignmentExpression, BindingPattern, Class, ClassElement, Expression,
    FormalParameters, Function, Program, PropertyDefinition,
};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use serde::Serialize;

use super::edits::Edits;

#[derive(Serialize)]
struct Signature {
    /// A destructured object is one entry, `{a,b}`. A class with no constructor of its own has `None`.
    params: Option<Vec<String>>,
    /// The methods that exist only on instances: `roll = () => …` and `this.roll = function …`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    methods: Vec<String>,
}

pub fn note(program: &Program<'_>) -> Edits {
    let mut writer = Writer { source: program.source_text, edits: Edits::default(), methods: Vec::new() };
    writer.visit_program(program);
    writer.edits
}

struct Writer<'s> {
    source: &'s str,
    edits: Edits,
    /// The instance methods that were found so far in the functions and classes around the node in hand.
    methods: Vec<String>,
}

fn spell(pattern: &BindingPattern<'_>) -> String {
    match pattern {
        BindingPattern::BindingIdentifier(id) => id.name.to_string(),
        BindingPattern::AssignmentPattern(with_default) => spell(&with_default.left),
        BindingPattern::ObjectPattern(object) => {
            let keys = object.properties.iter().filter_map(|it| Some(it.key.static_name()?.into_owned()));
            let rest = object.rest.iter().map(|rest| format!("...{}", spell(&rest.argument)));
            format!("{{{}}}", keys.chain(rest).collect::<Vec<_>>().join(","))
        }
        BindingPattern::ArrayPattern(list) => {
            format!("[{}]", list.elements.iter().flatten().map(spell).collect::<Vec<_>>().join(","))
        }
    }
}

fn names(params: &FormalParameters<'_>) -> Vec<String> {
    let rest = params.rest.iter().map(|it| format!("...{}", spell(&it.rest.argument)));
    params.items.iter().map(|it| spell(&it.pattern)).chain(rest).collect()
}

impl Writer<'_> {
    fn write(&mut self, at: u32, signature: &Signature) {
        let json = serde_json::to_string(signature).expect("all keys are strings");
        self.edits.insert(at, format!("/*fairvec{}*/", json.replace('*', "\\u002a")));
    }

    /// The comment goes inside the function's text, and before the comment of any function nested in it.
    fn write_function(&mut self, params: &FormalParameters<'_>, methods: Vec<String>) {
        let has_brackets = params.span.source_text(self.source).starts_with('(');
        let at = if has_brackets { params.span.start + 1 } else { params.span.end };
        self.write(at, &Signature { params: Some(names(params)), methods });
    }
}

impl<'a> Visit<'a> for Writer<'_> {
    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        let outer = self.methods.len();
        walk::walk_function(self, it, flags);
        // What a class's constructor assigns stays on the list for the class.
        let methods = if flags.is_constructor() { Vec::new() } else { self.methods.split_off(outer) };
        self.write_function(&it.params, methods);
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.write_function(&it.params, Vec::new());
        walk::walk_arrow_function_expression(self, it);
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        const KEYWORD_LEN: u32 = 5;
        let outer = self.methods.len();
        walk::walk_class(self, it);
        let params = it.body.body.iter().find_map(|element| match element {
            ClassElement::MethodDefinition(it) if it.kind.is_constructor() => Some(names(&it.value.params)),
            _ => None,
        });
        let signature = Signature { params, methods: self.methods.split_off(outer) };
        if it.span.source_text(self.source).starts_with("class") {
            self.write(it.span.start + KEYWORD_LEN, &signature);
        }
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        if !it.r#static && it.value.as_ref().is_some_and(Expression::is_function) {
            self.methods.extend(it.key.static_name().map(Into::into));
        }
        walk::walk_property_definition(self, it);
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        if let Some(member) = it.left.as_member_expression()
            && matches!(member.object(), Expression::ThisExpression(_))
            && it.right.is_function()
        {
            self.methods.extend(member.static_property_name().map(Into::into));
        }
        walk::walk_assignment_expression(self, it);
    }
}
