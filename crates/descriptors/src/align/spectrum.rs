//! Fourier series round the vertical, in which two objects are compared at every turn at once.

use std::array::from_fn;
use std::f32::consts::TAU;
use std::sync::LazyLock;

/// Bins round the vertical.
pub const AZIMUTHS: usize = 32;

/// Harmonics 1 to 16 are kept. The constant term does not change with the heading.
pub const HARMONICS: usize = AZIMUTHS / 2;

/// The equal turns at which objects are compared.
pub const TURNS: usize = 96;

/// A value at each of the turns.
pub type Curve = [f32; TURNS];

/// The real and the imaginary part of each harmonic.
pub type Series = [[f32; HARMONICS]; 2];

/// For each harmonic, its cosine and its sine at each turn.
static WAVES: LazyLock<[[Curve; 2]; HARMONICS]> = LazyLock::new(|| {
    let angle = |k: usize, turn: usize| radians(((k + 1) * turn % TURNS) as f32);
    from_fn(|k| [f32::cos, f32::sin].map(|wave| from_fn(|turn| wave(angle(k, turn)))))
});

/// The angle of a number of turns.
pub fn radians(turns: f32) -> f32 {
    turns * TAU / TURNS as f32
}

/// The first turn at which a curve is highest.
pub fn peak(curve: &Curve) -> usize {
    (0..TURNS).fold(0, |best, t| if curve[t] > curve[best] { t } else { best })
}

/// The angle of a curve's peak, refined by the parabola through it and its neighbours.
pub fn peak_angle(curve: &Curve) -> f32 {
    let top = peak(curve);
    let [before, at, after] = [TURNS - 1, 0, 1].map(|step| curve[(top + step) % TURNS]);
    let bend = (at - before) + (at - after);
    radians(top as f32 + 0.5 * (after - before) / bend.max(f32::MIN_POSITIVE))
}

/// The real part of a series at each turn.
pub fn synthesize([re, im]: &Series) -> Curve {
    let mut curve = [0.0; TURNS];
    for (k, [cos, sin]) in WAVES.iter().enumerate() {
        for turn in 0..TURNS {
            curve[turn] += re[k] * cos[turn] - im[k] * sin[turn];
        }
    }
    curve
}

/// A series for each ring of a histogram, scaled so that distances are those between the rings.
#[derive(Clone)]
pub struct Spectrum(pub Vec<Series>);

impl Spectrum {
    /// The spectrum of rings whose first bins face along x.
    pub fn of(rings: impl Iterator<Item = [f32; AZIMUTHS]>) -> Self {
        let scale = (2.0 / AZIMUTHS as f32).sqrt();
        let series = |ring: [f32; AZIMUTHS]| -> Series {
            let along = |wave: &Curve| -> f32 {
                let samples = wave.iter().step_by(TURNS / AZIMUTHS);
                ring.iter().zip(samples).map(|(a, b)| a * b).sum()
            };
            let mut parts = [(0, scale), (1, -scale)]
                .map(|(part, scale)| from_fn(|k| scale * along(&WAVES[k][part])));
            // The last harmonic has no phase at this many bins, so it cannot be turned.
            (parts[0][HARMONICS - 1], parts[1][HARMONICS - 1]) = (0.0, 0.0);
            parts
        };
        Self(rings.map(series).collect())
    }

    /// The spectrum of the object turned anticlockwise by `angle`.
    pub fn turned(&self, angle: f32) -> Self {
        let phases: [_; HARMONICS] = from_fn(|k| ((k + 1) as f32 * angle).sin_cos());
        let turn = |[re, im]: &Series| {
            [
                from_fn(|k| re[k] * phases[k].1 + im[k] * phases[k].0),
                from_fn(|k| im[k] * phases[k].1 - re[k] * phases[k].0),
            ]
        };
        Self(self.0.iter().map(turn).collect())
    }

    /// The squared distance to `other` turned by each turn, over the rings that both have.
    pub fn distances(&self, other: &Self) -> Curve {
        let (mut cross, mut energy) = ([[0.0; HARMONICS]; 2], [0.0; HARMONICS]);
        for ([a, b], [c, d]) in self.0.iter().zip(&other.0) {
            for k in 0..HARMONICS {
                cross[0][k] += a[k] * c[k] + b[k] * d[k];
                cross[1][k] += b[k] * c[k] - a[k] * d[k];
                energy[k] += (a[k] * a[k] + b[k] * b[k]) + (c[k] * c[k] + d[k] * d[k]);
            }
        }
        let energy: f32 = energy.iter().sum();
        synthesize(&cross).map(|shared| (energy - 2.0 * shared).max(0.0))
    }
}
