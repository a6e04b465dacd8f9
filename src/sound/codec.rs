//! Turns the packets of one track into one channel of samples.

use std::ops::RangeInclusive;

use opus_pure::{MAX_PACKET_SAMPLES, OpusDecoder};
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_OPUS, CODEC_ID_PCM_F32BE, CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F64BE, CODEC_ID_PCM_F64LE,
};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error as Failure;
use symphonia::core::packet::Packet;

pub const CHANGE_OF_RATE: Failure = Failure::Unsupported("a sample rate that changes");
const SAMPLE_RATES: RangeInclusive<u32> = 4_000..=192_000;
const OPUS_RATE: u32 = 48_000;
/// Some programs write floating point on the scale of 32-bit integers. Anything beyond is damage.
const LARGEST_SAMPLE: f32 = 1e10;

pub struct Codec {
    /// Samples a second.
    pub rate: u32,
    pub is_floating_point: bool,
    kind: Kind,
}

enum Kind {
    Symphonia(Box<dyn AudioDecoder>),
    /// Symphonia finds the packets of Opus, but cannot decode them.
    Opus(Box<OpusDecoder>),
}

impl Codec {
    pub fn new(format: &AudioCodecParameters) -> Result<Self, Failure> {
        let (kind, rate) = if format.codec == CODEC_ID_OPUS {
            if format.channels.as_ref().is_some_and(|channels| channels.count() > 2) {
                return Err(Failure::Unsupported("Opus with more than two channels"));
            }
            let opus = OpusDecoder::new(OPUS_RATE as i32, 1).map_err(damaged)?;
            (Kind::Opus(Box::new(opus)), Some(OPUS_RATE))
        } else {
            let codec =
                symphonia::default::get_codecs().make_audio_decoder(format, &Default::default())?;
            let rate = codec.codec_params().sample_rate;
            (Kind::Symphonia(codec), rate)
        };
        let rate = rate.filter(|rate| SAMPLE_RATES.contains(rate));
        let floats =
            [CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F32BE, CODEC_ID_PCM_F64LE, CODEC_ID_PCM_F64BE];
        Ok(Self {
            rate: rate.ok_or(Failure::Unsupported("a sample rate outside 4 to 192 kHz"))?,
            is_floating_point: floats.contains(&format.codec),
            kind,
        })
    }

    pub fn decode(&mut self, packet: &Packet) -> Result<Vec<f32>, Failure> {
        match &mut self.kind {
            Kind::Opus(opus) => {
                let mut samples = vec![0.0; MAX_PACKET_SAMPLES];
                let len = opus.decode(&packet.data, MAX_PACKET_SAMPLES, &mut samples);
                samples.truncate(len.map_err(damaged)?);
                Ok(samples.into_iter().skip(packet.trim_start.get() as usize).collect())
            }
            Kind::Symphonia(codec) => {
                let sound = codec.decode(packet)?;
                if sound.spec().rate() != self.rate {
                    return Err(CHANGE_OF_RATE);
                }
                let (channels, mut samples) = (sound.spec().channels().count().max(1), Vec::new());
                sound.copy_to_vec_interleaved::<f32>(&mut samples);
                let mixed = |frame: &[f32]| frame.iter().sum::<f32>() / channels as f32;
                let sound = |sample: f32| if sample.abs() < LARGEST_SAMPLE { sample } else { 0.0 };
                Ok(samples.chunks(channels).map(mixed).map(sound).collect())
            }
        }
    }
}

fn damaged(_: opus_pure::Error) -> Failure {
    Failure::DecodeError("a faulty packet of Opus")
}
