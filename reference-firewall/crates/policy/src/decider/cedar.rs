//! Evaluates a file of Cedar policies.

use cedar_policy::{
    Authorizer, Context, Decision, Entities, EntityId, EntityUid, PolicySet, RestrictedExpression,
};
use firewall_base::error::Result;
use firewall_wire::json::Json;
use firewall_wire::method::Kind;
use firewall_wire::yaml::Node;

use super::{Failure, Files};
use crate::request::Request;

const KEYS: [&str; 2] = ["cedar", "entities"];

pub struct Cedar {
    policies: PolicySet,
    entities: Entities,
}

impl Cedar {
    pub(super) fn load(node: &Node, files: &mut Files) -> Result<Self> {
        let fields = node.fields(&KEYS)?;
        let named = fields.require("cedar")?;
        let policies = files.read(named)?.parse().map_err(|error| {
            named
                .error(format_args!("invalid Cedar: {error}"))
                .hint("`cedar check-parse` shows where")
        })?;
        let entities = fields.get("entities").map(|named| {
            Entities::from_json_str(&files.read(named)?, None)
                .map_err(|error| named.error(format_args!("invalid Cedar entities: {error}")))
        });
        Ok(Self { policies, entities: entities.transpose()?.unwrap_or_else(Entities::empty) })
    }

    pub fn allows(&self, request: Request) -> std::result::Result<bool, Failure> {
        let request = translated(request).ok_or("cannot be given this call")?;
        let response = Authorizer::new().is_authorized(&request, &self.policies, &self.entities);
        // Cedar itself skips a policy that fails, even one that forbids.
        if response.diagnostics().errors().next().is_some() {
            return Err(
                "could not evaluate a policy; an argument may be missing or of the wrong type",
            );
        }
        Ok(response.decision() == Decision::Allow)
    }
}

fn translated(
    Request { caller, call_context, call, .. }: Request,
) -> Option<cedar_policy::Request> {
    let entity = |kind: &str, id: &str| {
        Some(EntityUid::from_type_name_and_id(kind.parse().ok()?, EntityId::new(id)))
    };
    let (action, kind) = match call.kind() {
        Kind::Tool => ("call_tool", "Tool"),
        Kind::Prompt => ("get_prompt", "Prompt"),
        Kind::Resource => ("read_resource", "Resource"),
    };
    let text = |text: &str| RestrictedExpression::new_string(text.to_owned());
    let members = [
        ("tenant", text(&caller.tenant)),
        ("environment", text(&caller.environment)),
        ("context", value(call_context.values())?),
        ("args", value(call.arguments())?),
    ];
    let members = members.into_iter().chain(call_context.server().map(|it| ("server", text(it))));
    let context = Context::from_pairs(members.map(|(key, it)| (key.to_owned(), it))).ok()?;
    let (principal, resource) = (entity("Agent", &caller.agent)?, entity(kind, call.name())?);
    cedar_policy::Request::new(principal, entity("Action", action)?, resource, context, None).ok()
}

/// It is built value by value, since Cedar's own JSON form would let an argument pose as an entity.
/// Cedar has no null, and only whole numbers of 64 bits: any other number becomes its text.
fn value(json: &Json) -> Option<RestrictedExpression> {
    let is_given = |json: &&Json| **json != Json::Null;
    Some(match json {
        Json::Null => RestrictedExpression::new_record([]).ok()?,
        Json::Bool(truth) => RestrictedExpression::new_bool(*truth),
        Json::String(text) => RestrictedExpression::new_string(text.clone()),
        Json::Number(number) => match number.to_i128().and_then(|it| it.try_into().ok()) {
            Some(whole) => RestrictedExpression::new_long(whole),
            None => RestrictedExpression::new_string(number.to_string()),
        },
        Json::Array(items) => RestrictedExpression::new_set(
            items.iter().filter(is_given).map(value).collect::<Option<Vec<_>>>()?,
        ),
        Json::Object(members) => {
            let given = members.iter().filter(|(_, member)| is_given(member));
            let members = given.map(|(key, member)| Some((key.clone(), value(member)?)));
            RestrictedExpression::new_record(members.collect::<Option<Vec<_>>>()?).ok()?
        }
    })
}
