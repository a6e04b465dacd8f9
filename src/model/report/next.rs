//! What to practise next.
