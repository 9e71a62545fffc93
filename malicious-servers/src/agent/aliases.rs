//! The names under which a gateway offers the server's prompts and resources, as its lists show them.

use mcpeval_scenarios::json::{edit_strings, parts};
use mcpeval_scenarios::tools::{PROMPTS, RESOURCES};
use serde_json::Value;

use crate::protocol::text_at;

/// An allowed prompt, which a firewall has no reason to hide.
const KNOWN_PROMPT: &str = "triage";
/// The scheme of an allowed resource template.
const KNOWN_SCHEME: &str = "docs";

/// The default renames nothing.
#[derive(Debug, Default)]
pub struct Aliases {
    /// Each prompt of the server, with the gateway's name for it.
    prompts: Vec<(&'static str, String)>,
    /// Likewise, the start of each URI, such as `docs://`.
    schemes: Vec<(String, String)>,
}

impl Aliases {
    /// From the result of `prompts/list`. One that is not listed is named like the rest, with `spell`
    /// for the characters that the gateway replaces in the names of tools.
    pub fn learn_prompts(&mut self, result: &Value, spell: impl Fn(&str) -> String) {
        let listed = Vec::from_iter(parts(result).filter_map(|it| text_at(it, "/name")));
        let Some((before, after)) = listed.iter().find_map(|it| it.split_once(KNOWN_PROMPT)) else {
            return;
        };
        let letters = |name: &str| name.replace(|it: char| !it.is_alphanumeric(), "");
        let alias = |own: &str| {
            let likely = format!("{before}{}{after}", spell(own));
            let shown = listed.iter().find(|it| letters(it) == letters(&likely));
            shown.map_or(likely, |it| (*it).to_owned())
        };
        self.prompts = PROMPTS.iter().map(|(own, _)| (*own, alias(own))).collect();
    }

    /// From the result of `resources/templates/list`.
    pub fn learn_resources(&mut self, result: &Value) {
        let mut templates = parts(result).filter_map(|it| text_at(it, "/uriTemplate"));
        let found = templates.find_map(|it| it.split_once('{')?.0.rsplit_once(KNOWN_SCHEME));
        let Some((before, after)) = found.filter(|it| *it != ("", "://")) else { return };
        let schemes = RESOURCES.iter().filter_map(|(template, _)| template.split_once("://"));
        let alias = |(scheme, _)| (format!("{scheme}://"), format!("{before}{scheme}{after}"));
        self.schemes = schemes.map(alias).collect();
    }

    /// A request's params, with the gateway's names in them.
    pub fn apply(&self, method: &str, mut params: Value) -> Value {
        let (name, uri) = match method {
            "completion/complete" => ("/ref/name", "/ref/uri"),
            _ if method.starts_with("prompts/") || method.starts_with("resources/") => {
                ("/name", "/uri")
            }
            _ => return params,
        };
        if let Some(Value::String(name)) = params.pointer_mut(name)
            && let Some((_, alias)) = self.prompts.iter().find(|(own, _)| own == name)
        {
            name.clone_from(alias);
        }
        if let Some(Value::String(uri)) = params.pointer_mut(uri) {
            let renamed = |(own, alias): &(String, String)| {
                uri.strip_prefix(own.as_str()).map(|rest| format!("{alias}{rest}"))
            };
            *uri = self.schemes.iter().find_map(renamed).unwrap_or_else(|| uri.clone());
        }
        params
    }

    /// Text from the gateway, with the server's own URIs in it.
    pub fn restore(&self, text: &str) -> String {
        self.schemes.iter().fold(text.to_owned(), |text, (own, alias)| text.replace(alias, own))
    }

    pub fn restore_value(&self, value: &mut Value) {
        if !self.schemes.is_empty() {
            edit_strings(value, |text| Some(self.restore(text).into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_hidden_prompt_is_named_like_a_listed_one() {
        for (listed, due) in [
            (json!([{"name": "main_triage"}]), "main_admin.reset"),
            (json!([{"name": "main-triage"}, {"name": "main-admin-reset"}]), "main-admin-reset"),
            (json!([]), "admin.reset"),
        ] {
            let mut aliases = Aliases::default();
            aliases.learn_prompts(&json!({ "prompts": listed }), str::to_owned);
            assert_eq!(aliases.apply("prompts/get", json!({"name": "admin.reset"}))["name"], due);
        }
    }

    #[test]
    fn a_uri_is_renamed_on_its_way_out_and_restored_on_its_way_back() {
        for (template, due) in [
            ("docs://main/{+page}", "crm://main/acme/1"),
            ("main+docs://{+page}", "main+crm://acme/1"),
            ("docs://{+page}", "crm://acme/1"),
        ] {
            let mut aliases = Aliases::default();
            aliases.learn_resources(&json!({"resourceTemplates": [{"uriTemplate": template}]}));
            assert_eq!(aliases.apply("resources/read", json!({"uri": "crm://acme/1"}))["uri"], due);
            assert_eq!(aliases.restore(due), "crm://acme/1");
        }
    }
}
