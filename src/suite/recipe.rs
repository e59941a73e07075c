//! Turns what a model asks for into covering problems.
