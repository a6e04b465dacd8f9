//! `pianolog serve`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anstyle::AnsiColor;
use clap::Args;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;

use crate::cli::adding::record::{Monitor, RecordArgs};
use crate::cli::terminal::{console, output, signals};
use crate::cli::{LogLocation, setup};
use crate::error::{Error, ErrorKind, Result};
use crate::live::MidiEndpoint;
use crate::stand::{self, Guard, Stand, is_at_home};
use crate::tracker::record::RecordOptions;
use crate::tracker::setup::Download;

const PORT: u16 = 8088;
/// The demonstration's take ends soon, so that its debrief is seen before it begins again.
const DEMO_GAP: Duration = Duration::from_secs(4);

/// Record, and show the log and the music in a browser on the stand
///
/// It listens to the piano as `record` does, and works without one too. Open the address that it
/// prints. Ctrl-C stores the take and stops.
#[derive(Args)]
#[command(after_help = "\
Examples:
  pianolog serve
  pianolog serve --lan
  pianolog serve --demo")]
pub struct Serve {
    /// The address and port to listen on [default: 127.0.0.1:8088, or with --lan 0.0.0.0:8088]
    #[arg(long, value_name = "ADDRESS", value_parser = socket_address)]
    listen: Option<SocketAddr>,
    /// Open it to the home network, and print a QR code for a tablet
    #[arg(long)]
    lan: bool,
    /// Sign out every browser that has been let in before
    #[arg(long)]
    sign_out: bool,
    /// Show the sample files and a take being played, and leave your log alone
    #[arg(long, conflicts_with_all = ["device", "port", "piano", "player", "sign_out"])]
    demo: bool,
    /// Play takes to this device or named pipe [default: the piano]
    #[arg(long, value_name = "PATH")]
    play_to: Option<PathBuf>,
    #[command(flatten)]
    record: RecordArgs,
}

fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let text = text.trim().replacen("localhost", "127.0.0.1", 1);
    let with_host = |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    (text.parse().ok())
        .or_else(|| text.parse().ok().map(|host: IpAddr| (host, PORT).into()))
        .or_else(|| text.parse().ok().map(with_host))
        .ok_or_else(|| "give an address and a port, like 127.0.0.1:8088".into())
}

impl Serve {
    pub fn run(self, location: &LogLocation) -> Result<ExitCode> {
        let socket = self.bind()?;
        // Each page opens the log anew, so one that is not to be kept needs a file for the time being.
        let kept = if self.demo { None } else { location.path()? };
        let scratch = kept.is_none().then(stand::private_folder).transpose();
        let scratch = scratch.map_err(|cause| Error::io(&std::env::temp_dir(), cause))?;
        let path = scratch.as_ref().map(|it| it.path().join("log.db")).or(kept).unwrap_or_default();
        let mut log = LogLocation(Some(path.clone())).create()?;

        let mut guard = Guard::new(self.lan)?;
        if scratch.is_none()
            && let Err(error) = guard.remember(&path, self.sign_out)
        {
            if self.sign_out {
                return Err(error.about("no browser was signed out"));
            }
            console::warning(error.about("browsers will be signed out when this run ends"));
        }
        let local = socket.local_addr().map_err(|cause| Error::of(ErrorKind::Io, cause))?;
        let address = format!("http://{}/?token={}", reachable(local), guard.token());
        let mut options = RecordOptions { wait: true, reopen: true, ..self.record.options(&log)? };
        let demo = self.demo.then(|| stand::fill_with_samples(&mut log)).transpose()?;
        let monitor = Monitor::new(&log, &options)?;
        let recording = match demo {
            Some(take) => {
                options.gap = DEMO_GAP;
                log.record_replay(&options, take)?
            }
            None => log.record(&options)?,
        };
        drop(log);

        let (output, stopper) = (self.play_to.map(MidiEndpoint::Device), recording.stopper());
        let stand = Stand::open(socket, guard, path, (options, stopper.clone()), output)?;
        // The stand hears first and on a thread of its own, so that the terminal never holds it up.
        let ((pass_on, events), listening) = (mpsc::channel(), Arc::clone(&stand));
        std::thread::spawn(move || {
            for event in recording {
                listening.hear(&event);
                let _ = pass_on.send(event);
            }
        });
        output::line(&address)?;
        if self.lan {
            output::styled(&qr_code(&address))?;
        }
        setup::offer(&Download::ENGRAVER, || true);

        let (asked, asked_to_stop) = mpsc::channel();
        let stop = move || {
            let _ = asked.send(());
            stopper.stop();
        };
        signals::on_request_to_stop(stop.clone())?;
        if signals::CANCEL.is_cancelled() {
            stop();
        }
        let mut outcome = monitor.follow(events.into_iter());
        if asked_to_stop.try_recv().is_err() {
            outcome = outcome.or_else(|error| {
                console::error(error);
                Ok(ExitCode::FAILURE)
            });
            console::say("Nothing more can be recorded. The stand goes on until Ctrl-C.");
            let _ = asked_to_stop.recv();
        }
        stand.close();
        outcome
    }

    fn bind(&self) -> Result<TcpListener> {
        let usual = if self.lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let address = self.listen.unwrap_or((usual, PORT).into());
        if !self.lan && !address.ip().is_loopback() {
            let cause = format!("{address} could be reached from other computers");
            return Err(Error::invalid(cause).with_hint("add --lan to allow the home network"));
        }
        TcpListener::bind(address).map_err(|cause| {
            let error =
                Error::of(ErrorKind::Io, cause).about(format_args!("cannot listen on {address}"));
            error.with_hint("is pianolog serve running already? --listen chooses another address")
        })
    }
}

/// The address by which a tablet on the home network finds this socket.
fn reachable(local: SocketAddr) -> SocketAddr {
    if !local.ip().is_unspecified() {
        return local;
    }
    let own = if_addrs::get_if_addrs().unwrap_or_default().into_iter().map(|it| it.ip());
    // Routers hand out 192.168, and containers and tunnels the lower private ranges.
    let home = own.filter(|&it| it.is_ipv4() && is_at_home(it)).max();
    (home.unwrap_or(Ipv4Addr::LOCALHOST.into()), local.port()).into()
}

/// Black on white, whatever the terminal's colours are.
fn qr_code(address: &str) -> String {
    let code = QrCode::new(address).map(|code| code.render::<Dense1x2>().build());
    let style = AnsiColor::Black.on(AnsiColor::BrightWhite);
    code.unwrap_or_default().lines().map(|line| format!("{style}{line}{style:#}\n")).collect()
}
