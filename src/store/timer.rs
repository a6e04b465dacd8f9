//! The running timer.
