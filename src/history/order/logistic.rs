//! Logistic regression that learns one build at a time.
//!
//! The belief about the weights is a Gaussian. Each build moves it to the posterior's mode by
//! Newton's method and adds the curvature there (a Laplace approximation). Each build also has a
//! level of its own that is fitted and thrown away, so that a day on which everything failed does
//! not teach that everything fails.

/// How much of what earlier builds taught is kept when another comes.
const MEMORY: f64 = 0.998;
/// The precision of the belief that a build's own level is zero.
const LEVEL_PRECISION: f64 = 1.0;
const MOST_STEPS: usize = 8;

pub struct Example<const N: usize> {
    /// The first is the build's level, and always 1.
    pub features: [f64; N],
    pub failed: bool,
    pub weight: f64,
}

type Matrix<const N: usize> = [[f64; N]; N];

pub struct Logistic<const N: usize> {
    weights: [f64; N],
    /// Only the lower triangle is kept.
    precision: Matrix<N>,
    prior_precision: [f64; N],
}

pub fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

pub fn logit(chance: f64) -> f64 {
    (chance / (1.0 - chance)).ln()
}

fn dot<const N: usize>(a: &[f64; N], b: &[f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl<const N: usize> Logistic<N> {
    /// Starts from a mean and a standard deviation for each weight.
    pub fn new(prior: [(f64, f64); N]) -> Self {
        let mut prior_precision = prior.map(|(_, deviation)| deviation.powi(-2));
        prior_precision[0] = LEVEL_PRECISION;
        let precision = std::array::from_fn(|i| std::array::from_fn(|j| if i == j { prior_precision[i] } else { 0.0 }));
        Logistic { weights: prior.map(|(mean, _)| mean), precision, prior_precision }
    }

    pub fn chance(&self, features: &[f64; N]) -> f64 {
        sigmoid(dot(&self.weights, features))
    }

    pub fn learn(&mut self, examples: &[Example<N>]) {
        let mut weights = self.weights;
        let mut curvature = self.precision;
        for _ in 0..MOST_STEPS {
            let slope;
            (slope, curvature) = self.derivatives(&weights, examples);
            let step = solve(curvature, slope);
            // A full step can overshoot where the curve is flat, so no example's logit moves far.
            let reach = examples.iter().map(|example| dot(&step, &example.features).abs()).fold(0.0, f64::max);
            let scale = (2.0 / reach).min(1.0);
            weights = std::array::from_fn(|i| weights[i] + scale * step[i]);
            if reach < 0.2 {
                break;
            }
        }
        // Integrates the build's level out, and fades old evidence.
        for i in 1..N {
            for j in 1..=i {
                let marginal = curvature[i][j] - curvature[i][0] * curvature[j][0] / curvature[0][0];
                let floor = if i == j { self.prior_precision[i] } else { 0.0 };
                self.precision[i][j] = MEMORY * marginal + (1.0 - MEMORY) * floor;
            }
        }
        self.weights[1..].copy_from_slice(&weights[1..]);
    }

    /// The gradient and the negated Hessian of the log posterior.
    fn derivatives(&self, weights: &[f64; N], examples: &[Example<N>]) -> ([f64; N], Matrix<N>) {
        let pull = |i: usize, j: usize| self.precision[i.max(j)][i.min(j)] * (self.weights[j] - weights[j]);
        let mut slope: [f64; N] = std::array::from_fn(|i| (0..N).map(|j| pull(i, j)).sum());
        let mut curvature = self.precision;
        for Example { features, failed, weight } in examples {
            let chance = sigmoid(dot(weights, features));
            let (error, spread) = (weight * (f64::from(*failed) - chance), weight * chance * (1.0 - chance));
            for (i, &feature) in features.iter().enumerate().filter(|&(_, &feature)| feature != 0.0) {
                slope[i] += error * feature;
                for (cell, other) in curvature[i][..=i].iter_mut().zip(features) {
                    *cell += spread * feature * other;
                }
            }
        }
        (slope, curvature)
    }
}

/// Solves a positive definite system, given as its lower triangle, by Cholesky's method.
fn solve<const N: usize>(mut lower: Matrix<N>, mut x: [f64; N]) -> [f64; N] {
    for i in 0..N {
        for j in 0..=i {
            let rest = lower[i][j] - (0..j).map(|k| lower[i][k] * lower[j][k]).sum::<f64>();
            lower[i][j] = if i == j { rest.max(1e-9).sqrt() } else { rest / lower[j][j] };
        }
        x[i] = (x[i] - (0..i).map(|k| lower[i][k] * x[k]).sum::<f64>()) / lower[i][i];
    }
    for i in (0..N).rev() {
        x[i] = (x[i] - (i + 1..N).map(|k| lower[k][i] * x[k]).sum::<f64>()) / lower[i][i];
    }
    x
}
