//! Rewrites `import` and `export` as calls to the host's loader, which is `__fairvec` in `modules.cjs`.
//!
//! An ES module becomes a generator. Up to its `yield` it declares its exports and takes a namespace object for
//! each import. The loader then runs those imports, and resumes the generator to run the module's own code.

use std::collections::BTreeSet;

use oxc_ast::ast::{
    ArrowFunctionExpression, AwaitExpression, Declaration, ExportDefaultDeclaration,
    ExportDefaultDeclarationKind, Expression, ForOfStatement, Function, IdentifierReference,
    ImportDeclarationSpecifier, ImportExpression, ImportMeta, ObjectProperty, Program, Statement,
};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{ScopeFlags, Scoping, SymbolId};
use oxc_span::{GetSpan, Span};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::json;

use super::edits::Edits;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Links {
    is_module: bool,
    has_exports: bool,
    /// Whether it has `await` at its top level.
    is_async: bool,
    /// Whether it has `import()` or `import.meta`, which a classic script cannot be given.
    needs_loader: bool,
    /// The static imports, in order.
    imports: Vec<Import>,
    /// What the static and the dynamic imports name.
    #[serde(skip)]
    pub specifiers: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Import {
    specifier: String,
    /// The exports that code uses by name. One that is only exported again may be a type, and need not exist.
    names: BTreeSet<String>,
    /// Whether this is `export * from`.
    exports_all: bool,
}

/// What to change in a file, and what to put around it.
pub struct Linking {
    pub edits: Edits,
    /// Statements that declare each import by its own name.
    pub aliases: String,
    head: String,
    tail: &'static str,
}

impl Linking {
    pub fn wrap(&self, code: &str) -> String {
        [&self.head, code, self.tail].concat()
    }
}

pub fn link(program: &Program<'_>, scoping: &Scoping) -> (Links, Linking) {
    let mut linker = Linker {
        scoping,
        links: Links::default(),
        edits: Edits::default(),
        bindings: FxHashMap::default(),
        exports: Vec::new(),
        depth: 0,
    };
    if let Some(hashbang) = &program.hashbang {
        linker.edits.replace(hashbang.span, "");
    }
    // An imported name can be used above its `import`, so those statements are read first.
    program.body.iter().for_each(|statement| linker.dependency(statement));
    program.body.iter().for_each(|statement| linker.statement(statement));
    let Linker { mut links, edits, bindings, exports, .. } = linker;
    links.has_exports |= !exports.is_empty();
    links.is_module =
        program.source_type.is_module() || links.is_async || links.has_exports || !links.imports.is_empty();

    let alias =
        |(&id, binding): (_, &Binding)| format!("const {}={};", scoping.symbol_name(id), binding.value());
    let aliases = bindings.iter().map(alias).collect();
    let (mut head, mut tail) = (String::new(), "");
    if links.is_module {
        let prefix = if links.is_async { "async " } else { "" };
        let getters: Vec<_> =
            exports.iter().map(|(name, value)| format!("[{}]:()=>{value}", json!(name))).collect();
        head = format!(
            "return {prefix}function*(){{\"use strict\";__fairvec.export({{{}}});",
            getters.join(",")
        );
        head.extend(
            (0..links.imports.len()).map(|nth| format!("const __fairvec{nth}=__fairvec.link({nth});")),
        );
        head += "yield;";
        tail = "\n}";
    }
    (links, Linking { edits, aliases, head, tail })
}

struct Linker<'s> {
    scoping: &'s Scoping,
    links: Links,
    edits: Edits,
    bindings: FxHashMap<SymbolId, Binding>,
    /// Each exported name, with the expression for its value.
    exports: Vec<(String, String)>,
    /// How many functions surround the node in hand.
    depth: usize,
}

/// What an imported name stands for.
struct Binding {
    /// The position of its statement among the imports.
    import: usize,
    /// `None` for the whole namespace.
    export: Option<String>,
}

impl Binding {
    /// The expression reads the namespace each time, so the name stays live.
    fn value(&self) -> String {
        let member = self.export.as_ref().map_or(String::new(), |name| format!("[{}]", json!(name)));
        format!("__fairvec{}{member}", self.import)
    }
}

impl Linker<'_> {
    /// Takes out a statement that names another module, and gives its position among the imports.
    fn add_import(&mut self, statement: Span, specifier: &str, exports_all: bool) -> usize {
        self.edits.replace(statement, ";");
        self.links.specifiers.push(specifier.into());
        self.links.imports.push(Import { specifier: specifier.into(), names: BTreeSet::new(), exports_all });
        self.links.imports.len() - 1
    }

    fn dependency(&mut self, statement: &Statement<'_>) {
        match statement {
            Statement::ImportDeclaration(it) => {
                let import = self.add_import(it.span, &it.source.value, false);
                for each in it.specifiers.iter().flatten() {
                    let export = match each {
                        ImportDeclarationSpecifier::ImportSpecifier(it) => {
                            Some(it.imported.name().to_string())
                        }
                        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".into()),
                        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                    };
                    self.bindings.insert(each.local().symbol_id(), Binding { import, export });
                }
            }
            Statement::ExportFromDeclaration(it) => {
                let import = self.add_import(it.span, &it.source.value, false);
                for each in &it.specifiers {
                    let binding = Binding { import, export: Some(each.local.name().to_string()) };
                    self.exports.push((each.exported.name().to_string(), binding.value()));
                }
            }
            Statement::ExportAllDeclaration(it) => {
                let import = self.add_import(it.span, &it.source.value, it.exported.is_none());
                let namespace = Binding { import, export: None }.value();
                self.links.has_exports = true;
                self.exports.extend(it.exported.as_ref().map(|name| (name.name().to_string(), namespace)));
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: &Statement<'_>) {
        match statement {
            Statement::ImportDeclaration(_)
            | Statement::ExportFromDeclaration(_)
            | Statement::ExportAllDeclaration(_) => {}
            Statement::ExportNamedDeclaration(it) => {
                self.edits.replace(it.span, ";");
                for each in &it.specifiers {
                    let local = each.local.name();
                    let imported =
                        self.bindings.iter().find(|(id, _)| self.scoping.symbol_name(**id) == local.as_str());
                    let value = imported.map_or(local.to_string(), |(_, binding)| binding.value());
                    self.exports.push((each.exported.name().to_string(), value));
                }
            }
            Statement::ExportDeclaration(it) => {
                self.edits.replace(Span::new(it.span.start, it.declaration.span().start), ";");
                let names: Vec<_> = match &it.declaration {
                    Declaration::VariableDeclaration(variables) => variables
                        .declarations
                        .iter()
                        .flat_map(|each| each.id.get_binding_identifiers())
                        .collect(),
                    other => other.id().into_iter().collect(),
                };
                self.exports.extend(names.iter().map(|id| (id.name.to_string(), id.name.to_string())));
                self.visit_declaration(&it.declaration);
            }
            Statement::ExportDefaultDeclaration(it) => self.export_default(it),
            // Svelte runs a `$:` statement only once a component has its props, so here it may well fail.
            Statement::LabeledStatement(it) if it.label.name == "$" => {
                self.edits.insert(it.span.start, "try{");
                self.visit_statement(statement);
                self.edits.insert(it.span.end, "}catch{}");
            }
            _ => self.visit_statement(statement),
        }
    }

    fn export_default(&mut self, it: &ExportDefaultDeclaration<'_>) {
        let id = match &it.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
            _ => None,
        };
        let keywords = Span::new(it.span.start, it.declaration.span().start);
        self.edits.replace(keywords, if id.is_some() { ";" } else { ";const __fairvecDefault=" });
        self.exports.push(("default".into(), id.map_or("__fairvecDefault".into(), |id| id.name.to_string())));
        self.visit_export_default_declaration_kind(&it.declaration);
        self.edits.insert(it.span.end, ";");
    }

    /// If the name is an import, notes that it is used and gives the expression for it.
    fn use_import(&mut self, name: &IdentifierReference<'_>) -> Option<String> {
        let binding = self.bindings.get(&self.scoping.get_reference(name.reference_id()).symbol_id()?)?;
        self.links.imports[binding.import].names.extend(binding.export.clone());
        Some(binding.value())
    }
}

impl<'a> Visit<'a> for Linker<'_> {
    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        if let Some(value) = self.use_import(it) {
            self.edits.replace(it.span, value);
        }
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        match &it.value {
            Expression::Identifier(name) if it.shorthand => {
                if let Some(value) = self.use_import(name) {
                    self.edits.insert(it.span.end, format!(":{value}"));
                }
            }
            _ => walk::walk_object_property(self, it),
        }
    }

    fn visit_import_meta(&mut self, it: &ImportMeta) {
        self.links.needs_loader = true;
        self.edits.replace(it.span, "__fairvec.meta");
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        self.links.needs_loader = true;
        self.edits.insert(it.span.start, "__fairvec.");
        if let Expression::StringLiteral(specifier) = &it.source {
            self.links.specifiers.push(specifier.value.to_string());
        }
        walk::walk_import_expression(self, it);
    }

    fn visit_await_expression(&mut self, it: &AwaitExpression<'a>) {
        self.links.is_async |= self.depth == 0;
        walk::walk_await_expression(self, it);
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        self.links.is_async |= it.r#await && self.depth == 0;
        walk::walk_for_of_statement(self, it);
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        self.depth += 1;
        walk::walk_function(self, it, flags);
        self.depth -= 1;
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.depth += 1;
        walk::walk_arrow_function_expression(self, it);
        self.depth -= 1;
    }
}
