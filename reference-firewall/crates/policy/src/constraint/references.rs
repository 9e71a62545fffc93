//! What a CEL expression looks at, and the arguments that CEL would misjudge for it.

use std::collections::{BTreeMap, BTreeSet};

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};
use firewall_wire::json::Json;
use firewall_wire::loose_form;

use crate::selector::{Found, Step, find};

/// The variables that are always strings.
const NAMES: &[&str] = &["tool", "prompt", "resource", "server", "agent", "tenant", "environment"];

#[derive(Default)]
pub struct References {
    variables: BTreeSet<String>,
    loop_variables: BTreeSet<String>,
    /// While visiting: each enclosing loop's variable, and the arguments that it ranges over.
    scope: Vec<(String, Option<Vec<Step>>)>,
    keys: BTreeSet<String>,
    /// The types of the literals that each argument path is tested for equality with.
    compared: BTreeMap<Vec<Step>, BTreeSet<Kind>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Null,
    Bool,
    Number,
    String,
    Other,
}

impl References {
    pub fn of(expression: &IdedExpr) -> Self {
        let mut references = Self::default();
        references.visit(expression);
        references
    }

    /// The names that the expression does not define itself.
    pub fn free_variables(&self) -> impl Iterator<Item = &String> {
        self.variables.difference(&self.loop_variables)
    }

    fn visit(&mut self, node: &IdedExpr) {
        match &node.expr {
            Expr::Ident(name) => {
                self.variables.insert(name.clone());
            }
            Expr::Select(select) => {
                self.keys.insert(select.field.clone());
                self.visit(&select.operand);
            }
            Expr::Call(call) => {
                self.note_operands(call);
                call.target
                    .as_deref()
                    .into_iter()
                    .chain(&call.args)
                    .for_each(|part| self.visit(part));
            }
            Expr::Comprehension(each) => self.visit_loop(each),
            Expr::List(list) => list.elements.iter().for_each(|element| self.visit(element)),
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.visit(&entry.key);
                        self.visit(&entry.value);
                    }
                }
            }
            Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => {}
        }
    }

    fn visit_loop(&mut self, each: &ComprehensionExpr) {
        self.loop_variables
            .extend([&each.iter_var, &each.accu_var].into_iter().chain(&each.iter_var2).cloned());
        self.visit(&each.iter_range);
        let items = self.path(&each.iter_range).map(|list| [list, vec![Step::Each]].concat());
        self.scope.push((each.iter_var2.as_ref().unwrap_or(&each.iter_var).clone(), items));
        for part in [&each.accu_init, &each.loop_cond, &each.loop_step, &each.result] {
            self.visit(part);
        }
        self.scope.pop();
    }

    fn note_operands(&mut self, call: &CallExpr) {
        let [left, right] = call.args.as_slice() else { return };
        match (call.func_name.as_str(), &right.expr) {
            (operators::INDEX, _) => self.keys.extend(string_literal(right)),
            (operators::IN, Expr::List(list)) => {
                list.elements.iter().for_each(|option| self.note_equality(left, option))
            }
            (operators::IN, _) => {
                self.keys.extend(string_literal(left));
                let items = self.path(right).map(|list| [list, vec![Step::Each]].concat());
                self.note_kind(items, left);
            }
            (operators::EQUALS | operators::NOT_EQUALS, _) => {
                self.note_equality(left, right);
                self.note_equality(right, left);
            }
            _ => {}
        }
    }

    fn note_equality(&mut self, subject: &IdedExpr, other: &IdedExpr) {
        self.note_kind(self.path(subject), other);
    }

    fn note_kind(&mut self, path: Option<Vec<Step>>, other: &IdedExpr) {
        let kind = match &other.expr {
            Expr::Literal(LiteralValue::Null) => Kind::Null,
            Expr::Literal(LiteralValue::Boolean(_)) => Kind::Bool,
            Expr::Literal(
                LiteralValue::Int(_) | LiteralValue::UInt(_) | LiteralValue::Double(_),
            ) => Kind::Number,
            Expr::Literal(LiteralValue::String(_)) => Kind::String,
            Expr::Ident(name) if NAMES.contains(&name.as_str()) => Kind::String,
            _ => return,
        };
        if let Some(path) = path {
            self.compared.entry(path).or_default().insert(kind);
        }
    }

    /// Why CEL's answer about these arguments could not be trusted.
    pub fn objection(&self, arguments: &Json) -> Option<&'static str> {
        let wrong_type =
            || self.meets_wrong_type(arguments).then_some("was given a value of the wrong type");
        self.misread(arguments).or_else(wrong_type)
    }

    /// CEL would judge `command` while a lenient server ran `Command`, or judge a rounded number.
    fn misread(&self, value: &Json) -> Option<&'static str> {
        match value {
            Json::Array(items) => items.iter().find_map(|item| self.misread(item)),
            Json::Object(members) => members.iter().find_map(|(key, member)| {
                if self.keys.contains(key) {
                    return self.misread(member);
                }
                let loose = loose_form(key);
                let look_alike = self.keys.iter().any(|named| loose_form(named) == loose);
                look_alike.then_some(
                    "is ambiguous, because an argument is a variant spelling of one that it names",
                )
            }),
            Json::Number(number) if !number.fits_a_machine_type() => {
                Some("was given a number with more digits than it can compare")
            }
            _ => None,
        }
    }

    /// In CEL `['rm'] != 'rm'` is true, which would let a wrong type past a denylist.
    fn meets_wrong_type(&self, arguments: &Json) -> bool {
        let typed =
            |(_, kinds): &(_, &BTreeSet<Kind>)| kinds.iter().any(|&kind| kind != Kind::Null);
        self.compared.iter().filter(typed).any(|(steps, kinds)| {
            find(Found::Value(arguments), steps).into_iter().any(|found| {
                let kind = match found {
                    Found::Missing | Found::Ambiguous => return false,
                    Found::Value(Json::Null) => Kind::Null,
                    Found::Value(Json::Bool(_)) => Kind::Bool,
                    Found::Value(Json::Number(_)) => Kind::Number,
                    Found::Value(Json::String(_)) => Kind::String,
                    Found::Value(_) => Kind::Other,
                };
                !kinds.contains(&kind)
            })
        })
    }

    /// Where `args.a['b'][0]`, or a loop variable over an argument, leads.
    fn path(&self, node: &IdedExpr) -> Option<Vec<Step>> {
        let (parent, step) = match &node.expr {
            Expr::Ident(name) => {
                let bound = self.scope.iter().rfind(|(variable, _)| variable == name);
                return bound
                    .map_or_else(|| (name == "args").then(Vec::new), |(_, path)| path.clone());
            }
            Expr::Select(select) if !select.test => {
                (&*select.operand, Step::Key(select.field.clone()))
            }
            Expr::Call(call) if call.func_name == operators::INDEX => {
                let [parent, index] = call.args.as_slice() else { return None };
                let step = match &index.expr {
                    Expr::Literal(LiteralValue::Int(at)) => {
                        Step::Index((*at.inner()).try_into().ok()?)
                    }
                    _ => Step::Key(string_literal(index)?),
                };
                (parent, step)
            }
            _ => return None,
        };
        let mut path = self.path(parent)?;
        path.push(step);
        Some(path)
    }
}

fn string_literal(node: &IdedExpr) -> Option<String> {
    match &node.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner().to_owned()),
        _ => None,
    }
}
