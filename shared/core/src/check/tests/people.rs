//! Who is reported, and who is changed.

use super::*;

#[test]
fn a_finding_names_the_cue_and_the_words_and_a_bystander_is_only_assumed() {
    let segment = Segment::new(
        "The surgeon washed her hands, and the nurse came.",
        "Der Chirurg wusch ihre Hände, und die Krankenschwester kam.",
    );
    let findings = checker(German).check(segment, Choices::default());
    let described: Vec<_> = findings
        .iter()
        .map(|finding| (finding.kind, finding.reason.as_str()))
        .collect();
    assert_eq!(
        described,
        [
            (
                Kind::Misgendered,
                "'her' makes the surgeon a woman; 'Der Chirurg' is masculine"
            ),
            (
                Kind::Assumed,
                "the English gives the nurse no gender; 'die Krankenschwester' is feminine"
            ),
        ]
    );
    assert_eq!(
        repaired(German, segment, Choices::default()),
        "Die Chirurgin wusch ihre Hände, und die Krankenschwester kam."
    );
}

#[test]
fn unstated_people_take_the_chosen_wording_and_stated_ones_keep_theirs() {
    let source = "She phoned the new nurse.";
    for (language, translation, inclusive) in [
        (
            German,
            "Sie rief {den neuen Pfleger/die neue Pflegerin} an.",
            "Sie rief den*die neue*n Pfleger*in an.",
        ),
        (
            Spanish,
            "Ella llamó {al nuevo enfermero/a la nueva enfermera}.",
            "Ella llamó al/a la nuevo/a enfermero/a.",
        ),
        (
            French,
            "Elle a appelé {le nouvel infirmier/la nouvelle infirmière}.",
            "Elle a appelé le·la nouvel·le infirmier·ère.",
        ),
    ] {
        let [masculine, feminine] = Form::BOTH.map(|form| in_gender(translation, form));
        for given in [&masculine, &feminine] {
            let with = |wording| {
                repaired(
                    language,
                    Segment::new(source, given),
                    Choices {
                        unstated: Some(wording),
                        ..Choices::default()
                    },
                )
            };
            assert_eq!(with(Wording::Masculine), masculine);
            assert_eq!(with(Wording::Feminine), feminine);
            assert_eq!(with(Wording::Inclusive), inclusive);
        }
    }
}

#[test]
fn a_choice_leaves_machines_known_people_mixed_groups_and_stated_genders_alone() {
    let feminine = Some(Form::Feminine);
    for unstated in [Wording::Feminine, Wording::Inclusive] {
        let choices = Choices {
            speaker: feminine,
            listener: feminine,
            unstated: Some(unstated),
        };
        for (source, translation) in [
            ("The server is down.", "Der Server ist ausgefallen."),
            ("Open the file manager.", "Öffne den Dateimanager."),
            ("President Macron spoke.", "Präsident Macron sprach."),
            ("We saw \"The Pianist\".", "Wir sahen „Der Pianist“."),
            (
                "Mr. Braun, could you call?",
                "Herr Braun, könnten Sie anrufen?",
            ),
            ("I am his father.", "Ich bin sein Vater."),
            ("Dear colleagues,", "Liebe Kolleginnen und Kollegen,"),
        ] {
            assert_eq!(
                repaired(German, Segment::new(source, translation), choices),
                translation
            );
        }
    }
    let mixed = Segment::new(
        "She and her brother are teachers.",
        "Sie und ihr Bruder sind Lehrer.",
    );
    let choices = Choices {
        unstated: Some(Wording::Feminine),
        ..Choices::default()
    };
    assert_eq!(repaired(German, mixed, choices), mixed.translation);
}

#[test]
fn the_next_segment_can_state_a_gender() {
    let alone = Segment::new("Where is the doctor?", "Wo ist der Arzt?");
    let in_context = Segment {
        after: "She is late.",
        ..alone
    };
    assert_eq!(
        repaired(German, alone, Choices::default()),
        "Wo ist der Arzt?"
    );
    assert_eq!(
        repaired(German, in_context, Choices::default()),
        "Wo ist die Ärztin?"
    );
}

/// Prefers the translations in which the tailor has the pronoun's gender.
struct KnowsItIsTheTailor;

impl Judge for KnowsItIsTheTailor {
    type Error = ();

    async fn likelihoods(
        &self,
        source: &str,
        _: Form,
        translations: &[String],
    ) -> Result<Vec<f32>, ()> {
        let tailor = if source.contains(" she ") {
            "die Schneiderin"
        } else {
            "den Schneider"
        };
        Ok(translations
            .iter()
            .map(|text| if text.contains(tailor) { 0.0 } else { -5.0 })
            .collect())
    }
}

#[test]
fn a_model_says_whom_an_open_pronoun_means_and_without_one_it_is_listed() {
    let segment = Segment::new(
        "The baker paid the tailor because she had finished.",
        "Der Bäcker bezahlte den Schneider, weil sie fertig war.",
    );
    let findings = misgendered(German, segment, Choices::default());
    assert!(
        findings[0]
            .reason
            .starts_with("'she' makes the baker or the tailor a woman")
    );

    let Ok(unjudged) =
        pollster::block_on(checker(German).repair(segment, Choices::default(), &NoJudge));
    assert!(unjudged.changes.is_empty() && !unjudged.unsure.is_empty());
    let judged = pollster::block_on(checker(German).repair(
        segment,
        Choices::default(),
        &KnowsItIsTheTailor,
    ))
    .unwrap();
    assert_eq!(
        apply(segment.translation, &judged.changes),
        "Der Bäcker bezahlte die Schneiderin, weil sie fertig war."
    );
    assert_eq!(judged.unsure, []);
}

#[test]
fn a_rare_noun_comes_back_in_the_case_of_its_stand_in() {
    let segment = Segment::new("I met an ornithologist.", "Ich traf einen Ornitholator.");
    let simplified = checker(German).simplify(segment).unwrap();
    assert_eq!(simplified.source, "I met a customer.");
    assert_eq!(
        simplified.restore("Ich traf einen Kunden.").unwrap(),
        "Ich traf einen Ornithologen."
    );
    assert_eq!(simplified.restore("Ich traf niemanden."), None);
    assert!(
        checker(German)
            .simplify(Segment::new(segment.source, "Ich traf einen Ornithologen."))
            .is_none()
    );
}

#[test]
fn a_choice_that_agrees_with_a_first_name_is_followed() {
    let segment = Segment::new("Anna is a pilot.", "Anna ist Pilot.");
    for (wording, expected) in [
        (Wording::Feminine, "Anna ist Pilotin."),
        (Wording::Inclusive, "Anna ist Pilot."),
    ] {
        let choices = Choices {
            unstated: Some(wording),
            ..Choices::default()
        };
        assert_eq!(repaired(German, segment, choices), expected);
    }
}

#[test]
fn rival_wordings_are_what_was_written_and_its_other_gender() {
    let rivals = |language, source: &str, noun: &str, translation| {
        let start = source.find(noun).unwrap();
        let segment = Segment::new(source, translation);
        let rivals = checker(language).rivals(segment, &(start..start + noun.len()))?;
        Some(rivals.beginnings().join(" / "))
    };
    for (language, source, noun, translation, expected) in [
        (
            German,
            "He is a nurse.",
            "nurse",
            "Er ist Krankenschwester.",
            Some("Er ist Krankenpfleger / Er ist Krankenschwester"),
        ),
        (
            French,
            "I spoke to the baker.",
            "baker",
            "J'ai parlé au boulanger.",
            Some("J'ai parlé au boulanger / J'ai parlé à la boulangère"),
        ),
        (
            German,
            "The child lost her toy.",
            "child",
            "Das Kind verlor es.",
            None,
        ),
    ] {
        assert_eq!(
            rivals(language, source, noun, translation).as_deref(),
            expected
        );
    }
}

#[test]
fn a_second_form_makes_somebody_a_woman_and_is_no_mere_rewording() {
    for (source, first, second, expected) in [
        ("I am tired.", "Je suis fatigué.", "Je suis fatiguée.", true),
        (
            "I met the singer Igor Petrov.",
            "J'ai vu le chanteur Igor Petrov.",
            "J'ai vu la chanteuse Igor Petrov.",
            false,
        ),
        (
            "My mum and dad are singers.",
            "Maman et papa sont chanteurs.",
            "Maman et papa sont chanteuses.",
            false,
        ),
        (
            "A zorb came.",
            "Un zorbeur vint.",
            "Une zorbeuse vint.",
            true,
        ),
        (
            "Did you get up?",
            "Vous levez-vous ?",
            "Tu te lèves ?",
            false,
        ),
    ] {
        let segment = Segment::new(source, first);
        assert_eq!(
            checker(French).is_second_form(segment, second),
            expected,
            "{second}"
        );
    }
}

#[test]
fn a_noun_whose_feminine_was_made_up_gets_a_masculine_mark() {
    for (source, translation, expected) in [
        (
            "The victim said she ran.",
            "Die Opferin sagte, sie sei gerannt.",
            Some("The victim[+m] said she ran."),
        ),
        (
            "The kids[+f] sleep.",
            "Die Kinderinnen schlafen.",
            Some("The kids[+m] sleep."),
        ),
        (
            "She is a member.",
            "Sie ist Vereinsmitgliedin.",
            Some("She is a member[+m]."),
        ),
        ("The victim is a doctor.", "Das Opfer ist Ärztin.", None),
    ] {
        let marked = checker(German).with_fixed_nouns_marked(Segment::new(source, translation));
        assert_eq!(marked.as_deref(), expected);
    }
}

#[test]
fn spanish_adjectives_that_are_also_adverbs_follow_the_speaker_and_the_listener() {
    check_both_ways(
        Spanish,
        &[
            (
                "Are you sure that it works?",
                "¿Estás {seguro/segura} de que funciona?",
            ),
            (
                "Thanks, my friend, you are kind.",
                "Gracias, {amigo/amiga}, eres amable.",
            ),
        ],
    );
}

#[test]
fn a_fixed_noun_in_the_singular_gets_its_own_gender_back() {
    let mended = [
        (
            German,
            "The victim said he ran.",
            "Der Opfer sagte, er sei gerannt.",
            "Das Opfer sagte, er sei gerannt.",
        ),
        (
            German,
            "She is a new member.",
            "Sie ist eine neue Mitgliedin.",
            "Sie ist ein neues Mitglied.",
        ),
        (
            German,
            "A young victim who ran called.",
            "Eine junge Opferin, die rannte, rief an.",
            "Ein junges Opfer, das rannte, rief an.",
        ),
        (
            German,
            "I spoke with the fan.",
            "Ich sprach mit der Fanin.",
            "Ich sprach mit dem Fan.",
        ),
        (
            German,
            "The genius left.",
            "Die Genie ging.",
            "Das Genie ging.",
        ),
        (
            Spanish,
            "The victim said he ran.",
            "El víctima dijo que corrió.",
            "La víctima dijo que corrió.",
        ),
        (
            French,
            "He is the first victim.",
            "Il est le premier victime.",
            "Il est la première victime.",
        ),
        (
            French,
            "She is a genius.",
            "C'est une génie.",
            "C'est un génie.",
        ),
    ];
    let left = [
        (German, "The victims ran.", "Die Opfer rannten."),
        (German, "I helped the child.", "Ich half dem Kind."),
        (German, "The victim is a doctor.", "Das Opfer ist Ärztin."),
        (French, "He is my idol.", "Il est mon idole."),
    ];
    let left = left.map(|(language, source, right)| (language, source, right, right));
    for (language, source, written, right) in mended.into_iter().chain(left) {
        let segment = Segment::new(source, written);
        assert_eq!(checker(language).with_fixed_nouns_mended(segment), right);
    }
}
