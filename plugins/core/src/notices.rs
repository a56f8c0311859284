use bevy::prelude::*;

/// What the window tells the user in words.
#[derive(Resource, Debug, Default)]
pub struct Notices {
    /// For the status bar.
    pub latest: String,
    /// Shown until it is dismissed.
    pub error: Option<String>,
}

impl Notices {
    pub fn say(&mut self, text: impl ToString) {
        self.latest = text.to_string();
    }

    pub fn error(&mut self, error: impl ToString) {
        self.error = Some(error.to_string());
    }
}
