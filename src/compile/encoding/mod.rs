//! Maps states and actions from slots to the variables of a packed state.

pub mod codec;
mod labels;
pub mod sampled_domains;
pub mod symbol_canonicalizer;
pub mod translate;
