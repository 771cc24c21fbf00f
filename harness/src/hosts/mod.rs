//! Small programs that speak the protocol and call a function of the user's.
