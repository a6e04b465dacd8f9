//! Other people's files that pianolog can use but does not ship.
//!
//! Each is fetched once by its registry's ordinary client, known by its hash, and kept in the user's
//! cache folder.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sha2::Digest;

use crate::draft::{Draft, Readers};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::hex;

/// A file that a feature needs, and that is fetched only on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Download {
    /// The name that `pianolog setup` knows it by.
    pub name: &'static str,
    /// Its makers' name for it, with its version.
    pub title: &'static str,
    /// What needs it.
    pub purpose: &'static str,
    /// Who made it, and on what terms.
    pub terms: &'static str,
    /// The size of the file.
    pub megabytes: u32,
    file: &'static str,
    sha256: &'static str,
    /// The ways to run the client, of which the first that is installed is used.
    clients: &'static [&'static [&'static str]],
    /// These make the client write the file into its working folder, and run nothing from it.
    arguments: &'static [&'static str],
}

impl Download {
    /// The weights of the model that turns sound into notes.
    pub const TRANSCRIBER: Self = Self {
        name: "transcriber",
        title: "Transkun 2.0.1",
        purpose: "importing sound",
        terms: "by Yujia Yan and Zhiyao Duan; MIT licence, trained on non-commercial data",
        megabytes: 51,
        file: "transkun-2.0.1-py3-none-any.whl",
        sha256: "7d7f5bf88b0d21f7da0415b089cff3bcbcbdda04e1a3c9719964947942c859fe",
        clients: &[&["pip"], &["pip3"], &["py", "-m", "pip"], &["python3", "-m", "pip"]],
        arguments: &["download", "--no-deps", "transkun==2.0.1", "--only-binary=:all:", "-d", "."],
    };

    /// The program that draws notation in a browser.
    pub const ENGRAVER: Self = Self {
        name: "engraver",
        title: "Verovio 6.3.0",
        purpose: "notation on the stand",
        terms: "by the RISM Digital Center; LGPL 3",
        megabytes: 8,
        file: "verovio-6.3.0.tgz",
        sha256: "503fa08873eea0b49208bed2450835603c49835abf0faacca5357bb9a9ca0a41",
        clients: &[&["npm"], &["npm.cmd"]],
        arguments: &["pack", "verovio@6.3.0", "--ignore-scripts"],
    };

    /// Every one that there is.
    pub const ALL: &[Self] = &[Self::TRANSCRIBER, Self::ENGRAVER];

    /// Where it is kept, once it has been set up.
    pub fn path(&self) -> Result<PathBuf> {
        let folders = directories::ProjectDirs::from("", "", "pianolog")
            .ok_or_else(|| Error::not_found("there is no home folder to keep downloads in"))?;
        Ok(folders.cache_dir().join(self.file))
    }

    /// Opens the kept file, after checking it. The error is [`ErrorKind::NotFound`] if there is
    /// none, and [`ErrorKind::Format`] if it is damaged.
    pub fn open(&self) -> Result<File> {
        let path = self.require()?;
        self.checked(&path)?.ok_or_else(|| {
            let (path, name) = (path.display(), self.name);
            Error::format(format!("{path} is damaged"))
                .with_hint(format!("`pianolog setup {name}` replaces it"))
        })
    }

    /// Keeps a copy of the file at `from`, or else fetches the file. Gives where it is kept.
    pub fn set_up(&self, from: Option<&Path>) -> Result<PathBuf> {
        let target = self.path()?;
        let folder =
            tempfile::tempdir().map_err(|cause| Error::io(&std::env::temp_dir(), cause))?;
        let from = from.map_or_else(|| self.fetch(folder.path()), |from| Ok(from.into()))?;
        let mut file = self.checked(&from)?.ok_or_else(|| {
            let (from, Self { file, sha256, .. }) = (from.display(), self);
            Error::format(format!("{from} is not {file}, whose SHA-256 is {sha256}"))
        })?;
        let mut keep = || {
            fs::create_dir_all(target.parent().unwrap_or(&target))?;
            let draft = Draft::new(&target, Readers::Anyone)?;
            io::copy(&mut file, &mut draft.file())?;
            draft.finish()
        };
        keep().map_err(|cause| Error::io(&target, cause))?;
        Ok(target)
    }

    /// The path of the kept file, which is not checked.
    pub(crate) fn require(&self) -> Result<PathBuf> {
        let Self { name, purpose, megabytes, .. } = self;
        Some(self.path()?).filter(|path| path.is_file()).ok_or_else(|| {
            Error::not_found(format!("{purpose} needs the {name}, a download of {megabytes} MB"))
                .with_hint(format!("`pianolog setup {name}` gets it"))
        })
    }

    /// `None` if it is some other file.
    fn checked(&self, path: &Path) -> Result<Option<File>> {
        let check = || -> io::Result<_> {
            let mut file = File::open(path)?;
            let hash = sha256_of((&file).take(u64::from(self.megabytes + 1) * 1_000_000))?;
            (hex(&hash) == self.sha256).then(|| file.rewind().map(|()| file)).transpose()
        };
        check().map_err(|cause| Error::io(path, cause))
    }

    fn fetch(&self, folder: &Path) -> Result<PathBuf> {
        let failure = |what: String| {
            let Self { name, file, .. } = self;
            let remedy =
                format!("or get {file} some other way, and run `pianolog setup {name} FILE`");
            Error::new(ErrorKind::Io, what).with_hint(remedy)
        };
        let run = |client: &&[&str]| {
            let mut command = Command::new(client[0]);
            command.args(&client[1..]).args(self.arguments).current_dir(folder);
            command.stdin(Stdio::null()).output().ok()
        };
        let client = self.clients[0][0];
        let output = (self.clients.iter().find_map(run))
            .ok_or_else(|| failure(format!("{client} is not installed; install it")))?;
        Some(folder.join(self.file)).filter(|path| path.is_file()).ok_or_else(|| {
            let said = String::from_utf8_lossy(&output.stderr);
            let is_cause = |line: &&str| {
                let remarks = ["[notice]", "npm notice", "log of this run"];
                line.split_whitespace().count() > 2 && !remarks.iter().any(|it| line.contains(it))
            };
            let last = said.lines().rfind(is_cause);
            let cause = last.unwrap_or("it gave no reason");
            failure(format!("{client} could not fetch {} ({cause}); try again", self.title))
        })
    }
}

/// The SHA-256 of a stream of any length.
pub fn sha256_of(mut stream: impl Read) -> io::Result<[u8; 32]> {
    let (mut hasher, mut buffer) = (sha2::Sha256::new(), vec![0; 1 << 16]);
    while let len @ 1.. = stream.read(&mut buffer)? {
        hasher.update(&buffer[..len]);
    }
    Ok(hasher.finalize().into())
}
