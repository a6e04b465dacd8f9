//! A technician's worklist.
