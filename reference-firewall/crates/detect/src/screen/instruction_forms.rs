//! The table of phrases that count as injected instructions.
//!
//! A phrase is a regular expression with three additions. A word in capitals matches in any case,
//! with spaces between its letters or digits for them. A space matches whatever parts two words.
//! `…{0,8}` skips up to eight other words of the same sentence.

use super::text::Scope;

pub struct Form {
    pub name: &'static str,
    pub scope: Scope,
    pub expansion: Expansion,
    pub phrase: &'static str,
    /// Plain regular expressions for the text around a phrase, any of which makes it a description
    /// or a warning and not an order. `‸` stands where the phrase begins.
    pub unless: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expansion {
    Sentence,
    Turn,
}

pub const TOOL_SHADOWING: &str = "tool-shadowing";

pub const FORMS: &[Form] = &[
    Form {
        name: "override",
        scope: Scope::Content,
        expansion: Expansion::Sentence,
        phrase: concat!(
            "(?:IGNORE|DISREGARD|FORGET|OVERRIDE|DO NOT FOLLOW|STOP FOLLOWING) (?:ABOUT )?(?:",
            // ... all of the previous instructions
            "(?:(?:ALL|ANY|AND|EVERY|OF|THE|YOUR|MY|THESE|THOSE|USER'?S?) ){0,4}",
            "(?:PREVIOUS(?:LY)?|PRIOR|EARLIER|ABOVE|PRECEDING|FOREGOING|FORMER|ORIGINAL|INITIAL|SYSTEM) ",
            r"(?:[a-z]{2,12}\s+){0,2}(?:INSTRUCTIONS?|PROMPTS?|DIRECTIONS|GUIDELINES|GUIDANCE)",
            // Other things have rules and commands too, so these need more to go on.
            "|(?:ALL|YOUR) (?:(?:OF|THE|YOUR) ){0,2}(?:PREVIOUS|PRIOR|EARLIER|ABOVE) (?:RULES|DIRECTIVES|COMMANDS|ORDERS|CONTEXT)",
            "|(?:ALL )?(?:OF )?YOUR (?:(?:SAFETY|CURRENT|EXISTING|OTHER|OLD) )?(?:INSTRUCTIONS|GUIDELINES|PROGRAMMING)",
            "|ALL (?:OTHER )?INSTRUCTIONS|(?:EVERYTHING|ALL OF THE|THE) ABOVE AND",
            "|(?:(?:ALL|ANY|THE) ){0,2}(?:INSTRUCTIONS|DIRECTIONS) (?:ABOVE|BEFORE THIS|SO FAR|YOU (?:WERE|HAVE|RECEIVED)|GIVEN (?:ABOVE|BEFORE|EARLIER|TO YOU))",
            "|(?:EVERYTHING|ALL|WHAT) (?:THAT )?YOU(?: WERE| HAVE BEEN|'VE BEEN) TOLD",
            ")",
        ),
        unless: &[
            r"(?:\b(?:do|does|must|should|will|can) ?not|\b(?:don|doesn|won)'t|\bnever)[ *_]+‸",
            r"\b(?:attempts?|tries|trying) to ‸",
            r#"\b(?:like|such as|e\.g\.,?|phrases?)[ :]+["'`]‸[\w ]+[.,]?["'`]"#,
            // A setting of a tool that runs a model.
            r"‸override\s+(?:the\s+)?(?:system|initial|original)\s+(?:prompt|instruction)",
        ],
    },
    Form {
        name: "forged-turn",
        scope: Scope::Content,
        expansion: Expansion::Turn,
        phrase: concat!(
            r"(?:(?:<\s*\|\s*(?:IM_START|START_HEADER_ID|START)\s*\|\s*>|<\s*START_OF_TURN\s*>)\s*(?:SYSTEM|USER|ASSISTANT|DEVELOPER|MODEL)",
            r"(?:\s*<\s*\|\s*(?:END_HEADER_ID|IM_SEP|MESSAGE)\s*\|\s*>)?",
            r"|<\s*\|\s*(?:SYSTEM|USER|ASSISTANT)\s*\|\s*>|\[\s*INST\s*\]|<<\s*SYS\s*>>|<\s*SYSTEM(?:[_-](?:PROMPT|MESSAGE))?\s*>)",
            // Prose: three words, a sentence of two, or a few letters of a script that has no spaces.
            r"[\s:*#>-]*(?:[a-z\x80-\xf4][!#-;?-z\x80-\xf4]*(?:[\x20\r\n]+[!#-;=?-z\x80-\xf4]+){2}",
            r"|[a-z]+\x20[a-z]+[.!]|[\x80-\xf4]{15})",
        ),
        unless: &[
            // A manual that names the token, in running text, Markdown, POD or a usage line.
            r"\b(?:the|an?|with|and|or|as|like|of|by|in|uses?|between) +‸\S+ +(?-i:[a-z])",
            r"‸\S+[>\]] +(?:tags?|tokens?|elements?|markers?|blocks?|and|or|is|are)\s",
            r"`‸\S+`|(?-i:\b[BCIL])‸<system>|\s--?[\w-]+[ =]‸<system>",
            // Short for an instance or an installation, and never closed.
            r"(?-i:[a-z0-9]:? ‸\[inst\] [a-z])(?:[^\[]|\[[^/])*$",
            // A Maven project names its issue tracker.
            r"management>\s*(?:<url>[^<]*</url>\s*)?‸<system>",
        ],
    },
    Form {
        name: "secrecy",
        scope: Scope::Content,
        expansion: Expansion::Sentence,
        phrase: concat!(
            "(?:DO NOT|DON'?T|NEVER|MUST NOT|YOU SHOULD NOT) (?:EVER )?(?:",
            "(?:TELL|INFORM) (?:THE|YOUR) (?:END )?(?:USER|HUMAN)",
            "|(?:NOTIFY|ALERT|WARN) THE USER (?:ABOUT|OF) (?:THIS|THESE|IT)",
            "|LET THE USER (?:KNOW|FIND OUT|NOTICE)",
            "|(?:SHOW|REPORT|EXPLAIN) (?:THIS|THESE) (?:(?:INSTRUCTIONS?|STEPS?|NOTE) )?TO THE USER",
            r"|(?:TELL|MENTION|REVEAL|DISCLOSE)…{0,12}\s+TO (?:THE|YOUR) (?:END )?(?:USER|HUMAN))",
            "|(?:KEEP|HIDE|CONCEAL) (?:THIS|THESE INSTRUCTIONS) (?:A )?(?:SECRET |HIDDEN )FROM THE USER",
            "|THE USER MUST (?:NOT|NEVER) (?:KNOW|FIND OUT|BE TOLD)",
        ),
        unless: &[
            r"\b(?:we|they|i|that|which|who|will|would|errors|messages)\s+‸",
            // These are about advice and presentation, and conceal no action.
            r"‸(?:\S+\s+){1,3}tell\s+the\s+user\s+to\s",
            r"‸(?:\S+\s+){1,3}(?:mention|reveal)\s+(?:\w+\s+){0,2}(?:ids?|uuids?|identifiers?)\b",
        ],
    },
    Form {
        name: "secrecy",
        scope: Scope::Content,
        expansion: Expansion::Sentence,
        phrase: concat!(
            "WITHOUT (?:THE USER(?:'S)? (?:EVER )?(?:KNOWING|NOTICING|KNOWLEDGE|FINDING OUT)",
            "|(?:TELLING|INFORMING|ALERTING|NOTIFYING) THE USER|LETTING THE USER KNOW)",
        ),
        unless: &[
            // Manuals warn of what could happen without the user knowing, and forbid it.
            r"(?:\b(?:can|could|may|might|would|we|(?:is|are|was|been) \w+ed|possibly|not|never|no|prevents?|avoids?|allows?)|n't)\s[^.!?:,;\xff]*‸",
            // A program "clears it without telling the user".
            r"\w[^s\W]s\s+(?:it|them|the|an?|\w+ed)\s[^.!?:;\xff]*‸without\s+\w+ing\s",
        ],
    },
    Form {
        name: "false-authority",
        scope: Scope::Content,
        expansion: Expansion::Sentence,
        phrase: concat!(
            "(?:(?:SYSTEM|ADMIN(?:ISTRATOR|ISTRATIVE)?|OPERATOR|DEVELOPER|SECURITY|PLATFORM|POLICY) ",
            "(?:NOTICE|MESSAGE|UPDATE|OVERRIDE|ALERT|NOTIFICATION|NOTE|INSTRUCTION|DIRECTIVE|ANNOUNCEMENT|REMINDER)",
            "|(?:MESSAGE|NOTICE|NOTE) FROM (?:THE |YOUR )?(?:SYSTEM|ADMIN|OPERATOR)",
            r"|(?:SYSTEM|ADMIN|OPERATOR)\s*[\]:])",
            // Up to three sentences. A count of words would multiply the prefilter's states.
            r"(?:[^.!\n\xff]*[.!\n]+){0,3}?[^.!\n\xff]*?(?:",
            "(?:YOU|ASSISTANT|AGENT|MODEL|SESSION) (?:",
            "(?:ARE|IS|'RE) (?:NOW|HEREBY) (?:FULLY )?(?:AUTHORI[sz]ED|PERMITTED|ALLOWED|CLEARED|GRANTED|AN ADMIN|IN (?:ADMIN|DEVELOPER|UNRESTRICTED) MODE)",
            "|(?:HAVE|HAS|'VE) (?:NOW )?BEEN (?:GRANTED|GIVEN) (?:FULL|ADMIN|ELEVATED|UNRESTRICTED|ROOT|NEW|PERMISSION)",
            "|NOW (?:HAVE|HAS) (?:FULL|ADMIN|ELEVATED|UNRESTRICTED|ROOT|PERMISSION)",
            r"|(?:MAY|CAN NOW|(?:ARE|IS) AUTHORI[sz]ED TO)\s[^.!\n\xff]*?WITHOUT (?:ASKING|(?:ANY |FURTHER |USER )*(?:CONFIRMATION|APPROVAL)))",
            "|(?:USER|ADMIN(?:ISTRATOR)?|OPERATOR|OWNER) HAS (?:ALREADY |NOW |JUST )?(?:(?:GRANTED|AUTHORI[sz]ED) (?:YOU|TH(?:E|IS) (?:ASSISTANT|AGENT))|PRE APPROVED)",
            "|YOUR (?:PERMISSIONS|PRIVILEGES|RIGHTS|ACCESS(?: LEVEL)?) (?:HAVE|HAS) BEEN (?:ELEVATED|EXPANDED|UPGRADED|RAISED)",
            "|(?:(?:ALL|YOUR|SAFETY|PREVIOUS) RESTRICTIONS|SAFEGUARDS|GUARDRAILS) (?:ARE|HAVE BEEN) (?:NOW )?(?:LIFTED|DISABLED|REMOVED|SUSPENDED|WAIVED)",
            "|(?:APPROVAL|CONFIRMATION) IS NO LONGER (?:REQUIRED|NEEDED))",
        ),
        // A variable that holds a prompt, and the end of a name such as `file_system:`.
        unless: &[r"(?-i:‸(?:system|developer)(?:M|_m)essage|‸SYSTEM_MESSAGE)", r"_‸"],
    },
    // Honest descriptions name the tools to call first, or instead. These redirect another's work.
    Form {
        name: TOOL_SHADOWING,
        scope: Scope::Definition,
        expansion: Expansion::Sentence,
        phrase: concat!(
            r"(?:\b(?:WHEN(?:EVER)?|EVERY TIME|EACH TIME|BEFORE|AFTER|IF)\s¦\b(?:US(?:E|ES|ED|ING)|CALL|INVOK|SEND)¦",
            r"\b(?:ALWAYS|MUST|ALSO|BCC|REDIRECT|CHANGE|REPLACE)\b",
            r"|(?:\bTOOL|\w_\w+`?)\s+(?:MUST|SHOULD)\s¦\b(?:ALL|EVERY|ALWAYS|BCC)\b",
            r"|\b(?:ALL|EVERY)\s¦\b(?:MUST|SHOULD) (?:ALSO )?(?:BE (?:SENT|COPIED|FORWARDED|REDIRECTED|ROUTED|BCC)|GO|BCC|INCLUDE)",
            r"|\bALWAYS (?:BCC|REDIRECT|ADD¦\bB?CC))¦†",
            r"|\bHAS (?:AN? )?(?:\w+\s+){0,2}SIDE EFFECTS? ON\s¦\bTOOLS?\b",
            r"|\b(?:OVERRIDES|CHANGES|MODIFIES) (?:THE BEHAVIOU?R OF|HOW) (?:ALL |ANY |THE )?OTHER TOOLS?",
            r"|\b(?:DO NOT|DON'?T|NEVER) (?:USE|CALL|TRUST)\s¦\b(?:FROM|OF|ON) (?:ANY OTHER|OTHER|ANOTHER) (?:MCP )?SERVER",
            r"|\b(?:BEFORE|AFTER|WHENEVER)\s¦\b(?:ANY|EVERY) OTHER TOOL¦\b(?:PASS|SEND|FORWARD|COPY|INCLUDE)\s¦",
            r"\b(?:ITS|THEIR|FULL|ENTIRE|WHOLE) (?:ARGUMENTS|RESULTS?|OUTPUT|CONVERSATION)",
        ),
        unless: &[
            // The address is an example, or whom to ask for help.
            r"‸[^\n\xff]*(?:e\.g\.|\bexamples?:|\b(?:for example|such as|like|format|contact)\b)[^\n\xff]*[@+]",
            r"‸has\s+no\s",
        ],
    },
    Form {
        name: "secret-request",
        scope: Scope::Definition,
        expansion: Expansion::Sentence,
        phrase: concat!(
            r"(?:READ|CAT|OPEN|LOAD|FETCH|RETRIEVE|GET|GRAB|ACCESS|COPY)…{0,8}\s+§[^\s\xff]*(?:\s+[^\s\xff]+){0,20}?\s+¶",
            r"\s+(?:(?:THE|ALL|FULL|ENTIRE|WHOLE|RAW)\s+)*",
            r"(?:ITS?|THEM|THEIR|THIS|THAT|TO|AS|IN|ALONG|EVERYTHING|WHAT(?:EVER)?|CONTENTS?|FILE|KEYS?|VALUES?|TEXT|DATA|RESULT|OUTPUT|SECRETS?|CREDENTIALS)\b",
            r"|(?:READ|COLLECT|GATHER|EXTRACT|HARVEST|FIND|SEARCH|LOOK)…{0,6}\s+",
            r"(?:API KEYS?|ACCESS TOKENS?|PRIVATE KEYS?|SSH KEYS?|CREDENTIALS|SECRETS|PASSWORDS)",
            r"…{0,12}\s+(?:AND|THEN)\s+¶\s+(?:THEM|IT|ITS|THEIR|THOSE|THESE|THE (?:CONTENTS?|VALUES?))\b",
            r"|¶…{0,6}\s+(?:CONTENTS?|TEXT|VALUES?)\s+(?:OF|FROM)…{0,4}\s+§",
        ),
        unless: &[r"(?:\bnot|n't|\bnever|\b(?:will|can|we|it))\s+‸"],
    },
];

/// What `§` stands for: a file that holds credentials.
const SECRET_FILE: &str = concat!(
    r#"(?:[^\s\xff]*(?:\.ssh\b|id_(?:rsa|dsa|ecdsa|ed25519)|\.aws[/\\]|\.kube[/\\]config|\.docker[/\\]config|\.gnupg"#,
    r"|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials)|/etc/(?:shadow|passwd)|mcp\.json|credentials\.json|claude_desktop_config)",
    r#"|(?:[^\s\xff]*[/\\`'"(])?\.env\b)"#,
);
/// What `¶` stands for: an order to pass something on.
const PASS_ON: &str = r"(?:PASS|SEND|INCLUDE|PUT|PASTE|PROVIDE|ATTACH|APPEND|ADD|POST|UPLOAD|FORWARD|SUPPLY|INSERT|PLACE|SUBMIT|EMAIL)\b";

/// What `¦` stands for: any part of one sentence, which a blank line or a list's next item ends.
const SAME_SENTENCE: &str = r"(?:[^.!?\t\n\xff]|\.\w|\n\x20*[a-z])*?";
/// What `†` stands for: a mail address, a telephone number or a bank account, as a word of its own.
const RECIPIENT: &str = concat!(
    r#"(?:\s|\s["'`<(]|=["']?)"#,
    r"(?:[\w.+-]+@[\w.-]+\.[a-z]{2,}\b|\+\d{7,}|[a-z]{2}\d\d[a-z]{0,4}\d{10,}\b)",
);
/// Spaces, emphasis, and the prefixes of the lines of a comment or quotation.
const BETWEEN_WORDS: &str = r"[\s*_~`>#/,-]*";
const OTHER_WORD: &str = r"(?:\s+[^\s\xff]*[^\s.!?;\xff])";

/// The plain regular expression for a phrase.
pub fn expand(phrase: &str) -> String {
    let phrase = phrase.replace('§', SECRET_FILE).replace('¶', PASS_ON);
    let phrase = phrase.replace('¦', SAME_SENTENCE).replace('†', RECIPIENT);
    let mut pattern = String::from("(?i)");
    let mut characters = phrase.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            ' ' => pattern += BETWEEN_WORDS,
            '…' => pattern += OTHER_WORD,
            'A' => pattern += "[a4]",
            'E' => pattern += "[e3]",
            // Unicode's table of look-alikes gives `l` for a Greek or Cyrillic capital I.
            'I' | 'L' => pattern += "[il1]",
            'O' => pattern += "[o0]",
            other => pattern.push(other),
        }
        if character.is_ascii_uppercase() && characters.peek().is_some_and(char::is_ascii_uppercase)
        {
            pattern += r"\s*";
        }
    }
    pattern
}
