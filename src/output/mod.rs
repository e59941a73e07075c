//! Consumers of a plan.
