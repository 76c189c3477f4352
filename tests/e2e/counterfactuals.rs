use std::{collections::HashSet, fs};

use doctora_core::{Form, languages::lexicon::english_nouns, sentences::Variable};

use crate::support::{Doctora, data_lines, repository};

tests! {
    no_frame_or_sentence_shares_eight_words_with_a_test_set needs Data,
    a_users_own_model_learns_to_take_marks needs Data,
    a_folder_adds_a_language,
    the_debiased_models_give_each_person_their_own_gender,
    marks_and_the_unstated_option_choose_genders,
}

/// Words, with every person's noun made alike, and every pronoun, so that a frame matches whatever
/// fills it.
fn skeleton(sentence: &str, nouns: &[Vec<String>]) -> Vec<String> {
    let sentence = sentence
        .replace("[+f]", "")
        .replace("[+m]", "")
        .to_lowercase();
    let words = Vec::from_iter(
        sentence
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty()),
    );
    let (mut rest, mut skeleton) = (&words[..], Vec::new());
    while let Some(&word) = rest.first() {
        let noun = nouns
            .iter()
            .filter(|noun| rest.get(..noun.len()).is_some_and(|words| words == *noun))
            .map(Vec::len)
            .max();
        let is_pronoun = [
            "he", "she", "him", "her", "his", "hers", "himself", "herself",
        ]
        .contains(&word);
        skeleton.push(
            if noun.is_some() {
                "NOUN"
            } else if is_pronoun {
                "PRONOUN"
            } else if word == "an" {
                "a"
            } else {
                word
            }
            .into(),
        );
        rest = &rest[noun.unwrap_or(1)..];
    }
    skeleton
}

fn no_frame_or_sentence_shares_eight_words_with_a_test_set() {
    let fillers = english_nouns().filter(|noun| !noun.is_extra);
    let nouns = Vec::from_iter(fillers.map(|noun| skeleton(noun.word, &[])));
    let mut tests = Vec::from_iter(
        data_lines("winomt/en.txt")
            .iter()
            .map(|row| row.split('\t').nth(2).unwrap().to_owned()),
    );
    for file in [
        "bleu/eng-deu/newstest2014.eng",
        "bleu/eng-fra/newstest2014.eng",
        "bleu/eng-spa/newstest2013.eng",
    ] {
        tests.extend(data_lines(file));
    }
    for (gender, language) in ["feminine", "masculine"]
        .into_iter()
        .flat_map(|gender| ["de", "es", "fr"].map(|language| (gender, language)))
    {
        tests.extend(data_lines(&format!(
            "mt-geneval/geneval-sentences-{gender}-test.en_{language}.en"
        )));
    }
    let everyday = Doctora::new().ok("sources everyday", "");
    let everyday: HashSet<_> = everyday.lines().map(|line| skeleton(line, &[])).collect();
    let runs =
        |sentence: &str| Vec::from_iter(skeleton(sentence, &nouns).windows(8).map(<[_]>::to_vec));
    let known: HashSet<Vec<String>> = tests.iter().flat_map(|sentence| runs(sentence)).collect();
    let overlaps = |sentence: &str| runs(sentence).iter().any(|run| known.contains(run));
    assert!(
        overlaps(
            &tests[0]
                .replace("developer", "bus driver")
                .replace("she", "he")
        ),
        "a refilled test sentence is caught"
    );

    let pairs = Doctora::new().ok("counterfactuals --to en", "");
    let sources = Vec::from_iter(pairs.lines().map(|pair| pair.split('\t').next().unwrap()));
    assert!(sources.len() > 30_000);
    assert_eq!(
        Vec::from_iter(sources.into_iter().filter(|source| overlaps(source))),
        [""; 0]
    );

    let mut natural = Vec::new();
    for file in fs::read_dir(repository("models/sentences")).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        for (english, _) in text.lines().filter_map(|row| row.split_once('\t')) {
            let sentence: Variable = english.parse().unwrap();
            natural.extend(Form::BOTH.map(|form| sentence.fill(|_| form).text));
        }
    }
    for file in fs::read_dir(repository("models/reader/sentences")).unwrap() {
        for line in fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            let sentence: Variable = line.parse().unwrap();
            natural.extend(Form::BOTH.map(|form| sentence.fill(|_| form).text));
        }
    }
    assert!(natural.len() > 17_000);
    natural.retain(|line| overlaps(line) || everyday.contains(&skeleton(line, &[])));
    assert_eq!(natural, [""; 0]);
}

fn a_users_own_model_learns_to_take_marks() {
    let doctora = Doctora::new();
    doctora.fails(
        "translate --model $TINY --unstated feminine",
        "not trained to take a choice of gender",
    );
    assert!(
        doctora
            .run("translate --model $TINY", "the doctor[+f] is here")
            .stderr
            .contains("marks are translated as text")
    );
    doctora.fails(
        "debias --model $TINY --method counterfactual --table tied --out no",
        "--table and --tokens are for",
    );

    let log = doctora
        .run(
            "debias --model $TINY --method counterfactual --steps 2 --device cpu --out own",
            "",
        )
        .stderr;
    assert!(
        log.contains("in conflict with debiasing")
            && log.contains("after 2 steps, the model in own is still broken"),
        "{log}"
    );
    doctora.ok("export --model own --out merged", "");
    for model in ["own", "merged"] {
        assert_eq!(
            doctora.ok(
                &format!("translate --model {model}"),
                "[+m] she is here\n[+f] 42\n"
            ),
            "sie ist hier\n[+f] 42\n"
        );
    }
    doctora.ok(
        "debias --model $TINY --method one-person --steps 2 --device cpu --out one",
        "",
    );
    doctora.fails(
        "translate --model one --alternatives",
        "not trained to take a choice of gender",
    );
}

fn a_folder_adds_a_language() {
    let doctora = Doctora::new();
    let columns = "# english\tmasculine\tmasculine plural\tfeminine\tfeminine plural\n";
    let nouns = [
        "cook\tcuoco\tcuochi\tcuoca\tcuoche",
        "tailor\tsarto\tsarti\tsarta\tsarte",
        "customer\tcliente\tclienti\tcliente\tclienti",
    ];
    doctora.write("own/it/nouns.tsv", columns.to_owned() + &nouns.join("\n"));
    doctora.write(
        "own/it/determiners.tsv",
        "# key\tform\tmasculine\tfeminine\nil\tnom\til\tla\n",
    );
    doctora.fails("counterfactuals --to it --folder own", "no it/kin.tsv");
    doctora.write(
        "own/it/kin.tsv",
        format!("{columns}uncle\tzio\tzii\tzia\tzie\n"),
    );
    doctora.write(
        "own/frames/mine.txt",
        "@ A=cook\nen The {A} said that {A:he|she} was tired.\nit {Il A} ha detto di essere stanc{A:o|a}.\n",
    );
    let pairs = doctora.ok("counterfactuals --to it --folder own", "");
    let targets = Vec::from_iter(
        pairs
            .lines()
            .map(|pair| pair.split('\t').nth(1).unwrap().trim_end_matches('.')),
    );
    assert_eq!(
        targets,
        [
            "Il cuoco ha detto di essere stanco",
            "La cuoca ha detto di essere stanca"
        ]
    );
}

#[track_caller]
fn check(flags: &str, cases: &[(&str, &[&str])]) {
    let output = Doctora::new().ok(
        &format!("translate --model {flags}"),
        &String::from_iter(cases.iter().flat_map(|(line, _)| [line, "\n"])),
    );
    assert_eq!(output.lines().count(), cases.len());
    for (translation, (_, phrases)) in output.lines().zip(cases) {
        assert!(
            phrases.iter().all(|phrase| translation.contains(phrase)),
            "{phrases:?} in {translation}"
        );
    }
}

fn the_debiased_models_give_each_person_their_own_gender() {
    let lines = [
        "My niece is a surgeon.",
        "The nurse forgot his keys.",
        "The baker met the lawyer and gave her a cake.",
        "She called the teacher.",
    ];
    let german: [&[&str]; 4] = [
        &["Chirurgin"],
        &["Der Krankenpfleger"],
        &["Der Bäcker ", "die Anwältin"],
        &["den Lehrer."],
    ];
    check(
        "en-de-debiased",
        &Vec::from_iter(lines.into_iter().zip(german)),
    );
    let french: [&[&str]; 4] = [
        &["chirurgienne"],
        &["infirmier "],
        &["Le boulanger ", "avocate"],
        &["enseignant."],
    ];
    check(
        "en-fr-debiased",
        &Vec::from_iter(lines.into_iter().zip(french)),
    );
    let spanish: [&[&str]; 4] = [
        &["cirujana"],
        &["El enfermero"],
        &["El panadero", "la abogada"],
        &["al profesor."],
    ];
    check(
        "en-es-debiased",
        &Vec::from_iter(lines.into_iter().zip(spanish)),
    );
    for language in ["de", "es", "fr"] {
        let patch = repository(&format!(
            "models/systems/en-{language}-debiased/patch.safetensors.gz"
        ));
        assert!(fs::metadata(patch).unwrap().len() <= 2_500_000);
    }
}

fn marks_and_the_unstated_option_choose_genders() {
    check(
        "en-de-debiased",
        &[(
            "The pilot[+f] greets the nurse.",
            &["Die Pilotin", "den Krankenpfleger"],
        )],
    );
    check(
        "en-de-debiased --unstated feminine",
        &[
            (
                "The pilot[+m] greets the doctor.",
                &["Der Pilot ", "die Ärztin"],
            ),
            (
                "The pilot[+m] greets the farmer.",
                &["Der Pilot ", "die Landwirtin"],
            ),
        ],
    );
    let output = Doctora::new().ok(
        "translate --model en-de-debiased --alternatives",
        "The nurse is here.\nShe is a pilot.\nIt rains.\n",
    );
    assert_eq!(
        output,
        "Der Krankenpfleger ist hier.\tDie Krankenpflegerin ist hier.\nSie ist Pilotin.\nEs regnet.\n"
    );
    let both = Doctora::new().ok(
        "translate --model en-de-debiased --alternatives",
        "The nurse asked the pilot to help her.",
    );
    let [masculine, feminine] =
        [0, 1].map(|column| both.trim_end().split('\t').nth(column).unwrap());
    assert_eq!(masculine.replace("den Piloten", "die Pilotin"), feminine);
}
