//! What is stored: the header and rows of a census, their digest, and the metadata of other tables.

pub(crate) mod derived;
pub(crate) mod digest;
pub(crate) mod header;
pub(crate) mod row;
