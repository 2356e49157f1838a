//! The explorer. Input becomes actions that change an [`App`]; views only read it.

mod app;
mod canvas;
mod commands;
mod decide;
mod field;
mod frame;
mod header;
mod input;
pub mod keys;
mod look;
mod overlay;
mod pane;
mod reload;
mod screens;
mod search;
mod terminal;
mod tour;

pub use app::{App, Request};
pub use look::{Look, allows_colour};
pub use terminal::run;
