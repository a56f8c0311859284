use mapscope_formats::{content_path, keyvalues::Block, text};

/// One ordered lookup over all game content.
pub trait Files: Sync {
    /// `path` is a [`content_path`].
    fn read_exact_path(&self, path: &str) -> Option<Vec<u8>>;

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.read_exact_path(&content_path(path)?)
    }

    fn read_keyvalues(&self, path: &str) -> Option<Block> {
        Block::parse(&text(&self.read(path)?)).ok()
    }
}

pub struct NoFiles;

impl Files for NoFiles {
    fn read_exact_path(&self, _: &str) -> Option<Vec<u8>> {
        None
    }
}
