//! Constraints: CEL expressions that must be true for a call to go ahead.

mod references;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::{Context, Env, Program, Value};
use firewall_base::error::Result;
use firewall_base::suggest::suggest;
use firewall_wire::json::Json;
use firewall_wire::method::Kind;
use firewall_wire::yaml::Node;

use self::references::References;
use crate::request::Request;

const MAX_SOURCE_BYTES: usize = 16 << 10;
const VARIABLES: &[&str] =
    &["args", "context", "tool", "prompt", "resource", "server", "agent", "tenant", "environment"];
const TYPE_NAMES: &[&str] =
    &["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"];

static STANDARD_LIBRARY: LazyLock<Arc<Env>> = LazyLock::new(|| Arc::new(Env::stdlib()));

pub struct Constraint {
    source: String,
    program: Program,
    references: References,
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
        let references = References::of(program.expression());
        let known = |name: &str| {
            VARIABLES.contains(&name) || TYPE_NAMES.contains(&name) || name.starts_with('@')
        };
        if let Some(name) = references.free_variables().find(|name| !known(name)) {
            return Err(node
                .error(format_args!("unknown name `{name}` in a constraint"))
                .hint(suggest(name, VARIABLES)));
        }
        Ok(Self { source, program, references })
    }

    /// The error says what was required. CEL's own errors quote values, so they are left out.
    pub fn check(&self, bindings: &Bindings) -> std::result::Result<(), String> {
        let arguments = bindings.request.call.arguments();
        let problem = if let Some(objection) = self.references.objection(arguments) {
            objection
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

impl<'a> Bindings<'a> {
    pub fn new(request: Request<'a>) -> Self {
        Self { request, context: OnceCell::new() }
    }

    fn context(&self) -> &Context<'static, 'static> {
        self.context.get_or_init(|| {
            let Request { caller, call_context, call, .. } = self.request;
            let mut context = Context::with_env(Arc::clone(&STANDARD_LIBRARY));
            context.add_variable_from_value("args", to_cel(call.arguments()));
            context.add_variable_from_value("context", to_cel(call_context.values()));
            if let Some(server) = call_context.server() {
                context.add_variable_from_value("server", server);
            }
            for kind in Kind::ALL {
                let name = if kind == call.kind() { call.name() } else { "" };
                context.add_variable_from_value(kind.word(), name);
            }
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
