//! Settings from the text that people write for them. An error says what was expected.

/// A direction, from an axis such as `z` or `-y`, or from three numbers such as `0,-0.8,-0.6`.
pub fn direction(text: &str) -> Result<[f64; 3], &'static str> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let name = text.strip_prefix(['-', '+']).unwrap_or(text);
    let axis = ["x", "y", "z"].map(|axis| {
        if name.eq_ignore_ascii_case(axis) {
            sign
        } else {
            0.0
        }
    });
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|word| word.trim().parse().ok())
        .collect();
    let vector = numbers
        .and_then(|numbers| numbers.try_into().ok())
        .unwrap_or(axis);
    match crate::geometry::leveling(vector) {
        Ok(_) => Ok(vector),
        Err(_) => Err("expected an axis such as z or -y, or a direction such as 0,-0.8,-0.6"),
    }
}

/// The metres in one unit, from `m`, `cm`, `mm`, `ft`, `in`, or a number from 10⁻⁶ to 1,000.
pub fn unit(text: &str) -> Result<f64, &'static str> {
    let metres = match text {
        "m" => 1.0,
        "cm" => 0.01,
        "mm" => 0.001,
        "ft" => 0.3048,
        "in" => 0.0254,
        number => number.parse().unwrap_or(0.0),
    };
    let is_sound = (1e-6..=1e3).contains(&metres);
    is_sound
        .then_some(metres)
        .ok_or("expected m, cm, mm, ft, in, or the metres in one unit")
}
