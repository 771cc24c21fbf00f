//! Prints TypeScript, JSX and syntax that Node 20 lacks as plain JavaScript. `helpers.cjs` has what that calls.

use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Decorator, Program, VariableDeclaration};
use oxc_ast_visit::{Visit, walk};
use oxc_codegen::Codegen;
use oxc_diagnostics::Diagnostics;
use oxc_resolver::TsConfig;
use oxc_semantic::SemanticBuilder;
use oxc_transformer::{HelperLoaderMode, JsxRuntime, TransformOptions, Transformer};

pub fn lower<'a>(
    allocator: &'a Allocator,
    file: &Path,
    mut program: Program<'a>,
    tsconfig: Option<&TsConfig>,
) -> (String, Diagnostics) {
    let config = tsconfig.map(|it| &it.compiler_options);
    let target = config.and_then(|it| it.target.as_deref()).unwrap_or_default().to_lowercase();
    let is_modern = target == "esnext" || (target.len() == "es2022".len() && target.as_str() >= "es2022");
    let defines_fields = config.and_then(|it| it.use_define_for_class_fields).unwrap_or(is_modern);

    let mut options = TransformOptions::default();
    options.assumptions.set_public_class_fields = !defines_fields;
    options.typescript.remove_class_fields_without_initializer = !defines_fields;
    // The host calls standard decorators from the code that is written for experimental ones.
    options.decorator.legacy = true;
    options.env.es2026.explicit_resource_management = true;
    options.helper_loader.mode = HelperLoaderMode::External;
    // Nothing is ever rendered, so elements need no framework.
    options.jsx.runtime = JsxRuntime::Classic;
    options.jsx.pragma = Some("__fairvecElement".into());
    options.jsx.pragma_frag = Some("__fairvecElement".into());
    options.jsx.throw_if_namespace = false;

    let scoping = SemanticBuilder::new().with_enum_eval(true).build(&program).semantic.into_scoping();
    let lowered = Transformer::new(allocator, file, &options).build_with_scoping(scoping, &mut program);
    (Codegen::new().build(&program).code, lowered.diagnostics)
}

/// Whether JavaScript without JSX runs as it is, which it does unless it has a decorator or a `using`.
pub fn is_plain(program: &Program<'_>) -> bool {
    struct IsPlain(bool);
    impl<'a> Visit<'a> for IsPlain {
        fn visit_decorator(&mut self, _: &Decorator<'a>) {
            self.0 = false;
        }

        fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
            self.0 &= !it.kind.is_using();
            walk::walk_variable_declaration(self, it);
        }
    }
    let mut verdict = IsPlain(true);
    verdict.visit_program(program);
    verdict.0
}
