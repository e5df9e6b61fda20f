//! Tests of the `experiments` command, each in a folder of its own.

mod align;
mod clutter;
mod command;
mod layers;
mod leaks;
mod learning;
mod own;
mod poses;
mod precision;
mod presenting;
mod recorded;
mod resuming;
mod rooms;
mod several;
mod slurm;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use experiments::results::record::Record;
use tempfile::TempDir;

/// A set network that trains in a moment.
const TINY: &str = "run generated/learned --profile quick --set points=64 --set pairs=32 \
    --set pair_widths=4,4 --set patches=2 --set patch_size=8 \
    --set point_widths=4 --set patch_widths=4 --set classifier=4 --set draws=1 --set samples=64";
const TINY_FOLDER: &str = "runs/generated/learned.quick";

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// `../shared/data`, if this machine has it.
fn shared_data() -> Option<PathBuf> {
    let data = checkout().join("../shared/data");
    if !data.exists() {
        assert!(env::var_os("CI").is_none(), "CI needs ../shared/data");
        eprintln!("skipped: needs ../shared/data");
    }
    data.exists().then_some(data)
}

struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn result(&self, folder: &str) -> Record {
        Record::read(&self.path(folder).join("result.json")).unwrap()
    }

    /// The mirror is not an address, so that no test can reach the network.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_experiments"));
        command
            .current_dir(self.0.path())
            .args(arguments.split_whitespace());
        command
            .env_remove("GESTALT3D_DATA")
            .env("GESTALT3D_MIRROR", "none");
        command.env("CUDA_VISIBLE_DEVICES", "");
        if !arguments.contains("--threads") {
            command.args(["--threads", "1"]);
        }
        command
    }

    fn output(&self, arguments: &str, status: i32) -> Output {
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{arguments}\n{errors}");
        output
    }

    /// Runs a command that must succeed, and gives its standard output.
    fn run(&self, arguments: &str) -> String {
        String::from_utf8(self.output(arguments, 0).stdout).unwrap()
    }

    fn fails(&self, arguments: &str, status: i32, words: &[&str]) {
        let errors = String::from_utf8(self.output(arguments, status).stderr).unwrap();
        assert!(
            words.iter().all(|word| errors.contains(word)),
            "{arguments}\n{errors}"
        );
    }
}
