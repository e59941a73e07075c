//! Which machines to build, what to run on each, and what remains untested.
