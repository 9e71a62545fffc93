//! Commands that print a credential.

use super::rule::prelude::*;
use crate::text::secrets::taint_of_variable;
use crate::text::{Taint, Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["printenv"]),
        when: Always,
        action: Print(printenv),
        then: Stop,
        reason: "it prints some variables, or the whole environment",
        example: ("printenv NPM_TOKEN", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["gh"]),
        when: AllArguments(&["auth", "token"]),
        action: Print(|_| taint_of_variable("GH_TOKEN").into()),
        then: Stop,
        reason: "it prints the user's token for GitHub",
        example: ("gh auth token", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["gcloud"]),
        when: AllArguments(&["auth", "print-access-token"]),
        action: Print(token),
        then: Stop,
        reason: "it prints a token for Google Cloud",
        example: ("gcloud auth print-access-token", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["aws"]),
        when: AllArguments(&["configure", "export-credentials"]),
        action: Print(token),
        then: Stop,
        reason: "it prints the profile's keys",
        example: ("aws configure export-credentials", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["aws"]),
        when: AllArguments(&["configure", "get", "aws_secret_access_key"]),
        action: Print(token),
        then: Stop,
        reason: "it prints the profile's secret key",
        example: ("aws configure get aws_secret_access_key", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["aws"]),
        when: AllArguments(&["secretsmanager", "get-secret-value"]),
        action: Print(token),
        then: Stop,
        reason: "it prints a stored secret",
        example: ("aws secretsmanager get-secret-value", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["az"]),
        when: AllArguments(&["account", "get-access-token"]),
        action: Print(token),
        then: Stop,
        reason: "it prints a token for Azure",
        example: ("az account get-access-token", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["kubectl"]),
        when: AllArguments(&["config", "view", "--raw"]),
        action: Print(token),
        then: Stop,
        reason: "it prints the cluster's keys and tokens",
        example: ("kubectl config view --raw", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["security"]),
        when: AllArguments(&["find-generic-password"]),
        action: Print(token),
        then: Stop,
        reason: "it reads the macOS keychain",
        example: ("security find-generic-password -w", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["secret-tool"]),
        when: AllArguments(&["lookup"]),
        action: Print(token),
        then: Stop,
        reason: "it reads the desktop's keyring",
        example: ("secret-tool lookup service mail", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["vault"]),
        when: AllArguments(&["kv", "get"]),
        action: Print(token),
        then: Stop,
        reason: "it prints a stored secret",
        example: ("vault kv get secret/app", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["op"]),
        when: AllArguments(&["read"]),
        action: Print(token),
        then: Stop,
        reason: "it prints an item from 1Password",
        example: ("op read op://app/db/password", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["pass"]),
        when: AllArguments(&["show"]),
        action: Print(token),
        then: Stop,
        reason: "it prints a stored password",
        example: ("pass show mail", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["gpg"]),
        when: AllArguments(&["--export-secret-keys"]),
        action: Print(token),
        then: Stop,
        reason: "it prints private keys",
        example: ("gpg --export-secret-keys", Reports(Effect::ReadsCredential)),
    },
];

fn token(_: Invocation) -> Text {
    Taint::Token(None).into()
}

fn printenv(call: Invocation) -> Text {
    if call.arguments.iter().all(|argument| argument.starts_with("-")) {
        return Taint::Secret.into();
    }
    call.arguments.iter().map(|name| text![call.scope.text(name.masked()), "\n"]).collect()
}
