//! Weighted least squares, by normal equations and Cholesky's method.

#[derive(Debug, Clone)]
pub(crate) struct Equations<const N: usize> {
    /// Symmetric.
    pub matrix: [[f32; N]; N],
    pub gradient: [f32; N],
}

impl<const N: usize> Equations<N> {
    pub const NONE: Self = Self { matrix: [[0.0; N]; N], gradient: [0.0; N] };

    /// Wishes an error, which changes with the unknowns at these rates, to be zero.
    #[inline]
    pub fn add(&mut self, rates: &[f32; N], error: f32, weight: f32) {
        for ((row, gradient), rate) in self.matrix.iter_mut().zip(&mut self.gradient).zip(rates) {
            let weighted = rate * weight;
            *gradient += weighted * error;
            row.iter_mut().zip(rates).for_each(|(entry, other)| *entry += weighted * other);
        }
    }

    /// The same for an error in one unknown.
    pub fn hold(&mut self, unknown: usize, error: f32, weight: f32) {
        self.matrix[unknown][unknown] += weight;
        self.gradient[unknown] += weight * error;
    }

    /// Adds equations in some of the unknowns.
    pub fn absorb<const M: usize>(&mut self, part: &Equations<M>, unknowns: &[usize]) {
        for (from, &to) in unknowns.iter().enumerate() {
            self.gradient[to] += part.gradient[from];
            unknowns.iter().zip(&part.matrix[from]).for_each(|(&other, entry)| self.matrix[to][other] += entry);
        }
    }

    /// `None` if the unknowns are not determined.
    pub fn factored(&self) -> Option<Factor<N>> {
        let mut lower = vec![[0.0; N]; N];
        for row in 0..N {
            for column in 0..=row {
                let rest = f64::from(self.matrix[row][column]) - dot(&lower[row][..column], &lower[column][..column]);
                lower[row][column] =
                    if column < row { rest / lower[column][column] } else { (rest > 0.0).then(|| rest.sqrt())? };
            }
        }
        Some(Factor { lower })
    }

    /// The change that makes the errors least.
    pub fn step(&self) -> Option<[f32; N]> {
        let step = self.factored()?.solve(&self.gradient).map(|own| -own);
        step.iter().all(|own| own.is_finite()).then_some(step)
    }
}

pub(crate) struct Factor<const N: usize> {
    lower: Vec<[f64; N]>,
}

impl<const N: usize> Factor<N> {
    fn forward(&self, values: &[f32; N]) -> [f64; N] {
        let mut solved = [0.0; N];
        for (index, row) in self.lower.iter().enumerate() {
            solved[index] = (f64::from(values[index]) - dot(&row[..index], &solved[..index])) / row[index];
        }
        solved
    }

    pub fn solve(&self, values: &[f32; N]) -> [f32; N] {
        let mut solved = self.forward(values);
        for (index, row) in self.lower.iter().enumerate().rev() {
            let value = solved[index] / row[index];
            solved[index] = value;
            solved[..index].iter_mut().zip(row).for_each(|(own, entry)| *own -= entry * value);
        }
        solved.map(|own| own as f32)
    }

    /// Of a weighted sum of the unknowns.
    pub fn variance(&self, weights: &[f32; N]) -> f32 {
        let solved = self.forward(weights);
        dot(&solved, &solved) as f32
    }

    pub fn variance_of(&self, unknown: usize) -> f32 {
        self.variance(&std::array::from_fn(|index| f32::from(index == unknown)))
    }
}

#[inline]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// From 1 for no error to 0 for one far beyond the tolerance, so that what does not fit has no say.
#[inline]
pub(crate) fn trust(error: f32, squared_tolerance: f32) -> f32 {
    (squared_tolerance / (squared_tolerance + error * error)).powi(2)
}
