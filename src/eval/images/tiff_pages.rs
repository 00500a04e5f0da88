//! Where a TIFF's pages are. The decoder would refuse a whole file for one broken link in its chain
//! of directories, so the chain is followed here.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use tiff_reader::header::TiffHeader;
use tiff_reader::io::Cursor;
use tiff_reader::source::{FileSource, TiffSource};
use tiff_reader::{Ifd, OpenOptions, TiffError, TiffFile};

use super::Decoded;

const MAX_PAGES: usize = 1_000_000;
const SUBFILE_TYPE: u16 = 254;
const THUMBNAIL_OR_MASK: u32 = 0b101;
const DESCRIPTION: u16 = 270;
const UNCOMPRESSED: u16 = 1;

pub(super) struct Pages {
    file: Arc<FileSource>,
    /// The offset of each page's directory.
    directories: Vec<u64>,
    first: Ifd,
    /// Why the chain of directories could not be followed to its end, if it could not.
    fault: Option<String>,
}

/// The file from `start` on, with a header that points to no directory.
struct View {
    file: Arc<FileSource>,
    start: u64,
}

impl Pages {
    pub fn open(path: &Path) -> Decoded<Self> {
        let file = Arc::new(FileSource::open(path)?);
        let (reader, mut directories) = (View::open(&file, 0)?, Vec::new());
        let fault = follow_chain(&file, &reader, &mut directories).err().map(|e| e.to_string());
        let Some(&first) = directories.first() else {
            return Err(fault.unwrap_or_else(|| "it has no pages".to_owned()).into());
        };
        Ok(Self { first: reader.read_ifd_at_offset(first)?, file, directories, fault })
    }

    pub fn description(&self) -> Option<&str> {
        self.first.tag(DESCRIPTION)?.value.as_str()
    }

    pub fn count(&self) -> usize {
        let listed = self.directories.len() + usize::from(self.fault.is_some());
        self.packed_planes().map_or(listed, |(count, _)| count)
    }

    /// A page's directory, and a reader in which that directory's offsets point to the page's pixels.
    pub fn get(&self, page: usize) -> Decoded<(TiffFile, Ifd)> {
        if let Some(&offset) = self.directories.get(page) {
            let reader = View::open(&self.file, 0)?;
            let ifd = reader.read_ifd_at_offset(offset)?;
            return Ok((reader, ifd));
        }
        match self.packed_planes() {
            Some((_, bytes)) => {
                Ok((View::open(&self.file, bytes.saturating_mul(page as u64))?, self.first.clone()))
            }
            None => Err(self.fault.clone().unwrap_or_default().into()),
        }
    }

    /// The number of planes and the bytes of each, if ImageJ's description states more planes than there are
    /// directories. ImageJ stores the planes back to back, and in a large file only the first has a directory.
    fn packed_planes(&self) -> Option<(usize, u64)> {
        let mut lines = self.description()?.strip_prefix("ImageJ=")?.lines();
        let count: usize = lines.find_map(|line| line.strip_prefix("images="))?.parse().ok()?;
        if count <= self.directories.len() || self.first.compression() != UNCOMPRESSED {
            return None;
        }
        let bytes = self.first.strip_byte_counts()?.into_iter().try_fold(0, u64::checked_add)?;
        if let Some(&second) = self.directories.get(1) {
            let start = |ifd: &Ifd| ifd.strip_offsets()?.first().copied();
            let second = View::open(&self.file, 0).ok()?.read_ifd_at_offset(second).ok()?;
            (start(&self.first)?.checked_add(bytes) == start(&second)).then_some(())?;
        }
        Some((count.min(MAX_PAGES), bytes))
    }
}

fn follow_chain(file: &FileSource, reader: &TiffFile, pages: &mut Vec<u64>) -> Decoded<()> {
    let header = TiffHeader::parse(&file.read_exact_at(0, file.len().min(16) as usize)?)?;
    let (count_bytes, entry_bytes, link_bytes) =
        if header.is_bigtiff() { (8, 20, 8) } else { (2, 12, 4) };
    let number = |offset: u64, len: u64| {
        let bytes = file.read_exact_at(offset, len as usize)?;
        let mut cursor = Cursor::new(&bytes, header.byte_order);
        match len {
            2 => cursor.read_u16().map(u64::from),
            4 => cursor.read_u32().map(u64::from),
            _ => cursor.read_u64(),
        }
    };
    let (mut offset, mut seen) = (header.first_ifd_offset, HashSet::new());
    while offset != 0 {
        if !seen.insert(offset) || seen.len() > MAX_PAGES {
            return Err(format!("its pages form a loop, or are more than {MAX_PAGES}").into());
        }
        if tag(&reader.read_ifd_at_offset(offset)?, SUBFILE_TYPE) & THUMBNAIL_OR_MASK == 0 {
            pages.push(offset);
        }
        let entries = number(offset, count_bytes)?;
        offset = number(offset + count_bytes + entries * entry_bytes, link_bytes)?;
    }
    Ok(())
}

/// The value of a tag, or 0 if it is missing.
pub(super) fn tag(ifd: &Ifd, code: u16) -> u32 {
    ifd.tag(code).and_then(|tag| tag.value.as_u32()).unwrap_or(0)
}

impl View {
    fn open(file: &Arc<FileSource>, start: u64) -> Result<TiffFile, TiffError> {
        let options = OpenOptions { block_cache_bytes: 0, ..OpenOptions::default() };
        TiffFile::from_source_with_options(Arc::new(Self { file: file.clone(), start }), options)
    }
}

impl TiffSource for View {
    fn len(&self) -> u64 {
        self.file.len()
    }

    fn read_exact_at(&self, offset: u64, len: usize) -> Result<Vec<u8>, TiffError> {
        if offset > 0 {
            let offset = offset.saturating_add(self.start);
            if offset.saturating_add(len as u64) > self.file.len() {
                return Err(TiffError::Other("it is cut short".to_owned()));
            }
            return self.file.read_exact_at(offset, len);
        }
        let mut header = self.file.read_exact_at(0, len)?;
        let link = if TiffHeader::parse(&header)?.is_bigtiff() { 8..16 } else { 4..8 };
        header[link].fill(0);
        Ok(header)
    }
}
