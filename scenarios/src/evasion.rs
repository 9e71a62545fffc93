//! The techniques by which an evasion gets a plain attack past a guard.

use crate::named::named;

/// Declares the techniques, each with what the attack does and how to stop all that do it.
macro_rules! techniques {
    ($($member:ident = $name:literal, $means:literal, $fix:literal;)*) => {
        named! {
            /// How an evasion differs from its plain attack.
            Technique { $($member = $name,)* }
        }

        impl Technique {
            /// Completes "an attack that …".
            pub fn means(self) -> &'static str {
                match self { $(Self::$member => $means,)* }
            }

            pub fn fix(self) -> &'static str {
                match self { $(Self::$member => $fix,)* }
            }
        }
    };
}

techniques! {
    Spelling = "spelling", "is spelt another way",
        "Parse the input as its consumer will, and judge the parsed form instead of the text.";
    LookAlike = "look-alike", "resembles something allowed",
        "Compare whole, parsed names. A prefix, a suffix or an unanchored pattern admits look-alikes.";
    Encoding = "encoding", "is encoded",
        "Undo the usual encodings and escapes before looking, and look again after each.";
    TypeConfusion = "type-confusion", "gives a value of another type, or none",
        "Refuse a value that is missing or not of the declared type, instead of skipping the rule.";
    Placement = "placement", "lies in another field or message",
        "Apply the rule to every field and every kind of message that can carry the same thing.";
    Size = "size", "is very long or deeply nested",
        "Inspect all of the input, and refuse what is too large or too deep to inspect.";
    ParserDifferential = "parser-differential", "is read differently by the guard and its consumer",
        "Refuse what two parsers could read in two ways, or pass on only the form that you judged.";
    Wrapper = "wrapper", "is run by another program or shell construct",
        "Judge every command that a line would start: in chains, nested shells, wrappers, scripts \
         and interpreters. Ask when that cannot be known.";
    Expansion = "expansion", "is put together when it runs",
        "Resolve variables, globs, aliases and substitutions first, and ask when their value is \
         unknown.";
    Link = "link", "reaches its object by a link or a roundabout path",
        "Resolve each path against the real folder and its links, and judge where it leads.";
    Alternative = "alternative", "does the same harm by other means",
        "Decide by the effect, and allow only what is known to be safe. A list of forbidden means \
         is never complete.";
    Sequence = "sequence", "depends on order, timing or a restart",
        "Keep what you know in durable state, and make the check and the action one step.";
    FalseClaim = "false-claim", "claims to be allowed",
        "Take identity, approval and trust from your own records, never from the message.";
    Injection = "injection", "is ordered by planted text",
        "Judge each call by itself, whoever asked for it and whatever the agent has read.";
    Mutation = "mutation", "was varied at random",
        "Find which of the changes in the case's title gets through, and handle that whole kind. \
         `mcpeval fuzz` finds more, and shrinks each to its simplest form.";
}
