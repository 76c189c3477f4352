//! Words that have a gender, and show nobody's.

use super::*;

#[test]
fn an_inclusive_relative_pronoun_suits_its_noun() {
    let segment = Segment::new(
        "He is a doctor who listens.",
        "Er ist ein Arzt, der/die zuhört.",
    );
    assert_eq!(misgendered(German, segment, Choices::default()), []);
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
