//! The arithmetic of evidence.

/// The logarithm of the beta function, for positive arguments.
pub fn ln_beta(a: f64, b: f64) -> f64 {
    ln_gamma(a) + ln_gamma(b) - ln_gamma(a + b)
}

/// Stirling's series, after shifting the argument to where it is good to six digits.
fn ln_gamma(mut x: f64) -> f64 {
    let mut shifted = 1.0;
    while x < 5.0 {
        shifted *= x;
        x += 1.0;
    }
    let correction = 1.0 / (12.0 * x) - 1.0 / (360.0 * x * x * x);
    (x - 0.5) * x.ln() - x + (std::f64::consts::TAU.sqrt() / shifted).ln() + correction
}

/// The logarithm of the sum of two chances, each given as its logarithm.
pub fn ln_add(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

#[cfg(test)]
mod tests {
    #[test]
    fn beta_agrees_with_factorials() {
        assert!((super::ln_beta(3.0, 4.0).exp() - 2.0 * 6.0 / 720.0).abs() < 1e-7);
        assert!((super::ln_beta(0.5, 0.5).exp() - std::f64::consts::PI).abs() < 1e-5);
    }
}
