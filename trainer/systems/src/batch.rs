//! Many lines through one translator, on all cores.

use std::cmp::Reverse;

use doctora_core::{Beam, Error, Translation};
use doctora_engine::{Translator, workers::Workers};
use doctora_files::progress::Progress;

/// Enough lines to keep the kernels efficient, and few enough to share the work out evenly.
const LINES_PER_CPU_TASK: usize = 256;
/// A GPU takes one task at a time, so there is no work to share out.
const LINES_PER_GPU_TASK: usize = 1024;

/// Translates `lines`, and keeps their order. An error's line index refers to `lines`.
pub fn translate(
    translator: &Translator,
    lines: &[String],
    beam: Beam,
    progress: &Progress,
) -> Result<Vec<Translation>, Error> {
    // A task is a run of these indices, so its lines are of like length and need little padding.
    let mut longest_first: Vec<usize> = (0..lines.len()).collect();
    longest_first.sort_by_key(|&index| Reverse(lines[index].len()));

    let run_task = |task: &[usize]| {
        let translations = translate_task(translator, lines, task, beam);
        progress.advance(task.len());
        translations
    };
    let by_task: Result<Vec<Vec<Translation>>, Error> = if translator.device().is_cpu() {
        let tasks: Vec<&[usize]> = longest_first.chunks(cpu_task_size(lines.len())).collect();
        let results = Workers::on_cores(tasks.len()).map(&tasks, |task| run_task(task));
        results.into_iter().collect()
    } else {
        let tasks = longest_first.chunks(LINES_PER_GPU_TASK);
        tasks.map(run_task).collect()
    };

    let sorted_translations = by_task?.into_iter().flatten();
    let mut translations = vec![Translation::default(); lines.len()];
    for (&index, translation) in longest_first.iter().zip(sorted_translations) {
        translations[index] = translation;
    }
    Ok(translations)
}

/// How many lines go in a task, so that each thread gets about as many tasks as the others.
fn cpu_task_size(line_count: usize) -> usize {
    let fewest_tasks = line_count.div_ceil(LINES_PER_CPU_TASK).max(1);
    let task_count = fewest_tasks.next_multiple_of(rayon::current_num_threads());
    line_count.div_ceil(task_count).max(1)
}

/// Translates the lines at `indices`. An error's line index refers to `lines`.
fn translate_task(
    translator: &Translator,
    lines: &[String],
    indices: &[usize],
    beam: Beam,
) -> Result<Vec<Translation>, Error> {
    let chosen: Vec<&str> = indices.iter().map(|&index| lines[index].as_str()).collect();
    let mut result = pollster::block_on(translator.translate_lines(&chosen, beam, ""));
    if let Err(Error::TooLong { line, .. }) = &mut result {
        *line = indices[*line];
    }
    result
}

/// For each line, its translation with the people of unstated gender in the feminine. That is the
/// translation itself if the line states every gender, or if the translation is empty.
pub fn alternatives(
    translator: &Translator,
    lines: &[String],
    translations: &[&str],
) -> Result<Vec<String>, Error> {
    let indices: Vec<usize> = (0..lines.len()).collect();
    let workers = Workers::on_cores(if translator.device().is_cpu() {
        lines.len()
    } else {
        1
    });
    let alternatives = workers.map(&indices, |&index| {
        let (line, translation) = (&lines[index], translations[index]);
        if translation.is_empty() {
            return Ok(translation.into());
        }
        let mut result = pollster::block_on(translator.feminine_alternative(line, translation));
        if let Err(Error::TooLong { line, .. }) = &mut result {
            *line = index;
        }
        result
    });
    alternatives.into_iter().collect()
}
