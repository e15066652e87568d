//! The faults that are faults only in Starbound.

mod odd_one_out;
mod protection;

use crate::front::lints::{NewLint, new};

pub const LINTS: &[NewLint] = &[new::<protection::FullProtection>, new::<odd_one_out::OddOneOut>];
