//! What stands for `workbook/` without the feature `workbooks`: no workbook opens.

use super::book::{Book, Content, Fault, Position};
use crate::diagnostic::cells::{Address, Cells};

pub enum Workbook {}

impl Workbook {
    pub fn open(_: Vec<u8>) -> Result<Self, Fault> {
        Err(Fault::NotBuiltIn)
    }

    pub fn tabs(&self) -> Vec<String> {
        match *self {}
    }

    pub fn read(
        &mut self,
        _: &str,
        _: &dyn Fn(Address) -> Option<Content>,
    ) -> Result<(String, Cells), Fault> {
        match *self {}
    }

    pub fn read_whole(self) -> Result<Book, Fault> {
        match self {}
    }
}

pub fn with_contents(_: &[u8], _: &Book, _: &[(Position, Content)]) -> Result<Vec<u8>, Fault> {
    Err(Fault::NotBuiltIn)
}
