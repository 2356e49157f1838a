pub mod catalog;
pub mod file;
pub mod text;
pub mod effect;
pub mod access;
pub mod search;
