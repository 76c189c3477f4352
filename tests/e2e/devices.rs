//! The GPU's kernels against the CPU's, and the command that tests a device.

use doctora_core::{Beam, Form, check::Judge};
use doctora_engine::{Device, Rehearsal, Workload};
use doctora_learn::device_test;
use doctora_systems::{
    System,
    device::{DeviceChoice, TOLERANCE},
};

use crate::support::{Doctora, tiny_model};

tests! {
    the_cpu_is_listed_and_timed,
    the_check_notices_other_numbers,
    translation_and_training_give_the_cpus_numbers needs Vulkan,
    a_wide_beam_finds_the_cpus_tokens needs Vulkan,
    large_deep_and_odd_products_are_the_cpus needs Vulkan,
    the_judge_gives_the_cpus_likelihoods needs Vulkan,
}

fn gpu() -> Device {
    DeviceChoice::Gpu.open().unwrap()
}

fn the_cpu_is_listed_and_timed() {
    let report = Doctora::new().ok("devices --test --device cpu", "");
    for part in ["CPU: ", "GPU: ", "One sentence: ", "tokens/s"] {
        assert!(report.contains(part), "{report}");
    }
}

const WORK: Workload = Workload {
    sentences: 3,
    source_length: 30,
    target_length: 70,
    beam: Beam::GREEDY,
};

fn the_check_notices_other_numbers() {
    let rehearsal = |config: &str| Rehearsal::new(config.as_bytes(), &Device::cpu()).unwrap();
    let right = rehearsal(Rehearsal::SMALL_CONFIG);
    let wrong =
        rehearsal(&Rehearsal::SMALL_CONFIG.replace('{', r#"{ "layer_norm_epsilon": 0.001,"#));
    let error = |model: &Rehearsal| pollster::block_on(model.error_against(&right, WORK)).unwrap();
    assert_eq!(error(&right), 0.0);
    assert!(error(&wrong) > TOLERANCE);
}

fn translation_and_training_give_the_cpus_numbers() {
    let checks = device_test::check(&gpu()).unwrap();
    assert_eq!(checks.len(), 3);
    for check in checks {
        assert!(check.error < 1e-3, "{}: {}", check.name, check.error);
    }
}

/// The targets outgrow the cache, and the position bias that a GPU keeps.
fn a_wide_beam_finds_the_cpus_tokens() {
    let [on_cpu, on_gpu] = [Device::cpu(), gpu()]
        .map(|device| Rehearsal::new(Rehearsal::SMALL_CONFIG.as_bytes(), &device).unwrap());
    let error = pollster::block_on(on_gpu.error_against(&on_cpu, WORK)).unwrap();
    assert!(error < 1e-3, "{error}");

    let work = Workload {
        target_length: 12,
        beam: Beam::try_from(4).unwrap(),
        ..WORK
    };
    let [expected, found] = [on_cpu, on_gpu].map(|model| pollster::block_on(model.run(work)));
    assert_eq!(found.unwrap(), expected.unwrap());
}

/// These take the large tile, a sum in parts, and padding.
fn large_deep_and_odd_products_are_the_cpus() {
    for [rows, depth, columns] in [[1500, 20, 1410], [130, 2100, 131], [9, 5, 3]] {
        let [expected, found] = [Device::cpu(), gpu()].map(|device| {
            // Products and sums of small integers are exact in any order.
            let matrix = |shape: [usize; 2], period: usize| {
                let values = (0..shape[0] * shape[1]).map(|index| (index % period) as f32 - 5.0);
                device.floats(values.collect(), shape)
            };
            let product = device.multiply(matrix([rows, depth], 11), matrix([depth, columns], 13));
            pollster::block_on(doctora_engine::device::read(product)).unwrap()
        });
        assert!(found == expected, "{rows} by {depth} by {columns}");
    }
}

fn the_judge_gives_the_cpus_likelihoods() {
    let system = System::find(&tiny_model(), None).unwrap();
    let versions = ["der Arzt ist hier", "der Lehrer ist hier", "der"].map(String::from);
    let [expected, found] = [Device::cpu(), gpu()].map(|device| {
        let judge = system.load(&device).unwrap();
        let asked = judge.likelihoods("the doctor is here", Form::Masculine, &versions);
        pollster::block_on(asked).unwrap()
    });
    assert!(expected[0] > expected[1] + 1.0, "{expected:?}");
    for (expected, found) in expected.into_iter().zip(found) {
        assert!((expected - found).abs() < 1e-3, "{expected} and {found}");
    }
}
