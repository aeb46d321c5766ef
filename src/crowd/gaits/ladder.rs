//! One agent's gaits, in order of speed.

/// A gait is kept until the speed has left its range by this factor.
const RELUCTANCE: f64 = 1.15;
/// The same between a walk and a run, which people change between within a narrow band.
const RUN_RELUCTANCE: f64 = 1.04;
/// People break into a run at this many times the square root of their leg's length in metres, in m/s.
const RUN_SPEED: f64 = 2.38;

/// When one foot of a gait swings, and where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footfall {
    /// The phase at which it lifts, and the share of the cycle for which it swings.
    pub lift: f64,
    pub swing: f64,
    /// The toe's `x z` in mid-stance, in model space.
    pub home: [f64; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Gait {
    /// The clip or loop that it plays.
    pub clip: usize,
    /// Whether that is played from its end to its start.
    pub plays_backward: bool,
    /// The clip that it comes from.
    pub source: usize,
    /// The speed that it suits best, in m/s. It is negative for one that goes backward.
    pub speed: f64,
    /// Cycles a second at that speed, or at its source's for a shortened stride.
    pub cadence: f64,
    /// The square of the cadence at any speed is these times 1, the speed, and the speed's square.
    pub law: [f64; 3],
    /// Whether it has two legs, of which one is always down.
    pub walks: bool,
    pub footfalls: Vec<Footfall>,
}

#[derive(Debug)]
pub(crate) struct Ladder {
    /// The clip or loop of an agent that stands, and its source. With none, it freezes in its walk.
    pub idle: Option<[usize; 2]>,
    pub gaits: Vec<Gait>,
    /// Between each gait and the next: the speed at which they suit equally, and the reluctance.
    bounds: Vec<(f64, f64)>,
}

impl Gait {
    /// The law by which planted feet keep to the ground with no help: the cadence grows as the speed.
    pub fn exact_law(cadence: f64, speed: f64) -> [f64; 3] {
        [0.0, 0.0, (cadence / speed) * (cadence / speed)]
    }

    /// The law of people, who change their stride about as much as their cadence, and keep over half of
    /// that cadence however slowly they go.
    pub fn natural_law(cadence: f64, speed: f64) -> [f64; 3] {
        [0.3 * cadence * cadence, 0.7 * cadence * cadence / speed, 0.0]
    }
}

impl Ladder {
    /// `leg_length` is in metres. The slowest gait needs no twin that goes backward.
    pub fn new(idle: Option<[usize; 2]>, mut gaits: Vec<Gait>, leg_length: f64) -> Self {
        gaits.sort_by(|a, b| a.speed.total_cmp(&b.speed));
        let bound = |[lower, upper]: &[Gait; 2]| {
            if lower.speed == -upper.speed {
                return (0.0, 1.0);
            }
            let is_backward = lower.speed < 0.0;
            let (slower, faster) = if is_backward { (upper, lower) } else { (lower, upper) };
            let mut speed = (slower.speed * faster.speed).abs().sqrt();
            let mut reluctance = RELUCTANCE;
            if slower.walks && !faster.walks {
                speed = slower.speed.abs().max(RUN_SPEED * leg_length.sqrt());
                reluctance = RUN_RELUCTANCE;
            }
            (if is_backward { -speed } else { speed }, reluctance)
        };
        let bounds = gaits.array_windows().map(bound).collect();
        Self { idle, gaits, bounds }
    }

    /// The index of the gait for a speed.
    pub fn choose(&self, speed: f64) -> usize {
        self.bounds.iter().position(|&(bound, _)| speed < bound).unwrap_or(self.bounds.len())
    }

    /// The least and the greatest speed at which a gait is chosen.
    pub fn span(&self, index: usize) -> [f64; 2] {
        self.ends(index, |(speed, _), _| speed)
    }

    /// The same at which it is kept.
    pub fn range(&self, index: usize) -> [f64; 2] {
        self.ends(index, |(speed, reluctance), outward| {
            if speed * outward > 0.0 { speed * reluctance } else { speed / reluctance }
        })
    }

    fn ends(&self, index: usize, end: impl Fn((f64, f64), f64) -> f64) -> [f64; 2] {
        const ENDLESS: f64 = 1e8;
        let below = index.checked_sub(1).map_or(-ENDLESS, |below| end(self.bounds[below], -1.0));
        [below, self.bounds.get(index).map_or(ENDLESS, |&above| end(above, 1.0))]
    }
}
