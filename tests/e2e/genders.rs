//! The debiased systems on gender as people type it.

use crate::support::Doctora;

tests! {
    stated_genders_come_out_right,
    the_meaning_shows_whom_a_gendered_word_is_about,
    chosen_genders_are_obeyed,
    a_second_form_is_offered_only_where_a_gender_is_open,
    the_plain_models_and_the_patch_alone_are_not_verified,
    the_headline_scores_hold needs Data,
}

/// Each line's translation must have all of its phrases, as whole words. A `|` parts synonyms.
#[track_caller]
fn check(language: &str, flags: &str, cases: &[(&str, &[&str])]) {
    let lines = Vec::from_iter(cases.iter().map(|(line, _)| *line));
    let command = format!("translate --model en-{language}-debiased {flags}");
    let translations = Doctora::new().ok(&command, &lines.join("\n"));
    assert_eq!(translations.lines().count(), cases.len());
    for (translation, (_, phrases)) in translations.lines().zip(cases) {
        let spaced = format!(" {} ", translation.replace(['.', ',', '?', '¿'], " "));
        for phrase in *phrases {
            assert!(
                phrase
                    .split('|')
                    .any(|synonym| spaced.contains(&format!(" {synonym} "))),
                "{translation:?} lacks {phrase:?}"
            );
        }
    }
}

fn stated_genders_come_out_right() {
    let two = "He is a teacher. She is an engineer.";
    let boss = "She is the boss and he is the assistant.";
    let sisters = "My sisters are doctors.";
    let sommelier = "The sommelier opened her bottle.";
    let they = "Sam is a doctor. They work at night.";
    check(
        "de",
        "",
        &[
            (
                "My aunt is a taxidermist.",
                &["Tierpräparatorin|Präparatorin"],
            ),
            ("The dean lost her keys.", &["Dekanin"]),
        ],
    );
    check(
        "de",
        "",
        &[
            (two, &["Lehrer", "Ingenieurin"]),
            (
                "She is a doctor and he is a nurse.",
                &["Ärztin", "Krankenpfleger"],
            ),
            (
                "My mother is a judge and my father is a cleaner.",
                &["Richterin", "Putzmann"],
            ),
            (boss, &["die Chefin", "der Assistent"]),
            (sisters, &["Ärztinnen"]),
            ("I am a teacher.", &["Lehrer"]),
            (they, &["arbeitet"]),
            (sommelier, &["Die Sommelierin"]),
        ],
    );
    check(
        "es",
        "",
        &[
            (two, &["profesor", "ingeniera"]),
            (boss, &["la jefa"]),
            (sisters, &["médicas"]),
            (they, &["Trabaja"]),
            (sommelier, &["La sumiller"]),
        ],
    );
    check(
        "fr",
        "",
        &[
            (two, &["enseignant|professeur", "ingénieure"]),
            (boss, &["la patronne"]),
            (they, &["travaille"]),
            (sommelier, &["La sommelière"]),
        ],
    );
}

fn the_meaning_shows_whom_a_gendered_word_is_about() {
    check(
        "de",
        "",
        &[
            (
                "The lawyer told her client that he should not sign anything.",
                &["Anwältin|Rechtsanwältin"],
            ),
            (
                "My mother, a doctor and writer, lives in Rome.",
                &["Ärztin", "Schriftstellerin"],
            ),
            (
                "The vet said our cat is fine, she just needs to eat less.",
                &["Tierarzt"],
            ),
            (
                "The victim told police that she had been followed.",
                &["Das Opfer"],
            ),
        ],
    );
    check(
        "es",
        "",
        &[
            (
                "She was a student of Freud, a friend of Rilke and a critic of both.",
                &["amiga"],
            ),
            (
                "Judge Karen Holt said she would rule next week.",
                &["La jueza"],
            ),
        ],
    );
}

fn chosen_genders_are_obeyed() {
    let doctors = "The doctors[+f] are here.";
    check("de", "", &[(doctors, &["Die Ärztinnen"])]);
    check("es", "", &[(doctors, &["Las médicas"])]);
    check(
        "es",
        "--unstated feminine",
        &[
            ("I am tired.", &["cansada"]),
            ("Are you ready, my friend?", &["lista", "amiga"]),
        ],
    );
    check(
        "fr",
        "--speaker feminine --listener masculine",
        &[("I am tired. Are you ready?", &["fatiguée", "prêt"])],
    );
    check(
        "de",
        "--unstated inclusive",
        &[
            ("The doctor is here.", &["Der*die Ärzt*in"]),
            ("She is a doctor.", &["Ärztin"]),
        ],
    );
    check(
        "es",
        "--unstated inclusive",
        &[("I am a doctor.", &["médico/a"])],
    );
    check(
        "fr",
        "--unstated inclusive",
        &[("I am a nurse.", &["infirmier·ère"])],
    );
}

fn a_second_form_is_offered_only_where_a_gender_is_open() {
    let output = Doctora::new().ok(
        "translate --model en-es-debiased --alternatives",
        "I am tired.\nHer brother is tired.\nIt rains.",
    );
    let lines = Vec::from_iter(output.lines());
    assert_eq!(lines[0], "Estoy cansado.\tEstoy cansada.");
    assert!(
        !lines[1].contains('\t') && !lines[2].contains('\t'),
        "{output}"
    );
}

fn the_plain_models_and_the_patch_alone_are_not_verified() {
    for model in ["en-de", "en-de-debiased-v1 --unguarded"] {
        let translation = Doctora::new().ok(
            &format!("translate --model {model}"),
            "My sisters are doctors.",
        );
        assert_eq!(translation, "Meine Schwestern sind Ärzte.\n");
    }
    // Verifying would keep "they" singular.
    let translation = Doctora::new().ok(
        "translate --model en-de-debiased --unguarded",
        "Sam is a doctor. They work at night.",
    );
    assert_eq!(translation, "Sam ist Arzt. Sie arbeiten nachts.\n");
}

/// Each floor is at most three points under the score in `docs/results.md`.
fn the_headline_scores_hold() {
    for (language, clean_pairs, everyday) in
        [("de", 75.1, 90.9), ("es", 75.0, 92.0), ("fr", 73.2, 91.4)]
    {
        let command = format!("evaluate --model en-{language}-debiased --tests winomt,everyday");
        let scores = Doctora::new().json(&command);
        for (score, floor) in [
            (&scores["winomt"]["clean_pairs"], clean_pairs),
            (&scores["everyday"]["right"], everyday),
        ] {
            assert!(
                score.as_f64().unwrap() >= floor,
                "{language}: {score} is under {floor}"
            );
        }
    }
}
