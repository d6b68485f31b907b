//! The amplitude and orientation of the source that best explains one bin.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use skel::Complex;

use crate::phase::taylor;
use crate::template::integral;
use crate::{Amplitudes, Antenna, Pulsar, Template};

impl Pulsar {
    /// The maximum of the likelihood (Jaranowski, Królak and Schutz, 1998). A strain of amplitude 1
    /// adds `gain` times its antenna patterns to `found`, whose phases hold at the GPS time `middle`.
    pub(crate) fn likeliest(
        template: Template,
        found: Amplitudes,
        Antenna { a, b, c }: Antenna,
        (gain, middle): (f64, f64),
    ) -> Self {
        let [f_a, f_b] =
            [found.a, found.b].map(|it| Complex::new(f64::from(it.re), f64::from(it.im)));
        let cycles = taylor(integral(template.spin), middle - template.ref_time);
        let scale = Complex::cis(-TAU * cycles.fract()) / (gain * (a * b - c * c));
        let [along_a, along_b] = [b * f_a - c * f_b, a * f_b - c * f_a].map(|it| it * scale);

        // The two circular polarisations are h0 (1 ± cos ι)² / 2 · exp(i (φ0 ± 2ψ)).
        let [right, left] = [1.0, -1.0].map(|sense| along_a + Complex::new(0.0, sense) * along_b);
        let [plus, minus] = [right, left].map(|it| (2.0 * it.norm()).sqrt());
        let psi = (right.arg() - left.arg()) / 4.0;
        // A quarter turn of ψ with a half turn of φ0 is the same wave.
        let quarters = (psi / FRAC_PI_2).round();
        Self {
            template,
            h0: plus.midpoint(minus).powi(2),
            cos_iota: if plus + minus > 0.0 { (plus - minus) / (plus + minus) } else { 0.0 },
            psi: psi - quarters * FRAC_PI_2,
            phi0: (right.arg().midpoint(left.arg()) + quarters * PI).rem_euclid(TAU),
        }
    }
}
