//! Measures a suite from any tool against a model.
