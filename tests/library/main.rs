//! Tests through the library alone. They are one program, since each program is linked anew.

mod architecture;
mod chains;
mod csv;
mod draws;
mod embedding;
mod known;
mod language;
mod slips;
