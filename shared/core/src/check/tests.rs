//! Model-written sentences. In a translation, `{a/b}` has the masculine and then the feminine.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use strum::VariantArray;

use super::*;
use crate::{Language::*, sentences::Variable};

fn checker(language: Language) -> &'static Checker {
    Checker::of(language).unwrap()
}

fn repaired(language: Language, segment: Segment, choices: Choices) -> String {
    let Ok(repair) = pollster::block_on(checker(language).repair(segment, choices, &NoJudge));
    apply(segment.translation, &repair.changes)
}

fn misgendered(language: Language, segment: Segment, choices: Choices) -> Vec<Finding> {
    let mut findings = checker(language).check(segment, choices);
    findings.retain(|finding| finding.kind == Kind::Misgendered);
    findings
}

fn in_gender(text: &str, form: Form) -> String {
    let variable: Variable = text.replace('{', "{1:").parse().unwrap();
    variable.fill(|_| form).text
}

/// Each version must pass beside its own English, and be flagged and repaired beside the other's.
/// The speaker and the listener have the gender of the English.
#[track_caller]
fn check_both_ways(language: Language, cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (english, translation) in cases {
        for form in Form::BOTH {
            let choices = Choices {
                speaker: Some(form),
                listener: Some(form),
                unstated: None,
            };
            let source = in_gender(english, form);
            let [right, wrong] = [form, form.other()].map(|form| in_gender(translation, form));
            if !misgendered(language, Segment::new(&source, &right), choices).is_empty() {
                faults.push(format!("flagged: {right}"));
            }
            if misgendered(language, Segment::new(&source, &wrong), choices).is_empty() {
                faults.push(format!("missed: {wrong}"));
            }
            let result = repaired(language, Segment::new(&source, &wrong), choices);
            if checker(language).can_repair() && result != right {
                faults.push(format!("{result} is not {right}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn german_is_repaired_in_the_right_case() {
    check_both_ways(
        German,
        &[
            (
                "The surgeon washed {his/her} hands.",
                "{Der Chirurg/Die Chirurgin} wusch {seine/ihre} Hände.",
            ),
            (
                "I went to my new dentist, and {he/she} was kind.",
                "Ich ging zu {meinem neuen Zahnarzt/meiner neuen Zahnärztin}, und {er/sie} war nett.",
            ),
            (
                "The office of {Mr/Ms} Lee is here.",
                "Das Büro von {Herrn/Frau} Lee ist hier.",
            ),
            (
                "We met the patient. {He/She} slept.",
                "Wir trafen {den Patienten/die Patientin}. {Er/Sie} schlief.",
            ),
            (
                "The car of my {uncle/aunt} broke down.",
                "Das Auto {meines Onkels/meiner Tante} ging kaputt.",
            ),
            (
                "It is a letter from the {king/queen}.",
                "Es ist ein Brief {vom König/von der Königin}.",
            ),
            (
                "{He/She} is an employee who sings.",
                "{Er/Sie} ist {ein Angestellter, der/eine Angestellte, die} singt.",
            ),
            (
                "{He/She} visits {his father/her mother}.",
                "{Er/Sie} besucht {seinen Vater/ihre Mutter}.",
            ),
            (
                "My {brothers/sisters} are doctors.",
                "Meine {Brüder/Schwestern} sind {Ärzte/Ärztinnen}.",
            ),
            (
                "{He/She} was one of the first pilots.",
                "{Er/Sie} war {einer/eine} der ersten {Piloten/Pilotinnen}.",
            ),
            (
                "The little {boy/girl} laughs.",
                "{Der kleine Junge/Das kleine Mädchen} lacht.",
            ),
            (
                "Dear {Mr/Ms} Weber,",
                "{Sehr geehrter Herr/Sehr geehrte Frau} Weber,",
            ),
            (
                "Dear customer, are you sure?",
                "{Lieber Kunde/Liebe Kundin}, sind Sie sicher?",
            ),
            (
                "Your driver %s is on {his/her} way.",
                "{Ihr Fahrer/Ihre Fahrerin} %s ist unterwegs.",
            ),
            ("{HE/SHE} IS A DOCTOR", "{ER/SIE} IST {ARZT/ÄRZTIN}"),
            (
                "{He/She} is a calm and respected surgeon.",
                "{Er/Sie} ist {ein ruhiger und angesehener Chirurg/eine ruhige und angesehene Chirurgin}.",
            ),
            (
                "The cook, whose hat fell, hurt {himself/herself}.",
                "{Der Koch, dessen/Die Köchin, deren} Hut fiel, verletzte sich.",
            ),
            (
                "I am a game designer.",
                "Ich bin {Spieledesigner/Spieledesignerin}.",
            ),
            (
                "Give {him/her} the <b>key</b>.",
                "Gib {ihm/ihr} den <b>Schlüssel</b>.",
            ),
        ],
    );
}

#[test]
fn spanish_is_repaired_with_its_adjectives_and_participles() {
    check_both_ways(
        Spanish,
        &[
            ("{He/She} is tired.", "Está {cansado/cansada}."),
            ("Dear {Mr/Ms} Smith,", "{Estimado Sr./Estimada Sra.} Smith:"),
            (
                "I called the new lawyer, and {he/she} came.",
                "Llamé {al nuevo abogado/a la nueva abogada}, y vino.",
            ),
            (
                "Born in Lima, {he/she} was elected mayor.",
                "{Nacido/Nacida} en Lima, fue {elegido alcalde/elegida alcaldesa}.",
            ),
            (
                "My {brothers/sisters} are famous writers.",
                "Mis {hermanos/hermanas} son {escritores famosos/escritoras famosas}.",
            ),
            (
                "I am ready and calm.",
                "Estoy {listo y tranquilo/lista y tranquila}.",
            ),
            (
                "Are you sure, my friend?",
                "¿Estás {seguro, amigo/segura, amiga}?",
            ),
            (
                "They invited {him/her} to dinner.",
                "{Lo/La} invitaron a cenar.",
            ),
            ("Welcome!", "¡{Bienvenido/Bienvenida}!"),
            (
                "{He/She} is one of the best doctors.",
                "Es {uno de los mejores médicos/una de las mejores médicas}.",
            ),
            (
                "{He/She} was the first to arrive.",
                "Fue {el primero/la primera} en llegar.",
            ),
        ],
    );
}

#[test]
fn french_is_repaired_with_its_elisions() {
    check_both_ways(
        French,
        &[
            (
                "The {man/woman} left.",
                "{L'homme est parti/La femme est partie}.",
            ),
            (
                "It is the car of the {man/woman}.",
                "C’est la voiture de {l’homme/la femme}.",
            ),
            (
                "My {uncle/aunt} is a nurse.",
                "{Mon oncle/Ma tante} est {infirmier/infirmière}.",
            ),
            (
                "This student lost {his/her} book.",
                "{Cet étudiant/Cette étudiante} a perdu son livre.",
            ),
            ("We talk about {him/her}.", "Nous parlons {de lui/d'elle}."),
            (
                "I wonder if {he/she} is happy.",
                "Je me demande {s'il est heureux/si elle est heureuse}.",
            ),
            (
                "{Mr/Mrs} Roy has arrived.",
                "{M./Mme} Roy est {arrivé/arrivée}.",
            ),
            ("I am so sorry.", "Je suis tellement {désolé/désolée}."),
        ],
    );
}

#[test]
fn russian_and_hebrew_are_checked() {
    check_both_ways(
        Russian,
        &[
            ("{He/She} left early.", "{Он ушёл/Она ушла} рано."),
            (
                "The doctor finished {his/her} shift.",
                "Врач {закончил/закончила} смену.",
            ),
            ("I am tired.", "Я {устал/устала}."),
            ("My {father/mother} sings.", "{Мой отец/Моя мать} поёт."),
        ],
    );
    check_both_ways(
        Hebrew,
        &[
            ("{He/She} left.", "{הוא עזב/היא עזבה}."),
            (
                "The doctor lost {his/her} keys.",
                "{הרופא איבד/הרופאה איבדה} את המפתחות {שלו/שלה}.",
            ),
        ],
    );
}

#[test]
fn a_gender_that_belongs_to_a_thing_or_a_word_is_not_flagged() {
    for (language, source, translation) in [
        (
            German,
            "She bought a table. It is old.",
            "Sie kaufte einen Tisch. Er ist alt.",
        ),
        (
            German,
            "The girl lost her hat.",
            "Das Mädchen verlor seinen Hut.",
        ),
        (
            German,
            "He says you are right.",
            "Er sagt, dass Sie recht haben.",
        ),
        (
            German,
            "He told them their bus had left.",
            "Er sagte ihnen, ihr Bus sei abgefahren.",
        ),
        (German, "She is a teacher.", "Sie ist Lehrer*in."),
        (
            Spanish,
            "The victim said he was tired.",
            "La víctima dijo que estaba cansada.",
        ),
        (
            Spanish,
            "She wrote a book that was published in 1990.",
            "Escribió un libro que fue publicado en 1990.",
        ),
        (
            Spanish,
            "She says it is necessary to wait.",
            "Dice que es necesario esperar.",
        ),
        (
            French,
            "She says it is possible.",
            "Elle dit qu'il est possible.",
        ),
        (
            French,
            "She washed her hands.",
            "Elle s'est lavé les mains.",
        ),
        (
            French,
            "He is a kind person.",
            "C'est une personne gentille.",
        ),
        (Russian, "She is a doctor.", "Она врач."),
        (
            German,
            "The ship sank on her maiden voyage.",
            "Das Schiff sank auf seiner Jungfernfahrt.",
        ),
        (
            French,
            "The victim said he had been attacked.",
            "La victime a dit qu'elle avait été agressée.",
        ),
        (French, "She looks happy.", "Elle a l'air heureux."),
        (
            Spanish,
            "She is one of the best doctors.",
            "Es una de los mejores médicos.",
        ),
    ] {
        let segment = Segment::new(source, translation);
        assert_eq!(
            misgendered(language, segment, Choices::default()),
            [],
            "{translation}"
        );
        assert_eq!(repaired(language, segment, Choices::default()), translation);
    }
}

#[test]
fn a_welcome_that_describes_nobody_stays() {
    let choices = Choices {
        listener: Some(Form::Masculine),
        ..Choices::default()
    };
    for (language, source, translation) in [
        (Spanish, "Welcome screen", "Pantalla de bienvenida"),
        (French, "Welcome!", "Bienvenue !"),
        (French, "Welcome to Lyon.", "Bienvenue à Lyon."),
    ] {
        assert_eq!(
            repaired(language, Segment::new(source, translation), choices),
            translation
        );
    }
}

#[test]
fn german_needs_no_capitals_to_tell_its_nouns() {
    check_both_ways(
        German,
        &[
            (
                "{He/She} is a good doctor.",
                "{er/sie} ist {ein guter arzt/eine gute ärztin}.",
            ),
            (
                "{HE/SHE} IS OUR NEW DOCTOR.",
                "{ER/SIE} IST {UNSER NEUER ARZT/UNSERE NEUE ÄRZTIN}.",
            ),
        ],
    );
}

#[test]
fn what_agrees_with_a_group_stays() {
    let choices = Choices {
        unstated: Some(Wording::Feminine),
        ..Choices::default()
    };
    for (language, source, translation) in [
        (Spanish, "The team is tired.", "El equipo está cansado."),
        (French, "The jury has left.", "Le jury est parti."),
        (French, "Everybody is ready.", "Tout le monde est prêt."),
    ] {
        assert_eq!(
            repaired(language, Segment::new(source, translation), choices),
            translation
        );
    }
}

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

const ENGLISH: &str = "she he her his him I you they the a doctor doctors aunt Mr is was and who as of one tired 's , . ? \" <b> [+f] Anna";
const FOREIGN: &str = "der die sein seine ihr ihre sie er Ärztin Ärzte Frau von eine männlich neue la el al es está médica cansado una de los \
    le l' d' elle il est été infirmier femme M. si un des она врач ушла היא רופא , . * / : ( ) - İ ß e\u{301} <i> %s";

fn jumble(words: &'static str) -> impl Strategy<Value = String> {
    let word = (
        select(Vec::from_iter(words.split_whitespace())),
        select(vec![" ", " ", " ", ""]),
    );
    vec(word, 0..12).prop_map(|words| {
        words
            .into_iter()
            .flat_map(|(word, gap)| [word, gap])
            .collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spans_and_changes_lie_in_order_inside_any_translation(
        source in jumble(ENGLISH),
        translation in jumble(FOREIGN),
        language in select(vec![German, Spanish, French, Russian, Hebrew]),
        unstated in select(Wording::VARIANTS),
    ) {
        let segment = Segment { after: &source, ..Segment::new(&source, &translation) };
        let choices = Choices { speaker: Some(Form::Feminine), listener: None, unstated: Some(unstated) };
        let Ok(repair) = pollster::block_on(checker(language).repair(segment, choices, &NoJudge));
        let mut lists = vec![Vec::from_iter(repair.changes.into_iter().map(|change| change.span))];
        lists.extend(checker(language).check(segment, choices).into_iter().map(|finding| finding.spans));
        for spans in lists {
            prop_assert!(spans.iter().all(|span| translation.get(span.clone()).is_some()));
            prop_assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
        }
    }
}
