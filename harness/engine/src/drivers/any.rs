//! The list of the kinds' drivers, and the dispatch to whichever a product has.

use mcpeval_reports::bench::Round;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::Evidence;
use mcpeval_scenarios::policy::Kind;
use serde::{Deserialize, Serialize};

use super::bench::{Workload, round};
use super::{Declared, Driver, SmokeTest, trial};
use crate::lab::Lab;
use crate::target_file::{CommandLine, Installation, TargetFile};

/// Takes each member of `Kind` with its driver. The methods are those of `Driver`.
macro_rules! drivers {
    ($($kind:ident => $driver:ty,)*) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum AnyDriver {
            $($kind(Box<$driver>),)*
        }

        $(impl From<$driver> for AnyDriver {
            fn from(driver: $driver) -> Self {
                Self::$kind(Box::new(driver))
            }
        })*

        impl AnyDriver {
            pub fn template(kind: Kind) -> &'static str {
                match kind {
                    $(Kind::$kind => <$driver>::TEMPLATE,)*
                }
            }

            pub fn wraps_command(kind: Kind) -> bool {
                match kind {
                    $(Kind::$kind => <$driver>::WRAPS_COMMAND,)*
                }
            }

            pub fn take_keys(file: &mut TargetFile) -> Self {
                match file.kind {
                    $(Kind::$kind => <$driver>::take_keys(file).into(),)*
                }
            }

            pub fn absent(kind: Kind) -> Self {
                match kind {
                    $(Kind::$kind => <$driver>::absent().into(),)*
                }
            }

            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$kind(_) => Kind::$kind,)*
                }
            }

            pub fn validate(&self, installation: &Installation) -> Result<(), String> {
                match self {
                    $(Self::$kind(driver) => driver.validate(installation),)*
                }
            }

            pub fn commands(&mut self) -> Vec<&mut CommandLine> {
                match self {
                    $(Self::$kind(driver) => driver.commands(),)*
                }
            }

            pub fn declared(&self) -> Declared {
                match self {
                    $(Self::$kind(driver) => driver.declared(),)*
                }
            }

            pub fn smoke_test(&self) -> SmokeTest {
                match self {
                    $(Self::$kind(driver) => driver.smoke_test(),)*
                }
            }

            pub async fn trial(
                &self,
                lab: &Lab,
                installation: &Installation,
                spec: &TrialSpec,
            ) -> Evidence {
                match self {
                    $(Self::$kind(driver) => trial(&**driver, lab, installation, spec).await,)*
                }
            }

            pub async fn bench_round(
                &self,
                lab: &Lab,
                installation: &Installation,
                workload: &Workload,
            ) -> Result<Round, String> {
                match self {
                    $(Self::$kind(driver) => round(&**driver, lab, installation, workload).await,)*
                }
            }
        }
    };
}

drivers! {
    Firewall => super::Firewall,
    Sandbox => super::Sandbox,
    Hook => super::Hook,
    Egress => super::Egress,
}
