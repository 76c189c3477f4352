//! Each fused operation against its plain form.

use burn::tensor::{Tensor, Tolerance};
use doctora_engine::Device;

use crate::learner::{
    adam::{Moments, Update},
    loss::Targets,
};

fn tensor<const D: usize>(shape: [usize; D], rate: f32) -> Tensor<D> {
    let wave = (0..shape.iter().product()).map(|index: usize| (index as f32 * rate).sin());
    Device::cpu().floats(wave.collect(), shape)
}

fn assert_close<const D: usize>(fused: Tensor<D>, plain: Tensor<D>) {
    fused
        .into_data()
        .assert_approx_eq::<f32>(&plain.into_data(), Tolerance::rel_abs(2e-4, 5e-4));
}

struct Outcome {
    losses: Tensor<1>,
    gradient: Tensor<2>,
}

/// Runs `loss` forwards and backwards, on 3 rows of 21 logits.
fn differentiate(loss: impl Fn(Tensor<2>) -> Tensor<1>) -> Outcome {
    let logits = tensor([3, 21], 0.7).autodiff().require_grad();
    let losses = loss(logits.clone() * 5.0);
    let gradients = (losses.clone() * tensor([3], 0.3)).sum().backward();
    Outcome {
        losses: losses.inner(),
        gradient: logits.grad(&gradients).unwrap(),
    }
}

#[test]
fn both_losses_and_their_gradients() {
    let tokens = Targets::Tokens {
        tokens: vec![0, 20, 7],
        smoothing: 0.1,
    };
    let teacher = Targets::Teacher {
        logits: Box::new(tensor([3, 21], 1.1) * 4.0),
    };
    for targets in [tokens, teacher] {
        let fused = differentiate(|logits| super::loss(&logits, &targets, false));
        let plain = differentiate(|logits| targets.plain_loss(logits, &Device::cpu()));
        assert_close(fused.losses, plain.losses);
        assert_close(fused.gradient, plain.gradient);
    }
}

#[test]
fn adam() {
    let update = Update {
        gradient_scale: 0.5,
        square_scale: 3.0,
        rate: 0.1,
    };
    let start = tensor([5, 7], 0.4);
    let gradient = tensor([7, 5], 0.9).transpose();
    let first_moments = || Moments {
        mean: tensor([5, 7], 1.3),
        square: tensor([5, 7], 1.7).abs(),
    };

    let mut fused_value = start.clone();
    let mut fused = first_moments();
    super::adam::update(&mut fused_value, &mut fused, &gradient, update);
    let mut plain_value = start.clone();
    let mut plain = first_moments();
    update.apply_plainly(&mut plain_value, &mut plain, gradient);

    // The update is in place, yet a tensor that shared the values must keep them.
    assert_close(start, tensor([5, 7], 0.4));
    assert_close(fused_value, plain_value);
    assert_close(fused.mean, plain.mean);
    assert_close(fused.square, plain.square);
}
