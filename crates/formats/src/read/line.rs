//! The words and numbers of a line of text.

use crate::error::{Cause, Fault, Place, Result, excerpt, malformed};

/// A line without its ending. Reading a word or a number removes it from `text`.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: u64,
    pub text: &'a [u8],
}

impl<'a> Line<'a> {
    pub fn fault(&self, cause: Cause) -> Fault {
        cause.at(Place::Line(self.number))
    }

    /// Whether only blanks or a `#` comment are left.
    #[inline]
    pub fn is_done(&mut self) -> bool {
        self.text = self.text.trim_ascii_start();
        matches!(self.text.first(), None | Some(b'#'))
    }

    #[inline]
    pub fn word(&mut self) -> Option<&'a [u8]> {
        if self.is_done() {
            return None;
        }
        let length = self
            .text
            .iter()
            .position(u8::is_ascii_whitespace)
            .unwrap_or(self.text.len());
        let (word, rest) = self.text.split_at(length);
        self.text = rest;
        Some(word)
    }

    pub fn words(mut self) -> impl Iterator<Item = &'a [u8]> {
        std::iter::from_fn(move || self.word())
    }

    #[inline]
    pub fn real(&mut self) -> Result<f64> {
        self.text = self.text.trim_ascii_start();
        if let Ok((value, length)) = fast_float2::parse_partial(self.text)
            && self.text.get(length).is_none_or(u8::is_ascii_whitespace)
        {
            self.text = &self.text[length..];
            return Ok(value);
        }
        let word = self
            .word()
            .ok_or_else(|| self.fault(malformed!("the line is cut short: a number is missing")))?;
        unusual_number(word).ok_or_else(|| self.fault(Cause::not_a_number(word)))
    }

    #[inline]
    pub fn point(&mut self) -> Result<[f64; 3]> {
        Ok([self.real()?, self.real()?, self.real()?])
    }

    /// A whole number, which may be written as `3.0` or `3e0`.
    #[inline]
    pub fn integer(&mut self) -> Result<i64> {
        self.text = self.text.trim_ascii_start();
        let digits = self
            .text
            .iter()
            .take(18)
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        if digits > 0 && self.text.get(digits).is_none_or(u8::is_ascii_whitespace) {
            let (word, rest) = self.text.split_at(digits);
            self.text = rest;
            return Ok(word
                .iter()
                .fold(0, |value, digit| 10 * value + i64::from(digit - b'0')));
        }
        let value = self.real()?;
        whole(value).map_err(|cause| self.fault(cause))
    }

    pub fn count(&mut self) -> Result<u64> {
        let value = self.integer()?;
        u64::try_from(value).map_err(|_| self.fault(malformed!("the count {value} is negative")))
    }

    /// Checks that the rest of the line is numbers, and counts them.
    #[inline]
    pub fn skip_numbers(&mut self) -> Result<usize> {
        let mut count = 0;
        while !self.is_done() {
            self.real()?;
            count += 1;
        }
        Ok(count)
    }

    #[inline]
    pub fn expect_done(&mut self) -> Result<()> {
        if self.is_done() {
            return Ok(());
        }
        Err(self.fault(malformed!(
            "{:?} follows the values that the line should hold",
            excerpt(self.text)
        )))
    }
}

#[inline]
pub fn whole(value: f64) -> Result<i64, Cause> {
    let integer = value as i64;
    if integer as f64 == value {
        Ok(integer)
    } else {
        Err(malformed!("expected a count or an index, found {value:?}"))
    }
}

/// Numbers as other locales and runtimes print them: with a decimal comma, a typographic minus or
/// Fortran's `D`, and Visual C's spellings of NaN and infinity.
#[cold]
pub fn unusual_number(word: &[u8]) -> Option<f64> {
    let text = str::from_utf8(word)
        .ok()?
        .trim()
        .replace('\u{2212}', "-")
        .replace(',', ".")
        .to_ascii_lowercase();
    // `1,` is a number with a separator after it.
    if word.ends_with(b",") {
        return None;
    }
    match text.trim_start_matches(['-', '+']).trim_end_matches('0') {
        "1.#qnan" | "1.#snan" | "1.#ind" | "nan(ind)" | "nan(snan)" => Some(f64::NAN),
        "1.#inf" => Some(f64::INFINITY),
        _ => fast_float2::parse(text.replace("d+", "e+").replace("d-", "e-")).ok(),
    }
}
