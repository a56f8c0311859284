//! Works out where a camera was from its input log and depth.
