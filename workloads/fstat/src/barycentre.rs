//! When a wave that a detector sees passes the barycentre of the solar system, and how strongly the
//! detector responds. All that does not depend on the sky is computed once.

use glam::{DMat3, DVec3};

use crate::earth::{Delay, Orientation, ROTATION, einstein};
use crate::site::Site;
use crate::{Ephemeris, Result, Sky, Template};

/// In light-seconds.
pub const ASTRONOMICAL_UNIT: f64 = 499.004784;
const SOLAR_RADIUS: f64 = 2.322;
/// The Sun's Schwarzschild radius.
const SOLAR_GRAVITY: f64 = 9.852e-6;

/// A direction n, with the axes ξ and η across it, in J2000 axes.
#[derive(Clone, Copy)]
pub struct Direction {
    n: DVec3,
    xi: DVec3,
    eta: DVec3,
}

impl From<Sky> for Direction {
    fn from(Sky { alpha, delta }: Sky) -> Self {
        let ((sin_a, cos_a), (sin_d, cos_d)) = (alpha.sin_cos(), delta.sin_cos());
        Self {
            n: DVec3::new(cos_d * cos_a, cos_d * sin_a, sin_d),
            xi: DVec3::new(-sin_a, cos_a, 0.0),
            eta: DVec3::new(sin_d * cos_a, sin_d * sin_a, -cos_d),
        }
    }
}

/// A detector at one time, in J2000 axes and light-seconds.
pub struct Vantage {
    /// From the epoch.
    time: f64,
    position: DVec3,
    velocity: DVec3,
    /// σ, from the Sun to the Earth, and its rate.
    from_sun: [DVec3; 2],
    einstein: Delay,
    response: DMat3,
}

/// A wave at a [`Vantage`].
#[derive(Clone, Copy, skel::Element)]
pub struct Arrival {
    /// τ, from the epoch.
    pub tau: f64,
    /// τ̇, the Doppler factor.
    pub rate: f64,
    /// The antenna patterns.
    pub a: f64,
    pub b: f64,
}

impl Arrival {
    /// With τ as the time at the source of `template`, which is not the barycentre's if it has an orbit.
    pub fn at_source(self, template: &Template, epoch: f64) -> Self {
        let (tau, rate) = template.emission(epoch, (self.tau, self.rate));
        Self { tau, rate, ..self }
    }
}

impl Vantage {
    /// At `time` seconds after the GPS time `epoch`.
    pub fn new(site: &Site, epoch: f64, time: f64, [earth, sun]: [&Ephemeris; 2]) -> Result<Self> {
        let gps = epoch + time;
        let earth = earth.at(gps)?;
        let sun = sun.at(gps)?;

        let turned = Orientation::at(gps);
        let rho = DMat3::from_rotation_z(turned.sidereal) * site.vertex();
        let rho_rate = ROTATION * DVec3::Z.cross(rho);
        let to_j2000 = turned.to_date.transpose();
        // LALSuite's antenna patterns ignore precession and nutation.
        let to_sky = DMat3::from_rotation_z(turned.mean_sidereal);
        Ok(Self {
            time,
            position: earth.position + to_j2000 * rho,
            velocity: earth.velocity + to_j2000 * rho_rate,
            from_sun: [earth.position - sun.position, earth.velocity - sun.velocity],
            einstein: einstein(gps),
            response: to_sky * site.response() * to_sky.transpose(),
        })
    }

    /// τ and τ̇ without the terms of relativity, which is enough to tell a wave's frequency.
    pub fn roughly(&self, Direction { n, .. }: Direction) -> (f64, f64) {
        (self.time + n.dot(self.position), 1.0 + n.dot(self.velocity))
    }

    pub fn arrival(&self, direction @ Direction { n, xi, eta }: Direction) -> Arrival {
        let (tau, rate) = self.roughly(direction);
        let shapiro = self.shapiro(n);
        let (r_xi, r_eta) = (self.response * xi, self.response * eta);
        Arrival {
            tau: tau + self.einstein.seconds - shapiro.seconds,
            rate: rate + self.einstein.rate - shapiro.rate,
            a: xi.dot(r_xi) - eta.dot(r_eta),
            b: 2.0 * xi.dot(r_eta),
        }
    }

    /// Δ_S: the time that the wave loses in passing the Sun.
    fn shapiro(&self, n: DVec3) -> Delay {
        let [sigma, sigma_rate] = self.from_sun;
        let distance = sigma.length();
        let along = n.dot(sigma);
        let along_rate = n.dot(sigma_rate);
        let outside = |distance: f64| SOLAR_GRAVITY * (ASTRONOMICAL_UNIT / (distance + along)).ln();

        let across = sigma - along * n;
        if along < 0.0 && across.length() < SOLAR_RADIUS {
            let depth = 1.0 - across.length() / SOLAR_RADIUS;
            let depth_rate = -across.normalize_or_zero().dot(sigma_rate) / SOLAR_RADIUS;
            return Delay {
                seconds: outside(SOLAR_RADIUS.hypot(along)) + 2.0 * SOLAR_GRAVITY * depth,
                rate: 2.0 * SOLAR_GRAVITY * depth_rate,
            };
        }
        let distance_rate = sigma.dot(sigma_rate) / distance;
        Delay {
            seconds: outside(distance),
            rate: -SOLAR_GRAVITY * (distance_rate + along_rate) / (distance + along),
        }
    }
}
