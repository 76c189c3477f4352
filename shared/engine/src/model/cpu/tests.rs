//! Each fused operation against its plain form: the output, and the gradient of every input.

use burn::tensor::{Tensor, Tolerance, activation::softmax};
use doctora_core::weights::{Quantized, quantize_rows};

use crate::{
    Device,
    model::{
        LowRank, Matrix,
        attention::{self, KeysValues, MASKED},
        dropout::{Dropout, Mask},
        layers,
    },
};

fn wave(count: usize, rate: f32) -> Vec<f32> {
    (0..count)
        .map(|index| (index as f32 * rate).sin())
        .collect()
}

fn tensor<const D: usize>(shape: [usize; D], rate: f32) -> Tensor<D> {
    Device::cpu().floats(wave(shape.iter().product(), rate), shape)
}

fn assert_close<const D: usize>(fused: Tensor<D>, plain: Tensor<D>) {
    fused
        .into_data()
        .assert_approx_eq::<f32>(&plain.into_data(), Tolerance::rel_abs(2e-4, 5e-4));
}

struct Outcome<const N: usize, const D: usize> {
    output: Tensor<D>,
    /// For each input.
    gradients: [Tensor<1>; N],
}

/// Runs `function` forwards and backwards, on flat inputs of the given lengths.
fn differentiate<const N: usize, const D: usize>(
    lengths: [usize; N],
    function: impl Fn([Tensor<1>; N]) -> Tensor<D>,
) -> Outcome<N, D> {
    let inputs = std::array::from_fn(|index| {
        let input = tensor([lengths[index]], 0.7 + 0.6 * index as f32);
        input.autodiff().require_grad()
    });
    let output = function(inputs.clone());
    let loss = (output.clone() * tensor(output.dims(), 0.3)).sum();
    let gradients = loss.backward();
    Outcome {
        output: output.inner(),
        gradients: inputs.map(|input| input.grad(&gradients).unwrap()),
    }
}

/// Both functions get flat inputs of the given lengths.
fn check<const N: usize, const D: usize>(
    lengths: [usize; N],
    fused: impl Fn([Tensor<1>; N]) -> Tensor<D>,
    plain: impl Fn([Tensor<1>; N]) -> Tensor<D>,
) {
    let found = differentiate(lengths, fused);
    let expected = differentiate(lengths, plain);
    assert_close(found.output, expected.output);
    for (found, expected) in found.gradients.into_iter().zip(expected.gradients) {
        assert_close(found, expected);
    }
}

#[test]
fn attention_for_every_broadcast() {
    const BATCH: usize = 2;
    const HEADS: usize = 3;
    const QUERIES: usize = 4;
    const KEYS: usize = 5;
    const SCALE: f32 = 0.4;
    struct Inputs {
        queries: Tensor<3>,
        memory: KeysValues,
        bias: Tensor<4>,
    }

    let hidden = Device::cpu().floats(vec![0.0, MASKED, 0.0, 0.0, MASKED], [1, 1, 1, KEYS]);
    for (bias_shape, width) in [
        ([BATCH, HEADS, QUERIES, KEYS], 33),
        ([1, HEADS, QUERIES, KEYS], 192),
        ([BATCH, 1, 1, KEYS], 33),
    ] {
        let shaped = |[queries, keys, values, bias]: [Tensor<1>; 4]| Inputs {
            queries: queries.reshape([BATCH, QUERIES, width]),
            memory: KeysValues {
                keys: keys.reshape([BATCH, KEYS, width]),
                values: values.reshape([BATCH, KEYS, width]),
            },
            bias: bias.reshape(bias_shape) + hidden.clone(),
        };
        let fused = |flat| {
            let Inputs {
                queries,
                memory,
                bias,
            } = shaped(flat);
            super::attend(&queries, &memory, &bias, HEADS, SCALE, None)
        };
        let plain = |flat| {
            let Inputs {
                queries,
                memory,
                bias,
            } = shaped(flat);
            attention::attend(queries * SCALE, &memory, &bias, HEADS, &Dropout::default())
        };
        let lengths = [
            BATCH * QUERIES * width,
            BATCH * KEYS * width,
            BATCH * KEYS * width,
            bias_shape.iter().product(),
        ];
        check(lengths, fused, plain);
    }
}

const MASK: Mask = Mask { rate: 0.25, key: 7 };

/// What dropout multiplies each value by.
fn factors<const D: usize>(shape: [usize; D], mask: Mask) -> Tensor<D> {
    super::drop_out(&Tensor::ones(shape, &Device::cpu().burn), mask)
}

#[test]
fn dropout_keeps_the_mean_and_uses_its_mask_both_ways() {
    let one = factors([100_000], MASK);
    let other = factors([100_000], Mask { key: 8, ..MASK });
    // The product of two masks keeps the mean only if they are independent.
    for factors in [one.clone(), one * other] {
        assert!((factors.mean().into_scalar::<f32>() - 1.0).abs() < 0.01);
    }
    check(
        [30],
        |[x]| super::drop_out(&x, MASK),
        |[x]| x * factors([30], MASK),
    );
}

#[test]
fn attention_uses_its_dropout_mask_both_ways() {
    // There are 3 queries and 5 keys, and 2 heads of width 4.
    let bias = tensor([1, 1, 3, 5], 0.2);
    let in_rows = |flat: Tensor<1>| flat.reshape([1, -1, 8]);
    let by_head = |flat: Tensor<1>| flat.reshape([1, -1, 2, 4]).swap_dims(1, 2);
    let fused = |inputs: [Tensor<1>; 3]| {
        let [queries, keys, values] = inputs.map(in_rows);
        let memory = KeysValues { keys, values };
        super::attend(&queries, &memory, &bias, 2, 1.0, Some(MASK))
    };
    let plain = |inputs: [Tensor<1>; 3]| {
        let [queries, keys, values]: [Tensor<4>; 3] = inputs.map(by_head);
        let weights = softmax(queries.matmul(keys.transpose()) + bias.clone(), 3);
        // The kernel's mask is `[batch, queries, keys, heads]`.
        let dropped = weights * factors([1, 3, 5, 2], MASK).permute([0, 3, 1, 2]);
        dropped.matmul(values).swap_dims(1, 2).reshape([1, 3, 8])
    };
    check([24, 40, 40], fused, plain);
}

#[test]
fn both_norms() {
    const WIDTH: usize = 19;
    const EPSILON: f32 = 1e-2;
    let states = |flat: Tensor<1>| (flat + 0.5).reshape([2, 3, WIDTH]);
    let row = |flat: Tensor<1>| flat.reshape([1, WIDTH]);
    check(
        [6 * WIDTH, WIDTH, WIDTH],
        |[x, gain, bias]| super::normalize(&states(x), &row(gain), Some(&row(bias)), EPSILON),
        |[x, gain, bias]| layers::normalize(states(x), row(gain), Some(row(bias)), EPSILON),
    );
    check(
        [6 * WIDTH, WIDTH],
        |[x, gain]| super::normalize(&states(x), &row(gain), None, EPSILON),
        |[x, gain]| layers::normalize(states(x), row(gain), None, EPSILON),
    );
}

#[test]
fn projections_in_f32_and_int8_with_a_bias_and_an_adapter() {
    const ROWS: usize = 37;
    const COLUMNS: usize = 21;
    const RANK: usize = 3;
    enum Path {
        Fused,
        Plain,
    }

    let device = Device::cpu();
    let dense = |weights: Tensor<1>| Matrix::dense("", weights.reshape([ROWS, COLUMNS]), &device);
    let project = |mut matrix: Matrix, [inputs, bias, up, down]: [Tensor<1>; 4], path: Path| {
        matrix.add(LowRank {
            up: up.reshape([ROWS, RANK]),
            down: down.reshape([RANK, COLUMNS]),
        });
        let inputs = inputs.reshape([2, 4, COLUMNS]);
        let bias = Matrix::dense("", bias.reshape([1, ROWS]), &device);
        match path {
            Path::Fused => matrix.project(inputs, Some(&bias)),
            Path::Plain => matrix.project_plainly(inputs, Some(bias.values())),
        }
    };

    let Quantized { values, scales } = quantize_rows(&wave(ROWS * COLUMNS, 0.9), COLUMNS);
    let int8 = Matrix::quantized("", &values, scales, &device);
    check(
        [8 * COLUMNS, ROWS, ROWS * RANK, RANK * COLUMNS],
        |others| project(int8.clone(), others, Path::Fused),
        |others| project(dense(int8.values().flatten(0, 1)), others, Path::Plain),
    );
    check(
        [
            ROWS * COLUMNS,
            8 * COLUMNS,
            ROWS,
            ROWS * RANK,
            RANK * COLUMNS,
        ],
        |[weights, others @ ..]| project(dense(weights), others, Path::Fused),
        |[weights, others @ ..]| project(dense(weights), others, Path::Plain),
    );
}
