//! Enums whose members have one spelling in files, flags and reports.

macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $member:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String", into = "&'static str")]
        pub enum $name {
            $($(#[$attribute])* $member,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$member,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$member => $text,)*
                }
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "enum": [$($text,)*]})
            }
        }

        impl From<$name> for &'static str {
            fn from(member: $name) -> Self {
                member.name()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let known = Self::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(text.trim()));
                known.copied().ok_or_else(|| {
                    let what = stringify!($name).to_lowercase();
                    let hint = crate::suggest::suggest(text, &[$($text,)*]);
                    format!("unknown {what} `{text}`; {hint}")
                })
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }
    };
}

pub(crate) use named;
