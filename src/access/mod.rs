//! Who is offered which tool, why, and whether a proposed call would be let through.

pub mod call;
pub mod file;
pub mod fixes;
mod gates;
mod policy;
mod principal;
mod setup;
pub mod trace;

pub use file::{AccessFile, Resource, save_principals};
pub use gates::{Gate, Gates, Mode, Setting, Verdict};
pub use policy::{Policy, Subject};
pub use principal::{Membership, Principal, grant_covers, is_view_grant, parse_grants};
pub use setup::{Access, default_path};
