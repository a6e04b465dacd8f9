//! The columns of goals and of what to practise next.
