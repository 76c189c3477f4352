//! Each language's grammar, in both genders.

use super::*;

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
                "Hello, the director lost {his/her} keys and is late.",
                "Hallo, {der Direktor/die Direktorin} ist spät dran und hat {seine/ihre} Schlüssel verloren.",
            ),
            (
                "As a loyal customer, I am angry.",
                "Als {treuer Kunde/treue Kundin} bin ich wütend.",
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
            ("Don't be silly.", "No seas {tonto/tonta}."),
            (
                "We are all tired.",
                "Estamos {todos/todas} {cansados/cansadas}.",
            ),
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
            ("Be careful!", "Soyez {prudent/prudente} !"),
            ("They saw me there.", "On m'a {vu/vue} là."),
            ("Paul has invited us.", "Paul nous a {invités/invitées}."),
            (
                "We were all surprised.",
                "Nous avons {tous/toutes} été {surpris/surprises}.",
            ),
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
