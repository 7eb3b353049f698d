//! Infers the state schema of a definition. The geometry, the alphabet and the variable domains may each depend on the
//! effective start, which is the overriding start if there is one.

mod alphabet;
mod builder;
mod constants;
mod geometry;
mod infer;
mod size;
mod variables;

pub use builder::SchemaBuilder;
pub use infer::InferredSchema;
