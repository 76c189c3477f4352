//! Products of f32 matrices, through the `gemm` crate, whose interface is raw pointers.
#![allow(unsafe_code)]

/// A matrix in a slice.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    /// The distance in `values` from one row to the next.
    row_stride: isize,
    column_stride: isize,
}

/// Adds `left · right` to the outputs.
pub(super) type Kernel = fn(&mut [f32], View, View);

impl<'a> View<'a> {
    /// `values` holds one row after another.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self {
            values,
            rows: values.len() / columns,
            columns,
            row_stride: columns as isize,
            column_stride: 1,
        }
    }

    pub fn transposed(self) -> Self {
        Self {
            values: self.values,
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
        }
    }

    pub fn shape(self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    pub fn values(self) -> &'a [f32] {
        self.values
    }

    /// Whether its values hold one column after another.
    pub fn is_by_column(self) -> bool {
        self.row_stride == 1
    }
}

pub(super) fn product(left: View, right: View) -> Vec<f32> {
    product_with(add_product, left, right)
}

pub(super) fn product_with(kernel: Kernel, left: View, right: View) -> Vec<f32> {
    let mut outputs = vec![0.0; left.rows * right.columns];
    kernel(&mut outputs, left, right);
    outputs
}

pub(super) fn add_product(outputs: &mut [f32], left: View, right: View) {
    let [rows, inner] = left.shape();
    let [right_rows, columns] = right.shape();
    assert!(
        right_rows == inner && outputs.len() == rows * columns,
        "the shapes fit"
    );
    #[cfg(not(target_family = "wasm"))]
    let threads = match rayon::current_num_threads() {
        1 => gemm::Parallelism::None,
        count => gemm::Parallelism::Rayon(count),
    };
    #[cfg(target_family = "wasm")]
    let threads = gemm::Parallelism::None;

    let output_column_stride = 1;
    let output_row_stride = columns as isize;
    let reads_outputs = true;
    let output_factor = 1.0;
    let product_factor = 1.0;
    let is_conjugated = false;
    // SAFETY: a view's shape and strides stay inside its slice, and the assertion covers `outputs`.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            inner,
            outputs.as_mut_ptr(),
            output_column_stride,
            output_row_stride,
            reads_outputs,
            left.values.as_ptr(),
            left.column_stride,
            left.row_stride,
            right.values.as_ptr(),
            right.column_stride,
            right.row_stride,
            output_factor,
            product_factor,
            is_conjugated,
            is_conjugated,
            is_conjugated,
            threads,
        );
    }
}
