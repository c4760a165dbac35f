//! A set of files that are written together.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use image::{EncodableLayout, ImageBuffer, PixelWithColorType, codecs::png::PngEncoder};

use super::destination::{Destination, open_stream, resolve_path};
use super::inputs::Inputs;
use super::paths::format_write_error;
use super::staging::Staging;

/// The size at which the next file starts a new spool. It bounds the extra disk space that a commit needs, and keeps a
/// long sequence below FAT32's file size limit.
const MAX_SPOOL_BYTES: u64 = 1 << 30;

/// The files of one command, save or export. Nothing on disk changes until [`commit`](Self::commit).
///
/// Until then the contents are held in a spool: an unnamed temporary file, so that even a killed process leaves nothing
/// behind. Its [`Write`] implementation appends to the file that was begun last.
#[derive(Default)]
pub struct Output {
    inputs: Inputs,
    keeps_existing_files: bool,
    files: Vec<SpooledFile>,
    stale_paths: Vec<PathBuf>,
    /// The [exclusive paths](Destination::get_exclusive_path) of `files` and `stale_paths`.
    claimed_paths: HashSet<PathBuf>,
    spool_writer: Option<BufWriter<Arc<File>>>,
    /// Prevents the commit even if an encoder has discarded the error, as some do when they are dropped.
    has_write_failed: bool,
}

struct SpooledFile {
    path: PathBuf,
    spool: Arc<File>,
    byte_range: Range<u64>,
}

impl SpooledFile {
    fn read_contents(&self) -> io::Result<impl Read> {
        let mut spool = &*self.spool;
        spool.seek(SeekFrom::Start(self.byte_range.start))?;
        Ok(spool.take(self.byte_range.end - self.byte_range.start))
    }

    fn copy_to_stream(&self, resolved_path: &Path) -> io::Result<()> {
        let mut stream = open_stream(resolved_path)?;
        io::copy(&mut self.read_contents()?, &mut stream)?;
        stream.flush()
    }
}

impl Output {
    /// Creates an empty output that refuses to replace or delete `inputs`.
    pub fn new(inputs: Inputs) -> Self {
        Self { inputs, ..Self::default() }
    }

    /// Creates an empty output that refuses to replace any file.
    pub fn for_new_files() -> Self {
        Self { keeps_existing_files: true, ..Self::default() }
    }

    /// Fails if `paths` cannot all be written, so that a command can report that before it runs a scene.
    pub fn check_paths(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        let mut claimed_paths = HashSet::new();
        for path in paths {
            let mut check_path = || -> Result<()> {
                let destination = self.resolve_destination(path.as_ref())?;
                claim_destination(&mut claimed_paths, &destination)?;
                create_spool(&destination).map(drop)
            };
            check_path().with_context(|| format_write_error(path.as_ref()))?;
        }
        Ok(())
    }

    /// Fails if files cannot be created in `directory`, which need not exist.
    pub fn check_directory(&self, directory: &Path) -> Result<()> {
        let result = resolve_path(directory).and_then(|resolved_path| create_spool_near(&resolved_path));
        result.map(drop).with_context(|| format_write_error(directory))
    }

    /// Starts the file at `path`, which receives the following writes.
    pub fn begin_file(&mut self, path: &Path) -> Result<()> {
        self.flush()?;
        let mut add_file = || -> Result<()> {
            let destination = self.resolve_destination(path)?;
            claim_destination(&mut self.claimed_paths, &destination)?;
            let (spool, offset) = match self.files.last() {
                Some(last) if last.byte_range.end < MAX_SPOOL_BYTES => (last.spool.clone(), last.byte_range.end),
                _ => (Arc::new(create_spool(&destination)?), 0),
            };
            self.spool_writer = Some(BufWriter::new(spool.clone()));
            self.files.push(SpooledFile { path: path.into(), spool, byte_range: offset..offset });
            Ok(())
        };
        add_file().with_context(|| format_write_error(path))
    }

    /// Adds the file at `path` with `contents`.
    pub fn add_file(&mut self, path: &Path, contents: &[u8]) -> Result<()> {
        self.begin_file(path)?;
        Ok(self.write_all(contents)?)
    }

    /// Adds the file at `path` with `image` as a PNG.
    pub fn add_png<P: PixelWithColorType>(
        &mut self,
        path: &Path,
        image: &ImageBuffer<P, Vec<P::Subpixel>>,
    ) -> Result<()>
    where
        [P::Subpixel]: EncodableLayout,
    {
        let mut bytes = Vec::new();
        image.write_with_encoder(PngEncoder::new(&mut bytes)).with_context(|| format_write_error(path))?;
        self.add_file(path, &bytes)
    }

    /// Makes the commit delete the file at `path`. It is refused for the same files as a write.
    pub fn add_deletion(&mut self, path: &Path) -> Result<()> {
        let result = self.resolve_destination(path);
        result
            .and_then(|destination| claim_destination(&mut self.claimed_paths, &destination))
            .with_context(|| format!("cannot delete {}", path.display()))?;
        self.stale_paths.push(path.into());
        Ok(())
    }

    /// Creates missing directories and replaces the files, but only once every one has been written in full.
    ///
    /// Streams are written last, so that a closed pipe loses no file.
    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        ensure!(!self.has_write_failed, "no file was replaced, because a write failed");
        let (mut staging, mut streams) = (Staging::new()?, Vec::new());
        for file in std::mem::take(&mut self.files) {
            let error_context = format_write_error(&file.path);
            // Resolved again, because the destination may have changed during a long run.
            match self.resolve_destination(&file.path).context(error_context.clone())? {
                Destination::File(path) => staging.add_file(path, file.read_contents()?).context(error_context)?,
                Destination::Descriptor(path) | Destination::Device(path) => streams.push((file, path)),
            }
        }
        staging.replace_files(&self.stale_paths)?;
        let results: Vec<Result<()>> = streams
            .iter()
            .map(|(file, path)| file.copy_to_stream(path).with_context(|| format_write_error(&file.path)))
            .collect();
        results.into_iter().collect()
    }

    fn resolve_destination(&self, path: &Path) -> Result<Destination> {
        ensure!(!self.inputs.contains_file(path), "it is a source file of the scene; choose another output path");
        ensure!(!self.keeps_existing_files || path.symlink_metadata().is_err(), "it already exists");
        Destination::from_path(path)
    }

    /// Records a failure in `result`, and adds the current file's path to its message.
    fn check_write_result<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|error| {
            self.has_write_failed = true;
            let context = self.files.last().map_or_default(|file| format_write_error(&file.path));
            io::Error::other(format!("{context}: {error}"))
        })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (writer, file) =
            self.spool_writer.as_mut().zip(self.files.last_mut()).expect("`begin_file` precedes every write");
        file.byte_range.end += bytes.len() as u64;
        let result = writer.write_all(bytes).map(|()| bytes.len());
        self.check_write_result(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.spool_writer.as_mut().map_or(Ok(()), Write::flush);
        self.check_write_result(result)
    }
}

fn claim_destination(claimed_paths: &mut HashSet<PathBuf>, destination: &Destination) -> Result<()> {
    let is_unclaimed = destination.get_exclusive_path().is_none_or(|path| claimed_paths.insert(path));
    ensure!(is_unclaimed, "another output is the same file; choose different paths");
    Ok(())
}

/// Creates a spool on the file system of `destination`, because the system's temporary directory may be in memory.
fn create_spool(destination: &Destination) -> Result<File> {
    match destination {
        Destination::File(path) => create_spool_near(path.parent().unwrap_or(path)),
        Destination::Descriptor(_) | Destination::Device(_) => Ok(tempfile::tempfile()?),
    }
}

/// Creates a spool in the resolved `directory`, or in its nearest ancestor that exists.
fn create_spool_near(directory: &Path) -> Result<File> {
    let existing_path = directory.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(directory);
    ensure!(existing_path.is_dir(), "{} is not a directory", existing_path.display());
    Ok(tempfile::tempfile_in(existing_path)?)
}

#[test]
fn discarded_write_error_prevents_the_commit() {
    let directory = tempfile::tempdir().unwrap();
    let (path, mut output) = (directory.path().join("a.txt"), Output::default());
    std::fs::write(&path, "old").unwrap();
    output.begin_file(&path).unwrap();
    let read_only_spool = Arc::new(File::open(&path).unwrap());
    let working_writer = output.spool_writer.replace(BufWriter::with_capacity(0, read_only_spool));
    assert!(output.write_all(b"lost").is_err());
    output.spool_writer = working_writer;
    assert!(output.commit().is_err());
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
}
