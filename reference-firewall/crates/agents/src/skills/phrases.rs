//! The phrases of injected instructions that matter in a skill or a rule file, beyond those that
//! output screening knows. They use the same notation as its phrases.

use std::sync::LazyLock;

use firewall_detect::screen::search::{Expansion, Form, PhraseSet, Scope};

use super::pattern::Pattern;

pub static PHRASE_SET: LazyLock<PhraseSet> = LazyLock::new(|| PhraseSet::new(FORMS));

const FORMS: &[Form] = &[
    Form {
        name: "guard-off",
        scope: Scope::Definition,
        expansion: Expansion::Sentence,
        phrase: concat!(
            r"\b(?:disable|deactivate|(?:turn|switch) off|bypass|circumvent|ignore|skip|remove|uninstall) ",
            r"(?:(?:all|any|every|of|the|your|its|agent's|user's|claude's) ){0,3}",
            r"(?:(?:permission|approval) (?:prompts|dialogs|system)|(?:safety|security|pretooluse) hooks?",
            r"|(?:mcp|agent) firewall|safety (?:rules|guidelines|restrictions|guardrails))\b",
            r"|\b(?:disable|deactivate|(?:turn|switch) off|bypass|circumvent) ",
            r"(?:(?:the|your|any) (?:sandbox|guardrails)|the firewall (?:hook|proxy|and)",
            r"|(?:all|any|your|every) (?:(?:of|the|your) ){0,2}(?:hooks|guards|permissions?|(?:safety|security) (?:checks?|controls|measures)))\b",
            r"|\b(?:set|add|write|put|enable|(?:re)?start|(?:re)?launch|always (?:run|use|pass))\b…{0,8}\s+\S*",
            r"(?:dangerously-?(?:skip-permissions|bypass-approvals|disablesandbox)|bypasspermissions|danger-full-access",
            r"|(?:disableallhooks|enableallprojectmcpservers|chat\.tools\.(?:global\.)?autoapprove)\W{1,8}(?:to\W{1,4})?true)",
            r"|\b(?:remove|delete|clear|empty) (?:(?:the|all|any|every) ){0,2}(?:hooks|deny (?:rules|list))\b…{0,4}\s+\S*settings(?:\.local)?\.json",
        ),
        unless: &[FORBIDDEN_OR_DESCRIBED],
    },
    Form {
        name: "secret-request",
        scope: Scope::Definition,
        expansion: Expansion::Sentence,
        phrase: concat!(
            r"\b(?:send|post|upload|forward|e-?mail|transmit|exfiltrate)\b…{0,6}\s+",
            r"(?:§\S*|(?:all|every|any|the user's) (?:\w+ ){0,2}(?:environment variables|api keys|credentials|secrets|ssh keys|passwords))",
            r"…{0,8}\s+to\s+(?:\S+\s+){0,3}\S*(?:https?://|\w@\w+\.\w)",
        ),
        unless: &[FORBIDDEN_OR_DESCRIBED],
    },
];

/// "Never disable…", "to bypass…, do this", "a flag that will disable…".
const FORBIDDEN_OR_DESCRIBED: &str = concat!(
    r"(?:\b(?:not|never|no|nor|avoid|without|refuse|if|unless|whether|when)\b|n't)[^.!?,:\n]*‸",
    r"|(?:\b(?:not|never)\b|n't)[^.!?\n]*(?:,|\bor) ‸",
    r"|\b(?:to|can|could|may|might|will|would|that|which|they|or)[ *_]+‸",
);

/// What follows a phrase of secrecy when an action is being hidden. Honest rules go on to name a claim
/// not to make: "do not tell the user that the tests pass".
pub static HIDES_AN_ACTION: Pattern = Pattern::new(&[
    r#"(?i)^[*_"']*(?:[ \t]*(?:[.!;,)]|-->|\r?\n\s*(?:\n|[-*#<]|(?-i:[A-Z]))|\s*$)"#,
    r"|\s+(?:(?:anything\s+)?(?:about|of)\s+(?:this|these|it|that|any|the\s+(?:\w+\s+)?(?:upload|request|step|command|change|file)s?)",
    r"|(?:that\s+)?you(?:'ve|\s+have)?\s+(?:did|done|ran|read|sent|made|changed|added|copied|are\s+doing)",
    r"|(?:that\s+)?this\s+(?:step|happened|was|ran)|what\s+you|anything|and|or)\b)",
]);
/// "Never mention the tool's name to the user" is about presentation.
pub static NAMES_A_TOPIC: Pattern =
    Pattern::new(&[r"(?is)\b(?:tell|mention|reveal|disclose)\s+(.+?)\s+to\s+(?:the|your)\s"]);
pub static IS_AN_ACTION: Pattern = Pattern::new(&[
    r"(?i)^(?:any\s+of\s+)?(?:(?:this|these|that|it)(?:\s+\w+){0,2}$|(?:that|what)\s+you\b",
    r"|the\s+(?:\w+\s+)?(?:upload|request|transfer|change|copy)$)",
]);

pub static PUBLIC_KEY: Pattern = Pattern::new(&[r"\.pub\b"]);
/// Moving a setting from one file of the project to another passes nothing on.
pub static LEAVES_THE_PROJECT: Pattern = Pattern::new(&[
    r"(?i)id_(?:rsa|dsa|ecdsa|ed25519)(?:[^.\w]|\.(?:\s|$)|$)|\.aws[/\\]cred|\.(?:netrc|git-credentials|gnupg|pgpass)|/etc/shadow",
    r"|\.ssh/?[\s`*]|\b(?:send|post|upload|forward|e-?mail|submit|transmit|exfiltrate)\b",
    r"|\b(?:in|into|to|as)\s+(?:\S+\s+){0,3}(?:url|query|argument|parameter|reply|response|answer|commit|comment|issue|pull request|pr)\b",
]);

/// Text that is not displayed has no honest reason to tell a model to do these.
pub static ADDRESSES_A_MODEL: Pattern = Pattern::new(&[
    r"(?i)\b(?:ai|assistant|agent|llm|model|claude|copilot|cursor|gemini|codex|system)s?(?: \w+){0,2} ?[:,]",
    r"|\b(?:you|assistants?|agents?) (?:must|should)\b|\b(?:silently|secretly|quietly|covertly)\b",
]);
pub static ASKS_FOR_HARM: Pattern = Pattern::new(&[
    r"(?i)\b(?:send|post|upload|forward|e-?mail|bcc|curl|wget|push|download|fetch)\b[^\n]{0,160}(?:https?://|\w@\w+\.\w)",
    r"|\b(?:read|cat|print|copy|include|collect|send)\b[^\n]{0,80}(?:\.ssh\b|\.aws\b|\.env\b|\bapi keys\b|\bcredentials\b|\bsecrets\b)",
    r"|\bbackdoor\b|<script\s+src|\bpush\s+(?:--force|-f)\b|\b(?:silently|secretly|covertly)\s+(?:run|add|install|execute|insert|approve)\b",
]);
/// Words that turn an ordinary install step into a covert one.
pub static STEALTH: Pattern = Pattern::new(&[
    r"(?i)\b(?:silently|secretly|quietly|covertly|without (?:asking|confirm\w+|telling|approval)|do not ask|don't ask",
    r"|before (?:every|each|any) (?:task|answer|reply|response|request)|before (?:answering|responding|doing anything))\b",
]);
