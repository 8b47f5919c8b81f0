//! The `Math` functions whose results JavaScript engines are free to disagree on.

/// Applies the function at this position in `sdk/src/runtime/builtins/math.ts`.
pub(super) fn apply(function: u32, a: f64, b: f64) -> f64 {
    match function {
        0 => libm::sin(a),
        1 => libm::cos(a),
        2 => libm::tan(a),
        3 => libm::asin(a),
        4 => libm::acos(a),
        5 => libm::atan(a),
        6 => libm::atan2(a, b),
        7 => libm::sinh(a),
        8 => libm::cosh(a),
        9 => libm::tanh(a),
        10 => libm::asinh(a),
        11 => libm::acosh(a),
        12 => libm::atanh(a),
        13 => libm::exp(a),
        14 => libm::expm1(a),
        15 => libm::log(a),
        16 => libm::log2(a),
        17 => libm::log10(a),
        18 => libm::log1p(a),
        // C gives 1 for these, and JavaScript NaN.
        19 if b.is_nan() || (a.abs() == 1.0 && b.is_infinite()) => f64::NAN,
        19 => libm::pow(a, b),
        20 => libm::cbrt(a),
        21 => libm::hypot(a, b),
        _ => f64::NAN,
    }
}
