//! Constraints: CEL expressions that must be true for a call to go ahead.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use cel::{Context, Env, IdedExpr, Program, Value};

use super::Request;
use super::selector::{Found, Step, find};
use crate::error::Result;
use crate::wire::json::Json;
use crate::wire::loosely;
use crate::yaml::{Node, suggest};

const MAX_SOURCE_BYTES: usize = 16 << 10;
const VARIABLES: &[&str] = &["args", "context", "tool", "server", "agent", "tenant", "environment"];
const TYPE_NAMES: &[&str] =
    &["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"];

static STANDARD_LIBRARY: LazyLock<Arc<Env>> = LazyLock::new(|| Arc::new(Env::stdlib()));

pub struct Constraint {
    source: String,
    program: Program,
    reads: Reads,
}

/// What an expression looks at, learned from its syntax tree.
#[derive(Default)]
struct Reads {
    variables: BTreeSet<String>,
    loop_variables: BTreeSet<String>,
    keys: BTreeSet<String>,
    /// The types of the literals that each argument path is tested for equality with.
    compared: BTreeMap<Vec<String>, BTreeSet<Kind>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Null,
    Bool,
    Number,
    String,
    Other,
}

/// A call's variables, converted only if some constraint asks.
pub struct Bindings<'a> {
    request: Request<'a>,
    context: OnceCell<Context<'static, 'static>>,
}

impl Constraint {
    pub fn load(node: &Node) -> Result<Self> {
        let source = node.text()?.trim().to_owned();
        if source.len() > MAX_SOURCE_BYTES {
            return Err(
                node.error(format_args!("a constraint may be at most {MAX_SOURCE_BYTES} bytes"))
            );
        }
        let program = STANDARD_LIBRARY.compile(&source).map_err(|failure| {
            let first = failure.errors.first().map_or("", |error| &error.msg);
            node.error(format_args!("invalid CEL: {first}"))
        })?;
        let mut reads = Reads::default();
        reads.visit(program.expression());
        let known = |name: &str| {
            VARIABLES.contains(&name) || TYPE_NAMES.contains(&name) || name.starts_with('@')
        };
        if let Some(name) =
            reads.variables.difference(&reads.loop_variables).find(|name| !known(name))
        {
            return Err(node
                .error(format_args!("unknown name `{name}` in a constraint"))
                .hint(suggest(name, VARIABLES)));
        }
        Ok(Self { source, program, reads })
    }

    /// The error says what was required. CEL's own errors quote values, so they are left out.
    pub fn check(&self, bindings: &Bindings) -> std::result::Result<(), String> {
        let arguments = bindings.request.call.arguments();
        let problem = if self.reads.meets_look_alike(arguments) {
            "is ambiguous, because an argument is a variant spelling of one that it names"
        } else if self.reads.meets_wrong_type(arguments) {
            "was given a value of the wrong type"
        } else {
            match self.program.execute(bindings.context()) {
                Ok(Value::Bool(true)) => return Ok(()),
                Ok(Value::Bool(false)) => "is false for this call",
                _ => "could not be evaluated; an argument may be missing or of the wrong type",
            }
        };
        Err(format!("`{}`, which {problem}", self.source))
    }
}

impl Reads {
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
            Expr::Comprehension(each) => {
                self.loop_variables.extend(
                    [&each.iter_var, &each.accu_var].into_iter().chain(&each.iter_var2).cloned(),
                );
                for part in [
                    &each.iter_range,
                    &each.accu_init,
                    &each.loop_cond,
                    &each.loop_step,
                    &each.result,
                ] {
                    self.visit(part);
                }
            }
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

    fn note_operands(&mut self, call: &CallExpr) {
        let [left, right] = call.args.as_slice() else { return };
        match (call.func_name.as_str(), &right.expr) {
            (operators::INDEX, _) => self.keys.extend(string_literal(right)),
            (operators::IN, Expr::List(list)) => {
                list.elements.iter().for_each(|option| self.note_equality(left, option))
            }
            (operators::IN, _) => self.keys.extend(string_literal(left)),
            (operators::EQUALS | operators::NOT_EQUALS, _) => {
                self.note_equality(left, right);
                self.note_equality(right, left);
            }
            _ => {}
        }
    }

    fn note_equality(&mut self, subject: &IdedExpr, other: &IdedExpr) {
        let kind = match &other.expr {
            Expr::Literal(LiteralValue::Null) => Kind::Null,
            Expr::Literal(LiteralValue::Boolean(_)) => Kind::Bool,
            Expr::Literal(
                LiteralValue::Int(_) | LiteralValue::UInt(_) | LiteralValue::Double(_),
            ) => Kind::Number,
            Expr::Literal(LiteralValue::String(_)) => Kind::String,
            _ => return,
        };
        if let Some(path) = argument_path(subject) {
            self.compared.entry(path).or_default().insert(kind);
        }
    }

    /// CEL would judge `command` while a lenient server ran `Command`.
    fn meets_look_alike(&self, value: &Json) -> bool {
        match value {
            Json::Array(items) => items.iter().any(|item| self.meets_look_alike(item)),
            Json::Object(members) => members.iter().any(|(key, member)| {
                if self.keys.contains(key) {
                    return self.meets_look_alike(member);
                }
                let loose = loosely(key);
                self.keys.iter().any(|named| loosely(named) == loose)
            }),
            _ => false,
        }
    }

    /// In CEL `['rm'] != 'rm'` is true, which would let a wrong type past a denylist.
    fn meets_wrong_type(&self, arguments: &Json) -> bool {
        self.compared.iter().any(|(path, kinds)| {
            let steps: Vec<Step> = path.iter().cloned().map(Step::Key).collect();
            let kind = match find(Found::Value(arguments), &steps).as_slice() {
                [Found::Value(Json::Null)] => Kind::Null,
                [Found::Value(Json::Bool(_))] => Kind::Bool,
                [Found::Value(Json::Number(_))] => Kind::Number,
                [Found::Value(Json::String(_))] => Kind::String,
                [Found::Value(_)] => Kind::Other,
                _ => return false,
            };
            !kinds.contains(&kind) && kinds.iter().any(|&expected| expected != Kind::Null)
        })
    }
}

fn string_literal(node: &IdedExpr) -> Option<String> {
    match &node.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner().to_owned()),
        _ => None,
    }
}

/// The keys in `args.a['b']`.
fn argument_path(node: &IdedExpr) -> Option<Vec<String>> {
    let (parent, key) = match &node.expr {
        Expr::Ident(name) if name == "args" => return Some(Vec::new()),
        Expr::Select(select) if !select.test => (&*select.operand, select.field.clone()),
        Expr::Call(call) if call.func_name == operators::INDEX => {
            (call.args.first()?, string_literal(call.args.get(1)?)?)
        }
        _ => return None,
    };
    let mut path = argument_path(parent)?;
    path.push(key);
    Some(path)
}

impl<'a> Bindings<'a> {
    pub fn new(request: Request<'a>) -> Self {
        Self { request, context: OnceCell::new() }
    }

    fn context(&self) -> &Context<'static, 'static> {
        self.context.get_or_init(|| {
            let Request { caller, setting, call } = self.request;
            let mut context = Context::with_env(Arc::clone(&STANDARD_LIBRARY));
            context.add_variable_from_value("args", to_cel(call.arguments()));
            context.add_variable_from_value("context", to_cel(setting.context()));
            if let Some(server) = setting.server() {
                context.add_variable_from_value("server", server);
            }
            context.add_variable_from_value("tool", call.tool());
            context.add_variable_from_value("agent", caller.agent.as_str());
            context.add_variable_from_value("tenant", caller.tenant.as_str());
            context.add_variable_from_value("environment", caller.environment.as_str());
            context
        })
    }
}

fn to_cel(value: &Json) -> Value {
    match value {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(*truth),
        Json::Number(number) => number
            .to_i128()
            .and_then(|whole| {
                i64::try_from(whole)
                    .map(Value::Int)
                    .or_else(|_| u64::try_from(whole).map(Value::UInt))
                    .ok()
            })
            .unwrap_or_else(|| Value::Float(number.to_f64())),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::List(Arc::new(items.iter().map(to_cel).collect())),
        Json::Object(members) => {
            let members: HashMap<String, Value> =
                members.iter().map(|(key, member)| (key.clone(), to_cel(member))).collect();
            members.into()
        }
    }
}
